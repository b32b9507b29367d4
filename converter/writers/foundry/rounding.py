"""Foundry stores walls and lights in whole pixels.

They are rounded so that no wall crosses a cell's centre, which would change the steps, and lights light the same cells.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress, pairwise, product
from typing import Any

import numpy as np
import shapely

from converter.files.fields import Fields
from converter.geometry import Bools, Floats, Ints, cells_touched, cross, distance_to, dot, lines_from, norm, walls_from
from converter.geometry.barriers import Barriers
from converter.model.cells import Box, corners, grown, overlap
from converter.model.grid import Grid
from converter.model.lighting import Light
from converter.model.notices import Notice, notice_at
from converter.model.words import plain
from converter.raster.ground import NUDGE
from converter.readers.foundry.canvas import Canvas
from converter.readers.foundry.lighting import read_lighting, stored_lights
from converter.writers.foundry.frame import Frame
from converter.writers.foundry.records import Record, adjust

_CORNERS = np.array([(False, False), (True, False), (False, True), (True, True)])
_FARTHEST_MOVE_PX = math.sqrt(2)
_PAIRS_NEAREST_FIRST = sorted(product(range(len(_CORNERS)), repeat=2), key=sum)
_PIXELS_AROUND = np.array(list(product(range(-2, 3), repeat=2)))
_FARTHEST_REACH_PX = 6  # to the other wall's own end, where the two are all but parallel
_TOUCHING_PX = 0.01
_REJOINING_ROUNDS = 3  # moving one wall's end can part it from a third

_LIGHT_MOVES_PX = np.array(list(product((0, -1, 1), repeat=2)))
_WIDENINGS_PX = (0, 1)
_SLACK_CELLS, _SLACK_PX = 1e-6, 1e-5
_MOST_LIT_CELLS = 200_000  # in reach of the lights that are judged; any further light goes to the nearest pixel


def round_walls_and_lights(record: Record, frame: Frame, warnings: list[Notice]) -> None:
    """`record` holds those of one floor."""
    exact_walls = record["walls"]
    lines = _whole_lines(list(map(ends_of, exact_walls)), frame.canvas, frame.grid)
    record["walls"] = [part for pair in zip(exact_walls, lines, strict=True) for part in _along(*pair)]
    _round_lights(record, exact_walls, frame, warnings)


def ends_of(wall: Record) -> list[float]:
    return [number.number() for number in Fields(wall, "walls")["c"]]


def _along(wall: Record, line: list[list[int]]) -> list[Record]:
    """A copy of a wall for each piece of its line. A door has to stay one leaf, so it takes no kinks.

    A piece that rounding shrinks to a point is left out, since the walls at its two ends now meet there.
    """
    pieces = [(line[0], line[-1])] if wall["door"] else pairwise(line)
    was_a_point = wall["c"][:2] == wall["c"][2:]
    return [wall | {"c": [*a, *b]} for a, b in pieces if a != b or was_a_point]


def _whole_lines(walls_px: Sequence[Sequence[float]], canvas: Canvas, grid: Grid) -> list[list[list[int]]]:
    """Each wall as a line of whole points: its ends, and between them any kinks that it needs.

    An end goes to the nearest of the four pixel corners round it that does no harm. Walls that met still meet.
    """
    ends_px = np.array(walls_px, dtype=float).reshape(-1, 2)
    if np.allclose(ends_px, ends_px.round(), rtol=0, atol=1e-4):
        return _whole(ends_px.reshape(-1, 2, 2))
    points, indices = np.unique(ends_px.round(4), axis=0, return_inverse=True)
    walls = indices.reshape(-1, 2)
    near, centres = _near_centres(points, walls, canvas, grid)
    sides = _sides(points[walls[near]], centres)
    chosen = _least_harmful(_options(points, canvas, grid), walls[near], centres, sides)
    chosen = _rejoined(chosen, points, walls, _rim_px(canvas, grid))
    lines = _whole(chosen[walls])
    for wall in np.unique(near[_sides(chosen[walls[near]], centres) != sides]):
        lines[wall] = _whole(_kinked(chosen[walls[wall]], centres[near == wall], sides[near == wall]))
    return lines


def _least_harmful(options: Floats, walls: Ints, centres: Floats, sides: Bools) -> Floats:
    """One of each point's options. `walls` are pairs of points, each with a centre and the side that it is on."""
    chosen = options[:, 0].copy()
    # Few walls pass within a pixel of a centre, and fewer cross it, so this loop is short.
    for a, b in np.unique(walls[_sides(chosen[walls], centres) != sides], axis=0):
        touched = np.isin(walls, (a, b)).any(axis=1)
        harms = []
        for first, second in _PAIRS_NEAREST_FIRST:
            chosen[a], chosen[b] = options[a, first], options[b, second]
            harms.append(np.count_nonzero(_sides(chosen[walls[touched]], centres[touched]) != sides[touched]))
        first, second = _PAIRS_NEAREST_FIRST[int(np.argmin(harms))]
        chosen[a], chosen[b] = options[a, first], options[b, second]
    return chosen


def _rim_px(canvas: Canvas, grid: Grid) -> Floats:
    return np.multiply(corners(overlap(canvas.extent, grid.box)), canvas.cell_px) + canvas.anchor_px


def _rejoined(chosen: Floats, points: Floats, walls: Ints, rim: Floats) -> Floats:
    """An end that met a wall or the rim before rounding is carried on to it again, or just through it."""
    ends = np.asarray(shapely.points(points[walls.ravel()]))
    walls = np.vstack([walls, len(points) + np.array([(0, 1), (1, 2), (2, 3), (3, 0)])])
    chosen, points = np.vstack([chosen, rim]), np.vstack([points, rim])
    exact = lines_from(points[walls])
    end, other = shapely.STRtree(exact).query(ends, "dwithin", 2 * _FARTHEST_MOVE_PX)
    shares_no_end = (walls[end // 2, :, None] != walls[other, None]).all(axis=(1, 2))
    end, other = end[shares_no_end], other[shares_no_end]
    met = shapely.dwithin(exact[end // 2], exact[other], _TOUCHING_PX)
    end, other = end[met], other[met]
    # The end that is nearest to the other wall is the one to move.
    order = np.argsort(distance_to(points[walls.ravel()[end]], *points[walls[other]].transpose(1, 0, 2)), kind="stable")
    end, other = end[order], other[order]
    for _ in range(_REJOINING_ROUNDS):
        parted = ~shapely.intersects(lines_from(chosen[walls[end // 2]]), lines_from(chosen[walls[other]]))
        for one, target in zip(end[parted].tolist(), other[parted].tolist(), strict=True):
            point, start = walls.flat[one], chosen[walls.flat[one ^ 1]]
            around = np.vstack([points[point].round() + _PIXELS_AROUND, chosen[walls[target]]])
            moves = norm(around - points[point])
            nearest_first = np.argsort(moves, kind="stable")[: np.sum(moves <= _FARTHEST_REACH_PX)]
            around = np.vstack([chosen[point], around[nearest_first]])
            tried = lines_from(np.hstack([np.broadcast_to(start, around.shape), around]))
            reaches = shapely.intersects(tried, lines_from(chosen[walls[target]])) & (around != start).any(axis=1)
            chosen[point] = around[np.argmax(reaches)]
    return chosen


def _kinked(ends: Floats, centres: Floats, sides: Bools) -> Floats:
    """A long wall that no two whole ends keep off the centres, led past each one that it crosses."""
    a, b = ends
    is_between = (dot(centres - a, b - a) > 0) & (dot(centres - b, a - b) > 0)
    crossed = np.flatnonzero(is_between & (_sides(ends, centres) != sides))
    if not len(crossed):
        return ends
    index = crossed[len(crossed) // 2]
    pixels = np.floor(centres[index]) + _CORNERS
    is_clear = (cross(b - a, centres[index] - pixels) > 0) == sides[index]
    kink = pixels[np.lexsort((norm(pixels - centres[index]), ~is_clear))[0]]
    others = np.delete(centres, index, axis=0), np.delete(sides, index)
    return np.vstack([_kinked(np.array([a, kink]), *others), _kinked(np.array([kink, b]), *others)[1:]])


def _whole(points: Floats) -> list[Any]:
    numbers: list[Any] = points.round().astype(np.int64).tolist()
    return numbers


def _options(points: Floats, canvas: Canvas, grid: Grid) -> Floats:
    """Each point's pixel corners, nearest first, but last those that lie across a row or column of centres."""

    def between_centres(at_px: Floats) -> Ints:
        from_a_centre = (at_px - canvas.anchor_px) / canvas.cell_px - NUDGE - grid.centre((0, 0))
        return np.asarray(np.floor(from_a_centre / grid.spacing), dtype=np.int64)

    exact = points[:, None]
    pixels = np.where(_CORNERS, np.ceil(exact), np.floor(exact))
    crossings = (between_centres(pixels) != between_centres(exact)).sum(axis=2)
    order = np.lexsort((((pixels - exact) ** 2).sum(axis=2), crossings))
    return np.take_along_axis(pixels, order[..., None], axis=1)


def _near_centres(points: Floats, walls: Ints, canvas: Canvas, grid: Grid) -> tuple[Ints, Floats]:
    """Pairs of a wall and a cell's centre that rounding could move it across."""
    columns, rows = math.ceil(canvas.extent.width) + 1, math.ceil(canvas.extent.height) + 1
    grid = replace(grid, columns=max(columns, grid.columns), rows=max(rows, grid.rows))
    in_cells = (points[walls] - canvas.anchor_px) / canvas.cell_px
    cell, wall = cells_touched(in_cells.reshape(-1, 4), grid, 0)
    centres = (grid.centres(cell) + NUDGE) * canvas.cell_px + canvas.anchor_px
    is_near = distance_to(centres, points[walls[wall, 0]], points[walls[wall, 1]]) <= _FARTHEST_MOVE_PX
    return wall[is_near], centres[is_near]


def _sides(ends: Floats, centres: Floats) -> Bools:
    a, b = ends[..., 0, :], ends[..., 1, :]
    return cross(b - a, centres - a) > 0


def _round_lights(record: Record, exact_walls: list[Record], frame: Frame, warnings: list[Notice]) -> None:
    """The record's walls are rounded already. Each light goes to the nearest pixel that does least harm.

    From a cell's centre, a radius of whole cells ends on other centres, so a light that must leave it is widened.
    """
    if not (judged := _lights_to_judge(record, frame)):
        return
    entries, lights, reaches = zip(*judged, strict=True)
    canvas, count = frame.canvas, len(lights)
    owners, centres = np.repeat(np.arange(count), list(map(len, reaches))), frame.grid.centres(np.concatenate(reaches))
    radii, shadows = np.array([(one.bright, one.radius) for one in lights]), np.array([one.shadows for one in lights])

    def levels(pairs: Ints, at_px: Floats, wider_px: float, walls: Barriers) -> Ints:
        """For some pairs of a light and a cell, how many of its two radii reach that."""
        owner = owners[pairs]
        at = (at_px[owner] - canvas.anchor_px) / canvas.cell_px
        within = norm(centres[pairs] - at)[:, None] <= radii[owner] + wider_px / canvas.cell_px + _SLACK_CELLS
        line, wall = walls.meetings(at, centres[pairs] + NUDGE)
        is_beside_it = distance_to(at[line], *np.hsplit(walls.segments[wall], 2)) >= _SLACK_CELLS
        within[line[is_beside_it & shadows[owner[line]]]] = False
        return np.asarray(within.sum(axis=1))

    exact_px, walls = np.array([frame.pixels(one.at) for one in lights], float), _light_stoppers(record["walls"], frame)
    wanted = levels(np.arange(len(owners)), exact_px, 0, _light_stoppers(exact_walls, frame))
    options = np.floor(exact_px + 0.5) + _LIGHT_MOVES_PX[:, None]
    options = np.take_along_axis(options, np.argsort(norm(options - exact_px), axis=0, kind="stable")[..., None], 0)
    least, chosen = np.full(count, np.inf), np.zeros((count, 3))
    for wider_px, at_px in product(_WIDENINGS_PX, options):
        pairs = np.flatnonzero(least[owners] > 0)
        harm = np.bincount(owners[pairs], levels(pairs, at_px, wider_px, walls) != wanted[pairs], count)
        is_better = harm < least
        least[is_better], chosen[is_better, :2], chosen[is_better, 2] = harm[is_better], at_px[is_better], wider_px
    for entry, (x, y, wider_px) in zip(entries, chosen.tolist(), strict=True):
        entry.update(x=x, y=y)
        if wider_px:
            adjust(entry, ("config.bright", "config.dim"), partial(_widened, frame.units(wider_px / canvas.cell_px)))
    message = "Foundry stores whole pixels, so the edge of a light or its shadow has crossed a cell's centre."
    warnings += notice_at("foundry-light-rounded", message, [one.at for one in compress(lights, least)])


def _lights_to_judge(record: Record, frame: Frame) -> list[tuple[Record, Light, Ints]]:
    """Those that shine from between pixels, each with its entry and the cells in its reach. In daylight, none."""
    top, grid = Fields(record), frame.grid
    lighting = read_lighting(top, frame.canvas, frame.level)
    judged, room = [], _MOST_LIT_CELLS
    for entry, light in stored_lights(top, frame.canvas, frame.level):
        matters = lighting.turns_on(light) and (light.darkens or not lighting.is_daylit)
        if matters and room > 0 and any(abs(px - round(px)) > _SLACK_PX for px in frame.pixels(light.at)):
            cells = grid.cells_in(grid.window(grown(Box(*light.at, *light.at), light.radius))).ravel()
            judged += [(entry.value, light, cells)] if len(cells) <= room else []
            room -= len(cells)
    return judged


def _light_stoppers(walls: list[Record], frame: Frame) -> Barriers:
    """In cells."""
    stopping = [wall["c"] for wall in walls if wall["light"] and not (wall["door"] and wall["ds"] == 1)]
    ends = (np.array(stopping, float).reshape(-1, 2) - frame.canvas.anchor_px) / frame.canvas.cell_px
    return Barriers(walls_from(ends.reshape(-1, 4)))


def _widened(more: float, radius: float) -> float:
    """Foundry keeps two decimals."""
    return radius and plain(radius + more, 2)
