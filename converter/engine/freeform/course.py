"""The corners round which a taut string can bend, and the straight legs that can be run between them.

A leg is open only if it touches no wall at all, and the same holds for the way round each pivot. So whatever the
walls' shape, a route made of them cannot leak.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from converter import progress
from converter.engine.freeform import JOIN_CELLS, NO_HEADING, headings_of, stitches, touching, vectors_of, wrapped
from converter.geometry import Bools, Floats, Ints, norm, runs, runs_in_batches, sides_of, walls_from
from converter.geometry.barriers import Barriers
from converter.geometry.buckets import WallBuckets
from converter.geometry.rays import Blockers
from converter.raster.layout import Layout

CLEARANCE_CELLS = 3 * JOIN_CELLS  # so that a string goes round the whole of an untidy join
RIGHT, LEFT = 1, -1
START = -1  # in place of a pivot
_SLACK_DEGREES = 1  # for the clearance, which tilts short legs
_STRAIGHT_DEGREES = 1e-7

NO_LENGTH_CELLS = 2 * CLEARANCE_CELLS
_ROUGH_CELLS = 0.005
# The legs of neighbouring pivots are found together, since a string that gets to one will soon get to the rest.
_PIVOTS_IN_A_BLOCK, _TILE_CELLS = 32, 4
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

    def legs_to(self, ends: Floats, pivots: Ints, longest: Floats | float) -> "Legs":
        """From these pivots, walls or no walls: the tangent legs up to about `longest[pivot, end]`."""
        # A rough test first, with no angles and in single precision.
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
        legs = Legs.of(pivots[source], to, ends[to] - self.at[pivots[source]])
        return legs.subset(self.is_tangent(legs.source, legs.heading) | np.isnan(legs.heading))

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
    """Straight legs, each from a pivot or from the START."""

    source: Ints
    to: Ints
    length: Floats
    heading: Floats  # NO_HEADING for one too short to have a direction

    @classmethod
    def of(cls, source: Ints, to: Ints, offsets: Floats) -> "Legs":
        lengths = norm(offsets)
        return cls(source, to, lengths, np.where(lengths < NO_LENGTH_CELLS, NO_HEADING, headings_of(offsets)))

    @classmethod
    def from_start(cls, start: Floats, ends: Floats, longest: Floats | float) -> "Legs":
        """To each of `ends` that is near enough, walls or no walls."""
        to = np.flatnonzero(norm(ends - start) <= longest)
        return cls.of(np.full(len(to), START), to, ends[to] - start)

    def subset(self, chosen: Ints | Bools) -> "Legs":
        return Legs(self.source[chosen], self.to[chosen], self.length[chosen], self.heading[chosen])


class Course:
    """What stops movement, the rim included. The legs between pivots are found when needed, and kept."""

    def __init__(self, layout: Layout) -> None:
        self.rim = layout.rim
        drawn = [*layout.movement.walls, *walls_from(sides_of(layout.rim))]
        barriers = Barriers(drawn)
        pivots = pivots_of(barriers.blockers)
        progress.repeat()
        barriers = Barriers([*drawn, *walls_from(stitches(barriers.segments)[0])])
        on_board = ((pivots.entry > self.rim[:2]) & (pivots.entry < self.rim[2:])).all(axis=1)
        pivots = pivots.subset(on_board & ~barriers.blocks(pivots.entry, pivots.exit))
        self.pivots = pivots.subset(np.lexsort((pivots.at[:, 0], pivots.at[:, 1] // _TILE_CELLS)))
        self.entries, self.exits = self.pivots.entry, self.pivots.exit
        self._walls, self.buckets = barriers.blockers, WallBuckets(barriers.blockers, self.rim)
        # The open legs found so far. Each pivot has a run of them, which is whole up to its block's length.
        self.legs = Legs.from_start(np.zeros(2), np.empty((0, 2)), 0)
        self._first, self._last = np.zeros((2, len(self.entries)), dtype=np.int64)
        self._known_cells = np.zeros(len(self.entries) // _PIVOTS_IN_A_BLOCK + 1)

    def are_walled_apart(self, points: Floats) -> bool:
        """Whether these lie in different closed rooms, which a search would take long to find out."""
        return len(set(self._rooms.query(shapely.multipoints(points), predicate="intersects").tolist())) > 1

    @cached_property
    def _rooms(self) -> shapely.STRtree:
        progress.repeat()
        two_way = self._walls.segments[self._walls.side_stopped == 0]
        noded = shapely.union_all(shapely.linestrings(two_way.reshape(-1, 2, 2)))
        return shapely.STRtree(shapely.get_parts(shapely.polygonize(shapely.get_parts(noded))))

    def legs_from_point(self, start: Floats, longest: Floats) -> Legs:
        """The open legs to pivots that a string from here could bend round."""
        legs = Legs.from_start(start, self.pivots.at, longest)
        legs = legs.subset(self.pivots.is_tangent(legs.to, legs.heading) | np.isnan(legs.heading))
        return legs.subset(~self.buckets.blocks(start, self.entries[legs.to]))

    def legs_from_pivots(self, pivots: Ints, longest: Floats) -> Iterator[tuple[Ints, Ints]]:
        """Likewise, in batches of pairs: one of `self.legs`, and which of these it leaves. Some are longer."""
        blocks, wanted = pivots // _PIVOTS_IN_A_BLOCK, np.zeros_like(self._known_cells)
        np.maximum.at(wanted, blocks, longest)
        if len(due := np.flatnonzero(wanted > self._known_cells)):
            self._find_legs(due, np.maximum(wanted[due], self._known_cells[due] * _LEAST_GROWTH))
        return runs_in_batches(self._first[pivots], self._last[pivots] - self._first[pivots])

    def _find_legs(self, blocks: Ints, lengths: Floats) -> None:
        """Nothing is kept until all are found, since the work may be stopped."""
        at, (x, y) = self.pivots.at, self.pivots.at.T
        members = [np.arange(first, min(first + _PIVOTS_IN_A_BLOCK, len(at))) for first in blocks * _PIVOTS_IN_A_BLOCK]
        found = []
        for pivots, longest in zip(members, lengths, strict=True):
            progress.repeat()
            (left, top), (right, bottom) = at[pivots].min(axis=0) - longest, at[pivots].max(axis=0) + longest
            near = np.flatnonzero((x >= left) & (x <= right) & (y >= top) & (y <= bottom))
            legs = self.pivots.legs_to(at[near], pivots, longest)
            legs = legs._replace(to=near[legs.to])
            legs = legs.subset(self.pivots.is_tangent(legs.to, legs.heading))
            found.append(legs.subset(~self.buckets.blocks(self.exits[legs.source], self.entries[legs.to])))
        pivots, sources = np.concatenate(members), np.concatenate([legs.source for legs in found])
        self._first[pivots], self._last[pivots] = len(self.legs.to) + np.searchsorted(sources, [pivots, pivots + 1])
        self.legs = Legs(*map(np.concatenate, zip(self.legs, *found, strict=True)))
        self._known_cells[blocks] = lengths
