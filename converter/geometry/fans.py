"""A great many lines from a few eyes, each judged once for all the lines whose ends lie within a margin of its own.

The lines are sorted by direction, so an obstacle is tested only against those that point at it. Obstacles come from
near to far, and a line is dropped once one has surely stopped it. The margin is far wider than float32's error, which
makes that quick type safe here. What stays in doubt is left to the caller's exact test.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from converter.geometry import Bools, Floats, Ints, batches_of, dot, norm, runs
from converter.geometry.prisms import Prisms
from converter.geometry.rays import ANGLE_SLACK, SAME_HEIGHT, Blockers, Exemption

Singles = NDArray[np.floating[Any]]  # of float32

_LINES_A_SECTOR, _FEWEST_SECTORS = 3, 256
_FEWEST_PAIRS_A_ROUND = 12_000  # a round has a fixed cost, which fewer do not repay
_ROUNDING = 1e-6  # more than float32's error, as a share of a length
_TINY = 1e-12


class Heights(NamedTuple):
    """Those of the two ends of a fan's lines."""

    eye: float
    ends: Floats  # for each point

    def may_meet(self, spans: Floats) -> Bools:
        """Whether each `[bottom, top]` is neither above all the lines nor below them."""
        lowest, highest = self.ends.min(initial=self.eye), self.ends.max(initial=self.eye)
        return np.asarray((spans[:, 0] <= highest + 2 * SAME_HEIGHT) & (spans[:, 1] >= lowest - 2 * SAME_HEIGHT))

    def must_meet(self, spans: Floats) -> Bools:
        """Whether no line can pass over or under each."""
        lowest, highest = self.ends.min(initial=self.eye), self.ends.max(initial=self.eye)
        return np.asarray((spans[:, 0] <= lowest + SAME_HEIGHT / 2) & (spans[:, 1] >= highest - SAME_HEIGHT / 2))


Doubts = tuple[Ints, Ints]  # pairs of a line and an obstacle that it may meet


class _Pairs(NamedTuple):
    """Lines, in a run for each of some wedges. A wedge is an obstacle as one eye sees it."""

    line: Ints
    wedges: Ints  # flat, from [obstacle, eye]
    counts: Ints

    def of(self, table: NDArray[Any]) -> NDArray[Any]:
        """For each pair, its wedge's column."""
        return table.take(self.wedges, axis=-1).repeat(self.counts, axis=-1)


class Fan:
    """The lines from each eye to each point. A line's number is `eye * points + point`."""

    def __init__(self, eyes: Floats, points: Floats, margin: float) -> None:
        self.eye_middles, self.eyes, self.points = eyes, len(eyes), len(points)
        self._starts = self._from_first_eye(eyes)
        self.along = dx, dy = (self._from_first_eye(points)[:, None] - self._starts[..., None]).reshape(2, -1)
        self.length = np.sqrt(dx * dx + dy * dy)
        self.margin = margin + _ROUNDING * float(self.length.max(initial=0))
        # Each line's eye, sector and number are packed in 32 bits, which sort several times faster than `argsort`.
        self._number_bits = len(dx).bit_length()
        most_sectors = 2 ** (32 - self._number_bits) // len(eyes)
        self._sectors = min(max(len(points) // _LINES_A_SECTOR, _FEWEST_SECTORS), most_sectors)
        self._first_keys = np.arange(len(eyes), dtype=np.int32) * self._sectors
        sector = (np.arctan2(dy, dx) + math.pi) * (self._sectors / math.tau * (1 - _ROUNDING))
        key = sector.astype(np.int32).reshape(len(eyes), -1) + self._first_keys[:, None]
        self._sorted = np.sort(key.ravel().view(np.uint32) << self._number_bits | np.arange(len(dx), dtype=np.uint32))

    def _from_first_eye(self, points: Floats) -> Singles:
        return np.asarray(np.subtract(points.T, self.eye_middles[:1].T, order="C"), dtype=np.float32)

    def offsets(self, points: Floats) -> Singles:
        """From the eyes to other points, by `[x or y, point, eye]`."""
        return self._from_first_eye(points)[..., None] - self._starts[:, None]

    def sweep(
        self, start: Singles, width: Singles, nearest: Singles, margin: float, is_open: Bools
    ) -> Iterator[_Pairs]:
        """Each line with each wedge that may hold it, for as long as the line `is_open`.

        The wedges are by `[obstacle, eye]`. Each begins at the angle `start`, and holds nothing within `nearest` of
        its eye, or at all if its `width` is negative.
        """
        wedge, first_key, end_key = self._keys_covered(start, width, nearest, margin)
        nearest, live = nearest.take(wedge), self._sorted
        lines = (live & np.uint32(2**self._number_bits - 1)).astype(np.int64)
        before = np.zeros(self._sectors * self.eyes + 1, dtype=np.int64)  # how many live lines have a lower key
        while len(wedge):
            (kept,) = (is_open & (self.length >= nearest.min() - margin)).take(lines).nonzero()
            live, lines = live.take(kept), lines.take(kept)
            np.bincount(live >> self._number_bits, minlength=len(before) - 1).cumsum(out=before[1:])
            low = before.take(first_key)
            counts = before.take(end_key) - low
            taken = counts.cumsum().searchsorted(max(len(live), _FEWEST_PAIRS_A_ROUND)) + 1
            for some in batches_of(counts[:taken]):
                yield _Pairs(lines.take(runs(low[some], counts[some])), wedge[some], counts[some])
            rest = counts[taken:].nonzero()[0] + taken
            wedge, first_key, end_key, nearest = wedge[rest], first_key[rest], end_key[rest], nearest[rest]

    def _keys_covered(self, start: Singles, width: Singles, nearest: Singles, margin: float) -> tuple[Ints, Ints, Ints]:
        """Runs of keys: whose each is, its first, and the one after its last. A wedge on the seam has two."""
        sectors, per_radian = self._sectors, self._sectors / math.tau
        slack = np.arcsin(margin / np.maximum(nearest, margin)) + ANGLE_SLACK
        slack[nearest <= margin] = math.pi
        first = np.floor((start + math.pi - slack) * per_radian).astype(np.int32)
        last = np.floor((start + math.pi + width + slack) * per_radian).astype(np.int32)
        covered = np.minimum(last - first + 1, sectors) * (width >= 0)
        first -= first // sectors * sectors
        ends = np.array([np.minimum(first + covered, sectors), first + covered - sectors]) + self._first_keys
        firsts = np.array([first, 0 * first]) + self._first_keys
        run = np.flatnonzero(np.stack(ends > firsts, axis=-1))
        place = (run >> 1) + (run & 1) * first.size
        return run >> 1, firsts.take(place).astype(np.int64), ends.take(place).astype(np.int64)


def past_walls(
    fan: Fan, walls: Blockers, eye_copies: Floats, heights: Heights | None, clearance: float
) -> tuple[Bools, Doubts]:
    """Which lines no wall surely stops and, for those of them that are in doubt, every wall that they may meet.

    `eye_copies`, by `[copy, eye]`, are the places where the lines really start.
    """
    margin = fan.margin + _ROUNDING * float(np.abs(walls.segments.reshape(-1, 2) - fan.eye_middles[0]).max())
    table, angles = _wedges_of(fan, walls, eye_copies, margin, clearance)
    slopes = _Slopes(fan, heights, walls.spans) if heights and walls.spans is not None else None
    wall_of, is_limited = np.arange(len(walls.segments)).repeat(fan.eyes), walls.limited.repeat(fan.eyes)
    has_limited, strip = walls.limited.any(), fan.length * margin
    is_open = np.ones(len(strip), dtype=bool)
    first_crossing = np.full(len(strip) * has_limited, np.inf, dtype=np.float32)  # of a limited wall, at the latest
    last_crossing, suspects = -first_crossing, [np.empty((2, 0), dtype=np.int64)]
    for pairs in fan.sweep(*angles, margin, is_open):
        line, (ax, ay, wall_x, wall_y, area, leeway, side_leeway) = pairs.line, pairs.of(table)
        (x, y), room = fan.along.take(line, axis=1), strip.take(line)
        # As in the exact test of `rays`: areas that say how far the line is inside the wedge, and its end beyond it.
        past_a, depth = ax * y - ay * x, x * wall_y - y * wall_x
        before_b, beyond = depth - past_a, depth - area
        inside = np.minimum(past_a, before_b)
        stops = (inside > room) & (beyond > side_leeway)
        may_meet = (beyond >= -side_leeway) & ((inside >= -room) | (np.maximum(past_a, before_b) <= room))
        if slopes or has_limited:
            # The shares of the line's length between which it crosses the wall.
            least_area, most_area = np.maximum(area, leeway) - leeway, area + leeway
            soonest = least_area / (np.abs(depth) + 2 * leeway)
            latest = most_area / np.maximum(depth - 2 * leeway, most_area)
            if slopes:
                lowest, highest, bottom, top = slopes.between(pairs, soonest, latest)
                stops &= (lowest >= bottom) & (highest <= top)
                may_meet &= (highest >= bottom) & (lowest <= top)
        if has_limited:
            (weak,) = (stops & pairs.of(is_limited)).nonzero()
            crossing = line.take(weak)
            np.minimum.at(first_crossing, crossing, latest.take(weak))
            np.maximum.at(last_crossing, crossing, soonest.take(weak))
            # It takes two of them, surely at different places.
            stops[weak] = last_crossing.take(crossing) > first_crossing.take(crossing)
        is_open[line.compress(stops)] = False
        (kept,) = (may_meet & ~stops).nonzero()
        suspects.append(np.array([line.take(kept), pairs.of(wall_of).take(kept)]))
    found = np.hstack(suspects)
    found = found.compress(is_open.take(found[0]), axis=1)
    may_stop = ~walls.limited.take(found[1]) | (np.bincount(found[0]).take(found[0]) > 1)  # a limited one, not alone
    line, wall = found.compress(may_stop, axis=1)
    return is_open, (line, wall)


def _wedges_of(
    fan: Fan, walls: Blockers, eye_copies: Floats, margin: float, clearance: float
) -> tuple[Singles, tuple[Singles, Singles, Singles]]:
    """A table of the walls as each eye sees them, clockwise from `a` to `b`, and what `Fan.sweep` needs of them."""
    starts, ends = walls.segments[:, :2], walls.segments[:, 2:]
    length = np.maximum(norm(ends - starts), _TINY)[:, None]
    normal = (ends - starts)[:, ::-1] * (-1, 1) / length
    offset = dot(normal, starts)[:, None]
    aside = normal @ eye_copies.transpose(0, 2, 1) - offset
    least, most = aside.min(axis=0), aside.max(axis=0)
    # Which side of each wall an eye is on, or 0 where that is in doubt.
    side = (least > clearance + _ROUNDING).view(np.int8) - (most < -clearance - _ROUNDING).view(np.int8)
    is_turned = normal @ fan.eye_middles.T < offset
    ax, ay = fan.offsets(starts) * ~is_turned + fan.offsets(ends) * is_turned
    # Areas come from the wall's own direction: from its two ends, that of a short far wall would be mostly rounding.
    wall_x, wall_y = (ends - starts).T.astype(np.float32)[..., None] * (1 - 2 * is_turned.view(np.int8))
    area, length = np.abs(ax * wall_y - ay * wall_x), length.astype(np.float32)
    bx, by = ax + wall_x, ay + wall_y
    product, nearer_end = ax * bx + ay * by, np.minimum(ax * ax + ay * ay, bx * bx + by * by)
    nearest = np.where(product < nearer_end, area / length, np.sqrt(nearer_end))
    width = np.arctan2(area, product)
    width[walls.side_stopped[:, None] * side < 0] = -1
    leeway = (margin * length).repeat(fan.eyes, axis=1)  # by which the margin may change an area
    table = np.array([ax, ay, wall_x, wall_y, area, leeway, leeway])
    table[-1][side == 0] = np.inf  # nor is it then known whether a line ends on the other side
    return table.reshape(len(table), -1), (np.arctan2(ay, ax), width, nearest)


def past_prisms(
    fan: Fan, prisms: Prisms, heights: Heights | None, wanted: Bools, exempt: Exemption
) -> tuple[Ints, Doubts]:
    """For each wanted line the first prism that it surely meets, or else their number; and earlier ones that it may."""
    count, radii = len(prisms.middles), prisms.radii.astype(np.float32)[:, None]
    x, y = offsets = fan.offsets(prisms.middles)
    distance = np.sqrt(x * x + y * y)
    half_width = np.arcsin(radii / np.maximum(distance, radii))
    axes = prisms.axes.astype(np.float32)
    off_centre = (prisms.low + prisms.high) / 2 - prisms.axes @ prisms.middles.T
    centres = axes @ offsets.reshape(2, -1) + off_centre.astype(np.float32).repeat(fan.eyes, axis=1)
    halves = ((prisms.high - prisms.low) / 2).astype(np.float32).repeat(fan.eyes, axis=1)
    along = axes @ fan.along
    inverses = 1 / np.copysign(np.abs(along) + _TINY, along)
    slopes = heights and _Slopes(fan, heights, prisms.spans)
    prism_of, width = np.arange(count).repeat(fan.eyes), 2 * half_width
    if heights:
        width[~heights.may_meet(prisms.spans)] = -1

    is_open, first, suspects = wanted.copy(), np.full(len(wanted), count), [np.empty((2, 0), dtype=np.int64)]
    for pairs in fan.sweep(np.arctan2(y, x) - half_width, width, distance - radii, fan.margin, is_open):
        line, prism, inverse = pairs.line, pairs.of(prism_of), inverses.take(pairs.line, axis=1)
        middle, pace, counts = pairs.of(centres) * inverse, np.abs(inverse), ~exempt(line, prism)
        may_meet, stops = (
            counts & _passes_through(pairs, middle, pairs.of(halves + grown_by) * pace, slopes)
            for grown_by in (fan.margin, -fan.margin)
        )
        (sure,), (doubtful,) = stops.nonzero(), (may_meet & ~stops).nonzero()
        np.minimum.at(first, line.take(sure), prism.take(sure))
        is_open &= first == count
        suspects.append(np.array([line.take(doubtful), prism.take(doubtful)]))
    found = np.hstack(suspects)
    line, prism = found.compress(found[1] < first.take(found[0]), axis=1)
    return first, (line, prism)


class _Slopes:
    """The heights of a fan's lines and of its obstacles, counted from the eyes'."""

    def __init__(self, fan: Fan, heights: Heights, spans: Floats) -> None:
        self._rises = np.tile((heights.ends - heights.eye).astype(np.float32), fan.eyes)
        spans = spans - heights.eye + (-SAME_HEIGHT, SAME_HEIGHT)
        self._spans = spans.T.astype(np.float32).repeat(fan.eyes, axis=1)

    def between(self, pairs: _Pairs, first: Singles, last: Singles) -> tuple[Singles, Singles, Singles, Singles]:
        """Each line's lowest and highest between two shares of its length, and its obstacle's bottom and top."""
        rise, (bottom, top) = self._rises.take(pairs.line), pairs.of(self._spans)
        early, late = rise * first, rise * last
        return np.minimum(early, late), np.maximum(early, late), bottom, top


def _passes_through(pairs: _Pairs, middle: Singles, reach: Singles, slopes: _Slopes | None) -> Bools:
    """On each axis, a line is within its prism's bounds for a share of its length to either side of `middle`."""
    enter, leave = (middle - reach).max(axis=0, initial=0), (middle + reach).min(axis=0, initial=1)
    passes: Bools = enter <= leave
    if slopes:
        lowest, highest, bottom, top = slopes.between(pairs, enter, leave)
        passes &= (highest >= bottom) & (lowest <= top)
    return passes
