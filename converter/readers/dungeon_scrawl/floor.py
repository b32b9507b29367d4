"""The one floor and set of walls that a Dungeon Scrawl drawing's layers show."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from converter import limits
from converter.files.fields import Fields
from converter.geometry import Bools, Floats, cells_touched
from converter.geometry.polygons import filled, polygons_in
from converter.messages import remedy
from converter.model.cells import Box, Point
from converter.model.grid import Grid, shape_of_squares
from converter.model.lighting import Light, Lighting
from converter.model.scene import Area, Wall
from converter.options import ReadOptions
from converter.readers.common import note_ignored_object
from converter.readers.dungeon import segments_along, walls_along

# The editor keeps neighbouring rooms apart by a hundredth of a pixel. Snapping makes that one wall.
SNAP_CELLS = 1 / 400
# Slanting edges that were one line before snapping can be this far apart after it.
SEAM_CELLS = 3 * SNAP_CELLS

_CLEARANCE_CELLS = 0.24  # half the width of the narrowest real passage
_ROOMY_CELLS = 0.75  # floor twice this wide always holds a chain of centres
_PAST_CENTRE = 0.5001  # a centre on a wall counts as east or south of it
_PINHOLE = ((-0.02, -0.02), (0.02, -0.02), (0.02, 0.02), (-0.02, 0.02))


class DrawnLayer(NamedTuple):
    rooms: list[shapely.Polygon]  # never united, since there is a wall where two of them touch
    lines: Sequence[BaseGeometry] = ()
    has_walls: bool = True
    doorways: Sequence[shapely.Polygon] = ()  # floor that opens whatever wall it touches


class Scrawl(NamedTuple):
    layers: list[DrawnLayer]  # the lowest first
    doors: list[Wall]
    lights: tuple[Light, ...] = ()
    name: str = ""
    grid: str = "square"
    lighting: Lighting = Lighting()


class Transform(NamedTuple):
    """From a node's own pixels to cells: a 2 by 3 matrix, by columns."""

    a: float
    b: float = 0
    c: float = 0
    d: float = 1
    e: float = 0
    f: float = 0

    @classmethod
    def of_page(cls, cell_px: float) -> "Transform":
        return cls(a=1 / cell_px, d=1 / cell_px)

    def within(self, matrix: Fields) -> "Transform":
        """For what lies inside a node that has this matrix."""
        if not matrix:
            return self
        numbers = [number.number() for number in matrix]
        if len(numbers) != len(self):
            raise matrix.error("should be six numbers")
        a, b, c, d, e, f = numbers
        turn = self._replace(e=0, f=0)
        return Transform(*turn._applied(a, b), *turn._applied(c, d), *self._applied(e, f))

    def point(self, pixels: Fields) -> Point:
        x, y = self._applied(*pixels.point())
        if not abs(x) + abs(y) <= limits.COORDINATE_CELLS:
            raise pixels.error("lies absurdly far from the map")
        return round(x / SNAP_CELLS) * SNAP_CELLS, round(y / SNAP_CELLS) * SNAP_CELLS

    def polygons(self, polygons: Fields) -> list[shapely.Polygon]:
        """Each is a list of rings, the outline first."""
        ring_lists = ([tuple(map(self.point, ring)) for ring in polygon] for polygon in polygons)
        return [part for rings in ring_lists if rings for part in polygons_in(filled(rings[0], rings[1:])[0])]

    def _applied(self, x: float, y: float) -> Point:
        return self.a * x + self.c * y + self.e, self.b * x + self.d * y + self.f


def flattened(drawing: Scrawl, options: ReadOptions, top: Fields) -> tuple[BaseGeometry, list[Wall]]:
    """The whole floor, and the walls that stand inside its edge. `top` takes the warnings."""
    leaves = shapely.multilinestrings(np.array([door[:2] for door in drawing.doors]).reshape(-1, 2, 2))
    floor: BaseGeometry = shapely.Polygon()
    lines: BaseGeometry = shapely.LineString()
    furniture: list[shapely.Polygon] = []
    for layer in drawing.layers:
        if layer.has_walls:
            beneath = floor.buffer(SEAM_CELLS, join_style="mitre")
            rooms = np.array(layer.rooms, dtype=object)
            is_furniture = shapely.covers(beneath, rooms) & ~shapely.dwithin(leaves, rooms, SEAM_CELLS)
            furniture += list(rooms[is_furniture])
            drawn = _clear_of([*shapely.boundary(rooms[~is_furniture]), *layer.lines], _united(layer.doorways))
            # A layer's floor is painted over the walls of those beneath it.
            lines = _united([lines.difference(_united(list(rooms[~is_furniture]))), *drawn])
        floor = _without_seams(_united([floor, *layer.rooms, *layer.doorways]))
    edge = shapely.boundary(floor) if not floor.is_empty else shapely.LineString()
    return floor, [*_walls_off(edge, lines), *_furniture_walls(furniture, _united([edge, lines]), options, top)]


def _united(shapes: Sequence[BaseGeometry]) -> BaseGeometry:
    return shapely.union_all([shape for shape in shapes if not shape.is_empty], grid_size=SNAP_CELLS)


def _without_seams(floor: BaseGeometry) -> BaseGeometry:
    """A hair of rock between two rooms would shut the door that joins them."""
    closed = floor.buffer(SEAM_CELLS, join_style="mitre").buffer(-SEAM_CELLS, join_style="mitre")
    return shapely.set_precision(closed, SNAP_CELLS)


def _clear_of(lines: Sequence[BaseGeometry], shape: BaseGeometry) -> list[BaseGeometry]:
    """The straight pieces of some lines, but for those that lie all along a shape."""
    segments: Floats = segments_along(lines).reshape(-1, 2, 2)
    pieces, margin = np.asarray(shapely.linestrings(segments)), shape.buffer(SEAM_CELLS)
    shapely.prepare(margin)
    return list(pieces[~shapely.covers(margin, pieces)])


def _walls_off(walled: BaseGeometry, lines: BaseGeometry) -> list[Wall]:
    """Walls along `lines`, wherever there are none already."""
    pieces = _clear_of([_united([lines, walled])], walled)
    return walls_along(shapely.line_merge(_united(pieces))) if pieces else []


def _furniture_walls(
    shapes: list[shapely.Polygon], walled: BaseGeometry, options: ReadOptions, top: Fields
) -> list[Wall]:
    """A shape without a door, on another layer's floor, may be a pillar or only a step."""
    for shape in shapes:
        at = shape.representative_point().coords[0]
        if options.objects == "ignore":
            note_ignored_object(top)
        else:
            message = (
                f"A shape on another layer's floor was read as an object with a {options.objects} round it"
                + remedy("objects", "; if it is a step or a rug, add --objects ignore.")
            )
            top.warn("object-guessed", message, (at[0], at[1]))
    if options.objects == "ignore":
        return []
    outlines = _united([shape.boundary for shape in shapes])
    return [wall._replace(kind=options.objects, object=True) for wall in _walls_off(walled, outlines)]


def pinholes_along_narrows(floor: BaseGeometry, extent: Box) -> list[Area]:
    """A speck of open ground at the centre of each cell of rock that is needed to join up the floor.

    A cell takes its terrain from its centre. With these, repair can stand tokens in the passage itself.
    """
    limits.enforce(extent.width * extent.height, limits.CELLS, "cells", "check its size and its cell size")
    x, y = np.meshgrid(np.arange(extent.left, extent.right), np.arange(extent.top, extent.bottom))
    shapely.prepare(floor)
    is_floor = shapely.contains_xy(floor, x + _PAST_CENTRE, y + _PAST_CENTRE)
    is_needed = _crossed_by_narrows(floor, extent) & ~is_floor
    parts, links = (polygons_in(shape_of_squares(np.argwhere(cells.T), extent[:2])) for cells in (is_floor, is_needed))
    tree = shapely.STRtree(parts)
    joining = shapely.MultiPolygon([link for link in links if len(tree.query(link, predicate="intersects")) > 1])
    centres = np.stack([x[is_needed], y[is_needed]], axis=1) + 0.5
    centres = centres[shapely.contains_xy(joining, centres[:, 0], centres[:, 1])]
    return [Area("open", tuple((cx + dx, cy + dy) for dx, dy in _PINHOLE)) for cx, cy in centres.tolist()]


def _crossed_by_narrows(floor: BaseGeometry, extent: Box) -> Bools:
    roomy = floor.buffer(-_ROOMY_CELLS).buffer(_ROOMY_CELLS)
    narrows = polygons_in(floor.buffer(-_CLEARANCE_CELLS).difference(roomy))
    edges = segments_along([narrow.boundary for narrow in narrows]) - np.tile(extent[:2], 2)
    grid = Grid(round(extent.width), round(extent.height))
    is_crossed = np.zeros(grid.shape, dtype=bool)
    is_crossed.flat[cells_touched(edges, grid, 0)[0]] = True
    return is_crossed
