"""The cells from which one move engages any of some creatures. Each search runs backwards, from the victims."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from converter import progress
from converter.engine.battle import Battle, Creature, Probe
from converter.engine.columns import concatenated
from converter.engine.fares import SEARCH_SLACK
from converter.engine.game import Game
from converter.engine.melee import places_beside
from converter.engine.movement import Mover
from converter.engine.survey.network import SLACK, Links, first_cells
from converter.geometry import Bools, Floats, Ints, distinct, least_of_each
from converter.model.building import each_floor
from converter.model.scene import Scene


class Ambushes(NamedTuple):
    cells: Ints
    costs: Floats  # of the move, with whatever a door takes from it
    victims: Ints  # the index of the creature that is nearest to each

    def subset(self, chosen: Ints | Bools) -> "Ambushes":
        return Ambushes(self.cells[chosen], self.costs[chosen], self.victims[chosen])


class _Steps(NamedTuple):
    here: Ints
    there: Ints
    price: Floats
    opens: Bools  # a door
    diagonals: Ints  # their count before it
    next_diagonals: Ints


def with_stand_ins(game: Game, places: Sequence[Probe], scene: Scene) -> tuple[Game, list[Creature]]:
    """The same fight with a default creature at each place, as `measure` has when it is asked about a cell."""
    floors = game.floors
    battles = Battle.of_building(scene, lambda one: floors[one.floor].battle.layout, game.battle.rules, places)
    game = game.of_floors(battles)[scene.floor]
    return game, game.battle.creatures[-len(places) :]


def ambushes_on(game: Game, ambusher: Creature, links: Links, victims: Sequence[Creature], unseen: Bools) -> Ambushes:
    """Each cell once, in order."""
    if not victims:
        return Ambushes(np.zeros(0, dtype=int), np.zeros(0), np.zeros(0, dtype=int))
    found = (_by_steps if game.moves_on_the_grid else _by_string)(game, ambusher, links, victims)
    movers = [one.mover(one.battle.arrived(ambusher)) for one in game.floors.values()]
    can_wait = np.concatenate([mover.layout.passable.ravel() & ~mover.map.astride for mover in movers])
    found = found.subset((unseen & can_wait)[found.cells])
    return found.subset(least_of_each(found.cells, found.costs)) if len(found.cells) else found


def _by_steps(game: Game, ambusher: Creature, links: Links, victims: Sequence[Creature]) -> Ambushes:
    movers = [one.mover(one.battle.arrived(ambusher), opens="unlatched") for one in game.floors.values()]
    full, barred = np.hstack([(mover.full, mover.barred) for mover in movers])
    allowance = game.allowance(ambusher)
    turn = game.turn(ambusher, allowance)
    if turn.door.free_each_turn and not turn.door.moves:  # a door past the free ones waits for the next turn
        turn = turn._replace(door=turn.door._replace(moves=ambusher.settings.moves_in_reach + 1))
    # A state is a cell with a count of diagonals. Doors take as much from a move in either order.
    shape = turn.door.free_each_turn + 1, len(ambusher.settings.diagonals), len(full)
    cost, victim = np.full(shape, np.inf), np.zeros(shape, dtype=np.int32)

    def lower(states: Ints, totals: Floats, owners: Ints) -> Ints:
        better = (totals <= allowance + SEARCH_SLACK) & (totals < cost.flat[states] - 1e-9)
        states, totals, owners = states[better], totals[better], owners[better]
        np.minimum.at(cost.reshape(-1), states, totals)
        is_best = totals == cost.flat[states]
        victim.flat[states[is_best]] = owners[is_best]
        return distinct(states)

    ends, owners, by_a_door = _places_to_strike(game, ambusher, victims)
    nothing = np.zeros(len(ends))
    spent, free_used = turn.after_steps(nothing, np.zeros_like(ends), nothing, by_a_door)
    from_the_spot = Ambushes(ends, spent, owners).subset(spent <= allowance + SEARCH_SLACK)
    free, counts = ~full[ends], np.arange(shape[1])[:, None]
    states = np.ravel_multi_index((free_used[free], counts, ends[free]), shape).ravel()
    frontier = lower(states, np.tile(spent[free], shape[1]), np.tile(owners[free], shape[1]))
    while len(frontier):
        progress.repeat()
        cells = distinct(frontier % len(full))
        link = links.entering(cells[~barred[cells]])
        by_stairs = links.here[link], links.there[link], links.price[link], np.zeros(len(link), dtype=bool)
        found = [_Steps(*by_stairs, *np.full((2, len(link)), count)) for count in range(shape[1])]
        steps = concatenated([*found, *_steps_towards(cells, movers)])
        so_far = cost[:, steps.next_diagonals, steps.there]
        free_used, step = np.nonzero(np.isfinite(so_far))
        spent = so_far[free_used, step] + steps.price[step]
        totals, free_after = turn.after_steps(spent, free_used, np.zeros(len(step)), steps.opens[step])
        owners = victim[free_used, steps.next_diagonals[step], steps.there[step]]
        states = np.ravel_multi_index((free_after, steps.diagonals[step], steps.here[step]), shape)
        frontier = lower(states, totals, owners)
    free_used, cells = np.nonzero(np.isfinite(cost[:, 0]))
    moving = Ambushes(cells, cost[free_used, 0, cells], victim[free_used, 0, cells])
    return concatenated([from_the_spot, moving])


def _steps_towards(cells: Ints, movers: Sequence[Mover]) -> Iterator[_Steps]:
    """On each floor, all that leave the neighbours of some cells."""
    grid = movers[0].grid
    floors, positions = np.divmod(cells, grid.count)
    for floor in distinct(floors).tolist():
        mover, first = movers[floor], floor * grid.count
        around = distinct(grid.around(positions[floors == floor], grid.directions))
        counts, here = (one.ravel() for one in np.meshgrid(range(mover.counts), around[around >= 0], indexing="ij"))
        which, there, price, next_diagonals, opens = mover.onward(here, counts)
        yield _Steps(here[which] + first, there + first, price, opens, counts[which], next_diagonals)


def _places_to_strike(game: Game, ambusher: Creature, victims: Sequence[Creature]) -> tuple[Ints, Ints, Bools]:
    """Cells, the victim that each is beside, and whether a door must be opened between the two."""
    found = []
    for battle, first in zip(game.battles, first_cells(game).values(), strict=True):
        for by_a_door, doors in enumerate((battle, battle.among(battle.layout.unlatched))):
            cells, owners = places_beside(doors, battle.arrived(ambusher))
            found.append((cells + first, owners, np.full(len(cells), by_a_door)))
    cells, owners, by_doors = np.hstack(found)
    wanted = np.isin(owners, [one.index for one in victims])
    return cells[wanted], owners[wanted], by_doors[wanted] > 0


def _by_string(game: Game, ambusher: Creature, links: Links, victims: Sequence[Creature]) -> Ambushes:
    """An ambusher faces as it likes, so its run costs what the same run from its victim does, less the two bases."""
    units, allowance, grid, floors = game.battle.units_per_cell, game.allowance(ambusher), game.grid, list(game.floors)
    bases = np.array([(min(one.token.sides) + 1) / 2 * units for one in victims])
    probes = [Probe("", one.cell, one.token.at, one.floor) for one in victims]
    found = _runs_from(game, probes, -bases, [one.index for one in victims], allowance, are_at_victims=True)
    while len(found.cells):
        found = found.subset(least_of_each(found.cells, found.costs))
        cost = np.full(len(floors) * grid.count, np.inf)
        cost[found.cells] = np.maximum(found.costs, 0)
        totals = cost[links.there] + links.price
        if not len(link := np.flatnonzero((totals <= allowance + SEARCH_SLACK) & (totals < cost[links.here] - SLACK))):
            break
        owners = found.victims[np.searchsorted(found.cells, links.there[link])]
        starts = Ambushes(links.here[link], totals[link], owners)
        places = (divmod(cell, grid.count) for cell in starts.cells.tolist())
        probes = [Probe("", grid.cell_of(cell), floor=floors[floor]) for floor, cell in places]
        found = concatenated([found, starts, _runs_from(game, probes, starts.costs, owners.tolist(), allowance)])
    return found


def _runs_from(
    game: Game,
    starts: Sequence[Probe],
    spent: Floats,
    victims: list[int],
    allowance: float,
    are_at_victims: bool = False,
) -> Ambushes:
    """With what is left of a move, and by no stairs, since those may go only one way."""
    scene = each_floor(game.battle.scene, lambda floor: replace(floor, landings=()))
    game, runners = with_stand_ins(game, starts, scene)
    opened = {name: one.among(one.battle.layout.unlatched) for name, one in game.floors.items()}
    runs, first, found = list(zip(runners, spent, victims, strict=True)), first_cells(game), []
    for runner, cost, victim in progress.counted("looking for ambushes", runs):
        there = opened[runner.floor]
        runner = there.twin(runner)
        cells, costs = there.reach(replace(runner, settings=runner.settings._replace(allowance=allowance - cost)))
        run = Ambushes(cells + first[runner.floor], costs + cost, np.full(len(cells), victim))
        is_overhead = are_at_victims and there.battle.height_gaps(runner)[victim] > 1
        found.append(run.subset(np.full(len(cells), not is_overhead)))
    return concatenated(found)
