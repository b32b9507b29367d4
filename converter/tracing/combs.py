"""Evenly spaced upright lines in a picture. Level ones are found in its transpose.

Each pixel votes on whether it is on a thin line, and a faint line's vote counts as much as a bold one's. So a *comb*
of lines is judged by its *share*: how much of its length is drawn. That tells a grid, which runs on over everything,
from the tiles and planks under it. Here a pixel's centre is at a whole number.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

from converter.geometry import Floats

_SIGNS = (1, -1)  # by *ink*: 0 for dark lines, 1 for light
_STRIPS = 500  # rows are averaged into about so many strips,
_STRIP_PX = 4  # each at least this high
_REACHES_PX = (2, 4)  # a line differs from what lies this far off on both sides
_FULL_VOTE = 8  # in grey levels, summed over the reaches
_DOUBT = 1.5  # standard errors taken off a share, since a few walls fit some comb by chance
_BATCH = 256


class Combs:
    """The best comb of each period. `shares` and `phases` are by ink and period."""

    def __init__(self, grey: Image.Image, periods_px: Floats) -> None:
        self.size, self.periods_px = grey.size, periods_px
        strip_px = max(_STRIP_PX, grey.height // _STRIPS)
        self._darkness = _thin_lines(np.asarray(grey.reduce((1, strip_px)), dtype=np.int16))
        self._votes = self._darkness.clip(-_FULL_VOTE, _FULL_VOTE) / np.float32(_FULL_VOTE)
        self.strips_y = (np.arange(len(self._votes)) + 0.5) * strip_px - 0.5
        self.marked = float(np.abs(self._votes).mean())  # the share of the picture that has thin marks of any kind
        self._profile = self._votes.mean(axis=0)
        self._profile -= np.median(self._profile)
        self.shares, self.phases = _best_combs(self._profile, periods_px)

    def lines(self, ink: int, comb: int) -> Floats:
        """Where a comb's lines are, to a fraction of a pixel."""
        period, phase = self.periods_px[comb], self.phases[ink, comb]
        counts = np.arange((len(self._profile) - phase) / period)
        for leeway_px in (4, 2, 1, 0.7, 0.7):  # a line that is further off is likely a wall or a frame, and counts less
            places = phase + period * counts
            columns = _around(places, 3)
            votes = (_SIGNS[ink] * self._profile.take(columns, mode="clip")).clip(min=1e-4)
            middles = np.average(columns, axis=1, weights=votes**2)
            weights = np.sqrt(votes.max(axis=1)) / (1 + ((middles - places) / leeway_px) ** 2)
            period, phase = np.polyfit(counts, middles, 1, w=weights)
        return np.asarray(phase + period * counts)

    def drawn(self, ink: int, lines: Floats) -> Floats:
        """The votes for these lines, by strip and line."""
        return np.asarray((_SIGNS[ink] * self._votes.take(_around(lines, 1), axis=1, mode="clip")).max(axis=2))

    def boldness(self, ink: int, lines: Floats) -> Floats:
        """How much ink each line has: the median over the strips where it is drawn."""
        across = _SIGNS[ink] * self._darkness.take(_around(lines, 2), axis=1, mode="clip")
        boldest_first = -np.sort(-across.clip(min=0).sum(axis=2), axis=0)
        middles = (boldest_first > _FULL_VOTE).sum(axis=0) // 2
        return np.asarray(boldest_first[middles, np.arange(len(lines))] + _FULL_VOTE)


def running_max(rows: Floats, reach: int) -> Floats:
    return np.asarray(sliding_window_view(np.pad(rows, ((0, 0), (reach, reach))), 2 * reach + 1, axis=1).max(axis=2))


def _around(places: Floats, reach_px: int) -> NDArray[np.int_]:
    return np.asarray(np.rint(places).astype(int)[:, None] + np.arange(-reach_px, reach_px + 1))


def _thin_lines(strips: NDArray[np.int16]) -> NDArray[np.int16]:
    """How much darker each pixel is than both its sides; negative if lighter. The edge of a shape gets 0."""
    darkness = np.zeros_like(strips)
    for reach in _REACHES_PX:
        left, middle, right = strips[:, : -2 * reach], strips[:, reach:-reach], strips[:, 2 * reach :]
        darkness[:, reach:-reach] += middle.clip(np.minimum(left, right), np.maximum(left, right)) - middle
    return darkness


def _best_combs(profile: Floats, periods_px: Floats) -> Floats:
    """The shares, and the phases. The profile is cut into periods and summed, so that a comb's lines pile up."""
    width, edge_px = len(profile), max(_REACHES_PX)
    inked = running_max(np.outer(_SIGNS, profile), 1)  # a line may have been rounded to the next pixel
    inked -= np.median(inked, axis=1, keepdims=True)
    noise = 1.5 * np.median(np.abs(profile))
    found = np.zeros((2, len(_SIGNS), len(periods_px)))
    for first in range(0, len(periods_px), _BATCH):
        periods = periods_px[first : first + _BATCH]
        starts = np.rint(np.outer(periods, np.arange(width / periods[0]))).astype(int).clip(max=width)
        longest = math.ceil(periods[-1])
        piles = sliding_window_view(np.pad(profile, (0, longest)), longest)[starts].sum(axis=1)
        for ink, phases in enumerate((piles.argmax(axis=1), piles.argmin(axis=1))):
            lines = starts + phases[:, None]
            seen = (lines >= edge_px) & (lines < width - edge_px)
            shares = inked[ink].take(lines, mode="clip")
            count, share = seen.sum(axis=1), shares.mean(axis=1, where=seen)
            error = np.hypot(shares.std(axis=1, where=seen), noise) / np.sqrt(count - 1)
            one_line = share / count  # a coarse comb may have missed a bare margin by luck
            found[:, ink, first : first + _BATCH] = share - one_line - _DOUBT * error, phases
    return found
