"""Freehand passages that slip between the cells' centres, and that rock would therefore fill."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from converter import limits
from converter.geometry.arrays import Bools
from converter.geometry.polygons import polygons_in, shape_of_cells
from converter.geometry.segments import cells_touched
from converter.model.scene import Area, Box
from converter.readers.dungeon import segments_along

_CLEARANCE_CELLS = 0.24  # half the width of the narrowest real passage
_ROOMY_CELLS = 0.75  # floor twice this wide always holds a chain of centres
_PAST_CENTRE = 0.5001  # a centre on a wall counts as east or south of it
_PINHOLE = ((-0.02, -0.02), (0.02, -0.02), (0.02, 0.02), (-0.02, 0.02))


def pinholes_along_narrows(floor: BaseGeometry, extent: Box) -> list[Area]:
    """A speck of open ground at the centre of each cell of rock that is needed to join up the floor.

    A cell takes its terrain from its centre. With these, repair can stand tokens in the passage itself.
    """
    limits.enforce(extent.width * extent.height, limits.CELLS, "cells", "check its size and its cell size")
    x, y = np.meshgrid(np.arange(extent.left, extent.right), np.arange(extent.top, extent.bottom))
    shapely.prepare(floor)
    is_floor = shapely.contains_xy(floor, x + _PAST_CENTRE, y + _PAST_CENTRE)
    is_needed = _crossed_by_narrows(floor, extent) & ~is_floor
    parts, links = (polygons_in(shape_of_cells(np.argwhere(cells.T), extent[:2])) for cells in (is_floor, is_needed))
    tree = shapely.STRtree(parts)
    joining = shapely.MultiPolygon([link for link in links if len(tree.query(link, predicate="intersects")) > 1])
    centres = np.stack([x[is_needed], y[is_needed]], axis=1) + 0.5
    centres = centres[shapely.contains_xy(joining, centres[:, 0], centres[:, 1])]
    return [Area("open", tuple((cx + dx, cy + dy) for dx, dy in _PINHOLE)) for cx, cy in centres.tolist()]


def _crossed_by_narrows(floor: BaseGeometry, extent: Box) -> Bools:
    roomy = floor.buffer(-_ROOMY_CELLS).buffer(_ROOMY_CELLS)
    narrows = polygons_in(floor.buffer(-_CLEARANCE_CELLS).difference(roomy))
    edges = segments_along([narrow.boundary for narrow in narrows]) - np.tile(extent[:2], 2)
    columns, rows = round(extent.width), round(extent.height)
    is_crossed = np.zeros((rows, columns), dtype=bool)
    is_crossed.flat[cells_touched(edges, columns, rows, 0)[0]] = True
    return is_crossed
