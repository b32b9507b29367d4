"""--cell, --scale, --doors, --token and --players."""

import json

import pytest

from tests.support import FIXTURES, board_of, figure, foundry, plan, run, saved, token


@pytest.mark.parametrize(
    ("cell", "columns", "size", "unit"),
    [
        ("10ft", 4, 10, "ft"),
        ("2,5 Feet", 16, 2.5, "ft"),
        ("1.5m", 8, 1.5, "m"),
        ("1in", 4, 10, "ft"),
        ("50px", 16, 2.5, "ft"),
        ("1m", 12, 1, "m"),
    ],
)
def test_another_cell_size_keeps_the_map(cell, columns, size, unit):
    board = board_of(foundry(8, 8, walls=[{"c": [400, 0, 400, 800]}]), cell=cell)
    assert board["grid"] == {"columns": columns, "rows": columns, "cell": {"size": size, "unit": unit}}
    assert board["edges"] == [{"a": [columns // 2, 0], "b": [columns // 2, columns], "kind": "wall"}]


def test_scale_renames_the_cells_and_a_chosen_cell_is_not_split():
    assert board_of(foundry(), scale="3m")["grid"] == {"columns": 4, "rows": 4, "cell": {"size": 3, "unit": "m"}}
    assert board_of(foundry(), "dnd5e", scale="10ft")["grid"]["columns"] == 8
    assert board_of(foundry(), "dnd5e", cell="10ft")["grid"]["columns"] == 2


def test_doors_open_and_shut_together():
    source = foundry(
        walls=[{"c": [100, 0, 100, 100], "door": 1, "ds": 1}, {"c": [200, 0, 200, 100], "door": 2, "ds": 2}]
    )
    states = [
        [edge.get("open", False) for edge in board_of(source, doors=doors)["edges"]]
        for doors in ("as-saved", "open", "closed")
    ]
    assert states == [[True, False], [True, True], [False, False]]


def test_a_token_is_added_or_moved():
    board = board_of(plan(8, 8, [], [figure("Ogre", 0, 0, "hostile", 2)]), tokens=["ogre@f7", "A@B@1,2:Friendly"])
    assert [(one["name"], one["cell"], one["side"]) for one in board["tokens"]] == [
        ("Ogre", [5, 6], "hostile"),
        ("A@B", [1, 2], "friendly"),
    ]
    assert token(board, "Ogre")["size"] == 2


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        (["--cell", "1,5"], 2, "needs a size above 0 and a unit"),
        (["--cell", "1,500m"], 2, "decimals or thousands"),
        (["--cell", "70px"], 1, "no pixels"),
        (["--cell", "0.01ft"], 1, "past the limit"),
        (["--token", "Ash"], 2, "NAME@CELL"),
        (["--token", "Ash@A1:evil"], 2, "choose from friendly, hostile, neutral"),
        (["--token", "Ash@ZZ99"], 1, "off the board, which runs from A1 (0,0) to AJ24 (35,23)"),
        (["--rules", "genesis"], 2, "did you mean 'genesys'"),
        (["--option", "second-move=1"], 2, "second-manoeuvre"),
        (["--option", "elevation=maybe"], 2, "choose from true, false"),
        (["--to", "tabletop"], 2, "choose from board, foundry"),
        (["--from", "foundy"], 2, "did you mean 'foundry'"),
    ],
)
def test_a_wrong_flag_gets_one_sentence(flags, status, words):
    result = run("convert", FIXTURES / "ford.yaml", *flags)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert words in result.stderr


def test_players_get_the_board_of_a_map_that_never_had_the_secret(tmp_path):
    walls = [[[3, 0], [3, 1]], {"points": [[3, 2], [3, 1]], "kind": "secret-door"}, [[3, 2], [3, 4]]]
    people = [figure("Spy", 1, 1, hidden=True), figure("A", 0, 1), figure("B", 2, 1)]
    secret = plan(6, 4, walls, people, moves=[{"figure": "Spy", "path": [[1, 3]]}], name="Map")
    plain = plan(6, 4, [[[3, 0], [3, 4]]], people[1:], name="Map")
    first, second = (
        run("convert", saved(tmp_path / "map.json", source), "--players", "--doors", "open")
        for source in (secret, plain)
    )
    assert first.stdout == second.stdout
    assert [one["name"] for one in json.loads(first.stdout)["tokens"]] == ["A", "B"]


@pytest.mark.parametrize(
    ("pieces", "fields"),
    [
        ([[300, 0, 300, 200], [300, 200, 300, 300], [300, 300, 300, 600]], {"sight": 10}),
        ([[300, 0, 300, 200], [300, 300, 300, 200], [300, 300, 300, 600]], {"dir": 1}),
        ([[300, 0, 300, 600], [300, 200, 300, 300]], {}),
        ([[300, 0, 300, 198], [300, 200, 300, 300], [300, 303, 300, 600]], {}),
        ([[100, 0, 233, 200], [233, 200, 299, 300], [299, 300, 500, 600]], {}),
    ],
)
def test_no_seam_marks_a_secret_door_for_players(pieces, fields):
    walls = [{"c": ends, "door": 2} if number == 1 else {"c": ends} | fields for number, ends in enumerate(pieces)]
    ends = [*pieces[0][:2], *max(pieces, key=lambda piece: piece[3])[2:]]
    boards = [board_of(foundry(6, 6, walls=some), players=True) for some in (walls, [{"c": ends} | fields])]
    assert boards[0] == boards[1]


def test_joining_a_secret_door_opens_no_gap_at_a_third_wall():
    pieces = [[100, 0, 233, 200], [233, 200, 299, 300], [299, 300, 500, 600], [233, 200, 0, 200]]
    walls = [{"c": ends, "door": 2 * (number == 1)} for number, ends in enumerate(pieces)]
    shown = board_of(foundry(6, 6, walls=walls), players=True)["scene"]["walls"]
    assert [[2.33, 2] in (wall["a"], wall["b"]) for wall in shown] == [True] * 3


@pytest.mark.parametrize(
    ("units", "distance", "sight", "feet"), [("", 1, 6, 60), ("", 1, 5000, 10_000), ("ft", 5, 30, 30)]
)
def test_sight_in_a_unit_of_no_length_keeps_its_cells_when_the_scale_is_given(units, distance, sight, feet):
    grid = {"type": 1, "size": 100, "distance": distance, "units": units}
    source = foundry(grid=grid, tokens=[{"name": "Ash", "sight": {"enabled": True, "range": sight}}])
    assert board_of(source, scale="10ft")["scene"]["tokens"][0]["stats"] == {"darkvision": feet}
