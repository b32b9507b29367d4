"""Headings, and what it costs to change them."""

import math
from typing import NamedTuple

import numpy as np

from converter.geometry.arrays import Floats

NO_HEADING = math.nan  # of a figure without a facing, which sets off in any direction for nothing

# A right angle between nudged points may come out a twentieth of a degree short.
_RIGHT_ANGLE_SLACK = 0.0005


class TurningRule(NamedTuple):
    inches_per_cell: float
    right_angle_inches: float
    whole_right_angles: bool

    def cost_in(self, degrees: Floats) -> Floats:
        """The cost of turning through each of these angles."""
        right_angles = degrees / 90
        if self.whole_right_angles:
            right_angles = np.floor(right_angles + _RIGHT_ANGLE_SLACK)
        return right_angles * self.right_angle_inches


def heading_from(facing: float | None) -> float:
    return NO_HEADING if facing is None else facing


def headings_of(vectors: Floats) -> Floats:
    """Degrees clockwise from north."""
    headings: Floats = np.degrees(np.arctan2(vectors[..., 0], -vectors[..., 1]))
    return headings


def vectors_of(headings: Floats) -> Floats:
    """The unit vectors that point this way."""
    radians = np.radians(headings)
    return np.stack([np.sin(radians), -np.cos(radians)], axis=-1)


def degrees_between(first: Floats | float, second: Floats | float) -> Floats:
    """The smaller angle between headings; 0 where either is `NO_HEADING`."""
    degrees = np.abs((np.subtract(second, first) + 180) % 360 - 180)
    return np.where(np.isnan(degrees), 0, degrees)
