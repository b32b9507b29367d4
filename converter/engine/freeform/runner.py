"""One figure's routes in a fight: round its enemies' bases, over what it can vault, and through doors."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from converter.engine.battle import Creature
from converter.engine.freeform import Pacing, TurningRule, heading_from
from converter.engine.freeform.bases import Bases
from converter.engine.freeform.course import Course
from converter.engine.freeform.pricing import Prices, Route, Timing
from converter.engine.freeform.routes import Arrival, Goal, StringSearch, cheapest_way
from converter.engine.freeform.tolls import TollWalls, doors_between, hurdles_for
from converter.geometry import Bools, Floats, Ints, least_of_each, norm
from converter.model.cells import Point
from converter.model.scene import Wall
from converter.raster.ground import NUDGE
from converter.raster.layout import Layout
from converter.raster.placement import standing_points

_SLACK_IN, _HAIR_IN = 0.01, 1e-4
_LATCH_IN = 1e4  # more than any way round


class Runner:
    def __init__(
        self,
        bases: Bases,
        creature: Creature,
        allowance_in: float,
        opened: Layout,
        at: Floats | None = None,
        spent_in: float = 0,
    ) -> None:
        """It may go through the shut doors that are open in `opened`. It is `at` the end of some stairs, or at home."""
        battle, settings = bases.battle, creature.settings
        self._bases, self._creature, self._at = bases, creature, bases.centres[creature.index] if at is None else at
        self._spent_in, self._searches = spent_in, dict[float, StringSearch]()
        self._battle = battle if opened is battle.layout else battle.among(opened)
        self._rule = TurningRule(battle.units_per_cell, **settings.data["inch_moves"])
        self._start = Arrival(0, heading_from(creature.token.facing if at is None else None), (self._at,))
        self.most_moves = max(len(settings.turn_moves), settings.moves_in_reach)
        self._allowance_in, self._turn_in = allowance_in, allowance_in * self.most_moves / settings.moves_in_reach
        timing = Timing(Pacing.of(allowance_in, creature.stats), settings.moves_in_reach, settings.door_cost)
        shut, walking = battle.layout_for(creature), self._battle.layout_for(creature)
        doors = None if shut is walking else shut.kept(doors_between, walking, battle.layout.bridges)
        hurdles = hurdles_for(self._battle, creature, self._rule.inches_per_cell)
        self._prices = Prices(self._rule, self._start.heading, hurdles, doors, timing)
        # Where doors take time, the shortest route is weighed against one that would go a whole turn round each.
        self.waits_at_doors = bool(doors and (settings.door_cost.moves or settings.door_cost.free_each_turn))
        self._door_tolls_in = (0, self._turn_in) if self.waits_at_doors else (0,)

    # To many places

    def places_within(self, limit_in: float) -> Ints:
        """The other positions with room for it that are this near as the crow flies."""
        layout, form = self._bases.battle.layout_for(self._creature), self._creature.form
        has_room = layout.has_room(form)
        has_room.flat[layout.grid.index_of(self._creature.cell)] &= self._creature.visits
        places = np.flatnonzero(has_room)
        return places[self._are_within(places, limit_in)]

    def _are_within(self, places: Ints, limit_in: float) -> Bools:
        return norm(self.middles(places) - self._at) * self._rule.inches_per_cell <= limit_in + _SLACK_IN

    def in_its_room(self, places: Ints) -> Ints:
        """Those of the places that no closed walls part from it."""
        return places[self._empty_course(None).in_room_of(self._at, self.middles(places))]

    def costs_to(self, places: Ints, limit_in: float) -> Floats:
        """The cost of a route to each place; infinite past the limit."""
        return self._search(limit_in).costs_to(self.middles(places))

    def costs_within(self, places: Ints, limit_in: float, search_in: float) -> Floats:
        """Like `costs_to` for a few places, by one search that is kept, and that goes as far as `search_in`."""
        costs = np.full(len(places), np.inf)
        near = np.flatnonzero(self._are_within(places, limit_in))
        if len(near):
            near = near[np.isin(places[near], self.in_its_room(places[near]))]
        if len(near):
            costs[near] = self._kept_search(search_in).costs_to(self.middles(places[near]))
        return np.where(costs <= limit_in + _HAIR_IN, costs, np.inf)

    def one_move(self) -> tuple[Ints, Floats]:
        """The places that it gets to, and their costs."""
        places = self.places_within(self._allowance_in - self._spent_in)
        costs = self._move_search.costs_to(self.middles(places)) + self._spent_in
        return places[np.isfinite(costs)], costs[np.isfinite(costs)]

    def reachable(self) -> Bools:
        """The figures that a `route` gets to in one move, as far as a few points of contact with each can tell."""
        if not self._battle.is_here.any():
            return self._battle.is_here.copy()
        bases, creature, walls = self._bases, self._creature, self._battle.melee_layout(self._creature).movement
        length_in = self._allowance_in / (1 if self._prices.timing.pacing.endurance_turns else 2) - self._spent_in
        left_in, everyone = length_in - self._flights_in + _HAIR_IN, np.arange(len(bases.centres))
        reached = bases.touches(creature, everyone, self._at, walls) & (left_in >= 0) & self._battle.is_here
        points, owners = bases.rough_contact_points(creature, walls)
        points, owners = points[self._battle.is_here[owners]], owners[self._battle.is_here[owners]]

        def try_out(search: StringSearch, chosen: Ints) -> None:
            chosen = chosen[~reached[owners[chosen]]]
            reached[owners[chosen[search.costs_to(points[chosen]) <= left_in[owners[chosen]]]]] = True

        try_out(self._move_search, least_of_each(owners, norm(points - self._at)))  # this settles most of them
        try_out(self._move_search, np.arange(len(points)))
        if len(riders := bases.riders_of(creature, reached)):  # the way to each leads through its mount
            try_out(self._search(length_in, targets=riders), np.flatnonzero(np.isin(owners, riders)))
        reached[creature.index] = False
        return reached & self._battle.is_here

    @property
    def _move_search(self) -> StringSearch:
        return self._kept_search(self._allowance_in - self._spent_in)

    def _kept_search(self, limit_in: float) -> StringSearch:
        if limit_in not in self._searches:
            self._searches[limit_in] = self._search(limit_in)
        return self._searches[limit_in]

    @property
    def turn_in(self) -> float:
        """How far it gets in a whole turn."""
        return self._turn_in if self._prices.timing.pacing.endurance_turns else self._turn_in / 2

    def whole_turn(self) -> Ints:
        """The places that a `route` gets to in one turn."""
        door, length_in = self._prices.timing.door, self.turn_in - self._spent_in
        places = self.places_within(length_in)
        places = places[np.isfinite(self.costs_to(places, length_in))]
        if not self.waits_at_doors:
            return places
        # What a door wastes depends on when it is come to, so each route is priced by itself.
        fits, most_doors = np.zeros(len(places), dtype=bool), door.free_each_turn + self.most_moves - 1
        for toll_in in self._door_tolls_in:
            left, search = np.flatnonzero(~fits), self._search(length_in + toll_in * most_doors, toll_in)
            for goal, way in search.cheapest_to_each(self.middles(places[left])).items():
                route = self._prices.of(way, search.course).after(self._spent_in)
                fits[left[goal]] = route.turns("run", self.most_moves) <= 1
        return places[fits]

    def middles(self, places: Ints) -> Floats:
        """Where its centre is at each."""
        if self._creature.size == 1:
            return self._battle.layout.points[places]
        return self._battle.grid.centres(places, self._creature.form) + NUDGE

    def _search(self, limit_in: float, door_toll_in: float = 0, targets: Ints | None = None) -> StringSearch:
        empty, limit_cells = self._empty_course(self._doors_at(door_toll_in)), limit_in / self._rule.inches_per_cell
        course = self._bases.on(empty, self._creature, self._at[None], limit_cells, targets)
        return StringSearch(course, self._rule, [self._start], limit_in)

    # To one place

    def route(self, goal: Point | Creature, through: Sequence[Point] = ()) -> Route | None:
        """The quickest, however long, or None if there is no way. To a figure it ends where their bases touch."""
        routes = filter(None, (self._route(goal, through, self._doors_at(toll)) for toll in self._door_tolls_in))
        return min(routes, key=self.time_of, default=None)

    def time_of(self, route: Route) -> tuple[int, int, float]:
        return route.turns("run", self.most_moves), route.turns("run", 1), route.cost_in

    def latched_doors(self, goal: Point | Creature, through: Sequence[Point]) -> list[Wall]:
        """The fewest locked or secret doors that a route must go through."""
        if not (doors := self._prices.doors) or all(door.can_be_opened for door in doors.drawn):
            return []
        is_latched = np.array([not door.can_be_opened for door in doors.drawn])
        route = self._route(goal, through, doors.walls.times(is_latched * _LATCH_IN))
        return [one.door for one in route.openings if not one.door.can_be_opened] if route else []

    @cached_property
    def rises(self) -> Ints:
        """The cells that it must fly up, or down, to touch each figure that it has come to."""
        battle, creature = self._battle, self._creature
        own = creature.elevations_on(self._bases.grounds)
        gaps = battle.height_gaps(creature, elevation=own)
        return np.maximum(gaps - 1, 0) * np.where(battle.elevations > own, 1, -1)

    @cached_property
    def _flights_in(self) -> Floats:
        """What each of those costs; infinite for one who cannot fly."""
        if not self._creature.settings.flies:
            return np.where(self.rises, np.inf, 0)
        flown_cells: Floats = np.maximum(self.rises * self._creature.settings.flying_up, -self.rises)
        return flown_cells * self._rule.inches_per_cell

    def _route(self, goal: Point | Creature, through: Sequence[Point], doors: TollWalls | None) -> Route | None:
        bases, creature, rim = self._bases, self._creature, self._battle.layout.rim
        stops, empty = [Goal(standing_points([point], rim)) for point in through], self._empty_course(doors)
        if not isinstance(goal, Creature):
            course = bases.on(empty, creature, self._at[None])
            way = cheapest_way(course, self._rule, self._start, [*stops, Goal(standing_points([goal], rim))])
            return way and self._prices.of(way, course)
        if math.isinf(flight_in := float(self._flights_in[goal.index])):
            return None
        centre, walls = bases.centres[goal.index], self._battle.melee_layout(creature).movement
        points = bases.contact_points(creature, goal, stops[-1].points[0] if stops else self._at, walls)
        contact = Goal(points, centre, doors.along(points, np.broadcast_to(centre, points.shape)) if doors else None)
        course = bases.on(empty, creature, self._at[None], math.inf, np.array([goal.index]), passes_target=bool(stops))

        def ending(last: Goal) -> Route | None:
            way = cheapest_way(course, self._rule, self._start, [*stops, last])
            route = way and self._prices.of(way, course, centre)
            return route and route._replace(climbing_in=route.climbing_in + flight_in)

        if (facing := ending(contact)) is None:
            return None
        # To arrive sideways can be cheaper, by up to a turn about, and is better where that saves a turn.
        at_best = facing._replace(turning_in=facing.turning_in - 2 * self._rule.right_angle_inches)
        sideways = ending(contact._replace(facing=None)) if max(at_best.turns("run"), 1) < facing.turns("run") else None
        return sideways if sideways and sideways.turns("run") < facing.turns("run") else facing

    def _doors_at(self, toll_in: float) -> TollWalls | None:
        doors = self._prices.doors
        return doors.walls.times(np.full(len(doors.drawn), toll_in)) if doors and toll_in else None

    def _empty_course(self, doors: TollWalls | None) -> Course:
        layout, hurdles = self._battle.vaulting_layout(self._creature), self._prices.hurdles
        toll_walls = hurdles.walls + doors if hurdles and doors else doors or (hurdles.walls if hurdles else None)
        return layout.kept(Course, toll_walls) if toll_walls else layout.kept(Course)
