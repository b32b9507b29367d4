"""The cheapest taut strings from one point. What a bend costs depends on the leg before it, so a state is a leg."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from converter.engine.freeform import Pacing, TurningRule, degrees_between, heading_from
from converter.engine.freeform.course import Course, Legs
from converter.geometry import Floats, Ints, norm
from converter.model.cells import Point
from converter.model.scene import Pace
from converter.raster.placement import standing_points

START = -1  # in place of a pivot
_SLACK_IN = 1e-4

_SAME_POINT_CELLS = 0.001


class Arrival(NamedTuple):
    """One way of getting to a point."""

    cost_in: float
    heading: float
    at: Floats
    previous: "Arrival | None" = None
    pivot: int = START  # the one that is there, if any


class StringSearch:
    """Spreads from pivot to pivot, up to `limit_in`."""

    def __init__(self, course: Course, rule: TurningRule, starts: Sequence[Arrival], limit_in: float) -> None:
        """`starts` are all at one point."""
        self.course, self.rule, self.limit_in = course, rule, limit_in + _SLACK_IN
        self._longest = self.limit_in / rule.inches_per_cell
        self._start = starts[0].at
        self._fresh: dict[int, list[Arrival]] = defaultdict(list, {START: list(starts)})
        self._best_by_leg: dict[int, Floats] = {}

    def costs_to(self, goals: Floats) -> Floats:
        """The cheapest cost of each point; infinite past the limit."""
        arrivals_at: dict[int, list[Arrival]] = defaultdict(list)
        for pivot, arrivals in self._spread():
            arrivals_at[pivot] += arrivals
        near = Legs.between(self._start, goals, self._longest).to
        points, best = goals[near], np.full(len(near), np.inf)
        for pivot, arrivals in arrivals_at.items():
            legs, costs, _ = self._last_legs(pivot, arrivals, points, best)
            best[legs.to] = costs
        costs = np.full(len(goals), np.inf)
        costs[near] = best
        return costs

    def arrivals_at(self, goal: Floats, within_in: float) -> list[Arrival]:
        """The cheapest way to a point, and at least those that cost no more than `within_in` over it."""
        found: list[Arrival] = []
        for pivot, arrivals in self._spread(towards=goal):
            legs, costs, source = self._last_legs(pivot, arrivals, goal[None], np.array([np.inf]))
            if len(costs):
                before = arrivals[source[0]]
                heading = before.heading if math.isnan(legs.heading[0]) else float(legs.heading[0])
                found.append(Arrival(float(costs[0]), heading, goal, before))
                self.limit_in = min(self.limit_in, found[-1].cost_in + within_in)
        return found

    def _spread(self, towards: Floats | None = None) -> Iterator[tuple[int, list[Arrival]]]:
        """Pivots with the new ways of reaching them, cheapest first. A pivot may come up again."""
        at = self.course.pivots.at
        ahead_in = np.zeros(len(at)) if towards is None else norm(at - towards) * self.rule.inches_per_cell
        queue = [(0.0, START)]
        while queue and queue[0][0] <= self.limit_in:
            _, pivot = heapq.heappop(queue)
            if arrivals := self._fresh.pop(pivot, None):
                yield pivot, arrivals
                for reached, arrival in self._onward(pivot, arrivals):
                    self._fresh[reached].append(arrival)
                    heapq.heappush(queue, (arrival.cost_in + ahead_in[reached], reached))

    def _onward(self, pivot: int, arrivals: Sequence[Arrival]) -> Iterator[tuple[int, Arrival]]:
        """The legs to other pivots that these arrivals make cheaper."""
        course = self.course
        if pivot == START:
            legs = course.legs_from_point(self._start, self._longest)
        else:
            legs = course.legs_from_pivot(pivot, self._longest)
        costs, source = self._price(pivot, arrivals, legs)
        best = self._best_by_leg.setdefault(pivot, np.full(len(costs), np.inf))
        for leg in np.flatnonzero((costs < best - 1e-9) & (costs <= self.limit_in)).tolist():
            best[leg], reached, before = costs[leg], int(legs.to[leg]), arrivals[source[leg]]
            # A figure that stands on a wall's end may go round it, but must first turn from its facing.
            heading = before.heading if math.isnan(legs.heading[leg]) else float(legs.heading[leg])
            yield reached, Arrival(float(costs[leg]), heading, course.pivots.at[reached], before, reached)

    def _last_legs(
        self, pivot: int, arrivals: Sequence[Arrival], goals: Floats, best: Floats
    ) -> tuple[Legs, Floats, Ints]:
        """The open legs to goals that beat their `best`, with their costs and the arrivals that they follow."""
        left_in = self.limit_in - min(arrival.cost_in for arrival in arrivals)
        legs = Legs.between(arrivals[0].at, goals, left_in / self.rule.inches_per_cell)
        if pivot != START:
            legs = legs.subset(self.course.pivots.is_tangent(pivot, legs.heading) | np.isnan(legs.heading))
        costs, source = self._price(pivot, arrivals, legs)
        kept = np.flatnonzero((costs < best[legs.to]) & (costs <= self.limit_in))
        start = self._start if pivot == START else self.course.exits[pivot]
        kept = kept[self.course.is_open(start, goals[legs.to[kept]])]
        return legs.subset(kept), costs[kept], source[kept]

    def _price(self, pivot: int, arrivals: Sequence[Arrival], legs: Legs) -> tuple[Floats, Ints]:
        """The least that has been spent at the end of each leg, and after which of the arrivals."""
        spent_in, heading = np.array([(one.cost_in, one.heading) for one in arrivals]).T[..., None]
        costs = spent_in + self.rule.cost_in(degrees_between(heading, legs.heading))
        if pivot != START and not self.course.is_at_pivot(self._start, pivot):
            costs[~self.course.pivots.holds(pivot, heading, legs.heading)] = np.inf
        return costs.min(axis=0) + legs.length * self.rule.inches_per_cell, costs.argmin(axis=0)


class Route(NamedTuple):
    points: tuple[Point, ...]  # in cells, from where the figure stands
    length_in: float
    turning_in: float  # the turn from its facing included
    pacing: Pacing

    @property
    def cost_in(self) -> float:
        return self.length_in + self.turning_in

    def turns(self, pace: Pace) -> int:
        return len(self.pacing.turn_ends(self.cost_in, pace))


def cheapest_route(
    course: Course, rule: TurningRule, stops: Sequence[Point], facing: float | None, pacing: Pacing
) -> Route | None:
    """The route from the first of `stops` through the others in order, or None if walls are in the way."""
    if not (way := _cheapest_way(course, rule, stops, facing)):
        return None
    points = [(float(arrival.at[0]), float(arrival.at[1])) for arrival in way]
    length_in = float(norm(np.diff(points, axis=0)).sum()) * rule.inches_per_cell
    turning_in = max(way[-1].cost_in - length_in, 0)
    return Route(_without_nudges(points), round(length_in, 4), round(turning_in, 4), pacing)


def bends_between(
    course: Course, rule: TurningRule, start: Point, facing: float | None, goal: Point
) -> list[int] | None:
    """The pivots of the cheapest route, or None if there is none."""
    way = _cheapest_way(course, rule, [start, goal], facing)
    return [arrival.pivot for arrival in way if arrival.pivot != START] if way else None


def _cheapest_way(course: Course, rule: TurningRule, stops: Sequence[Point], facing: float | None) -> list[Arrival]:
    spots = standing_points(stops, course.rim)
    if course.are_walled_apart(spots):
        return []
    first, *others = spots
    arrivals = [Arrival(0, heading_from(facing), first)]
    for number, stop in enumerate(others, 1):
        # A dearer way to a stop may be the better one, by as much as turning about there would cost.
        within_in = 0 if number == len(others) else 2 * rule.right_angle_inches
        arrivals = StringSearch(course, rule, arrivals, math.inf).arrivals_at(stop, within_in)
        if not arrivals:
            return []
    way = [min(arrivals, key=lambda arrival: arrival.cost_in)]
    while previous := way[-1].previous:
        way.append(previous)
    return way[::-1]


def _without_nudges(points: Sequence[Point]) -> tuple[Point, ...]:
    kept: list[Point] = []
    for x, y in points:
        if not kept or math.dist(kept[-1], (x, y)) > _SAME_POINT_CELLS:
            kept.append((round(x, 4), round(y, 4)))
    return tuple(kept)
