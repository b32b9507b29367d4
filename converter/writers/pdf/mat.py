"""The mat's pages."""

from collections.abc import Sequence

from converter.drawing.fonts import one_line
from converter.drawing.frame import framed
from converter.drawing.marks import Layer, Mark, keys_of
from converter.model.scene import Box
from converter.writers.backdrop import Backdrop
from converter.writers.pdf.culling import MarkIndex
from converter.writers.pdf.guides import foot_marks, plan_marks, tile_guides
from converter.writers.pdf.painter import PdfPainter
from converter.writers.pdf.tiling import MARGIN, Tile, Tiling
from converter.writers.sheet import marks_of

_PLAN_TEXT_IN = 0.13
_PLAN_WORDS_IN = 2.2  # about the height of the heading and the legend


class Mat:
    def __init__(
        self, title: str, tiling: Tiling, inches_per_cell: float, backdrop: Backdrop | None, layers: Sequence[Layer]
    ) -> None:
        self.title, self.tiling, self.inches_per_cell, self.backdrop = title, tiling, inches_per_cell, backdrop
        self.keys, self.index = keys_of(layers), MarkIndex(marks_of(layers))
        self.painter = PdfPainter(tiling.page, one_line(title))

    def add_plan(self, board: Box, captions: Sequence[str]) -> None:
        """The whole map on one page, with the legend and the place of every other page."""
        width, height = self.tiling.window
        text_size = _PLAN_TEXT_IN * max(board.width / width, board.height / (height - _PLAN_WORDS_IN))
        frame = framed(board, self.title, captions, self.keys, text_size)
        scale = min(width / frame.box.width, height / frame.box.height)
        with self.painter.showing(frame.box, (MARGIN + (width - frame.box.width * scale) / 2, MARGIN), scale):
            self._paint_map(board)
            self.painter.paint([*plan_marks(self.tiling.tiles(), self.inches_per_cell), *frame.marks], frame.box)
        self._end_page(foot_marks(self.tiling, "This page is the plan, and is not to scale."))

    def add_tile(self, tile: Tile) -> None:
        window = Box(*(side / self.inches_per_cell for side in tile.box))
        with self.painter.showing(window, (MARGIN, MARGIN), self.inches_per_cell):
            self._paint_map(window)
        self._end_page(tile_guides(self.tiling, tile, self.inches_per_cell, self.title))

    def _paint_map(self, window: Box) -> None:
        if self.backdrop:
            self.painter.paint_art(self.backdrop)
        self.painter.paint(self.index.touching(window), window)

    def _end_page(self, guides: Sequence[Mark]) -> None:
        page = Box(0, 0, *self.tiling.page)
        with self.painter.showing(page, (0, 0), 1):
            self.painter.paint(guides, page)
        self.painter.end_page()
