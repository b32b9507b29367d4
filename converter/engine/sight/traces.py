"""The lines that sight was judged by, cast again for a picture: from copy to copy, with what stops each."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from converter.engine.sight.lines import LineCounter, LineTally, grades_by_centre
from converter.engine.sight.obstacles import Aims, Ends
from converter.geometry import Floats, Ints, distinct, meeting_point, nearest_points, norm
from converter.geometry.rays import Rays, cast
from converter.model.board import Line, Trace

PASSES, SCREENED, WALLED = range(3)

_SHORTEST_CELLS = 0.05  # from a corner to itself is no line
_MARKED_CELLS = 0.75  # of a wall, each way from where a line meets it


class Cast(NamedTuple):
    """By `[aim, spot]`."""

    segments: Floats
    outcome: Ints
    wall: Ints  # that stops it, or -1


def corner_lines(counter: LineCounter, aims: Aims, tally: LineTally, chosen: Ints) -> Cast:
    """From the viewer's best corner to each corner of the chosen aims."""
    shape = len(chosen), tally.corners
    lines = Cast(np.zeros((*shape, 4)), np.zeros(shape, dtype=int), np.full(shape, -1))
    eyes = tally.eye[chosen]
    for eye in distinct(eyes[eyes >= 0]).tolist():  # for the rest, no corner has a line past the walls
        some = np.flatnonzero(eyes == eye)
        for whole, part in zip(lines, _cast(counter, eye, aims, chosen[some], slice(shape[1])), strict=True):
            whole[some] = part
    return lines


def centre_lines(counter: LineCounter, aims: Aims, tally: LineTally, chosen: Ints) -> Cast:
    """From the viewer's best cell. It has no length where the rules did not look along it."""
    points = counter.sight_points
    if grades_by_centre(counter.settings):
        casts = [_cast(counter, eye, aims, chosen, slice(-1, None)) for eye in counter.centre_eyes.tolist()]
        best = np.argmin([one.outcome[:, 0] for one in casts], axis=0), np.arange(len(chosen))
        lines = Cast(*(np.array(column)[best] for column in zip(*casts, strict=True)))
    else:
        lines = Cast(np.zeros((len(chosen), 1, 4)), np.zeros((len(chosen), 1), int), np.full((len(chosen), 1), -1))
    slits = tally.slit[chosen].any(axis=1)
    lines.segments[slits, 0] = np.hstack([tally.slit[chosen], points.centres[aims.cells[chosen]]])[slits]
    lines.outcome[slits, 0], lines.wall[slits] = np.where(tally.clear[chosen[slits], -1], PASSES, SCREENED), -1
    return lines


def _cast(counter: LineCounter, eye: int, aims: Aims, chosen: Ints, places: slice) -> Cast:
    """From one eye to some places on each chosen aim. Of each line's four copies, the one that decides it."""
    points = counter.sight_points
    spot = points.index[places][:, aims.cells[chosen]].T
    starts, ends = counter.obstacles.eyes.copies[:, eye], points.spots.copies[:, spot.ravel()]
    aim, copies = chosen.repeat(spot.shape[1]), len(ends)
    shift, tips = np.arange(copies).repeat(len(aim)), ends.reshape(-1, 2)
    (outlook,) = counter.outlooks
    rays = Rays.between(starts, shift, tips, outlook.viewer.head, aims.heights(np.tile(aim, copies)))
    wall = np.append(outlook.walls, -1)[cast(rays, counter.walls.subset(outlook.walls))]
    outcome = np.where(wall >= 0, WALLED, PASSES)
    if (
        screens := counter.obstacles.along(np.array([eye]), points.spots, Ends(spot.ravel(), aims, aim))[1]
    ) is not None:
        outcome[screens.ravel() >= 0] = SCREENED
    deciding = (np.argmin if counter.settings.grazing == "passes" else np.argmax)(outcome.reshape(copies, -1), axis=0)
    line = (deciding * len(aim) + np.arange(len(aim))).reshape(spot.shape)
    return Cast(np.hstack([starts[shift], tips])[line], outcome[line], wall[line])


def trace_of(segments: Floats, outcome: Ints, walls: Iterable[tuple[Floats, Floats]], screens: Iterable[str]) -> Trace:
    """`walls` are pairs of a line and a wall that it meets."""
    has_length = norm(segments[:, 2:] - segments[:, :2]) >= _SHORTEST_CELLS
    clear, screened, walled = (_lines(segments[has_length & (outcome == one)]) for one in (PASSES, SCREENED, WALLED))
    return Trace(clear, screened, walled, _lines([_piece_met(*pair) for pair in walls]), tuple(screens))


def _piece_met(line: Floats, wall: Floats) -> Floats:
    a, b, at = wall[:2], wall[2:], meeting_point(line[:2], line[2:], wall)
    reach = (b - a) * _MARKED_CELLS / norm(b - a)
    return nearest_points(np.array([at - reach, at + reach]), a, b).ravel()


def _lines(segments: Floats | list[Floats]) -> tuple[Line, ...]:
    return tuple(dict.fromkeys(((ax, ay), (bx, by)) for ax, ay, bx, by in np.reshape(segments, (-1, 4)).tolist()))
