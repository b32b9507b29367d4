"""How far a few eyes can see at most, so that most of a dungeon's cells need no ray at all.

Boxes of growing size are laid round the eyes. The walls inside each leave some directions open,
and nothing outside that box can be seen in any other.
"""

import math

import numpy as np

from converter import progress
from converter.geometry import Bools, Floats, Ints, norm, sides_of
from converter.model.cells import Box, grown

_FIRST_RADIUS_CELLS, _GROWTH = 10, 3
_LEAST_SAVING_CELLS, _CELLS_A_WALL = 8000, 10  # what a box costs, and what a wall does, in cells looked at
_MOST_WEDGES, _WEDGES_AT_ONCE = 2_000_000, 200_000
_SECTORS = 720
_NEAR_CELLS, _NOTHING = 0.01, 1e-9
_NEARLY_NOTHING = 1e-200
_ANGLE_SLACK = 1e-3  # more than float32's error in an angle that is found from its sine


class Horizon:
    def __init__(self, eyes: Floats, opaque: Floats, rim: Box) -> None:
        self._middle = eyes.mean(axis=0)
        self._spread = float(norm(eyes - self._middle).max())
        self._low, self._high = eyes.min(axis=0)[:, None], eyes.max(axis=0)[:, None]
        self.box = grown(rim, 1)  # nothing outside it is seen
        self._radii: list[float] = []  # of the boxes, from that of the eyes
        openings = [np.ones(_SECTORS, dtype=bool)]  # within the first box, and outside each
        starts, ends = np.concatenate([opaque, sides_of(self.box)]).T.reshape(2, 2, -1).copy()
        apart = np.maximum(np.minimum(starts, ends) - self._high, self._low - np.maximum(starts, ends)).max(axis=0)
        (ax, ay), (bx, by) = (points[:, : len(opaque)] - self._middle[:, None] for points in (starts, ends))
        turns = np.arctan2(np.abs(ax * by - ay * bx), ax * bx + ay * by, dtype=np.float32) / math.tau
        savings = turns * (rim.width * rim.height + _CELLS_A_WALL * len(opaque))  # if no wall were behind another
        radius = _FIRST_RADIUS_CELLS / _GROWTH
        while (radius := radius * _GROWTH) < max(rim.width, rim.height) / 2:
            if savings @ (apart[: len(opaque)] <= radius) < _LEAST_SAVING_CELLS:
                continue
            (near,), low, high = (apart <= radius).nonzero(), self._low - radius, self._high + radius
            if len(near) * len(eyes) > _MOST_WEDGES:
                break
            inside = _clipped(starts.take(near, axis=1), ends.take(near, axis=1), low, high)
            is_open, step = np.zeros(_SECTORS, dtype=bool), _WEDGES_AT_ONCE // (len(near) + 1) + 1
            for first in range(0, len(eyes), step):
                progress.repeat()
                is_open |= _open_sectors(eyes[first : first + step], *inside)
            self._radii.append(radius)
            openings.append(is_open)
            if not is_open.any():
                self.box = Box(*low.ravel(), *high.ravel())
                break
        self._open_so_far = np.concatenate([one for one in openings for _ in range(3)]).cumsum()  # three turns each

    def may_matter(self, segments: Floats) -> Bools:
        """Whether each segment can be in view, or near enough to it to narrow a slit."""
        return self.may_show(
            (segments[:, :2] + segments[:, 2:]) / 2, norm(segments[:, 2:] - segments[:, :2]) / 2 + _NEAR_CELLS
        )

    def may_show(self, centres: Floats, radius: Floats | float) -> Bools:
        """Whether any part of each disc can be in view. It errs only towards yes."""
        if not self._radii:
            return np.ones(len(centres), dtype=bool)
        points = centres.T.copy()
        apart = np.maximum(points - self._high, self._low - points).max(axis=0) - radius
        boxes = (apart > np.array(self._radii)[:, None]).sum(axis=0, dtype=np.int32)  # that each lies outside
        x, y = (points - self._middle[:, None]).astype(np.float32)
        reach = np.float32(self._spread + radius + _NOTHING)
        sine = reach / np.maximum(np.sqrt(x * x + y * y), reach)
        angle, slack = (
            np.arctan2(y, x) + math.tau,
            np.arcsin(sine) + _ANGLE_SLACK + (sine >= 1) * np.float32(math.pi / 2),
        )
        first, last = (_sector_of(edge) + boxes * (3 * _SECTORS) for edge in (angle - slack, angle + slack))
        return np.asarray(self._open_so_far.take(last) > self._open_so_far.take(first - 1))


def _clipped(starts: Floats, ends: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """The parts inside a box, all by `[x or y, segment]`. An end inside it is kept exactly."""
    along = ends - starts
    to_low, to_high = ((side - starts) / (along + _NEARLY_NOTHING) for side in (low, high))
    enter, leave = (
        np.minimum(to_low, to_high).max(axis=0, initial=0),
        np.maximum(to_low, to_high).min(axis=0, initial=1),
    )
    is_kept = enter <= leave
    return (starts + along * enter).compress(is_kept, axis=1), (ends - along * (1 - leave)).compress(is_kept, axis=1)


def _sector_of(angles: Floats) -> Ints:
    return ((angles + math.pi) * (_SECTORS / math.tau)).astype(np.int64)


def _open_sectors(eyes: Floats, starts: Floats, ends: Floats) -> Bools:
    """The sectors of the circle in which the segments' wedges leave a gap for at least one eye."""
    x, y = eyes.T[..., None]
    to_a, to_b = np.arctan2(starts[1] - y, starts[0] - x), np.arctan2(ends[1] - y, ends[0] - x)
    low, high = np.minimum(to_a, to_b), np.maximum(to_a, to_b)
    wraps = high - low > math.pi  # across the circle's seam
    covered_from_start = low.max(axis=1, initial=-math.pi, where=wraps, keepdims=True)
    low[wraps], high[wraps] = high[wraps], math.pi
    # With the wedges' starts and ends each in order, a gap is where the next start comes after the last end.
    opening = np.sort(np.concatenate([covered_from_start, np.maximum(high, covered_from_start)], axis=1))
    closing = np.sort(np.concatenate([low, np.full_like(x, math.pi)], axis=1))
    gaps = closing > opening
    opened = np.bincount(_sector_of(opening[gaps]), minlength=_SECTORS + 2)
    closed = np.bincount(_sector_of(closing[gaps]) + 1, minlength=_SECTORS + 2)
    is_open: Bools = np.cumsum(opened - closed)[:_SECTORS] > 0
    return is_open
