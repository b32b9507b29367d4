"""Bases, vaults and doors. An inch of these plans is a cell of 5 ft, so a cell costs half of one of Cyno's inches."""

import math

import pytest
import shapely

from converter import Encounter, read
from converter.model.board import COVER
from tests.cyno.tables import game_of, reach_of
from tests.support import FAULTS, figure, patch, plan, scene_of

ASH = figure("Ash", 0, 1, "friendly")
FENCE = {"points": [[3, 0], [3, 3]], "cover": True}


def orc(column, row=1, **more):
    return figure("Orc", column, row, "hostile", **more)


def measured(table, target="Orc", rules="cyno", **more):
    return Encounter(scene_of(table), rules).measure("Ash", target, **more)


def house_rules(folder, text):
    (folder / "house.toml").write_text(f'name = "house"\nextends = "cyno"\n{text}\n')
    return folder / "house.toml"


def wall_with_a_door(x, rows=3, row=1, **door):
    door = {"points": [[x, row], [x, row + 1]], "kind": "door"} | door
    return [[[x, 0], [x, row]], door, [[x, row + 1], [x, rows]]]


# Bases


def test_the_way_to_the_ogre_goes_round_the_orc_and_ends_where_the_bases_touch():
    answer = Encounter(read(FAULTS / "cyno.yaml"), "cyno").measure("Ash", "Ogre")
    line = shapely.LineString(answer["path"]["points"])
    assert line.distance(shapely.Point(16.5, 4.5)) == pytest.approx(1, abs=0.02)
    assert math.dist(line.coords[-1], (20.5, 4.5)) == pytest.approx(1.5, abs=0.001)
    assert 7.25 < answer["path"]["cost"] < 7.7
    assert (answer["sight"], answer["verdict"]) == ("clear", "Ash can get to Ogre this turn, running.")


def test_a_way_in_the_open_is_straight_at_the_figure():
    answer = measured(plan(9, 9, figures=[figure("Ash", 0, 0, "friendly"), orc(3, 4)]))
    assert (answer["path"]["points"], answer["path"]["cost"]) == ([[0.5, 0.5], [2.9, 3.7]], 2)
    assert answer["verdict"] == "Ash can get to Orc this turn, walking."


def test_bases_that_touch_need_no_move_whichever_way_the_figure_faces():
    path = measured(plan(3, 3, figures=[ASH | {"facing": 270}, orc(1)]))["path"]
    assert (path["cost"], path["turns"], path["moves"]) == (0, 0, 0)


def test_bases_do_not_touch_through_a_wall():
    path = measured(plan(3, 4, [[[1, 0], [1, 3]]], [ASH, orc(1)]))["path"]
    assert path["points"][1] == [1, 3]


@pytest.mark.parametrize(
    ("others", "stats", "is_reached"),
    [
        ([orc(5)], {"speed": 2}, True),
        ([orc(5, 2)], {"speed": 2}, False),  # though a cell next to it is in reach
        ([orc(5)], {"speed": 3, "endurance": 0}, False),
        ([orc(5), figure("Wolf", 4, 0, "hostile", base=3)], {"speed": 2}, True),
        ([orc(5, elevation=15)], {"speed": 12}, False),
    ],
)
def test_a_figure_is_reachable_when_the_way_to_it_takes_one_turn(others, stats, is_reached):
    answer = measured(plan(8, 3, figures=[ASH | {"stats": stats}, *others]))
    assert (answer["reachable"], "this turn" in answer["verdict"]) == (is_reached, is_reached)


def test_a_giant_gets_to_a_figure_in_a_nook():
    walls = [[[6, 0], [6, 5]], [[7, 0], [7, 6], [5, 6], [5, 4]]]
    table = plan(8, 8, walls, [figure("Ash", 0, 0, "friendly", base=4), orc(6, 0)])
    assert measured(table)["path"]["points"][-1][0] > 6


@pytest.mark.parametrize(
    ("other", "farthest"),
    [({}, 2), ({"side": "friendly"}, 5), ({"side": "neutral"}, 5), ({"dead": True}, 5), ({"elevation": 10}, 5)],
)
def test_only_an_enemy_who_stands_in_a_corridor_blocks_it(other, farthest):
    table = plan(6, 1, figures=[figure("Ash", 0, 0, "friendly"), orc(3, 0) | other])
    assert max(reach_of(game_of(table))) == (farthest, 0)


@pytest.mark.parametrize(("passes", "farthest"), [("anybody", 5), ("nobody", 1)])
def test_a_house_rule_says_whose_bases_block(tmp_path, passes, farthest):
    table = plan(6, 1, figures=[figure("Ash", 0, 0, "friendly"), figure("Bree", 2, 0, "friendly"), orc(3, 0)])
    assert max(reach_of(game_of(table, house_rules(tmp_path, f'[movement]\npasses = "{passes}"')))) == (farthest, 0)


@pytest.mark.parametrize(("apart", "cost"), [(2, 2.5), (1.9, None)])
def test_a_figure_gets_between_two_enemies_only_if_its_base_does(apart, cost):
    enemies = [{"name": f"Orc {y}", "at": [3.5, 1.5 + y * apart / 2], "side": "hostile"} for y in (-1, 1)]
    assert reach_of(game_of(plan(6, 3, figures=[ASH, *enemies]))).get((5, 1)) == pytest.approx(cost)


@pytest.mark.parametrize("free", [0, 30, 120])
def test_a_figure_fits_the_last_free_hex_beside_an_enemy(free):
    turns = (math.radians(free + 60 * side) for side in range(1, 6))
    guards = [orc(5 + math.cos(turn), 5 + math.sin(turn)) | {"name": f"Guard {turn}"} for turn in turns]
    path = measured(plan(11, 11, figures=[ASH, orc(5, 5), *guards]))["path"]
    slot = 5.5 + math.cos(math.radians(free)), 5.5 + math.sin(math.radians(free))
    assert path["points"][-1] == pytest.approx(slot, abs=0.01)


def test_a_rider_is_not_kept_out_of_reach_by_his_mount():
    table = plan(9, 3, figures=[ASH, orc(6), figure("Wyvern", 5, 0, "hostile", base=3)])
    assert measured(table)["path"]["cost"] == 2.5


def test_an_enemy_behind_a_wall_is_in_nobodys_way():
    table = plan(9, 3, [[[0, 1], [9, 1]]], [figure("Ash", 0, 0, "friendly"), {**orc(4), "at": [4.5, 1.1]}])
    assert reach_of(game_of(table))[8, 0] == pytest.approx(4)


def test_an_enemy_in_a_doorway_blocks_it():
    table = plan(6, 3, wall_with_a_door(3, open=True), [ASH, orc(3)])
    assert max(column for column, _ in reach_of(game_of(table))) == 2


@pytest.mark.parametrize("at", [[0.9, 1.6], [0.5, 1.5]])
def test_a_figure_whose_base_overlaps_an_enemys_can_still_leave(at):
    assert (5, 1) in reach_of(game_of(plan(6, 3, figures=[ASH, {**orc(0), "at": at}])))


def test_a_way_by_a_point_behind_the_target_goes_round_it():
    path = measured(plan(8, 3, figures=[ASH, orc(3)]), via=[(6, 1)])["path"]
    assert shapely.LineString(path["points"]).distance(shapely.Point(3.5, 1.5)) > 0.95
    assert path["points"][-2:] == [[6.5, 1.5], [4.5, 1.5]]


def test_only_a_flier_gets_to_a_figure_overhead():
    table = plan(5, 3, figures=[ASH, orc(4, elevation=25)])
    assert measured(table)["path"] is None
    path = measured(table | {"figures": [ASH | {"stats": {"flying": True}}, orc(4, elevation=25)]})["path"]
    assert (path["cost"], path["flight"]) == (3.5, 2)


# Vaults


@pytest.mark.parametrize(("height", "cost"), [(3, 3.1), (5, 3.5), (5.5, None)])
def test_a_wall_of_up_to_5_ft_is_vaulted_for_its_height_up_and_down(height, cost):
    table = plan(6, 3, [FENCE | {"height": height}], [ASH])
    assert reach_of(game_of(table)).get((5, 1)) == pytest.approx(cost)


def test_a_way_lists_its_vaults_and_pays_once_where_two_walls_join_or_overlap():
    halves = [FENCE | {"points": points} for points in ([[3, 0], [3, 1.5]], [[3, 1.5], [3, 3]], [[3, 3], [3, 1]])]
    path = measured(plan(7, 3, halves, [ASH, orc(6)]))["path"]
    assert (path["cost"], path["climbing"]) == (3.1, 0.6)
    assert path["vaults"] == [{"cell": [3, 1], "kind": "low-wall", "height": 3}]


def test_a_route_goes_round_a_low_wall_where_that_is_cheaper():
    path = measured(plan(7, 3, [FENCE | {"points": [[3, 0], [3, 1.7]]}], [ASH]), (6, 1))["path"]
    assert (path["points"][1], "vaults" in path) == ([3, 1.7], False)


def test_a_crate_is_one_vault_and_no_place_to_stop():
    table = plan(6, 3, figures=[ASH], areas=[patch("obstacle", 2, -1, 2, 5, cover=True)])
    path = measured(table, (5, 1))["path"]
    assert (path["cost"], path["vaults"]) == (3.1, [{"cell": [2, 1], "kind": "low-obstacle", "height": 3}])
    assert {column for column, _ in reach_of(game_of(table))} == {0, 1, 4, 5}
    assert measured(table, (3, 1))["path"] is None


@pytest.mark.parametrize(
    ("rule", "flying", "height", "cost"),
    [
        ("vault_ft = 0", False, 3, None),
        ("vault_ft = 10", False, 10, 4.5),
        ("vault = { times = 2, plus = 1 }", False, 3, 4.2),
        ("", True, 20, 6.5),
        ("flying_up = 2", True, 20, 8.5),
    ],
)
def test_a_flier_crosses_any_top_and_a_house_rule_changes_each_price(tmp_path, rule, flying, height, cost):
    table = plan(6, 3, [FENCE | {"height": height}], [ASH | {"stats": {"flying": flying}}])
    assert reach_of(game_of(table, house_rules(tmp_path, f"[movement]\n{rule}"))).get((5, 1)) == pytest.approx(cost)


def test_neighbours_across_a_low_wall_are_engaged_and_in_cover():
    fight = Encounter(read(FAULTS / "lowwall.yaml"), "cyno")
    for answer in (fight.measure("Ash", "Orc"), fight.measure("Orc", "Ash")):
        assert (answer["engaged"], answer["sight"], answer["path"]["cost"]) == (True, "cover", 0)
        assert [one["kind"] for one in answer["in_the_way"]] == ["low-wall"]


def test_the_sight_map_has_cover_only_on_the_neighbours_across_a_low_wall():
    game = game_of(plan(6, 3, [FENCE], [figure("Ash", 2, 1)]))
    assert list(zip(*(game.view(game.battle.creatures[0], True).map == COVER).nonzero(), strict=True)) == [
        (row, 3) for row in range(3)
    ]


# Doors


def test_a_way_opens_a_door_for_nothing_but_reach_does_not():
    table = plan(7, 3, wall_with_a_door(3), [ASH, orc(6)])
    answer = measured(table)
    assert answer["path"]["doors"] == [{"cell": [2, 1], "a": [3, 1], "b": [3, 2], "cost": "nothing"}]
    assert (answer["path"]["cost"], answer["path"]["moves"], answer["clear_shot"]["cell"]) == (2.5, 1, [3, 1])
    assert max(column for column, _ in reach_of(game_of(table))) == 2


def test_a_door_between_two_bases_is_opened():
    path = measured(plan(3, 3, wall_with_a_door(1), [ASH, orc(1)]))["path"]
    assert (path["cost"], path["moves"], [door["cell"] for door in path["doors"]]) == (0, 1, [[0, 1]])


def test_the_door_is_named_though_the_string_passes_a_hairline_gap_beside_it():
    walls = wall_with_a_door(3, points=[[3, 1.03], [3, 2]])
    path = measured(plan(7, 3, walls, [figure("Ash", 0, 0)]), (6, 0))["path"]
    assert [(door["a"], door["b"]) for door in path["doors"]] == [([3, 1.03], [3, 2])]


@pytest.mark.parametrize(("door", "kind"), [({"locked": True}, "locked"), ({"kind": "secret-door"}, "secret")])
def test_the_fewest_latched_doors_in_the_way_are_named(door, kind):
    second = [[[3, 3], [4, 3], [4, 1]], {"points": [[4, 1], [4, 0]], "kind": "door", "locked": True}]
    doors = [{"points": points, "kind": "door"} | door for points in ([[3, 0], [3, 1]], [[3, 7], [3, 8]])]
    answer = measured(plan(7, 8, [*doors, [[3, 1], [3, 7]], *second], [ASH, orc(6)]))
    assert (answer["path"], [(one["kind"], one["a"]) for one in answer["barred_by"]]) == (None, [(kind, [3, 7])])


@pytest.mark.parametrize(
    ("rule", "turns"), [("", 1), ("free_each_turn = 2", 1), ("free_each_turn = 1", 2), ("moves = 1", 5)]
)
def test_a_house_rule_gives_doors_a_price(tmp_path, rule, turns):
    table = plan(9, 3, wall_with_a_door(3) + wall_with_a_door(5), [ASH, orc(8)])
    path = measured(table, rules=house_rules(tmp_path, f"[doors]\n{rule}"))["path"]
    assert (path["cost"], path["turns"], path["moves"]) == (3.5, turns, 1 if turns == 1 else None)


def test_a_door_that_costs_time_is_gone_round(tmp_path):
    table = plan(7, 6, wall_with_a_door(3, rows=5), [ASH, orc(6)])
    assert "doors" in measured(table)["path"]
    assert "doors" not in measured(table, rules=house_rules(tmp_path, "[doors]\nmoves = 1"))["path"]


@pytest.mark.parametrize("rule", ["", "free_each_turn = 1", 'moves = 1\n[turn]\nmoves = ["one", "two", "three"]'])
def test_the_whole_turn_is_the_cells_whose_way_fits_in_one(tmp_path, rule):
    walls = [*wall_with_a_door(2, 4, 2), *wall_with_a_door(4, 4), FENCE | {"points": [[0, 1], [8, 1]]}]
    figures = [figure("Ash", 0, 0, "friendly", stats={"speed": 5 - 2 * ("turn]" in rule)}), orc(3, 3)]
    fight = Encounter(scene_of(plan(8, 4, walls, figures)), house_rules(tmp_path, f"[doors]\n{rule}"))
    game = fight.layers.answers(fight.scene).game
    ash, runner = game.battle.creatures[0], game.runner(game.battle.creatures[0])
    routes = {cell: runner.route(game.grid.centre(game.grid.cell_of(cell))) for cell in range(1, 32)}
    fitting = [cell for cell, route in routes.items() if route and route.turns("run", runner.most_moves) == 1]
    assert game.whole_turns(ash)[""].tolist() == fitting
    assert len(game.reach(ash)[0]) < len(fitting) < 30
