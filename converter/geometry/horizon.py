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
_NEAR_CELLS, _NOTHING = 0.01, 1e-9
_ANGLE_SLACK = 1e-3  # more than float32's error in an angle that is found from its sine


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
        x, y = centres.T.copy()
        lefts, rights, tops, bottoms = x - radius, x + radius, y - radius, y + radius

        def meet(box: Box) -> Bools:
            left, top, right, bottom = box
            return np.asarray((rights >= left) & (lefts <= right) & (bottoms >= top) & (tops <= bottom))

        shown = meet(self.box)
        if self._openings:
            x, y, reach = (
                np.asarray(values, dtype=np.float32)
                for values in (x - self._middle[0], y - self._middle[1], self._spread + radius + _NOTHING)
            )
            sine = reach / np.maximum(np.sqrt(x * x + y * y), reach)
            angle, slack = np.arctan2(y, x) + math.tau, np.arcsin(sine) + _ANGLE_SLACK
            first, last = _sector_of(angle - slack) - 1, _sector_of(angle + slack)
            for box, running in self._openings:
                shown &= meet(box) | (running.take(last) > running.take(first)) | (sine >= 1)
        return shown


def _sector_of(angles: Floats) -> Ints:
    return ((angles + math.pi) * (_SECTORS / math.tau)).astype(np.int64)


def _open_sectors(eyes: Floats, segments: Floats) -> Bools:
    """The sectors of the circle in which the segments' wedges leave a gap for at least one eye."""
    (ax, ay, bx, by), (x, y) = segments.T.copy(), eyes.T[..., None]
    to_a, to_b = np.arctan2(ay - y, ax - x), np.arctan2(by - y, bx - x)
    low, high = np.minimum(to_a, to_b), np.maximum(to_a, to_b)
    eye, wrapping = np.divmod(np.flatnonzero(high - low > math.pi), len(segments))  # across the circle's seam
    covered_from_start = np.full(len(eyes), -math.pi)
    np.maximum.at(covered_from_start, eye, low[eye, wrapping])
    low[eye, wrapping], high[eye, wrapping] = high[eye, wrapping], math.pi
    # With the wedges' starts and ends each in order, a gap is where the next start comes after the last end.
    starts = np.sort(np.column_stack([low, np.full(len(eyes), math.pi)]))
    covered = np.sort(np.column_stack([covered_from_start, np.maximum(high, covered_from_start[:, None])]))
    gaps = starts > covered
    opened = np.bincount(_sector_of(covered[gaps]), minlength=_SECTORS + 2)
    closed = np.bincount(_sector_of(starts[gaps]) + 1, minlength=_SECTORS + 2)
    is_open: Bools = np.cumsum(opened - closed)[:_SECTORS] > 0
    return is_open
