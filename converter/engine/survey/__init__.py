"""A survey for one side: what it sees, where it can be ambushed from, and where the way to its foes narrows."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from converter import limits, progress
from converter.engine.battle import Creature, Probe
from converter.engine.game import Game
from converter.engine.sight import perceived_in
from converter.engine.survey.ambush import ambushes_on, with_stand_ins
from converter.engine.survey.chokepoints import Chokepoint, Crossing
from converter.engine.survey.network import FloorSteps, Links, Network, first_cells
from converter.engine.survey.rooms import busiest_passages
from converter.engine.survey.words import Findings
from converter.geometry import Bytes, Ints
from converter.model.board import UNSEEN
from converter.model.scene import Side
from converter.model.survey import MOST_EXPOSURE, Survey

MOST_NAMED = 5


def survey(game: Game, side: Side, known_sights: Mapping[int, Bytes]) -> list[Survey]:
    """One for each floor. `known_sights` are the maps of what is UNSEEN that creatures have of their own floors."""
    counting = [one for battle in game.battles for one in battle.creatures if one.counts]
    own = [one for one in counting if one.token.side == side]
    foes = [one for one in counting if own and one.is_enemy_of(own[0])]
    exposure = _exposure(game, own, known_sights)
    is_free = ~game.battle.is_taken & game.battle.layout.passable.ravel()
    free_cell = game.grid.cell_of(int(np.argmax(is_free)))
    game, (stand_in,) = with_stand_ins(game, [Probe("", free_cell)], game.battle.scene)
    links = Links.of(game, stand_in)
    progress.report("looking for ambushes")
    ambushes = ambushes_on(game, stand_in, links, own, exposure.ravel() == 0)
    progress.report("looking for chokepoints")
    network = Network([FloorSteps(battle, battle.arrived(stand_in)) for battle in game.battles], links)
    chokes, has_way, most = list[Chokepoint](), True, MOST_NAMED
    if foes:
        ends = _cells_of(game, own), _cells_of(game, foes), network.floors[0].least_detour_cells
        if not (crossing := Crossing(network, *ends)).has_way and links.kinds:  # then a path would jump, if it can
            crossing = Crossing(Network(network.floors, Links.of(game, stand_in, with_jumps=True)), *ends)
        chokes, has_way = crossing.chokes(), crossing.has_way
    are_elsewhere = bool(foes) and not chokes
    if not chokes:
        on_each = math.ceil(MOST_NAMED / len(network.floors))
        chokes = [choke for floor in network.floors for choke in busiest_passages(floor, on_each)]
        most = len(chokes)
    findings = Findings(network, side, own, foes, exposure, ambushes, chokes, are_elsewhere, has_way)
    return findings.surveys(MOST_NAMED, most)


def _exposure(game: Game, viewers: Sequence[Creature], known: Mapping[int, Bytes]) -> Bytes:
    """How many of them see each cell, by floor."""
    advice, floors = "survey a side with fewer tokens", game.floors
    limits.enforce(len(viewers) * game.grid.count, limits.TOKEN_MAP_CELLS, "cells in token maps", advice)
    exposure = np.zeros((len(floors), *game.grid.shape), dtype=np.uint8)
    for viewer in progress.counted("looking from each token", viewers):
        is_known = viewer.index in known and not floors[viewer.floor].shafts
        maps = {viewer.floor: known[viewer.index]} if is_known else _perceived_by(floors[viewer.floor], viewer)
        for counts, floor in zip(exposure, floors, strict=True):
            if floor in maps:
                counts += (maps[floor] != UNSEEN) & (counts < MOST_EXPOSURE)
    return exposure


def _perceived_by(game: Game, viewer: Creature) -> dict[str, Bytes]:
    """The map of how well it makes out each cell, by floor."""
    view = game.view(viewer, True)
    views = {viewer.floor: view._replace(map=view.shaded(game.battle, viewer)), **view.elsewhere}
    return {floor: perceived_in(one.map, one.cells_by_light) for floor, one in views.items() if one.map is not None}


def _cells_of(game: Game, creatures: Sequence[Creature]) -> Ints:
    first = first_cells(game)
    return np.concatenate([game.battle.cells_of(one) + first[one.floor] for one in creatures])
