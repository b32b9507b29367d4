"""donjon's tab-separated text: a line for each row, and a mark for each cell that is not rock."""

import re

from converter.files.fields import Fields
from converter.readers.decorations import note_decorations
from converter.readers.donjon.plan import DoorKind, Plan, door_in, table_of

_DOOR = re.compile(r"D([SP]?)([TBLR])")
_KINDS: dict[str, DoorKind] = {"": "door", "S": "secret", "P": "portcullis"}
_TO_ROOM = {"T": (0, -1), "B": (0, 1), "L": (-1, 0), "R": (1, 0)}
_STAIR_HEADS = ("SU", "SD")
_PLAIN = ("", "F", "SUU", "SDD", *_STAIR_HEADS)


def plan_from_tsv(text: str, top: Fields) -> Plan:
    """`top` takes the warnings."""
    rows = [[mark.strip() for mark in line.split("\t")] for line in text.upper().rstrip("\r\n").splitlines()]
    floor = table_of([list(map(bool, marks)) for marks in rows]) != 0
    doors = []
    for row, marks in enumerate(rows):
        for column, mark in enumerate(marks):
            if mark in _PLAIN:
                continue
            if door := _DOOR.fullmatch(mark):
                doors.append(door_in((column, row), _TO_ROOM[door[2]], _KINDS[door[1]]))
            else:
                top.warn("unknown-mark", "A cell with an unknown mark was read as floor.", (column + 0.5, row + 0.5))
    note_decorations(top, {"staircase": sum(marks.count(head) for marks in rows for head in _STAIR_HEADS)})
    return Plan(floor, doors)
