"""Outlines for marks."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from converter.geometry import box_round
from converter.geometry.polygons import polygons_in, rings_of
from converter.model.cells import Box, Point, corners, grown
from converter.model.grid import Grid
from converter.pictures.marks import Dash, Hatch, Line, Polygon

_SHAPES_KEPT = 16


def toward(start: Point, facing: float, distance: float) -> Point:
    """The point this far from `start`, in degrees clockwise from north."""
    angle = math.radians(facing)
    return start[0] + distance * math.sin(angle), start[1] - distance * math.cos(angle)


def facing_of(a: Point, b: Point) -> float:
    """The way from `a` to `b`, in degrees clockwise from north."""
    return math.degrees(math.atan2(b[0] - a[0], a[1] - b[1]))


def regular(centre: Point, radius: float, sides: int = 36, first: float = 0) -> list[Point]:
    """A regular polygon with a corner towards `first`."""
    return [toward(centre, first + 360 * side / sides, radius) for side in range(sides)]


def around(centre: Point, radius: float) -> Box:
    return grown(Box(*centre, *centre), radius)


def closed(ring: Line) -> Line:
    return [*ring, ring[0]]


def outlines(polygons: Iterable[Polygon]) -> list[Line]:
    return [closed(ring) for polygon in polygons for ring in polygon]


def polygons_of(shape: BaseGeometry) -> list[Polygon]:
    """The widest first, so that an island can be painted after the hole that it lies in."""
    parts = sorted(polygons_in(shape), key=lambda part: part.bounds[0] - part.bounds[2])
    return [rings_of(part) for part in parts]


def lines_of(shape: BaseGeometry) -> list[Line]:
    parts = shapely.get_parts(shape)
    return [[(x, y) for x, y in shapely.get_coordinates(part).tolist()] for part in parts if part.length]


def cell_polygons(grid: Grid, chosen: NDArray[np.bool_]) -> list[Polygon]:
    return list(_polygons_where(grid, np.packbits(chosen).tobytes()))


@lru_cache(_SHAPES_KEPT)
def _polygons_where(grid: Grid, bits: bytes) -> list[Polygon]:
    """Most changes to a map leave most of what is drawn on it as it was."""
    chosen = np.unpackbits(np.frombuffer(bits, np.uint8), count=grid.count).astype(bool)
    return polygons_of(grid.shape_where(chosen.reshape(grid.shape)))


def borders(grid: Grid, values: NDArray[np.integer], among: NDArray[np.bool_]) -> list[Line]:
    """The edges between neighbours that are both `among` some cells and have unequal values, in straight runs."""
    differs = {side: among & grid.beside(among, side) & (values != grid.beside(values, side)) for side in grid.sides}
    return [(a, b) for side in grid.sides for a, b, _ in grid.edge_runs(side, differs[side])]


def bounds_of(lines: Iterable[Sequence[Point]]) -> Box:
    points = np.array([point for line in lines for point in line], dtype=float)
    return box_round(points)


def hatch_lines(hatch: Hatch, box: Box) -> tuple[list[Line], Dash | None]:
    """Lines that cover a box with a hatch, and the dash to draw them with."""
    lines: list[Line] = []
    for angle in hatch.angles:
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        turned = bounds_of([[(x * cos + y * sin, y * cos - x * sin) for x, y in corners(box)]])
        start = (math.floor(turned.left / hatch.spacing) - 0.5) * hatch.spacing - (hatch.dash or 0) / 2
        for index in range(math.floor(turned.top / hatch.spacing), math.ceil(turned.bottom / hatch.spacing)):
            across = (index + 0.5) * hatch.spacing
            lines.append([(along * cos - across * sin, along * sin + across * cos) for along in (start, turned.right)])
    return lines, None if hatch.dash is None else (hatch.dash, hatch.spacing - hatch.dash)
