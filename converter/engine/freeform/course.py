"""The corners round which a taut string can bend, and the straight legs that can be run between them.

A leg is open only if it touches no wall at all, and the same holds for the way round each pivot. So whatever the
walls' shape, a route made of them cannot leak. In the same way it pays for each toll wall that it touches.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from converter import progress
from converter.engine.columns import concatenated
from converter.engine.freeform import JOIN_CELLS, NO_HEADING, stitches, touching, wrapped
from converter.engine.freeform.tolls import DEAREST_IN, TollWalls, two_way
from converter.geometry import (
    Bools,
    Floats,
    Ints,
    headings_of,
    norm,
    runs,
    runs_in_batches,
    sides_of,
    vectors_of,
    walls_from,
)
from converter.geometry.barriers import Barriers
from converter.geometry.buckets import WallBuckets
from converter.geometry.rays import Blockers
from converter.raster.layout import Layout

CLEARANCE_CELLS = 3 * JOIN_CELLS  # so that a string goes round the whole of an untidy join
RIGHT, LEFT = 1, -1
START = -1  # in place of a pivot
_SLACK_DEGREES = 1  # for the clearance, which tilts short legs
_STRAIGHT_DEGREES = 1e-7
_TOLL_UNIT_IN = 1e-4  # tolls are summed in whole numbers, so that equal sums are equal
_SOLID_IN = 100 * DEAREST_IN

NO_LENGTH_CELLS = 2 * CLEARANCE_CELLS
_ROUGH_CELLS = 0.005
# The legs of neighbouring pivots are found together, since a string that gets to one will soon get to the rest.
_PIVOTS_IN_A_BLOCK, _TILE_CELLS = 64, 8
_LEAST_GROWTH = 1.3  # of the length to which they are found again, so that this is seldom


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

    def is_tangent(self, pivot: Ints, headings: Floats) -> Bools:
        """Whether a string with this heading would have the pivot's walls wholly on its inner side."""
        swept = self._swept(pivot, headings)
        tangent: Bools = (swept >= -_SLACK_DEGREES) & (swept <= self.sweep[pivot] + _SLACK_DEGREES)
        return tangent

    def holds(self, pivot: Ints, arriving: Floats, leaving: Floats) -> Bools:
        """Whether a string bends towards the walls, so that they keep it taut. Without a heading it may."""
        return ~(self._swept(pivot, leaving) < self._swept(pivot, arriving) - _SLACK_DEGREES)

    def after(self, pivot: Ints, arriving: Floats) -> "Pivots":
        """With only the part of each sweep that is left to strings that arrive like this."""
        used = self.sweep.copy()
        np.minimum.at(used, pivot, np.fmax(self._swept(pivot, arriving), 0))
        return self._replace(first=self.first + self.hand * used, sweep=self.sweep - used)

    def pairs_with(self, ends: Floats, pivots: Ints, longest: Floats | float) -> Ints:
        """Rows of a pivot and of an end that may be tangent to it and within `longest[pivot, end]`.

        The test is rough, with no angles and in single precision.
        """
        origin, half = self.at[pivots[0]], self.sweep[pivots] / 2
        middle = vectors_of(self.first[pivots] + self.hand[pivots] * half).T
        columns = [*(self.at[pivots] - origin).T, *middle, np.cos(np.radians(half + 2 * _SLACK_DEGREES))]
        x, y, across, down, cosine = np.array(columns, dtype=np.float32)[..., None]
        end_x, end_y = (ends - origin).T.astype(np.float32, order="C")
        dx, dy = end_x - x, end_y - y
        lengths = np.sqrt(dx * dx + dy * dy)
        is_ahead = dx * across + dy * down >= lengths * cosine - _ROUGH_CELLS
        is_near = lengths <= np.asarray(longest, dtype=np.float32) + _ROUGH_CELLS
        source, to = np.divmod(np.flatnonzero(is_near & is_ahead), len(ends))
        return np.array([pivots[source], to])

    def legs_to(self, ends: Floats, pairs: Ints) -> "Legs":
        """The legs of such pairs that are tangent, walls or no walls."""
        source, to = pairs
        legs = Legs.of(source, to, ends.take(to, axis=0) - self.at.take(source, axis=0))
        return legs.subset(np.flatnonzero(self.is_tangent(source, legs.heading) | np.isnan(legs.heading)))

    def _swept(self, pivot: Ints, headings: Floats) -> Floats:
        return wrapped((headings - self.first[pivot]) * self.hand[pivot], lowest=-90)

    def _beside(self, headings: Floats, ahead: int) -> Floats:
        # Just short of a mitre, so that the way from the entry to the exit always leads forward.
        along = 0.9 * ahead * np.tan(np.radians(np.minimum(self.sweep, 90) / 2))[:, None] * vectors_of(headings)
        beside: Floats = self.at + CLEARANCE_CELLS * (along + vectors_of(headings - 90 * self.hand))
        return beside


class _Arms(NamedTuple):
    """The walls that lead away from each corner, by corner."""

    corner: Ints
    heading: Floats
    tolls: Ints  # for crossing each on the way round its corner: clockwise, and anticlockwise


def pivots_of(walls: Blockers, toll_walls: TollWalls | None = None) -> Pivots:
    segments, tolls_in = walls.segments, _SOLID_IN * (walls.side_stopped[:, None] != (1, -1))
    if toll_walls:
        segments, tolls_in = np.vstack([segments, toll_walls.segments]), np.vstack([tolls_in, toll_walls.tolls_in])
    ends = segments.reshape(-1, 2)
    corners = ends[np.unique(np.round(ends / JOIN_CELLS), axis=0, return_index=True)[1]]
    arms = _arms(corners, segments, np.round(tolls_in / _TOLL_UNIT_IN).astype(np.int64))
    return concatenated([_for_hand(corners, arms, hand) for hand in (RIGHT, LEFT)])


def _arms(corners: Floats, segments: Floats, tolls: Ints) -> _Arms:
    """A wall that passes through a corner, as at a T-join, gives it two arms."""
    corner, wall = touching(corners, segments, 2 * JOIN_CELLS)
    ends = segments[wall].reshape(-1, 2, 2)
    leads_away = norm(ends - corners[corner, None]) > 2 * JOIN_CELLS
    headings, by_end = headings_of(ends - ends[:, ::-1]), np.stack([tolls[wall, ::-1], tolls[wall]], axis=1)
    return _Arms(corner[np.nonzero(leads_away)[0]], headings[leads_away], by_end[leads_away])


def _for_hand(corners: Floats, arms: _Arms, hand: int) -> Pivots:
    """A pivot wherever more than half a circle lies between two arms, and going round beats cutting the corner.

    To go round is to cross the arms in that gap. To cut the corner is to cross all the others, the other way.
    """
    around = (hand * arms.heading) % 360
    order = np.lexsort((around, arms.corner))
    corner, heading, around = arms.corner[order], arms.heading[order], around[order]
    first, last = np.searchsorted(corner, [corner, corner + 1])
    arm, other = np.repeat(np.arange(len(corner)), last - first), runs(first, last - first)
    wraps = other <= arm
    sweep = around[other] + 360 * wraps - around[arm] - 180
    before = np.cumsum(np.pad(arms.tolls[order, ::hand], ((1, 0), (0, 0))), axis=0)
    of_all = (before[last] - before[first])[arm]
    in_gap = before[other] - before[arm + 1] + of_all * wraps[:, None]
    going_round, cutting = in_gap[:, 0], (of_all - in_gap)[:, 1]
    holds = (sweep > _STRAIGHT_DEGREES) & (going_round < np.minimum(cutting, round(_SOLID_IN / _TOLL_UNIT_IN)))
    return Pivots(corners[corner[arm[holds]]], np.full(holds.sum(), hand), heading[arm[holds]] + 180, sweep[holds])


class Legs(NamedTuple):
    """Straight legs, each from a pivot or from the START."""

    source: Ints
    to: Ints
    length: Floats
    heading: Floats  # NO_HEADING for one too short to have a direction
    toll_in: Floats  # on it, and on the way round its source

    @classmethod
    def of(cls, source: Ints, to: Ints, offsets: Floats) -> "Legs":
        lengths = norm(offsets)
        headings = np.where(lengths < NO_LENGTH_CELLS, NO_HEADING, headings_of(offsets))
        return cls(source, to, lengths, headings, np.zeros(len(to)))

    @classmethod
    def from_start(cls, start: Floats, ends: Floats, longest: Floats | float) -> "Legs":
        """To each of `ends` that is near enough, walls or no walls."""
        to = np.flatnonzero(norm(ends - start) <= longest)
        return cls.of(np.full(len(to), START), to, ends[to] - start)

    def subset(self, chosen: Ints | Bools) -> "Legs":
        return Legs(
            self.source[chosen], self.to[chosen], self.length[chosen], self.heading[chosen], self.toll_in[chosen]
        )


class Course:
    """A visibility graph of what stops movement, the rim included. Its legs are found when needed, and kept."""

    def __init__(self, layout: Layout, toll_walls: TollWalls | None = None) -> None:
        self.rim, self.toll_walls = layout.rim, toll_walls
        drawn = [*layout.movement.walls, *walls_from(sides_of(layout.rim))]
        barriers = Barriers(drawn)
        pivots = pivots_of(barriers.blockers, toll_walls)
        progress.repeat()
        self._walls = Barriers([*drawn, *walls_from(stitches(barriers.segments)[0])]).blockers
        self._buckets = WallBuckets(self._walls, self.rim)
        pivots = self._usable(pivots)
        self._begin(pivots, np.arange(len(pivots.at)) // _PIVOTS_IN_A_BLOCK)

    def _usable(self, pivots: Pivots) -> Pivots:
        """Those that there is room to go round, with neighbours together."""
        is_on_board = ((pivots.entry > self.rim[:2]) & (pivots.entry < self.rim[2:])).all(axis=1)
        pivots = pivots.subset(np.flatnonzero(is_on_board))
        pivots = pivots.subset(~self._buckets.blocks(pivots.entry, pivots.exit))
        return pivots.subset(np.lexsort((pivots.at[:, 0], pivots.at[:, 1] // _TILE_CELLS)))

    def _begin(self, pivots: Pivots, blocks: Ints) -> None:
        self.pivots, self.entries, self.exits, self._blocks = pivots, pivots.entry, pivots.exit, blocks
        if self.toll_walls:  # the last is for the START
            self._tolls_round_in = np.append(self.toll_walls.along(self.entries, self.exits), 0)
        # The open legs found so far. Each pivot has a run of them, which is whole up to its block's length.
        self.legs = Legs.from_start(np.zeros(2), np.empty((0, 2)), 0)
        self._first, self._counts = np.zeros((2, len(blocks)), dtype=np.int64)
        self._known_cells = np.zeros(blocks.max(initial=0) + 1)

    def in_room_of(self, start: Floats, points: Floats) -> Bools:
        """False for those that closed walls part from it, which a search would take long to find out."""
        rooms = self._rooms.geometries[self._rooms.query(shapely.Point(start), predicate="intersects")]
        return np.asarray(shapely.intersects_xy(rooms[:, None], *points.T).any(axis=0) | (not len(rooms)))

    @cached_property
    def _rooms(self) -> shapely.STRtree:
        progress.repeat()
        two_way = self._walls.segments[self._walls.side_stopped == 0]
        noded = shapely.union_all(shapely.linestrings(two_way.reshape(-1, 2, 2)))
        return shapely.STRtree(shapely.get_parts(shapely.polygonize(shapely.get_parts(noded))))

    def open_among(self, legs: Legs, starts: Floats, ends: Floats) -> Legs:
        """Those that nothing stops between these points, with their tolls."""
        starts = np.broadcast_to(starts, ends.shape)
        kept = np.flatnonzero(~self._buckets.blocks(starts, ends))
        legs = legs.subset(kept)
        if not self.toll_walls:
            return legs
        return legs._replace(
            toll_in=self._tolls_round_in[legs.source] + self.toll_walls.along(starts[kept], ends[kept])
        )

    def legs_from_point(self, start: Floats, longest: Floats) -> Legs:
        """The open legs to pivots that a string from here could bend round."""
        legs = Legs.from_start(start, self.pivots.at, longest)
        legs = legs.subset(self.pivots.is_tangent(legs.to, legs.heading) | np.isnan(legs.heading))
        return self.open_among(legs, start, self.entries[legs.to])

    def legs_from_pivots(self, pivots: Ints, longest: Floats) -> Iterator[tuple[Ints, Ints]]:
        """The open legs from some pivots, in batches of pairs: an index into `self.legs`, and one into `pivots`.

        Some may be longer than `longest`.
        """
        wanted = np.zeros_like(self._known_cells)
        np.maximum.at(wanted, self._blocks[pivots], longest)
        if len(due := np.flatnonzero(wanted > self._known_cells)):
            self._find_legs(due, np.maximum(wanted[due], self._known_cells[due] * _LEAST_GROWTH))
        return runs_in_batches(self._first[pivots], self._counts[pivots])

    def _find_legs(self, blocks: Ints, lengths: Floats) -> None:
        """Nothing is kept until all are found, since the work may be stopped."""
        members = list(map(np.arange, *np.searchsorted(self._blocks, [blocks, blocks + 1])))
        pivots, longest = np.concatenate(members), np.zeros_like(self._known_cells)
        longest[blocks] = lengths
        found = concatenated([self._known_from(pivots), self._new_legs(members, longest[self._blocks])])
        found = found.subset(np.argsort(found.source, kind="stable"))
        first, last = np.searchsorted(found.source, [pivots, pivots + 1])
        self._first[pivots], self._counts[pivots] = len(self.legs.to) + first, last - first
        self.legs = concatenated([self.legs, found])
        self._known_cells[blocks] = lengths

    def _known_from(self, pivots: Ints) -> Legs:
        return self.legs.subset(runs(self._first[pivots], self._counts[pivots]))

    def _is_new(self, legs: Legs, longest: Floats) -> Bools:
        """Whether each is longer than those known from its pivot, but not too long."""
        return (legs.length > self._known_cells[self._blocks[legs.source]]) & (legs.length <= longest[legs.source])

    def _new_legs(self, blocks: Sequence[Ints], longest: Floats) -> Legs:
        """The open legs from the pivots of some blocks, up to the `longest` of each pivot."""
        return self._open_of([self._pairs(block, longest[block[0]]) for block in blocks], longest)

    def _pairs(self, block: Ints, longest: float, least: int = 0) -> Ints:
        """Of a block's pivots with those from `least` on."""
        progress.repeat()
        at, (x, y) = self.pivots.at, self.pivots.at[least:].T
        (left, top), (right, bottom) = at[block].min(axis=0) - longest, at[block].max(axis=0) + longest
        near = least + np.flatnonzero((x >= left) & (x <= right) & (y >= top) & (y <= bottom))
        source, to = self.pivots.pairs_with(at[near], block, longest)
        return np.array([source, near[to]])

    def _open_of(self, pairs: Sequence[Ints], longest: Floats) -> Legs:
        legs = self.pivots.legs_to(self.pivots.at, np.hstack(pairs))
        legs = legs.subset(np.flatnonzero(self._is_new(legs, longest) & self.pivots.is_tangent(legs.to, legs.heading)))
        return self.open_among(legs, self.exits[legs.source], self.entries[legs.to])


class CrowdedCourse(Course):
    """A course with figures' outlines on it. The legs between walls are the empty course's, which outlasts them."""

    def __init__(self, empty: Course, outlines: Floats) -> None:
        self._empty, self.rim, self.toll_walls = empty, empty.rim, empty.toll_walls
        sides = two_way(outlines)
        both = two_way(np.vstack([empty._walls.segments, outlines]))
        both.side_stopped[: len(empty._walls.segments)] = empty._walls.side_stopped
        self._buckets, self._outlines = WallBuckets(both, self.rim), WallBuckets(sides, self.rim)
        own = self._usable(pivots_of(sides))
        blocks = len(empty._known_cells) + np.arange(len(own.at)) // _PIVOTS_IN_A_BLOCK
        self._begin(concatenated([empty.pivots, own]), np.concatenate([empty._blocks, blocks]))

    def in_room_of(self, start: Floats, points: Floats) -> Bools:
        return self._empty.in_room_of(start, points)

    def _new_legs(self, blocks: Sequence[Ints], longest: Floats) -> Legs:
        of_walls = len(self._empty.entries)
        firsts = [of_walls if block[0] < of_walls else 0 for block in blocks]
        pairs = [self._pairs(block, longest[block[0]], first) for block, first in zip(blocks, firsts, strict=True)]
        if not len(corners := np.flatnonzero(longest[:of_walls])):
            return self._open_of(pairs, longest)
        batches = self._empty.legs_from_pivots(corners, longest[corners])
        legs = self._empty.legs.subset(np.concatenate([leg for leg, _ in batches]))
        legs = legs.subset(np.flatnonzero(self._is_new(legs, longest)))
        legs = legs.subset(~self._outlines.blocks(self.exits[legs.source], self.entries[legs.to]))
        return concatenated([legs, self._open_of(pairs, longest)])
