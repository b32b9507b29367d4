"""Which of some walls would cut a way that a map now has."""

from collections.abc import Sequence

import numpy as np

from converter.geometry import connected_parts, led_to
from converter.geometry.barriers import Barriers
from converter.model.scene import Scene, Wall
from converter.raster import Raster, all_shut
from converter.raster.ground import Ground, ground_of
from converter.raster.heights import layout_for, walker
from converter.raster.layout import Layout, has_step


def in_the_way(candidates: Sequence[Wall], walls: Sequence[Wall], scene: Scene) -> set[Wall]:
    """Those that, made solid, would part cells between which one walks there and back among `walls`, doors open."""
    if not candidates:
        return set()
    grid, solid = scene.grid, [Wall(wall.a, wall.b, top=wall.top, bottom=wall.bottom) for wall in candidates]
    ground = ground_of(grid, scene.areas)
    before, after = _walkers_layout(walls, scene, ground), _walkers_layout([*walls, *solid], scene, ground)
    part = connected_parts(grid, {way: has_step(after.steps("soft"), way) for way in grid.directions}).ravel()
    starts = {way: np.flatnonzero(has_step(before.steps("soft"), way)) for way in grid.directions}
    steps = np.hstack([[cells, grid.neighbours(cells, way)] for way, cells in starts.items()])
    steps = steps[:, part[steps[0]] != part[steps[1]]]
    leaving, entering = part[steps]
    has_way_back = np.zeros(len(leaving), dtype=bool)
    for entered in np.unique(entering):
        has_way_back |= (entering == entered) & led_to(grid.count, entered, leaving, entering)[leaving]
    _, met = Barriers(solid).meetings(*before.points[steps[:, has_way_back]])
    return {candidates[index] for index in met.tolist()}


def _walkers_layout(walls: Sequence[Wall], scene: Scene, ground: Ground) -> Layout:
    fixed = tuple(wall for wall in walls if wall.kind != "door" and not wall.open)
    raster = Raster(scene.grid, scene.extent, ground, all_shut(fixed))
    return layout_for(Layout(raster, fixed), walker(scene.cell_ft))
