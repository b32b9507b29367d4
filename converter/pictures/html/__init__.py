"""The prep sheet, one page with its script, style and art inside it that works offline, and a batch's index of them."""

import json
import re
import zlib
from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from converter import progress
from converter.model.board import Board, BoardToken
from converter.model.briefing import Briefing
from converter.model.cells import Point
from converter.model.notices import Notice
from converter.model.survey import Survey
from converter.model.words import count_of
from converter.options import LAYERS, SURVEY_LAYERS
from converter.pictures import palette
from converter.pictures.drawing import Drawing
from converter.pictures.floors import every_token, floor_label
from converter.pictures.frame import title_of
from converter.pictures.html.briefings import briefings_of, surveys_of
from converter.pictures.html.chart import (
    Chart,
    ChartView,
    DrawnFloor,
    cell_data,
    chart_of,
    member_data,
    survey_data,
    thumbnail_of,
)
from converter.pictures.html.roster import Roster, roster_of
from converter.pictures.html.troubles import FloorFindings, PlaceLink, Trouble, place_link, troubles_of
from converter.pictures.lettering import one_line
from converter.pictures.overlays import price_words
from converter.pictures.sheet import cell_px_for, find_backdrop, size_words
from converter.pictures.stairs import stairheads_of
from converter.pictures.subject import Subject, subjects_of
from converter.pictures.survey import survey_view
from converter.pictures.svg import ART_ZOOM, UNITS_PER_CELL, data_address
from converter.pictures.views import has_maps, living_friends_first
from converter.writers import IndexCard, Rendered, Request


def render(request: Request) -> Rendered:
    warnings: list[Notice] = []
    subjects, options = subjects_of(request, warnings), request.options
    boards, names = [one.board for one in subjects], [one.board.scene.floor for one in subjects]
    floors = [_floor_of(subject, warnings) for subject in subjects]
    opening = names.index(request.scene.floor) if request.scene.floor in names else 0
    board = boards[opening]
    asked_for = board.tokens_named(options.show)
    viewers = list(filter(has_maps, asked_for)) or _first_to_see(subjects, opening)
    roster = roster_of([*boards, *(one for one in board.floors if one.scene.floor not in names)], viewers)
    switched_on = subjects[opening].layers("sheet", any(floor.backdrop for floor in floors))
    troubles = [] if request.for_players else _troubles(floors, warnings)
    counted = tuple(trouble.as_notice for trouble in troubles if trouble.severity != "note")
    briefings = briefings_of(board, roster, {one.token.id for one in asked_for})
    surveys = surveys_of(boards)
    progress.report("drawing")
    chart = chart_of(floors, roster, briefings, surveys)
    # A survey is shown in place of a token's view, so its layers are on unless --layers names only some of them.
    side = options.side
    starts_with_survey = any(survey_view(floors[opening].drawing, switched_on, side)) and side in surveys
    surveyed = side if starts_with_survey else ""
    off = [layer for layer in LAYERS if layer not in switched_on and (surveyed or layer not in SURVEY_LAYERS)]
    fragments = _fragments(roster, chart, off, briefings)
    survey_fragments = {one: _survey_fragments(by_floor[0], chart, off) for one, by_floor in surveys.items()}
    data = {
        "floors": [cell_data(one, ()) | {"name": one.scene.floor} for one in boards],
        "tokens": [member_data(boards, member) for member in roster.members],
        "surveys": {
            one: {"floors": list(map(survey_data, boards, by_floor)), "slots": survey_fragments[one]}
            for one, by_floor in surveys.items()
        },
        "briefings": {key: _briefing_data(briefing) for key, briefing in briefings.items()},
        "fragments": fragments,
    }
    first = next((row.member for row in roster.rows if row.member.placed.token.id == viewers[0].token.id), None)
    chosen = first.number if first else 0
    page = _filled_in(
        "sheet.html",
        board=board,
        title=board.scene.name if boards[1:] else title_of(board.scene, 200),
        size=_size_words(boards),
        index=request.index,
        paper=palette.FLOOR,
        chart=chart,
        roster=roster,
        chosen=chosen,
        first_tab=names.index(first.floor) if first and first.floor in names and not surveyed else opening,
        surveys=[by_floor[0] for by_floor in surveys.values()],
        surveyed=surveyed,
        off=off,
        has_shut_doors=any(wall.is_door and not wall.open for one in boards for wall in one.scene.walls),
        stairs=_stairs_rows(boards),
        moves=[line for one in boards for line in _move_lines(one)],
        troubles=None if request.for_players else troubles,
        counted=counted,
        units_per_cell=UNITS_PER_CELL,
        own=survey_fragments[side] if surveyed else fragments[chosen],
        data=_packed(data),
    )
    thumbnail = thumbnail_of(floors[opening].drawing, floors[opening].backdrop)
    faults = tuple(finding for floor in floors for finding in floor.findings if finding.needs_attention)
    card = IndexCard(board.scene.name, _size_words(boards), counted)
    return Rendered(page, warnings=tuple(warnings), thumbnail=thumbnail, card=card, findings=faults)


def _floor_of(subject: Subject, warnings: list[Notice]) -> DrawnFloor:
    asked_px, own = subject.request.options.cell_px, list[Notice]()
    cell_px = cell_px_for(subject.board.box, asked_px, own)
    backdrop = find_backdrop(subject, cell_px * (1 if asked_px else ART_ZOOM), own)
    warnings += [notice for notice in own if notice not in warnings]
    return DrawnFloor(Drawing(subject.board, cell_px, LAYERS, over_art=bool(backdrop)), backdrop, subject.findings())


def _first_to_see(subjects: Sequence[Subject], opening: int) -> list[BoardToken]:
    """Whose view the page starts with: a living friend if there is one, and the opening floor's before another's."""
    viewers = [one for subject in (subjects[opening], *subjects) for one in subject.viewers]
    return sorted(viewers, key=living_friends_first)[:1] or every_token(subjects[opening].board)[:1]


def _size_words(boards: Sequence[Board]) -> str:
    return (f"{len(boards)} floors, each " if boards[1:] else "") + size_words(boards[0])


def _troubles(floors: Sequence[DrawnFloor], warnings: Sequence[Notice]) -> list[Trouble]:
    found = [FloorFindings(floor_label(one.board), one.findings, (*one.board.warnings, *warnings)) for one in floors]
    return troubles_of(floors[0].board.grid, found)


def _stairs_rows(boards: Sequence[Board]) -> list[tuple[PlaceLink, str, list[PlaceLink]]]:
    """Each landing, what it is, and those of its other ends that the page has."""
    tabs = {board.scene.floor: tab for tab, board in enumerate(boards)}

    def link(floor: str, at: Point) -> PlaceLink:
        return place_link(boards[0].grid, tabs[floor], floor_label(boards[tabs[floor]]), at)

    return [
        (
            link(board.scene.floor, head.at),
            head.title,
            [link(end.floor.floor, end.at) for end in head.leads_to if end.floor.floor in tabs],
        )
        for board in boards
        for head in stairheads_of(board)
    ]


def _fragments(
    roster: Roster, chart: Chart, off: Sequence[str], briefings: Mapping[str, Briefing]
) -> list[dict[str, Markup]]:
    """Each token's own markup, by the slot that the script puts it in when the token is picked or found."""
    fragments = [{"exchanges": _macros().exchanges(one, roster.exchanges_of(one))} for one in roster.members]
    for row, view in zip(roster.rows, chart.views, strict=True):
        standing = _macros().standing(row, roster, briefings)
        fragments[row.member.number] |= _view_fragments(view, chart, off) | {"standing": standing}
    return fragments


def _survey_fragments(survey: Survey, chart: Chart, off: Sequence[str]) -> dict[str, Markup]:
    return _view_fragments(chart.surveys[survey.side], chart, off) | {"standing": _macros().survey_words(survey, 2)}


def _view_fragments(view: ChartView, chart: Chart, off: Sequence[str]) -> dict[str, Markup]:
    slots = {
        f"{slot}{tab or ''}": _macros().groups(groups, off)
        for tab, stack in view.tabs.items()
        for slot, groups in zip(("under", "over", "onTop"), stack, strict=True)
    }
    return slots | {"legend": _macros().swatches(view.legend, chart)}


def _briefing_data(briefing: Briefing) -> dict[str, Any]:
    return {"lines": briefing.lines, "areas": [{"title": area.title, "words": area.words} for area in briefing.areas]}


def _macros() -> Any:
    return _environment().get_template("parts.html").module


def _packed(data: object) -> str:
    """The tokens' views are most of the page, and are much alike, so they deflate well."""
    return b64encode(zlib.compress(json.dumps(data, separators=(",", ":")).encode())).decode()


def _move_lines(board: Board) -> list[tuple[str, str]]:
    """Each move's figure and price."""
    return [
        (move.figure, ". ".join([*price_words(move, board), *(["A wall stops it"] if move.blocked else [])]) + ".")
        for move in board.moves
    ]


class IndexEntry(NamedTuple):
    name: str
    href: str  # the page's path from the index, with '/' between folders and nothing escaped
    thumbnail: bytes | None
    warnings: tuple[Notice, ...]
    size_words: str
    error: str = ""  # why it failed. It then has no page, or only an earlier one


def render_index(entries: Sequence[IndexEntry]) -> bytes:
    """The maps are listed in the order given."""
    cards = [
        (entry, quote(entry.href, errors="replace"), entry.thumbnail and data_address(entry.thumbnail))
        for entry in entries
    ]
    failed = sum(bool(entry.error) for entry in entries)
    return _filled_in("index.html", cards=cards, failed=failed, is_ranked=any(entry.warnings for entry in entries))


def _filled_in(template: str, **values: object) -> bytes:
    return _environment().get_template(template).render(values).encode(errors="replace")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["verbatim"] = _verbatim
    environment.filters |= {"count_of": count_of, "one_line": one_line}
    return environment


def _verbatim(name: str) -> Markup:
    """The page's modules are set one after another in a single script, so their imports go."""
    text = (files(__package__) / "page" / name).read_text(encoding="utf-8")
    return Markup(re.sub(r"^import .*\n", "", text, flags=re.MULTILINE))
