"""Moving on the grid: what each step costs one creature, and the cheapest ways from a cell."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from converter import progress
from converter.engine.battle import Battle, Creature
from converter.engine.fares import SEARCH_SLACK, SLACK, Fare, Payment, Turn, Vault
from converter.geometry import Bools, Bytes, Floats, Ints, components, distinct
from converter.model.board import DIFFICULT, OPEN
from converter.model.cells import Cell
from converter.model.grid import opposite
from converter.model.rules import Settings
from converter.raster.hurdles import Opens, doors_at, hurdles_of, step_map, walls_at
from converter.raster.layout import Layout, has_step

FREE_RISE_CELLS = 1  # a step that goes up or down by more is a climb
_GROUNDS = 3  # open, difficult and greater difficult


class Steps(NamedTuple):
    """Some steps that a search tries."""

    here: Ints
    there: Ints
    direction: Ints
    price: Floats  # the rule set's


Pricing = Callable[[Steps], Floats]  # in place of the rule set's


class Onward(NamedTuple):
    """All the ways on from some states."""

    which: Ints  # of those each leaves
    there: Ints
    price: Floats
    diagonals: Ints  # their count after it
    opens: Bools  # a door


class Routes(NamedTuple):
    """The result of a search. A state is a cell with a count of the diagonals, and of free doors, so far."""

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


def search(
    onward: Callable[[Ints, Ints], Onward],
    shape: tuple[int, int],
    turn: Turn | None,
    start: tuple[int, int],
    limit: float,
    goals: Ints | None,
) -> Routes:
    """The cheapest cost of every cell up to `limit`, or at least of the nearest of the `goals`.

    `shape` and `start` are a count of diagonals and a cell. With a `turn`, costs have in them what doors take from it.
    """
    counts, cells = shape
    cost = np.full(cells * counts * (1 + (turn.door.free_each_turn if turn else 0)), np.inf)
    previous = np.empty(len(cost), dtype=np.int64)
    frontier = np.array([start[0] * cells + start[1]])
    cost[frontier], previous[frontier] = 0, frontier
    visited = [frontier]
    while len(frontier):
        progress.repeat()
        if goals is not None:
            limit = min(limit, cost.reshape(-1, cells)[:, goals].min(initial=math.inf))
        layer, here = np.divmod(frontier, cells)
        which, there, price, layer, opens = onward(here, layer % counts)
        source = frontier[which]
        if turn:
            total, free_used = turn.after_steps(cost[source], source // (cells * counts), price, opens)
            layer = layer + free_used * counts
        else:
            total = cost[source] + price
        state = layer * cells + there
        better = (total <= limit + SEARCH_SLACK) & (total < cost[state] - 1e-12)
        source, state, total = source[better], state[better], total[better]
        np.minimum.at(cost, state, total)
        best = total == cost[state]
        previous[state[best]] = source[best]
        frontier = distinct(state)
        visited.append(frontier)
    return Routes(cost.reshape(-1, cells), previous, distinct(np.concatenate(visited) % cells))


class Mover:
    """One creature's movement on one floor. Its arrays are by position."""

    def __init__(
        self,
        battle: Battle,
        creature: Creature,
        *,
        alone: bool = False,
        ignores_ground: bool = False,
        hindered: Bools | None = None,
        vaults: bool = True,
        opens: Opens = "none",
        turn: Turn | None = None,
    ) -> None:
        """`alone` takes the other creatures away, and `hindered` cells count as difficult.

        With a `turn`, a search's costs have in them what the doors that it `opens` take from that.
        """
        self._battle, self._creature, self._settings, self._opens = battle, creature, creature.settings, opens
        settings, form = creature.settings, creature.form
        self.layout, self.grid, self.climb_cells = battle.layout_for(creature), battle.grid, settings.climb_cells
        self.start = self.grid.index_of(creature.cell)
        vaulting = battle.vaulting_layout(creature) if vaults else self.layout
        self.map = self.layout.kept(
            step_map, None if vaulting is self.layout else vaulting, settings.corners, form, opens
        )
        self.steps = self.map.steps
        self.ground = self.layout.kept(_dearest_ground, form)
        self.elevation = self.layout.highest_ground(form)
        self.pays_for_climbs = battle.has_heights and not settings.flies and math.isinf(self.climb_cells)
        self._flies_over = settings.flies and self.map.has_vaults
        self.turn = turn
        self._price, self._next_count = _step_tables(settings, battle.units_per_cell)
        self.counts = len(self._price)  # of diagonals
        nowhere: Bools = np.zeros(self.grid.count, dtype=bool)
        self.full, self.barred = (nowhere, nowhere) if alone else _crowding(battle, creature)
        if ignores_ground or settings.ignores_ground:
            self.ground = np.zeros_like(self.ground)
        elif hindered is not None:
            self._slow(self.grid.over_footprints(hindered, np.logical_or, form).ravel())
        if settings.creatures_slow and not ignores_ground:
            self._slow(self.full)
        if self.map.has_vaults:
            self.full = self.full | self.map.astride

    def search(
        self,
        start: int | None = None,
        limit: float = math.inf,
        goals: Ints | None = None,
        pricing: Pricing | None = None,
    ) -> Routes:
        turn, shape = self.turn if self.map.has_doors else None, (self.counts, self.grid.count)
        first = 0, self.start if start is None else start
        return search(partial(self.onward, pricing=pricing), shape, turn, first, limit, goals)

    def onward(self, cells: Ints, counts: Ints, pricing: Pricing | None = None) -> Onward:
        which, steps, diagonals = self.steps_from(cells, counts)
        opens = (
            self.opens_a_door(steps.here, steps.direction) if self.map.has_doors else np.zeros(len(which), dtype=bool)
        )
        return Onward(which, steps.there, pricing(steps) if pricing else steps.price, diagonals, opens)

    def stops_within(self, allowance: float) -> tuple[Ints, Floats]:
        """The other positions where a move can end, by row and then column, and their costs."""
        routes = self.search(limit=allowance)
        stops = routes.visited[~self.full[routes.visited] & (routes.visited != self.start)]
        return stops, routes.cheapest(stops)

    def one_step_away(self) -> Ints:
        """The positions that one step leads to, whatever it costs."""
        return distinct(self.onward(np.array([self.start]), np.array([0])).there)

    def connected_parts(self) -> tuple[Ints, Ints, Ints]:
        """Each position's part, within which steps go both ways, and the parts at either end of each one-way step."""
        key = id(self.steps), self.climb_cells, np.flatnonzero(self.barred).tobytes()
        return self._battle.recent(key, partial(_connected_parts, self))

    def may_enter(self, here: Ints, there: Ints) -> Bools:
        """Whether creatures and the climb allow these steps, where the walls do."""
        allowed: Bools = ~self.barred[there]
        if math.isfinite(self.climb_cells):
            allowed &= self.elevation[there] - self.elevation[here] <= self.climb_cells
        return allowed

    def opens_a_door(self, here: Ints, direction: Ints) -> Bools:
        return np.asarray(self.map.doors[here] >> direction & 1, dtype=bool)

    def vaults(self, here: Ints, direction: Ints) -> Bools:
        return np.asarray(self.map.vaults[here] >> direction & 1, dtype=bool)

    def fare(self, cells: Sequence[Cell], rise_cells: int = 0, diagonals: int = 0) -> Fare:
        """For a chain of steps. A flier goes up or down by `rise_cells` on the way, and pays for the longer."""
        positions, units = np.array(list(map(self.grid.index_of, cells))), self._battle.units_per_cell
        here, there = positions[:-1], positions[1:]
        which, direction, onward = self.grid.steps_from(here, self.steps)
        direction = direction[onward == there[which]]
        kinds, heights = self._hurdles_met(here, there, self.vaults(here, direction))
        climbed, flown = self._cells_climbed(here, there), self._cells_flown(heights)
        columns, opens = self._price_columns(here, there, direction), self.opens_a_door(here, direction)
        fare = Fare([], [], [], diagonals)
        for step, (cell, onto) in enumerate(pairwise(cells)):
            if opens[step]:
                met = doors_at(self._battle.layout, self._opens, self._creature.form, here[[step]], there[[step]])
                fare = fare.opening(cell, met[0][0])
            if climbed[step]:
                fare.climbs.append((onto, int(self.elevation[there[step]] - self.elevation[here[step]])))
                fare.payments.append(Payment(cell, self._climb_price, int(climbed[step])))
            if flown[step] and self._settings.flying_up:
                fare.payments.append(Payment(cell, self._settings.flying_up * units, int(flown[step])))
            if step in kinds and (flown[step] or not self.map.astride[here[step]]):
                fare.vaults.append(Vault(onto, kinds[step], float(heights[step])))
            key = fare.diagonals, self.grid.is_diagonal(direction[step]), columns[step]
            fare.payments.append(Payment(onto, float(self._price[key])))
            fare = fare._replace(diagonals=int(self._next_count[key]))
        left = max(math.ceil(abs(rise_cells) - fare.cost / units - SLACK), 0)
        surcharge = (self._settings.flying_up - 1) * units if rise_cells > 0 else 0
        flight = (
            Payment(cells[-1], units + surcharge, left),
            Payment(cells[-1], max(surcharge, 0), abs(rise_cells) - left),
        )
        fare.payments.extend(payment for payment in flight if payment.cost and payment.times)
        return fare

    @property
    def _climb_price(self) -> float:
        """Of one cell of height: that of a straight step into difficult ground."""
        return float(self._price[0, 0, DIFFICULT])

    def _cells_climbed(self, here: Ints, there: Ints) -> Ints:
        rise = np.abs(self.elevation[there] - self.elevation[here])
        return np.asarray(np.maximum(rise - FREE_RISE_CELLS, 0) * self.pays_for_climbs)

    def _cells_flown(self, heights: Floats) -> Ints:
        """Upwards, to clear hurdles that are so high."""
        return np.ceil(heights - SLACK).astype(np.int64) * self._flies_over

    def _hurdles_met(self, here: Ints, there: Ints, vaults: Bools) -> tuple[dict[int, str], Floats]:
        """The kind of the highest that each vault meets, and the cells from the mover's feet up to it."""
        heights, which, creature = np.zeros(len(here)), np.flatnonzero(vaults), self._creature
        if not len(which):
            return {}, heights
        hurdles = self._battle.layout.kept(hurdles_of, creature.stance, self._battle.scene.cell_ft)
        step, wall = walls_at(hurdles.walls, self.layout, creature.form, here[which], there[which])
        upwards = np.argsort(hurdles.tops[wall])
        step, wall = which[step[upwards]], wall[upwards]
        # One that is over an obstacle already is as high as the lowest top that it meets.
        feet, is_astride = creature.stance.feet_on(self.elevation[here]), self.map.astride[here[step]]
        feet[step[is_astride][::-1]] = hurdles.tops[wall[is_astride][::-1]]
        np.maximum.at(heights, step, hurdles.tops[wall] - feet[step])
        return dict(zip(step.tolist(), map(hurdles.kinds.__getitem__, wall.tolist()), strict=True)), heights

    def _slow(self, positions: Bools) -> None:
        self.ground = np.maximum(self.ground, positions * np.uint8(DIFFICULT))

    def _price_columns(self, here: Ints, there: Ints, direction: Ints) -> Bytes:
        ground: Bytes = self.ground[there if self._settings.ground_paid_on == "entering" else here]
        if self.map.has_vaults and not self._flies_over:
            ground += self.vaults(here, direction) * np.uint8(_GROUNDS)
        return ground

    def steps_from(self, cells: Ints, counts: Ints) -> tuple[Ints, Steps, Ints]:
        """Each step that can be taken, with which of the cells it leaves and the next count of diagonals."""
        which, direction, there = self.grid.steps_from(cells, self.steps)
        allowed = self.may_enter(cells[which], there)
        which, direction, there = which[allowed], direction[allowed], there[allowed]
        here, count = cells[which], counts[which]
        key = count, self.grid.is_diagonal(direction), self._price_columns(here, there, direction)
        price = self._price[key]
        if self.pays_for_climbs:
            price += self._cells_climbed(here, there) * self._climb_price
        if self._flies_over:
            heights = self._hurdles_met(here, there, self.vaults(here, direction))[1]
            price += self._cells_flown(heights) * self._settings.flying_up * self._battle.units_per_cell
        return which, Steps(here, there, direction, price), self._next_count[key]


def _dearest_ground(layout: Layout, form: int) -> Bytes:
    """For each position, under its footprint."""
    terrain = np.where(layout.passable, layout.ground.terrain, OPEN)
    return layout.grid.over_footprints(terrain, np.maximum, form).ravel()


def _step_tables(settings: Settings, units_per_cell: float) -> tuple[Floats, Ints]:
    """A step's price and the next count of diagonals, by [count, is diagonal, ground]. Vaults follow the grounds."""
    counts, costs = len(settings.diagonals), (*settings.ground_costs, settings.vault_cost)
    price, next_count = np.empty((counts, 2, len(costs))), np.empty((counts, 2, len(costs)), dtype=np.int64)
    for count, diagonal in enumerate(settings.diagonals):
        for ground, cost in enumerate(costs):
            price[count, :, ground] = (cost.times + cost.plus, cost.diagonal or diagonal * cost.times + cost.plus)
            next_count[count, :, ground] = count, count if cost.diagonal else (count + 1) % counts
    # A vault on to slow ground costs the dearer of the two.
    is_dearer = price[..., _GROUNDS:] > price[..., :_GROUNDS]
    prices, next_counts = (
        np.dstack([table[..., :_GROUNDS], np.where(is_dearer, table[..., _GROUNDS:], table[..., :_GROUNDS])])
        for table in (price, next_count)
    )
    return prices.astype(float) * units_per_cell, next_counts.astype(np.int64)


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
    barred[battle.cells_of(creature)] &= creature.visits
    full, barred = (
        grid.over_footprints(mask.reshape(grid.shape), np.logical_or, creature.form).ravel() for mask in (full, barred)
    )
    return full, barred


def _connected_parts(mover: Mover) -> tuple[Ints, Ints, Ints]:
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
