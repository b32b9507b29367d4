"""Where tokens stand: on the cells of their own side of the walls or, on a map with none, in the likeliest room."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from converter.geometry import Bools, Floats, Ints, connected_parts, norm
from converter.model.cells import Box, Cell, Point
from converter.model.grid import Grid, sides_of
from converter.model.lighting import Light
from converter.model.scene import Scene
from converter.raster import Raster
from converter.raster.ground import NUDGE
from converter.raster.layout import Layout

_SEARCH_CELLS = 2
_MOST_CELLS_FOR_A_GROUP = 4000
_INSIDE_RIM_CELLS = 1e-4
_SMALLEST_ROOM_CELLS = 9
_CLEARANCE_CELLS = 2


class Footing(NamedTuple):
    cell: Cell  # the footprint's first
    form: int
    fits: bool  # False when a wall parts even the nearest footprint


def is_on_board(scene: Scene, at: Point) -> bool:
    """On the board, or on the strip of the map that is too narrow for a cell of its own."""
    extent, board = scene.extent, scene.grid.box
    is_inside = all(min(extent[i], board[i]) <= at[i] <= max(extent[i + 2], board[i + 2]) for i in (0, 1))
    return is_inside or scene.grid.is_on_map(scene.grid.cell_at(at))


def standing_points(points: ArrayLike, rim: Box) -> Floats:
    """A point on a wall stands just east or south of it, and one on or past the rim just inside it."""
    inside: Floats = np.minimum(np.maximum(points, rim[:2]) + NUDGE, np.subtract(rim[2:], _INSIDE_RIM_CELLS))
    return inside


def place(layout: Layout, at: Point, block: int) -> Footing:
    """For a token's own form, the nearest footprint whose cells no wall parts from each other or from a point."""
    grid, point = layout.grid, standing_points(at, layout.rim)
    found = (place_as(layout, at, form) for form in grid.forms(block))
    best = min(found, key=lambda one: (not one.fits, math.dist(grid.centre(one.cell, one.form), point)))
    return Footing(*grid.by_first_cell(best.cell, best.form), best.fits)


def place_as(layout: Layout, at: Point, form: int) -> Footing:
    """The same for a token that keeps its form."""
    grid, point = layout.grid, standing_points(at, layout.rim)
    positions = grid.positions_near(point, form, _SEARCH_CELLS + max(sides_of(form)) // 2)
    distances, overhangs = norm(grid.centres(positions, form) - point), ~layout.fits(form).flat[positions]
    positions = positions[np.lexsort((distances, overhangs))]
    for cell in map(grid.cell_of, positions[layout.unbroken(form).flat[positions]]):
        spots = layout.points[grid.footprint(cell, form)]
        if not layout.movement.separates(np.broadcast_to(point, spots.shape), spots).any():
            return Footing(cell, form, True)
    return Footing(grid.cell_of(positions[0]), form, False)


def free_places(layout: Layout, first: Point, block: int, taken: set[int], number: int) -> list[Point]:
    """Up to so many more beside a token's, on its side of the walls and on none of the `taken` cells."""
    grid, (cell, form, _) = layout.grid, place(layout, first, block)
    taken = taken | set(grid.footprint(cell, form).tolist())
    steps, frontier = layout.steps("hard", form), [grid.index_of(cell)]
    seen = set(frontier)
    places: list[Point] = []
    while len(places) < number and frontier and len(seen) < _MOST_CELLS_FOR_A_GROUP:
        frontier = sorted(set(grid.steps_from(np.array(frontier), steps)[2].tolist()) - seen)
        seen.update(frontier)
        for position in sorted(frontier, key=lambda one: math.dist(grid.centre(grid.cell_of(one), form), first)):
            if taken.isdisjoint(covered := grid.footprint(grid.cell_of(position), form).tolist()):
                taken.update(covered)
                places.append(grid.centre(grid.cell_of(position), form))
    return places[:number]


def vantage_cell(raster: Raster, lights: Sequence[Light]) -> Cell:
    """A cell near the middle of the likeliest room, clear of its walls."""
    grid = raster.grid
    # Only steps that are open both ways join cells, or a one-way wall would let the rock into a room.
    opened = raster.both_ways(raster.straight_steps(np.ones_like(raster.is_door)))
    part = connected_parts(grid, opened)
    room: Bools = part == _likeliest_room(raster, part.ravel(), lights)
    middle = grid.cells_of(np.flatnonzero(room)).mean(axis=0)
    for _ in range(_CLEARANCE_CELLS):
        inner = _surrounded(grid, room) & np.logical_and.reduce(list(opened.values()))
        room = inner if inner.any() else room
    cells = np.flatnonzero(room)
    return grid.cell_of(cells[np.argmin(norm(grid.cells_of(cells) - middle))])


def cells_of_lights(grid: Grid, lights: Sequence[Light]) -> Ints:
    cells = (grid.cell_at(light.at) for light in lights)
    return np.array([grid.index_of(cell) for cell in cells if grid.holds(cell)], dtype=np.int64)


def _surrounded(grid: Grid, cells: Bools) -> Bools:
    inner: Bools = np.logical_and.reduce([cells, *(grid.beside(cells, way) for way in grid.directions)])
    return inner


def _likeliest_room(raster: Raster, part: Ints, lights: Sequence[Light]) -> int:
    """The largest part with a light or a door, and away from the map's edge, since the rock outside is a part too."""
    grid = raster.grid
    sizes = np.bincount(part, weights=raster.passable.ravel(), minlength=len(part))
    if (roomy := _surrounded(grid, raster.passable)).any():  # a maze of corridors through rock is no room
        sizes *= np.bincount(part[roomy.ravel()], minlength=len(part)) > 0
    on_rim = grid.on_map & ~_surrounded(grid, grid.on_map)
    inner = np.bincount(part[on_rim.ravel()], minlength=len(part)) < on_rim.sum() / 4
    by_doors = (cells[raster.is_door[one.wall]] for one in raster.crossings.values() for cells in one[:2])
    furnished = np.zeros(len(part), dtype=bool)
    furnished[part[np.concatenate([cells_of_lights(grid, lights), *by_doors])]] = True
    furnished &= sizes >= max(_SMALLEST_ROOM_CELLS, len(part) / 100)
    for candidates in (furnished & inner, furnished, inner & (sizes >= len(part) / 10)):
        if candidates.any():
            return int(np.argmax(sizes * candidates))
    return int(np.argmax(sizes))
