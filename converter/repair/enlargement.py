"""Dungeon Alchemist's maps, whose walls are enlarged about the centre by a few parts in a hundred.

They match its picture, which is drawn in perspective, but drift off the grid towards the rim. The
file does not hold the factor, so it is fitted: the right one puts most wall ends on grid lines.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from converter.geometry import Floats, segments_of, slab
from converter.messages import flag
from converter.model.building import each_floor, floors_of
from converter.model.cells import Box, Point, midpoint
from converter.model.notices import Notice
from converter.model.placement import Placement
from converter.model.scene import Picture, Scene, Token, Wall
from converter.model.transform import DIGITS, fitted_into

_FACTORS = np.arange(1.005, 1.12, 0.0005)
_ON_A_LINE_CELLS = 0.04
_MOST_COORDINATES = 1_000
# A fit must put this much more of the coordinates on grid lines. A weak one, as a cave gives, must
# also find many different lines, for on a few it could be chance; a strong one need not.
_LEAST_GAIN, _LINES_FOR_A_WEAK_FIT = 0.2, 25
_STRONG_GAIN, _LINES_FOR_A_STRONG_FIT, _LINES_FOR_A_CLEAR_FIT = 0.5, 3, 7


class Enlargement(NamedTuple):
    factor: float
    is_clear: bool  # enough to undo it unasked; never on hexes, which walls do not follow anyway

    @property
    def words(self) -> str:
        return f"The walls are enlarged by {self.factor - 1:.1%}, as Dungeon Alchemist's are, and drift off the grid"


def enlargement_of(scene: Scene) -> Enlargement | None:
    """By how much the walls of all its floors are enlarged, if any factor fits."""
    ends = segments_of([wall for floor in floors_of(scene) for wall in floor.walls if not wall.object]).reshape(-1, 2)
    # An end on the rim was cut off there, and tells nothing.
    ends = ends[((ends > scene.extent[:2]) & (ends < scene.extent[2:])).all(axis=1)]
    ends = ends[:: len(ends) * 2 // _MOST_COORDINATES + 1]
    centre = np.array(_centre(scene))
    if not len(ends) or (before := (_off_line(ends) < _ON_A_LINE_CELLS).mean()) > 1 - _LEAST_GAIN:
        return None
    best = (_total_misses(ends[:, 0], centre[0]) + _total_misses(ends[:, 1], centre[1])).argmin()
    small = shrunk(ends, scene, _FACTORS[best])
    fits, lines = _off_line(small) < _ON_A_LINE_CELLS, np.round(small)
    line_count = sum(len(set(lines[fits[:, axis], axis].tolist())) for axis in range(2))
    gain = float(fits.mean() - before)
    if gain < _LEAST_GAIN or line_count < (_LINES_FOR_A_STRONG_FIT if gain >= _STRONG_GAIN else _LINES_FOR_A_WEAK_FIT):
        return None
    drawn, true = (ends - centre)[fits], (lines - centre)[fits]
    factor = round(float((drawn * true).sum() / (true * true).sum()), DIGITS)
    return Enlargement(factor, gain >= _STRONG_GAIN and line_count >= _LINES_FOR_A_CLEAR_FIT and not scene.hexes)


def _total_misses(coordinates: Floats, centre: float) -> Floats:
    """For each factor, how far off their grid lines it leaves them. Walls share most of their coordinates."""
    values, counts = np.unique(coordinates, return_counts=True)
    misses = np.minimum(_off_line(centre + (values - centre) / _FACTORS[:, None]), 2 * _ON_A_LINE_CELLS)
    return np.asarray(misses @ counts.astype(float))


def without_enlargement(scene: Scene, *, only_if_clear: bool) -> Scene:
    """Everything on the map is shrunk alike, its art too, and the map keeps its size."""
    if scene.source.enlargement:  # a board of a map that has been shrunk
        return scene
    fit = enlargement_of(scene)
    if only_if_clear and not (fit and fit.is_clear):
        return scene
    if fit is None:
        message = "No enlargement fits these walls, so " + flag("undo-enlargement") + " changed nothing."
        return scene.warned(Notice("enlargement-not-found", message))
    message = f"The map was enlarged by {fit.factor - 1:.1%}, as Dungeon Alchemist's are, and was put back on its grid."
    return each_floor(scene, partial(_shrunk_floor, factor=fit.factor)).warned(Notice("enlargement-undone", message))


def _shrunk_floor(scene: Scene, factor: float) -> Scene:
    extent, picture = scene.extent, scene.picture or Picture()
    picture = picture._replace(placement=picture.placement or Placement.filling(extent))
    box = Box(*shrunk(np.reshape(extent, (2, 2)), scene, factor).ravel().tolist())
    small = fitted_into(replace(scene, picture=picture), box)
    return replace(
        small,
        extent=extent,
        pixels_per_cell=scene.pixels_per_cell,
        source=replace(scene.source, enlargement=factor),
        walls=_shrunk_walls(scene, factor),
        tokens=tuple(map(_still_on_cells, scene.tokens, small.tokens)),
    )


def shrunk(points: Floats, scene: Scene, factor: float) -> Floats:
    small: Floats = (points - _centre(scene)) / factor + _centre(scene)
    return small


def _shrunk_walls(scene: Scene, factor: float) -> tuple[Wall, ...]:
    """One that ran off the picture still reaches the map's edge."""
    drawn = segments_of(scene.walls).reshape(-1, 2, 2)
    low, high = np.array(scene.extent[:2]), np.array(scene.extent[2:])
    ends = shrunk(drawn, scene, factor)
    outward = ends - ends[:, ::-1]
    was_cut = (((drawn == low) | (drawn == high)) & (outward != 0)).any(axis=2)
    ends[was_cut] += outward[was_cut] * slab(ends[was_cut], outward[was_cut], low, high)[1].min(axis=1)[:, None]
    rounded = (np.round(ends, DIGITS) + 0.0).tolist()
    return tuple(wall._replace(a=tuple(a), b=tuple(b)) for wall, (a, b) in zip(scene.walls, rounded, strict=True))


def _still_on_cells(before: Token, after: Token) -> Token:
    """One that stood squarely on its cells moves by whole cells."""
    if (_off_line(2 * np.array(before.at)) > _ON_A_LINE_CELLS).any():
        return after
    x, y = (old + round(new - old) for old, new in zip(before.at, after.at, strict=True))
    return after._replace(at=(x, y))


def _centre(scene: Scene) -> Point:
    return midpoint(scene.extent[:2], scene.extent[2:])


def _off_line(coordinates: Floats) -> Floats:
    off: Floats = np.abs(coordinates - np.round(coordinates))
    return off
