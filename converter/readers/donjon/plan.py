"""What donjon's two formats have in common."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from converter import limits
from converter.geometry.arrays import Bools
from converter.model.cells import Cell
from converter.model.scene import Wall
from converter.readers.dungeon import leaf_across

DoorKind = Literal["door", "secret", "portcullis"]


class Plan(NamedTuple):
    floor: Bools  # by row, then column
    doors: list[Wall]
    cell_ft: float | None = None


def table_of(rows: Sequence[Sequence[int]]) -> NDArray[np.int64]:
    """Rows as one array. Editors trim the empty ends of lines, so short rows are filled with rock."""
    columns = max(map(len, rows), default=0)
    limits.enforce(len(rows) * columns, limits.CELLS, "cells")
    table = np.zeros((len(rows), columns), dtype=np.int64)
    for line, row in zip(table, rows, strict=True):
        line[: len(row)] = row
    return table


def door_in(cell: Cell, to_room: Cell, kind: DoorKind, locked: bool = False) -> Wall:
    """A secret door is flush with its room's wall, where an alcove would give it away."""
    if kind == "secret":
        return leaf_across(cell, to_room, 0.5)._replace(kind="secret-door", locked=locked)
    return leaf_across(cell, to_room)._replace(locked=locked, sight="passes" if kind == "portcullis" else None)
