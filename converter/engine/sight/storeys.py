"""Straight lines from one floor to another, for sight and for light.

A line must pass each floor's level in open air, and each floor's walls judge the piece of it that is in their storey.
One that only touches an edge or a wall is stopped.
"""

import math
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from converter.engine.battle import Battle
from converter.engine.sight.walls import Obstruction, SightWalls
from converter.geometry import Bools, Floats, Ints, box_round, meeting_point, norm, touching_box
from converter.geometry.horizon import Horizon
from converter.geometry.rays import Rays, cast, comes_between, in_wedges, shares_at
from converter.model.cells import Box, grown
from converter.raster.ground import air_of
from converter.raster.layout import Layout

_TOUCH_CELLS = 1e-7  # more than rounding moves a line, and less than a point is nudged off a wall
_HAIR_CELLS = 1e-3


class Storey(NamedTuple):
    """The space from a floor up to the next. Heights are the building's."""

    floor: str
    level: float
    span: tuple[float, float]  # the lowest storey has no bottom, and the highest no top
    air: BaseGeometry
    bounds: Box  # of that

    def holding(self, heads: Floats) -> Floats:
        """Rows of `[x, y, height above this floor]` at the building's heights, and within this storey."""
        heights = np.clip(heads[:, 2] + self.level, self.span[0] + _HAIR_CELLS, self.span[1] - _HAIR_CELLS)
        return np.column_stack([heads[:, :2], heights])


class Lines(NamedTuple):
    """From a few hubs to many tips. Each is a row `[x, y, height in the building]`."""

    hubs: Floats
    hub: Ints  # of each line
    tips: Floats
    are_inward: bool = False  # whether it is the tips that look
    are_light: bool = False  # which shines on both sides of a wall that its source is on

    def subset(self, chosen: Ints | Bools) -> "Lines":
        return self._replace(hub=self.hub[chosen], tips=self.tips[chosen])

    def at_height(self, height: float) -> Floats:
        """Rows of `[x, y]`. A line that does not get there gives its nearer end."""
        (x, y, start), (to_x, to_y, end) = (self.hubs[self.hub] if len(self.hubs) > 1 else self.hubs).T, self.tips.T
        share = np.clip((height - start) / (end - start), 0, 1)
        return np.array([x + (to_x - x) * share, y + (to_y - y) * share]).T


WallsOf = Callable[[str], SightWalls]  # by the name of a floor


class Shaft(NamedTuple):
    """The storeys from one floor to another, in that order."""

    storeys: Sequence[Storey]
    rim: Box

    @property
    def openings(self) -> list[Storey]:
        """Those whose floors a line must pass through."""
        return list(self.storeys[1:] if self.storeys[0].level < self.storeys[-1].level else self.storeys[:-1])

    def reversed(self) -> "Shaft":
        return self._replace(storeys=self.storeys[::-1])

    def lines(self, hubs: Floats, tips: Floats, hub: Ints | None = None) -> Lines:
        """From heads on its first floor to heads on its last, whose heights count from those floors."""
        hub = np.zeros(len(tips), dtype=np.int64) if hub is None else hub
        return Lines(self.storeys[0].holding(hubs), hub, self.storeys[-1].holding(tips))

    def lines_up_with(self, head: Floats) -> bool:
        """Whether any line from one head on its first floor may pass all its openings, by their bounds alone."""
        ((x, y, height),), openings = self.storeys[0].holding(head), self.openings
        rises = np.abs([[one.level - height] for one in openings])
        slopes = np.subtract([one.bounds for one in openings], (x, y, x, y)) / rises
        return bool((slopes[:, :2].max(axis=0) < slopes[:, 2:].min(axis=0)).all())

    def through_the_air(self, lines: Lines, walls_of: WallsOf) -> Ints:
        """The lines that no floor stops, less many that are sure to be walled."""
        first, *others = self.openings
        points = lines.at_height(first.level)
        live = np.flatnonzero(_are_in_box(points, first.bounds))
        if len(live) and not lines.are_light:
            start, (eye,) = self.storeys[0], lines.hubs.tolist()
            horizon = _horizon(walls_of(start.floor), *eye, start.level, start.span[1], self.rim)
            live = live[horizon.may_show(points[live], 0)]
        live = live[shapely.contains_xy(first.air, *points[live].T)]
        for storey in others:
            if len(live):
                live = live[shapely.contains_xy(storey.air, *lines.subset(live).at_height(storey.level).T)]
        return live

    def are_open(self, lines: Lines, walls_of: WallsOf) -> Bools:
        return open_lines([(self, lines)], walls_of)[0]

    def obstruction(self, line: Lines, walls_of: WallsOf) -> Obstruction | None:
        """For one line: a floor that it meets, or else the wall that stops it first."""
        for storey in self.openings:
            if not shapely.contains_xy(storey.air, *(at := line.at_height(storey.level))[0]):
                return Obstruction(None, "floor", at[0], storey.floor)
        for storey in self.storeys:
            if found := _first_met(storey, walls_of(storey.floor), line):
                return found
        return None


def open_lines(looks: Sequence[tuple[Shaft, Lines]], walls_of: WallsOf) -> list[Bools]:
    """Which get through, of lines that leave the same hubs by several shafts. Each storey's walls are cast at once."""
    if not looks:
        return []
    aired = [shaft.through_the_air(lines, walls_of) for shaft, lines in looks]
    look = np.repeat(np.arange(len(looks)), list(map(len, aired)))
    some = [lines.subset(live) for (_, lines), live in zip(looks, aired, strict=True)]
    joined = some[0]._replace(hub=np.concatenate([one.hub for one in some]), tips=np.vstack([one.tips for one in some]))
    is_open = np.ones(len(look), dtype=bool)
    crossed = [{storey.floor: storey for storey in shaft.storeys} for shaft, _ in looks]
    for floor, storey in {floor: storey for storeys in crossed for floor, storey in storeys.items()}.items():
        if len(live := np.flatnonzero(is_open & np.array([floor in storeys for storeys in crossed])[look])):
            is_open[live] = _stopping(storey, walls_of(floor), joined.subset(live)) < 0
    found = [np.zeros(len(lines.hub), dtype=bool) for _, lines in looks]
    for number, live in enumerate(aired):
        found[number][live] = is_open[look == number]
    return found


def shafts_from(battle: Battle, battles: Collection[Battle]) -> dict[str, Shaft]:
    """To each floor at another height, by its name. `battles` are those of all the floors, from the lowest."""
    if len(levels := sorted({one.scene.floor_elevation for one in battles})) < 2:
        return {}
    spans = dict(zip(levels, pairwise([-math.inf, *levels[1:], math.inf]), strict=True))

    def storey_of(one: Battle) -> Storey:
        level, air = one.scene.floor_elevation, one.layout.kept(_open_air)
        return Storey(one.scene.floor, level, spans[level], air, Box(*air.bounds))

    start, storeys, shafts = storey_of(battle), list(map(storey_of, battles)), {}
    for end in storeys:
        low, high = sorted((start.level, end.level))
        if low < high:
            between = [one for one in storeys if low < one.level < high]
            shafts[end.floor] = Shaft(
                [start, *(between if start.level == low else between[::-1]), end], battle.layout.rim
            )
    return shafts


def open_shafts(battle: Battle, battles: Collection[Battle]) -> dict[str, Shaft]:
    """Those that no floor shuts altogether."""
    shafts = shafts_from(battle, battles).items()
    return {floor: shaft for floor, shaft in shafts if not any(one.air.is_empty for one in shaft.openings)}


def _open_air(layout: Layout) -> BaseGeometry:
    """Less its very edge."""
    air = air_of(layout.ground.areas).buffer(-_TOUCH_CELLS, join_style="mitre")
    shapely.prepare(air)
    return air


def _are_in_box(points: Floats, box: Box) -> Bools:
    x, y = points.T
    return np.asarray((x > box.left) & (x < box.right) & (y > box.top) & (y < box.bottom))


@lru_cache(maxsize=1)  # one eye looks at each floor in turn
def _horizon(walls: SightWalls, x: float, y: float, height: float, level: float, ceiling: float, rim: Box) -> Horizon:
    """Within the eye's own storey, by the walls that shut all of it."""
    fills_it = walls.spanning(min(height - level, 0), (height if math.isinf(ceiling) else ceiling) - level)
    return Horizon(np.array([[x, y]]), walls.all.segments[walls.two_way & ~walls.all.limited & fills_it], rim)


def _stopping(storey: Storey, walls: SightWalls, lines: Lines) -> Ints:
    """For each line a wall of this storey that stops it, or -1."""
    hubs, pieces = lines.hubs[:, :2], np.vstack([lines.at_height(height) for height in storey.span])
    around = grown(box_round(pieces), _HAIR_CELLS)
    near = np.flatnonzero(touching_box(walls.all.segments, around))
    blockers, rays, suspects = walls.all.subset(near), Rays.between(hubs, lines.hub, lines.tips), None
    if lines.are_inward:
        blockers = blockers._replace(side_stopped=-blockers.side_stopped)
    if len(hubs) > 1:
        reach = np.zeros((len(hubs), 1))
        np.maximum.at(reach[:, 0], lines.hub, np.hypot(rays.dx, rays.dy))
        boxes = shapely.box(*(hubs - reach).T, *(hubs + reach).T)
        suspects = in_wedges(rays, blockers, *shapely.STRtree(walls.barriers.lines[near]).query(boxes))
    stopper = cast(
        rays, blockers, _TOUCH_CELLS, lambda line, wall: _lets_by(storey, walls, lines, line, near[wall]), suspects
    )
    return np.asarray(np.append(near, -1)[stopper])


def _lets_by(storey: Storey, walls: SightWalls, lines: Lines, line: Ints, wall: Ints) -> Bools:
    """For pairs that meet on the plan."""
    hubs, tips, (a, b) = lines.hubs[lines.hub[line]], lines.tips[line], np.hsplit(walls.all.segments[wall], 2)
    at, spans = hubs[:, :2], walls.spans[wall] + storey.level
    spans = np.column_stack([np.maximum(spans[:, 0], storey.span[0]), np.minimum(spans[:, 1], storey.span[1])])
    shares = shares_at(tips[:, :2] - at, a - at, b - at)
    meets = comes_between(hubs[:, 2], tips[:, 2], shares, spans) & (spans[:, 0] <= spans[:, 1])
    if len(walls.ranged):
        meets &= walls.are_opaque(wall, tips[:, :2] if lines.are_inward else at)
    if lines.are_light:
        meets &= ~walls.hold_lamps(wall, at)
    return np.asarray(~meets)


def _first_met(storey: Storey, walls: SightWalls, line: Lines) -> Obstruction | None:
    """What stops a line may not be the nearest wall, so it is cut short there and cast again."""
    found, (start,) = None, line.hubs
    while (wall := int(_stopping(storey, walls, line)[0])) >= 0:
        (end,) = line.tips
        at = meeting_point(start[:2], end[:2], walls.all.segments[wall])
        found = walls.obstruction(wall, at)._replace(floor=storey.floor)
        length, shorter = norm(end[:2] - start[:2]), norm(at - start[:2]) - _HAIR_CELLS
        if not 0 < shorter < length:
            break
        line = line._replace(tips=(start + (end - start) * shorter / length)[None])
    return found
