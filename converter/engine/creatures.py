"""Tokens as the rules see them: on their cells, with their stats filled in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from converter.model.cells import Cell, Point, cell_name
from converter.model.notices import Notice
from converter.model.scene import Token
from converter.model.units import round_half_up
from converter.model.words import listed
from converter.raster.layout import Layout
from converter.raster.placement import Placer, is_on_board
from converter.raster.vantage import vantage_cell
from converter.rules.rule_set import RuleSet
from converter.rules.settings import Settings, amount_of
from converter.rules.stats import stats_given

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
    def name(self) -> str:
        return self.token.name

    @property
    def counts(self) -> bool:
        """Whether it blocks, threatens and engages."""
        token, settings = self.token, self.settings
        is_ignored = (token.hidden and not settings.hidden_count) or (token.dead and not settings.dead_count)
        return not (is_ignored or self.synthetic)

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Its left, top, right and bottom grid lines."""
        return *self.cell, self.cell[0] + self.size, self.cell[1] + self.size

    @property
    def middle(self) -> Point:
        return self.cell[0] + self.size / 2, self.cell[1] + self.size / 2

    def action(self, name: str, default: float = 0) -> float:
        """A distance from the rule file's `actions` table."""
        return amount_of(self.settings.data.get("actions", {}).get(name, default), self.stats)

    def is_enemy_of(self, other: "Creature") -> bool:
        return {self.token.side, other.token.side} == {"friendly", "hostile"}


def place_creatures(layout: Layout, rules: RuleSet, probes: Sequence[Cell], warnings: list[Notice]) -> list[Creature]:
    """The tokens that are on the board, then one that is nobody on each of the `probes`.

    When there are none of either, a Vantage stands in the likeliest room.
    """
    placer = Placer(layout)
    creatures: list[Creature] = []
    for token in layout.scene.tokens:
        if not is_on_board(layout, token.at):
            message = f"'{token.name}' is off the map, so it was not annotated."
            warnings.append(Notice("token-off-board", message, (token.at,)))
            continue
        cell, fits = placer.place(token.at, token.cells_across)
        creature = _creature(len(creatures), token, cell, layout, rules)
        ground = layout.for_mover(creature.settings.flies)
        if not fits and not (ground is not layout and Placer(ground).place(token.at, creature.size).fits):
            message = f"'{token.name}' does not fit between the walls, so it was put on the nearest cells."
            warnings.append(Notice("token-in-wall", message, (token.at,)))
        elif not ground.passable.flat[layout.block(cell, creature.size)].all():
            message = f"'{token.name}' stands on impassable ground, so it cannot move."
            warnings.append(Notice("token-on-impassable", message, (token.at,)))
        creatures.append(creature)
    warnings += _defaulted_stats(creatures, rules)
    stand_ins = [(f"vttgrid-probe-{number}", cell_name(cell), cell) for number, cell in enumerate(probes, 1)]
    if not creatures and not probes:
        stand_ins = [(VANTAGE_ID, VANTAGE_NAME, vantage_cell(layout))]
    for token_id, name, cell in stand_ins:
        token = Token(token_id, name, layout.standing.get(cell, (cell[0] + 0.5, cell[1] + 0.5)))
        creatures.append(_creature(len(creatures), token, cell, layout, rules, synthetic=True))
    return creatures


def moved_to(creature: Creature, cell: Cell, layout: Layout) -> Creature:
    """The same creature, standing somewhere else."""
    return replace(creature, cell=cell, elevation=_elevation(creature.token, cell, layout))


def _elevation(token: Token, cell: Cell, layout: Layout) -> int:
    ground = int(layout.ground.elevation.flat[layout.block(cell, token.cells_across)].max())
    return round_half_up(token.elevation) if token.elevation else ground


def _creature(
    index: int, token: Token, cell: Cell, layout: Layout, rules: RuleSet, synthetic: bool = False
) -> Creature:
    size, elevation = token.cells_across, _elevation(token, cell, layout)
    given = stats_given(token, rules)
    stats = rules.default_stats | given
    settings = rules.settings_for(stats) if given else rules.settings
    return Creature(index, token, cell, size, elevation, given, stats, settings, synthetic)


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
