"""The price of a drawn line in Cyno's inches of 10 ft: its length, plus its turning."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from converter import limits
from converter.model.cells import Point
from converter.model.scene import Pace, Waypoint

_GENTLE_BEND_DEGREES = 45
_SLACK = 1e-6


class TurningRule(NamedTuple):
    inches_per_cell: float
    right_angle_inches: float
    whole_right_angles: bool

    def cost_in(self, heading: float | None, new_heading: float | None, relief_in: float = 0) -> float:
        """The cost of turning. A gentle bend in a curve is let off `relief_in`, its shorter leg."""
        if heading is None or new_heading is None:
            return 0
        degrees = abs((new_heading - heading + 180) % 360 - 180)
        right_angles = math.floor(degrees / 90 + _SLACK) if self.whole_right_angles else degrees / 90
        relief_in = relief_in if degrees <= _GENTLE_BEND_DEGREES + _SLACK else 0
        return max(right_angles * self.right_angle_inches - relief_in, 0)


class LinePrice(NamedTuple):
    length_in: float
    turning_in: float
    leg_starts_in: list[float]  # what has been spent when each leg is begun, its turn included
    leg_ends_in: list[float]

    @property
    def cost_in(self) -> float:
        return self.length_in + self.turning_in

    def place_after(self, spent_in: float) -> tuple[int, float]:
        """The leg that a figure is on after spending this much, and how far along it."""
        leg = bisect_left(self.leg_ends_in, spent_in - _SLACK)
        if leg == len(self.leg_ends_in):
            return leg - 1, 1
        start, end = self.leg_starts_in[leg], self.leg_ends_in[leg]
        return leg, min(max((spent_in - start) / (end - start), 0), 1) if end > start else 1


def heading_of(start: Point, end: Point) -> float:
    """Degrees clockwise from north."""
    return math.degrees(math.atan2(end[0] - start[0], start[1] - end[1])) % 360


def price_line(line: Sequence[Waypoint], facing: float | None, face: float | None, rule: TurningRule) -> LinePrice:
    length_in = turning_in = previous_leg_in = 0.0
    starts, ends = [], []
    heading = facing
    for start, end in pairwise(line):
        leg_in = math.dist(start.at, end.at) * rule.inches_per_cell
        relief_in = min(previous_leg_in, leg_in) if start.curve or end.curve else 0
        turning_in += rule.cost_in(heading, heading := heading_of(start.at, end.at), relief_in)
        starts.append(length_in + turning_in)
        length_in, previous_leg_in = length_in + leg_in, leg_in
        ends.append(length_in + turning_in)
    return LinePrice(length_in, turning_in + rule.cost_in(heading, face), starts, ends)


def turn_ends(cost_in: float, pace: Pace, speed_in: float, endurance_turns: float) -> list[float]:
    """What has been spent at the end of each turn. A runner walks once its endurance is used up."""
    ends: list[float] = []
    spent_in = 0.0
    while spent_in < cost_in - _SLACK:
        spent_in += speed_in if pace == "run" and len(ends) < endurance_turns else speed_in / 2
        ends.append(min(spent_in, cost_in))
        limits.enforce(len(ends), limits.MOVE_TURNS, "or more turns in one move", "check the figure's speed")
    return ends
