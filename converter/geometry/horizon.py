"""How far a few eyes can see at most, so that most of a dungeon's cells need no ray at all.

Boxes of growing size are laid round the eyes. The walls inside each leave some directions open,
and nothing outside that box can be seen in any other.
"""

import math

import numpy as np

from converter import progress
from converter.geometry import Bools, Floats, Ints, box_round, clipped_to, norm, sides_of, touching_box
from converter.model.cells import Box, grown

_FIRST_RADIUS_CELLS, _GROWTH = 10, 3
_LEAST_SAVING_CELLS, _CELLS_A_WALL = 8000, 10  # what a box costs, and what a wall does, in cells looked at
_MOST_WEDGES, _WEDGES_AT_ONCE = 2_000_000, 200_000
_SECTORS = 720
_NEAR_CELLS, _NOTHING = 0.01, 1e-9
_ANGLE_SLACK = 1e-3  # more than float32's error in an angle that is found from its sine


class Horizon:
    def __init__(self, eyes: Floats, opaque: Floats, rim: Box) -> None:
        self._middle = eyes.mean(axis=0)
        self._spread = float(norm(eyes - self._middle).max())
        self._of_eyes = box_round(eyes)
        self.box = grown(rim, 1)  # nothing outside it is seen
        self._radii: list[float] = []  # by which each box is larger than that of the eyes
        openings = [np.ones(_SECTORS, dtype=bool)]  # within the first box, and outside each
        ax, ay, bx, by = (opaque - [*self._middle, *self._middle]).T
        turns = np.arctan2(np.abs(ax * by - ay * bx), ax * bx + ay * by) / math.tau
        savings = turns * (rim.width * rim.height + _CELLS_A_WALL * len(opaque))  # if no wall were behind another
        radius = _FIRST_RADIUS_CELLS / _GROWTH
        while (radius := radius * _GROWTH) < max(rim.width, rim.height) / 2:
            is_near = touching_box(opaque, box := grown(self._of_eyes, radius))
            if savings @ is_near < _LEAST_SAVING_CELLS:
                continue
            near, _ = clipped_to(np.concatenate([opaque.compress(is_near, axis=0), sides_of(self.box)]), box)
            if len(near) * len(eyes) > _MOST_WEDGES:
                break
            is_open, step = np.zeros(_SECTORS, dtype=bool), _WEDGES_AT_ONCE // (len(near) + 1) + 1
            for first in range(0, len(eyes), step):
                progress.repeat()
                is_open |= _open_sectors(eyes[first : first + step], near)
            self._radii.append(radius)
            openings.append(is_open)
            if not is_open.any():
                self.box = box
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
        (x, y), (left, top, right, bottom) = centres.T.copy(), self._of_eyes
        apart = np.maximum(np.maximum(x - right, left - x), np.maximum(y - bottom, top - y)) - radius
        boxes = (apart > np.array(self._radii)[:, None]).sum(axis=0, dtype=np.int32)  # that each lies outside
        x, y = np.array([x - self._middle[0], y - self._middle[1]], dtype=np.float32)
        reach = np.float32(self._spread + radius + _NOTHING)
        sine = reach / np.maximum(np.sqrt(x * x + y * y), reach)
        angle, slack = np.arctan2(y, x) + math.tau, np.arcsin(sine) + _ANGLE_SLACK
        slack[sine >= 1] = math.pi
        first, last = (_sector_of(edge) + boxes * (3 * _SECTORS) for edge in (angle - slack, angle + slack))
        return np.asarray(self._open_so_far.take(last) > self._open_so_far.take(first - 1))


def _sector_of(angles: Floats) -> Ints:
    return ((angles + math.pi) * (_SECTORS / math.tau)).astype(np.int64)


def _open_sectors(eyes: Floats, segments: Floats) -> Bools:
    """The sectors of the circle in which the segments' wedges leave a gap for at least one eye."""
    (ax, ay, bx, by), (x, y) = segments.T.copy(), eyes.T[..., None]
    to_a, to_b = np.arctan2(ay - y, ax - x), np.arctan2(by - y, bx - x)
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
