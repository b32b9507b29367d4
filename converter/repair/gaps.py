"""Gaps: a free wall end that stops just short of another wall or of the rim.

Movement and sight are looked at apart, so a wall that ends on a curtain can still have a gap to
the next wall. An end has no gap to a wall that its own already reaches, as at a corner that was
drawn too long or along a curve of tiny segments.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import shapely

from converter import limits
from converter.geometry import Bools, Floats, Ints, components, cross, nearest_points, norm, runs, sides_of, walls_from
from converter.geometry.barriers import Barriers
from converter.model.cells import Box, Point, midpoint
from converter.model.scene import Wall
from converter.model.transform import DIGITS
from converter.raster import Raster, all_shut
from converter.raster.ground import air_of
from converter.raster.wall_table import WallTable

# A tenth of a pixel on a usual map: left by rounding, not by whoever drew it.
ROUNDING_CELLS = 0.001
HAIRLINE_CELLS = 0.05
WIDEST_GAP_CELLS = 0.25  # anything wider is taken for an arrow slit or a way through

_SLACK = 1e-8  # more than a stored coordinate is rounded by
_ENDS_AT_ONCE = 200
# The work grows with the square of a crowd, and one past these sizes is scribble.
_MOST_NEIGHBOURS, _MOST_FREE_ENDS_IN_A_CELL = 32, 64


class Gap(NamedTuple):
    end: Point
    across: Point  # on the other wall, or just through it
    wall: Wall
    other: Wall | None  # None is the rim

    @property
    def width(self) -> float:
        return math.dist(self.end, self.across)

    @property
    def middle(self) -> Point:
        return midpoint(self.end, self.across)

    @property
    def is_suspicious(self) -> bool:
        """Furniture, railings and foliage are often drawn loosely, so only a hairline beside them is a slip."""
        walls = filter(None, (self.wall, self.other))
        return self.width <= HAIRLINE_CELLS or all(
            wall.stops_movement_when_shut and wall.sight_when_shut == "blocks" and not wall.object for wall in walls
        )


def gaps_in(walls: Sequence[Wall], rim: Box, widest_cells: float) -> list[Gap]:
    """The gaps inside the rim, each of them once, from the top of the map down."""
    return _gaps_of(WallTable(wall for wall in walls if wall.a != wall.b), rim, widest_cells)


def _gaps_of(walls: WallTable, rim: Box, widest_cells: float) -> list[Gap]:
    walls = walls.plus(walls_from(sides_of(rim)))
    movement = walls.where(lambda wall: wall.stops_movement_when_shut)
    sight = walls.where(lambda wall: wall.sight_when_shut != "passes")
    groups = [movement] if np.array_equal(movement, sight) else [movement, sight]
    found = [gap for group in groups for gap in _gaps_among(walls.subset(group), rim, widest_cells)]
    return sorted(_each_once(found, widest_cells), key=lambda gap: (gap.end[::-1], gap.across))


def gaps_on(raster: Raster, widest_cells: float) -> list[Gap]:
    """The same for a map's walls and outlines. A wall may end anywhere beside open air, whose edge is no barrier."""
    ground = raster.ground
    air = air_of(ground.areas)
    shapely.prepare(air)
    middles = np.reshape([midpoint(wall.a, wall.b) for wall in ground.pit_outlines], (-1, 2))
    edges_air = np.asarray(shapely.dwithin(air, shapely.points(middles), ROUNDING_CELLS))
    if not edges_air.any():
        return _gaps_of(raster.barriers, raster.rim, widest_cells)
    pits = compress(ground.pit_outlines, ~edges_air)
    return gaps_in([*raster.drawn, *ground.obstacle_outlines, *pits, *raster.bridges], raster.rim, widest_cells)


def bridges_over(gaps: Iterable[Gap], drawn: Sequence[Wall]) -> tuple[Wall, ...]:
    """For each gap among shut walls, a short one like the weaker of its two as they stand in `drawn`.

    It thus stops nothing that either lets by. Of two like doors on one spot, the shut one counts.
    """
    opened = set(all_shut(wall for wall in drawn if wall.open))
    if opened:
        opened -= set(all_shut(wall for wall in drawn if wall.is_door and not wall.open))
    locked = set(all_shut(wall for wall in drawn if wall.locked))
    bridges = []
    for gap in gaps:
        like = min((wall._replace(open=wall in opened) for wall in (gap.wall, gap.other) if wall), key=_strength)
        runs_against = like.one_way and np.dot(np.subtract(gap.across, gap.end), np.subtract(like.b, like.a)) < 0
        a, b = (gap.across, gap.end) if runs_against else (gap.end, gap.across)
        is_locked = like.is_door and not like.open and not locked.isdisjoint((gap.wall, gap.other))
        bridges.append(like._replace(a=a, b=b, locked=is_locked, id=None))
    return tuple(bridges)


def noticeable(bridges: Iterable[Wall]) -> list[Wall]:
    """The bridges that are worth telling of."""
    return [bridge for bridge in bridges if math.dist(bridge.a, bridge.b) >= ROUNDING_CELLS]


def _strength(wall: Wall) -> tuple[bool, bool, bool, bool, bool, float, bool]:
    sight = wall.sight_when_shut
    stops = not wall.open, wall.stops_movement_when_shut, sight != "passes", sight == "blocks"
    return *stops, not wall.one_way, math.inf if wall.top is None else wall.top, not wall.is_door


def _each_once(gaps: list[Gap], widest_cells: float) -> Iterator[Gap]:
    """Two ends that face each other each find the gap, and walls that stop both things find it twice."""
    seen: set[frozenset[Point]] = set()
    between: dict[frozenset[Wall | None], list[Point]] = {}
    for gap in sorted(gaps, key=lambda gap: gap.width):
        ends = frozenset(gap[:2])
        places = between.setdefault(frozenset(gap[2:]), [])
        # A wall in a corner has a gap to each of two sides of the rim, so those are never one.
        is_near_another = gap.other and any(math.dist(gap.middle, place) <= widest_cells for place in places)
        if ends not in seen and not is_near_another:
            places.append(gap.middle)
            yield gap
        seen.add(ends)


def _gaps_among(barriers: Barriers, rim: Box, widest_cells: float) -> Iterator[Gap]:
    """The last four barriers are the rim's sides."""
    if not (walls := barriers.walls[:-4]):
        return
    points = barriers.segments[: len(walls)].reshape(-1, 2)
    free = np.flatnonzero(_is_unshared(points) & ((points > rim[:2]) & (points < rim[2:])).all(axis=1))
    free = _thinned(free, points[free])
    for first in range(0, len(free), _ENDS_AT_ONCE):
        end, other = _neighbours(barriers, free[first : first + _ENDS_AT_ONCE], widest_cells)
        apart = _nearest_of_each_other_group(barriers, end, other)
        end, other = end[apart], other[apart]
        across = _bridge_ends(points[end], barriers.segments[other])
        for index, far, (x, y) in zip(end.tolist(), other.tolist(), across.tolist(), strict=True):
            wall = walls[index // 2]
            yield Gap(wall.b if index % 2 else wall.a, (x, y), wall, walls[far] if far < len(walls) else None)


def _is_unshared(points: Floats) -> Bools:
    """Whether no other wall leaves each end. One that lies along its own wall does not count."""
    along = points.reshape(-1, 2, 2)[:, ::-1].reshape(-1, 2) - points
    heading = np.round(np.arctan2(along[:, 1] + 0.0, along[:, 0]), 6)
    places = np.ascontiguousarray(points).view(complex).ravel()  # which sort by x and then by y
    order = np.argsort(places, kind="stable")
    firsts = np.flatnonzero(np.r_[True, np.diff(places[order]) != 0])
    least, most = (pick.reduceat(heading[order], firsts) for pick in (np.minimum, np.maximum))
    unshared = np.zeros(len(points), dtype=bool)
    unshared[order[firsts]] = least == most
    return unshared


def _thinned(ends: Ints, points: Floats) -> Ints:
    cell = points.astype(np.int64) @ (1, limits.CELLS)
    order = np.argsort(cell, kind="stable")
    return np.sort(ends[order[_places_in_runs(cell[order]) < _MOST_FREE_ENDS_IN_A_CELL]])


def _places_in_runs(ordered: Ints) -> Ints:
    """How many equal values come before each."""
    places: Ints = np.arange(len(ordered)) - np.searchsorted(ordered, ordered)
    return places


def _neighbours(barriers: Barriers, ends: Ints, widest_cells: float) -> tuple[Ints, Ints]:
    """Pairs of an end and a wall near it: by end, its own wall first and then from near to far."""
    points = barriers.segments.reshape(-1, 2)
    spots = np.asarray(shapely.points(points[ends]))
    found, wall = barriers.tree.query(spots, predicate="dwithin", distance=widest_cells + _SLACK)
    end, segments = ends[found], barriers.segments[wall]
    distance = norm(nearest_points(points[end], segments[:, :2], segments[:, 2:]) - points[end])
    order = np.lexsort((wall, distance, wall != end // 2, end))
    end, wall = end[order], wall[order]
    kept = _places_in_runs(end) < _MOST_NEIGHBOURS
    return end[kept], wall[kept]


def _nearest_of_each_other_group(barriers: Barriers, end: Ints, wall: Ints) -> Bools:
    """Group each end's neighbours by which of them touch, and pick the nearest of every group but its own."""
    pair, own = np.arange(len(end)), np.searchsorted(end, end)
    later, earlier = np.repeat(pair, pair - own), runs(own, pair - own)
    touch = shapely.intersects(barriers.lines[wall[later]], barriers.lines[wall[earlier]])
    picked: Bools = (components(len(end), later[touch], earlier[touch]) == pair) & (pair != own)
    return picked


def _bridge_ends(points: Floats, segments: Floats) -> Floats:
    """Where a bridge from each point ends. On a slanted wall, rounding could leave it short, so it goes through."""
    a, b = segments[:, :2], segments[:, 2:]
    nearest = nearest_points(points, a, b)
    along = (b - a) / norm(b - a)[:, None]
    through = along[:, ::-1] * (1, -1) * np.where(cross(along, points - a) > 0, _SLACK, -_SLACK)[:, None]
    far_ends: Floats = np.round(nearest + through * (along != 0).all(axis=1)[:, None], DIGITS)
    for tip in (a, b):
        far_ends = np.where((norm(nearest - tip) < _SLACK)[:, None], tip, far_ends)
    return far_ends + 0.0
