"""The path, the clear shot and the obstruction for Cyno's figures, which are not held to cells."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from converter.engine.creatures import Creature
from converter.engine.games.cyno import Cyno
from converter.engine.games.game import Details
from converter.geometry.segments import segments_of
from converter.model.board import Target
from converter.model.cells import Cell, Point, cell_at
from converter.model.words import plain
from converter.questions.obstructions import creatures_in_the_way, meeting_point, wall_entry

_LONGEST_SEARCH_TURNS = 16


def route_to(game: Cyno, viewer: Creature, goal: Point, through: Sequence[Cell] = ()) -> Details | None:
    """The cheapest taut route. Its `cells` are those of its corners."""
    route = game.route(viewer, goal, [_middle(game, cell) for cell in through])
    if route is None:
        return None
    return {
        "cells": [cell_at(point) for point in route.points],
        "points": [[plain(x), plain(y)] for x, y in route.points],
        "length": plain(route.length_in),
        "turning": plain(route.turning_in),
        "cost": plain(route.cost_in),
        "turns": route.turns("run"),
        "turns_walking": route.turns("walk"),
    }


def route_to_clear_shot(game: Cyno, viewer: Creature, target: Creature) -> Details | None:
    """The cheapest place to run to from which, once it has turned to look, the viewer sees the target clearly."""
    layout = game.battle.layout
    if game.sees_from(viewer, target, np.array([layout.index_of(viewer.cell)]))[0]:
        return {"cell": viewer.cell} | (route_to(game, viewer, viewer.token.at) or {})
    for turns in (1, 4, _LONGEST_SEARCH_TURNS):
        tireless = replace(viewer, settings=viewer.settings._replace(allowance=game.allowance(viewer) * turns))
        places, costs = game.reach(tireless)
        clear = game.sees_from(viewer, target, places)
        if clear.any():
            cell = layout.cell_of(places[clear][np.argmin(costs[clear])])
            route = route_to(game, viewer, _middle(game, cell, viewer.size))
            return route and {"cell": cell} | route
    return None


def ruler_obstructions(game: Cyno, viewer: Creature, other: Creature, target: Target) -> list[Details]:
    wall = None if target.sight == "clear" else game.wall_between(viewer, other)
    if wall is None:
        return creatures_in_the_way(target)
    at = meeting_point(np.array(viewer.token.at), np.array(other.token.at), segments_of([wall])[0])
    return [wall_entry(wall, at), *creatures_in_the_way(target)]


def _middle(game: Cyno, cell: Cell, size: int = 1) -> Point:
    middle = cell[0] + size / 2, cell[1] + size / 2
    return game.battle.layout.standing.get(cell, middle) if size == 1 else middle
