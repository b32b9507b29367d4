"""The page's map: every layer and view as SVG groups, and the answers by cell, for the script to switch and look up."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely
from markupsafe import Markup
from numpy.typing import ArrayLike, NDArray

from converter import progress
from converter.art.pixels import jpeg_of
from converter.geometry.barriers import Barriers
from converter.model.board import RING_WORDS, Board, BoardToken, Trace
from converter.model.briefing import Briefing
from converter.model.cells import grown
from converter.model.notices import Finding
from converter.model.scene import Side
from converter.model.survey import MOST_EXPOSURE, Survey
from converter.model.words import measure_of
from converter.pictures.drawing import Drawing, ViewLayers
from converter.pictures.frame import ruled
from converter.pictures.ground import terrain_shown
from converter.pictures.html.roster import Roster, Row
from converter.pictures.light import tag_layer
from converter.pictures.marks import SWATCH, Key, Layer, keys_of
from converter.pictures.overlays import area_layers, path_layer, shot_layer, sight_line_layer
from converter.pictures.pixels import painted
from converter.pictures.sheet import Backdrop, Sheet, marks_of
from converter.pictures.stairs import cells_of, stairheads_of
from converter.pictures.survey import survey_layers
from converter.pictures.svg import ROOT_STYLE, UNITS_PER_CELL, SvgPen, image_element, view_box
from converter.pictures.tokens import chosen_layer
from converter.pictures.views import ground_in_a_turn, ground_in_reach, has_maps, whole_turn_words

_THUMBNAIL_PX = 360
_RULER_SIZES_ACROSS = 70
_ROUND_A_GAP_CELLS = 5


class Group(NamedTuple):
    """Part of the map. It shows when its layer is on and its pair, if it has one, is chosen.

    One of a pair's areas counts as a pair of its own, such as '0-3/1'.
    """

    layer: str
    svg: Markup
    pair: str | None = None


class Swatch(NamedTuple):
    meaning: str
    svg: Markup
    pairs: Sequence[str] = ()  # if it belongs only to these


class View(NamedTuple):
    """What one token, or a survey, adds to the map: under the walls, over them, over everything, and in the legend."""

    under: list[Group]
    over: list[Group]
    on_top: list[Group]
    legend: list[Swatch]


class Chart(NamedTuple):
    view_box: str
    board_box: str
    style: Markup
    floor: list[Group]
    walls: list[Group]
    figures: list[Group]
    views: list[View]  # one for each row of the roster
    surveys: dict[Side, View]
    hairlines: str  # a path of the walls round the gaps, exactly as drawn
    rulers: Markup
    legend: list[Swatch]
    swatch_box: str
    definitions: Markup

    @property
    def layers(self) -> set[str]:
        in_views = (
            group for view in (*self.views, *self.surveys.values()) for group in (*view.under, *view.over, *view.on_top)
        )
        return {group.layer for group in (*self.floor, *self.walls, *self.figures, *in_views)}


def chart_of(
    drawing: Drawing,
    backdrop: Backdrop | None,
    roster: Roster,
    findings: Sequence[Finding],
    briefings: Mapping[str, Briefing],
    surveys: Sequence[Survey],
) -> Chart:
    pen, board, rings = SvgPen(), drawing.board, drawing.rings(findings)

    def groups(layers: Sequence[Layer], pair: str | None = None) -> list[Group]:
        drawn = ((layer.name, pen.elements(layer.marks)) for layer in layers)
        return [Group(name, Markup(svg), pair) for name, svg in drawn if svg]

    def swatches(layers: Sequence[Layer]) -> list[Swatch]:
        return [Swatch(key.meaning, Markup(pen.elements(key.marks))) for key in keys_of(layers)]

    def view_of(row: Row) -> View:
        viewer = row.member.placed
        if has_maps(viewer):
            under, over, tags = drawing.view([viewer])
        else:
            under, over, tags = [], [chosen_layer([viewer], board.scene)], [tag_layer(board, [viewer])]
        view = View(groups(under), groups(over), groups(tags), swatches([*under, *tags]))
        keys: dict[str, tuple[Key, list[str]]] = {}
        for pair, ground, on_top in _answers(board, row, briefings):
            view.under.extend(groups(ground, pair))
            view.on_top.extend(groups(on_top, pair))
            for key in keys_of([*ground, *on_top]):
                keys.setdefault(key.meaning, (key, []))[1].append(pair)
        view.legend.extend(Swatch(key.meaning, Markup(pen.elements(key.marks)), pairs) for key, pairs in keys.values())
        return view

    def survey_view(survey: Survey) -> View:
        *under, on_top = layers = survey_layers(board, survey, drawing.over_art)
        return View(groups(under), [], groups([on_top]), swatches(layers))

    rulers = ruled(board.scene, board.box, max(drawing.box.width, drawing.box.height) / _RULER_SIZES_ACROSS)
    return Chart(
        view_box=view_box(rulers.box),
        board_box=view_box(drawing.box),
        style=Markup(ROOT_STYLE),
        floor=[*([Group("art", Markup(image_element(backdrop)))] if backdrop else []), *groups(drawing.floor)],
        walls=groups(drawing.walls),
        figures=groups([*drawing.figures, *rings]),
        views=[view_of(row) for row in progress.counted("drawing", roster.rows)],
        surveys={survey.side: survey_view(survey) for survey in surveys},
        hairlines=_hairlines(board, findings),
        rulers=Markup(pen.elements(rulers.marks)),
        legend=swatches(drawing.stacked(ViewLayers(), *rings)),
        swatch_box=view_box(grown(SWATCH, 0.08)),
        definitions=Markup(pen.definitions()),
    )


def _answers(
    board: Board, row: Row, briefings: Mapping[str, Briefing]
) -> Iterator[tuple[str, list[Layer], list[Layer]]]:
    """For each of a token's pairs and their areas: its key, what goes under the walls, and what goes over all."""
    viewer, grid = row.member.placed, board.grid
    traces = board.traces(viewer.token.id, {pair.target.id for pair in row.pairs.values()}) if row.pairs else {}
    for pair in row.pairs.values():
        trace = traces.get(pair.target.id, Trace())
        lines = sight_line_layer(viewer, pair.other.placed, pair.target, trace, board.tokens)
        if (briefing := briefings.get(pair.key)) is None:
            yield pair.key, [], [lines]
            continue
        yield (
            pair.key,
            [],
            [lines, path_layer(grid, briefing.path, viewer), shot_layer(grid, briefing.shot_from, viewer)],
        )
        for number, area in enumerate(briefing.areas):
            ground, caught = area_layers(grid, area.details, board.tokens)
            yield f"{pair.key}/{number}", [ground], [caught]


def _hairlines(board: Board, findings: Sequence[Finding]) -> str:
    if not (ends := [finding.gap[0] for finding in findings if finding.gap]):
        return ""
    walls = Barriers(board.scene.walls)
    near = np.unique(walls.tree.query(np.asarray(shapely.points(ends)), "dwithin", _ROUND_A_GAP_CELLS)[1])
    return "".join("M{} {}L{} {}".format(*wall) for wall in _in_units(walls.segments[near]))


def thumbnail_of(drawing: Drawing, backdrop: Backdrop | None) -> bytes:
    """A small JPEG of the map alone."""
    layers = [layer for layer in drawing.stacked(ViewLayers()) if layer.name not in ("grid", "edges", "light")]
    sheet = Sheet("", drawing.box, drawing.box, backdrop, marks_of(layers))
    return jpeg_of(painted(sheet, _THUMBNAIL_PX / max(drawing.box.width, drawing.box.height)))


def cell_data(board: Board, named: Iterable[tuple[str, BoardToken]]) -> dict[str, Any]:
    grid, unit = board.grid, board.rules.movement_unit
    return {
        "columns": grid.columns,
        "rows": grid.rows,
        "firstCentres": _in_units([[grid.centre((column, row)) for column in range(3)] for row in range(3)]),
        "outline": _in_units(grid.outline((0, 0))),
        "unitsPerCell": UNITS_PER_CELL,
        "cell": board.scene.cell._asdict(),
        "bands": [title.lower() for title in board.band_titles],
        "ringWords": RING_WORDS,
        "movementUnit": {"one": measure_of(1, unit).removeprefix("1 "), "many": unit},
        "wholeTurn": whole_turn_words(board),
        "terrain": _runs(terrain_shown(board)),
        "elevation": _runs(board.elevation),
        "shown": _runs(board.shown.astype(np.uint8)),
        **({} if board.light is None else {"light": _runs(board.light * board.shown)}),
        **({"landings": landings} if (landings := _landing_data(board)) else {}),
        "tokens": [
            {
                "name": name + " (dead)" * placed.token.dead,
                "cell": placed.cell,
                "cells": list(map(grid.index_of, placed.cells)),
                "centre": _in_units(placed.centre),
                "range": _runs(placed.range),
                "sight": _runs(placed.sight),
                **({} if placed.perceives is None else {"perceives": _runs(placed.perceives)}),
                "rings": [{"name": ring.name, "map": _runs(ring.map)} for ring in placed.rings],
                "reach": {grid.index_of(cell): cost for cell, cost in ground_in_reach(board, placed).items()},
                "turn": _runs(ground_in_a_turn(board, placed).astype(np.uint8)) if placed.reach is not None else None,
            }
            for name, placed in named
        ],
    }


def _landing_data(board: Board) -> list[dict[str, Any]]:
    return [
        {
            "cells": cells_of(board, head),
            "words": head.title,
            "leadsTo": [{"floor": end.floor.floor, "at": _in_units(end.at)} for end in head.leads_to],
        }
        for head in stairheads_of(board)
    ]


def survey_data(board: Board, survey: Survey) -> dict[str, Any]:
    """For the words on a cell."""
    ambush, chokepoints = (list(map(board.grid.index_of, cells)) for cells in (survey.ambush, survey.chokepoints))
    exposure = _runs(survey.exposure * board.shown)
    return {"exposure": exposure, "most": MOST_EXPOSURE, "ambush": ambush, "chokepoints": chokepoints}


def _in_units(points: ArrayLike) -> Any:
    return np.multiply(points, UNITS_PER_CELL).round(4).tolist()


def _runs(grid: NDArray[Any] | None) -> dict[str, list[int]] | None:
    """A map, row after row, as runs of equal values."""
    if grid is None:
        return None
    values = grid.ravel()
    starts = np.concatenate([[0], np.flatnonzero(values[1:] != values[:-1]) + 1])
    return {"lengths": np.diff(starts, append=len(values)).tolist(), "values": values[starts].tolist()}
