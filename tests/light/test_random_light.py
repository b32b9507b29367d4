"""Light against the plain reference, on seeded maps with every kind of source and of wall."""

import math
import random
from dataclasses import replace

import pytest
import shapely

import converter
from converter.engine import light as engine
from converter.model.lighting import BRIGHTNESSES, Light, Lighting, LightRegion
from converter.model.scene import Wall
from converter.model.transform import normalised
from converter.writers.board import board_to_json
from tests.random_maps import cluttered
from tests.reference.grid import PlainGrid, cells_of
from tests.reference.light import plain_light
from tests.support import scene_of

COLUMNS, ROWS = 12, 9


def lit_scene(seed):
    rng, scene = random.Random(seed), scene_of(cluttered(seed, COLUMNS, ROWS, walls=12))

    def point():
        return rng.uniform(-1, COLUMNS + 1), rng.uniform(-1, ROWS + 1)

    def light():
        bright = rng.choice([0, rng.uniform(0.5, 3)])
        oddity = rng.choice(
            [{}] * 4
            + [{"angle": rng.uniform(20, 300)}, {"shadows": False}, {"hidden": True}]
            + [{"darkens": True}, {"darkness_range": (0.5, 1)}]
        )
        return Light(point(), bright, bright + rng.uniform(0, 4), facing=rng.uniform(0, 360), **oddity)

    def odd(wall):
        oddities = [{"light": "passes"}, {"light": "blocks"}, {"light": "limited"}, {"sight": "limited"}]
        oddities += [{"light": sort, "light_threshold": 2.1} for sort in ("proximity", "reverse-proximity")]
        oddities += [{"sight": "proximity", "threshold": 1.7}, {"one_way": "left"}, {"top": 0.6}, {"bottom": 2}]
        return wall._replace(open=wall.is_door and rng.random() < 0.5, **rng.choice([{}] * 10 + oddities))

    regions = tuple(LightRegion(rng.choice(BRIGHTNESSES), (point(), point(), point())) for _ in range(seed % 3))
    # A bearer that stands astride a wall moves its light, which the reference does not know.
    tokens = (
        one._replace(light=light(), facing=rng.uniform(0, 360), hidden=rng.random() < 0.2) if one.size == 1 else one
        for one in scene.tokens
    )
    return normalised(
        replace(
            scene,
            walls=tuple(map(odd, scene.walls)),
            light_walls=(Wall(point(), point(), "curtain", sight="passes", light="blocks"),),
            lights=(*(light() for _ in range(rng.randint(0, 6))), light()._replace(at=scene.walls[0].a)),
            lighting=Lighting(rng.choice(["dark", "dark", "dim", "bright"]), rng.choice([0, 0.5, 1]), regions),
            tokens=tuple(one._replace(stats={"darkvision": rng.choice([0, 15, 30])}) for one in tokens),
        )
    )


def marks_of(board):
    return board.get("light", ["." * board["grid"]["columns"]] * board["grid"]["rows"])


@pytest.mark.parametrize("seed", range(60))
def test_light_agrees_with_the_plain_reference(seed, monkeypatch):
    monkeypatch.setattr(engine, ("_RAYS_AT_ONCE", "_CELLS_OF_A_LONE_LAMP")[seed % 2], 60 if seed % 3 else 10_000)
    scene, grid = lit_scene(seed), "hex-rows" if seed % 5 == 0 else None
    scene = replace(scene, tokens=tuple(one._replace(light=None) for one in scene.tokens)) if grid else scene
    board = board_to_json(converter.annotate(scene, repair=False, grid=grid, maps="none"))
    found, expected, cells = marks_of(board), plain_light(board), PlainGrid(board)
    walls = shapely.MultiLineString([wall[:2] for wall in scene.walls])
    # A hex's centre may lie on a wall, and then it has the light of the side on which it stands.
    plain = (
        one for one in cells.cells if cells.is_on_map(one) and not walls.intersects(shapely.Point(cells.centre(one)))
    )
    assert [(x, y) for x, y in plain if found[y][x] != expected[y][x]] == []


@pytest.mark.parametrize(("seed", "rules"), list(enumerate(["dnd5e", "pf1e", "pf2e", "genesys", "fabula", "cyno"] * 3)))
def test_what_is_perceived_follows_from_sight_light_and_darkvision_and_sight_is_as_by_day(seed, rules):
    scene = lit_scene(seed)
    scene = replace(scene, lighting=scene.lighting.turned("dark"))
    board = board_to_json(converter.annotate(scene, rules))
    by_day = board_to_json(converter.annotate(replace(scene, lighting=Lighting()), rules))
    feet_per_unit, placed = (
        {"genesys": 5, "fabula": 5, "cyno": 10}.get(rules, 1),
        {one["id"]: one for one in board["tokens"]},
    )
    for viewer, source, at_noon in zip(board["tokens"], scene.tokens, by_day["tokens"], strict=True):
        assert (viewer["sight"], viewer["reach"]) == (at_noon["sight"], at_noon["reach"])
        for target, seen_at_noon in zip(viewer["targets"], at_noon["targets"], strict=True):
            level = min(".dx".index(board["light"][y][x]) for x, y in cells_of(placed[target["id"]]))
            assert (target["light"], target["sight"]) == (BRIGHTNESSES[level], seen_at_noon["sight"])
            if 0 < source.stats["darkvision"] >= target["slant_distance"] * feet_per_unit:
                level = 0 if rules.startswith("pf") else max(level - 1, 0)
            assert target["perceived"] == ("plainly", "dimly", "unseen")[2 if target["sight"] == "none" else level]


@pytest.mark.parametrize("seed", range(6))
def test_a_lit_board_is_read_again_as_it_was(seed):
    board = board_to_json(converter.annotate(lit_scene(seed)))
    assert board_to_json(converter.annotate(scene_of(board))) == board


@pytest.mark.parametrize("seed", range(8))
def test_a_clear_shot_in_the_dark_is_the_nearest_from_which_the_target_can_be_aimed_at(seed):
    """Under Fabula, by walking the viewer with its light and darkvision to every cell in reach."""
    scene = lit_scene(seed)
    small = [one._replace(hidden=False, size=1, side="neutral") for one in scene.tokens[:2]]
    ash, orc = (one._replace(at=(math.floor(one.at[0]) + 0.5, math.floor(one.at[1]) + 0.5)) for one in small)
    ash = ash._replace(light=Light(bright=1, dim=2.5) if seed % 2 else None, stats={"darkvision": 10 * (seed % 3)})
    walls = tuple(wall for wall in scene.walls if not (wall.is_door or wall.has_height))
    scene = replace(scene, walls=walls, tokens=(ash, orc._replace(light=None)), lights=(), lighting=Lighting("dark"))
    fight = converter.Encounter(scene, "fabula")
    shot, stops = fight.measure(ash.name, orc.name)["clear_shot"], fight.token(ash.name).reach

    def can_aim_from(cell):
        fight.move_token(ash.name, tuple(cell))
        (target,) = fight.token(ash.name).targets
        return target.sight == "clear" and (target.perceived != "unseen" or target.engaged)

    assert not shot or can_aim_from(shot["cell"])
    assert not any(can_aim_from(stop[:2]) for stop in stops if not shot or stop[2] < shot["cost"])
