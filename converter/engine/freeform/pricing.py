"""What a route that has been found costs, what it vaults and opens, and how that falls into turns."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from converter.engine.freeform import Pacing, TurningRule, degrees_between
from converter.engine.freeform.course import NO_LENGTH_CELLS, START, Course
from converter.engine.freeform.routes import Arrival
from converter.engine.freeform.tolls import BESIDE_CELLS, Climbs, Doors, TrackVault, VaultedWalls, point_on
from converter.geometry import Floats, headings_of, norm
from converter.model.cells import Point
from converter.model.rules import DoorCost
from converter.model.scene import Pace, Wall

_SAME_POINT_CELLS = 0.001


class Opening(NamedTuple):
    at: Point  # just before the door
    door: Wall
    spent_in: float  # by then


class Timing(NamedTuple):
    pacing: Pacing
    moves: int  # that go as far as its speed
    door: DoorCost


class Route(NamedTuple):
    points: tuple[Point, ...]  # in cells, from where the figure stands
    length_in: float
    turning_in: float  # the turn from its facing included
    climbing_in: float  # up and down, over its vaults and in flight
    vaults: tuple[TrackVault, ...]
    openings: tuple[Opening, ...]
    timing: Timing

    @property
    def cost_in(self) -> float:
        return self.length_in + self.turning_in + self.climbing_in

    def after(self, spent_in: float) -> "Route":
        """This route as the end of a longer one, on which so much is spent before it."""
        openings = tuple(one._replace(spent_in=one.spent_in + spent_in) for one in self.openings)
        return self._replace(length_in=self.length_in + spent_in, openings=openings)

    def turns(self, pace: Pace, moves: int | None = None) -> int:
        """The turns that it takes with so many moves in each; by default, as many as its reach counts."""
        pacing, usual_moves, door = self.timing
        moves, doors_at_in = moves or usual_moves, [one.spent_in for one in self.openings]
        pacing = pacing._replace(speed_in=pacing.speed_in * moves / usual_moves)
        return pacing.turns_for(self.cost_in, pace, moves, doors_at_in, door)


class Prices(NamedTuple):
    """What one figure pays for turning, vaults and doors."""

    rule: TurningRule
    heading: float  # that it starts with
    hurdles: VaultedWalls | None
    doors: Doors | None
    timing: Timing

    def of(self, way: Arrival, course: Course, touching: Floats | None = None) -> Route:
        """`touching` is the centre of a figure that it ends against. A door between the two is opened too."""
        points = np.array(way.points)
        legs = np.diff(points, axis=0)
        legs_in, turns_in = norm(legs) * self.rule.inches_per_cell, np.zeros(len(legs))
        has_heading = norm(legs) >= NO_LENGTH_CELLS
        headings = np.array([self.heading, *headings_of(legs[has_heading])])
        turns_in[has_heading] = self.rule.cost_in(degrees_between(headings[:-1], headings[1:]))
        track = _track_of(way, course)
        spent_in = np.repeat(np.cumsum([0, *(turns_in + legs_in)]), 2)  # at each point of the track
        spent_in[1:-1:2] += turns_in
        vaults, vaulted_at, vaults_in = self.hurdles.on(track) if self.hurdles else Climbs()
        openings: dict[Wall, Opening] = {}
        for place, door in self._doors_on(track, touching):
            before_in = np.interp(place, range(len(track)), spent_in) + vaults_in[vaulted_at < place].sum()
            openings.setdefault(door, Opening(point_on(track, place, -BESIDE_CELLS), door, float(before_in)))
        length_in, turning_in, climbing_in = (round(float(part.sum()), 4) for part in (legs_in, turns_in, vaults_in))
        corners = _without_nudges(way.points)
        return Route(corners, length_in, turning_in, climbing_in, vaults, tuple(openings.values()), self.timing)

    def _doors_on(self, track: Floats, touching: Floats | None) -> Iterator[tuple[float, Wall]]:
        if self.doors:
            track = track if touching is None else np.vstack([track, touching])
            for line, wall, side, share in zip(*self.doors.walls.met(track[:-1], track[1:]), strict=True):
                if self.doors.walls.tolls_in[wall, side]:
                    yield line + share, self.doors.drawn[wall]


def _track_of(way: Arrival, course: Course) -> Floats:
    """A hair off the walls, as the search went: two points for each of the way's own."""
    track, pivots = np.repeat(way.points, 2, axis=0), np.array(way.pivots)
    bends = np.flatnonzero(pivots != START)
    track[2 * bends], track[2 * bends + 1] = course.entries[pivots[bends]], course.exits[pivots[bends]]
    return track


def _without_nudges(points: Sequence[Floats]) -> tuple[Point, ...]:
    kept: list[Point] = []
    for x, y in points:
        if not kept or math.dist(kept[-1], (x, y)) > _SAME_POINT_CELLS:
            kept.append((round(float(x), 4), round(float(y), 4)))
    return tuple(kept)
