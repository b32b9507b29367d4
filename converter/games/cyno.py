"""Cyno: figures stand anywhere, run at any angle and pay for turning, and see what is in front of them."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from converter.engine.battle import Creature, Probe
from converter.engine.fares import Fare
from converter.engine.freeform import Pacing
from converter.engine.freeform.bases import Bases
from converter.engine.freeform.pricing import Route
from converter.engine.freeform.runner import Runner
from converter.engine.game import Details, Game, described, door_details, time_details
from converter.engine.sight.ruler import RulerSight
from converter.engine.travelling import Stops
from converter.games import built_in
from converter.geometry import Bools, Floats, Ints, norm
from converter.model.board import Target
from converter.model.cells import Cell, Point
from converter.model.notices import Notice
from converter.model.rules import RuleSet
from converter.model.scene import Wall
from converter.model.words import count_of, listed, measure_of, plain
from converter.raster.layout import Layout

_SEARCHED_TURNS = (1, 4, 16)  # how far to look for a clear shot, in ever wider searches
_PART_WORDS = {"turning": "of turning", "climbing": "up and down"}
_BAND_WORDS = {"walk": "Within a walk", "run": "Within a run", "beyond": "Beyond a run"}


class Cyno(Game):
    moves_on_the_grid = False
    _last_runner: tuple[Creature, Runner] | None = None

    @cached_property
    def sight(self) -> RulerSight:
        return RulerSight(self.battle, built_in("cyno").data["view"])

    @cached_property
    def _bases(self) -> Bases:
        return Bases(self.battle)

    def distances(self, viewer: Creature) -> Floats:
        positions = np.array([creature.token.at for creature in self.battle.creatures], dtype=float)
        return norm(positions - viewer.token.at) * self.battle.units_per_cell

    def distance_map(self, viewer: Creature) -> Floats:
        cells: Floats = np.hypot(*(self.grid.centres(np.arange(self.grid.count)) - viewer.token.at).T)
        return cells.reshape(self.grid.shape) * self.battle.units_per_cell

    def slant(self, viewer: Creature, distances: Floats, height_cells: Ints) -> Floats:
        return np.asarray(np.hypot(distances, height_cells * self.battle.units_per_cell))

    def melee_reach(self, creature: Creature) -> float:
        """The board rules have no attacks."""
        return 0

    def reaches(self, creature: Creature) -> dict[str, Stops]:
        return {creature.floor: self._as_the_doors_stand(creature).one_move()}

    def reachable(self, creature: Creature, reaches: Mapping[str, Stops]) -> Bools:
        """Those whose bases one move gets it to."""
        return self._as_the_doors_stand(creature).reachable() & self.battle.is_here

    def whole_turn(self, creature: Creature) -> Ints:
        return self.runner(creature).whole_turn()

    def runner(self, creature: Creature, opened: Layout | None = None) -> Runner:
        """By default it opens the doors that anyone can."""
        return Runner(self._bases, creature, self.allowance(creature), opened or self.battle.layout.unlatched)

    def route(self, creature: Creature, goal: Point, through: Sequence[Point] = ()) -> Route | None:
        """The quickest taut route, however long, or None if there is no way. Points are in cells."""
        return self.runner(creature).route(goal, through)

    def way_to(self, viewer: Creature, other: Creature, through: Sequence[Probe]) -> Details | None:
        runner = self.runner(viewer)
        if not (self._is_a_place_for(viewer, other) and (route := runner.route(*self._stops(other, through)))):
            return None
        rise = 0 if other.synthetic else int(runner.rises[other.index]) * self.battle.units_per_cell
        return self._way(runner, route) | ({"flight": plain(rise)} if rise else {})

    def way_to_clear_shot(self, viewer: Creature, other: Creature) -> Details | None:
        """The game has no weapons, so any distance is in range."""
        opening, cells = self.runner(viewer), [viewer.cell]
        if self.may_aim_from(viewer, other, np.array([self.grid.index_of(viewer.cell)]))[0]:
            routes = [opening.route(viewer.token.at)]
        else:
            runners = (opening, self.runner(viewer, self.battle.layout)) if opening.waits_at_doors else (opening,)
            cells = [cell for runner in runners if (cell := self._nearest_view(runner, viewer, other))]
            routes = [opening.route(self._standing_point(cell, viewer.form)) for cell in cells]
        shots = [(cell, route) for cell, route in zip(cells, routes, strict=True) if route]
        if not shots:
            return None
        cell, route = min(shots, key=lambda shot: opening.time_of(shot[1]))
        return {"cell": cell} | self._way(opening, route)

    def barring_doors(self, viewer: Creature, other: Creature, through: Sequence[Probe]) -> list[Wall]:
        if not self._is_a_place_for(viewer, other):
            return []
        return self.runner(viewer, self.battle.layout.with_doors(open=True)).latched_doors(*self._stops(other, through))

    def pacing(self, creature: Creature, table_rules: RuleSet) -> tuple[Pacing, list[Notice]]:
        return Pacing.of(self.allowance(creature), creature.stats), []

    def path_details(
        self, creature: Creature, cells: Sequence[Cell], fare: Fare, other: Creature | None = None
    ) -> Details:
        return {}

    def describe_targets(self, viewer: Creature, pairs: Sequence[tuple[Creature, Target]]) -> list[Target]:
        in_view = self.sight.in_view(viewer, self.sight.places)
        return [
            described(target, self.standing_words(viewer, target) + _reason(target, in_view[other.index]))
            for other, target in pairs
        ]

    def band_title(self, band: str) -> str:
        return _BAND_WORDS.get(band) or super().band_title(band)

    def purpose_words(self, other: Creature) -> str:
        return "get there"

    def pace_words(self, way: Details) -> str:
        return ", walking" if way["turns_walking"] == 1 else super().pace_words(way) or ", running"

    def price_words(self, way: Details) -> str:
        cost = measure_of(way["cost"], self.battle.rules.settings.movement_unit)
        parts = [f"{measure_of(way[key], 'inches')} {words}" for key, words in _PART_WORDS.items() if way.get(key)]
        spent = f" ({listed(parts)})" if parts else ""
        slowed = f" (out of endurance, it walks from turn {way['slowed_from']})" if "slowed_from" in way else ""
        return f"{cost}{spent}, {count_of(way['turns'], 'turn')} running{slowed} or {way['turns_walking']} walking"

    def _as_the_doors_stand(self, creature: Creature) -> Runner:
        """The last is kept, so that one search serves `reach` and then `reachable`."""
        if not (last := self._last_runner) or last[0] is not creature:
            last = self._last_runner = creature, self.runner(creature, self.battle.layout)
        return last[1]

    def _stops(self, other: Creature, through: Sequence[Probe]) -> tuple[Point | Creature, list[Point]]:
        points = [one.at or self.battle.layout.raster.point_of(one.cell) for one in through]
        return other.token.at if other.synthetic else other, points

    def _is_a_place_for(self, viewer: Creature, other: Creature) -> bool:
        """False for the top of an obstacle, where it cannot stop."""
        return not other.synthetic or bool(self.battle.layout_for(viewer).passable[other.cell[::-1]])

    def _standing_point(self, cell: Cell, form: int) -> Point:
        return self.grid.centre(cell, form) if form > 1 else self.battle.layout.raster.point_of(cell)

    def _nearest_view(self, runner: Runner, viewer: Creature, other: Creature) -> Cell | None:
        for limit in np.multiply(_SEARCHED_TURNS, self.allowance(viewer)).tolist():
            places = runner.places_within(limit)
            places = runner.in_its_room(places[self.may_aim_from(viewer, other, places)])
            if len(places) and np.isfinite(costs := runner.costs_to(places, limit)).any():
                return self.grid.cell_of(places[np.argmin(costs)])
        return None

    def _way(self, runner: Runner, route: Route) -> Details:
        """Its `cells` are those of its corners."""
        cell_at, (pacing, _, door_cost) = self.grid.cell_at, route.timing
        by_moves = [route.turns("run", moves) for moves in range(1, runner.most_moves + 1)]
        only_if_any = {
            "climbing": plain(route.climbing_in),
            "slowed_from": pacing.slowed_from(route.turns("run"), "run"),
            "vaults": [vault.as_listed(self.battle) for vault in route.vaults],
            "doors": [door_details(cell_at(at), door, door_cost) for at, door, _ in route.openings],
        }
        return {
            "cells": list(map(cell_at, route.points)),
            "points": [[plain(x), plain(y)] for x, y in route.points],
            "length": plain(route.length_in),
            "turning": plain(route.turning_in),
            "cost": plain(route.cost_in),
            **time_details(route.turns("run"), by_moves),
            "turns_walking": route.turns("walk"),
        } | {key: value for key, value in only_if_any.items() if value}


def _reason(target: Target, in_view: bool) -> str:
    if not in_view:
        return ": outside the field of view"
    return f": behind {listed(target.screened_by)}" if target.screened_by else ""


GAME = Cyno
