"""Passages that the grid seals, and rooms with no way in.

Walls do not say which side of them is rock, so a space counts as used only when something shows
that it is: a door, a light or a token.
"""

from collections.abc import Iterator

import numpy as np

from converter.checks.survey import Survey
from converter.geometry.arrays import Bools, Ints, shifted
from converter.model.cells import DIRECTIONS, EAST, NORTH, SOUTH, WEST, cell_at, cell_name
from converter.model.findings import Finding
from converter.model.words import count_of
from converter.raster.parts import connected_parts
from converter.raster.vantage import vantage_cell
from converter.repair.connections import CutOff
from converter.repair.seals import seal_of

_SMALLEST_ROOM_CELLS = 6  # anything less is more often a pillar
_WHOLE_MAP_SHARE = 0.25
_SQUARE_ENOUGH = 0.9  # the share of its bounding box that a built room fills, and rock seldom does


def room_findings(survey: Survey) -> Iterator[Finding]:
    if not survey.layout.walls:
        return
    cut_offs = survey.connections.cut_off()
    yield from _sealed_passages(survey, cut_offs)
    sealed = [cell for cut_off in cut_offs for cell in (cut_off.cells[0], cut_off.main_cell)]
    yield from _closed_rooms(survey, np.array(sealed, dtype=np.int64))
    yield from _moved_points(survey)


def _sealed_passages(survey: Survey, cut_offs: list[CutOff]) -> Iterator[Finding]:
    if not cut_offs:
        return
    used_rooms = set(survey.connections.room.flat[_used_cells(survey)].tolist())
    for cut_off in cut_offs:
        first, main = (cell_name(survey.layout.cell_of(cell)) for cell in (cut_off.cells[0], cut_off.main_cell))
        message = (
            f"A passage is too narrow or crooked for straight steps, and cuts "
            f"{count_of(len(cut_off.cells), 'cell')} at {first} off from {main}."
        )
        at = seal_of(survey.connections, cut_off)
        if cut_off.room in used_rooms:
            advice = (
                "Widen it, give a smaller --cell, or let tokens through by hand. If you gave --no-repair, leave it out."
            )
            yield Finding("passage-sealed", "fault", message, advice, at)
        else:
            advice = "No door, light or token is there, so it may be inside rock. If not, widen it."
            yield Finding("passage-sealed", "note", message, advice, at)


def _light_cells(survey: Survey) -> Ints:
    layout = survey.layout
    cells = (cell_at(light.at) for light in layout.scene.lights)
    return np.array([layout.index_of(cell) for cell in cells if layout.is_passable(cell)], dtype=np.int64)


def _used_cells(survey: Survey) -> Ints:
    likeliest = survey.layout.index_of(vantage_cell(survey.layout))
    return np.concatenate([survey.door_cells, survey.token_cells, _light_cells(survey), [likeliest]])


def _closed_rooms(survey: Survey, sealed_cells: Ints) -> Iterator[Finding]:
    layout, part = survey.layout, survey.part_doors_open
    sizes = np.bincount(part[layout.passable.ravel()], minlength=len(part))

    def holds(cells: Ints) -> Bools:
        return np.bincount(part[cells], minlength=len(part)) > 0

    closed = (sizes > 0) & ~holds(np.concatenate([survey.door_cells, _open_rim_cells(survey), sealed_cells]))
    has_token = holds(survey.token_cells)
    # Where there are no doors, as in a cave, the largest enclosure may be the map itself.
    largest = np.argmax(sizes * closed)
    has_every_token = has_token[largest] and has_token.sum() == 1
    if not len(survey.door_cells) and (has_every_token or sizes[largest] >= _WHOLE_MAP_SHARE * len(part)):
        closed[largest] = False
    is_roomlike = holds(_light_cells(survey)) | _is_square(part.reshape(layout.rows, layout.columns), sizes)
    advice = "Unless it is rock, a pit or reached by stairs, give it a door."
    for room in np.flatnonzero(closed & (has_token | (is_roomlike & (sizes >= _SMALLEST_ROOM_CELLS)))).tolist():
        message = f"A room of {count_of(sizes[room], 'cell')} has no way in"
        if has_token[room]:
            yield Finding("room-closed", "doubt", f"{message}, yet a token is there.", advice, survey.point_of(room))
        else:
            yield Finding("room-closed", "note", f"{message}.", advice, survey.point_of(room))


def _open_rim_cells(survey: Survey) -> Ints:
    """The cells from which someone could walk off the map, and so on to it."""
    layout = survey.layout
    index = np.arange(layout.rows * layout.columns).reshape(layout.rows, layout.columns)
    open_cells = []
    for way, cells in ((NORTH, index[0]), (EAST, index[:, -1]), (SOUTH, index[-1]), (WEST, index[:, 0])):
        points = layout.points[cells]
        open_cells.append(cells[~survey.connections.walls.parts(points, points + DIRECTIONS[way])])
    return np.concatenate(open_cells)


def _is_square(part: Ints, sizes: Ints) -> Bools:
    """By part: whether it all but fills its bounding box, and is more than one cell wide."""
    spans = []
    for position in np.indices(part.shape):
        low, high = np.full(part.size, part.size), np.zeros(part.size, dtype=np.int64)
        np.minimum.at(low, part.ravel(), position.ravel())
        np.maximum.at(high, part.ravel(), position.ravel())
        spans.append(high - low + 1)
    is_square: Bools = (np.minimum(*spans) > 1) & (sizes >= _SQUARE_ENOUGH * spans[0] * spans[1])
    return is_square


def _moved_points(survey: Survey) -> Iterator[Finding]:
    """One note for each group of moved cells that touch."""
    layout = survey.layout
    if not layout.standing:
        return
    moved = np.zeros((layout.rows, layout.columns), dtype=bool)
    moved[tuple(np.array(list(layout.standing)).T[::-1])] = True
    group = connected_parts({way: moved & shifted(moved, *offset) for way, offset in enumerate(DIRECTIONS)})
    for first, size in zip(*np.unique(group[moved], return_counts=True), strict=True):
        message = f"Tokens stand off centre in {count_of(size, 'cell')}, to keep a passage or a door usable."
        yield Finding("standing-moved", "note", message, "Nothing needs doing.", survey.point_of(first))
