"""What stands where on the grid, before any game's rules are applied."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from converter.geometry.arrays import Bools, Floats, Ints, shifted
from converter.geometry.barriers import Barriers
from converter.geometry.segments import cells_touched
from converter.model.board import IMPASSABLE, OPEN
from converter.model.cells import DIRECTIONS, EAST, SOUTH, Cell, Point
from converter.model.notices import Notice
from converter.model.scene import Box, Scene, Wall
from converter.raster.ground import NUDGE, Ground, ground_of

_NEAR_CELLS = 0.002


class Crossings(NamedTuple):
    """Pairs of a step to the east or the south and a wall of `Layout.dividers` that it meets."""

    cell: Ints  # flat index of the western or northern cell
    wall: Ints
    forward: Bools  # whether the wall, when shut, stops the step
    backward: Bools  # and the step back


@dataclass(frozen=True, eq=False)
class Layout:
    """A scene with its ground. Repair makes a new layout with `bridges` and `standing` points."""

    scene: Scene
    ground: Ground
    bridges: tuple[Wall, ...] = ()
    standing: Mapping[Cell, Point] = field(default_factory=dict)
    warnings: tuple[Notice, ...] = ()
    shrunk: tuple[Wall, ...] | None = None  # stands in for the scene's walls when an enlargement is undone

    @cached_property
    def columns(self) -> int:
        return self.scene.columns

    @cached_property
    def rows(self) -> int:
        return self.scene.rows

    @cached_property
    def rim(self) -> Box:
        """The board's edge, or the map's where that comes first, since walls stop there."""
        left, top, right, bottom = self.scene.extent
        return Box(max(left, 0), max(top, 0), min(right, self.columns), min(bottom, self.rows))

    @property
    def drawn(self) -> tuple[Wall, ...]:
        """The scene's walls, where the grid has them."""
        return self.scene.walls if self.shrunk is None else self.shrunk

    @cached_property
    def walls(self) -> tuple[Wall, ...]:
        """Every wall that has a length: the drawn ones, the areas' outlines and the bridges."""
        outlines = self.ground.obstacle_outlines + self.ground.pit_outlines
        return tuple(wall for wall in self.drawn + outlines + self.bridges if wall.a != wall.b)

    @cached_property
    def dividers(self) -> Barriers:
        """The walls that get edges: whatever stops movement, and doors whether open or shut."""
        return Barriers(wall for wall in self.walls if wall.stops_movement_when_shut or wall.is_door)

    @cached_property
    def divider_stops(self) -> Bools:
        """Which of the dividers stop movement as they now stand."""
        return np.array([wall.stops_movement_when_shut and not wall.open for wall in self.dividers.walls], bool)

    @cached_property
    def movement(self) -> Barriers:
        """The walls that stop movement as they now stand."""
        if self.divider_stops.all():
            return self.dividers
        return Barriers(wall for wall, stops in zip(self.dividers.walls, self.divider_stops, strict=True) if stops)

    @cached_property
    def sight(self) -> Barriers:
        """The walls that may stop sight as they now stand."""
        return Barriers(wall for wall in self.walls if wall.sight_when_shut != "passes" and not wall.open)

    @cached_property
    def passable(self) -> Bools:
        passable: Bools = self.ground.terrain != IMPASSABLE
        return passable

    @cached_property
    def points(self) -> Floats:
        """Each cell's standing point, by flat index: its nudged centre, unless repair has moved it."""
        points = np.empty((self.rows, self.columns, 2))
        points[..., 0] = np.arange(self.columns) + 0.5 + NUDGE[0]
        points[..., 1] = np.arange(self.rows)[:, None] + 0.5 + NUDGE[1]
        for (column, row), point in self.standing.items():
            points[row, column] = point
        return points.reshape(-1, 2)

    @cached_property
    def near_wall(self) -> Bools:
        """The cells that a divider may touch. A step between others meets nothing."""
        near = np.zeros(self.rows * self.columns, dtype=bool)
        near[cells_touched(self.dividers.segments, self.columns, self.rows, _NEAR_CELLS)[0]] = True
        return near.reshape(self.rows, self.columns)

    @cached_property
    def crossings(self) -> dict[int, Crossings]:
        """What the steps to the EAST and to the SOUTH meet."""
        return {direction: self._crossings(direction) for direction in (EAST, SOUTH)}

    @property
    def for_fliers(self) -> "Layout":
        """The same without pits and deep water."""
        return self._without_pits if self.ground.pit_outlines else self

    def for_mover(self, flies: bool) -> "Layout":
        return self.for_fliers if flies else self

    @cached_property
    def _without_pits(self) -> "Layout":
        terrain = np.where(self.ground.solid, IMPASSABLE, OPEN).astype(np.uint8)
        return replace(self, ground=self.ground._replace(terrain=terrain, pit_outlines=()))

    def warned(self, notices: Iterable[Notice]) -> "Layout":
        """The same with more warnings. Unlike `replace`, this keeps what has been worked out."""
        same = copy(self)
        vars(same)["warnings"] = (*self.warnings, *notices)
        return same

    def is_passable(self, cell: Cell) -> bool:
        """Whether a cell is on the board and can be stood on."""
        return 0 <= cell[0] < self.columns and 0 <= cell[1] < self.rows and bool(self.passable[cell[1], cell[0]])

    def index_of(self, cell: Cell) -> int:
        return cell[1] * self.columns + cell[0]

    def cell_of(self, index: int) -> Cell:
        return int(index % self.columns), int(index // self.columns)

    def offset_of(self, direction: int) -> int:
        """What a step adds to a flat index."""
        return self.index_of(DIRECTIONS[direction])

    def block(self, cell: Cell, size: int) -> Ints:
        """The flat indices of the square that has `cell` at its top-left, as far as it is on the board."""
        columns = np.arange(max(cell[0], 0), min(cell[0] + size, self.columns))
        rows = np.arange(max(cell[1], 0), min(cell[1] + size, self.rows))
        return (rows[:, None] * self.columns + columns).ravel()

    def _crossings(self, direction: int) -> Crossings:
        on_board = shifted(np.ones_like(self.near_wall), *DIRECTIONS[direction])
        cells = np.flatnonzero(on_board & (self.near_wall | shifted(self.near_wall, *DIRECTIONS[direction])))
        starts, ends = self.points[cells], self.points[cells + self.offset_of(direction)]
        step, wall = self.dividers.meetings(starts, ends)
        faces = self.dividers.faces
        return Crossings(cells[step], wall, faces(wall, starts[step]), faces(wall, ends[step]))


def lay_out(scene: Scene) -> Layout:
    """The scene exactly as drawn."""
    ground = ground_of(scene)
    return Layout(scene, ground, warnings=ground.warnings)
