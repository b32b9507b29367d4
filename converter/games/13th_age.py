"""13th Age: engagement, opportunity attacks, quick steps, double moves, charges and popping free."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from converter.engine.battle import Creature
from converter.engine.fares import Fare
from converter.engine.game import Game, described, shove_words
from converter.engine.game_rules import Details
from converter.engine.melee import shoves
from converter.engine.movement import FREE_RISE_CELLS
from converter.engine.naming import CellNames
from converter.engine.travelling import Traveller
from converter.geometry import Bools, Ints, distinct, norm
from converter.geometry.barriers import Barriers
from converter.model.board import Target
from converter.model.cells import Cell
from converter.model.words import listed, measure_of, plain
from converter.raster.heights import banks_of, spans_of
from converter.raster.layout import Layout

_ACTIONS = {"quick-step": "a quick step", "move": "one move", "double-move": "a double move"}
_ANY_DISTANCE_FT = 1e6


class ThirteenthAge(Game):
    def describe_targets(self, viewer: Creature, pairs: Sequence[tuple[Creature, Target]]) -> list[Target]:
        battle, traveller = self.battle, Traveller(self, viewer)
        places, owners = self._places_beside(traveller)
        usable = traveller.gets_to(places)
        past_doors = self._past_doors(viewer, places[~usable], owners[~usable])
        places, owners = places[usable], owners[usable]
        enemies, approachable = battle.enemies_of(viewer), set(owners.tolist())
        charges = self._charges(viewer, places[enemies[owners]], owners[enemies[owners]])
        targets = []
        for other, target in pairs:
            details: Details = {"double_move": target.engaged or other.index in approachable}
            if enemies[other.index] and target.engaged:
                details["popped_to"] = [list(cell) for cell in shoves(battle, other, viewer, "away")]
            elif other.index in charges:
                details["charge_to"] = list(charges[other.index])
            approach = "" if other.synthetic else _approach_words(target, details, other.index in past_doors)
            targets.append(described(target, self.standing_words(viewer, target) + approach, details))
        return targets

    def turn_lengths(self, creature: Creature) -> list[float]:
        """A double move goes any distance."""
        return [self.allowance(creature), _ANY_DISTANCE_FT]

    def can_charge(self, viewer: Creature, target: Target, way: Details) -> bool:
        return "charge_to" in target.details

    def band_words(self, target: Target) -> str:
        is_adjacent = target.band == self.battle.rules.bands[0].name
        return "Adjacent but not engaged" if is_adjacent and not target.engaged else super().band_words(target)

    def token_details(self, creature: Creature, pairs: Sequence[tuple[Creature, Target]]) -> Details:
        foes = self._foes_at(creature, creature.cell)
        stops = self.stops_within(creature, creature.action("quick_step", 5))
        quick_steps = [
            {"cell": cell, "provokes": self._names(foes & ~self._foes_at(creature, cell)) if foes.any() else []}
            for cell in map(self.grid.cell_of, stops)
        ]
        return {"engaged_with": self._names(foes), "disengage_modifier": _modifier(foes), "quick_steps": quick_steps}

    def turn_ends(self, creature: Creature, fare: Fare) -> list[Cell] | None:
        return fare.turn_ends(self.turn(creature, _ANY_DISTANCE_FT))

    def path_details(
        self, creature: Creature, cells: Sequence[Cell], fare: Fare, other: Creature | None = None
    ) -> Details:
        left = self.allowance(creature) - fare.cost
        is_one_move = self.time_for(creature, fare)["moves"] in (0, 1)
        action = "quick-step" if fare.cost <= creature.action("quick_step", 5) and not fare.doors else "move"
        details: Details = {"action": action if is_one_move else "double-move", "opportunity_attacks": []}
        details["disengage_modifier"] = _modifier(self._foes_at(creature, cells[0]))
        if creature.stats.get("mobility") and is_one_move:
            details["movement_left"] = plain(max(left, 0))
        if interceptors := list(self._interceptors(creature, cells, other)):
            details["interceptors"] = interceptors
        return details | super().path_details(creature, cells, fare)

    def price_words(self, way: Details) -> str:
        time = _ACTIONS[way["action"]] if way["turns"] <= 1 else f"{way['turns']} turns"
        return f"{measure_of(way['cost'], self.battle.rules.settings.movement_unit)}, {time}"

    def unless_words(self, path: Details) -> str:
        return ", unless it disengages" + (f" at {path['disengage_modifier']}" if path["disengage_modifier"] else "")

    def path_lines(self, path: Details, names: CellNames) -> Iterator[str]:
        yield from super().path_lines(path, names)
        if "interceptors" in path:
            yield f"{listed(path['interceptors'])} could intercept."
        if "movement_left" in path:
            left = measure_of(path["movement_left"], self.battle.rules.settings.movement_unit)
            yield f"With Mobility, {left} is left after acting there."

    def target_lines(self, details: Mapping[str, Any], names: CellNames) -> Iterator[str]:
        if "charge_to" in details:
            yield f"A charge ends at {names.of(details['charge_to'])}."
        if "popped_to" in details:
            yield shove_words("Popped free", details["popped_to"], names, "it has no room, and is only disengaged")

    def _places_beside(self, traveller: Traveller) -> tuple[Ints, Ints]:
        """Pairs of a free place, on any floor, and the creature that it would engage there."""
        pairs = [np.zeros((2, 0), dtype=np.int64)]
        for name, game in self.floors.items():
            if name in traveller.names and game.battle.is_here.any():
                places, owners = traveller.on(name).places_beside
                pairs.append(np.array([traveller.places(name, places), owners]))
        places, owners = np.hstack(pairs)
        return places, owners

    def _foes_at(self, creature: Creature, cell: Cell) -> Bools:
        battle = self.battle
        return battle.engaged_from(creature, [self.grid.index_of(cell)]) & battle.enemies_of(creature)

    def _past_doors(self, viewer: Creature, places: Ints, owners: Ints) -> set[int]:
        """Those of the owners whose places it gets to by opening doors."""
        layouts = [game.battle.layout for game in self.floors.values()]
        if not len(places) or all(layout.unlatched is layout for layout in layouts):
            return set()
        return set(owners[Traveller(self, viewer, "unlatched").gets_to(places)].tolist())

    def _interceptors(self, creature: Creature, cells: Sequence[Cell], other: Creature | None) -> Iterator[str]:
        """Its foes that are not engaged, and whose one move gets on to its path."""
        battle, grid = self.battle, self.grid
        path = distinct(grid.covered(np.array(list(map(grid.index_of, cells))), creature.form).ravel())
        foes = np.flatnonzero(battle.enemies_of(creature)) if cells[1:] else ()
        for foe in (battle.creatures[index] for index in foes):
            away = grid.distance(foe.footprint, grid.footprints(path)).min() * battle.units_per_cell
            if away <= self.allowance(foe) and foe is not other and not self._foes_at(foe, foe.cell).any():
                within = self.mover(foe).search(limit=self.allowance(foe)).visited
                if np.isin(grid.covered(within, foe.form), path).any():
                    yield foe.name

    def _names(self, chosen: Bools) -> list[str]:
        return [self.battle.creatures[index].name for index in np.flatnonzero(chosen)]

    def _charges(self, viewer: Creature, places: Ints, owners: Ints) -> dict[int, Cell]:
        """For each enemy, the nearest of these places that a straight line leads to, with no climb on the way."""
        layout, grid, start = self.battle.layout_for(viewer), self.grid, self.grid.index_of(viewer.cell)
        hindrances = [layout.movement]
        if self.battle.has_heights and not viewer.settings.flies:
            hindrances.append(self.battle.layout.kept(_climbs))
        ends = grid.covered(places, viewer.form)
        for walls, (member, cell) in product(hindrances, enumerate(self.battle.cells_of(viewer))):
            clear = ~walls.blocks_unless_grazed(
                layout.points[np.full(len(places), cell)], layout.points[ends[:, member]]
            )
            places, owners, ends = places[clear], owners[clear], ends[clear]
        distances = grid.distance(grid.footprints(start), grid.footprints(places), viewer.settings.diagonals)
        far_to_near = np.lexsort((norm(grid.centres(places) - grid.centres(start)), distances))[::-1]
        return dict(zip(owners[far_to_near].tolist(), map(grid.cell_of, places[far_to_near].tolist()), strict=True))


def _climbs(layout: Layout) -> Barriers:
    banks = layout.kept(banks_of)
    return Barriers(banks).subset(np.ptp(spans_of(banks), axis=1) > FREE_RISE_CELLS)


def _modifier(foes: Bools) -> int:
    """-1 for each foe after the first."""
    return -max(int(foes.sum()) - 1, 0)


def _approach_words(target: Target, details: Details, is_past_doors: bool) -> str:
    if target.engaged:
        return ""
    if target.reachable:
        return ": one move engages"
    if "charge_to" in details:
        return ": a charge or a double move engages"
    if details["double_move"]:
        return ": a double move engages"
    return ": a door must be opened to engage" if is_past_doors else ": no way to engage"


GAME = ThirteenthAge
