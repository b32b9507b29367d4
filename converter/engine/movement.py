"""Moving on the grid: what each step costs one creature, and the cheapest ways from a cell."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from converter.engine.battle import Battle
from converter.engine.creatures import Creature
from converter.geometry.arrays import Bools, Floats, Ints, distinct, over_blocks
from converter.model.board import DIFFICULT
from converter.model.cells import DIRECTIONS, Cell
from converter.rules.settings import Settings

SLACK = 1e-6

# A price for steps in place of the rule set's, from the cells entered, their directions and the usual costs.
Pricing = Callable[[Ints, Ints, Floats], Floats]


class Routes(NamedTuple):
    """The result of a search. A state is a cell with a count of the diagonals taken so far."""

    cost: Floats  # [count, flat cell]; infinite where there is no way
    previous: Ints  # by flat state
    visited: Ints  # the flat cells with a finite cost, in order

    def cheapest(self, cells: Ints) -> Floats:
        cheapest: Floats = self.cost[:, cells].min(axis=0)
        return cheapest

    def path_to(self, cell: int) -> list[int]:
        """The flat cells from the start to a visited cell."""
        cells = self.cost.shape[1]
        # Of equally cheap ways, the one with the lowest count leaves the next diagonal cheapest.
        count = int(np.argmax(self.cost[:, cell] <= self.cost[:, cell].min() + SLACK))
        states = [count * cells + cell]
        while self.previous[states[-1]] != states[-1]:
            states.append(int(self.previous[states[-1]]))
        return [state % cells for state in reversed(states)]


class Mover:
    """One creature's movement. Its position is the flat index of its top-left cell."""

    def __init__(
        self,
        battle: Battle,
        creature: Creature,
        *,
        alone: bool = False,
        ignores_ground: bool = False,
        hindered: Bools | None = None,
    ) -> None:
        """`alone` takes the other creatures away; `hindered` cells count as difficult."""
        settings, self.layout = creature.settings, battle.layout
        self.start = self.layout.index_of(creature.cell)
        self.steps, self.ground, self.elevation = battle.footing(creature.size, settings.flies, settings.corners)
        if ignores_ground or settings.ignores_ground:
            self.ground = np.zeros_like(self.ground)
        elif hindered is not None:
            slowed = over_blocks(hindered, np.logical_or, creature.size, creature.size).ravel()
            self.ground = np.maximum(self.ground, slowed * np.uint8(DIFFICULT))
        self._settings = settings
        self.climb_cells = settings.climb_cells
        self.offsets = np.array([self.layout.offset_of(direction) for direction in range(8)])
        self._price, self._next_count = _step_tables(settings, battle.units_per_cell)
        nowhere = np.zeros(len(self.steps), dtype=bool)
        crowding = (nowhere, nowhere) if alone else _crowding(battle, creature)
        self.full: Bools = crowding[0]
        self.barred: Bools = crowding[1]

    def search(
        self,
        start: int | None = None,
        limit: float = math.inf,
        goals: Ints | None = None,
        pricing: Pricing | None = None,
        count: int = 0,
    ) -> Routes:
        """The cheapest cost of every cell up to `limit`, or at least of the nearest of the `goals`."""
        cells = len(self.steps)
        cost = np.full(len(self._price) * cells, np.inf)
        previous = np.empty(len(cost), dtype=np.int64)
        frontier = np.array([count * cells + (self.start if start is None else start)])
        cost[frontier], previous[frontier] = 0, frontier
        visited = [frontier]
        while len(frontier):
            if goals is not None:
                limit = min(limit, cost.reshape(-1, cells)[:, goals].min(initial=math.inf))
            source, direction, state, price = self._steps_from(frontier)
            total = cost[source] + (pricing(state % cells, direction, price) if pricing else price)
            better = (total <= limit + SLACK) & (total < cost[state] - 1e-12)
            source, state, total = source[better], state[better], total[better]
            np.minimum.at(cost, state, total)
            best = total == cost[state]
            previous[state[best]] = source[best]
            frontier = distinct(state)
            visited.append(frontier)
        return Routes(cost.reshape(-1, cells), previous, distinct(np.concatenate(visited) % cells))

    def stops_within(self, allowance: float) -> tuple[Ints, Floats]:
        """The other positions where a move can end, by row and then column, and their costs."""
        routes = self.search(limit=allowance)
        stops = routes.visited[~self.full[routes.visited] & (routes.visited != self.start)]
        return stops, routes.cheapest(stops)

    def one_step_away(self) -> Ints:
        """The positions that one step leads to, whatever it costs."""
        return distinct(self._steps_from(np.array([self.start]))[2] % len(self.steps))

    def may_enter(self, here: Ints, there: Ints) -> Bools:
        """Whether creatures and the climb allow these steps, where the walls do."""
        allowed: Bools = ~self.barred[there]
        if math.isfinite(self.climb_cells):
            allowed &= self.elevation[there] - self.elevation[here] <= self.climb_cells
        return allowed

    def step_costs(self, cells: Sequence[Cell]) -> tuple[list[float], int]:
        """The cost of each step of a chain of open steps, and the count of diagonals at its end."""
        costs, count = [], 0
        for here, there in pairwise(cells):
            slanted = DIRECTIONS.index((there[0] - here[0], there[1] - here[1])) % 2
            paid_for = there if self._settings.ground_paid_on == "entering" else here
            key = count, slanted, self.ground[self.layout.index_of(paid_for)]
            costs.append(float(self._price[key]))
            count = int(self._next_count[key])
        return costs, count

    def _steps_from(self, states: Ints) -> tuple[Ints, Ints, Ints, Floats]:
        """Each step that can be taken: its state, direction, next state and price."""
        count, here = np.divmod(states, len(self.steps))
        which, direction = np.nonzero(np.unpackbits(self.steps[here][:, None], axis=1, bitorder="little"))
        there = here[which] + self.offsets[direction]
        allowed = self.may_enter(here[which], there)
        which, direction, there = which[allowed], direction[allowed], there[allowed]
        paid_for = there if self._settings.ground_paid_on == "entering" else here[which]
        key = count[which], direction % 2, self.ground[paid_for]
        return states[which], direction, self._next_count[key] * len(self.steps) + there, self._price[key]


def turns_needed(step_costs: Sequence[float], allowance: float) -> int | None:
    """Turns to take these steps when each is paid in full in one turn; None if one never can be."""
    turns, left = 0, 0.0
    for cost in step_costs:
        if cost > allowance + SLACK:
            return None
        if cost > left + SLACK:
            turns, left = turns + 1, allowance
        left -= cost
    return turns


def _step_tables(settings: Settings, units_per_cell: float) -> tuple[Floats, Ints]:
    """A step's price and the next count of diagonals, by [count, is diagonal, ground]."""
    counts = len(settings.diagonals)
    price, next_count = np.empty((counts, 2, 3)), np.empty((counts, 2, 3), dtype=np.int64)
    for count, diagonal in enumerate(settings.diagonals):
        for ground, cost in enumerate(settings.ground_costs):
            price[count, :, ground] = (cost.times + cost.plus, cost.diagonal or diagonal * cost.times + cost.plus)
            next_count[count, :, ground] = count, count if cost.diagonal else (count + 1) % counts
    return price * units_per_cell, next_count


def _crowding(battle: Battle, creature: Creature) -> tuple[Bools, Bools]:
    """The positions where it cannot stop, and those that it cannot even pass through."""
    layout, settings = battle.layout, creature.settings
    cells, owners = battle.occupied
    present = battle.counting[owners] & (owners != creature.index)
    cells, owners = cells[present], owners[present]
    full = np.bincount(cells, minlength=layout.rows * layout.columns) >= settings.cell_capacity
    barred = full.copy() if settings.passes == "nobody" else np.zeros_like(full)
    if settings.passes == "non-enemies":
        hostile = cells[battle.enemies_of(creature)[owners]]
        barred[hostile] = full[hostile]
    # A large token that starts on top of another must be able to walk off it.
    barred[layout.block(creature.cell, creature.size)] = False
    full, barred = (
        over_blocks(mask.reshape(layout.rows, -1), np.logical_or, creature.size, creature.size).ravel()
        for mask in (full, barred)
    )
    return full, barred
