"""Fabula Ultima's tactical module."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from converter.engine.creatures import Creature
from converter.engine.games.fabula.attacks import Attacker
from converter.engine.games.fabula.heights import falls_along, falls_within, hidden_by_edges
from converter.engine.games.fabula.loadout import Loadout
from converter.engine.games.game import Details, Game
from converter.engine.melee import shoves
from converter.engine.movement import Mover
from converter.engine.ranges import between_boxes, to_every_cell
from converter.engine.sight.views import Sighting, View
from converter.geometry.arrays import Bools
from converter.model.board import UNSEEN, Target
from converter.model.cells import Cell
from converter.model.words import listed, plain


class Fabula(Game):
    def allowance(self, creature: Creature) -> float:
        return self._loadouts[creature.index].willing_move(creature.settings.allowance)

    def mover(self, creature: Creature, *, alone: bool = False) -> Mover:
        threatened = None if alone else self._threatened.get(creature.token.side)
        return Mover(self.battle, creature, alone=alone, hindered=threatened)

    def blocking_creatures(self) -> Bools:
        skilled: Bools = np.array([bool(creature.stats.get("blocks_sight")) for creature in self.battle.creatures])
        return super().blocking_creatures() | skilled

    def view(self, viewer: Creature, with_map: bool) -> View:
        view, battle = super().view(viewer, with_map), self.battle
        if not battle.rules.options.get("elevation-sight"):
            return view
        ground = battle.layout.ground.elevation
        elevations = np.array([creature.elevation for creature in battle.creatures])
        hidden = hidden_by_edges(ground, viewer, battle.boxes, elevations).tolist()
        sightings = [Sighting("none") if gone else seen for gone, seen in zip(hidden, view.sightings, strict=True)]
        if view.map is not None:
            row, column = np.nonzero(view.map != UNSEEN)
            boxes = np.stack([column, row, column + 1, row + 1], axis=1)
            lost = hidden_by_edges(ground, viewer, boxes, ground[row, column])
            view.map[row[lost], column[lost]] = UNSEEN
        return View(view.map, sightings)

    def describe_targets(self, viewer: Creature, pairs: Sequence[tuple[Creature, Target]]) -> list[Target]:
        attacker = Attacker(self.battle, self._loadouts[viewer.index])
        described = []
        for other, target in pairs:
            details = attacker.options_against(other, target)
            usable = [*details["weapons"], *details["powers"], *details.get("enemy_attacks", ())]
            usable += ["sword after a step"] * details.get("after_step", False)
            words = f"in range of {listed(usable, most=14)}" if usable else "nothing reaches"
            described.append(target._replace(summary=f"{self.standing_words(target)}: {words}", details=details))
        return described

    def token_details(self, creature: Creature, pairs: Sequence[tuple[Creature, Target]]) -> Details:
        loadout, mover = self._loadouts[creature.index], self.mover(creature)
        dash_squares = loadout.willing_move(creature.action("dash"))
        stops, _ = mover.stops_within(dash_squares)
        return {
            "ranges": [weapon.as_json() for weapon in (*loadout.weapons, *loadout.enemy_attacks, *loadout.powers)],
            "dash": {"squares": plain(dash_squares), "cells": [self.battle.layout.cell_of(stop) for stop in stops]},
            "forced_to": shoves(self.battle, creature, creature, "any"),
            "falls": falls_within(mover, creature, self.allowance(creature)),
        }

    def path_details(self, creature: Creature, cells: Sequence[Cell]) -> Details:
        return {"falls": falls_along(self.mover(creature, alone=True), creature, cells)}

    def group_details(self, viewer: Creature, pairs: Sequence[tuple[Creature, Target]]) -> Details:
        """What reaches them all at once. A spread holds between every two of them."""
        boxes = self.battle.boxes[[other.index for other, _ in pairs]]
        spread = plain(between_boxes(boxes[:, None], boxes[None], viewer.settings.diagonals).max())
        loadout, details = self._loadouts[viewer.index], {"spread": spread}
        return details | {
            key: [
                entry.name
                for entry in entries
                if spread <= entry.spread and all(entry.name in target.details[key] for _, target in pairs)
            ]
            for key, entries in (("weapons", loadout.weapons), ("powers", loadout.powers))
        }

    @cached_property
    def _loadouts(self) -> list[Loadout]:
        return [Loadout(self.battle, creature) for creature in self.battle.creatures]

    @cached_property
    def _threatened(self) -> dict[str, Bools]:
        """For each side, the cells that its enemies make difficult. Walls stop a threat."""
        battle, layout = self.battle, self.battle.layout
        if not battle.rules.options.get("threat-area"):
            return {}
        threatened = {side: np.zeros((layout.rows, layout.columns), dtype=bool) for side in ("friendly", "hostile")}
        for creature, loadout in zip(battle.creatures, self._loadouts, strict=True):
            if creature.counts and creature.token.side != "neutral":
                box = np.array(creature.box)
                distance = to_every_cell(box, layout.columns, layout.rows, creature.settings.diagonals)
                row, column = np.nonzero(distance <= loadout.threat_squares)
                nearest = np.clip(np.stack([column, row], axis=1), box[:2], box[2:] - 1) @ (1, layout.columns)
                clear = ~layout.movement.blocks(layout.points[nearest], layout.points[row * layout.columns + column])
                victims = "friendly" if creature.token.side == "hostile" else "hostile"
                threatened[victims][row[clear], column[clear]] = True
        return threatened
