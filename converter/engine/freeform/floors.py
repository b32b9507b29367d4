"""Taut strings through a building: one on each floor, from stairs to stairs.

A figure takes each flight by the cell that it comes to soonest, and leaves it facing any way.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from converter.engine.battle import Creature
from converter.engine.freeform.pricing import Route
from converter.engine.freeform.runner import Runner
from converter.engine.game_rules import GameRules
from converter.engine.stairs import Flight
from converter.geometry import Floats, least_of_each
from converter.model.cells import Point

Runners = Callable[[str, Floats | None, float], Runner]  # on a floor, from a point, with so many inches spent


class FloorRoute(NamedTuple):
    floor: str
    route: Route
    flight: Flight | None = None  # that it takes at its end


class Departure(NamedTuple):
    """Where a figure sets off on a floor."""

    floor: str
    runner: Runner
    spent_in: float = 0
    at: Floats | None = None  # None where it stands
    came_by: tuple[Departure, Point, Flight] | None = None  # with the point where it took that flight

    def legs_to(self, goal: Point | Creature, flight: Flight | None = None) -> list[FloorRoute] | None:
        route = self.runner.route(goal)
        before = self.came_by[0].legs_to(*self.came_by[1:]) if self.came_by else []
        return None if route is None or before is None else [*before, FloorRoute(self.floor, route, flight)]


def departures(
    game: GameRules,
    creature: Creature,
    runners: Runners,
    flights: Callable[[GameRules], list[Flight]],
    first: Departure,
    limit_in: float,
) -> Iterator[Departure]:
    """The first, and then the far end of each flight that it gets to within the limit, from the cheapest."""
    games, order, settled = game.floors, count(), set[tuple[int, int]]()
    waiting: list[tuple[float, int, tuple[int, int], Floats, tuple[Departure, Point, Flight]]] = []
    departure = first
    while True:
        yield departure
        for flight in flights(games[departure.floor]):
            other, left_in = games[flight.floor], limit_in - departure.spent_in - flight.price
            if departure.came_by and _leads_back(flight, departure.came_by[0].floor, departure.came_by[2]):
                continue
            costs = departure.runner.costs_within(flight.here, left_in, limit_in - departure.spent_in)
            if not np.isfinite(costs).any():
                continue
            mover = other.mover(other.battle.arrived(creature))
            costs[mover.barred[flight.there]] = math.inf
            rooms = mover.connected_parts()[0][flight.there]  # a wall may run through its far end
            for way in (way for way in least_of_each(rooms, costs).tolist() if math.isfinite(costs[way])):
                (x, y), end = departure.runner.middles(flight.here[[way]])[0], flight.there[[way]]
                at = runners(flight.floor, None, 0).middles(end)[0]
                spent_in = departure.spent_in + costs[way] + flight.price
                heapq.heappush(
                    waiting, (spent_in, next(order), (id(flight), rooms[way]), at, (departure, (x, y), flight))
                )
        while waiting and waiting[0][2] in settled:
            heapq.heappop(waiting)
        if not waiting:
            return
        spent_in, _, key, at, came_by = heapq.heappop(waiting)
        settled.add(key)
        departure = Departure(came_by[2].floor, runners(came_by[2].floor, at, spent_in), spent_in, at, came_by)


def _leads_back(flight: Flight, floor: str, taken: Flight) -> bool:
    """To the one cell from which it has just come."""
    return flight.floor == floor and len(taken.here) == 1 and np.array_equal(flight.there, taken.here)


def cheapest_legs(starts: Iterator[Departure], floor: str, goal: Point | Creature) -> list[FloorRoute] | None:
    best, least_in = None, math.inf
    for departure in starts:
        if departure.spent_in >= least_in:
            break
        if (
            departure.floor == floor
            and (legs := departure.legs_to(goal))
            and (cost_in := joined(legs).cost_in) < least_in
        ):
            best, least_in = legs, cost_in
    return best


def joined(legs: Sequence[FloorRoute]) -> Route:
    """As one route, in which stairs count as climbing."""
    whole = legs[0].route._replace(points=(), length_in=0, turning_in=0, climbing_in=0, vaults=(), openings=())
    for _, route, flight in legs:
        whole = Route(
            whole.points + route.points,
            whole.length_in + route.length_in,
            whole.turning_in + route.turning_in,
            whole.climbing_in + route.climbing_in + (flight.price if flight else 0),
            whole.vaults + route.vaults,
            whole.openings + route.after(whole.cost_in).openings,
            whole.timing,
        )
    return whole
