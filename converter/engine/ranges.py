"""Distance and range bands on the grid. They ignore walls and terrain."""

from collections.abc import Sequence

import numpy as np

from converter.geometry.arrays import Bytes, Floats, Ints


def cells_apart(across: Ints, down: Ints, diagonals: Sequence[float]) -> Floats:
    """The distance in cells, when successive diagonals count as `diagonals`, repeating."""
    slanted = np.minimum(across, down)
    rounds, rest = np.divmod(slanted, len(diagonals))
    running = np.concatenate([[0.0], np.cumsum(diagonals)])
    distance: Floats = np.maximum(across, down) - slanted + rounds * running[-1] + running[rest]
    return distance


def gap(low: Ints | int, high: Ints | int, other_low: Ints, other_high: Ints) -> Ints:
    """Along one axis, the steps between the nearest cells of two spans of grid lines."""
    steps: Ints = np.maximum(np.maximum(other_low - high, low - other_high) + 1, 0)
    return steps


def between_boxes(box: Ints, others: Ints, diagonals: Sequence[float]) -> Floats:
    """The distance in cells between the nearest cells of boxes given as left, top, right and bottom."""
    across, down = (gap(box[..., i], box[..., i + 2], others[..., i], others[..., i + 2]) for i in (0, 1))
    return cells_apart(across, down, diagonals)


def to_every_cell(box: Ints, columns: int, rows: int, diagonals: Sequence[float]) -> Floats:
    column, row = np.arange(columns, dtype=np.int32), np.arange(rows, dtype=np.int32)[:, None]
    left, top, right, bottom = box.tolist()
    return cells_apart(gap(left, right, column, column + 1), gap(top, bottom, row, row + 1), diagonals)


def band_indices(distances: Floats, band_limits: Sequence[float]) -> Bytes:
    """A band includes its limit."""
    bands = np.zeros(distances.shape, dtype=np.uint8)
    for limit in band_limits:
        bands += distances > limit + 1e-9
    return bands
