"""What gives cover, and whether the map and the words agree with the answer."""

import numpy as np
import pytest
import shapely

import converter
from converter.engine.battle import Battle
from converter.games import game_for, load_rules
from converter.model.board import SIGHT_MARKS, SIGHT_NAMES
from converter.pictures.views import best_sight
from tests.engine.test_against_references import with_odd_walls
from tests.random_maps import hilly
from tests.support import FAULTS, board_of, figure, foundry, lay_out, measured, plan, scene_of, target, token

D20_GAMES = ["dnd5e", "pf1e", "pf2e"]
WITH_COVER = ["genesys", *D20_GAMES]


def mark_under(board, viewer, name):
    column, row = token(board, name)["cell"]
    return SIGHT_NAMES[SIGHT_MARKS.index(token(board, viewer)["sight"][row][column])]


@pytest.mark.parametrize("game", D20_GAMES)
@pytest.mark.parametrize("far", [2, 4])
def test_a_line_that_only_touches_creatures_corners_is_clear(game, far):
    figures = [figure("A", 1, 1), figure("B", far, far), figure("East", 2, 1), figure("South", 1, 2)]
    answer = target(board_of(plan(6, 6, figures=figures), game), "A", "B")
    assert (answer["sight"], answer.get("screened_by")) == ("clear", None)


@pytest.mark.parametrize("game", D20_GAMES)
def test_a_line_that_only_touches_creatures_sides_is_clear(game):
    ranks = [figure(f"Guard {column} {row}", column, row) for column in (1, 2, 3, 4) for row in (0, 2)]
    figures = [figure("A", 0, 1), figure("B", 4, 1), *ranks]
    assert target(board_of(plan(6, 3, figures=figures), game), "A", "B")["sight"] == "clear"


@pytest.mark.parametrize("game", WITH_COVER)
def test_a_creature_squarely_between_still_gives_cover(game):
    answer = target(
        board_of(plan(6, 3, figures=[figure("A", 0, 1), figure("B", 4, 1), figure("C", 2, 1)]), game), "A", "B"
    )
    assert (answer["sight"], answer["screened_by"]) == ("cover", ["C"])


def test_no_line_slips_through_the_middle_of_a_large_creature():
    figures = [figure("A", 0, 1), figure("B", 6, 1), figure("Ogre", 2, 1, base=2), figure("Troll", 4, 0, base=2)]
    assert target(board_of(plan(8, 4, figures=figures), "dnd5e"), "A", "B")["lines"] == 0


def test_only_a_creature_on_the_games_own_line_is_named():
    figures = [figure("A", 0, 1), figure("B", 8, 1), figure("On", 2, 1), figure("North", 6, 0), figure("South", 6, 2)]
    figures += [figure("Above", 2, 0), figure("Below", 2, 2)]
    assert target(board_of(plan(9, 3, figures=figures), "pf2e"), "A", "B")["screened_by"] == ["On"]


@pytest.mark.parametrize("game", WITH_COVER)
@pytest.mark.parametrize("grid", ["square", "hex-rows"])
def test_neighbours_across_a_low_wall_have_cover_from_each_other(game, grid):
    board = board_of((FAULTS / "lowwall.yaml").read_text(), game, grid=grid)
    for viewer, other in (("Ash", "Orc"), ("Orc", "Ash")):
        answer = target(board, viewer, other)
        assert (answer["engaged"], answer["sight"], answer["behind"]) == (True, "cover", "low-wall")


@pytest.mark.parametrize(
    ("wall_ft", "viewer", "sight"),
    [
        (1, figure("A", 3, 1), "cover"),
        (5.9, figure("A", 3, 0), "cover"),
        (3, figure("A", 2, 1, base=2), "cover"),
        (3, figure("A", 3, 1, elevation=5), "clear"),
        (1, figure("A", 2, 1), "clear"),
    ],
)
def test_a_low_wall_covers_only_a_neighbour_whose_feet_are_below_its_top(wall_ft, viewer, sight, tmp_path):
    source = plan(8, 4, [{"points": [[4, 0], [4, 4]], "height": wall_ft}], [viewer, figure("B", 4, 1)])
    answer = measured(tmp_path, source, "A", "B", "--rules", "dnd5e")
    assert answer["sight"] == sight
    assert [one["kind"] for one in answer["in_the_way"]] == ["low-wall"] * (sight == "cover")


def test_a_wall_through_the_targets_own_cell_is_named(tmp_path):
    source = plan(5, 7, [[[2.25, 4.12], [2.25, 6]]], [figure("A", 1, 1), figure("B", 2, 4)])
    answer = measured(tmp_path, source, "A", "B", "--rules", "dnd5e")
    assert (answer["sight"], [one["cell"] for one in answer["in_the_way"]]) == ("cover", ["C5"])


def hedges(*figures):
    """A tall hedge and then a low one. Sight passes one hedge, and stops at a second."""
    tops = {300: 8, 700: 3}
    walls = [{"c": [x, 0, x, 400], "sight": 10, "flags": {"wall-height": {"top": top}}} for x, top in tops.items()]
    tokens = [{"name": name, "x": x * 100, "y": y * 100, "elevation": feet} for name, x, y, feet in figures]
    return foundry(10, 4, walls=walls, tokens=tokens)


def test_a_flier_elsewhere_changes_no_answer_between_two_on_the_ground():
    pair = ("A", 0, 1, 0), ("B", 7, 1, 0)
    alone, with_bat = (board_of(hedges(*pair, *more)) for more in ([], [("Bat", 9, 3, 40)]))
    assert target(with_bat, "A", "B")["sight"] == target(alone, "A", "B")["sight"] == mark_under(alone, "A", "B")


def test_a_hedge_that_sight_passes_is_not_blamed_for_the_wall_behind_it(tmp_path):
    source = hedges(("A", 0, 1, 0), ("B", 6, 1, 0))
    source["walls"].append({"c": [500, 0, 500, 400]})
    assert [one["kind"] for one in measured(tmp_path, source, "A", "B")["in_the_way"]] == ["wall"]


@pytest.mark.parametrize("game", ["genesys", "dnd5e", "cyno"])
def test_a_flier_over_a_wall_is_on_a_clear_cell_in_the_shadow(game):
    figures = [figure("A", 0, 1), figure("Bat", 6, 1, elevation=40), figure("Rat", 6, 2)]
    board = board_of(plan(8, 4, [{"points": [[4, 0], [4, 4]], "height": 10}], figures), game)
    assert [mark_under(board, "A", name) for name in ("Bat", "Rat")] == ["clear", "none"]


def test_a_large_token_that_is_partly_hidden_is_drawn_as_its_answer_has_it():
    source = plan(9, 6, [[[4, 2], [4, 6]]], [figure("A", 2, 2), figure("Ogre", 4, 1, base=3)])
    board = converter.annotate(scene_of(source), "genesys")
    viewer, ogre = board.tokens
    own, drawn = (
        {SIGHT_NAMES[marks[cell[::-1]]] for cell in ogre.cells} for marks in (viewer.sight, best_sight(board, [viewer]))
    )
    assert (viewer.targets[0].sight, drawn) == ("clear", {"clear"}) and own > drawn


def test_a_cell_under_a_flier_is_shaded_for_the_one_who_stands_on_it():
    figures = [figure("A", 0, 1), figure("Bat", 6, 1, elevation=40), figure("Rat", 6, 1)]
    board = board_of(plan(8, 4, [{"points": [[4, 0], [4, 4]], "height": 10}], figures))
    assert (target(board, "A", "Bat")["sight"], mark_under(board, "A", "Rat")) == ("clear", "none")


@pytest.mark.parametrize(("game", "grid"), [("genesys", "hex-rows"), ("dnd5e", "square"), ("pf2e", "square")])
def test_every_pair_agrees_with_the_map_and_with_what_is_named(game, grid):
    board = converter.annotate(scene_of(hilly(game, 12, 9, figures=8)), game, grid=grid, repair=False)
    engine = game_for(Battle(board.scene, lay_out(board.scene), load_rules(game)))
    tokens = {
        one.token.id: (one, creature) for one, creature in zip(board.tokens, engine.battle.creatures, strict=True)
    }
    cells = [cell for one in board.tokens for cell in one.cells]
    for viewer, looker in tokens.values():
        drawn = best_sight(board, [viewer])
        for answer in viewer.targets:
            other, seen = tokens[answer.id]
            alone = [cell[::-1] for cell in other.cells if cells.count(cell) == 1]
            assert {SIGHT_NAMES[drawn[cell]] for cell in alone} <= {answer.sight}
            assert not alone or SIGHT_NAMES[min(viewer.sight[cell] for cell in alone)] == answer.sight
            if answer.sight != "clear" and (answer.behind or not answer.screened_by):
                named = engine.sight.obstruction(looker, seen, answer)
                between = board.grid.shape_of([*viewer.cells, *other.cells]).convex_hull
                assert between.dwithin(shapely.Point(named.at), 0.01)
                assert answer.behind in (None, "corner", named.kind)


def assert_no_clear_view_is_ruled_out(source, game, grid):
    board = converter.annotate(with_odd_walls(scene_of(source), game), game, grid=grid, repair=False, maps=[])
    engine = game_for(Battle(board.scene, lay_out(board.scene), load_rules(game)))
    battle, (viewer, other, *_) = engine.battle, engine.battle.creatures
    hopeful = engine.sight.may_see(viewer, other, battle.grid.cells_in(np.s_[:, :]))
    taken = {cell for one in board.tokens[1:] for cell in map(board.grid.index_of, one.cells)}
    for row, column in np.argwhere(battle.layout.fits(viewer.form) & ~hopeful).tolist():
        moved = battle.moved_to(viewer, (column, row))
        if taken.isdisjoint(battle.cells_of(moved).tolist()):
            assert engine.view(moved, False).sightings[other.index].sight != "clear", (column, row)


@pytest.mark.parametrize("grid", ["square", "hex-rows"])
@pytest.mark.parametrize("game", ["genesys", "fabula", "dnd5e", "pf2e"])
def test_the_search_for_a_clear_shot_passes_over_no_cell_that_has_one(game, grid):
    assert_no_clear_view_is_ruled_out(hilly(game + grid, 8, 6, figures=5), game, grid)
