"""Which of many rays from a few eyes are stopped by which of many segments.

The rays are sorted by angle, so a segment is tested only against those in its wedge. Segments
are taken from near to far in growing batches, and rays already hidden or too short are dropped.
"""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from converter.geometry import Bools, Floats, Ints, cross, distance_to, dot, norm, runs_in_batches, touching_box
from converter.model.cells import Box, grown

MOST_EYES = 16
_ANGLE_KEYS = 2**16  # numpy sorts 16-bit keys in linear time
_ANGLE_SLACK = 1e-5  # well above float32's error in an angle
TOUCH = 1e-11
_SAME_CROSSING = 1e-9
_END_ON = 1e-9
_SAME_HEIGHT = 1e-7
_FIRST_BATCH, _BATCH_GROWTH, _LARGEST_BATCH = 12, 3, 20_000
_FIRST_BATCH_RAYS, _LARGEST_FIRST_BATCH = 300_000, 300

Exemption = Callable[[Ints, Ints], Bools]


class Blockers(NamedTuple):
    segments: Floats
    side_stopped: Ints  # as in Barriers
    limited: Bools  # a ray passes the first such segment and stops at the second
    spans: Floats | None = None  # rows of [bottom, top]; without them, all are endless

    def subset(self, chosen: Ints | Bools) -> "Blockers":
        spans = None if self.spans is None else self.spans[chosen]
        return Blockers(self.segments[chosen], self.side_stopped[chosen], self.limited[chosen], spans)


class Rays(NamedTuple):
    eyes: Floats  # at most MOST_EYES, near each other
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
    ends = np.sort(np.array([dot(a, along), dot(b, along)]) / np.maximum(dot(along, along), _END_ON), axis=0)
    slant = cross(along, b - a)
    end_on = np.abs(slant) < _END_ON
    crossing = np.clip(cross(a, b) / np.where(end_on, 1, slant), *ends)
    return np.asarray(np.clip(np.where(end_on, ends, crossing), 0, 1))


def comes_between(start: Floats | float, end: Floats, shares: Floats, spans: Floats) -> Bools:
    """Whether a line from one height to another touches each `[bottom, top]`, between two shares of its length."""
    heights = start + (end - start) * shares
    is_low_enough = heights.min(axis=0) <= spans[:, 1] + _SAME_HEIGHT
    touches: Bools = is_low_enough & (heights.max(axis=0) >= spans[:, 0] - _SAME_HEIGHT)
    return touches


def cast(rays: Rays, blockers: Blockers, margin: float = 0, exempt: Exemption | None = None) -> Ints:
    """For each ray a segment that stops it, or -1.

    A segment stops a ray that touches it or comes within `margin` of it, between its bottom and its top,
    unless `exempt(ray, segment)` says otherwise.
    """
    stopper = np.full(len(rays.eye), -1, dtype=np.int32)
    if not len(stopper):
        return stopper
    x, y = middle = rays.eyes.mean(axis=0)
    room, dx, dy = norm(rays.eyes - middle).max() + margin + 1e-9, rays.dx, rays.dy
    bounds = Box(x + dx.min(initial=0), y + dy.min(initial=0), x + dx.max(initial=0), y + dy.max(initial=0))
    within = np.flatnonzero(touching_box(blockers.segments, grown(bounds, room)))
    if not len(within):
        return stopper
    nearness = distance_to(middle, blockers.segments[within, :2], blockers.segments[within, 2:]) - room
    order = np.argsort(nearness, kind="stable")
    near_to_far, nearness = within[order], nearness[order]
    sweep = _Sweep(rays, margin, bool(blockers.limited.any()))
    # A batch has a fixed cost, which a few rays do not repay by being dropped early.
    first, size = 0, min(max(_FIRST_BATCH, _FIRST_BATCH_RAYS // len(stopper)), _LARGEST_FIRST_BATCH)
    while first < len(near_to_far) and sweep.drop_decided(stopper, nearness[first]):
        batch = near_to_far[first : first + size]
        for ray, member in sweep.stopped_by(blockers.subset(batch)):
            counts = ~exempt(ray, batch[member]) if exempt else slice(None)
            stopper[ray[counts]] = batch[member[counts]]
        first, size = first + size, min(size * _BATCH_GROWTH, _LARGEST_BATCH)
    return stopper


class _Sweep:
    """The rays that are still undecided, in order of eye and angle."""

    def __init__(self, rays: Rays, margin: float, any_limited: bool) -> None:
        self.eyes, self.margin = rays.eyes, margin
        self.eye_height, self.end_heights = rays.eye_height, rays.end_heights
        self.keys_per_eye = _ANGLE_KEYS // len(rays.eyes)
        angle = np.arctan2(rays.dy.astype(np.float32), rays.dx.astype(np.float32))
        turn = (angle + np.float32(math.pi)) * np.float32(self.keys_per_eye / math.tau)
        key = np.clip(turn.astype(np.int32), 0, self.keys_per_eye - 1) + rays.eye * self.keys_per_eye
        self.ray = np.argsort(key.astype(np.uint16), kind="stable")
        self.key, self.dx, self.dy = key[self.ray], rays.dx[self.ray], rays.dy[self.ray]
        # Where along each ray it first and last crossed a limited segment.
        self.first_crossing = np.full(len(key) * any_limited, np.inf)
        self.last_crossing = np.full(len(key) * any_limited, -np.inf)

    def drop_decided(self, stopper: Ints, nearest: float) -> bool:
        """Drop the rays that are stopped or end before `nearest`, and say whether any are left."""
        open_ = stopper[self.ray] < 0
        if nearest > 0:
            open_ &= self.dx * self.dx + self.dy * self.dy >= nearest * nearest
        if not open_.all():
            kept = np.flatnonzero(open_)
            self.ray, self.key, self.dx, self.dy = (self.ray[kept], self.key[kept], self.dx[kept], self.dy[kept])
        return bool(len(self.ray))

    def stopped_by(self, batch: Blockers) -> Iterator[tuple[Ints, Ints]]:
        """Pairs of a ray and a member of the batch that stops it."""
        a, b = (batch.segments[None, :, end] - self.eyes[:, None] for end in (slice(2), slice(2, 4)))
        area = cross(a, b)
        eye, member = np.nonzero((batch.side_stopped == 0) | (batch.side_stopped * area > 0))
        a, b, area = a[eye, member], b[eye, member], area[eye, member]
        flip = (area < 0)[:, None]
        a, b, area = np.where(flip, b, a), np.where(flip, a, b), np.abs(area)
        for position, wedge in self._candidates(eye, a, b, area):
            x, y = self.dx[position], self.dy[position]
            past_a = a[:, 0][wedge] * y - a[:, 1][wedge] * x
            before_b = x * b[:, 1][wedge] - y * b[:, 0][wedge]
            depth = past_a + before_b
            meets = (np.minimum(past_a, before_b) >= -TOUCH) & (depth >= area[wedge])
            if (area < 1e-6).any():  # seen end-on, a segment also lines up with rays that stop short of it
                meets &= x * x + y * y >= (distance_to(np.zeros(2), a, b) ** 2)[wedge] - TOUCH
            if self.margin:
                meets |= _comes_within(np.stack([x, y], axis=1), a[wedge], b[wedge], self.margin)
            pairs = np.flatnonzero(meets)
            if batch.spans is not None and self.end_heights is not None:
                met = wedge[pairs]
                shares = shares_at(np.stack([x[pairs], y[pairs]], axis=1), a[met], b[met])
                ends = self.end_heights[self.ray[position[pairs]]]
                pairs = pairs[comes_between(self.eye_height, ends, shares, batch.spans[member[met]])]
            ray, wedge = self.ray[position[pairs]], wedge[pairs]
            stops = np.ones(len(ray), dtype=bool)
            if batch.limited.any():
                weak = np.flatnonzero(batch.limited[member[wedge]])
                stops[weak] = self._is_second_crossing(ray[weak], area[wedge[weak]], depth[pairs[weak]])
            yield ray[stops], member[wedge[stops]]

    def _candidates(self, eye: Ints, a: Floats, b: Floats, area: Floats) -> Iterator[tuple[Ints, Ints]]:
        """Pairs of a place in the sorted rays and a wedge whose angle may hold that ray."""
        slack = np.full(len(eye), _ANGLE_SLACK)
        if self.margin:
            sine = self.margin / np.maximum(distance_to(np.zeros(2), a, b), 1e-300)
            slack += np.where(sine < 1, np.arcsin(np.minimum(sine, 1)), math.pi)
        keys = self.keys_per_eye
        start = (np.arctan2(a[:, 1], a[:, 0]) + math.pi - slack) * (keys / math.tau)
        end = start + (np.arctan2(area, dot(a, b)) + 2 * slack) * (keys / math.tau)
        low = np.floor(start).astype(np.int64) % keys
        high = low + np.minimum(np.floor(end) - np.floor(start) + 1, keys).astype(np.int64)
        wraps = np.flatnonzero(high > keys)
        wedge = np.concatenate([np.arange(len(eye)), wraps])
        base = eye[wedge] * keys
        first = np.searchsorted(self.key, base + np.concatenate([low, 0 * wraps]))
        counts = np.searchsorted(self.key, base + np.concatenate([np.minimum(high, keys), high[wraps] - keys]))
        return ((position, wedge[which]) for position, which in runs_in_batches(first, counts - first))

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
