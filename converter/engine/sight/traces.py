"""The lines that sight was judged by, cast again for a picture: from copy to copy, with what stops each."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from converter.engine.sight.lines import LineCounter, Tally, grades_by_centre
from converter.engine.sight.obstacles import Aims
from converter.geometry import Floats, Ints, meeting_point, nearest_points, norm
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


def corner_lines(counter: LineCounter, aims: Aims, tally: Tally, chosen: Ints) -> Cast:
    """From the viewer's best corner to each corner of the chosen aims."""
    shape = len(chosen), tally.corners
    lines = Cast(np.zeros((*shape, 4)), np.zeros(shape, dtype=int), np.full(shape, -1))
    eyes, group = np.unique(tally.eyes[chosen], axis=0, return_inverse=True)
    for index, copies in enumerate(eyes):
        if copies.any():  # else no corner has a line past the walls
            some = np.flatnonzero(group.ravel() == index)
            for whole, part in zip(lines, _cast(counter, copies, aims, chosen[some], slice(shape[1])), strict=True):
                whole[some] = part
    return lines


def centre_lines(counter: LineCounter, viewer_cells: Ints, aims: Aims, tally: Tally, chosen: Ints) -> Cast:
    """From the viewer's best cell. It has no length where the rules did not look along it."""
    points = counter.sight_points
    if grades_by_centre(counter.settings):
        copies = points.points[points.index[-1][:, viewer_cells].T]
        casts = [_cast(counter, eyes, aims, chosen, slice(-1, None)) for eyes in copies]
        best = np.argmin([one.outcome[:, 0] for one in casts], axis=0), np.arange(len(chosen))
        lines = Cast(*(np.array(column)[best] for column in zip(*casts, strict=True)))
    else:
        lines = Cast(np.zeros((len(chosen), 1, 4)), np.zeros((len(chosen), 1), int), np.full((len(chosen), 1), -1))
    slits = tally.slit[chosen].any(axis=1)
    lines.segments[slits, 0] = np.hstack([tally.slit[chosen], points.centres[aims.cells[chosen]]])[slits]
    lines.outcome[slits, 0], lines.wall[slits] = np.where(tally.clear[-1, chosen[slits]], PASSES, SCREENED), -1
    return lines


def _cast(counter: LineCounter, eyes: Floats, aims: Aims, chosen: Ints, spots: slice) -> Cast:
    """Of each line's four copies, the one that decides it."""
    points = counter.sight_points
    ends = points.points[points.index[spots][:, :, aims.cells[chosen]]].transpose(2, 0, 1, 3)
    which, _, shift = np.indices(ends.shape[:3]).reshape(3, -1)
    rays = Rays.between(eyes, shift, ends.reshape(-1, 2), counter.eye_height, aims.heights(chosen[which]))
    wall = cast(rays, counter.walls)
    outcome = np.where(wall >= 0, WALLED, PASSES)
    outcome[(wall < 0) & (counter.obstacles.bystanders.stopping(rays, aims, chosen[which]) >= 0)] = SCREENED
    deciding = (np.argmin if counter.settings.grazing == "passes" else np.argmax)(outcome.reshape(-1, 4), axis=1)
    copy = (np.arange(len(deciding)) * 4 + deciding).reshape(ends.shape[:2])
    return Cast(np.hstack([eyes[shift], ends.reshape(-1, 2)])[copy], outcome[copy], wall[copy])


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
