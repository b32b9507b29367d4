"""The wall ends and outer corners round which a taut string can bend."""

from typing import NamedTuple

import numpy as np

from converter.engine.freeform.joins import JOIN_CELLS, touching
from converter.engine.freeform.turning import headings_of, vectors_of
from converter.geometry.arrays import Bools, Floats, Ints
from converter.geometry.rays import Blockers
from converter.geometry.segments import norm

CLEARANCE_CELLS = 3 * JOIN_CELLS  # so that a string goes round the whole of an untidy join
RIGHT, LEFT = 1, -1
_SLACK_DEGREES = 1  # for the clearance, which tilts short legs
_STRAIGHT_DEGREES = 1e-7


class Pivots(NamedTuple):
    """Each corner twice: for strings that bend to the RIGHT round it, and to the LEFT.

    A string comes to a pivot's `entry` and goes on from its `exit`. Both are a hair off the walls, each
    on its own side of them, so that a route never has to touch a wall, even to run along it.
    """

    at: Floats
    hand: Ints
    first: Floats  # the heading of a string that arrives along the wall
    sweep: Floats  # the degrees from there to the heading of one that leaves along the wall

    @property
    def entry(self) -> Floats:
        return self._beside(self.first, ahead=1)

    @property
    def exit(self) -> Floats:
        return self._beside(self.first + self.hand * self.sweep, ahead=-1)

    def subset(self, chosen: Ints | Bools) -> "Pivots":
        return Pivots(self.at[chosen], self.hand[chosen], self.first[chosen], self.sweep[chosen])

    def is_tangent(self, pivot: Ints | int, headings: Floats) -> Bools:
        """Whether a string with this heading would have the pivot's walls wholly on its inner side."""
        swept = self._swept(pivot, headings)
        tangent: Bools = (swept >= -_SLACK_DEGREES) & (swept <= self.sweep[pivot] + _SLACK_DEGREES)
        return tangent

    def holds(self, pivot: int, arriving: Floats, leaving: Floats) -> Bools:
        """Whether a string bends towards the walls, so that they keep it taut. Without a heading it may."""
        return ~(self._swept(pivot, leaving) < self._swept(pivot, arriving) - _SLACK_DEGREES)

    def _swept(self, pivot: Ints | int, headings: Floats) -> Floats:
        turned: Floats = (headings - self.first[pivot]) * self.hand[pivot]
        return (turned + 90) % 360 - 90

    def _beside(self, headings: Floats, ahead: int) -> Floats:
        return self.at + CLEARANCE_CELLS * (ahead * vectors_of(headings) + vectors_of(headings - 90 * self.hand))


class _Arms(NamedTuple):
    """The walls that lead away from each corner."""

    corner: Ints
    heading: Floats
    one_way: Bools


def pivots_of(walls: Blockers) -> Pivots:
    ends = walls.segments.reshape(-1, 2)
    corners = ends[np.unique(np.round(ends / JOIN_CELLS), axis=0, return_index=True)[1]]
    arms = _arms(corners, walls)
    # A string may also pass through a one-way wall on its way round the others.
    others = np.isin(arms.corner, arms.corner[arms.one_way]) & ~arms.one_way
    found = [
        _in_wide_gaps(corners, arms.corner[chosen], arms.heading[chosen], hand)
        for chosen in (np.ones_like(others), others)
        for hand in (RIGHT, LEFT)
    ]
    return Pivots(*map(np.concatenate, zip(*found, strict=True)))


def _arms(corners: Floats, walls: Blockers) -> _Arms:
    """A wall that passes through a corner, as at a T-join, gives it two arms."""
    corner, wall = touching(corners, walls.segments, 2 * JOIN_CELLS)
    a, b = walls.segments[wall, :2], walls.segments[wall, 2:]
    corner, one_way = np.tile(corner, 2), np.tile(walls.side_stopped[wall] != 0, 2)
    leads_away = norm(np.vstack([b, a]) - corners[corner]) > 2 * JOIN_CELLS
    headings = headings_of(np.vstack([b - a, a - b]))
    return _Arms(corner[leads_away], headings[leads_away], one_way[leads_away])


def _in_wide_gaps(corners: Floats, corner: Ints, heading: Floats, hand: int) -> Pivots:
    """A pivot wherever more than half a circle lies between one arm and the next."""
    around = (hand * heading) % 360
    order = np.lexsort((around, corner))
    corner, heading, around = corner[order], heading[order], around[order]
    is_last = np.diff(corner, append=-1) != 0
    following = np.where(is_last, around[np.searchsorted(corner, corner)] + 360, np.roll(around, -1))
    sweep = following - around - 180
    wide = sweep > _STRAIGHT_DEGREES
    return Pivots(corners[corner[wide]], np.full(wide.sum(), hand), heading[wide] + 180, sweep[wide])
