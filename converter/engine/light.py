"""How bright each cell is. Light goes straight from a source to a cell's centre, at the height of a head."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import compress
from typing import NamedTuple

import numpy as np
import shapely

from converter import limits
from converter.engine.battle import Battle, Creature
from converter.engine.freeform import degrees_between, heading_from
from converter.engine.sight.points import cell_spots
from converter.engine.sight.storeys import Shaft, WallsOf, open_shafts
from converter.engine.sight.walls import SightWalls, endless_walls
from converter.geometry import Bools, Bytes, Floats, Ints, headings_of, norm
from converter.geometry.barriers import Barriers
from converter.geometry.polygons import filled
from converter.geometry.rays import Rays, cast, comes_between, in_wedges, shares_at
from converter.model.board import BRIGHT, DARK, DIM
from converter.model.cells import Box, grown
from converter.model.grid import Grid
from converter.model.lighting import BRIGHTNESSES, Light, Lighting
from converter.model.scene import Wall
from converter.raster.ground import NUDGE
from converter.raster.heights import walker
from converter.raster.layout import Layout

# The lowest level wins, so a source of darkness has one below the brightest.
_DARKENED = -1

_SLACK_CELLS, _SLACK_DEGREES = 1e-6, 1e-4
_RAYS_AT_ONCE, _WALL_PAIRS_AT_ONCE = 200_000, 5_000_000
_CELLS_OF_A_LONE_LAMP = 2_500  # the lines of one that reaches so many would each meet many walls


class _Lamps(NamedTuple):
    """Lights that shine, as arrays."""

    at: Floats
    height: Floats
    bright: Floats
    radius: Floats
    angle: Floats
    heading: Floats
    shadows: Bools
    darkens: Bools

    @classmethod
    def of(cls, lights: Sequence[Light], heights: Floats) -> "_Lamps":
        rows = [(*one.at, one.bright, one.radius, one.angle, heading_from(one.facing)) for one in lights]
        x, y, bright, radius, angle, heading = np.array(rows, dtype=float).reshape(-1, 6).T
        shadows, darkens = np.array([(one.shadows, one.darkens) for one in lights], dtype=bool).reshape(-1, 2).T
        return cls(np.column_stack([x, y]), heights, bright, radius, angle, heading, shadows, darkens)

    @property
    def places(self) -> Floats:
        return np.column_stack([self.at, self.height])

    def subset(self, chosen: Ints | Bools) -> "_Lamps":
        return _Lamps(*(column[chosen] for column in self))  # type: ignore[arg-type]

    def levels(self, lamp: Ints, points: Floats, rises: Floats | float = 0) -> Ints:
        """What each of these would make of the matching point, were nothing in between. DARK is no change."""
        offsets = points - self.at[lamp]
        across = norm(offsets)
        distance = np.hypot(across, rises) - _SLACK_CELLS
        reaches = distance <= self.radius[lamp]
        cone = np.flatnonzero((self.angle < 360)[lamp] & reaches & (across > _SLACK_CELLS))
        aside = degrees_between(self.heading[lamp[cone]], headings_of(offsets[cone]))
        reaches[cone] = aside <= self.angle[lamp[cone]] / 2 + _SLACK_DEGREES
        is_bright = (distance <= self.bright[lamp]) & (self.bright[lamp] > 0)
        return np.select([~reaches, self.darkens[lamp], is_bright], [DARK, _DARKENED, BRIGHT], DIM)


class _LightPath(NamedTuple):
    """From the floor that some lamps are on to the one that they light."""

    shaft: Shaft
    walls_of: WallsOf

    def within_reach(self, lamps: _Lamps) -> _Lamps:
        """Those that shine as far as its last opening."""
        last = max(self.shaft.openings, key=lambda one: abs(one.level - self.shaft.storeys[0].level))
        rises = last.level - self.shaft.storeys[0].holding(lamps.places)[:, 2]
        return lamps.subset(np.hypot(shapely.distance(last.air, shapely.points(lamps.at)), rises) <= lamps.radius)


def _stopping_light(layout: Layout, light_walls: tuple[Wall, ...]) -> Barriers:
    if not (light_walls or layout.raster.barriers.where(lambda wall: wall.light).any()):
        return layout.sight
    found = (wall.as_light_finds_it for wall in (*layout.walls, *light_walls) if not wall.open)
    return Barriers(wall for wall in found if wall.sight_when_shut != "passes" and wall.a != wall.b)


class _Surroundings:
    """The cells that light falls on, and the walls that stop it."""

    def __init__(self, layout: Layout, light_walls: tuple[Wall, ...], cell_ft: float, with_heights: bool) -> None:
        stopping = _stopping_light(layout, light_walls)
        self.grid, self._ground, self._head = layout.grid, layout.ground.elevation, walker(cell_ft).height
        if with_heights:
            self.walls = SightWalls.standing(stopping.walls, self.grid, self._ground, cell_ft)
        else:
            self.walls = layout.kept(endless_walls) if stopping is layout.sight else SightWalls(stopping)
        self.spots = cell_spots(layout, self.walls)

    def heads_on(self, cells: Ints) -> Floats:
        return np.asarray(self._ground.flat[cells] + self._head, dtype=float)

    def lamps_of(self, lights: Sequence[Light]) -> _Lamps:
        """Of lights that nobody carries."""
        grid = self.grid
        places = grid.positions_at(np.reshape([light.at for light in lights], (-1, 2)))
        column, row = np.clip(places, 0, (grid.columns - 1, grid.rows - 1)).T
        return _Lamps.of(lights, self.heads_on(row * grid.columns + column))

    def shone_on(self, levels: Ints, lamps: _Lamps, path: _LightPath | None = None) -> Ints:
        """A flat map of levels, with these lamps alight as well. They are on this floor, unless they have a `path`."""
        levels = levels.copy()
        lamps = path.within_reach(lamps) if path else lamps
        most_lamps = _WALL_PAIRS_AT_ONCE // (len(self.walls.spans) + 1) + 1
        for chosen, lamp, cell in _cells_in_reach(lamps, self.grid, most_lamps):
            np.minimum.at(levels, cell, self.levels(lamps.subset(chosen), lamp, cell, levels[cell], path))
        return levels

    def levels(self, lamps: _Lamps, lamp: Ints, cell: Ints, so_far: Ints, path: _LightPath | None) -> Ints:
        """For pairs of a lamp and a cell. No line is traced that could not better the level `so_far`."""
        if path:
            return self._levels_from_another_floor(lamps, lamp, cell, so_far, path)
        levels = np.minimum(lamps.levels(lamp, self.grid.centres(cell)), so_far).astype(so_far.dtype)
        traced = np.flatnonzero((levels < so_far) & lamps.shadows[lamp])
        shaded = traced[self._are_stopped(lamps, lamp[traced], cell[traced])]
        levels[shaded] = so_far[shaded]
        return levels

    def _levels_from_another_floor(self, lamps: _Lamps, lamp: Ints, cell: Ints, so_far: Ints, path: _LightPath) -> Ints:
        heads = np.column_stack([self.spots[cell], self.heads_on(cell)])
        lines = path.shaft.lines(lamps.places, heads, lamp)._replace(are_light=True)
        levels = lamps.levels(lamp, self.grid.centres(cell), lines.tips[:, 2] - lines.hubs[lamp, 2])
        is_lit, ignores_walls = levels < so_far, ~lamps.shadows[lamp]
        traced, untraced = np.flatnonzero(is_lit & ~ignores_walls), np.flatnonzero(is_lit & ignores_walls)
        is_lit[traced], is_lit[untraced] = path.shaft.are_open(lines.subset(traced), path.walls_of), False
        is_lit[untraced[path.shaft.through_the_air(lines.subset(untraced), path.walls_of)]] = True
        return np.where(is_lit, levels, so_far).astype(so_far.dtype)

    def _are_stopped(self, lamps: _Lamps, lamp: Ints, cell: Ints) -> Bools:
        walls, rays = self.walls, Rays.between(lamps.at, lamp, self.spots[cell])

        def lets_by(ray: Ints, wall: Ints) -> Bools:
            at, (a, b) = lamps.at[lamp[ray]], np.hsplit(walls.all.segments[wall], 2)
            passes: Bools = walls.hold_lamps(wall, at) | ~walls.are_opaque(wall, at)
            if walls.all.spans is not None:
                shares = shares_at(self.spots[cell[ray]] - at, a - at, b - at)
                passes |= ~comes_between(lamps.height[lamp[ray]], self.heads_on(cell[ray]), shares, walls.spans[wall])
            return passes

        if len(lamps.at) == 1:  # which may reach so far that its walls are best taken from near to far
            return np.asarray(cast(rays, walls.all, exempt=lets_by) >= 0)
        reach = lamps.radius[:, None] + 1  # a cell may stand off its centre
        near = walls.barriers.tree.query(shapely.box(*(lamps.at - reach).T, *(lamps.at + reach).T))
        return np.asarray(cast(rays, walls.all, exempt=lets_by, suspects=in_wedges(rays, walls.all, *near)) >= 0)


class Illumination:
    """The light of one floor. What the fixed lights give is kept with the layout, so a torch is cheap to move."""

    def __init__(self, battle: Battle, battles: Mapping[str, Battle], shafts: Mapping[str, Shaft]) -> None:
        """`shafts` lead to those of the other `battles` whose light may get here."""
        scene, self._battle, self._battles = battle.scene, battle, battles
        self._around = _surroundings_of(battle)
        self._paths = {
            floor: _LightPath(shaft.reversed(), partial(_walls_on, battles)) for floor, shaft in shafts.items()
        }
        self._fixed = battle.layout.kept(_fixed_levels, self._around, scene.lighting, scene.shining_lights)
        own = set(scene.lights) if shafts else ()  # a source may put one lamp on several floors
        for floor in shafts:
            if lights := [one for one in battles[floor].scene.shining_lights if one not in own]:
                self._fixed = self._with_lights_of(floor, lights)
        self.map = _brightness(self._with_torches()).reshape(battle.grid.shape)

    @cached_property
    def on_creatures(self) -> Bytes:
        """The brightest on the cells of each that is on this floor."""
        (cells, owners), brightest = self._battle.occupied, np.full(len(self._battle.creatures), DARK, dtype=np.uint8)
        np.minimum.at(brightest, owners, self.map.flat[cells])
        return brightest

    def on_target_from(self, there: Battle, viewer: Creature, positions: Ints, target: Creature) -> Bytes:
        """The light on a target, were the viewer at each position `there`, with its own light turned that way."""
        light, floor = viewer.token.carried_light, there.scene.floor
        if not (light and there.scene.lighting.turns_on(light) and floor in (self._battle.scene.floor, *self._paths)):
            return np.full(len(positions), self.on_creatures[target.index])
        cells, count = self._battle.cells_of(target), len(positions)
        moved = _Lamps.of([light], np.zeros(1)).subset(np.zeros(count, dtype=np.int64))
        moved = moved._replace(
            at=there.grid.centres(positions, viewer.form)
            if viewer.size > 1
            else _surroundings_of(there).spots[positions],
            height=np.add(there.elevations_at(viewer, positions), there.stature_of(viewer), dtype=float),
            angle=np.full(count, 360.0),
        )
        lamp, cell = np.repeat(np.arange(count), len(cells)), np.tile(cells, count)
        others = self._with_torches(but=viewer.token.id)
        levels = self._around.levels(moved, lamp, cell, others[cell], self._paths.get(floor))
        return np.asarray(_brightness(levels).reshape(-1, len(cells)).min(axis=1))

    def _with_lights_of(self, floor: str, lights: Sequence[Light]) -> Ints:
        """The fixed levels with another floor's lights too. The last answer is kept for as long as only tokens move."""
        path, last = self._paths[floor], self._battle.layout.kept(_light_by_floor)
        storeys = [(one.level, one.span, _surroundings_of(self._battles[one.floor])) for one in path.shaft.storeys]
        rests_on = self._fixed.tobytes(), lights, storeys
        if floor not in last or last[floor][0] != rests_on:
            lamps = _surroundings_of(self._battles[floor]).lamps_of(lights)
            last[floor] = rests_on, self._around.shone_on(self._fixed, lamps, path)
        return last[floor][1]

    def _with_torches(self, but: str | None = None) -> Ints:
        levels = self._fixed
        for battle in (self._battle, *map(self._battles.__getitem__, self._paths)):
            if bearers := [one for one in _bearers(battle) if one.token.id != but]:
                levels = self._around.shone_on(levels, _torches(battle, bearers), self._paths.get(battle.scene.floor))
        return levels


def illumination_of(battle: Battle, battles: Collection[Battle] = ()) -> Illumination | None:
    """None where all is bright, which in plain daylight costs nothing to find. `battles` are those of all floors."""
    by_name = {one.scene.floor: one for one in battles}
    shafts = open_shafts(battle, battles)
    if battle.scene.lighting.is_daylit and not any(map(_has_darkness, (battle, *map(by_name.__getitem__, shafts)))):
        return None
    illumination = Illumination(battle, by_name, shafts)
    return illumination if (illumination.map != BRIGHT)[battle.grid.on_map].any() else None


def _has_darkness(battle: Battle) -> bool:
    carried = filter(None, (one.token.light for one in _bearers(battle)))
    return any(light.darkens for light in (*battle.scene.shining_lights, *carried))


def _bearers(battle: Battle) -> list[Creature]:
    """Those on its floor whose lights shine."""
    own = compress(battle.creatures, battle.is_here.tolist())
    return [one for one in own if (light := one.token.carried_light) and battle.scene.lighting.turns_on(light)]


def _torches(battle: Battle, bearers: Sequence[Creature]) -> _Lamps:
    """One that stands astride a wall holds its light on the side where it was put."""
    lights = list(filter(None, (one.token.carried_light for one in bearers)))
    lamps = _Lamps.of(lights, np.array([one.feet + battle.stature_of(one) for one in bearers]))
    stands = np.array(list(map(battle.centre_of, bearers)))
    is_astride = _surroundings_of(battle).walls.barriers.separates(lamps.at, stands)
    return lamps._replace(at=np.where(is_astride[:, None], stands, lamps.at))


def _surroundings_of(battle: Battle) -> _Surroundings:
    return battle.layout.kept(_Surroundings, battle.scene.light_walls, battle.scene.cell_ft, battle.has_heights)


def _light_by_floor(_: Layout) -> dict[str, tuple[object, Ints]]:
    """Each map of levels comes after what it rests on."""
    return {}


def _walls_on(battles: Mapping[str, Battle], floor: str) -> SightWalls:
    return _surroundings_of(battles[floor]).walls


def _brightness(levels: Ints) -> Bytes:
    return np.where(levels == _DARKENED, DARK, levels).astype(np.uint8)


def _fixed_levels(layout: Layout, around: _Surroundings, lighting: Lighting, lights: tuple[Light, ...]) -> Ints:
    """Of the ambient light and the lights that nobody carries."""
    grid = layout.grid
    levels = np.full(grid.count, BRIGHTNESSES.index(lighting.ambient), dtype=np.int8)
    for region in lighting.regions:
        if not (shape := filled(region.points, region.holes)[0]).is_empty:
            shapely.prepare(shape)
            cells = grid.cells_in(grid.window(Box(*shape.bounds))).ravel()
            is_inside = shapely.contains_xy(shape, *(grid.centres(cells) + NUDGE).T)
            levels[cells[is_inside]] = BRIGHTNESSES.index(region.ambient)
    return around.shone_on(levels, around.lamps_of(lights))


def _cells_in_reach(lamps: _Lamps, grid: Grid, most_lamps: int) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Some lamps at a time, with the pairs of one of those and a cell that may be within its radius."""
    circles = zip(lamps.at.tolist(), lamps.radius.tolist(), strict=True)
    windows = [grid.window(grown(Box(*at, *at), radius)) for at, radius in circles]
    sizes = np.array([len(range(grid.rows)[rows]) * len(range(grid.columns)[columns]) for rows, columns in windows])
    limits.enforce(sizes.sum(), limits.LIT_CELLS, "cells within reach of its lights", "put some out, or shorten them")
    shares = np.cumsum(np.maximum(sizes / _RAYS_AT_ONCE, 1 / most_lamps))
    is_alone = sizes >= _CELLS_OF_A_LONE_LAMP
    starts = np.flatnonzero((np.diff(shares.astype(int), prepend=0) > 0) | is_alone | np.roll(is_alone, 1))
    for chosen in filter(len, np.split(np.arange(len(sizes)), starts)):
        cells = np.concatenate([grid.cells_in(windows[lamp]).ravel() for lamp in chosen])
        yield chosen, np.repeat(np.arange(len(chosen)), sizes[chosen]), cells
