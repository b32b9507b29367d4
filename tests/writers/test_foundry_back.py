"""Foundry to Foundry: the GM's edits arrive, and everything else stays."""

import copy
import json

import pytest

from tests.support import FIXTURES, foundry, plan, saved, scene_of
from tests.writers.exporting import ends, rendered, wall, warned, written

MODULE = {"flags": {"some-module": {"kept": [1, {"deep": True}]}}}
GUARDHOUSE = json.loads((FIXTURES / "guardhouse.json").read_bytes()) | MODULE
GUARDHOUSE["tiles"] = [{"_id": "tile000000000001", "x": 400, "y": 300, "width": 200, "height": 100, **MODULE}]
GUARDHOUSE["notes"] = [{"_id": "note000000000001", "x": 1450, "y": 550, "text": "A secret way"}]
GUARDHOUSE["sounds"] = [{"_id": "sound00000000001", "x": 500, "y": 500, "radius": 30, "path": "drip.ogg"}]
GUARDHOUSE["walls"].append(wall(99, 0, 0, 100, 0, move=0, sight=0, **MODULE))

LEVELS = [
    {
        "_id": "ground0000000000",
        "name": "Ground",
        "elevation": {"bottom": 0, "top": 20},
        "background": {"src": "g.png"},
    },
    {"_id": "loft000000000000", "name": "Loft", "elevation": {"bottom": 20, "top": 40}, "background": {"src": "l.png"}},
]
TOWER = foundry(
    levels=LEVELS,
    initialLevel="ground0000000000",
    walls=[
        wall(1, 110, 0, 110, 400, levels=["ground0000000000"]),
        wall(2, 210, 0, 210, 400, levels=["loft000000000000"]),
        wall(3, 310, 0, 310, 400, levels=[]),
    ],
    tokens=[{"_id": "token00000000001", "name": "Owl", "x": 0, "y": 0, "elevation": 25, "level": "loft000000000000"}],
    tiles=[{"x": 200, "y": 200, "width": 100, "height": 50, "texture": {"anchorX": 0.5, "anchorY": 0.5}}],
)


def without_annotations(record):
    return record | {"flags": {key: value for key, value in record["flags"].items() if key != "vttgrid"}}


def test_nothing_changes_but_our_flags():
    before = copy.deepcopy(GUARDHOUSE)
    scene = scene_of(GUARDHOUSE)
    assert without_annotations(written(scene)) == before == scene.origin.foundry


def test_a_padded_wall_is_written_back_with_the_same_four_numbers():
    source = foundry(10, 7, padding=0.25, walls=[{"c": [500, 200, 500, 900]}])
    assert written(source)["walls"][0]["c"] == [500, 200, 500, 900]


def test_a_new_grid_size_works_the_padding_out_again_for_each_axis():
    source = foundry(64, 58, padding=0.25, walls=[wall(1, 1600, 1600, 2000, 1600)])
    source["grid"]["size"] = 200
    record = written(source, setup={"cell": "100px"})
    assert (record["grid"]["size"], record["grid"]["distance"], record["width"]) == (100, 2.5, 6400)
    assert record["walls"] == [wall(1, 1600, 1500, 2000, 1500)]


def test_a_new_picture_scale_moves_everything_with_the_picture():
    record = written(GUARDHOUSE, cell_px=200)
    assert (record["width"], record["tiles"][0]["x"], record["tiles"][0]["width"]) == (3000, 800, 400)
    assert (record["notes"][0]["x"], record["sounds"][0]["radius"]) == (2900, 30)
    back, source = scene_of(record), scene_of(GUARDHOUSE)
    assert (back.walls, back.tokens, back.lights, back.areas) == (
        source.walls,
        source.tokens,
        source.lights,
        source.areas,
    )


@pytest.mark.parametrize("odd", [{"padding": 0.12}, {"grid": 75.4}, {"grid": 10}])
def test_sizes_that_foundry_would_round_keep_the_walls_on_the_art(odd):
    source = foundry(20, 20, padding=0.25, walls=[{"c": [754, 754, 1508, 754]}]) | odd
    before, after = scene_of(source), scene_of(written(source))
    assert (after.columns, after.rows) == (before.columns, before.rows)
    assert [*after.walls[0].a, *after.walls[0].b] == pytest.approx([*before.walls[0].a, *before.walls[0].b], abs=0.01)


def test_moved_and_added_tokens_and_opened_doors_are_the_only_changes():
    record = written(GUARDHOUSE, setup={"tokens": ("Ogre@0,0:neutral", "Zed@1,1"), "doors": "open"})
    expected = copy.deepcopy(GUARDHOUSE)
    expected["tokens"][3] |= {"x": 400, "y": 300, "disposition": 0}
    for entry in expected["walls"]:
        entry["ds"] = int(entry["door"] > 0)
    zed = record["tokens"].pop()
    assert (zed["name"], zed["x"], zed["y"]) == ("Zed", 500, 400)
    assert without_annotations(record) == expected


def test_what_notes_add_is_written_once_however_often_it_is_converted(tmp_path):
    notes = {
        "tokens": {"Zed": {"at": "B2"}, "Captain": {"dead": True}},
        "terrain": [{"kind": "difficult", "cells": ["A1"]}, {"kind": "obstacle", "cells": ["N11"]}],
    }
    setup = {"notes": saved(tmp_path / "n.notes.json", notes)}
    first = written(GUARDHOUSE, setup=setup)
    assert [len(first[key]) - len(GUARDHOUSE[key]) for key in ("tokens", "regions", "walls")] == [1, 1, 4]
    assert [token.name for token in scene_of(first).tokens if token.dead] == ["Captain"]
    assert without_annotations(written(first, setup=setup)) == without_annotations(first)


def test_the_rule_set_fixes_the_units_and_lights_keep_their_reach():
    source = foundry(lights=[{"x": 50, "y": 50, "config": {"dim": 6, "bright": 3}}], tokens=[{"elevation": 3}])
    source["grid"] |= {"distance": 1.5, "units": "Metres"}
    assert written(source)["grid"] == source["grid"]
    record = written(source, setup={"rules": "13th-age"})
    assert (record["grid"]["distance"], record["grid"]["units"]) == (5, "ft")
    assert (record["lights"][0]["config"], record["tokens"][0]["elevation"]) == ({"dim": 20, "bright": 10}, 10)


def test_split_cells_keep_a_person_one_cell_wide():
    source = foundry(tokens=[{"x": 100, "y": 100}, {"x": 200, "y": 200, "width": 2, "height": 1}])
    source["grid"]["distance"] = 10
    record = written(source, setup={"rules": "13th-age"})
    assert (record["grid"]["size"], record["grid"]["distance"]) == (50, 5)
    boxes = [[token[key] for key in ("x", "y", "width", "height")] for token in record["tokens"]]
    assert boxes == [[125, 125, 1, 1], [200, 200, 4, 2]]


def test_older_shapes_are_brought_up_to_date():
    old = {"name": "Old", "width": 400, "height": 400, "grid": 100, "gridType": 4, "img": "a.png", "shiftX": 3}
    old["walls"] = [{"c": [0.4, 0, 99.6, 0], "move": 1, "sense": 2}, {"c": [1, 2]}]
    old["lights"] = [{"x": 1, "y": 1, "t": "u", "dim": -10, "angle": 0, "tintColor": "#f00"}]
    old["tokens"] = [{"img": "t.png", "mirrorX": True, "dimSight": 60, "actorData": {"data": {"hp": 1}}}]
    old["drawings"] = [{"type": "f", "points": [[0, 0], [5, 5]], "width": 5.4, "author": None}, {"strokeWidth": 0}]
    result = rendered(old, "foundry")
    record = json.loads(result.data)
    assert record["background"] == {"src": "a.png", "offsetX": 3, "offsetY": 0}
    assert record["flags"]["core"] == {"legacyHex": True}
    (only,) = record["walls"]
    assert only | {"flags": {}} == wall(0, 0, 0, 100, 0, sight=10, light=10, _id=only["_id"])
    light, token, drawing = (record[key][0] for key in ("lights", "tokens", "drawings"))
    assert (light["walls"], light["config"]) == (False, {"dim": 10, "negative": True, "angle": 360, "color": "#ff0000"})
    assert token["texture"] == {"src": "t.png", "scaleX": -1, "scaleY": 1}
    assert (token["sight"], token["delta"]) == ({"range": 60}, {"system": {"hp": 1}})
    assert drawing["shape"] == {"type": "p", "width": 5, "points": [0, 0, 5, 5]} and "author" not in drawing
    assert "1 wall without ends and 1 invisible drawing" in warned(result)["foundry-invalid"]
    assert scene_of(record).extent == scene_of(old).extent


def test_terrain_from_a_module_becomes_a_region_and_is_read_once():
    record = written(foundry(flags={"TerrainLayer": {"costGrid": {"1": {"2": {"multiple": 2}}}}}))
    assert len(record["regions"]) == len(scene_of(record).areas) == 1
    assert "TerrainLayer" in record["flags"]


def test_version_12_marks_the_terrain_that_it_cannot_price():
    result = rendered(GUARDHOUSE, "foundry", foundry_version=12)
    assert b"modifyMovementCost" not in result.data
    assert {"foundry-version-loss", "terrain-cost-lost"} <= set(warned(result))
    assert [area.kind for area in scene_of(json.loads(result.data)).areas] == ["difficult"]


def test_a_scene_with_levels_keeps_them_and_each_is_changed():
    result = rendered(TOWER, "foundry", walls="grid", setup={"tokens": ("Zed@0,0",)})
    record = json.loads(result.data)
    assert "foundry-version-kept" in warned(result) and record["levels"] == LEVELS
    assert [a[0] for a, _ in ends(scene_of(record))] == [1, 3]
    assert [a[0] for a, _ in ends(scene_of(record, level="Loft"))] == [2, 3]
    assert [token["level"] for token in record["tokens"]] == ["loft000000000000", "ground0000000000"]


def test_one_level_that_is_changed_leaves_the_others_their_walls():
    record = written(TOWER, level="Ground", walls="grid", foundry_version=14)
    assert [[a[0] for a, _ in ends(scene_of(record, level=name))] for name in ("Ground", "Loft")] == [
        [1, 3],
        [2.1, 3.1],
    ]


def test_one_level_can_be_written_for_version_13():
    result = rendered(TOWER, "foundry", level="Loft")
    record = json.loads(result.data)
    assert "1 other level" in warned(result)["foundry-version-loss"]
    assert ([entry["c"][0] for entry in record["walls"]], record["background"]["src"]) == ([210, 310], "l.png")
    assert (record["tokens"][0]["elevation"], record["tiles"][0]["x"], record["tiles"][0]["y"]) == (5, 150, 175)


def test_version_14_and_back_leaves_boxes_where_they_were():
    source = copy.deepcopy(GUARDHOUSE)
    source["regions"][0]["shapes"][0]["rotation"] = 30
    newer = written(source, foundry_version=14)
    assert scene_of(newer).areas == scene_of(source).areas
    older = written(newer)
    assert older["regions"] == source["regions"]
    assert (newer["tiles"][0]["x"], older["tiles"][0]["x"]) == (500, 400)


def test_players_get_nothing_that_betrays_a_secret():
    honest = copy.deepcopy(GUARDHOUSE)
    honest |= {"notes": [], "flags": {}, "tokens": honest["tokens"][:4]}
    honest["walls"][7:10] = [wall(8, 1500, 400, 1500, 800)]
    how = {"players": True, "show": ("Ash",)}
    assert rendered(GUARDHOUSE, "foundry", **how).data == rendered(honest, "foundry", **how).data


def test_odd_values_in_a_record_become_ones_that_foundry_takes():
    walls = [wall(1, "0", 0, 100, 0), wall(1, 0, 0, 0, 100), None]
    record = written(foundry(walls=walls, tiles=["id00000000000000"], flags={"m": {"top": float("inf")}}))
    assert record["walls"][0] == wall(1, 0, 0, 100, 0) and record["walls"][1]["_id"] != record["walls"][0]["_id"]
    assert (record["tiles"], record["flags"]["m"]) == ([], {"top": None})


def test_a_bridge_of_less_than_a_pixel_still_reaches_its_wall():
    source = foundry(walls=[wall(1, 200, 0, 201, 400), wall(2, 200, 100, 0, 100)])
    assert [entry["c"] for entry in written(source)["walls"]] == [
        [200, 0, 201, 400],
        [200, 100, 0, 100],
        [200, 100, 201, 100],
    ]


def test_a_door_without_an_id_keeps_its_own_fields_when_it_is_stretched():
    door = {"c": [200, 102, 200, 198], "door": 1, "light": 0, "doorSound": "woodCreaky"}
    walls = written(foundry(walls=[{"c": [200, 0, 200, 100]}, door, {"c": [200, 200, 200, 400]}]))["walls"]
    assert len(walls) == 3 and walls[1].items() >= (door | {"c": [200, 100, 200, 200]}).items()


def test_a_duplicate_goes_unless_it_differs_in_what_is_not_read():
    walls = [wall(1, 200, 0, 200, 400, sound=0), wall(2, 200, 400, 200, 0, sound=0), wall(3, 200, 0, 200, 400)]
    assert written(foundry(walls=walls))["walls"] == [walls[0], walls[2]]


def test_a_stored_token_keeps_its_name_setting_and_a_new_one_hides_a_hidden_name():
    stored = written(foundry(tokens=[{"name": "Ash", "displayName": 40}]), setup={"tokens": ["Ash@B2"]})
    new = written(plan(4, 4, figures=[{"name": "Ash", "at": [1, 1], "name_hidden": True}]))
    assert [record["tokens"][0]["displayName"] for record in (stored, new)] == [40, 20]


@pytest.mark.parametrize(("version", "key"), [(12, "hexagonalShape"), (13, "shape"), (14, "shape")])
def test_a_token_on_hexes_is_an_ellipse_and_not_foundrys_rectangle(version, key):
    source = plan(9, 9, figures=[{"name": "Giant", "at": [4.5, 4.5], "base": 3}])
    assert written(source, setup={"grid": "hex-rows"}, foundry_version=version)["tokens"][0][key] == 0


def test_a_long_token_is_written_with_its_sides_and_its_depth():
    source = plan(9, 9, figures=[{"name": "Cart", "at": [4, 4.5], "base": [2, 3]}])
    assert written(source, foundry_version=14)["tokens"][0].items() >= {"width": 2, "height": 3, "depth": 2}.items()


def test_an_older_scenes_token_on_hexes_stays_an_ellipse():
    source = foundry(9, 9, grid={"type": 2, "size": 100}, tokens=[{"x": 200, "y": 200, "width": 3, "height": 3}])
    assert written(source)["tokens"][0]["shape"] == 0
