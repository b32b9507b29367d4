"""Dungeons that are drawn as floor. The floor's edge is wall, and all round it is rock."""

import math
from collections.abc import Sequence

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from converter import limits
from converter.errors import InputError
from converter.geometry import Floats, cross, dot, lines_from, norm, segments_in, segments_of, walls_from
from converter.geometry.polygons import areas_of
from converter.model.cells import Box, Cell, Point
from converter.model.scene import Area, Wall

_UNDER_DOOR_CELLS = 0.05
_PARALLEL_SINE = 0.3
_SHORTEST_CELLS = 1e-6
_STRAIGHT_CELLS = 1e-9


def walls_round(floor: BaseGeometry, doors: Sequence[Wall], inner: Sequence[Wall] = ()) -> tuple[Wall, ...]:
    """A floor's edge and any further walls, with a doorway cut for each door, and then the doors."""
    # These run the same way as the rock's outline, so that a writer can tell that the two are one.
    outline = [] if floor.is_empty else walls_along(shapely.orient_polygons(floor, exterior_cw=True).boundary)
    limits.enforce(len(outline) + len(inner) + len(doors), limits.WALLS, "walls")
    if not outline and not inner:
        raise InputError("has no floor or walls; draw or generate the dungeon, and save it again")
    return (*_with_doorways([*outline, *inner], doors), *doors)


def rock_round(floor: BaseGeometry, extent: Box) -> tuple[Area, ...]:
    """All of a map but its floor. One that is drawn with walls alone has no rock."""
    if floor.is_empty:
        return ()
    rock = shapely.box(*extent).difference(floor).simplify(_STRAIGHT_CELLS)
    return tuple(areas_of(shapely.orient_polygons(rock), Area("obstacle")))


def whole_cells_round(walls: Sequence[Wall]) -> Box:
    points = segments_of(walls).reshape(-1, 2)
    (left, top), (right, bottom) = np.floor(points.min(axis=0)).tolist(), np.ceil(points.max(axis=0)).tolist()
    return Box(left, top, max(right, left + 1), max(bottom, top + 1))


def leaf_across(cell: Cell, way: Point, shift: float = 0) -> Wall:
    """A door that fills a cell's width, square to the `way` through it and `shift` cells along from its middle."""
    x, y = cell[0] + 0.5 + way[0] * shift, cell[1] + 0.5 + way[1] * shift
    half_x, half_y = abs(way[1]) / 2, abs(way[0]) / 2
    return Wall((x - half_x, y - half_y), (x + half_x, y + half_y), "door")


def segments_along(lines: BaseGeometry | Sequence[BaseGeometry]) -> Floats:
    """Every straight piece of some lines, as rows of ax, ay, bx, by."""
    ends, _ = segments_in(shapely.get_parts(np.array(lines, dtype=object)))
    segments: Floats = ends[(ends[:, 0] != ends[:, 1]).any(axis=1)].reshape(-1, 4)
    return segments


def walls_along(lines: BaseGeometry) -> list[Wall]:
    """One wall for each straight run."""
    return walls_from(segments_along(lines.simplify(_STRAIGHT_CELLS)))


def _with_doorways(walls: list[Wall], doors: Sequence[Wall]) -> list[Wall]:
    """Cut away the wall beneath each door. A wall that only meets a door, or crosses it, stays whole."""
    segments, leaves = segments_of(walls).reshape(-1, 2, 2), segments_of(doors).reshape(-1, 2, 2)
    tree = shapely.STRtree(lines_from(segments))
    door, wall = tree.query(shapely.linestrings(leaves), predicate="dwithin", distance=_UNDER_DOOR_CELLS)
    along, leaf = segments[wall, 1] - segments[wall, 0], leaves[door, 1] - leaves[door, 0]
    parallel = np.abs(cross(along, leaf)) < _PARALLEL_SINE * norm(along) * norm(leaf)
    shares = np.sort(dot(leaves[door] - segments[wall, :1], along[:, None]) / dot(along, along)[:, None], axis=1)
    gaps: dict[int, list[list[float]]] = {}
    for index, gap in zip(wall[parallel].tolist(), np.clip(shares[parallel], 0, 1).tolist(), strict=True):
        gaps.setdefault(index, []).append(gap)
    return [part for index, whole in enumerate(walls) for part in _between(whole, sorted(gaps.get(index, ())))]


def _between(wall: Wall, gaps: list[list[float]]) -> list[Wall]:
    """What is left of a wall between gaps, each given as two shares of its length."""
    (ax, ay), (bx, by) = wall.a, wall.b
    parts, reached = [], 0.0
    for start, end in [*gaps, [1.0, 1.0]]:
        if (start - reached) * math.dist(wall.a, wall.b) > _SHORTEST_CELLS:
            a, b = ((ax + (bx - ax) * share, ay + (by - ay) * share) for share in (reached, start))
            parts.append(wall._replace(a=a, b=b))
        reached = max(reached, end)
    return parts
