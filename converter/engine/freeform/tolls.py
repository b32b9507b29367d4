"""Walls that a route may cross for a price: those that are vaulted or flown over, and shut doors."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import shapely

from converter.engine.battle import Battle, Creature
from converter.geometry import Bools, Floats, Ints, cross, least_of_each, norm, segments_of
from converter.geometry.barriers import Barriers
from converter.geometry.buckets import WallBuckets
from converter.geometry.rays import Blockers, shares_at
from converter.model.cells import Box, Point
from converter.model.rules import GroundCost
from converter.model.scene import Wall
from converter.model.words import plain
from converter.raster.heights import Stance, Uprights
from converter.raster.layout import Layout

DEAREST_IN = 1e5
BESIDE_CELLS = 0.01  # from a wall to a point that names its side
_SAME_PLACE_CELLS = 1e-6


class Met(NamedTuple):
    """Where lines cross walls, by line and then from its start."""

    line: Ints
    wall: Ints
    side: Ints  # that the line comes from: 0 for the left
    share: Floats  # of the line's length


class TollWalls:
    """Walls with their prices. They compare by value, so that figures that pay the same share a course."""

    def __init__(self, segments: Floats, tolls_in: Floats, rim: Box) -> None:
        """`tolls_in` is by `[wall, side]`."""
        self.segments, self.tolls_in, self._rim = segments, np.minimum(tolls_in, DEAREST_IN), rim
        self._key = np.hstack([segments, self.tolls_in]).tobytes()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TollWalls) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __add__(self, other: "TollWalls") -> "TollWalls":
        segments, tolls_in = np.vstack([self.segments, other.segments]), np.vstack([self.tolls_in, other.tolls_in])
        return TollWalls(segments, tolls_in, self._rim)

    def times(self, factors: Floats) -> "TollWalls":
        """With each wall's toll multiplied. One that is then free is left out."""
        return TollWalls(self.segments[factors > 0], (self.tolls_in * factors[:, None])[factors > 0], self._rim)

    @cached_property
    def _buckets(self) -> WallBuckets:
        return WallBuckets(two_way(self.segments), self._rim)

    def met(self, starts: Floats, ends: Floats) -> Met:
        """Of several at one place, as where two join or one is drawn twice, only the dearest."""
        line, wall = self._buckets.meetings(starts, ends)
        along, a, b = (
            (ends - starts)[line],
            self.segments[wall, :2] - starts[line],
            self.segments[wall, 2:] - starts[line],
        )
        side, share = (cross(a, b) > 0).astype(np.int64), shares_at(along, a, b)[0]
        kept = np.lexsort((share, line))
        if len(kept):
            is_apart = np.diff((share * norm(along))[kept], prepend=0) > _SAME_PLACE_CELLS
            place = np.cumsum(is_apart | (np.diff(line[kept], prepend=-1) > 0), dtype=np.int64)
            kept = kept[least_of_each(place, -self.tolls_in[wall, side][kept])]
        return Met(line[kept], wall[kept], side[kept], share[kept])

    def along(self, starts: Floats, ends: Floats) -> Floats:
        """What each line pays."""
        met = self.met(starts, ends)
        return np.bincount(met.line, self.tolls_in[met.wall, met.side], len(ends)).astype(float)


def two_way(segments: Floats) -> Blockers:
    return Blockers(segments, np.zeros(len(segments), dtype=np.int8), np.zeros(len(segments), dtype=bool))


class TrackVault(NamedTuple):
    place: float  # on a track, counted in its lines
    at: Point  # just past it
    kind: str
    height_cells: float  # above the feet

    def as_listed(self, battle: Battle) -> dict[str, Any]:
        height_ft = plain(self.height_cells * battle.scene.cell_ft)
        return {"cell": battle.grid.cell_at(self.at), "kind": self.kind, "height": height_ft}


class Climbs(NamedTuple):
    """What a track gets over."""

    vaults: tuple[TrackVault, ...] = ()
    places: Floats = np.empty(0)  # where each toll is paid
    tolls_in: Floats = np.empty(0)


class VaultedWalls(NamedTuple):
    """What a figure vaults or flies over. An obstacle's outline is crossed twice, and each time costs half."""

    walls: TollWalls
    kinds: list[str]
    is_outline: Bools
    rises: Floats  # by `[wall, side]`, in cells above its feet; 0 from a side that it does not stop

    def on(self, track: Floats) -> Climbs:
        line, wall, side, share = self.walls.met(track[:-1], track[1:])
        places, rises, is_outline = line + share, self.rises[wall, side], self.is_outline[wall]
        is_coming_down = is_outline & (np.cumsum(is_outline) % 2 == 0)
        vaults = tuple(
            TrackVault(
                places[one], point_on(track, places[one], BESIDE_CELLS), self.kinds[wall[one]], float(rises[one])
            )
            for one in np.flatnonzero((rises > 0) & ~is_coming_down)
        )
        return Climbs(vaults, places, self.walls.tolls_in[wall, side])


def point_on(track: Floats, place: float, further_cells: float) -> Point:
    gone = np.cumsum([0, *norm(np.diff(track, axis=0))])
    there = np.interp(place, range(len(track)), gone) + further_cells
    x, y = (float(np.interp(there, gone, axis)) for axis in track.T)
    return x, y


def hurdles_for(battle: Battle, creature: Creature, cell_in: float) -> VaultedWalls | None:
    walking, vaulting, settings = battle.layout_for(creature), battle.vaulting_layout(creature), creature.settings
    if walking is vaulting:
        return None
    up, price = (settings.flying_up, GroundCost()) if settings.flies else (1, settings.vault_cost)
    return walking.kept(_hurdles, vaulting, creature.stance, up, price, battle.scene.cell_ft, cell_in)


def _hurdles(
    walking: Layout, vaulting: Layout, stance: Stance, up: float, price: GroundCost, cell_ft: float, cell_in: float
) -> VaultedWalls | None:
    """What `walking` has and `vaulting` lacks. A cell upwards costs `up` cells."""
    solid = {wall[:2] for wall in vaulting.movement.walls if not wall.one_way}
    if not (topped := [wall for wall in walking.movement.walls if wall.top is not None and wall[:2] not in solid]):
        return None
    uprights = Uprights(topped, walking.grid, walking.ground.heights)
    is_outline = np.array([wall.object for wall in uprights.walls], dtype=bool)
    grounds = np.where(is_outline[:, None], uprights.grounds.min(axis=1, keepdims=True), uprights.grounds)
    heights = np.clip(uprights.spans[:, 1:] - stance.feet_on(grounds), 0, DEAREST_IN)
    rises = heights * _sides_stopped(uprights.walls)
    cells = ((heights * up + heights[:, ::-1]) * price.times + price.plus) * (rises > 0) / (1 + is_outline[:, None])
    walls = TollWalls(segments_of(uprights.walls), cells * cell_in, walking.rim)
    return VaultedWalls(walls, uprights.kinds(cell_ft), is_outline, rises)


class Doors(NamedTuple):
    walls: TollWalls  # at 1 from each side that they stop
    drawn: list[Wall]  # for each wall. A string hugs the jamb, so it may cross a hairline bridge beside the door


def doors_between(shut: Layout, opened: Layout, bridges: tuple[Wall, ...]) -> Doors | None:
    """Those that stop a figure in the first and are open in the second."""
    still_shut = {wall[:2] for wall in opened.movement.walls if wall.is_door}
    doors = [wall for wall in (*shut.drawn, *shut.bridges) if wall.is_door and wall.stops_movement_when_shut]
    doors = [door for door in doors if not door.open and door.a != door.b and door[:2] not in still_shut]
    bridged = {bridge[:2] for bridge in bridges}
    if not (drawn := Barriers(door for door in doors if door[:2] not in bridged)).walls:
        return None
    segments = segments_of(doors)
    nearest = np.asarray(drawn.tree.nearest(shapely.points((segments[:, :2] + segments[:, 2:]) / 2))).tolist()
    named = [drawn.walls[one] if door[:2] in bridged else door for door, one in zip(doors, nearest, strict=True)]
    return Doors(TollWalls(segments, _sides_stopped(doors), shut.rim), named)


def _sides_stopped(walls: Sequence[Wall]) -> Floats:
    """By `[wall, side]`, 1 where it stops one who comes from there."""
    return np.array([(wall.one_way != "right", wall.one_way != "left") for wall in walls], dtype=float).reshape(-1, 2)
