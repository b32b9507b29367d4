"""The connected parts of a grid."""

import numpy as np

from converter.geometry.arrays import Bools, Ints
from converter.model.cells import DIRECTIONS


def connected_parts(opened: dict[int, Bools]) -> Ints:
    """Label each cell with the lowest flat index in its part.

    `opened` gives, for some directions, the cells whose step is open. A one-way step joins its cells.
    """
    rows, columns = next(iter(opened.values())).shape
    starts = [np.flatnonzero(is_open) for is_open in opened.values()]
    offsets = [DIRECTIONS[direction][1] * columns + DIRECTIONS[direction][0] for direction in opened]
    ends = [cells + offset for cells, offset in zip(starts, offsets, strict=True)]
    return components(rows * columns, np.concatenate(starts), np.concatenate(ends)).reshape(rows, columns)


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
