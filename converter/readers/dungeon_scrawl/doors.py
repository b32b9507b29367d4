"""A door's line, from the rectangles and stubs that it is drawn with."""

import math
from collections.abc import Sequence

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from converter.model.cells import Point, midpoint
from converter.model.scene import Wall


def centre_lines(shape: BaseGeometry) -> list[tuple[Point, Point]]:
    """The two centre lines of the tightest rectangle round a shape, the longer first. A line has only one."""
    corners = [(x, y) for x, y in shapely.get_coordinates(shapely.oriented_envelope(shape)).tolist()]
    if len(corners) < 5:
        return [(corners[0], corners[-1])] if len(corners) > 1 else []
    first, second, third, fourth = corners[:4]
    lines = (midpoint(first, second), midpoint(third, fourth)), (midpoint(second, third), midpoint(fourth, first))
    return sorted(lines, key=lambda line: -math.dist(*line))


def door_through(line: tuple[Point, Point], parts: Sequence[BaseGeometry]) -> Wall:
    """A door along `line`, as long as all its parts together."""
    start, end = np.array(line)
    way = (end - start) / math.dist(*line)
    reach = (shapely.get_coordinates(parts) - start) @ way
    (ax, ay), (bx, by) = sorted((start + way * distance).round(6).tolist() for distance in (reach.min(), reach.max()))
    return Wall((ax, ay), (bx, by), "door")
