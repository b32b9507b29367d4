"""Where walls meet, exactly or but for rounding, and which side of them a figure stands on."""

import numpy as np
import shapely
from numpy.typing import ArrayLike

from converter.geometry.arrays import Floats, Ints
from converter.geometry.segments import nearest_points
from converter.model.scene import Box
from converter.raster.ground import NUDGE

JOIN_CELLS = 0.0002  # walls this near each other touch
_INSIDE_RIM_CELLS = 1e-4


def standing_points(points: ArrayLike, rim: Box) -> Floats:
    """A point on a wall stands just east or south of it, and one on or past the rim just inside it."""
    inside: Floats = np.minimum(np.maximum(points, rim[:2]) + NUDGE, np.subtract(rim[2:], _INSIDE_RIM_CELLS))
    return inside


def touching(points: Floats, segments: Floats, within: float = JOIN_CELLS) -> tuple[Ints, Ints]:
    """Pairs of a point and a segment that comes `within` this distance of it, by point."""
    tree = shapely.STRtree(np.asarray(shapely.linestrings(segments.reshape(-1, 2, 2))))
    point, segment = tree.query(np.asarray(shapely.points(points)), predicate="dwithin", distance=within)
    return point, segment


def stitches(segments: Floats) -> tuple[Floats, Ints]:
    """Tiny segments that close the joins left open by rounding, and the segment from whose end each starts."""
    ends = segments.reshape(-1, 2)
    end, other = touching(ends, segments)
    a, b = segments[other, :2], segments[other, 2:]
    nearest = nearest_points(ends[end], a, b)
    apart = np.all([(ends[end] != point).any(axis=1) for point in (a, b, nearest)], axis=0)
    return np.hstack([ends[end], nearest])[apart], end[apart] // 2
