"""One route: the cheapest taut string to a point, by way of any others."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from converter.engine.freeform.course import Course
from converter.engine.freeform.joins import standing_points
from converter.engine.freeform.pacing import Legwork
from converter.engine.freeform.search import Arrival, Search
from converter.engine.freeform.turning import TurningRule, heading_from
from converter.geometry.segments import norm
from converter.model.cells import Point
from converter.model.scene import Pace

_SAME_POINT_CELLS = 0.001


class Route(NamedTuple):
    points: tuple[Point, ...]  # in cells, from where the figure stands
    length_in: float
    turning_in: float  # the turn from its facing included
    legwork: Legwork

    @property
    def cost_in(self) -> float:
        return self.length_in + self.turning_in

    def turns(self, pace: Pace) -> int:
        return len(self.legwork.turn_ends(self.cost_in, pace))


def cheapest_route(
    course: Course, rule: TurningRule, stops: Sequence[Point], facing: float | None, legwork: Legwork
) -> Route | None:
    """The route from the first of `stops` through the others in order, or None if walls are in the way."""
    spots = standing_points(stops, course.rim)
    if course.are_walled_apart(spots):
        return None
    first, *others = spots
    arrivals = [Arrival(0, heading_from(facing), first)]
    for number, stop in enumerate(others, 1):
        # A dearer way to a stop may be the better one, by as much as turning about there would cost.
        within_in = 0 if number == len(others) else 2 * rule.right_angle_inches
        arrivals = Search(course, rule, arrivals, math.inf).arrivals_at(stop, within_in)
        if not arrivals:
            return None
    last = min(arrivals, key=lambda arrival: arrival.cost_in)
    points = _points_to(last)
    length_in = float(norm(np.diff(points, axis=0)).sum()) * rule.inches_per_cell
    turning_in = max(last.cost_in - length_in, 0)
    return Route(_without_nudges(points), round(length_in, 4), round(turning_in, 4), legwork)


def _points_to(last: Arrival) -> list[Point]:
    points: list[Point] = []
    arrival: Arrival | None = last
    while arrival:
        points.append((float(arrival.at[0]), float(arrival.at[1])))
        arrival = arrival.previous
    return points[::-1]


def _without_nudges(points: Sequence[Point]) -> tuple[Point, ...]:
    kept: list[Point] = []
    for x, y in points:
        if not kept or math.dist(kept[-1], (x, y)) > _SAME_POINT_CELLS:
            kept.append((round(x, 4), round(y, 4)))
    return tuple(kept)
