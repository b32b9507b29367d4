"""Drawn moves on seeded random maps. Points lie on a lattice, so that moves often touch and follow walls."""

import math
import random
from itertools import pairwise

import numpy as np
import pytest
import shapely

from converter.engine.moves import convert_moves
from converter.games import built_in, game_for
from tests.cyno.tables import game_of, nudged, random_point, random_walls, untidy_loop
from tests.reference.movement import DIRECTIONS
from tests.support import plan

SIZE = 8


def converted(table, rules):
    battle = game_of(table, rules).battle

    moves, warnings = convert_moves(game_for(battle), built_in("cyno"))
    battle.warnings += warnings
    return battle, moves


def table_with(walls, at, paths, base=1):
    ash = {"name": "Ash", "at": at, "base": base, "stats": {"speed": 4}}
    return plan(SIZE, SIZE, walls, [ash], moves=[{"figure": "Ash", "path": path} for path in paths])


def along_the_walls(chance, walls):
    """A path that keeps coming back to the walls' ends and middles."""
    ends = [point for wall in walls for point in wall]
    middles = [np.mean(pair, axis=0).tolist() for wall in walls for pair in pairwise(wall)]
    return [chance.choice([*ends, *middles, random_point(chance, SIZE, 0.5)]) for _ in range(chance.randint(0, 4))]


@pytest.mark.parametrize("seed", range(24))
def test_a_chain_is_open_steps_through_each_waypoints_cell(seed):
    chance = random.Random(seed)
    step, size = [None, 0.5, 1][seed % 3], 1 + (seed % 4 == 3)
    walls = random_walls(chance, SIZE, 3, step)
    paths = [[random_point(chance, SIZE, step) for _ in range(4)] for _ in range(4)]
    table = table_with(walls, random_point(chance, SIZE, step), paths, size)
    battle, moves = converted(table, chance.choice(["genesys", "cyno", "dnd5e", "fabula"]))
    layout, (ash,) = battle.layout, battle.creatures
    steps = layout.steps(ash.settings.corners, size).ravel()
    cut_at = [notice.places[0] for notice in battle.warnings if notice.code == "move-off-grid"]
    for move in moves:
        assert move.cells[0] == ash.cell
        for here, there in pairwise(move.cells):
            assert steps[layout.grid.index_of(here)] >> DIRECTIONS.index(tuple(np.subtract(there, here))) & 1
        assert len(move.stops) == (move.grid or move).turns
        assert set(move.stops) <= set(move.cells)
        assert move.stops[-1:] in ((), move.cells[-1:])
        if size == 1 and not cut_at:
            clear = [point for point in move.line[1:] if is_in_the_open(point, walls)]
            rest = iter(move.cells)
            assert all(
                cell in rest for cell in without_repeats([layout.grid.cell_at(nudged(*point)) for point in clear])
            )


def is_in_the_open(point, walls):
    return shapely.MultiLineString(walls).distance(shapely.Point(point)) > 0.75 and 0 < min(point) <= max(point) < SIZE


def without_repeats(cells):
    return [cell for before, cell in pairwise([None, *cells]) if cell != before]


@pytest.mark.parametrize("seed", range(40))
def test_no_move_crosses_a_closed_loop_of_walls(seed):
    chance = random.Random(seed)
    room, walls = untidy_loop(chance, SIZE, [0.5, 1][seed % 2])
    corners = [list(point) for point in room.exterior.coords]
    at = chance.choice([*corners, *(random_point(chance, SIZE, 0.5) for _ in range(20))])
    paths = [[*along_the_walls(chance, [corners]), random_point(chance, SIZE, 0.5)] for _ in range(12)]
    table = table_with(walls, at, paths)
    for move in table["moves"][::2]:
        move["then"] = [{"path": [chance.choice([place, {"to": place}])]} for place in chance.choice(paths)]
    battle, moves = converted(table, "genesys")
    layout = battle.layout
    starts_inside = room.contains(shapely.Point(layout.points[layout.grid.index_of(battle.creatures[0].cell)]))
    if room.exterior.distance(shapely.Point(at)) > 0.001:
        starts_inside = room.contains(shapely.Point(at))
    beyond = shapely.box(-9, -9, 99, 99).difference(room) if starts_inside else room
    for move in moves:
        assert not beyond.buffer(-0.001).intersects(shapely.LineString([move.line[0], *move.line]))


@pytest.mark.parametrize("seed", range(12))
def test_a_cheapest_route_can_be_drawn_as_a_move_at_the_same_price(seed):
    chance = random.Random(seed)
    walls, at = random_walls(chance, SIZE, 4, step=1), [value + 0.013 for value in random_point(chance, SIZE - 1)]
    game = game_of(table_with(walls, at, []))
    goals = [tuple(random_point(chance, SIZE - 1)) for _ in range(5)]
    routes = [route for goal in goals if (route := game.runner(game.battle.creatures[0]).route(goal))]
    _, moves = converted(table_with(walls, at, [[list(point) for point in one.points] for one in routes]), "cyno")
    for route, move in zip(routes, moves, strict=True):
        assert not move.blocked
        assert math.isclose(move.length_in + move.turning_in, route.cost_in, abs_tol=0.01)
