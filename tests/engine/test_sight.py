"""Sight's borderline cases, and the walls and creatures that change it."""

import pytest

from tests.support import board_of, figure, foundry, patch, plan, reach, target, token

GRID_GAMES = ["genesys", "13th-age", "fabula", "dnd5e", "pf1e", "pf2e"]


def across(walls, **setup):
    return board_of(foundry(8, 1, walls=walls), tokens=["A@0,0", "B@7,0"], **setup)


@pytest.mark.parametrize("game", GRID_GAMES)
def test_walls_beside_and_behind_a_target_give_no_cover(game):
    pair, behind, beside = [figure("A", 0, 1), figure("B", 4, 1)], [[5, 0], [5, 3]], [[0, 1], [5, 1]]
    for walls, expected in (([behind], "clear"), ([behind, beside], "clear"), ([[[4, 0], [4, 3]]], "none")):
        assert target(board_of(plan(6, 3, walls, pair), game), "A", "B")["sight"] == expected


@pytest.mark.parametrize("game", GRID_GAMES)
def test_corners_beyond_an_off_grid_wall_are_pulled_back(game):
    room = [[0.2, 0.2], [5.8, 0.2], [5.8, 2.8], [0.2, 2.8], [0.2, 0.2]]
    board = board_of(plan(8, 5, [room], [figure("A", 0, 0), figure("B", 5, 0), figure("Out", 6, 0)]), game)
    assert target(board, "A", "B")["sight"] == "clear"
    assert {entry["sight"] for entry in token(board, "Out")["targets"]} == {"none"}


def test_a_wall_can_stop_only_movement_or_only_sight():
    window, curtain = (across([{"c": [200, 0, 200, 100], "move": move, "sight": 20 - move}]) for move in (20, 0))
    assert (target(window, "A", "B")["sight"], (3, 0) in reach(window, "A")) == ("clear", False)
    assert (target(curtain, "A", "B")["sight"], (3, 0) in reach(curtain, "A")) == ("none", True)


def test_a_limited_wall_hides_only_what_is_behind_a_second():
    board = across([{"c": [x, 0, x, 100], "sight": 10} for x in (200, 500)])
    assert token(board, "A")["sight"] == [".....xxx"]


def test_limited_walls_that_are_met_at_their_shared_end_count_once():
    halves = [{"c": [200, 0, 200, 50], "sight": 10}, {"c": [200, 50, 200, 100], "sight": 10}]
    assert token(across(halves * 2), "A")["sight"] == ["........"]


@pytest.mark.parametrize(
    ("sight", "feet", "near", "far"), [(30, 10, "clear", "none"), (40, 10, "none", "clear"), (30, None, "none", "none")]
)
def test_a_proximity_wall_goes_by_the_viewers_distance(sight, feet, near, far):
    board = across([{"c": [200, 0, 200, 100], "sight": sight, "threshold": {"sight": feet}}])
    assert (target(board, "A", "B")["sight"], target(board, "B", "A")["sight"]) == (near, far)


@pytest.mark.parametrize(
    ("state", "options", "sight"),
    [
        ("hidden", {}, "cover"),
        ("hidden", {"hidden-tokens": False}, "clear"),
        ("dead", {}, "clear"),
        ("dead", {"dead-tokens": True}, "cover"),
    ],
)
def test_hidden_and_dead_tokens_block_by_option_and_are_named(state, options, sight):
    people = [figure("A", 0, 1), figure("Middle", 2, 1, **{state: True}), figure("B", 4, 1)]
    board = board_of(plan(5, 3, figures=people), options=options)
    assert target(board, "A", "B")["sight"] == sight
    assert target(board, "A", "B").get("screened_by") == (["Middle"] if sight == "cover" else None)
    assert ((2, 1) in reach(board, "A")) == (sight == "clear")


def test_both_sides_of_a_large_token_are_engaged_with_it():
    board = board_of(plan(7, 7, figures=[figure("Ogre", 2, 2, base=3), figure("A", 1, 3), figure("B", 5, 3)]))
    for name in "AB":
        assert [target(board, name, "Ogre")[key] for key in ("distance", "band", "engaged")] == [1, "engaged", True]


def test_a_huge_token_still_sees_and_is_seen():
    board = board_of(
        plan(16, 12, [], [figure("Ship", 0, 0, base=10), figure("A", 14, 5)], [patch("obstacle", 12, 0, 1, 4)])
    )
    assert target(board, "Ship", "A")["sight"] == target(board, "A", "Ship")["sight"] == "clear"


def test_maps_can_be_left_out_without_changing_any_target():
    source = plan(9, 5, [[[4.3, 0], [4.3, 3]]], [figure("A", 0, 0), figure("B", 7, 1), figure("C", 5, 4)])
    whole, lean = board_of(source), board_of(source, maps=[])
    assert [entry["targets"] for entry in lean["tokens"]] == [entry["targets"] for entry in whole["tokens"]]
    assert ["sight" in entry for entry in board_of(source, maps=["b"])["tokens"]] == [False, True, False]
