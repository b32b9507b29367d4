"""One part of a notes file on one scene: what its places and heights mean there, and what is wrong in it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from converter.edits import (
    Edit,
    form_of,
)
from converter.errors import Faults, InputError, shown
from converter.files.syntax import KeyPath
from converter.files.typed import TypedFile
from converter.model.cell_names import cell_name, parse_cell
from converter.model.cells import Cell, Point
from converter.model.heights import TypedHeights
from converter.model.notices import Notice
from converter.model.rules import RuleSet
from converter.model.scene import Scene, Token
from converter.model.transform import same_place, stored_length
from converter.model.units import Length, parse_quantity

Item = TypeVar("Item")
Read = Callable[["NotesPart", Mapping[str, Any], KeyPath], Iterator[Item] | None]

_CELL_WORDS = ("cell", "cells", "square", "squares", "hex", "hexes", "space", "spaces")


class NotesPart:
    """Reads the places and heights in one part of a notes file, and applies its edits to `scene`."""

    def __init__(
        self, scene: Scene, recount: Callable[[Scene], Scene], rules: RuleSet, typed: TypedFile, path: KeyPath
    ) -> None:
        """`recount` gives the same map with the cells that the notes count in."""
        self.scene, self.recount, self.rules, self.typed, self.path = scene, recount, rules, typed, path
        self.counted_on = counted_on = recount(replace(scene, walls=(), lights=()))
        self.faults = Faults()
        self.cell_width = scene.extent.width / counted_on.extent.width  # in the scene's cells
        self.warnings: list[Notice] = []
        self.names_cells = False
        self.groups: dict[str, list[Token]] = {}  # the tokens of each entry with a `count`, all still on its cell
        # What its entries came to, for a program that changes them.
        self.tokens_reached: dict[str, list[str]] = {}  # the ids, by entry
        self.tokens_added: set[str] = set()
        self.walls_before_doors = scene.walls

    def apply(self, edit: Edit) -> None:
        self.scene = edit.apply(self.scene)

    def each(self, section: Mapping[str, Any], key: str, read: Read[Item]) -> tuple[Item, ...]:
        return self.faults.each(section.get(key, ()), lambda index, entry: read(self, entry, (key, index)))

    def error(self, cause: str, path: KeyPath) -> InputError:
        return self.typed.error(cause, (*self.path, *path))

    def unmatched(self, message: str, at: Point | None = None) -> None:
        self.warnings.append(Notice("notes-unmatched", message, (at,) if at else ()))

    def position(self, point: Sequence[float]) -> Point:
        """A point of the notes' grid, on the scene's."""
        return same_place((point[0], point[1]), self.counted_on, self.scene)

    def recount_tokens(self) -> Scene:
        """The tokens as they now stand, on the notes' grid."""
        return self.recount(replace(self.scene, walls=(), lights=(), areas=()))

    def cell(self, written: Any, path: KeyPath) -> Cell:
        """'F7', '5,6' or [5, 6]."""
        cell = parse_cell(",".join(map(str, written)) if isinstance(written, list) else written)
        if cell is None:
            raise self.error(f"{shown(written)} is not a cell; write it like F7 or [5, 6]", path)
        self.names_cells = True
        if not self.counted_on.grid.holds(cell):
            self.unmatched(f"The notes name the cell {cell_name(cell)}, which is off the map.")
        return cell

    def place(self, written: Any, path: KeyPath, form: int = 1) -> Point:
        """The middle of a footprint with this first cell or, given a fraction, that very point."""
        if isinstance(written, list) and any(number != int(number) for number in written):
            return self.position(written)
        return self.position(self.counted_on.grid.centre(self.cell(written, path), form))

    def block_of(self, token: Token) -> int:
        """Its own form, in the notes' cells."""
        return token._replace(size=token.size / self.cell_width).form

    def form_of(self, token: Token) -> int:
        return form_of(self.counted_on.grid, same_place(token.at, self.scene, self.counted_on), self.block_of(token))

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

    def heights(self, entry: Mapping[str, Any], path: KeyPath) -> TypedHeights:
        return TypedHeights(
            entry,
            self.scene.cell_ft,
            lambda key: stored_length(self.height(entry[key], (*path, key))),
            lambda cause, key: self.error(cause, (*path, key)),
        )
