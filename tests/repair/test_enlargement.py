import numpy as np
import pytest
from PIL import Image

import converter
from converter.repair.enlargement import enlargement_of
from tests.pictures.helpers import picture_bytes
from tests.repair.maps import encounter_of, enlarged_house, layout_of
from tests.support import board_of, codes, foundry, plan, run, saved, scene_of
from tests.workbench.driving import bench_on
from tests.writers.exporting import image_in, written

FACTOR = 1.069


def enlarged_px(x, y):
    return (10 + (x - 10) * FACTOR) * 100, (7 + (y - 7) * FACTOR) * 100


def house_in_foundry(**fields):
    walls = [{"c": [100 * value for value in (*wall.a, *wall.b)]} for wall in scene_of(enlarged_house(FACTOR)).walls]
    return foundry(20, 14, walls=walls, **fields)


@pytest.mark.parametrize("factor", [1.025, 1.048, FACTOR])
def test_a_clear_enlargement_is_undone_unasked(factor):
    true = encounter_of(enlarged_house(1)).board()
    assert enlargement_of(scene_of(enlarged_house(factor))).factor == pytest.approx(factor)
    assert encounter_of(enlarged_house(factor)).board().edges == true.edges
    assert [notice.code for notice in encounter_of(enlarged_house(factor)).scene.warnings] == ["enlargement-undone"]


@pytest.mark.parametrize("flag", ["undo_enlargement", "repair"])
def test_it_can_be_left_as_drawn(flag):
    assert encounter_of(enlarged_house(FACTOR), **{flag: False}).scene.walls == scene_of(enlarged_house(FACTOR)).walls


def test_a_wall_that_ran_off_the_map_still_reaches_its_edge():
    assert layout_of(enlarged_house(FACTOR)).drawn[-1].b == pytest.approx((4, 14))


@pytest.mark.parametrize("flags", [[], ["--undo-enlargement"]])
def test_rereading_does_not_shrink_twice(flags, tmp_path):
    first = run("convert", saved(tmp_path / "map.json", enlarged_house(1.048)), *flags).stdout
    assert "enlargement-undone" in first
    assert run("convert", saved(tmp_path / "a.board.json", first), *flags).stdout == first


def test_a_stored_board_stays_enlarged_unless_asked(tmp_path):
    stored = run("convert", saved(tmp_path / "map.json", enlarged_house(1.048)), "--no-undo-enlargement").stdout
    assert run("convert", saved(tmp_path / "a.board.json", stored)).stdout == stored
    assert "enlargement-undone" in run("convert", tmp_path / "a.board.json", "--undo-enlargement").stdout


def test_the_art_shrinks_with_the_walls(tmp_path):
    art = Image.new("RGB", (2000, 1400), "black")
    art.paste("white", [round(px) for corner in ((2, 2), (18, 12)) for px in enlarged_px(*corner)])
    (tmp_path / "art.png").write_bytes(picture_bytes(art))
    export = written(enlarged_house(FACTOR), "uvtt", image=tmp_path / "art.png")
    room = np.divide(
        image_in(export).convert("L").point(lambda grey: grey > 127).getbbox(), export["resolution"]["pixels_per_grid"]
    )
    assert room == pytest.approx((2, 2, 18, 12), abs=0.02)


@pytest.mark.parametrize("version", [13, 14])
def test_all_that_is_on_a_foundry_scene_shrinks_together(version):
    x, y = enlarged_px(2.5, 2.5)
    things = {"lights": [{"x": x, "y": y}], "notes": [{"x": x, "y": y}], "tokens": [{"x": 100, "y": 200}]}
    record = written(house_in_foundry(background={"src": "a.png"}, **things), foundry_version=version)
    assert [(record[key][0]["x"], record[key][0]["y"]) for key in things] == [(250, 250), (250, 250), (200, 200)]
    back = scene_of(record)
    assert back.walls[0][:2] == ((2, 2), (18, 2)) and back.picture.path == "a.png"
    assert back.picture.placement[:3] == (
        pytest.approx((10, 7), abs=0.01),
        *(pytest.approx(side / FACTOR, abs=0.01) for side in (20, 14)),
    )


def test_a_scene_without_art_gets_no_empty_tile():
    assert written(enlarged_house(FACTOR))["tiles"] == []


def test_notes_that_were_drawn_on_the_enlarged_walls_move_with_them(tmp_path):
    source = saved(tmp_path / "a.json", house_in_foundry())
    a, b, middle = ([px / 100 for px in enlarged_px(*point)] for point in ((2, 7), (6, 7), (18, 3.5)))
    saved(tmp_path / "a.notes.yaml", {"walls": [{"points": [a, b]}, {"at": middle, "remove": True}]})

    def ends():
        return np.round([wall[:2] for wall in converter.annotate(converter.read(source)).scene.walls], 6).tolist()

    before = ends()
    assert [[2, 7], [6, 7]] in before and [[18, 2], [18, 12]] not in before
    bench_on(source).change("draw_wall", a=(2, 9), b=(6, 9), kind="wall")
    assert ends() == [*before, [[2, 9], [6, 9]]]


def test_the_flag_changes_nothing_where_nothing_fits():
    layout = layout_of(enlarged_house(1), undo_enlargement=True)
    assert layout.drawn == scene_of(enlarged_house(1)).walls
    assert codes(board_of(enlarged_house(1), undo_enlargement=True)) == ["enlargement-not-found"]


def test_walls_drawn_freehand_are_not_taken_for_enlarged():
    for seed in range(40):
        points = np.random.default_rng(seed).uniform(1, 19, (4 + seed, 2))
        assert enlargement_of(scene_of(plan(20, 20, [points.tolist()]))) is None, seed
