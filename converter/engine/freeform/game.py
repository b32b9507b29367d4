"""A game whose figures move by taut string: their reach, their ways and their clear shots, on any floor."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from converter.engine.battle import Creature, Probe
from converter.engine.fares import Fare
from converter.engine.freeform import Pacing
from converter.engine.freeform.bases import Bases
from converter.engine.freeform.floors import Departure, FloorRoute, cheapest_legs, departures, joined
from converter.engine.freeform.pricing import Route
from converter.engine.freeform.runner import Runner
from converter.engine.game import Game, door_details
from converter.engine.game_rules import Details, GameRules, time_details
from converter.engine.jumps import jumps_from
from converter.engine.perceiving import may_aim_from
from converter.engine.stairs import Flight, Latch, by_kind, flights_from, merged_by_floor
from converter.engine.travelling import Stops
from converter.geometry import Bools, Floats, Ints, least_of_each
from converter.model.cells import Cell, Point
from converter.model.notices import Notice
from converter.model.rules import DoorCost, RuleSet
from converter.model.words import plain
from converter.raster.ground import NUDGE
from converter.raster.hurdles import Opens, with_doors_opened

_SEARCHED_TURNS = (1, 4, 16)  # how far to look for a clear shot, in ever wider searches


class FreeformGame(Game):
    moves_on_the_grid = False
    _last_move: tuple[Creature, list[Departure]] | None = None

    @cached_property
    def _bases(self) -> Bases:
        return Bases(self.battle)

    def reaches(self, creature: Creature) -> dict[str, Stops]:
        found: dict[str, Stops] = {}
        for departure in self._in_one_move(creature):
            places, costs = departure.runner.one_move()
            if departure.floor in found:
                known_places, known_costs = found[departure.floor]
                places, costs = np.append(known_places, places), np.append(known_costs, costs)
                best = least_of_each(places, costs) if len(places) else places
                places, costs = places[best], costs[best]
            found[departure.floor] = places, costs
        return found

    def reachable(self, creature: Creature, reaches: Mapping[str, Stops]) -> Bools:
        """Those whose bases one move gets it to."""
        return np.asarray(np.any([departure.runner.reachable() for departure in self._in_one_move(creature)], axis=0))

    def whole_turns(self, creature: Creature) -> dict[str, Ints]:
        found: dict[str, Ints] = {}
        for departure in self._departures(creature, "unlatched", self.runner(creature).turn_in):
            known = found.get(departure.floor, np.zeros(0, dtype=int))
            found[departure.floor] = np.union1d(known, departure.runner.whole_turn())
        return found

    def runner(
        self, creature: Creature, opens: Opens = "unlatched", at: Floats | None = None, spent_in: float = 0
    ) -> Runner:
        opened, arrived = with_doors_opened(self.battle.layout, opens), self.battle.arrived(creature)
        return Runner(self._bases, arrived, self.allowance(creature), opened, at, spent_in)

    def way_to(self, viewer: Creature, other: Creature, through: Sequence[Probe]) -> Details | None:
        if not (legs := self._legs(viewer, other, through, "unlatched")):
            return None
        last = self.floors[other.floor]
        rise = 0 if other.synthetic else int(last.runner(viewer).rises[other.index]) * self.battle.units_per_cell
        return self._way(viewer, legs) | ({"flight": plain(rise)} if rise else {})

    def way_to_clear_shot(self, viewer: Creature, other: Creature) -> Details | None:
        """The game has no weapons, so any distance is in range."""
        shots: list[tuple[Cell, list[FloorRoute]]] = []
        for departure in self._departures(viewer, "unlatched", _SEARCHED_TURNS[-1] * self.allowance(viewer)):
            if any(joined(legs).cost_in <= departure.spent_in for _, legs in shots):
                break
            shots += self.floors[departure.floor]._shots_from(departure, viewer, other)
        if not shots:
            return None
        cell, legs = min(shots, key=lambda shot: self.runner(viewer).time_of(joined(shot[1])))
        return {"cell": cell} | self._way(viewer, legs)

    def latches(self, viewer: Creature, other: Creature, through: Sequence[Probe]) -> list[Latch]:
        if self._is_on_its_floor(other, through) and self._is_a_place_for(viewer, other):
            runner = self.runner(viewer, "all")
            if doors := runner.latched_doors(self._goal(other), list(map(self._point_of, through))):
                return [Latch.of(viewer.floor, door) for door in doors]
        latches = []
        for floor, route, flight in self._legs(viewer, other, through, "all") or ():
            latches += [Latch.of(floor, one.door) for one in route.openings if not one.door.can_be_opened]
            latches += [Latch(floor, route.points[-1])] if flight and flight.is_secret else []
        return latches

    def pacing(self, creature: Creature, table_rules: RuleSet) -> tuple[Pacing, list[Notice]]:
        return Pacing.of(self.allowance(creature), creature.stats), []

    def path_details(
        self, creature: Creature, cells: Sequence[Cell], fare: Fare, other: Creature | None = None
    ) -> Details:
        return {}

    def _in_one_move(self, creature: Creature) -> list[Departure]:
        """As the doors stand. The last are kept, so that one search serves `reaches` and then `reachable`."""
        if not (last := self._last_move) or last[0] is not creature:
            last = self._last_move = creature, list(self._departures(creature, "none", self.allowance(creature)))
        return last[1]

    def _departures(
        self,
        creature: Creature,
        opens: Opens,
        limit_in: float,
        after: FloorRoute | None = None,
        jumps: bool = False,
    ) -> Iterator[Departure]:
        games = self.floors

        def runners(floor: str, at: Floats | None, spent_in: float) -> Runner:
            return games[floor].runner(creature, opens, at, spent_in)

        def flights(game: GameRules) -> list[Flight]:
            return flights_from(game, creature, opens == "all") + (jumps_from(game, creature) if jumps else [])

        floor, at = (after.floor, np.array(after.route.points[-1]) + NUDGE) if after else (creature.floor, None)
        return departures(self, creature, runners, flights, Departure(floor, runners(floor, at, 0)), limit_in)

    def _legs(
        self, viewer: Creature, other: Creature, through: Sequence[Probe], opens: Opens
    ) -> list[FloorRoute] | None:
        """The quicker of the route that keeps to its floor and the cheapest that takes stairs."""
        games, runner = self.floors, self.runner(viewer, opens)
        if not games[other.floor]._is_a_place_for(viewer, other):
            return None
        points, ways = list(map(self._point_of, through)), list[list[FloorRoute]]()
        if self._is_on_its_floor(other, through) and (route := runner.route(self._goal(other), points)):
            ways.append([FloorRoute(viewer.floor, route)])
        if self.battle.scene.landings or self.battle.scene.other_floors:
            limit_in, legs = ways[0][0].route.cost_in if ways else math.inf, list[FloorRoute]()
            floors = [*(one.floor or viewer.floor for one in through), other.floor]
            for floor, goal in zip(floors, [*points, games[other.floor]._goal(other)], strict=True):
                starts = self._departures(viewer, opens, limit_in, legs[-1] if legs else None, jumps=True)
                if (more := cheapest_legs(starts, floor, goal)) is None:
                    break
                legs += more
            else:
                ways += [legs] if any(leg.flight for leg in legs) else []
        return min(ways, key=lambda way: runner.time_of(joined(way)), default=None)

    def _is_on_its_floor(self, other: Creature, through: Sequence[Probe]) -> bool:
        return {other.floor, *(one.floor for one in through)} <= {None, self.battle.scene.floor}

    def _goal(self, other: Creature) -> Point | Creature:
        return other.token.at if other.synthetic else self.twin(other)

    def _point_of(self, probe: Probe) -> Point:
        return probe.at or self.floors[probe.floor or self.battle.scene.floor].battle.layout.raster.point_of(probe.cell)

    def _is_a_place_for(self, viewer: Creature, other: Creature) -> bool:
        """False for the top of an obstacle, where it cannot stop."""
        layout = self.battle.layout_for(self.battle.arrived(viewer))
        return not other.synthetic or bool(layout.passable[other.cell[::-1]])

    def _shots_from(
        self, departure: Departure, viewer: Creature, other: Creature
    ) -> list[tuple[Cell, list[FloorRoute]]]:
        viewer, other, opening = self.battle.arrived(viewer), self.twin(other), departure.runner
        if not departure.came_by and may_aim_from(self, viewer, other, np.array([self.grid.index_of(viewer.cell)]))[0]:
            goals = [(viewer.cell, viewer.token.at)]
        else:
            shut = self.runner(viewer, "none", departure.at)
            runners = (opening, shut) if opening.waits_at_doors else (opening,)
            cells = filter(None, (self._nearest_view(runner, viewer, other) for runner in runners))
            goals = [(cell, self._standing_point(cell, viewer.form)) for cell in cells]
        return [(cell, legs) for cell, point in goals if (legs := departure.legs_to(point))]

    def _standing_point(self, cell: Cell, form: int) -> Point:
        return self.grid.centre(cell, form) if form > 1 else self.battle.layout.raster.point_of(cell)

    def _nearest_view(self, runner: Runner, viewer: Creature, other: Creature) -> Cell | None:
        for limit in np.multiply(_SEARCHED_TURNS, self.allowance(viewer)).tolist():
            places = runner.places_within(limit)
            places = runner.in_its_room(places[may_aim_from(self, viewer, other, places)])
            if len(places) and np.isfinite(costs := runner.costs_to(places, limit)).any():
                return self.grid.cell_of(places[np.argmin(costs)])
        return None

    def _way(self, viewer: Creature, legs: Sequence[FloorRoute]) -> Details:
        """Its `cells` are those of its corners."""
        route, most_moves = joined(legs), self.runner(viewer).most_moves
        cells, (pacing, _, door_cost) = list(map(self.grid.cell_at, route.points)), route.timing
        by_moves = [route.turns("run", moves) for moves in range(1, most_moves + 1)]
        parts = [(leg.floor, self.floors[leg.floor]._hurdles_on(leg.route, door_cost)) for leg in legs]
        ends = zip(legs, accumulate(len(leg.route.points) for leg in legs), strict=True)
        only_if_any = {
            "climbing": plain(route.climbing_in),
            "slowed_from": pacing.slowed_from(route.turns("run"), "run"),
            **(merged_by_floor(parts) if legs[1:] else parts[0][1]),
            **by_kind([flight.as_listed(floor, cells, step) for (floor, _, flight), step in ends if flight]),
        }
        return {
            "cells": cells,
            "points": [[plain(x), plain(y)] for x, y in route.points],
            "length": plain(route.length_in),
            "turning": plain(route.turning_in),
            "cost": plain(route.cost_in),
            **time_details(route.turns("run"), by_moves),
            "turns_walking": route.turns("walk"),
        } | {key: value for key, value in only_if_any.items() if value}

    def _hurdles_on(self, route: Route, door_cost: DoorCost) -> Details:
        return {
            "vaults": [vault.as_listed(self.battle) for vault in route.vaults],
            "doors": [door_details(self.grid.cell_at(at), door, door_cost) for at, door, _ in route.openings],
        }
