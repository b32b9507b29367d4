"""The prep sheet, one page with its script, style and art inside it that works offline, and a batch's index of them."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from converter import progress
from converter.model.board import Board, BoardToken, Target
from converter.model.cells import Point
from converter.model.grid import Grid, cell_name
from converter.model.notices import Finding, Notice, merged
from converter.model.words import count_of, measure_of, plain
from converter.pictures import palette
from converter.pictures.drawing import Drawing
from converter.pictures.html.chart import cell_data, chart_of, thumbnail_of
from converter.pictures.lettering import height_words, one_line
from converter.pictures.overlays import price_words
from converter.pictures.sheet import cell_px_for, find_backdrop, findings_to_show, size_words
from converter.pictures.svg import ART_ZOOM, data_address
from converter.pictures.tokens import display_names
from converter.pictures.views import viewers_of
from converter.writers import Rendered, Request

# The table grows with the square of this.
_MOST_TOKENS = 60

_SIGHT_WORDS = {"clear": "clear", "cover": "cover", "none": "no sight"}


def render(request: Request) -> Rendered:
    board, options = request.board(), request.options
    warnings: list[Notice] = []
    cell_px = cell_px_for(board.scene, options.cell_px, warnings)
    backdrop = find_backdrop(request, cell_px * (1 if options.cell_px else ART_ZOOM), warnings)
    viewers = viewers_of(board, options.show)
    tokens = _listed_tokens(board, viewers, warnings)
    findings = findings_to_show(request)
    progress.report("drawing")
    drawing = Drawing(board, cell_px, over_art=bool(backdrop), with_moves=True, with_vantage=True)
    page = filled_in(
        "sheet.html",
        board=board,
        size=size_words(board),
        floor=palette.FLOOR,
        chart=chart_of(drawing, backdrop, tokens, drawing.rings(findings)),
        rows=rows_of(board, tokens),
        chosen=next((index for index, one in enumerate(tokens) if viewers and one is viewers[0]), 0),
        layers=options.layers,
        moves=move_lines(board),
        troubles=None if request.for_players else troubles_of(board.grid, findings, (*board.warnings, *warnings)),
        data=cell_data(board, tokens),
    )
    faults = tuple(finding for finding in findings if finding.needs_attention)
    return Rendered(page, warnings=tuple(warnings), thumbnail=thumbnail_of(drawing, backdrop), findings=faults)


def _listed_tokens(board: Board, viewers: list[BoardToken], warnings: list[Notice]) -> list[BoardToken]:
    """The tokens that can be picked. Of too many, those asked for come first."""
    if len(board.tokens) <= _MOST_TOKENS:
        return list(board.tokens)
    message = f"The page draws every token but lists only {_MOST_TOKENS}; --show NAME puts one among them."
    warnings.append(Notice("tokens-unlisted", message))
    asked = {viewer.token.id for viewer in viewers}
    return sorted(board.tokens, key=lambda placed: placed.token.id not in asked)[:_MOST_TOKENS]


class Pair(NamedTuple):
    key: str  # the two tokens' places in the list, as '0-3'
    name: str
    side: str
    distance: str
    sight: str
    target: Target


class TokenRow(NamedTuple):
    name: str
    placed: BoardToken
    cell: str  # with its elevation
    allowance: str
    pairs: list[Pair | None]  # one for each row, and None for its own


def rows_of(board: Board, tokens: Sequence[BoardToken]) -> list[TokenRow]:
    names = display_names(tokens)

    def pair(viewer: int, other: int, target: Target | None) -> Pair | None:
        if target is None:
            return None
        distance = measure_of(target.slant_distance, board.rules.distance_unit)
        sight = _SIGHT_WORDS[target.sight] + (f" ({target.degree})" if target.degree else "")
        return Pair(f"{viewer}-{other}", names[other], tokens[other].token.side, distance, sight, target)

    rows = []
    for index, placed in enumerate(tokens):
        targets = {target.id: target for target in placed.targets}
        pairs = [pair(index, other, targets.get(one.token.id)) for other, one in enumerate(tokens)]
        allowance = measure_of(placed.allowance, board.rules.movement_unit)
        height = f", {height_words(placed.elevation, board.scene.cell)}" if placed.elevation else ""
        rows.append(TokenRow(names[index], placed, cell_name(placed.cell) + height, allowance, pairs))
    return rows


def move_lines(board: Board) -> list[tuple[str, str]]:
    """Each move's figure and price."""
    return [
        (move.figure, ". ".join([*price_words(move, board), *(["A wall stops it"] if move.blocked else [])]) + ".")
        for move in board.moves
    ]


class PlaceLink(NamedTuple):
    cell: str
    x: float
    y: float


class Remark(NamedTuple):
    message: str
    times: int
    places: list[PlaceLink]


class Trouble(NamedTuple):
    severity: str  # a finding's, or 'warning'
    advice: str
    remarks: list[Remark]


def troubles_of(grid: Grid, findings: Sequence[Finding], warnings: Sequence[Notice]) -> list[Trouble]:
    """Worst first, with harmless notes last. A warning is left out where findings of its code say more."""
    kinds: dict[tuple[str, str, str], list[Notice]] = {}
    for finding in findings:
        notice = Notice(finding.code, finding.message, (finding.at,) if finding.at else ())
        kinds.setdefault((finding.severity, finding.code, finding.advice), []).append(notice)
    found = {finding.code for finding in findings}
    for notice in warnings:
        if notice.code not in found:
            kinds.setdefault(("warning", notice.code, ""), []).append(notice)
    troubles = [Trouble(severity, advice, _remarks(grid, notices)) for (severity, _, advice), notices in kinds.items()]
    return sorted(troubles, key=lambda trouble: trouble.severity == "note")


def _remarks(grid: Grid, notices: Iterable[Notice]) -> list[Remark]:
    return [Remark(notice.message, notice.times, _places(grid, notice.places)) for notice in merged(notices)]


def _places(grid: Grid, points: Sequence[Point]) -> list[PlaceLink]:
    by_cell = {grid.name_at(point): point for point in points}
    return [PlaceLink(name, plain(x), plain(y)) for name, (x, y) in by_cell.items()]


class IndexEntry(NamedTuple):
    name: str
    href: str  # the page's path from the index, with '/' between folders and nothing escaped
    thumbnail: bytes | None
    warnings: tuple[Notice, ...]
    size_words: str


def render_index(entries: Sequence[IndexEntry]) -> bytes:
    """The maps are listed in the order given."""
    cards = [
        (entry, quote(entry.href, errors="replace"), entry.thumbnail and data_address(entry.thumbnail))
        for entry in entries
    ]
    return filled_in("index.html", cards=cards, is_ranked=any(entry.warnings for entry in entries))


def filled_in(template: str, **values: object) -> bytes:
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
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def _verbatim(name: str) -> Markup:
    """The page's modules are set one after another in a single script, so their imports go."""
    text = (files(__package__) / "page" / name).read_text(encoding="utf-8")
    return Markup(re.sub(r"^import .*\n", "", text, flags=re.MULTILINE))
