"""The description of the drawing, before any format paints it."""

import numpy as np
import pytest
import shapely
from PIL import ImageDraw

from converter.errors import InputError
from converter.model.board import COVER, UNSEEN
from converter.model.cells import Box
from converter.model.grid import Grid
from converter.model.notices import Finding
from converter.options import LAYERS
from converter.pictures import lettering
from converter.pictures.drawing import Drawing
from converter.pictures.frame import ruled
from converter.pictures.layers import keys_of
from converter.pictures.lettering import Lettering
from converter.pictures.light import shade_layer
from converter.pictures.marks import Discs, Fill, Labels
from converter.pictures.overlays import ring_layers
from converter.pictures.pixels import PixelPainter
from converter.pictures.shapes import borders
from converter.pictures.tokens import display_names, initials
from converter.pictures.views import viewers_of
from tests.pictures.helpers import annotated, skirmish
from tests.support import FIXTURES, figure, foundry, patch, plan, scene_of


def layers_of(board, *show):
    drawing = Drawing(board, 40, LAYERS, over_art=False)
    return drawing.stacked(drawing.view(viewers_of(board, show)))


def marks(layers, name, kind):
    return [mark for layer in layers if layer.name == name for mark in layer.marks if isinstance(mark, kind)]


def texts(layers, name):
    return [text for labels in marks(layers, name, Labels) for text in labels.texts]


def cells_in(fill, board):
    shape = shapely.union_all([shapely.Polygon(rings[0], rings[1:]) for rings in fill.polygons])
    return shapely.contains_xy(shape, *board.grid.centres(np.arange(board.grid.count)).T).reshape(board.grid.shape)


@pytest.mark.parametrize(
    ("rules", "move", "turn", "farthest"),
    [
        ("dnd5e", "One move: 30 ft", "Whole turn: a move and a Dash", 12),
        ("pf2e", "One action: 30 ft", "Whole turn: three actions", 18),
        ("genesys", "One manoeuvre: 4 movement points", "Whole turn: two manoeuvres (2 strain)", 8),
    ],
)
@pytest.mark.parametrize("base", [1, 2])
def test_reach_has_one_move_and_the_whole_turn_in_the_games_words(rules, move, turn, farthest, base):
    board = annotated(plan(24, base, figures=[figure("Ash", 0, 0, "friendly", base)]), rules)
    (reach,) = (layer for layer in layers_of(board) if layer.name == "reach")
    dotted = np.flatnonzero(cells_in(marks([reach], "reach", Fill)[0], board)[0])
    one_move = max(column for column, _ in board.tokens[0].ground_in_reach(board.grid))
    assert [key.meaning for key in reach.keys] == [move, turn]
    assert dotted.tolist() == list(range(one_move + 1, farthest + base))


def test_cover_and_shadow_lie_on_exactly_the_boards_cells():
    board = annotated(skirmish())
    covered, unseen = marks(layers_of(board), "cover", Fill)
    assert (cells_in(covered, board) == (board.tokens[0].sight == COVER)).all()
    assert (cells_in(unseen, board) == (board.tokens[0].sight == UNSEEN)).all()
    assert covered.hatch and not unseen.hatch


def test_several_tokens_are_shadowed_only_where_none_of_them_sees():
    board = annotated(skirmish())
    assert "Out of sight" not in [key.meaning for key in keys_of(layers_of(board, "Ash", "Bree", "Orc", "Imp"))]


def test_each_cell_in_reach_carries_its_cost():
    board = annotated(skirmish())
    drawn = {(int(x), int(y)): float(text) for (x, y), text in texts(layers_of(board), "reach")}
    assert drawn == {(column, row): cost for column, row, cost in board.tokens[0].reach}
    assert drawn[1, 2] == 2


def test_each_bands_name_stands_in_that_band():
    board = annotated(plan(20, 20, figures=[figure("Ash", 2, 17)]))
    names = [band.name for band in board.rules.bands]
    placed = texts(layers_of(board), "bands")
    assert [names[board.tokens[0].range[int(y), int(x)]] for (x, y), _ in placed] == names
    assert [text for _, text in placed] == names


def test_every_kind_of_wall_has_a_mark_of_its_own_in_black_and_white():
    kinds = [{"kind": kind} for kind in ("wall", "door", "secret-door", "window", "curtain")]
    kinds += [{"kind": "door", "open": True}, {"height": 3}]
    board = annotated(plan(9, 3, [{"points": [[x, 0], [x, 1]], **kind} for x, kind in enumerate(kinds, 1)]))
    keys = keys_of([layer for layer in layers_of(board) if layer.name == "walls"])
    assert len({repr([mark._replace(colour="") for mark in key.marks]) for key in keys}) == len(kinds)


def test_a_move_shows_its_two_prices_and_its_turns():
    layers = layers_of(annotated((FIXTURES / "ford.yaml").read_text(encoding="utf-8")))
    words = [text for _, text in texts(layers, "moves")]
    assert words[:2] == ["1", "2"]
    assert {"Run: 12.85 inches, 2 turns", "Grid: 28 movement points, 6 turns"} <= set(words)
    assert {"+10 ft", "River"} <= {text for _, text in texts(layers, "terrain")}


def test_faults_and_repairs_are_ringed_but_harmless_notes_are_not():
    findings = [
        Finding("gap-open", "fault", "", "", (1, 1)),
        Finding("standing-moved", "note", "", "", (2, 2), is_a_repair=True),
        Finding("duplicate-wall", "note", "", "", (3, 3)),
        Finding("grid-shifted", "doubt", "", ""),
    ]
    assert [text for _, text in texts(ring_layers(findings, 0.5), "faults")] == ["!"]
    assert [text for _, text in texts(ring_layers(findings, 0.5), "repairs")] == ["R"]


def test_the_first_friend_is_shown_unless_another_is_named():
    board = annotated(plan(5, 5, figures=[figure("Orc", 0, 0, "hostile"), figure("Ash", 3, 3, "friendly")]))
    assert [one.token.name for one in viewers_of(board, ())] == ["Ash"]
    assert [one.token.name for one in viewers_of(board, ("orc",))] == ["Orc"]
    with pytest.raises(InputError, match="did you mean 'Ash'"):
        viewers_of(board, ("Ashh",))


def test_tokens_of_one_name_are_told_apart_by_cell():
    board = annotated(plan(5, 5, figures=[figure("Orc", 0, 0), figure("Ash", 1, 1)]), tokens=["Imp@D4"])
    assert display_names([*board.tokens, board.tokens[0]]) == ["Orc (A1)", "Ash", "Imp", "Orc (A1)"]


@pytest.mark.parametrize(("name", "letters"), [("Ash", "As"), ("Goblin 12", "G12"), ("orc king", "OK"), ("?", "")])
def test_initials(name, letters):
    assert initials(name) == letters


def test_labels_stay_on_the_board_and_off_each_other():
    lettering = Lettering(Box(0, 0, 10, 10), 1)
    [((x, y), _)] = lettering.at(["corner"], [(0, 0)])
    assert x > 1 and y > 0.5
    assert lettering.at(["other"], [(0, 0), (5, 5)]) == [((5, 5), "other")]
    assert lettering.at(["third"], [(0, 0), (5, 5)]) == []


def test_borders_are_joined_into_runs():
    assert borders(Grid(2, 3), np.array([[0, 1], [0, 1], [0, 0]]), np.ones((3, 2), bool)) == [
        ((1, 0), (1, 2)),
        ((1, 2), (2, 2)),
    ]


def test_without_a_font_letters_lose_their_accents_or_become_question_marks(monkeypatch):
    monkeypatch.setattr(lettering, "_SYSTEM_FONTS", ())
    assert [run.text for run in lettering.runs_of("Höhle Việt 弓", bold=False)] == ["Höhle Viet ?"]


def test_another_script_takes_a_font_of_the_computers():
    if not lettering.can_draw("Я"):
        pytest.skip("this computer has no font for Cyrillic")
    [run] = lettering.runs_of("Ярослав", bold=True)
    assert run.text == "Ярослав" and run.font != lettering.bundled_font(True)


def words_in(layers, name):
    return [text for _, text in texts(layers, name)]


def test_low_walls_and_ledges_look_different_from_full_ones():
    kinds = [{}, {"cover": True}, {"bottom": 10}, {"kind": "curtain", "height": 4}]
    walls = [{"points": [[x, 0], [x, 2]]} | kind for x, kind in enumerate(kinds, 1)]
    ground = [patch("ground", 6, 0, elevation=10), patch("ground", 8, 0, elevation=30)]
    ground += [patch("obstacle", 10, 0), patch("obstacle", 10, 2, cover=True)]
    layers = layers_of(annotated(plan(12, 6, walls, [figure("Bat", 5, 4, elevation=30)], ground)))
    looks = {key.meaning.partition(" (")[0]: repr(key.marks) for key in keys_of(layers)}
    meanings = (
        "Wall",
        "Low wall",
        "Wall overhead or underfoot",
        "Low curtain",
        "Ledge",
        "Cliff",
        "Obstacle",
        "Low obstacle",
    )
    assert len({looks[meaning] for meaning in meanings}) == len(meanings)
    assert "Bat +30 ft" in words_in(layers, "tokens")


def test_a_fabula_token_shows_its_own_weapons_ring_with_its_hole():
    archer = figure("Ash", 20, 20, stats={"dexterity": "d6", "weapons": ["bow"]})
    layers = layers_of(annotated(plan(41, 41, [], [archer]), "fabula"))
    (ring,) = marks(layers, "bands", Fill)
    tinted = shapely.MultiPolygon([(outline, holes) for outline, *holes in ring.polygons])
    assert [away for away in range(21) if shapely.contains_xy(tinted, 20.5 + away, 20.5)] == list(range(5, 17))
    assert "too close for bow" in words_in(layers, "bands")
    assert "Bow: 5 to 16 squares" in [key.meaning for key in keys_of(layers)]


@pytest.mark.parametrize(
    ("rules", "turns"), [("cyno", "12"), ("genesys", "123456"), ("13th-age", "12"), ("dnd5e", "1234")]
)
def test_turns_are_marked_as_the_game_counts_them_across_legs(rules, turns):
    move = {"figure": "Ash", "pace": "run", "path": [[12.5, 0.5]], "then": [{"path": [[12.5, 12.5]]}]}
    board = annotated(plan(14, 14, [], [figure("Ash", 0, 0, stats={"speed": 14})], moves=[move]), rules)
    assert "".join(filter(str.isdecimal, words_in(layers_of(board), "moves"))) == turns


def test_only_an_inch_map_has_an_inch_ruler():
    def inches(scene):
        labels = (mark for mark in ruled(scene, scene.grid.box, 0.4).marks if isinstance(mark, Labels))
        return [(text, at) for mark in labels for at, text in mark.texts if text.endswith("in")]

    across, down = (at for text, at in inches(scene_of({"table": {"width": 6, "height": 4}})) if text == "3in")
    assert (across[0], down[1]) == (6, 6) and across[1] > 8 and down[0] > 12
    assert inches(scene_of(foundry())) == []


def test_turns_that_end_in_one_cell_share_a_mark():
    move, cliff = {"figure": "Ash", "path": [[2.5, 0.5]]}, patch("ground", 2, 0, elevation=40)
    board = annotated(plan(8, 8, [], [figure("Ash", 1, 0)], [cliff], moves=[move]))
    assert [text for text in words_in(layers_of(board), "moves") if text[0].isdecimal()] == ["1-3", "4"]


def name_boxes(layers, name):
    """Round the letters of each label in a layer."""
    return [
        shapely.box(x - half, y - labels.size / 2, x + half, y + labels.size / 2)
        for labels in marks(layers, name, Labels)
        if labels.halo
        for (x, y), text in labels.texts
        for half in [lettering.text_width(text, labels.size, labels.bold) / 2]
    ]


def test_no_name_lies_on_a_lights_sign_or_on_a_cost():
    """Ash faces south, so his name goes above him. Bree's would go below her, on the lamp."""
    ash = figure("Ash the torchbearer", 3, 3, "friendly", facing=180, light="torch")
    lamp = {"at": [8.5, 4.3], "bright": 5, "dim": 10}
    layers = layers_of(annotated(plan(12, 8, figures=[ash, figure("Bree", 8, 3)], ambient="dark", lights=[lamp])))
    names = name_boxes(layers, "tokens")
    signs = [shapely.Point(at).buffer(0.28) for discs in marks(layers, "light", Discs) for at in discs.centres]
    costs = [shapely.Point(at).buffer(0.1) for at, _ in texts(layers, "reach")]
    assert len(names) == len(signs) == 2 and len(costs) > 20
    assert not shapely.intersects(shapely.union_all(names), [*signs, *costs]).any()


def test_a_door_that_is_drawn_twice_and_a_cell_that_is_crossed_twice_are_filled_once():
    doors = [{"points": ends, "kind": "door"} for ends in ([[2, 3], [2, 4]], [[2, 4], [2, 3]])]
    there_and_back = {"figure": "Ash", "path": [[3.5, 0.5], [0.5, 0.5]]}
    layers = layers_of(annotated(plan(6, 6, doors, [figure("Ash", 0, 0, "friendly")], moves=[there_and_back])))
    assert [len(fill.polygons) for fill in marks(layers, "walls", Fill)] == [1]
    assert len(marks(layers, "moves", Fill)[0].polygons) == 4


def test_dim_light_costs_no_more_strokes_on_a_larger_map_and_is_alike_in_every_cell(monkeypatch):
    strokes, line = [], ImageDraw.ImageDraw.line
    monkeypatch.setattr(ImageDraw.ImageDraw, "line", lambda *given, **more: strokes.append(line(*given, **more)))

    def painted(side):
        strokes.clear()
        painter = PixelPainter(Box(0, 0, side, side), 28)
        for mark in shade_layer(annotated(plan(side, side, ambient="dim")), over_art=False).marks:
            painter.paint(mark)
        return len(strokes), np.asarray(painter.image)

    (few, _), (many, picture) = painted(3), painted(30)
    cell = picture[28:56, 28:56]
    assert many == few and cell.min() < cell.max() - 50
    assert np.array_equal(picture[28:-28, 28:-28], np.tile(cell, (28, 28, 1)))
