"""Moving standing points, but only where that makes the grid more like the map.

A move is judged in a window round it. If all that was joined inside the window is still joined
there, nothing on the rest of the board can have come apart.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from converter.geometry.arrays import Bools, Floats, Ints, distinct
from converter.model.cells import DIRECTIONS, EAST, SOUTH, Cell, Point
from converter.raster.parts import components
from converter.repair.connections import Connections, parts_of
from converter.repair.rooms import NO_ROOM

Moves = Mapping[Cell, Point]

_WINDOW_MARGIN_CELLS = 40


class _Tally(NamedTuple):
    rooms: set[int]
    splits: int  # parts of a room beyond its first
    joins: int  # rooms of a part beyond its first


class Trial:
    """What some moves would do to the connections."""

    def __init__(self, connections: Connections, moves: Moves) -> None:
        self._connections = connections
        cells = np.array(list(moves))
        self._corner = np.maximum(cells.min(axis=0) - _WINDOW_MARGIN_CELLS, 0)
        right, bottom = cells.max(axis=0) + _WINDOW_MARGIN_CELLS + 1
        self._window = window = np.s_[self._corner[1] : bottom, self._corner[0] : right]
        self._cells = cells - self._corner
        moved = tuple(self._cells.T[::-1])
        self._is_moved: Bools = np.zeros(connections.part[window].shape, dtype=bool)
        self._is_moved[moved] = True
        self._points, self._room = connections.points[window].copy(), connections.room[window].copy()
        self._points[moved] = list(moves.values())
        self._room[moved] = connections.rooms.at(self._points[moved])
        self._unwalled = {way: clear[window].copy() for way, clear in connections.unwalled.items()}
        self.edges_of = connections.edges_of.copy()
        passable = connections.layout.passable[window]
        self._pieces_before = parts_of(self._unwalled, passable)
        for way in (EAST, SOUTH):
            self._retest_steps(way)
        self._pieces = parts_of(self._unwalled, passable)
        self._anchors = self._anchor_cells()
        self._old_parts, self._new_parts, self._part = self._renumbered()
        self._before = _tally(connections.room[window], connections.part[window])
        self._after = _tally(self._room, self._part)

    @property
    def is_harmless(self) -> bool:
        """Nothing comes apart, no room loses its last cell and no door its last edge."""
        before, after = self._pieces_before[self._anchors], self._pieces[self._anchors]
        holds = len(distinct(before * self._pieces.size + after)) == len(distinct(before))
        doors_stay = ((self.edges_of > 0) | (self._connections.edges_of == 0)).all()
        rooms_stay = self._before.rooms <= self._after.rooms and self._after.splits <= self._before.splits
        return bool(holds and doors_stay and rooms_stay)

    @property
    def opens_a_passage(self) -> bool:
        return self._after.splits < self._before.splits

    @property
    def joins_rooms(self) -> bool:
        """Whether a step would now go through a crack, straight or diagonally."""
        rows, columns = self._part.shape
        start = np.repeat(self._cells, len(DIRECTIONS), axis=0)
        end = start + np.tile(DIRECTIONS, (len(self._cells), 1))
        on_board = ((end >= 0) & (end < (columns, rows))).all(axis=1)
        here, there = (tuple(cells[on_board].T[::-1]) for cells in (start, end))
        clear = ~self._connections.walls.parts(self._points[here], self._points[there])
        strangers = (self._room[there] != NO_ROOM) & (self._room[there] != self._room[here])
        is_new = self._part[there] != self._part[here]
        return self._after.joins > self._before.joins or bool((clear & strangers & is_new).any())

    def adopt(self) -> None:
        connections, window = self._connections, self._window
        for old, new in zip(self._old_parts, self._new_parts, strict=True):
            if old != new:
                connections.part[connections.part == old] = new
        connections.part[window], connections.room[window] = self._part, self._room
        connections.points[window], connections.edges_of = self._points, self.edges_of
        for way, clear in self._unwalled.items():
            connections.unwalled[way][window] = clear

    def _retest_steps(self, way: int) -> None:
        across, down = DIRECTIONS[way]
        rows, columns = self._is_moved.shape
        changed = np.logical_or(self._is_moved[: rows - down, : columns - across], self._is_moved[down:, across:])
        row, column = np.nonzero(changed)
        for points, sign in ((self._connections.points[self._window], -1), (self._points, 1)):
            clear, doors = self._crossed(points[row, column], points[row + down, column + across])
            np.add.at(self.edges_of, doors, sign)
        self._unwalled[way][row, column] = clear

    def _crossed(self, starts: Floats, ends: Floats) -> tuple[Bools, Ints]:
        """Which steps meet no wall, and the doors that those go through."""
        step, wall = self._connections.layout.dividers.meetings(starts, ends)
        clear = np.ones(len(starts), dtype=bool)
        clear[step[~self._connections.is_door[wall]]] = False
        return clear, wall[clear[step]]

    def _anchor_cells(self) -> Bools:
        """The cells that must keep their connections: those in a room, and those that lead out of the window."""
        anchors: Bools = self._room != NO_ROOM
        board_rows, board_columns = self._connections.part.shape
        down, across = self._window
        anchors[0] |= down.start > 0
        anchors[-1] |= down.stop < board_rows
        anchors[:, 0] |= across.start > 0
        anchors[:, -1] |= across.stop < board_columns
        return anchors & ~self._is_moved

    def _renumbered(self) -> tuple[Ints, Ints, Ints]:
        """The parts that have anchors, the numbers that they would now have, and every cell's."""
        part = self._connections.part
        old_parts, old = np.unique(part[self._window][self._anchors], return_inverse=True)
        merged = components(len(old_parts) + self._pieces.size, old, len(old_parts) + self._pieces[self._anchors])
        numbers = np.concatenate([old_parts, part.max() + 1 + np.arange(self._pieces.size)])[merged]
        return old_parts, numbers[: len(old_parts)], numbers[len(old_parts) + self._pieces]


def _tally(room: Ints, part: Ints) -> _Tally:
    room, part = room[room != NO_ROOM], part[room != NO_ROOM]
    pairs, rooms = len(distinct(part * (room.max(initial=0) + 1) + room)), distinct(room)
    return _Tally(set(rooms.tolist()), pairs - len(rooms), pairs - len(distinct(part)))
