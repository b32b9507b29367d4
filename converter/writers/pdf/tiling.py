"""Cutting a mat into pages. Lengths are in inches."""

import math
from typing import NamedTuple

from converter.model.scene import Box

PAPERS = {"a4": (210 / 25.4, 297 / 25.4), "letter": (8.5, 11.0)}
MARGIN = 0.4  # most printers cannot print the outer quarter of an inch
FOOT = 0.35  # more margin at the bottom, for the ruler and the page's name
OVERLAP = 0.4


class Tile(NamedTuple):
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

    def tiles(self) -> list[Tile]:
        return [self._tile(column, row) for row in range(self.rows) for column in range(self.columns)]

    def _tile(self, column: int, row: int) -> Tile:
        width, height = self.window
        left, top = column * (width - OVERLAP), row * (height - OVERLAP)
        return Tile(column, row, Box(left, top, min(left + width, self.mat[0]), min(top + height, self.mat[1])))


def tiling_for(width: float, height: float, paper: str) -> Tiling:
    """The paper upright or on its side, whichever takes fewer pages."""
    short, long = PAPERS[paper]
    return min((Tiling(page, (width, height)) for page in ((short, long), (long, short))), key=lambda one: one.pages)


def _pages_along(length: float, window: float) -> int:
    return max(1, math.ceil((length - OVERLAP) / (window - OVERLAP) - 1e-9))
