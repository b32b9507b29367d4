"""The page's map: every layer and view as SVG groups, and the answers by cell, for the script to switch and look up."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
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
from converter.pictures.floors import as_on, floor_away, ghost_layer
from converter.pictures.frame import ruled
from converter.pictures.ground import terrain_shown
from converter.pictures.html.roster import Member, Roster, RosterRow
from converter.pictures.layers import SWATCH, Key, Layer, keys_of
from converter.pictures.light import tag_layer
from converter.pictures.overlays import area_layers, floors_visited, path_layer, shot_layer, sight_line_layer
from converter.pictures.pixels import painted
from converter.pictures.sheet import Backdrop, Sheet, marks_of
from converter.pictures.stairs import cells_of, stairheads_of
from converter.pictures.survey import survey_layers
from converter.pictures.svg import ROOT_STYLE, UNITS_PER_CELL, SvgPen, image_element, view_box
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


class DrawnFloor(NamedTuple):
    """What one tab is drawn from."""

    drawing: Drawing
    backdrop: Backdrop | None
    findings: Sequence[Finding]

    @property
    def board(self) -> Board:
        return self.drawing.board


class Slots(NamedTuple):
    """What is added to one floor: under the walls, over them, and over everything."""

    under: list[Group]
    over: list[Group]
    on_top: list[Group]


class ChartView(NamedTuple):
    """What one token, or a survey, adds to the map and to the legend."""

    tabs: dict[int, Slots]
    legend: list[Swatch]


class Tab(NamedTuple):
    """One floor, whichever token is chosen."""

    name: str
    ground: list[Group]
    walls: list[Group]
    figures: list[Group]
    hairlines: str  # a path of the walls round the gaps, exactly as drawn


class Chart(NamedTuple):
    view_box: str
    board_box: str
    style: Markup
    tabs: list[Tab]
    views: list[ChartView]  # one for each row of the roster
    surveys: dict[Side, ChartView]
    rulers: Markup
    legend: list[Swatch]
    swatch_box: str
    definitions: Markup

    @property
    def layers(self) -> set[str]:
        slots = (slots for view in (*self.views, *self.surveys.values()) for slots in view.tabs.values())
        stacks = *((tab.ground, tab.walls, tab.figures) for tab in self.tabs), *slots
        return {group.layer for stack in stacks for groups in stack for group in groups}


def chart_of(
    floors: Sequence[DrawnFloor],
    roster: Roster,
    briefings: Mapping[str, Briefing],
    surveys: Mapping[Side, Sequence[Survey]],
) -> Chart:
    pen, board = SvgPen(), floors[0].board
    tab_of = {floor.board.scene.floor: tab for tab, floor in enumerate(floors)}
    rings = [floor.drawing.rings(floor.findings) for floor in floors]

    def groups(layers: Sequence[Layer], pair: str | None = None) -> list[Group]:
        drawn = ((layer.name, pen.elements(layer.marks)) for layer in layers)
        return [Group(name, Markup(svg), pair) for name, svg in drawn if svg]

    def swatches(layers: Sequence[Layer]) -> list[Swatch]:
        return [Swatch(key.meaning, Markup(pen.elements(key.marks))) for key in keys_of(layers)]

    def tab_for(floor: DrawnFloor, rings: Sequence[Layer]) -> Tab:
        drawing, art = floor.drawing, [Group("art", Markup(image_element(floor.backdrop)))] if floor.backdrop else []
        stack = [*art, *groups(drawing.floor)], groups(drawing.walls), groups([*drawing.figures, *rings])
        return Tab(floor.board.scene.floor, *stack, _hairlines(floor.board, floor.findings))

    def view_of(row: RosterRow) -> ChartView:
        viewer, in_legend = row.member.placed, []
        tabs: dict[int, Slots] = defaultdict(lambda: Slots([], [], []))
        for name in filter(tab_of.__contains__, (row.member.board.scene.floor, *viewer.elsewhere)):
            layers = _view_layers(floors[tab_of[name]].drawing, viewer)
            tabs[tab_of[name]] = Slots(*map(groups, layers))
            in_legend += [*layers.under, *layers.over, *layers.on_top]
        legend = swatches(in_legend)
        keys: dict[str, tuple[Key, dict[str, None]]] = {}  # by meaning, with the pairs whose answers have it
        for name, pair, ground, on_top in _answers({one.board.scene.floor: one for one in floors}, row, briefings):
            tabs[tab_of[name]].under.extend(groups(ground, pair))
            tabs[tab_of[name]].on_top.extend(groups(on_top, pair))
            for key in keys_of([*ground, *on_top]):
                keys.setdefault(key.meaning, (key, {}))[1][pair] = None
        always = {swatch.meaning for swatch in legend}
        for key, pairs in (keys[meaning] for meaning in keys if meaning not in always):
            legend.append(Swatch(key.meaning, Markup(pen.elements(key.marks)), list(pairs)))
        return ChartView(tabs, legend)

    def survey_view(by_floor: Sequence[Survey]) -> ChartView:
        stacks = [
            survey_layers(one.board, survey, one.drawing.over_art) for one, survey in zip(floors, by_floor, strict=True)
        ]
        tabs = {tab: Slots(groups(under), [], groups([on_top])) for tab, (*under, on_top) in enumerate(stacks)}
        return ChartView(tabs, swatches(list(chain(*stacks))))

    rulers = ruled(board.scene, board.box, max(board.box.width, board.box.height) / _RULER_SIZES_ACROSS)
    stacks = (floor.drawing.stacked(ViewLayers(), *some) for floor, some in zip(floors, rings, strict=True))
    return Chart(
        view_box=view_box(rulers.box),
        board_box=view_box(board.box),
        style=Markup(ROOT_STYLE),
        tabs=list(map(tab_for, floors, rings)),
        views=[view_of(row) for row in progress.counted("drawing", roster.rows)],
        surveys={side: survey_view(by_floor) for side, by_floor in surveys.items()},
        rulers=Markup(pen.elements(rulers.marks)),
        legend=swatches(list(chain(*stacks))),
        swatch_box=view_box(grown(SWATCH, 0.08)),
        definitions=Markup(pen.definitions()),
    )


def _view_layers(drawing: Drawing, placed: BoardToken) -> ViewLayers:
    if has_maps(viewer := as_on(drawing.board, placed)):
        return drawing.view([viewer])
    return ViewLayers([], drawing.marked([viewer], drawing.lettering.copy()), [tag_layer(drawing.board, [viewer])])


def _answers(
    floors: Mapping[str, DrawnFloor], row: RosterRow, briefings: Mapping[str, Briefing]
) -> Iterator[tuple[str, str, list[Layer], list[Layer]]]:
    """For each of a token's pairs and their areas, on each floor: its key, what goes under the walls, and over all."""
    viewer, start = row.member.placed, row.member.board.scene.floor
    target_ids = {pair.target.id for pair in row.pairs.values()}
    traces = row.member.board.traces(viewer.token.id, target_ids) if target_ids else {}
    for pair in row.pairs.values():
        other, end = pair.other.placed, pair.other.board.scene.floor
        briefing = briefings.get(pair.key, Briefing((), None, None, ()))
        shot_floor = briefing.shot_floor or start
        concerned = dict.fromkeys([*floors_visited(briefing.path, start), end, shot_floor])
        for name in (one for one in concerned if one in floors):
            board, layers = floors[name].board, []
            if name in (start, end):
                lines = sight_line_layer(viewer, other, pair.target, traces.get(other.token.id, Trace()), board.tokens)
                layers = [lines, _ghosts(floors[name].drawing, viewer, other)] if start != end else [lines]
            layers.append(path_layer(board.grid, briefing.path, viewer, name, start))
            layers.append(shot_layer(board.grid, briefing.shot_from if name == shot_floor else None, viewer))
            yield name, pair.key, [], layers
        for number, area in enumerate(briefing.areas):
            if floor := floors.get(name := area.details.get("floor", start)):
                ground, caught = area_layers(floor.board.grid, area.details, floor.board.tokens)
                yield name, f"{pair.key}/{number}", [ground], [caught]


def _ghosts(drawing: Drawing, viewer: BoardToken, other: BoardToken) -> Layer:
    """The ghost of whichever of a pair is on another floor, unless the viewer's own view has drawn it."""
    ends = [other] if drawing.board.scene.floor in viewer.elsewhere else [viewer, other]
    return ghost_layer(drawing.board, ends, drawing.lettering.copy())._replace(name="answer")


def _hairlines(board: Board, findings: Sequence[Finding]) -> str:
    if not (ends := [finding.gap[0] for finding in findings if finding.gap]):
        return ""
    walls = Barriers(board.scene.walls)
    near = np.unique(walls.tree.query(np.asarray(shapely.points(ends)), "dwithin", _ROUND_A_GAP_CELLS)[1])
    return "".join("M{} {}L{} {}".format(*wall) for wall in _in_units(walls.segments[near]))


def thumbnail_of(drawing: Drawing, backdrop: Backdrop | None) -> bytes:
    """A small JPEG of the map alone."""
    layers = [layer for layer in drawing.stacked(ViewLayers()) if layer.name not in ("grid", "edges", "light")]
    sheet = Sheet("", drawing.box, [drawing.box], [backdrop] if backdrop else [], marks_of(layers))
    return jpeg_of(painted(sheet, _THUMBNAIL_PX / max(drawing.box.width, drawing.box.height)))


def cell_data(board: Board, named: Iterable[tuple[str, BoardToken]]) -> dict[str, Any]:
    """The `Board` of `page/cells.js`."""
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
        "tokens": [_token_data(board, name, placed) for name, placed in named],
    }


def _token_data(board: Board, name: str, placed: BoardToken) -> dict[str, Any]:
    """With its maps of the floor on top. Those of a token on another floor are cut here to the cells that are shown."""
    grid, is_away = board.grid, floor_away(board, placed) is not None

    def runs(values: NDArray[Any] | None) -> dict[str, list[int]] | None:
        return _runs(values * board.shown if is_away and values is not None else values)

    return {
        "name": name + " (dead)" * placed.token.dead,
        "cell": placed.cell,
        "cells": list(map(grid.index_of, placed.cells)),
        "centre": _in_units(placed.centre),
        **({"isAway": True} if is_away else {}),
        "range": runs(placed.range),
        "sight": runs(placed.sight),
        **({} if placed.perceives is None else {"perceives": runs(placed.perceives)}),
        "rings": [{"name": ring.name, "map": _runs(ring.map)} for ring in placed.rings],
        "reach": {grid.index_of(cell): cost for cell, cost in ground_in_reach(board, placed).items()},
        "turn": _runs(ground_in_a_turn(board, placed).astype(np.uint8)) if placed.reach is not None else None,
    }


def member_data(boards: Sequence[Board], member: Member) -> dict[str, Any]:
    """With its maps of each tab that it stands on, sees or reaches. A crop may leave its own floor with no tab."""
    placed, own = member.placed, member.board.scene.floor
    return {
        "name": member.name + " (dead)" * placed.token.dead,
        "cell": placed.cell,
        "centre": _in_units(placed.centre),
        "floor": own,
        "on": {
            tab: _token_data(board, member.name, as_on(board, placed))
            for tab, board in enumerate(boards)
            if board.scene.floor in (own, *placed.elsewhere)
        },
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
