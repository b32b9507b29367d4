import pytest

from tests.support import board_of, figure, measured, patch, plan, reach, target, token


@pytest.mark.parametrize(("game", "cost"), [("dnd5e", 30), ("pf1e", 45), ("pf2e", 35), ("genesys", 6)])
def test_three_diagonal_steps_into_difficult_ground(game, cost, tmp_path):
    source = plan(4, 4, [], [figure("A", 0, 0)], [patch("difficult", 0, 0, 4, 4)])
    assert (
        measured(tmp_path, source, "A", "3,3", "--via", "1,1", "--via", "2,2", "--rules", game)["path"]["cost"] == cost
    )


def test_greater_difficult_ground_and_the_options():
    source = plan(4, 4, [[[3, 0], [3, 1]]], [figure("A", 0, 0), figure("B", 2, 0)], [patch("greater-difficult", 0, 1)])
    assert reach(board_of(source, "pf2e"), "A")[0, 1] == 15
    assert reach(board_of(source, "dnd5e", options={"alternating-diagonals": True}), "A")[2, 2] == 15
    assert reach(board_of(source, "pf2e", options={"soft-corners": True}), "B")[3, 1] == 5


def test_height_is_given_beside_a_flat_distance():
    found = target(board_of(plan(5, 1, [], [figure("A", 0, 0), figure("B", 4, 0, elevation=20)]), "pf1e"), "A", "B")
    assert (found["distance"], found["height_difference"], found["slant_distance"]) == (20, 20, 30)
    assert "30 ft (20 ft across and 20 ft above)" in found["summary"]


@pytest.mark.parametrize(
    ("game", "by_creature", "by_pillar", "by_wall"),
    [
        ("dnd5e", "half", "half", "total"),
        ("pf1e", "soft", "standard", "total"),
        ("pf2e", "lesser", "standard", "unseen"),
    ],
)
def test_degrees_of_cover(game, by_creature, by_pillar, by_wall):
    pair = [figure("A", 0, 1), figure("B", 4, 1)]
    sources = (
        plan(5, 3, [], [*pair, figure("C", 2, 1)]),
        plan(5, 3, [], pair, [patch("obstacle", 2, 1)]),
        plan(5, 3, [[[2, 0], [2, 3]]], pair),
    )
    found = [target(board_of(source, game), "A", "B") for source in sources]
    assert [(entry["sight"], entry["degree"]) for entry in found] == [
        ("cover", by_creature),
        ("cover", by_pillar),
        ("none", by_wall),
    ]


def test_an_arrow_slit_gives_three_quarters_cover():
    walls = [[[3, 0], [3, 1.45]], {"points": [[3, 1.45], [3, 1.55]], "kind": "window"}, [[3, 1.55], [3, 3]]]
    board = board_of(plan(10, 3, walls, [figure("A", 0, 1), figure("B", 9, 1)]), "dnd5e")
    assert target(board, "A", "B")["degree"] == "three-quarters"


@pytest.mark.parametrize("game", ["dnd5e", "pf1e", "pf2e"])
def test_a_diagonal_neighbour_has_no_cover_from_a_creature_on_the_flank(game):
    board = board_of(plan(4, 4, [], [figure("A", 1, 1), figure("B", 2, 2), figure("C", 2, 1)]), game)
    assert target(board, "A", "B")["sight"] == "clear"


def test_bands_follow_speed_and_a_bare_speed_is_not_theirs():
    people = [
        figure("A", 0, 0, stats={"speed": 1, "dnd5e": {"speed": "15 ft"}}),
        figure("B", 7, 0, stats={"speed_ft": 40}),
    ]
    board = board_of(plan(9, 1, [], people), "dnd5e")
    assert [entry["range"] for entry in board["tokens"]] == [["001122233"], ["111111000"]]
    other = board_of(plan(9, 1, [], people), "pf2e")
    assert other["tokens"][0]["allowance"] == 30
    assert "under pf2e, write speed_ft" in other["warnings"][-1]["message"]


def test_a_reach_weapon_needs_a_line_clear_of_what_stops_movement():
    people = [figure("A", 0, 0, stats={"reach_ft": 10}), figure("B", 2, 2), figure("C", 2, 0), figure("D", 0, 3)]
    board = board_of(plan(4, 4, [{"points": [[1.8, 0], [1.8, 1]], "kind": "window"}], people), "pf2e")
    assert [entry["in_reach"] for entry in board["tokens"][0]["targets"]] == [True, False, False]


@pytest.mark.parametrize(("game", "fights"), [("pf1e", True), ("dnd5e", False), ("pf2e", False)])
def test_pathfinder_1e_neighbours_fight_round_a_corner_with_cover(game, fights):
    people = [figure("A", 0, 1, "friendly"), figure("B", 1, 0, "hostile")]
    board = board_of(plan(3, 3, [], people, [patch("obstacle", 0, 0)]), game)
    for found in (target(board, "A", "B"), target(board, "B", "A")):
        assert (found["engaged"], found["in_reach"]) == (fights, fights)
        assert ("in standard cover behind a corner" in found["summary"]) == fights
    assert (token(board, "A")["sight"][0][1] == "c") == fights


def test_nobody_fights_through_a_wall_or_steps_round_its_corner():
    people = [figure("A", 0, 1, "friendly"), figure("B", 1, 0, "hostile")]
    assert not target(board_of(plan(3, 3, [[[1, 0], [1, 3]]], people), "pf1e"), "A", "B")["engaged"]
    assert reach(board_of(plan(3, 3, [], people[:1], [patch("obstacle", 0, 0)]), "pf1e"), "A")[1, 0] == 10


@pytest.mark.parametrize(("game", "cost"), [("pf1e", 5), ("dnd5e", 10), ("pf2e", 10)])
def test_in_pathfinder_1e_a_diagonal_may_pass_a_pit(game, cost):
    pits = [patch("impassable", 0, 0), patch("impassable", 1, 1)]
    assert reach(board_of(plan(2, 2, [], [figure("A", 0, 1)], pits[:1]), game), "A")[1, 0] == cost
    assert reach(board_of(plan(2, 2, [], [figure("A", 0, 1)], pits), game), "A") == {}


@pytest.mark.parametrize(("game", "cost"), [("dnd5e", 15), ("pf1e", 10), ("pf2e", 10)])
def test_in_5e_a_creatures_space_is_difficult_ground(game, cost):
    people = [figure("A", 0, 0, "friendly"), figure("Ally", 1, 0, "friendly")]
    assert reach(board_of(plan(3, 1, [], people), game), "A") == {(2, 0): cost}
    assert reach(board_of(plan(3, 1, [], people, [patch("difficult", 1, 0)]), game), "A") == {(2, 0): 15}
