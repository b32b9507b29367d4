"""The points of a cell at which it could stand, and which of them a step can join."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from converter.geometry.arrays import Bools, Floats, Ints
from converter.geometry.segments import cells_touched, cross, distance_to, norm
from converter.model.cells import Cell, Point
from converter.model.scene import Box
from converter.repair.connections import Connections
from converter.repair.rooms import NO_ROOM

Spot = tuple[Cell, int]  # a cell, and an index into its spots
STAYING = 0  # the index of the spot where a cell stands now

_LATTICE = (np.indices((5, 5)).reshape(2, -1).T + 0.5) / 5
_INSET_CELLS = 0.01
_DIGITS = 4
_LEAST_CLEARANCE_CELLS = 0.04
_GRAZE = 1e-7

# Staying is nearly free. A move is dearer the further it goes, when it ends hard by a wall, and
# most of all when it hands the cell to the other side of one.
_STAY_COST, _MOVE_COST, _COST_PER_CELL, _CRAMPED_COST, _CROSSING_COST = 0.05, 1, 0.5, 1, 2

# An allowance of work, in pairs of spots tested against walls, keeps a map of scribbles from taking hours.
_WORK_ALLOWED, _LEAST_WORK = 400_000_000, 4_000


class Spots(NamedTuple):
    points: Floats
    room: Ints
    cost: Floats


class SpotFinder:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections
        self._known: dict[Cell, Spots] = {}
        self._work = 0

    @property
    def is_spent(self) -> bool:
        return self._work > _WORK_ALLOWED

    def of(self, cell: Cell) -> Spots:
        if cell not in self._known:
            self._known[cell] = self._spots(cell)
        return self._known[cell]

    def moves_to(self, spots: Iterable[Spot]) -> dict[Cell, Point]:
        return {cell: tuple(self.of(cell).points[spot].tolist()) for cell, spot in spots if spot != STAYING}

    def forget(self, moved: Iterable[Cell]) -> None:
        for cell in moved:
            self._known.pop(cell, None)

    def joined(self, starts: Floats, ends: Floats, *cells: Cell) -> Bools:
        """For each start and each end, whether the line between them is clear. All lie in `cells`."""
        segments = np.vstack([self._segments_in(cell) for cell in cells])
        self._work += max(len(starts) * len(ends) * len(segments), _LEAST_WORK)
        return np.asarray(~crossings(starts, ends, segments).any(axis=2))

    @cached_property
    def _walls_by_cell(self) -> tuple[Ints, Ints]:
        layout = self._connections.layout
        return cells_touched(self._connections.walls.segments, layout.columns, layout.rows, _INSET_CELLS)

    def _segments_in(self, cell: Cell) -> Floats:
        cells, walls = self._walls_by_cell
        index = self._connections.layout.index_of(cell)
        first, last = cells.searchsorted((index, index + 1))
        return self._connections.walls.segments[walls[first:last]]

    def _spots(self, cell: Cell) -> Spots:
        connections, (column, row) = self._connections, cell
        inside = Box(column + _INSET_CELLS, row + _INSET_CELLS, column + 1 - _INSET_CELLS, row + 1 - _INSET_CELLS)
        others = np.vstack([_LATTICE + cell, connections.rooms.points_in(inside)], dtype=np.float64).round(_DIGITS)
        points: Floats = np.vstack([connections.points[row, column], others[self._is_clear(others, cell)]])
        room = connections.rooms.at(points)
        cost = _MOVE_COST + _COST_PER_CELL * norm(points - cell - 0.5) + _CRAMPED_COST * (room == NO_ROOM)
        cost += _CROSSING_COST * ~self.joined(points[:1], points, cell)[0]
        cost[STAYING] = _STAY_COST
        return Spots(points, room, cost)

    def _is_clear(self, points: Floats, cell: Cell) -> Bools:
        """Off the walls and the doors, and inside the rim."""
        layout = self._connections.layout
        near = layout.dividers.segments[layout.dividers.tree.query(shapely.box(*cell, cell[0] + 1, cell[1] + 1))]
        clearance = distance_to(points[:, None], near[:, :2], near[:, 2:]).min(axis=1, initial=1)
        to_rim = np.minimum(points - layout.rim[:2], layout.rim[2:] - points).min(axis=1)
        clear: Bools = np.minimum(clearance, to_rim) >= _LEAST_CLEARANCE_CELLS
        return clear


def crossings(starts: Floats, ends: Floats, segments: Floats) -> Bools:
    """By start, end and segment, whether the line from one to the other meets or all but meets it."""
    a, b = segments[:, :2], segments[:, 2:]
    start, end = starts[:, None, None], ends[None, :, None]
    straddles = cross(b - a, start - a) * cross(b - a, end - a) <= 0
    to_a, to_b = cross(end - start, a - start), cross(end - start, b - start)
    meets: Bools = straddles & (np.minimum(to_a, to_b) <= _GRAZE) & (np.maximum(to_a, to_b) >= -_GRAZE)
    return meets
