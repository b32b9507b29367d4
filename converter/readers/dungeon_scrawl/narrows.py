"""Freehand passages that slip between the cells' centres, which rock would therefore fill."""

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from converter import limits
from converter.geometry.polygons import polygons_in, shape_of_cells
from converter.geometry.segments import cells_touched
from converter.readers.dungeon import segments_along

_CLEARANCE_CELLS = 0.24  # half the width of the narrowest real passage
_ROOMY_CELLS = 0.75  # floor twice this wide always holds a chain of centres
_PAST_CENTRE = 0.5001  # a centre on a wall counts as east or south of it


def cells_of_narrows(floor: BaseGeometry) -> BaseGeometry:
    """The cells, their centres in rock, that are needed to join up the floor. Repair finds where to stand in them."""
    if floor.is_empty:
        return floor
    left, top = np.floor(floor.bounds[:2]).tolist()
    columns, rows = (int(size) for size in np.ceil(floor.bounds[2:]) - (left, top))
    limits.enforce(columns * rows, limits.CELLS, "cells", "check its size and its cell size")
    roomy = floor.buffer(-_ROOMY_CELLS).buffer(_ROOMY_CELLS)
    narrows = polygons_in(floor.buffer(-_CLEARANCE_CELLS).difference(roomy))
    is_crossed = np.zeros((rows, columns), dtype=bool)
    edges = segments_along([narrow.boundary for narrow in narrows]) - (left, top, left, top)
    is_crossed.flat[cells_touched(edges, columns, rows, 0)[0]] = True
    shapely.prepare(floor)
    x, y = np.arange(columns) + left + _PAST_CENTRE, np.arange(rows) + top + _PAST_CENTRE
    is_floor = shapely.contains_xy(floor, x[None, :], y[:, None])
    parts, links = (
        polygons_in(shape_of_cells(np.argwhere(cells.T), (left, top))) for cells in (is_floor, is_crossed & ~is_floor)
    )
    tree = shapely.STRtree(parts)
    return shapely.MultiPolygon([link for link in links if len(tree.query(link, predicate="intersects")) > 1])
