"""Where a drawn line is stopped by a wall. It may graze a wall's end or slide along it, but never cross.

The line is followed as two threads, eased a hair to its left and to its right. The walls that meet at a point
of contact part the ground round it into sectors, and a thread must leave by the sector that it came in by.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from converter.engine.freeform import stitches
from converter.geometry import Floats, cross, distance_to, dot, norm, sides_of, touching_box
from converter.model.cells import Box, Point
from converter.raster.ground import NUDGE
from converter.raster.layout import Layout
from converter.raster.placement import standing_points

_TOUCH = 1e-7
_SAME_RADIANS, _MOST_SLACK_RADIANS = 1e-6, 0.01
_EASED_CELLS = 0.005
_LEFT, _RIGHT = -1, 1

Threads = dict[int, tuple[Point, ...]]  # for each side that is still free, its spots so far


class Followed(NamedTuple):
    spots: tuple[Point, ...]  # the end of each leg that is begun, eased off any wall to the figure's side
    stop: Point | None = None  # where a wall ends the last of those legs


class _Sectors:
    """The ground round a point, as parted by the walls that touch it."""

    def __init__(self, at: Floats, walls: Floats) -> None:
        self.at = at
        touching = walls[distance_to(at, walls[:, :2], walls[:, 2:]) <= 2 * _TOUCH]
        a, b = touching[:, :2], touching[:, 2:]
        lengths = norm(np.vstack([b, a]) - at)
        arms, self._lengths = np.vstack([b - a, a - b])[lengths > 2 * _TOUCH], lengths[lengths > 2 * _TOUCH]
        self._bearings = np.arctan2(arms[:, 1], arms[:, 0]) % math.tau
        self._angles = np.sort(self._bearings)
        self.faces = (b - a)[np.minimum(norm(a - at), norm(b - at)) > 2 * _TOUCH]  # the walls that pass through

    def beside(self, leg: Floats, side: int) -> int:
        """The sector just to one side of a leg from here, and of any wall that it touches for a length."""
        bearing = math.atan2(leg[1], leg[0])
        aside = side * ((self._bearings - bearing + math.pi) % math.tau - math.pi)
        slack = np.clip(4 * _TOUCH / np.minimum(self._lengths, norm(leg)), _SAME_RADIANS, _MOST_SLACK_RADIANS)
        bearing += side * (aside[aside <= slack].max(initial=0) + _SAME_RADIANS / 2)
        return int(np.searchsorted(self._angles, bearing % math.tau)) % max(len(self._angles), 1)

    def spot_in(self, sector: int) -> Point:
        x, y = self.at.tolist()
        if not len(self._angles):
            return x, y
        first, last = self._angles[sector - 1], self._angles[sector] + (math.tau if sector == 0 else 0)
        middle = (first + last) / 2
        return x + _EASED_CELLS * math.cos(middle), y + _EASED_CELLS * math.sin(middle)


class Tracer:
    """Follows drawn lines among one layout's walls."""

    def __init__(self, layout: Layout) -> None:
        self._extent, self._rim = layout.raster.extent, layout.rim
        segments = np.vstack([layout.movement.segments, sides_of(self._extent)])
        self._walls = np.vstack([layout.movement.segments, stitches(segments)[0]])
        self._side_stopped = np.zeros(len(self._walls))
        self._side_stopped[: len(layout.movement.walls)] = layout.movement.side_stopped

    def follow(self, line: Sequence[Point]) -> Followed:
        """No two points in a row may be the same."""
        points = np.array(line, dtype=float)
        threads: Threads = {_LEFT: (), _RIGHT: ()}
        for leg, walls in enumerate(self._walls_by_leg(points)):
            start, end = points[leg : leg + 2]
            heading = end - start
            if leg == 0:
                sectors = _Sectors(start, walls)
                standing = sectors.beside(self._way_off_walls(start), 0)
                if not (threads := _leaving(sectors, {standing: ()}, heading)):
                    return Followed((sectors.spot_in(standing),), line[0])
            for at, is_end in _contacts(start, end, walls):
                sectors = _Sectors(at, walls)
                inside = {sectors.beside(-heading, -side): spots for side, spots in _by_preference(threads, heading)}
                ended = {sector: (*spots, sectors.spot_in(sector)) for sector, spots in inside.items()}
                is_last = is_end and leg + 2 == len(points)
                onward = points[leg + 2] - end if is_end and not is_last else heading
                threads = _leaving(sectors, ended if is_end else inside, onward)
                if _meets_a_face(sectors, heading) or not threads:
                    return Followed([*ended.values()][-1], (float(at[0]), float(at[1])))
        return Followed(_by_preference(threads, points[-1] - points[-2])[-1][1] if len(points) > 1 else ())

    def _walls_by_leg(self, points: Floats) -> Iterator[Floats]:
        """The walls near each leg, with the table's edge. A one-way wall counts while it faces the figure."""
        a, along = self._walls[:, :2], self._walls[:, 2:] - self._walls[:, :2]
        edge = sides_of(Box(*np.minimum(self._extent[:2], points[0]), *np.maximum(self._extent[2:], points[0])))
        counts = self._side_stopped * cross(along, points[0] + self._way_off_walls(points[0]) - a) >= 0
        for start, end in pairwise(points):
            facing = self._side_stopped * cross(along, start - a)
            counts = np.where(np.abs(facing) > 2 * _TOUCH * norm(along), facing > 0, counts)
            box = Box(*(np.minimum(start, end) - 2 * _TOUCH), *(np.maximum(start, end) + 2 * _TOUCH))
            yield np.vstack([self._walls[counts & touching_box(self._walls, box)], edge])

    def _way_off_walls(self, at: Floats) -> Floats:
        way: Floats = standing_points(at, self._rim) - at
        return way


def _by_preference(threads: Threads, heading: Floats) -> list[tuple[int, tuple[Point, ...]]]:
    """The best last: where either side of a wall will do, a figure is east or south of it."""
    return sorted(threads.items(), key=lambda thread: thread[0] * float(cross(heading, np.array(NUDGE))))


def _leaving(sectors: _Sectors, inside: dict[int, tuple[Point, ...]], onward: Floats) -> Threads:
    """The threads that can go on in this direction from the sectors that they are in."""
    sector_by_side = {side: sectors.beside(onward, side) for side in (_LEFT, _RIGHT)}
    return {side: inside[sector] for side, sector in sector_by_side.items() if sector in inside}


def _meets_a_face(sectors: _Sectors, heading: Floats) -> bool:
    return bool((np.abs(cross(heading, sectors.faces)) > _SAME_RADIANS * norm(sectors.faces) * norm(heading)).any())


def _contacts(start: Floats, end: Floats, walls: Floats) -> Iterator[tuple[Floats, bool]]:
    """The points, in order, where a leg crosses a wall or passes a wall's end; then its own end, marked True."""
    along, a, b = end - start, walls[:, :2], walls[:, 2:]
    length = float(norm(along))
    slant = cross(along, b - a)
    crossed = np.flatnonzero(slant)
    shares = np.concatenate(
        [cross(a - start, b - a)[crossed] / slant[crossed], dot(walls.reshape(-1, 2) - start, along) / length**2]
    )
    owners = np.concatenate([crossed, np.repeat(np.arange(len(walls)), 2)])
    shares = np.clip(shares, 0, 1)
    on_wall = distance_to(start + shares[:, None] * along, a[owners], b[owners]) <= _TOUCH
    passed = 0.0
    for share in np.sort(shares[on_wall]).tolist():
        if min(share - passed, 1 - share) * length > _TOUCH:
            passed = share
            yield start + share * along, False
    yield end, True
