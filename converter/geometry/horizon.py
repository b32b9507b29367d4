"""How far a few eyes can see at most, so that most of a dungeon's cells need no ray at all.

Boxes of doubling size are laid round the eyes. The walls inside each leave some directions open,
and nothing outside that box can be seen in any other.
"""

import math

import numpy as np

from converter import progress
from converter.geometry import Bools, Floats, Ints, clipped_to, norm, sides_of, touching_box
from converter.model.cells import Box, grown

_FIRST_RADIUS_CELLS = 5
_MOST_WEDGES, _WEDGES_AT_ONCE = 2_000_000, 200_000
_SECTORS = 720
_NEAR_CELLS = 0.01


class Horizon:
    def __init__(self, eyes: Floats, opaque: Floats, rim: Box) -> None:
        self._middle = eyes.mean(axis=0)
        self._spread = float(norm(eyes - self._middle).max())
        self._openings: list[tuple[Box, Ints]] = []  # with a running count of the open sectors, over three turns
        self.box = grown(rim, 1)  # nothing outside it is seen
        fence = sides_of(self.box)
        (left, top), (right, bottom) = eyes.min(axis=0), eyes.max(axis=0)
        radius = _FIRST_RADIUS_CELLS
        while len(opaque) and radius < max(rim.width, rim.height) / 2:
            box = Box(left - radius, top - radius, right + radius, bottom + radius)
            near, _ = clipped_to(np.vstack([opaque[touching_box(opaque, box)], fence]), box)
            if len(near) * len(eyes) > _MOST_WEDGES:
                break
            is_open = np.zeros(_SECTORS, dtype=bool)
            for some in np.array_split(eyes, len(near) * len(eyes) // _WEDGES_AT_ONCE + 1):
                progress.repeat()
                is_open |= _open_sectors(some, near)
            if not is_open.any():
                self.box = box
                break
            if not is_open.all():
                self._openings.append((box, np.cumsum(np.tile(is_open, 3))))
            radius *= 2

    def may_matter(self, segments: Floats) -> Bools:
        """Whether each segment can be in view, or near enough to it to narrow a slit."""
        return self.may_show(
            (segments[:, :2] + segments[:, 2:]) / 2, norm(segments[:, 2:] - segments[:, :2]) / 2 + _NEAR_CELLS
        )

    def may_show(self, centres: Floats, radius: Floats | float) -> Bools:
        """Whether any part of each disc can be in view. It errs only towards yes."""
        x, y = centres.T

        def meet(box: Box) -> Bools:
            across = (x + radius >= box.left) & (x - radius <= box.right)
            return np.asarray(across & (y + radius >= box.top) & (y - radius <= box.bottom))

        shown = meet(self.box)
        if self._openings:
            dx, dy = x - self._middle[0], y - self._middle[1]
            sine = (self._spread + radius) / np.maximum(np.hypot(dx, dy), 1e-9)
            angle, slack = np.arctan2(dy, dx) + math.tau, np.arcsin(np.minimum(sine, 1))
            first, last = _sector_of(angle - slack) - 1, _sector_of(angle + slack)
            for box, running in self._openings:
                shown &= meet(box) | (running[last] > running[first]) | (sine >= 1)
        return shown


def _sector_of(angles: Floats) -> Ints:
    return ((angles + math.pi) * (_SECTORS / math.tau)).astype(np.int64)


def _open_sectors(eyes: Floats, segments: Floats) -> Bools:
    """The sectors of the circle in which the segments' wedges leave a gap for at least one eye."""
    offsets = segments[None] - np.tile(eyes, 2)[:, None]
    to_a, to_b = np.arctan2(offsets[..., 1], offsets[..., 0]), np.arctan2(offsets[..., 3], offsets[..., 2])
    low, high = np.minimum(to_a, to_b), np.maximum(to_a, to_b)
    wraps = high - low > math.pi
    covered_from_start = np.where(wraps, low, -math.pi).max(axis=1, keepdims=True, initial=-math.pi)
    starts, ends = np.where(wraps, high, low), np.where(wraps, math.pi, high)
    order = np.argsort(starts, axis=1)
    starts = np.hstack([np.take_along_axis(starts, order, 1), np.full((len(eyes), 1), math.pi)])
    covered = np.maximum.accumulate(np.hstack([covered_from_start, np.take_along_axis(ends, order, 1)]), axis=1)
    gaps = starts > covered
    opened = np.bincount(_sector_of(covered[gaps]), minlength=_SECTORS + 2)
    closed = np.bincount(_sector_of(starts[gaps]) + 1, minlength=_SECTORS + 2)
    is_open: Bools = np.cumsum(opened - closed)[:_SECTORS] > 0
    return is_open
