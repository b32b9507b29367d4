"""Terrain, steps, rasterised walls and where tokens stand."""

import pytest

from tests.reference.movement import has_step
from tests.support import board_of, codes, figure, foundry, patch, plan, reach, target, token, uvtt, xy

EAST, WEST = (1, 0), (-1, 0)


def test_a_cell_is_what_lies_at_its_centre():
    areas = [patch("difficult", 0.4, 0, 1.05, 1), patch("impassable", 2.5, 0, 1, 1), patch("difficult", 2, 0, 2, 1)]
    assert board_of(plan(5, 1, areas=areas))["terrain"] == ["~.#~."]


def test_an_open_area_bridges_a_pit_and_its_outline():
    river, bridge = patch("impassable", 2, 0, 1, 3), patch("open", 1.5, 1, 2, 1)
    board = board_of(plan(5, 3, figures=[figure("A", 0, 1)], areas=[river, bridge]))
    assert board["terrain"] == ["..#..", ".....", "..#.."]
    assert reach(board, "A")[4, 1] == 4
    assert token(board, "A")["sight"] == ["....."] * 3


def test_elevation_rounds_halves_up_and_is_absent_when_flat():
    areas = [
        patch("open", 0, 0, elevation=7.5),
        patch("difficult", 1, 0, elevation=-2.5),
        patch("ground", 2, 0, elevation=-5),
    ]
    assert board_of(plan(4, 1, areas=areas))["elevation"] == [[2, 0, -1, 0]]
    assert "elevation" not in board_of(plan(4, 1))


def test_a_self_crossing_area_is_mended_with_a_warning():
    board = board_of(plan(4, 3, areas=[{"kind": "difficult", "points": [[0, 0], [4, 3], [4, 0], [0, 3]]}]))
    assert board["terrain"][1] == "~~~~"
    assert codes(board) == ["area-mended"]


def test_edges_merge_runs_and_keep_kinds():
    walls = [
        [[2.2, 0], [1.9, 2]],
        {"points": [[2, 2], [2, 3]], "kind": "door", "open": True},
        {"points": [[2, 3], [2, 4]], "kind": "window"},
        {"points": [[2, 4], [2, 5]], "kind": "door"},
        [[2.3, 4], [2.3, 5]],
    ]
    assert board_of(plan(4, 5, walls), repair=False)["edges"] == [
        {"a": [2, 0], "b": [2, 2], "kind": "wall"},
        {"a": [2, 2], "b": [2, 3], "kind": "door", "open": True},
        {"a": [2, 3], "b": [2, 4], "kind": "window"},
        {"a": [2, 4], "b": [2, 5], "kind": "wall"},
    ]


def test_a_doorway_half_a_cell_off_the_grid_keeps_one_row():
    board = board_of(plan(4, 3, [[[2, 0], [2, 0.5]], [[2, 1.5], [2, 3]]]), repair=False)
    assert [has_step(board, (1, row), EAST) for row in range(3)] == [True, False, False]


@pytest.mark.parametrize(("direction", "side"), [(1, "left"), (2, "right")])
def test_a_one_way_wall_stops_steps_and_sight_from_one_side(direction, side):
    scene = foundry(4, 1, walls=[{"c": [200, 0, 200, 100], "dir": direction}])
    board = board_of(scene, tokens=["West@0,0", "East@3,0"])
    # Going down the screen, the left hand is to the east.
    assert has_step(board, (1, 0), EAST) == (side == "left") != has_step(board, (2, 0), WEST)
    assert (target(board, "West", "East")["sight"] == "clear") == (side == "left")
    assert (target(board, "East", "West")["sight"] == "clear") == (side == "right")
    assert board["edges"] == [{"a": [2, 0], "b": [2, 1], "kind": "wall", "one_way": side}]


@pytest.mark.parametrize(("game", "cost"), [("dnd5e", 10), ("pf1e", 10), ("13th-age", 5), ("genesys", 1)])
def test_rounding_a_wall_end_costs_the_same_both_ways(game, cost):
    wall = [[2, 0], [2, 2]]
    assert reach(board_of(plan(4, 4, [wall], [figure("A", 1, 1)]), game), "A")[2, 2] == cost
    assert reach(board_of(plan(4, 4, [wall], [figure("A", 2, 2)]), game), "A")[1, 1] == cost


def test_the_rule_set_decides_diagonals_past_impassable_cells():
    one, two = [patch("impassable", 1, 0)], [patch("impassable", 1, 0), patch("impassable", 0, 1)]
    assert reach(board_of(plan(3, 3, [], [figure("A", 0, 0)], one)), "A")[1, 1] == 1
    assert reach(board_of(plan(3, 3, [], [figure("A", 0, 0)], two)), "A") == {}
    assert reach(board_of(plan(3, 3, [], [figure("A", 0, 0)], one), "dnd5e"), "A")[1, 1] == 10


@pytest.mark.parametrize(
    ("at", "cell"),
    [([2.3, 1.5], [1, 1]), ([2.45, 1.5], [2, 1]), ([2.4, 1.5], [2, 1]), ([1, 1], [1, 1]), ([4, 3], [3, 2])],
)
def test_a_token_stays_on_its_own_side_of_a_wall(at, cell):
    board = board_of(plan(4, 3, [[[2.4, 0], [2.4, 3]]], [{"name": "A", "at": at}]), repair=False)
    assert token(board, "A")["cell"] == cell


def test_a_large_token_is_not_laid_across_a_wall():
    ogre = {"name": "Ogre", "at": [2.9, 2], "base": 2}
    assert token(board_of(plan(6, 4, [[[3, 0], [3, 4]]], [ogre])), "Ogre")["cell"] == [1, 1]
    squeezed = board_of(plan(6, 4, [[[2, 0], [2, 4]], [[3, 0], [3, 4]]], [ogre]))
    assert "token-in-wall" in codes(squeezed)


def test_a_large_token_does_not_block_itself_or_pass_a_narrow_door():
    walls = [[[4, 0], [4, 1]], [[4, 2], [4, 4]]]
    costs = reach(board_of(plan(8, 4, walls, [figure("Ogre", 1, 1, base=2)])), "Ogre")
    assert costs[2, 1] == 1
    assert max(column for column, _ in costs) == 2


def test_a_token_off_the_board_is_kept_but_not_annotated():
    board = board_of(plan(4, 4, figures=[figure("A", 1, 1), figure("Lost", 9, 1)]))
    assert [entry["name"] for entry in board["tokens"]] == ["A"]
    assert [entry["name"] for entry in board["scene"]["tokens"]] == ["A", "Lost"]
    assert "token-off-board" in codes(board)


def test_vantage_stands_in_the_room_with_a_door_not_in_the_larger_rock():
    room = [xy((12, 4), (12, 2), (17, 2), (17, 7), (12, 7), (12, 5))]
    board = board_of(uvtt(20, 20, line_of_sight=room, portals=[{"bounds": xy((12, 4), (12, 5))}]), doors="open")
    assert [(entry["name"], entry["cell"], entry["synthetic"]) for entry in board["tokens"]] == [
        ("Vantage", [14, 4], True)
    ]
    assert board["scene"]["tokens"] == []


def test_vantage_prefers_a_room_to_a_longer_corridor_through_rock():
    areas = [patch("obstacle", 0, 0, 30, 8), patch("open", 1, 1, 28, 1), patch("open", 4, 3, 3, 3)]
    assert board_of(plan(30, 8, areas=areas))["tokens"][0]["cell"] == [5, 4]


def test_nobody_sees_round_a_wall_that_ends_at_the_edge_of_a_fractional_map():
    scene = foundry(4, 4, walls=[{"c": [0, 200, 360, 200]}]) | {"width": 360}
    board = board_of(scene, tokens=["A@3,1", "B@3,2"], repair=False)
    assert (board["grid"]["columns"], target(board, "A", "B")["sight"]) == (4, "none")
