"""One area on one map: what each placing of it covers and catches, and which placing is best."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from converter.engine.areas.asked import CUBE
from converter.engine.areas.shapes import SLACK_CELLS, Template
from converter.engine.areas.walls import Anchors, NearbyWalls, walls_at_height
from converter.engine.battle import Battle, Creature
from converter.engine.game import Game
from converter.engine.sight.floors import has_line_to
from converter.geometry import Bools, Floats, Ints, cross, dot, headings_of, norm, vectors_of
from converter.geometry.barriers import Barriers
from converter.model.cells import Box, grown
from converter.raster.ground import NUDGE

_DIGITS = 6  # of an origin or a heading, so that the answer's own numbers lay the same area again
_DRAWN_TO_CELLS = 0.002
_RIM_POINTS = 12  # of a base, for when a wall hides its middle
_MOST_ORIGINS_A_SIDE = 52  # that are tried; for a larger burst they are thinned
_FINEST_STEP_CELLS = 0.25  # between the origins that are tried where there is no grid
_HEADING_STEP_CELLS = 0.1  # at the far end, between the headings that are tried


class Placings(NamedTuple):
    origins: Anchors
    headings: Floats

    def subset(self, chosen: Bools | Ints) -> "Placings":
        return Placings(self.origins.subset(chosen), self.headings[chosen])


class _Marks(NamedTuple):
    """The points by which cells or creatures are caught."""

    centres: Floats  # that the shape must hold
    points: Floats  # that a line must get to
    radii: Floats  # of a base round the centre, which the shape need only touch
    owners: Ints

    def subset(self, chosen: Bools | Ints) -> "_Marks":
        return _Marks(self.centres[chosen], self.points[chosen], self.radii[chosen], self.owners[chosen])


class AreaOfEffect:
    """Its origin lies within `leeway_cells` of `around`. It is at the height of its target, or else on the ground.

    It lies on this game's floor. A caster on another needs a line of sight to it.
    """

    def __init__(
        self,
        game: Game,
        template: Template,
        spreads: bool,
        ends: tuple[Creature | None, Creature | None],
        around: Floats,
        leeway_cells: float,
    ) -> None:
        battle = self._battle = game.battle
        self._grid, self._template, self._spreads = battle.grid, template, spreads
        self._caster, self._target = ends
        self._game, self._comes_from_elsewhere = game, bool(template.is_aimed and self._caster and self._caster.visits)
        self.counts_height = (battle.has_heights or self._comes_from_elsewhere) and game.counts_height
        source = self._caster if template.is_aimed and self._caster else self._target
        ground = battle.layout.ground.elevation.flat[_nearest_cell(battle, around)]
        # The lowest and highest cell of height that it starts from.
        self._level = (source.elevation, source.elevation + source.cells_high - 1) if source else (ground, ground)
        self._head = max((one.head for one in (source, self._target) if one), default=ground + battle.walking.height)
        if self._comes_from_elsewhere:  # and so gets to what its caster sees
            self._all_walls = Barriers(())
        elif battle.has_heights:
            self._all_walls = battle.layout.kept(walls_at_height, float(self._head), game.counts_height)
        else:
            self._all_walls = battle.layout.for_mover(flies=True).movement
        # A base is caught by its rim, while the way round is measured to its middle.
        widest = max(one.token.size for one in battle.creatures) / 2 if template.is_by_touch else 0
        self._box = grown(Box(*around, *around), leeway_cells + template.radius_cells + widest + 1)
        reach = template.reach_cells + widest + template.is_counted
        self._walls = NearbyWalls(self._all_walls, self._box, battle.layout.rim, template.lengths, reach)

    # Placings

    def placed(self, origin: Floats, heading: float, near: Floats) -> Placings:
        """On a wall, the origin is on the side of `near`."""
        return Placings(self._walls.stepped_off(origin[None], near), np.array([heading]))

    def aimed(self, caster: Creature, headings: Floats) -> Placings:
        """Each starts where a line from the caster's middle leaves its space."""
        headings, middle = np.round(headings, _DIGITS) % 360, middle_of(self._template, caster)
        forward = vectors_of(headings)
        if self._template.is_by_touch:
            lengths = 1 / norm(forward / np.divide(caster.token.sides, 2))
        else:
            corners = self._grid.corners(self._grid.index_of(caster.cell), caster.form) - middle
            corners = corners[np.argsort(headings_of(corners))]
            following = np.roll(corners, -1, axis=0)
            lengths = 1 / (cross(forward[:, None], following - corners) / cross(corners, following)).max(axis=1)
        origins = np.round(middle + forward * lengths[:, None], _DIGITS)
        # A wall that runs through the caster's own space stops it too.
        standing = self._standing_point(caster)
        at, clear = self._walls.stepped_off(origins, standing)
        is_beyond = self._all_walls.blocks_unless_grazed(np.broadcast_to(standing, clear.shape), clear)
        return Placings(Anchors(at, np.where(is_beyond[:, None], standing, clear)), headings)

    def best(self, target: Creature) -> Placings:
        """Of those that catch the target: the most foes, the fewest friends, the fewest others, the most direct.

        Where the caster has a clear line to some of their origins, it is one of those.
        """
        caster, middle = self._caster, middle_of(self._template, target)
        if self._template.is_aimed and caster:
            tried = self.aimed(caster, self._headings_to_try(caster, middle))
        else:
            origins = self._walls.stepped_off(self._origins_to_try(target), self._standing_point(target))
            tried = Placings(origins, np.zeros(len(origins.at)))
        its_own = self._creatures.subset(self._creatures.owners == target.index)
        hits = np.flatnonzero(self._covers(tried, its_own, True).any(axis=1))
        if not len(hits):  # it falls short, or is too small to reach the target's middle from a corner
            straight_at = tried.subset(np.arange(1))
            return straight_at if self._template.is_aimed else self.placed(middle, 0, self._standing_point(target))
        tried = tried.subset(hits)
        if (is_in_line := self.is_in_line(tried)).any():
            tried = tried.subset(is_in_line)
        caught, (foes, friends) = self.catches(tried), foes_and_friends(self._battle, caster, target)
        own = caught[:, caster.index] if caster else np.zeros(len(caught))
        # Where nobody has a side, there is no telling a bystander from a foe.
        bystanders = caught.sum(axis=1) * foes.any()
        ranks = bystanders, own, (caught & friends).sum(axis=1), -(caught & foes).sum(axis=1)
        return tried.subset(np.lexsort(ranks)[:1])

    def _headings_to_try(self, caster: Creature, aim: Floats) -> Floats:
        """The most direct first."""
        middle = middle_of(self._template, caster)
        direct = float(headings_of(aim - middle))
        per_degree = math.ceil(math.radians(self._template.size_cells) / _HEADING_STEP_CELLS)
        all_round = np.arange(360 * per_degree) / per_degree
        headings = np.concatenate([[direct], headings_of(self._creatures.centres - middle), all_round])
        return headings[np.argsort(np.abs((headings - direct + 180) % 360 - 180), kind="stable")]

    def _origins_to_try(self, target: Creature) -> Floats:
        """The nearest to the target first. On a grid they are corners, or centres for a cube of an odd size."""
        grid, template, middle = self._grid, self._template, middle_of(self._template, target)
        radius = (template.reach_cells if template.shape == CUBE else template.size_cells) + target.size / 2
        if template.is_by_touch:
            count = min(math.ceil(radius / _FINEST_STEP_CELLS), _MOST_ORIGINS_A_SIDE // 2)
            steps = np.linspace(-radius, radius, 2 * count + 1)
            points = middle + np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
        else:
            block = grid.cells_in(grid.window(grown(Box(*middle, *middle), radius)))
            stride = math.ceil(max(block.shape) / _MOST_ORIGINS_A_SIDE)
            cells = np.concatenate([block[::stride, ::stride].ravel(), self._battle.cells_of(target)])
            is_odd_cube = template.shape == CUBE and round(template.size_cells) % 2 == 1
            points = grid.centres(cells) if is_odd_cube else grid.corners(cells).reshape(-1, 2)
        points, rim = np.round(points.astype(float), _DIGITS), grown(self._battle.layout.rim, SLACK_CELLS)
        points = np.unique(points[((points >= rim[:2]) & (points <= rim[2:])).all(axis=1)] @ (1j, 1))
        points = np.stack([points.imag, points.real], axis=-1)
        return np.asarray(points[np.argsort(np.round(norm(points - middle), 4), kind="stable")])

    # What they cover

    def catches(self, placings: Placings, with_heights: bool = True) -> Bools:
        """By `[placing, creature]`. Nobody is in their own cone or line."""
        marks = self._creatures.subset(self._battle.counting[self._creatures.owners])
        placing, mark = np.nonzero(self._covers(placings, marks, with_heights))
        caught = np.zeros((len(placings.headings), len(self._battle.creatures)), dtype=bool)
        caught[placing, marks.owners[mark]] = True
        if self._template.is_aimed and self._caster:
            caught[:, self._caster.index] = False
        return caught

    def cells(self, placing: Placings) -> Ints:
        """Those that one placing covers."""
        grid = self._grid
        cells = grid.cells_in(grid.window(self._box)).ravel()
        cells = cells[grid.on_map.flat[cells]]
        if self._comes_from_elsewhere:
            cells = cells[self._caster_sees(self._game.sight.cell_heads[cells])]
        marks = _Marks(grid.centres(cells), self._battle.layout.points[cells], np.zeros(len(cells)), cells)
        return marks.subset(self._covers(placing, marks, False)[0]).owners

    def ground(self, placing: Placings, cells: Ints) -> BaseGeometry:
        """The true shape of one placing as walls cut it. What it gets to only round corners is in whole cells."""
        reached = self._walls.in_view(placing.origins.clear[0], self._template.radius_cells)
        if self._comes_from_elsewhere:
            reached = self._grid.shape_of(self._grid.cells_of(cells))
        elif self._spreads and len(cells):
            reached |= self._grid.shape_of(self._grid.cells_of(cells))
            # A wall may run through one of those cells.
            parts = shapely.get_parts(reached - self._walls.solid_in(reached))
            held = shapely.multipoints(np.vstack([placing.origins.clear, self._battle.layout.points[cells]]))
            reached = shapely.MultiPolygon(list(parts[shapely.intersects(parts, held)]))
        whole = shapely.Polygon(placing.origins.at[0] + self._template.extent(placing.headings[0]))
        return (whole & reached & shapely.box(*self._battle.layout.rim)).simplify(_DRAWN_TO_CELLS)

    def is_in_line(self, placings: Placings) -> Bools:
        """Whether the caster, if there is one, has a clear line to each origin from some part of its space."""
        ends, caster = placings.origins.clear, self._caster
        is_clear = np.full(len(ends), caster is None or self._template.is_aimed)
        if caster is None or is_clear.all():
            return is_clear
        if caster.visits:
            return self._caster_sees(np.insert(ends, 2, self._head, axis=1))
        standing = self._standing_point(caster)
        corners = self._grid.corners(self._grid.index_of(caster.cell), caster.form)
        eyes = np.vstack([standing, standing + (corners - standing) * 0.98])
        for eye in eyes[~self._all_walls.blocks_unless_grazed(np.broadcast_to(standing, eyes.shape), eyes)]:
            hidden = np.flatnonzero(~is_clear)
            is_clear[hidden] = ~self._all_walls.blocks_unless_grazed(
                np.broadcast_to(eye, (len(hidden), 2)), ends[hidden]
            )
        return is_clear

    def _caster_sees(self, heads: Floats) -> Bools:
        """From its own floor."""
        assert self._caster
        return has_line_to(self._game, self._caster, heads)

    def _covers(self, placings: Placings, marks: _Marks, with_heights: bool) -> Bools:
        """By `[placing, mark]`."""
        template, offsets = self._template, marks.centres - placings.origins.at[:, None]
        inside = template.holds(offsets, placings.headings[:, None], marks.radii)
        detours = self._walls.detours(placings.origins, marks.points, inside, self._spreads)
        covers = np.isfinite(detours)
        detours[~covers] = 0
        if template.is_counted:  # to the nearest whole cell
            detours = np.ceil(detours - 0.5 - 1e-3)
        distances = template.distances(offsets) + detours
        is_farther = detours > 0
        if with_heights and self.counts_height:
            gaps = self._height_gaps(marks.owners, 0)
            distances, is_farther = template.slant(distances, np.abs(gaps)), is_farther | (gaps != 0)
            if template.is_aimed:
                covers &= self._is_near_the_axis(placings, offsets, marks.owners)
        return np.asarray(covers & (~is_farther | (distances <= template.reach_cells + marks.radii + SLACK_CELLS)))

    def _height_gaps(self, creatures: Ints, rise: Floats | float) -> Floats:
        """How many cells each is above the area's level, or below it, once that has risen so far."""
        feet = self._battle.elevations[creatures]
        heads = feet + np.array([one.cells_high - 1 for one in self._battle.creatures])[creatures]
        lowest, highest = self._level
        return np.asarray(np.maximum(feet - highest - rise, 0) + np.minimum(heads - lowest - rise, 0), dtype=float)

    def _is_near_the_axis(self, placings: Placings, offsets: Floats, creatures: Ints) -> Bools:
        """A cone or a line tilts towards its target, and is as high as it is wide."""
        ahead, slopes = dot(offsets, vectors_of(placings.headings)[:, None]), np.zeros(1)
        if self._target:
            runs = np.maximum(norm(middle_of(self._template, self._target) - placings.origins.at), 0.5)
            slopes = self._height_gaps(np.array([self._target.index]), 0) / runs
        apart = np.abs(self._height_gaps(creatures, ahead * slopes[:, None])) / np.hypot(1, slopes[:, None])
        half_widths = self._template.half_widths(ahead * np.hypot(1, slopes[:, None]))
        return np.asarray(apart <= np.maximum(half_widths, 0.5) + SLACK_CELLS)

    # Creatures

    def _standing_point(self, creature: Creature) -> Floats:
        return np.add(creature.token.at, NUDGE) if self._template.is_by_touch else self._battle.centre_of(creature)

    @cached_property
    def _creatures(self) -> _Marks:
        """Those that are near enough to matter."""
        battle = self._battle
        if self._template.is_by_touch:
            marks = self._bases()
        else:
            cells, owners = battle.occupied
            marks = _Marks(self._grid.centres(cells), battle.layout.points[cells], np.zeros(len(cells)), owners)
        is_near = ((marks.centres >= self._box[:2]) & (marks.centres <= self._box[2:])).all(axis=1)
        marks = marks.subset(np.flatnonzero(is_near & battle.is_here[marks.owners]))
        if self._comes_from_elsewhere:
            marks = marks.subset(self._caster_sees(self._game.sight.heads[marks.owners]))
        if not self._template.is_by_touch:
            return marks
        # A base may overlap a wall, but the figure is on one side of it.
        middles = np.array([one.token.at for one in battle.creatures])[marks.owners] + NUDGE
        return marks.subset((marks.radii > 0) | ~self._all_walls.separates(middles, marks.points))

    def _bases(self) -> _Marks:
        """Each base's widest disc, and points round its rim. A place has no base."""
        creatures = self._battle.creatures
        middles = np.array([one.token.at for one in creatures], dtype=float)
        halves = np.array([np.multiply(one.token.sides, 0 if one.synthetic else 0.5) for one in creatures])
        spokes = np.vstack([(0, 0), vectors_of(np.arange(_RIM_POINTS) * 360 / _RIM_POINTS)])
        centres = (middles[:, None] + spokes * halves[:, None]).reshape(-1, 2)
        radii = np.outer(np.maximum(halves.min(axis=1), SLACK_CELLS), np.arange(len(spokes)) == 0).ravel()
        return _Marks(centres, centres + NUDGE, radii, np.repeat(np.arange(len(creatures)), len(spokes)))


def foes_and_friends(battle: Battle, viewer: Creature | None, target: Creature | None) -> tuple[Bools, Bools]:
    """The viewer's foes, and its friends with itself. For one that has no side, the target's side are the foes."""
    sides = np.array([one.token.side for one in battle.creatures])
    own, aimed_at = (one.token.side if one else "neutral" for one in (viewer, target))
    friends = (sides == own) & (own != "neutral")
    if viewer:
        friends[viewer.index] = True
    if viewer and own != "neutral":
        return battle.enemies_of(viewer), friends
    return (sides == aimed_at) & (aimed_at != "neutral"), friends


def middle_of(template: Template, creature: Creature) -> Floats:
    """Of its base where bases count, and else of its cells."""
    middle = creature.token.at if template.is_by_touch else template.grid.centre(creature.cell, creature.form)
    return np.array(middle, dtype=float)


def _nearest_cell(battle: Battle, point: Floats) -> int:
    grid = battle.grid
    column, row = np.clip(grid.positions_at(point), 0, (grid.columns - 1, grid.rows - 1)).tolist()
    return grid.index_of((column, row))
