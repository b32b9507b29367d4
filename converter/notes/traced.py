"""Adding the walls that were traced in a map's art to the notes, less what is on the map already."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import shapely

from converter.geometry import (
    Bools,
    Floats,
    distinct,
    dot,
    lines_from,
    merged,
    nearest_points,
    norm,
    segments_in,
    segments_of,
)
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
    if not (board.walls and lines):
        return lines
    cell = board.extent.width / traced_on.extent.width  # the map's own, in the board's
    drawn, is_wall = _DrawnWalls(board, cell), np.array([kind == "wall" for kind, _ in lines])
    whole = [shapely.LineString(points) for _, points in lines]
    steps, line_of_step = segments_in(shapely.segmentize(whole, _STEP_CELLS * cell))
    is_followed = drawn.run_beside(steps)

    # A stretch is a run of one line's steps, of which either all are followed or none is.
    begins = np.r_[True, (np.diff(line_of_step) != 0) | np.diff(is_followed)]
    stretches, line = _joined_steps(steps, begins), line_of_step[begins]
    is_mostly_followed = np.bincount(line_of_step, is_followed) > np.bincount(line_of_step) / 2
    is_left_out = is_followed[begins] | (is_mostly_followed & ~is_wall)[line]  # the rest of a door is no door
    is_a_remnant = ~is_left_out & (np.bincount(line)[line] > 1)
    is_left_out[is_a_remnant] = drawn.stay_close(stretches[is_a_remnant])

    kept, kinds = stretches[~is_left_out], [lines[index][0] for index in line[~is_left_out]]
    return list(zip(kinds, drawn.joined_to(kept, is_wall[line[~is_left_out]], stretches[is_left_out]), strict=True))


def _joined_steps(steps: Floats, begins: Bools) -> Any:
    """A line from each step that `begins` one, up to the next such step."""
    is_used = np.column_stack([begins, np.ones_like(begins)])
    owners = np.repeat(np.cumsum(begins) - 1, is_used.sum(axis=1))
    return shapely.linestrings(steps[is_used], indices=owners)


def add_walls(draft: Draft, walls: Sequence[Line]) -> None:
    """Some or all of `new_walls`, whole or in pieces, after the entries that are there. Pieces that meet are joined."""
    lines = merged([shapely.LineString(points) for kind, points in walls if kind == "wall"])
    entries = [{"points": list(map(draft.point, _corners_of(line)))} for line in lines]
    openings = [{"kind": kind, "points": list(map(draft.point, points))} for kind, points in walls if kind != "wall"]
    draft.own["walls"] = [*draft.own.get("walls", ()), *entries, *openings]
    if walls and draft.source.origin.plain_picture and not draft.source.origin.is_joined:
        draft.data["traced"] = True  # so that `vttgrid trace` does not bring back those that the GM erases


def _corners_of(line: shapely.LineString) -> list[Point]:
    return [(x, y) for x, y in line.simplify(1e-6).coords]


class _DrawnWalls:
    """Those that are on the board. Each question is asked of an array of steps, stretches or points."""

    def __init__(self, board: Scene, cell: float) -> None:
        self._segments, self._cell = segments_of(board.walls).reshape(-1, 2, 2), cell
        self._tree = shapely.STRtree(lines_from(self._segments))

    def run_beside(self, steps: Floats) -> Bools:
        """A wall that crosses a step or ends at it does not."""
        middles, ways = steps.mean(axis=1), steps[:, 1] - steps[:, 0]
        near, walls = self._tree.query(shapely.points(middles), "dwithin", _NEAR_CELLS * self._cell)
        starts, spans = self._segments[walls, 0], self._segments[walls, 1] - self._segments[walls, 0]
        is_parallel = np.abs(dot(ways[near], spans)) > _ALONG * norm(ways[near]) * norm(spans)
        reach = dot(middles[near] - starts, spans)
        return np.isin(np.arange(len(steps)), near[is_parallel & (reach >= 0) & (reach <= norm(spans) ** 2)])

    def stay_close(self, stretches: Any) -> Bools:
        """Whether it only sticks out a little, or goes round the outside of a corner, and so closes nothing."""
        points, owners = shapely.get_coordinates(stretches, return_index=True)
        near = _NEAR_CELLS * self._cell
        close, _ = self._tree.query(shapely.points(points), "dwithin", math.sqrt(2) * near)
        strays = np.isin(np.arange(len(stretches)), np.delete(owners, close))
        first, last = (self._nearest(shapely.get_point(stretches, end)) for end in (0, -1))
        return ~strays & (norm(last - first) < near)

    def joined_to(self, stretches: Any, is_wall: Bools, left_out: Any) -> list[list[Point]]:
        """Each one's corners. An end that met a stretch which was left out now meets the wall that stands for it."""
        lines, gone = list(map(_corners_of, stretches)), shapely.STRtree(left_out)
        for end in (-1, 0):
            tips = shapely.get_point(stretches, end)
            loose = distinct(gone.query(tips, "dwithin", _ON_A_LINE_CELLS * self._cell)[0])
            for index, (x, y) in zip(loose, self._nearest(tips[loose]).tolist(), strict=True):
                tip = lines[index].pop()
                if is_wall[index] and math.dist((x, y), tip) > _STEP_CELLS * self._cell:
                    lines[index].append((round(tip[0], 2), round(tip[1], 2)))  # so that the rest stays on the art
                lines[index].append((x, y))
            lines = [line[::-1] for line in lines]
        return lines

    def _nearest(self, points: Any) -> Floats:
        """On any of them. An end is preferred to a place just short of it."""
        a, b = self._segments[self._tree.nearest(points)].swapaxes(0, 1)
        on_it = nearest_points(shapely.get_coordinates(points), a, b)
        is_at_a, is_at_b = (norm(end - on_it)[:, None] <= _STEP_CELLS * self._cell for end in (a, b))
        return np.where(is_at_a, a, np.where(is_at_b, b, on_it))
