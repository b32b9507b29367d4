"""Upright convex bodies whose sides all face along a few axes, as squares and hexes do."""

from typing import NamedTuple

import numpy as np

from converter.geometry import Bools, Floats, Ints, cross, norm
from converter.geometry.rays import TOUCH, Rays, comes_between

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

    def subset(self, chosen: Ints) -> "Prisms":
        corners, middles, radii, spans = (
            rows.take(chosen, axis=0) for rows in (self.corners, self.middles, self.radii, self.spans)
        )
        return Prisms(
            self.axes, corners, middles, radii, self.low.take(chosen, axis=1), self.high.take(chosen, axis=1), spans
        )

    def are_met(self, rays: Rays, prism: Ints, clearance: float) -> Bools:
        """Whether each ray touches its prism, or comes within `clearance` of it."""
        tips, room = np.array([rays.dx, rays.dy]), clearance + TOUCH
        start, along = (self.axes @ rays.eyes.T).take(rays.eye, axis=1), self.axes @ tips + _NEARLY_NOTHING
        to_low = ((self.low - room).take(prism, axis=1) - start) / along
        to_high = ((self.high + room).take(prism, axis=1) - start) / along
        enter = np.minimum(to_low, to_high).max(axis=0, initial=0)
        leave = np.maximum(to_low, to_high).min(axis=0, initial=1)
        meets: Bools = enter <= leave
        if rays.end_heights is not None:
            spans = self.spans.take(prism, axis=0)
            meets &= comes_between(rays.eye_height, rays.end_heights, np.array([enter, leave]), spans)
        if clearance:  # it is rounded at a corner, where the widened bounds meet in a point
            aside = cross(tips.T, self.corners[prism].swapaxes(0, 1) - rays.eyes[rays.eye])
            meets &= np.maximum(aside.min(axis=0), -aside.max(axis=0)) <= clearance * norm(tips.T)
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
