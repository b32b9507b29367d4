"""The mat: the map at table scale, tiled over pages, after a page that shows how they fit. Lengths are in inches."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import shapely

from converter import limits, progress
from converter.messages import remedy
from converter.model.board import Board, RulesInForce
from converter.model.cell_names import column_name
from converter.model.cells import Box, Point, corners
from converter.model.grid import Grid
from converter.model.notices import Notice
from converter.model.scene import Scene
from converter.model.units import TABLE_INCH_FT
from converter.model.words import count_of, plain
from converter.pictures import palette
from converter.pictures.drawing import Drawing
from converter.pictures.frame import framed, label_step, title_of
from converter.pictures.layers import Layer, keys_of
from converter.pictures.marks import Labels, Line, Mark, Stroke
from converter.pictures.pdf.painter import MarkIndex, PdfPainter
from converter.pictures.shapes import closed
from converter.pictures.sheet import Backdrop, find_backdrop, font_warnings, layers_with_view, marks_of
from converter.pictures.subject import subject_of
from converter.writers import Rendered, Request

PAPERS = {"a4": (210 / 25.4, 297 / 25.4), "letter": (8.5, 11.0)}
MARGIN = 0.4  # most printers cannot print the outer quarter of an inch
FOOT = 0.35  # more margin at the bottom, for the ruler and the page's name
OVERLAP = 0.4

_MANY_PAGES = 50
_MOST_PAGES = 400
_ART_PX_PER_INCH = 150
_HOW_TO_JOIN = (
    "Print at 100% (actual size) and check the ruler. Cut off each page's left and top margins, "
    "and lay its cut edges on the dashed lines of the pages to its left and above it."
)

_PLAN_TEXT_IN = 0.13
_PLAN_WORDS_IN = 2.2  # about the height of the heading and the legend

_TEXT_IN = 0.11
_TICK_IN = 0.14
_RULER_INCHES = 3
_RULER_CM = 5


class MatPage(NamedTuple):
    column: int
    row: int
    box: Box  # its part of the mat

    @property
    def name(self) -> str:
        """'2-3' for the second row's third page, unlike any cell's name."""
        return f"{self.row + 1}-{self.column + 1}"


class Tiling(NamedTuple):
    page: tuple[float, float]
    mat: tuple[float, float]

    @property
    def window(self) -> tuple[float, float]:
        """How much of the mat a page holds."""
        return self.page[0] - 2 * MARGIN, self.page[1] - 2 * MARGIN - FOOT

    @property
    def columns(self) -> int:
        return _pages_along(self.mat[0], self.window[0])

    @property
    def rows(self) -> int:
        return _pages_along(self.mat[1], self.window[1])

    @property
    def pages(self) -> int:
        return self.columns * self.rows

    def tiles(self) -> list[MatPage]:
        return [self._tile(column, row) for row in range(self.rows) for column in range(self.columns)]

    def _tile(self, column: int, row: int) -> MatPage:
        width, height = self.window
        left, top = column * (width - OVERLAP), row * (height - OVERLAP)
        return MatPage(column, row, Box(left, top, min(left + width, self.mat[0]), min(top + height, self.mat[1])))


def tiling_for(width: float, height: float, paper: str) -> Tiling:
    """The paper upright or on its side, whichever takes fewer pages."""
    short, long = PAPERS[paper]
    return min((Tiling(page, (width, height)) for page in ((short, long), (long, short))), key=lambda one: one.pages)


def _pages_along(length: float, window: float) -> int:
    return max(1, math.ceil((length - OVERLAP) / (window - OVERLAP) - 1e-9))


def render(request: Request) -> Rendered:
    warnings: list[Notice] = []
    subject, paper = subject_of(request, warnings), request.options.paper
    board = subject.board
    inches_per_cell, scale_words = _scale(board.scene, request.rules)
    tiling = tiling_for(board.box.width * inches_per_cell, board.box.height * inches_per_cell, paper)
    advice = remedy("to", "; --to png gives one picture, and --crop a part")
    limits.enforce(tiling.pages, _MOST_PAGES, "pages as a mat", remedy=advice)
    cell_px = _ART_PX_PER_INCH * inches_per_cell
    backdrop = find_backdrop(subject, cell_px, warnings)
    chosen = subject.layers("mat", bool(backdrop))
    drawing = Drawing(board, cell_px, chosen, over_art=bool(backdrop), fog=palette.WHITE)  # white takes no ink
    rings = drawing.rings(subject.findings()) if "repairs" in chosen else []
    layers = layers_with_view(drawing, subject, chosen, rings)
    mat = Mat(board, tiling, inches_per_cell, backdrop, layers)
    if (pages := len(mat.tiles)) > _MANY_PAGES:
        warnings.append(Notice("many-pages", f"The mat takes {pages} pages; its first page shows which you need."))
    size = f"{plain(tiling.mat[0], 1)} by {plain(tiling.mat[1], 1)} inches at {scale_words}"
    summary = f"The mat is {size}, on {count_of(pages, 'page')} of {paper.capitalize()}."
    mat.add_plan([summary, _HOW_TO_JOIN])
    for tile in progress.counted("drawing pages", list(mat.tiles)):
        mat.add_tile(tile)
    warnings += font_warnings(marks_of(layers), title_of(board.scene, 200))
    return Rendered(mat.painter.finished(), warnings=tuple(warnings), advice=(summary, *_advice(board, chosen)))


def _advice(board: Board, layers: Collection[str]) -> Iterator[str]:
    yield "Print it at 100% (actual size)."
    if "tokens" not in layers and board.scene.tokens:
        yield "It has no tokens" + remedy("layers", "; --layers walls,tokens prints them.")


def _scale(scene: Scene, rules: RulesInForce) -> tuple[float, str]:
    """A cell's size in inches, and the scale in words. A game played with a ruler has a scale of its own."""
    if rules.distance_unit == "inches":
        return scene.cell_ft / TABLE_INCH_FT, f"an inch to {plain(TABLE_INCH_FT)} ft"
    return 1, "an inch a hex, flat to flat" if scene.hexes else "an inch a square"


class Mat:
    def __init__(
        self, board: Board, tiling: Tiling, inches_per_cell: float, backdrop: Backdrop | None, layers: Sequence[Layer]
    ) -> None:
        self.board, self.tiling, self.inches_per_cell, self.backdrop = board, tiling, inches_per_cell, backdrop
        self.keys, self.index = keys_of(layers), MarkIndex(marks_of(layers))
        self.painter = PdfPainter(tiling.page, title_of(board.scene, 200))
        # Each page's window in cells. A page on which nothing is revealed is not printed.
        windows = {tile: self._window(tile) for tile in tiling.tiles()}
        self.tiles = {
            tile: box
            for tile, box in windows.items()
            if not board.part or board.part.shape.intersects(shapely.box(*box))
        }

    def add_plan(self, captions: Sequence[str]) -> None:
        """The whole map on one page, with the legend and the place of every other page."""
        box, (width, height) = self.board.box, self.tiling.window
        text_size = _PLAN_TEXT_IN * max(box.width / width, box.height / (height - _PLAN_WORDS_IN))
        frame = framed([self.board], captions, self.keys, text_size)
        scale = min(width / frame.box.width, height / frame.box.height)
        with self.painter.showing(frame.box, (MARGIN + (width - frame.box.width * scale) / 2, MARGIN), scale):
            self._paint_map(box)
            self.painter.paint([*_plan_marks(self.tiles), *frame.marks], frame.box)
        self._end_page(_foot_marks(self.tiling, "This page is the plan, and is not to scale."))

    def add_tile(self, tile: MatPage) -> None:
        with self.painter.showing(self.tiles[tile], (MARGIN, MARGIN), self.inches_per_cell):
            self._paint_map(self.tiles[tile])
        names = _cell_names(self.board.grid, self.tiles[tile], self.inches_per_cell)
        self._end_page(_tile_guides(self.tiling, tile, names, title_of(self.board.scene, 40)))

    def _window(self, tile: MatPage) -> Box:
        corner = self.board.box[:2] * 2
        return Box(*(start + side / self.inches_per_cell for start, side in zip(corner, tile.box, strict=True)))

    def _paint_map(self, window: Box) -> None:
        if self.backdrop:
            self.painter.paint_art(self.backdrop)
        self.painter.paint(self.index.touching(window), window)

    def _end_page(self, guides: Sequence[Mark]) -> None:
        page = Box(0, 0, *self.tiling.page)
        with self.painter.showing(page, (0, 0), 1):
            self.painter.paint(guides, page)
        self.painter.end_page()


def _foot_marks(tiling: Tiling, words: str) -> list[Mark]:
    """A ruler of inches and centimetres to check the printer, and a line of text. In inches on the page."""
    y = tiling.page[1] - MARGIN - 0.04
    lines: list[Line] = [[(MARGIN, y), (MARGIN + _RULER_INCHES, y)]]
    lines += [[(MARGIN + inch, y), (MARGIN + inch, y - 0.11)] for inch in range(_RULER_INCHES + 1)]
    lines += [[(MARGIN + cm / 2.54, y), (MARGIN + cm / 2.54, y + 0.07)] for cm in range(_RULER_CM + 1)]
    left = MARGIN + _RULER_INCHES + 0.15
    check = f"The ruler is {_RULER_INCHES} inches; its lower ticks are centimetres. Print at 100%."
    return [
        Stroke(lines, palette.INK, 0.01),
        Labels([((left, y - 0.1), words)], palette.INK, _TEXT_IN, bold=True, centred=False),
        Labels([((left, y + 0.06), check)], palette.FAINT_INK, _TEXT_IN * 0.85, centred=False),
    ]


def _tile_guides(tiling: Tiling, tile: MatPage, cell_names: Sequence[tuple[Point, str]], title: str) -> list[Mark]:
    """A page's margins, in inches on the page."""
    shown = Box(MARGIN, MARGIN, MARGIN + tile.box.width, MARGIN + tile.box.height)
    return [
        Stroke([closed(corners(shown))], palette.INK, 0.006),
        *_overlap_marks(tiling, tile, shown),
        Labels(cell_names, palette.FAINT_INK, _TEXT_IN * 0.9),
        *_foot_marks(tiling, f"Page {tile.name} · {title}"),
    ]


def _overlap_marks(tiling: Tiling, tile: MatPage, shown: Box) -> list[Mark]:
    """Dashes where the cut edges of the pages to the right and below will lie, running on into the margin."""
    lines: list[Line] = []
    if tile.column < tiling.columns - 1:
        x = shown.right - OVERLAP
        lines.append([(x, shown.top - _TICK_IN), (x, shown.bottom + _TICK_IN)])
    if tile.row < tiling.rows - 1:
        y = shown.bottom - OVERLAP
        lines.append([(shown.left - _TICK_IN, y), (shown.right + _TICK_IN, y)])
    # They lie just inside the overlap, so that the next page hides them.
    lines = [[(x + 0.015, y + 0.015) for x, y in line] for line in lines]
    return [Stroke(lines, palette.WHITE, 0.025), Stroke(lines, palette.INK, 0.012, dash=(0.08, 0.06))]


def _cell_names(grid: Grid, window: Box, inches_per_cell: float) -> list[tuple[Point, str]]:
    def centres(axis: int) -> list[tuple[int, float]]:
        """The columns or rows that have their centres on the page."""
        start, end = (side * inches_per_cell for side in window[axis::2])
        inches = enumerate(grid.middle_of(number, axis) * inches_per_cell for number in range(grid.shape[1 - axis]))
        on_page = [(number, MARGIN + at - start) for number, at in inches if start < at < end]
        return on_page[:: label_step(0.25 / inches_per_cell)]

    edge = MARGIN - _TEXT_IN
    columns = [((x, edge + 0.02), column_name(column)) for column, x in centres(0)]
    return columns + [((edge, y), str(row + 1)) for row, y in centres(1)]


def _plan_marks(tiles: Mapping[MatPage, Box]) -> list[Mark]:
    """Where each page goes, in cells on the map."""
    boxes = list(tiles.values())
    size = max((max(box.width, box.height) for box in boxes), default=1) / 9
    cuts = [[(box.left, box.bottom), (box.left, box.top), (box.right, box.top)] for box in boxes]
    middles = [((box.left + box.right) / 2, (box.top + box.bottom) / 2) for box in boxes]
    names = [(middle, tile.name) for middle, tile in zip(middles, tiles, strict=True)]
    return [
        Stroke(cuts, palette.WHITE, size * 0.14),
        Stroke(cuts, palette.BLUE, size * 0.06),
        Labels(names, palette.BLUE, size, bold=True, halo=palette.WHITE),
    ]
