import math

import pytest

import converter
from converter.errors import InputError
from converter.files.document import Document
from converter.options import ReadOptions
from converter.readers import read_scene, reader_for
from tests.readers.makers import MAKERS, fixture, lines, warned, zip_of
from tests.support import run, saved, scene_of


def page(**fields):
    return {"name": "Test", "width": 10, "height": 10, "snapping_increment": 1, "scale_number": 5} | fields


def path(commands, **fields):
    """Centred on the corner (2, 2), in a box two cells wide and one high."""
    return {"layer": "walls", "path": commands, "left": 140, "top": 140, "width": 140, "height": 70} | fields


def scenes_in(file):
    campaign = Document.at(file)
    return [read_scene(document, ReadOptions()) for document in reader_for(campaign).pages(campaign)]


TOP_EDGE = [["M", 0, 0], ["L", 140, 0]]


@pytest.mark.parametrize("member", ["campaign.json", "The Toll Road/campaign.json"])
def test_a_campaign_is_the_same_zipped_or_not(tmp_path, member):
    scenes = scenes_in(zip_of(tmp_path / "export.zip", {member: fixture("roll20-campaign.json")}))
    assert [scene.name for scene in scenes] == ["Gatehouse", "Yard"]
    assert scenes == scenes_in(MAKERS / "roll20-campaign.json")


def test_the_command_converts_every_page(tmp_path):
    file = zip_of(tmp_path / "export.zip", {"campaign.json": fixture("roll20-campaign.json")})
    assert run("convert", file, "-o", tmp_path / "out", "--jobs", 1).exit_code == 0
    assert sorted(board.name for board in tmp_path.rglob("*.board.json")) == ["Gatehouse.board.json", "Yard.board.json"]


def test_an_unpacked_export_gives_each_page_once(tmp_path):
    campaign = fixture("roll20-campaign.json")
    saved(tmp_path / "campaign.json", campaign)
    for number, one in enumerate(campaign["pages"]):
        saved(tmp_path / f"pages/{number:03} - {one['name']}/page.json", one)
    for source in (tmp_path, tmp_path / "pages"):
        assert [scene.name for scene in converter.read_all(source)] == ["Gatehouse", "Yard"]


def test_another_programs_campaign_does_not_hide_the_maps_zipped_with_it(tmp_path):
    file = zip_of(tmp_path / "game.zip", {"campaign.json": {"party": 4}, "vault.json": fixture("watabou.json")})
    assert run("convert", file, "-o", tmp_path / "vault.board.json").exit_code == 0


def test_reading_one_scene_from_several_pages_says_how():
    with pytest.raises(InputError, match=r"holds 2 maps.*--scene"):
        scene_of(fixture("roll20-campaign.json"))


def test_doors_windows_tokens_and_lights():
    scene = scenes_in(MAKERS / "roll20-campaign.json")[0]
    assert (lines(scene, "door"), lines(scene, "window")) == ([((4, 2), (4, 3))], [((4, 3), (4, 4))])
    assert [(token.name, token.at, token.size, token.side, token.hidden) for token in scene.tokens] == [
        ("Ash", (1.5, 2.5), 1, "friendly", False),
        ("Ogre", (6, 3), 2, "hostile", True),
    ]
    assert (scene.lights, scene.tokens[0].carried_light[:3]) == ((), ((1.5, 2.5), 4, 8))
    assert warned(scene) == {"side-guessed", "decorations-ignored"}


def test_a_pages_size_is_not_in_cells_and_orange_is_a_door():
    scene = converter.read(MAKERS / "roll20-betterr20.json")
    assert (scene.columns, scene.rows, scene.pixels_per_cell, scene.scale) == (8, 6, 35, "stated")
    assert lines(scene, "door") == [((4, 2), (4, 3))]
    assert warned(scene) == {"door-guessed", "scale-guessed"}


def test_walls_that_are_all_orange_are_walls():
    assert [wall.kind for wall in scene_of(page(paths=[path(TOP_EDGE, stroke="#FF9900")])).walls] == ["wall"]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, [((1, 1.5), (3, 1.5))]),
        ({"left": "140", "scaleX": "0.5", "rotation": None}, [((1.5, 1.5), (2.5, 1.5))]),
        ({"rotation": 90, "scaleY": 2}, [((3, 1), (3, 3))]),
        ({"layer": "map"}, []),
        ({"path": [["M", 0, 0], ["L", None, 5], ["L", 140, 0]]}, [((1, 1.5), (3, 1.5))]),
        (
            {"path": [*TOP_EDGE, ["L", 0, 70], ["Z"]]},
            [((1, 1.5), (1, 2.5)), ((1, 1.5), (3, 1.5)), ((1, 2.5), (3, 1.5))],
        ),
        ({"path": None, "points": "[[700,700],[840,700]]", "x": 140, "y": 70, "rotation": 90}, [((2, 0), (2, 2))]),
        (
            {"path": None, "shape": "rec", "points": [[0, 0], [140, 70]], "x": 70, "y": 35},
            [((0, 0), (0, 1)), ((0, 0), (2, 0)), ((0, 1), (2, 1)), ((2, 0), (2, 1))],
        ),
    ],
)
def test_a_path_is_placed_by_its_centre(fields, expected):
    assert lines(scene_of(page(paths=[path(TOP_EDGE) | fields])), "wall") == expected


def test_a_curve_follows_its_arc():
    quarter = [["M", 140, 0], ["C", 140, 77.3, 77.3, 140, 0, 140]]
    walls = scene_of(page(paths=[path(quarter, left=70, top=70, height=140)])).walls
    assert len(walls) > 4
    assert [math.hypot(*wall.b) for wall in walls] == pytest.approx([2] * len(walls), abs=0.01)


@pytest.mark.parametrize(
    ("fields", "kind", "one_way"),
    [
        ({"barrierType": "transparent"}, "window", None),
        ({"path": [["M", 0, 0], ["M", 140, 0]]}, "window", None),
        ({"barrierType": "oneWay"}, "wall", "left"),
        ({"barrierType": "oneWay", "oneWayReversed": True}, "wall", "right"),
    ],
)
def test_barriers(fields, kind, one_way):
    assert [(wall.kind, wall.one_way) for wall in scene_of(page(paths=[path(TOP_EDGE) | fields])).walls] == [
        (kind, one_way)
    ]


def test_a_slanting_doors_handles_count_upwards_too():
    handles = {"handle0": {"x": 0, "y": 0}, "handle1": {"x": 70, "y": 70}}
    (door,) = scene_of(page(doors=[{"x": 70, "y": -140, "path": handles, "isSecret": True, "isLocked": True}])).walls
    assert (door.a, door.b, door.kind, door.locked) == ((1, 2), (2, 1), "secret-door", True)


@pytest.mark.parametrize(
    ("fields", "code"), [({"snapping_increment": 0}, "gridless"), ({"grid_type": "dimetric"}, "hex-grid")]
)
def test_another_grid_is_reported(fields, code):
    scene = scene_of(page(**fields))
    assert (scene.columns, warned(scene)) == (10, {code})


def test_older_lights_and_darkvision():
    torch = {"layer": "walls", "light_radius": "40", "light_dimradius": 20, "light_otherplayers": True}
    others = [torch | {"light_otherplayers": False}, torch | {"light_radius": "far"}]
    assert [(light.bright, light.dim) for light in scene_of(page(graphics=[torch, *others])).lights] == [(4, 8)]


def test_scenery_on_the_token_layer_is_no_token():
    orc = {"layer": "objects", "name": "Orc", "width": 70, "height": 70, "statusmarkers": "red@2,dead"}
    scenery = [orc | {"name": ""}, orc | {"isdrawing": True}, orc | {"width": 9000}]
    assert [(token.name, token.dead) for token in scene_of(page(graphics=[orc, *scenery])).tokens] == [("Orc", True)]


def line(ax, ay, bx, by, stroke):
    """In cells."""
    points = [[ax * 70, ay * 70], [bx * 70, by * 70]]
    return {"layer": "walls", "points": points, "x": (ax + bx) * 35, "y": (ay + by) * 35, "stroke": stroke}


def with_red_doors(**fields):
    """Forty long green lines, with six short red ones in gaps."""
    walls = [line(x, y, x + 4, y, "#00ff00") for x in (0, 5) for y in range(20)]
    return page(height=20, paths=[*walls, *(line(4, y, 5, y, "#FF0000") for y in range(6))], **fields)


def test_short_lines_of_another_colour_in_gaps_are_doors():
    scene = scene_of(with_red_doors())
    assert lines(scene, "door") == [((4, y), (5, y)) for y in range(6)]
    (notice,) = scene.warnings
    assert (notice.code, notice.times) == ("door-guessed", 6) and "#ff0000" in notice.message
    assert "--door-colour" in notice.message


@pytest.mark.parametrize(("colour", "doors"), [("none", 0), ("Red", 6), ("ff0000", 6), ("#F00", 6), ("green", 40)])
def test_the_doors_colour_can_be_named(colour, doors):
    scene = scene_of(with_red_doors(), door_colour=colour)
    assert (len(lines(scene, "door")), scene.warnings) == (doors, ())


def test_a_colour_that_is_not_on_the_page_or_is_no_colour_is_said():
    assert "its colours are #00ff00, #ff0000" in scene_of(with_red_doors(), door_colour="blue").warnings[0].message
    assert run("convert", MAKERS / "roll20-betterr20.json", "--door-colour", "door").exit_code == 2


@pytest.mark.parametrize("ends", [(1, 0.5, 2, 0.5), (1, 0, 2, 0), (4, 0, 4, 9)], ids=["free", "on a wall", "long"])
def test_lines_of_another_colour_that_close_no_gap_stay_walls(ends):
    source = with_red_doors()
    scene = scene_of(source | {"paths": [*source["paths"][:40], line(*ends, "#ff0000")]})
    assert (lines(scene, "door"), warned(scene)) == ([], {"wall-colour"})


def test_no_colour_is_guessed_on_a_page_that_has_real_doors():
    door = {"x": 315, "y": -700, "path": {"handle0": {"x": -35, "y": 0}, "handle1": {"x": 35, "y": 0}}}
    assert len(lines(scene_of(with_red_doors(doors=[door])), "door")) == 1


def test_half_cells_say_which_length_was_taken_and_how_to_have_the_other(tmp_path):
    source = saved(tmp_path / "page.json", page(snapping_increment=0.5, scale_number=10))
    summary = run("convert", source).stderr
    assert "taken to be 10 ft, since" in summary and "--scale 5ft" in summary
    assert "--scale" not in run("convert", source, "--scale", "5ft").stderr
