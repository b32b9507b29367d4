"""The lines along the tops of the ridges in a map of chances."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from converter.geometry import Bools, Floats, Ints

_AROUND = np.array([(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)])  # clockwise from north
_LEVELS = 12


def ridge_steps(chance: NDArray[np.float32], least: float) -> Floats:
    """Pairs of points, from each pixel of a ridge to the next. The first pixel's middle is (0.5, 0.5)."""
    height = np.pad(chance, 1).ravel()
    width = chance.shape[1] + 2
    around = _AROUND @ (1, width)
    is_ridge = _thinned(height, least, around)
    pixels = np.flatnonzero(is_ridge)

    def middles(some: Ints) -> Floats:
        """Each leans towards its higher neighbours, which finds the top to a fraction of a pixel."""
        weights = height[some[:, None] + around].astype(float) ** 4
        lean = weights @ _AROUND / (weights.sum(1) + height[some] ** 4)[:, None]
        return np.asarray(np.c_[some % width, some // width] - 0.5 + lean)

    has = is_ridge[pixels[:, None] + around]
    has[:, 1::2] &= ~(has[:, ::2] | np.roll(has[:, ::2], -1, 1))  # no short cut across a corner
    starts, ways = np.nonzero(has[:, :4])
    steps: Floats = np.stack([middles(pixels[starts]), middles(pixels[starts] + around[ways])], 1)
    return steps.round(6)


def _thinned(height: NDArray[np.float32], least: float, around: Ints) -> Bools:
    """Wears away what is above `least`, from the lowest up, until only lines are left. Nothing comes apart."""
    is_left = height > least
    pixels = np.flatnonzero(is_left)
    for level in np.linspace(least, 1, _LEVELS + 1)[1:]:
        count = None
        while count != len(pixels):
            count = len(pixels)
            for side in range(4):
                low = pixels[height[pixels] <= level]
                neighbours = np.packbits(is_left[low[:, None] + np.roll(around, 2 * side)], 1, bitorder="little")
                is_left[low[_can_go()[neighbours[:, 0]]]] = False
            pixels = pixels[is_left[pixels]]
    return is_left


@cache
def _can_go() -> Bools:
    """By a pixel's neighbours, as bits: whether it is open to the north, ends no line, and holds nothing together."""
    has = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], 1, bitorder="little").astype(bool)
    groups = (~has & (np.roll(has, -1, 1) | np.roll(has, -2, 1)))[:, ::2].sum(1)
    can_go: Bools = ~has[:, 0] & (has.sum(1) > 1) & (groups == 1)
    return can_go
