"""Cyno: figures stand anywhere, run at any angle and pay for turning, and see what is in front of them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from converter.engine.battle import Creature
from converter.engine.freeform.game import FreeformGame
from converter.engine.game import described
from converter.engine.game_rules import Details
from converter.engine.sight.ruler import RulerSight
from converter.games import built_in
from converter.geometry import Floats, Ints, norm
from converter.model.board import Target
from converter.model.words import count_of, listed, measure_of

_PART_WORDS = {"turning": "of turning", "climbing": "up and down"}
_BAND_WORDS = {"walk": "Within a walk", "run": "Within a run", "beyond": "Beyond a run"}


class Cyno(FreeformGame):
    @cached_property
    def sight(self) -> RulerSight:
        return RulerSight(self.battle, built_in("cyno").data["view"])

    def distances(self, viewer: Creature) -> Floats:
        positions = np.array([creature.token.at for creature in self.battle.creatures], dtype=float)
        return norm(positions - viewer.token.at) * self.battle.units_per_cell

    def distance_map(self, viewer: Creature) -> Floats:
        cells: Floats = np.hypot(*(self.grid.centres(np.arange(self.grid.count)) - viewer.token.at).T)
        return cells.reshape(self.grid.shape) * self.battle.units_per_cell

    def slant(self, viewer: Creature, distances: Floats, height_cells: Ints) -> Floats:
        return np.asarray(np.hypot(distances, height_cells * self.battle.units_per_cell))

    def melee_reach(self, creature: Creature) -> float:
        """The board rules have no attacks."""
        return 0

    def describe_targets(self, viewer: Creature, pairs: Sequence[tuple[Creature, Target]]) -> list[Target]:
        in_view = self.sight.in_view(viewer, self.sight.places)
        return [
            described(target, self.standing_words(viewer, target) + _reason(target, in_view[other.index]))
            for other, target in pairs
        ]

    def band_title(self, band: str) -> str:
        return _BAND_WORDS.get(band) or super().band_title(band)

    def purpose_words(self, other: Creature) -> str:
        return "get there"

    def pace_words(self, way: Details) -> str:
        return ", walking" if way["turns_walking"] == 1 else super().pace_words(way) or ", running"

    def price_words(self, way: Details) -> str:
        cost = measure_of(way["cost"], self.battle.rules.settings.movement_unit)
        parts = [f"{measure_of(way[key], 'inches')} {words}" for key, words in _PART_WORDS.items() if way.get(key)]
        spent = f" ({listed(parts)})" if parts else ""
        slowed = f" (out of endurance, it walks from turn {way['slowed_from']})" if "slowed_from" in way else ""
        return f"{cost}{spent}, {count_of(way['turns'], 'turn')} running{slowed} or {way['turns_walking']} walking"


def _reason(target: Target, in_view: bool) -> str:
    if not in_view:
        return ": outside the field of view"
    return f": behind {listed(target.screened_by)}" if target.screened_by else ""


GAME = Cyno
