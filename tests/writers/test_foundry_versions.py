"""The steps between Foundry's versions, and what a new scene's tokens and lights need to look right there."""

import json

import pytest

from converter.writers.foundry.versions import STEPS
from tests.readers.test_roll20 import page
from tests.support import FIXTURES, board_of, figure, foundry, plan, scene_of, uvtt, xy
from tests.writers.exporting import rendered, warned, written

IN_14 = {"levels": [{"_id": "defaultLevel0000"}], "_stats": {"coreVersion": "14.364"}}
TILE = {"x": 0, "y": 0, "width": 100, "height": 100}
EFFECT = {"_id": "effect0000000001", "label": "Stunned", "icon": "daze.svg", "flags": {"core": {"statusId": "stun"}}}


def only(key, entry, version=13, **source):
    (result,) = written(foundry(**{key: [entry]}, **source), foundry_version=version)[key]
    return result


def test_the_table_is_in_order_and_has_a_way_down_to_every_version_that_is_written():
    assert [step.version for step in STEPS] == sorted(step.version for step in STEPS)
    assert all(step.down for step in STEPS if step.version > 12)


@pytest.mark.parametrize(("version", "occlusion"), [(12, {"mode": 1}), (13, {"mode": 1}), (14, {"modes": [1]})])
def test_a_version_9_roof_fades_and_keeps_out_light_and_weather(version, occlusion):
    tile = only("tiles", TILE | {"img": "roof.png", "overhead": True, "occlusion": {"mode": 2}}, version)
    assert (tile["occlusion"], tile["restrictions"]) == (occlusion, {"light": True, "weather": True})
    assert tile["elevation"] == 20


@pytest.mark.parametrize(("mode", "modes"), [(0, []), (1, [1]), (3, [4]), (4, [8])])
def test_roof_modes_go_to_14_and_back(mode, modes):
    assert only("tiles", TILE | {"occlusion": {"mode": mode}}, 14)["occlusion"] == {"modes": modes}
    assert only("tiles", TILE | {"occlusion": {"modes": modes}}, **IN_14)["occlusion"] == {"mode": mode}


@pytest.mark.parametrize(("modes", "mode"), [([2], 1), ([8, 4], 3)])
def test_roof_modes_that_only_14_has_are_counted(modes, mode):
    result = rendered(foundry(tiles=[TILE | {"occlusion": {"modes": modes}}], **IN_14), "foundry")
    assert json.loads(result.data)["tiles"][0]["occlusion"] == {"mode": mode}
    assert "1 further roof mode" in warned(result)["foundry-version-loss"]


@pytest.mark.parametrize(("version", "build"), [(12, "12.324"), (13, "13.341")])
def test_no_part_is_stamped_newer_than_its_scene(version, build):
    def stamped(own_build, **more):
        return {"name": "Thing", "_stats": {"coreVersion": own_build}} | more

    items = [stamped("14.364", effects=[stamped("13.351")]), stamped("9.280")]
    delta = only("tokens", {"delta": {"items": items, "effects": [stamped("14.364")]}}, version, **IN_14)["delta"]
    parts = [*delta["items"], *delta["items"][0]["effects"], *delta["effects"]]
    assert [part["_stats"]["coreVersion"] for part in parts] == [build, "9.280", build, build]


def test_effects_and_items_from_version_10_and_before_get_todays_keys():
    token = {"actorData": {"effects": [EFFECT], "items": [{"name": "Rod", "data": {"a": 1}, "effects": [EFFECT]}]}}
    delta = only("tokens", token)["delta"]
    modern = {"_id": EFFECT["_id"], "name": "Stunned", "img": "daze.svg", "statuses": ["stun"], "flags": {"core": {}}}
    assert delta["effects"] == delta["items"][0]["effects"] == [modern]
    assert delta["items"][0]["system"] == {"a": 1}


def test_a_tokens_own_icons_become_effects_and_the_dead_stay_dead():
    record = written(foundry(tokens=[{"effects": ["icons/svg/net.svg"], "overlayEffect": "icons/svg/skull.svg"}]))
    (token,) = record["tokens"]
    assert [effect["name"] for effect in token["delta"]["effects"]] == ["net", "Dead"]
    assert "overlayEffect" not in token and scene_of(record).tokens[0].dead


def test_detection_modes_are_a_list_until_14():
    as_list, by_id = [{"id": "feelTremor", "range": 30}], {"feelTremor": {"range": 30}}
    assert only("tokens", {"detectionModes": as_list}, 14)["detectionModes"] == by_id
    assert only("tokens", {"detectionModes": by_id}, 13, **IN_14)["detectionModes"] == as_list
    assert only("tokens", {"detectionModes": as_list}, 12)["detectionModes"] == as_list


def test_a_tokens_shape_on_hexes_has_each_versions_key():
    assert only("tokens", {"hexagonalShape": 1}, 13)["shape"] == only("tokens", {"shape": 1}, 12)["hexagonalShape"] == 1


@pytest.mark.parametrize("shape", [{"type": "t", "width": 0, "height": 0}, {"shape": {"type": "r", "width": 0}}])
def test_a_text_drawing_gets_a_size(shape):
    shape = only("drawings", {"x": 0, "y": 0, "text": "Keep out\nPlease", "fontSize": 20} | shape)["shape"]
    assert shape == {"type": "r", "width": 96, "height": 50}


@pytest.mark.parametrize(
    "source",
    [
        foundry(tokens=[{"x": 135, "y": 135, "width": 0.3, "height": 0.3}]),
        plan(4, 4, figures=[{"name": "Rat", "at": [1.5, 1.5], "base": 0.3}]),
    ],
)
def test_a_tiny_token_is_half_a_cell_for_12_and_stays_where_it_is(source):
    result = rendered(source, "foundry", foundry_version=12)
    assert [token[2:4] for token in scene_of(result.data.decode()).tokens] == [((1.5, 1.5), 0.5)]
    assert "1 token size" in warned(result)["foundry-version-loss"]
    assert written(source)["tokens"][0]["width"] == 0.3


@pytest.mark.parametrize(
    "source",
    [plan(4, 4, figures=[figure("Ash", 1, 1)]), page(graphics=[{"layer": "objects", "name": "Ash", "rotation": 0}])],
)
def test_a_token_that_we_create_shows_its_name_and_is_upright(source):
    (token,) = written(source)["tokens"]
    assert (token["displayName"], token["lockRotation"], token["rotation"]) == (30, True, 0)


@pytest.mark.parametrize("is_baked", [False, True])
def test_a_light_from_universal_vtt_tints_faintly_and_its_daylight_is_global(is_baked):
    light = {"position": xy((1, 1))[0], "range": 4, "intensity": 2, "color": "ffffaa55"}
    record = written(uvtt(lights=[light], environment={"baked_lighting": is_baked}))
    assert record["lights"][0]["config"]["alpha"] == 0.1
    assert record["environment"]["globalLight"]["enabled"]


def test_a_foundry_light_keeps_its_tint_when_the_scene_is_built_afresh():
    source = foundry(lights=[{"x": 50, "y": 50, "config": {"dim": 20, "alpha": 0.3}}])
    assert written(source, players=True)["lights"][0]["config"]["alpha"] == 0.3


def test_a_negative_luminosity_is_darkness():
    light = {"x": 50, "y": 50, "config": {"dim": 20, "luminosity": -0.5}}
    scene = scene_of(foundry(lights=[light]))
    assert (scene.lights[0].darkens, scene.warnings) == (True, ())
    assert only("lights", light)["config"] == {"dim": 20, "luminosity": 0.5, "negative": True}


def test_an_early_14_scene_has_its_tiles_by_their_anchors_but_no_levels():
    early = {"_stats": {"coreVersion": "14.349"}}
    assert [only("tiles", TILE, version, **early)["x"] for version in (13, 14)] == [-50, 0]


@pytest.mark.parametrize("version", [12, 13, 14])
def test_a_written_scene_is_written_again_unchanged(version):
    source = json.loads((FIXTURES / "guardhouse.json").read_text("utf-8"))
    source["tiles"] = [TILE | {"occlusion": {"mode": 2}, "overhead": True}]
    source["tokens"][0] |= {"actorData": {"effects": [EFFECT]}, "detectionModes": [{"id": "a"}]}
    once = written(source, foundry_version=version)
    assert written(once, foundry_version=version) == once


HERE, THERE, STAIRS = "scene00000000001", "scene00000000002", "region0000000001"
SQUARE = {"name": "Trap", "shapes": [{"type": "rectangle", **TILE}]}


def teleport(**system):
    return SQUARE | {"behaviors": [{"type": "teleportToken", "system": system}]}


@pytest.mark.parametrize(
    ("target", "scene"),
    [
        (f"Scene.{THERE}.Region.{STAIRS}", THERE),
        (f"...{THERE}.Region.{STAIRS}", THERE),
        (f"...Region.{STAIRS}", HERE),
        (f"..{STAIRS}", HERE),
    ],
)
@pytest.mark.parametrize(
    "own", [{"_id": HERE}, {"_stats": {"coreVersion": "14.364", "exportSource": {"uuid": f"Scene.{HERE}"}}}]
)
def test_a_teleport_keeps_its_target_before_14(target, scene, own):
    (behaviour,) = only("regions", teleport(destinations=[target]), **IN_14 | own)["behaviors"]
    assert behaviour["system"] == {"destination": f"Scene.{scene}.Region.{STAIRS}"}


@pytest.mark.parametrize("targets", [[], [f"Scene.{THERE}.Region.{STAIRS}"]])
def test_a_teleports_target_is_listed_in_14(targets):
    (behaviour,) = only("regions", teleport(destination=next(iter(targets), None)), 14)["behaviors"]
    assert behaviour["system"] == {"destinations": targets}


def test_a_teleports_further_targets_are_counted():
    result = rendered(foundry(regions=[teleport(destinations=["..a", "..b", "..c"])], **IN_14), "foundry")
    assert "2 further teleport targets" in warned(result)["foundry-version-loss"]
    assert "Keep Document IDs" in result.advice[-1]


@pytest.mark.parametrize("version", [12, 13, 14])
@pytest.mark.parametrize("hidden", [True, 1, "true"])
def test_a_hidden_region_stays_inactive_and_unseen(version, hidden):
    behaviours = [{"type": "modifyMovementCost", "system": {"difficulties": {"walk": 2}}}, {"type": "pauseGame"}]
    source = foundry(regions=[SQUARE | {"hidden": hidden, "visibility": 2, "behaviors": behaviours}], **IN_14)
    record = written(source, foundry_version=version)
    (region,) = record["regions"]
    assert scene_of(source).areas == scene_of(record).areas == ()
    if version == 14:
        assert region["hidden"] and not any(one.get("disabled") for one in region["behaviors"])
    else:
        assert region["visibility"] == 1 and {one["disabled"] for one in region["behaviors"]} == {True}


@pytest.mark.parametrize(
    ("spans", "foreground"), [([(0, 35)], 35), ([(20, 50), (0, 20)], 30), ([(0, None)], None), ([(-20, 0)], None)]
)
def test_the_foreground_lies_at_the_levels_top(spans, foreground):
    levels = [
        {"_id": f"level{number:011}", "elevation": {"bottom": bottom, "top": top}}
        for number, (bottom, top) in enumerate(spans)
    ]
    assert written(foundry(**IN_14 | {"levels": levels}), level="1").get("foregroundElevation") == foreground


def effects_for(version, effect, **source):
    """As worn by a token, and by one of its items."""
    effect = {"_id": "effect0000000001", "name": "Blessed"} | effect
    delta = only("tokens", {"delta": {"effects": [effect], "items": [{"effects": [effect]}]}}, version, **source)
    (worn,) = delta["delta"]["effects"]
    assert delta["delta"]["items"][0]["effects"] == [worn]
    return worn


@pytest.mark.parametrize(
    ("kind", "value", "mode", "text"),
    [
        ("custom", "1d4", 0, "1d4"),
        ("multiply", 0.5, 1, "0.5"),
        ("add", 2, 2, "2"),
        ("downgrade", "NaN", 3, "NaN"),
        ("upgrade", ["é"], 4, '["é"]'),
        ("override", True, 5, "true"),
        ("custom.17", "", 17, ""),
    ],
)
def test_an_effects_changes_go_to_14_and_back(kind, value, mode, text):
    old = {"changes": [{"key": "a", "mode": mode, "value": text, "priority": 5}]}
    new = {"system": {"changes": [{"key": "a", "type": kind, "value": value, "priority": 5}]}}
    names = {"_id": "effect0000000001", "name": "Blessed"}
    assert effects_for(14, old) == effects_for(14, new, **IN_14) == names | new
    assert effects_for(13, new, **IN_14) == effects_for(13, old | {"system": {}}) == names | old | {"system": {}}


def test_subtracting_becomes_adding_the_opposite_and_other_new_changes_are_counted():
    changes = [{"type": "subtract", "value": value} for value in (2, "-1.5", "1d4 + 1", "fire")] + [{"type": "own"}]
    source = foundry(tokens=[{"delta": {"effects": [{"system": {"changes": changes}}]}}], **IN_14)
    result = rendered(source, "foundry")
    (effect,) = json.loads(result.data)["tokens"][0]["delta"]["effects"]
    assert effect["changes"] == [{"mode": 2, "value": text} for text in ("-2", "1.5", "-(1d4 + 1)")]
    assert "2 effect changes" in warned(result)["foundry-version-loss"]


def test_an_effect_lasts_as_long_in_each_version():
    old = {"duration": {"rounds": 3, "startTime": 60, "startRound": 2}}
    new = {"duration": {"value": 3, "units": "rounds"}, "start": {"time": 60, "round": 2}}
    assert effects_for(14, old).items() > new.items() and effects_for(13, new, **IN_14).items() > old.items()
    over = effects_for(13, {"duration": {"value": 2, "units": "hours", "expired": True}}, **IN_14)
    assert over["duration"] == {"seconds": 7200} and over["disabled"]


SLOW = [{"type": "modifyMovementCost", "system": {"difficulties": {"walk": 2}}}]
MIDDLE, ONE_CELL = {"x": 250, "y": 250}, {"type": "token", "x": 200, "y": 200, "width": 1, "height": 1}
CONE = {"type": "cone", "x": 0, "y": 250, "radius": 400, "angle": 60}


@pytest.mark.parametrize(
    ("shape", "terrain"),
    [
        ({"type": "grid", "offsets": [{"i": 0, "j": 3}, {"i": 1, "j": 3}]}, "...~. ...~. ..... ..... ....."),
        ({"type": "line", "x": 150, "y": 0, "length": 300, "width": 90, "rotation": 90}, ".~... " * 3 + "..... " * 2),
        (
            {"type": "ring", **MIDDLE, "radius": 100, "innerWidth": 20, "outerWidth": 60},
            "..... .~~~. .~.~. .~~~. .....",
        ),
        ({"type": "emanation", "base": ONE_CELL, "radius": 60}, "..... ..~.. .~~~. ..~.. ....."),
        (CONE, "..... ..~~. ~~~~. ..~~. ....."),
        (CONE | {"curvature": "flat"}, "...~. ..~~. ~~~~. ..~~. ...~."),
        (CONE | {"curvature": "semicircle", "radius": 360}, "..... ..~.. ~~~~. ..~.. ....."),
        (CONE | {"x": 500, "rotation": 180}, "..... .~~.. .~~~~ .~~.. ....."),
    ],
)
def test_a_shape_of_version_14_is_read_and_goes_to_13_as_polygons(shape, terrain):
    source = foundry(5, 5, regions=[{"name": "Mud", "shapes": [shape], "behaviors": SLOW}], **IN_14)
    record = written(source, foundry_version=13)
    (region,) = record["regions"]
    assert {one["type"] for one in region["shapes"]} == {"polygon"}
    assert board_of(source)["terrain"] == board_of(record)["terrain"] == terrain.split()


@pytest.mark.parametrize("version", [13, 14])
def test_players_get_no_region_whose_darkness_is_still_to_be_switched_on(version):
    def regions(**more):
        darkness = {"type": "adjustDarknessLevel", "system": {"mode": 0, "modifier": 1}} | more
        source = foundry(regions=[SQUARE | {"behaviors": [darkness]}], **IN_14)
        return written(source, players=True, foundry_version=version)["regions"]

    assert len(regions()) == 1 and regions(disabled=True) == []
