"""What several checks need to know of one map."""

from functools import cached_property

import numpy as np

from converter.geometry.arrays import Bools, Ints, shifted
from converter.model.cells import DIRECTIONS, Point
from converter.raster.layout import Layout
from converter.raster.parts import connected_parts
from converter.raster.placement import Placement, Placer, is_on_board
from converter.raster.steps import unwalled_edges
from converter.repair.connections import Connections


class Survey:
    """Arrays of cells are by flat index."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.connections = Connections(layout)

    @cached_property
    def part_doors_open(self) -> Ints:
        """The part of the grid that each cell is in. A one-way wall does not divide it."""
        return self._parts(~self.connections.is_door)

    @cached_property
    def part_doors_shut(self) -> Ints:
        return self._parts(np.ones_like(self.connections.is_door))

    @cached_property
    def placements(self) -> list[Placement | None]:
        """For each token; None for one that is off the map."""
        layout, placer = self.layout, Placer(self.layout)
        return [
            placer.place(token.at, token.cells_across) if is_on_board(layout, token.at) else None
            for token in layout.scene.tokens
        ]

    @cached_property
    def token_cells(self) -> Ints:
        return np.array([self.layout.index_of(place.cell) for place in self.placements if place], dtype=np.int64)

    @cached_property
    def door_cells(self) -> Ints:
        """The cells on either side of a door's edges."""
        cells = []
        for direction, crossings in self.layout.crossings.items():
            before = crossings.cell[self.connections.is_door[crossings.wall]]
            before = before[self.connections.unwalled[direction].flat[before]]
            cells += [before, before + self.layout.offset_of(direction)]
        return np.concatenate(cells)

    def point_of(self, cell: int) -> Point:
        """Where a cell stands."""
        column, row = self.layout.cell_of(cell)
        return self.layout.standing.get((column, row), (column + 0.5, row + 0.5))

    def _parts(self, stopping: Bools) -> Ints:
        passable, clear = self.layout.passable, unwalled_edges(self.layout, stopping)
        return connected_parts(
            {way: clear[way] & passable & shifted(passable, *DIRECTIONS[way]) for way in clear}
        ).ravel()
