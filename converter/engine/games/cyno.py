"""Cyno: figures stand anywhere, run at any angle and pay for turning, and see what is in front of them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from converter.engine.battle import Battle
from converter.engine.creatures import Creature
from converter.engine.freeform.course import Course
from converter.engine.freeform.joins import standing_points
from converter.engine.freeform.pacing import Legwork
from converter.engine.freeform.routes import Route, cheapest_route
from converter.engine.freeform.search import Arrival, Search
from converter.engine.freeform.sight import RulerSight
from converter.engine.freeform.turning import TurningRule, heading_from
from converter.engine.games.game import Game
from converter.engine.sight.views import View
from converter.geometry.arrays import Bools, Floats, Ints, over_blocks
from converter.geometry.segments import norm
from converter.model.board import Target
from converter.model.cells import Point
from converter.model.scene import Wall
from converter.model.words import listed
from converter.raster.ground import NUDGE
from converter.raster.layout import Layout
from converter.raster.steps import whole_blocks

_BAND_WORDS = {"walk": "Within a walk", "run": "Within a run", "beyond": "Beyond a run"}


class Cyno(Game):
    moves_on_grid = False

    def __init__(self, battle: Battle, with_maps: bool) -> None:
        super().__init__(battle, with_maps)
        self._positions = np.array([creature.token.at for creature in battle.creatures], dtype=float)
        self._courses: dict[Layout, Course] = {}

    @cached_property
    def ruler(self) -> RulerSight:
        return RulerSight(self.battle)

    def distances(self, viewer: Creature) -> Floats:
        return norm(self._positions - viewer.token.at) * self.battle.units_per_cell

    def distance_map(self, viewer: Creature) -> Floats:
        layout, (x, y) = self.battle.layout, viewer.token.at
        cells: Floats = np.hypot(np.arange(layout.columns) + 0.5 - x, np.arange(layout.rows)[:, None] + 0.5 - y)
        return cells * self.battle.units_per_cell

    def reach(self, creature: Creature) -> tuple[Ints, Floats]:
        layout, size = self.battle.layout.for_mover(creature.settings.flies), creature.size
        has_room = whole_blocks(layout, size) & over_blocks(layout.passable, np.logical_and, size, size)
        has_room.flat[layout.index_of(creature.cell)] = False
        cells = np.flatnonzero(has_room)
        course = self._course_for(creature)
        start = Arrival(0, heading_from(creature.token.facing), standing_points(creature.token.at, layout.rim))
        search = Search(course, self._turning_rule(creature), [start], self.allowance(creature))
        costs = search.costs_to(self._middles(creature, cells))
        return cells[np.isfinite(costs)], costs[np.isfinite(costs)]

    def route(self, creature: Creature, goal: Point, through: Sequence[Point] = ()) -> Route | None:
        """The cheapest taut route, however long, or None if there is no way. Points are in cells."""
        token, legwork = creature.token, Legwork.of(self.allowance(creature), creature.stats)
        course, rule = self._course_for(creature), self._turning_rule(creature)
        return cheapest_route(course, rule, [token.at, *through, goal], token.facing, legwork)

    def view(self, viewer: Creature, with_map: bool) -> View:
        return self.ruler.view(viewer, with_map)

    def sees_from(self, viewer: Creature, target: Creature, cells: Ints) -> Bools:
        """Whether the viewer, standing at each of these flat cells and free to turn, would see the target clearly."""
        return self.ruler.sees_from(viewer, target, self._middles(viewer, cells))

    def wall_between(self, viewer: Creature, target: Creature) -> Wall | None:
        """A wall, or the edge of higher ground, that hides some of the target, whichever way the viewer faces."""
        return self.ruler.wall_between(viewer, target)

    def describe_targets(self, viewer: Creature, pairs: Sequence[tuple[Creature, Target]]) -> list[Target]:
        in_view = self.ruler.in_view(viewer, self.ruler.bodies.at)
        return [
            target._replace(summary=self.standing_words(target) + _reason(target, in_view[other.index]))
            for other, target in pairs
        ]

    def band_words(self, target: Target) -> str:
        return _BAND_WORDS.get(target.band) or super().band_words(target)

    def _course_for(self, creature: Creature) -> Course:
        layout = self.battle.layout.for_mover(creature.settings.flies)
        if layout not in self._courses:
            self._courses[layout] = Course(layout)
        return self._courses[layout]

    def _turning_rule(self, creature: Creature) -> TurningRule:
        return TurningRule(self.battle.units_per_cell, **creature.settings.data["inch_moves"])

    def _middles(self, creature: Creature, cells: Ints) -> Floats:
        """Where its centre is when each of these flat cells is its top-left one."""
        layout = self.battle.layout
        if creature.size == 1:
            return layout.points[cells]
        row, column = np.divmod(cells, layout.columns)
        middles: Floats = np.column_stack([column, row]) + creature.size / 2 + NUDGE
        return middles


def _reason(target: Target, in_view: bool) -> str:
    if not in_view:
        return ": outside the field of view"
    return f": behind {listed(target.screened_by)}" if target.screened_by else ""
