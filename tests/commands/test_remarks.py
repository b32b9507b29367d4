"""What a GM is told where a result would otherwise mislead."""

from tests.support import FIXTURES, board_of, codes, figure, plan, run, saved


def test_a_wall_wholly_off_the_table_is_warned_of():
    assert codes(board_of(plan(12, 8, [[[20, 20], [30, 20]]]))) == ["off-the-table"]
    assert codes(board_of(plan(12, 8, [[[10, 2], [30, 2]]]))) == []


def test_a_move_that_the_grid_cannot_follow_is_given_no_grid_price(tmp_path):
    walls, move = [[[4, 0], [4, 1.7]], [[4, 2.3], [4, 4]]], {"figure": "Ogre", "path": [[7, 2]]}
    source = saved(tmp_path / "map.json", plan(8, 4, walls, [figure("Ogre", 0, 1, base=2)], moves=[move]))
    assert "on the grid it gets no farther than C2" in run("convert", source).stderr


def test_a_picture_without_a_view_has_no_vantage():
    pictures = [
        run("convert", FIXTURES / "crypt.dd2vtt", "--to", "svg", *flags).stdout for flags in ([], ["--layers", "none"])
    ]
    assert ["Vantage" in picture for picture in pictures] == [True, False]


def test_a_table_that_only_speaks_of_walls_is_passed_over(tmp_path):
    saved(tmp_path / "in/list.tsv", "file\tremarks\ncave\tno ids, gridType, walls 203: all: drawn\n\tmore")
    saved(tmp_path / "in/map.json", plan(2, 2))
    result = run("convert", tmp_path / "in", "-o", f"{tmp_path}/out/")
    assert (result.exit_code, "1 other file passed over" in result.stderr) == (0, True)


def test_the_index_ranks_sheets_as_check_does(tmp_path):
    wide_gap = plan(4, 4, [[[2, 0], [2, 1.8]], [[2, 2], [2, 4]]])
    saved(tmp_path / "in/a-warned.json", plan(4, 4, [[[20, 20], [30, 20]]], [figure("A", 0, 0)]))
    saved(tmp_path / "in/b-gap.json", wide_gap)
    assert run("convert", tmp_path / "in", "--to", "html", "-o", tmp_path / "out", "--jobs", "1").exit_code == 0
    index = (tmp_path / "out/index.html").read_text("utf-8")
    assert index.index("b-gap.html") < index.index("a-warned.html")
    assert "short of the next wall" in index
