"""Tokens as the rules see them: on their cells with their stats filled in, and what they all share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from converter.geometry import Bools, Floats, Ints
from converter.model.cells import Cell
from converter.model.grid import cell_name
from converter.model.notices import Notice
from converter.model.rules import RuleSet, Settings, amount_of
from converter.model.scene import Scene, Token
from converter.model.units import round_half_up
from converter.model.words import listed
from converter.raster.layout import Layout
from converter.raster.placement import is_on_board, place, vantage_cell

VANTAGE_ID, VANTAGE_NAME = "vttgrid-vantage", "Vantage"


@dataclass(frozen=True, eq=False)
class Creature:
    index: int  # its place in the battle's list
    token: Token
    cell: Cell  # its top-left one
    size: int
    elevation: int
    given: Mapping[str, Any]  # the stats that the GM gave
    stats: Mapping[str, Any]  # those and the defaults
    settings: Settings
    synthetic: bool = False

    @property
    def footprint(self) -> Ints:
        return np.array([*self.cell, self.size])

    @property
    def name(self) -> str:
        return self.token.name

    @property
    def counts(self) -> bool:
        """Whether it blocks, threatens and engages."""
        token, settings = self.token, self.settings
        is_ignored = (token.hidden and not settings.hidden_count) or (token.dead and not settings.dead_count)
        return not (is_ignored or self.synthetic)

    def action(self, name: str, default: float = 0) -> float:
        """A distance from the rule file's `actions` table."""
        return amount_of(self.settings.data.get("actions", {}).get(name, default), self.stats)

    def is_enemy_of(self, other: "Creature") -> bool:
        return {self.token.side, other.token.side} == {"friendly", "hostile"}


def _defaulted_stats(creatures: Sequence[Creature], rules: RuleSet) -> Iterator[Notice]:
    for name, default in rules.default_stats.items():
        lacking = [creature.token for creature in creatures if name not in creature.given]
        if lacking and rules.stats[name].get("expected"):
            bare_name = rules.stats[name].get("bare_name", name)
            yield defaulted_stat(bare_name, default, lacking)
            if misled := tuple(token.at for token in lacking if name in token.stats):
                message = f"A bare {name} is another game's stat; under {rules.name}, write {bare_name}."
                yield Notice("stats-unused", message, misled, len(misled))


def defaulted_stat(name: str, default: object, tokens: Sequence[Token]) -> Notice:
    """The warning for tokens that lack a stat."""
    names = listed(list(dict.fromkeys(f"'{token.name}'" for token in tokens)), most=4)
    message = f"No {name} was given for {names}, so {default} was used; a notes file can give it."
    return Notice("stat-defaulted", message, tuple(token.at for token in tokens), len(tokens))


class Battle:
    """The tokens of a scene on a layout, under one rule set."""

    def __init__(self, scene: Scene, layout: Layout, rules: RuleSet, probes: Sequence[Cell] = ()) -> None:
        """A creature that is nobody stands on each of the `probes`; with no others, Vantage in the likeliest room."""
        self.scene, self.layout, self.grid, self.rules = scene, layout, layout.grid, rules
        self.units_per_cell = rules.units_per_cell(scene.cell)
        self.creatures: list[Creature] = []
        self.warnings = [notice for token in scene.tokens for notice in self._place(token)]
        self.warnings += _defaulted_stats(self.creatures, rules)
        stand_ins = [(f"vttgrid-probe-{number}", cell_name(cell), cell) for number, cell in enumerate(probes, 1)]
        if not self.creatures and not probes:
            stand_ins = [(VANTAGE_ID, VANTAGE_NAME, vantage_cell(layout.raster, scene.lights))]
        for token_id, name, cell in stand_ins:
            self._add(Token(token_id, name, layout.raster.point_of(cell)), cell, synthetic=True)
        self.footprints: Ints = np.array([creature.footprint for creature in self.creatures])
        self.elevations: Ints = np.array([creature.elevation for creature in self.creatures])
        self.counting: Bools = np.array([creature.counts for creature in self.creatures])
        # Enemies multiply to -1.
        self._sides = np.array([{"friendly": 1, "hostile": -1}.get(one.token.side, 0) for one in self.creatures])
        cells = list(map(self.cells_of, self.creatures))
        # Pairs of a cell and a creature that covers it, by creature.
        self.occupied = np.concatenate(cells), np.repeat(np.arange(len(cells)), list(map(len, cells)))

    def cells_of(self, creature: Creature) -> Ints:
        return self.grid.footprint(creature.cell, creature.size)

    def centre_of(self, creature: Creature) -> Floats:
        """Where its centre-to-centre lines start and end."""
        centre: Floats = self.layout.points[self.cells_of(creature)].mean(axis=0)
        return centre

    def layout_for(self, creature: Creature) -> Layout:
        return self.layout.for_mover(creature.settings.flies)

    def moved_to(self, creature: Creature, cell: Cell) -> Creature:
        """The same creature, standing somewhere else."""
        return replace(creature, cell=cell, elevation=self._elevation(creature.token, cell))

    def enemies_of(self, creature: Creature) -> Bools:
        """Its enemies that count."""
        enemies: Bools = self.counting & (self._sides * self._sides[creature.index] < 0)
        return enemies

    def engaged_from(self, creature: Creature, positions: ArrayLike) -> Bools:
        """Whom it would share a cell with, or have an open step to, at any of these positions."""
        covered = self.grid.covered(np.asarray(positions), creature.size).ravel()
        touched = np.zeros(self.grid.count, dtype=bool)
        touched[covered] = True
        touched[self.grid.steps_from(covered, self.layout_for(creature).steps(creature.settings.corners))[2]] = True
        cells, owners = self.occupied
        engaged = np.zeros(len(self.creatures), dtype=bool)
        engaged[owners[touched[cells]]] = True
        engaged[creature.index] = False
        return engaged

    def _place(self, token: Token) -> Iterator[Notice]:
        if not is_on_board(self.scene, token.at):
            yield Notice("token-off-board", f"'{token.name}' is off the map, so it was not annotated.", (token.at,))
            return
        cell, fits = self.layout.kept(place, token.at, token.cells_across)
        creature = self._add(token, cell)
        own_layout = self.layout_for(creature)
        if not fits and not own_layout.kept(place, token.at, creature.size).fits:
            message = f"'{token.name}' does not fit between the walls, so it was put on the nearest cells."
            yield Notice("token-in-wall", message, (token.at,))
        elif not own_layout.passable.flat[self.cells_of(creature)].all():
            message = f"'{token.name}' stands on impassable ground, so it cannot move."
            yield Notice("token-on-impassable", message, (token.at,))

    def _add(self, token: Token, cell: Cell, synthetic: bool = False) -> Creature:
        given = self.rules.stats_given(token)
        stats = self.rules.default_stats | given
        settings = self.rules.settings_for(stats) if given else self.rules.settings
        standing = cell, token.cells_across, self._elevation(token, cell)
        self.creatures.append(Creature(len(self.creatures), token, *standing, given, stats, settings, synthetic))
        return self.creatures[-1]

    def _elevation(self, token: Token, cell: Cell) -> int:
        ground = int(self.layout.ground.elevation.flat[self.grid.footprint(cell, token.cells_across)].max())
        return round_half_up(token.elevation) if token.elevation else ground
