"""The points that sight lines run between: a spot in each cell, and four shifted copies of every cell corner.

Corners lie on walls all the time; the copies decide every such case. One that would be on the
far side of a wall or a bank from its cell's standing point is pulled back to the near side, so nobody looks from
there or is seen there. A line has four copies too, each joining its two ends' copies of one shift.
"""

import math
from typing import NamedTuple

import numpy as np
import shapely

from converter.engine.sight.walls import SightWalls
from converter.geometry import (
    Bools,
    Floats,
    Ints,
    cells_touched,
    cross,
    distance_to,
    distinct,
    dot,
    norm,
    segments_of,
    sides_of,
    slab,
    slices_of,
)
from converter.raster.ground import NUDGE
from converter.raster.heights import banks_of
from converter.raster.layout import Layout
from converter.raster.placement import standing_points

SHIFT = 1 / 1024
SHIFTS = np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)]) * SHIFT
SPREAD_CELLS = 2.5 * SHIFT  # the most that a spot's copies lie from their middle, unless they are scattered

_CONTACT, _ROUNDING_CELLS = 1e-7, 0.05
_ON_A_WALL_CELLS = 2e-4


class CopiedPoints(NamedTuple):
    """Points that each have one or more copies."""

    copies: Floats  # by [copy, spot]
    middles: Floats
    is_scattered: Bools  # as when only some of them were pulled back, and far

    @classmethod
    def of(cls, copies: Floats) -> "CopiedPoints":
        middles = copies.mean(axis=0)
        return cls(copies, middles, norm(copies - middles).max(axis=0) > SPREAD_CELLS)

    def followed_by(self, others: "CopiedPoints") -> "CopiedPoints":
        copies, middles = np.hstack([self.copies, others.copies]), np.vstack([self.middles, others.middles])
        return CopiedPoints(copies, middles, np.append(self.is_scattered, others.is_scattered))


class SightPoints:
    """`index[place, cell]` is one of the `spots`. The places are a cell's corners, then perhaps its centre.

    The cells round a corner share its spot, unless a copy was pulled back. A cell's are right once it is prepared.
    """

    def __init__(self, layout: Layout, with_centre: bool, with_banks: bool) -> None:
        self.grid = grid = layout.grid
        banks = segments_of(layout.kept(banks_of) if with_banks else ())
        self._segments = np.vstack([layout.sight.segments, banks, sides_of(layout.rim)])
        self._cell, self._segment = cells_touched(self._segments, grid, 2 * SHIFT)  # the pairs not yet seen to
        # Standing points keep their nudge only on a wall, where it says which side they are on.
        self.centres, near = layout.kept(cell_centres).copy(), self._segments[self._segment]
        is_on_a_wall = distance_to(self.centres[self._cell], near[:, :2], near[:, 2:]) < 2 * NUDGE[0]
        for cells in (self._cell[is_on_a_wall], list(map(grid.index_of, layout.raster.standing))):
            self.centres[cells] = layout.points[cells]
        spots, spot = grid.shared_corners()
        self.centre_spots = CopiedPoints(self.centres[None], self.centres, np.zeros(grid.count, bool))  # one copy
        self.corner_count, self._corners, self._corner = len(spot), spots, spot.copy()
        self._normals, self._middles, self._widths = _strips_of_chords(spots[spot[:, 0]])
        if with_centre:
            spot = np.vstack([spot, np.arange(grid.count, dtype=np.int32) + len(spots)])
            spots = np.vstack([spots, self.centres])
        self.index = spot
        self.spots = CopiedPoints(spots + SHIFTS[:, None], spots.astype(float), np.zeros(len(spots), bool))

    def corners_of(self, cells: Ints) -> Floats:
        """Unshifted, by `[corner, cell]`."""
        return self._corners.take(self._corner.take(cells, axis=1), axis=0)

    def may_line_up(self, points: Floats, groups: Ints, cells: Ints) -> Bools:
        """By `[point, cell]`, whether each point of a cell's group can be in line with two of the cell's corners.

        `points` are by `[point, group]`.
        """
        firsts = self._corners.take(self._corner[0].take(cells), axis=0)
        of_cells = (self._normals @ firsts.T + self._middles).astype(np.float32)
        of_points = (self._normals @ points.swapaxes(1, 2)).astype(np.float32)
        aside = of_cells - of_points.take(groups, axis=2, mode="wrap")
        return np.asarray((np.abs(aside) < self._widths).any(axis=1))

    def prepare(self, cells: Ints) -> None:
        """Pull back these cells' copies. Most of a dungeon is never looked at, so none is done before it is needed."""
        is_wanted = np.zeros(self.grid.count, dtype=bool)
        is_wanted[cells] = True
        if (due := is_wanted.take(self._cell)).any():
            self._pull_back(self._cell[due], self._segments[self._segment[due]])
            self._cell, self._segment = self._cell[~due], self._segment[~due]

    def _pull_back(self, cell: Ints, segments: Floats) -> None:
        """For pairs of a cell and a segment near it, which come by cell."""
        starts_a_cell = np.diff(cell, prepend=-1) != 0
        touched, slot = cell[starts_a_cell], np.cumsum(starts_a_cell) - 1
        copies, centres = self.spots.copies[:, self.index[:, touched]], self.centres[touched]
        contact = np.full(copies.shape[:-1], np.inf)  # by [copy, place, cell]
        for some in slices_of(len(cell), len(SHIFTS) * len(self.index)):
            shares = _first_contact(centres[slot[some]], copies.take(slot[some], axis=2), segments[some])
            groups = np.flatnonzero(np.diff(slot[some], prepend=-1))
            slots = slot[some][groups]
            contact[..., slots] = np.minimum(contact[..., slots], np.minimum.reduceat(shares, groups, axis=2))
        place, which = np.nonzero(np.isfinite(contact).any(axis=0))
        copies, contact, centres = copies[:, place, which], contact[:, place, which], centres[which]
        share = np.clip(contact - SHIFT / norm(copies - centres), 0, 1)[..., None]
        copies = np.where(np.isfinite(contact)[..., None], centres + (copies - centres) * share, copies)
        self.index[place, touched[which]] = len(self.spots.middles) + np.arange(len(which))
        self.spots = self.spots.followed_by(CopiedPoints.of(copies))


def _strips_of_chords(corners: Floats) -> tuple[Floats, Floats, Floats]:
    """For each way that a line through two corners of a cell can run, the strip that holds all such lines.

    It is given by its normal, its middle as counted from the first corner, and half its width.
    """
    angles = np.arange(len(corners)) * math.pi / len(corners)
    normals = np.column_stack([np.cos(angles), np.sin(angles)])
    across = np.sort(normals @ (corners - corners[0]).T)
    chords = np.where(np.diff(across) < SHIFT, across[:, 1:], np.nan)
    low, high = (bound(chords, axis=1, keepdims=True) for bound in (np.nanmin, np.nanmax))
    return normals, (low + high) / 2, ((high - low) / 2 + _ROUNDING_CELLS).astype(np.float32)


def off_walls(layout: Layout, walls: SightWalls, points: Floats) -> Floats:
    """Only a point on a wall or the rim is nudged, so that a mirrored map gives the same answers."""
    moves = np.asarray(((points <= layout.rim[:2]) | (points >= layout.rim[2:])).any(axis=1))
    spots = np.asarray(shapely.points(points))
    moves[walls.barriers.tree.query(spots, predicate="dwithin", distance=_ON_A_WALL_CELLS)[0]] = True
    return np.where(moves[:, None], standing_points(points, layout.rim), points)


def cell_centres(layout: Layout) -> Floats:
    return layout.grid.centres(np.arange(layout.grid.count))


def cell_points(layout: Layout) -> Floats:
    """Each cell's centre, unless repair has moved its standing point."""
    points = layout.kept(cell_centres).copy()
    moved = list(map(layout.grid.index_of, layout.raster.standing))
    points[moved] = layout.points[moved]
    return points


def cell_spots(layout: Layout, walls: SightWalls) -> Floats:
    """The same, off these walls."""
    points = layout.kept(cell_points).copy()
    cell, wall = cells_touched(walls.barriers.segments, layout.grid, _ON_A_WALL_CELLS)
    at, (a, b) = points.take(cell, axis=0), np.hsplit(walls.barriers.segments.take(wall, axis=0), 2)
    is_past_the_rim = np.asarray(((points <= layout.rim[:2]) | (points >= layout.rim[2:])).any(axis=1))
    near = distinct(cell[(distance_to(at, a, b) < 2 * _ON_A_WALL_CELLS) | is_past_the_rim[cell]])
    points[near] = off_walls(layout, walls, points[near])
    return points


def spots_at(layout: Layout, walls: SightWalls, positions: Ints, form: int) -> Floats:
    """The middles of a token of this form, off these walls."""
    if form == 1:
        return layout.kept(cell_spots, walls)[positions]
    return off_walls(layout, walls, layout.grid.centres(positions, form))


def _first_contact(centres: Floats, copies: Floats, segments: Floats) -> Floats:
    """How far along the line from each centre to each of its copies it first comes near its segment."""
    along = segments[:, 2:] - segments[:, :2]
    length = norm(along)
    unit, start, outward = along / length[:, None], centres - segments[:, :2], copies - centres
    lengthwise = slab(dot(start, unit), dot(outward, unit), -_CONTACT, length + _CONTACT)
    crosswise = slab(cross(unit, start), cross(unit, outward), -_CONTACT, _CONTACT)
    enter = np.maximum(np.maximum(lengthwise[0], crosswise[0]), 0)
    leave = np.minimum(np.minimum(lengthwise[1], crosswise[1]), 1)
    return np.where(enter <= leave, enter, np.inf)
