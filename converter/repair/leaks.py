"""What gets through each gap between walls, which decides how much it matters at the table."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from converter.geometry import Bools, Floats, Ints, norm, segments_of
from converter.geometry.barriers import Barriers
from converter.model.scene import Wall
from converter.raster import Raster
from converter.raster.layout import Layout, has_step

# From the worst: a step on the grid; sight between two rooms in use, or into a space that may be rock, or through
# a wall that one can walk round; nothing, as where one side is the inside of a pillar.
Leak = Literal["steps", "rooms", "space", "wall", "nothing"]

_BESIDE_SHARE = 0.05  # of a gap's width
_CELLS_AROUND = 2


def leaks_through(gaps: Sequence[Wall], layout: Layout, part: Ints, is_used: Bools) -> list[Leak]:
    """Each gap is given as the wall that would close it. `part` is by cell, with doors shut; `is_used` by part."""
    if not gaps:
        return []
    stops_sight = np.array([gap.sight_when_shut != "passes" and not gap.object for gap in gaps])
    segments, closed = segments_of(gaps), Barriers([*layout.sight.walls, *gaps])
    middles, aside = (segments[:, :2] + segments[:, 2:]) / 2, (segments[:, 2:] - segments[:, :2])[:, ::-1] * (1, -1)
    cells = np.array([_cell_open_to(middles + aside * hand * _BESIDE_SHARE, layout, closed) for hand in (1, -1)])
    sides = part[cells]
    conditions = {
        "steps": _is_stepped_through(gaps, layout),
        "nothing": ~stops_sight | (cells < 0).any(axis=0),
        "wall": sides[0] == sides[1],
        "rooms": is_used[sides].all(axis=0),
    }
    leaks: list[Leak] = np.select(list(conditions.values()), list(conditions), "space").tolist()
    return leaks


def _cell_open_to(points: Floats, layout: Layout, walls: Barriers) -> Ints:
    """For each point, the nearest cell around it from which someone could see it, or -1."""
    grid, steps = layout.grid, np.arange(-_CELLS_AROUND, _CELLS_AROUND + 1)
    around = grid.positions_at(points)[:, None] + np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    cells = np.clip(around, 0, (grid.columns - 1, grid.rows - 1)) @ (1, grid.columns)
    cells = np.take_along_axis(cells, np.argsort(norm(layout.points[cells] - points[:, None]), axis=1), axis=1)
    found = np.full(len(points), -1)
    for tried in cells.T:
        left = np.flatnonzero((found < 0) & ~layout.ground.solid.flat[tried])
        left = left[~walls.separates(points[left], layout.points[tried[left]])]
        found[left] = tried[left]
    return found


def _is_stepped_through(gaps: Sequence[Wall], layout: Layout) -> Bools:
    plain = tuple(Wall(gap.a, gap.b) for gap in gaps)
    alone = Raster(layout.grid, layout.raster.extent, layout.ground, plain, standing=layout.raster.standing)
    crossings = alone.crossings | {way: alone.diagonal_crossings(way, False) for way in layout.grid.diagonals}
    stepped = np.zeros(len(alone.dividers.walls), dtype=bool)
    for way, crossing in crossings.items():
        stepped[crossing.wall[has_step(layout.steps("hard"), way).flat[crossing.cell]]] = True
    return stepped[: len(gaps)] & [gap.stops_movement_when_shut and not (gap.open or gap.has_height) for gap in gaps]
