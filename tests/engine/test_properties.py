"""What must hold on any map."""

import json
import math
import random

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from converter.games import BUILT_IN
from converter.raster.ground import NUDGE
from tests.random_maps import closed_loop, cluttered, hilly
from tests.reference.movement import DIRECTIONS, has_step
from tests.support import FIXTURES, board_of, figure, plan, run, saved

SIDE = 8
seeds = st.integers(0, 10**6)
grid_games = st.sampled_from([name for name in BUILT_IN if name != "cyno"])


def sides_of_loop(board, loop):
    """For each cell, which of the faces that the loop makes holds its standing point."""
    points = np.stack(np.meshgrid(np.arange(10), np.arange(10)), axis=-1) + 0.5 + NUDGE
    for moved in board["standing"]:
        points[moved["cell"][1], moved["cell"][0]] = moved["at"]
    faces = shapely.get_parts(shapely.polygonize([shapely.node(shapely.LineString(loop))]))
    return sum(
        number * shapely.contains_xy(face, points[..., 0], points[..., 1]) for number, face in enumerate(faces, 1)
    )


@given(seeds, grid_games, st.booleans())
def test_no_step_crosses_a_closed_loop(seed, game, repair):
    loop = closed_loop(seed)
    board = board_of(plan(10, 10, [loop]), game, repair=repair)
    side = sides_of_loop(board, loop)
    assert side.any() and not side.all()
    for row, column in np.ndindex(10, 10):
        for across, down in DIRECTIONS:
            if has_step(board, (column, row), (across, down)):
                assert side[row, column] == side[row + down, column + across]


@given(seeds, grid_games)
def test_no_sight_line_crosses_a_closed_loop(seed, game):
    loop = closed_loop(seed)
    cells = np.random.default_rng(seed).integers(0, 10, (5, 2)).tolist()
    board = board_of(plan(10, 10, [loop], [figure(f"T{n}", *cell) for n, cell in enumerate([(5, 5), *cells])]), game)
    side = sides_of_loop(board, loop)
    for token in board["tokens"]:
        seen = np.array([list(row) for row in token["sight"]]) != "x"
        assert set(side[seen]) == {side[token["cell"][1], token["cell"][0]]}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("game", BUILT_IN)
def test_a_reread_board_is_unchanged(game, seed, tmp_path):
    source = cluttered(seed, figures=seed * 2, areas=4) | {"feet_per_inch": [5, 10, 7.3][seed]}
    first = run("convert", saved(tmp_path / "map.json", source), "--rules", game).stdout
    assert json.loads(first)["tokens"]
    assert run("convert", saved(tmp_path / "other.json", first), "--rules", game).stdout == first


@pytest.mark.parametrize("name", ["crypt.dd2vtt", "ford.yaml", "guardhouse.json"])
@pytest.mark.parametrize("flags", [[], ["--cell", "3ft", "--doors", "open", "--token", "New@C3:hostile"]])
def test_a_reread_fixture_is_unchanged(name, flags, tmp_path):
    first = run("convert", FIXTURES / name, *flags).stdout
    assert run("convert", saved(tmp_path / "a.board.json", first)).stdout == first != ""


def test_rereading_uses_only_the_name_the_grid_and_the_scene(tmp_path):
    first = run("convert", FIXTURES / "guardhouse.json").stdout
    board = json.loads(first)
    spoiled = board | {"terrain": "nonsense", "steps": [], "tokens": [1], "warnings": [], "source": {}}
    assert run("convert", saved(tmp_path / "a.json", spoiled)).stdout == first


def turned(source, mirrored, quarters):
    """A square map mirrored left to right, and then turned clockwise. Also what that does to a point."""

    def point(at):
        x, y = (SIDE - at[0] if mirrored else at[0]), at[1]
        for _ in range(quarters):
            x, y = SIDE - y, x
        return [round(x, 6), round(y, 6)]

    def moved(entry):
        facing = {"facing": entry["facing"] * (-1) ** mirrored + 90 * quarters} if "facing" in entry else {}
        place = {"at": point(entry["at"])} if "at" in entry else {"points": list(map(point, entry["points"]))}
        return entry | facing | place

    return source | {key: list(map(moved, source[key])) for key in ("walls", "areas", "figures")}, point


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("game", BUILT_IN)
def test_a_mirrored_or_turned_map_gives_the_same_answers(game, seed):
    """Many walls end on grid points, so that lines between centres and corners often touch their ends."""
    chance = random.Random(f"{game}{seed}")
    source = (hilly if seed % 2 else cluttered)(chance.random(), SIDE, SIDE, walls=9, figures=7)
    for number, one in enumerate(source["figures"]):
        facing = {"facing": chance.randrange(0, 360, 45)} if chance.random() < 0.3 else {}
        at = [math.floor(value - one["base"] / 2) + 0.5 for value in one["at"]]
        source["figures"][number] = one | {"at": at, "base": 1, "stats": {"reach_ft": 10}} | facing

    def answers(mirrored, quarters):
        other, point = turned(source, mirrored, quarters)
        cells = [tuple(map(math.floor, point([x + 0.5, y + 0.5]))) for x in range(SIDE) for y in range(SIDE)]
        keys = "sight", "lines", "degree", "band", "slant_distance", "engaged", "reachable", "in_reach", "weapons"
        tokens, exact, costs = board_of(other, game, repair=False)["tokens"], [], []
        for one in tokens:
            exact += [(one["range"][row][column], one["sight"][row][column]) for column, row in cells]
            exact += [(*map(entry.get, keys), "charge_to" in entry) for entry in one["targets"]]
            costs += [{(column, row): cost for column, row, cost in one["reach"]}.get(cell, -1) for cell in cells]
        return exact, costs

    exact, costs = answers(False, 0)
    for way in ((True, chance.randrange(4)), (False, chance.randint(1, 3))):
        assert answers(*way) == (exact, pytest.approx(costs, abs=0.01))
