"""What one character can do to another from where they stand."""

from functools import cached_property

import numpy as np

from converter.engine.battle import Battle
from converter.engine.creatures import Creature
from converter.engine.games.fabula.loadout import Loadout, Range
from converter.engine.games.game import Details
from converter.engine.melee import nothing_between, shoves
from converter.engine.movement import Mover
from converter.geometry.arrays import Bools
from converter.model.board import Target

_SWORD_STEP_SQUARES = 1


class Attacker:
    def __init__(self, battle: Battle, loadout: Loadout) -> None:
        self.battle, self.loadout, self.creature = battle, loadout, loadout.creature
        self._engaged_after: dict[float, Bools] = {}

    def options_against(self, other: Creature, target: Target) -> Details:
        loadout = self.loadout
        weapons = [weapon for weapon in loadout.weapons if self._hits(weapon, other, target)]
        details: Details = {
            "weapons": [weapon.name for weapon in weapons],
            "powers": [power.name for power in loadout.powers if self._affects(power, weapons, other, target)],
            "actions": self._actions(other, target),
        }
        if loadout.enemy_attacks:
            details["enemy_attacks"] = [one.name for one in loadout.enemy_attacks if self._hits(one, other, target)]
        if any(self._hits_after_a_step(weapon, other, target) for weapon in loadout.weapons if weapon not in weapons):
            details["after_step"] = True
        for effect, key, way in (("push", "pushed_to", "away"), ("pull", "pulled_to", "towards")):
            if any(weapon.effect == effect for weapon in weapons):
                details[key] = [list(cell) for cell in shoves(self.battle, other, self.creature, way)]  # type: ignore[arg-type]
        if any(weapon.effect == "swap" for weapon in weapons):
            details["swap"] = other.size == self.creature.size
        return details

    def _touches(self, other: Creature, target: Target) -> bool:
        """Beside it with an open step, or farther off with nothing in between."""
        if target.distance <= 1:
            return target.engaged
        return bool(nothing_between(self.battle, self.creature, np.array([other.index]))[0])

    def _hits(self, weapon: Range, other: Creature, target: Target) -> bool:
        in_range = weapon.least <= target.distance <= weapon.most and abs(target.height_difference) <= weapon.height
        return in_range and target.sight != "none" and (weapon.kind == "ranged" or self._touches(other, target))

    def _hits_after_a_step(self, weapon: Range, other: Creature, target: Target) -> bool:
        if weapon.effect != "step" or target.engaged or abs(target.height_difference) > weapon.height:
            return False
        return target.distance <= self._step_squares + 1 and self._can_close_in(self._step_squares, other)

    def _affects(self, power: Range, weapons: list[Range], other: Creature, target: Target) -> bool:
        match power.kind:
            case "whole-map":
                return True
            case "ranged-weapon":
                return any(weapon.kind == "ranged" for weapon in weapons)
            case "protect":
                return not self.creature.is_enemy_of(other) and self._can_close_in(power.most, other)
        return target.distance <= power.most and target.sight != "none"

    def _actions(self, other: Creature, target: Target) -> list[str]:
        creature = self.creature
        guard = creature.action("guard_with_shield" if creature.stats.get("shield") else "guard")
        usable = {
            "guard": target.distance <= guard and not creature.is_enemy_of(other) and self._touches(other, target),
            "potion": target.distance <= creature.action("potion") and self._touches(other, target),
            "shard": target.sight != "none",
        }
        return [name for name, is_usable in usable.items() if is_usable]

    @cached_property
    def _step_squares(self) -> float:
        return self.loadout.willing_move(_SWORD_STEP_SQUARES)

    def _can_close_in(self, squares: float, other: Creature) -> bool:
        """Whether a move of this length that ignores difficult ground can end beside it."""
        if squares not in self._engaged_after:
            mover = Mover(self.battle, self.creature, ignores_ground=True)
            places = np.append(mover.stops_within(squares)[0], mover.start)
            self._engaged_after[squares] = self.battle.engaged_from(self.creature, places)
        return bool(self._engaged_after[squares][other.index])
