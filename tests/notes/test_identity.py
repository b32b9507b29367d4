"""A note changes only what it was written for, or nothing."""

import json
import shutil

import pytest
from PIL import Image

import converter
from tests.support import FAULTS, codes, figure, foundry, plan, run, saved
from tests.workbench.driving import bench_on

DOOR, SECRET = {"kind": "door", "points": [[3, 1], [3, 2]]}, {"kind": "secret-door", "points": [[3.5, 1], [3.5, 2]]}


def converted(source, notes=None, *flags):
    if notes is not None:
        saved(source.with_suffix(".notes.yaml"), notes)
    result = run("convert", source, *flags)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def stale(board):
    return [one["message"] for one in board["warnings"] if one["code"] == "notes-unmatched"]


def places(board):
    return [(one["name"], one["cell"]) for one in board["tokens"]]


def test_an_erasure_whose_wall_is_gone_takes_no_other():
    board = converted(FAULTS / "wrong-wall/m.json")
    assert len(board["scene"]["walls"]) == 1
    assert stale(board) == ["The notes' wall at [5.5, 3] is not on the map, so that note changed nothing."]


def test_a_stored_erasure_takes_no_wall_that_is_only_very_near(tmp_path):
    source = saved(tmp_path / "m.json", plan(12, 10, [[[5.55, 1], [5.55, 8]]]))
    assert len(converted(source, (FAULTS / "wrong-wall/m.notes.yaml").read_text("utf-8"))["scene"]["walls"]) == 1


def test_a_dragged_token_that_was_renamed_gets_no_visible_double(tmp_path):
    board = converted(FAULTS / "ghost/m.json")
    assert places(board) == [("Assassin Chief", [2, 2])] and "may now be 'Assassin Chief'" in stale(board)[0]
    typed = converted(shutil.copy(FAULTS / "ghost/m.json", tmp_path / "m.json"), "tokens: {Assassin: {at: G7}}")
    assert places(typed)[1] == ("Assassin", [6, 6])


def test_a_dragged_token_that_was_copied_leaves_the_map_open():
    board = converted(FAULTS / "lockout/m.json")
    assert places(board) == [("Assassin", [2, 2]), ("Assassin", [3, 2])] and "2 tokens are named" in stale(board)[0]


@pytest.mark.parametrize(
    ("token_id", "cells"), [("t000000000000002", [[2, 2], [6, 6]]), ("t000000000000009", [[2, 2], [3, 2]])]
)
def test_an_id_finds_its_token_whatever_the_name_and_never_adds_one(token_id, cells, tmp_path):
    source = shutil.copy(FAULTS / "lockout/m.json", tmp_path / "m.json")
    notes = f"tokens: {{Boss: {{id: {token_id}, at: G7}}}}\nmoves: [{{figure: Boss, id: {token_id}, path: [A1]}}]"
    board = converted(source, notes)
    assert places(board) == [("Assassin", cell) for cell in cells]
    assert (len(board["moves"]), len(stale(board))) == ((1, 0) if cells[1] == [6, 6] else (0, 1))


@pytest.mark.parametrize(
    ("entry", "opened"),
    [
        ("at: [3.09, 1.5]", ["door"]),
        ("at: [3.2, 1.5]", []),
        ("at: C2", ["door"]),
        ("at: B2", []),
        ("at: E2", []),
        ("was: [[3, 2], [3, 1]]", ["door"]),
        ("was: [[3.004, 1], [3, 2]]", ["door"]),
        ("was: [[3.05, 1], [3.05, 2]]", []),
        ("was: [[3.5, 1], [3.5, 2]], only: door", []),
    ],
)
def test_a_door_is_found_only_where_the_note_says(entry, opened, tmp_path):
    source = saved(tmp_path / "m.json", plan(6, 4, [DOOR, SECRET]))
    board = converted(source, f"doors: [{{{entry}, state: open}}]")
    assert [wall["kind"] for wall in board["scene"]["walls"] if wall.get("open")] == opened
    assert len(stale(board)) == (not opened)


@pytest.mark.parametrize(
    ("walls", "notes"),
    [
        ([[[1, 1], [1, 2]], [[2, 1], [2, 2]]], "walls: [{at: B2, remove: true}]"),
        ([[[0, 1.5], [3, 1.5]], [[1.5, 0], [1.5, 3]]], "walls: [{at: [1.5, 1.5], remove: true}]"),
        ([DOOR["points"], DOOR], "walls: [{was: [[3, 1], [3, 2]], remove: true}]"),
        ([DOOR | {"kind": "window"}], "doors: [{at: C2, state: open}]"),
    ],
)
def test_a_note_that_fits_several_or_another_kind_changes_nothing(walls, notes, tmp_path):
    before = converted(source := saved(tmp_path / "m.json", plan(6, 4, walls)))
    board = converted(source, notes)
    assert board["scene"]["walls"] == before["scene"]["walls"] and len(stale(board)) == 1


def test_was_names_the_sources_ends_in_any_order_of_entries(tmp_path):
    source = saved(tmp_path / "m.json", plan(6, 4, [[[1, 0], [1, 1]], {"points": [[2, 0], [2, 1]], "height": 5}]))
    swap = "{was: [[1, 0], [1, 1]], move_to: [[2, 0], [2, 1]]}, {was: [[2, 0], [2, 1]], move_to: [[1, 0], [1, 1]]}"
    walls = converted(source, f"walls: [{swap}]")["scene"]["walls"]
    assert [(wall["a"], "top" in wall) for wall in walls] == [([2, 0], False), ([1, 0], True)]


def test_many_stale_notes_are_counted_and_can_be_forgotten(tmp_path):
    source = saved(tmp_path / "m.json", plan(6, 4, [DOOR]))
    entries = "".join(f"  - {{was: [[0, {row}], [1, {row}]], remove: true}}\n" for row in range(50))
    assert len(stale(converted(source, f"tokens: {{Gone: {{dead: true}}, Wolf: {{at: A1}}}}\nwalls:\n{entries}"))) == 22
    bench_on(source).change("forget_stale")
    board = converted(source)
    assert not stale(board) and places(board) == [("Wolf", [0, 0])]


def test_typed_tokens_keep_their_ids_as_others_are_removed_or_renamed(tmp_path):
    saved(tmp_path / "m.notes.yaml", "tokens: {Wolf: {at: A1}, Bat: {at: B1}, Rat: {at: C3, count: 2}, Elk: {at: D1}}")
    bench = bench_on(source := saved(tmp_path / "m.json", plan(6, 4)))
    bench.change("remove_tokens", ids=["added-1"])
    bench.change("rename_token", token_id="added-2", name="Wolf")
    names = {one["id"][-1]: one["name"] for one in converted(source)["tokens"]}
    assert names == {"2": "Wolf", "3": "Rat 1", "4": "Rat 2", "5": "Elk"}


def test_an_added_token_is_not_doubled_by_an_export_nor_taken_for_a_newcomer_of_its_name(tmp_path):
    source = saved(tmp_path / "m.json", foundry())
    bench_on(source).change("add_tokens", name="Orc", number=1, at=(1.5, 1.5), snaps=True, side="hostile", size=1)
    exported = json.loads(run("convert", source, "--to", "foundry").stdout)
    assert places(converted(saved(source, exported))) == [("Orc", [1, 1])]
    newcomer = {"_id": "o" * 16, "name": "Orc", "x": 300, "y": 300}
    assert places(converted(saved(source, foundry(tokens=[newcomer])))) == [("Orc", [3, 3]), ("Orc", [1, 1])]


def test_a_figure_that_is_moved_in_its_inch_map_keeps_its_notes_and_a_namesake_never_gets_them(tmp_path):
    ash, rats = figure("Ash", 0, 0), [figure("Rat", column, 1) for column in (0, 1)]
    bench = bench_on(source := saved(tmp_path / "m.json", plan(6, 4, figures=[ash, *rats])))
    bench.change("set_tokens", values={"figure-1": {"dead": True}, "figure-2": {"hidden": True}})
    board = converted(saved(source, plan(6, 4, figures=[rats[1], figure("Elm", 0, 0), figure("Ash", 4, 3)])))
    flags = [(one.get("dead", False), one["hidden"]) for one in board["scene"]["tokens"]]
    assert flags == [(False, False), (False, False), (True, False)] and len(stale(board)) == 1


def test_a_packs_scene_keeps_its_notes_through_a_change_of_name(tmp_path):
    def pack(*names):
        scenes = (foundry(_id=letter * 16, name=name) for letter, name in zip("ab", names, strict=True))
        return saved(tmp_path / "scenes.db", "\n".join(map(json.dumps, scenes)))

    bench_on(pack("Cave", "Inn")).change("paint", cells=[(0, 0)], kind="difficult")
    renamed, other = (converted(pack("Grotto", "Cave"), None, "--scene", name) for name in ("Grotto", "Cave"))
    assert (renamed["terrain"][0][0], other["terrain"][0][0]) == ("~", ".") and "another scene" in stale(other)[0]


def test_a_floor_that_is_gone_is_named(tmp_path):
    board = converted(saved(tmp_path / "m.json", foundry()), "levels: {Loft: {tokens: {Owl: {at: A1}}}}")
    assert "the floor 'Loft'" in stale(board)[0]


@pytest.mark.parametrize("is_typed", [False, True])
def test_notes_left_behind_by_a_renaming_are_named_and_a_handout_keeps_their_secrets(is_typed, tmp_path):
    figures = [figure("Ash", 0, 0, "friendly"), figure("Spy", 2, 0, "hostile")]
    source = saved(tmp_path / "maps/m.json", plan(6, 4, figures=figures))
    Image.new("RGB", (60, 40)).save(tmp_path / "maps/m.png")
    if is_typed:
        saved(tmp_path / "maps/m.notes.yaml", "tokens: {Spy: {hidden: true}}")
    else:
        bench_on(source).change("set_tokens", values={"figure-2": {"hidden": True}})
    project = 'format = "vttgrid-project"\nversion = 1\nsources = ["maps/"]\n'
    saved(tmp_path / "vttgrid.toml", project + '[[outputs]]\nto = "svg"\noutput = "out/"\nplayers = true')
    assert "notes-left-behind" not in run("build", tmp_path).stderr
    source = source.rename(tmp_path / "maps/m v2.json")
    assert "m.notes.yaml" in run("convert", source).stderr
    (tmp_path / "maps/m.png").unlink()
    built = run("build", tmp_path)
    assert built.exit_code == 0 and "m.notes.yaml" in built.stderr
    assert "Spy" not in (tmp_path / "out/m v2.svg").read_text("utf-8")
    assert "notes-left-behind" not in codes(converted(source, None, "--no-notes"))


def test_two_pictures_of_one_name_each_have_their_own_work(tmp_path):
    for number, suffix in enumerate((".png", ".jpg")):
        Image.new("RGB", (400, 300)).save(source := tmp_path / f"cave{suffix}")
        bench = bench_on(source)
        assert bench.needs_a_grid and not bench.offers
        bench.change("line_up_picture", cell_px=50 * (number + 1), corner_px=[0, 0])

    def columns(name):
        return converter.annotate(converter.read(tmp_path / name)).grid.columns

    assert (columns("cave.png"), columns("cave.jpg")) == (8, 4)
    (tmp_path / "cave.png").unlink()
    assert columns("cave.jpg") == 4


def test_stored_notes_that_erase_a_wall_of_no_length_draw_its_neighbours_again_as_they_did(tmp_path):
    corner = [[[1, 1], [3, 1]], [[3, 1], [3, 3]]]
    notes = {"walls": [{"at": [3.0000001, 1], "only": "wall", "remove": True}, *({"points": one} for one in corner)]}
    board = converted(
        saved(
            tmp_path / "m.json",
            foundry(walls=[{"c": [100, 100, 300, 100]}, {"c": [300, 100, 300, 100]}, {"c": [300, 100, 300, 300]}]),
        ),
        notes,
    )
    assert [[wall["a"], wall["b"]] for wall in board["scene"]["walls"]] == corner and not stale(board)


def test_a_door_that_is_drawn_where_the_sources_was_does_not_get_its_state(tmp_path):
    source = saved(tmp_path / "m.json", plan(6, 4, [DOOR]))
    bench_on(source).change("swing_door", wall=[*DOOR["points"], "door"], open=True)
    bench_on(saved(source, plan(6, 4))).change("draw_wall", a=(3, 1), b=(3, 2), kind="door")
    assert [wall.get("open", False) for wall in converted(source)["scene"]["walls"]] == [False]


def test_a_moved_one_way_wall_stops_the_side_that_the_source_says_whichever_way_it_is_drawn(tmp_path):
    def moved(ends):
        source = saved(tmp_path / "m.json", foundry(walls=[{"c": ends, "dir": 1}]))
        [wall] = converted(source, "walls: [{was: [[1, 1], [1, 3]], move_to: [[2, 1], [2, 3]]}]")["scene"]["walls"]
        return wall["a"], wall["b"]

    assert (moved([100, 100, 100, 300]), moved([100, 300, 100, 100])) == (([2, 1], [2, 3]), ([2, 3], [2, 1]))
