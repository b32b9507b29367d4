"""Sight by ruler: from a figure's head to another's head or, at eye level, to its shoulders and feet as well."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from converter.engine.battle import Battle, Creature
from converter.engine.freeform import degrees_between, heading_from
from converter.engine.sight import Sighting, View, seen_point
from converter.engine.sight.points import cell_points, cell_spots, off_walls, spots_at
from converter.engine.sight.screens import Bodies, Relief, Rulers, first_met, sealed_walls, stopping
from converter.engine.sight.traces import PASSES, SCREENED, WALLED, trace_of
from converter.engine.sight.walls import Obstruction
from converter.geometry import Bools, Bytes, Floats, Ints, headings_of, norm
from converter.model.board import CLEAR, COVER, SIGHT_NAMES, UNSEEN, Target, Trace
from converter.model.rules import Settings
from converter.model.units import SAME_HEIGHT_CELLS

_CELLS_AT_ONCE = 50_000
_EDGE_DEGREES = 1e-4
_SAME_SPOT_CELLS = 1e-6


class BodyPart(NamedTuple):
    """A spot on a figure."""

    up: float  # as a share of its height
    aside: float  # as a share of its base's radius, across the line of sight


HEAD = BodyPart(1, 0)
# The feet are a little off the ground, so that the ground they stand on does not hide them.
WHOLE_FIGURE = (HEAD, BodyPart(0.8, -0.3), BodyPart(0.8, 0.3), BodyPart(0.01, 0))


class Look(NamedTuple):
    """What is seen of one part of each of some figures."""

    aims: Floats
    seen: Bools
    wall: Ints  # one that hides it, or -1
    screened: tuple[Ints, Ints]  # pairs of a figure and a creature that hides this part of it


class RulerSight:
    """Sight for all the creatures of one battle."""

    def __init__(self, battle: Battle, usual_view: Mapping[str, Any]) -> None:
        """`usual_view` stands for whatever the rule file's `view` table leaves out."""
        self.battle, self.layout, self._usual_view = battle, battle.layout, usual_view
        self.relief, self.walls = battle.layout.kept(Relief), battle.layout.kept(sealed_walls, battle.scene.cell_ft)
        tokens = [creature.token for creature in battle.creatures]
        self.places = np.array([token.at for token in tokens], dtype=float)
        at = off_walls(self.layout, self.walls, self.places)
        raised = np.array([token.elevation for token in tokens], dtype=float)
        ground = self.relief.height_at(at)
        is_buried = (raised > 0) & (raised < ground) & battle.has_heights
        feet = np.where((raised == 0) | is_buried, ground, raised)
        heights = [
            one.token.height or one.token.usual_height(battle.scene.cell_ft, self._least_height_ft(one.settings))
            for one in battle.creatures
        ]
        self.bodies = Bodies(at, np.array([token.sides for token in tokens]) / 2, feet, feet + heights)
        self._blocking = battle.counting & [creature.settings.creatures_block for creature in battle.creatures]

    @cached_property
    def heads(self) -> Floats:
        return np.column_stack([self.bodies.at, self.bodies.head])

    @cached_property
    def cell_heads(self) -> Floats:
        return np.column_stack([self._cell_figures.at, self._cell_figures.head])

    def heads_at(self, creature: Creature, positions: Ints) -> Floats:
        spots = spots_at(self.layout, self.walls, positions, creature.form)
        own = self.bodies.subset(np.array([creature.index]))
        feet = own.feet if creature.token.elevation and not creature.visits else self.relief.height_at(spots)
        return np.column_stack([spots, np.broadcast_to(feet + own.head - own.feet, len(spots))])

    def in_view(self, viewer: Creature, points: Floats) -> Bools:
        """Whether each point is in the viewer's field of view, its edge included."""
        offsets = points - viewer.token.at
        degrees = degrees_between(heading_from(viewer.token.facing), headings_of(offsets))
        half_view = self._view_rule(viewer.settings, "degrees") / 2
        within: Bools = (degrees <= half_view + _EDGE_DEGREES) | (norm(offsets) < _SAME_SPOT_CELLS)
        return within

    def expect(self, viewers: Sequence[Creature]) -> None:
        """Each looks alone."""

    def view(self, viewer: Creature, with_map: bool) -> View:
        return View(self._map(viewer) if with_map else None, self._sightings(viewer))

    def traces(self, viewer: Creature, among: Ints) -> dict[int, Trace]:
        """By their indices, for those of some creatures that are in its field of view."""
        shown = among[self.in_view(viewer, self.places)[among]]
        looks, eye, traces = self._looks(viewer, self.bodies.subset(shown)), self.bodies.at[viewer.index], {}
        for figure, screens in enumerate(_screens_of(looks)):
            segments = np.array([[*eye, *look.aims[figure, :2]] for look in looks])
            wall, seen = np.array([(look.wall[figure], look.seen[figure]) for look in looks]).T
            walls = zip(segments[wall >= 0], self.walls.barriers.segments[wall[wall >= 0]], strict=True)
            outcome = np.where(seen, PASSES, np.where(wall < 0, SCREENED, WALLED))
            ids = (self.battle.creatures[index].token.id for index in screens)
            traces[int(shown[figure])] = trace_of(segments, outcome, walls, ids)
        return traces

    def may_see(self, viewer: Creature, target: Creature, positions: Ints) -> Bools:
        """Whether the viewer, at each position and free to turn, would see all that it looks for."""
        eyes, sees = self.heads_at(viewer, positions), np.ones(len(positions), dtype=bool)
        for part in self._parts_for(viewer):
            left = np.flatnonzero(sees)
            sees[left] = self._look(viewer, eyes[left], self.bodies.subset(np.full(len(left), target.index)), part).seen
        places = self.layout.grid.footprints(positions, viewer.form)
        bodies = self.bodies.subset(np.full(len(positions), target.index))
        return sees & (self._fences(viewer, eyes, places, bodies, target.footprint) < 0)

    def obstruction(self, viewer: Creature, other: Creature, target: Target) -> Obstruction | None:
        """The nearest wall or bank of ground that hides some part of it, whichever way the viewer faces."""
        eyes, body = self._eyes(viewer, 1), self.bodies.subset(np.array([other.index]))
        for part in self._parts_for(viewer):
            if found := first_met(self.walls, Rulers(eyes, self._aims(eyes, body, part))):
                return found
        is_fenced = self._fences(viewer, eyes, viewer.footprint, body, other.footprint)[0] >= 0
        return first_met(self.walls, self._along_the_floor(viewer, eyes, body)) if is_fenced else None

    @cached_property
    def _cell_figures(self) -> Bodies:
        """A default figure on every cell."""
        points = self.layout.kept(cell_spots, self.walls)
        feet = self.relief.height_at(points)
        height = self._least_height_ft(self.battle.rules.settings) / self.battle.scene.cell_ft
        return Bodies(points, np.full(points.shape, 0.5), feet, feet + height)

    def _view_rule(self, settings: Settings, key: str) -> Any:
        return settings.data.get("view", {}).get(key, self._usual_view[key])

    def _least_height_ft(self, settings: Settings) -> float:
        return float(self._view_rule(settings, "figure_height_ft"))

    def _parts_for(self, viewer: Creature) -> tuple[BodyPart, ...]:
        return WHOLE_FIGURE if self._view_rule(viewer.settings, "eye_level") else (HEAD,)

    def _map(self, viewer: Creature) -> Bytes:
        sight_map = np.full(self.layout.grid.shape, UNSEEN, dtype=np.uint8)
        cells = np.flatnonzero(self.in_view(viewer, self.layout.kept(cell_points)))
        for chunk in np.array_split(cells, len(cells) // _CELLS_AT_ONCE + 1):
            figures, places = self._cell_figures.subset(chunk), self.layout.grid.footprints(chunk)
            fences = self._fences(viewer, self._eyes(viewer, len(chunk)), viewer.footprint, figures, places)
            sight_map.flat[chunk] = _grades(self._looks(viewer, figures), fences)
        sight_map.flat[self.battle.cells_of(viewer)] = CLEAR
        return sight_map

    def _sightings(self, viewer: Creature) -> list[Sighting]:
        shown = np.flatnonzero(self.in_view(viewer, self.places) & self.battle.is_here)
        figures, places = self.bodies.subset(shown), self.battle.footprints[shown]
        looks = self._looks(viewer, figures)
        fences = self._fences(viewer, self._eyes(viewer, len(shown)), viewer.footprint, figures, places)
        screens = _screens_of(looks)
        sightings = [Sighting("none")] * len(self.battle.creatures)
        for figure, grade in enumerate(_grades(looks, fences).tolist()):
            seen = [seen_point(look.aims[figure]) for look in looks if look.seen[figure]]
            walls = [look.wall[figure] for look in looks] + [fences[figure]] * bool(seen)
            sightings[shown[figure]] = Sighting(
                sight=SIGHT_NAMES[grade],
                lines=len(seen),
                screened_by=screens[figure],
                seen_from=viewer.token.at if seen else None,
                seen=tuple(dict.fromkeys(seen)),
                behind=self._hiding_by_height(viewer, shown[figure], walls),
            )
        return sightings

    def _hiding_by_height(self, viewer: Creature, other: int, walls: list[int]) -> str | None:
        """What the first of these is called, if it is ground or is lower than one of the two heads."""
        wall = next((wall for wall in walls if wall >= 0), None)
        if wall is None or not self.battle.has_heights:
            return None
        is_low = self.walls.are_low(wall, self.bodies.head[[viewer.index, other]].max())
        return self.walls.kind(wall) if is_low else None

    def _fences(self, viewer: Creature, eyes: Floats, own_places: Ints, figures: Bodies, places: Ints) -> Ints:
        """For each figure that is the viewer's neighbour, a wall between their feet, or -1. Places are footprints."""
        fences = np.full(len(eyes), -1)
        if self.battle.has_heights and len(near := np.flatnonzero(self.layout.grid.distance(own_places, places) <= 1)):
            fences[near] = stopping(self.walls, self._along_the_floor(viewer, eyes[near], figures.subset(near)))
        return fences

    def _along_the_floor(self, viewer: Creature, eyes: Floats, figures: Bodies) -> Rulers:
        """Level, and just above the feet of the higher of the two."""
        own_height = self.bodies.head[viewer.index] - self.bodies.feet[viewer.index]
        level = np.maximum(eyes[:, 2] - own_height, figures.feet) + 2 * SAME_HEIGHT_CELLS
        return Rulers(np.column_stack([eyes[:, :2], level]), np.column_stack([figures.at, level]))

    def _eyes(self, viewer: Creature, count: int) -> Floats:
        return np.tile(self.heads[viewer.index], (count, 1))

    def _looks(self, viewer: Creature, figures: Bodies) -> list[Look]:
        eyes = self._eyes(viewer, len(figures.at))
        return [self._look(viewer, eyes, figures, part) for part in self._parts_for(viewer)]

    def _look(self, viewer: Creature, eyes: Floats, figures: Bodies, part: BodyPart) -> Look:
        rulers = Rulers(eyes, self._aims(eyes, figures, part))
        wall = stopping(self.walls, rulers)
        seen = wall < 0
        past_walls = np.flatnonzero(seen)
        others = np.flatnonzero(self._blocking & (np.arange(len(self._blocking)) != viewer.index))
        ruler, body = self.bodies.subset(others).meetings(rulers.subset(past_walls), figures.at[past_walls])
        seen[past_walls[ruler]] = False
        return Look(rulers.aims, seen, wall, (past_walls[ruler], others[body]))

    def _aims(self, eyes: Floats, figures: Bodies, part: BodyPart) -> Floats:
        """Where a part is on each figure. A shoulder that would stick through a wall or the rim is drawn in."""
        spots = figures.at
        if part.aside:
            along = spots - eyes[:, :2]
            across = along[:, ::-1] * (-1, 1) / np.maximum(norm(along), _SAME_SPOT_CELLS)[:, None]
            shoulders = spots + across * part.aside * figures.radii
            on_board = ((shoulders > self.layout.rim[:2]) & (shoulders < self.layout.rim[2:])).all(axis=1)
            spots = np.where((on_board & ~self.walls.barriers.separates(spots, shoulders))[:, None], shoulders, spots)
        return np.column_stack([spots, figures.feet + part.up * (figures.head - figures.feet)])


def _screens_of(looks: list[Look]) -> list[tuple[int, ...]]:
    """For each figure, the creatures that hide any part of it."""
    screens: list[set[int]] = [set() for _ in looks[0].seen]
    for look in looks:
        for figure, creature in np.transpose(look.screened).tolist():
            screens[figure].add(creature)
    return [tuple(sorted(creatures)) for creatures in screens]


def _grades(looks: list[Look], fences: Ints) -> Ints:
    seen = np.array([look.seen for look in looks])
    return np.where(seen.all(axis=0) & (fences < 0), CLEAR, np.where(seen.any(axis=0), COVER, UNSEEN))
