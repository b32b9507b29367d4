"""Between two creatures on the grid: the cheapest way, and the nearest clear shot."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from converter import progress
from converter.engine.battle import Creature
from converter.engine.movement import Mover, places_beside
from converter.geometry import Floats, Ints, distance_to, norm
from converter.model.cells import Cell
from converter.model.words import plain

if TYPE_CHECKING:
    from converter.engine.game import Details, Game

# Among equally cheap ways, the one nearest the straight line wins; this is too small to beat a real cost.
_TIE_BREAK = 1e-8


def way_to(game: Game, viewer: Creature, target: Creature, through: Sequence[Cell]) -> Details | None:
    grid, mover, flies = game.grid, game.mover(viewer), viewer.settings.flies

    def covering(cell: Cell) -> Ints:
        return grid.covering(np.array([grid.index_of(cell)]), viewer.form)[1]

    if target.synthetic:
        goals = covering(target.cell)
    else:
        places, owners = places_beside(game.battle, viewer)
        goals = places[owners == target.index]
        if game.battle.engaged_from(viewer, [mover.start], math.inf if flies else 0)[target.index]:
            goals = np.append(goals, mover.start)
    goals = goals[~mover.full[goals] | (goals == mover.start)]
    cells = [viewer.cell]
    for leg_goals in (*map(covering, through), goals):
        leg = _cheapest_leg(mover, cells, leg_goals)
        if leg is None:
            return None
        cells += map(grid.cell_of, leg[1:])
    arrived = game.battle.moved_to(viewer, cells[-1])
    rise_cells = 0 if target.synthetic else max(int(game.battle.height_gaps(arrived)[target.index]) - 1, 0)
    way = _priced(game, viewer, cells, rise_cells * game.counts_height)
    rise = math.copysign(rise_cells * game.battle.units_per_cell, target.elevation - arrived.elevation)
    return way | ({"flight": plain(rise)} if rise else {})


def way_to_clear_shot(game: Game, viewer: Creature, target: Creature) -> Details | None:
    battle, grid, mover = game.battle, game.grid, game.mover(viewer)

    def is_clear_from(cell: Cell) -> bool:
        return game.view(battle.moved_to(viewer, cell), False).sightings[target.index].sight == "clear"

    if is_clear_from(viewer.cell):
        return {"cell": viewer.cell} | _priced(game, viewer, [viewer.cell])
    hopeful = grid.over_footprints(game.sight.may_see(viewer, target), np.logical_or, viewer.form).ravel()
    hopeful[battle.cells_of(target)] = False
    routes = mover.search()
    places = routes.visited[hopeful[routes.visited] & ~mover.full[routes.visited]]
    nearness = norm(battle.layout.points[places] - battle.layout.points[mover.start])
    ordered = places[np.lexsort((nearness, routes.cheapest(places)))].tolist()
    for position in progress.counted("looking for a clear shot", ordered):
        if is_clear_from(cell := grid.cell_of(position)):
            return {"cell": cell} | _priced(game, viewer, list(map(grid.cell_of, routes.path_to(position))))
    return None


def _priced(game: Game, creature: Creature, cells: Sequence[Cell], rise_cells: int = 0) -> Details:
    fare = game.mover(creature).fare(cells, rise_cells)
    ends = game.turn_ends(creature, fare)
    price = {"cost": plain(fare.cost), "turns": None if ends is None else len(ends)}
    return {"cells": tuple(cells), **price, **game.path_details(creature, cells, fare)}


def _cheapest_leg(mover: Mover, so_far: Sequence[Cell], goals: Ints) -> list[int] | None:
    if not len(goals):
        return None
    points, start = mover.layout.points, mover.grid.index_of(so_far[-1])
    line = points[start], points[goals].mean(axis=0)

    def pricing(cells: Ints, directions: Ints, usual: Floats) -> Floats:
        return usual + _TIE_BREAK * (distance_to(points[cells], *line) + mover.grid.is_diagonal(directions))

    routes = mover.search(start, goals=goals, pricing=pricing, count=mover.fare(so_far).diagonals)
    costs = routes.cheapest(goals)
    return routes.path_to(int(goals[np.argmin(costs)])) if np.isfinite(costs.min()) else None
