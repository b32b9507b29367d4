"""Find the grid that is printed on a picture."""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

from converter.model.scene import HexShape

Floats = NDArray[np.float32]

_LONGEST_PX = 4500
_STRIPS = 500
_STRIP_PX = 4
_REACHES_PX = (2, 4)
_FULL_VOTE = 4
_SMALLEST_PX = 11
_FEWEST_LINES = 4
_SQUASH = 2


class FoundGrid(NamedTuple):
    """The first three are as in the notes' `picture` key."""

    cell_px: float
    corner_px: tuple[float, float]
    shape: HexShape | None
    sure: bool


def find_grid(image: Image.Image, cell_px: float | None = None) -> FoundGrid | None:
    """The printed grid, or None where there are no lines. With `cell_px`, only its corner and shape are sought."""
    shrink = math.ceil(max(image.size) / _LONGEST_PX)
    grey = image.convert("L").reduce(shrink)
    if min(grey.size) < _SMALLEST_PX * _FEWEST_LINES:
        return None
    profiles = [_profile(_votes(side)) for side in (grey, grey.transpose(Image.Transpose.TRANSPOSE))]
    steps = np.arange(math.log(_SMALLEST_PX), math.log(min(grey.size) / _FEWEST_LINES), 1 / max(grey.size))
    periods = np.array([cell_px / shrink]) if cell_px else np.exp(steps)
    scores, phases = np.stack([_combs(profile, periods) for profile in profiles], axis=1)
    both = scores.min(axis=0)
    ink, best = np.unravel_index(both.argmax(), both.shape)
    if both[ink, best] < 3:
        return None
    x, y = (phases[:, ink, best] + 0.5) * shrink
    return FoundGrid(float(periods[best] * shrink), (float(x), float(y)), None, bool(both[ink, best] > 7))


def _votes(grey: Image.Image) -> Floats:
    strips = np.asarray(grey.reduce((1, max(_STRIP_PX, grey.height // _STRIPS))), dtype=np.int16)
    votes = np.zeros(strips.shape, np.float32)
    for reach in _REACHES_PX:
        left, middle, right = strips[:, : -2 * reach], strips[:, reach:-reach], strips[:, 2 * reach :]
        ridge = middle.clip(np.minimum(left, right), np.maximum(left, right)) - middle
        votes[:, reach:-reach] += ridge.clip(-_FULL_VOTE, _FULL_VOTE)
    return votes / (_FULL_VOTE * len(_REACHES_PX))


def _profile(votes: Floats) -> Floats:
    profile = votes.mean(axis=0)
    profile -= np.median(profile)
    noise = 1.5 * np.median(np.abs(profile)) + 0.002
    return _SQUASH * np.arcsinh(profile / noise / _SQUASH)


def _combs(profile: Floats, periods: Floats) -> Floats:
    found = np.zeros((2, 2, len(periods)))
    for first in range(0, len(periods), 128):
        some = periods[first : first + 128]
        starts = np.rint(np.outer(some, np.arange(math.ceil(len(profile) / some[0])))).astype(int)
        cells = sliding_window_view(np.pad(profile, (0, math.ceil(some[-1]))), math.ceil(some[-1]))
        sums = cells[starts.clip(max=len(profile))].sum(axis=1) * np.sqrt(some / len(profile))[:, None]
        inks = np.stack([sums, -sums])
        found[..., first : first + 128] = inks.max(axis=2), inks.argmax(axis=2)
    return found
