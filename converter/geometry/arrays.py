"""Array types and small operations that the geometry shares."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from converter.model.grid import Grid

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


def components(nodes: int, first: Ints, second: Ints) -> Ints:
    """Label each node of a graph with the lowest node that its links lead to."""
    label = np.arange(nodes)
    while len(first):
        np.minimum.at(label, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(jumped := label[label], label):
            label = jumped
        first, second = label[first], label[second]
        apart = first != second
        first, second = first[apart], second[apart]
    return label


def connected_parts(grid: Grid, opened: Mapping[int, Bools]) -> Ints:
    """The map of each cell's part, named by its lowest cell.

    `opened` gives, for some directions, the cells whose step is open. A one-way step joins its cells.
    """
    starts = {direction: np.flatnonzero(is_open) for direction, is_open in opened.items()}
    ends = [grid.neighbours(cells, direction) for direction, cells in starts.items()]
    return components(grid.count, np.concatenate(list(starts.values())), np.concatenate(ends)).reshape(grid.shape)


def parts_among(grid: Grid, cells: Bools, unwalled: Mapping[int, Bools]) -> Ints:
    """The same for the steps that meet no wall and stay among these cells."""
    return connected_parts(grid, {way: clear & cells & grid.beside(cells, way) for way, clear in unwalled.items()})
