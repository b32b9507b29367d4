"""What moving some standing points would do.

A move is judged in a window round it. If all that was joined inside the window is still joined
there, nothing on the rest of the board can have come apart.
"""

from typing import NamedTuple

import numpy as np
import shapely

from converter.geometry import Bools, Floats, Ints, box_round, components, distinct, parts_among
from converter.model.cells import grown
from converter.model.grid import Window
from converter.repair.rooms import NO_ROOM, Connections
from converter.repair.spots import Moves

_WINDOW_MARGIN_CELLS = 40
_STEP_REACH_CELLS = 3  # from a point to any in a neighbouring cell
_OUTCOMES_KEPT = 64


class TrialOutcome(NamedTuple):
    """Its maps are of the window."""

    moves: Moves
    is_harmless: bool
    opens_a_passage: bool
    joins_rooms: bool
    door_edges: Ints  # for each door in turn
    window: Window
    part: Ints
    room: Ints
    unwalled: dict[int, Bools]
    renumbered: list[tuple[int, int]]  # parts

    def adopt(self, connections: Connections) -> None:
        for old, new in self.renumbered:
            connections.part[connections.part == old] = new
        connections.part[self.window], connections.room[self.window] = self.part, self.room
        connections.edges_of[connections.raster.is_door] = self.door_edges
        for (column, row), point in self.moves.items():
            connections.points[row, column] = point
        for way, clear in self.unwalled.items():
            connections.unwalled[way][self.window] = clear


def outcome_of(connections: Connections, moves: Moves) -> TrialOutcome:
    """They are tried again only if something that bears on them has changed since the last repair."""
    outcomes, name, inputs = connections.cache.outcomes, tuple(moves.items()), _inputs_of(connections, moves)
    earlier = outcomes.pop(name, None)
    outcome: TrialOutcome = earlier[1] if earlier and earlier[0] == inputs else _Trial(connections, moves).outcome()
    outcomes[name] = inputs, outcome
    if len(outcomes) > _OUTCOMES_KEPT:
        del outcomes[next(iter(outcomes))]
    return outcome


def _inputs_of(connections: Connections, moves: Moves) -> object:
    raster, window, points = connections.raster, _window_round(moves, _WINDOW_MARGIN_CELLS), np.array([*moves.values()])
    box = grown(box_round(points), _STEP_REACH_CELLS)
    near, segments = np.sort(raster.dividers.tree.query(shapely.box(*box))), raster.dividers.segments
    maps = connections.part, connections.room, raster.passable, *connections.unwalled.values()
    arrays = (
        *(one[window] for one in maps),
        *(connections.points[_window_round(moves, 1)], connections.rooms.at(points), connections.part.max()),
        *(segments[near], raster.is_door[near], segments[raster.is_door], connections.edges_of[raster.is_door]),
    )
    return [one.tobytes() for one in arrays]


def _window_round(moves: Moves, margin: int) -> Window:
    columns, rows = (slice(max(min(axis) - margin, 0), max(axis) + margin + 1) for axis in zip(*moves, strict=True))
    return rows, columns


class _Tally(NamedTuple):
    rooms: set[int]
    splits: int  # parts of a room beyond its first
    joins: int  # rooms of a part beyond its first


class _Trial:
    def __init__(self, connections: Connections, moves: Moves) -> None:
        self._connections, self._moves = connections, moves
        self._window = window = _window_round(moves, _WINDOW_MARGIN_CELLS)
        columns, rows = np.array(list(moves)).T
        self._grid, moved = connections.grid.part(window), (rows - window[0].start, columns - window[1].start)
        self._is_moved: Bools = np.zeros(self._grid.shape, dtype=bool)
        self._is_moved[moved] = True
        self._points, self._room = connections.points[window].copy(), connections.room[window].copy()
        self._points[moved] = list(moves.values())
        self._room[moved] = connections.rooms.at(self._points[moved])
        self._unwalled = {way: clear[window].copy() for way, clear in connections.unwalled.items()}
        self._edges_of = connections.edges_of.copy()
        self._pieces_before, self._pieces = self._retest_steps()
        self._anchors = self._anchor_cells()
        self._old_parts, self._new_parts, self._part = self._renumbered()
        self._before = _tally(connections.room[window], connections.part[window])
        self._after = _tally(self._room, self._part)

    def outcome(self) -> TrialOutcome:
        numbers = zip(self._old_parts.tolist(), self._new_parts.tolist(), strict=True)
        return TrialOutcome(
            self._moves,
            is_harmless=self._is_harmless(),
            opens_a_passage=self._after.splits < self._before.splits,
            joins_rooms=self._joins_rooms(),
            door_edges=self._edges_of[self._connections.raster.is_door],
            window=self._window,
            part=self._part,
            room=self._room,
            unwalled=self._unwalled,
            renumbered=[(old, new) for old, new in numbers if old != new],
        )

    def _is_harmless(self) -> bool:
        """Nothing comes apart, no room loses its last cell and no door its last edge."""
        before, after = self._pieces_before[self._anchors], self._pieces[self._anchors]
        holds = len(distinct(before * self._pieces.size + after)) == len(distinct(before))
        doors_stay = ((self._edges_of > 0) | (self._connections.edges_of == 0)).all()
        rooms_stay = self._before.rooms <= self._after.rooms and self._after.splits <= self._before.splits
        return bool(holds and doors_stay and rooms_stay)

    def _joins_rooms(self) -> bool:
        """Whether a step would now go through a crack, straight or diagonally."""
        moved, points = np.flatnonzero(self._is_moved), self._points.reshape(-1, 2)
        around = self._grid.around(moved, self._grid.directions)
        here, there = moved[np.nonzero(around >= 0)[0]], around[around >= 0]
        clear = self._crossed(points[here], points[there])[0]
        strangers = (self._room.flat[there] != NO_ROOM) & (self._room.flat[there] != self._room.flat[here])
        is_new = self._part.flat[there] != self._part.flat[here]
        return self._after.joins > self._before.joins or bool((clear & strangers & is_new).any())

    def _retest_steps(self) -> tuple[Ints, Ints]:
        """Those to and from the moved cells. Gives the parts of the window alone, before and after."""
        connections, grid, passable = self._connections, self._grid, self._connections.raster.passable[self._window]
        moved, starts, were_clear = self._is_moved, dict[int, Ints](), []
        for way, clear in self._unwalled.items():
            starts[way] = np.flatnonzero(grid.has_neighbour(way) & (moved | grid.beside(moved, way)))
            were_clear.append(clear.flat[starts[way]])
            clear.flat[starts[way]] = False
        without_them = parts_among(grid, passable, self._unwalled)
        steps = np.hstack([[cells, grid.neighbours(cells, way)] for way, cells in starts.items()])
        for points, sign in ((connections.points[self._window], -1), (self._points, 1)):
            are_clear, doors = self._crossed(*points.reshape(-1, 2)[steps])
            np.add.at(self._edges_of, doors, sign)
        first = 0
        for way, cells in starts.items():
            self._unwalled[way].flat[cells] = are_clear[first : first + len(cells)]
            first += len(cells)

        def parts_with(chosen: Bools) -> Ints:
            links = without_them.flat[steps[:, chosen & passable.flat[steps].all(axis=0)]]
            return components(grid.count, *links)[without_them]

        return parts_with(np.concatenate(were_clear)), parts_with(are_clear)

    def _crossed(self, starts: Floats, ends: Floats) -> tuple[Bools, Ints]:
        """Which steps meet no wall, and the doors that those go through."""
        step, wall = self._connections.raster.dividers.meetings(starts, ends)
        clear = np.ones(len(starts), dtype=bool)
        clear[step[~self._connections.raster.is_door[wall]]] = False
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
        part, count = self._connections.part, self._pieces.size
        old, pieces = np.divmod(distinct((part[self._window] * count + self._pieces)[self._anchors]), count)
        old_parts = distinct(old)
        merged = components(len(old_parts) + count, np.searchsorted(old_parts, old), len(old_parts) + pieces)
        numbers = np.concatenate([old_parts, part.max() + 1 + np.arange(count)])[merged]
        return old_parts, numbers[: len(old_parts)], numbers[len(old_parts) + self._pieces]


def _tally(room: Ints, part: Ints) -> _Tally:
    room, part = room[room != NO_ROOM], part[room != NO_ROOM]
    count = room.max(initial=0) + 1
    parts, rooms = np.divmod(distinct(part * count + room), count)
    return _Tally(set(rooms.tolist()), len(rooms) - len(distinct(rooms)), len(parts) - len(distinct(parts)))
