"""How the grid connects its cells with every door open, beside how the drawn rooms do.

A *part* is a set of cells that straight steps join. A room whose cells lie in several parts has a
sealed passage. A one-way wall counts as a wall here, so that repair never makes use of one.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from converter.geometry.arrays import Bools, Ints, shifted
from converter.geometry.barriers import Barriers
from converter.model.cells import DIRECTIONS, EAST, SOUTH
from converter.raster.layout import Layout
from converter.raster.parts import connected_parts
from converter.repair.rooms import NO_ROOM, Rooms


class CutOff(NamedTuple):
    """Cells of a room that no steps join to its largest part."""

    room: int
    cells: Ints  # flat indices
    main_cell: int  # one in the largest part


class Connections:
    """Arrays are by row and column. Moving a standing point changes them in place."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.points = layout.points.reshape(layout.rows, layout.columns, 2).copy()
        self.is_door = np.array([wall.is_door for wall in layout.dividers.walls], dtype=bool)
        self.unwalled: dict[int, Bools] = {}
        self.edges_of = np.zeros(len(self.is_door), dtype=np.int64)  # how many each door has
        for direction, crossings in layout.crossings.items():
            clear = shifted(np.ones_like(layout.passable), *DIRECTIONS[direction])
            clear.flat[crossings.cell[~self.is_door[crossings.wall]]] = False
            np.add.at(self.edges_of, crossings.wall[clear.flat[crossings.cell]], 1)
            self.unwalled[direction] = clear
        self.part = parts_of(self.unwalled, layout.passable)

    @cached_property
    def walls(self) -> Barriers:
        """What still stops movement when every door is open."""
        return Barriers(wall for wall in self.layout.dividers.walls if not wall.is_door)

    @cached_property
    def rooms(self) -> Rooms:
        return Rooms(self.walls, self.layout.rim)

    @cached_property
    def room(self) -> Ints:
        """The room that each cell stands in; none for a cell that is impassable or hard by a wall."""
        return np.where(self.layout.passable, self.rooms.of_cells(self.points), NO_ROOM)

    def cut_off(self) -> list[CutOff]:
        """One entry for each sealed passage, the smallest first."""
        if self._cannot_be_sealed():
            return []
        cells = np.flatnonzero(self.room != NO_ROOM)
        keys = self.part.flat[cells] * (self.room.max() + 1) + self.room.flat[cells]
        order = np.argsort(keys, kind="stable")
        groups = np.split(cells[order], np.flatnonzero(np.diff(keys[order])) + 1) if len(cells) else []
        main_cells: dict[int, int] = {}
        found = []
        for group in sorted(groups, key=len, reverse=True):
            room = int(self.room.flat[group[0]])
            if room in main_cells:
                found.append(CutOff(room, group, main_cells[room]))
            main_cells.setdefault(room, int(group[0]))
        return found[::-1]

    def doors(self) -> Ints:
        """The drawn doors inside the rim, as indices of the layout's dividers."""
        dividers, rim, bridges = self.layout.dividers, self.layout.rim, set(self.layout.bridges)
        middles = (dividers.segments[:, :2] + dividers.segments[:, 2:]) / 2
        inside = ((middles > rim[:2]) & (middles < rim[2:])).all(axis=1)
        doors = np.flatnonzero(self.is_door & inside)
        return np.array([door for door in doors if dividers.walls[door] not in bridges], dtype=np.int64)

    def _cannot_be_sealed(self) -> bool:
        """Saves finding the rooms of a map that is all one part, or whose walls all lie on grid lines."""
        parts = self.part[self.layout.passable]
        if (parts == parts[:1]).all():
            return True
        segments = self.walls.segments
        straight = (segments[:, :2] == segments[:, 2:]).any(axis=1)
        return bool(straight.all() and (segments == np.round(segments)).all())


def parts_of(unwalled: dict[int, Bools], passable: Bools) -> Ints:
    return connected_parts(
        {way: unwalled[way] & passable & shifted(passable, *DIRECTIONS[way]) for way in (EAST, SOUTH)}
    )
