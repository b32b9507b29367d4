"""Array types and small operations that the geometry shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]


def runs(starts: Ints, counts: Ints) -> Ints:
    """`start, start + 1, ...`, `count` of them, for each pair in turn."""
    ends = np.cumsum(counts)
    numbers: Ints = np.arange(ends[-1] if len(ends) else 0) + np.repeat(starts - (ends - counts), counts)
    return numbers


def distinct(values: Ints) -> Ints:
    """The sorted values without repeats; quicker than `np.unique`, which also imports `numpy.ma`."""
    ordered = np.sort(values, axis=None)
    is_new = np.ones(len(ordered), dtype=bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_new]


def shifted(grid: NDArray[Any], columns: int, rows: int, fill: float = 0) -> NDArray[Any]:
    """For each cell, the value of the cell this many columns and rows on; `fill` off the board."""
    height, width = grid.shape[:2]
    result = np.full_like(grid, fill)
    if abs(columns) < width and abs(rows) < height:
        result[max(-rows, 0) : height - max(rows, 0), max(-columns, 0) : width - max(columns, 0)] = grid[
            max(rows, 0) : height + min(rows, 0), max(columns, 0) : width + min(columns, 0)
        ]
    return result


def over_blocks(grid: NDArray[Any], combine: np.ufunc, width: int, height: int, fill: float = 0) -> NDArray[Any]:
    """For each cell, `combine` over the block that has it as its top-left cell."""
    across = grid
    for columns in range(1, width):
        across = combine(across, shifted(grid, columns, 0, fill))
    result = across
    for rows in range(1, height):
        result = combine(result, shifted(across, 0, rows, fill))
    return result
