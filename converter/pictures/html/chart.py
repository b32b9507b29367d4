"""The page's map: every layer and view as SVG groups, and the answers by cell, for the script to switch and look up."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike, NDArray

from converter.model.board import RING_WORDS, Board, BoardToken
from converter.model.cells import grown
from converter.model.words import measure_of
from converter.pictures.drawing import VIEW_LAYERS, Drawing, ViewLayers
from converter.pictures.frame import ruled
from converter.pictures.marks import SWATCH, Key, Layer, keys_of
from converter.pictures.overlays import sight_line_layer
from converter.pictures.pixels import painted
from converter.pictures.sheet import Backdrop, Sheet, marks_of
from converter.pictures.svg import ROOT_STYLE, UNITS_PER_CELL, SvgPen, image_element, view_box
from converter.pictures.tokens import chosen_layer, display_names
from converter.pictures.views import has_maps
from converter.writers.art import jpeg_of

_THUMBNAIL_PX = 360
_RULER_SIZES_ACROSS = 70


class Group(NamedTuple):
    """Part of the map. It shows when its layer is on and its token or pair, if it has one, is chosen."""

    layer: str
    svg: Markup
    token: int | None = None
    pair: str | None = None


class Swatch(NamedTuple):
    meaning: str
    svg: Markup
    token: int | None


class Chart(NamedTuple):
    view_box: str
    board_box: str
    style: Markup
    groups: list[Group]
    rulers: Markup
    legend: list[Swatch]
    swatch_box: str
    definitions: Markup


def chart_of(drawing: Drawing, backdrop: Backdrop | None, tokens: Sequence[BoardToken], rings: Layer) -> Chart:
    pen = SvgPen()

    def groups(layers: Sequence[Layer], token: int | None = None, pair: str | None = None) -> Iterator[Group]:
        drawn = ((layer.name, pen.elements(layer.marks)) for layer in layers)
        return (Group(name, Markup(svg), token, pair) for name, svg in drawn if svg)

    def swatches(keys: Sequence[Key], token: int | None = None) -> list[Swatch]:
        return [Swatch(key.meaning, Markup(pen.elements(key.marks)), token) for key in keys]

    views = [
        drawing.view([one], VIEW_LAYERS)
        if has_maps(one)
        else ViewLayers(over=[chosen_layer([one], drawing.board.scene)])
        for one in tokens
    ]
    pairs = dict(_sight_lines(tokens))
    stack = [
        *([Group("art", Markup(image_element(backdrop)))] if backdrop else []),
        *groups(drawing.floor),
        *(group for index, view in enumerate(views) for group in groups(view.under, index)),
        *groups(drawing.walls),
        *(group for index, view in enumerate(views) for group in groups(view.over, index)),
        *groups([*drawing.figures, rings]),
        *(group for pair, layer in pairs.items() for group in groups([layer], pair=pair)),
    ]
    legend = [swatch for index, view in enumerate(views) for swatch in swatches(keys_of(view.under), index)]
    legend += swatches(keys_of([*drawing.stacked(ViewLayers(), rings), *pairs.values()]))
    rulers = ruled(drawing.board.scene, max(drawing.box.width, drawing.box.height) / _RULER_SIZES_ACROSS)
    return Chart(
        view_box=view_box(rulers.box),
        board_box=view_box(drawing.box),
        style=Markup(ROOT_STYLE),
        groups=stack,
        rulers=Markup(pen.elements(rulers.marks)),
        legend=legend,
        swatch_box=view_box(grown(SWATCH, 0.08)),
        definitions=Markup(pen.definitions()),
    )


def _sight_lines(tokens: Sequence[BoardToken]) -> Iterator[tuple[str, Layer]]:
    indices = {placed.token.id: index for index, placed in enumerate(tokens)}
    for index, viewer in enumerate(tokens):
        for target in viewer.targets:
            if (other := indices.get(target.id)) is not None:
                yield f"{index}-{other}", sight_line_layer(viewer, tokens[other], target)


def thumbnail_of(drawing: Drawing, backdrop: Backdrop | None) -> bytes:
    """A small JPEG of the map alone."""
    layers = [layer for layer in drawing.stacked(ViewLayers()) if layer.name not in ("grid", "edges")]
    sheet = Sheet("", drawing.box, drawing.box, backdrop, marks_of(layers))
    return jpeg_of(painted(sheet, _THUMBNAIL_PX / max(drawing.box.width, drawing.box.height)))


def cell_data(board: Board, tokens: Sequence[BoardToken]) -> dict[str, Any]:
    grid, unit = board.grid, board.rules.movement_unit
    return {
        "columns": grid.columns,
        "rows": grid.rows,
        "firstCentres": _in_units([[grid.centre((column, row)) for column in range(3)] for row in range(3)]),
        "outline": _in_units(grid.outline((0, 0))),
        "unitsPerCell": UNITS_PER_CELL,
        "cell": board.scene.cell._asdict(),
        "bands": [band.name for band in board.rules.bands],
        "ringWords": RING_WORDS,
        "movementUnit": {"one": measure_of(1, unit).removeprefix("1 "), "many": unit},
        "terrain": _runs(board.terrain),
        "elevation": _runs(board.elevation),
        "tokens": [
            {
                "name": name,
                "cell": placed.cell,
                "cells": list(map(grid.index_of, placed.cells)),
                "centre": _in_units(placed.centre),
                "range": _runs(placed.range),
                "sight": _runs(placed.sight),
                "rings": [{"name": ring.name, "map": _runs(ring.map)} for ring in placed.rings],
                "reach": {grid.index_of((column, row)): cost for column, row, cost in placed.reach or ()},
            }
            for name, placed in zip(display_names(tokens), tokens, strict=True)
        ],
    }


def _in_units(points: ArrayLike) -> Any:
    return np.multiply(points, UNITS_PER_CELL).round(6).tolist()


def _runs(grid: NDArray[Any] | None) -> dict[str, list[int]] | None:
    """A map, row after row, as runs of equal values."""
    if grid is None:
        return None
    values = grid.ravel()
    starts = np.concatenate([[0], np.flatnonzero(values[1:] != values[:-1]) + 1])
    return {"lengths": np.diff(starts, append=len(values)).tolist(), "values": values[starts].tolist()}
