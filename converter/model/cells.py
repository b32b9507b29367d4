"""Positions and boxes. x runs right and y down, in cells from the board's top-left corner."""

import math
from typing import NamedTuple

Point = tuple[float, float]
Cell = tuple[int, int]
Ring = tuple[Point, ...]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top


def grown(box: Box, margin: float) -> Box:
    return Box(box.left - margin, box.top - margin, box.right + margin, box.bottom + margin)


def overlap(one: Box, other: Box) -> Box:
    return Box(*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:]))


def holds(box: Box, point: Point) -> bool:
    return box.left <= point[0] <= box.right and box.top <= point[1] <= box.bottom


def corners(box: Box) -> list[Point]:
    return [(box.left, box.top), (box.right, box.top), (box.right, box.bottom), (box.left, box.bottom)]


def midpoint(a: Point, b: Point) -> Point:
    """Halfway from `a` to `b`."""
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2


def distance_to_segment(point: Point, a: Point, b: Point) -> float:
    """For a few walls, where numpy would take longer to load than this to run."""
    (ax, ay), (bx, by) = a, b
    share = ((point[0] - ax) * (bx - ax) + (point[1] - ay) * (by - ay)) / (math.dist(a, b) ** 2 or 1)
    share = min(max(share, 0), 1)
    return math.dist(point, (ax + (bx - ax) * share, ay + (by - ay) * share))
