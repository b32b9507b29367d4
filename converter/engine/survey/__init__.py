"""A survey for one side: what it sees, where it can be ambushed from, and where the way to its foes narrows."""

from collections.abc import Mapping, Sequence

import numpy as np

from converter import limits, progress
from converter.engine.battle import NOBODY, Battle, Creature, Probe
from converter.engine.game import Game
from converter.engine.sight import perceived_in
from converter.engine.survey.ambush import ambushes_on, with_strangers
from converter.engine.survey.chokepoints import Crossing, Floor
from converter.engine.survey.rooms import busiest_passages
from converter.engine.survey.words import Findings
from converter.geometry import Bytes, Ints
from converter.model.board import UNSEEN
from converter.model.scene import Side
from converter.model.survey import MOST_EXPOSURE, Survey

MOST_NAMED = 5


def survey(game: Game, side: Side, known_sights: Mapping[int, Bytes]) -> Survey:
    """`known_sights` are the maps of what is UNSEEN that have been worked out already, by creature."""
    battle = game.battle
    own = [one for one in battle.creatures if one.counts and one.token.side == side]
    foes = [one for one in battle.creatures if one.counts and own and one.is_enemy_of(own[0])]
    exposure = _exposure(game, own, known_sights)
    free_cell = game.grid.cell_of(int(np.argmax((battle.occupants == NOBODY) & battle.layout.passable.ravel())))
    game, (stranger,) = with_strangers(game, [Probe("", free_cell)])
    progress.report("looking for ambushes")
    ambushes = ambushes_on(game, stranger, own, exposure.ravel() == 0)
    progress.report("looking for chokepoints")
    floor = Floor(game.battle, stranger)
    between, has_way = [], True
    if foes:
        crossing = Crossing(floor, _cells_of(battle, own), _cells_of(battle, foes), floor.least_detour_cells)
        between, has_way = crossing.chokes(), crossing.has_way
    chokes = between or busiest_passages(floor, battle, MOST_NAMED)
    are_elsewhere = bool(foes) and not between
    return Findings(battle, side, own, foes, exposure, ambushes, floor, chokes, are_elsewhere, has_way).told(MOST_NAMED)


def _exposure(game: Game, viewers: Sequence[Creature], known: Mapping[int, Bytes]) -> Bytes:
    advice = "survey a side with fewer tokens"
    limits.enforce(len(viewers) * game.grid.count, limits.TOKEN_MAP_CELLS, "cells in token maps", advice)
    exposure = np.zeros(game.grid.shape, dtype=np.uint8)
    for viewer in progress.counted("looking from each token", viewers):
        seen = known[viewer.index] if viewer.index in known else _perceived_by(game, viewer)
        exposure += (seen != UNSEEN) & (exposure < MOST_EXPOSURE)
    return exposure


def _perceived_by(game: Game, viewer: Creature) -> Bytes | None:
    view = game.view(viewer, True)
    sight = view.shaded(game.battle, viewer)
    return sight if sight is None else perceived_in(sight, view.cells_by_light)


def _cells_of(battle: Battle, creatures: Sequence[Creature]) -> Ints:
    return np.concatenate(list(map(battle.cells_of, creatures)))
