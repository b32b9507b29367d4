"""Between two creatures on the grid: the best way, the nearest clear shot, and what bars them."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from converter import progress
from converter.engine.battle import Creature, Probe
from converter.engine.fares import Fare
from converter.engine.game_rules import GameRules
from converter.engine.melee import Threats, places_in_reach, rise_to_reach
from converter.engine.movement import Pricing, Steps
from converter.engine.perceiving import has_light_to_aim, may_aim_from
from converter.engine.stairs import Latch
from converter.engine.travelling import HURDLE_TIE_BREAK, LATCH_PRICE, FloorPath, Traveller
from converter.geometry import Bools, Bytes, Floats, Ints, distance_to, norm
from converter.model.cells import Cell
from converter.model.scene import Wall
from converter.raster.hurdles import Opens, doors_at, step_map, with_doors_opened

_TIE_BREAK = 1e-8  # of equally cheap ways with as many hurdles, the straightest wins
_MOST_SEARCHES = 40  # for a way that provokes fewer foes; enough for any five foes on the way


class Ending(NamedTuple):
    """What is left to do after the last step."""

    rise_cells: int = 0
    door: Wall | None = None


class Goals(NamedTuple):
    floor: str
    positions: Ints
    ending: Callable[[Cell], Ending | None] = lambda cell: Ending()
    are_sure: bool = True  # if false they are only candidates, which `ending` tests from the cheapest on


class Way(NamedTuple):
    stretches: list[FloorPath]
    rise_cells: int

    @property
    def cells(self) -> list[Cell]:
        return [cell for stretch in self.stretches for cell in stretch.cells]

    @property
    def fare(self) -> Fare:
        """Its climbs and vaults are only those before any stairs."""
        return self.stretches[0].fare._replace(payments=[paid for one in self.stretches for paid in one.fare.payments])


def way_to(game: GameRules, viewer: Creature, target: Creature, through: Sequence[Probe]) -> Way | None:
    return Journey(game, viewer, "unlatched").best(_places_to_engage(game, viewer, target, "unlatched"), through)


def way_to_clear_shot(game: GameRules, viewer: Creature, target: Creature) -> Way | None:
    journey = Journey(game, viewer, "unlatched")
    floors = (game.floors[name] for name in journey.floors)
    ends = (_places_to_shoot(one, one.battle.arrived(viewer), one.twin(target)) for one in floors)
    return journey.best(chain.from_iterable(ends), ())


def latches(game: GameRules, viewer: Creature, target: Creature, through: Sequence[Probe]) -> list[Latch]:
    def on(way: Way) -> Iterator[Latch]:
        for floor, cells, fare, flight in way.stretches:
            yield from (Latch.of(floor, door) for _, door in fare.doors if not door.can_be_opened)
            if flight and flight.is_secret:
                yield Latch(floor, game.grid.centre(cells[-1]))

    journey = Journey(game, viewer, "all")
    ways = filter(None, (journey.cheapest(goals, through) for goals in _places_to_engage(game, viewer, target, "all")))
    return min((list(on(way)) for way in ways), key=len, default=[])


class Journey:
    """The search for one creature's way."""

    def __init__(self, game: GameRules, creature: Creature, opens: Opens) -> None:
        self._game, self._creature, self._opens = game, creature, opens
        self._traveller = traveller = Traveller(game, creature, opens, jumps=True)
        self.floors = self._traveller.names
        self._threats = cache(lambda floor: Threats(game.floors[floor], traveller.on(floor).creature))

    def best(self, ends: Iterator[Goals], through: Sequence[Probe]) -> Way | None:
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
                if not (fare := way.fare).payments:
                    return way
                time = game.time_for(self._creature, fare)
                provoked = [foe for one in way.stretches for foe in self._threats(one.floor).along(one.cells, one.fare)]
                turns = (math.inf if time[key] is None else time[key] for key in ("fewest_turns", "moves", "turns"))
                ranked.setdefault((*turns, len(provoked), fare.cost, len(fare.doors)), way)
                if time["fewest_turns"]:
                    limit = min(limit, lengths[(time["moves"] or 0) - 1] * time["fewest_turns"])
                tries += [more for foe in provoked if (more := avoided | {foe}) not in tries]
        return ranked[min(ranked)] if ranked else None

    def cheapest(
        self, goals: Goals, through: Sequence[Probe], avoided: frozenset[int] = frozenset(), limit: float = math.inf
    ) -> Way | None:
        """The cheapest way that provokes none of the foes that are `avoided`."""
        traveller, creature = self._traveller, self._creature
        places, ending, full = [traveller.own.mover.start], Ending(), traveller.on(goals.floor).mover.full
        stops = ~full[goals.positions] | ((goals.positions == places[0]) & (goals.floor == creature.floor))
        waypoints = (Goals(one.floor or creature.floor, _covering(self._game, creature, one.cell)) for one in through)
        for leg_goals in (*waypoints, goals._replace(positions=goals.positions[stops])):
            if (leg := self._leg(places, leg_goals, avoided, limit)) is None:
                return None
            places, ending = places + leg[0][1:], leg[1]
        *before, last = traveller.stretches(places, ending.rise_cells * self._game.counts_height)
        fare = last.fare.opening(last.cells[-1], ending.door) if ending.door else last.fare
        return Way([*before, last._replace(fare=fare)], ending.rise_cells)

    def _leg(
        self, so_far: Sequence[int], goals: Goals, avoided: frozenset[int], limit: float
    ) -> tuple[list[int], Ending] | None:
        traveller, grid = self._traveller, self._game.grid
        if not len(places := traveller.places(goals.floor, goals.positions)):
            return None
        points, start = traveller.on(goals.floor).mover.layout.points, so_far[-1]
        line = points[start % grid.count], points[goals.positions].mean(axis=0)
        count, pricing = traveller.stretches(so_far)[-1].fare.diagonals, cache(partial(self._pricing, line, avoided))
        routes = traveller.search(start, limit, places if goals.are_sure else None, pricing, count)
        places = places[np.isfinite(routes.cheapest(places))]
        costs = routes.cheapest(places) if goals.are_sure else routes.cheapest(places).round(2)
        ordered = places[np.lexsort((norm(points[places % grid.count] - line[0]), costs))].tolist()
        for place in ordered if goals.are_sure else progress.counted("looking for a clear shot", ordered):
            if (ending := goals.ending(grid.cell_of(place % grid.count))) is not None:
                return routes.path_to(place), ending
        return None

    def _pricing(self, line: tuple[Floats, Floats], avoided: frozenset[int], name: str) -> Pricing:
        floor, grid = self._traveller.on(name), self._game.grid
        mover, foes = floor.mover, [foe for foe in avoided if floor.game.battle.is_here[foe]]
        unlatched = floor.game.mover(floor.creature, opens="unlatched").steps if self._opens == "all" else None

        def pricing(steps: Steps) -> Floats:
            here, there, direction, price = steps
            price = price + _TIE_BREAK * (distance_to(mover.layout.points[there], *line) + grid.is_diagonal(direction))
            if mover.map.has_doors or mover.map.has_vaults:
                price += HURDLE_TIE_BREAK * (mover.opens_a_door(here, direction) | mover.vaults(here, direction))
            if unlatched is not None:
                price += LATCH_PRICE * (~unlatched[here] >> direction & 1)
            for foe in foes:
                price[self._threats(name).provoked(foe, here, there)] = math.inf
            return price

        return pricing


def _places_to_engage(game: GameRules, viewer: Creature, target: Creature, opens: Opens) -> Iterator[Goals]:
    """Where its weapon reaches a foe, or it touches a friend; then where it would, but for a door beside it."""
    floor, game = target.floor, game.floors[target.floor]
    battle, grid, viewer, target = game.battle, game.grid, game.battle.arrived(viewer), game.twin(target)
    armed = None if viewer.is_ally_of(target) else viewer
    if target.synthetic:
        yield Goals(floor, _covering(game, viewer, target.cell))
        return

    def places_in(one: GameRules) -> Ints:
        places = places_in_reach(one, viewer, target, armed, level=viewer.settings.flies)
        is_on_it = grid.overlap(grid.footprints(places, viewer.form), target.footprint)
        return np.extract(~is_on_it | ((places == grid.index_of(viewer.cell)) & (not viewer.visits)), places)

    def rise_at(cell: Cell, one: GameRules) -> int:
        return rise_to_reach(one, battle.moved_to(viewer, cell), target, armed) if viewer.settings.flies else 0

    def by_a_door(cell: Cell) -> Ending:
        own = grid.footprints(np.array([grid.index_of(cell)]), viewer.form)
        doors = doors_at(battle.layout, opens, 1, *grid.nearest_cells(own, target.footprint))
        return Ending(rise_at(cell, opened), doors[0][0])

    yield Goals(floor, places := places_in(game), lambda cell: Ending(rise_at(cell, game)))
    if (is_by_a_door := _beside_doors(game, viewer, opens)).any():
        opened = game.among(with_doors_opened(battle.layout, opens))
        others = np.setdiff1d(places_in(opened), places)
        yield Goals(floor, others[is_by_a_door[others]], by_a_door)


def _places_to_shoot(game: GameRules, viewer: Creature, target: Creature) -> Iterator[Goals]:
    """Where it may see the target clearly and in range: first where it is, and last from behind a door."""
    battle, grid, floor = game.battle, game.grid, game.battle.scene.floor

    def in_range(places: Ints) -> Ints:
        elevations = battle.elevations_at(viewer, places)
        flat = grid.distance(target.footprint, grid.footprints(places, viewer.form), viewer.settings.diagonals)
        gaps = battle.height_gaps(viewer, np.full(len(places), target.index), elevations)
        reaches = game.in_range(
            viewer, game.slant(viewer, flat * battle.units_per_cell, gaps), target.elevation - elevations
        )
        return places if reaches is None else places[reaches]

    def may_see_from(one: GameRules) -> Bools:
        may_see = may_aim_from(one, viewer, target, np.arange(grid.count))
        may_see[battle.cells_of(target)] &= target.visits
        return np.asarray(may_see & battle.layout.fits(viewer.form).ravel())

    def is_clear(cell: Cell, one: GameRules) -> bool:
        if target.visits:
            return bool(may_aim_from(one, viewer, target, np.array([grid.index_of(cell)]))[0])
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

    if not viewer.visits:
        yield Goals(floor, in_range(np.array([grid.index_of(viewer.cell)])), as_it_is)
    yield Goals(floor, in_range(np.flatnonzero(may_see_from(game))), as_it_is, are_sure=False)
    if (is_by_a_door := _beside_doors(game, viewer, "unlatched")).any():
        opened = game.among(battle.layout.unlatched)
        yield Goals(floor, in_range(np.flatnonzero(may_see_from(opened) & is_by_a_door)), by_a_door, are_sure=False)


def _door_steps(game: GameRules, creature: Creature, opens: Opens) -> Bytes:
    """Of one cell, since a creature that is too large for a door can still open it."""
    return game.battle.layout_for(creature).kept(step_map, None, creature.settings.corners, 1, opens).doors


def _beside_doors(game: GameRules, creature: Creature, opens: Opens) -> Bools:
    beside = _door_steps(game, creature, opens).reshape(game.grid.shape) != 0
    return game.grid.over_footprints(beside, np.logical_or, creature.form).ravel()


def _covering(game: GameRules, creature: Creature, cell: Cell) -> Ints:
    return game.grid.covering(np.array([game.grid.index_of(cell)]), creature.form)[1]
