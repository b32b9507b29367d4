"""Finding at a glance most of the points that a few eyes cannot see, so that no line need be drawn to them.

The circle round each eye is cut into thin sectors, and each has a distance beyond which one obstacle has covered all
of it. This leaves a margin, so it holds for lines whose ends are moved a little.
"""

import math
from collections.abc import Sequence

import numpy as np

from converter.geometry import Bools, Floats, batches_of, runs

_SECTORS = 2048
_SECTORS_A_RADIAN = _SECTORS / math.tau
_ROUNDING = 1e-6  # more than float32's error, in radians or as a share of a length


def in_shadow(eyes: Floats, points: Floats, outlines: Sequence[Floats], margin: float) -> Bools:
    """Whether each point is surely hidden from all the eyes.

    Each of `outlines` holds segments or convex polygons, by `[obstacle, corner]`.
    """

    def offsets(spots: Floats) -> Floats:
        """By `[x or y, eye, ...]`, which is reversed."""
        ends, starts = (np.subtract(some, eyes[0]).T.astype(np.float32, order="C") for some in (spots, eyes))
        return np.asarray(ends[:, None] - starts.reshape(*starts.shape, *[1] * (ends.ndim - 1)))

    # Each eye has two turns of sectors, so that no shadow lies across the seam.
    far = np.full((len(eyes), 2, _SECTORS), np.inf, dtype=np.float32)
    seam = np.arange(len(eyes), dtype=np.int32)[:, None] * (2 * _SECTORS)
    for corners in filter(len, outlines):
        x, y = offsets(corners)
        distances, middle_x, middle_y = np.sqrt(x * x + y * y), x.sum(axis=1)[:, None], y.sum(axis=1)[:, None]
        angles = np.arctan2(middle_x * y - middle_y * x, middle_x * x + middle_y * y)
        left, right, farthest = angles.min(axis=1), angles.max(axis=1), distances.max(axis=1)
        room = margin + _ROUNDING * farthest
        slack = np.arcsin(room / np.maximum(distances.min(axis=1), room)) + 10 * _ROUNDING
        bearing = np.arctan2(middle_y[:, 0], middle_x[:, 0]) + math.pi
        first = np.ceil((bearing + left + slack) * _SECTORS_A_RADIAN).astype(np.int32)
        end = np.floor((bearing + right - slack) * _SECTORS_A_RADIAN).astype(np.int32)
        is_apart = right - left < math.pi - 2 * slack  # from the eye, by the margin
        counts = (np.maximum(end - first, 0) * is_apart).ravel()
        first, beyond = ((first & (_SECTORS - 1)) + seam).ravel(), (farthest + room).ravel()
        for some in batches_of(counts):
            np.minimum.at(far.ravel(), runs(first[some], counts[some]), beyond[some].repeat(counts[some]))
    far[:] = far.min(axis=1, keepdims=True)
    x, y = offsets(points)
    sector = ((np.arctan2(y, x) + math.pi) * _SECTORS_A_RADIAN).astype(np.int32) + seam
    return np.asarray((x * x + y * y > (far * far).take(sector)).all(axis=0))
