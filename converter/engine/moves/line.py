"""The line that a move takes, leg by leg: its routes found, its vaults, and cut short where a wall stops it."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

import numpy as np

from converter.engine.battle import Creature
from converter.engine.freeform import TurningRule
from converter.engine.freeform.bases import Bases
from converter.engine.freeform.course import Course
from converter.engine.freeform.routes import bends_between
from converter.engine.freeform.tolls import Climbs, TrackVault, VaultedWalls, hurdles_for
from converter.engine.moves.contact import Followed, Tracer
from converter.geometry import Floats, headings_of
from converter.model.cells import Point
from converter.model.scene import Move, Token, Waypoint
from converter.raster.layout import Layout
from converter.raster.placement import standing_points

_SAME_POINT_CELLS = 1e-6
_SAME_BEND_CELLS = 0.002
# A line that only touches a low wall is free if it would miss it when shifted by one of these.
_SHIFTS = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]) * (1.1e-5, 0.7e-5)

Hindrance = Literal["wall", "no-route"]


class LegLine(NamedTuple):
    """One leg as far as it gets, from where the last one ended."""

    leg: Move
    facing: float | None  # at its start
    points: list[Waypoint]
    spots: list[Point]  # the same, eased off any wall to the figure's side
    climbs_in: Floats  # up and down, on the way to each point after the first
    vaults: list[TrackVault]
    hindrance: Hindrance | None = None


class _Stop(NamedTuple):
    waypoint: Waypoint
    leg: int
    via: tuple[Point, ...]  # what is tested against the walls on the way here. A route keeps a hair off them


def lines_of(move: Move, figure: Creature, bases: Bases, rule: TurningRule) -> Iterator[LegLine]:
    """A leg that is hindered is the last. All are traced as one line, so none starts on the wrong side of a wall."""
    token, battle = figure.token, bases.battle
    vaulting, hurdles = battle.vaulting_layout(figure), hurdles_for(battle, figure, rule.inches_per_cell)

    def course_between(start: Point, goal: Point) -> Course:
        empty = vaulting.kept(Course, hurdles.walls) if hurdles else vaulting.kept(Course)
        return bases.on(empty, figure, standing_points([start, goal], vaulting.rim))

    stops, facings, has_route = _plotted(move, token, course_between, rule)
    line = [point for stop in stops for point in stop.via]
    trace, climbs = battle.layout_for(figure).kept(Tracer).follow(line), Climbs()
    if trace.stop and hurdles:
        trace, climbs = _vaulted(line, trace, vaulting, hurdles)
    ends = list(accumulate(len(stop.via) for stop in stops[1:]))
    spots = [token.at, *(trace.spots[end - 1] for end in ends if end < len(trace.spots)), *trace.spots[-1:]]
    climbs_in = np.bincount(np.searchsorted(ends, climbs.places), climbs.tolls_in, len(ends)).astype(float)
    vaults = [(stops[np.searchsorted(ends, vault.place) + 1].leg, vault) for vault in climbs.vaults]
    last = len(facings) - 1
    hindrance: Hindrance | None = None if has_route else "no-route"
    if trace.stop:
        *stops, cut = stops[: len(spots)]
        last, hindrance = cut.leg, "wall"
        if math.dist(trace.stop, stops[-1].waypoint.at) > _SAME_POINT_CELLS:
            stops.append(cut._replace(waypoint=cut.waypoint._replace(at=trace.stop)))
    bounds = np.searchsorted([stop.leg for stop in stops], np.arange(last + 2)).tolist()
    for number, (leg, facing) in enumerate(zip(move.legs[: last + 1], facings, strict=False)):
        part = slice(bounds[number] - 1, bounds[number + 1])
        points = [stop.waypoint for stop in stops[part]]
        own_climbs_in = climbs_in[part][: len(points) - 1]
        own_vaults = [vault for of_leg, vault in vaults if of_leg == number]
        yield LegLine(
            leg, facing, points, spots[part], own_climbs_in, own_vaults, hindrance if number == last else None
        )


def _vaulted(
    line: Sequence[Point], walked: Followed, vaulting: Layout, hurdles: VaultedWalls
) -> tuple[Followed, Climbs]:
    """The line of one who gets over what stopped it on foot, if it can."""
    trace = vaulting.kept(Tracer).follow(line)
    if trace.stop == walked.stop and len(trace.spots) == len(walked.spots):
        return walked, Climbs()
    track = np.array([*line[: len(trace.spots)], trace.spots[-1] if trace.stop else line[-1]])
    tracks = track + _SHIFTS[:, None]
    tracks[:, 0] = standing_points(track[0], vaulting.rim)
    climbs, shift = min(zip(map(hurdles.on, tracks), _SHIFTS, strict=True), key=lambda one: one[0].tolls_in.sum())
    return trace._replace(spots=tuple(map(tuple, (trace.spots + shift).tolist()))), climbs


def _plotted(
    move: Move, token: Token, course_between: Callable[[Point, Point], Course], rule: TurningRule
) -> tuple[list[_Stop], list[float | None], bool]:
    """The stops, the facing at the start of each leg that is begun, and whether every route was found."""
    stops, facings, heading = [_Stop(Waypoint(token.at), -1, (token.at,))], [], token.facing
    for number, leg in enumerate(move.legs):
        facings.append(heading)
        for waypoint in leg.path:
            start = stops[-1].waypoint.at
            if math.dist(start, waypoint.at) <= _SAME_POINT_CELLS:
                continue
            if not waypoint.route:
                stops.append(_Stop(waypoint, number, (waypoint.at,)))
            elif route := _route(course_between(start, waypoint.at), rule, start, heading, waypoint, number):
                stops += route
            else:
                return stops, facings, False
            heading = float(headings_of(np.subtract(waypoint.at, stops[-2].waypoint.at)))
        heading = heading if leg.face is None else leg.face
    return stops, facings, True


def _route(
    course: Course, rule: TurningRule, start: Point, heading: float | None, goal: Waypoint, leg: int
) -> list[_Stop] | None:
    if (bends := bends_between(course, rule, start, heading, goal.at)) is None:
        return None
    first, last = (tuple(spot) for spot in standing_points([start, goal.at], course.rim).tolist())
    stops, via = [], [first]
    for bend in bends:
        at, *round_it = (tuple(points[bend].tolist()) for points in (course.pivots.at, course.entries, course.exits))
        via += round_it
        if min(math.dist(at, start), math.dist(at, goal.at)) > _SAME_BEND_CELLS:
            stops.append(_Stop(Waypoint(at), leg, tuple(via)))
            via, start = [], at
    return [*stops, _Stop(goal, leg, (*via, last, goal.at))]
