"""Boards on hexes: the rules, the flags, notes and stored files."""

import json
import math
from itertools import pairwise

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

import converter
from converter.games import BUILT_IN
from converter.model.cells import Box
from converter.model.hex_grid import Hexes
from converter.model.origin import Source
from converter.model.scene import Scene
from tests.random_maps import closed_loop, hilly
from tests.reference.grid import DIRECTIONS, PlainGrid
from tests.reference.movement import has_step
from tests.reference.steps import NUDGE
from tests.support import FIXTURES, board_of, codes, foundry, patch, plan, reach, run, saved, scene_of, target, token

SHAPES = ["hex-rows", "hex-columns"]
either_shape = pytest.mark.parametrize("shape", SHAPES)
ROWS = Scene("", Box(0, 0, 20, 20), Source("board"), hexes=Hexes.new("hex-rows")).grid
LINE = math.sqrt(3) / 2


def on(name, column, row, side="neutral", **more):
    """A figure at the centre of a hex in rows."""
    return {"name": name, "at": ROWS.centre((column, row)), "side": side, **more}


def in_rows(source, rules="genesys", **setup):
    return board_of(source, rules, grid="hex-rows", **setup)


def open_steps(board):
    plain = PlainGrid(board)
    return [
        (cell, plain.neighbour(cell, way)) for cell in plain.cells for way in DIRECTIONS if has_step(board, cell, way)
    ]


def standing_points(board):
    plain = PlainGrid(board)
    points = {cell: np.add(plain.centre(cell), NUDGE) for cell in plain.cells}
    return points | {tuple(moved["cell"]): moved["at"] for moved in board["standing"]}


@given(st.integers(0, 10**6), st.sampled_from(BUILT_IN), st.sampled_from(SHAPES), st.booleans())
def test_no_hex_step_crosses_a_wall(seed, game, shape, repair):
    loops = [closed_loop(seed), closed_loop(seed + 1)]  # they leave slivers for repair to work on
    board = board_of(plan(10, 10, loops), game, grid=shape, repair=repair, maps=[])
    points, steps = standing_points(board), open_steps(board)
    lines = shapely.linestrings([[points[here], points[there]] for here, there in steps])
    assert len(steps) > 100
    assert not shapely.intersects(lines, shapely.MultiLineString(loops)).any()


@given(st.integers(0, 10**6), st.sampled_from(BUILT_IN), st.sampled_from(SHAPES))
def test_nobody_sees_or_reaches_out_of_a_closed_loop(seed, game, shape):
    loop = closed_loop(seed)
    board = board_of(plan(10, 10, [loop], [{"name": "A", "at": [5.1, 5.2]}]), game, grid=shape)
    faces = shapely.get_parts(shapely.polygonize([shapely.node(shapely.LineString(loop))]))
    face = {cell: tuple(shapely.contains_xy(faces, *at)) for cell, at in standing_points(board).items()}
    seen = [(column, row) for column, row in face if token(board, "A")["sight"][row][column] != "x"]
    assert {face[cell] for cell in (*seen, *reach(board, "A"))} == {face[tuple(token(board, "A")["cell"])]}


@either_shape
def test_each_edge_lies_between_two_hexes_that_no_step_joins(shape):
    board = board_of(plan(10, 10, [closed_loop(3)]), grid=shape)
    plain, steps = PlainGrid(board), set(open_steps(board))
    pairs = {(cell, plain.neighbour(cell, way)) for cell in plain.cells for way in DIRECTIONS}
    walled = {pair for pair in pairs - steps if pair[1] in plain.cells and all(map(plain.is_on_map, pair))}
    shared = {plain.polygon(a).intersection(plain.polygon(b).buffer(1e-6)).centroid.coords[0] for a, b in walled}
    assert len(board["edges"]) == len(walled) / 2 > 10
    for edge in board["edges"]:
        assert math.dist(edge["a"], edge["b"]) == pytest.approx(1 / math.sqrt(3))
        assert min(math.dist(np.mean([edge["a"], edge["b"]], axis=0), middle) for middle in shared) < 1e-4


def test_a_one_way_edge_stops_the_same_side_as_its_wall():
    board = in_rows(foundry(4, 3, walls=[{"c": [220, 0, 220, 300], "dir": 1}]))
    assert len(board["edges"]) == 5
    assert {edge["one_way"] == ("left" if edge["b"][1] > edge["a"][1] else "right") for edge in board["edges"]} == {
        True
    }


@either_shape
def test_repair_reopens_a_corridor_that_misses_the_centres(shape):
    walls = [[[3, 0], [3, 1.6], [8, 1.6], [8, 0]], [[3, 4], [3, 2.2], [8, 2.2], [8, 4]]]
    source = plan(11, 4, walls, [{"name": "A", "at": [1, 2], "stats": {"agility": 20}}])
    if shape == "hex-columns":
        source = plan(
            4, 11, [[point[::-1] for point in wall] for wall in walls], [source["figures"][0] | {"at": [2, 1]}]
        )
    sealed, mended = (board_of(source, grid=shape, repair=repair) for repair in (False, True))
    assert (max(map(max, reach(sealed, "A"))), max(map(max, reach(mended, "A")))) == (3, 10)
    assert "passage-reopened" in codes(mended)


@pytest.mark.parametrize(
    ("game", "cost"), [("genesys", 3), ("fabula", 3), ("13th-age", 15), ("pf1e", 15), ("pf2e", 15)]
)
def test_no_step_is_a_diagonal(game, cost):
    board = in_rows(plan(9, 8, figures=[on("A", 1, 1), on("B", 3, 4)]), game)
    assert target(board, "A", "B")["distance"] == reach(board, "A")[2, 4] == cost


@pytest.mark.parametrize(
    ("end", "lines", "genesys", "dnd5e", "pf1e"),
    [
        (0.1, 6, "clear", None, None),
        (3.6, 5, "clear", "half", "standard"),
        (4.0, 3, "clear", "half", "standard"),
        (4.5, 1, "cover", "three-quarters", "standard"),
        (4.9, 0, "none", "total", "total"),
    ],
)
def test_cover_counts_six_lines(end, lines, genesys, dnd5e, pf1e):
    """The target's corners are at y = 3.46, 3.75 (two), 4.33 (two) and 4.62, and the wall is just before it."""
    source = plan(20, 9, [[[17.95, 0], [17.95, end]]], [on("A", 0, 4), on("B", 18, 4)])
    answers = [target(in_rows(source, game, repair=False), "A", "B") for game in ("genesys", "dnd5e", "pf1e")]
    assert (answers[0]["sight"], answers[1].get("degree"), answers[2].get("degree")) == (genesys, dnd5e, pf1e)
    assert answers[1]["lines"] == lines


def test_a_creature_squarely_between_gives_cover():
    board = in_rows(plan(9, 8, figures=[on("A", 1, 4), on("Mid", 3, 4), on("B", 5, 4)]))
    assert (target(board, "A", "B")["sight"], target(board, "A", "B")["screened_by"]) == ("cover", ["Mid"])


def test_a_shot_from_above_dips_into_the_middle_of_a_large_creature():
    giant = on("Giant", 6, 6, base=7, height=10, elevation=50)
    board = in_rows(plan(14, 14, figures=[on("Bat", 1, 6, elevation=100), giant, on("B", 11, 6)]))
    assert (target(board, "Bat", "B")["sight"], target(board, "Bat", "B")["screened_by"]) == ("none", ["Giant"])


def test_low_walls_ledges_and_climbs():
    walled = in_rows(plan(9, 5, [{"points": [[6, 0], [6, 5]], "height": 3}], [on("A", 1, 2), on("B", 6, 2)]))
    assert (target(walled, "A", "B")["behind"], target(walled, "B", "A")["sight"]) == ("low-wall", "clear")
    figures = [on("A", 0, 2, stats={"agility": 6}), on("Brink", 4, 4), on("Back", 11, 2)]
    raised = in_rows(plan(13, 5, figures=figures, areas=[patch("ground", 4, 0, 9, 5, elevation=10)]))
    assert [entry["sight"] for entry in token(raised, "A")["targets"]] == ["clear", "none"]
    assert reach(raised, "A")[4, 2] == 6
    assert {level for row in raised["elevation"] for level in row[4:]} == {2}  # the hexes half off the map too


def test_nobody_sees_under_a_plateau_along_the_notches_of_the_edge():
    figures = [on("A", 0, 0), on("B", 10, 0)]
    board = in_rows(plan(12, 4, figures=figures, areas=[patch("ground", 4, 0, 3, 4, elevation=30)]))
    assert target(board, "A", "B")["sight"] == "none"


@either_shape
@pytest.mark.parametrize(("size", "count"), [(1, 1), (2, 3), (3, 7), (4, 12)])
@pytest.mark.parametrize("at", [[5.1, 5.3], [6.0, 4.6], [0.2, 0.2], [11.9, 11.9]])
def test_large_tokens_cover_3_7_and_12_hexes(shape, size, count, at):
    board = board_of(plan(12, 12, figures=[{"name": "A", "at": at, "base": size}]), grid=shape)
    placed = token(board, "A")
    assert (placed["size"], len(placed["cells"]), placed["cell"]) == (size, count, placed["cells"][0])
    assert placed["cells"] == sorted(placed["cells"], key=lambda cell: cell[::-1])
    assert {(board["terrain"][row][column], placed["range"][row][column]) for column, row in placed["cells"]} == {
        (".", "0")
    }
    assert codes(board) == ["stat-defaulted"]


@pytest.mark.parametrize(("y", "cells"), [(1, [[2, 2], [3, 2], [2, 3]]), (-1, [[2, 1], [2, 2], [3, 2]])])
def test_a_token_on_a_corner_covers_the_three_hexes_round_it(y, cells):
    ogre = {"name": "Ogre", "at": [3, ROWS.centre((2, 2))[1] + y * LINE / 3], "base": 2}
    assert token(in_rows(plan(7, 6, figures=[ogre])), "Ogre")["cells"] == cells


@either_shape
@pytest.mark.parametrize("size", [2, 3, 4])
@pytest.mark.parametrize("at", [[5.1, 5.3], [6.0, 4.6], [5.6, 5.9]])
def test_a_large_token_moved_to_a_cell_of_its_reach_keeps_its_outline(shape, size, at):
    fight = converter.Encounter(scene_of(plan(12, 12, figures=[{"name": "A", "at": at, "base": size}])), grid=shape)
    before, centre = fight.token("A"), fight.scene.grid.centre
    for column, row, _ in before.reach[::9]:
        fight.move_token("A", (column, row))
        moved = np.subtract(centre((column, row)), centre(before.cell))
        expected = sorted(tuple(np.round(centre(cell) + moved, 6)) for cell in before.cells)
        assert sorted(tuple(np.round(centre(cell), 6)) for cell in fight.token("A").cells) == expected
        fight.undo()


def test_a_hex_whose_centre_is_off_the_map_takes_nobody():
    source = plan(5.75, 4, figures=[{"name": "A", "at": [5.7, 1.44], "stats": {"flying": True}}])
    source["areas"] = [patch("open", 0, 0, 9, 9)]
    board = in_rows(source)
    assert (board["terrain"][1], token(board, "A")["cell"], (5, 1) in reach(board, "A")) == (".....#", [4, 1], False)
    with pytest.raises(converter.InputError, match="the hex F2 has its centre off the map"):
        in_rows(source, tokens=["B@F2"])


@either_shape
@pytest.mark.parametrize("game", ["genesys", "cyno"])
def test_an_inch_move_is_priced_as_drawn_and_becomes_a_chain_of_hex_steps(shape, game):
    source = scene_of((FIXTURES / "ford.yaml").read_text("utf-8"))
    squares, board = (
        board_of((FIXTURES / "ford.yaml").read_text("utf-8"), game, grid=one) for one in ("square", shape)
    )
    steps = set(open_steps(board))
    for move, on_squares, drawn in zip(board["moves"], squares["moves"], source.moves, strict=True):
        assert (move["cost"], move["turns"]) == (on_squares["cost"], on_squares["turns"])
        assert steps.issuperset(pairwise(map(tuple, move["cells"])))
        assert math.dist(PlainGrid(board).centre(move["cells"][-1]), drawn.path[-1].at) < 1.3


def test_cyno_reaches_hex_centres_at_any_angle():
    costs = reach(in_rows(plan(9, 8, figures=[on("A", 0, 0)]), "cyno"), "A")
    assert costs[4, 2] == pytest.approx(math.hypot(4, 2 * LINE) / 2, abs=0.01)


def test_measure_gives_a_path_and_a_burst_from_a_corner(tmp_path):
    file = saved(tmp_path / "map.json", plan(20, 20, figures=[on("A", 2, 8, "friendly"), on("B", 9, 9, "hostile")]))
    question = "measure", file, "A", "B", "--grid", "hex-rows", "--rules", "13th-age", "--area", "group"
    answer = json.loads(run(*question, "--json").stdout)
    assert (answer["distance"], answer["path"]["cost"], len(answer["area"]["cells"])) == (40, 35, 3 + 9 + 15 + 21)
    assert "A group area from the top corner of J10 catches B" in run(*question).stdout


def test_check_finds_a_closed_room_and_blames_no_wall_for_missing_the_hexes():
    room = [[2.3, 2.3], [7.3, 2.3], [7.3, 6.3], [2.3, 6.3], [2.3, 2.3]]
    found = {
        grid: [one.code for one in converter.Encounter(scene_of(plan(20, 20, [room])), grid=grid).check()]
        for grid in ("square", *SHAPES)
    }
    assert found == {"square": ["grid-shifted", "room-closed"]} | {shape: ["room-closed"] for shape in SHAPES}


# The flag


def test_squares_are_the_default_and_keep_version_1():
    default, source = (
        run("convert", FIXTURES / "guardhouse.json", *flag).stdout for flag in ([], ["--grid", "source"])
    )
    assert default == source
    assert (json.loads(default)["version"], set(json.loads(default)["grid"])) == (1, {"columns", "rows", "cell"})


def test_an_unknown_grid_is_wrong_usage_that_lists_the_choices():
    result = run("convert", FIXTURES / "ford.yaml", "--grid", "triangles")
    assert result.exit_code == 2
    assert all(word in result.stderr for word in ("square", "source", *SHAPES))
    with pytest.raises(converter.UsageError, match="hex-columns"):
        board_of(plan(3, 3), grid="triangles")


def test_a_grid_that_cannot_be_kept_gets_squares_and_a_warning():
    campaign = json.loads((FIXTURES / "makers/roll20-betterr20.json").read_text("utf-8"))
    campaign["maps"][0]["attributes"]["grid_type"] = "isometric"
    for source, code in ((campaign, "hex-grid"), (foundry(grid={"type": 0}), "gridless")):
        board = board_of(source, grid="source")
        assert (board["version"], code in codes(board), in_rows(source)["version"]) == (1, True, 2)


def test_new_hexes_start_at_the_corner_of_an_offset_picture_and_take_the_games_length():
    scene = foundry(6, 6, background={"offsetX": 30}, tokens=[{"x": 100, "y": 100}])
    scene["grid"]["distance"] = 10
    board = in_rows(scene, "dnd5e")
    assert board["grid"] | {"origin": None} == {
        "columns": 12,
        "rows": 14,
        "cell": {"size": 5, "unit": "ft"},
        "shape": "hex-rows",
        "shifted": "odd",
        "origin": None,
    }
    assert board["grid"]["origin"] == pytest.approx([0.5, 1 / math.sqrt(3)])
    assert (board["scene"]["extent"], board["scene"]["tokens"][0]["at"]) == ([0, 0, 12, 12], [3.6, 3])


def test_a_map_with_no_whole_hex_or_too_many_is_refused():
    with pytest.raises(converter.InputError, match="smaller than one cell"):
        in_rows(plan(4, 0.55))
    with pytest.raises(converter.InputError, match="past the limit of 4,000,000"):
        in_rows(plan(1900, 1900))


# Stored boards


@either_shape
@pytest.mark.parametrize("game", BUILT_IN)
def test_a_hex_board_validates_and_reads_back_unchanged(shape, game, tmp_path):
    source = saved(tmp_path / "map.json", hilly(game, areas=3) | {"feet_per_inch": 7.3})
    first = run("convert", source, "--rules", game, "--grid", shape).stdout
    stored = saved(tmp_path / "a.board.json", first)
    assert (json.loads(first)["version"], run("validate", stored).exit_code) == (2, 0)
    for flag in ([], ["--grid", "source"], ["--grid", shape]):
        assert run("convert", stored, "--rules", game, *flag).stdout == first


def test_a_hex_board_can_be_put_back_on_squares_or_enlarged_by_hand():
    board = in_rows(plan(6, 5, [[[2, 0], [2, 5]]]))
    squares = board_of(board, grid="square")
    assert (squares["version"], squares["steps"], codes(squares)) == (
        1,
        board_of(plan(6, 5, [[[2, 0], [2, 5]]]))["steps"],
        [],
    )
    board["grid"] |= {"columns": 9, "rows": 4}
    assert board_of(board)["grid"] == board["grid"]


def test_an_origin_that_is_no_number_is_refused():
    board = in_rows(plan(6, 5))
    board["grid"]["origin"][0] = math.nan
    with pytest.raises(converter.InputError, match=r"grid\.origin: nan is not a usable number"):
        board_of(board)


def test_the_stored_version_2_board_still_opens():
    stored = json.loads((FIXTURES / "version-2/pass.board.json").read_text("utf-8"))
    board = board_of(stored)
    assert run("validate", FIXTURES / "version-2/pass.board.json").exit_code == 0
    assert all(board[key] == stored[key] for key in ("name", "grid", "scene", "terrain", "elevation", "steps"))
    assert [one["cells"] for one in board["tokens"]] == [one["cells"] for one in stored["tokens"]]


# Notes

NOTES = """
tokens: {Ash: {at: C6}, Ogre: {at: F2, size: 2}}
terrain: [{cells: "A1:B3", kind: difficult}, {cells: E5, kind: obstacle}]
moves: [{figure: Ash, path: [A6]}]
"""


@either_shape
def test_notes_name_hexes_on_a_hex_board(shape, tmp_path):
    board = board_of(plan(8, 7), grid=shape, notes=saved(tmp_path / "n.yaml", NOTES))
    assert [row[:6] for row in board["terrain"][:5]] == ["~~....", "~~....", "~~....", "......", "....#."]
    assert [(one["cell"], len(one["cells"])) for one in board["tokens"]] == [([2, 5], 1), ([5, 1], 3)]
    assert (board["moves"][0]["cells"][-1], len(board["edges"])) == ([0, 5], 6)
    assert "notes-grid-guessed" in codes(board)


def test_notes_that_say_their_grid_keep_their_places_on_any_other(tmp_path):
    for written_on, read_on in (("square", "hex-rows"), ("hex-columns", "square")):
        notes = saved(tmp_path / "n.yaml", f"grid: {written_on}{NOTES}")
        own, other = (board_of(plan(8, 7), grid=grid, notes=notes) for grid in (written_on, read_on))
        assert other["scene"] == own["scene"]
        assert "notes-grid-guessed" not in codes(other) + codes(own)
        assert run("validate", notes).stdout.endswith("a valid notes file\n")


def test_starter_notes_say_which_hexes_they_count_on():
    starter = run("notes", FIXTURES / "guardhouse.json", "--grid", "hex-rows", "-o", "-").stdout
    assert "\ngrid: hex-rows " in starter
    assert '"Ash":  # at E13' in starter
