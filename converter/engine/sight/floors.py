"""Sight between the floors of a building."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from converter.engine.battle import Creature
from converter.engine.sight import Sighting, View
from converter.geometry import Bools, Ints

if TYPE_CHECKING:
    from converter.engine.game import Game


def with_visitors(game: Game, viewer: Creature, view: View) -> View:
    is_here = game.battle.is_here.tolist()
    return view._replace(
        sightings=[one if here else Sighting("none") for one, here in zip(view.sightings, is_here, strict=True)]
    )


def view_of_floor(game: Game, viewer: Creature, other_game: Game) -> View | None:
    return None


def sees_from(game: Game, viewer: Creature, positions: Ints, target: Creature) -> Bools:
    return np.zeros(len(positions), dtype=bool)
