"""Between two creatures on the grid: the best way, the nearest clear shot, and the doors that bar them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from converter import progress
from converter.engine.battle import Creature
from converter.engine.fares import Fare
from converter.engine.melee import Threats, places_in_reach, rise_to_reach
from converter.engine.movement import Steps
from converter.engine.perceiving import has_light_to_aim
from converter.engine.travelling import Traveller
from converter.geometry import Bools, Bytes, Floats, Ints, distance_to, norm
from converter.model.cells import Cell
from converter.model.scene import Wall
from converter.model.words import plain
from converter.raster.hurdles import Opens, doors_at, step_map, with_doors_opened

if TYPE_CHECKING:
    from converter.engine.game import Details, Game

# Of equally cheap ways, the one with fewest hurdles wins, and then the straightest. Neither can beat a real cost.
_HURDLE_TIE_BREAK, _TIE_BREAK = 2e-5, 1e-8
_LATCH_PRICE = 1e6
_MOST_SEARCHES = 40  # for a way that provokes fewer foes


class Ending(NamedTuple):
    """What is left to do after the last step."""

    rise_cells: int = 0
    door: Wall | None = None


class Goals(NamedTuple):
    positions: Ints
    ending: Callable[[Cell], Ending | None] = lambda cell: Ending()
    are_sure: bool = True  # otherwise `ending` is a slow test, which is tried from the cheapest on


class Way(NamedTuple):
    cells: list[Cell]
    fare: Fare
    rise_cells: int


def way_to(game: Game, viewer: Creature, target: Creature, through: Sequence[Cell]) -> Details | None:
    way = Journey(game, viewer, "unlatched").best(_places_to_engage(game, viewer, target, "unlatched"), through)
    return None if way is None else _priced(game, viewer, way, target)


def way_to_clear_shot(game: Game, viewer: Creature, target: Creature) -> Details | None:
    way = Journey(game, viewer, "unlatched").best(_places_to_shoot(game, viewer, target), ())
    return None if way is None else {"cell": way.cells[-1]} | _priced(game, viewer, way, target)


def barring_doors(game: Game, viewer: Creature, target: Creature, through: Sequence[Cell]) -> list[Wall]:
    journey = Journey(game, viewer, "all")
    ways = filter(None, (journey.cheapest(goals, through) for goals in _places_to_engage(game, viewer, target, "all")))
    return min(([door for _, door in way.fare.doors if not door.can_be_opened] for way in ways), key=len, default=[])


class Journey:
    """The search for one creature's way."""

    def __init__(self, game: Game, creature: Creature, opens: Opens) -> None:
        self._game, self._creature, self._threats = game, creature, Threats(game, creature)
        self._opens, self._mover = opens, game.mover(creature, opens=opens)
        self._unlatched = game.mover(creature, opens="unlatched").steps if opens == "all" else None

    def best(self, ends: Iterator[Goals], through: Sequence[Cell]) -> Way | None:
        """Of those that take the fewest turns and moves, the one that provokes least, and then the cheapest.

        A way that provokes less must spare one of the foes that the cheapest provokes, so each is avoided in turn.
        """
        game, lengths = self._game, self._game.turn_lengths(self._creature)
        ranked: dict[tuple[float, ...], Way] = {}
        limit = math.inf
        for goals in ends:
            tries = [frozenset[int]()]
            for avoided in islice(tries, _MOST_SEARCHES):
                if (way := self.cheapest(goals, through, avoided, limit)) is None:
                    continue
                time, provoked = game.time_for(self._creature, way.fare), self._threats.along(way.cells, way.fare)
                if not way.fare.payments:
                    return way
                turns = (math.inf if time[key] is None else time[key] for key in ("fewest_turns", "moves", "turns"))
                ranked.setdefault((*turns, len(provoked), way.fare.cost, len(way.fare.doors)), way)
                if time["fewest_turns"]:
                    limit = min(limit, lengths[(time["moves"] or 0) - 1] * time["fewest_turns"])
                tries += [more for foe in provoked if (more := avoided | {foe}) not in tries]
        return ranked[min(ranked)] if ranked else None

    def cheapest(
        self, goals: Goals, through: Sequence[Cell], avoided: frozenset[int] = frozenset(), limit: float = math.inf
    ) -> Way | None:
        """It provokes none of the foes that are `avoided`."""
        cells, ending = [self._creature.cell], Ending()
        stops = ~self._mover.full[goals.positions] | (goals.positions == self._mover.start)
        waypoints = (Goals(_covering(self._game, self._creature, cell)) for cell in through)
        for leg_goals in (*waypoints, goals._replace(positions=goals.positions[stops])):
            if (leg := self._leg(cells, leg_goals, avoided, limit)) is None:
                return None
            cells, ending = cells + leg[0][1:], leg[1]
        fare = self._mover.fare(cells, ending.rise_cells * self._game.counts_height)
        return Way(cells, fare.opening(cells[-1], ending.door) if ending.door else fare, ending.rise_cells)

    def _leg(
        self, so_far: Sequence[Cell], goals: Goals, avoided: frozenset[int], limit: float
    ) -> tuple[list[Cell], Ending] | None:
        mover, grid, places = self._mover, self._mover.grid, goals.positions
        if not len(places):
            return None
        points, start = mover.layout.points, grid.index_of(so_far[-1])
        line = points[start], points[places].mean(axis=0)

        def pricing(steps: Steps) -> Floats:
            here, there, direction, price = steps
            price = price + _TIE_BREAK * (distance_to(points[there], *line) + grid.is_diagonal(direction))
            if mover.map.has_doors or mover.map.has_vaults:
                price += _HURDLE_TIE_BREAK * (mover.opens_a_door(here, direction) | mover.vaults(here, direction))
            if self._unlatched is not None:
                price += _LATCH_PRICE * (~self._unlatched[here] >> direction & 1)
            for foe in avoided:
                price[self._threats.provoked(foe, here, there)] = math.inf
            return price

        count, traveller = mover.fare(so_far).diagonals, Traveller(self._game, self._creature, self._opens)
        traveller.can_leave = False
        routes = traveller.search(start, limit, places if goals.are_sure else None, lambda _: pricing, count)
        places = places[np.isfinite(routes.cheapest(places))]
        costs = routes.cheapest(places) if goals.are_sure else routes.cheapest(places).round(2)
        ordered = places[np.lexsort((norm(points[places] - points[start]), costs))].tolist()
        for position in ordered if goals.are_sure else progress.counted("looking for a clear shot", ordered):
            if (ending := goals.ending(grid.cell_of(position))) is not None:
                return list(map(grid.cell_of, routes.path_to(position))), ending
        return None


def _places_to_engage(game: Game, viewer: Creature, target: Creature, opens: Opens) -> Iterator[Goals]:
    """Where its weapon reaches a foe, or it touches a friend; then where it would, but for a door beside it."""
    battle, grid, armed = game.battle, game.grid, None if viewer.is_ally_of(target) else viewer
    if target.synthetic:
        yield Goals(_covering(game, viewer, target.cell))
        return

    def places_in(one: Game) -> Ints:
        places = places_in_reach(one, viewer, target, armed, level=viewer.settings.flies)
        is_on_it = grid.overlap(grid.footprints(places, viewer.form), target.footprint)
        return np.extract(~is_on_it | (places == grid.index_of(viewer.cell)), places)

    def rise_at(cell: Cell, one: Game) -> int:
        return rise_to_reach(one, battle.moved_to(viewer, cell), target, armed) if viewer.settings.flies else 0

    def by_a_door(cell: Cell) -> Ending:
        own = grid.footprints(np.array([grid.index_of(cell)]), viewer.form)
        doors = doors_at(battle.layout, opens, 1, *grid.nearest_cells(own, target.footprint))
        return Ending(rise_at(cell, opened), doors[0][0])

    yield Goals(places := places_in(game), lambda cell: Ending(rise_at(cell, game)))
    if (is_by_a_door := _beside_doors(game, viewer, opens)).any():
        opened = game.among(with_doors_opened(battle.layout, opens))
        others = np.setdiff1d(places_in(opened), places)
        yield Goals(others[is_by_a_door[others]], by_a_door)


def _places_to_shoot(game: Game, viewer: Creature, target: Creature) -> Iterator[Goals]:
    """Where it may see the target clearly and in range: first where it is, and last from behind a door."""
    battle, grid = game.battle, game.grid

    def in_range(places: Ints) -> Ints:
        elevations = battle.elevations_at(viewer, places)
        flat = grid.distance(target.footprint, grid.footprints(places, viewer.form), viewer.settings.diagonals)
        gaps = battle.height_gaps(viewer, np.full(len(places), target.index), elevations)
        reaches = game.in_range(
            viewer, game.slant(viewer, flat * battle.units_per_cell, gaps), target.elevation - elevations
        )
        return places if reaches is None else places[reaches]

    def hopeful(one: Game) -> Bools:
        may_see = one.may_aim_from(viewer, target, np.arange(grid.count))
        may_see[battle.cells_of(target)] = False
        return np.asarray(may_see & battle.layout.fits(viewer.form).ravel())

    def is_clear(cell: Cell, one: Game) -> bool:
        is_lit = has_light_to_aim(one, viewer, target, np.array([grid.index_of(cell)]))[0]
        return is_lit and one.lines_from(battle.moved_to(viewer, cell), False).sightings[target.index].sight == "clear"

    @cache
    def as_it_is(cell: Cell) -> Ending | None:
        return Ending() if is_clear(cell, game) else None

    @cache
    def by_a_door(cell: Cell) -> Ending | None:
        if not is_clear(cell, opened) or as_it_is(cell):
            return None
        here = grid.footprint(cell, viewer.form)
        which, _, there = grid.steps_from(here, _door_steps(game, viewer, "unlatched"))
        for doors in dict.fromkeys(map(tuple, doors_at(battle.layout, "unlatched", 1, here[which], there))):
            if is_clear(cell, game.among(battle.layout.with_opened(doors))):
                return Ending(door=doors[0])
        return None

    yield Goals(in_range(np.array([grid.index_of(viewer.cell)])), as_it_is)
    yield Goals(in_range(np.flatnonzero(hopeful(game))), as_it_is, are_sure=False)
    if (is_by_a_door := _beside_doors(game, viewer, "unlatched")).any():
        opened = game.among(battle.layout.unlatched)
        yield Goals(in_range(np.flatnonzero(hopeful(opened) & is_by_a_door)), by_a_door, are_sure=False)


def _door_steps(game: Game, creature: Creature, opens: Opens) -> Bytes:
    """Of one cell, since a creature that is too large for a door can still open it."""
    return game.battle.layout_for(creature).kept(step_map, None, creature.settings.corners, 1, opens).doors


def _beside_doors(game: Game, creature: Creature, opens: Opens) -> Bools:
    beside = _door_steps(game, creature, opens).reshape(game.grid.shape) != 0
    return game.grid.over_footprints(beside, np.logical_or, creature.form).ravel()


def _covering(game: Game, creature: Creature, cell: Cell) -> Ints:
    return game.grid.covering(np.array([game.grid.index_of(cell)]), creature.form)[1]


def _priced(game: Game, creature: Creature, way: Way, other: Creature) -> Details:
    price = {"cost": plain(way.fare.cost)} | game.time_for(creature, way.fare)
    flight = {"flight": plain(way.rise_cells * game.battle.units_per_cell)} if way.rise_cells else {}
    return {"cells": tuple(way.cells), **price, **game.path_details(creature, way.cells, way.fare, other), **flight}
