"""Landings on the grid: their cells, and the footing that they give where a floor has none."""

from collections.abc import Iterator

import numpy as np
import shapely

from converter.geometry import Ints, distinct
from converter.geometry.polygons import areas_of, shape_of
from converter.model.cells import Box
from converter.model.grid import Grid
from converter.model.scene import Area, Landing, Scene
from converter.raster.ground import NUDGE, Ground, air_of, ground_of

_SHORT_OF_A_CENTRE_CELLS = 0.499  # past a cell's edge, so that it meets a floor whose own edge is off the grid
_OVERLAP_CELLS = 1e-8  # or rounding would leave a hair of air between it and the floor


def cells_of_landing(grid: Grid, landing: Landing) -> Ints:
    """Those whose centres it holds or, if it is too small for that, the one that it lies in."""
    shape = shape_of(landing)
    if shape.is_empty:
        shape = shapely.Point(landing.middle)
    cells = grid.cells_in(grid.window(Box(*shape.bounds))).ravel()
    if not len(cells := cells[shapely.contains_xy(shape, grid.centres(cells) + NUDGE)]):
        ((x, y),) = shapely.get_coordinates(shape.point_on_surface()).tolist()
        cells = np.array([grid.index_of(cell)] if grid.holds(cell := grid.cell_at((x, y))) else [], dtype=np.int64)
    return np.extract(grid.on_map.flat[cells], cells)


def ground_with_landings(scene: Scene) -> Ground:
    return ground_of(scene.grid, (*scene.areas, *footings_in(scene)))


def footings_in(scene: Scene) -> Iterator[Area]:
    """One can stand on stairs that lie in open air, and see past them."""
    if not scene.landings or (air := air_of(scene.areas)).is_empty:
        return
    grid = scene.grid
    cells = np.concatenate([cells_of_landing(grid, landing) for landing in scene.landings])
    if len(cells := distinct(cells[shapely.contains_xy(air, grid.centres(cells) + NUDGE)])):
        shape = grid.shape_of(grid.cells_of(cells)).buffer(_SHORT_OF_A_CENTRE_CELLS, join_style="mitre")
        yield from areas_of(shape & air.buffer(_OVERLAP_CELLS, join_style="mitre"), Area("open", air=True))
