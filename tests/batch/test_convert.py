"""Converting several scenes with one command."""

import json
import re

import pytest

from converter.cli import terminal
from converter.encounter import answers
from converter.model.grid import Grid
from converter.model.notices import Notice
from converter.outputs.report import Row, worst_first
from converter.outputs.summary import Summary
from tests.sources.packs import PACKS, contents, lines
from tests.support import FIXTURES, foundry, plan, run, saved, uvtt
from tests.writers.exporting import picture


def convert(*arguments):
    return run("convert", *arguments, "--jobs", 1)


def token(width):
    return {"name": "Ash", "x": 0, "y": 0, "width": width, "height": 2}


@pytest.fixture
def maps(tmp_path):
    for name in ("a/cave.dd2vtt", "b/cave.dd2vtt", "Höhle v1.2.uvtt"):
        saved(tmp_path / "maps" / name, uvtt(columns=len(name)))
    return tmp_path / "maps"


def test_a_folder_keeps_its_layout_and_dotted_names_and_ends_with_a_table(maps, tmp_path):
    saved(maps / "cover.png", "")
    result = convert(maps, "-o", tmp_path / "out")
    assert sorted(contents(tmp_path / "out")) == ["Höhle v1.2.board.json", "a/cave.board.json", "b/cave.board.json"]
    assert (result.exit_code, result.stdout) == (0, "")
    printed = [line.split() for line in result.stderr.splitlines()]
    assert ["[1/3]", "a/cave"] in printed
    assert ["Scene", "Cells", "Walls", "Doors", "Tokens", "Warnings"] in printed
    assert ["b/cave", "13x4", "0", "0", "0", "none"] in printed
    assert result.stderr.endswith(f"Converted 3 scenes into {tmp_path / 'out'}; 1 other file passed over.\n")


def test_namesakes_given_as_files_are_numbered(maps, tmp_path):
    assert convert(maps / "a/cave.dd2vtt", maps / "b/cave.dd2vtt", "-o", tmp_path / "out").exit_code == 0
    assert sorted(contents(tmp_path / "out")) == ["cave-2.board.json", "cave.board.json"]


def test_a_broken_scene_fails_alone_with_its_file_and_path(tmp_path):
    saved(tmp_path / "in/1.json", foundry())
    broken = saved(tmp_path / "in/2.json", foundry(tokens=[token("2"), token("wide")]))
    saved(tmp_path / "in/3.json", foundry(tokens=[token("2")]))
    result = convert(tmp_path / "in", "-o", tmp_path / "out", "--quiet")
    assert result.exit_code == 1
    (line,) = result.stderr.splitlines()
    assert line.startswith(f"error: {broken}: tokens[1].width: 'wide' ")
    assert sorted(contents(tmp_path / "out")) == ["1.board.json", "3.board.json"]
    board = json.loads((tmp_path / "out/3.board.json").read_text())
    assert board["tokens"][0]["size"] == 2
    assert "number-as-text" in [warning["code"] for warning in board["warnings"]]


def test_the_report_lists_the_worst_first(tmp_path):
    saved(tmp_path / "in/a clean.json", foundry())
    saved(tmp_path / "in/b warned.json", foundry(tokens=[token("2")]))
    saved(tmp_path / "in/c cut.json", '{"walls": [')
    saved(tmp_path / "in/d.md", "")
    convert(tmp_path / "in", "-o", tmp_path / "out", "--report", tmp_path / "report.json")
    report = json.loads((tmp_path / "report.json").read_text())
    failed, warned, clean = report["scenes"]
    assert (failed["status"], "incomplete" in failed["error"]) == ("failed", True)
    assert "number-as-text" in [warning["code"] for warning in warned["warnings"]]
    assert clean == {
        "name": "a clean",
        "source": str(tmp_path / "in/a clean.json"),
        "status": "converted",
        "output": str(tmp_path / "out/a clean.board.json"),
    } | {"columns": 4, "rows": 4, "walls": 0, "doors": 0, "tokens": 0, "warnings": []}
    assert [other["source"] for other in report["passed_over"]] == [str(tmp_path / "in/d.md")]


def test_the_report_can_be_printed_where_nothing_else_is(maps, tmp_path):
    assert len(json.loads(convert(maps, "-o", tmp_path / "out", "--report", "-").stdout)["scenes"]) == 3
    assert convert(maps / "a", "--report", "-").exit_code == 2


def test_a_pack_with_one_scene_behaves_like_a_file(tmp_path):
    pack = saved(tmp_path / "one.db", lines(foundry(name="Only: one", _id="a")))
    printed = convert(pack).stdout
    assert json.loads(printed)["name"] == "Only: one"
    convert(pack, "-o", tmp_path / "out/x.json")
    convert(pack, "-o", f"{tmp_path}/out/")
    assert contents(tmp_path / "out") == dict.fromkeys(["x.json", "Only_ one.board.json"], printed.encode())
    assert json.loads(convert(PACKS / "module", "--scene", "Ruin*").stdout)["name"] == "Ruin [15x12]"


def test_several_scenes_need_a_folder(tmp_path):
    result = convert(PACKS / "module")
    assert (result.exit_code, result.stdout, "there are 2 scenes" in result.stderr) == (2, "", True)
    assert convert(PACKS / "module", "-o", saved(tmp_path / "file.json", "{}")).exit_code == 2


def test_a_mistyped_scene_is_one_error_and_converts_nothing_else(tmp_path):
    result = convert(PACKS / "module", "--scene", "Runi", "-o", tmp_path / "out")
    assert (result.exit_code, len(result.stderr.splitlines()), contents(tmp_path)) == (1, 1, {})


def test_a_dry_run_lists_the_work_and_writes_nothing(maps, tmp_path):
    result = convert(maps, "-o", tmp_path / "out", "--dry-run")
    assert result.stdout.splitlines()[0] == f"{maps / 'a/cave.dd2vtt'} -> {tmp_path / 'out/a/cave.board.json'}"
    assert (len(result.stdout.splitlines()), (tmp_path / "out").exists()) == (3, False)


def test_an_existing_output_is_kept_skipped_or_replaced(maps, tmp_path):
    old = saved(tmp_path / "out/a/cave.board.json", "old")
    command = maps, "-o", tmp_path / "out"
    resumed = convert(*command, "--skip-existing")
    assert (resumed.exit_code, "1 skipped" in resumed.stderr, len(contents(tmp_path / "out"))) == (0, True, 3)
    refused = convert(*command)
    assert (refused.exit_code, refused.stderr.count("--force"), old.read_text()) == (1, 1, "old")
    assert (convert(*command, "--force").exit_code, old.read_text()[0]) == (0, "{")


def test_a_resumed_batch_replaces_its_own_report_but_no_other_file(maps, tmp_path):
    command = maps, "-o", tmp_path / "out", "--skip-existing", "--report"
    for status in ("converted", "skipped"):
        assert convert(*command, maps / "report.json").exit_code == 0
        assert {row["status"] for row in json.loads((maps / "report.json").read_text())["scenes"]} == {status}
    other = saved(tmp_path / "mine.json", "mine")
    assert (convert(*command, other).exit_code, other.read_text()) == (1, "mine")


@pytest.mark.parametrize("out", [".", "out"])
@pytest.mark.parametrize("to", ["board", "inch"])
def test_outputs_inside_the_folder_are_not_maps_on_the_next_run(maps, out, to):
    saved(maps / "pack.db", lines(foundry(name="A?", _id="a"), foundry(name="A?", _id="b")))
    assert convert(maps, "-o", maps / out, "--to", to).exit_code == 0
    first = contents(maps)
    again = convert(maps, "-o", maps / out, "--to", to)
    assert (again.exit_code, "Converted 5 scenes" in again.stderr, contents(maps)) == (0, True, first)


def test_boards_are_maps_only_where_their_sources_are_not_found_too(maps, tmp_path):
    convert(maps, "-o", maps / "boards")
    assert "Converted 3 scenes" in convert(maps, "-o", tmp_path / "second").stderr
    assert "Converted 3 scenes" in convert(maps / "boards", "-o", tmp_path / "third").stderr


@pytest.mark.parametrize("named", [("plan.json", "plan.yaml"), (".",)])
def test_no_scenes_output_replaces_another_map(tmp_path, named):
    saved(tmp_path / "plan.json", foundry())
    original = saved(tmp_path / "plan.yaml", plan(9, 9))
    before = original.read_bytes()
    result = convert(*(tmp_path / name for name in named), "-o", tmp_path, "--to", "inch", "--force")
    assert (result.exit_code, "never replaced" in result.stderr, original.read_bytes()) == (1, True, before)


def test_the_picture_that_a_scene_names_is_never_replaced(tmp_path):
    (tmp_path / "art.png").write_bytes(picture(8, 8))
    scene, before = saved(tmp_path / "a.json", foundry(background={"src": "art.png"})), contents(tmp_path)
    result = convert(scene, "-o", tmp_path / "art.png", "--force", "--cell-px", 8)
    assert (result.exit_code, "is an input" in result.stderr, contents(tmp_path)) == (1, True, before)


def test_strict_fails_only_the_scenes_with_warnings(tmp_path):
    saved(tmp_path / "in/clean.json", foundry())
    saved(tmp_path / "in/warned.json", foundry(tokens=[token("2")]))
    assert convert(tmp_path / "in", "-o", tmp_path / "out", "--strict").exit_code == 1
    assert list(contents(tmp_path / "out")) == ["clean.board.json"]


def test_preview_draws_each_board_beside_the_json_and_not_in_it(tmp_path):
    result = convert(FIXTURES / "crypt.dd2vtt", "--preview")
    assert ("V Vantage" in result.stderr, result.stdout) == (True, convert(FIXTURES / "crypt.dd2vtt").stdout)
    assert convert(PACKS / "module", "-o", tmp_path, "--preview").stderr.count("| wall") == 2


def test_a_broken_neighbour_does_not_turn_one_scenes_file_into_a_folder(maps, tmp_path):
    saved(maps / "cut.uvtt", "{")
    result = convert(maps, "--scene", "Höhle*", "-o", tmp_path / "one.json")
    assert (result.exit_code, "cut.uvtt" in result.stderr, (tmp_path / "one.json").is_file()) == (1, True, True)


def test_pictures_beside_namesakes_do_not_clash(maps, tmp_path):
    result = convert(maps / "a", maps / "b", "-o", tmp_path / "out", "--to", "fantasy-grounds", "--cell-px", 8)
    assert sorted(contents(tmp_path / "out")) == ["cave-2.png", "cave-2.xml", "cave.png", "cave.xml"]
    assert result.stderr.count("images folder") == 1


def test_prep_sheets_get_an_index_that_a_resumed_batch_keeps_whole(tmp_path):
    saved(tmp_path / "in/Index.json", foundry())
    saved(tmp_path / "in/a b/#1.json", foundry())
    command, index = (tmp_path / "in", "-o", tmp_path / "out", "--to", "html"), tmp_path / "out/index.html"
    assert convert(*command).exit_code == 0
    first = index.read_text(encoding="utf-8")
    assert sorted(re.findall(r'<a href="(.*)">', first)) == ["Index-2.html", "a%20b/%231.html"]
    assert first.count("<img") == 2
    assert (convert(*command, "--skip-existing").exit_code, index.read_text(encoding="utf-8")) == (0, first)
    saved(tmp_path / "in/new.json", foundry())
    assert convert(*command, "--skip-existing").exit_code == 0
    assert index.read_text(encoding="utf-8").count("<a href") == 3


def _index_of_three(tmp_path, *flags):
    """The second has one grave warning, and the others several slight ones. Returns the table and the index."""
    saved(tmp_path / "in/a.json", foundry(tiles=[{}], grid={"type": 0, "size": 100}))
    saved(tmp_path / "in/b.json", foundry(walls=[{"c": [x, 0, x, 400]} for x in (100, 200, 300)], tokens=[token(2)]))
    saved(tmp_path / "in/c.json", foundry(tiles=[{}], tokens=[token("2")]))
    result = convert(tmp_path / "in", "-o", tmp_path / "out", "--to", "html", *flags)
    return result.stderr, (tmp_path / "out/index.html").read_text(encoding="utf-8")


def test_the_index_is_in_the_order_of_the_table(tmp_path):
    table, index = _index_of_three(tmp_path)
    assert re.findall(r'href="(.)\.html"', index) == re.findall(r"^(.) +4x4", table, re.MULTILINE) == ["b", "c", "a"]


def test_the_players_index_has_no_warnings_and_is_not_ranked_by_them(tmp_path):
    body = _index_of_three(tmp_path, "--players")[1].partition("<body")[2]
    assert re.findall(r'href="(.)\.html"', body) == ["a", "b", "c"]
    assert "warning" not in body and "need work" not in body


def test_a_sealed_passage_ranks_above_any_number_of_routine_warnings():
    def row(name, *warnings):
        return Row("converted", name, name, summary=Summary(name, Grid(1, 1), 0, 0, 0, warnings, (), ()))

    routine = row("routine", Notice("stat-defaulted", "", times=99), Notice("decorations-ignored", ""))
    rows = [row("clean"), routine, row("gap", Notice("gap-closed", "")), row("sealed", Notice("passage-sealed", ""))]
    assert [one.name for one in worst_first(rows)] == ["sealed", "gap", "routine", "clean"]


@pytest.mark.parametrize("source", ["maps/a/cave.dd2vtt", "maps"])
def test_a_map_is_annotated_once_for_all_its_outputs(source, maps, tmp_path, monkeypatch):
    annotated, real = [], answers.annotate_creature
    monkeypatch.setattr(answers, "annotate_creature", lambda *given: annotated.append(1) or real(*given))
    assert convert(tmp_path / source, "-o", f"{tmp_path}/out/", "--to", "board", "--to", "svg").exit_code == 0
    assert 2 * len(annotated) == len(contents(tmp_path / "out"))


def test_a_long_conversion_shows_progress_and_a_cut_copy_is_named_as_incomplete(tmp_path, monkeypatch):
    monkeypatch.setattr(terminal, "_QUIET_SECONDS", 0)
    text = json.dumps(uvtt(image="!" * 3_000_000))  # no picture could be decoded from this
    result = convert(saved(tmp_path / "big.dd2vtt", text))
    assert (result.exit_code, "laying out the grid..." in result.stderr) == (0, True)
    result = convert(saved(tmp_path / "cut.dd2vtt", text[: len(text) // 2]), "--quiet")
    assert re.fullmatch(r"error: .*cut\.dd2vtt: .*the file is incomplete.*\n", result.stderr)
