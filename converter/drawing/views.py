"""What chosen tokens can see and reach. Several are drawn as one party: the nearest band, the best sight."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from converter.drawing import palette
from converter.drawing.fonts import one_line
from converter.drawing.lettering import Lettering
from converter.drawing.marks import SWATCH, Fill, Hatch, Key, Labels, Layer, Mark, Polygon, Stroke
from converter.drawing.shapes import borders, cell_polygons, corners, grown, middle_of, outlines
from converter.drawing.viewers import best_sight
from converter.model.board import COVER, IMPASSABLE, UNSEEN, Board, BoardToken
from converter.model.cells import Point
from converter.model.words import measure_of, plain

_SWATCH = [[corners(SWATCH)]]
_MOST_COSTS = 200
_SPOTS_TRIED = 60


def band_layers(board: Board, viewers: Sequence[BoardToken], lettering: Lettering, over_art: bool) -> list[Layer]:
    """The bands' tints and borders, and then their names, which go above the walls.

    Tints would muddy shadows and impassable ground, so there the borders alone show the bands.
    """
    lit = (best_sight(viewers) != UNSEEN) & (board.terrain != IMPASSABLE)
    nearest = np.minimum.reduce([viewer.range for viewer in viewers if viewer.range is not None])
    marks: list[Mark] = []
    keys, names = [], []
    for index, band in enumerate(board.rules.bands):
        inside, name = nearest == index, one_line(band.name, 24)
        tint = palette.band_tint(index, len(board.rules.bands))
        if tint:
            marks.append(Fill(cell_polygons(inside & lit), tint, 0.28 if over_art else 0.4))
        if inside.any():
            keys.append(Key(name.capitalize(), [Fill(_SWATCH, tint or palette.FLOOR, 0.4), _rim()]))
            names += lettering.at([name], _name_spots(inside, lit, middle_of(viewers[0])))
    lines = borders(nearest)
    marks += [Stroke(lines, palette.WHITE, 0.09, 0.5), Stroke(lines, palette.FAINT_INK, 0.035)]
    labels = Labels(names, palette.INK, lettering.size * 0.86, halo=palette.WHITE)
    return [Layer("bands", marks, keys), Layer("bands", [labels])]


def _rim() -> Stroke:
    return Stroke(outlines(_SWATCH), palette.FAINT_INK, 0.035)


def _name_spots(inside: NDArray[np.bool_], lit: NDArray[np.bool_], viewer: Point) -> list[Point]:
    """Cells of a band, from those in sight, in line with the viewer and nearest to it."""
    row, column = np.nonzero(inside)
    across, down = np.abs(column + 0.5 - viewer[0]), np.abs(row + 0.5 - viewer[1])
    best = np.lexsort((across + down, np.minimum(across, down + 0.5), ~lit[row, column]))[:_SPOTS_TRIED]
    return list(zip((column[best] + 0.5).tolist(), (row[best] + 0.32).tolist(), strict=True))


def cover_layer(viewers: Sequence[BoardToken], over_art: bool) -> Layer:
    best = best_sight(viewers)

    def covered(polygons: Sequence[Polygon]) -> list[Mark]:
        light = [Fill(polygons, palette.WHITE, 0.2)] if over_art else []
        return [*light, Fill(polygons, palette.SHADOW, 0.5, Hatch((135,), 0.2357, 0.06))]

    def unseen(polygons: Sequence[Polygon]) -> list[Mark]:
        return [Fill(polygons, palette.SHADOW, 0.42 if over_art else 0.26)]

    marks: list[Mark] = []
    keys = []
    for value, meaning, look in ((COVER, "In cover", covered), (UNSEEN, "Out of sight", unseen)):
        if polygons := cell_polygons(best == value):
            marks += look(polygons)
            keys.append(Key(meaning, look(_SWATCH)))
    return Layer("cover", marks, keys)


def reach_layer(board: Board, viewers: Sequence[BoardToken], label_size: float) -> Layer:
    """An outline round the cells where one move can end. Each has its cost, or a dot where they are many."""
    costs: dict[Point, float] = {}
    inside = np.zeros(board.terrain.shape, dtype=bool)
    for viewer in viewers:
        for column, row, cost in viewer.reach or ():
            costs[column, row] = min(cost, costs.get((column, row), cost))
        column, row = viewer.cell
        inside[row : row + viewer.size, column : column + viewer.size] = True
    if not costs:
        return Layer("reach")
    inside[tuple(np.array(list(costs)).T[::-1])] = True
    allowances = {viewer.allowance for viewer in viewers}
    meaning = "One move" + (
        f": {measure_of(allowances.pop(), board.rules.movement_unit)}" if len(allowances) == 1 else ""
    )
    is_few = len(costs) <= _MOST_COSTS
    sample = _reach_marks([[corners(grown(SWATCH, -0.05))]], {(0.3, -0.24): 3} if is_few else {}, 0.6)
    marks = _reach_marks(cell_polygons(inside), costs if is_few else {}, min(label_size * 0.75, 0.32))
    return Layer("reach", marks, [Key(meaning, sample)])


def _reach_marks(polygons: Sequence[Polygon], costs: Mapping[Point, float], text_size: float) -> list[Mark]:
    rim = outlines(polygons)
    texts = [((column + 0.5, row + 0.74), str(plain(cost, 1))) for (column, row), cost in costs.items()]
    dots = Fill(polygons, palette.GREEN, 0.9, Hatch((0,), 1, 0.13, dash=0))
    inner = Labels(texts, palette.GREEN, text_size, bold=True, halo=palette.WHITE) if costs else dots
    return [Stroke(rim, palette.WHITE, 0.17, 0.8), Stroke(rim, palette.GREEN, 0.09), inner]
