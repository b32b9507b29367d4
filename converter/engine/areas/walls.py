"""How walls stop an area, and how one that spreads gets round them."""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from converter import progress
from converter.engine.columns import concatenated
from converter.geometry import (
    Bools,
    Floats,
    Ints,
    cross,
    distance_to,
    headings_of,
    lines_from,
    norm,
    sides_of,
    touching_box,
    vectors_of,
)
from converter.geometry.barriers import GRAZE_CELLS, Barriers
from converter.geometry.rays import MOST_EYES, Rays, cast, shares_at
from converter.model.cells import Box, grown
from converter.raster.ground import NUDGE
from converter.raster.heights import Stance, banks_of, layout_for
from converter.raster.layout import Layout

_ON_A_WALL_CELLS = 1e-3
_OFF_A_WALL_CELLS = 2e-3
_BELOW_THE_HEAD_CELLS = 0.01
_ROUND_RAYS, _PAST_AN_END_DEGREES = 180, 0.01
_JUST_SHORT = 1 - 1e-6
_BENDS_AT_ONCE = 64


def walls_at_height(layout: Layout, head: float, with_banks: bool) -> Barriers:
    """An area crosses pits and what is lower than this head, but not other walls, windows or ground."""
    among = layout_for(layout, Stance(_BELOW_THE_HEAD_CELLS, altitude=head - _BELOW_THE_HEAD_CELLS))
    walls = among.for_mover(flies=True).movement
    banks = [bank for bank in layout.kept(banks_of) if (bank.top or 0) >= head] if with_banks else []
    return Barriers([*walls.walls, *banks]) if banks else walls


class Anchors(NamedTuple):
    """Points that an area starts from or bends at. Lengths count from `at`, and lines leave from `clear`."""

    at: Floats
    clear: Floats  # a hair off any wall that the point is on

    def subset(self, chosen: Bools | Ints) -> "Anchors":
        return Anchors(self.at[chosen], self.clear[chosen])


class _Bends(NamedTuple):
    """The walls' free ends and outer corners."""

    anchors: Anchors
    sides: Floats  # by `[bend, 2]`, the direction of the wall on each hand

    def are_rounded_by(self, offsets: Floats, which: Ints | slice = slice(None)) -> Bools:
        """By `[..., bend]`, whether a taut string that lies in this direction can bend there."""
        first, second = (cross(offsets, self.sides[which, hand]) for hand in (0, 1))
        return np.asarray(
            (np.minimum(first, second) > -_OFF_A_WALL_CELLS) | (np.maximum(first, second) < _OFF_A_WALL_CELLS)
        )


class _Legs(NamedTuple):
    """Straight and open lines from bends."""

    bend: Ints
    goal: Ints
    length: Floats


class NearbyWalls:
    """Those in a box that an area cannot leave."""

    def __init__(self, walls: Barriers, box: Box, rim: Box, lengths: Callable[[Floats], Floats], reach: float) -> None:
        """No way round is longer than `reach`, by the game's own `lengths` of offsets."""
        self._walls, self._box, self._rim = walls.subset(touching_box(walls.segments, box)), box, rim
        self._lengths, self._reach = lengths, reach + _OFF_A_WALL_CELLS

    def stepped_off(self, points: Floats, near: Floats) -> Anchors:
        """A point that is on a wall counts as on the side where `near` is."""
        toward = headings_of(near + NUDGE - points)
        left, right = self._openings(points, toward)
        is_on_a_wall = np.isfinite(left)
        middle = toward + np.where(is_on_a_wall, left, 0) / 2 + np.where(is_on_a_wall, right, 0) / 2
        return Anchors(points, points + vectors_of(middle) * _OFF_A_WALL_CELLS * is_on_a_wall[:, None])

    def detours(self, origins: Anchors, points: Floats, wanted: Bools, spreads: bool) -> Floats:
        """By `[origin, point]`, how much longer than a straight line each wanted way is; endless if there is none."""
        # The work grows with the number of starts, so many origins are looked at from the few points.
        if len(origins.at) > max(len(points), MOST_EYES):
            return self._detours(self._walls_backwards, Anchors(points, points), origins, wanted.T, spreads).T
        return self._detours(self._walls, origins, Anchors(points, points), wanted, spreads)

    def in_view(self, eye: Floats, radius: float) -> BaseGeometry:
        """The ground that straight lines from a point get to, out to a little past a radius."""
        segments = self._walls.segments
        to_ends = headings_of(segments.reshape(-1, 2) - eye)
        past_ends = np.concatenate([to_ends - _PAST_AN_END_DEGREES, to_ends + _PAST_AN_END_DEGREES]) % 360
        headings = np.sort(np.concatenate([past_ends, np.arange(_ROUND_RAYS) * 360 / _ROUND_RAYS]))
        rays = vectors_of(headings) * (radius + 1)
        # What stops a ray may not be the nearest wall, so it is cut short there and cast again.
        unsettled = np.arange(len(rays))
        while len(unsettled):
            stopper = cast(Rays.between(eye[None], 0 * unsettled, eye + rays[unsettled]), self._walls.blockers)
            unsettled, walls = unsettled[stopper >= 0], segments[stopper[stopper >= 0]]
            shares = shares_at(rays[unsettled], walls[:, :2] - eye, walls[:, 2:] - eye)[0]
            rays[unsettled] *= shares[:, None] * _JUST_SHORT
            unsettled = unsettled[(shares < 1) & (norm(rays[unsettled]) > _ON_A_WALL_CELLS)]
        return shapely.Polygon(eye + rays).buffer(0)

    def solid_in(self, ground: BaseGeometry) -> BaseGeometry:
        """The walls that meet some ground, made a hair thick."""
        lines = shapely.union_all(self._walls.lines[self._walls.tree.query(ground, "intersects")])
        return shapely.line_merge(lines).buffer(_ON_A_WALL_CELLS, cap_style="square", join_style="bevel")

    def _detours(self, walls: Barriers, starts: Anchors, ends: Anchors, wanted: Bools, spreads: bool) -> Floats:
        detours = np.where(_are_open(walls, starts.clear, ends.clear, wanted), 0, np.inf)
        hidden = wanted & np.isinf(detours)
        if spreads and hidden.any():
            rows, columns = np.flatnonzero(hidden.any(axis=1)), np.flatnonzero(hidden.any(axis=0))
            starts, ends, block = starts.subset(rows), ends.subset(columns), np.ix_(rows, columns)
            extra = self._ways_round(walls, starts, ends) - self._lengths(ends.at - starts.at[:, None])
            detours[block] = np.where(hidden[block], np.maximum(extra, 0), detours[block])
        return detours

    @cached_property
    def _walls_backwards(self) -> Barriers:
        """For lines that are followed from their far ends: each one-way wall faces the other way."""
        walls = copy(self._walls)
        walls.side_stopped = -walls.side_stopped
        walls.blockers = self._walls.blockers._replace(side_stopped=walls.side_stopped)
        return walls

    @cached_property
    def _edges(self) -> tuple[Floats, shapely.STRtree]:
        """The walls and the map's rim, since nothing gets round a wall that ends there."""
        segments = np.vstack([self._walls.segments, sides_of(self._rim)])
        return segments, shapely.STRtree(lines_from(segments))

    def _openings(self, points: Floats, headings: Floats) -> tuple[Floats, Floats]:
        """For each point, the degrees from a heading to the first wall that leaves the point, on each hand."""
        segments, tree = self._edges
        point, wall = tree.query(shapely.points(points), "dwithin", _ON_A_WALL_CELLS)
        arms = segments[wall].reshape(-1, 2, 2) - points[point, None]
        pair, end = np.nonzero(norm(arms) > _ON_A_WALL_CELLS)
        turns = (headings_of(arms[pair, end]) - headings[point[pair]]) % 360
        left, right = np.full(len(points), -np.inf), np.full(len(points), np.inf)
        np.maximum.at(left, point[pair], turns - 360)
        np.minimum.at(right, point[pair], turns)
        return left, right

    @cached_property
    def _bends(self) -> _Bends:
        a, b = self._walls.segments[:, :2], self._walls.segments[:, 2:]
        is_long = np.tile(norm(b - a) > _ON_A_WALL_CELLS, 2)
        tips, onward = np.vstack([a, b])[is_long], headings_of(np.vstack([a - b, b - a]))[is_long]
        # An opening of more than a half turn holds the line on from each of its walls.
        left, right = self._openings(tips, onward)
        clear = tips + vectors_of(onward + (left + right) / 2) * _OFF_A_WALL_CELLS
        is_kept = (right - left > 180 + 1e-6) & _within(clear, self._box) & _within(clear, self._rim)
        kept = np.flatnonzero(is_kept)[np.unique(np.round(clear[is_kept], 7), axis=0, return_index=True)[1]]
        sides = vectors_of(onward[kept, None] + np.stack([left, right], axis=-1)[kept])
        return _Bends(Anchors(tips[kept], clear[kept]), sides)

    def _ways_round(self, walls: Barriers, starts: Anchors, ends: Anchors) -> Floats:
        """By `[start, end]`, the length of the shortest taut string that bends at least once."""
        bends, count = self._bends, len(self._bends.sides)
        offsets = bends.anchors.at - starts.at[:, None]
        straight = self._lengths(offsets)
        wanted = (straight <= self._reach) & bends.are_rounded_by(offsets)
        # By `[goal, start]`. The goals are the bends and then the ends.
        goals = concatenated([bends.anchors, ends])
        lengths = np.full((len(goals.at), len(starts.at)), np.inf)
        lengths[:count] = np.where(_are_open(walls, starts.clear, bends.anchors.clear, wanted), straight, np.inf).T
        left_over = self._reach - straight.min(axis=0)
        legs, is_explored = _Legs(np.arange(0), np.arange(0), np.empty(0)), np.zeros(count, dtype=bool)
        is_nearer = np.isfinite(lengths[:count].min(axis=1))
        while is_nearer.any():
            new = np.flatnonzero(is_nearer & ~is_explored)
            batches = np.array_split(new, len(new) // _BENDS_AT_ONCE + 1)
            found = [self._legs_from(walls, batch, goals, left_over[batch]) for batch in batches]
            legs = concatenated([legs, *found])
            is_explored |= is_nearer
            live, before = is_nearer[legs.bend], lengths[:count].copy()
            onward = lengths[legs.bend[live]] + legs.length[live, None]
            np.minimum.at(lengths, legs.goal[live], np.where(onward <= self._reach, onward, np.inf))
            is_nearer = np.asarray((lengths[:count] < before - 1e-9).any(axis=1))
        return lengths[count:].T

    def _legs_from(self, walls: Barriers, some: Ints, goals: Anchors, left_over: Floats) -> _Legs:
        bends = self._bends
        offsets = goals.at[:, None] - bends.anchors.at[some]
        lengths = self._lengths(offsets).T
        wanted = (lengths > 0) & (lengths <= left_over[:, None]) & bends.are_rounded_by(offsets, some).T
        wanted[:, : len(bends.sides)] &= bends.are_rounded_by(offsets[: len(bends.sides)].swapaxes(0, 1))
        bend, goal = np.nonzero(_are_open(walls, bends.anchors.clear[some], goals.clear, wanted))
        return _Legs(some[bend], goal, lengths[bend, goal])


def _are_open(walls: Barriers, starts: Floats, ends: Floats, wanted: Bools) -> Bools:
    """By `[start, end]`, for the wanted pairs. A line that only grazes a wall's end gets by."""
    are_open, busy = wanted.copy(), np.flatnonzero(wanted.any(axis=1))
    for first in range(0, len(busy), MOST_EYES):
        progress.repeat()
        some = busy[first : first + MOST_EYES]
        eye, end = np.nonzero(wanted[some])
        stopper = cast(Rays.between(starts[some], eye, ends[end]), walls.blockers)
        start, end, stopper = (column[stopper >= 0] for column in (some[eye], end, stopper))
        are_open[start, end] = False
        tips = walls.segments[stopper].reshape(-1, 2, 2)
        grazes = distance_to(tips, starts[start, None], ends[end, None]).min(axis=1) < GRAZE_CELLS
        are_open[start[grazes], end[grazes]] = ~walls.blocks_unless_grazed(starts[start[grazes]], ends[end[grazes]])
    return are_open


def _within(points: Floats, box: Box) -> Bools:
    inner = grown(box, -_ON_A_WALL_CELLS / 2)
    return np.asarray(((points > inner[:2]) & (points < inner[2:])).all(axis=1))
