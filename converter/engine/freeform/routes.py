"""The cheapest taut strings from one point. What a bend costs depends on the leg before it, so a state is a leg."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from converter.engine.columns import concatenated
from converter.engine.freeform import NO_HEADING, TurningRule, degrees_between, heading_from
from converter.engine.freeform.course import NO_LENGTH_CELLS, START, Course, Legs
from converter.geometry import Bools, Floats, Ints, headings_of, least_of_each, norm, runs_in_batches
from converter.model.cells import Point
from converter.raster.placement import standing_points

_SLACK_IN = 1e-4
_SAME_COST_IN = 1e-9
_STRIDE_IN = 4  # ways that cost up to this much more than the cheapest go on together with it
_PAIRS_AT_ONCE = 100_000


class Arrival(NamedTuple):
    """One way of getting to a point."""

    cost_in: float
    heading: float
    points: tuple[Floats, ...]  # from the first stop to that one
    pivots: tuple[int, ...] = (START,)  # that it bends round at each point; START at a stop


class Goal(NamedTuple):
    """Where a route may end: at any of `points`."""

    points: Floats
    # A figure's centre, where they lie round one. Of two ways, the one that would have to turn to it is the worse.
    facing: Floats | None = None
    tolls_in: Floats | None = None  # for ending at each


class _Ways(NamedTuple):
    """Many ways of getting to pivots, or to goals."""

    to: Ints
    cost_in: Floats
    heading: Floats
    trail: Ints  # the last of the search's taken ways that each has followed

    def subset(self, chosen: Ints | Bools) -> "_Ways":
        return _Ways(self.to[chosen], self.cost_in[chosen], self.heading[chosen], self.trail[chosen])


class StringSearch:
    """Spreads from pivot to pivot, up to `limit_in`."""

    def __init__(self, course: Course, rule: TurningRule, starts: Sequence[Arrival], limit_in: float) -> None:
        """`starts` are all at one point."""
        self.course, self.rule, self.limit_in = course, rule, limit_in + _SLACK_IN
        self._starts, self._start = starts, starts[0].points[-1]
        # A figure that stands on a wall's end may go round it, but must first turn from its facing.
        self._is_at_start = np.append(norm(course.pivots.at - self._start) < NO_LENGTH_CELLS, True)
        cost_in, heading = np.array([start[:2] for start in starts], dtype=float).T
        self._first = _Ways(np.full(len(starts), START), cost_in, heading, np.arange(len(starts)))
        self._taken = [self._first]  # the ways that it has gone on from
        self._best_by_leg = np.empty(0)

    def costs_to(self, goals: Floats) -> Floats:
        """The cheapest cost of each point from the one start; infinite past the limit."""
        offsets, costs = goals - self._start, np.full(len(goals), np.inf)
        least_in = norm(offsets) * self.rule.inches_per_cell
        if not self.rule.whole_right_angles:  # then bends never turn less than a straight leg does
            turns_in = self.rule.cost_in(degrees_between(self._first.heading[0], headings_of(offsets)))
            least_in += turns_in * (norm(offsets) >= NO_LENGTH_CELLS)
        if not len(near := np.flatnonzero(least_in <= self.limit_in)):
            return costs
        straight = self._straight_to(goals[near])
        costs[near[straight.to]] = straight.cost_in
        doubtful = near[costs[near] > least_in[near] + _SAME_COST_IN]  # a way with bends may be cheaper
        best = costs[doubtful]
        for ends in self._last_legs(self._to_pivots, goals[doubtful], best) if len(doubtful) else ():
            np.minimum.at(best, ends.to, ends.cost_in)
        costs[doubtful] = best
        return costs

    def cheapest_to_each(self, goals: Floats) -> dict[int, Arrival]:
        """The cheapest way to each point that is within the limit, by the point's index."""
        later = self._last_legs(self._to_pivots, goals, np.full(len(goals), np.inf))
        ends = concatenated([self._straight_to(goals), *later])
        ends = ends.subset(least_of_each(ends.to, ends.cost_in)) if len(ends.to) else ends
        return dict(zip(ends.to.tolist(), self._arrivals(ends, goals), strict=True))

    def arrivals_at(self, goal: Goal, within_in: float) -> list[Arrival]:
        """The best way to a goal, and others that cost no more than `within_in` over it. The best is first."""
        found, points, endless = [], goal.points, np.full(len(goal.points), np.inf)
        later = (self._last_legs(ways, points, endless) for ways in self._spread(towards=points))
        for ends in chain([self._straight_to(points)], chain.from_iterable(later)):
            found.append(ends._replace(cost_in=ends.cost_in + self._ending(goal, ends)))
            self.limit_in = min(self.limit_in, found[-1].cost_in.min(initial=np.inf) + within_in)
        ends = concatenated(found)
        ends = ends.subset(np.argsort(ends.cost_in, kind="stable"))
        return self._arrivals(ends.subset(ends.cost_in <= self.limit_in + _SAME_COST_IN), points)

    @cached_property
    def _to_pivots(self) -> _Ways:
        return concatenated([self._first.subset(self._first.to != START), *self._spread()])

    def _ending(self, goal: Goal, ends: _Ways) -> Floats:
        costs_in = np.zeros(len(ends.to)) if goal.tolls_in is None else goal.tolls_in[ends.to]
        if goal.facing is None:
            return costs_in
        degrees = degrees_between(ends.heading, headings_of(goal.facing - goal.points[ends.to]))
        return costs_in + self.rule.cost_in(degrees)

    def _arrivals(self, ends: _Ways, goals: Floats) -> list[Arrival]:
        taken, arrivals = concatenated(self._taken), []
        for goal, cost_in, heading, way in zip(*(column.tolist() for column in ends), strict=True):
            pivots: list[int] = []
            while taken.to[way] != START:
                pivots.insert(0, int(taken.to[way]))
                way = taken.trail[way]
            start = self._starts[way]
            points = *start.points, *self.course.pivots.at[pivots], goals[goal]
            arrivals.append(Arrival(cost_in, heading, points, (*start.pivots, *pivots, START)))
        return arrivals

    def _cells_left(self, spent_in: Floats | float) -> Floats:
        return np.subtract(self.limit_in, spent_in) / self.rule.inches_per_cell

    def _straight_to(self, goals: Floats) -> _Ways:
        legs = Legs.from_start(self._start, goals, self._cells_left(0))
        ways = self._along(self._first, self.course.open_among(legs, self._start, goals[legs.to]))
        return ways.subset(ways.cost_in <= self.limit_in)

    def _spread(self, towards: Floats | None = None) -> Iterator[_Ways]:
        """The new ways of reaching pivots, in rounds, roughly the cheapest first. A pivot may come up again."""
        at, taken = self.course.pivots.at, len(self._starts)
        self._taken, self._best_by_leg = [self._first], np.empty(0)  # an earlier spread may have been stopped
        ahead_in = np.zeros(len(at))
        if towards is not None:
            middle = towards.mean(axis=0)
            ahead_in = np.maximum(norm(at - middle) - norm(towards - middle).max(), 0) * self.rule.inches_per_cell
        waiting = self._along(self._first, self.course.legs_from_point(self._start, self._cells_left(0)))
        while len(waiting.to) and (estimates_in := waiting.cost_in + ahead_in[waiting.to]).min() <= self.limit_in:
            is_due = estimates_in <= min(estimates_in.min() + _STRIDE_IN, self.limit_in)
            due = waiting.subset(is_due)
            self._taken.append(due)
            ways = due._replace(trail=taken + np.arange(len(due.to)))
            taken += len(due.to)
            yield ways
            waiting = concatenated([waiting.subset(~is_due), *self._onward(ways)])

    def _onward(self, ways: _Ways) -> Iterator[_Ways]:
        """The legs to other pivots that these ways make cheaper."""
        batches, legs = self.course.legs_from_pivots(ways.to, self._cells_left(ways.cost_in)), self.course.legs
        best = self._best_by_leg = np.append(self._best_by_leg, np.full(len(legs.to) - len(self._best_by_leg), np.inf))
        for leg, way in batches:
            least_in = ways.cost_in[way] + legs.length[leg] * self.rule.inches_per_cell + legs.toll_in[leg]
            hopeful = np.flatnonzero(least_in < np.minimum(best[leg], self.limit_in))
            leg, way = leg[hopeful], way[hopeful]
            costs = self._price(ways, way, legs, leg)
            better = np.flatnonzero((costs < best[leg] - _SAME_COST_IN) & (costs <= self.limit_in))
            better = better[least_of_each(leg[better], costs[better])]
            leg, way, costs = leg[better], way[better], costs[better]
            best[leg] = costs
            yield _Ways(legs.to[leg], costs, legs.heading[leg], ways.trail[way])

    def _last_legs(self, ways: _Ways, goals: Floats, best: Floats) -> Iterator[_Ways]:
        """The open legs to goals that may beat their `best`, which can be lowered meanwhile. Cheap ones come first."""
        if not len(ways.to):
            return
        course, ways = self.course, ways.subset(np.argsort(ways.to, kind="stable"))
        cheapest = ways.subset(least_of_each(ways.to, ways.cost_in))
        pivots = course.pivots.after(ways.to, np.where(self._is_at_start[ways.to], NO_HEADING, ways.heading))
        order, batch = np.argsort(cheapest.cost_in), _PAIRS_AT_ONCE // (len(goals) + 1) + 1
        for first in range(0, len(order), batch):
            some = cheapest.subset(order[first : first + batch])
            most_in, spent_in = np.minimum(best, self.limit_in), some.cost_in[:, None]
            longest = np.subtract(most_in, spent_in, dtype=np.float32) / self.rule.inches_per_cell
            legs = pivots.legs_to(goals, pivots.pairs_with(goals, some.to, longest))
            ends = self._along(ways, course.open_among(legs, course.exits[legs.source], goals[legs.to]))
            yield ends.subset(ends.cost_in <= self.limit_in)

    def _along(self, ways: _Ways, legs: Legs) -> _Ways:
        """For each leg the cheapest way to its end, after one of these, which are in order of their pivots."""
        first, last = np.searchsorted(ways.to, [legs.source, legs.source + 1])
        cost_in, before = np.empty(len(first)), np.empty_like(first)
        for way, leg in runs_in_batches(first, last - first):
            costs = self._price(ways, way, legs, leg)
            least = least_of_each(leg, costs)
            cost_in[leg[least]], before[leg[least]] = costs[least], way[least]
        heading = np.where(np.isnan(legs.heading), ways.heading[before], legs.heading)
        return _Ways(legs.to, cost_in, heading, ways.trail[before])

    def _price(self, ways: _Ways, way: Ints, legs: Legs, leg: Ints) -> Floats:
        """What has been spent at the end of each of these legs, after the matching way."""
        pivot, arriving, leaving = ways.to[way], ways.heading[way], legs.heading[leg]
        costs = ways.cost_in[way] + self.rule.cost_in(degrees_between(arriving, leaving))
        held = np.flatnonzero(~self._is_at_start[pivot])
        costs[held[~self.course.pivots.holds(pivot[held], arriving[held], leaving[held])]] = np.inf
        return costs + legs.length[leg] * self.rule.inches_per_cell + legs.toll_in[leg]


def bends_between(
    course: Course, rule: TurningRule, start: Point, facing: float | None, goal: Point
) -> list[int] | None:
    """The pivots of the cheapest route, or None if there is none."""
    first, last = standing_points([start, goal], course.rim)
    way = cheapest_way(course, rule, Arrival(0, heading_from(facing), (first,)), [Goal(last[None])])
    return list(way.pivots[1:-1]) if way else None


def cheapest_way(course: Course, rule: TurningRule, start: Arrival, stops: Sequence[Goal]) -> Arrival | None:
    """By each of `stops` in order, however long it is."""
    if not all(course.in_room_of(start.points[0], stop.points).any() for stop in stops):
        return None
    arrivals = [start]
    for number, stop in enumerate(stops, 1):
        # A dearer way to a stop may be the better one, by as much as turning about there would cost.
        within_in = 0 if number == len(stops) else 2 * rule.right_angle_inches
        arrivals = StringSearch(course, rule, arrivals, math.inf).arrivals_at(stop, within_in)
        if not arrivals:
            return None
    return arrivals[0]
