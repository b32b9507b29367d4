"""Where to look from on a map that has no tokens."""

import numpy as np

from converter.geometry.arrays import Bools, Ints, shifted
from converter.geometry.segments import norm
from converter.model.cells import DIRECTIONS, Cell
from converter.raster.layout import Layout
from converter.raster.parts import connected_parts
from converter.raster.steps import unwalled_edges

_FEWEST_CELLS = 9
_CLEARANCE_CELLS = 2


def vantage_cell(layout: Layout) -> Cell:
    """A cell near the middle of the likeliest room, clear of its walls."""
    shut = np.ones(len(layout.dividers.walls), dtype=bool)
    passable = layout.passable
    clear = unwalled_edges(layout, shut)
    # Only steps that are open both ways join cells, or a one-way wall would let the rock into a room.
    opened = {way: clear[way] & shifted(clear[(way + 4) % 8] & passable, *DIRECTIONS[way]) & passable for way in clear}
    part = connected_parts(opened)
    room: Bools = part == _likeliest_room(layout, part.ravel())
    row, column = np.nonzero(room)
    middle = np.array([column.mean(), row.mean()])
    for _ in range(_CLEARANCE_CELLS):
        inner = _surrounded(room) & np.logical_and.reduce(list(opened.values()))
        room = inner if inner.any() else room
    cells = np.flatnonzero(room)
    return layout.cell_of(cells[np.argmin(norm(np.stack(np.divmod(cells, layout.columns)[::-1], 1) - middle))])


def _surrounded(cells: Bools) -> Bools:
    inner: Bools = np.logical_and.reduce([cells, *(shifted(cells, *offset) for offset in DIRECTIONS)])
    return inner


def _likeliest_room(layout: Layout, part: Ints) -> int:
    sizes = np.bincount(part, weights=layout.passable.ravel(), minlength=len(part))
    if (roomy := _surrounded(layout.passable)).any():  # a maze of corridors through rock is no room
        sizes *= np.bincount(part[roomy.ravel()], minlength=len(part)) > 0
    on_rim = np.ones((layout.rows, layout.columns), dtype=bool)
    on_rim[1:-1, 1:-1] = False
    inner = np.bincount(part[on_rim.ravel()], minlength=len(part)) < on_rim.sum() / 4
    furnished = np.zeros(len(part), dtype=bool)
    furnished[part[_cells_by_doors_and_lights(layout)]] = True
    furnished &= sizes >= max(_FEWEST_CELLS, len(part) / 100)
    for candidates in (furnished & inner, furnished, inner & (sizes >= len(part) / 10)):
        if candidates.any():
            return int(np.argmax(sizes * candidates))
    return int(np.argmax(sizes))


def _cells_by_doors_and_lights(layout: Layout) -> Ints:
    is_door = np.array([wall.is_door for wall in layout.dividers.walls], dtype=bool)
    lights = np.floor(np.array([light.at for light in layout.scene.lights]).reshape(-1, 2)).astype(np.int64)
    lights = lights[((lights >= 0) & (lights < (layout.columns, layout.rows))).all(axis=1)]
    cells = [lights[:, 1] * layout.columns + lights[:, 0]]
    for direction, crossings in layout.crossings.items():
        before = crossings.cell[is_door[crossings.wall]]
        cells += [before, before + layout.offset_of(direction)]
    return np.concatenate(cells)
