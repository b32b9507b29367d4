"""Moves turn after turn, and routes. An inch is 10 ft, which is two cells."""

import json
import random

import pytest

from tests.cyno.tables import game_of, random_point, random_walls, untidy_loop
from tests.support import board_of, codes, plan, run, saved

ROOM = [[4, 2], [8, 2], [8, 6], [4, 6], [4, 2]]


def table(*legs, walls=(), **ash):
    figure = {"name": "Ash", "at": [1.25, 1.25], "stats": {"speed": 4, "endurance": 2}} | ash
    move = {"figure": "Ash", **legs[0], "then": list(legs[1:])}
    return plan(60, 8, walls, [figure], feet_per_inch=10, moves=[move])


def east(inches, pace="run"):
    return {"pace": pace, "path": [[1.25 + inches, 1.25]]}


def legs_of(*legs, rules="cyno", **more):
    return board_of(table(*legs, **more), rules)["moves"]


def test_each_leg_starts_a_new_turn_with_the_last_ones_facing():
    legs = legs_of(east(1) | {"face": 180}, {"path": [[2.25, 2.25]]}, {"path": [[3.25, 2.25]]})
    assert [(leg["turning"], leg["turns"], leg.get("first_turn", 1)) for leg in legs] == [
        (1, 1, 1),
        (0, 1, 2),
        (1, 1, 3),
    ]
    assert [(leg["cells"][0], leg["cells"][-1]) for leg in legs] == [
        ([2, 2], [4, 2]),
        ([4, 2], [4, 4]),
        ([4, 4], [6, 4]),
    ]


@pytest.mark.parametrize(
    ("legs", "turns", "slowed"),
    [
        ([east(4), east(8), east(12)], [1, 1, 2], [None, None, 3]),
        ([east(4), east(12)], [1, 3], [None, 3]),
        ([east(8), east(10, "walk"), east(18)], [2, 1, 2], [None, None, None]),
        ([east(10), east(18)], [3, 2], [3, None]),
    ],
)
def test_running_turns_in_a_row_count_against_endurance(legs, turns, slowed):
    found = legs_of(*legs)
    assert ([leg["turns"] for leg in found], [leg.get("slowed_from") for leg in found]) == (turns, slowed)


def test_the_summary_and_measure_say_when_endurance_has_slowed_a_runner(tmp_path):
    source = saved(tmp_path / "map.json", table(east(4), east(12)))
    lines = run("convert", source, "--rules", "cyno").stderr
    assert "Ash runs 4 inches in 1 turn.\n" in lines
    assert "Then Ash runs 8 inches in 3 turns, out of endurance and walking from turn 3." in lines
    answer = run("measure", source, "Ash", "13.25in,1.25in", "--rules", "cyno").stdout
    assert "4 turns running (out of endurance, it walks from turn 3)" in answer


def test_a_blocked_leg_is_the_last():
    legs = legs_of(east(1), east(9), east(1), walls=[[[5, 0], [5, 8]]])
    assert [leg["blocked_at"] for leg in legs] == [None, [5, 1.25]]


def test_two_moves_of_one_figure_stay_alternatives():
    source = table(east(8), east(9))
    source["moves"].append({"figure": "Ash", **east(8)})
    last = board_of(source, "cyno")["moves"][-1]
    assert (last["cells"][0], last["turns"], "leg" in last) == ([2, 2], 2, False)


def test_a_leg_that_ends_along_a_wall_does_not_put_the_next_across_it():
    along = {"path": [[4, 2], [4, 4]]}
    assert legs_of(along, {"path": [[6, 4]]}, walls=[ROOM])[-1]["blocked_at"] == [4, 4]
    assert legs_of(along, {"path": [[2, 4]]}, walls=[ROOM])[-1]["blocked_at"] is None


def test_a_route_goes_round_walls_from_wherever_the_path_has_come():
    (leg,) = legs_of({"path": [[2, 4], {"to": [10, 3]}]}, walls=[ROOM], at=[1, 4])
    assert (leg["length"], leg["blocked_at"], leg["cells"][-1]) == (pytest.approx(10.064, abs=0.001), None, [20, 6])


def test_with_no_route_the_move_ends_and_says_so():
    board = board_of(table({"path": [[2.25, 1.25], {"to": [6, 4]}]}, east(9), walls=[ROOM]), "cyno")
    assert [(leg["length"], leg["blocked_at"]) for leg in board["moves"]] == [(1, [2.25, 1.25])]
    assert "move-no-route" in codes(board)


@pytest.mark.parametrize("seed", range(16))
def test_a_route_costs_what_reach_says(seed):
    chance = random.Random(seed)
    walls = untidy_loop(chance, 8, 1)[1] if seed % 4 == 0 else random_walls(chance, 8, 4, [None, 1, 0.5][seed % 3])
    ash = {"name": "Ash", "at": random_point(chance, 8), "facing": chance.randrange(360)}
    goals = [random_point(chance, 8) for _ in range(5)]
    source = plan(8, 8, walls, [ash], moves=[{"figure": "Ash", "path": [{"to": goal}]} for goal in goals])
    game = game_of(source)
    for goal, leg in zip(goals, board_of(source, "cyno", repair=False)["moves"], strict=True):
        route = game.runner(game.battle.creatures[0]).route(tuple(goal))
        assert (leg["blocked_at"] is None) == (route is not None)
        assert leg["cost"] == pytest.approx(route.cost_in if route else 0, abs=0.005)


def test_under_a_grid_game_the_stops_are_that_games():
    first, second = legs_of(east(5), east(6), rules="genesys")
    assert (first["stops"], first["grid"]["turns"], first["turns"]) == ([[6, 2], [10, 2], [12, 2]], 3, 2)
    assert (second["stops"], second["first_turn"]) == ([[14, 2]], 4)


@pytest.mark.parametrize("to", ["board", "inch"])
def test_legs_and_routes_survive_a_round_trip(to, tmp_path):
    source = table(east(2), {"path": [{"to": [9, 4]}, {"curve": [[10, 4], [11, 5]]}], "face": 0}, walls=[ROOM])
    written = run("convert", saved(tmp_path / "map.json", source), "--to", to).stdout
    assert board_of(written)["moves"] == board_of(source)["moves"]


def test_the_notes_take_legs_and_routes(tmp_path):
    source = saved(tmp_path / "map.json", table(east(1), walls=[ROOM]) | {"moves": []})
    saved(tmp_path / "map.notes.yaml", "moves: [{figure: Ash, path: [C9], then: [{path: [{to: S9}], pace: run}]}]")
    legs = json.loads(run("convert", source).stdout)["moves"]
    assert [(leg["pace"], leg["cells"][-1], leg["blocked_at"]) for leg in legs] == [
        ("walk", [2, 8], None),
        ("run", [18, 8], None),
    ]


@pytest.mark.parametrize(
    ("leg", "words"),
    [
        ({"path": [{"too": [1, 1]}]}, "did you mean 'to'"),
        ({"path": [{"to": [1, 1], "curve": [[2, 2]]}]}, "either {curve: [...]} or {to: ...}"),
        ({"pace": "run"}, "'path' is missing"),
        ({"path": [{"to": [1, 1]}] * 201}, "201 `to` routes in its moves, past the limit of 200"),
    ],
)
def test_a_bad_leg_is_explained(leg, words, tmp_path):
    result = run("convert", saved(tmp_path / "map.json", table(east(1), leg)))
    assert result.exit_code == 1 and words in result.stderr
