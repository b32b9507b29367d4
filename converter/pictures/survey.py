"""A survey's layers: who sees each cell, where an ambush can wait, and the chokepoints."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from converter.errors import UsageError
from converter.messages import remedy
from converter.model.board import IMPASSABLE, Board
from converter.model.cells import Cell, Point, corners, grown
from converter.model.scene import Side
from converter.model.survey import MOST_EXPOSURE, Survey
from converter.options import SURVEY_LAYERS
from converter.pictures import palette
from converter.pictures.drawing import Drawing, ViewLayers
from converter.pictures.layers import SWATCH, Key, Layer, colour_key, joined, symbol
from converter.pictures.marks import Discs, Fill, Hatch, Labels, Mark, Polygon, Stroke
from converter.pictures.shapes import cell_polygons, closed, outlines, regular, toward

_INNER_SWATCH: Polygon = [corners(grown(SWATCH, -0.06))]
_TINTS = ("#ffe97a", "#ffc23c", "#f58a1f", "#dd4a14")  # from seen by few to seen by most
_MOST_DIGITS = 1500
_CELLS_ACROSS_FOR_A_MARK = 55  # on a wider map the marks grow, to stay easy to find


def survey_view(drawing: Drawing, chosen: Collection[str], side: Side) -> ViewLayers:
    """Those of a side's survey layers that are among the `chosen`."""
    if not (wanted := [name for name in SURVEY_LAYERS if name in chosen]):
        return ViewLayers()
    if drawing.board.survey is None:
        raise UsageError(
            f"the layer '{wanted[0]}' is for the GM alone" + remedy("no-players", "; --no-players gives your own copy")
        )
    layers = survey_layers(drawing.board, drawing.board.survey(side), drawing.over_art)
    return ViewLayers(*([one for one in some if one.name in wanted] for some in (layers[:2], layers[2:])))


def survey_layers(board: Board, survey: Survey, over_art: bool) -> list[Layer]:
    """In the order of `SURVEY_LAYERS`. The last goes over the walls, and the others under them."""
    return [_exposure_layer(board, survey, over_art), _ambush_layer(board, survey), _chokepoint_layer(board, survey)]


def _exposure_layer(board: Board, survey: Survey, over_art: bool) -> Layer:
    exposure = survey.exposure * (board.shown & board.grid.on_map & (board.terrain != IMPASSABLE))
    most, opacity = int(exposure.max()), 0.42 if over_art else 0.55
    marks: list[Mark] = []
    keys = []
    for tint, counts in zip(_TINTS, np.array_split(np.arange(1, most + 1), len(_TINTS)), strict=True):
        if len(counts) and (polygons := cell_polygons(board.grid, np.isin(exposure, counts))):
            seen_by = " to ".join(map(str, sorted({counts[0], counts[-1]})))
            seen_by = f"{counts[0]} or more" if counts[-1] == MOST_EXPOSURE else seen_by
            marks.append(Fill(polygons, tint, opacity))
            keys.append(colour_key(f"Seen by {seen_by}", tint, 0.55))
    if most > 1 and len(cells := np.flatnonzero(exposure)) <= _MOST_DIGITS:
        spots = zip(board.grid.centres(cells).tolist(), exposure.flat[cells].tolist(), strict=True)
        marks.append(Labels([((x, y), str(count)) for (x, y), count in spots], palette.INK, 0.32))
    return Layer("exposure", marks, keys)


def _ambush_layer(board: Board, survey: Survey) -> Layer:
    def look(polygons: Sequence[Polygon]) -> list[Mark]:
        stripes, rim = Fill(polygons, palette.VIOLET, 0.75, Hatch((45,), 0.354, 0.08)), outlines(polygons)
        return [Fill(polygons, "#d9c6f0", 0.55), stripes, Stroke(rim, palette.VIOLET, 0.07)]

    polygons = cell_polygons(board.grid, _shown(board, survey.ambush))
    return joined("ambush", symbol("Ambush: unseen, and one move away", look, polygons, _INNER_SWATCH))


def _chokepoint_layer(board: Board, survey: Survey) -> Layer:
    def look(polygons: Sequence[Polygon]) -> list[Mark]:
        return [Fill(polygons, palette.GREEN, 0.3), Stroke(outlines(polygons), palette.GREEN, 0.05)]

    polygons, are_chokepoints = cell_polygons(board.grid, _shown(board, survey.chokepoints)), bool(survey.chokepoints)
    radius, rings = max(0.85, board.box.width / _CELLS_ACROSS_FOR_A_MARK), list[Mark]()
    for narrow in survey.narrows:
        if _shown(board, narrow.cells).any():
            rings += _numbered_ring(narrow.at, narrow.number, radius, narrow.is_between)
    meaning = "Chokepoint" if are_chokepoints else "Narrow place that does not part the sides"
    keys = [Key(meaning, _numbered_ring((0.7, 0.58), 1, 0.42, are_chokepoints))] if rings else []
    keys += [Key("Cells that block it", look([_INNER_SWATCH]))] if polygons else []
    return Layer("chokepoints", [*look(polygons), *rings], keys)


def _numbered_ring(at: Point, number: int, radius: float, is_solid: bool) -> list[Mark]:
    ring, badge = [closed(regular(at, radius))], toward(at, 45, radius * 1.1)
    return [
        Stroke(ring, palette.WHITE, radius * 0.26),
        Stroke(ring, palette.GREEN, radius * 0.14, dash=None if is_solid else (radius * 0.2, radius * 0.32)),
        Discs([badge], palette.WHITE, radius * 0.54),
        Discs([badge], palette.GREEN, radius * 0.48),
        Labels([(badge, str(number))], palette.WHITE, radius * 0.66, bold=True),
    ]


def _shown(board: Board, cells: Sequence[Cell]) -> NDArray[np.bool_]:
    chosen = np.zeros(board.grid.shape, dtype=bool)
    chosen.flat[list(map(board.grid.index_of, cells))] = True
    return chosen & board.shown
