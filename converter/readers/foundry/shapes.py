"""The shapes of Foundry's regions, drawings and painted cells, as Shapely geometry in cells."""

import math

import numpy as np
import shapely
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from converter import limits
from converter.files.fields import Fields
from converter.geometry.polygons import filled
from converter.model.cells import Point
from converter.model.grid import shape_of_squares
from converter.model.hex_grid import HexGrid
from converter.model.scene import CIRCLE_SIDES, Circle
from converter.readers.foundry.canvas import Canvas


def region_shape(region: Fields, canvas: Canvas) -> BaseGeometry:
    """Shapes apply in order: a hole cuts what came before, and a later solid can fill it again."""
    whole: BaseGeometry = shapely.Polygon()
    for entry in region["shapes"]:
        part = _in_cells(region_part_px(entry, canvas), entry, canvas)
        whole = whole.difference(part) if entry["hole"].flag() else whole.union(part)
    return whole


def drawing_shape(entry: Fields, canvas: Canvas) -> BaseGeometry:
    x, y = entry["x"].number(0), entry["y"].number(0)
    shape = entry["shape"] or entry
    width, height = shape["width"].number(0), shape["height"].number(0)
    middle = x + width / 2, y + height / 2
    kind = shape["type"].text("p") if entry["shape"] or not entry["points"].value else "p"
    if kind in ("r", "t"):
        outline: BaseGeometry = shapely.box(x, y, x + width, y + height)
    elif kind in ("e", "c"):
        radius = shape["radius"].number(0) if kind == "c" else 0
        middle = (x + radius, y + radius) if radius else middle
        outline = _ellipse(middle, radius or width / 2, radius or height / 2)
    else:
        outline = _polygon([(x + dx, y + dy) for dx, dy in _points(shape["points"])], entry)
    return _in_cells(affinity.rotate(outline, entry["rotation"].number(0), origin=middle), entry, canvas)


def outline_shape(outline: Fields, holes: Fields, canvas: Canvas) -> BaseGeometry:
    whole, *cut_out = (_polygon(_points(ring), ring) for ring in (outline, *holes))
    return _in_cells(whole.difference(shapely.union_all(cut_out)), outline, canvas)


def cell_at(row: Fields, column: Fields) -> tuple[int, int]:
    """Foundry puts the row first, and we the column."""
    if max(abs(row.number()), abs(column.number())) > limits.COORDINATE_CELLS:
        raise row.error("the cell lies absurdly far from the map")
    return int(column.number()), int(row.number())


def cells_shape(cells: list[tuple[int, int]], canvas: Canvas) -> BaseGeometry:
    """Columns and rows count from the canvas's corner."""
    if canvas.hexes and cells:
        return HexGrid.laid(canvas.hexes, canvas.extent).shape_of(cells)
    return shape_of_squares(cells, canvas.point(0, 0))


def region_part_px(entry: Fields, canvas: Canvas) -> BaseGeometry:
    kind = entry["type"].text()
    if kind == "grid":
        cells = cells_shape([cell_at(one["i"], one["j"]) for one in entry["offsets"]], canvas)
        return shapely.transform(cells, lambda points: points * canvas.cell_px + canvas.anchor_px)
    if kind == "emanation":
        return region_part_px(entry["base"], canvas).buffer(entry["radius"].number(0))
    if kind == "polygon":
        return _polygon(_points(entry["points"]), entry)
    x, y = pivot = entry["x"].number(0), entry["y"].number(0)
    part: BaseGeometry
    if kind == "rectangle":
        width, height = entry["width"].number(0), entry["height"].number(0)
        if entry["anchorX"] or entry["anchorY"]:  # version 14 places and turns it by its anchor
            x, y = x - entry["anchorX"].number(0) * width, y - entry["anchorY"].number(0) * height
        else:
            pivot = x + width / 2, y + height / 2
        part = shapely.box(x, y, x + width, y + height)
    elif kind in ("ellipse", "circle"):
        radii = [(entry[key] or entry["radius"]).number(0) for key in ("radiusX", "radiusY")]
        part = _ellipse(pivot, *radii)
    elif kind == "ring":
        radius, inward, outward = (entry[key].number(0) for key in ("radius", "innerWidth", "outerWidth"))
        outer, inner = (_ellipse(pivot, one, one) for one in (radius + outward, max(radius - inward, 0)))
        part = outer.difference(inner) if inner.area else outer
    elif kind == "line":
        half_width = entry["width"].number(0) / 2
        part = shapely.box(x, y - half_width, x + entry["length"].number(0), y + half_width)
    elif kind == "cone":
        part = affinity.translate(_cone(entry), x, y)
    elif kind == "token":
        width, height = canvas.token_box_px(entry["width"].number(1), entry["height"].number(1))
        part = shapely.box(x, y, x + width, y + height)
    else:
        entry.warn("region-shape-unknown", f"A region's '{kind[:30]}' shape cannot be read and was left out.")
        return shapely.Polygon()
    return affinity.rotate(part, entry["rotation"].number(0), origin=pivot)


def _cone(entry: Fields) -> BaseGeometry:
    """From the origin towards the east. Its far end is an arc, a straight line or half a circle."""
    radius, half = entry["radius"].number(0), math.radians(min(entry["angle"].number(0), 360)) / 2
    curvature = entry["curvature"].text() if half < math.pi / 2 else "round"
    sweep = np.linspace(-1, 1, CIRCLE_SIDES + 1)
    if curvature == "flat":
        end = radius * (1 + 1j * math.tan(half) * sweep[[0, -1]])
    elif curvature == "semicircle":
        end = radius / (1 + math.tan(half)) * (1 + math.tan(half) * np.exp(1j * sweep * math.pi / 2))
    else:
        end = radius * np.exp(1j * sweep * half)
    return filled([(0, 0), *zip(end.real.tolist(), end.imag.tolist(), strict=True)])[0]


def _points(points: Fields) -> list[Point]:
    entries = list(points)
    if entries and isinstance(entries[0].value, list | dict):
        return [entry.point() for entry in entries]
    numbers = [entry.number() for entry in entries]
    return list(zip(numbers[::2], numbers[1::2], strict=False))


def _polygon(points: list[Point], entry: Fields) -> BaseGeometry:
    if any(abs(x) + abs(y) > 1e12 for x, y in points):
        raise entry.error("the shape lies absurdly far from the map")
    shape, mended = filled(points)
    if mended:
        entry.warn("area-mended", "An area whose outline crosses itself was untangled.")
    return shape


def _ellipse(centre: Point, radius_x: float, radius_y: float) -> BaseGeometry:
    x, y = centre
    return shapely.Polygon([(x + u * radius_x, y + v * radius_y) for u, v in Circle((0, 0), 1).ring()])


def _in_cells(shape_px: BaseGeometry, entry: Fields, canvas: Canvas) -> BaseGeometry:
    if shape_px.is_empty:
        return shape_px
    if not max(map(abs, shape_px.bounds)) / canvas.cell_px <= limits.COORDINATE_CELLS:
        raise entry.error("the shape lies absurdly far from the map")
    shape = shapely.transform(shape_px, lambda points: (points - canvas.anchor_px) / canvas.cell_px)
    return shapely.make_valid(shape, method="structure", keep_collapsed=False)
