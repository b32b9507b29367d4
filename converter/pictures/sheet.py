"""What a request asks to have drawn, and the art beneath it, ready for a painter."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from PIL import Image

from converter.errors import InputError
from converter.model.board import Board, BoardToken
from converter.model.cells import Box
from converter.model.notices import Finding, Notice
from converter.model.scene import Scene
from converter.model.words import listed
from converter.pictures import palette
from converter.pictures.drawing import VIEW_LAYERS, Drawing, ViewLayers
from converter.pictures.frame import framed
from converter.pictures.lettering import can_draw, one_line
from converter.pictures.marks import Labels, Layer, Mark, keys_of, parts_of
from converter.pictures.overlays import burst_layer, path_layer, shot_layer, sight_line_layer
from converter.pictures.tokens import chosen_layer, display_names
from converter.pictures.views import viewers_of
from converter.repair import layout_of
from converter.repair.checks import findings_in
from converter.writers import Highlight, Request
from converter.writers.art import backed, in_colour, jpeg_of, stretch_warnings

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


def find_backdrop(request: Request, cell_px: float, warnings: list[Notice]) -> Backdrop | None:
    """The art at no more than `cell_px` pixels a cell. Damaged art is an error only when `--image` named it."""
    art = request.art(warnings)
    if art is None:
        return None
    try:
        pixels = art.decoded()
    except InputError as problem:
        if request.options.image:
            raise
        warnings.append(Notice("picture-missing", f"The map is drawn without its art: {problem.cause}."))
        return None
    extent = request.scene.extent
    warnings += stretch_warnings(request.scene, pixels.size)
    width, height = (
        max(1, min(have, round(cells * cell_px), _LARGEST_SIDE_PX))
        for have, cells in ((pixels.width, extent.width), (pixels.height, extent.height))
    )
    resized = in_colour(pixels).resize((width, height), Image.Resampling.LANCZOS, reducing_gap=2)
    return Backdrop(backed(resized, palette.FLOOR), extent)


class Sheet(NamedTuple):
    """A whole picture: the floor, the art on it, and the marks on that."""

    title: str
    box: Box
    board: Box
    backdrop: Backdrop | None
    marks: Sequence[Mark]


def cell_px_for(scene: Scene, asked: int | None, warnings: list[Notice]) -> float:
    """A cell's size: as asked, or one that suits the map, but never one that gives too large a picture."""
    box = scene.grid.box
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


def findings_to_show(request: Request) -> tuple[Finding, ...]:
    """Players get none, since a gap or a repair can mark a secret door."""
    return () if request.for_players else findings_in(request.scene, layout_of(request.board()))


def size_words(board: Board) -> str:
    scene = board.scene
    return scene.grid.size_words + (f" of {scene.cell}" if scene.cell.unit else "")


def sheet_for(request: Request, cell_px: float, art_cell_px: float, warnings: list[Notice]) -> Sheet:
    board, options, highlight = request.board(), request.options, request.highlight
    backdrop = find_backdrop(request, art_cell_px, warnings)
    with_moves = "moves" in options.layers and not highlight
    with_vantage = bool(highlight) or any(layer in VIEW_LAYERS for layer in options.layers)
    drawing = Drawing(board, cell_px, over_art=bool(backdrop), with_moves=with_moves, with_vantage=with_vantage)
    caption = f"{size_words(board)} · {board.rules.title}"
    if highlight:
        layers, captions = _answer_layers(drawing, highlight), [caption, *highlight.caption.splitlines()]
    else:
        viewers = viewers_of(board, options.show)
        viewers = viewers if any(layer in VIEW_LAYERS for layer in options.layers) else []
        layers = drawing.stacked(drawing.view(viewers, options.layers), drawing.rings(findings_to_show(request)))
        captions = [caption + _viewer_words(board, viewers)]
    text_px = max(drawing.box.width, drawing.box.height) * cell_px / _TEXT_SIZES_ACROSS
    text_size = min(max(text_px, _TEXT_PX[0]), _TEXT_PX[1]) / cell_px
    frame = framed(board.scene, board.scene.name, captions, keys_of(layers), text_size)
    return Sheet(board.scene.name, frame.box, drawing.box, backdrop, [*marks_of(layers), *frame.marks])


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


def _viewer_words(board: Board, viewers: Sequence[BoardToken]) -> str:
    ids = {viewer.token.id for viewer in viewers}
    names = [name for name, one in zip(display_names(board.tokens), board.tokens, strict=True) if one.token.id in ids]
    return f" · as seen by {listed(names)}" if names else ""


def _answer_layers(drawing: Drawing, highlight: Highlight) -> list[Layer]:
    grid, by_id = drawing.board.grid, {placed.token.id: placed for placed in drawing.board.tokens}
    viewer, other = by_id[highlight.viewer], by_id[highlight.target]
    lines = [sight_line_layer(viewer, other, one) for one in viewer.targets if one.id == highlight.target]
    over = [path_layer(grid, highlight.path, viewer), *lines, chosen_layer([viewer], drawing.board.scene)]
    view = ViewLayers([burst_layer(grid, highlight.area)], over)
    return drawing.stacked(view, shot_layer(grid, highlight.shot_from, viewer))
