"""What the steps of tracing share. Here a segment is a pair of points."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from converter.geometry import Floats, Ints

Lines = NDArray[Any]


def numbered(segments: Floats) -> tuple[Floats, Ints]:
    """Each point once, and the segments as pairs of their numbers."""
    points, ends = np.unique(segments.reshape(-1, 2), axis=0, return_inverse=True)
    return points, ends.reshape(-1, 2)


def distinct(segments: Floats) -> Floats:
    """Without repeats, either way round, and without those of no length."""
    points, ends = numbered(segments)
    kept: Ints = np.unique(np.sort(ends[ends[:, 0] != ends[:, 1]]), axis=0)
    return points[kept]


def pairs_within(some: Floats, others: Floats, distance: float) -> Ints:
    """The numbers of those points, and of these, that are so near each other."""
    tree = shapely.STRtree(np.asarray(shapely.points(others)))
    return tree.query(np.asarray(shapely.points(some)), "dwithin", distance)


def sums(groups: Ints, values: NDArray[Any]) -> Floats:
    return np.bincount(groups, values).astype(float)
