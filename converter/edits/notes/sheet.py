"""Reading the places and heights in one part of a notes file."""

from collections.abc import Mapping, Sequence
from typing import Any

from converter.errors import InputError, shown
from converter.files.syntax import KeyPath, place_in
from converter.model.cells import Cell, Point, cell_name, parse_cell
from converter.model.notices import Notice
from converter.model.scene import Scene, Token
from converter.model.transform import same_place
from converter.model.units import Length, parse_quantity
from converter.rules.rule_set import RuleSet
from converter.rules.stats import checked_stats, table_entry

_CELL_WORDS = ("cell", "cells", "square", "squares", "space", "spaces")


class Sheet:
    def __init__(self, scene: Scene, grid: Scene, rules: RuleSet, text: str, path: KeyPath) -> None:
        """`grid` is the same map with the cells that the notes count in."""
        self.scene, self.grid, self.rules, self.text, self.path = scene, grid, rules, text, path
        self.cell_width = scene.extent.width / grid.extent.width  # in the scene's cells
        self.warnings: list[Notice] = []

    def error(self, cause: str, path: KeyPath) -> InputError:
        return InputError(cause, place_in(self.text, (*self.path, *path)))

    def unmatched(self, message: str, at: Point | None = None) -> None:
        self.warnings.append(Notice("notes-unmatched", message, (at,) if at else ()))

    def position(self, point: Sequence[float]) -> Point:
        """A point of the notes' grid, on the scene's."""
        return same_place((point[0], point[1]), self.grid, self.scene)

    def cell(self, written: Any, path: KeyPath) -> Cell:
        """'F7', '5,6' or [5, 6]."""
        cell = parse_cell(",".join(map(str, written)) if isinstance(written, list) else written)
        if cell is None:
            raise self.error(f"{shown(written)} is not a cell; write it like F7 or [5, 6]", path)
        if not (0 <= cell[0] < self.grid.columns and 0 <= cell[1] < self.grid.rows):
            self.unmatched(f"The notes name the cell {cell_name(cell)}, which is off the map.")
        return cell

    def place(self, written: Any, path: KeyPath, size: float = 1) -> Point:
        """The middle of a block of cells with this top-left one or, given a fraction, that very point."""
        if isinstance(written, list) and any(number != int(number) for number in written):
            return self.position(written)
        column, row = self.cell(written, path)
        return self.position((column + size / 2, row + size / 2))

    def stats(self, written: Mapping[str, Any], path: KeyPath) -> dict[str, Any]:
        """Stats in their exact form."""
        try:
            stats = checked_stats(Token("", "", (0, 0), stats=written), self.rules)
            for stat in ("weapons", "classes"):
                for name in stats.get(stat, ()):
                    table_entry(name, stat, self.rules)
            return stats
        except InputError as error:
            raise self.error(error.cause, path) from None

    def height(self, written: Any, path: KeyPath) -> float:
        """In the scene's cells, from a number in the map's own unit, or one with ft, m or squares after it."""
        try:
            size, unit = parse_quantity(str(written))
        except ValueError as problem:
            raise self.error(f"{shown(written)} {problem}", path) from None
        if unit.lower() in _CELL_WORDS:
            return size * self.cell_width
        if unit in ("", self.scene.cell.unit):
            return size / self.scene.cell.size
        if (feet := Length(size, unit).feet) is None:
            raise self.error(f"{shown(written)} has an unknown unit; use ft, m or squares", path)
        return feet / self.scene.cell_ft
