"""A subject with its frame, and the art beneath it, ready for a painter."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from PIL import Image

from converter.art.pixels import backed, in_colour, jpeg_of
from converter.art.place import stretch_warnings
from converter.errors import InputError
from converter.model.board import Board, BoardToken
from converter.model.cells import Box, corners, overlap
from converter.model.notices import Notice
from converter.model.words import listed
from converter.options import SURVEY_LAYERS, VIEW_LAYERS
from converter.pictures import palette
from converter.pictures.drawing import Drawing, ViewLayers
from converter.pictures.floors import as_on, every_token, whereabouts
from converter.pictures.frame import framed, moved, moved_box, side_by_side, title_of
from converter.pictures.layers import Layer, keys_of
from converter.pictures.lettering import can_draw, one_line
from converter.pictures.light import ill_seen_words
from converter.pictures.marks import Labels, Mark, parts_of
from converter.pictures.overlays import answer_layers, floors_in
from converter.pictures.shapes import bounds_of
from converter.pictures.subject import Subject, in_one_box, subject_of
from converter.pictures.survey import survey_view
from converter.pictures.tokens import NAME_LETTERS, names_of
from converter.pictures.views import sees_any
from converter.writers import Highlight, Request

_LARGEST_SIDE_PX = 8192

_USUAL_SIDE_PX = 1300
_USUAL_PIXELS = 12_000_000
_MOST_PIXELS = 64_000_000
_LONGEST_SIDE_PX = 16_000
_USUAL_CELL_PX = (28, 72)  # the least and the most
_TEXT_PX = (15, 48)  # of the heading and the legend, likewise
_TEXT_SIZES_ACROSS = 95


class Backdrop(NamedTuple):
    image: Image.Image  # RGB
    box: Box  # where it lies, in cells

    def jpeg(self) -> bytes:
        return jpeg_of(self.image)


def find_backdrop(subject: Subject, cell_px: float, warnings: list[Notice]) -> Backdrop | None:
    """The art at no more than `cell_px` pixels a cell. Damaged art is an error only when `--image` named it."""
    request, board, extent = subject.request, subject.board, subject.board.scene.extent
    try:
        if (art := request.art.whole(warnings, with_hidden=True)) is None:
            return None
        pixels = art.decoded()
    except InputError as problem:
        if request.options.image:
            raise
        warnings.append(Notice("picture-missing", "The map is drawn without its art: " + problem.message + "."))
        return None
    warnings += stretch_warnings(board.scene, pixels.size)
    box = overlap(extent, board.box) if board.part else extent
    left, right = ((x - extent.left) / extent.width * pixels.width for x in (box.left, box.right))
    top, bottom = ((y - extent.top) / extent.height * pixels.height for y in (box.top, box.bottom))
    window = Box(left, top, right, bottom)
    width, height = (
        max(1, min(round(have), round(cells * cell_px), _LARGEST_SIDE_PX))
        for have, cells in ((window.width, box.width), (window.height, box.height))
    )
    # Any wider filter would carry a trace of what is cut away into what is left.
    blend, gap = (Image.Resampling.BOX, None) if board.part else (Image.Resampling.LANCZOS, 2)
    image = backed(in_colour(pixels).resize((width, height), blend, window, gap), palette.FLOOR)
    return Backdrop(image, box)


class Sheet(NamedTuple):
    """A whole picture: the floor, the art on it, and the marks on that."""

    title: str
    box: Box
    maps: Sequence[Box]  # where each floor lies; only an answer has several
    backdrops: Sequence[Backdrop]
    marks: Sequence[Mark]


def cell_px_for(box: Box, asked: int | None, warnings: list[Notice]) -> float:
    """A cell's size: as asked, or one that suits the map, but never one that gives too large a picture."""
    longest, pixels = max(box.width, box.height), _MOST_PIXELS if asked else _USUAL_PIXELS
    largest = min(math.sqrt(pixels / (box.width * box.height)), _LONGEST_SIDE_PX / longest)
    wanted = asked or min(max(int(_USUAL_SIDE_PX // longest), _USUAL_CELL_PX[0]), _USUAL_CELL_PX[1])
    if wanted <= largest:
        return wanted
    cell_px = math.floor(largest) or largest
    if asked:
        message = f"At {asked} pixels a cell the picture would be too large, so a cell is {cell_px:.3g}."
        warnings.append(Notice("picture-reduced", message))
    return cell_px


def size_words(board: Board) -> str:
    scene = board.scene
    return scene.grid.size_words + (f" of {scene.cell}" if scene.cell.unit else "")


def sheet_for(request: Request, art_zoom: float, warnings: list[Notice]) -> tuple[Sheet, float]:
    """The picture, and the size of a cell in pixels. The art has `art_zoom` times as many."""
    highlight = request.highlight
    requests = map(request.on_floor, floors_in(highlight, request.board())) if highlight else [request]
    subjects = in_one_box([subject_of(one, warnings) for one in requests])
    boards = [subject.board for subject in subjects]
    box, scene = boards[0].box, boards[0].scene
    spread = bounds_of(corners(moved_box(box, shift)) for shift in side_by_side(boards, 0))
    cell_px = cell_px_for(spread, request.options.cell_px, warnings)
    text_px = max(spread.width, spread.height) * cell_px / _TEXT_SIZES_ACROSS
    text_size = min(max(text_px, _TEXT_PX[0]), _TEXT_PX[1]) / cell_px
    maps, backdrops, marks, legend = [], [], [], []
    for subject, shift in zip(subjects, side_by_side(boards, text_size), strict=True):
        backdrop = find_backdrop(subject, cell_px * art_zoom, warnings)
        chosen = subject.layers("picture", bool(backdrop))
        drawing = Drawing(subject.board, cell_px, chosen, over_art=bool(backdrop))
        layers, captions = _answer_layers(drawing, highlight) if highlight else _view_layers(drawing, subject, chosen)
        maps.append(moved_box(box, shift))
        backdrops += [backdrop._replace(box=moved_box(backdrop.box, shift))] if backdrop else []
        marks += [moved(mark, shift) if any(shift) else mark for mark in marks_of(layers)]
        legend += layers
    frame = framed(boards, captions, keys_of(legend), text_size)
    title = scene.name if boards[1:] else title_of(scene, 200)
    return Sheet(title, frame.box, maps, backdrops, [*marks, *frame.marks]), cell_px


def layers_with_view(drawing: Drawing, subject: Subject, chosen: set[str], rings: Sequence[Layer]) -> list[Layer]:
    """All of a drawing's layers, with those that are chosen of the viewers' and of a survey's."""
    view, survey = drawing.view(subject.viewers), survey_view(drawing, chosen, subject.request.options.side)
    return drawing.stacked(view._replace(under=[*view.under, *survey.under]), *rings, *survey.over)


def marks_of(layers: Iterable[Layer]) -> list[Mark]:
    """The marks that have anything in them."""
    return [mark for layer in layers for mark in layer.marks if parts_of(mark)]


def font_warnings(marks: Iterable[Mark], title: str) -> list[Notice]:
    """For formats that carry their own letters, a warning if some cannot be drawn."""
    texts = (text for mark in marks if isinstance(mark, Labels) for _, text in mark.texts)
    if can_draw(one_line(title)) and all(map(can_draw, texts)):
        return []
    message = "No font on this computer has every letter of the names, so some are replaced; SVG and HTML keep them."
    return [Notice("font-missing", message)]


def _caption(board: Board) -> str:
    return f"{size_words(board)} · {board.rules.title}"


def _view_layers(drawing: Drawing, subject: Subject, chosen: set[str]) -> tuple[list[Layer], list[str]]:
    """The layers and the captions of a picture of the map."""
    board, options = subject.board, subject.request.options
    has_a_view = bool(chosen.intersection(VIEW_LAYERS))
    viewers = subject.viewers if has_a_view else []
    layers = layers_with_view(drawing, subject, chosen, drawing.rings(subject.findings()))
    seen_by = f" · as seen by {listed(names_of(viewers, every_token(board)))}" if viewers else ""
    asked_for = [as_on(board, one) for one in board.tokens_named(options.show)] if has_a_view else []
    captions = [_caption(board) + seen_by, _away_words(board, asked_for or viewers), ill_seen_words(board, viewers)]
    if board.survey and chosen.intersection(SURVEY_LAYERS):
        captions.append(board.survey(options.side).lines[0])
    return layers, list(filter(None, captions))


def _away_words(board: Board, viewers: Sequence[BoardToken]) -> str:
    """'Ash is below on Cellar, and sees none of this floor.'"""
    return " ".join(
        f"{one_line(one.token.name, NAME_LETTERS)} is {where}"
        + ("." if sees_any(board, one) else ", and sees none of this floor.")
        for one in viewers
        if (where := whereabouts(board, one))
    )


def _answer_layers(drawing: Drawing, highlight: Highlight) -> tuple[list[Layer], list[str]]:
    """The same for a picture of one answer."""
    under, over, on_top = answer_layers(drawing.board, highlight, drawing.lettering.copy())
    return drawing.stacked(ViewLayers(under, over), on_top), [_caption(drawing.board), *highlight.caption.splitlines()]
