"""One creature's movement over all the floors of a building, with a mover for each floor that it comes to.

A place is a position on a floor, as one number. On the creature's own floor it is the position itself.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from converter.engine.battle import Creature
from converter.engine.columns import concatenated
from converter.engine.fares import Fare, Payment
from converter.engine.game_rules import GameRules
from converter.engine.jumps import jumps_from
from converter.engine.melee import places_beside
from converter.engine.movement import Onward, Pricing, Routes, search
from converter.engine.stairs import Flight, flights_from
from converter.geometry import Bools, Floats, Ints, led_to, runs
from converter.model.cells import Cell
from converter.raster.hurdles import Opens

Stops = tuple[Ints, Floats]  # positions, by row and then column, and their costs
LATCH_PRICE = 1e6  # of what is locked or secret, in a search for the fewest of those
HURDLE_TIE_BREAK = 2e-5  # of equally cheap ways, the one with fewest doors, vaults and stairs wins


class FloorPath(NamedTuple):
    """The part of a way that lies between two stairs."""

    floor: str
    cells: list[Cell]
    fare: Fare  # of the stairs at its end too
    flight: Flight | None  # by which it leaves


class _Exits(NamedTuple):
    """All the flights from one floor, by the position that they leave."""

    here: Ints
    there: Ints  # places
    price: Floats
    flight: Ints
    flights: list[Flight]


class FloorMover:
    """The creature on one floor."""

    def __init__(self, game: GameRules, creature: Creature, opens: Opens) -> None:
        self.game, self.creature = game, game.battle.arrived(creature)
        self.mover = game.mover(self.creature, opens=opens)

    @cached_property
    def places_beside(self) -> Ints:
        """Two rows: a free position, and a creature that it would engage there."""
        places, owners = places_beside(self.game.battle, self.creature)
        return np.array([places, owners])[:, ~self.mover.full[places]]


class Traveller:
    """One creature's searches, on its own floor and on any that it can get to."""

    def __init__(self, game: GameRules, creature: Creature, opens: Opens = "none", jumps: bool = False) -> None:
        self._games, self._creature, self._cells = game.floors, creature, game.grid.count
        self._opens, self._jumps = opens, jumps
        self.names = [creature.floor, *(name for name in self._games if name != creature.floor)]
        self._floors: dict[str, FloorMover] = {}
        self._exits: dict[str, _Exits] = {}
        self.own = self.on(creature.floor)
        self.can_leave = bool(self._exits_of(creature.floor).flights)
        self.names = self.names if self.can_leave else self.names[:1]
        # Where it can leave, any floor may have doors.
        self._turn = self.own.mover.turn if self.can_leave or self.own.mover.map.has_doors else None

    def on(self, floor: str) -> FloorMover:
        if floor not in self._floors:
            game, creature = self._games[floor], self._creature
            make = partial(FloorMover, game, creature, self._opens)
            is_shared = floor != creature.floor and self._opens == "none"  # by all that are alike
            key = creature.token.side, creature.form, creature.stance.height, id(creature.settings)
            self._floors[floor] = game.battle.recent(key, make) if is_shared else make()
        return self._floors[floor]

    def places(self, floor: str, positions: Ints) -> Ints:
        """The numbers of some positions on a floor; none, if it cannot get to that floor at all."""
        return positions + self.names.index(floor) * self._cells if floor in self.names else positions[:0]

    def search(
        self,
        start: int,
        limit: float = math.inf,
        goals: Ints | None = None,
        pricing: Callable[[str], Pricing] | None = None,
        count: int = 0,
    ) -> Routes:
        """Like `Mover.search`, over places. `pricing` gives each floor's prices, and `count` is of diagonals so far."""

        def onward(places: Ints, counts: Ints) -> Onward:
            numbers, positions = np.divmod(places, self._cells)
            found = []
            for number in sorted(set(numbers.tolist())) if self.can_leave else (0,):
                name, own = self.names[number], np.flatnonzero(numbers == number)
                steps = self.on(name).mover.onward(positions[own], counts[own], pricing and pricing(name))
                found.append(steps._replace(which=own[steps.which], there=steps.there + number * self._cells))
                if self.can_leave:
                    which, there, price = self._by_stairs(name, positions[own])
                    price = price + HURDLE_TIE_BREAK * bool(pricing)
                    found.append(Onward(own[which], there, price, counts[own[which]], np.zeros(len(which), dtype=bool)))
            return concatenated(found)

        shape = self.own.mover.counts, len(self.names) * self._cells
        return search(onward, shape, self._turn, (count, start), limit, goals)

    def stops_within(self, allowance: float) -> dict[str, Stops]:
        """Where a move can end: on its own floor, and on each other that it gets to."""
        if not self.can_leave:
            return {self.names[0]: self.own.mover.stops_within(allowance)}
        routes, found = self.search(self.own.mover.start, allowance), {}
        numbers, positions = np.divmod(routes.visited, self._cells)
        for number in sorted(set(numbers.tolist())):
            is_free = ~self.on(self.names[number]).mover.full[positions] & (routes.visited != self.own.mover.start)
            if (chosen := is_free & (numbers == number)).any() or not number:
                found[self.names[number]] = positions[chosen], routes.cheapest(routes.visited[chosen])
        return found

    def stretches(self, places: Sequence[int], rise_cells: int = 0) -> list[FloorPath]:
        """A chain of places, cut at its stairs. A flier goes up or down by `rise_cells` in the last part."""
        flights = [self._flight_between(*pair) for pair in pairwise(places)] if self.can_leave else []
        ends = [step + 1 for step, flight in enumerate(flights) if flight]
        found: list[FloorPath] = []
        for first, end in pairwise([0, *ends, len(places)]):
            name = self.names[places[first] // self._cells]
            mover, flight = self.on(name).mover, flights[end - 1] if end < len(places) else None
            cells = [mover.grid.cell_of(place % self._cells) for place in places[first:end]]
            fare = mover.fare(cells, 0 if flight else rise_cells, found[-1].fare.diagonals if found else 0)
            if flight:
                fare.payments.append(Payment(cells[-1], flight.cell_price, flight.cells))
            found.append(FloorPath(name, cells, fare._replace(is_whole=not ends, leaves=bool(flight)), flight))
        return found

    def gets_to(self, places: Ints) -> Bools:
        """Whether any way leads to each place. It looks up connected parts, which like creatures share."""
        cells, parts, links = self._cells, {}, []
        waiting = [self.names[0]]
        for name in waiting:
            floor, first = self.on(name), self.names.index(name) * cells
            part, leaving, entering = floor.mover.connected_parts()
            parts[name] = part + first
            links.append(np.array([leaving, entering]) + first)
            waiting += dict.fromkeys(one.floor for one in self._exits_of(name).flights if one.floor not in waiting)
        every = np.concatenate([parts.get(name, np.arange(cells) + n * cells) for n, name in enumerate(self.names)])
        for name in waiting:
            here = np.unique(self._exits_of(name).here)
            which, there, _ = self._by_stairs(name, here)
            links.append(np.array([parts[name][here[which]], every[there]]))
        return np.asarray(led_to(len(every), every[self.own.mover.start], *np.hstack(links))[every[places]])

    def _exits_of(self, floor: str) -> _Exits:
        if floor not in self._exits:
            flights = flights_from(self._games[floor], self._creature, with_secret=self._opens == "all")
            flights += jumps_from(self._games[floor], self._creature) if self._jumps else []
            none, sizes = np.zeros(0, dtype=np.int64), [len(one.here) for one in flights]
            here = np.concatenate([none, *(one.here for one in flights)])
            there = np.concatenate([none, *(self.places(one.floor, one.there) for one in flights)])
            price = np.repeat([one.price + one.is_secret * LATCH_PRICE for one in flights], sizes)
            order, flight = np.lexsort((price, here)), np.repeat(np.arange(len(flights)), sizes)
            self._exits[floor] = _Exits(here[order], there[order], price[order], flight[order], flights)
        return self._exits[floor]

    def _by_stairs(self, floor: str, positions: Ints) -> tuple[Ints, Ints, Floats]:
        """Each way off a floor from some positions: which of those it leaves, its place, and its price."""
        exits = self._exits_of(floor)
        first, last = np.searchsorted(exits.here, [positions, positions + 1])
        way, which = runs(first, last - first), np.repeat(np.arange(len(positions)), last - first)
        numbers, there = np.divmod(exits.there[way], self._cells)
        is_open = np.ones(len(way), dtype=bool)
        for number in set(numbers.tolist()):
            is_open &= (numbers != number) | ~self.on(self.names[number]).mover.barred[there]
        return which[is_open], exits.there[way[is_open]], exits.price[way[is_open]]

    def _flight_between(self, start: int, end: int) -> Flight | None:
        """The cheapest, or None for a step."""
        number, position = divmod(start, self._cells)
        exits, mover = self._exits_of(name := self.names[number]), self.on(name).mover
        ways = np.flatnonzero((exits.here == position) & (exits.there == end))
        if not len(ways):
            return None
        steps = mover.onward(np.array([position]), np.zeros(1, dtype=np.int64))
        is_a_step = (steps.there + number * self._cells == end) & (steps.price <= exits.price[ways[0]]) & ~steps.opens
        return None if is_a_step.any() else exits.flights[exits.flight[ways[0]]]
