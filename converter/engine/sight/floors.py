"""Sight between floors. It is clear or none, by the one line from head to head, and no creature is in its way."""

from functools import partial

import numpy as np

from converter.engine.battle import Creature
from converter.engine.game_rules import GameRules
from converter.engine.sight import Sighting, View, seen_point
from converter.engine.sight.storeys import open_lines, shafts_from
from converter.engine.sight.walls import Obstruction, SightWalls
from converter.geometry import Bools, Floats, Ints
from converter.model.board import CLEAR, UNSEEN


def with_other_floors(game: GameRules, viewer: Creature, view: View) -> View:
    """The same view, with its sightings of the visitors and, if it has a map, its views of the other floors."""
    floors, unseen, elsewhere = game.floors, _unseen_by(viewer), {}
    is_here = game.battle.is_here.tolist()
    sightings = [one if here else unseen for one, here in zip(view.sightings, is_here, strict=True)]
    if not game.shafts:
        return view._replace(sightings=sightings)
    eye = _head_of(game, viewer)
    shafts = {floor: shaft for floor, shaft in game.shafts.items() if shaft.lines_up_with(eye)}
    heads = {floor: _heads_on(floors[floor], with_cells=view.map is not None) for floor in shafts}
    looks = [(shaft, shaft.lines(eye, heads[floor])) for floor, shaft in shafts.items()]
    for floor, is_seen in zip(shafts, open_lines(looks, partial(_walls_on, game)), strict=True):
        is_seen[is_seen] = game.sight.in_view(viewer, heads[floor][is_seen, :2])
        other, own = floors[floor], np.flatnonzero(floors[floor].battle.is_here)
        for index in own[is_seen[: len(own)]].tolist():
            sightings[index] = Sighting(
                "clear", 1, seen_from=seen_point(eye[0]), seen=(seen_point(other.sight.heads[index]),)
            )
        if view.map is not None and is_seen.any():
            marks = np.where(is_seen[len(own) :], CLEAR, UNSEEN).astype(np.uint8).reshape(game.grid.shape)
            elsewhere[floor] = View(View(marks, sightings).shaded(other.battle, other.twin(viewer)), [])
    return view._replace(sightings=sightings, elsewhere=elsewhere)


def sees_from(game: GameRules, viewer: Creature, positions: Ints, target: Creature) -> Bools:
    """Whether it would see a creature of another floor from each position of this one, being free to turn."""
    if not (shaft := game.shafts.get(target.floor)):
        return np.zeros(len(positions), dtype=bool)
    back, eyes = shaft.reversed(), game.sight.heads_at(viewer, positions)
    return back.are_open(back.lines(_head_of(game, target), eyes)._replace(are_inward=True), partial(_walls_on, game))


def has_line_to(game: GameRules, viewer: Creature, heads: Floats) -> Bools:
    """From a creature of another floor to each of some heads on this one, whichever way it faces."""
    if not (shaft := game.floors[viewer.floor].shafts.get(game.battle.scene.floor)):
        return np.zeros(len(heads), dtype=bool)
    return shaft.are_open(shaft.lines(_head_of(game, viewer), heads), partial(_walls_on, game))


def obstruction_between(game: GameRules, viewer: Creature, other: Creature) -> Obstruction | None:
    """The floor or the wall that hides a creature of another floor, whichever way the viewer faces."""
    if not (shaft := shafts_from(game.battle, game.battles).get(other.floor)):
        return None
    return shaft.obstruction(shaft.lines(_head_of(game, viewer), _head_of(game, other)), partial(_walls_on, game))


def _heads_on(game: GameRules, with_cells: bool) -> Floats:
    """Those of a floor's own creatures, and then perhaps one on each cell."""
    own = game.sight.heads[game.battle.is_here]
    return np.vstack([own, game.sight.cell_heads]) if with_cells else own


def _head_of(game: GameRules, creature: Creature) -> Floats:
    """One row, from the floor that it is on."""
    return game.floors[creature.floor].sight.heads[[creature.index]]


def _walls_on(game: GameRules, floor: str) -> SightWalls:
    return game.floors[floor].sight.walls


def _unseen_by(viewer: Creature) -> Sighting:
    return Sighting("none", degree=next(grade.degree for grade in viewer.settings.grades if grade.sight == "none"))
