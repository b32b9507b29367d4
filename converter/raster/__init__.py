"""Rasterising: walls and areas become terrain, steps and edges, and tokens get their cells.

A `Raster` has all that is the same whichever doors are open, and a `Layout` adds the doors as they stand.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from converter.geometry import Bools, Floats, Ints, cells_touched
from converter.geometry.barriers import Barriers
from converter.model.board import IMPASSABLE, OPEN
from converter.model.cells import Box, Cell, Point, overlap
from converter.model.grid import Grid, flanks_of, opposite
from converter.model.scene import Wall
from converter.raster.ground import NUDGE, Ground
from converter.raster.wall_table import WallTable

_NEAR_CELLS = 0.002
_OF_THE_WALLS_ALONE = "barriers", "divides", "dividers", "is_door", "_cells_touched"


class Crossings(NamedTuple):
    """Pairs of a step in one direction and a wall of `Raster.dividers` that it meets."""

    cell: Ints  # where the step starts
    beyond: Ints  # where it ends
    wall: Ints
    forward: Bools  # whether the wall, when shut, stops the step
    backward: Bools  # and the step back


def all_shut(walls: Iterable[Wall]) -> tuple[Wall, ...]:
    return tuple(wall._replace(open=False, locked=False) if wall.open or wall.locked else wall for wall in walls)


@dataclass(frozen=True, eq=False)
class Raster:
    """Ground and walls on a grid, with every door shut. Repair gives it `bridges` and `standing` points."""

    grid: Grid
    extent: Box
    ground: Ground
    drawn: tuple[Wall, ...]
    bridges: tuple[Wall, ...] = ()
    standing: Mapping[Cell, Point] = field(default_factory=dict)
    _diagonal_crossings: dict[tuple[int, bool], Crossings] = field(default_factory=dict, init=False)

    @cached_property
    def rim(self) -> Box:
        """The board's edge, or the map's where that comes first, since walls stop there."""
        return overlap(self.extent, self.grid.box)

    def with_bridges(self, bridges: tuple[Wall, ...]) -> "Raster":
        """These, after any that it has."""
        bridged = replace(self, bridges=self.bridges + bridges)
        vars(bridged)["barriers"] = self.barriers.plus(wall for wall in bridges if wall.a != wall.b)
        return bridged

    def with_standing(self, standing: Mapping[Cell, Point]) -> "Raster":
        """It shares what has been worked out from the walls alone, and from the cells that stay."""
        moved = replace(self, standing=standing)
        vars(moved).update({name: getattr(self, name) for name in _OF_THE_WALLS_ALONE})
        is_moved = (moved.points != self.points).any(axis=1).reshape(self.grid.shape)
        vars(moved)["crossings"] = {
            side: moved._retested(self.crossings[side], side, is_moved) for side in self.crossings
        }
        return moved

    def _retested(self, before: Crossings, side: int, is_moved: Bools) -> Crossings:
        is_due = (is_moved | self.grid.beside(is_moved, side)) & self.grid.has_neighbour(side)
        stays, anew = ~is_due.flat[before.cell], self._crossings(side, np.flatnonzero(is_due))
        columns: list[Any] = [np.concatenate([old[stays], new]) for old, new in zip(before, anew, strict=True)]
        by_cell = np.argsort(columns[0], kind="stable")
        return Crossings(*(column[by_cell] for column in columns))

    def with_outlines(self, drawn: tuple[Wall, ...], bridges: tuple[Wall, ...]) -> list[Wall]:
        """Every wall that has a length: the drawn ones, the areas' outlines and the bridges."""
        outlines = self.ground.obstacle_outlines + self.ground.pit_outlines
        return [wall for wall in drawn + outlines + bridges if wall.a != wall.b]

    @cached_property
    def barriers(self) -> WallTable:
        return WallTable(self.with_outlines(self.drawn, self.bridges))

    @cached_property
    def stops_movement(self) -> Bools:
        """Which of the barriers do."""
        return self.barriers.where(lambda wall: wall.stops_movement_when_shut)

    @cached_property
    def stops_sight(self) -> Bools:
        """Which of the barriers may."""
        return self.barriers.where(lambda wall: wall.sight_when_shut != "passes")

    @cached_property
    def divides(self) -> Bools:
        """Which of the barriers get edges: whatever stops movement, and every door."""
        return self.barriers.where(lambda wall: wall.stops_movement_when_shut or wall.is_door)

    @cached_property
    def dividers(self) -> Barriers:
        return self.barriers.subset(self.divides)

    @cached_property
    def is_door(self) -> Bools:
        """Which of the dividers are."""
        return self.barriers.where(lambda wall: wall.is_door)[self.divides]

    @cached_property
    def passable(self) -> Bools:
        passable: Bools = self.ground.terrain != IMPASSABLE
        return passable

    @cached_property
    def points(self) -> Floats:
        """Each cell's standing point: its nudged centre, unless repair has moved it."""
        points = self.grid.centres(np.arange(self.grid.count)) + NUDGE
        for cell, point in self.standing.items():
            points[self.grid.index_of(cell)] = point
        return points

    def point_of(self, cell: Cell) -> Point:
        """Where a cell stands, without the nudge."""
        return self.standing.get(cell, self.grid.centre(cell))

    @cached_property
    def _cells_touched(self) -> Ints:
        return cells_touched(self.dividers.segments, self.grid, _NEAR_CELLS)[0]

    @cached_property
    def near_wall(self) -> Bools:
        """The cells that a divider may touch. A step between others meets nothing."""
        near = np.zeros(self.grid.shape, dtype=bool)
        near.flat[self._cells_touched] = True
        near.flat[list(map(self.grid.index_of, self.standing))] = True  # their steps can cut a notch of a third hex
        return near

    @cached_property
    def crossings(self) -> dict[int, Crossings]:
        """For each of the grid's `sides`."""
        return {side: self._crossings(side, self.steps_near_walls(side)) for side in self.grid.sides}

    def diagonal_crossings(self, direction: int, cuts_corners: bool) -> Crossings:
        """A step that may cut corners is not tested where it can go round one with every door shut."""
        if (key := (direction, cuts_corners)) not in self._diagonal_crossings:
            cells = self.steps_near_walls(direction)
            if cuts_corners:
                there, back = self.round_corners(self.straight_steps(np.ones_like(self.is_door)), direction)
                cells = cells[~(there & back).flat[cells]]
            self._diagonal_crossings[key] = self._crossings(direction, cells)
        return self._diagonal_crossings[key]

    def steps_near_walls(self, direction: int) -> Ints:
        """The cells whose step in this direction stays on the board, and may meet a divider."""
        ways = (direction, *flanks_of(direction)) if direction in self.grid.diagonals else (direction,)
        near = np.any([self.near_wall, *(self.grid.beside(self.near_wall, way) for way in ways)], axis=0)
        return np.flatnonzero(near & self.grid.has_neighbour(direction))

    def _crossings(self, direction: int, cells: Ints) -> Crossings:
        beyond = self.grid.neighbours(cells, direction)
        step, wall = self.dividers.meetings(self.points[cells], self.points[beyond])
        ends = cells[step], beyond[step]
        return Crossings(*ends, wall, *(self.dividers.faces(wall, self.points[end]) for end in ends))

    def unwalled(self, stopping: Bools) -> dict[int, Bools]:
        """For each straight direction, the cells whose step stays on the board and meets none of these dividers."""
        clear = {way: self.grid.has_neighbour(way) for way in self.grid.straight}
        for side, crossings in self.crossings.items():
            stops = stopping[crossings.wall]
            clear[side].flat[crossings.cell[stops & crossings.forward]] = False
            clear[opposite(side)].flat[crossings.beyond[stops & crossings.backward]] = False
        return clear

    def straight_steps(self, stopping: Bools) -> dict[int, Bools]:
        """The same, between passable cells."""
        passable = self.passable
        return {
            way: clear & passable & self.grid.beside(passable, way) for way, clear in self.unwalled(stopping).items()
        }

    def both_ways(self, steps: Mapping[int, Bools]) -> dict[int, Bools]:
        """Those of these steps that can also be taken back."""
        return {way: steps[way] & self.grid.beside(steps[opposite(way)], way) for way in steps}

    def round_corners(self, straight: Mapping[int, Bools], diagonal: int) -> tuple[Bools, Bools]:
        """The cells from which two straight steps lead to a diagonal neighbour, and to which two lead back."""
        beside, found = self.grid.beside, []
        for left, right in map(flanks_of, (diagonal, opposite(diagonal))):
            found.append(
                (straight[left] & beside(straight[right], left)) | (straight[right] & beside(straight[left], right))
            )
        return found[0], beside(found[1], diagonal)

    @cached_property
    def without_pits(self) -> "Raster":
        terrain = np.where(self.ground.solid, IMPASSABLE, OPEN).astype(np.uint8)
        return replace(self, ground=self.ground._replace(terrain=terrain, pit_outlines=()))
