"""Fabula Ultima's tactical module: weapons and powers, threat, falls and sight over an edge."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from converter.engine.battle import Battle, Creature, height_gap
from converter.engine.fares import SLACK, Fare
from converter.engine.game import Game, described, shove_words
from converter.engine.game_rules import Details, every_cell
from converter.engine.melee import Shove, nothing_between, shoves
from converter.engine.movement import Mover, Pricing, Steps
from converter.engine.naming import CellNames
from converter.engine.perceiving import can_target
from converter.engine.sight import Sighting, View
from converter.errors import choices
from converter.games.stats import equipment
from converter.geometry import Bools, Bytes, Floats, Ints
from converter.model.board import (
    IN_RANGE,
    RING_WORDS,
    TOO_CLOSE,
    TOO_FAR,
    TOO_HIGH,
    TOO_LOW,
    UNSEEN,
    Target,
    WeaponRing,
)
from converter.model.cells import Cell
from converter.model.notices import Notice
from converter.model.rules import amount_of
from converter.model.words import listed, measure_of, plain

_SWORD_STEP_SQUARES = 1
_SHOVES: dict[tuple[str, str], Shove] = {("push", "pushed_to"): "away", ("pull", "pulled_to"): "towards"}


class Range(NamedTuple):
    """A weapon or a power. All lengths are in squares."""

    name: str
    kind: str  # 'melee', 'ranged', 'power', or a power's special `range`
    least: float = 0
    most: float = math.inf
    height: float = math.inf
    spread: float = math.inf  # how far apart any two targets may be
    effect: str | None = None

    def misses(self, distances: Floats, heights: Ints) -> Bytes:
        """For each place IN_RANGE, or why it is not."""
        reasons = [distances > self.most, distances < self.least, heights > self.height, heights < -self.height]
        return np.select(reasons, [TOO_FAR, TOO_CLOSE, TOO_HIGH, TOO_LOW], IN_RANGE).astype(np.uint8)

    def as_json(self) -> dict[str, Any]:
        lengths = {"from": self.least, "up_to": self.most, "height": self.height, "spread": self.spread}
        entry = {"name": self.name} | {key: plain(value) for key, value in lengths.items() if 0 < value < math.inf}
        return entry | ({"effect": self.effect} if self.effect else {})


class Loadout:
    """A creature's weapons and powers, and what they do to its moves."""

    def __init__(self, battle: Battle, creature: Creature) -> None:
        self.creature = creature
        table: Mapping[str, Mapping[str, Any]] = creature.settings.data.get("weapons", {})
        equipped = list(filter(None, equipment(creature, "weapons", battle.rules)))
        self._equipped = [table[name] for name in equipped]
        self._armour = abs(creature.stats.get("armour_penalty", 0)) if battle.rules.options.get("armour") else 0
        # With no weapon given, every one is listed, but none gives its bonus.
        names = dict.fromkeys(equipped) or [name for name in table if not table[name].get("for_enemies")]
        self.weapons = [self._weapon(name, table[name]) for name in names]
        self.own_weapons = self.weapons if equipped else []
        is_plain_enemy = creature.token.side == "hostile" and not equipped
        self.enemy_attacks = [
            self._weapon(name, entry) for name, entry in table.items() if is_plain_enemy and entry.get("for_enemies")
        ]
        self.powers = [
            self._power(name, entry)
            for class_name in dict.fromkeys(filter(None, equipment(creature, "classes", battle.rules)))
            for name, entry in creature.settings.data["classes"][class_name].items()
        ]

    @property
    def at_hand(self) -> list[Range]:
        """The weapons that it is known to have, or the attacks whose ranges an enemy was given."""
        given = self.creature.given
        return self.own_weapons or [one for one in self.enemy_attacks if one.kind == "melee" or "ranged_range" in given]

    @property
    def dash_squares(self) -> float:
        return self.willing_move(self.creature.action("dash"))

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


class Fabula(Game):
    counts_height = False

    def warnings(self, viewers: Sequence[Creature]) -> list[Notice]:
        rules = self.battle.rules
        unused = [
            (written if isinstance(written, str) else written["name"], stat, one.token.at)
            for one in self.battle.creatures
            if not one.visits
            for stat in ("weapons", "classes")
            for written, name in zip(one.stats.get(stat, ()), equipment(one, stat, rules), strict=True)
            if name is None
        ]
        notices = []
        for name, stat, at in dict.fromkeys(unused):
            advice = choices(name, rules.data.get(stat, ()))
            message = f"'{name}' is not among the {stat} of {rules.name}, so it was passed over; {advice}."
            notices.append(Notice("stats-unused", message, (at,)))
        return notices

    def weapon_rings(self, creature: Creature) -> tuple[WeaponRing, ...]:
        if not (weapons := self._loadouts[creature.index].own_weapons):
            return ()
        distances, heights = self.distance_map(creature), self.battle.layout.ground.elevation - creature.elevation
        return tuple(WeaponRing(one.name, one.least, one.most, one.misses(distances, heights)) for one in weapons)

    def shoots(self, creature: Creature) -> bool:
        loadout = self._loadouts[creature.index]
        return any(one.kind != "melee" for one in (*loadout.weapons, *loadout.powers))

    def in_range(self, viewer: Creature, distances: Floats, heights: Ints) -> Bools | None:
        misses = [
            one.misses(distances, heights) for one in self._loadouts[viewer.index].at_hand if one.kind == "ranged"
        ]
        return np.asarray((np.array(misses) == IN_RANGE).any(axis=0)) if misses else None

    def melee_reach(self, creature: Creature) -> float:
        weapons = self._loadouts[creature.index].at_hand
        return max((one.most for one in weapons if one.kind == "melee"), default=0 if weapons else 1)

    def allowance(self, creature: Creature) -> float:
        return self._loadouts[creature.index].willing_move(creature.settings.allowance)

    def turn_lengths(self, creature: Creature) -> list[float]:
        move = self.allowance(creature)
        return [move, move + self._loadouts[creature.index].dash_squares]

    def hindered(self, creature: Creature) -> Bools | None:
        return self._threatened.get(creature.token.side)

    def blocking_creatures(self) -> Bools:
        skilled: Bools = np.array([bool(creature.stats.get("blocks_sight")) for creature in self.battle.creatures])
        return super().blocking_creatures() | skilled

    def lines_from(self, viewer: Creature, with_map: bool) -> View:
        view, battle = super().lines_from(viewer, with_map), self.battle
        if not battle.rules.options.get("elevation-sight"):
            return view
        hidden = hidden_by_edges(battle, viewer, battle.footprints, battle.elevations).tolist()
        sightings = [Sighting("none") if gone else seen for gone, seen in zip(hidden, view.sightings, strict=True)]
        if view.map is not None:
            cells = np.flatnonzero(view.map != UNSEEN)
            lost = hidden_by_edges(
                battle, viewer, self.grid.footprints(cells), battle.layout.ground.elevation.flat[cells]
            )
            view.map.flat[cells[lost]] = UNSEEN
        return View(view.map, sightings)

    def describe_targets(self, viewer: Creature, pairs: Sequence[tuple[Creature, Target]]) -> list[Target]:
        attacker = Attacker(self.battle, self._loadouts[viewer.index], self.distances(viewer))
        targets = []
        for other, target in pairs:
            details = attacker.options_against(other, target)
            usable = [*details["weapons"], *details["powers"], *details.get("enemy_attacks", ())]
            usable += ["sword after a step"] * details.get("after_step", False)
            parts = [f"in range of {listed(usable, most=14)}"] if usable else []
            parts += (f"{why.replace('-', ' ')} for {name}" for name, why in details.get("out_of_range", {}).items())
            words = "; ".join(parts) or "nothing reaches"
            targets.append(described(target, f"{self.standing_words(viewer, target)}: {words}", details))
        return targets

    def token_details(self, creature: Creature, pairs: Sequence[tuple[Creature, Target]]) -> Details:
        loadout, mover = self._loadouts[creature.index], self.mover(creature)
        stops = self.stops_within(creature, loadout.dash_squares)
        return {
            "ranges": [weapon.as_json() for weapon in (*loadout.weapons, *loadout.enemy_attacks, *loadout.powers)],
            "dash": {"squares": plain(loadout.dash_squares), "cells": list(map(self.grid.cell_of, stops))},
            "forced_to": shoves(self.battle, creature, creature, "any"),
            "falls": falls_within(mover, creature, self.allowance(creature)),
        }

    def path_details(
        self, creature: Creature, cells: Sequence[Cell], fare: Fare, other: Creature | None = None
    ) -> Details:
        return {"falls": falls_along(self.battle, creature, cells)} | super().path_details(creature, cells, fare)

    def group_details(self, viewer: Creature, pairs: Sequence[tuple[Creature, Target]]) -> Details:
        """What reaches them all at once. A spread holds between every two of them."""
        group = self.battle.footprints[[other.index for other, _ in pairs]]
        spread = plain(self.grid.distance(group[:, None], group[None], viewer.settings.diagonals).max())
        loadout, details = self._loadouts[viewer.index], {"spread": spread}
        return details | {
            key: [
                entry.name
                for entry in entries
                if spread <= entry.spread and all(entry.name in target.details[key] for _, target in pairs)
            ]
            for key, entries in (("weapons", loadout.weapons), ("powers", loadout.powers))
        }

    def path_lines(self, path: Details, names: CellNames) -> Iterator[str]:
        yield from super().path_lines(path, names)
        yield from (self._fall_words(fall, names) for fall in path["falls"])

    def target_lines(self, details: Mapping[str, Any], names: CellNames) -> Iterator[str]:
        yield from (shove_words(f"{verb.title()}ed", details[key], names) for verb, key in _SHOVES if key in details)
        yield from (self._fall_words(fall, names) for fall in details.get("falls", ()))
        if actions := [action for action in details["actions"] if action != "shard"]:
            yield f"Close enough for: {listed(actions)}."

    def group_lines(self, details: Details) -> Iterator[str]:
        usable = listed([*details["weapons"], *details["powers"]], most=14) or "nothing"
        apart = measure_of(details["spread"], self.battle.rules.settings.distance_unit)
        yield f"They are up to {apart} apart; all are reached by {usable}."

    def _fall_words(self, fall: Details, names: CellNames) -> str:
        drop = measure_of(fall["drop"], self.battle.rules.settings.distance_unit)
        return f"It falls {drop} into {names.in_entry(fall)}: {fall['damage']} damage."

    @cached_property
    def _loadouts(self) -> list[Loadout]:
        return [Loadout(self.battle, creature) for creature in self.battle.creatures]

    @cached_property
    def _threatened(self) -> dict[str, Bools]:
        """For each side, the cells that its enemies make difficult. Walls stop a threat."""
        battle, layout, grid = self.battle, self.battle.layout, self.grid
        if not battle.rules.options.get("threat-area"):
            return {}
        threatened = {side: np.zeros(grid.shape, dtype=bool) for side in ("friendly", "hostile")}
        for creature, loadout in zip(battle.creatures, self._loadouts, strict=True):
            if creature.counts and creature.token.side != "neutral":
                everywhere = layout.kept(every_cell)
                is_near = (
                    grid.distance(creature.footprint, everywhere, creature.settings.diagonals) <= loadout.threat_squares
                )
                if battle.has_heights:
                    gaps = height_gap(creature.elevation, creature.cells_high, layout.ground.elevation, 1)
                    is_near &= gaps <= loadout.threat_squares
                nearest, cells = grid.nearest_cells(creature.footprint, everywhere[is_near])
                clear = ~layout.movement.blocks_unless_grazed(layout.points[nearest], layout.points[cells])
                victims = "friendly" if creature.token.side == "hostile" else "hostile"
                threatened[victims].flat[cells[clear]] = True
        return threatened


class Attacker:
    """What one creature can do to each other from where it stands."""

    def __init__(self, battle: Battle, loadout: Loadout, distances: Floats) -> None:
        self.battle, self.loadout, self.creature = battle, loadout, loadout.creature
        heights = battle.elevations - self.creature.elevation
        self._misses = {weapon.name: weapon.misses(distances, heights).tolist() for weapon in loadout.own_weapons}
        self._height_gaps = battle.height_gaps(self.creature).tolist()
        self._engaged_after: dict[float, Bools] = {}

    def options_against(self, other: Creature, target: Target) -> Details:
        loadout = self.loadout
        weapons = [weapon for weapon in loadout.weapons if self._hits(weapon, other, target)]
        details: Details = {
            "weapons": [weapon.name for weapon in weapons],
            "powers": [power.name for power in loadout.powers if self._affects(power, weapons, other, target)],
            "actions": self._actions(other, target),
        }
        for name, misses in self._misses.items():
            if misses[other.index] != IN_RANGE:
                details.setdefault("out_of_range", {})[name] = RING_WORDS[misses[other.index]].replace(" ", "-")
        if loadout.enemy_attacks:
            details["enemy_attacks"] = [one.name for one in loadout.enemy_attacks if self._hits(one, other, target)]
        if any(self._hits_after_a_step(weapon, other, target) for weapon in loadout.weapons if weapon not in weapons):
            details["after_step"] = True
        for (effect, key), way in _SHOVES.items():
            if any(weapon.effect == effect for weapon in weapons):
                cells = shoves(self.battle, other, self.creature, way)
                details[key] = [list(cell) for cell in cells]
                for cell in cells:
                    for fall in falls_along(self.battle, other, [other.cell, cell]):
                        details.setdefault("falls", []).append(fall | {"cell": list(cell)})
        if any(weapon.effect == "swap" for weapon in weapons):
            details["swap"] = other.token.form == self.creature.token.form
        return details

    def _touches(self, other: Creature, target: Target) -> bool:
        """Beside it with an open step, or farther off with nothing in between."""
        if target.distance <= 1:
            return bool(self._beside[other.index])
        return bool(nothing_between(self.battle, self.creature, np.array([other.index]))[0])

    def _hits(self, weapon: Range, other: Creature, target: Target) -> bool:
        in_range = weapon.least <= target.distance <= weapon.most and abs(target.height_difference) <= weapon.height
        can_aim = in_range and can_target(self.creature, target)
        return can_aim and (weapon.kind == "ranged" or self._touches(other, target))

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
        return target.distance <= power.most and can_target(self.creature, target)

    def _actions(self, other: Creature, target: Target) -> list[str]:
        creature = self.creature
        guard = creature.action("guard_with_shield" if creature.stats.get("shield") else "guard")
        apart = max(target.distance, self._height_gaps[other.index])
        usable = {
            "guard": apart <= guard and not creature.is_enemy_of(other) and self._touches(other, target),
            "potion": apart <= creature.action("potion") and self._touches(other, target),
            "shard": can_target(self.creature, target),
        }
        return [name for name, is_usable in usable.items() if is_usable]

    @cached_property
    def _beside(self) -> Bools:
        """Whatever their heights, since each weapon has its own limit."""
        return self.battle.engaged_from(self.creature, [self.battle.grid.index_of(self.creature.cell)], math.inf)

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


def _damage_by_drop(creature: Creature) -> list[tuple[int, str]]:
    """The least drop for each degree of damage, smallest first. A flier does not fall."""
    table = {} if creature.settings.flies else creature.settings.data.get("falls", {})
    return sorted((drop, damage) for damage, drop in table.items())


def falls_along(battle: Battle, creature: Creature, cells: Sequence[Cell]) -> list[Details]:
    falls, elevation = [], battle.layout.highest_ground(creature.form)
    for here, there in pairwise(cells):
        drop = int(elevation[battle.grid.index_of(here)] - elevation[battle.grid.index_of(there)])
        if damage := [damage for least, damage in _damage_by_drop(creature) if drop >= least]:
            falls.append({"cell": there, "drop": drop, "damage": damage[-1]})
    return falls


def falls_within(mover: Mover, creature: Creature, allowance: float) -> list[Details]:
    """The cells in reach whose cost can be had only by a fall, with the least damage that it takes."""
    degrees = [(least, damage) for least, damage in _damage_by_drop(creature) if least <= np.ptp(mover.elevation)]
    if not degrees:
        return []
    stops, costs = mover.stops_within(allowance)
    damage_at: dict[int, str] = {}
    for least, damage in degrees:
        careful = mover.search(limit=allowance, pricing=_without_drops(mover, least))
        damage_at |= dict.fromkeys(stops[careful.cheapest(stops) > costs + SLACK].tolist(), damage)
    return [{"cell": mover.grid.cell_of(stop), "damage": damage_at[stop]} for stop in sorted(damage_at)]


def _without_drops(mover: Mover, least: int) -> Pricing:
    def pricing(steps: Steps) -> Floats:
        return np.where(mover.elevation[steps.here] - mover.elevation[steps.there] >= least, np.inf, steps.price)

    return pricing


def hidden_by_edges(battle: Battle, viewer: Creature, footprints: Ints, elevations: Ints) -> Bools:
    """Which of those at another height are out of sight: the higher party is too far back, or the two too close."""
    grid, ground = battle.grid, battle.layout.ground.elevation
    near, far = grid.nearest_cells(viewer.footprint, footprints)
    high, low = np.where(viewer.elevation > elevations, [near, far], [far, near])
    top, difference = np.maximum(viewer.elevation, elevations), np.abs(viewer.elevation - elevations)
    at_brink, one_back = ((ground.flat[grid.towards(high, low, steps)] < top).any(axis=0) for steps in (1, 2))
    distance = grid.distance(viewer.footprint, footprints, diagonals=[2])
    seen = (at_brink & (distance >= difference)) | (one_back & (distance >= 2 * difference))
    hidden: Bools = (difference > 0) & (distance > 0) & ~seen
    return hidden


GAME = Fabula
