"""Plane geometry on whole arrays. A segment is a row `[ax, ay, bx, by]`; a point is a row `[x, y]`."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import chain, pairwise
from operator import attrgetter
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from converter import limits, progress
from converter.model.cells import Box, corners, grown
from converter.model.grid import Grid
from converter.model.scene import Wall

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]

_PAIRS_AT_ONCE = 16_000  # few enough to stay in the processor's cache


def runs(starts: Ints, counts: Ints) -> Ints:
    """`start, start + 1, ...`, `count` of them, for each pair in turn."""
    ends = np.cumsum(counts)
    numbers: Ints = np.arange(ends[-1] if len(ends) else 0) + np.repeat(starts - (ends - counts), counts)
    return numbers


def slices_of(count: int, weight: int = 1) -> list[slice]:
    """So many things, some thousands at a time. Each may weigh as much as several."""
    step = _PAIRS_AT_ONCE // weight + 1
    return [slice(first, first + step) for first in range(0, count, step)]


def batches_of(counts: Ints) -> Iterator[slice]:
    """Slices of some counts that each add up to some thousands."""
    ends = counts.cumsum()
    cuts = ends.searchsorted(np.arange(_PAIRS_AT_ONCE, ends[-1] if len(ends) else 0, _PAIRS_AT_ONCE))
    for first, last in pairwise(dict.fromkeys([0, *cuts.tolist(), len(counts)])):
        progress.repeat()
        yield slice(first, last)


def runs_in_batches(starts: Ints, counts: Ints) -> Iterator[tuple[Ints, Ints]]:
    """`runs` some thousands at a time, with the pair that each number is of."""
    for some in batches_of(counts):
        yield runs(starts[some], counts[some]), np.repeat(np.arange(some.start, some.stop), counts[some])


def least_of_each(groups: Ints, values: Floats) -> Ints:
    """For each group in turn, where its least value first stands."""
    order = np.argsort(groups, kind="stable")
    is_first = _begins_a_run(groups[order])
    group, values = np.cumsum(is_first) - 1, values[order]
    ties = np.flatnonzero(values == np.minimum.reduceat(values, np.flatnonzero(is_first))[group])
    places: Ints = order[ties[_begins_a_run(group[ties])]]
    return places


def headings_of(vectors: Floats) -> Floats:
    """Degrees clockwise from north."""
    headings: Floats = np.degrees(np.arctan2(vectors[..., 0], -vectors[..., 1]))
    return headings


def vectors_of(headings: Floats | float) -> Floats:
    """The unit vectors that point this way."""
    radians = np.radians(headings)
    return np.stack([np.sin(radians), -np.cos(radians)], axis=-1)


def distinct(values: Ints) -> Ints:
    """The sorted values without repeats; quicker than `np.unique`, which also imports `numpy.ma`."""
    ordered = np.sort(values, axis=None)
    return ordered[_begins_a_run(ordered)]


def _begins_a_run(values: Ints) -> Bools:
    is_new = np.ones(len(values), dtype=bool)
    is_new[1:] = values[1:] != values[:-1]
    return is_new


def components(nodes: int, first: Ints, second: Ints) -> Ints:
    """Label each node of a graph with the lowest node that its links lead to."""
    label = np.arange(nodes)
    while len(first):
        np.minimum.at(label, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(jumped := label[label], label):
            label = jumped
        first, second = label[first], label[second]
        apart = first != second
        first, second = first[apart], second[apart]
    return label


def led_to(nodes: int, starts: Ints, leaving: Ints, entering: Ints) -> Bools:
    """Which nodes of a graph its one-way links lead to from some."""
    reached = np.zeros(nodes, dtype=bool)
    reached[starts] = True
    while (onward := reached[leaving] & ~reached[entering]).any():
        reached[entering[onward]] = True
    return reached


def connected_parts(grid: Grid, opened: Mapping[int, Bools]) -> Ints:
    """The map of each cell's part, named by its lowest cell.

    `opened` gives, for some directions, the cells whose step is open. A one-way step joins its cells.
    """
    starts = {direction: np.flatnonzero(is_open) for direction, is_open in opened.items()}
    # Cells that are joined along a row are one node from the start, which leaves far fewer to link.
    begins_a_run = np.ones(grid.count, dtype=bool)
    links = np.hstack([[cells, grid.neighbours(cells, direction)] for direction, cells in starts.items()])
    is_along_a_row = links[1] - links[0] == 1
    begins_a_run[links[1][is_along_a_row]] = False
    firsts, run = np.flatnonzero(begins_a_run), np.cumsum(begins_a_run) - 1
    labels = components(len(firsts), *run[links.compress(~is_along_a_row, axis=1)])
    parts: Ints = firsts[labels][run].reshape(grid.shape)
    return parts


def parts_among(grid: Grid, cells: Bools, unwalled: Mapping[int, Bools]) -> Ints:
    """The same for the steps that meet no wall and stay among these cells."""
    return connected_parts(grid, {way: clear & cells & grid.beside(cells, way) for way, clear in unwalled.items()})


def segments_of(walls: Sequence[Wall]) -> Floats:
    ends = chain.from_iterable(map(attrgetter("a", "b"), walls))
    return np.fromiter(chain.from_iterable(ends), float, 4 * len(walls)).reshape(-1, 4)


def walls_from(segments: Floats) -> list[Wall]:
    return [Wall((ax, ay), (bx, by)) for ax, ay, bx, by in segments.tolist()]


def lines_from(segments: Floats) -> NDArray[np.object_]:
    """As Shapely's."""
    return np.asarray(shapely.linestrings(segments.reshape(-1, 2, 2)))


def segments_in(lines: Any) -> tuple[Floats, Ints]:
    """The straight pieces of Shapely's lines, each as two points, and the line that each is of."""
    points, owners = shapely.get_coordinates(lines, return_index=True)
    starts = np.flatnonzero(owners[:-1] == owners[1:])
    return np.stack([points[starts], points[starts + 1]], 1), owners[starts]


def merged(lines: Any) -> NDArray[np.object_]:
    """Shapely's lines, joined wherever just two meet."""
    return shapely.get_parts(shapely.line_merge(shapely.multilinestrings(lines))) if len(lines) else np.empty(0, object)


def chains_of(segments: Floats) -> NDArray[np.object_]:
    return merged(lines_from(segments))


def box_round(points: Floats) -> Box:
    return Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())


def sides_of(box: Box) -> Floats:
    """A box's four sides, clockwise on screen."""
    starts = np.array(corners(box), dtype=float)
    return np.hstack([starts, np.roll(starts, -1, axis=0)])


def cross(first: Floats, second: Floats) -> Floats:
    """Positive where `second` points clockwise of `first` on screen."""
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def dot(first: Floats, second: Floats) -> Floats:
    return first[..., 0] * second[..., 0] + first[..., 1] * second[..., 1]


def norm(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def nearest_points(points: Floats, a: Floats, b: Floats) -> Floats:
    """The point of each segment from `a` to `b` that is nearest to each of `points`."""
    along = b - a
    share = dot(points - a, along) / np.maximum(dot(along, along), 1e-300)
    return a + along * np.clip(share, 0, 1)[..., None]


def distance_to(points: Floats, a: Floats, b: Floats) -> Floats:
    return norm(points - nearest_points(points, a, b))


def meeting_point(start: Floats, end: Floats, segment: Floats) -> Floats:
    """The point of a segment where the line from `start` to `end` crosses it, or comes nearest to."""
    a, b = segment[:2], segment[2:]
    turn = float(cross(end - start, b - a))
    return nearest_points(start + (end - start) * (cross(a - start, b - a) / turn if turn else 0), a, b)


def slab(start: Floats, change: Floats, low: Floats | float, high: Floats | float) -> tuple[Floats, Floats]:
    """The shares of `change` between which `start + share * change` lies from `low` to `high`."""
    still = change == 0
    safe = np.where(still, 1, change)
    first, second = (low - start) / safe, (high - start) / safe
    always = np.where((low <= start) & (start <= high), np.inf, -np.inf)
    return (np.where(still, -always, np.minimum(first, second)), np.where(still, always, np.maximum(first, second)))


def touching_box(segments: Floats, box: Box) -> Bools:
    """Whose bounding boxes meet `box`."""
    ax, ay, bx, by = segments.T
    across = (np.maximum(ax, bx) >= box.left) & (np.minimum(ax, bx) <= box.right)
    touching: Bools = across & (np.maximum(ay, by) >= box.top) & (np.minimum(ay, by) <= box.bottom)
    return touching


def clipped_to(segments: Floats, box: Box) -> tuple[Floats, Ints]:
    """The parts inside a box, and which segments they are of. An end inside the box is kept exactly."""
    parts, is_kept = segments.astype(float), np.ones(len(segments), dtype=bool)
    cut = np.flatnonzero(reduce(np.logical_or, ((parts < box[:2] * 2) | (parts > box[2:] * 2)).T))
    a, b = parts[cut, :2], parts[cut, 2:]
    enter, leave = slab(a, b - a, np.array(box[:2]), np.array(box[2:]))
    first, last = np.maximum(np.maximum(*enter.T), 0), np.minimum(np.minimum(*leave.T), 1)
    is_kept[cut] = is_in = first <= last
    a, b, first, last = a[is_in], b[is_in], first[is_in, None], last[is_in, None]
    parts[cut[is_in]] = np.hstack([a + (b - a) * first, b - (b - a) * (1 - last)])
    return parts.compress(is_kept, axis=0), np.flatnonzero(is_kept)


def cells_touched(segments: Floats, grid: Grid, margin: float) -> tuple[Ints, Ints]:
    """Pairs of a cell and a segment that may come within `margin` of it, by cell."""
    parts, owners = clipped_to(segments, grown(grid.box, margin))
    along = parts[:, 2:] - parts[:, :2]
    limits.enforce(norm(along).sum(), limits.WALL_LENGTH_CELLS, "cells' length of wall")
    # Pieces that are less than a cell long each way, margin included.
    counts = np.floor(np.maximum(*np.abs(along).T) / (1 - 2.1 * margin)).astype(np.int64) + 1
    part = np.repeat(np.arange(len(parts)), counts)
    step = (along / counts[:, None]).repeat(counts, axis=0)
    start = parts[:, :2].repeat(counts, axis=0) + step * runs(np.zeros_like(counts), counts)[:, None]
    cells = grid.cells_under(np.minimum(start, start + step) - margin, np.maximum(start, start + step) + margin)
    return np.divmod(distinct(cells * max(len(segments), 1) + owners[part]), max(len(segments), 1))
