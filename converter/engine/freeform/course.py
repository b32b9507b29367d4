"""The corners round which a taut string can bend, and the straight legs that can be run between them.

A leg is open only if it touches no wall at all, and the same holds for the way round each pivot. So whatever the
walls' shape, a route made of them cannot leak.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from converter.engine.freeform import JOIN_CELLS, NO_HEADING, headings_of, stitches, touching, vectors_of
from converter.geometry import Bools, Floats, Ints, norm, runs, sides_of, walls_from
from converter.geometry.barriers import Barriers
from converter.geometry.rays import Blockers, Rays, cast
from converter.raster.layout import Layout

CLEARANCE_CELLS = 3 * JOIN_CELLS  # so that a string goes round the whole of an untidy join
RIGHT, LEFT = 1, -1
_SLACK_DEGREES = 1  # for the clearance, which tilts short legs
_STRAIGHT_DEGREES = 1e-7

_NO_LENGTH_CELLS = 2 * CLEARANCE_CELLS


class Pivots(NamedTuple):
    """Each corner twice: for strings that bend to the RIGHT round it, and to the LEFT.

    A string comes to a pivot's `entry` and goes on from its `exit`. Both are a hair off the walls, each
    on its own side of them, so that a route never has to touch a wall, even to run along it.
    """

    at: Floats
    hand: Ints
    first: Floats  # the heading of a string that arrives along the wall
    sweep: Floats  # the degrees from there to the heading of one that leaves along the wall

    @property
    def entry(self) -> Floats:
        return self._beside(self.first, ahead=1)

    @property
    def exit(self) -> Floats:
        return self._beside(self.first + self.hand * self.sweep, ahead=-1)

    def subset(self, chosen: Ints | Bools) -> "Pivots":
        return Pivots(self.at[chosen], self.hand[chosen], self.first[chosen], self.sweep[chosen])

    def is_tangent(self, pivot: Ints | int, headings: Floats) -> Bools:
        """Whether a string with this heading would have the pivot's walls wholly on its inner side."""
        swept = self._swept(pivot, headings)
        tangent: Bools = (swept >= -_SLACK_DEGREES) & (swept <= self.sweep[pivot] + _SLACK_DEGREES)
        return tangent

    def holds(self, pivot: int, arriving: Floats, leaving: Floats) -> Bools:
        """Whether a string bends towards the walls, so that they keep it taut. Without a heading it may."""
        return ~(self._swept(pivot, leaving) < self._swept(pivot, arriving) - _SLACK_DEGREES)

    def _swept(self, pivot: Ints | int, headings: Floats) -> Floats:
        turned: Floats = (headings - self.first[pivot]) * self.hand[pivot]
        return (turned + 90) % 360 - 90

    def _beside(self, headings: Floats, ahead: int) -> Floats:
        # Just short of a mitre, so that the way from the entry to the exit always leads forward.
        along = 0.9 * ahead * np.tan(np.radians(np.minimum(self.sweep, 90) / 2))[:, None] * vectors_of(headings)
        beside: Floats = self.at + CLEARANCE_CELLS * (along + vectors_of(headings - 90 * self.hand))
        return beside


class _Arms(NamedTuple):
    """The walls that lead away from each corner, by corner."""

    corner: Ints
    heading: Floats
    lets_pass: Ints  # the hand of the strings that a one-way wall lets through on their way round; otherwise 0


def pivots_of(walls: Blockers) -> Pivots:
    ends = walls.segments.reshape(-1, 2)
    corners = ends[np.unique(np.round(ends / JOIN_CELLS), axis=0, return_index=True)[1]]
    arms = _arms(corners, walls)
    found = [pivots for hand in (RIGHT, LEFT) for pivots in _for_hand(corners, arms, hand)]
    return Pivots(*map(np.concatenate, zip(*found, strict=True)))


def _arms(corners: Floats, walls: Blockers) -> _Arms:
    """A wall that passes through a corner, as at a T-join, gives it two arms."""
    corner, wall = touching(corners, walls.segments, 2 * JOIN_CELLS)
    ends = walls.segments[wall].reshape(-1, 2, 2)
    leads_away = norm(ends - corners[corner, None]) > 2 * JOIN_CELLS
    lets_pass = walls.side_stopped[wall, None] * np.array([-1, 1])
    headings = headings_of(ends - ends[:, ::-1])
    return _Arms(corner[np.nonzero(leads_away)[0]], headings[leads_away], lets_pass[leads_away])


def _for_hand(corners: Floats, arms: _Arms, hand: int) -> Iterator[Pivots]:
    """A string may go through a one-way wall that lets it pass, or be held by it, so each is tried in turn."""
    passable = arms.lets_pass == hand
    corner, heading = arms.corner[~passable], arms.heading[~passable]
    yield _in_wide_gaps(corners, corner, heading, hand)
    held_at = arms.corner[passable]
    first = np.searchsorted(corner, held_at)
    counts = np.searchsorted(corner, held_at, side="right") - first
    trial = np.arange(len(held_at))
    headings = np.concatenate([arms.heading[passable], heading[runs(first, counts)]])
    yield _in_wide_gaps(corners[held_at], np.concatenate([trial, np.repeat(trial, counts)]), headings, hand)


def _in_wide_gaps(corners: Floats, corner: Ints, heading: Floats, hand: int) -> Pivots:
    """A pivot wherever more than half a circle lies between one arm and the next."""
    around = (hand * heading) % 360
    order = np.lexsort((around, corner))
    corner, heading, around = corner[order], heading[order], around[order]
    is_last = np.diff(corner, append=-1) != 0
    following = np.where(is_last, around[np.searchsorted(corner, corner)] + 360, np.roll(around, -1))
    sweep = following - around - 180
    wide = sweep > _STRAIGHT_DEGREES
    return Pivots(corners[corner[wide]], np.full(wide.sum(), hand), heading[wide] + 180, sweep[wide])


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
        drawn = [*layout.movement.walls, *walls_from(sides_of(layout.rim))]
        barriers = Barriers(drawn)
        pivots = pivots_of(barriers.blockers)
        barriers = Barriers([*drawn, *walls_from(stitches(barriers.segments)[0])])
        on_board = ((pivots.entry > self.rim[:2]) & (pivots.entry < self.rim[2:])).all(axis=1)
        self.pivots = pivots.subset(on_board & ~barriers.blocks(pivots.entry, pivots.exit))
        self.entries, self.exits = self.pivots.entry, self.pivots.exit
        self._walls = barriers.blockers
        self._onward: dict[int, tuple[float, Legs]] = {}

    def is_open(self, start: Floats, ends: Floats) -> Bools:
        """Whether nothing stops the way from one point to each of some others."""
        return cast(Rays.between(start[None], np.zeros(len(ends), dtype=np.int64), ends), self._walls) < 0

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
