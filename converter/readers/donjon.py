"""donjon's random dungeons, which are tables of whole cells.

Its JSON has a number for each cell, whose bits say what it is. Its tab-separated text has a mark for each, and no
name, scale, locks or shapes of rooms.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from converter import limits
from converter.files.document import Document
from converter.files.fields import Fields
from converter.geometry import Bools
from converter.model.cells import Box, Cell, Point
from converter.model.grid import Grid, opposite, shape_of_squares
from converter.model.origin import Source
from converter.model.scene import Circle, Scene, Wall
from converter.model.units import Length
from converter.options import ReadOptions
from converter.readers.common import note_decorations
from converter.readers.dungeon import leaf_across, rock_round, walls_round

DoorKind = Literal["door", "secret", "portcullis"]

_USUAL_CELL_FT = 10

_USUAL_MASKS = {
    "room": 0x2,
    "corridor": 0x4,
    "door": 0x20000,
    "locked": 0x40000,
    "trapped": 0x80000,
    "secret": 0x100000,
    "portcullis": 0x200000,
}
_LOCKED = re.compile(r"\bLocked\b")

_DOOR = re.compile(r"D([SP]?)([TBLR])")
_KINDS: dict[str, DoorKind] = {"": "door", "S": "secret", "P": "portcullis"}
_TO_ROOM = {"T": (0, -1), "B": (0, 1), "L": (-1, 0), "R": (1, 0)}
_STAIR_HEADS = ("SU", "SD")
_PLAIN = ("", "F", "SUU", "SDD", *_STAIR_HEADS)


class _Dungeon(NamedTuple):
    floor: Bools  # by row, then column
    doors: list[Wall]
    cell_ft: float | None = None
    round_rooms: Sequence[Box] = ()  # the table has each as the square that holds it


def _table_of(rows: Sequence[Sequence[int]]) -> NDArray[np.int64]:
    """Rows as one array. Editors trim the empty ends of lines, so short rows are filled with rock."""
    columns = max(map(len, rows), default=0)
    limits.enforce(len(rows) * columns, limits.CELLS, "cells")
    table = np.zeros((len(rows), columns), dtype=np.int64)
    for line, row in zip(table, rows, strict=True):
        line[: len(row)] = row
    return table


def _door_in(cell: Cell, to_room: Point, kind: DoorKind, locked: bool = False) -> Wall:
    """A secret door is flush with its room's wall, where an alcove would give it away."""
    if kind == "secret":
        return leaf_across(cell, to_room, 0.5)._replace(kind="secret-door", locked=locked)
    return leaf_across(cell, to_room)._replace(locked=locked, sight="passes" if kind == "portcullis" else None)


def read(document: Document, options: ReadOptions) -> Scene:
    is_json = document.record is not None or "{" in document.opening
    top = Fields(document.value if is_json else None)
    dungeon = _from_json(top) if is_json else _from_tsv(document.text, top)
    rows, columns = dungeon.floor.shape
    floor, extent = shape_of_squares(np.argwhere(dungeon.floor.T)), Box(0, 0, columns, rows)
    if dungeon.round_rooms:
        floor = floor.difference(shapely.union_all([_corners_of(room, dungeon.floor) for room in dungeon.round_rooms]))
    return Scene(
        name=top["settings"]["name"].text().strip() or document.stem.removesuffix(" (tsv)"),
        extent=extent,
        source=Source("donjon"),
        cell=Length(dungeon.cell_ft or _USUAL_CELL_FT, "ft"),
        scale="stated" if dungeon.cell_ft else "assumed",
        walls=walls_round(floor, dungeon.doors),
        areas=rock_round(floor, extent),
        warnings=tuple(top.notices),
    )


def _corners_of(room: Box, floor: Bools) -> BaseGeometry:
    """The rock in a round room's square. Each passage that meets the square runs straight on into the room."""
    left, top, right, bottom = map(round, room)
    x, y = (left + right) / 2, (top + bottom) / 2
    kept: list[BaseGeometry] = [shapely.Polygon(Circle((x, y), room.width / 2).ring())]
    west, north = max(left - 1, 0), max(top - 1, 0)
    for row, column in (np.argwhere(floor[north : bottom + 1, west : right + 1]) + np.array([north, west])).tolist():
        if top <= row < bottom and not left <= column < right:
            kept.append(shapely.box(column, row, x, row + 1))
        elif left <= column < right and not top <= row < bottom:
            kept.append(shapely.box(column, row, column + 1, y))
    return shapely.box(*room).difference(shapely.union_all(kept))


def _from_json(top: Fields) -> _Dungeon:
    cells = _table_of([_row(row) for row in top["cells"]])
    has = {name: cells & _bits(top["cell_bit"][name], usual) != 0 for name, usual in _USUAL_MASKS.items()}
    floor = has["room"] | has["corridor"]
    rooms = list(top["rooms"])
    # The picture's margin is in the table of cells, but not in the rooms' rows and columns.
    bleed = round(top["settings"]["bleed"].number(0))
    round_rooms = list(_round_rooms(rooms, bleed, has["secret"]))
    note_decorations(top, {"staircase": len(list(top["stairs"])), "room description": len(rooms)})
    return _Dungeon(floor, list(_doors(has, floor, _described_as_locked(rooms, bleed))), _cell_ft(rooms), round_rooms)


def _round_rooms(rooms: list[Fields], bleed: int, is_secret: Bools) -> Iterator[Box]:
    """The file does not say how a many-sided room is turned, and the passage to a secret door would give it away."""
    for room in (room for room in rooms if room["shape"].text("square") != "square"):
        west, north, east, south = (round(room[key].number(0)) + bleed for key in ("west", "north", "east", "south"))
        is_square = min(west, north) >= 0 and west <= east < is_secret.shape[1] and east - west == south - north
        has_secret_door = is_secret[max(north - 1, 0) : south + 2, max(west - 1, 0) : east + 2].any()
        if room["shape"].text() == "circle" and is_square and not has_secret_door:
            yield Box(west, north, east + 1, south + 1)
        else:
            message = "A many-sided room, or a round one with a secret door, was read as the square that holds it."
            room.warn("room-made-square", message, (west + 0.5, north + 0.5))


def _bits(field: Fields, default: int = 0) -> int:
    return int(field.number(default)) & 0xFFFFFFFF


def _row(row: Fields) -> list[int]:
    if not isinstance(row.value, list):
        raise row.error("should be a list of numbers, one for each cell")
    return [_bits(Fields(cell, f"{row.path}[{column}]", row.notices)) for column, cell in enumerate(row.value)]


def _cell_ft(rooms: list[Fields]) -> float | None:
    """A room gives its width both in feet and in cells."""
    for room in rooms:
        columns = room["east"].number(-1) - room["west"].number(0) + 1
        if columns >= 1 and room["width"].number(0) >= 1:
            return room["width"].number() / columns
    return None


def _described_as_locked(rooms: list[Fields], bleed: int) -> set[Cell]:
    """A cell has one bit for its door, so only the words tell that a trapped or secret one is locked too."""
    doors = (door for room in rooms for side in room["doors"].names() for door in room["doors"][side])
    return {
        (round(door["col"].number()) + bleed, round(door["row"].number()) + bleed)
        for door in doors
        if _LOCKED.search(door["desc"].text())
    }


def _doors(has: dict[str, Bools], floor: Bools, also_locked: set[Cell]) -> Iterator[Wall]:
    # The likeliest way through has floor at both ends, and a room ahead.
    grid = Grid(*floor.shape[::-1])
    likelihood = [
        2 * (grid.beside(floor, way).astype(np.int8) + grid.beside(floor, opposite(way)))
        + grid.beside(has["room"], way)
        for way in grid.straight
    ]
    is_door = floor & (has["door"] | has["locked"] | has["trapped"] | has["secret"] | has["portcullis"])
    ways = np.argmax(np.array(likelihood)[:, is_door], axis=0)
    for (row, column), way in zip(np.argwhere(is_door).tolist(), ways, strict=True):
        kind: DoorKind = "portcullis" if has["portcullis"][row, column] else "door"
        locked = bool(has["locked"][row, column]) or (column, row) in also_locked
        to_room = grid.heading(grid.straight[way])
        yield _door_in((column, row), to_room, "secret" if has["secret"][row, column] else kind, locked)


def _from_tsv(text: str, top: Fields) -> _Dungeon:
    """`top` takes the warnings."""
    rows = [[mark.strip() for mark in line.split("\t")] for line in text.upper().rstrip("\r\n").splitlines()]
    floor = _table_of([list(map(bool, marks)) for marks in rows]) != 0
    doors = []
    for row, marks in enumerate(rows):
        for column, mark in enumerate(marks):
            if mark in _PLAIN:
                continue
            if door := _DOOR.fullmatch(mark):
                doors.append(_door_in((column, row), _TO_ROOM[door[2]], _KINDS[door[1]]))
            else:
                top.warn("unknown-mark", "A cell with an unknown mark was read as floor.", (column + 0.5, row + 0.5))
    note_decorations(top, {"staircase": sum(marks.count(head) for marks in rows for head in _STAIR_HEADS)})
    return _Dungeon(floor, doors)
