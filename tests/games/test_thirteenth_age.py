import pytest

from tests.support import board_of, codes, figure, foundry, measured, patch, plan, reach, target, token

RULES = ("--rules", "13th-age")


def thirteenth(*arguments, **setup):
    return board_of(plan(*arguments), "13th-age", **setup)


def bandits():
    """John has two bandits on his left and one on his right."""
    foes = [
        figure(name, *cell, "hostile") for name, cell in (("Left 1", (1, 1)), ("Left 2", (1, 2)), ("Right", (3, 2)))
    ]
    return plan(7, 5, figures=[figure("John", 2, 2, "friendly"), *foes])


def test_john_takes_minus_two_for_three_foes():
    john = token(board_of(bandits(), "13th-age"), "John")
    assert (john["engaged_with"], john["disengage_modifier"]) == (["Left 1", "Left 2", "Right"], -2)


def test_circling_one_bandit_provokes_only_the_other_two(tmp_path):
    path = measured(tmp_path, bandits(), "John", "4,2", "--via", "3,3", *RULES)["path"]
    assert [attack["name"] for attack in path["opportunity_attacks"]] == ["Left 1", "Left 2"]
    assert path["disengage_modifier"] == -2


def test_walking_round_a_lone_enemy_provokes_nothing(tmp_path):
    source = plan(5, 5, figures=[figure("A", 1, 2, "friendly"), figure("B", 2, 2, "hostile")])
    path = measured(tmp_path, source, "A", "2,3", "--via", "2,1", "--via", "3,2", *RULES)["path"]
    assert (len(path["cells"]), path["opportunity_attacks"]) == (4, [])


def test_a_quick_step_is_five_feet_and_provokes():
    steps = token(thirteenth(4, 1, [], [figure("A", 1, 0, "friendly"), figure("B", 0, 0, "hostile")]), "A")[
        "quick_steps"
    ]
    assert steps == [{"cell": [0, 0], "provokes": []}, {"cell": [2, 0], "provokes": ["B"]}]


def test_the_count_of_diagonals_survives_a_straight_step(tmp_path):
    source = plan(8, 8, figures=[figure("A", 0, 0)])
    assert measured(tmp_path, source, "A", "3,2", "--via", "1,1", "--via", "2,1", *RULES)["path"]["cost"] == 20
    costs = reach(board_of(source, "13th-age"), "A")
    assert (costs[4, 4], (5, 4) in costs) == (30, False)


@pytest.mark.parametrize(
    ("walls", "double_move", "charge_to"),
    [([], True, [18, 1]), ([[[5, 0], [5, 4]]], True, None), ([[[5, 0], [5, 5]]], False, None)],
)
def test_a_double_move_needs_a_path_and_a_charge_a_straight_line(walls, double_move, charge_to):
    found = target(thirteenth(20, 5, walls, [figure("A", 0, 1, "friendly"), figure("B", 19, 1, "hostile")]), "A", "B")
    assert (found["double_move"], found.get("charge_to"), found["reachable"]) == (double_move, charge_to, False)


def test_a_double_move_follows_one_way_walls_and_is_stopped_by_a_full_square():
    board = board_of(
        foundry(20, 1, walls=[{"c": [500, 0, 500, 100], "dir": 1}]), "13th-age", tokens=["A@0,0", "B@19,0"]
    )
    assert (target(board, "A", "B")["double_move"], target(board, "B", "A")["double_move"]) == (True, False)
    crowd = [figure("A", 0, 0), figure("B", 19, 0), figure("C", 9, 0), figure("D", 9, 0)]
    assert not target(thirteenth(20, 1, [], crowd), "A", "B")["double_move"]


def test_a_popped_enemy_is_shunted_if_there_is_room():
    pair = [figure("A", 0, 0, "friendly"), figure("B", 1, 0, "hostile")]
    board = thirteenth(3, 1, [], pair)
    assert (target(board, "A", "B")["popped_to"], target(board, "B", "A")["popped_to"]) == ([[2, 0]], [])


def test_a_group_is_a_twenty_foot_burst_that_walls_stop(tmp_path):
    people = [figure("A", 0, 6, "friendly"), figure("B", 6, 6, "hostile")]
    assert len(measured(tmp_path, plan(14, 14, [], people), "A", "B", "--area", "group", *RULES)["area"]["cells"]) == 44
    people += [figure("Far", 10, 6, "hostile"), figure("Walled", 6, 8, "hostile")]
    area = measured(tmp_path, plan(14, 14, [[[0, 8], [14, 8]]], people), "A", "B", "--area", "group", *RULES)["area"]
    assert [(entry["name"], entry["band"]) for entry in area["caught"]] == [("B", "nearby"), ("Far", "far-away")]


def test_the_three_feats(tmp_path):
    people = [figure("A", 0, 0, stats={"fleet": True, "longshot": "yes", "mobility": True}), figure("B", 9, 0)]
    board = thirteenth(12, 1, [], people)
    assert max(reach(board, "A")) == (8, 0)
    assert (target(board, "A", "B")["band"], target(board, "B", "A")["band"]) == ("nearby", "far-away")
    people[0]["stats"] = {"mobility": True}
    assert measured(tmp_path, plan(12, 1, [], people), "A", "2,0", *RULES)["path"]["movement_left"] == 20


def test_difficult_ground_costs_extra_only_by_option():
    source = (4, 1, [], [figure("A", 0, 0)], [patch("difficult", 1, 0)])
    assert reach(thirteenth(*source), "A")[1, 0] == 5
    assert reach(thirteenth(*source, options={"difficult-terrain": True}), "A")[1, 0] == 10


def test_ten_foot_cells_are_split_and_a_person_stays_one_cell():
    tokens = [{"name": "A", "x": 100, "y": 100}, {"name": "Giant", "x": 200, "y": 200, "width": 2, "height": 2}]
    board = board_of(foundry(4, 4, tokens=tokens, grid={"size": 100, "distance": 10, "units": "feet"}), "13th-age")
    assert board["grid"] == {"columns": 8, "rows": 8, "cell": {"size": 5, "unit": "ft"}}
    assert [(entry["cell"], entry["size"]) for entry in board["tokens"]] == [([3, 3], 1), ([4, 4], 4)]
    assert codes(board) == ["cells-split"]


@pytest.mark.parametrize(
    ("distance", "units", "feet", "warnings"),
    [
        (1.5, "m", 15, []),
        (2, "yd", 15, []),
        (1, "", 15, ["scale-guessed"]),
        (10, "km", 15, ["scale-guessed"]),
        (50, "ft", 150, ["cell-not-a-square"]),
    ],
)
def test_other_cell_lengths(distance, units, feet, warnings):
    scene = foundry(4, 1, grid={"size": 100, "distance": distance, "units": units})
    board = board_of(scene, "13th-age", tokens=["A@0,0", "B@3,0"])
    assert (target(board, "A", "B")["distance"], codes(board)) == (feet, warnings)


def test_a_path_past_one_move_is_a_double_move_of_one_turn(tmp_path):
    source = plan(24, 1, [], [figure("A", 0, 0)], moves=[{"figure": "A", "path": [[22.5, 0.5]]}])
    path = measured(tmp_path, source, "A", "22,0", *RULES)["path"]
    assert (path["cost"], path["turns"], path["action"]) == (110, 1, "double-move")
    (move,) = board_of(source, "13th-age")["moves"]
    assert (move["grid"], move["stops"]) == ({"cost": 110, "turns": 1}, [[22, 0]])


@pytest.mark.parametrize("wall", [[[4, 0], [4, 4]], [[4, 4], [4, 9]]])
def test_a_charge_may_graze_a_walls_end_on_either_hand(wall):
    pit = [patch("impassable", 7, 7), patch("impassable", 7, 5), patch("impassable", 5, 7)]
    people = [figure("A", 0, 0, "friendly"), figure("B", 6, 6, "hostile")]
    assert target(thirteenth(9, 9, [wall], people, pit), "A", "B")["charge_to"] == [5, 5]
