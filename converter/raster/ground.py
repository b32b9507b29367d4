"""Areas on the grid: each cell's terrain and elevation, and the outlines that act as walls."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, groupby
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from converter.geometry import Bools, Bytes, Floats
from converter.geometry.polygons import filled, outline_walls, shape_of
from converter.model.board import DIFFICULT, GREATER_DIFFICULT, IMPASSABLE, OPEN
from converter.model.cells import Box
from converter.model.grid import Grid
from converter.model.notices import Notice
from converter.model.scene import Area, Wall
from converter.model.units import round_half_up

# A centre on a line counts as just east of it, or just south of one that runs east-west.
# So a corridor that is drawn half a cell off the grid keeps its width.
# The two are in no simple ratio, so that no drawn slope passes through the nudged centre too.
NUDGE = (4.1e-5, 3.7e-7)

TERRAIN_BY_KIND = {
    "difficult": DIFFICULT,
    "greater-difficult": GREATER_DIFFICULT,
    "impassable": IMPASSABLE,
    "obstacle": IMPASSABLE,
}
_FLOORING = ("open", "obstacle")


class Ground(NamedTuple):
    terrain: Bytes
    elevation: NDArray[np.int32]
    heights: Floats  # the same, not rounded to whole cells
    solid: Bools  # the impassable cells that are obstacles, which not even a flier enters
    obstacle_outlines: tuple[Wall, ...]
    pit_outlines: tuple[Wall, ...]
    warnings: tuple[Notice, ...]
    areas: tuple[Area, ...]  # that it was made from


def ground_of(grid: Grid, areas: tuple[Area, ...]) -> Ground:
    terrain = np.zeros(grid.shape, dtype=np.uint8)
    elevation, heights = np.zeros(terrain.shape, dtype=np.int32), np.zeros(terrain.shape)
    solid = np.zeros(terrain.shape, dtype=bool)
    warnings: list[Notice] = []
    shapes = [_shape(area, warnings) for area in areas]
    for area, shape in zip(areas, shapes, strict=True):
        if shape.is_empty:
            continue
        shapely.prepare(shape)
        window = grid.window(Box(*shape.bounds))
        # A hex that only fills the block has the ground of the map's edge beside it.
        centres = np.minimum(grid.centres(grid.cells_in(window)) + NUDGE, np.subtract(grid.box[2:], 1e-8))
        inside = shapely.contains_xy(shape, centres[..., 0], centres[..., 1])
        if area.kind == "open":
            terrain[window][inside], solid[window][inside] = OPEN, False
        elif area.kind in TERRAIN_BY_KIND:
            terrain[window][inside] = np.maximum(terrain[window][inside], TERRAIN_BY_KIND[area.kind])
            solid[window][inside] |= area.kind == "obstacle"
        if area.elevation is not None or area.kind == "open":
            heights[window][inside] = area.elevation or 0
            elevation[window][inside] = round_half_up(area.elevation or 0)
    terrain[~grid.on_map], solid[~grid.on_map] = IMPASSABLE, True
    outlines = tuple(_outlines(areas, shapes))
    obstacles, pits = (tuple(wall for wall in outlines if wall.kind == kind) for kind in ("wall", "window"))
    return Ground(terrain, elevation, heights, solid, obstacles, pits, tuple(warnings), areas)


def air_of(areas: Sequence[Area]) -> BaseGeometry:
    """Where there is no floor. A later area that is open or an obstacle covers it over, unless it is air too."""
    air: BaseGeometry = shapely.Polygon()
    holes_and_covers = (area for area in areas if area.air != (area.kind in _FLOORING))
    from_the_first_hole = dropwhile(lambda area: not area.air, holes_and_covers)
    for is_air, run in groupby(from_the_first_hole, lambda area: area.air):
        shape = shapely.union_all(list(map(shape_of, run)))
        air = air | shape if is_air else air - shape
    return air


def cells_in_air(grid: Grid, areas: Sequence[Area]) -> Bools:
    """The map of the cells that have no floor."""
    if (air := air_of(areas)).is_empty:
        return np.zeros(grid.shape, dtype=bool)
    shapely.prepare(air)
    return np.asarray(shapely.contains_xy(air, grid.centres(np.arange(grid.count)) + NUDGE)).reshape(grid.shape)


def _shape(area: Area, warnings: list[Notice]) -> BaseGeometry:
    shape, mended = filled(area.outline, area.holes)
    if shape.is_empty:
        warnings.append(Notice("area-empty", "An area that encloses nothing was left out.", area.outline[:1]))
    elif mended:
        message = "An area whose outline crosses itself was untangled."
        warnings.append(Notice("area-mended", message, area.outline[:1]))
    return shape


def _outlines(areas: tuple[Area, ...], shapes: list[BaseGeometry]) -> Iterator[Wall]:
    """An obstacle's outline is a wall and a pit's a window, less what later open areas clear."""
    opens = np.array([index for index, area in enumerate(areas) if area.kind == "open"], dtype=np.int64)
    tree = shapely.STRtree([shapes[index] for index in opens])
    for index, (area, shape) in enumerate(zip(areas, shapes, strict=True)):
        if area.kind not in ("obstacle", "impassable"):
            continue
        if later := [shapes[other] for other in opens[tree.query(shape)] if other > index]:
            shape = shape.difference(shapely.union_all(later))
        if area.kind == "obstacle" and area.cover:
            yield from outline_walls(shapely.orient_polygons(shape), top=area.height, object=True, cover=True)
        elif area.kind == "obstacle":
            top = None if area.height is None else area.height + (area.elevation or 0)
            yield from outline_walls(shape, top=top, object=True)
        else:
            yield from outline_walls(shape, kind="window")
