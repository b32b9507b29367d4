"""The drawn rooms worked out the slow and plain way, to hold repair's results against."""

import numpy as np
import shapely

from converter.geometry import connected_parts
from converter.raster.layout import has_step


def _stopping(layout):
    return [wall for wall in layout.walls if wall.stops_movement_when_shut and not wall.open]


def _room_of_each_cell(layout, walls, margin):
    """The floor less a margin round the walls and the rim falls into rooms. A cell in none gets -1."""
    lines = [shapely.LineString(wall[:2]) for wall in walls]
    margins = shapely.union_all(shapely.buffer(lines, margin, quad_segs=8))
    floor = shapely.box(*layout.rim).buffer(-margin).difference(margins)
    room = np.full(layout.grid.count, -1)
    for number, shape in enumerate(shapely.get_parts(floor)):
        room[shapely.contains_xy(shape, *layout.points.T) & layout.passable.ravel()] = number
    return room


def sealed_passages(layout, corners):
    """How many more parts of the grid the rooms fall into than there are rooms."""
    steps = layout.steps(corners)
    part = connected_parts(layout.grid, {way: has_step(steps, way) for way in range(8)}).ravel()
    room = _room_of_each_cell(layout, _stopping(layout), 0.24)
    return len(set(zip(room[room >= 0], part[room >= 0], strict=True))) - len(set(room[room >= 0]))


def leaks(layout, corners):
    """How many steps join two spaces that the walls part completely."""
    two_way = [wall for wall in _stopping(layout) if not wall.one_way]
    steps, room = layout.steps(corners), _room_of_each_cell(layout, two_way, 1e-7)
    count = 0
    for way in layout.grid.directions:
        cells = np.flatnonzero(has_step(steps, way))
        here, there = room[cells], room[layout.grid.neighbours(cells, way)]
        count += int(((here != there) & (here >= 0) & (there >= 0)).sum())
    return count
