"""A layout with its creatures under one rule set, and the arrays that they all share."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from converter.engine.creatures import Creature, place_creatures
from converter.geometry.arrays import Bools, Bytes, Ints, over_blocks
from converter.model.board import IMPASSABLE, OPEN
from converter.model.cells import Cell
from converter.model.notices import Notice
from converter.raster.layout import Layout
from converter.raster.steps import Corners, block_steps, open_steps
from converter.rules.rule_set import RuleSet


class Footing(NamedTuple):
    """What a token of one size finds at each top-left cell, by flat index."""

    steps: Bytes
    ground: Bytes  # the dearest terrain under it
    elevation: Ints


class Battle:
    def __init__(self, layout: Layout, rules: RuleSet, probes: Sequence[Cell] = ()) -> None:
        self.layout = layout
        self.rules = rules
        self.units_per_cell = rules.units_per_cell(layout.scene.cell)
        self.warnings: list[Notice] = []
        self.creatures = place_creatures(layout, rules, probes, self.warnings)
        self._footings: dict[tuple[int, Layout, Corners], Footing] = {}

    @cached_property
    def steps(self) -> Bytes:
        """The open steps of a one-cell token that walks."""
        steps = self.footing(1, False, self.rules.settings.corners).steps
        return steps.reshape(self.layout.rows, self.layout.columns)

    @cached_property
    def boxes(self) -> Ints:
        """Each creature's left, top, right and bottom grid lines."""
        return np.array([creature.box for creature in self.creatures])

    @cached_property
    def counting(self) -> Bools:
        return np.array([creature.counts for creature in self.creatures])

    @cached_property
    def sides(self) -> Ints:
        """1 for friendly, -1 for hostile and 0 for neutral, so that enemies multiply to -1."""
        return np.array([{"friendly": 1, "hostile": -1}.get(one.token.side, 0) for one in self.creatures])

    @cached_property
    def occupied(self) -> tuple[Ints, Ints]:
        """Pairs of a flat cell index and a creature that covers it, by creature."""
        blocks = [self.layout.block(creature.cell, creature.size) for creature in self.creatures]
        return np.concatenate(blocks), np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])

    def enemies_of(self, creature: Creature) -> Bools:
        """Its enemies that count."""
        enemies: Bools = self.counting & (self.sides * self.sides[creature.index] < 0)
        return enemies

    def footing(self, size: int, flies: bool, corners: Corners) -> Footing:
        layout = self.layout.for_mover(flies)
        key = size, layout, corners
        if key not in self._footings:
            single = self.footing(1, flies, corners).steps if size > 1 else open_steps(layout, corners)
            ground = np.where(layout.ground.terrain == IMPASSABLE, OPEN, layout.ground.terrain)
            self._footings[key] = Footing(
                block_steps(layout, single.reshape(ground.shape), size).ravel(),
                over_blocks(ground, np.maximum, size, size).ravel(),
                over_blocks(layout.ground.elevation, np.maximum, size, size).ravel(),
            )
        return self._footings[key]

    def engaged_from(self, creature: Creature, positions: Ints) -> Bools:
        """Whom it would share a cell with, or have an open step to, at any of these top-left cells."""
        layout = self.layout
        steps = self.footing(1, creature.settings.flies, creature.settings.corners).steps
        covered = (positions[:, None] + layout.block((0, 0), creature.size)).ravel()
        touched = np.zeros(len(steps), dtype=bool)
        touched[covered] = True
        cell, direction = np.nonzero(np.unpackbits(steps[covered][:, None], axis=1, bitorder="little"))
        touched[covered[cell] + np.array([layout.offset_of(way) for way in range(8)])[direction]] = True
        cells, owners = self.occupied
        engaged = np.zeros(len(self.creatures), dtype=bool)
        engaged[owners[touched[cells]]] = True
        engaged[creature.index] = False
        return engaged


def overlapping(first: Ints, second: Ints) -> Bools:
    """Whether boxes of whole cells share a cell."""
    on_each_axis = (first[..., :2] < second[..., 2:]) & (second[..., :2] < first[..., 2:])
    shares: Bools = on_each_axis[..., 0] & on_each_axis[..., 1]
    return shares
