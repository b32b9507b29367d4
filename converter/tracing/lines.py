"""Between Shapely's lines and arrays of segments, which are pairs of points."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Lines = NDArray[Any]


def merged(lines: Any) -> Lines:
    """Joined wherever just two meet."""
    joined: Lines = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(lines))) if len(lines) else lines
    return joined


def lines_of(segments: Floats) -> Lines:
    return merged(shapely.linestrings(segments))


def segments_in(lines: Lines) -> tuple[Floats, NDArray[np.intp]]:
    """With the line that each is of."""
    points, owners = shapely.get_coordinates(lines, return_index=True)
    starts = np.flatnonzero(owners[:-1] == owners[1:])
    return np.stack([points[starts], points[starts + 1]], 1), owners[starts]


def numbered(segments: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """Each point once, and the segments as pairs of their numbers."""
    points, ends = np.unique(segments.reshape(-1, 2), axis=0, return_inverse=True)
    return points, ends.reshape(-1, 2)


def distinct(segments: Floats) -> Floats:
    """Without repeats, either way round, and without those of no length."""
    points, ends = numbered(segments)
    return points[np.unique(np.sort(ends[ends[:, 0] != ends[:, 1]]), axis=0)]
