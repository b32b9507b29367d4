"""The engine's arrays give the same answers as the plain programs, on seeded random maps."""

import json
import random
from dataclasses import replace
from itertools import pairwise

import pytest

import converter
from converter.engine.sight import grid as views
from converter.geometry import horizon
from converter.writers.board import board_to_json
from tests.benchmarks.maps import dungeon
from tests.random_maps import cluttered, hilly, with_long_figures
from tests.reference.grid import DIRECTIONS, PlainGrid, cells_of
from tests.reference.movement import cheapest_costs, has_step
from tests.reference.sight import Body, PlainSight, walls_stopping_sight
from tests.reference.steps import PlainSteps
from tests.support import board_of, figure, plan, reach, run, saved, scene_of

GRID_GAMES = ["genesys", "13th-age", "fabula", "dnd5e", "pf1e", "pf2e"]
MARKS = {"clear": ".", "cover": "c", "none": "x"}
GRIDS = ["square", "hex-rows", "hex-columns"]


def with_odd_walls(scene, seed):
    rng = random.Random(seed)
    changes = [{}, {}, {"sight": "limited"}, {"one_way": "left"}, {"one_way": "right"}]
    walls = [wall._replace(**rng.choice(changes)) if wall.kind == "wall" else wall for wall in scene.walls]
    return replace(scene, walls=tuple(walls))


def plain_sight(scene, board):
    game, ground = board["rules"]["name"], {}
    for row, levels in enumerate(board.get("elevation", ())):
        ground |= {(column, row): level for column, level in enumerate(levels)}
    bodies = [
        standing(cells_of(placed), ground, token) for placed, token in zip(board["tokens"], scene.tokens, strict=True)
    ]
    grazing, line_count = "blocks" if game == "fabula" else "passes", "each" if game == "dnd5e" else "directions"
    blockers = [] if game in ("13th-age", "fabula") else bodies, {} if game == "fabula" else ground
    walls = walls_stopping_sight(board["scene"])
    return PlainSight(PlainGrid(board), walls, *blockers, grazing, line_count, game != "dnd5e"), bodies, ground


def standing(cells, ground, token=None):
    feet = (token and token.elevation) or max(ground.get(cell, 0) for cell in cells)
    given, width = (token.height, min(token.sides)) if token else (None, 1)
    return Body(cells, feet, feet + (given or max(1.2, width)), feet + (given or 1.2))


def expected_mark(plain, game, viewer, body):
    lines, (every_line, least_clear) = plain.lines(viewer, body), (6, 3) if plain.grid.shape else (4, 2)
    if game == "dnd5e":
        mark = "." if lines == every_line else "c" if plain.lines(viewer, body, past_creatures=True) else "x"
    else:
        mark = "x" if not lines else "c" if lines < least_clear and game == "genesys" else "."
    return "c" if mark == "." and game != "fabula" and plain.has_low_cover(viewer, body) else mark


def assert_sight_agrees(scene, game, cells=None, grid="square"):
    annotated = converter.annotate(scene, game, repair=False, grid=grid)
    board = board_to_json(annotated)
    (plain, bodies, ground), tokens = plain_sight(annotated.scene, board), board["tokens"]
    taken = {cell for body in bodies[1:] for cell in body.cells}  # those are shaded by their tokens' own answers
    for column, row in set(cells or filter(plain.grid.is_on_map, plain.grid.cells)) - taken:
        body = standing(((column, row),), ground)
        expected = "." if (column, row) in bodies[0].cells else expected_mark(plain, game, bodies[0], body)
        assert tokens[0]["sight"][row][column] == expected, (column, row)
    for token, viewer in zip(tokens[1:3], bodies[1:3], strict=True):
        for entry, body in zip(token["targets"], [one for one in bodies if one is not viewer], strict=True):
            assert entry["lines"] == plain.lines(viewer, body)
            if len(body.cells) == 1 and body.cells[0] not in viewer.cells:
                assert MARKS[entry["sight"]] == expected_mark(plain, game, viewer, body)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("game", ["genesys", "fabula", "dnd5e"])
def test_sight_agrees_with_one_query_a_line(game, seed):
    seed = f"{game}{seed}"
    assert_sight_agrees(with_odd_walls(scene_of(cluttered(seed, 7, 6)), seed), game)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("game", ["genesys", "fabula", "dnd5e"])
def test_sight_over_heights_agrees_with_one_query_a_line(game, seed):
    seed = f"{game}{seed}"
    assert_sight_agrees(with_odd_walls(scene_of(hilly(seed, 7, 6)), seed), game)


@pytest.mark.parametrize("make", [cluttered, hilly])
@pytest.mark.parametrize("grid", GRIDS[1:])
@pytest.mark.parametrize("game", ["genesys", "fabula", "dnd5e"])
def test_sight_on_hexes_agrees_with_one_query_a_line(game, grid, make):
    seed = f"{game}{grid}1"
    assert_sight_agrees(with_odd_walls(scene_of(make(seed, 6, 5)), seed), game, grid=grid)


@pytest.mark.parametrize(("game", "make"), [("genesys", cluttered), ("dnd5e", hilly)])
@pytest.mark.parametrize("grid", GRIDS)
def test_sight_among_long_tokens_agrees_with_one_query_a_line(game, grid, make):
    source = with_long_figures(make(game + grid, 7, 6, walls=4), grid)
    assert_sight_agrees(scene_of(source), game, [(1, 1), (5, 1), (3, 3), (1, 4), (5, 4)], grid)


def test_sight_agrees_where_a_room_hides_most_of_the_map(monkeypatch):
    monkeypatch.setattr(views, "_CELLS_AT_ONCE", 50)
    room = [[8, 9], [20, 9], [20, 11.3], [12.2, 11], [12, 14], [8, 14], [8, 9]]
    scene = scene_of(plan(60, 30, [room], [figure("A", 9, 10), figure("B", 18, 10), figure("C", 40, 10)]))
    assert_sight_agrees(scene, "genesys", [(column, row) for column in range(7, 24) for row in range(8, 15)])


@pytest.mark.parametrize("game", ["genesys", "pf2e"])
@pytest.mark.parametrize("grid", GRIDS[:2])
def test_the_horizon_changes_no_answer(game, grid, monkeypatch):
    source = dungeon(48, 48, 700, 8)
    source["tokens"][0] |= {"width": 2, "height": 2}
    source["walls"][::7] = [wall | {"sight": 10} for wall in source["walls"][::7]]
    monkeypatch.setattr(horizon, "_LEAST_SAVING_CELLS", 0)
    with_horizon = board_of(source, game, grid=grid)
    monkeypatch.setattr(horizon, "_FIRST_RADIUS_CELLS", 1000)
    assert board_of(source, game, grid=grid) == with_horizon


@pytest.mark.parametrize(("seed", "grid"), list(enumerate(["square"] * 8 + GRIDS[1:] * 2)))
@pytest.mark.parametrize("game", GRID_GAMES)
def test_reach_agrees_with_a_plain_search(game, seed, grid):
    source = cluttered(seed, 12, 9, figures=6, areas=9)
    board = board_of(with_long_figures(source, seed) if seed % 3 == 0 or seed == 8 else source, game, grid=grid)
    plain = PlainSteps(board)
    assert {(cell, way) for cell in plain.points for way in DIRECTIONS if has_step(board, cell, way)} == plain.open
    for token in board["tokens"]:
        costs = cheapest_costs(board, token, plain)
        expected = {cell: cost for cell, cost in costs.items() if cost <= token["allowance"]}
        assert reach(board, token["name"]) == expected


@pytest.mark.parametrize(("seed", "grid"), list(enumerate(["square"] * 3 + GRIDS)))
@pytest.mark.parametrize("game", GRID_GAMES)
def test_paths_agree_with_a_plain_search(game, seed, grid, tmp_path):
    source = cluttered(seed + 100, 12, 9, figures=4, areas=9)
    source["figures"] = [figure("T0", 0, 0, "friendly"), *(one | {"side": "neutral"} for one in source["figures"][1:])]
    source["walls"] = [wall | {"locked": True} if wall["kind"] == "door" else wall for wall in source["walls"]]
    board = board_of(source, game, grid=grid)
    plain, flags = PlainGrid(board), ["--rules", game, "--grid", grid, "--json"]
    costs = cheapest_costs(board, board["tokens"][0])
    taken = {cell for token in board["tokens"] for cell in cells_of(token)}
    free = sorted(set(filter(plain.is_on_map, plain.cells)) - taken)
    for column, row in random.Random(seed).sample(free, 3):
        result = run("measure", saved(tmp_path / "map.json", source), "T0", f"{column},{row}", *flags)
        path = json.loads(result.stdout)["path"]
        assert (path and path["cost"]) == costs.get((column, row))
        for here, there in pairwise(path["cells"] if path else ()):
            assert tuple(there) in [
                plain.neighbour(tuple(here), way) for way in DIRECTIONS if has_step(board, here, way)
            ]
