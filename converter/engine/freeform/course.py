"""The straight legs that can be run among a layout's walls.

A leg is open only if it touches no wall at all, and the same holds for the way round each pivot. So whatever the
walls' shape, a route made of them cannot leak.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from converter.engine.freeform.joins import stitches
from converter.engine.freeform.pivots import CLEARANCE_CELLS, pivots_of
from converter.engine.freeform.turning import NO_HEADING, headings_of
from converter.geometry.arrays import Bools, Floats, Ints
from converter.geometry.barriers import Barriers
from converter.geometry.rays import Rays, cast
from converter.geometry.segments import norm, sides_of, touching_box
from converter.model.scene import Box, Wall
from converter.raster.layout import Layout

_NO_LENGTH_CELLS = 2 * CLEARANCE_CELLS


class Legs(NamedTuple):
    """Straight legs from one point."""

    to: Ints
    length: Floats
    heading: Floats  # NO_HEADING for one too short to have a direction

    @classmethod
    def between(cls, start: Floats, ends: Floats, longest: float) -> "Legs":
        """To each of `ends` that is near enough, walls or no walls."""
        lengths = norm(ends - start)
        to = np.flatnonzero(lengths <= longest)
        return cls(to, lengths[to], np.where(lengths[to] < _NO_LENGTH_CELLS, NO_HEADING, headings_of(ends[to] - start)))

    def subset(self, chosen: Ints | Bools) -> "Legs":
        return Legs(self.to[chosen], self.length[chosen], self.heading[chosen])


class Course:
    """What stops movement, the rim included. The legs between pivots are found when needed, and kept."""

    def __init__(self, layout: Layout) -> None:
        self.rim = layout.rim
        drawn = [*layout.movement.walls, *_as_walls(sides_of(layout.rim))]
        barriers = Barriers(drawn)
        pivots = pivots_of(barriers.blockers)
        barriers = Barriers([*drawn, *_as_walls(stitches(barriers.segments)[0])])
        on_board = ((pivots.entry > self.rim[:2]) & (pivots.entry < self.rim[2:])).all(axis=1)
        self.pivots = pivots.subset(on_board & ~barriers.blocks(pivots.entry, pivots.exit))
        self.entries, self.exits = self.pivots.entry, self.pivots.exit
        self._walls = barriers.blockers
        self._onward: dict[int, tuple[float, Legs]] = {}

    def is_open(self, start: Floats, ends: Floats) -> Bools:
        """Whether nothing stops the way from one point to each of some others."""
        if not len(ends):
            return np.zeros(0, dtype=bool)
        box = Box(*np.minimum(start, ends.min(axis=0)), *np.maximum(start, ends.max(axis=0)))
        walls = self._walls.subset(np.flatnonzero(touching_box(self._walls.segments, box)))
        return cast(Rays.between(start[None], np.zeros(len(ends), dtype=np.int64), ends), walls) < 0

    def are_walled_apart(self, points: Floats) -> bool:
        """Whether these lie in different closed rooms, which a search would take long to find out."""
        return len(set(self._rooms.query(shapely.multipoints(points), predicate="intersects").tolist())) > 1

    @cached_property
    def _rooms(self) -> shapely.STRtree:
        two_way = self._walls.segments[self._walls.side_stopped == 0]
        noded = shapely.union_all(shapely.linestrings(two_way.reshape(-1, 2, 2)))
        return shapely.STRtree(shapely.get_parts(shapely.polygonize(shapely.get_parts(noded))))

    def is_at_pivot(self, point: Floats, pivot: int) -> bool:
        return math.dist(point, self.pivots.at[pivot]) < _NO_LENGTH_CELLS

    def legs_from_point(self, start: Floats, longest: float) -> Legs:
        """The open legs to pivots that a string from here could bend round."""
        legs = Legs.between(start, self.pivots.at, longest)
        legs = legs.subset(self.pivots.is_tangent(legs.to, legs.heading) | np.isnan(legs.heading))
        return legs.subset(self.is_open(start, self.entries[legs.to]))

    def legs_from_pivot(self, pivot: int, longest: float) -> Legs:
        """Likewise from a pivot. Some may be longer than was asked for."""
        if pivot not in self._onward or self._onward[pivot][0] < longest:
            legs = Legs.between(self.pivots.at[pivot], self.pivots.at, longest)
            legs = legs.subset(np.flatnonzero(self.pivots.is_tangent(pivot, legs.heading)))
            legs = legs.subset(self.pivots.is_tangent(legs.to, legs.heading))
            self._onward[pivot] = longest, legs.subset(self.is_open(self.exits[pivot], self.entries[legs.to]))
        return self._onward[pivot][1]


def _as_walls(segments: Floats) -> list[Wall]:
    return [Wall((ax, ay), (bx, by)) for ax, ay, bx, by in segments.tolist()]
