"""Putting something that stands at a point on the cells of its own side of the walls."""

from typing import NamedTuple

import numpy as np

from converter.geometry.arrays import Ints
from converter.geometry.segments import norm
from converter.model.cells import Cell, Point
from converter.raster.ground import NUDGE
from converter.raster.layout import Layout
from converter.raster.steps import whole_blocks

_SEARCH_CELLS = 2


class Placement(NamedTuple):
    cell: Cell  # the block's top-left one
    fits: bool  # False when a wall parts even the nearest block


def is_on_board(layout: Layout, at: Point) -> bool:
    """On the board, or on the strip of the map that is too narrow for a cell of its own."""
    left, top, right, bottom = layout.scene.extent
    return min(left, 0) <= at[0] <= max(right, layout.columns) and min(top, 0) <= at[1] <= max(bottom, layout.rows)


class Placer:
    """Finds the nearest block whose cells no wall parts from each other or from a point."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._whole: dict[int, np.ndarray] = {}

    def place(self, at: Point, size: int) -> Placement:
        layout = self.layout
        if size not in self._whole:
            self._whole[size] = whole_blocks(layout, size).ravel()
        # A point on the rim stands just inside it; a point on a wall, just east or south of it.
        rim = layout.rim
        point = np.minimum(np.maximum(at, rim[:2]) + NUDGE, np.subtract(rim[2:], 1e-4))
        candidates = self._by_nearness(point, size)
        for index in candidates[self._whole[size][candidates]]:
            centres = layout.points[layout.block(layout.cell_of(index), size)]
            if not layout.movement.parts(np.broadcast_to(point, centres.shape), centres).any():
                return Placement(layout.cell_of(index), True)
        return Placement(layout.cell_of(candidates[0]), False)

    def _by_nearness(self, point: np.ndarray, size: int) -> Ints:
        layout = self.layout
        last = max(layout.columns - size, 0), max(layout.rows - size, 0)
        ideal = np.clip(np.floor(point - size / 2 + 0.5).astype(np.int64), 0, last)
        spread = _SEARCH_CELLS + size // 2
        column, row = np.meshgrid(
            *(np.arange(max(at - spread, 0), min(at + spread, end) + 1) for at, end in zip(ideal, last, strict=True))
        )
        indices: Ints = (row * layout.columns + column).ravel()
        middles = np.stack([column.ravel(), row.ravel()], axis=1) + size / 2
        return indices[np.argsort(norm(middles - point), kind="stable")]
