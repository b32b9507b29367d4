"""A survey agrees with the plain references, the tokens' own sight maps and `measure`, on seeded random maps."""

import random

import pytest

import converter
from converter.engine.battle import Probe
from converter.writers.board import board_to_json
from tests.engine.test_against_references import expected_mark, plain_sight, standing
from tests.random_maps import cluttered, hilly
from tests.reference import survey as plainly
from tests.reference.grid import PlainGrid, cells_of
from tests.support import figure, scene_of

SEEDS = range(3)
GRIDS = ["square", "hex-rows", "hex-columns"]


def partitioned(seed, make=cluttered, **more):
    """Two walls cross a random map, with gaps and doors in them. A side stands at either end."""
    rng, source = random.Random(seed), make(seed, 12, 7, walls=4, figures=0, **more)
    for x in (rng.choice([3, 4]), rng.choice([7, 8, 9])):
        openings = {rng.randrange(7): rng.choice(["door", "door", "gap"]) for _ in range(rng.choice([1, 1, 2, 3]))}
        kinds = [openings.get(y, "wall") for y in range(7)]
        source["walls"] += [
            {"points": [[x, y], [x, y + 1]], "kind": kind} for y, kind in enumerate(kinds) if kind != "gap"
        ]
    places = zip(["friendly", "hostile"] * 2, (2, 11, 0, 10), rng.sample(range(7), 4), strict=True)
    source["figures"] = [figure(f"T{x}", x, y, side, facing=rng.randrange(360)) for side, x, y in places]
    return source


def surveyed(source, game, grid="square", side="friendly"):
    encounter = converter.Encounter(scene_of(source), game, grid=grid)
    return encounter, encounter.survey_for(side), board_to_json(encounter.board())


def unseen_cells(encounter, survey):
    grid, terrain = encounter.scene.grid, encounter.board().terrain
    cells = map(grid.cell_of, range(grid.count))
    return [
        cell for cell in cells if grid.is_on_map(cell) and terrain[cell[::-1]] < 3 and not survey.exposure[cell[::-1]]
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_exposure_agrees_with_one_query_a_line(seed):
    game, grid = ["genesys", "fabula", "dnd5e"][seed % 3], GRIDS[(seed + seed // 3) % 3]
    source = cluttered(seed, 6, 4, walls=4, figures=3)
    source["figures"][0]["side"] = source["figures"][1]["side"] = "friendly"
    encounter = converter.Encounter(scene_of(source), game, grid=grid, repair=False)
    board, found = board_to_json(encounter.board()), encounter.survey_for("friendly").exposure
    plain, bodies, ground = plain_sight(encounter.scene, board)

    def sees(token, cell):
        return expected_mark(plain, game, bodies[board["tokens"].index(token)], standing((cell,), ground)) != "x"

    cells = set(filter(PlainGrid(board).is_on_map, PlainGrid(board).cells)).difference(*map(cells_of, board["tokens"]))
    assert {cell: found[cell[::-1]] for cell in cells} == plainly.exposure(board, "friendly", sees, cells)


@pytest.mark.parametrize("game", ["genesys", "fabula", "pf2e", "cyno"])
def test_exposure_counts_the_tokens_own_sight_maps(game):
    encounter, survey, _ = surveyed(partitioned(5, hilly), game, side="hostile")
    maps = [one.sight < 2 for one in encounter.board().tokens if one.token.side == "hostile"]
    assert (survey.exposure == sum(maps)).all() and survey.exposure.any()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("game", ["genesys", "13th-age", "fabula", "dnd5e", "pf2e"])
def test_chokepoints_agree_with_blocking_every_cell_and_pair(game, seed):
    seed = seed * 7 + len(game)
    source = partitioned(seed, areas=3)
    source["areas"] = [area for area in source["areas"] if "elevation" not in area]
    _, survey, board = surveyed(source, game, GRIDS[seed % 4 % 3])
    expected, round_tokens = plainly.chokepoints(board, "friendly")
    assert expected - round_tokens <= set(survey.chokepoints) <= expected


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("game", ["genesys", "13th-age", "fabula"])
def test_ambush_cells_agree_with_a_search_from_every_cell(game, seed):
    source = partitioned(seed + 20, areas=3)
    source["areas"] = [area for area in source["areas"] if "difficult" in area["kind"]]
    encounter, survey, board = surveyed(source, game, GRIDS[(seed + len(game)) % 3])
    assert set(survey.ambush) == plainly.ambush(board, "friendly", unseen_cells(encounter, survey))


@pytest.mark.parametrize("seed", SEEDS[::3])
@pytest.mark.parametrize("game", ["genesys", "13th-age", "fabula", "dnd5e", "pf1e", "pf2e", "cyno"])
def test_an_ambush_cell_is_one_from_which_measure_engages_in_one_move(game, seed):
    seed += len(game)
    grid = "square" if game == "cyno" else GRIDS[seed % 4 % 3]
    encounter, survey, board = surveyed(partitioned(seed, hilly, areas=2), game, grid)
    cells = set(unseen_cells(encounter, survey)).difference(*map(cells_of, board["tokens"]))
    cells -= {encounter.scene.grid.cell_at(token.at) for token in encounter.scene.tokens}
    for cell in random.Random(seed).sample(sorted(cells), min(len(cells), 4 * len(SEEDS))):
        answers = encounter.layers.answers(encounter.scene, (Probe("", cell),))
        *tokens, stranger = answers.battle.creatures
        paths = (answers.game.way_to(stranger, one, ()) for one in tokens if one.token.side == "friendly")
        assert (cell in survey.ambush) == any(path and path["moves"] in (0, 1) for path in paths), cell
