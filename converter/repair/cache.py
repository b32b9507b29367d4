"""What repair worked out for one floor on one grid, so that a wall in one corner does not cost the whole map again.

Each result is kept with the values that it was worked out from, and is used only while those are equal.
So no edit has to say what it disturbs.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

import shapely

from converter.geometry import Bools, Floats, Ints
from converter.model.cells import Box
from converter.model.grid import Grid, Window


class Piece:
    """A connected piece of floor within one tile."""

    def __init__(self, shape: shapely.Polygon, grid: Grid) -> None:
        shapely.prepare(shape)
        self.shape, self._window = shape, grid.window(Box(*shape.bounds))
        self._last: tuple[bytes, Bools] | None = None

    def cells_on_it(self, points: Floats) -> tuple[Window, Bools]:
        """Given a point in every cell, by row and column."""
        near = points[self._window]
        if not self._last or self._last[0] != near.tobytes():
            self._last = near.tobytes(), shapely.intersects_xy(self.shape, near[..., 0], near[..., 1])
        return self._window, self._last[1]


class TileFloor(NamedTuple):
    segments: bytes  # of the walls in and round the tile
    pieces: list[Piece]


class CachedSearch(NamedTuple):
    cells: Ints  # rows of [column, row]: those that it looked at
    surroundings: object  # all that their spots are made from, which is quick to compare
    spots: object  # those themselves, which are often the same even so
    work: int
    found: Any


class RepairCache:
    def __init__(self) -> None:
        self.tiles: dict[Box, TileFloor] = {}
        self.touching: dict[tuple[Piece, Piece], bool] = {}
        self.outcomes: dict[Hashable, tuple[object, Any]] = {}  # of moves, each after its inputs; the oldest first
        self.searches: dict[Hashable, CachedSearch] = {}
