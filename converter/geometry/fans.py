"""A great many lines from some eyes, each judged once for all the lines whose ends lie within a margin of its own.

The circle round each eye is cut into sectors, and each sector lists its obstacles from near to far. A line is tested
only against its own sector's, until one surely stops it. The margin is far wider than float32's error, which makes
that quick type safe here. What stays in doubt is left to the caller's exact test.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from converter import progress
from converter.geometry import Bools, Floats, Ints, batches_of, dot, norm, runs, slices_of
from converter.geometry.prisms import Prisms
from converter.geometry.rays import ANGLE_SLACK, SAME_HEIGHT, Blockers, Exemption

Singles = NDArray[np.floating[Any]]  # of float32
Doubts = tuple[Ints, Ints]  # pairs of a line and an obstacle that it may meet

ROUNDING = 1e-6  # more than float32's error, as a share of a length
_PAIRS_A_ROUND = 16_000  # a round has a fixed cost, which fewer do not repay
_MOST_LISTED = 4_000_000  # entries in all the lists, roughly
_TINY = 1e-12
_SECTORS_A_LIST_BITS = 2  # so at least four sectors share a list


class Heights(NamedTuple):
    """Those of the two ends of some lines."""

    eye: float
    ends: Floats

    def may_meet(self, spans: Floats) -> Bools:
        """Whether each `[bottom, top]` is neither above all the lines nor below them."""
        lowest, highest = self._bounds()
        return np.asarray((spans[:, 0] <= highest + 2 * SAME_HEIGHT) & (spans[:, 1] >= lowest - 2 * SAME_HEIGHT))

    def must_meet(self, spans: Floats) -> Bools:
        """Whether no line can pass over or under each."""
        lowest, highest = self._bounds()
        return np.asarray((spans[:, 0] <= lowest + SAME_HEIGHT / 2) & (spans[:, 1] >= highest - SAME_HEIGHT / 2))

    def holds(self, ends: Floats) -> Bools:
        """Whether a line to each of these heights stays between the lowest and the highest."""
        lowest, highest = self._bounds()
        return np.asarray((ends >= lowest) & (ends <= highest))

    def _bounds(self) -> tuple[float, float]:
        return self.ends.min(initial=self.eye), self.ends.max(initial=self.eye)


class Eyes:
    """Places to look from, by `[group, eye]`. They are numbered in that order. Each group has its own obstacles."""

    def __init__(self, middles: Floats, sectors: int) -> None:
        """The number of `sectors` round each is a power of two."""
        self.sectors, self.sectors_a_radian, self._origin = sectors, sectors / math.tau, middles[0, 0]
        self.places, self.in_a_group = self.placed(middles), middles.shape[1]
        self.first_keys = np.arange(middles.size // 2)[:, None] * sectors  # a key is a sector of one eye

    def placed(self, points: Floats) -> Singles:
        """From the first eye, with x and y as the first axis."""
        return np.array([points[..., 0] - self._origin[0], points[..., 1] - self._origin[1]], dtype=np.float32)

    def offsets(self, points: Floats) -> Singles:
        """From points by `[group, obstacle]`, by `[x or y, eye, obstacle]`."""
        return (self.placed(points)[:, :, None] - self.places[..., None]).reshape(2, -1, points.shape[1])

    def for_each(self, values: NDArray[Any]) -> NDArray[Any]:
        """From `[..., group, obstacle]` to `[..., eye, obstacle]`."""
        return values.repeat(self.in_a_group, axis=-2)


class Fan:
    """Some lines to each point, from the eyes given by `[row, point]`. They are numbered in that order."""

    def __init__(self, eyes: Eyes, eye: Ints, points: Floats) -> None:
        x, y = along = eyes.placed(points)[:, None] - _at(eyes.places.reshape(2, -1), eye)
        sector = ((np.arctan2(y, x) + math.pi) * (eyes.sectors_a_radian * (1 - ROUNDING))).astype(np.int64)
        self.along, self.length = along.reshape(2, -1), np.sqrt(x * x + y * y).ravel()
        self.key, (self.rows, self.points) = (sector + eye * eyes.sectors).ravel(), sector.shape

    def are_in(self, shadows: Singles) -> Bools:
        """By `[row, point]`."""
        return np.asarray(self.length > _at(shadows, self.key)).reshape(self.rows, self.points)

    def rises(self, heights: Heights) -> Singles:
        """Of each line, from the heights of the points."""
        return (heights.ends - heights.eye).astype(np.float32)[None].repeat(self.rows, axis=0).ravel()


class _Wedges:
    """Obstacles, from near to far, as each eye sees them. They are by `[eye, obstacle]`, and numbered in that order."""

    def __init__(self, eyes: Eyes, start: Singles, width: Singles, nearest: Singles, margin: float) -> None:
        """Each begins at the angle `start`. It holds nothing within `nearest`, or at all if its `width` is negative."""
        self._eyes, self._start, self._width, self._margin = eyes, start + math.pi, width, margin
        slack = _angle_of(margin, nearest)
        slack[nearest <= margin] = math.pi
        first = np.floor((self._start - slack) * eyes.sectors_a_radian).astype(np.int32)
        last = np.floor((self._start + width + slack) * eyes.sectors_a_radian).astype(np.int32)
        # Neighbouring sectors share a list: enough of them that an entry fits in 32 bits, which sort much faster.
        count, keys, is_real = width.shape[1], len(width) * eyes.sectors, width >= 0
        bits, crowding = count.bit_length(), min(int((last - first).sum()) // _MOST_LISTED, eyes.sectors - 1)
        self._shift = shift = max(_SECTORS_A_LIST_BITS, keys.bit_length() + bits - 32, crowding.bit_length())
        lists = eyes.sectors >> shift
        counts = (np.minimum((last >> shift) - (first >> shift) + 1, lists) * is_real).ravel()
        entries = (runs((first >> shift).ravel(), counts).astype(np.uint32) & (lists - 1)) << bits
        entries += (eyes.first_keys >> shift << bits | np.arange(count)).astype(np.uint32).repeat(counts)
        entries.sort()
        self._listed = ((entries & (2**bits - 1)) + (entries >> bits) // lists * count).astype(np.int64)
        self._bounds = np.bincount((entries >> bits) + 1, minlength=(keys >> shift) + 1).cumsum()
        nearest = np.where(is_real, nearest - margin, np.inf)
        # How near each wedge is, how near it or any later one is, and how near any in each list is.
        self._nearest = nearest.ravel()
        self._nearest_to_come = np.minimum.accumulate(nearest[:, ::-1], axis=1)[:, ::-1].ravel()
        self._nearest_listed = np.full(keys >> shift, np.inf, dtype=np.float32)
        (filled,) = (self._bounds[1:] > self._bounds[:-1]).nonzero()
        self._nearest_listed[filled] = _at(self._nearest_to_come, _at(self._listed, _at(self._bounds, filled)))

    def shadows(self, depth: Singles, ends: Singles, casts: Bools) -> Singles:
        """For each key, the least `depth` of the wedges that cast a shadow and that surely fill that sector.

        Their edges are no nearer than `ends`.
        """
        eyes, slack = self._eyes, _angle_of(self._margin, ends)
        first = np.ceil((self._start + slack) * eyes.sectors_a_radian).astype(np.int32)
        end = np.floor((self._start + self._width - slack) * eyes.sectors_a_radian).astype(np.int32)
        counts = (np.maximum(end - first, 0) * casts).ravel()
        # Each eye has two turns of sectors, so that no shadow lies across the seam.
        table = np.full((len(depth), 2, eyes.sectors), np.inf, dtype=np.float32)
        first, depth = ((first & (eyes.sectors - 1)) + 2 * eyes.first_keys).ravel(), (depth + self._margin).ravel()
        for some in batches_of(counts):
            np.minimum.at(table.ravel(), runs(first[some], counts[some]), depth[some].repeat(counts[some]))
        return np.minimum(table[:, 0], table[:, 1]).ravel()

    def sweep(self, fan: Fan, is_open: Bools) -> Iterator[tuple[Ints, Ints]]:
        """Pairs of a line and a wedge that may hold it, for as long as the line `is_open`."""
        lists = fan.key >> self._shift
        (line,) = (is_open & (_at(self._nearest_listed, lists) <= fan.length)).nonzero()
        lists = _at(lists, line)
        at, end = _at(self._bounds, lists), _at(self._bounds[1:], lists)
        while len(line):
            progress.repeat()
            step, length = min(_PAIRS_A_ROUND // len(line) + 1, (end - at).max()), _at(fan.length, line)
            entry = at + np.arange(step)[:, None]
            wedge = _at(self._listed, entry)
            (kept,) = ((entry < end) & (_at(self._nearest, wedge) <= length)).ravel().nonzero()
            lines, wedges = _at(line[None].repeat(step, axis=0).ravel(), kept), _at(wedge.ravel(), kept)
            yield from ((lines[some], wedges[some]) for some in slices_of(len(kept)))
            at += step
            (live,) = ((at < end) & (_at(self._nearest_to_come, wedge[-1]) <= length) & _at(is_open, line)).nonzero()
            line, at, end = _at(line, live), _at(at, live), _at(end, live)


class WallsInView:
    """`shadows` gives, for each key, the length beyond which they surely stop a line at the usual heights."""

    def __init__(
        self, eyes: Eyes, walls: Blockers, chosen: Ints, sides: Ints, margin: float, usual: Heights | None
    ) -> None:
        """They are `chosen` by `[group, wall]`, from near to far and then -1. `sides` are as from `sides_seen`."""
        segments, wall_of = walls.segments.take(chosen, axis=0), eyes.for_each(chosen)
        to_start = eyes.offsets(segments[..., :2])
        along = eyes.for_each((segments[..., 2:] - segments[..., :2]).transpose(2, 0, 1).astype(np.float32, order="C"))
        self._margin = margin = margin + 2 * ROUNDING * float(np.abs(to_start).max() + np.abs(along).max())
        # Areas come from the wall's own direction: from its two ends, a short far wall's would be mostly rounding.
        area = to_start[0] * along[1] - to_start[1] * along[0]
        is_turned = np.where(sides == 0, area < 0, sides < 0)
        ax, ay = to_start + along * is_turned  # each wall runs clockwise from `a` to `b`
        wall_x, wall_y = along * (1 - 2 * is_turned.view(np.int8))
        bx, by, area, length = ax + wall_x, ay + wall_y, np.abs(area), np.sqrt(wall_x**2 + wall_y**2) + _TINY
        product, to_a, to_b = ax * bx + ay * by, np.sqrt(ax * ax + ay * ay), np.sqrt(bx * bx + by * by)
        nearer_end, farthest = np.minimum(to_a, to_b), np.maximum(to_a, to_b)
        nearest = np.where(product < nearer_end * nearer_end, area / length, nearer_end)
        width = np.arctan2(area, product)
        width[(walls.side_stopped.take(wall_of) * sides < 0) | (wall_of < 0)] = -1
        self._wedges = wedges = _Wedges(eyes, np.arctan2(ay, ax), width, nearest, margin)
        leeway = margin * length  # by which the margin may change an area
        side_leeway = np.where(sides == 0, np.inf, leeway)  # nor is it then known whether a line ends on the other side
        self._table = np.array([ax, ay, wall_x, wall_y, area, leeway, side_leeway]).reshape(7, -1)
        self._wall_of, self._spans = wall_of.ravel(), None
        is_limited = eyes.for_each(walls.limited.take(chosen) & (chosen >= 0))
        self._is_limited, casts = is_limited.ravel(), (sides != 0) & ~is_limited
        if usual and walls.spans is not None:
            casts &= usual.must_meet(walls.spans).take(wall_of)
            self._spans = _at(_spans_from(usual.eye, walls.spans), self._wall_of)
        self.shadows = wedges.shadows(farthest, nearer_end, casts)

    def past(self, fan: Fan, heights: Heights | None, is_open: Bools) -> Doubts:
        """Close the lines that a wall surely stops. For those left in doubt, return every wall that they may meet."""
        has_limited, rises = self._is_limited.any(), heights and fan.rises(heights)
        first_crossing = np.full(len(is_open) * has_limited, np.inf, dtype=np.float32)  # of a limited wall, at latest
        last_crossing, suspects = -first_crossing, [np.empty((2, 0), dtype=np.int64)]
        for line, wedge in self._wedges.sweep(fan, is_open):
            ax, ay, wall_x, wall_y, area, leeway, side_leeway = _at(self._table, wedge)
            (x, y), room = _at(fan.along, line), _at(fan.length, line) * self._margin
            # As in the exact test of `rays`: areas that say how far the line is inside the wedge, and its end beyond.
            past_a, depth = ax * y - ay * x, x * wall_y - y * wall_x
            before_b, beyond = depth - past_a, depth - area
            inside = np.minimum(past_a, before_b)
            stops = (inside > room) & (beyond > side_leeway)
            may_meet = (beyond >= -side_leeway) & ((inside >= -room) | (np.maximum(past_a, before_b) <= room))
            if heights or has_limited:
                # The shares of the line's length between which it crosses the wall.
                least_area, most_area = np.maximum(area, leeway) - leeway, area + leeway
                soonest = least_area / (np.abs(depth) + 2 * leeway)
                latest = most_area / np.maximum(depth - 2 * leeway, most_area)
            if rises is not None and self._spans is not None:
                rise, (bottom, top) = _at(rises, line), _at(self._spans, wedge)
                lowest, highest = _in_order(rise * soonest, rise * latest)
                stops &= (lowest >= bottom) & (highest <= top)
                may_meet &= (highest >= bottom) & (lowest <= top)
            if has_limited:
                (weak,) = (stops & _at(self._is_limited, wedge)).nonzero()
                crossing = _at(line, weak)
                np.minimum.at(first_crossing, crossing, _at(latest, weak))
                np.maximum.at(last_crossing, crossing, _at(soonest, weak))
                # It takes two of them, surely at different places.
                stops[weak] = _at(last_crossing, crossing) > _at(first_crossing, crossing)
            is_open[line.compress(stops)] = False
            (kept,) = (may_meet & ~stops).nonzero()
            suspects.append(np.array([_at(line, kept), _at(wedge, kept)]))
        found = np.concatenate(suspects, axis=1)
        line, wedge = found.compress(is_open.take(found[0]), axis=1)
        may_stop = ~self._is_limited.take(wedge) | (np.bincount(line).take(line) > 1)  # a limited one, not alone
        return line.compress(may_stop), self._wall_of.take(wedge.compress(may_stop))


def sides_seen(segments: Floats, eye_copies: Floats, clearances: Floats) -> Ints:
    """By `[eye, segment]`, the side that all an eye's copies are on with its clearance to spare, or else 0.

    The arguments are by `[group, segment]`, by `[copy, group, eye]` and by `[group, eye]`.
    """
    starts, along = segments[..., :2], segments[..., 2:] - segments[..., :2]
    normal = along[..., ::-1] * (-1, 1) / np.maximum(norm(along), _TINY)[..., None]
    aside, room = eye_copies @ normal.swapaxes(1, 2) - dot(normal, starts)[:, None], clearances[..., None] + ROUNDING
    sides: Ints = (aside.min(axis=0) > room).view(np.int8) - (aside.max(axis=0) < -room).view(np.int8)
    return sides.reshape(-1, segments.shape[1])


class PrismsInView:
    """They are `chosen` as walls are, and have `shadows` likewise."""

    def __init__(
        self, eyes: Eyes, prisms: Prisms, chosen: Ints, depths: Floats, margin: float, usual: Heights | None
    ) -> None:
        """Each one's shadow begins at its depth behind its middle."""
        middles, prism_of = prisms.middles.take(chosen, axis=0), eyes.for_each(chosen)
        x, y = offsets = eyes.offsets(middles)
        distance, (radii, depths) = np.sqrt(x * x + y * y), _at(np.array([prisms.radii, depths], np.float32), prism_of)
        # The corners' angles from the middle, by [corner, eye, prism].
        out_x, out_y = eyes.for_each(_at((prisms.corners - prisms.middles[:, None]).T.astype(np.float32), chosen))
        angles = np.arctan2(x * out_y - y * out_x, x * (x + out_x) + y * (y + out_y))
        left, nearest = angles.min(axis=0), distance - radii
        width = angles.max(axis=0) - left
        width[prism_of < 0] = -1
        self._wedges = _Wedges(eyes, np.arctan2(y, x) + left, width, nearest, margin)
        self.prism_of, self._axes = prism_of.ravel(), prisms.axes.astype(np.float32)
        off_centre = ((prisms.low + prisms.high) / 2 - prisms.axes @ prisms.middles.T).astype(np.float32)
        self._centres = self._axes @ offsets.reshape(2, -1) + _at(off_centre, self.prism_of)
        self._halves = ((prisms.high - prisms.low) / 2).astype(np.float32)
        self._margins = np.array([[margin], [-margin]], dtype=np.float32)
        self._spans = usual and _spans_from(usual.eye, prisms.spans)
        casts = (nearest > margin) & (usual.must_meet(prisms.spans).take(prism_of) if usual else True)
        self.shadows = self._wedges.shadows(distance + depths, nearest, casts)

    def first_met(self, fan: Fan, heights: Heights | None, is_open: Bools, exempt: Exemption) -> tuple[Ints, Doubts]:
        """For each open line the first that it surely meets, or else their number; and earlier ones that it may.

        They are given as places in `prism_of`. `exempt` is asked about lines and prisms.
        """
        rises = heights and fan.rises(heights)
        first, suspects = np.full(len(is_open), len(self.prism_of)), [np.empty((2, 0), dtype=np.int64)]
        for line, wedge in self._wedges.sweep(fan, is_open):
            prism, along = _at(self.prism_of, wedge), self._axes @ _at(fan.along, line)
            pace = 1 / (np.abs(along) + _TINY)
            middle, halves = _at(self._centres, wedge) * np.copysign(pace, along), _at(self._halves, prism)
            slopes = None if rises is None or self._spans is None else (_at(rises, line), *_at(self._spans, prism))
            reach = (halves[:, None] + self._margins) * pace[:, None]
            may_meet, stops = _passes_through(middle[:, None], reach, slopes) & ~exempt(line, prism)
            (sure,), (doubtful,) = stops.nonzero(), (may_meet & ~stops).nonzero()
            np.minimum.at(first, stopped := _at(line, sure), _at(wedge, sure))
            is_open[stopped] = False
            suspects.append(np.array([_at(line, doubtful), _at(wedge, doubtful)]))
        found = np.concatenate(suspects, axis=1)
        line, wedge = found.compress(found[1] < first.take(found[0]), axis=1)
        return first, (line, wedge)


def _passes_through(middle: Singles, reach: Singles, slopes: tuple[Singles, ...] | None) -> Bools:
    """On each axis, a line is within its prism's bounds for a share of its length to either side of `middle`."""
    enter, leave = (middle - reach).max(axis=0, initial=0), (middle + reach).min(axis=0, initial=1)
    passes: Bools = enter <= leave
    if slopes:
        rise, bottom, top = slopes
        lowest, highest = _in_order(rise * enter, rise * leave)
        passes &= (highest >= bottom) & (lowest <= top)
    return passes


def _at(table: NDArray[Any], places: Ints) -> NDArray[Any]:
    """Along its last axis. To wrap round takes half as long as to check the bounds."""
    return table.take(places, axis=-1, mode="wrap")


def _angle_of(margin: float, distances: Singles) -> Singles:
    """The most that it can turn a line at each of these distances."""
    return np.asarray(np.arcsin(margin / np.maximum(distances, margin)) + 2 * ANGLE_SLACK)


def _spans_from(height: float, spans: Floats) -> Singles:
    """The bottoms and the tops, counted from a height."""
    return np.asarray((spans - height + (-SAME_HEIGHT, SAME_HEIGHT)).T.astype(np.float32, order="C"))


def _in_order(first: Singles, second: Singles) -> tuple[Singles, Singles]:
    return np.minimum(first, second), np.maximum(first, second)
