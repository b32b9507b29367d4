"""A character's weapons and class powers, with their ranges worked out from its dice."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from converter.engine.battle import Battle
from converter.engine.creatures import Creature
from converter.engine.games.equipment import names_in_table
from converter.model.words import plain
from converter.rules.settings import amount_of


class Range(NamedTuple):
    """A weapon or a power. All lengths are in squares."""

    name: str
    kind: str  # 'melee', 'ranged', 'power', or a power's special `range`
    least: float = 0
    most: float = math.inf
    height: float = math.inf
    spread: float = math.inf  # how far apart any two targets may be
    effect: str | None = None

    def as_json(self) -> dict[str, Any]:
        lengths = {"from": self.least, "up_to": self.most, "height": self.height, "spread": self.spread}
        entry = {"name": self.name} | {key: plain(value) for key, value in lengths.items() if 0 < value < math.inf}
        return entry | ({"effect": self.effect} if self.effect else {})


class Loadout:
    def __init__(self, battle: Battle, creature: Creature) -> None:
        self.creature = creature
        table: Mapping[str, Mapping[str, Any]] = creature.settings.data.get("weapons", {})
        equipped = names_in_table(creature, "weapons", battle)
        self._equipped = [table[name] for name in equipped]
        self._armour = abs(creature.stats.get("armour_penalty", 0)) if battle.rules.options.get("armour") else 0
        # With no weapon given, every one is listed, but none gives its bonus.
        listed = dict.fromkeys(equipped) or [name for name in table if not table[name].get("for_enemies")]
        self.weapons = [self._weapon(name, table[name]) for name in listed]
        is_plain_enemy = creature.token.side == "hostile" and not equipped
        self.enemy_attacks = [
            self._weapon(name, entry) for name, entry in table.items() if is_plain_enemy and entry.get("for_enemies")
        ]
        self.powers = [
            self._power(name, entry)
            for class_name in dict.fromkeys(names_in_table(creature, "classes", battle))
            for name, entry in creature.settings.data["classes"][class_name].items()
        ]

    @property
    def threat_squares(self) -> float:
        longest = max((weapon.get("threat_bonus", 0) for weapon in self._equipped), default=0)
        return self.creature.action("threat", 1) + int(longest)

    def willing_move(self, squares: float) -> float:
        """Daggers lengthen any willing move, and armour shortens it, though not below its floor."""
        squares = math.floor(squares) + self._bonus("move_bonus")
        return max(squares - self._armour, min(squares, self.creature.action("armoured_minimum", 3)))

    def _bonus(self, key: str) -> int:
        return sum(weapon.get(key, 0) for weapon in self._equipped)

    def _weapon(self, name: str, entry: Mapping[str, Any]) -> Range:
        creature, kind = self.creature, entry.get("kind", "melee")
        return Range(
            name=name,
            kind=kind,
            least=amount_of(entry.get("from", 0), creature.stats),
            most=amount_of(entry.get("up_to", 1), creature.stats),
            height=amount_of(entry.get("height", creature.action(f"{kind}_height", math.inf)), creature.stats),
            spread=creature.action("multi_spread", math.inf) if kind == "ranged" else math.inf,
            effect=entry.get("effect"),
        )

    def _power(self, name: str, entry: Mapping[str, Any]) -> Range:
        stats, kind = self.creature.stats, entry.get("range", "power")
        most = amount_of(entry.get("up_to"), stats) + (self._bonus("spell_bonus") if entry.get("spell") else 0)
        if kind == "protect":
            most = self.willing_move(self.creature.action("protect"))
        return Range(name, kind, most=most, spread=amount_of(entry.get("spread"), stats))
