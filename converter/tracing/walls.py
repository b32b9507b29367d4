"""A picture's walls as a person would draw them: few, long and joined. Lengths are in cells."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from converter.geometry import Bools, Floats, chains_of, cross, dot, least_of_each, merged, norm, segments_in
from converter.model.cells import Point
from converter.tracing import network
from converter.tracing.lines import Lines, distinct, numbered, pairs_within
from converter.tracing.openings import with_openings
from converter.tracing.ridges import ridge_steps
from converter.tracing.straightening import straightened

if TYPE_CHECKING:
    from PIL import Image

_CLEAR, _FAINTEST = 0.4, 0.2  # the least chance that carries a wall on, and that fills a break in one
_LEAST_CHANCE, _LEAST_JOINING_CHANCE = 0.6, 0.5  # along a line with a loose end, and along one between two others
_SHORTEST_SPUR, _SHORTEST_ALONE, _SHORTEST_RING = 0.65, 1.2, 1.5
_WIDEST_GAP = 0.85  # less than an archway of one cell
_AT_THE_EDGE = 0.2  # a point so near to it goes onto it, and leaves no crack


class FoundWall(NamedTuple):
    kind: str  # wall, door or window
    points: tuple[Point, ...]  # in the picture's pixels


def find_walls(image: Image.Image, cell_px: float, corner_px: Point | None) -> list[FoundWall]:
    """With no `corner_px`, as on hexes, nothing is moved onto grid lines."""
    wall, door, window, near = network.chances(image, cell_px)
    chances = _Chances(np.stack([(wall + near) / 2, door, window]), np.array(image.size) / cell_px)
    return [
        FoundWall(kind, tuple((x, y) for x, y in (points * cell_px).round(2).tolist()))
        for kind, points in _walls(chances, None if corner_px is None else np.array(corner_px) / cell_px)
    ]


class _Chances(NamedTuple):
    values: NDArray[np.float32]  # of any wall, of a door and of a window, by row and column
    size: Floats

    @property
    def pixel(self) -> Floats:
        return self.size / self.values.shape[:0:-1]

    def at(self, points: Floats) -> NDArray[np.float32]:
        """By kind and point."""
        columns, rows = (points / self.pixel).astype(int).clip(0, np.subtract(self.values.shape[:0:-1], 1)).T
        return self.values[:, rows, columns]


def _walls(chances: _Chances, corner: Floats | None) -> list[tuple[str, Floats]]:
    steps = ridge_steps(chances.values[0], _FAINTEST) * chances.pixel
    lines = _pruned(chains_of(steps[chances.at(steps.mean(1))[0] > _CLEAR]), chances)
    if not len(lines):
        return []
    lines = _with_breaks_filled(lines, steps)
    segments = straightened(_closed(lines, chances.size), corner)
    segments = np.select([segments < _AT_THE_EDGE, segments > chances.size - _AT_THE_EDGE], [0, chances.size], segments)
    lines = chains_of(distinct(segments))
    return with_openings(lines, chances.at, corner) if len(lines) else []


def _is_loose(lines: Lines) -> Bools:
    """For both ends of each line, whether no other end is there."""
    _, ends = numbered(shapely.get_coordinates(shapely.get_point(lines[:, None], [0, -1])))
    is_loose: Bools = np.bincount(ends.ravel())[ends] == 1
    return is_loose


def _pruned(lines: Lines, chances: _Chances) -> Lines:
    """Without spurs, scraps and faint lines. Spurs go first, so that a line is judged whole."""
    for judges_chance in (False, True, True, True):
        if not len(lines):
            break
        points, owners = shapely.get_coordinates(lines, return_index=True)
        chance = np.bincount(owners, chances.at(points)[0]) / np.bincount(owners)
        loose_ends, length = _is_loose(lines).sum(1), shapely.length(lines)
        is_ring = shapely.is_closed(lines)
        is_kept = length > np.where(is_ring, _SHORTEST_RING, np.array([0, _SHORTEST_SPUR, 0])[loose_ends])
        if judges_chance:
            is_kept &= chance > np.where(is_ring | (loose_ends > 0), _LEAST_CHANCE, _LEAST_JOINING_CHANCE)
            is_kept &= (loose_ends < 2) | (length > _SHORTEST_ALONE)
        lines = merged(lines[is_kept])
    return lines


def _with_breaks_filled(lines: Lines, steps: Floats) -> Lines:
    """A fainter ridge counts where it leads from the end of one wall to the end of another."""
    used = segments_in(lines)[0].sum(1) @ (1, 1j)  # a step is known by its middle, as one number
    faint = chains_of(steps[~np.isin(steps.sum(1) @ (1, 1j), used)])
    while len(faint) and (leads_nowhere := _is_loose(np.r_[faint, lines])[: len(faint)].any(1)).any():
        faint = merged(faint[~leads_nowhere])
    return merged(np.r_[lines, faint[~shapely.is_closed(faint)]])


def _closed(lines: Lines, size: Floats) -> Lines:
    """Each loose end is carried on to a wall, or the picture's edge, that lies just ahead of it."""
    which, end = np.nonzero(_is_loose(lines))
    tips = shapely.get_coordinates(shapely.get_point(lines[which], -end))
    ways = tips - shapely.get_coordinates(shapely.line_interpolate_point(lines[which], 0.6 - 1.2 * end))
    ways /= norm(ways)[:, None].clip(1e-9)
    frame = shapely.segmentize(shapely.box(0, 0, *size).exterior, 1 / 8)
    points = shapely.get_coordinates([*lines, frame])
    tip, point = pairs_within(tips, points, _WIDEST_GAP)
    gaps = points[point] - tips[tip]
    ahead, aside = dot(gaps, ways[tip]), abs(cross(gaps, ways[tip]))
    in_line = np.flatnonzero((ahead > 0) & (aside < 0.15 + ahead / 3))
    best = in_line[least_of_each(tip[in_line], (ahead + 3 * aside)[in_line])] if len(in_line) else in_line
    bridges = np.stack([tips[tip[best]], points[point[best]]], 1)
    return chains_of(distinct(np.concatenate([segments_in(lines)[0], bridges])))
