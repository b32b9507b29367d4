"""Upright convex bodies whose sides all face along a few axes, as squares and hexes do."""

from typing import NamedTuple

import numpy as np

from converter.geometry import Bools, Floats, Ints, cross, norm
from converter.geometry.rays import TOUCH, comes_between

_NEARLY_NOTHING = 1e-200


class Prisms(NamedTuple):
    """Each is what lies between a `low` and a `high` bound on every axis, from its bottom to its top."""

    axes: Floats  # rows of unit vectors
    corners: Floats  # by [prism, corner]
    middles: Floats
    radii: Floats  # of the circles round them
    low: Floats  # by [axis, prism]
    high: Floats
    spans: Floats  # rows of [bottom, top]

    @classmethod
    def of(cls, axes: Floats, corners: Floats, spans: Floats) -> "Prisms":
        middles, bounds = corners.mean(axis=1), (corners @ axes.T).T
        radii = norm(corners - middles[:, None]).max(axis=1)
        return cls(axes, corners, middles, radii, bounds.min(axis=1), bounds.max(axis=1), spans)

    def are_met(
        self, starts: Floats, along: Floats, prism: Ints, heights: tuple[float, Floats] | None, clearance: float
    ) -> Bools:
        """Whether each copy of each line touches that line's prism, or comes within `clearance` of it.

        `starts` and `along` are by `[copy, line]`. `heights` are those of the start, and of each line's end.
        """
        room, shape = clearance + TOUCH, (len(self.axes), *starts.shape[:2])
        start, change = ((self.axes @ points.reshape(-1, 2).T).reshape(shape) for points in (starts, along))
        change += _NEARLY_NOTHING
        to_low = ((self.low - room).take(prism, axis=1)[:, None] - start) / change
        to_high = ((self.high + room).take(prism, axis=1)[:, None] - start) / change
        enter = np.minimum(to_low, to_high).max(axis=0, initial=0)
        leave = np.maximum(to_low, to_high).min(axis=0, initial=1)
        meets: Bools = enter <= leave
        if heights:
            meets &= comes_between(*heights, np.array([enter, leave]), self.spans.take(prism, axis=0))
        if clearance:  # it is rounded at a corner, where the widened bounds meet in a point
            aside = cross(along, self.corners[prism].swapaxes(0, 1)[:, None] - starts)
            meets &= np.maximum(aside.min(axis=0), -aside.max(axis=0)) <= clearance * norm(along)
        return meets


def drawn_in(corners: Floats, owners: Ints, inset: float) -> Floats:
    """Convex parts, by `[part, corner]`, with each side moved in that is not shared by two parts of one owner."""
    onward = np.roll(corners, -1, axis=1) - corners
    x, y = (2 * corners + onward).round(6).reshape(-1, 2).T
    sides = np.array([x, y, owners.repeat(corners.shape[1])])
    order = np.lexsort(sides)
    is_shared = ~np.diff(sides[:, order]).any(axis=0)
    insets = np.full((*corners.shape[:2], 1), inset)
    insets.flat[order[:-1][is_shared]] = insets.flat[order[1:][is_shared]] = 0
    onward /= norm(onward)[..., None]
    backward = -np.roll(onward, 1, axis=1)
    # Moving one side in slides its corner along the other side.
    slide = backward * insets + onward * np.roll(insets, 1, axis=1)
    return np.asarray(corners + slide / np.abs(cross(onward, backward))[..., None])
