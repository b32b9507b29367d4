"""Shapely shapes, in cells, as the polygons of Foundry's regions and drawings."""

import math
from collections.abc import Iterator, Sequence

import shapely
from shapely.geometry.base import BaseGeometry

from converter.geometry.polygons import polygons_in, rings_of
from converter.model.cells import Point
from converter.model.words import plain
from converter.writers.foundry.frame import Frame
from converter.writers.foundry.records import Record

_FINEST_PX = 0.001
_GAME_MASTER_ONLY = 1


def in_pixels(shape: BaseGeometry, frame: Frame) -> list[shapely.Polygon]:
    """The shape's polygons in a standard form, the largest first, so that an island follows its hole."""
    canvas = frame.canvas
    shape_px = shapely.transform(shape, lambda points: points * canvas.cell_px + canvas.anchor_px)
    polygons = polygons_in(shapely.normalize(shapely.set_precision(shape_px, _FINEST_PX)))
    return sorted(polygons, key=lambda polygon: -shapely.Polygon(polygon.exterior).area)


def region(name: str, colour: str, polygons_px: Sequence[shapely.Polygon], frame: Frame) -> Record:
    """A region that only the GM sees, with no behaviour yet."""
    level = frame.level
    bottom, top = (None if level.id or math.isinf(end) else end for end in (level.bottom, level.top))
    shapes = [
        {"type": "polygon", "points": _flat(ring), "hole": index > 0}
        for polygon in polygons_px
        for index, ring in enumerate(rings_of(polygon))
    ]
    entry = {"name": name, "color": colour, "elevation": {"bottom": bottom, "top": top}, "shapes": shapes}
    return entry | {"behaviors": [], "visibility": _GAME_MASTER_ONLY} | frame.on_level()


def drawing(line_px: Sequence[Point], frame: Frame) -> Record:
    """A hidden drawing through these points, with no style yet."""
    xs, ys = zip(*line_px, strict=True)
    left, top = math.floor(min(xs)), math.floor(min(ys))
    size = {"width": max(math.ceil(max(xs)) - left, 1), "height": max(math.ceil(max(ys)) - top, 1)}
    shape = {"type": "p", **size, "points": _flat([(x - left, y - top) for x, y in line_px])}
    entry = {"x": left, "y": top, "elevation": frame.elevation(0), "shape": shape, "hidden": True, "locked": True}
    return entry | frame.on_level()


def without_holes(polygon: shapely.Polygon) -> Iterator[shapely.Polygon]:
    """A drawing cannot have holes, so the polygon is cut upright through each one."""
    if not polygon.interiors:
        yield polygon
        return
    middles = sorted((hole.bounds[0] + hole.bounds[2]) / 2 for hole in polygon.interiors)
    cut = middles[len(middles) // 2]
    left, top, right, bottom = polygon.bounds
    for half in (shapely.box(left, top, cut, bottom), shapely.box(cut, top, right, bottom)):
        for part in polygons_in(polygon.intersection(half)):
            yield from without_holes(part)


def _flat(points: Sequence[Point]) -> list[float]:
    return [plain(number) for point in points for number in point]
