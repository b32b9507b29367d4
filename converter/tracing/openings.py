"""Cuts the doors and windows out of traced lines. Lengths are in cells."""

from collections.abc import Callable
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from converter.geometry import Bools, Floats, Ints, chains_of, lines_from, merged, norm, segments_in
from converter.tracing.lines import Lines
from converter.tracing.straightening import on_grid_lines

_PIECE = 0.125  # a line is judged in pieces so long
_NARROWEST = 0.45
_OPEN_SHARE, _LEAST_CHANCE = 0.4, 0.16  # of the chance of any wall there, and in all
_WINDOW_ODDS = 2  # against a door, since a wrong window shows the players a room
_ON_A_GRID_LINE = 0.2


def with_openings(
    lines: Lines, chances_at: Callable[[Floats], NDArray[np.float32]], corner: Floats | None
) -> list[tuple[str, Floats]]:
    """Each wall, door and window, with its points. `chances_at` gives those three kinds' chances."""
    segments, owners = segments_in(lines)
    pieces, segment_of = segments_in(shapely.segmentize(lines_from(segments), _PIECE))
    wall, door, window = chances_at(pieces.mean(1))
    is_open = _tidied(door + window > np.maximum(_OPEN_SHARE * wall, _LEAST_CHANCE), pieces, owners[segment_of])

    runs = _runs(owners[segment_of], is_open)
    stretches, firsts = _spanned(pieces, _runs(runs, segment_of))
    _put_jambs_on_grid_lines(stretches, np.flatnonzero(np.diff(segment_of[firsts]) == 0), corner)
    found = [("wall", shapely.get_coordinates(line)) for line in _long_lines(stretches[~is_open[firsts]])]

    ends, starts = _spanned(stretches, runs[firsts])
    kinds = np.where(np.bincount(runs, window - _WINDOW_ODDS * door) > 0, "window", "door")
    is_opening = is_open[firsts][starts] & np.ptp(ends, 1).any(1)
    return found + list(zip(kinds[is_opening].tolist(), ends[is_opening], strict=True))


def _tidied(is_open: Bools, pieces: Floats, line_of: Ints) -> Bools:
    """Without slivers, and without the piece by which the network's ridge runs on past each end of an opening."""
    runs = _runs(line_of, is_open)
    widths = np.bincount(runs, norm(pieces[:, 1] - pieces[:, 0]))[runs]
    is_open = is_open & (widths > _NARROWEST)
    jambs = np.flatnonzero((line_of[:-1] == line_of[1:]) & (is_open[:-1] != is_open[1:]))
    jambs = np.r_[jambs, jambs + 1]
    is_open[jambs[widths[jambs] > _NARROWEST + 3 * _PIECE]] = False
    return is_open


def _put_jambs_on_grid_lines(stretches: Floats, before: Ints, corner: Floats | None) -> None:
    """The ends of the stretches `before` slide along a level wall, by less than half of either stretch."""
    room = norm(stretches[:, 1] - stretches[:, 0]) / 2.1
    may_change = (stretches[before, 0] == stretches[before, 1])[:, ::-1]
    within = np.minimum(room[before], room[before + 1]).clip(max=_ON_A_GRID_LINE)[:, None] * may_change
    stretches[before, 1] = stretches[before + 1, 0] = on_grid_lines(stretches[before, 1], corner, within)


def _runs(*values: NDArray[Any]) -> Ints:
    """Numbers from 0, which go up wherever any of these changes."""
    return np.cumsum(np.r_[False, np.any([one[1:] != one[:-1] for one in values], 0)])


def _spanned(segments: Floats, runs: Ints) -> tuple[Floats, Ints]:
    """One segment from the start of each run to its end, and where each run starts."""
    firsts = np.flatnonzero(np.diff(runs, prepend=-1))
    return np.stack([segments[firsts, 0], segments[np.r_[firsts[1:], len(runs)] - 1, 1]], 1), firsts


def _long_lines(segments: Floats) -> Lines:
    """A wall that runs across or down is one segment, whatever joins it on the way."""
    is_level = segments[:, 0] == segments[:, 1]
    ways = (is_level[:, 0], is_level[:, 1], ~is_level.any(1))
    return merged(np.concatenate([shapely.simplify(chains_of(segments[way]), 1e-6) for way in ways]))
