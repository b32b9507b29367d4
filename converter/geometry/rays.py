"""Which of many rays from a few eyes are stopped by which of many segments.

The rays are sorted by angle, so a segment is tested only against those in its wedge. Segments
are taken from near to far in growing batches, and rays already hidden or too short are dropped.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from converter.geometry import Bools, Floats, Ints, cross, distance_to, dot, norm, runs_in_batches, touching_box
from converter.model.cells import Box, grown

MOST_EYES = 16
_ANGLE_KEYS = 2**16  # numpy sorts 16-bit keys in linear time
_KEYS_AN_EYE = 4096
ANGLE_SLACK = 1e-5  # well above float32's error in an angle
TOUCH = 1e-11
_SAME_CROSSING = 1e-9
_END_ON = 1e-9
SAME_HEIGHT = 1e-7
_FIRST_BATCH, _BATCH_GROWTH, _LARGEST_BATCH = 12, 3, 20_000
_FIRST_BATCH_RAYS, _LARGEST_FIRST_BATCH = 300_000, 300

Exemption = Callable[[Ints, Ints], Bools]
Pairs = Iterable[tuple[Ints, Ints]]


class Blockers(NamedTuple):
    segments: Floats
    side_stopped: Ints  # as in Barriers
    limited: Bools  # a ray passes the first such segment and stops at the second
    spans: Floats | None = None  # rows of [bottom, top]; without them, all are endless

    def subset(self, chosen: Ints | Bools) -> "Blockers":
        spans = None if self.spans is None else self.spans[chosen]
        return Blockers(self.segments[chosen], self.side_stopped[chosen], self.limited[chosen], spans)


class Rays(NamedTuple):
    eyes: Floats  # at most MOST_EYES, near each other, unless they are cast with `suspects`
    eye: Ints  # for each ray, which of them it leaves
    dx: Floats
    dy: Floats
    eye_height: float = 0
    end_heights: Floats | None = None  # without them, a ray meets things at every height

    @classmethod
    def between(
        cls, eyes: Floats, eye: Ints, ends: Floats, eye_height: float = 0, end_heights: Floats | None = None
    ) -> "Rays":
        return cls(eyes, eye, ends[:, 0] - eyes[:, 0][eye], ends[:, 1] - eyes[:, 1][eye], eye_height, end_heights)

    def subset(self, chosen: Ints) -> "Rays":
        end_heights = None if self.end_heights is None else self.end_heights[chosen]
        return Rays(self.eyes, self.eye[chosen], self.dx[chosen], self.dy[chosen], self.eye_height, end_heights)


def shares_at(along: Floats, a: Floats, b: Floats) -> Floats:
    """How far along each ray it comes to a segment, and how far it leaves it. `a` and `b` count from its eye.

    The two differ only for a segment seen end-on. Where the ray just misses, they are those of the nearer end.
    """
    to_a, to_b = dot(a, along), dot(b, along)
    ends = np.array([np.minimum(to_a, to_b), np.maximum(to_a, to_b)]) / np.maximum(dot(along, along), _END_ON)
    slant = cross(along, b - a)
    end_on = np.abs(slant) < _END_ON
    crossing = np.minimum(np.maximum(cross(a, b) / np.where(end_on, 1, slant), ends[0]), ends[1])
    np.copyto(ends, crossing, where=~end_on)
    return np.asarray(np.minimum(np.maximum(ends, 0), 1))


def comes_between(start: Floats | float, end: Floats, shares: Floats, spans: Floats) -> Bools:
    """Whether a line from one height to another touches each `[bottom, top]`, between two shares of its length."""
    heights = start + (end - start) * shares
    is_low_enough = heights.min(axis=0) <= spans[:, 1] + SAME_HEIGHT
    touches: Bools = is_low_enough & (heights.max(axis=0) >= spans[:, 0] - SAME_HEIGHT)
    return touches


def cast(
    rays: Rays, blockers: Blockers, margin: float = 0, exempt: Exemption | None = None, suspects: Pairs | None = None
) -> Ints:
    """For each ray a segment that stops it, or -1.

    A segment stops a ray that touches it or comes within `margin` of it, between its bottom and its top,
    unless `exempt(ray, segment)` says otherwise. `suspects` are the only pairs of the two that can meet, if known.
    """
    stopper, judge = np.full(len(rays.eye), -1, dtype=np.int32), _Judge(rays, blockers, margin)
    if not len(stopper):
        return stopper
    for ray, wedges, wedge in _swept(rays, blockers, margin, stopper) if suspects is None else judge.facing(suspects):
        ray, segment = judge.stopped(ray, wedges, wedge, exempt)
        stopper[ray] = segment
    return stopper


class _Wedges(NamedTuple):
    """Segments as eyes that they face see them: from the eye, clockwise from `a` to `b`."""

    eye: Ints
    segment: Ints
    a: Floats
    b: Floats
    area: Floats

    @classmethod
    def of(cls, eyes: Floats, eye: Ints, blockers: Blockers, segment: Ints) -> tuple["_Wedges", Ints]:
        """With which of these pairs they are."""
        ends = blockers.segments.take(segment, axis=0) - np.tile(eyes, 2).take(eye, axis=0)
        area, side = cross(ends[:, :2], ends[:, 2:]), blockers.side_stopped.take(segment)
        (kept,) = ((side == 0) | (side * area > 0)).nonzero()
        first = 2 * kept + (area.take(kept) < 0)
        a, b = (ends.reshape(-1, 2).take(end, axis=0) for end in (first, first ^ 1))
        return cls(eye[kept], segment[kept], a, b, np.abs(area[kept])), kept


def _swept(rays: Rays, blockers: Blockers, margin: float, stopper: Ints) -> Iterator[tuple[Ints, _Wedges, Ints]]:
    """Batches of a ray and a wedge that may hold it, from near to far, while `stopper` has the ray as open."""
    x, y = middle = rays.eyes.mean(axis=0)
    room, dx, dy = norm(rays.eyes - middle).max() + margin + 1e-9, rays.dx, rays.dy
    bounds = Box(x + dx.min(initial=0), y + dy.min(initial=0), x + dx.max(initial=0), y + dy.max(initial=0))
    within = np.flatnonzero(touching_box(blockers.segments, grown(bounds, room)))
    if not len(within):
        return
    nearness = distance_to(middle, blockers.segments[within, :2], blockers.segments[within, 2:]) - room
    order = np.argsort(nearness, kind="stable")
    near_to_far, nearness, keys = within[order], nearness[order], _ANGLE_KEYS // len(rays.eyes)
    key = _keys_of(rays, keys).astype(np.uint16)
    ray = np.argsort(key, kind="stable")
    key, squared_length = key[ray], (dx * dx + dy * dy)[ray]
    # A batch has a fixed cost, which a few rays do not repay by being dropped early.
    first, size = 0, min(max(_FIRST_BATCH, _FIRST_BATCH_RAYS // len(ray)), _LARGEST_FIRST_BATCH)
    while first < len(near_to_far):
        kept = np.flatnonzero((stopper[ray] < 0) & (squared_length >= max(nearness[first], 0) ** 2))
        if not len(kept):
            return
        ray, key, squared_length, batch = ray[kept], key[kept], squared_length[kept], near_to_far[first : first + size]
        eye = np.repeat(np.arange(len(rays.eyes)), len(batch))
        wedges, _ = _Wedges.of(rays.eyes, eye, blockers, np.tile(batch, len(rays.eyes)))
        wedge, low, high = _keys_covered(wedges, keys, margin)
        low, high = np.searchsorted(key, low.astype(key.dtype)), np.searchsorted(key, high.astype(key.dtype), "right")
        for place, which in runs_in_batches(low, high - low):
            yield ray[place], wedges, wedge[which]
        first, size = first + size, min(size * _BATCH_GROWTH, _LARGEST_BATCH)


def in_wedges(rays: Rays, blockers: Blockers, eye: Ints, segment: Ints) -> Pairs:
    """The `suspects` for eyes that are many or far apart, from pairs of an eye and a segment that is near it."""
    key = _keys_of(rays, _KEYS_AN_EYE)
    ray = np.argsort(key, kind="stable")
    wedges, _ = _Wedges.of(rays.eyes, eye, blockers, segment)
    wedge, low, high = _keys_covered(wedges, _KEYS_AN_EYE, 0)
    low, high = np.searchsorted(key[ray], low), np.searchsorted(key[ray], high, "right")
    return ((ray[place], wedges.segment[wedge[which]]) for place, which in runs_in_batches(low, high - low))


def _keys_of(rays: Rays, keys: int) -> Ints:
    """By which rays are sorted: their eye, and then which of so many sectors they lie in."""
    turn = (np.arctan2(rays.dy.astype(np.float32), rays.dx.astype(np.float32)) + math.pi) * (keys / math.tau)
    return np.asarray(np.clip(turn.astype(np.int32), 0, keys - 1) + rays.eye * keys)


def _keys_covered(wedges: _Wedges, keys: int, margin: float) -> tuple[Ints, Ints, Ints]:
    """Runs of keys: whose each is, its first and its last. A wedge that lies across the circle's seam has two."""
    eye, _, a, b, area = wedges
    slack = np.full(len(eye), ANGLE_SLACK)
    if margin:
        sine = margin / np.maximum(distance_to(np.zeros(2), a, b), 1e-300)
        slack += np.where(sine < 1, np.arcsin(np.minimum(sine, 1)), math.pi)
    start = (np.arctan2(a[:, 1], a[:, 0]) + math.pi - slack) * (keys / math.tau)
    end = start + (np.arctan2(area, dot(a, b)) + 2 * slack) * (keys / math.tau)
    low = np.floor(start).astype(np.int64) % keys
    high = low + np.minimum(np.floor(end) - np.floor(start), keys - 1).astype(np.int64)
    wraps = np.flatnonzero(high >= keys)
    wedge = np.concatenate([np.arange(len(eye)), wraps])
    ends = np.hstack([[low, np.minimum(high, keys - 1)], [0 * wraps, high[wraps] - keys]]) + eye[wedge] * keys
    return wedge, ends[0], ends[1]


class _Judge:
    """The exact test of a ray against a segment."""

    def __init__(self, rays: Rays, blockers: Blockers, margin: float) -> None:
        self.rays, self.blockers, self.margin = rays, blockers, margin
        # Where along each ray it first and last crossed a limited segment.
        self.first_crossing = np.full(len(rays.eye) * blockers.limited.any(), np.inf)
        self.last_crossing = -self.first_crossing

    def facing(self, suspects: Pairs) -> Iterator[tuple[Ints, _Wedges, Ints]]:
        for ray, segment in suspects:
            wedges, kept = _Wedges.of(self.rays.eyes, self.rays.eye[ray], self.blockers, segment)
            yield ray[kept], wedges, np.arange(len(kept))

    def stopped(self, ray: Ints, wedges: _Wedges, wedge: Ints, exempt: Exemption | None) -> tuple[Ints, Ints]:
        """Of pairs of a ray and a wedge, the rays that are stopped and their segments."""
        rays, blockers, (_, segment, a, b, area) = self.rays, self.blockers, wedges
        x, y = rays.dx[ray], rays.dy[ray]
        past_a = a[:, 0][wedge] * y - a[:, 1][wedge] * x
        before_b = x * b[:, 1][wedge] - y * b[:, 0][wedge]
        depth = past_a + before_b
        meets = (np.minimum(past_a, before_b) >= -TOUCH) & (depth >= area[wedge])
        if (area < 1e-6).any():  # seen end-on, a segment also lines up with rays that stop short of it
            meets &= x * x + y * y >= (distance_to(np.zeros(2), a, b) ** 2)[wedge] - TOUCH
        if self.margin:
            meets |= _comes_within(np.stack([x, y], axis=1), a[wedge], b[wedge], self.margin)
        pairs = np.flatnonzero(meets)
        if blockers.spans is not None and rays.end_heights is not None:
            pairs = pairs.compress(self._are_level(ray.take(pairs), wedges, wedge.take(pairs)))
        if exempt:  # before crossings are counted, or an exempt limited segment would make the next one stop the ray
            pairs = pairs[~exempt(ray[pairs], segment[wedge[pairs]])]
        if len(self.first_crossing):
            stops = ~blockers.limited[segment[wedge[pairs]]]
            weak = pairs[~stops]
            stops[~stops] = self._is_second_crossing(ray[weak], area[wedge[weak]], depth[weak])
            pairs = pairs[stops]
        return ray[pairs], segment[wedge[pairs]]

    def _are_level(self, ray: Ints, wedges: _Wedges, wedge: Ints) -> Bools:
        """Whether each ray is between its segment's bottom and top where it meets it."""
        rays, spans = self.rays, self.blockers.spans
        assert rays.end_heights is not None and spans is not None
        ends, spans = rays.end_heights.take(ray), spans.take(wedges.segment.take(wedge), axis=0)
        level: Bools = (spans[:, 0] <= np.minimum(ends, rays.eye_height)) & (
            spans[:, 1] >= np.maximum(ends, rays.eye_height)
        )
        (unsure,) = (~level).nonzero()
        ray, wedge = ray.take(unsure), wedge.take(unsure)
        along = np.array([rays.dx.take(ray), rays.dy.take(ray)]).T
        shares = shares_at(along, wedges.a.take(wedge, axis=0), wedges.b.take(wedge, axis=0))
        level[unsure] = comes_between(rays.eye_height, ends.take(unsure), shares, spans.take(unsure, axis=0))
        return level

    def _is_second_crossing(self, ray: Ints, area: Floats, depth: Floats) -> Bools:
        """Two limited segments that are met at the same point, as at a shared end, count once."""
        crossing = depth > TOUCH
        share = area[crossing] / depth[crossing]
        np.minimum.at(self.first_crossing, ray[crossing], share)
        np.maximum.at(self.last_crossing, ray[crossing], share)
        second: Bools = self.last_crossing[ray] - self.first_crossing[ray] > _SAME_CROSSING
        return second


def _comes_within(tip: Floats, a: Floats, b: Floats, margin: float) -> Bools:
    eye = np.zeros(2)
    gaps = distance_to(a, eye, tip), distance_to(b, eye, tip), distance_to(tip, a, b), distance_to(eye, a, b)
    within: Bools = np.min(gaps, axis=0) < margin
    return within
