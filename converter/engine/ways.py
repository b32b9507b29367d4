"""Between two creatures on the grid: the cheapest way, the nearest clear shot, and the wall that is in the way."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from converter import progress
from converter.engine.battle import Creature
from converter.engine.movement import Mover, places_beside, turns_needed
from converter.geometry import Floats, Ints, distance_to, meeting_point, norm
from converter.model.board import Target
from converter.model.cells import Cell
from converter.model.scene import Wall
from converter.model.words import plain

if TYPE_CHECKING:
    from converter.engine.game import Details, Game

# Among equally cheap ways, the one nearest the straight line wins; this is too small to beat a real cost.
_TIE_BREAK = 1e-8
_INSET_CELLS = 0.01


def way_to(game: Game, viewer: Creature, target: Creature, through: Sequence[Cell]) -> Details | None:
    grid, mover = game.grid, game.mover(viewer)

    def covering(cell: Cell) -> Ints:
        return grid.covering(np.array([grid.index_of(cell)]), viewer.size)[1]

    if target.synthetic:
        goals = covering(target.cell)
    else:
        places, owners = places_beside(game.battle, viewer)
        goals = places[owners == target.index]
        if game.battle.engaged_from(viewer, [mover.start])[target.index]:
            goals = np.append(goals, mover.start)
    goals = goals[~mover.full[goals] | (goals == mover.start)]
    cells = [viewer.cell]
    for leg_goals in (*map(covering, through), goals):
        leg = _cheapest_leg(mover, cells, leg_goals)
        if leg is None:
            return None
        cells += map(grid.cell_of, leg[1:])
    return _priced(game, viewer, cells)


def way_to_clear_shot(game: Game, viewer: Creature, target: Creature) -> Details | None:
    battle, grid, mover = game.battle, game.grid, game.mover(viewer)

    def is_clear_from(cell: Cell) -> bool:
        return game.view(battle.moved_to(viewer, cell), False).sightings[target.index].sight == "clear"

    if is_clear_from(viewer.cell):
        return {"cell": viewer.cell} | _priced(game, viewer, [viewer.cell])
    hopeful = grid.over_footprints(game.sight.may_see(target).reshape(grid.shape), np.logical_or, viewer.size).ravel()
    hopeful[battle.cells_of(target)] = False
    routes = mover.search()
    places = routes.visited[hopeful[routes.visited] & ~mover.full[routes.visited]]
    nearness = norm(battle.layout.points[places] - battle.layout.points[mover.start])
    ordered = places[np.lexsort((nearness, routes.cheapest(places)))].tolist()
    for position in progress.counted("looking for a clear shot", ordered):
        if is_clear_from(cell := grid.cell_of(position)):
            return {"cell": cell} | _priced(game, viewer, list(map(grid.cell_of, routes.path_to(position))))
    return None


def wall_in_the_way(game: Game, viewer: Creature, other: Creature, target: Target) -> tuple[Wall, Floats] | None:
    barriers, counts = game.battle.layout.sight, game.sight.walls_for(viewer)
    starts, ends = _lines_between(game, viewer, other)
    line, wall = barriers.meetings(starts, ends)
    stops = counts[wall] & barriers.faces(wall, starts[line])
    line, wall = line[stops], wall[stops]
    # The centre line comes first. Where it is free, walls are blamed only if no creature is.
    on_centre = line == 0
    if not len(line) or (target.screened_by and not on_centre.any()):
        return None
    if on_centre.any():
        segments = barriers.segments[wall[on_centre]]
        chosen = int(wall[on_centre][np.argmin(distance_to(starts[0], segments[:, :2], segments[:, 2:]))])
    else:
        chosen = int(np.argmax(np.bincount(wall)))
    first = int(line[wall == chosen].min())
    return barriers.walls[chosen], meeting_point(starts[first], ends[first], barriers.segments[chosen])


def _priced(game: Game, creature: Creature, cells: Sequence[Cell]) -> Details:
    costs, _ = game.mover(creature).step_costs(cells)
    price = {"cost": plain(sum(costs)), "turns": turns_needed(costs, game.allowance(creature))}
    return {"cells": tuple(cells), **price, **game.path_details(creature, cells)}


def _cheapest_leg(mover: Mover, so_far: Sequence[Cell], goals: Ints) -> list[int] | None:
    if not len(goals):
        return None
    points, start = mover.layout.points, mover.grid.index_of(so_far[-1])
    line = points[start], points[goals].mean(axis=0)

    def pricing(cells: Ints, directions: Ints, usual: Floats) -> Floats:
        return usual + _TIE_BREAK * (distance_to(points[cells], *line) + mover.grid.is_diagonal(directions))

    routes = mover.search(start, goals=goals, pricing=pricing, count=mover.step_costs(so_far)[1])
    costs = routes.cheapest(goals)
    return routes.path_to(int(goals[np.argmin(costs)])) if np.isfinite(costs.min()) else None


def _lines_between(game: Game, viewer: Creature, other: Creature) -> tuple[Floats, Floats]:
    """Centre to centre, then from just inside each corner to just inside each corner."""

    def inset_corners(one: Creature) -> Floats:
        points = game.grid.corners(game.grid.index_of(one.cell), one.size)
        inset: Floats = points + (game.grid.centre(one.cell, one.size) - points) * (2 * _INSET_CELLS / one.size)
        return inset

    own, theirs = inset_corners(viewer), inset_corners(other)
    starts, ends = np.repeat(own, len(theirs), axis=0), np.tile(theirs, (len(own), 1))
    return np.vstack([game.battle.centre_of(viewer), starts]), np.vstack([game.battle.centre_of(other), ends])
