"""The price of a drawn line in Cyno's inches of 10 ft: its length, plus its turning."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from converter.engine.freeform.turning import TurningRule, degrees_between, heading_from, headings_of
from converter.geometry.arrays import Floats
from converter.geometry.segments import norm
from converter.model.scene import Waypoint

_GENTLE_BEND_DEGREES = 45
_SLACK = 1e-6


class LinePrice(NamedTuple):
    legs_in: Floats
    bends_in: Floats  # the turn before each leg, and then the one at the end

    @property
    def length_in(self) -> float:
        return float(self.legs_in.sum())

    @property
    def turning_in(self) -> float:
        return float(self.bends_in.sum())

    def place_after(self, spent_in: float) -> tuple[int, float]:
        """The leg that a figure is on after spending this much, and how far along it."""
        leg_ends_in = np.cumsum(self.bends_in[:-1] + self.legs_in)
        leg = int(np.searchsorted(leg_ends_in, spent_in - _SLACK))
        if leg == len(self.legs_in):
            return leg - 1, 1
        return leg, float(np.clip(1 - (leg_ends_in[leg] - spent_in) / self.legs_in[leg], 0, 1))


def price_line(line: Sequence[Waypoint], facing: float | None, face: float | None, rule: TurningRule) -> LinePrice:
    """A gentle bend in a curve, or at its end, is let off the length of its shorter leg."""
    legs = np.diff([waypoint.at for waypoint in line], axis=0)
    legs_in = norm(legs) * rule.inches_per_cell
    headings = np.array([heading_from(facing), *headings_of(legs), heading_from(face)])
    degrees = degrees_between(headings[:-1], headings[1:])
    # The facings at the two ends count as straight legs of no length.
    lengths_in, curved = np.pad(legs_in, 1), np.array([False, *(waypoint.curve > 0 for waypoint in line[1:]), False])
    is_gentle = (curved[:-1] | curved[1:]) & (degrees <= _GENTLE_BEND_DEGREES + _SLACK)
    relief_in = np.minimum(lengths_in[:-1], lengths_in[1:]) * is_gentle
    return LinePrice(legs_in, np.maximum(rule.cost_in(degrees) - relief_in, 0))
