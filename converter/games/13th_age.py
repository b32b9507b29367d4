"""13th Age: engagement, opportunity attacks, quick steps, double moves, charges and popping free."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise, product
from typing import Any

import numpy as np

from converter.engine.battle import Creature
from converter.engine.game import Details, Game, described, shove_words
from converter.engine.movement import FREE_RISE_CELLS, SLACK, Fare, Routability, places_beside, shoves
from converter.engine.naming import CellNames
from converter.geometry import Bools, Ints, norm
from converter.geometry.barriers import Barriers
from converter.model.board import Target
from converter.model.cells import Cell
from converter.model.words import listed, measure_of, plain
from converter.raster.heights import banks_of, spans_of
from converter.raster.layout import Layout

_ACTIONS = {"quick-step": "a quick step", "move": "one move", "double-move": "a double move"}


class ThirteenthAge(Game):
    def describe_targets(self, viewer: Creature, pairs: Sequence[tuple[Creature, Target]]) -> list[Target]:
        battle, mover = self.battle, self.mover(viewer)
        places, owners = places_beside(battle, viewer)
        usable = ~mover.full[places] & self._routability.within_reach(mover, places)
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
            words = self.standing_words(target) + _approach_words(target, details)
            targets.append(described(target, words, details))
        return targets

    def band_words(self, target: Target) -> str:
        is_adjacent = target.band == self.battle.rules.bands[0].name
        return "Adjacent but not engaged" if is_adjacent and not target.engaged else super().band_words(target)

    def token_details(self, creature: Creature, pairs: Sequence[tuple[Creature, Target]]) -> Details:
        foes = self._foes_at(creature, creature.cell)
        stops, _ = self.mover(creature).stops_within(creature.action("quick_step", 5))
        quick_steps = [
            {"cell": cell, "provokes": self._names(foes & ~self._foes_at(creature, cell)) if foes.any() else []}
            for cell in map(self.grid.cell_of, stops)
        ]
        return {"engaged_with": self._names(foes), "disengage_modifier": _modifier(foes), "quick_steps": quick_steps}

    def turn_ends(self, creature: Creature, fare: Fare) -> list[Cell]:
        """A double move goes any distance in one turn."""
        return [payment.cell for payment in fare.payments[-1:]]

    def path_details(self, creature: Creature, cells: Sequence[Cell], fare: Fare) -> Details:
        """Only a foe that the path leaves gets an opportunity attack, and only one."""
        attacks: list[Details] = []
        before = at_start = self._foes_at(creature, cells[0])
        spent = np.zeros_like(before)
        for here, there in pairwise(cells):
            after = self._foes_at(creature, there)
            attacks += ({"name": name, "at": here} for name in self._names(before & ~after & ~spent))
            spent |= before & ~after
            before = after
        left = self.allowance(creature) - fare.cost
        action = "quick-step" if fare.cost <= creature.action("quick_step", 5) else "move"
        details: Details = {"action": action if left > -SLACK else "double-move", "opportunity_attacks": attacks}
        details["disengage_modifier"] = _modifier(at_start)
        if creature.stats.get("mobility") and left > -SLACK:
            details["movement_left"] = plain(max(left, 0))
        return details | super().path_details(creature, cells, fare)

    def price_words(self, way: Details) -> str:
        return f"{measure_of(way['cost'], self.battle.rules.settings.movement_unit)}, {_ACTIONS[way['action']]}"

    def path_lines(self, path: Details, names: CellNames) -> Iterator[str]:
        yield from super().path_lines(path, names)
        if attacks := path["opportunity_attacks"]:
            check = f" at {path['disengage_modifier']}" if path["disengage_modifier"] else ""
            foes = listed([f"{attack['name']} (leaving {names.of(attack['at'])})" for attack in attacks])
            yield f"It provokes {foes}, unless it disengages{check}."
        if "movement_left" in path:
            left = measure_of(path["movement_left"], self.battle.rules.settings.movement_unit)
            yield f"With Mobility, {left} is left after acting there."

    def target_lines(self, details: Mapping[str, Any], names: CellNames) -> Iterator[str]:
        if "charge_to" in details:
            yield f"A charge ends at {names.of(details['charge_to'])}."
        if "popped_to" in details:
            yield shove_words("Popped free", details["popped_to"], names, "it has no room, and is only disengaged")

    @cached_property
    def _routability(self) -> Routability:
        return Routability()

    def _foes_at(self, creature: Creature, cell: Cell) -> Bools:
        battle = self.battle
        return battle.engaged_from(creature, [self.grid.index_of(cell)]) & battle.enemies_of(creature)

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
            clear = ~walls.bars(layout.points[np.full(len(places), cell)], layout.points[ends[:, member]])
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


def _approach_words(target: Target, details: Details) -> str:
    if target.engaged:
        return ""
    if target.reachable:
        return ": one move engages"
    if "charge_to" in details:
        return ": a charge or a double move engages"
    return ": a double move engages" if details["double_move"] else ": no way to engage"


GAME = ThirteenthAge
