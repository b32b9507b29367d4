"""Rounding walls to whole pixels without moving any across a cell's centre, which would change the steps."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from converter.geometry.arrays import Bools, Floats, Ints
from converter.geometry.segments import cells_touched, cross, distance_to
from converter.raster.ground import NUDGE
from converter.readers.foundry.canvas import Canvas

_CORNERS = np.array([(False, False), (True, False), (False, True), (True, True)])
_FARTHEST_MOVE_PX = math.sqrt(2)
_PAIRS_NEAREST_FIRST = sorted(product(range(len(_CORNERS)), repeat=2), key=sum)


def whole_ends(walls_px: Sequence[Sequence[float]], canvas: Canvas) -> list[list[int]]:
    """Each end goes to the nearest of the four pixel corners round it that does no harm. Shared ends stay shared."""
    ends_px = np.array(walls_px, dtype=float).reshape(-1, 2)
    if not np.allclose(ends_px, ends_px.round(), rtol=0, atol=1e-4):
        points, ends = np.unique(ends_px.round(4), axis=0, return_inverse=True)
        ends_px = _rounded(points, ends.reshape(-1, 2), canvas)[ends.ravel()]
    whole: list[list[int]] = ends_px.round().astype(np.int64).reshape(-1, 4).tolist()
    return whole


def _rounded(points: Floats, walls: Ints, canvas: Canvas) -> Floats:
    """`walls` are pairs of indices into `points`."""
    options = _options(points, canvas)
    chosen = options[:, 0].copy()
    near, centres = _near_centres(points, walls, canvas)
    sides = _sides(points, near, centres)
    # Few walls pass within a pixel of a centre, and fewer cross it, so this loop is short.
    for a, b in np.unique(near[_sides(chosen, near, centres) != sides], axis=0):
        touched = np.isin(near, (a, b)).any(axis=1)
        harms = []
        for first, second in _PAIRS_NEAREST_FIRST:
            chosen[a], chosen[b] = options[a, first], options[b, second]
            harms.append(np.count_nonzero(_sides(chosen, near[touched], centres[touched]) != sides[touched]))
        first, second = _PAIRS_NEAREST_FIRST[int(np.argmin(harms))]
        chosen[a], chosen[b] = options[a, first], options[b, second]
    return chosen


def _options(points: Floats, canvas: Canvas) -> Floats:
    """Each point's pixel corners, nearest first, but last those that lie across a row or column of centres."""

    def between_centres(at_px: Floats) -> Floats:
        return np.floor((at_px - canvas.anchor_px) / canvas.cell_px - 0.5 - NUDGE)

    exact = points[:, None]
    corners = np.where(_CORNERS, np.ceil(exact), np.floor(exact))
    crossings = (between_centres(corners) != between_centres(exact)).sum(axis=2)
    order = np.lexsort((((corners - exact) ** 2).sum(axis=2), crossings))
    return np.take_along_axis(corners, order[..., None], axis=1)


def _near_centres(points: Floats, walls: Ints, canvas: Canvas) -> tuple[Ints, Floats]:
    """Pairs of a wall and a cell's centre that rounding could move it across."""
    columns, rows = math.ceil(canvas.extent.width) + 1, math.ceil(canvas.extent.height) + 1
    in_cells = (points[walls] - canvas.anchor_px) / canvas.cell_px
    cell, wall = cells_touched(in_cells.reshape(-1, 4), columns, rows, 0)
    centres = (np.stack([cell % columns, cell // columns], axis=1) + 0.5 + NUDGE) * canvas.cell_px + canvas.anchor_px
    is_near = distance_to(centres, points[walls[wall, 0]], points[walls[wall, 1]]) <= _FARTHEST_MOVE_PX
    return walls[wall[is_near]], centres[is_near]


def _sides(points: Floats, walls: Ints, centres: Floats) -> Bools:
    a, b = points[walls[:, 0]], points[walls[:, 1]]
    return cross(b - a, centres - a) > 0
