"""Sight between floors. It is clear or none, by the one line from head to head, and no creature is in its way."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from converter.engine.battle import Creature
from converter.engine.perceiving import cells_made_out
from converter.engine.sight import Sighting, View
from converter.engine.sight.storeys import shafts_from
from converter.engine.sight.walls import Obstruction, SightWalls
from converter.geometry import Bools, Floats, Ints
from converter.model.board import CLEAR, UNSEEN

if TYPE_CHECKING:
    from converter.engine.game import Game


def with_visitors(game: Game, viewer: Creature, view: View) -> View:
    """The same view, with its sightings of the creatures on other floors."""
    unseen, floors = _unseen_by(viewer), game.floors
    sightings = [
        one if here else unseen for one, here in zip(view.sightings, game.battle.is_here.tolist(), strict=True)
    ]
    for floor in game.shafts:
        for index, sighting in _seen_on(game, viewer, floors[floor]).items():
            sightings[index] = sighting
    return view._replace(sightings=sightings)


def view_of_floor(game: Game, viewer: Creature, other: Game) -> View | None:
    """Of another floor's cells, each token's as its own answer has them. None where it sees nothing there."""
    if other.battle.scene.floor not in game.shafts:
        return None
    is_seen, seen = _sees(game, viewer, other, other.sight.cell_heads), _seen_on(game, viewer, other)
    if not (seen or is_seen.any()):
        return None
    twin, unseen = other.twin(viewer), _unseen_by(viewer)
    marks = np.where(is_seen, CLEAR, UNSEEN).astype(np.uint8).reshape(game.grid.shape)
    view = View(marks, [seen.get(index, unseen) for index in range(len(other.battle.creatures))])
    return view._replace(map=view.shaded(other.battle, twin), cells_by_light=cells_made_out(other, twin))


def sees_from(game: Game, viewer: Creature, positions: Ints, target: Creature) -> Bools:
    """Whether it would see a creature of another floor from each position of this one, being free to turn."""
    if not (shaft := game.shafts.get(target.floor)):
        return np.zeros(len(positions), dtype=bool)
    back, eyes = shaft.reversed(), game.sight.heads_at(viewer, positions)
    return back.are_open(back.lines(_head_of(game, target), eyes)._replace(are_inward=True), partial(_walls_on, game))


def has_line_to(game: Game, viewer: Creature, heads: Floats) -> Bools:
    """From a creature of another floor to each of some heads on this one, whichever way it faces."""
    if not (shaft := game.floors[viewer.floor].shafts.get(game.battle.scene.floor)):
        return np.zeros(len(heads), dtype=bool)
    return shaft.are_open(shaft.lines(_head_of(game, viewer), heads), partial(_walls_on, game))


def obstruction_between(game: Game, viewer: Creature, other: Creature) -> Obstruction | None:
    """The floor or the wall that hides a creature of another floor, whichever way the viewer faces."""
    if not (shaft := shafts_from(game.battle, game.battles).get(other.floor)):
        return None
    return shaft.obstruction(shaft.lines(_head_of(game, viewer), _head_of(game, other)), partial(_walls_on, game))


def _seen_on(game: Game, viewer: Creature, other: Game) -> dict[int, Sighting]:
    """The creatures of another floor that it sees, by their indices."""
    if not len(own := np.flatnonzero(other.battle.is_here)):
        return {}
    seen = own[_sees(game, viewer, other, other.sight.heads[own])]
    points = np.round(np.vstack([_head_of(game, viewer), other.sight.heads[seen]]), 3)
    eye, *heads = ((x, y) for x, y, _ in points.tolist())
    return {
        index: Sighting("clear", 1, seen_from=eye, seen=(head,))
        for index, head in zip(seen.tolist(), heads, strict=True)
    }


def _sees(game: Game, viewer: Creature, other: Game, heads: Floats) -> Bools:
    sees = has_line_to(other, viewer, heads)
    sees[sees] = game.sight.in_view(viewer, heads[sees, :2])
    return sees


def _head_of(game: Game, creature: Creature) -> Floats:
    """One row, from the floor that it is on."""
    return game.floors[creature.floor].sight.heads[[creature.index]]


def _walls_on(game: Game, floor: str) -> SightWalls:
    return game.floors[floor].sight.walls


def _unseen_by(viewer: Creature) -> Sighting:
    return Sighting("none", degree=next(grade.degree for grade in viewer.settings.grades if grade.sight == "none"))
