"""The general engine's answers, as methods that a game's module can change or add to."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from converter.engine import ways
from converter.engine.battle import Creature, Probe, defaulted_stat
from converter.engine.fares import Fare
from converter.engine.freeform import Pacing
from converter.engine.game_rules import Details, GameRules
from converter.engine.melee import Threats
from converter.engine.naming import CellNames
from converter.engine.perceiving import in_light, light_words
from converter.engine.sight import View
from converter.engine.sight.floors import with_other_floors
from converter.engine.stairs import Latch, by_kind, merged_by_floor
from converter.engine.travelling import Stops, Traveller
from converter.geometry import Bools, Bytes, Floats, Ints, distinct
from converter.model.board import Target, WeaponRing
from converter.model.cells import Cell, midpoint
from converter.model.notices import Notice
from converter.model.rules import DoorCost, RuleSet
from converter.model.scene import Wall
from converter.model.words import count_of, listed, measure_of, plain
from converter.raster.heights import bank_name

_FLIGHT_WORDS = {"flight": "flies", "jump": "must jump over open air"}
_SIGHT_WORDS = {"clear": "in clear sight", "cover": "in cover", "none": "out of sight"}


class Game(GameRules):
    """A game's rules, with the answers that the searches give under them, and the words for those."""

    moves_on_the_grid: ClassVar[bool] = True  # whether a drawn move has a price in cells

    def warnings(self, viewers: Sequence[Creature]) -> list[Notice]:
        """Warnings of what the game ignores in these creatures' stats, such as an unknown weapon."""
        return []

    # Range, reach and sight

    def weapon_rings(self, creature: Creature) -> tuple[WeaponRing, ...]:
        """For a game whose weapons have ranges that its bands do not show."""
        return ()

    def shoots(self, creature: Creature) -> bool:
        """False for one that is known to fight only hand to hand."""
        return True

    def reaches(self, creature: Creature) -> dict[str, Stops]:
        """The other flat cells where one move can end, and their costs, on its own floor and any that it gets to."""
        return Traveller(self, creature).stops_within(self.allowance(creature))

    def reach(self, creature: Creature) -> Stops:
        return self.reaches(creature)[creature.floor]

    def reachable(self, creature: Creature, reaches: Mapping[str, Stops]) -> Bools:
        """Whom one move engages."""
        reachable = self._reachable_here(creature, reaches[creature.floor][0])
        for floor, game in self.floors.items():
            if floor in reaches and game is not self:
                reachable |= game.battle.engaged_from(game.battle.arrived(creature), reaches[floor][0])
        return reachable

    def _reachable_here(self, creature: Creature, stops: Ints) -> Bools:
        battle, units, here = self.battle, self.battle.units_per_cell, self.grid.index_of(creature.cell)
        if not creature.settings.flies:
            return battle.engaged_from(creature, np.append(stops, here))
        allowance, surcharge = self.allowance(creature), (creature.settings.flying_up - 1) * units
        reachable = battle.engaged_from(
            creature, np.append(stops, here), allowance / units if self.counts_height else np.inf
        )
        rises = (battle.height_gaps(creature) - 1) * (battle.elevations > creature.elevation)
        for rise in distinct(rises[reachable & (rises > 0)]) if surcharge > 0 else ():
            left = allowance - rise * surcharge
            places = np.append(self.mover(creature).stops_within(left)[0], here)
            reachable &= (rises != rise) | battle.engaged_from(creature, places, left / units)
        return reachable

    def whole_turns(self, creature: Creature) -> dict[str, Ints]:
        """By floor, the other flat cells where it can end a turn that is all spent on moving and on doors, in order."""
        found = Traveller(self, creature, "unlatched").stops_within(self.turn_lengths(creature)[-1])
        return {floor: stops for floor, (stops, _) in found.items()}

    def stops_within(self, creature: Creature, length: float) -> Ints:
        """The other flat cells of its own floor where a move of this length can end."""
        return Traveller(self, creature).stops_within(length)[creature.floor][0]

    def view(self, viewer: Creature, with_map: bool) -> View:
        view = self.lines_from(viewer, with_map)
        return in_light(self, viewer, with_other_floors(self, viewer, view) if self._floors else view)

    # One question

    def way_to(self, viewer: Creature, other: Creature, through: Sequence[Probe]) -> Details | None:
        """The best way to a cell, or to where its weapon reaches a creature, by each of `through` in turn."""
        way = ways.way_to(self, viewer, other, through)
        return None if way is None else self._way_details(viewer, way, other)

    def way_to_clear_shot(self, viewer: Creature, other: Creature) -> Details | None:
        """The best way to where the viewer has the other in range and with no cover; no steps, if it has now."""
        way = ways.way_to_clear_shot(self, viewer, other)
        return None if way is None else {"cell": way.cells[-1]} | self._way_details(viewer, way, other)

    def latches(self, viewer: Creature, other: Creature, through: Sequence[Probe]) -> list[Latch]:
        """Where there is no way, the fewest locked or secret doors, or secret stairs, that would make one."""
        return ways.latches(self, viewer, other, through)

    def can_charge(self, viewer: Creature, target: Target, way: Details) -> bool:
        """Whether it can attack this turn at the end of a way that takes all its moves."""
        return False

    def _way_details(self, creature: Creature, way: ways.Way, other: Creature) -> Details:
        fare, cells = way.fare, way.cells
        price = {"cost": plain(fare.cost)} | self.time_for(creature, fare)
        details = self.path_details(creature, way.stretches[0].cells, fare, other)
        if way.stretches[1:]:
            parts, stairs, step = [], [], 0
            for floor, own_cells, own_fare, flight in way.stretches:
                game, step = self.floors[floor], step + len(own_cells)
                arrived = game.battle.arrived(creature)
                parts.append((floor, game.path_details(arrived, own_cells, own_fare, game.twin(other))))
                stairs += [flight.as_listed(floor, cells, step)] if flight else []
            details |= merged_by_floor(parts) | by_kind(stairs)
        flown = {"flight": plain(way.rise_cells * self.battle.units_per_cell)} if way.rise_cells else {}
        return {"cells": tuple(cells), **price, **details, **flown}

    # Drawn moves

    def pacing(self, creature: Creature, table_rules: RuleSet) -> tuple[Pacing, list[Notice]]:
        """How far it goes in a turn by the table's rules, with a warning if that was not given."""
        given = table_rules.stats_given(creature.token)
        speed = (table_rules.default_stats | given)["speed"]
        return Pacing.of(speed, given), [] if "speed" in given else [defaulted_stat("speed", speed, [creature.token])]

    # A game's own keys

    def describe_targets(self, viewer: Creature, pairs: Sequence[tuple[Creature, Target]]) -> list[Target]:
        """Give each target its `summary` and this game's `details`."""
        return [described(target, self.standing_words(viewer, target)) for _, target in pairs]

    def token_details(self, creature: Creature, pairs: Sequence[tuple[Creature, Target]]) -> Details:
        """This game's keys for an entry of the board's `tokens`."""
        return {}

    def path_details(
        self, creature: Creature, cells: Sequence[Cell], fare: Fare, other: Creature | None = None
    ) -> Details:
        """This game's keys for a chain of steps, which may lead to an `other`."""
        battle, settings = self.battle, creature.settings
        climbs = [
            {"cell": cell, "rise": plain(rise * battle.units_per_cell), "kind": bank_name(rise * battle.scene.cell_ft)}
            for cell, rise in fare.climbs
        ]
        vaults = [
            {"cell": cell, "kind": kind, "height": plain(cells_high * battle.scene.cell_ft)}
            for cell, kind, cells_high in fare.vaults
        ]
        doors = [door_details(cell, door, settings.door_cost) for cell, door in fare.doors]
        details = {key: some for key, some in (("climbs", climbs), ("vaults", vaults), ("doors", doors)) if some}
        if settings.provokes != "never":
            provoked = Threats(self, creature).along(cells, fare)
            details["opportunity_attacks"] = [
                {"name": battle.creatures[foe].name, "at": cell} for foe, cell in provoked.items()
            ]
        return details

    def group_details(self, viewer: Creature, pairs: Sequence[tuple[Creature, Target]]) -> Details:
        """This game's keys for taking on several described targets at once."""
        return {}

    def board_details(self) -> Details:
        """This game's keys for the whole board."""
        return {}

    # Words

    def band_title(self, band: str) -> str:
        return band.replace("-", " ").capitalize()

    def band_words(self, target: Target) -> str:
        return self.band_title(target.band)

    def standing_words(self, viewer: Creature, target: Target) -> str:
        """'Nearby, 25 ft (20 ft across and 10 ft above), in half cover behind a ledge'."""
        unit = self.battle.rules.settings.distance_unit
        distance = _distance_words(target.distance, target.slant_distance, target.height_difference, unit)
        if target.floor:
            distance += f", on {target.floor}"
        is_graded = target.degree and target.sight == "cover"
        sight = f"in {target.degree} cover" if is_graded else _SIGHT_WORDS[target.sight]
        behind = f" behind {obstruction_words(target.behind)}" if target.behind else ""
        if not (light := light_words(viewer, target)):
            return f"{self.band_words(target)}, {distance}, {sight}{behind}"
        is_only_in_line = target.sight == "clear" and target.perceived == "unseen"  # which is not 'in clear sight'
        return f"{self.band_words(target)}, {distance}, " + (light if is_only_in_line else f"{sight}{behind}, {light}")

    def purpose_words(self, other: Creature) -> str:
        """What the way to another is for."""
        return "get there" if other.synthetic else "engage"

    def price_words(self, way: Details) -> str:
        settings = self.battle.rules.settings
        cost, turns, fewest = measure_of(way["cost"], settings.movement_unit), way["turns"], way["fewest_turns"]
        if fewest is None:
            return f"{cost}, with a step that costs more than a whole turn's moves"
        if turns == fewest:
            return f"{cost}, {count_of(turns, 'turn')}"
        moves = self.moves_words(way["moves"]) + " each" * (fewest > 1)
        slowly = f"{count_of(turns, 'turn')}, or {fewest}" if turns else count_of(fewest, "turn")
        return f"{cost}, {slowly} with {moves}"

    def pace_words(self, way: Details) -> str:
        """What follows 'can get there this turn'."""
        return f" with {self.moves_words(way['moves'])}" if way["moves"] > 1 else ""

    def moves_words(self, moves: int | None) -> str:
        """What so many of a turn's moves are called; with None, all of them."""
        names = self.battle.rules.settings.turn_moves
        return names[(moves or 0) - 1] if (moves or 0) <= len(names) else f"{moves} moves"

    def path_lines(self, path: Details, names: CellNames) -> Iterable[str]:
        """Sentences for this game's `path_details`."""
        unit = self.battle.rules.settings.distance_unit
        for stairs in flights_on(path):
            deed = _FLIGHT_WORDS.get(stairs["kind"], f"takes the {stairs['kind']}")
            ends = f"from {names.in_entry(stairs['from'])} to {names.in_entry(stairs['to'])}"
            yield f"It {deed} {ends}, for {measure_of(stairs['cost'], self.battle.rules.settings.movement_unit)}."
        if doors := path.get("doors"):
            each = " each" * (len(doors) > 1)
            price = "" if doors[0]["cost"] == "nothing" else f", for {doors[0]['cost']}{each}"
            yield f"It opens {door_words(doors, names)}{price}."
        for vault in path.get("vaults", ()):
            height = measure_of(vault["height"], "ft")
            yield f"It crosses {obstruction_words(vault['kind'])}, {height} high, at {names.in_entry(vault)}."
        for climb in path.get("climbs", ()):
            way, height = "up" if climb["rise"] > 0 else "down", measure_of(abs(climb["rise"]), unit)
            yield f"It climbs {height} {way} a {climb['kind']} to {names.in_entry(climb)}."
        if flight := path.get("flight"):
            yield f"It flies {measure_of(abs(flight), unit)} {'up' if flight > 0 else 'down'} on the way."
        if attacks := path.get("opportunity_attacks"):
            foes = listed([f"{attack['name']} (leaving {names.in_entry(attack, 'at')})" for attack in attacks])
            yield f"It provokes {foes}{self.unless_words(path)}."

    def unless_words(self, path: Details) -> str:
        """How the opportunity attacks of a path can be avoided."""
        return ""

    def target_lines(self, details: Mapping[str, Any], names: CellNames) -> Iterable[str]:
        """Sentences for a target's `details`."""
        return ()

    def group_lines(self, details: Details) -> Iterable[str]:
        """Sentences for this game's `group_details`."""
        return ()


def described(target: Target, summary: str, details: Mapping[str, Any] | None = None) -> Target:
    """The target with its summary and details. A crowd has very many, so equal summaries share one string."""
    return Target._make((*target[:-2], sys.intern(summary), details or {}))


@lru_cache(maxsize=4096)
def _distance_words(flat: float, slant: float, height: float, unit: str) -> str:
    across = measure_of(flat, unit)
    if not height:
        return across
    up = f"{measure_of(abs(height), unit)} {'above' if height > 0 else 'below'}"
    return f"{across}, {up}" if slant == flat else f"{measure_of(slant, unit)} ({across} across and {up})"


def door_details(cell: Cell, door: Wall, price: DoorCost) -> Details:
    return {"cell": cell, "a": door.a, "b": door.b, "cost": price.called}


def band_indices(distances: Floats, band_limits: Sequence[float]) -> Bytes:
    """A band includes its limit."""
    bands = np.zeros(distances.shape, dtype=np.uint8)
    for limit in band_limits:
        bands += distances > limit + 1e-9
    return bands


def obstruction_words(kind: str) -> str:
    return {"obstacle": "an obstacle", "door": "a shut door", "floor": "the floor"}.get(
        kind, f"a {kind.replace('-', ' ')}"
    )


def flights_on(path: Details) -> list[Details]:
    return sorted([*path.get("stairs", ()), *path.get("jumps", ())], key=lambda one: one["step"])


def door_words(doors: Sequence[Details], names: CellNames) -> str:
    places = [names.on(one.get("floor")).at(midpoint(one["a"], one["b"])) for one in doors]
    return f"the {'doors' if doors[1:] else 'door'} at {listed(places)}"


def shove_words(verb: str, cells: Sequence[Cell], names: CellNames, otherwise: str = "it has no room") -> str:
    return f"{verb}, {'it goes to ' + ' or '.join(dict.fromkeys(map(names.of, cells))) if cells else otherwise}."
