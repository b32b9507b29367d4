import json
from itertools import permutations

import pytest

from converter.errors import InputError
from converter.model.scene import Wall
from tests.support import board_of, codes, foundry, run, saved, scene_of


def only_wall(**fields):
    return scene_of(foundry(walls=[{"c": [0, 0, 100, 0]} | fields])).walls[0]


def region(*shapes, walk=2, **fields):
    behaviour = {"type": "modifyMovementCost", "system": {"difficulties": {"walk": walk}}}
    return {"name": "Mud", "shapes": list(shapes), "behaviors": [behaviour]} | fields


def box(x, y, width, height, **fields):
    return {"type": "rectangle", "x": x, "y": y, "width": width, "height": height} | fields


def test_padding_rounds_up_to_whole_cells_on_each_axis():
    scene = scene_of(foundry(10, 7, padding=0.25, walls=[{"c": [500, 200, 500, 900]}]))
    assert (scene.columns, scene.rows, scene.walls[0][:2]) == (10, 7, ((2, 0), (2, 7)))


def test_padding_keeps_foundrys_rounding_error_and_defaults_to_a_quarter():
    scene = scene_of(
        {"name": "Old", "width": 4200, "height": 4200, "grid": 75, "walls": [{"c": [1125, 1125, 1200, 1125]}]}
    )
    assert scene.walls[0][:2] == ((0, 0), (1, 0))


@pytest.mark.parametrize("offset", [{"background": {"offsetX": 80, "offsetY": -20}}, {"shiftX": 80, "shiftY": -20}])
def test_an_offset_moves_the_picture_and_never_the_grid(offset):
    scene = scene_of(foundry(4, 4, padding=0.25, walls=[{"c": [200, 100, 200, 200]}], **offset))
    assert scene.extent == (0.2, 0.2, 4.2, 4.2)
    assert scene.walls[0][:2] == ((2, 0), (2, 1))


@pytest.mark.parametrize(("width", "columns"), [(440, 4), (460, 5)])
def test_the_board_is_the_cells_whose_centres_are_on_the_picture(width, columns):
    assert scene_of(foundry() | {"width": width}).columns == columns


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, {}),
        ({"move": 1, "sense": 2}, {"sight": "limited"}),
        ({"move": 1, "sense": 0}, {"kind": "window"}),
        ({"move": 0, "sight": 20}, {"kind": "curtain"}),
        ({"sight": 30, "threshold": {"sight": 10}}, {"kind": "window", "sight": "proximity", "threshold": 2}),
        ({"door": 1, "ds": 1}, {"kind": "door", "open": True}),
        ({"door": 2, "ds": 2}, {"kind": "secret-door", "locked": True}),
        ({"door": 1, "sight": 0}, {"kind": "door", "sight": "passes"}),
        ({"door": 1, "move": 0}, {"kind": "door", "movement": "passes"}),
        ({"door": 0, "ds": 1}, {}),
        ({"dir": 2}, {"one_way": "right"}),
        ({"flags": {"wall-height": {"top": 10, "bottom": None}}}, {"top": 2}),
        ({"flags": {"wallHeight": {"wallHeightTop": "Infinity", "wallHeightBottom": 5}}}, {"bottom": 1}),
        ({"move": None, "sight": None, "door": None, "flags": [], "unknown": 1}, {}),
    ],
)
def test_wall_fields(fields, expected):
    assert only_wall(**fields) == Wall((0, 0), (1, 0), **expected)


def test_what_is_left_out_is_counted():
    walls = [{"c": [0, 0, 1, 1], "move": 0, "sight": 0}] * 3 + [{"c": [0, None, 1, 1]}]
    warnings = scene_of(foundry(walls=walls, notes=[{}, {}])).warnings
    assert {notice.code: notice.times for notice in warnings} == {
        "inert-wall": 3,
        "wall-without-ends": 1,
        "decorations-ignored": 1,
    }


def test_token_fields():
    tokens = [
        {"_id": "a", "name": "Ogre", "x": 100, "y": 100, "width": 2, "height": 2, "rotation": 90, "disposition": -2},
        {"_id": "a", "name": "", "x": 0, "y": 0, "width": 0.5, "height": 0.5, "disposition": 1, "hidden": True},
        {"name": "Body", "disposition": 0, "delta": {"effects": [{"statuses": ["dead"]}]}},
    ]
    ogre, small, body = scene_of(foundry(tokens=tokens)).tokens
    assert (ogre.at, ogre.size, ogre.facing, ogre.side) == ((2, 2), 2, 270, "hostile")
    assert (small.at, small.name, small.side, small.hidden) == ((0.25, 0.25), "Token 2", "friendly", True)
    assert (body.dead, len({ogre.id, small.id, body.id})) == (True, 3)


def test_a_number_as_text_is_read_with_a_warning_and_a_word_is_an_error():
    scene = scene_of(foundry(tokens=[{"width": "2", "height": 2}]))
    assert (scene.tokens[0].size, scene.warnings[0].code) == (2, "number-as-text")
    with pytest.raises(InputError, match=r"test: tokens\[1\]\.width: 'wide' is not a number"):
        scene_of(foundry(tokens=[{}, {"width": "wide"}]))


@pytest.mark.parametrize("grid_type", [2, 3, 4, 5])
@pytest.mark.parametrize("line", [1, 2])
def test_a_hex_token_keeps_its_place_on_the_picture(grid_type, line):
    corner_to_corner = 200 / 3**0.5
    along = 200 + (50 if line % 2 == (grid_type in (2, 4)) else 0)
    across = line * 0.75 * corner_to_corner + corner_to_corner / 2
    x, y = (along, across) if grid_type < 4 else (across, along)
    width, height = (100, corner_to_corner) if grid_type < 4 else (corner_to_corner, 100)
    scene = scene_of(foundry(6, 6, grid={"type": grid_type}, tokens=[{"x": x - width / 2, "y": y - height / 2}]))
    assert scene.tokens[0].at == pytest.approx((x / 100, y / 100))
    assert scene.grid.centre(scene.grid.cell_at(scene.tokens[0].at)) == pytest.approx(scene.tokens[0].at)


def test_hex_padding_and_the_legacy_size():
    modern = scene_of(
        foundry(10, 10, padding=0.25, grid={"type": 2, "size": 100}, walls=[{"c": [350, 259.81, 450, 259.81]}])
    )
    assert modern.walls[0].a == pytest.approx((0, 0), abs=1e-3)
    legacy = scene_of(foundry(10, 10, grid={"type": 2, "size": 100}, flags={"core": {"legacyHex": True}}))
    assert legacy.pixels_per_cell == pytest.approx(86.6025, abs=1e-3)


def test_levels_are_filtered_before_anything_else():
    levels = [
        {"_id": "ground", "name": "Ground", "elevation": {"bottom": 0, "top": 20}},
        {"_id": "loft", "name": "Loft", "elevation": {"bottom": 20, "top": 40}, "background": {"src": "loft.webp"}},
    ]
    walls = [{"_id": "-".join(ids), "c": [0, 0, 100, 0], "levels": ids} for ids in (["ground"], ["loft"], [])]
    source = foundry(levels=levels, initialLevel="loft", walls=walls, tokens=[{"level": "loft", "elevation": 25}])
    loft = scene_of(source)
    assert ([wall.id for wall in loft.walls], loft.tokens[0].elevation, loft.picture.path) == (
        ["loft", None],
        1,
        "loft.webp",
    )
    for name in ("ground", "GROUND", "1"):
        assert ([wall.id for wall in scene_of(source, level=name).walls], scene_of(source, level=name).tokens) == (
            ["ground", None],
            (),
        )
    with pytest.raises(InputError, match="did you mean 'Loft'"):
        scene_of(source, level="Lofty")


def test_the_levels_modules_floors_are_told_by_height():
    walls = [
        {"_id": str(low), "c": [0, 0, 100, 0], "flags": {"wall-height": {"bottom": low, "top": low + 10}}}
        for low in (0, 10)
    ]
    source = foundry(walls=walls, flags={"levels": {"sceneLevels": [["10", "20", "Upper"], ["0", "10", "Lower"]]}})
    assert [wall.id for wall in scene_of(source).walls] == ["0"]
    assert [(wall.id, wall.top) for wall in scene_of(source, level="upper").walls] == [("10", 2)]


@pytest.mark.parametrize(
    ("regions", "terrain"),
    [
        ([region(box(0, 0, 400, 100), box(100, 0, 200, 100, hole=True), box(200, 0, 100, 100))], "~.~~"),
        ([region(box(0, 0, 200, 100)), region(box(100, 0, 200, 100))], "~^~."),
        ([region({"type": "circle", "x": 100, "y": 50, "radius": 60}, walk=3)], "^^.."),
        ([region({"type": "ellipse", "x": 200, "y": 50, "radiusX": 10, "radiusY": 60, "rotation": 90})], ".~~."),
        ([region(box(150, -50, 100, 200, rotation=90))], ".~~."),
        ([region(box(300, 50, 200, 100, anchorX=0.5, anchorY=0.5))], "..~~"),
        ([region({"type": "polygon", "points": [0, 0, 200, 0, 0, 200]})], "~..."),
        (
            [
                region(
                    box(0, 0, 400, 100),
                    behaviors=[
                        {"type": "modifyMovementCost", "disabled": True, "system": {"difficulties": {"walk": 2}}}
                    ],
                )
            ],
            "....",
        ),
        ([region(box(0, 0, 200, 100), behaviors=[{"type": "dnd5e.difficultTerrain"}])] * 2, "~~.."),
        (
            [
                region(
                    box(0, 0, 100, 100),
                    behaviors=[{"type": "environmentFeature", "system": {"terrain": {"difficult": 2}}}],
                )
            ],
            "^...",
        ),
    ],
)
def test_regions_become_terrain(regions, terrain):
    assert board_of(foundry(4, 1, regions=regions))["terrain"] == [terrain]


@pytest.mark.parametrize(
    ("walk", "code"), [(None, "terrain-cost-unknown"), (1.5, "terrain-cost-rounded"), (0.5, "terrain-cost-rounded")]
)
def test_an_odd_cost_is_warned_of(walk, code):
    assert codes(board_of(foundry(regions=[region(box(0, 0, 100, 100), walk=walk)]))) == [code]


def test_the_terrain_modules_flags():
    cost_grid = {"costGrid": {"0": {}, "1": {"2": {"multiple": 2}, "4": {"multiple": 3}}}}
    assert board_of(foundry(4, 1, padding=0.25, flags={"TerrainLayer": cost_grid}))["terrain"] == [".~.^"]
    layer = {
        "terrainA": {"x": 0, "y": 0, "points": [[0, 0], [100, 0], [100, 100], [0, 100]]},
        "terrainB": {"x": 200, "y": 0, "multiple": 3, "shape": {"type": "e", "width": 200, "height": 100}},
    }
    assert board_of(foundry(4, 1, flags={"enhanced-terrain-layer": layer}))["terrain"] == ["~.^^"]


def test_old_and_new_lights_read_alike():
    old = {"x": 100, "y": 200, "dim": 20, "bright": 10, "angle": 0, "tintColor": "#FFAA55"}
    new = {"x": 100, "y": 200, "config": {"dim": 20, "bright": 10, "color": "#ffaa55"}}
    first, second = scene_of(foundry(lights=[old, new])).lights
    assert first == second
    assert first[:4] == ((1, 2), 2, 4, "#ffaa55")


@pytest.mark.parametrize("field", ["sight", "door", "dir"])
def test_an_unknown_wall_value_makes_a_plain_wall_and_a_warning(field):
    scene = scene_of(foundry(walls=[{"c": [0, 0, 100, 0], field: 7}]))
    assert (scene.walls, scene.warnings[0].code) == ((Wall((0, 0), (1, 0)),), "unknown-wall-value")


@pytest.mark.parametrize("order", list(permutations([[0, 9, "Ground"], [10, 19, "Loft"], [0, 19, "Stairs"]])))
def test_a_scene_opens_on_one_floor_and_never_on_a_stairwell(tmp_path, order):
    source = foundry(flags={"levels": {"sceneLevels": order}}, tokens=[{"name": "Ash", "elevation": 10}])
    board = json.loads(run("convert", saved(tmp_path / "inn.json", source)).stdout)
    assert (board["source"]["level"], board["tokens"]) == ("Ground", [])
    assert [(one["name"], len(one["tokens"])) for one in board["floors"]] == [("Loft", 1)]
