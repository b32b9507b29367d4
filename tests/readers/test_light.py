"""Light in each format but Foundry's, and lights that cannot be right in any."""

import pytest

from converter import limits
from converter.errors import InputError, LimitError
from converter.model.lighting import Light, light_as_typed, typed_light
from tests.readers.makers import warned
from tests.readers.test_dungeon_scrawl import drawing, room
from tests.readers.test_roll20 import page
from tests.support import figure, foundry, plan, scene_of, uvtt, xy

UPDATED, LEGACY = {"dynamic_lighting_enabled": True}, {"showlighting": True}
NEW_TORCH = {"emits_bright_light": True, "bright_light_distance": 20, "emits_low_light": True, "low_light_distance": 40}
OLD_CANDLE = {"light_radius": "10", "light_dimradius": "-5", "light_otherplayers": True}
ASH = {"layer": "objects", "name": "Ash", "left": 35, "top": 35}


def lamp(x, y, radius, **more):
    return {"position": {"x": x, "y": y}, "range": radius, **more}


def alchemist(*lights):
    return {"grid": "4 4", "pixelsPerTile": 100, "walls": [], "lights": lights}


def sidecar(*lights, more=""):
    walls = "<occluders><occluder><points>-200,-200,200,200</points></occluder></occluders>"
    listed = "".join(f"<light><position>0,0</position>{light}</light>" for light in lights)
    return f"<root><gridsize>100,100</gridsize>{more}{walls}<lights>{listed}</lights></root>"


@pytest.mark.parametrize(
    ("colour", "ambient"),
    [
        ("ff999999", "bright"),
        ("ff989898", "dim"),
        ("#404040", "dim"),
        ("FF3F3F3F", "dark"),
        ("ff0000ff", "dark"),
        ("00000000", "bright"),
        (None, "bright"),
    ],
)
def test_universal_vtt_is_as_bright_as_its_ambient_colour(colour, ambient):
    scene = scene_of(uvtt(environment={"ambient_light": colour}))
    assert (scene.lighting.ambient, scene.warnings) == (ambient, ())


def test_an_ambient_light_that_is_no_colour_is_bright_with_a_warning():
    scene = scene_of(uvtt(environment={"ambient_light": "dusk"}))
    assert (scene.lighting.ambient, warned(scene)) == ("bright", {"light-guessed"})


def test_our_own_key_gives_a_universal_vtt_light_its_bright_radius():
    lights = scene_of(uvtt(lights=[lamp(1, 1, 4, bright_range=bright) for bright in (0, 3, 9, None)])).lights
    assert [light.bright for light in lights] == [0, 3, 4, 2]


def test_walls_outside_a_cropped_picture_still_shade_it_from_a_light_out_there():
    lines = [xy((-1, -2), (-1, 6)), xy((-2, 3), (2, 3)), xy((40, 0), (40, 4))]
    scene = scene_of(uvtt(line_of_sight=lines, lights=[lamp(-2, 2, 5), lamp(-9, 2, 5)]))
    assert [light.at for light in scene.lights] == [(-2, 2)]
    assert [wall[:2] for wall in scene.light_walls] == [((-1, -2), (-1, 6)), ((-2, 3), (0, 3))]
    assert scene_of(uvtt(line_of_sight=lines, lights=[lamp(2, 2, 5)])).light_walls == ()


@pytest.mark.parametrize(
    ("fields", "ambient"),
    [
        ({}, "bright"),
        ({"daylight_mode_enabled": True, "daylightModeOpacity": 0}, "bright"),
        (UPDATED, "dark"),
        (UPDATED | {"lightglobalillum": True}, "dark"),
        (UPDATED | {"daylight_mode_enabled": True}, "bright"),
        (UPDATED | {"daylight_mode_enabled": True, "daylightModeOpacity": "0.5"}, "dim"),
        (LEGACY, "dark"),
        (LEGACY | {"lightglobalillum": True}, "bright"),
    ],
)
def test_a_roll20_page_is_dark_only_with_dynamic_lighting(fields, ambient):
    assert scene_of(page(graphics=[], **fields)).lighting.ambient == ambient


@pytest.mark.parametrize(("system", "radii"), [(UPDATED, (4, 8)), (LEGACY, (0, 2)), ({}, (4, 8))])
def test_a_roll20_light_is_that_of_the_lighting_in_use_and_a_token_carries_its_own(system, radii):
    both = NEW_TORCH | OLD_CANDLE
    scene = scene_of(page(graphics=[both | {"layer": "walls"}, both | ASH], **system))
    assert [light[1:3] for light in (*scene.lights, scene.tokens[0].light)] == [radii, radii]


@pytest.mark.parametrize(
    ("beam", "facing"),
    [
        (OLD_CANDLE | {"light_angle": "60"}, 90),
        (
            NEW_TORCH
            | {"has_directional_bright_light": True}
            | {"directional_bright_light_total": 60, "directional_bright_light_center": 180},
            270,
        ),
    ],
)
def test_a_roll20_beam_turns_with_its_graphic(beam, facing):
    scene = scene_of(page(graphics=[beam | {"rotation": 90} | more for more in ({"layer": "map"}, ASH)]))
    assert [(one.angle, one.facing) for one in (*scene.lights, scene.tokens[0].carried_light)] == [(60, facing)] * 2


@pytest.mark.parametrize(
    ("system", "fields", "stats"),
    [
        (UPDATED, {"has_night_vision": True, "night_vision_distance": "60"}, {"darkvision": 60}),
        (UPDATED, {"has_night_vision": False, "night_vision_distance": 60, "light_radius": 60}, {}),
        (LEGACY, {"light_radius": 60, "light_otherplayers": False}, {"darkvision": 60}),
    ],
)
def test_roll20s_night_vision_lights_nothing(system, fields, stats):
    (token,) = scene_of(page(graphics=[ASH | fields], **system)).tokens
    assert (token.stats, token.light) == (stats, None)


@pytest.mark.parametrize(
    ("switch", "ambient_light", "ambient"),
    [
        ("off", "<on/><ambientcolor>#FF000000</ambientcolor>", "bright"),
        ("on", "<ambientcolor>#FFFFFFFF</ambientcolor>", "dark"),
        ("on", "<on/><ambientcolor>#FFFFF0E0</ambientcolor>", "bright"),
        ("on", "<on/><ambientcolor>#80FFFFFF</ambientcolor>", "dim"),
    ],
)
def test_fantasy_grounds_ambient_light_counts_once_lighting_is_on(switch, ambient_light, ambient):
    source = sidecar(more=f"<uselighting>{switch}</uselighting><ambient>{ambient_light}</ambient>")
    assert scene_of(source).lighting.ambient == ambient


def test_fantasy_grounds_darkness_is_kept_and_a_mask_is_warned_of():
    masked = "<uselighting>on</uselighting><ambient><on/><useambientmask/></ambient>"
    scene = scene_of(sidecar("<range>3,1,3,1</range><on/><inverse/>", more=masked))
    assert (scene.lights[0].darkens, scene.lights[0].radius, "light-guessed" in warned(scene)) == (True, 3, True)


@pytest.mark.parametrize(
    ("is_on", "colour", "ambient"), [(False, 0, "bright"), (True, 0x808080, "dim"), (True, 0x000040, "dark")]
)
def test_dungeon_scrawls_ambient_light_counts_once_lighting_is_on(is_on, colour, ambient):
    save = drawing([room(0, 0, 3, 3)])
    (sheet,) = (node for node in save["state"]["document"]["nodes"].values() if node.get("type") == "PAGE")
    sheet["lighting"] = {"enabled": is_on, "ambientLight": {"colour": colour, "alpha": 1}}
    assert scene_of(save).lighting.ambient == ambient


def test_an_inch_map_takes_lights_as_people_type_them():
    scene = scene_of("""
table: {width: 12, height: 8}
Ambient: Dark
lights:
  - {at: [1 in, 2], Bright: 15 ft, dim: 30'}
  - {at: [3, 3]}
  - {at: [3, 3], dim: 10, darkens: yes, lit: no}
  - {at: [3, 3], bright: 60, angle: 45°, facing: 90}
figures:
  - {name: Ash, at: [1, 1], light: Torch}
  - {name: Bo, at: [2, 1], light: {dim: 5 feet}}
  - {name: Cy, at: [3, 1], light: None}
""")
    assert (scene.lighting.ambient, scene.warnings) == ("dark", ())
    assert scene.lights == (
        Light((2, 4), 3, 6),
        Light((6, 6), 4, 8),
        Light((6, 6), 0, 2, hidden=True, darkens=True),
        Light((6, 6), 12, 12, angle=45, facing=90),
    )
    assert [token.light for token in scene.tokens] == [Light(bright=4, dim=8), Light(dim=1), None]
    assert tuple(typed_light(light_as_typed(light, 5), 5, light.at) for light in scene.lights) == scene.lights


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"lights": [{"at": [1, 1], "bright": -5}]}, r"lights\[0\].bright: must be at least 0"),
        ({"lights": [{"at": [1, 1], "dim": "6 m"}]}, "should be in feet"),
        ({"lights": [{"at": [1, 1], "angle": 60}]}, "'facing' is missing"),
        ({"figures": [figure("Ash", 1, 1, light="troch")]}, "did you mean 'torch'"),
        ({"figures": [figure("Ash", 1, 1, light={"dim": -1})]}, "light.dim: must be at least 0"),
        ({"ambient": "gloomy"}, "bright, dim, dark"),
    ],
)
def test_an_inch_maps_wrong_light_is_an_error(more, message):
    with pytest.raises(InputError, match=message):
        scene_of(plan(4, 4) | more)


@pytest.mark.parametrize(
    "source",
    [
        uvtt(lights=[lamp(1, 1, -4)]),
        alchemist(lamp(100, 100, -400)),
        sidecar("<range>-2,1,-4,1</range><on/>"),
        page(graphics=[OLD_CANDLE | {"light_radius": -10}]),
    ],
)
def test_an_exports_negative_radius_lights_nothing_and_is_warned_of(source):
    scene = scene_of(source)
    assert (scene.shining_lights, "light-guessed" in warned(scene)) == ((), True)


@pytest.mark.parametrize(("x", "expected"), [(7, set()), (9, {"light-off-map"})])
def test_a_light_is_off_the_map_only_if_it_lights_none_of_it(x, expected):
    sources = (
        plan(4, 4, lights=[{"at": [x, 2], "dim": 20}]),
        foundry(lights=[{"x": x * 100, "y": 200, "config": {"dim": 20}}]),
        alchemist(lamp(x * 100, 200, 400)),
    )
    assert [warned(scene_of(source)) for source in sources] == [expected] * 3


@pytest.mark.parametrize(
    "source",
    [
        foundry(lights=["unread"] * 4),
        uvtt(lights=["unread"] * 4),
        alchemist(*["unread"] * 4),
        sidecar(*["<range>unread</range>"] * 4),
        "table: {width: 4, height: 4}\nlights:\n" + "- {at: [unread\n" * 4 + "figures: [{at: [1, 1]}]",
    ],
)
def test_too_many_lights_are_refused_before_any_is_read(source, monkeypatch):
    monkeypatch.setattr(limits, "LIGHTS", 3)
    with pytest.raises(LimitError, match="has 4 lights, past the limit of 3"):
        scene_of(source)
