"""Reach and routes. An inch of these plans is a cell of 5 ft, so a cell costs half of one of Cyno's inches."""

import math

import pytest

from tests.cyno.tables import game_of, reach_of
from tests.support import board_of, figure, foundry, patch, plan, reach, target, token

WALL = [[4, 0], [4, 4]]


def route_of(table, goal, through=(), **options):
    game = game_of(table, **options)
    return game.runner(game.battle.creatures[0]).route(goal, through)


def test_a_figure_of_speed_12_runs_12_inches_and_walks_6():
    others = [figure(name, column, 0) for name, column in (("Near", 12), ("Far", 24), ("Away", 25))]
    board = board_of(plan(30, 1, figures=[figure("Ash", 0, 0), *others]), "cyno")
    assert max(reach(board, "Ash").items()) == ((24, 0), 12)
    assert [target(board, "Ash", name)["band"] for name in ("Near", "Far", "Away")] == ["walk", "run", "beyond"]
    assert token(board, "Ash")["range"] == ["0" * 13 + "1" * 12 + "2" * 5]


def test_distance_is_between_where_figures_stand_not_between_their_cells():
    figures = [{"name": "Ash", "at": [0.9, 0.1]}, {"name": "Bree", "at": [3.9, 4.1], "base": 2}]
    assert target(board_of(plan(6, 6, figures=figures), "cyno"), "Ash", "Bree")["distance"] == 2.5


@pytest.mark.parametrize(("whole", "costs"), [(False, [0, 0.5, 1, 1.5, 2]), (True, [0, 0, 1, 1, 2])])
def test_the_turn_from_the_facing_counts(whole, costs):
    found = reach_of(game_of(plan(3, 3, figures=[figure("Ash", 1, 1, facing=0)]), **{"whole-right-angles": whole}))
    turning = [found[cell] - math.dist(cell, (1, 1)) / 2 for cell in [(1, 0), (2, 0), (2, 1), (2, 2), (1, 2)]]
    assert turning == pytest.approx(costs, abs=0.001)


def test_a_house_rule_can_change_the_price_of_turning(tmp_path):
    rules = tmp_path / "slow.toml"
    rules.write_text('name = "slow"\nextends = "cyno"\n[inch_moves]\nright_angle_inches = 3\n')
    board = board_of(plan(3, 3, figures=[figure("Ash", 1, 1, facing=0)]), rules)
    assert reach(board, "Ash")[2, 1] == 3.5


@pytest.mark.parametrize(("whole", "turning"), [(False, 1.82), (True, 1)])
def test_a_bend_round_a_walls_end_is_one_turn(whole, turning):
    route = route_of(plan(8, 6, [WALL], [figure("Ash", 3, 0)]), (4.5, 0.5), **{"whole-right-angles": whole})
    assert route.points == ((3.5, 0.5), (4, 4), (4.5, 0.5))
    assert (route.length_in, route.turning_in) == pytest.approx((math.hypot(0.5, 3.5), turning), abs=0.001)


def test_the_longer_way_round_wins_when_the_figure_faces_it():
    def bend(facing):
        return route_of(plan(9, 9, [[[4, 2], [4, 7.5]]], [figure("Ash", 3, 4, facing=facing)]), (4.5, 4.5)).points[1]

    assert (bend(0), bend(180)) == ((4, 2), (4, 7.5))


@pytest.mark.parametrize(
    "walls",
    [
        [[[4, 0], [4, 6]]],  # from rim to rim
        [[[4, 0.00001], [4, 5.99999]]],
        [[[4, 0], [4, 2.5]], [[4, 2.5], [4, 6]]],  # end to end
        [[[4, 0], [4, 2.49995]], [[4, 2.50005], [4, 6]]],
        [[[4, 0], [4, 3]], [[3, 3], [5, 3]], [[4.5, 3.00001], [4.5, 6]]],  # T-joins
        [[[3, 0], [5, 4]], [[5, 2], [3, 6]]],  # crossing
    ],
)
def test_reach_does_not_pass_where_walls_touch(walls):
    assert max(column for column, _ in reach_of(game_of(plan(8, 6, walls, [figure("Ash", 1, 2)])))) <= 4


def test_reach_passes_a_slit_too_narrow_for_a_step():
    assert (7, 5) in reach_of(game_of(plan(8, 6, [[[4, 0], [4, 3]], [[4, 3.002], [4, 6]]], [figure("Ash", 1, 2)])))


def test_reach_does_not_squeeze_between_obstacles_that_touch_at_a_corner():
    areas = [patch("obstacle", 1, 0), patch("impassable", 0, 1)]
    assert reach_of(game_of(plan(3, 3, figures=[figure("Ash", 0, 0)], areas=areas))) == {}


def test_friends_and_difficult_ground_do_not_hinder():
    table = plan(5, 1, figures=[figure("Ash", 0, 0, "friendly"), figure("Bree", 2, 0, "friendly")])
    found = reach_of(game_of(table | {"areas": [patch("difficult", 1, 0, 3)]}))
    assert found == pytest.approx({(1, 0): 0.5, (2, 0): 1, (3, 0): 1.5, (4, 0): 2})


def test_a_large_figure_reaches_only_blocks_with_room_for_it():
    found = reach_of(game_of(plan(6, 2, [[[4, 0], [4, 0.8]]], [figure("Ogre", 0, 0, base=2)])))
    assert found == pytest.approx({(1, 0): 0.5, (2, 0): 1, (4, 0): 2})


def test_a_figure_on_a_walls_end_may_set_off_down_either_side():
    found = reach_of(game_of(plan(8, 6, [WALL], [{"name": "Ash", "at": [4, 4], "facing": 0}])))
    assert found[3, 0] == pytest.approx(found[4, 0], abs=0.001)


def test_a_centre_on_a_walls_end_costs_no_extra_turn():
    found = reach_of(game_of(plan(8, 6, [[[4.5, 0], [4.5, 3.5]]], [figure("Ash", 3, 0)])))
    assert found[4, 3] == pytest.approx(math.hypot(1, 3) / 2, abs=0.001)


def one_way_doorway(row):
    """A wall across a Foundry scene, whose eastern part stops only those to the north of it."""
    walls = [{"c": [0, 200, 300, 200]}, {"c": [300, 200, 400, 200], "dir": 1}]
    return foundry(walls=walls, tokens=[{"name": "Ash", "x": 0, "y": row * 100, "rotation": 270}])


def test_a_one_way_wall_is_passed_from_one_side_only():
    assert {row for _, row in reach_of(game_of(one_way_doorway(1)))} == {0, 1}
    assert route_of(one_way_doorway(2), (0.5, 1.5)).points == ((0.5, 2.5), (3, 2), (0.5, 1.5))


@pytest.mark.parametrize("ends", [[0, 200, 300, 200, 1], [300, 200, 0, 200, 2]])
def test_a_string_bends_round_the_free_end_of_a_one_way_wall(ends):
    scene = foundry(walls=[{"c": ends[:4], "dir": ends[4]}], tokens=[{"name": "Ash", "x": 0, "y": 100}])
    assert route_of(scene, (0.5, 2.5)).points == ((0.5, 1.5), (3, 2), (0.5, 2.5))


def test_a_route_has_no_limit_and_counts_its_turns():
    ash = figure("Ash", 0, 0, stats={"speed": 12, "endurance": 2})
    route = route_of(plan(80, 1, figures=[ash]), (72.5, 0.5))
    assert (route.cost_in, route.turns("run"), route.turns("walk")) == (36, 4, 6)


def test_a_route_pays_for_the_turn_at_a_point_on_the_way():
    route = route_of(plan(9, 9, figures=[figure("Ash", 0, 0)]), (4.5, 6.5), through=[(4.5, 0.5)])
    assert route[:3] == (((0.5, 0.5), (4.5, 0.5), (4.5, 6.5)), 5, 1)


def test_the_way_to_a_point_is_chosen_with_the_turn_there_in_mind():
    table = plan(9, 12, [[[4, 2], [4, 7.5]]], [figure("Ash", 3, 4)])
    assert route_of(table, (4.5, 0.5), through=[(4.5, 4.5)]).points[1] == (4, 7.5)


def test_there_is_no_route_into_a_closed_room():
    assert route_of(plan(8, 4, [WALL], [figure("Ash", 0, 0)]), (6.5, 0.5)) is None
    assert route_of(one_way_doorway(1), (0.5, 3.5)) is None


def test_a_route_to_where_the_figure_stands_is_free():
    route = route_of(plan(3, 3, figures=[figure("Ash", 1, 1, facing=0)]), (1.5, 1.5), through=[(1.5, 1.5)])
    assert (route.points, route.cost_in, route.turns("walk")) == (((1.5, 1.5),), 0, 0)


def test_a_house_rule_can_let_figures_fly_over_pits(tmp_path):
    rules = tmp_path / "wings.toml"
    rules.write_text('name = "wings"\nextends = "cyno"\n[movement]\nflies = true\n')
    table = plan(5, 1, figures=[figure("Ash", 0, 0)], areas=[patch("impassable", 1, 0), patch("obstacle", 3, 0)])
    assert reach(board_of(table, rules), "Ash") == {(1, 0): 0.5, (2, 0): 1}
