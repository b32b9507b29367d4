"""How bright each cell is. Light goes straight from a source to a cell's centre, at the height of a head."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from converter import limits
from converter.engine.battle import Battle, Creature
from converter.engine.freeform import degrees_between, heading_from
from converter.engine.sight.points import cell_spots
from converter.engine.sight.walls import SightWalls
from converter.geometry import Bools, Bytes, Floats, Ints, distance_to, headings_of, norm
from converter.geometry.barriers import Barriers
from converter.geometry.polygons import filled
from converter.geometry.rays import Rays, cast, comes_between, in_wedges, shares_at
from converter.model.board import BRIGHT, DARK, DIM
from converter.model.cells import Box, grown
from converter.model.grid import Grid
from converter.model.lighting import BRIGHTNESSES, Light, Lighting
from converter.model.scene import Wall
from converter.raster.ground import NUDGE
from converter.raster.layout import Layout

# The lowest level wins, so a source of darkness has one below the brightest.
_DARKENED = -1

_SLACK_CELLS, _SLACK_DEGREES = 1e-6, 1e-4
_ON_A_WALL_CELLS = 1e-6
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

    def subset(self, chosen: Ints | Bools) -> "_Lamps":
        return _Lamps(*(column[chosen] for column in self))  # type: ignore[arg-type]

    def levels(self, lamp: Ints, points: Floats) -> Ints:
        """What each of these would make of the matching point, were nothing in between. DARK is no change."""
        offsets = points - self.at[lamp]
        distance = norm(offsets) - _SLACK_CELLS
        reaches = distance <= self.radius[lamp]
        cone = np.flatnonzero((self.angle < 360)[lamp] & reaches & (distance > 0))
        aside = degrees_between(self.heading[lamp[cone]], headings_of(offsets[cone]))
        reaches[cone] = aside <= self.angle[lamp[cone]] / 2 + _SLACK_DEGREES
        is_bright = (distance <= self.bright[lamp]) & (self.bright[lamp] > 0)
        return np.select([~reaches, self.darkens[lamp], is_bright], [DARK, _DARKENED, BRIGHT], DIM)


class _Surroundings:
    """The cells that light falls on, and the walls that stop it."""

    def __init__(self, layout: Layout, light_walls: tuple[Wall, ...], cell_ft: float, head: float | None) -> None:
        """`head` is a person's height, or None where heights do not count."""
        found = (wall.as_light_finds_it for wall in (*layout.walls, *light_walls) if not wall.open)
        stopping = [wall for wall in found if wall.sight_when_shut != "passes" and wall.a != wall.b]
        self.grid, self._ground, self._head = layout.grid, layout.ground.elevation, head or 0
        self.walls = (
            SightWalls.standing(stopping, self.grid, self._ground, cell_ft) if head else SightWalls(Barriers(stopping))
        )
        self.spots = cell_spots(layout, self.walls)

    def heads_on(self, cells: Ints) -> Floats:
        return np.asarray(self._ground.flat[cells] + self._head, dtype=float)

    def shone_on(self, levels: Ints, lamps: _Lamps) -> Ints:
        """A flat map of levels, with these lamps alight as well."""
        levels = levels.copy()
        most_lamps = _WALL_PAIRS_AT_ONCE // (len(self.walls.spans) + 1) + 1
        for chosen, lamp, cell in _cells_in_reach(lamps, self.grid, most_lamps):
            np.minimum.at(levels, cell, self.levels(lamps.subset(chosen), lamp, cell, levels[cell]))
        return levels

    def levels(self, lamps: _Lamps, lamp: Ints, cell: Ints, so_far: Ints) -> Ints:
        """For pairs of a lamp and a cell. No line is traced that could not better the level `so_far`."""
        levels = np.minimum(lamps.levels(lamp, self.grid.centres(cell)), so_far).astype(so_far.dtype)
        traced = np.flatnonzero((levels < so_far) & lamps.shadows[lamp])
        shaded = traced[self._are_stopped(lamps, lamp[traced], cell[traced])]
        levels[shaded] = so_far[shaded]
        return levels

    def _are_stopped(self, lamps: _Lamps, lamp: Ints, cell: Ints) -> Bools:
        walls, rays = self.walls, Rays.between(lamps.at, lamp, self.spots[cell])

        def lets_by(ray: Ints, wall: Ints) -> Bools:
            at, (a, b) = lamps.at[lamp[ray]], np.hsplit(walls.all.segments[wall], 2)
            # A light that was snapped on to a wall shines on both sides of it, as in Foundry.
            passes: Bools = (distance_to(at, a, b) < _ON_A_WALL_CELLS) | ~walls.are_opaque(wall, at)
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
    """The light of one battle. What the map's own lights give is kept with the layout, so a torch is cheap to move."""

    def __init__(self, battle: Battle, bearers: Sequence[Creature]) -> None:
        scene, layout, self._battle = battle.scene, battle.layout, battle
        head = battle.walking.height if battle.has_heights else None
        self._around = layout.kept(_Surroundings, scene.light_walls, scene.cell_ft, head)
        self._fixed = layout.kept(_fixed_levels, self._around, scene.lighting, scene.shining_lights)
        self._bearers = np.array([one.index for one in bearers], dtype=np.int64)
        self._carried = self._lamps_of(bearers)
        self.map = _brightness(self._around.shone_on(self._fixed, self._carried)).reshape(battle.grid.shape)

    @cached_property
    def on_creatures(self) -> Bytes:
        """The brightest on the cells of each."""
        (cells, owners), brightest = self._battle.occupied, np.full(len(self._battle.creatures), DARK, dtype=np.uint8)
        np.minimum.at(brightest, owners, self.map.flat[cells])
        return brightest

    def on_target_from(self, viewer: Creature, target: Creature, positions: Ints) -> Bytes:
        """The light on a target, were the viewer at each position, with any light that it carries turned that way."""
        if not (is_own := self._bearers == viewer.index).any():
            return np.full(len(positions), self.on_creatures[target.index])
        around, cells, count = self._around, self._battle.cells_of(target), len(positions)
        others = around.shone_on(self._fixed, self._carried.subset(~is_own))
        moved = self._carried.subset(np.repeat(np.flatnonzero(is_own), count))._replace(
            at=around.grid.centres(positions, viewer.form) if viewer.size > 1 else around.spots[positions],
            height=np.add(self._battle.elevations_at(viewer, positions), viewer.stance.height, dtype=float),
            angle=np.full(count, 360.0),
        )
        lamp, cell = np.repeat(np.arange(count), len(cells)), np.tile(cells, count)
        return np.asarray(
            _brightness(around.levels(moved, lamp, cell, others[cell])).reshape(-1, len(cells)).min(axis=1)
        )

    def _lamps_of(self, bearers: Sequence[Creature]) -> _Lamps:
        """One that stands astride a wall holds its light on the side where it was put."""
        lights = list(filter(None, (one.token.carried_light for one in bearers)))
        lamps = _Lamps.of(lights, np.array([one.head for one in bearers]))
        stands = np.reshape(list(map(self._battle.centre_of, bearers)), (-1, 2))
        is_astride = self._around.walls.barriers.parts(lamps.at, stands)
        return lamps._replace(at=np.where(is_astride[:, None], stands, lamps.at))


def illumination_of(battle: Battle) -> Illumination | None:
    """None where all is bright, which in plain daylight costs nothing to find."""
    lighting = battle.scene.lighting
    bearers = [one for one in battle.creatures if (light := one.token.carried_light) and lighting.turns_on(light)]
    lights = (*battle.scene.shining_lights, *filter(None, (one.token.light for one in bearers)))
    if lighting.is_daylit and not any(light.darkens for light in lights):
        return None
    illumination = Illumination(battle, bearers)
    return illumination if (illumination.map != BRIGHT)[battle.grid.on_map].any() else None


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
            levels[cells[shapely.contains_xy(shape, *(grid.centres(cells) + NUDGE).T)]] = BRIGHTNESSES.index(
                region.ambient
            )
    places = grid.positions_at(np.reshape([light.at for light in lights], (-1, 2)))
    column, row = np.clip(places, 0, (grid.columns - 1, grid.rows - 1)).T
    return around.shone_on(levels, _Lamps.of(lights, around.heads_on(row * grid.columns + column)))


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
