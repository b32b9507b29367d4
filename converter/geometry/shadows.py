"""Settling most of a great many lines from a few eyes by looking them up, so that only the rest are cast.

The circle round each eye is cut into thin sectors. Each has a distance within which nothing touches it, and one
beyond which something has covered all of it. Both leave a margin, so they hold for lines whose ends are moved a little.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from converter.geometry import Bools, Floats, Ints, runs, runs_in_batches
from converter.geometry.rays import ANGLE_SLACK, MOST_EYES, Blockers

UNSTOPPED, IN_DOUBT = -1, -2  # in place of what stops a line

_SECTORS = 2**15 // MOST_EYES  # so that they sort as 16-bit keys
_SECTOR_RADIANS = math.tau / _SECTORS
_MOST_SHADES = 60_000  # for one eye; among more, casting is quicker, since it stops at the nearest


class Fan(NamedTuple):
    """The lines from each of some eyes to each of some points, by `[eye, point]`."""

    sector: Ints  # numbered on from one eye to the next
    length: Floats

    @classmethod
    def between(cls, eyes: Floats, points: Floats) -> "Fan":
        ends, starts = ((spots - eyes[0]).T.astype(np.float32, order="C") for spots in (points, eyes))
        dx, dy = ends[:, None] - starts[..., None]
        sector = np.minimum((np.arctan2(dy, dx) + math.pi) / _SECTOR_RADIANS, _SECTORS - 1).astype(np.int64)
        return cls(sector + np.arange(len(eyes))[:, None] * _SECTORS, np.sqrt(dx * dx + dy * dy))


class _Shades(NamedTuple):
    """Pairs of a sector and a segment that may touch it."""

    sector: Ints
    segment: Ints
    near: Floats  # a shorter line is not touched
    far: Floats  # a longer one is crossed; infinite if the segment does not cover the sector


class Shadows:
    """Of some segments, from some eyes."""

    def __init__(self, eyes: int, shades: _Shades, solid: Bools, owners: Ints) -> None:
        self._shades, self._owners = shades, owners
        self._near, self._far = np.full((2, eyes * _SECTORS), np.inf, dtype=np.float32)
        far = np.where(solid[shades.segment], shades.far, np.inf)
        np.minimum.at(self._near, shades.sector, shades.near)
        np.minimum.at(self._far, shades.sector, far)
        self._front, first = np.zeros(len(self._far), dtype=np.int32), np.flatnonzero(far == self._far[shades.sector])
        self._front[shades.sector[first]] = owners[shades.segment[first]]

    @classmethod
    def of(cls, eyes: Floats, margins: Floats, blockers: Blockers, solid: Bools, owners: Ints) -> "Shadows | None":
        """Either end of a line may move by its eye's margin. Only a `solid` segment stops all that crosses it."""
        shades = _shades_of(eyes, margins, blockers)
        return shades and cls(len(eyes), shades, solid, owners)

    def stopping(self, fan: Fan) -> Ints:
        """For each line the owner of a segment that surely stops it, or UNSTOPPED, or IN_DOUBT."""
        otherwise = (fan.length < self._near[fan.sector]) + np.int32(IN_DOUBT)
        return np.where(fan.length > self._far[fan.sector], self._front[fan.sector], otherwise)

    def suspects(self, fan: Fan, lines: Ints, ignoring: Ints | None = None) -> Iterator[tuple[Ints, Ints]]:
        """In batches: which of these flat lines, and a segment that may touch it, of no owner it is `ignoring`."""
        sector, length, shades = fan.sector.ravel()[lines], fan.length.ravel()[lines], self._shades
        order = np.argsort(sector.astype(np.uint16), kind="stable")
        counts = np.bincount(sector, minlength=len(self._far))
        shared = np.flatnonzero(counts[shades.sector])
        first, sectors = np.cumsum(counts) - counts, shades.sector[shared]
        for place, which in runs_in_batches(first[sectors], counts[sectors]):
            line, shade = order[place], shared[which]
            reached = np.flatnonzero(length[line] >= shades.near[shade])
            line, segment = line[reached], shades.segment[shade[reached]]
            heeded = slice(None) if ignoring is None else self._owners[segment] != ignoring[line]
            yield line[heeded], segment[heeded]


def _shades_of(eyes: Floats, margins: Floats, blockers: Blockers) -> _Shades | None:
    """Points are complex numbers here, and count from the eye."""
    a, b = (blockers.segments[:, end] @ (1, 1j) - (eyes @ (1, 1j))[:, None] for end in (slice(2), slice(2, 4)))
    aside = (a.conj() * b).imag / np.maximum(np.abs(b - a), 1e-12)  # from the eye to the segment's line
    facing = np.where(blockers.side_stopped == 0, np.inf, blockers.side_stopped * aside) / margins[:, None]
    kept = np.flatnonzero(facing >= -1)
    (eye, segment), (a, b, aside, facing) = np.divmod(kept, a.shape[1]), (v.take(kept) for v in (a, b, aside, facing))
    a, b, depth, margin = np.where(aside < 0, b, a), np.where(aside < 0, a, b), np.abs(aside), margins[eye]
    # Angles count from `a`. The `foot` is that of the nearest point of the segment's line.
    turn = a.conj() * b
    area = np.abs(turn.imag)
    width, foot = np.arctan2(area, turn.real), np.arctan2((a.conj() * (a - b)).real, area)
    nearest = np.where((foot > 0) & (foot < width), depth, np.minimum(np.abs(a), np.abs(b)))
    slack = np.where(nearest > margin, np.arcsin(margin / np.maximum(nearest, margin)), math.pi) + ANGLE_SLACK
    start = np.angle(a) + math.pi
    first, last = np.floor(np.array([start - slack, start + width + slack]) / _SECTOR_RADIANS).astype(np.int64)
    counts = np.minimum(last - first + 1, _SECTORS)
    if counts.sum() > _MOST_SHADES * len(eyes):
        return None
    columns = (first + 0.5) * _SECTOR_RADIANS - start, slack + _SECTOR_RADIANS / 2, width * (facing > 1), foot
    angle, half, width, foot, depth, nearest, margin = np.repeat(
        np.array([*columns, depth * (nearest > margin), nearest, margin], dtype=np.float32), counts, axis=1
    )
    place = runs(0 * counts, counts)
    angle += place.astype(np.float32) * _SECTOR_RADIANS
    least, most = (np.maximum(np.cos(np.maximum(np.abs(angle - foot) + way, 0)), 1e-6) for way in (-half, half))
    far = np.where((angle > half) & (angle + half < width), depth / most + margin, np.inf)
    sector = (place + np.repeat(first, counts) & _SECTORS - 1) + np.repeat(eye * _SECTORS, counts)
    return _Shades(sector, np.repeat(segment, counts), np.maximum(depth / least, nearest) - margin, far)
