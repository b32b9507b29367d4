"""The cheapest way from one creature to another, or to a cell."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from converter.engine.creatures import Creature
from converter.engine.games.game import Details, Game
from converter.engine.melee import places_beside
from converter.engine.movement import Mover, turns_needed
from converter.geometry.arrays import Floats, Ints
from converter.geometry.segments import distance_to
from converter.model.cells import Cell
from converter.model.words import plain

# Among equally cheap ways, the one nearest the straight line wins; this is too small to beat a real cost.
_TIE_BREAK = 1e-8


class Way(NamedTuple):
    cells: tuple[Cell, ...]
    cost: float
    turns: int | None
    details: Details

    def as_json(self) -> Details:
        return {"cells": self.cells, "cost": plain(self.cost), "turns": self.turns, **self.details}


def way_to(game: Game, viewer: Creature, target: Creature, through: Sequence[Cell]) -> Way | None:
    """To a cell itself, or to the nearest place that engages a creature, by each of `through` in turn."""
    battle, layout, mover = game.battle, game.battle.layout, game.mover(viewer)
    if target.synthetic:
        goals = _covering(game, viewer, target.cell)
    else:
        places, owners = places_beside(battle, viewer)
        goals = places[owners == target.index]
        if battle.engaged_from(viewer, np.array([mover.start]))[target.index]:
            goals = np.append(goals, mover.start)
    goals = goals[~mover.full[goals] | (goals == mover.start)]
    cells = [viewer.cell]
    for leg_goals in (*(_covering(game, viewer, cell) for cell in through), goals):
        leg = _cheapest_leg(mover, cells, leg_goals)
        if leg is None:
            return None
        cells += map(layout.cell_of, leg[1:])
    return priced(game, viewer, cells)


def priced(game: Game, creature: Creature, cells: Sequence[Cell]) -> Way:
    costs, _ = game.mover(creature).step_costs(cells)
    return Way(
        tuple(cells), sum(costs), turns_needed(costs, game.allowance(creature)), game.path_details(creature, cells)
    )


def _covering(game: Game, creature: Creature, cell: Cell) -> Ints:
    """The positions at which a creature covers a cell."""
    back = creature.size - 1
    return game.battle.layout.block((cell[0] - back, cell[1] - back), creature.size)


def _cheapest_leg(mover: Mover, so_far: Sequence[Cell], goals: Ints) -> list[int] | None:
    if not len(goals):
        return None
    points, start = mover.layout.points, mover.layout.index_of(so_far[-1])
    line = points[start], points[goals].mean(axis=0)

    def pricing(cells: Ints, directions: Ints, usual: Floats) -> Floats:
        return usual + _TIE_BREAK * (distance_to(points[cells], *line) + directions % 2)

    routes = mover.search(start, goals=goals, pricing=pricing, count=mover.step_costs(so_far)[1])
    costs = routes.cheapest(goals)
    return routes.path_to(int(goals[np.argmin(costs)])) if np.isfinite(costs.min()) else None
