"""Everything that a user can say about how a scene becomes a board."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, get_args

from converter.edits.cell_size import parse_cell_size, parse_scale
from converter.edits.doors import Doors
from converter.edits.tokens import parse_placing
from converter.errors import UsageError, choices
from converter.rules.loading import DEFAULT_RULES, load_rules
from converter.rules.rule_set import RuleSet
from converter.sources.exported_actors import exported_actors


@dataclass(frozen=True)
class Setup:
    """Holds what was typed, so that it can be sent to another process."""

    rules: str | Path = DEFAULT_RULES
    options: Mapping[str, Any] = field(default_factory=dict)
    cell: str | None = None
    scale: str | None = None
    doors: Doors = "as-saved"
    tokens: tuple[str, ...] = ()
    notes: Path | bool = True  # True is the file beside the input, if there is one
    actors: tuple[Path, ...] = ()
    repair: bool = True
    gap_cells: float = 0.05
    undo_enlargement: bool = False
    players: bool = False
    maps: tuple[str, ...] | None = None  # the tokens that get maps; None is all

    @cached_property
    def rule_set(self) -> RuleSet:
        return load_rules(self.rules, self.options)

    @cached_property
    def exported_actors(self) -> list[dict[str, Any]]:
        return [actor for path in self.actors for actor in exported_actors(path)]

    def check(self) -> None:
        """Refuse a wrong flag before any input is read."""
        _ = self.rule_set, self.cell and parse_cell_size(self.cell), self.scale and parse_scale(self.scale)
        _ = self.exported_actors
        for text in self.tokens:
            parse_placing(text)
        if self.doors not in get_args(Doors):
            raise UsageError(f"'{self.doors}' is not a state for doors; {choices(self.doors, get_args(Doors))}")
        if not 0 <= self.gap_cells <= 0.45:
            raise UsageError(f"--gap {self.gap_cells} must be from 0 to 0.45 cells")
