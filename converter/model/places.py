"""A place that a user names: a cell, or a point on the table in inches."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from converter.errors import InputError, UsageError
from converter.model.building import floor_and_place, floor_named, floor_of, split_floor
from converter.model.cell_names import cell_from, cell_name, parse_cell
from converter.model.cells import Cell, Point
from converter.model.scene import Scene, Token
from converter.model.units import number_of
from converter.model.words import folded, plain

# Each number has its unit, so a comma after the first is never a decimal one.
_INCH = r"""(-?[\d.,]+\s*(?:inch(?:es)?|in\.?|["\u201d\u2033]))"""
_IN_INCHES = rf"[(\[]?\s*{_INCH}\s*[,;]?\s*{_INCH}\s*[)\]]?"


class Inches(NamedTuple):
    """From the table's top-left corner."""

    across: float
    down: float

    def __str__(self) -> str:
        return f"{plain(self.across, 6)}in,{plain(self.down, 6)}in"

    def point_on(self, scene: Scene) -> Point:
        extent, cells_per_inch = scene.extent, scene.feet_per_inch / scene.cell_ft
        width, height = extent.width / cells_per_inch, extent.height / cells_per_inch
        if not (0 <= self.across <= width + 1e-6 and 0 <= self.down <= height + 1e-6):
            raise InputError(f"the place {self} is off the table, which is {plain(width)} by {plain(height)} inches")
        x, y = extent.left + self.across * cells_per_inch, extent.top + self.down * cells_per_inch
        return round(x, 9), round(y, 9)


Place = Cell | Inches


def parse_place(text: str) -> Place | None:
    """Read 'F7', '5,6' or '10in,2in'."""
    if not (match := re.fullmatch(_IN_INCHES, text.strip(), re.IGNORECASE)):
        return parse_cell(text)
    try:
        return Inches(number_of(match[1], "in"), number_of(match[2], "in"))
    except ValueError as problem:
        raise UsageError(f"'{text}' {problem}; write it like 10in,2.5in") from None


def place_from(written: Any) -> Place:
    """As a user or a program gives it: text, or a cell's two numbers."""
    return (isinstance(written, str) and parse_place(written)) or cell_from(written)


def place_in(scene: Scene, written: Any) -> tuple[str | None, Place]:
    """The same with its floor, if it names one: 'Cellar/F7'."""
    floor, rest = split_floor(written, scene)
    return floor, place_from(rest)


def split_name_and_cell(text: str) -> tuple[str, str, Cell] | None:
    """'Goblin@F7', 'Goblin@Cellar/F7', or 'Goblin (F7)' as pictures label it. The floor may be blank."""
    match = re.fullmatch(r"(.*)@([^@]+)", text.strip()) or re.fullmatch(r"(.*)\(([^(]+)\)", text.strip())
    if not match:
        return None
    floor, place = floor_and_place(match[2])
    return (match[1].strip(), floor or "", cell) if (cell := parse_cell(place)) else None


def named_by_cell(tokens: Sequence[Token], text: str, scene: Scene) -> list[Token]:
    """Of several tokens with one name, those on the cell that follows it."""
    if not (parts := split_name_and_cell(text)):
        return []
    name, floor, cell = parts
    namesakes = [token for token in tokens if folded(token.name) == folded(name)]
    if floor:
        namesakes = [token for token in namesakes if floor_of(scene, token.id) == floor_named(scene, floor)]
    if centred_there := [token for token in namesakes if scene.grid.cell_at(token.at) == cell]:
        return centred_there
    x, y = scene.grid.centre(cell)
    return [
        token
        for token in namesakes
        if abs(token.at[0] - x) < token.sides[0] / 2 and abs(token.at[1] - y) < token.sides[1] / 2
    ]


def place_name(place: Place) -> str:
    return str(place) if isinstance(place, Inches) else cell_name(place)
