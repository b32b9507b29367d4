"""Positions and cell names. x runs right and y down, in cells from the board's top-left corner."""

import math
import re

Point = tuple[float, float]
Cell = tuple[int, int]

# (column, row) offsets in the order of the bits of `steps`: N is 1, NE 2, ... NW 128.
DIRECTIONS: tuple[Cell, ...] = ((0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1))
NORTH, NORTH_EAST, EAST, SOUTH_EAST, SOUTH, SOUTH_WEST, WEST, NORTH_WEST = range(8)

_BY_NUMBERS = re.compile(r"[(\[]?\s*(-?\d{1,9})\s*[,;]\s*(-?\d{1,9})\s*[)\]]?")
_BY_NAME = re.compile(r"([A-Za-z]{1,4})\s?([1-9]\d{0,8})")


def column_name(column: int) -> str:
    """A to Z, then AA, as in a spreadsheet."""
    letters = ""
    while column >= 0:
        column, letter = column // 26 - 1, column % 26
        letters = chr(ord("A") + letter) + letters
    return letters


def cell_name(cell: Cell) -> str:
    """'F7' for column 5, row 6. A cell above or left of the board has only its numbers."""
    column, row = cell
    return f"{column_name(column)}{row + 1}" if min(cell) >= 0 else f"{column},{row}"


def parse_cell(text: str) -> Cell | None:
    """Read '5,6' (from 0) or 'F7'."""
    if match := _BY_NUMBERS.fullmatch(text.strip()):
        return int(match[1]), int(match[2])
    if match := _BY_NAME.fullmatch(text.strip()):
        column = 0
        for letter in match[1].upper():
            column = column * 26 + ord(letter) - ord("A") + 1
        return column - 1, int(match[2]) - 1
    return None


def cell_at(point: Point) -> Cell:
    """The cell that holds a point; one on a grid line belongs to the cell east or south of it."""
    return math.floor(point[0]), math.floor(point[1])


def midpoint(a: Point, b: Point) -> Point:
    """Halfway from `a` to `b`."""
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2


def distance_to_segment(point: Point, a: Point, b: Point) -> float:
    """For a few walls, where numpy would take longer to load than this to run."""
    (ax, ay), (bx, by) = a, b
    share = ((point[0] - ax) * (bx - ax) + (point[1] - ay) * (by - ay)) / (math.dist(a, b) ** 2 or 1)
    share = min(max(share, 0), 1)
    return math.dist(point, (ax + (bx - ax) * share, ay + (by - ay) * share))
