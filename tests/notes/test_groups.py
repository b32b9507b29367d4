"""Several tokens from one entry of the notes, and one token from several of a name."""

import json

import pytest

from tests.support import codes, figure, patch, plan, run, saved, token

ROOM = [[0, 3], [3, 3], [3, 0]]
GOBLINS = [figure("Goblin", 0, 0), figure("Goblin", 4, 4, base=2), figure("Ash", 8, 8)]


def converted(folder, source, notes, *flags):
    saved(folder / "map.notes.yaml", notes)
    return run("convert", saved(folder / "map.json", source), *flags)


def board(folder, source, notes, *flags):
    return json.loads(converted(folder, source, notes, *flags).stdout)


def cells(board):
    return {one["name"]: tuple(one["cell"]) for one in board["tokens"]}


def test_a_group_stands_round_its_cell_clear_of_walls_pits_and_other_tokens(tmp_path):
    source = plan(9, 9, figures=[figure("Ash", 1, 1)], areas=[patch("impassable", 0, 0)])
    notes = f"""tokens:
  Skeleton: {{count: 6, at: C3, side: hostile, stats: {{agility: 4}}}}
  Bree: {{at: C2}}
walls: [{{points: {ROOM}}}]"""
    result = board(tmp_path, source, notes)
    group = [token(result, f"Skeleton {number}") for number in range(1, 7)]
    assert group[0]["cell"] == [2, 2]
    assert {tuple(one["cell"]) for one in group} == {(1, 0), (2, 0), (0, 1), (0, 2), (1, 2), (2, 2)}
    assert {(one["side"], one["allowance"]) for one in group} == {("hostile", group[0]["allowance"])}


@pytest.mark.parametrize("flags", [(), ("--grid", "hex-rows"), ("--cell", "2.5ft")])
def test_large_members_do_not_overlap_on_any_grid(flags, tmp_path):
    result = board(tmp_path, plan(12, 12), "tokens: {Troll: {count: 4, at: E5, size: 2}}", *flags)
    assert min(one["distance"] for troll in result["tokens"] for one in troll["targets"]) >= 1


def test_a_member_is_changed_alone(tmp_path):
    notes = "tokens:\n  Rat: {count: 4, at: E5}\n"
    before = cells(board(tmp_path, plan(9, 9), notes))
    after = cells(board(tmp_path, plan(9, 9), notes + "  Rat 2: {at: A1}\n  Rat 3: {remove: true}"))
    assert after == {"Rat 1": before["Rat 1"], "Rat 2": (0, 0), "Rat 4": before["Rat 4"]}


def test_a_board_read_again_with_its_notes_gains_no_more(tmp_path):
    first = board(tmp_path, plan(9, 9), notes := "tokens: {Rat: {count: 3, at: E5}}")
    assert cells(board(tmp_path, first, notes)) == cells(first)


def test_a_group_with_no_room_is_warned_of(tmp_path):
    assert (
        "room for only 9 of a group of 12"
        in converted(tmp_path, plan(9, 9, [ROOM]), "tokens: {Rat: {count: 12, at: A1}}").stderr
    )


@pytest.mark.parametrize(("name", "is_warned"), [("4 skeletons", True), ("skeletons x4", True), ("Room 4", False)])
def test_a_number_in_a_name_is_pointed_to_count(name, is_warned, tmp_path):
    result = converted(tmp_path, plan(9, 9), f"tokens: {{{name}: {{at: A1}}}}")
    assert ("`skeletons: {count: 4, at: ...}`" in result.stderr, list(cells(json.loads(result.stdout)))) == (
        is_warned,
        [name],
    )


@pytest.mark.parametrize(
    ("notes", "flags"),
    [
        ("tokens: {Goblin: {at: B2}}", ()),
        ("moves: [{figure: Goblin, path: [B2]}]", ()),
        ("", ("--token", "Goblin@B2")),
        ("", ("--token", "Goblin@C3@B2")),
    ],
)
def test_namesakes_are_offered_by_cell_and_id(notes, flags, tmp_path):
    result = converted(tmp_path, plan(9, 9, figures=GOBLINS), notes, *flags)
    assert "Goblin@A1 (figure-1) and Goblin@F6 (figure-2)" in result.stderr


@pytest.mark.parametrize("name", ["Goblin@F6", "goblin@4,4", "Goblin (E5)"])
def test_a_cell_picks_one_of_them_wherever_a_token_is_named(name, tmp_path):
    source = plan(9, 9, figures=GOBLINS)
    noted = board(tmp_path, source, f"tokens: {{'{name}': {{side: hostile}}}}", "--maps", name)
    assert [(one["side"], "range" in one) for one in noted["tokens"][:2]] == [("neutral", False), ("hostile", True)]
    assert board(tmp_path, source, "", "--token", f"{name}@C1")["tokens"][1]["cell"] == [2, 0]
    assert json.loads(run("measure", tmp_path / "map.json", name, "Ash", "--json").stdout)["from"]["id"] == "figure-2"


def test_the_notes_count_that_cell_on_their_own_grid_and_add_no_token_for_an_empty_one(tmp_path):
    notes = "tokens: {Goblin@F6: {side: hostile}, Goblin@H1: {at: B2}}"
    result = board(tmp_path, plan(9, 9, figures=GOBLINS), notes, "--cell", "2.5ft")
    assert [one["side"] for one in result["tokens"]] == ["neutral", "hostile", "neutral"]
    assert "notes-unmatched" in codes(result)
