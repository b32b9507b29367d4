"""Foundry's ambient light, regions, lights, walls and tokens, as far as they bear on light."""

from collections import Counter

import pytest

import converter
from converter.errors import InputError
from converter.games import BUILT_IN
from converter.model.lighting import Light
from converter.options import ReadOptions
from converter.readers import read_scene
from converter.sources import Found, find_scenes
from tests.readers.makers import warned
from tests.support import CORPUS, board_of, codes, foundry, needs_corpus, saved, scene_of

LAMP = {"x": 150, "y": 150, "config": {"bright": 10, "dim": 20}}
FLOORS = [
    {"_id": "cellar", "name": "Cellar", "elevation": {"bottom": -10, "top": 0}},
    {"_id": "hall", "name": "Hall", "elevation": {"bottom": 0, "top": 10}},
]


def environment(darkness=0, is_global=True, least=0, most=1):
    global_light = {"enabled": is_global, "darkness": {"min": least, "max": most}}
    return {"environment": {"darknessLevel": darkness, "globalLight": global_light}}


def region(modifier, mode=0, left=0, disabled=False, **fields):
    behaviour = {"type": "adjustDarknessLevel", "disabled": disabled, "system": {"mode": mode, "modifier": modifier}}
    shape = {"type": "rectangle", "x": left * 100, "y": 0, "width": 200, "height": 200}
    return {"shapes": [shape], "behaviors": [behaviour]} | fields


def regions_of(*regions, darkness=0, **options):
    """On a scene whose global light works up to a darkness of 0.75."""
    source = foundry(8, 4, regions=regions, levels=FLOORS if options else [], **environment(darkness, most=0.75))
    return [one.ambient for one in scene_of(source, **options).lighting.regions]


def token_of(scene=(), **fields):
    return scene_of(foundry(tokens=[fields], **dict(scene))).tokens[0]


@pytest.mark.parametrize(
    ("fields", "ambient"),
    [
        ({}, "dark"),
        ({"globalLight": True}, "bright"),
        ({"globalLight": True, "darkness": 0.49, "globalLightThreshold": None}, "bright"),
        ({"globalLight": True, "darkness": 0.5}, "dim"),
        ({"globalLight": True, "darkness": 0.6, "globalLightThreshold": 0.6}, "dim"),
        ({"globalLight": True, "darkness": 0.3, "globalLightThreshold": 0}, "dark"),
        ({"tokenVision": False}, "bright"),
        ({"tokenVision": False, "darkness": 1}, "dim"),
        (environment(1), "dim"),
        (environment(0.8, most=0.75), "dark"),
        (environment(0.1, least=0.2), "dark"),
        (environment(is_global=False) | {"globalLight": True}, "dark"),
        ({"lights": []}, "bright"),
        ({"lights": [], "tokens": [{"light": {"dim": 40}}]}, "bright"),
        ({"lights": [], "darkness": 0.1}, "dark"),
        ({"lights": [LAMP | {"hidden": True}]}, "dark"),
    ],
)
def test_the_ambient_light(fields, ambient):
    assert scene_of(foundry(lights=[LAMP]) | fields).lighting.ambient == ambient


def test_a_floor_without_lights_is_dark_where_another_has_some():
    scene = scene_of(foundry(levels=FLOORS, lights=[LAMP | {"levels": ["hall"]}]), level="Cellar")
    assert (scene.lights, scene.lighting.ambient) == ((), "dark")


@pytest.mark.parametrize(
    ("darkness", "mode", "modifier", "expected"),
    [
        (0, 0, 1, ["dark"]),
        (0, 0, 0.4, []),
        (1, 0, 0, ["bright"]),
        (1, 1, 0.25, ["dim"]),
        (0.6, 1, 0.5, ["bright"]),
        (0.4, 2, 0.5, ["dim"]),
        (0.6, 2, 0.5, ["dark"]),
    ],
)
def test_a_region_overrides_brightens_or_darkens_and_is_kept_if_that_shows(darkness, mode, modifier, expected):
    assert regions_of(region(modifier, mode), darkness=darkness) == expected


@pytest.mark.parametrize(
    "fields", [{"disabled": True}, {"hidden": True}, {"elevation": {"bottom": 10}}, {"elevation": {"top": -5}}]
)
def test_a_region_that_is_off_or_clear_of_the_floor_changes_nothing(fields):
    assert regions_of(region(1, **fields)) == []


@pytest.mark.parametrize("fields", [{"levels": ["cellar"]}, {"elevation": {"bottom": -10, "top": 0}}])
def test_a_region_darkens_only_its_own_floor(fields):
    assert [regions_of(region(1, **fields), level=name) for name in ("Cellar", "Hall")] == [["dark"], []]


def test_where_regions_overlap_the_least_dark_lies_on_top():
    skylight, far_lawn = region(0, left=1), region(0, left=5)
    assert regions_of(skylight, far_lawn, region(0.6), region(1)) == ["dark", "dim", "bright"]


def test_a_region_keeps_its_hole_and_darkens_a_scene_that_says_nothing_else():
    cave = region(1)
    cave["shapes"].append({"type": "rectangle", "x": 50, "y": 50, "width": 100, "height": 100, "hole": True})
    lighting = scene_of(foundry(regions=[cave])).lighting
    ((ambient, points, (hole,)),) = lighting.regions
    assert (lighting.ambient, ambient, max(points), max(hole)) == ("bright", "dark", (2, 2), (1.5, 1.5))


def test_an_unknown_mode_is_passed_over_with_a_warning():
    scene = scene_of(foundry(regions=[region(1, mode=7)]))
    assert (scene.lighting.regions, warned(scene)) == ((), {"light-guessed"})


@pytest.mark.parametrize(
    ("light", "shines_at"),
    [
        ({"config": {"dim": 5, "darkness": {"min": 0.5, "max": 1}}}, [0.5, 1]),
        ({"config": {"dim": 5, "darkness": {"min": 0.5, "max": 0}}}, [0, 0.5]),
        ({"dim": 5, "darkness": {"min": 0.25, "max": 0.5}, "darknessThreshold": 0}, [0.5]),
        ({"dim": 5, "darknessThreshold": 0.75}, [1]),
        ({"config": {"dim": 5, "darkness": {"min": 0, "max": 1}}, "darknessThreshold": 0.75}, [0, 0.5, 1]),
        ({"dim": 5, "hidden": True}, []),
    ],
)
def test_a_light_shines_within_its_range_of_darkness(light, shines_at):
    assert [one for one in (0, 0.5, 1) if scene_of(foundry(lights=[light], darkness=one)).shining_lights] == shines_at


@pytest.mark.parametrize(
    "light",
    [{"dim": -20}, {"bright": -20}, {"config": {"dim": 20, "luminosity": -1}}, {"config": {"dim": 20, "negative": 1}}],
)
def test_each_versions_source_of_darkness(light):
    scene = scene_of(foundry(lights=[light]))
    assert (scene.lights[0].darkens, scene.lights[0].radius, scene.warnings) == (True, 4, ())


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"sight": 0, "light": 20}, ("blocks", None)),
        ({"sight": 20, "light": 0}, ("passes", None)),
        ({"sight": 10, "light": 10}, (None, None)),
        ({"sense": 2}, (None, None)),
        ({"sight": 0}, (None, None)),
        ({"sight": 30, "light": 30, "threshold": {"sight": 10, "light": 10}}, (None, None)),
        ({"sight": 30, "light": 30, "threshold": {"sight": 5, "light": 10}}, ("proximity", 2)),
        ({"sight": 30, "light": 30, "threshold": {"sight": 5, "light": None}}, ("blocks", None)),
        ({"light": 40, "threshold": {"light": 5}}, ("reverse-proximity", 1)),
    ],
)
def test_a_wall_says_how_it_treats_light_only_where_that_differs_from_sight(fields, expected):
    (wall,) = scene_of(foundry(walls=[{"c": [100, 0, 100, 400], **fields}])).walls
    assert (wall.light, wall.light_threshold) == expected


def test_a_wall_that_stops_only_light_is_kept_apart():
    shade = {"c": [100, 0, 100, 400], "move": 0, "sight": 0, "light": 20}
    scene = scene_of(foundry(walls=[shade, shade | {"door": 1}]))
    assert [(wall.kind, wall.light) for wall in scene.light_walls] == [("curtain", "blocks")]
    assert ([(wall.kind, wall.light) for wall in scene.walls], scene.warnings) == ([("door", "blocks")], ())
    assert warned(scene_of(foundry(walls=[shade | {"light": 0}]))) == {"inert-wall"}


def test_a_token_carries_its_light_in_either_shape():
    old = token_of(brightLight=10, dimLight=30, lightAngle=60, lightColor="#ff0000", alpha=0.1, rotation=90)
    new = token_of(light={"bright": 10, "dim": 30, "angle": 60, "color": "#ff0000"}, rotation=90)
    assert old.carried_light == new.carried_light == Light((0.5, 0.5), 2, 6, "#ff0000", angle=60, facing=270)
    assert token_of(dimLight=-15).light == token_of(light={"dim": 15, "negative": True}).light
    assert token_of(light={"bright": 0, "dim": 0}).light is None


def basic(**fields):
    return {"id": "basicSight", "enabled": True} | fields


@pytest.mark.parametrize(
    ("fields", "feet"),
    [
        ({"dimSight": 60, "brightSight": 30, "vision": False}, 60),
        ({"sight": {"enabled": False, "range": 30}}, 30),
        ({"sight": {"enabled": True, "range": 0}}, None),
        ({"sight": {"enabled": True}}, None),
        ({"sight": {"enabled": True, "range": -5}}, None),
        ({"sight": {"enabled": True, "range": None}}, 10_000),
        ({"sight": {"enabled": False, "range": None}}, None),
        ({"sight": {"enabled": True, "range": 1e9}}, 10_000),
        ({"sight": {"range": 60}, "detectionModes": [{"id": "feelTremor", "range": 90}, basic(range=15)]}, 15),
        ({"sight": {"range": 60}, "detectionModes": {"basicSight": {"enabled": True, "range": 15}}}, 15),
        ({"sight": {"range": 60}, "detectionModes": [basic(range=60, enabled=False)]}, None),
    ],
)
def test_a_tokens_sight_range_is_its_darkvision(fields, feet):
    assert token_of(environment(), **fields).stats.get("darkvision") == feet


def test_before_version_12_a_blank_range_is_none():
    assert token_of(sight={"enabled": True, "range": None}).stats == {}


@pytest.mark.parametrize(
    ("distance", "units", "sight", "feet"), [(1.5, "m", 18, 59.1), (1, "", 8, 40), (2, "km", 4, 10)]
)
def test_darkvision_is_in_feet_whatever_the_scenes_unit(distance, units, sight, feet):
    grid = {"size": 100, "distance": distance, "units": units}
    assert token_of({"grid": grid}, sight={"range": sight}).stats == {"darkvision": feet}


@pytest.mark.parametrize(("own", "noted", "feet"), [(0, None, 60), (15, None, 15), (15, 90, 90), (15, 0, 0)])
def test_notes_come_before_the_token_and_the_token_before_its_actor(tmp_path, own, noted, feet):
    actor = {"name": "Ash", "system": {"attributes": {"movement": {"walk": 25}, "senses": {"darkvision": 60}}}}
    notes = {"tokens": {"Ash": {"stats": {"darkvision": noted}}}} if noted is not None else {}
    scene = scene_of(foundry(tokens=[{"name": "Ash", "sight": {"range": own}}]))
    files = {"actors": saved(tmp_path / "ash.json", actor), "notes": saved(tmp_path / "notes.json", notes)}
    assert converter.Encounter(scene, "dnd5e", **files).scene.tokens[0].stats == {"darkvision": feet, "speed_ft": 25}


@pytest.mark.parametrize("rules", BUILT_IN)
def test_darkvision_earns_no_warning_under_any_game(rules):
    blind, seeing = (board_of(foundry(tokens=[{"sight": {"range": feet}}]), rules) for feet in (0, 60))
    assert codes(seeing) == codes(blind)


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        ({"darkness": "deep"}, "darkness"),
        ({"lights": [{"config": {"dim": float("nan")}}]}, r"lights\[0\].config.dim"),
        ({"lights": [{"config": 20}]}, r"lights\[0\].config"),
        ({"tokens": [{"sight": {"range": [60]}}]}, r"tokens\[0\].sight.range"),
        ({"regions": [region("much")]}, "system.modifier"),
    ],
)
def test_a_wrong_value_is_refused_by_its_place(fields, place):
    with pytest.raises(InputError, match=place):
        scene_of(foundry(**fields))


@needs_corpus
def test_the_corpus_has_as_many_lit_and_unlit_scenes_as_its_files_say():
    found = (one for one in find_scenes([CORPUS / "foundry"]) if isinstance(one, Found))
    scenes = [read_scene(one.document(), ReadOptions()) for one in found]
    assert Counter(scene.lighting.ambient for scene in scenes) == {"bright": 187, "dim": 2, "dark": 70}
