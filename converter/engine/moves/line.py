"""The line that a move takes, leg by leg: its routes found, and cut short where a wall stops it."""

import math
from collections.abc import Iterator
from itertools import accumulate
from typing import Literal, NamedTuple

import numpy as np

from converter.engine.freeform import TurningRule, headings_of
from converter.engine.freeform.course import Course
from converter.engine.freeform.routes import bends_between
from converter.engine.moves.contact import Tracer
from converter.model.cells import Point
from converter.model.scene import Move, Token, Waypoint
from converter.raster.layout import Layout
from converter.raster.placement import standing_points

_SAME_POINT_CELLS = 1e-6
_SAME_BEND_CELLS = 0.002

Hindrance = Literal["wall", "no-route"]


class LegLine(NamedTuple):
    """One leg as far as it gets, from where the last one ended."""

    leg: Move
    facing: float | None  # at its start
    points: list[Waypoint]
    spots: list[Point]  # the same, eased off any wall to the figure's side
    hindrance: Hindrance | None = None


class _Stop(NamedTuple):
    waypoint: Waypoint
    leg: int
    via: tuple[Point, ...]  # what is tested against the walls on the way here. A route keeps a hair off them


def lines_of(move: Move, token: Token, layout: Layout, rule: TurningRule) -> Iterator[LegLine]:
    """A leg that is hindered is the last. All are traced as one line, so none starts on the wrong side of a wall."""
    stops, facings, has_route = _plotted(move, token, layout, rule)
    trace = layout.kept(Tracer).follow([point for stop in stops for point in stop.via])
    ends = list(accumulate(len(stop.via) for stop in stops[1:]))
    spots = [token.at, *(trace.spots[end - 1] for end in ends if end < len(trace.spots)), *trace.spots[-1:]]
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
        yield LegLine(leg, facing, points, spots[part], hindrance if number == last else None)


def _plotted(
    move: Move, token: Token, layout: Layout, rule: TurningRule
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
            elif route := _route(layout.kept(Course), rule, start, heading, waypoint, number):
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
