"""D&D and Pathfinder: melee reach. All the rest of them is in their rule files."""

from collections.abc import Sequence

import numpy as np

from converter.engine.battle import Creature
from converter.engine.game import Game, described
from converter.engine.movement import nothing_between
from converter.model.board import Target


class D20(Game):
    def describe_targets(self, viewer: Creature, pairs: Sequence[tuple[Creature, Target]]) -> list[Target]:
        battle, reach = self.battle, viewer.stats.get("reach", self.battle.units_per_cell)
        gaps, distances = battle.height_gaps(viewer), self.distances(viewer)
        squares = np.maximum(self.grid.distance(viewer.footprint, battle.footprints), gaps)
        # Where diagonals alternate, a reach of two squares still takes in the second diagonal.
        near = self.slant(viewer, distances, gaps) <= reach
        near |= (squares <= 2) & (squares * battle.units_per_cell <= reach)
        beyond_arm = np.flatnonzero(near & (squares > 1))
        reached = set(beyond_arm[nothing_between(battle, viewer, beyond_arm)].tolist()) if len(beyond_arm) else set()
        targets = []
        for other, target in pairs:
            is_level = battle.has_heights or abs(target.height_difference) <= reach
            in_reach = (target.engaged or other.index in reached) and is_level
            words = self.standing_words(target) + (": in melee reach" if in_reach else "")
            targets.append(described(target, words, {"in_reach": in_reach}))
        return targets

    def band_title(self, band: str) -> str:
        words = {"melee": "Adjacent", "move": "Within a move", "dash": "Within two moves", "beyond": "Beyond two moves"}
        return words.get(band) or super().band_title(band)


GAME = D20
