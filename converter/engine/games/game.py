"""The general engine's answers, as methods that a game's module can change or add to."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from converter.engine import ranges
from converter.engine.battle import Battle
from converter.engine.creatures import Creature
from converter.engine.movement import Mover
from converter.engine.sight.views import GridSight, View
from converter.geometry.arrays import Bools, Floats, Ints
from converter.model.board import Target
from converter.model.cells import Cell
from converter.model.words import measure_of

Details = dict[str, Any]

_SIGHT_WORDS = {"clear": "in clear sight", "cover": "in cover", "none": "out of sight"}


class Game:
    moves_on_grid = True

    def __init__(self, battle: Battle, with_maps: bool) -> None:
        self.battle = battle
        self.with_maps = with_maps

    def distances(self, viewer: Creature) -> Floats:
        """To every creature, in the rule set's unit."""
        battle = self.battle
        cells = ranges.between_boxes(battle.boxes[viewer.index], battle.boxes, viewer.settings.diagonals)
        return cells * battle.units_per_cell

    def distance_map(self, viewer: Creature) -> Floats:
        """To every cell, in the rule set's unit."""
        battle, layout = self.battle, self.battle.layout
        cells = ranges.to_every_cell(battle.boxes[viewer.index], layout.columns, layout.rows, viewer.settings.diagonals)
        return cells * battle.units_per_cell

    def allowance(self, creature: Creature) -> float:
        """How far one move goes."""
        return creature.settings.allowance

    def mover(self, creature: Creature, *, alone: bool = False) -> Mover:
        return Mover(self.battle, creature, alone=alone)

    def reach(self, creature: Creature) -> tuple[Ints, Floats]:
        """The other flat cells where one move can end, in order, and their costs."""
        return self.mover(creature).stops_within(self.allowance(creature))

    def blocking_creatures(self) -> Bools:
        """Which creatures block sight."""
        return np.array([creature.settings.creatures_block for creature in self.battle.creatures])

    @cached_property
    def sight(self) -> GridSight:
        return GridSight(self.battle, self.blocking_creatures(), self.with_maps)

    def view(self, viewer: Creature, with_map: bool) -> View:
        return self.sight.view(viewer, with_map)

    def centre_of(self, creature: Creature) -> Floats:
        """Where its centre-to-centre lines start and end."""
        layout = self.battle.layout
        centre: Floats = layout.points[layout.block(creature.cell, creature.size)].mean(axis=0)
        return centre

    def describe_targets(self, viewer: Creature, pairs: Sequence[tuple[Creature, Target]]) -> list[Target]:
        """Give each target its `summary` and this game's `details`."""
        return [target._replace(summary=self.standing_words(target)) for _, target in pairs]

    def token_details(self, creature: Creature, pairs: Sequence[tuple[Creature, Target]]) -> Details:
        """This game's keys for an entry of the board's `tokens`."""
        return {}

    def path_details(self, creature: Creature, cells: Sequence[Cell]) -> Details:
        """This game's keys for a chain of steps."""
        return {}

    def group_details(self, viewer: Creature, pairs: Sequence[tuple[Creature, Target]]) -> Details:
        """This game's keys for taking on several described targets at once."""
        return {}

    def board_details(self) -> Details:
        """This game's keys for the whole board."""
        return {}

    def band_words(self, target: Target) -> str:
        return target.band.replace("-", " ").capitalize()

    def standing_words(self, target: Target) -> str:
        """'Nearby, 20 ft, 10 ft above, in half cover'."""
        unit = self.battle.rules.settings.distance_unit
        parts = [self.band_words(target), measure_of(target.distance, unit)]
        if target.height_difference:
            way = "above" if target.height_difference > 0 else "below"
            parts.append(f"{measure_of(abs(target.height_difference), unit)} {way}")
        is_graded = target.degree and target.sight == "cover"
        parts.append(f"in {target.degree} cover" if is_graded else _SIGHT_WORDS[target.sight])
        return ", ".join(parts)
