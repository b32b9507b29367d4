"""A scene arrives as light or as dark as it left. `VTTGRID_WHOLE_CORPUS=1` holds every real scene to that."""

import os
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from converter.encounter import Encounter
from converter.model.lighting import Light, Lighting, LightRegion
from converter.model.scene import Token, Wall
from converter.model.transform import normalised
from converter.model.units import SQUARE_FT, is_about_a_square
from converter.options import ReadOptions
from converter.readers import read_scene
from converter.sources import find_scenes
from converter.sources.found import Found
from tests.support import CORPUS, figure, foundry, needs_corpus, plan, scene_of, uvtt, xy
from tests.writers.exporting import read_back, rendered, wall, warned, written
from tests.writers.playing import PROGRAMS

every_program = pytest.mark.parametrize("to", PROGRAMS)
every_version = pytest.mark.parametrize("version", [12, 13, 14])

LAMP = {"_id": "lamp000000000000", "x": 150, "y": 150, "config": {"dim": 10, "bright": 5, "animation": {"type": "a"}}}
ASH = {"_id": "ash0000000000000", "name": "Ash", "x": 0, "y": 0, "disposition": 1}
NIGHT = {"environment": {"darknessLevel": 1}}


def light_map(scene):
    """A cell's light is its index among bright, dim and dark."""
    light = Encounter(scene, notes=False, maps=()).board().light
    return np.zeros(scene.grid.shape, dtype=int) if light is None else light


def square(left, top, side):
    return (left, top), (left + side, top), (left + side, top + side), (left, top + side)


def lit(lighting, *lights, **more):
    return replace(scene_of(plan(10, 10, [[[5, 0], [5, 6]]])), lighting=lighting, lights=lights, **more)


def there_and_back(scene, to, folder, **options):
    """How many cells change their light, and the warnings."""
    result = rendered(scene, to, setup={"maps": ()}, cell_px=None if to == "foundry" else 10, **options)
    back = read_back(result, to, folder)
    if to == "inch" and not is_about_a_square(scene.cell):  # it is read in 5 ft cells
        back = normalised(back, SQUARE_FT / scene.cell_ft)
    back = replace(back, extent=scene.extent, hexes=scene.hexes, cell=scene.cell)
    return np.count_nonzero(light_map(back) != light_map(scene)), set(warned(result))


DARK, DIM = Lighting("dark", 1), Lighting("dim", 0.7)
TORCH = Light((2.5, 2.5), 2, 4)
NOT_FOUNDRY = set(PROGRAMS) - {"foundry"}
UNIVERSAL = NOT_FOUNDRY - {"fantasy-grounds", "inch"}
# Each scene, with the targets that change its light and the warning that says so.
SCENES = {
    "daylight with lights": (lit(Lighting(), TORCH), (), None),
    "daylight towards dusk": (lit(Lighting("bright", 0.45), TORCH), (), None),
    "dark with no lights": (lit(DARK), (), None),
    "dark at noon with no lights": (lit(Lighting("dark", 0)), (), None),
    "dark at noon": (lit(Lighting("dark", 0), TORCH), (), None),
    "dim": (lit(DIM, TORCH), (), None),
    "dim at midnight": (lit(Lighting("dim", 1)), (), None),
    "dim by its tint": (lit(Lighting.tinted("#909090", baked=True), TORCH), (), None),
    "any bright radius": (lit(DARK, Light((2.5, 2.5), 0, 2), Light((7.5, 7.5), 3, 3), Light((2, 8), 1, 3)), (), None),
    "put out": (lit(DARK, TORCH._replace(hidden=True)), (), None),
    "off by day": (lit(Lighting("dark", 0.2), TORCH._replace(darkness_range=(0.5, 1))), (), None),
    "on by night": (lit(DARK, TORCH._replace(darkness_range=(0.5, 1))), (), None),
    "carried": (lit(DARK, tokens=(Token("a", "Ash", (2.5, 2.5), light=TORCH),)), (), None),
    "carried in hiding": (lit(DARK, tokens=(Token("a", "Ash", (2.5, 2.5), hidden=True, light=TORCH),)), (), None),
    "carried and out": (lit(DARK, tokens=(Token("a", "A", (2.5, 2.5), light=TORCH._replace(hidden=True)),)), (), None),
    "a cave all over": (lit(Lighting(regions=(LightRegion("dark", square(-1, -1, 12)),)), TORCH), (), None),
    "shaded from off the map": (
        lit(
            DARK, Light((-2, 8), 3, 6), light_walls=(Wall((-1, 5), (-1, 8), "curtain", sight="passes", light="blocks"),)
        ),
        (),
        None,
    ),
    "a cone": (lit(DARK, TORCH._replace(angle=80, facing=90)), NOT_FOUNDRY - {"inch"}, "lost-light-cones"),
    "a carried cone": (
        lit(DARK, tokens=(Token("a", "Ash", (2.5, 2.5), facing=180, light=TORCH._replace(angle=80)),)),
        NOT_FOUNDRY - {"inch"},
        "lost-light-cones",
    ),
    "darkness": (lit(Lighting(), TORCH._replace(darkens=True)), UNIVERSAL, "lost-darkness"),
    "through walls": (
        lit(DARK, TORCH._replace(shadows=False)),
        {"fantasy-grounds", "inch"},
        "lost-light-through-walls",
    ),
    "a cave": (lit(Lighting(regions=(LightRegion("dark", square(0, 0, 4)),))), NOT_FOUNDRY, "lost-light-regions"),
    "a cave at dusk": (
        lit(DIM._replace(regions=(LightRegion("dark", square(0, 0, 4)),))),
        NOT_FOUNDRY,
        "lost-light-regions",
    ),
    "a dark room in a lit one": (
        lit(
            DARK._replace(
                regions=(
                    LightRegion("bright", square(0, 0, 6)),
                    LightRegion("dim", square(4, 4, 4), (square(6, 6, 1),)),
                    LightRegion("dark", square(1, 1, 2)),
                )
            )
        ),
        NOT_FOUNDRY,
        "lost-light-regions",
    ),
    "a wall that light passes": (
        lit(DARK, TORCH, walls=(Wall((4, 0), (4, 9), light="passes"),)),
        NOT_FOUNDRY,
        "lost-wall-light",
    ),
    "a wall that near light passes": (
        lit(DARK, TORCH, walls=(Wall((4, 0), (4, 9), light="proximity", light_threshold=2),)),
        NOT_FOUNDRY,
        "lost-wall-light",
    ),
    "a wall for light alone": (
        lit(DARK, TORCH, light_walls=(Wall((4, 0), (4, 9), "curtain", sight="passes", light="blocks"),)),
        NOT_FOUNDRY,
        "lost-wall-light",
    ),
}


@every_program
@pytest.mark.parametrize("name", SCENES)
def test_the_light_comes_back_or_its_loss_is_named(tmp_path, name, to):
    scene, losers, code = SCENES[name]
    changed, codes = there_and_back(scene, to, tmp_path)
    assert (changed > 0, to not in losers or code in codes) == (to in losers, True)


@pytest.mark.parametrize("to", ["foundry", "inch"])
def test_an_invisible_bearers_light_goes_out_with_a_warning(tmp_path, to):
    changed, codes = there_and_back(
        lit(DARK, tokens=(Token("a", "Imp", (2.5, 2.5), secret=True, light=TORCH),)), to, tmp_path
    )
    assert changed and "bearer-hidden" in codes


@pytest.mark.parametrize("version", [12, 14])
@pytest.mark.parametrize("name", SCENES)
def test_every_foundry_holds_all_of_it(tmp_path, name, version):
    assert there_and_back(SCENES[name][0], "foundry", tmp_path, foundry_version=version)[0] == 0


@pytest.mark.parametrize("lighting", [DARK, DIM, Lighting("bright", 0.3), Lighting("dark", 0.2)], ids=str)
def test_foundry_keeps_the_hour_and_the_lights_that_wait_for_another(tmp_path, lighting):
    scene = lit(lighting, TORCH._replace(darkness_range=(0.25, 0.5)), TORCH._replace(hidden=True, darkens=True))
    back = read_back(rendered(scene, "foundry"), "foundry", tmp_path)
    assert (back.lighting, tuple(light._replace(id=None) for light in back.lights)) == (lighting, scene.lights)


@pytest.mark.parametrize("seed", range(5))
def test_lights_reach_the_same_cells_from_foundrys_whole_pixels(tmp_path, seed):
    random = Random(seed)
    for at in [(2.5, 7.5), *((random.uniform(1, 9), random.uniform(1, 9)) for _ in range(5))]:
        scene = lit(DARK, Light(at, 2, 4), pixels_per_cell=51)
        assert there_and_back(scene, "foundry", tmp_path)[0] == 0, at


def test_a_shadow_that_whole_pixels_move_across_a_centre_is_named():
    slit = Wall((6, 0), (6, 2.497)), Wall((6, 2.503), (6, 9))
    scene = lit(DARK, Light((2.503, 2.5), 2, 6), walls=slit)
    assert "foundry-light-rounded" in warned(rendered(scene, "foundry", walls="drawn"))


def test_a_new_friend_has_sight_and_anyone_keeps_darkvision():
    figures = [
        figure("Ash", 0, 0, "friendly"),
        figure("Orc", 1, 0, "hostile", stats={"darkvision": "60 ft"}),
        figure("Elf", 2, 0, stats={"genesys": {"darkvision": 30}}),
        figure("Rat", 3, 0),
    ]
    tokens = written(plan(4, 1, figures=figures, ambient="dark"))["tokens"]
    sights = [{"enabled": True}, {"enabled": True, "range": 60}, {"enabled": True, "range": 30}, None]
    assert [token.get("sight") for token in tokens] == sights
    assert "vttgrid" not in tokens[1]["flags"]


def cave(**fields):
    """Daylit but for its west half."""
    behaviour = {"type": "adjustDarknessLevel", "system": {"mode": 2, "modifier": 0.9}}
    shape = {"type": "rectangle", "x": 0, "y": 0, "width": 200, "height": 400}
    return foundry(
        environment={"darknessLevel": 0.1, "globalLight": {"enabled": True, "darkness": {"min": 0, "max": 0.6}}},
        regions=[{"name": "Cave", "shapes": [shape], "behaviors": [behaviour]}],
        **fields,
    )


@pytest.mark.parametrize("players", [False, True])
@pytest.mark.parametrize(
    "source",
    [
        cave(lights=[LAMP], tokens=[ASH | {"sight": {"enabled": False, "range": 7.25}, "light": {"dim": 3}}]),
        foundry(environment={"darknessLevel": 0, "globalLight": {"enabled": True}}, lights=[LAMP], tokens=[ASH]),
        foundry(**NIGHT, tokenVision=True, tokens=[ASH | {"sight": {"enabled": True, "range": None}}]),
        foundry(**NIGHT, tokenVision=False, tokens=[ASH]),
        foundry(tokens=[ASH]),
    ],
)
def test_untouched_light_stays_exactly_as_it_was(source, players):
    def light_of(record):
        return (
            [record.get(key) for key in ("environment", "tokenVision")],
            [[token.get(key) for key in ("sight", "light")] for token in record["tokens"]],
            [light["config"] for light in record.get("lights", ())],
            [[one["system"], one.get("disabled")] for area in record.get("regions", ()) for one in area["behaviors"]],
        )

    assert light_of(written(source, players=players)) == light_of(source)


def test_a_players_scene_stays_as_dark_when_its_only_light_is_secret():
    source = foundry(environment={"darknessLevel": 0}, lights=[LAMP | {"hidden": True}], tokens=[ASH])
    record = written(source, players=True)
    assert (record["environment"], record["lights"]) == (source["environment"], [])


@pytest.mark.parametrize("players", [False, True])
def test_an_actors_darkvision_is_no_edit(players):
    scene = scene_of(foundry(**NIGHT, tokens=[ASH | {"actorId": "a" * 16}]))
    actor = {"type": "character", "system": {"attributes": {"movement": {"walk": 30}, "senses": {"darkvision": 60}}}}
    scene = replace(scene, origin=replace(scene.origin, actors={"a" * 16: actor}))
    assert Encounter(scene, notes=False).scene.tokens[0].stats["darkvision"] == 60
    assert "sight" not in written(scene, players=players)["tokens"][0]


@every_version
@pytest.mark.parametrize("ambient", ["bright", "dim", "dark"])
@pytest.mark.parametrize("source", [cave(), foundry(), foundry(**NIGHT), foundry(tokenVision=False, lights=[LAMP])])
def test_ambient_changes_a_foundry_scene(source, ambient, version):
    back = scene_of(written(source, setup={"ambient": ambient}, foundry_version=version))
    assert back.lighting == scene_of(source).lighting.turned(ambient)


def test_night_turns_the_partys_sight_on():
    source = foundry(tokenVision=False, tokens=[ASH, {"name": "Orc", "x": 100, "y": 0}])
    assert [one.get("sight") for one in written(source, setup={"ambient": "dark"})["tokens"]] == [
        {"enabled": True},
        None,
    ]


def test_a_light_in_a_scene_that_nobody_had_lit_leaves_it_bright():
    assert scene_of(written(replace(scene_of(foundry()), lights=(TORCH,)))).lighting == Lighting()


@pytest.mark.parametrize("players", [False, True])
@pytest.mark.parametrize("has_ids", [True, False])
def test_a_light_that_is_changed_keeps_its_entry(players, has_ids):
    lights = [LAMP | {"_id": f"lamp{x:012}" if has_ids else None, "x": x} for x in (50, 150, 250, 350)]
    scene = scene_of(foundry(**NIGHT, lights=lights))
    moved, _, out, same = scene.lights
    lights = (Light((0.5, 3.5), 1, 3), same, out._replace(hidden=True), moved._replace(at=(1.5, 2.5)))
    record = written(replace(scene, lights=lights), players=players)
    found = [(one["x"], one["y"], one.get("hidden", False), "animation" in one["config"]) for one in record["lights"]]
    put_out = [] if players else [(250, 150, True, True)]
    assert sorted(found) == [(50, 350, False, False), (150, 250, False, True), *put_out, (350, 150, False, True)]


@every_version
def test_a_token_is_handed_a_torch_and_darkvision_and_loses_them(version):
    modes = [{"id": "basicSight", "enabled": True, "range": 5}, {"id": "feelTremor", "enabled": True, "range": 9}]
    unlit = {"dim": 0, "negative": True, "angle": 30, "animation": {"type": "torch"}}
    record = foundry(**NIGHT, tokens=[ASH | {"light": unlit, "detectionModes": modes}])
    for light, feet in ((Light(bright=1, dim=2), 60), (None, 0)):
        scene = scene_of(record)
        token = scene.tokens[0]._replace(light=light, stats={"darkvision": feet})
        record = written(replace(scene, tokens=(token,)), foundry_version=version)
        (back,) = scene_of(record).tokens
        assert (back.light, back.stats.get("darkvision", 0), len(record["tokens"][0]["detectionModes"])) == (
            light,
            feet,
            1,
        )


@pytest.mark.parametrize(
    "fields",
    [
        {"tokens": [ASH | {"sight": {"enabled": True, "range": None}}], "darkness": 1},
        {"lights": [{"x": 150, "y": 150, "dim": 10, "darknessThreshold": 0.6, "darkness": {"min": 0, "max": 0.9}}]},
        {"lights": [LAMP], "walls": [{"c": [200, 0, 200, 400], "sight": 0}]},
    ],
)
def test_an_older_scenes_light_means_the_same_once_it_is_upgraded(fields):
    def light_of(scene):
        lights, walls = ([one._replace(id=None) for one in some] for some in (scene.lights, scene.walls))
        return scene.lighting, lights, walls, [token.stats for token in scene.tokens]

    assert light_of(scene_of(written(foundry(**fields)))) == light_of(scene_of(foundry(**fields)))


def ambush(has_bearer):
    """An orc stands in the glow of a torch, whose bearer is round a corner."""
    bearer = {"name": "Bearer", "x": 500, "y": 400, "light": {"bright": 15, "dim": 20}}
    tokens = [ASH, {"name": "Orc", "x": 500, "y": 100}, *[bearer] * has_bearer]
    return foundry(8, 6, **NIGHT, tokens=tokens, walls=[wall(1, 400, 200, 400, 600)])


@every_program
def test_the_torch_of_a_foe_who_is_left_out_is_in_no_players_file(tmp_path, to):
    result = rendered(ambush(True), to, players=True)
    back = read_back(result, to, tmp_path)
    assert (back.lighting.ambient, back.lights, [token.light for token in back.tokens if token.light]) == (
        "dark",
        (),
        [],
    )
    assert "lost-light-regions" in warned(result)


def test_a_players_region_does_not_trace_a_secret_room():
    ends = [200, 0, 200, 100], [200, 100, 200, 200], [200, 200, 200, 400], [200, 100, 100, 100], [100, 100, 100, 200]
    walls = [wall(n, *c, door=2 * (n == 1)) for n, c in enumerate([*ends, [100, 200, 200, 200]])]
    source = cave(walls=walls, tokens=[ASH | {"x": 300}])
    source["regions"][0]["shapes"][0] |= {"x": 100, "y": 100, "width": 300, "height": 100}
    back = scene_of(written(source, players=True))
    assert (light_map(back)[1].tolist(), back.lighting[:2]) == ([0, 0, 2, 2], ("bright", 0.1))


def test_its_glow_is_a_region_of_a_new_foundry_scene():
    scene = scene_of(ambush(True))
    back = scene_of(written(replace(scene, origin=replace(scene.origin, foundry=None)), players=True))
    assert np.argwhere(light_map(back) == 0).tolist() == [[1, 5]]


@pytest.mark.parametrize("of_wall", [{}, {"light": 0}, {"light": 30, "threshold": {"light": 10}}])
@pytest.mark.parametrize("of_door", [{}, {"light": 0}, {"light": 10}])
def test_a_secret_doors_light_does_not_betray_it(of_wall, of_door):
    def players_walls(*walls):
        return written(foundry(**NIGHT, walls=list(walls)), players=True, setup={"reveal": "all"})["walls"]

    sides = wall(1, 200, 0, 200, 100, **of_wall), wall(3, 200, 200, 200, 400, **of_wall)
    door = wall(2, 200, 100, 200, 200, door=2, **of_door)
    assert players_walls(*sides, door) == players_walls(wall(1, 200, 0, 200, 400, **of_wall))


@pytest.mark.parametrize("to", sorted(NOT_FOUNDRY))
def test_a_walls_light_changes_no_line_of_a_target_that_cannot_hold_it(to):
    ends = [(1, 0, 1, 1), (1, 1, 1, 2), (1, 1, 1, 2), (1, 2.02, 1, 4)]
    plain = lit(DARK, walls=tuple(Wall(line[:2], line[2:]) for line in ends))
    varied = (
        one._replace(light=light) for one, light in zip(plain.walls, [None, "passes", "limited", None], strict=True)
    )
    assert rendered(replace(plain, walls=tuple(varied)), to).data == rendered(plain, to).data


@pytest.mark.parametrize(
    ("to", "by_day", "by_night"),
    [
        ("uvtt", "turn on your VTT's daylight", "global light off"),
        ("maptool", "Vision to Day", "Vision to Night"),
        ("planarally", "FOW off", "turn on Fill"),
        ("owlbear", "reach across", "leaves them out"),
        ("roll20", "Daylight Mode on", "Daylight Mode off"),
        ("fantasy-grounds", "lighting off", "no ambient light"),
    ],
)
def test_the_steps_say_how_to_light_the_map(to, by_day, by_night):
    day, night = (" ".join(rendered(lit(lighting, TORCH), to).advice) for lighting in (Lighting(), DARK))
    assert [words in text for text in (day, night) for words in (by_day, by_night)] == [True, False, False, True]


def test_roll20_gets_the_bright_radius_of_the_board_whatever_the_sources_intensity():
    source = uvtt(lights=[{"position": xy((1, 1))[0], "range": 4, "intensity": 2.5}])
    assert [written(source, to)["lights"][0]["intensity"] for to in ("roll20", "uvtt")] == [1, 2.5]


# The warnings that can explain a change of light: of lights, and of the walls and heights that shade them.
REASONS = {"lost-darkness", "lost-light-cones", "lost-light-regions", "lost-light-through-walls", "lost-wall-light"}
REASONS |= {"lost-curtains", "lost-elevation", "lost-one-way", "lost-open-doors", "lost-windows", "walls-off-map"}
REASONS |= {"foundry-light-rounded"}
REASONS |= {f"lost-wall-{what}" for what in ("bottoms", "depths", "senses", "tops")}
TELLING = ["foundry/v13-export-jail.json", "foundry/v12-apple-orchard.json", "uvtt/dd-lich-tomb.dd2vtt"]


def real_scenes(name):
    documents = [one.document() for one in find_scenes([CORPUS / name], (), None) if isinstance(one, Found)]
    scenes = (replace(read_scene(document, ReadOptions()), picture=None) for document in documents)
    return [Encounter(scene, notes=False).scene for scene in scenes]


@needs_corpus
@pytest.mark.parametrize("name", [""] if os.environ.get("VTTGRID_WHOLE_CORPUS") else TELLING)
def test_real_maps_keep_their_light_or_name_the_loss(tmp_path, name):
    trips = {(one.name, to): there_and_back(one, to, tmp_path) for one in real_scenes(name) for to in PROGRAMS}
    assert trips and {key: changed for key, (changed, codes) in trips.items() if changed and not codes & REASONS} == {}
