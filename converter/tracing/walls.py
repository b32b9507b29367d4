"""A picture's walls as a person would draw them: few, long and joined. Lengths are in cells."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from converter.model.cells import Point
from converter.tracing import network
from converter.tracing.ridges import ridge_steps

if TYPE_CHECKING:
    from PIL import Image

Floats = NDArray[np.float64]
Lines = NDArray[Any]  # of Shapely's lines

_FAINTEST = 0.15  # the least chance that carries a wall on
_LEAST_CHANCE, _LEAST_JOINING_CHANCE = 0.4, 0.3  # along a line with a loose end, and along one between two others
_SHORTEST_SPUR, _SHORTEST_ALONE = 0.45, 1.2
_WIDEST_GAP = 0.9
_SMOOTHING = 0.13
_CORNER = 0.4  # a shorter segment is a rounded corner, or the tangle at a crossing
_MOST_SHIFT = 0.25  # of a point, to straighten its wall
_ON_A_GRID_LINE = 0.13
_NARROWEST_OPENING, _OPENING_SHARE = 0.45, 0.45
_PIECE = 0.125


class FoundWall(NamedTuple):
    kind: str  # wall, door or window
    points: tuple[Point, ...]  # in the picture's pixels


def find_walls(image: Image.Image, cell_px: float, corner_px: Point | None) -> list[FoundWall]:
    """With no `corner_px`, as on hexes, nothing is moved onto grid lines."""
    chances = _Chances(network.chances(image, cell_px), np.array(image.size) / cell_px)
    return [
        FoundWall(kind, tuple((x, y) for x, y in (points * cell_px).round(2).tolist()))
        for kind, points in _walls(chances, None if corner_px is None else np.array(corner_px) / cell_px)
    ]


class _Chances(NamedTuple):
    values: NDArray[np.float32]  # by kind, row and column
    size: Floats

    @property
    def pixel(self) -> Floats:
        return self.size / self.values.shape[:0:-1]

    def at(self, points: Floats) -> NDArray[np.float32]:
        """By kind and point."""
        columns, rows = (points / self.pixel).astype(int).clip(0, np.subtract(self.values.shape[:0:-1], 1)).T
        return self.values[:, rows, columns]


def _walls(chances: _Chances, corner: Floats | None) -> list[tuple[str, Floats]]:
    lines = _pruned(_merged(shapely.linestrings(ridge_steps(chances.values[0], _FAINTEST) * chances.pixel)), chances)
    if not len(lines):
        return []
    segments = _straightened(_closed(lines, chances.size), corner).clip(0, chances.size)
    return _with_openings(_merged(shapely.linestrings(segments)), chances)


def _merged(lines: Any) -> Lines:
    """Joined wherever just two meet."""
    merged: Lines = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(lines))) if len(lines) else lines
    return merged


def _segments(lines: Lines) -> tuple[Floats, NDArray[np.intp]]:
    """Pairs of points, and the line that each is of."""
    points, owners = shapely.get_coordinates(lines, return_index=True)
    starts = np.flatnonzero(owners[:-1] == owners[1:])
    return np.stack([points[starts], points[starts + 1]], 1), owners[starts]


def _is_loose(lines: Lines) -> NDArray[np.bool_]:
    """For both ends of each line, whether no other end is there."""
    ends = shapely.get_coordinates(shapely.get_point(lines[:, None], [0, -1]))
    _, which, counts = np.unique(ends @ (1, 1j), return_inverse=True, return_counts=True)
    return counts[which].reshape(-1, 2) == 1


def _pruned(lines: Lines, chances: _Chances) -> Lines:
    """Without spurs, scraps and faint lines. Spurs go first, so that a line is judged whole."""
    for judges_chance in (False, True, True, True):
        if not len(lines):
            break
        points, owners = shapely.get_coordinates(lines, return_index=True)
        chance = np.bincount(owners, chances.at(points)[0]) / np.bincount(owners)
        loose_ends, length = _is_loose(lines).sum(1), shapely.length(lines)
        is_kept = length > np.where(shapely.is_closed(lines), 1.5, np.array([0, _SHORTEST_SPUR, 0.3])[loose_ends])
        if judges_chance:
            is_kept &= chance > np.where(
                (loose_ends > 0) | shapely.is_closed(lines), _LEAST_CHANCE, _LEAST_JOINING_CHANCE
            )
            is_kept &= (loose_ends < 2) | (length > _SHORTEST_ALONE)
        lines = _merged(lines[is_kept])
    return lines


def _closed(lines: Lines, size: Floats) -> Lines:
    """Each loose end is carried on to a wall, or the picture's edge, that lies just ahead of it."""
    which, end = np.nonzero(_is_loose(lines))
    tips = shapely.get_coordinates(shapely.get_point(lines[which], -end))
    ways = tips - shapely.get_coordinates(shapely.line_interpolate_point(lines[which], 0.6 - 1.2 * end))
    ways /= np.linalg.norm(ways, axis=1, keepdims=True).clip(1e-9)
    frame = shapely.segmentize(shapely.box(0, 0, *size).exterior, _PIECE)
    points = shapely.get_coordinates([*lines, frame])
    tip, point = shapely.STRtree(shapely.points(points)).query(shapely.points(tips), "dwithin", _WIDEST_GAP)
    gaps = points[point] - tips[tip]
    ahead = (gaps * ways[tip]).sum(1)
    aside = np.linalg.norm(gaps - ahead[:, None] * ways[tip], axis=1)
    best = np.argsort(ahead + 3 * aside)
    best = best[((ahead > 0) & (aside < 0.15 + ahead / 3))[best]]
    best = best[np.unique(tip[best], return_index=True)[1]]
    bridges = np.stack([tips[tip[best]], points[point[best]]], 1)
    # Two ends that face each other need one bridge.
    return _merged(shapely.linestrings(_distinct(np.concatenate([_segments(lines)[0], bridges]))))


def _distinct(segments: Floats) -> Floats:
    ends = np.unique(np.sort(segments @ (1, 1j)), axis=0)
    return np.stack([ends.real, ends.imag], -1)[ends[:, 0] != ends[:, 1]]


def _straightened(lines: Lines, corner: Floats | None) -> Floats:
    """As a few segments, with sharp corners. A nearly level one is made so, on a grid line if near one."""
    segments, owners = _segments(shapely.simplify(lines, _SMOOTHING))
    unique, ends = np.unique((segments @ (1, 1j)).ravel(), return_inverse=True)
    points, ends = np.c_[unique.real, unique.imag], ends.reshape(-1, 2)
    spans = abs(segments[:, 1] - segments[:, 0])
    length = np.linalg.norm(spans, axis=1)
    # Where a wall runs is best seen away from its ends.
    samples = shapely.points(np.array([(0.7, 0.3), (0.5, 0.5), (0.3, 0.7)]) @ segments)
    traced = lines[owners, None]
    middles = shapely.get_coordinates(shapely.shortest_line(traced, samples))[::2].reshape(-1, 3, 2).mean(1)
    for axis in (0, 1):
        is_level = (length > _CORNER) & (spans[:, axis] < np.minimum(0.1 + length / 12, 0.33))
        level = _groups(len(points), ends[is_level | (length <= _CORNER)])
        pull = np.bincount(level[ends[:, 0]], length * is_level, len(points))
        at = np.bincount(level[ends[:, 0]], length * is_level * middles[:, axis], len(points)) / pull.clip(1e-9)
        at = np.where(
            pull > 0,
            at,
            np.bincount(level, points[:, axis], len(points)) / np.bincount(level, minlength=len(points)).clip(1),
        )
        is_askew = np.bincount(level, abs(at[level] - points[:, axis]) > _MOST_SHIFT, len(points)) > 0
        if corner is not None:
            line = (at - corner[axis]).round() + corner[axis]
            at = np.where((pull > 0) & (abs(line - at) < _ON_A_GRID_LINE), line, at)
        points[:, axis] = np.where(is_askew[level], points[:, axis], at[level])
    return _distinct(points[ends])


def _groups(count: int, links: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each of so many things, the first that it is linked with, however indirectly."""
    first = np.arange(count)
    while (np.diff(linked := first[links]) != 0).any():
        np.minimum.at(first, links, linked.min(1, keepdims=True))
        first = first[first]
    return first


def _with_openings(lines: Lines, chances: _Chances) -> list[tuple[str, Floats]]:
    """Cuts the doors and windows out of the lines, and joins what is left through its junctions."""
    pieces, owners = _segments(shapely.segmentize(lines, _PIECE))
    length = np.linalg.norm(pieces[:, 1] - pieces[:, 0], axis=1)
    chance = chances.at(pieces.mean(1))
    is_new_line = np.diff(owners, prepend=-1) != 0

    def runs_of(values: NDArray[Any]) -> NDArray[np.intp]:
        return np.cumsum(is_new_line | (values != np.roll(values, 1))) - 1

    is_open = chance[1:].sum(0) > _OPENING_SHARE * chance[0].clip(0.3)
    runs = runs_of(is_open)
    is_open &= np.bincount(runs, length)[runs] > _NARROWEST_OPENING
    runs = runs_of(is_open)
    is_open |= (np.bincount(runs, length)[runs] < 0.15) & np.isin(owners, owners[is_open])  # a sliver beside a door
    runs = runs_of(is_open)
    kinds = np.where(np.bincount(runs, chance[1] - chance[2]) > 0, "door", "window")
    firsts = np.flatnonzero(np.diff(runs, prepend=-1))
    lasts = np.r_[firsts[1:], len(runs)] - 1
    openings = np.stack([pieces[firsts, 0], pieces[lasts, 1]], 1)[is_open[firsts]]
    walls = pieces[~is_open]
    is_straight = walls[:, 0] == walls[:, 1]
    kept = [walls[is_straight[:, 0]], walls[is_straight[:, 1]], walls[~is_straight.any(1)]]
    long = np.concatenate([shapely.simplify(_merged(shapely.linestrings(some)), 1e-6) for some in kept])
    found = [("wall", shapely.get_coordinates(line)) for line in _merged(long)]
    return found + list(zip(kinds[is_open[firsts]].tolist(), openings, strict=True))
