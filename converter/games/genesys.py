"""Genesys: attack dice, and the squeezes that need a Coordination check."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np

from converter.engine.battle import Creature
from converter.engine.game import Game, band_indices, described
from converter.engine.game_rules import Details
from converter.engine.perceiving import can_target, handicap_against
from converter.games.stats import equipment
from converter.games.weapons import unknown_weapon
from converter.geometry import Bools, Floats, Ints
from converter.geometry.barriers import Barriers
from converter.model.board import Target
from converter.model.grid import flanks_of
from converter.model.notices import Notice
from converter.model.rules import DESCRIBED_WEAPON
from converter.model.words import count_of, listed, same_word

_REASONS = {"out-of-sight": "no attack", "out-of-range": "out of its weapon's range", "melee-only": "no ranged weapon"}
# All that a target's attack and summary depend on.
_standing_of = attrgetter(
    *("distance", "slant_distance", "height_difference", "floor", "band", "engaged"),
    *("sight", "degree", "behind", "light", "perceived"),
)


class Genesys(Game):
    def warnings(self, viewers: Sequence[Creature]) -> list[Notice]:
        unknown = [(name, one.token.at) for one in viewers for name, weapon in self._weapons(one) if weapon is None]
        table, example = self.battle.rules.data.get("weapons", {}), f"[{DESCRIBED_WEAPON}]"
        return [unknown_weapon(*one, table, "it may reach any band", example) for one in dict.fromkeys(unknown)]

    def shoots(self, creature: Creature) -> bool:
        return self._farthest_band(creature) > 0

    def in_range(self, viewer: Creature, distances: Floats, heights: Ints) -> Bools | None:
        farthest = self._farthest_band(viewer)
        if not (farthest and (viewer.stats.get("weapons") or viewer.stats.get("weapon_range"))):
            return None
        return band_indices(distances, viewer.settings.band_limits) <= farthest

    def describe_targets(self, viewer: Creature, pairs: Sequence[tuple[Creature, Target]]) -> list[Target]:
        farthest = self._farthest_band(viewer)
        known = self._known_attacks.setdefault(repr(viewer.stats), {})
        targets = []
        for _, target in pairs:
            if (standing := _standing_of(target)) not in known:
                attack = self._attack(viewer, target, farthest)
                known[standing] = f"{self.standing_words(viewer, target)}: {_attack_words(attack)}", {"attack": attack}
            targets.append(described(target, *known[standing]))
        return targets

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
            free = ~drawn.separates(layout.points[starts], layout.points[ends])
            squeezes += list(zip(starts[free].tolist(), ends[free].tolist(), strict=True))
        entries = [{"a": grid.cell_of(a), "b": grid.cell_of(b), "check": "Coordination"} for a, b in sorted(squeezes)]
        return {"squeezes": entries}

    @cached_property
    def _known_attacks(self) -> dict[str, dict[Hashable, tuple[str, Details]]]:
        """Summaries and details, by the viewer's stats and the target's standing. In a crowd most are alike."""
        return {}

    def _weapons(self, viewer: Creature) -> Iterator[tuple[str, Mapping[str, Any] | None]]:
        """Each as it was named, with its kind and band if they are known."""
        table, names = viewer.settings.data.get("weapons", {}), equipment(viewer, "weapons", self.battle.rules)
        for written, name in zip(viewer.stats.get("weapons", ()), names, strict=True):
            if isinstance(written, str):
                yield written, table.get(name)
            else:  # a range in feet is another game's, and says nothing of bands
                is_melee = written.get("kind") == "melee" or written.keys() == {"name", "reach"}
                yield written["name"], written if is_melee or "band" in written else table.get(name)

    def _farthest_band(self, viewer: Creature) -> int:
        """The index of the last band in which it can make a ranged attack; 0 if it can make none."""
        names, stated = [band.name for band in self.battle.rules.bands], viewer.stats.get("weapon_range")
        bands = [
            one.get("band", names[0]) if one is not None else stated or names[-1] for _, one in self._weapons(viewer)
        ]
        known = filter(None, (same_word(band, names) for band in [*bands, stated or ""]))
        return max(map(names.index, known), default=len(names) - 1)

    def _attack(self, viewer: Creature, target: Target, farthest: int) -> Details:
        names, table = [band.name for band in self.battle.rules.bands], viewer.settings.data.get("attack", {})
        kind = "melee" if target.engaged else "ranged"
        # A neighbour who is not engaged, behind a window perhaps, is shot at as in the next band.
        band = min(max(names.index(target.band), 1), len(names) - 1)
        is_seen = can_target(viewer, target)
        if kind == "ranged" and (not is_seen or band > farthest):
            reason = "out-of-sight" if not is_seen else "out-of-range" if farthest else "melee-only"
            return {"kind": kind, "possible": False, "reason": reason}
        if kind == "melee":
            difficulty = table.get("melee_difficulty", 2)
        else:
            difficulty = table.get("ranged_difficulty", {}).get(names[band], band)
        # Between neighbours only a low wall is cover, and not a corner or a bystander.
        is_covered = target.sight == "cover" and (kind == "ranged" or bool(target.behind))
        setback = table.get("cover_setback", 1) * is_covered + handicap_against(viewer, target).setback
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
