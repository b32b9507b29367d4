"""Reach and sight on seeded random maps."""

import math
import random
from itertools import pairwise

import numpy as np
import pytest
import shapely

from converter.model.board import UNSEEN
from tests.cyno.brute_force import cheapest_costs
from tests.cyno.tables import game_of, nudged, random_point, random_walls, reach_of, untidy_loop
from tests.support import foundry, patch, plan

SIZE = 8
CELLS = [(column, row) for row in range(SIZE) for column in range(SIZE)]


def runner(at, facing=None, speed=100):
    return {"name": "Ash", "at": at, "stats": {"speed": speed}} | ({} if facing is None else {"facing": facing})


def clear_cells(walls, game):
    """The brute force's walls are thick enough to swallow a centre that lies on one, so those are left out."""
    drawn = shapely.MultiLineString(walls)
    cells = [cell for cell in CELLS if not drawn.dwithin(shapely.Point(np.add(cell, 0.5)), 0.001)]
    return [cell for cell in cells if cell != game.battle.creatures[0].cell]


def assert_agrees(game, cells, costs, speed):
    found = reach_of(game)
    expected = {cell: cost for cell, cost in zip(cells, costs, strict=True) if cost <= speed}
    assert {cell: found[cell] for cell in cells if cell in found} == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("seed", range(18))
def test_reach_agrees_with_brute_force(seed):
    chance = random.Random(seed)
    walls = random_walls(chance, SIZE, 4, step=[None, 1, 2][seed % 3])
    at, facing = random_point(chance, SIZE), chance.choice([None, chance.uniform(0, 360)])
    speed = chance.choice([4, 100])
    game = game_of(plan(SIZE, SIZE, walls, [runner(at, facing, speed)]))
    cells = clear_cells(walls, game)
    costs = cheapest_costs(walls, SIZE, SIZE, nudged(*at), facing, [nudged(*np.add(cell, 0.5)) for cell in cells])
    assert_agrees(game, cells, costs, speed)


@pytest.mark.parametrize("seed", range(8))
def test_reach_agrees_with_brute_force_among_one_way_walls(seed):
    chance = random.Random(seed)
    segments = [pair for line in random_walls(chance, SIZE, 4, step=2) for pair in pairwise(line)]
    walls = [{"c": [100 * value for value in (*a, *b)], "dir": chance.randint(0, 1)} for a, b in segments]
    game = game_of(foundry(SIZE, SIZE, walls=walls, tokens=[{"name": "Ash", "x": 313, "y": 329}]))
    solid, one_way = (
        [pair for pair, wall in zip(segments, walls, strict=True) if wall["dir"] == way] for way in (0, 1)
    )
    cells = clear_cells(segments, game)
    goals = [nudged(*np.add(cell, 0.5)) for cell in cells]
    assert_agrees(game, cells, cheapest_costs(solid, SIZE, SIZE, nudged(3.63, 3.79), 180, goals, one_way), 12)


def skirmish(chance, step):
    """A table with walls of full height, low ones, a crate and enemies, and the same as the brute force takes it."""
    walls, low = random_walls(chance, SIZE, 2, step), random_walls(chance, SIZE, 2, step)
    heights_ft = [chance.choice([1, 3, 5]) for _ in low]
    at, (column, row) = random_point(chance, SIZE), chance.choice(CELLS)
    areas = [patch("obstacle", column + 0.2, row + 0.1, 1.5, 0.7) | {"height": 2}] * (math.dist(at, (column, row)) > 2)
    spots, drawn = [random_point(chance, SIZE, step and 0.5) for _ in range(3)], shapely.MultiLineString(walls)
    spots = [spot for spot in spots if math.dist(spot, at) > 1.1 and not drawn.dwithin(shapely.Point(spot), 1.1)]
    spots = [spot for spot in spots if 0 < min(spot) <= max(spot) < SIZE]
    figures = [
        runner(at, chance.choice([None, chance.uniform(0, 360)]), chance.choice([4, 100])) | {"side": "friendly"}
    ]
    figures += [{"name": f"Orc {number}", "at": spot, "side": "hostile"} for number, spot in enumerate(spots)]
    fences = [{"points": line, "height": height} for line, height in zip(low, heights_ft, strict=True)]
    tolls = [(pair, 2 * fence["height"] / 10) for fence in fences for pair in pairwise(fence["points"])]
    tolls += [(pair, 0.2) for area in areas for pair in pairwise([*area["points"], area["points"][0]])]
    hindrances = {"tolls": tolls, "bases": [(nudged(*spot), 1) for spot in spots]}
    return plan(SIZE, SIZE, walls + fences, figures, areas), walls, hindrances


@pytest.mark.parametrize("seed", range(8))
def test_reach_agrees_with_brute_force_among_low_walls_and_enemies(seed):
    table, walls, hindrances = skirmish(random.Random(seed), step=[None, 1][seed % 2])
    game, ash = game_of(table), table["figures"][0]
    cells = clear_cells([*walls, *(pair for pair, _ in hindrances["tolls"])], game)
    cells = [cell for cell in cells if game.battle.layout.passable[cell[::-1]]]
    goals = [nudged(*np.add(cell, 0.5)) for cell in cells]
    costs = cheapest_costs(walls, SIZE, SIZE, nudged(*ash["at"]), ash.get("facing"), goals, **hindrances)
    assert_agrees(game, cells, costs, ash["stats"]["speed"])
    for cell, cost in list(zip(cells, costs, strict=True))[::7]:
        route = game.runner(game.battle.creatures[0]).route(np.add(cell, 0.5))
        assert (route.cost_in if route else math.inf) == pytest.approx(cost, abs=0.005)


@pytest.mark.parametrize("seed", range(6))
def test_a_way_to_a_figure_ends_in_contact_for_what_brute_force_pays_to_get_there(seed):
    chance = random.Random(100 + seed)
    table, walls, hindrances = skirmish(chance, step=None)
    ash, centre = table["figures"][0], random_point(chance, SIZE)
    game = game_of(table | {"figures": [*table["figures"], {"name": "Bree", "at": centre}]})
    way = game.way_to(game.battle.creatures[0], game.battle.creatures[-1], ())
    drawn, around = shapely.MultiLineString(walls), shapely.Point(centre).buffer(1, quad_segs=6).exterior.coords
    goals = [point for point in around if not drawn.intersects(shapely.LineString([point, centre]))]
    ends = [way["points"][-1]] if way else []
    costs = cheapest_costs(walls, SIZE, SIZE, nudged(*ash["at"]), ash.get("facing"), goals + ends, **hindrances)
    if way is None:
        assert min(costs) == math.inf
    else:
        assert math.dist(way["points"][-1], centre) <= 1.021
        assert costs[-1] - 0.01 <= way["cost"] <= min(costs) + 1  # it may turn a right angle to end facing the other


@pytest.mark.parametrize("seed", range(10))
def test_the_reachable_figures_are_those_with_a_way_of_one_turn(seed):
    chance = random.Random(200 + seed)
    table, _, _ = skirmish(chance, step=[None, 1][seed % 2])
    table["figures"][0]["stats"]["speed"] = 3
    friends = [{"name": f"Bree {number}", "at": random_point(chance, SIZE)} for number in range(3)]
    game = game_of(table | {"figures": table["figures"] + friends})
    ash, *others = game.battle.creatures
    reachable = game.reachable(ash, game.reaches(ash))
    for other in others:
        cost = (game.way_to(ash, other, ()) or {"cost": math.inf})["cost"]
        assert reachable[other.index] == (cost <= 3) or abs(cost - 3) < 0.05


def round_a_circle(start, goal, facing):
    """The inches by the cheaper side of a circle of one cell round 0. Points and the facing are complex numbers."""
    before, after = (math.acos(1 / abs(end)) for end in (start, goal))
    if abs(np.angle(goal / start)) <= before + after:
        return abs(goal - start) / 2 + abs(np.angle((goal - start) / facing, deg=True)) / 90
    costs = []
    for hand in (1, -1):
        arc = hand * np.angle(goal / start) % math.tau - before - after
        turn = abs(np.angle(start * np.exp(1j * hand * (before + math.pi / 2)) / facing))
        costs.append((math.tan(before) + arc + math.tan(after)) / 2 + math.degrees(turn + arc) / 90)
    return min(costs)


@pytest.mark.parametrize("seed", range(12))
def test_going_round_a_base_costs_nearly_what_a_circle_would(seed):
    chance = random.Random(seed)
    centre, facing = complex(chance.uniform(3.5, 4.5), chance.uniform(3.5, 4.5)), chance.uniform(0, 360)
    start = [1.001, 1.2, 2.5][seed % 3] * np.exp(1j * chance.uniform(0, math.tau))
    at, orc_at = ([float(point.real), float(point.imag)] for point in (centre + start, centre))
    figures = [runner(at, facing) | {"side": "friendly"}, {"name": "Orc", "at": orc_at, "side": "hostile"}]
    for (column, row), cost in reach_of(game_of(plan(SIZE, SIZE, figures=figures))).items():
        if abs(goal := complex(column + 0.5, row + 0.5) - centre) >= 1:
            expected = round_a_circle(start, goal, np.exp(1j * math.radians(facing - 90)))
            assert cost == pytest.approx(expected, abs=0.05 if min(abs(start), abs(goal)) > 1.199 else 0.5)


@pytest.mark.parametrize("seed", range(8))
def test_a_route_costs_what_reach_says(seed):
    chance = random.Random(seed)
    table = plan(SIZE, SIZE, random_walls(chance, SIZE, 5, step=0.5), [runner(random_point(chance, SIZE, 0.5), 70)])
    game = game_of(table, **{"whole-right-angles": seed % 2 == 1})
    (ash,), found = game.battle.creatures, reach_of(game)
    for cell in chance.sample([cell for cell in CELLS if cell != ash.cell], 6):
        route = game.runner(ash).route((cell[0] + 0.5, cell[1] + 0.5))
        assert (route.cost_in if route else math.inf) == pytest.approx(found.get(cell, math.inf), abs=0.001)


@pytest.mark.parametrize("seed", range(40))
def test_nothing_leaks_through_a_closed_room(seed):
    chance = random.Random(seed)
    step = [0.5, 1, None][seed % 3]
    room, walls = untidy_loop(chance, SIZE, step)
    at = np.add(chance.choice(CELLS), chance.choice([0, 0.5])).tolist()
    table = plan(SIZE, SIZE, walls + random_walls(chance, SIZE, seed % 4, step), [runner(at)])
    game = game_of(table, **{"eye-level": seed % 2 == 1})
    (ash,), points = game.battle.creatures, game.battle.layout.points
    beyond = shapely.contains_xy(room, *points.T) != room.contains(shapely.Point(nudged(*at)))
    beyond[game.battle.layout.grid.index_of(ash.cell)] = False
    assert not beyond[game.reach(ash)[0]].any()
    assert (game.view(ash, True).map.ravel()[beyond] == UNSEEN).all()


@pytest.mark.parametrize("seed", range(10))
def test_the_sight_map_agrees_with_a_plain_line_test(seed):
    chance = random.Random(seed)
    walls = random_walls(chance, SIZE, 4, step=[None, 1][seed % 2])
    at, other = random_point(chance, SIZE), random_point(chance, SIZE)
    game = game_of(plan(SIZE, SIZE, walls, [runner(at), {"name": "Bree", "at": other}]))
    ash, drawn = game.battle.creatures[0], shapely.MultiLineString(walls)
    sight = game.view(ash, True).map
    for column, row in set(CELLS) - {ash.cell}:
        centre = column + 0.5, row + 0.5
        ruler = shapely.LineString([nudged(*at), nudged(*centre)])
        in_the_way = ruler.distance(shapely.Point(other)) < 0.5 < min(math.dist(other, end) for end in (at, centre))
        assert (sight[row, column] == UNSEEN) == (ruler.intersects(drawn) or in_the_way)
