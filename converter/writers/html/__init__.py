"""The prep sheet: one page, with its script, style and art inside it, that works offline."""

from converter import progress
from converter.drawing import palette
from converter.drawing.drawing import Drawing
from converter.drawing.viewers import viewers_of
from converter.model.board import Board, BoardToken
from converter.model.notices import Notice
from converter.writers.backdrop import find_backdrop
from converter.writers.html import chart, tables
from converter.writers.html.cell_data import cell_data
from converter.writers.html.templates import filled_in
from converter.writers.html.troubles import troubles_of
from converter.writers.request import Rendered, Request
from converter.writers.sheet import cell_px_for, findings_to_show, size_words
from converter.writers.svg import ART_ZOOM

# The table grows with the square of this.
_MOST_TOKENS = 60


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
        chart=chart.chart_of(drawing, backdrop, tokens, drawing.rings(findings)),
        rows=tables.rows_of(board, tokens),
        chosen=next((index for index, one in enumerate(tokens) if viewers and one is viewers[0]), 0),
        layers=options.layers,
        moves=tables.move_lines(board),
        troubles=None if options.players else troubles_of(findings, (*board.warnings, *warnings)),
        data=cell_data(board, tokens),
    )
    faults = tuple(finding for finding in findings if finding.needs_attention)
    return Rendered(page, warnings=tuple(warnings), thumbnail=chart.thumbnail_of(drawing, backdrop), findings=faults)


def _listed_tokens(board: Board, viewers: list[BoardToken], warnings: list[Notice]) -> list[BoardToken]:
    """The tokens that can be picked. Of too many, those asked for come first."""
    if len(board.tokens) <= _MOST_TOKENS:
        return list(board.tokens)
    message = f"The page draws every token but lists only {_MOST_TOKENS}; --show NAME puts one among them."
    warnings.append(Notice("tokens-unlisted", message))
    asked = {viewer.token.id for viewer in viewers}
    return sorted(board.tokens, key=lambda placed: placed.token.id not in asked)[:_MOST_TOKENS]
