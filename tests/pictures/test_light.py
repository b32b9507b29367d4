"""How pictures, the sheet and the terminal show light, and who is hidden by it."""

from itertools import combinations

import numpy as np
import pytest

from converter.model.board import DARK, DIM, UNSEEN
from converter.model.cells import Box, corners
from converter.pictures import palette
from converter.pictures.ground import terrain_layer
from converter.pictures.layers import keys_of
from converter.pictures.light import darkvision_layer, ill_seen_words, shade_layer
from converter.pictures.marks import Discs, Fill
from converter.pictures.pixels import PixelPainter
from converter.pictures.terminal import preview_lines
from converter.pictures.views import cover_layer
from tests.pictures.helpers import annotated, crypt, rendered, sheet_data, skirmish
from tests.pictures.test_drawing import cells_in, layers_of, marks
from tests.pictures.test_sight_lines import meanings
from tests.support import figure, patch, plan

LAMPS = [
    {"at": [1.5, 1.5], "bright": 5, "dim": 10},
    {"at": [5.5, 1.5], "lit": False},
    {"at": [9.5, 1.5], "dim": 5, "darkens": True},
]
SIGNS = {"Light", "Light that is out", "Source of darkness"}
# What is left of linear red, green and blue: in grey, and with no red, green or blue cones (Machado and others, 2009).
EYES = {
    "grey": [[0.2126, 0.7152, 0.0722]] * 3,
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


def legend(layers):
    return {key.meaning for key in keys_of(layers)}


def drawn(board, to="svg", **options):
    return rendered(board, to, **options).data


@pytest.mark.parametrize("grid", ["square", "hex-rows", "hex-columns"])
def test_the_shades_lie_on_exactly_the_boards_cells(grid):
    board = annotated(crypt(), "dnd5e", grid=grid)
    _, dots, _, lines = marks([shade_layer(board, False)], "light", Fill)
    assert (cells_in(dots, board) == (board.light == DIM)).all()
    assert (cells_in(lines, board) == (board.light == DARK)).all()
    [ash] = board.tokens_named(["Ash"])
    too_dark = darkvision_layer(board, [ash], ash.sight).marks[0]
    assert (cells_in(too_dark, board) == (ash.perceives == UNSEEN) & (ash.sight != UNSEEN)).all()


def test_a_bright_map_is_drawn_the_same_with_lights_as_without():
    with_lights = skirmish(lights=LAMPS[:2])
    with_lights["figures"][0]["light"] = "torch"
    for to in ("svg", "html"):
        assert drawn(annotated(with_lights), to) == drawn(annotated(skirmish()), to)


def cell_painted(layers, ground):
    """The middle cell of three by three, at the smallest usual size, in linear light."""
    painter = PixelPainter(Box(0, 0, 3, 3), 28)
    for mark in [Fill([[corners(Box(0, 0, 3, 3))]], ground), *(mark for layer in layers for mark in layer.marks)]:
        painter.paint(mark)
    return (np.asarray(painter.image)[28:56, 28:56] / 255) ** 2.2


@pytest.mark.parametrize("art", [None, "#000000", "#403020", "#808080", "#70a050", "#ffffff"])
def test_dim_and_dark_differ_from_all_else_in_pattern_to_any_eye_and_on_any_art(art):
    def board(**more):
        return annotated(plan(3, 3, **more))

    over_art, walled = bool(art), board(walls=[[[1, 0], [1, 3]]], figures=[figure("Ash", 0, 0)])
    low = board(walls=[{"points": [[1, 0], [1, 3]], "height": 3}], figures=[figure("Ash", 0, 1)])
    looks = {ambient: [shade_layer(board(ambient=ambient), over_art)] for ambient in ("dim", "dark", "bright")}
    looks |= {name: [cover_layer(one, one.tokens, over_art)] for name, one in (("shadow", walled), ("cover", low))}
    assert legend(looks["shadow"] + looks["cover"]) == {"Out of sight", "In cover"}
    for kind in ("difficult", "greater-difficult", "impassable"):
        looks[kind] = [terrain_layer(board(areas=[patch(kind, 1, 1)]), over_art)]
    cells = {name: cell_painted(layers, art or palette.FLOOR) for name, layers in looks.items()}
    for eye, matrix in EYES.items():
        seen = {name: 255 * (cell @ np.transpose(matrix)).clip(0, 1) ** (1 / 2.2) for name, cell in cells.items()}
        for one, other in (pair for pair in combinations(seen, 2) if pair[0] in ("dim", "dark")):
            # A difference in tone alone could be the art's own.
            assert np.ptp((seen[one] - seen[other]).mean(axis=2)) > 10, (eye, one, other)


def test_art_keeps_most_of_its_contrast_in_the_dark_and_half_in_its_shadows():
    board = annotated(plan(3, 3, [[[1, 0], [1, 3]]], [figure("Ash", 0, 0)], ambient="dark"))
    shade, shadow = shade_layer(board, True), cover_layer(board, board.tokens, True)
    for layers, share in (([shade], 0.7), ([shade, shadow], 0.5)):
        black, white = (cell_painted(layers, art) ** (1 / 2.2) for art in ("#000000", "#ffffff"))
        assert np.median(white - black) > share


def test_a_lit_room_that_is_painted_black_is_paler_than_the_dark():
    lit = annotated(plan(9, 3, ambient="dark", lights=[{"at": [1.5, 1.5], "bright": 10}]))
    unlit = annotated(plan(9, 3, ambient="dark"))
    bright, dark = (cell_painted([shade_layer(one, True)], "#000000").mean() for one in (lit, unlit))
    assert bright > dark


def test_the_gm_has_a_sign_for_each_kind_of_light_and_the_players_none():
    source = plan(12, 3, figures=[figure("Ash", 0, 0, "friendly")], ambient="dark", lights=LAMPS)
    assert legend(layers_of(annotated(source))) >= SIGNS
    assert not legend(layers_of(annotated(source, players=True))) & SIGNS
    for to in ("svg", "html"):
        assert drawn(annotated(source, players=True), to) == drawn(
            annotated(source | {"lights": LAMPS[::2]}, players=True), to
        )


def test_a_light_off_the_map_shines_on_it_and_has_no_sign():
    found = legend(layers_of(annotated(plan(9, 3, ambient="dark", lights=[{"at": [-5, 1]}]))))
    assert "Dim light" in found and "Light" not in found


def test_a_bearers_sign_is_on_it_and_goes_with_it():
    board = annotated(plan(20, 3, figures=[figure("Ash", 2, 1, light="torch")], ambient="dark"))
    [(x, y)] = (centre for discs in marks(layers_of(board), "light", Discs) for centre in discs.centres)
    assert 2 < x < 2.5 and 1 < y < 1.5
    assert b">Light<" not in drawn(board, layers="light")


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["Ash"], "Too dark to see: Ghoul and Wight. Seen dimly: Skeleton."),
        (["Dagna"], "Too dark to see: Wight. Seen dimly: Ghoul."),
        (["Ash", "Dagna"], "Too dark to see: Wight. Seen dimly: Ghoul."),
    ],
)
def test_the_heading_names_those_whom_no_viewer_makes_out(names, words):
    board = annotated(crypt(), "dnd5e")
    svg = drawn(board, show=names).decode()
    assert f">{words}<" in svg and ">Unseen in the dark<" in svg and ">Seen dimly<" in svg
    assert (">Darkvision ends<" in svg) == ("Dagna" in names)


def test_one_behind_a_wall_or_dead_is_not_said_to_be_hidden_by_the_dark():
    source = skirmish(ambient="dark")
    source["figures"][1]["dead"] = True
    board = annotated(source)
    assert ill_seen_words(board, board.tokens[:1]) == "Too dark to see: Orc."
    assert "Darkvision ends" not in legend(layers_of(board))


def test_an_open_line_is_drawn_as_clear_only_to_one_who_is_seen_plainly():
    board = annotated(crypt(), "dnd5e")
    assert meanings(board, "Ash", "Dagna") == {"Clear sight line"}
    assert meanings(board, "Ash", "Skeleton") == {"Sight line to one seen dimly"}
    assert meanings(board, "Ash", "Ghoul") == {"Open line, but too dark to see"}


def test_a_mat_and_an_empty_handout_are_unshaded_unless_asked():
    dark, bright = (annotated(skirmish(ambient=ambient), players=False) for ambient in ("dark", "bright"))
    assert drawn(dark, "pdf") == drawn(bright, "pdf")
    assert drawn(dark, "pdf", layers="walls,light") != drawn(bright, "pdf", layers="walls,light")
    assert drawn(dark, "pdf", show=["Ash"]) != drawn(bright, "pdf", show=["Ash"])
    empty = annotated(plan(4, 4, ambient="dark"), players=True)
    assert b"Darkness" not in drawn(empty) and b"Darkness" in drawn(empty, layers="light")
    assert b"Darkness" in drawn(annotated(skirmish(ambient="dark"), players=True))


def test_a_crop_has_nothing_of_the_light_outside_it():
    sources = [plan(20, 4, figures=[figure("Ash", 0, 0)], ambient="dark", lights=LAMPS[:1]) for _ in range(2)]
    sources[1]["lights"] = [*LAMPS[:1], {"at": [18.5, 1.5]}]
    for to in ("svg", "html"):
        assert drawn(annotated(sources[0]), to, crop="A1:F4") == drawn(annotated(sources[1]), to, crop="A1:F4")


def test_a_sheet_gives_no_light_for_a_viewer_outside_its_crop():
    fragments = sheet_data(drawn(annotated(crypt()), "html", crop="W1:AB4", show=["Ash"]))["fragments"]
    assert "At C5. " in fragments[0]["standing"] and "At X3, in bright light. " in fragments[1]["standing"]


def test_what_is_cut_from_the_players_picture_is_unknown_and_not_dark():
    source = plan(20, 3, figures=[figure("Ash", 0, 1, "friendly", light="torch")], ambient="dark")
    found = legend(layers_of(annotated(source, players=True, reveal="seen")))
    assert {"Unknown", "Dim light"} <= found and not {"Darkness", "Too dark to see"} & found


def test_a_tight_table_never_calls_a_hidden_foe_clear():
    foes = [figure(f"Orc {row}", 12, row, "hostile") for row in range(0, 14, 2)]
    source = plan(14, 14, figures=[figure("Ash", 0, 6, "friendly", light="torch"), *foes], ambient="dark")
    page = drawn(annotated(source, "dnd5e"), "html").decode()
    table = page[page.index("Friendly against hostile") : page.index("Hostile against friendly")]
    assert table.count("60 ft, too dark to see<") == table.count("perceived-unseen") == len(foes)


def test_the_terminal_has_the_light_or_else_what_a_token_makes_out():
    figures = [figure("Ash", 0, 0, light={"bright": 30, "dim": 40}), figure("Orc", 11, 0, "hostile")]
    board = annotated(plan(12, 1, figures=figures, ambient="dark"))
    assert preview_lines(board)[2].split() == ["1", *"A......,,xxO"]
    lines = preview_lines(board, ("Ash",))
    assert lines[2].split() == ["1", *"A****..;;??O"]
    assert "O Orc (L1, too dark to see)" in lines[-1]
