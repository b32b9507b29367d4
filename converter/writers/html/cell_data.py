"""What the page's script needs to say what is at a cell. It looks answers up and works none out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from converter.drawing.tokens import display_names
from converter.model.board import Board, BoardToken
from converter.model.words import measure_of
from converter.writers.svg import UNITS_PER_CELL


def cell_data(board: Board, tokens: Sequence[BoardToken]) -> dict[str, Any]:
    columns, unit = board.scene.columns, board.rules.movement_unit
    return {
        "columns": columns,
        "rows": board.scene.rows,
        "unitsPerCell": UNITS_PER_CELL,
        "cell": board.scene.cell._asdict(),
        "bands": [band.name for band in board.rules.bands],
        "movementUnit": {"one": measure_of(1, unit).removeprefix("1 "), "many": unit},
        "terrain": _runs(board.terrain),
        "elevation": _runs(board.elevation),
        "tokens": [
            {
                "name": name,
                "cell": placed.cell,
                "size": placed.size,
                "range": _runs(placed.range),
                "sight": _runs(placed.sight),
                "reach": {row * columns + column: cost for column, row, cost in placed.reach or ()},
            }
            for name, placed in zip(display_names(tokens), tokens, strict=True)
        ],
    }


def _runs(grid: NDArray[Any] | None) -> dict[str, list[int]] | None:
    """A map, row after row, as runs of equal values."""
    if grid is None:
        return None
    values = grid.ravel()
    starts = np.concatenate([[0], np.flatnonzero(values[1:] != values[:-1]) + 1])
    return {"lengths": np.diff(starts, append=len(values)).tolist(), "values": values[starts].tolist()}
