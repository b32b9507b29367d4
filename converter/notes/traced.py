"""Adding the walls that were traced in a map's art to the notes, less what is on the map already."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import shapely

from converter.geometry import dot, lines_from, merged, norm, segments_of
from converter.model.cells import Point
from converter.model.scene import Scene
from converter.model.transform import same_place
from converter.notes.draft import Draft

Line = tuple[str, Sequence[Point]]  # a kind of wall, and the points of its joined segments

_NEAR_CELLS = 0.4  # a wall so near to a traced one is the same wall, drawn by hand or nudged since
_ALONG = math.cos(math.radians(40))
_STEP_CELLS = 0.05
_ON_A_LINE_CELLS = 0.015  # traced points are rounded


def new_walls(board: Scene, traced: Iterable[Line], traced_on: Scene) -> list[Line]:
    """The stretches that follow none of the board's walls, in its cells, and joined to those that they lead to."""
    moved = ((kind, [same_place(at, traced_on, board) for at, _ in groupby(points)]) for kind, points in traced)
    lines: list[Line] = [(kind, points) for kind, points in moved if len(points) > 1]
    if not board.walls:
        return lines
    cell = board.extent.width / traced_on.extent.width  # the map's own, in the board's
    there, kept, left_out = _Walls(board, cell), [], []
    for kind, points in lines:
        steps = shapely.get_coordinates(shapely.segmentize(shapely.LineString(points), _STEP_CELLS * cell))
        is_followed = there.follow(steps)
        is_taken = kind != "wall" and is_followed.mean() > 0.5  # the rest of a door is no door
        changes = np.flatnonzero(np.diff(is_followed)) + 1
        for first, last in zip([0, *changes], [*changes, len(is_followed)], strict=True):
            stretch = shapely.LineString(steps[first : last + 1])
            if is_taken or is_followed[first] or (changes.size and there.hug(stretch)):
                left_out.append(stretch)
            else:
                kept.append((kind, stretch))
    gone = shapely.STRtree(left_out)
    return [(kind, there.joined(kind, stretch, gone)) for kind, stretch in kept]


def add_walls(draft: Draft, walls: Sequence[Line]) -> None:
    """Some or all of `new_walls`, whole or in pieces, after the entries that are there. Pieces that meet are joined."""
    lines = merged([shapely.LineString(points) for kind, points in walls if kind == "wall"])
    entries = [{"points": list(map(draft.point, _corners_of(line)))} for line in lines]
    openings = [{"kind": kind, "points": list(map(draft.point, points))} for kind, points in walls if kind != "wall"]
    draft.own["walls"] = [*draft.own.get("walls", ()), *entries, *openings]


def _corners_of(line: shapely.LineString) -> list[Point]:
    return [(x, y) for x, y in line.simplify(1e-6).coords]


class _Walls:
    """Those that are on the board."""

    def __init__(self, board: Scene, cell: float) -> None:
        self._segments, self._cell = segments_of(board.walls).reshape(-1, 2, 2), cell
        self._tree = shapely.STRtree(lines_from(self._segments))

    def follow(self, points: Any) -> Any:
        """For each step of a line, whether one of them runs beside it. One that crosses it or ends at it does not."""
        middles, ways = (points[1:] + points[:-1]) / 2, np.diff(points, axis=0)
        steps, walls = self._tree.query(shapely.points(middles), "dwithin", _NEAR_CELLS * self._cell)
        starts, spans = self._segments[walls, 0], self._segments[walls, 1] - self._segments[walls, 0]
        is_parallel = np.abs(dot(ways[steps], spans)) > _ALONG * norm(ways[steps]) * norm(spans)
        reach = dot(middles[steps] - starts, spans)
        return np.isin(np.arange(len(middles)), steps[is_parallel & (reach >= 0) & (reach <= norm(spans) ** 2)])

    def hug(self, stretch: shapely.LineString) -> bool:
        """Whether it only sticks out a little, or goes round the outside of a corner, and so closes nothing."""
        points = np.asarray(shapely.points(shapely.get_coordinates(stretch)))
        distances = self._tree.query_nearest(points, return_distance=True, all_matches=False)[1]
        gap = math.dist(self._nearest(points[0]), self._nearest(points[-1]))
        return bool(distances.max() <= math.sqrt(2) * _NEAR_CELLS * self._cell and gap < _NEAR_CELLS * self._cell)

    def joined(self, kind: str, stretch: shapely.LineString, left_out: shapely.STRtree) -> list[Point]:
        """An end that met a stretch which was left out now meets the wall that stands for it."""
        points = _corners_of(stretch)
        for _ in ("last", "first"):
            if left_out.query(end := shapely.Point(points[-1]), "dwithin", _ON_A_LINE_CELLS * self._cell).size:
                meeting = self._nearest(end)
                if kind != "wall" or math.dist(meeting, points[-1]) <= _STEP_CELLS * self._cell:
                    points[-1] = meeting
                else:  # by a short step, so that the rest stays on the art
                    points[-1:] = (round(end.x, 2), round(end.y, 2)), meeting
            points.reverse()
        return points

    def _nearest(self, point: shapely.Point) -> Point:
        """On any of them. An end is preferred to a place just short of it."""
        wall = shapely.LineString(self._segments[self._tree.nearest(point)])
        on_it = shapely.shortest_line(wall, point).coords[0]
        x, y = next((end for end in wall.coords if math.dist(end, on_it) <= _STEP_CELLS * self._cell), on_it)
        return x, y
