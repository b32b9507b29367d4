"""Moving on the grid: what each step costs one creature, the cheapest ways from a cell, and close quarters."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from converter import limits, progress
from converter.engine.battle import Battle, Creature
from converter.geometry import Bools, Bytes, Floats, Ints, components, distinct, led_to
from converter.model.board import DIFFICULT, OPEN
from converter.model.cells import Cell
from converter.model.grid import opposite
from converter.model.rules import Settings
from converter.raster.layout import Layout, has_step

SLACK = 1e-6
FREE_RISE_CELLS = 1  # a step that goes up or down by more is a climb

Shove = Literal["away", "towards", "any"]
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


class Payment(NamedTuple):
    """Each is made in full within one turn."""

    cell: Cell  # where it leaves the mover
    cost: float
    times: int = 1


class Fare(NamedTuple):
    """What a chain of steps costs."""

    payments: list[Payment]
    climbs: list[tuple[Cell, int]]  # where each ends, and the cells that it rises
    diagonals: int  # their count at the end

    @property
    def cost(self) -> float:
        return sum(payment.cost * payment.times for payment in self.payments)

    def turn_ends(self, allowance: float) -> list[Cell] | None:
        """The cell where each turn ends; None if some step costs more than a whole turn."""
        ends: list[Cell] = []
        left = 0.0
        for cell, cost, times in self.payments:
            if cost > allowance + SLACK:
                return None
            limits.enforce(
                times * cost / allowance, limits.MOVE_TURNS, "turns in one climb or flight", "check its heights"
            )
            for _ in range(times):
                if cost > left + SLACK:
                    ends.append(cell)
                    left = allowance
                ends[-1], left = cell, left - cost
        return ends


class Mover:
    """One creature's movement. Its arrays are by position."""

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
        self._settings = settings = creature.settings
        self.layout, self.grid, self.climb_cells = battle.layout_for(creature), battle.grid, settings.climb_cells
        self.start = self.grid.index_of(creature.cell)
        self.steps = self.layout.steps(settings.corners, creature.form)
        self.ground = self.layout.kept(_dearest_ground, creature.form)
        self.elevation = self.layout.highest_ground(creature.form)
        self.pays_for_climbs = battle.has_heights and not settings.flies and math.isinf(self.climb_cells)
        self._price, self._next_count = _step_tables(settings, battle.units_per_cell)
        self._units_per_cell = battle.units_per_cell
        nowhere: Bools = np.zeros(self.grid.count, dtype=bool)
        self.full, self.barred = (nowhere, nowhere) if alone else _crowding(battle, creature)
        if ignores_ground or settings.ignores_ground:
            self.ground = np.zeros_like(self.ground)
        elif hindered is not None:
            self._slow(self.grid.over_footprints(hindered, np.logical_or, creature.form).ravel())
        if settings.creatures_slow and not ignores_ground:
            self._slow(self.full)

    def search(
        self,
        start: int | None = None,
        limit: float = math.inf,
        goals: Ints | None = None,
        pricing: Pricing | None = None,
        count: int = 0,
    ) -> Routes:
        """The cheapest cost of every cell up to `limit`, or at least of the nearest of the `goals`."""
        cells = self.grid.count
        cost = np.full(len(self._price) * cells, np.inf)
        previous = np.empty(len(cost), dtype=np.int64)
        frontier = np.array([count * cells + (self.start if start is None else start)])
        cost[frontier], previous[frontier] = 0, frontier
        visited = [frontier]
        while len(frontier):
            progress.repeat()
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
        return distinct(self._steps_from(np.array([self.start]))[2] % self.grid.count)

    def may_enter(self, here: Ints, there: Ints) -> Bools:
        """Whether creatures and the climb allow these steps, where the walls do."""
        allowed: Bools = ~self.barred[there]
        if math.isfinite(self.climb_cells):
            allowed &= self.elevation[there] - self.elevation[here] <= self.climb_cells
        return allowed

    def fare(self, cells: Sequence[Cell], rise_cells: int = 0) -> Fare:
        """For a chain of open steps. A flier goes up or down by `rise_cells` on the way, and pays for the longer."""
        payments: list[Payment] = []
        climbs, count = [], 0
        for number, (here, there) in enumerate(pairwise(map(self.grid.index_of, cells))):
            if climbed := int(self._cells_climbed(here, there)):
                climbs.append((cells[number + 1], int(self.elevation[there] - self.elevation[here])))
                payments.append(Payment(cells[number], self._climb_price, climbed))
            _, direction, onward = self.grid.steps_from(np.array([here]), self.steps)
            paid_for = there if self._settings.ground_paid_on == "entering" else here
            key = count, self.grid.is_diagonal(direction[onward == there])[0], self.ground[paid_for]
            payments.append(Payment(cells[number + 1], float(self._price[key])))
            count = int(self._next_count[key])
        fare = Fare(payments, climbs, count)
        if (left := math.ceil(rise_cells - fare.cost / self._units_per_cell - SLACK)) > 0:
            payments.append(Payment(cells[-1], self._units_per_cell, left))
        return fare

    @property
    def _climb_price(self) -> float:
        """Of one cell of height: that of a straight step into difficult ground."""
        return float(self._price[0, 0, DIFFICULT])

    def _cells_climbed(self, here: Ints | int, there: Ints | int) -> Ints:
        rise = np.abs(self.elevation[there] - self.elevation[here])
        return np.asarray(np.maximum(rise - FREE_RISE_CELLS, 0) * self.pays_for_climbs)

    def _slow(self, positions: Bools) -> None:
        self.ground = np.maximum(self.ground, positions * np.uint8(DIFFICULT))

    def _steps_from(self, states: Ints) -> tuple[Ints, Ints, Ints, Floats]:
        """Each step that can be taken: its state, direction, next state and price."""
        count, here = np.divmod(states, self.grid.count)
        which, direction, there = self.grid.steps_from(here, self.steps)
        allowed = self.may_enter(here[which], there)
        which, direction, there = which[allowed], direction[allowed], there[allowed]
        paid_for = there if self._settings.ground_paid_on == "entering" else here[which]
        key = count[which], self.grid.is_diagonal(direction), self.ground[paid_for]
        price = self._price[key]
        if self.pays_for_climbs:
            price += self._cells_climbed(here[which], there) * self._climb_price
        return states[which], direction, self._next_count[key] * self.grid.count + there, price


def _dearest_ground(layout: Layout, form: int) -> Bytes:
    """For each position, under its footprint."""
    terrain = np.where(layout.passable, layout.ground.terrain, OPEN)
    return layout.grid.over_footprints(terrain, np.maximum, form).ravel()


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
    grid, settings = battle.grid, creature.settings
    cells, owners = battle.occupied
    present = battle.counting[owners] & (owners != creature.index)
    if battle.has_heights:  # a flier is in nobody's way at another height
        flies = np.array([one.settings.flies for one in battle.creatures])
        elevations = battle.elevations_at(replace(creature, form=1), cells)
        present &= (battle.height_gaps(creature, owners, elevations) == 0) | ~(flies[owners] | settings.flies)
    cells, owners = cells[present], owners[present]
    full = np.bincount(cells, minlength=grid.count) >= settings.cell_capacity
    barred = full.copy() if settings.passes == "nobody" else np.zeros_like(full)
    if settings.passes == "non-enemies":
        hostile = cells[battle.enemies_of(creature)[owners]]
        barred[hostile] = full[hostile]
    # A large token that starts on top of another must be able to walk off it.
    barred[battle.cells_of(creature)] = False
    full, barred = (
        grid.over_footprints(mask.reshape(grid.shape), np.logical_or, creature.form).ravel() for mask in (full, barred)
    )
    return full, barred


class Routability:
    """Answers without a search, from parts of the board that like creatures share."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, float, bytes], tuple[Ints, Ints, Ints]] = {}

    def within_reach(self, mover: Mover, places: Ints) -> Bools:
        key = id(mover.steps), mover.climb_cells, np.flatnonzero(mover.barred).tobytes()
        if key not in self._known:
            if len(self._known) >= 4:  # each is as large as the board
                self._known.clear()
            self._known[key] = _parts(mover)
        part, leaving, entering = self._known[key]
        return np.asarray(led_to(len(part), part[mover.start], leaving, entering)[part[places]])


def _parts(mover: Mover) -> tuple[Ints, Ints, Ints]:
    """The parts joined by two-way steps, and the parts at either end of each one-way step."""
    part = np.arange(mover.grid.count)
    one_way = []
    for direction in mover.grid.directions:
        here = np.flatnonzero(has_step(mover.steps, direction))
        there = mover.grid.neighbours(here, direction)
        forward = mover.may_enter(here, there)
        back = mover.may_enter(there, here) & has_step(mover.steps.flat[there], opposite(direction))
        one_way.append(np.array([here[forward & ~back], there[forward & ~back]]))
        if direction < opposite(direction):
            part = components(len(part), part[here[forward & back]], part[there[forward & back]])[part]
    leaving, entering = part[np.hstack(one_way)]
    return part, leaving, entering


def places_beside(battle: Battle, creature: Creature) -> tuple[Ints, Ints]:
    """Pairs of a position for this creature and another that it would be engaged with there, but not on.

    A flier may go up or down there.
    """
    grid, form, (cells, owners) = battle.grid, creature.form, battle.approaches(creature)
    which, position = grid.covering(cells, form)
    owner = owners[which]
    fits = battle.layout.fits(form).flat[position] & (owner != creature.index)
    fits &= ~grid.overlap(grid.footprints(position, form), battle.footprints[owner])
    if battle.has_heights and not creature.settings.flies:
        fits &= battle.height_gaps(creature, owner, battle.elevations_at(creature, position)) <= 1
    return np.divmod(distinct(position[fits] * len(battle.creatures) + owner[fits]), len(battle.creatures))


def nothing_between(battle: Battle, creature: Creature, others: Ints) -> Bools:
    """Whether the line between its nearest cell and each other's is clear of what stops movement."""
    layout = battle.layout_for(creature)
    near, far = battle.grid.nearest_cells(creature.footprint, battle.footprints[others])
    return ~layout.movement.bars(layout.points[near], layout.points[far])


def shoves(battle: Battle, victim: Creature, by: Creature, way: Shove) -> list[Cell]:
    """The cells one step from a creature that it can be forced into. Difficult ground does not matter."""
    mover = Mover(battle, victim, ignores_ground=True)
    places = mover.one_step_away()
    places = places[~mover.full[places]]
    before = battle.grid.distance(by.footprint, victim.footprint, by.settings.diagonals)
    after = battle.grid.distance(by.footprint, battle.grid.footprints(places, victim.form), by.settings.diagonals)
    wanted = {"away": after > max(float(before), 1), "towards": after < before, "any": after >= 0}[way]
    return [battle.grid.cell_of(place) for place in places[wanted]]
