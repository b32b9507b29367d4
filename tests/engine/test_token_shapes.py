"""Large tokens are tall, and long ones cover their own cells."""

import json
from itertools import product

import numpy as np
import pytest
import shapely

from converter.model.cells import Box
from converter.model.grid import Grid, block_form
from converter.model.hex_grid import Hexes, HexGrid
from tests.support import FAULTS, board_of, codes, figure, foundry, plan, reach, run, saved, scene_of, target, token

GAMES_WITH_COVER = ["genesys", "dnd5e", "pf1e", "pf2e"]
SERPENT = {"name": "Serpent", "x": 200, "y": 200, "width": 1, "height": 4}
ASH = {"name": "Ash", "x": 400, "y": 200, "disposition": 1}


def long_figure(name, column, row, width, height, **more):
    return {"name": name, "at": [column + width / 2, row + height / 2], "base": [width, height], **more}


def converted(folder, source, *flags, notes=None):
    if notes:
        saved(folder / "map.notes.json", notes)
    result = run("convert", saved(folder / "map.json", source), "-o", folder / "out.json", *flags)
    assert result.exit_code == 0, result.stderr
    return json.loads((folder / "out.json").read_text())


@pytest.mark.parametrize("game", GAMES_WITH_COVER)
@pytest.mark.parametrize("name", ["giant.yaml", "depth.json"])
def test_a_giant_shows_over_a_wall_in_cover(name, game):
    assert target(board_of((FAULTS / name).read_text(), game), "Ash", "Giant")["sight"] == "cover"


def test_under_cyno_a_giant_shows_over_a_wall_and_hides_another():
    assert target(board_of((FAULTS / "giant.yaml").read_text(), "cyno"), "Ash", "Giant")["sight"] == "clear"
    figures = [figure("Ash", 0, 1), figure("Bree", 3, 1), figure("Giant", 5, 0, base=3), figure("Ogre", 9, 0.5, base=2)]
    seen = {one["name"]: one["sight"] for one in token(board_of(plan(12, 3, [], figures), "cyno"), "Ash")["targets"]}
    assert seen == {"Bree": "clear", "Giant": "clear", "Ogre": "none"}


@pytest.mark.parametrize("game", GAMES_WITH_COVER)
def test_being_tall_changes_no_cover_between_creatures(game):
    figures = [figure("Ash", 0, 1), figure("Bree", 4, 1), figure("Giant", 6, 0, base=3), figure("Cal", 11, 1)]
    far_kerb = {"points": [[0, 7], [1, 7]], "height": 1}
    flat, with_heights = (board_of(plan(12, 8, walls, figures), game) for walls in ([], [far_kerb]))
    assert [one["targets"] for one in flat["tokens"]] == [one["targets"] for one in with_heights["tokens"]]


def test_a_giant_cannot_pass_under_a_beam():
    beam = {"points": [[4, 0], [4, 6]], "bottom": 8, "height": 30}
    board = board_of(plan(9, 6, [beam], [figure("Ash", 2, 0), figure("Ogre", 2, 3, base=2)]), "dnd5e")
    assert (4, 0) in reach(board, "Ash")
    assert max(column for column, _ in reach(board, "Ogre")) == 2


@pytest.mark.parametrize(
    ("keys", "height"),
    [
        ({"depth": 1}, None),
        ({"depth": 2}, None),
        ({"depth": 5}, 5),
        ({"depth": 0.5}, 0.5),
        ({"depth": 5, "flags": {"wall-height": {"tokenHeight": 20}}}, 4),
    ],
)
def test_foundrys_depth_is_a_height_unless_it_is_a_default(keys, height):
    assert scene_of(foundry(tokens=[{"width": 2, "height": 3, **keys}])).tokens[0].height == height


def test_a_long_token_covers_its_own_cells_and_keeps_them_in_a_board():
    board = board_of(foundry(8, 8, tokens=[SERPENT, ASH]), "dnd5e")
    assert token(board, "Serpent")["cells"] == [[2, 2], [2, 3], [2, 4], [2, 5]]
    assert "cells" not in token(board, "Ash")
    assert (target(board, "Ash", "Serpent")["distance"], target(board, "Ash", "Serpent")["engaged"]) == (10, False)
    assert board_of(board, "dnd5e") == board


def test_a_long_token_does_not_turn_to_pass_a_gap():
    walls = [[[0, 4], [4, 4]], [[5, 4], [9, 4]]]
    figures = [long_figure("Upright", 4, 1, 1, 3), long_figure("Sideways", 0, 3, 3, 1)]
    board = board_of(plan(9, 9, walls, figures), "dnd5e")
    assert reach(board, "Upright")[4, 4] == 15
    assert max(row for _, row in reach(board, "Sideways")) == 3


def test_under_cyno_a_long_figure_screens_only_where_it_lies():
    figures = [long_figure("Cart", 4, 1, 1, 5), figure("Ash", 0, 2), figure("Bree", 8, 2)]
    board = board_of(plan(9, 8, [], [*figures, figure("Cal", 5.2, 0), figure("Dee", 5.2, 7)]), "cyno")
    assert target(board, "Ash", "Bree")["screened_by"] == ["Cart"]
    assert target(board, "Cal", "Dee")["sight"] == "clear"


@pytest.mark.parametrize(("rotation", "sides"), [(0, (1, 3)), (90, (3, 1)), (180, (1, 3)), (-90, (3, 1))])
def test_a_turned_roll20_token_lies_as_it_is_drawn(rotation, sides):
    boat = {"layer": "objects", "name": "Boat", "width": 70, "height": 210, "rotation": rotation}
    page = {"width": 4, "height": 4, "paths": [], "graphics": [boat, boat | {"height": 85}]}
    boat, nearly_square = scene_of(page, format="roll20").tokens
    assert (boat.sides, nearly_square.proportions) == (sides, (1, 1))


def test_the_notes_make_move_and_square_a_long_token(tmp_path):
    tokens = {
        "Cart": {"at": "E5", "size": [3, 2]},
        "Serpent": {"at": "A1"},
        "Ash": {"size": [1, 2]},
        "Eel": {"size": 2},
    }
    source = foundry(8, 8, tokens=[SERPENT, ASH, SERPENT | {"name": "Eel"}])
    board = converted(tmp_path, source, "--to", "board", notes={"tokens": tokens})
    corners = {one["name"]: (one["cell"], one.get("cells", [one["size"]])[-1]) for one in board["tokens"]}
    assert corners == {
        "Cart": ([4, 4], [6, 5]),
        "Serpent": ([0, 0], [0, 3]),
        "Ash": ([4, 2], [4, 3]),
        "Eel": ([2, 2], 2),
    }


def test_a_long_token_outlasts_an_inch_map(tmp_path):
    source = saved(tmp_path / "map.json", foundry(8, 8, tokens=[SERPENT]))
    assert run("convert", source, "--to", "inch", "-o", tmp_path / "table.yaml").exit_code == 0
    assert scene_of((tmp_path / "table.yaml").read_text()).tokens[0].sides == (1, 4)


@pytest.mark.parametrize("shape", ["square", "hex-rows", "hex-columns"])
def test_long_footprints_agree_with_their_cells(shape):
    grid = Grid(16, 16) if shape == "square" else HexGrid.laid(Hexes.new(shape), Box(0, 0, 16, 16))
    everywhere, rng = grid.footprints(np.arange(grid.count)), np.random.default_rng(1)
    forms = [form for sides in product((1, 2, 3, 4), repeat=2) for form in grid.forms(block_form(*sides))]
    for form, other in zip(forms, rng.permutation(forms).tolist(), strict=True):
        here, there = (tuple(rng.integers(5, 10, 2).tolist()) for _ in range(2))
        own, theirs = grid.footprint(here, form), grid.footprint(there, other)
        first, second = grid.footprints(grid.index_of(here), form), grid.footprints(grid.index_of(there), other)
        apart = grid.distance(everywhere[own][:, None], everywhere[theirs]).min()
        near, far = grid.nearest_cells(first, second)
        assert grid.distance(first, second) == apart == grid.distance(everywhere[near], everywhere[far])
        assert near in own
        assert far in theirs
        parts = shapely.union_all(shapely.polygons(grid.convex_parts(first[None])[0]))
        assert parts.symmetric_difference(grid.shape_of(grid.cells_of(own))).area < 1e-6
        cell, turned = grid.by_first_cell(here, form)
        assert (grid.index_of(cell), set(grid.footprint(cell, turned))) == (own.min(), set(own))


@pytest.mark.parametrize(("sides", "hexes"), [((4, 1), 4), ((3, 2), 5), ((2, 3), 4), ((1, 4), 4), ((2, 4), 8)])
def test_a_long_token_on_hexes_has_lines_that_shorten_or_slant(sides, hexes):
    source = plan(12, 12, figures=[long_figure("Cart", 4, 4, *sides)])
    cells = token(board_of(source, grid="hex-rows"), "Cart")["cells"]
    assert (len(cells), len({row for _, row in cells})) == (hexes, sides[1])


@pytest.mark.parametrize(("cells", "feet"), [(150, 5), (60, 10)])
def test_a_token_over_the_limit_is_left_out_but_stays_in_foundry(cells, feet, tmp_path):
    source = foundry(8, 8, tokens=[{"name": "Fog", "width": cells, "height": cells}, ASH])
    source["grid"]["distance"] = feet
    board = board_of(source, "dnd5e")
    assert [one["name"] for one in board["tokens"]] == ["Ash"]
    assert "token-too-large" in codes(board)
    written = converted(tmp_path, source, "--to", "foundry", "--rules", "dnd5e")
    assert [one["name"] for one in written["tokens"]] == ["Fog", "Ash"]


def test_a_roll20_token_over_the_limit_is_left_out():
    fog = {"layer": "objects", "name": "Fog", "represents": "x", "width": 70_000, "height": 70}
    scene = scene_of({"width": 4, "height": 4, "paths": [], "graphics": [fog]}, format="roll20")
    assert not scene.tokens
    assert "token-too-large" in [notice.code for notice in scene.warnings]
