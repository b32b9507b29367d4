"""A raster with its doors as they stand: the open steps, and the walled edges. No step ever crosses a wall."""

from collections.abc import Callable, Collection, Hashable
from functools import cached_property
from typing import Any, Literal, TypeVar

import numpy as np

from converter.geometry import Bools, Bytes, Ints
from converter.geometry.barriers import GRAZE_CELLS, Barriers
from converter.model.board import Edge
from converter.model.cells import Point
from converter.model.grid import flanks_of, opposite
from converter.model.rules import Corners
from converter.model.scene import Wall, WallKind
from converter.raster import Raster

Kept = TypeVar("Kept")

# From a diagonal to the end of a wall. The soft one only undoes the nudge, so that a touch counts from either hand.
_CLEARANCE_CELLS = {"hard": 0.001, "soft": GRAZE_CELLS}
# Where several claim one edge, the last of these has it.
_CLAIMS: tuple[tuple[WallKind, bool], ...] = (
    ("door", True),
    ("secret-door", True),
    ("door", False),
    ("secret-door", False),
    ("window", False),
    ("wall", False),
)
_FORWARD, _BACKWARD = 1, 2


class Layout:
    """It holds no token, so whatever is worked out from it outlasts their moves."""

    def __init__(self, raster: Raster, drawn: tuple[Wall, ...], bridges: tuple[Wall, ...] = ()) -> None:
        """`drawn` and `bridges` are the raster's, with doors open or shut."""
        self.raster, self.drawn, self.bridges = raster, drawn, bridges
        self.grid, self.rim, self.ground = raster.grid, raster.rim, raster.ground
        self.points, self.passable = raster.points, raster.passable
        self.walls = raster.with_outlines(drawn, bridges)
        self._is_shut = ~np.array([wall.open for wall in self.walls], dtype=bool)
        self._kept: dict[tuple[Any, ...], Any] = {}

    def kept(self, work: Callable[..., Kept], *arguments: Hashable) -> Kept:
        """`work(self, *arguments)`, done once. A result that held the layout would keep both in memory."""
        if (key := (work, *arguments)) not in self._kept:
            self._kept[key] = work(self, *arguments)
        result: Kept = self._kept[key]
        return result

    @cached_property
    def movement(self) -> Barriers:
        """The walls that stop movement."""
        return self.raster.dividers.subset(self._divider_stops)

    @cached_property
    def sight(self) -> Barriers:
        """The walls that may stop sight."""
        return self.raster.barriers.subset(self.raster.stops_sight & self._is_shut)

    def for_mover(self, flies: bool) -> "Layout":
        """A flier's has no pits or deep water."""
        return self._without_pits if flies and self.ground.pit_outlines else self

    def with_doors(self, *, open: bool) -> "Layout":
        return self.kept(Layout._with_doors, open)

    def with_opened(self, doors: Collection[Wall]) -> "Layout":
        """With these of its shut doors open too. A hairline bridge that is like a door counts as one."""
        return self._with_doors(True, only=set(doors)) if doors else self

    @property
    def unlatched(self) -> "Layout":
        """With every door open that is neither locked nor secret. It is this very layout where none is shut."""
        return self.kept(Layout._unlatched) or self

    def steps(self, corners: Corners, form: int = 1) -> Bytes:
        """For each position, a bit for each direction in which a step is open."""
        return self.kept(Layout._steps, corners) if form == 1 else self.kept(Layout._large_steps, corners, form)

    def highest_ground(self, form: int) -> Ints:
        """For each position, under its footprint."""
        return self.kept(Layout._highest_ground, form)

    def fits(self, form: int) -> Bools:
        """The positions whose footprints lie on the map."""
        return self.kept(Layout._fits, form)

    def unbroken(self, form: int) -> Bools:
        """Those of them with no wall between their cells."""
        return self.kept(Layout._unbroken, form)

    def has_room(self, form: int) -> Bools:
        """Those of them that are all on passable ground."""
        return np.asarray(self.unbroken(form) & self.grid.over_footprints(self.passable, np.logical_and, form))

    @cached_property
    def edges(self) -> tuple[Edge, ...]:
        """The rasterised walls: the cell edges whose steps a wall or a door crosses, in straight runs of one kind."""
        rank = {claim: index for index, claim in enumerate(_CLAIMS, 1)}
        dividers = np.flatnonzero(self.raster.divides)
        edges = []
        for side, crossings in self.raster.crossings.items():
            claim, ways = np.zeros((2, self.grid.count), dtype=np.uint8)
            crossed = map(self.walls.__getitem__, dividers[crossings.wall].tolist())
            ranks = np.array([rank.get((one.kind, one.open and one.is_door), len(rank)) for one in crossed], np.uint8)
            np.maximum.at(claim, crossings.cell, ranks)
            counts = self._divider_stops[crossings.wall] | (ranks == claim[crossings.cell])
            ways[crossings.cell[counts & crossings.forward]] |= _FORWARD
            ways[crossings.cell[counts & crossings.backward]] |= _BACKWARD
            heading, codes = self.grid.heading(side), claim * 4 + ways  # a run is alike in both
            for a, b, code in self.grid.edge_runs(side, codes.reshape(self.grid.shape)):
                edges.append(Edge(a, b, *_CLAIMS[code // 4 - 1], _side_stopped(a, b, heading, code % 4)))
        return tuple(edges)

    @cached_property
    def _divider_stops(self) -> Bools:
        stops: Bools = (self.raster.stops_movement & self._is_shut)[self.raster.divides]
        return stops

    @cached_property
    def _without_pits(self) -> "Layout":
        return Layout(self.raster.without_pits, self.drawn, self.bridges)

    def _unlatched(self) -> "Layout | None":
        """None stands for this layout, which must not keep itself."""
        doors = [wall for wall in (*self.drawn, *self.bridges) if wall.can_be_opened]
        return self.with_opened(doors) if doors else None

    def _with_doors(self, are_open: bool, only: Collection[Wall] | None = None) -> "Layout":
        def swung(wall: Wall) -> Wall:
            return wall._replace(open=are_open) if wall.is_door and (only is None or wall in only) else wall

        return Layout(self.raster, tuple(map(swung, self.drawn)), tuple(map(swung, self.bridges)))

    def _highest_ground(self, form: int) -> Ints:
        return self.grid.over_footprints(self.ground.elevation, np.maximum, form).ravel()

    def _steps(self, corners: Corners) -> Bytes:
        if corners == "hard-walls":
            return self.steps("soft") & self.for_mover(flies=True).steps("hard")
        grid, opened = self.grid, self.raster.straight_steps(self._divider_stops)
        for direction in () if corners == "none" else grid.diagonals:
            opened |= self._diagonals(opened, direction, corners)
        steps = np.zeros(grid.shape, dtype=np.uint8)
        for direction, is_open in opened.items():
            steps |= is_open.astype(np.uint8) << direction
        return steps

    def _diagonals(self, straight: dict[int, Bools], direction: int, corners: Corners) -> dict[int, Bools]:
        """The steps in one diagonal direction, and those back."""
        beside, passable = self.grid.beside, self.passable
        crossings = self.raster.diagonal_crossings(direction, corners == "soft")
        left, right = (beside(passable, flank) for flank in flanks_of(direction))
        there = passable & beside(passable, direction) & (left & right if corners == "hard" else left | right)
        back, stops = there.copy(), self._divider_stops[crossings.wall]
        there.flat[crossings.cell[stops & crossings.forward]] = False
        back.flat[crossings.cell[stops & crossings.backward]] = False
        goes_round = (
            self.raster.round_corners(straight, direction) if corners == "soft" else (np.zeros_like(there),) * 2
        )
        cells = self.raster.steps_near_walls(direction)
        cells = cells[((there & ~goes_round[0]) | (back & ~goes_round[1])).flat[cells]]
        ends = self.points[cells], self.points[self.grid.neighbours(cells, direction)]
        grazing = cells[self.movement.graze_an_end(*ends, _CLEARANCE_CELLS[corners])]
        there.flat[grazing] = back.flat[grazing] = False
        there, back = there | goes_round[0], back | goes_round[1]
        return {direction: there, opposite(direction): beside(back, opposite(direction))}

    def _large_steps(self, corners: Corners, form: int) -> Bytes:
        """Each of its cells can step, and it arrives unbroken."""
        steps: Bytes = self.grid.over_footprints(self.steps(corners), np.bitwise_and, form)
        for direction in self.grid.directions:
            steps[~self.grid.beside(self.unbroken(form), direction)] &= ~np.uint8(1 << direction)
        return steps

    def _fits(self, form: int) -> Bools:
        return self.grid.fits(form)

    def _unbroken(self, form: int) -> Bools:
        if form == 1:
            return self.fits(form)
        joined = self.raster.both_ways(self.raster.unwalled(self._divider_stops))
        return self.grid.unbroken(joined, form) & self.fits(form)


def has_step(steps: Bytes, direction: int) -> Bools:
    has: Bools = steps & (1 << direction) != 0
    return has


def _side_stopped(a: Point, b: Point, heading: Point, ways: int) -> Literal["left", "right"] | None:
    """For an edge that stops the step along `heading`, or the step back, but not both."""
    if ways not in (_FORWARD, _BACKWARD):
        return None
    starts_on_the_left = (b[0] - a[0]) * heading[1] > (b[1] - a[1]) * heading[0]
    return "left" if starts_on_the_left == (ways == _FORWARD) else "right"
