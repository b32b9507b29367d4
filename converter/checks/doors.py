"""Doors that do not work as doors."""

from collections.abc import Iterator

import numpy as np
import shapely

from converter.checks.survey import Survey
from converter.geometry.arrays import Bools, Floats, Ints
from converter.geometry.barriers import Barriers
from converter.geometry.segments import norm
from converter.model.cells import midpoint
from converter.model.findings import Finding
from converter.repair.doors import shares_an_edge

_SAMPLES = np.linspace(0.1, 0.9, 9)[:, None]  # shares of a door's length
_ON_A_WALL_CELLS = 0.05
_DOORSTEP_CELLS = 0.3
_LOOSE_CELLS = 0.5


def door_findings(survey: Survey) -> Iterator[Finding]:
    layout, connections = survey.layout, survey.connections
    doors = connections.doors()
    if not len(doors):
        return
    segments = layout.dividers.segments[doors]
    # A door over a window is a shutter, and one over a one-way or a low wall has its uses too.
    solid = Barriers(wall for wall in connections.walls.walls if wall.sight_when_shut == "blocks" and not wall.one_way)
    states = _is_on_a_wall(segments, solid), _faces_a_wall(segments, solid), _stands_alone(survey, doors)
    for door, on_a_wall, faces_a_wall, alone in zip(doors.tolist(), *states, strict=True):
        at = midpoint(*layout.dividers.walls[door][:2])
        if on_a_wall:
            message = "A door lies on a solid wall, so opening it does nothing."
            yield Finding("door-on-wall", "fault", message, "Cut the wall where the door is.", at)
        elif faces_a_wall:
            advice = "If it is meant to be used, open the wall behind it."
            yield Finding("door-to-nowhere", "doubt", "A door opens straight on to a wall.", advice, at)
        elif not connections.edges_of[door] and not shares_an_edge(connections, door):
            advice = "Move it to a grid line, or give a smaller --cell."
            yield Finding("door-off-grid", "doubt", "No step on the grid goes through a door.", advice, at)
        elif alone:
            advice = "Tokens can walk round it. If it is meant to bar the way, join it to the walls."
            yield Finding("door-alone", "note", "A door stands in the open, joined to no wall.", advice, at)


def _along(segments: Floats) -> Floats:
    """Points along each door."""
    return segments[:, None, :2] + (segments[:, 2:] - segments[:, :2])[:, None] * _SAMPLES


def _is_on_a_wall(segments: Floats, solid: Barriers) -> Bools:
    # The walls beside a very short door must not be taken to cover it.
    reach = np.minimum(_ON_A_WALL_CELLS, norm(segments[:, 2:] - segments[:, :2]) / 4).repeat(len(_SAMPLES))
    covered = np.zeros(len(reach), dtype=bool)
    points = np.asarray(shapely.points(_along(segments).reshape(-1, 2)))
    covered[solid.tree.query(points, predicate="dwithin", distance=reach)[0]] = True
    return np.asarray(covered.reshape(len(segments), -1).all(axis=1))


def _faces_a_wall(segments: Floats, solid: Barriers) -> Bools:
    along = segments[:, 2:] - segments[:, :2]
    outward = (along[:, ::-1] * (1, -1) / norm(along)[:, None] * _DOORSTEP_CELLS).repeat(len(_SAMPLES), axis=0)
    points = _along(segments).reshape(-1, 2)
    blocked = np.array([solid.parts(points, points + outward * side) for side in (1, -1)])
    return np.asarray(blocked.reshape(2, len(segments), -1).all(axis=2).any(axis=0))


def _stands_alone(survey: Survey, doors: Ints) -> Bools:
    """Whether no other wall, nor the rim, comes near."""
    dividers, rim = survey.layout.dividers, survey.layout.rim
    lines = dividers.tree.geometries[doors]
    near, _ = dividers.tree.query(lines, predicate="dwithin", distance=_LOOSE_CELLS)
    alone: Bools = np.bincount(near, minlength=len(doors)) == 1
    return alone & ~shapely.dwithin(lines, shapely.box(*rim).exterior, _LOOSE_CELLS)
