"""The points that sight lines run between: four shifted copies of every cell corner.

Corners lie on walls all the time; the copies decide every such case. One that would be on the
far side of a wall from its cell's standing point is pulled back to the near side.
"""

import numpy as np

from converter.geometry.arrays import Floats, Ints
from converter.geometry.segments import cells_touched, cross, distance_to, dot, norm, sides_of, slab
from converter.raster.ground import NUDGE
from converter.raster.layout import Layout

SHIFT = 1 / 1024
CORNERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])
SHIFTS = (CORNERS * 2 - 1) * SHIFT

_CONTACT = 1e-7
_PAIRS_AT_ONCE = 4_000


class Copies:
    """`points[index[spot, shift, cell]]` is a copy. The spots are the four corners, then perhaps the centre.

    Copies that were not pulled back are shared by the four cells round their corner.
    """

    def __init__(self, layout: Layout, wanted: Ints | None, with_centre: bool) -> None:
        """Only the `wanted` cells' copies are right; None wants them all."""
        columns, rows = layout.columns, layout.rows
        segments = np.vstack([layout.sight.segments, sides_of(layout.rim)])
        cell, segment = cells_touched(segments, columns, rows, 2 * SHIFT)
        if wanted is not None:
            kept = np.isin(cell, wanted, kind="table")
            cell, segment = cell[kept], segment[kept]
        self.centres = _centres(layout, cell, segments[segment])
        lattice = np.stack(np.meshgrid(np.arange(columns + 1), np.arange(rows + 1)), axis=-1).reshape(-1, 2)
        spots = np.vstack([lattice, self.centres]) if with_centre else lattice
        cells = np.arange(rows * columns, dtype=np.int32)
        spot = [cells + cells // columns + across + down * (columns + 1) for across, down in CORNERS.tolist()]
        spot += [cells + len(lattice)] * with_centre
        self.index = np.array(spot)[:, None] + np.arange(4, dtype=np.int32)[:, None] * len(spots)
        self.points: Floats = (spots + SHIFTS[:, None]).reshape(-1, 2)
        self._pull_back(cell, segments[segment])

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


def _centres(layout: Layout, cell: Ints, segments: Floats) -> Floats:
    """The standing points. Only those on a wall keep their nudge, which says which side they are on."""
    centres = layout.points - NUDGE
    centres = np.round(centres * 2) / 2
    keep = cell[distance_to(centres[cell], segments[:, :2], segments[:, 2:]) < 2 * NUDGE[0]]
    keep = np.concatenate([keep, np.array([layout.index_of(moved) for moved in layout.standing], dtype=np.int64)])
    centres[keep] = layout.points[keep]
    return centres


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
