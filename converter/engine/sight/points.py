"""The points that sight lines run between: a spot in each cell, and four shifted copies of every cell corner.

Corners lie on walls all the time; the copies decide every such case. One that would be on the
far side of a wall or a bank from its cell's standing point is pulled back to the near side.
"""

import numpy as np
import shapely

from converter.engine.sight.walls import SightWalls
from converter.geometry import (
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
)
from converter.raster.ground import NUDGE
from converter.raster.heights import banks_of
from converter.raster.layout import Layout
from converter.raster.placement import standing_points

SHIFT = 1 / 1024
SHIFTS = np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)]) * SHIFT

_CONTACT = 1e-7
_ON_A_WALL_CELLS = 2e-4
_PAIRS_AT_ONCE = 4_000


class SightPoints:
    """`points[index[spot, shift, cell]]` is a copy. The spots are a cell's corners, then perhaps its centre.

    Copies that were not pulled back are shared by the cells round their corner.
    A cell's copies are right only once it has been prepared.
    """

    def __init__(self, layout: Layout, with_centre: bool, with_banks: bool) -> None:
        self.grid = grid = layout.grid
        banks = segments_of(layout.kept(banks_of) if with_banks else ())
        self._segments = np.vstack([layout.sight.segments, banks, sides_of(layout.rim)])
        self._cell, self._segment = cells_touched(self._segments, grid, 2 * SHIFT)  # the pairs not yet seen to
        # Standing points keep their nudge only on a wall, where it says which side they are on.
        self.centres, near = grid.centres(np.arange(grid.count)), self._segments[self._segment]
        is_on_a_wall = distance_to(self.centres[self._cell], near[:, :2], near[:, 2:]) < 2 * NUDGE[0]
        for cells in (self._cell[is_on_a_wall], list(map(grid.index_of, layout.raster.standing))):
            self.centres[cells] = layout.points[cells]
        spots, spot = grid.shared_corners()
        self.corner_count = len(spot)
        if with_centre:
            spot = np.vstack([spot, np.arange(grid.count, dtype=np.int32) + len(spots)])
            spots = np.vstack([spots, self.centres])
        self.index = spot[:, None] + np.arange(len(SHIFTS), dtype=np.int32)[:, None] * len(spots)
        self.points: Floats = (spots + SHIFTS[:, None]).reshape(-1, 2)

    def prepare(self, cells: Ints) -> None:
        """Pull back these cells' copies. Most of a dungeon is never looked at, so none is done before it is needed."""
        due = np.isin(self._cell, cells, kind="table")
        if due.any():
            self._pull_back(self._cell[due], self._segments[self._segment[due]])
            self._cell, self._segment = self._cell[~due], self._segment[~due]

    def _pull_back(self, cell: Ints, segments: Floats) -> None:
        starts_a_cell = np.diff(cell, prepend=-1) != 0
        touched, slot = cell[starts_a_cell], np.cumsum(starts_a_cell) - 1
        per_cell = self.index.shape[0] * 4
        contact = np.full((len(touched), per_cell), np.inf)
        for first in range(0, len(cell), _PAIRS_AT_ONCE):
            chunk = slice(first, first + _PAIRS_AT_ONCE)
            copies = self.points[self.index[:, :, cell[chunk]].reshape(per_cell, -1).T]
            shares = _first_contact(self.centres[cell[chunk]], copies, segments[chunk])
            groups = np.flatnonzero(np.diff(slot[chunk], prepend=-1))
            slots = slot[chunk][groups]
            contact[slots] = np.minimum(contact[slots], np.minimum.reduceat(shares, groups))
        which, copy = np.nonzero(np.isfinite(contact))
        place = copy // 4, copy % 4, touched[which]
        centres = self.centres[touched[which]]
        outward = self.points[self.index[place]] - centres
        share = np.maximum(contact[which, copy] - SHIFT / norm(outward), 0)
        self.index[place] = len(self.points) + np.arange(len(which))
        self.points = np.vstack([self.points, centres + outward * share[:, None]])


def off_walls(layout: Layout, walls: SightWalls, points: Floats) -> Floats:
    """Only a point on a wall or the rim is nudged, so that a mirrored map gives the same answers."""
    moves = np.asarray(((points <= layout.rim[:2]) | (points >= layout.rim[2:])).any(axis=1))
    spots = np.asarray(shapely.points(points))
    moves[walls.barriers.tree.query(spots, predicate="dwithin", distance=_ON_A_WALL_CELLS)[0]] = True
    return np.where(moves[:, None], standing_points(points, layout.rim), points)


def cell_points(layout: Layout) -> Floats:
    """Each cell's centre, unless repair has moved its standing point."""
    points = layout.grid.centres(np.arange(layout.grid.count))
    moved = list(map(layout.grid.index_of, layout.raster.standing))
    points[moved] = layout.points[moved]
    return points


def cell_spots(layout: Layout, walls: SightWalls) -> Floats:
    """The same, off these walls."""
    points = layout.kept(cell_points).copy()
    near = distinct(cells_touched(walls.barriers.segments, layout.grid, _ON_A_WALL_CELLS)[0])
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
    length = norm(along)[:, None]
    unit, start, outward = ((along / length)[:, None], (centres - segments[:, :2])[:, None], copies - centres[:, None])
    lengthwise = slab(dot(start, unit), dot(outward, unit), -_CONTACT, length + _CONTACT)
    crosswise = slab(cross(unit, start), cross(unit, outward), -_CONTACT, _CONTACT)
    enter = np.maximum(np.maximum(lengthwise[0], crosswise[0]), 0)
    leave = np.minimum(np.minimum(lengthwise[1], crosswise[1]), 1)
    return np.where(enter <= leave, enter, np.inf)
