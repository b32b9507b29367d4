"""Which steps between neighbouring cells are open. No step ever crosses a wall."""

from typing import Literal

import numpy as np
import shapely

from converter.geometry.arrays import Bools, Bytes, Floats, over_blocks, shifted
from converter.model.cells import DIRECTIONS, EAST, NORTH, SOUTH, SOUTH_EAST, SOUTH_WEST, WEST
from converter.raster.layout import Layout

Corners = Literal["soft", "hard", "none"]

_HARD_CORNER_CLEARANCE = 0.001


def opposite(direction: int) -> int:
    return (direction + 4) % 8


def has_step(steps: Bytes, direction: int) -> Bools:
    has: Bools = steps & (1 << direction) != 0
    return has


def unwalled_edges(layout: Layout, stopping: Bools | None = None) -> dict[int, Bools]:
    """For the four straight directions, the cells whose step stays on the board and meets no wall.

    `stopping` picks from `layout.dividers`; by default it is those that stop movement now.
    """
    stopping = layout.divider_stops if stopping is None else stopping
    clear = {}
    for direction, crossings in layout.crossings.items():
        stops, back = stopping[crossings.wall], opposite(direction)
        for way in (direction, back):
            clear[way] = shifted(np.ones((layout.rows, layout.columns), dtype=bool), *DIRECTIONS[way])
        clear[direction].flat[crossings.cell[stops & crossings.forward]] = False
        clear[back].flat[crossings.cell[stops & crossings.backward] + layout.offset_of(direction)] = False
    return clear


def open_steps(layout: Layout, corners: Corners) -> Bytes:
    """For each cell, one bit for each of the `DIRECTIONS` in which a step is open."""
    passable = layout.passable
    opened = {
        direction: clear & passable & shifted(passable, *DIRECTIONS[direction])
        for direction, clear in unwalled_edges(layout).items()
    }
    if corners != "none":
        for direction in (SOUTH_EAST, SOUTH_WEST):
            opened |= _diagonals(layout, opened, direction, corners)
    steps = np.zeros(passable.shape, dtype=np.uint8)
    for direction, is_open in opened.items():
        steps |= is_open.astype(np.uint8) << direction
    return steps


def _diagonals(layout: Layout, straight: dict[int, Bools], direction: int, corners: Corners) -> dict[int, Bools]:
    """The steps in one downward diagonal direction, and those back."""
    across, down = DIRECTIONS[direction]
    passable = layout.passable
    ends = passable & shifted(passable, across, down)
    flanks = shifted(passable, across, 0), shifted(passable, 0, down)
    direct = ends & (flanks[0] & flanks[1] if corners == "hard" else flanks[0] | flanks[1])
    there = back = np.zeros_like(passable)
    if corners == "soft":
        there = _round_a_corner(straight, direction)
        back = shifted(_round_a_corner(straight, opposite(direction)), across, down)
    near = layout.near_wall | shifted(layout.near_wall, across, 0)
    cells = np.flatnonzero(direct & ~(there & back) & (near | shifted(near, 0, down)))
    starts, stops = layout.points[cells], layout.points[cells + layout.offset_of(direction)]
    if corners == "hard":
        direct.flat[cells[_grazes_an_end(layout, starts, stops)]] = False
    direct_there, direct_back = direct.copy(), direct.copy()
    step, wall = layout.movement.meetings(starts, stops)
    direct_there.flat[cells[step[layout.movement.faces(wall, starts[step])]]] = False
    direct_back.flat[cells[step[layout.movement.faces(wall, stops[step])]]] = False
    return {direction: there | direct_there, opposite(direction): shifted(back | direct_back, -across, -down)}


def _round_a_corner(straight: dict[int, Bools], direction: int) -> Bools:
    across, down = DIRECTIONS[direction]
    sideways, upright = straight[EAST if across > 0 else WEST], straight[SOUTH if down > 0 else NORTH]
    either: Bools = (sideways & shifted(upright, across, 0)) | (upright & shifted(sideways, 0, down))
    return either


def _grazes_an_end(layout: Layout, starts: Floats, stops: Floats) -> Bools:
    ends = shapely.STRtree(np.asarray(shapely.points(layout.movement.segments.reshape(-1, 2))))
    grazes = np.zeros(len(starts), dtype=bool)
    for chunk in np.array_split(np.arange(len(starts)), len(starts) // 100_000 + 1):
        lines = np.asarray(shapely.linestrings(np.stack([starts[chunk], stops[chunk]], axis=1)))
        grazes[chunk[ends.query(lines, predicate="dwithin", distance=_HARD_CORNER_CLEARANCE)[0]]] = True
    return grazes


def whole_blocks(layout: Layout, size: int) -> Bools:
    """The top-left cells of the squares of this size that lie on the board with no wall between their cells."""
    if size == 1:
        return np.ones((layout.rows, layout.columns), dtype=bool)
    clear = unwalled_edges(layout)
    across, down = clear[EAST] & shifted(clear[WEST], 1, 0), clear[SOUTH] & shifted(clear[NORTH], 0, 1)
    whole: Bools = over_blocks(across, np.logical_and, size - 1, size) & over_blocks(
        down, np.logical_and, size, size - 1
    )
    return whole


def block_steps(layout: Layout, steps: Bytes, size: int) -> Bytes:
    """The steps of a large token, by its top-left cell: each of its cells can, and it arrives whole."""
    if size == 1:
        return steps
    result: Bytes = over_blocks(steps, np.bitwise_and, size, size)
    whole = whole_blocks(layout, size)
    for direction, offset in enumerate(DIRECTIONS):
        result[~shifted(whole, *offset)] &= ~np.uint8(1 << direction)
    return result
