"""D&D and Pathfinder: weapons, with their reach and their ranges. All the rest of them is in their rule files."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from converter.engine.battle import Battle, Creature, height_gap
from converter.engine.game import Game, described
from converter.engine.game_rules import Details, every_cell
from converter.engine.melee import melee_distances, reached
from converter.engine.perceiving import can_target, handicap_against
from converter.games.weapons import listed_name, listed_weapon, unknown_weapon
from converter.geometry import Bools, Floats, Ints
from converter.model.board import IN_RANGE, TOO_CLOSE, TOO_FAR, Target, WeaponRing
from converter.model.notices import Notice
from converter.model.units import SQUARE_FT
from converter.model.words import count_of, plain

_SLACK = 1e-9
_IF_UNKNOWN = "nothing is said of its range"
_EXAMPLES = "[{name: harpoon, range: 20}] or [{name: tail, reach: 10}]"


class Weapon(NamedTuple):
    """Lengths are in the unit of distance. One that is thrown has both a reach and a range."""

    name: str
    reach: float | None  # None if it is not for melee
    dead_zone: float  # within which it cannot strike
    increment: float  # in D&D, its normal range
    most: float  # 0 if it has no range
    volley: float


class Arms:
    """A creature's weapons."""

    def __init__(self, battle: Battle, creature: Creature) -> None:
        self.rules: Mapping[str, Any] = creature.settings.data.get("ranges", {})
        self._table: Mapping[str, Mapping[str, Any]] = creature.settings.data.get("weapons", {})
        self._per_ft = 1 / (creature.settings.unit_ft or battle.scene.cell_ft)
        self._creature, self._stated_reach = creature, creature.given.get("reach")
        self._arm = creature.stats.get("reach", battle.units_per_cell)
        entries = [self._entry(one) for one in self._rejoined(creature.stats.get("weapons", ()))]
        self.unknown: list[str] = [entry for entry in entries if isinstance(entry, str)]
        weapons = [self._weapon(entry) for entry in entries if not isinstance(entry, str)]
        self.melee = [one for one in weapons if one.reach is not None]
        self.ranged = [one for one in weapons if one.most]
        self.are_known = bool(weapons) and not self.unknown
        self.reach: float = max((one.reach or 0 for one in self.melee), default=self._arm)
        self.dead_zone = min((one.dead_zone for one in self.melee), default=0)

    def _rejoined(self, written: Sequence[Any]) -> list[Any]:
        """A list that is typed with commas has 'crossbow, light' as two."""
        joined: list[Any] = []
        for one in written:
            is_half = joined and isinstance(one, str) and not listed_name(one, self._table)
            if is_half and isinstance(joined[-1], str) and listed_name(whole := f"{one}-{joined[-1]}", self._table):
                joined[-1] = whole
            else:
                joined.append(one)
        return joined

    def _entry(self, written: str | Mapping[str, Any]) -> Mapping[str, Any] | str:
        """What was typed, over what the table has under that name; only the name, if neither has a figure."""
        typed = {"name": written} if isinstance(written, str) else dict(written)
        name = listed_name(typed, self._table)
        if not (name or typed.keys() & {"range", "reach"} or typed.get("kind") == "melee"):
            return str(typed["name"]).replace("-", " ")
        listed = listed_weapon(name, self._table) if name else {}
        weapon = listed | typed
        if "name" in listed and not typed.keys() & {"range", "reach"}:
            weapon["name"] = listed["name"]
        return weapon

    def _weapon(self, entry: Mapping[str, Any]) -> Weapon:
        reach, dead_zone = None, 0.0
        if entry.get("kind") == "melee" or "reach" in entry or "range" not in entry:
            own = entry["reach"] * self._per_ft if "reach" in entry else self._arm
            reach = own if self._stated_reach is None else self._stated_reach
            dead_zone = reach / 2 if entry.get("dead_zone") else 0
        first, *limit = (length * self._per_ft for length in entry.get("range", [0]))
        most = min([first * self.rules["increments"], *limit]) if "increments" in self.rules else max([first, *limit])
        volley = entry.get("volley", 0) * self._per_ft
        return Weapon(entry["name"].replace("-", " "), reach, dead_zone, first, most, volley)

    def attack_on(self, target: Target, in_reach: bool, is_hindered: bool) -> Details | None:
        """The best that it can make, or why it can make none. None where that is not known."""
        distance, is_blind = target.slant_distance, handicap_against(self._creature, target).disadvantage
        if in_reach and self.melee:
            long_enough = (one for one in self.melee if one.dead_zone < distance <= (one.reach or 0))
            weapon = next(long_enough, None) or max(self.melee, key=lambda one: one.reach or 0)
            no_distance = 1 if "increments" in self.rules else "normal"
            blow = {"kind": "melee", "possible": True, "weapon": weapon.name, "range": no_distance}
            return blow | ({"disadvantage": True} if is_blind else {})
        shots = [
            self._shot(one, distance, is_hindered or is_blind) for one in self.ranged if distance <= one.most + _SLACK
        ]
        if shots and can_target(self._creature, target):
            return min(shots, key=lambda shot: (shot["range"] == "long", -shot.get("penalty", 0)))
        if not self.are_known:
            return None
        if not self.ranged:
            reason = "too-close" if 0 < self.dead_zone >= distance else "melee-only"
            return {"kind": "melee", "possible": False, "reason": reason}
        longest = max(self.ranged, key=lambda one: one.most)
        reason = "out-of-sight" if shots else "out-of-range"
        return {"kind": "ranged", "possible": False, "reason": reason, "weapon": longest.name}

    def _shot(self, weapon: Weapon, distance: float, is_hindered: bool) -> Details:
        shot: Details = {"kind": "ranged", "possible": True, "weapon": weapon.name}
        increments = max(math.ceil(distance / weapon.increment - _SLACK), 1)
        if "increments" not in self.rules:
            is_long = increments > 1
            return shot | {"range": "long" if is_long else "normal", "disadvantage": is_long or is_hindered}
        volley = self.rules.get("volley_penalty", 0) if 0 < weapon.volley >= distance else 0
        return shot | {"range": increments, "penalty": self.rules.get("penalty", 0) * (increments - 1) + volley}

    def spans(self) -> list[tuple[str, float, float]]:
        """A name, a near limit and a far one for its reach, its best range with no penalty, and its longest."""
        spans = [(one.name, self.dead_zone, self.reach) for one in self.melee if one.reach == self.reach][:1]
        if self.ranged:
            best, longest = max(self.ranged, key=lambda one: one.increment), max(self.ranged, key=lambda one: one.most)
            spans.append((f"{best.name}{', thrown' * (best.reach is not None)}", 0, best.increment))
            if longest.most > best.increment:
                how = "at a penalty" if "increments" in self.rules else "at long range"
                spans.append((f"{longest.name} {how}", 0, longest.most))
        return spans


class D20(Game):
    def warnings(self, viewers: Sequence[Creature]) -> list[Notice]:
        unknown = ((name, one.token.at) for one in viewers for name in self._arms[one.index].unknown)
        names = [name.replace("-", " ") for name in self.battle.rules.data.get("weapons", {})]
        return [unknown_weapon(*one, names, _IF_UNKNOWN, _EXAMPLES) for one in dict.fromkeys(unknown)]

    def melee_reach(self, creature: Creature) -> float:
        arms = self._arms[creature.index]
        only_shoots = arms.are_known and not arms.melee and arms.reach <= self.battle.units_per_cell
        return 0 if only_shoots else arms.reach

    def melee_dead_zone(self, creature: Creature) -> float:
        return self._arms[creature.index].dead_zone

    def shoots(self, creature: Creature) -> bool:
        arms = self._arms[creature.index]
        return bool(arms.ranged) or not arms.are_known

    def in_range(self, viewer: Creature, distances: Floats, heights: Ints) -> Bools | None:
        arms = self._arms[viewer.index]
        return distances <= max(one.most for one in arms.ranged) + _SLACK if arms.ranged else None

    def can_charge(self, viewer: Creature, target: Target, way: Details) -> bool:
        """In a straight line over open ground, at a target in sight with nobody in between."""
        ends = np.array([self.grid.index_of(way["cells"][which]) for which in (0, -1)])
        layout = self.battle.layout_for(viewer)
        start, end = self.grid.footprints(ends)
        cells = self.grid.distance(start, end, viewer.settings.diagonals)
        is_plain = way["cost"] <= min(cells * self.battle.units_per_cell + _SLACK, viewer.action("charge"))
        is_seen = target.sight != "none" and target.perceived != "unseen"
        is_open = is_seen and not (target.screened_by or way.keys() & {"vaults", "doors", "climbs", "stairs", "jumps"})
        return bool(is_plain and is_open and not layout.movement.blocks_unless_grazed(*layout.points[ends[:, None]])[0])

    def weapon_rings(self, creature: Creature) -> tuple[WeaponRing, ...]:
        arms, battle = self._arms[creature.index], self.battle
        if not (arms.ranged or (arms.melee and arms.reach > battle.units_per_cell)):
            return ()
        distances, everywhere = self.slant_map(creature), battle.layout.kept(every_cell)
        gaps = height_gap(creature.elevation, creature.cells_high, battle.layout.ground.elevation, 1)
        gaps *= battle.has_heights
        in_melee = melee_distances(self, creature, creature.footprint, everywhere, gaps)
        # Any reach takes in the next cell, however large the cells are.
        is_adjacent = np.maximum(self.grid.distance(creature.footprint, everywhere), gaps) <= 1
        in_melee = np.where(is_adjacent, np.minimum(in_melee, arms.reach), in_melee)
        rings = []
        for number, (name, near, far) in enumerate(arms.spans()):
            away = in_melee if arms.melee and number == 0 else distances
            misses = np.select([away > far + _SLACK, (away > 0) & (away <= near)], [TOO_FAR, TOO_CLOSE], IN_RANGE)
            rings.append(WeaponRing(name, near and near + battle.units_per_cell, plain(far), misses.astype(np.uint8)))
        return tuple(rings)

    def describe_targets(self, viewer: Creature, pairs: Sequence[tuple[Creature, Target]]) -> list[Target]:
        battle, arms = self.battle, self._arms[viewer.index]
        is_reached = reached(self, viewer).tolist()
        is_hindered = bool(arms.ranged and arms.rules.get("hindered_by_neighbours")) and any(
            self._hinders(viewer, other, target) for other, target in pairs
        )
        targets = []
        for other, target in pairs:
            in_reach = is_reached[other.index] and (battle.has_heights or abs(target.height_difference) <= arms.reach)
            details: Details = {"in_reach": in_reach}
            words = ["in melee reach"] * in_reach
            if (arms.melee or arms.ranged) and (attack := arms.attack_on(target, in_reach, is_hindered)):
                details["attack"] = attack
                words = [_attack_words(attack, is_hindered)]
            targets.append(described(target, ": ".join([self.standing_words(viewer, target), *words]), details))
        return targets

    def band_title(self, band: str) -> str:
        words = {"melee": "Adjacent", "move": "Within a move", "dash": "Within two moves", "beyond": "Beyond two moves"}
        return words.get(band) or super().band_title(band)

    @cached_property
    def _arms(self) -> list[Arms]:
        return [Arms(self.battle, creature) for creature in self.battle.creatures]

    def _hinders(self, viewer: Creature, other: Creature, target: Target) -> bool:
        is_beside = target.slant_distance * (viewer.settings.unit_ft or SQUARE_FT) <= SQUARE_FT or target.engaged
        return is_beside and target.sight != "none" and other.counts and viewer.is_enemy_of(other)


def _attack_words(attack: Details, is_hindered: bool) -> str:
    weapon = attack.get("weapon")
    if not attack["possible"]:
        return {
            "too-close": "too close for its reach weapon",
            "melee-only": "out of melee reach",
            "out-of-sight": "no shot",
            "out-of-range": f"out of range of its {weapon}",
        }[attack["reason"]]
    if attack["kind"] == "melee":
        return f"in melee reach of its {weapon}"
    if "penalty" in attack:
        penalty = f"{attack['penalty']} to hit" if attack["penalty"] else "no penalty"
        volley = " for volley" if attack["penalty"] and attack["range"] == 1 else ""
        return f"{weapon} at {count_of(attack['range'], 'range increment')}, {penalty}{volley}"
    if attack["range"] == "long":
        return f"{weapon} at long range, with disadvantage"
    return f"{weapon} at normal range{', with disadvantage for the enemy beside it' * is_hindered}"


GAME = D20
