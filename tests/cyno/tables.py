"""Small and random tables for the tests of reach, sight and moves. An inch on them is a cell of 5 ft."""

import math

import shapely

from converter.encounter import Encounter
from converter.engine.battle import Battle
from converter.games.cyno import Cyno
from converter.raster.ground import NUDGE
from tests.support import lay_out, scene_of


def game_of(value, rules="cyno", **options):
    """The game on a map exactly as drawn, with no gap mended."""
    encounter = Encounter(scene_of(value), rules, options=options)
    return Cyno(Battle(encounter.scene, lay_out(encounter.scene), encounter.setup.rule_set))


def reach_of(game, index=0):
    """A creature's reach as {(column, row): cost}."""
    cells, costs = game.reach(game.battle.creatures[index])
    return {game.battle.layout.grid.cell_of(cell): cost for cell, cost in zip(cells, costs.tolist(), strict=True)}


def nudged(x, y):
    return x + NUDGE[0], y + NUDGE[1]


def random_point(chance, size, step=None):
    """Anywhere on the table or, to make walls touch and line up, on a lattice."""
    if step:
        return [chance.randint(0, int(size / step)) * step for _ in "xy"]
    return [round(chance.uniform(0, size), 3) for _ in "xy"]


def random_walls(chance, size, count, step=None):
    lines = ([random_point(chance, size, step) for _ in range(chance.choice([2, 2, 3]))] for _ in range(count))
    return [line for line in lines if len({tuple(point) for point in line}) == len(line)]


def untidy_loop(chance, size, step):
    """A closed room as a polygon, and as separate walls that meet, overshoot or miss by rounding."""
    while True:
        points = {tuple(random_point(chance, size, step)) for _ in range(chance.randint(3, 7))}
        points = sorted(points, key=lambda point: math.atan2(point[1] - size / 2, point[0] - size / 2))
        if len(points) > 2 and (room := shapely.Polygon(points)).is_valid and room.area > 6:
            break
    walls = []
    for a, b in zip(points, points[1:] + points[:1], strict=True):
        past_a, past_b = (chance.choice([0, 0, -1e-12, -1e-8, -5e-5, 0.4]) / math.dist(a, b) for _ in "ab")
        ends = [[p + (q - p) * share for p, q in zip(a, b, strict=True)] for share in (-past_a, 1 + past_b)]
        walls.append(chance.sample(ends, 2))
    return room, walls
