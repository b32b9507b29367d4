"""donjon's JSON: a number for each cell, whose bits say what it is."""

import re
from collections.abc import Iterator

import numpy as np

from converter.files.fields import Fields
from converter.geometry.arrays import Bools, shifted
from converter.model.cells import DIRECTIONS, Cell
from converter.model.scene import Wall
from converter.readers.decorations import note_decorations
from converter.readers.donjon.plan import DoorKind, Plan, door_in, table_of

_USUAL_MASKS = {
    "room": 0x2,
    "corridor": 0x4,
    "door": 0x20000,
    "locked": 0x40000,
    "trapped": 0x80000,
    "secret": 0x100000,
    "portcullis": 0x200000,
}
_STRAIGHT_WAYS = DIRECTIONS[::2]
_LOCKED = re.compile(r"\bLocked\b")


def plan_from_json(top: Fields) -> Plan:
    cells = table_of([_row(row) for row in top["cells"]])
    has = {name: cells & _bits(top["cell_bit"][name], usual) != 0 for name, usual in _USUAL_MASKS.items()}
    floor = has["room"] | has["corridor"]
    rooms = list(top["rooms"])
    # The picture's margin is in the table of cells, but not in the rooms' rows and columns.
    bleed = round(top["settings"]["bleed"].number(0))
    for room in rooms:
        if room["shape"].text("square") != "square":
            at = room["west"].number(0) + bleed + 0.5, room["north"].number(0) + bleed + 0.5
            room.warn("room-made-square", "A round or many-sided room was read as the square that holds it.", at)
    note_decorations(top, {"staircase": len(list(top["stairs"])), "room description": len(rooms)})
    return Plan(floor, list(_doors(has, floor, _described_as_locked(rooms, bleed))), _cell_ft(rooms))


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
    likelihood = [
        2 * (shifted(floor, dx, dy).astype(np.int8) + shifted(floor, -dx, -dy)) + shifted(has["room"], dx, dy)
        for dx, dy in _STRAIGHT_WAYS
    ]
    is_door = floor & (has["door"] | has["locked"] | has["trapped"] | has["secret"] | has["portcullis"])
    ways = np.argmax(np.array(likelihood)[:, is_door], axis=0)
    for (row, column), way in zip(np.argwhere(is_door).tolist(), ways, strict=True):
        kind: DoorKind = "portcullis" if has["portcullis"][row, column] else "door"
        locked = bool(has["locked"][row, column]) or (column, row) in also_locked
        yield door_in((column, row), _STRAIGHT_WAYS[way], "secret" if has["secret"][row, column] else kind, locked)
