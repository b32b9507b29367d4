"""Genesys: attack dice, and the squeezes that need a Coordination check."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from converter.engine.battle import Creature
from converter.engine.game import Details, Game
from converter.games.stats import equipment, unused_equipment
from converter.geometry.barriers import Barriers
from converter.model.board import Target
from converter.model.grid import flanks_of
from converter.model.notices import Notice
from converter.model.words import count_of, listed

_REASONS = {"out-of-sight": "no attack", "out-of-range": "out of its weapon's range"}


class Genesys(Game):
    def warnings(self, viewers: Sequence[Creature]) -> list[Notice]:
        return unused_equipment(viewers, ["weapons"], self.battle.rules)

    def describe_targets(self, viewer: Creature, pairs: Sequence[tuple[Creature, Target]]) -> list[Target]:
        farthest = self._farthest_band(viewer)
        attacks: dict[tuple[str, bool, str], tuple[Details, str]] = {}
        described = []
        for _, target in pairs:
            if (key := (target.band, target.engaged, target.sight)) not in attacks:
                attack = self._attack(viewer, target, farthest)
                attacks[key] = {"attack": attack}, _attack_words(attack)
            details, words = attacks[key]
            described.append(target._replace(summary=f"{self.standing_words(target)}: {words}", details=details))
        return described

    def band_words(self, target: Target) -> str:
        if target.band == self.battle.rules.bands[0].name:
            return super().band_words(target) if target.engaged else "Adjacent but not engaged"
        return f"{super().band_words(target)} range"

    def board_details(self) -> Details:
        """The diagonals between two impassable cells. A drawn wall across one still closes it."""
        layout, grid = self.battle.layout, self.grid
        passable, squeezes = layout.passable, []
        if passable.all():
            return {"squeezes": []}
        drawn = Barriers(wall for wall in layout.drawn if wall.stops_movement_when_shut and not wall.open)
        for direction in grid.diagonals:
            left, right = (grid.beside(passable, flank) for flank in flanks_of(direction))
            starts = np.flatnonzero(passable & grid.beside(passable, direction) & ~left & ~right)
            ends = grid.neighbours(starts, direction)
            free = ~drawn.parts(layout.points[starts], layout.points[ends])
            squeezes += list(zip(starts[free].tolist(), ends[free].tolist(), strict=True))
        entries = [{"a": grid.cell_of(a), "b": grid.cell_of(b), "check": "Coordination"} for a, b in sorted(squeezes)]
        return {"squeezes": entries}

    def _farthest_band(self, viewer: Creature) -> int:
        """The index of the last band in which it can make a ranged attack."""
        names = [band.name for band in self.battle.rules.bands]
        table = viewer.settings.data.get("weapons", {})
        bands = [table[name].get("band", names[0]) for name in equipment(viewer, "weapons", self.battle.rules)]
        bands += filter(None, [viewer.stats.get("weapon_range")])
        return max((names.index(band) for band in bands if band in names), default=len(names) - 1)

    def _attack(self, viewer: Creature, target: Target, farthest: int) -> Details:
        names, table = [band.name for band in self.battle.rules.bands], viewer.settings.data.get("attack", {})
        kind = "melee" if target.engaged else "ranged"
        # A neighbour who is not engaged, behind a window perhaps, is shot at as in the next band.
        band = min(max(names.index(target.band), 1), len(names) - 1)
        if kind == "ranged" and (target.sight == "none" or band > farthest):
            return {
                "kind": kind,
                "possible": False,
                "reason": "out-of-sight" if target.sight == "none" else "out-of-range",
            }
        if kind == "melee":
            difficulty, setback = table.get("melee_difficulty", 2), 0
        else:
            difficulty = table.get("ranged_difficulty", {}).get(names[band], band)
            setback = table.get("cover_setback", 1) if target.sight == "cover" else 0
        return {"kind": kind, "possible": True, "difficulty": difficulty, "setback": setback} | _pool(viewer, kind)


def _pool(viewer: Creature, kind: str) -> Details:
    """The higher of skill and characteristic is the number of dice; the lower, how many are upgraded."""
    stats: Mapping[str, Any] = viewer.stats
    skill = stats.get(kind, stats.get("skill"))
    characteristic = stats.get("characteristic", stats.get("brawn" if kind == "melee" else "agility"))
    if skill is None or characteristic is None:
        return {}
    return {"proficiency": min(skill, characteristic), "ability": abs(skill - characteristic)}


def _attack_words(attack: Details) -> str:
    if not attack["possible"]:
        return _REASONS[attack["reason"]]
    against = count_of(attack["difficulty"], "difficulty die", "difficulty dice")
    against += f" and {attack['setback']} setback" if attack["setback"] else ""
    pool = listed([f"{attack[die]} {die}" for die in ("proficiency", "ability") if attack.get(die)])
    return ("melee, " if attack["kind"] == "melee" else "") + (f"{pool} against {against}" if pool else against)


GAME = Genesys
