"""Rounding lights to whole pixels so that each still lights the same cells."""

from functools import partial
from itertools import compress, product

import numpy as np

from converter.files.fields import Fields
from converter.geometry import Floats, Ints, distance_to, norm, walls_from
from converter.geometry.barriers import Barriers
from converter.model.cells import Box, grown
from converter.model.lighting import Light
from converter.model.notices import Notice, notice_at
from converter.model.words import plain
from converter.raster.ground import NUDGE
from converter.readers.foundry.lighting import read_lighting, stored_lights
from converter.writers.foundry.frame import Frame
from converter.writers.foundry.records import Record, adjust

_PIXELS_AROUND = np.array(list(product((0, -1, 1), repeat=2)))
_WIDENINGS_PX = (0, 1)
_SLACK_CELLS, _SLACK_PX = 1e-6, 1e-5
_MOST_CELLS = 200_000  # in reach of the lights that are judged; any further light goes to the nearest pixel


def round_lights(record: Record, exact_walls: list[Record], frame: Frame, warnings: list[Notice]) -> None:
    """The record's walls are rounded already. Each light goes to the nearest pixel that does least harm.

    From a cell's centre, a radius of whole cells ends on other centres, so a light that must leave it is widened.
    """
    if not (judged := _lights_to_judge(record, frame)):
        return
    entries, lights, reaches = zip(*judged, strict=True)
    canvas, count = frame.canvas, len(lights)
    owners, centres = np.repeat(np.arange(count), list(map(len, reaches))), frame.grid.centres(np.concatenate(reaches))
    radii, shadows = np.array([(one.bright, one.radius) for one in lights]), np.array([one.shadows for one in lights])

    def levels(pairs: Ints, at_px: Floats, wider_px: float, walls: Barriers) -> Ints:
        """For some pairs of a light and a cell, how many of its two radii reach that."""
        owner = owners[pairs]
        at = (at_px[owner] - canvas.anchor_px) / canvas.cell_px
        within = norm(centres[pairs] - at)[:, None] <= radii[owner] + wider_px / canvas.cell_px + _SLACK_CELLS
        line, wall = walls.meetings(at, centres[pairs] + NUDGE)
        is_beside_it = distance_to(at[line], *np.hsplit(walls.segments[wall], 2)) >= _SLACK_CELLS
        within[line[is_beside_it & shadows[owner[line]]]] = False
        return np.asarray(within.sum(axis=1))

    exact_px, walls = np.array([frame.pixels(one.at) for one in lights], float), _shades(record["walls"], frame)
    wanted = levels(np.arange(len(owners)), exact_px, 0, _shades(exact_walls, frame))
    options = np.floor(exact_px + 0.5) + _PIXELS_AROUND[:, None]
    options = np.take_along_axis(options, np.argsort(norm(options - exact_px), axis=0, kind="stable")[..., None], 0)
    least, chosen = np.full(count, np.inf), np.zeros((count, 3))
    for wider_px, at_px in product(_WIDENINGS_PX, options):
        pairs = np.flatnonzero(least[owners] > 0)
        harm = np.bincount(owners[pairs], levels(pairs, at_px, wider_px, walls) != wanted[pairs], count)
        is_better = harm < least
        least[is_better], chosen[is_better, :2], chosen[is_better, 2] = harm[is_better], at_px[is_better], wider_px
    for entry, (x, y, wider_px) in zip(entries, chosen.tolist(), strict=True):
        entry.update(x=x, y=y)
        if wider_px:
            adjust(entry, ("config.bright", "config.dim"), partial(_widened, frame.units(wider_px / canvas.cell_px)))
    message = "Foundry stores whole pixels, so the edge of a light or its shadow has crossed a cell's centre."
    warnings += notice_at("foundry-light-rounded", message, [one.at for one in compress(lights, least)])


def _lights_to_judge(record: Record, frame: Frame) -> list[tuple[Record, Light, Ints]]:
    """Those that shine from between pixels, each with its entry and the cells in its reach. In daylight, none."""
    top, grid = Fields(record), frame.grid
    lighting = read_lighting(top, frame.canvas, frame.level)
    judged, room = [], _MOST_CELLS
    for entry, light in stored_lights(top, frame.canvas, frame.level):
        matters = lighting.turns_on(light) and (light.darkens or not lighting.is_daylit)
        if matters and room > 0 and any(abs(px - round(px)) > _SLACK_PX for px in frame.pixels(light.at)):
            cells = grid.cells_in(grid.window(grown(Box(*light.at, *light.at), light.radius))).ravel()
            judged += [(entry.value, light, cells)] if len(cells) <= room else []
            room -= len(cells)
    return judged


def _shades(walls: list[Record], frame: Frame) -> Barriers:
    """Those that stop light, in cells."""
    stopping = [wall["c"] for wall in walls if wall["light"] and not (wall["door"] and wall["ds"] == 1)]
    ends = (np.array(stopping, float).reshape(-1, 2) - frame.canvas.anchor_px) / frame.canvas.cell_px
    return Barriers(walls_from(ends.reshape(-1, 4)))


def _widened(more: float, radius: float) -> float:
    """Foundry keeps two decimals."""
    return radius and plain(radius + more, 2)
