"""What a request asks to have drawn: which part of the board, in whose view, and with which layers."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import shapely

from converter.edits.players import party_of
from converter.errors import InputError
from converter.messages import flag, remedy
from converter.model.board import Board, BoardToken, Part
from converter.model.cell_names import cell_name, corners_of_range
from converter.model.cells import Box, Cell, grown, holds
from converter.model.notices import Finding, Notice
from converter.options import VIEW_LAYERS
from converter.pictures.views import viewers_of
from converter.raster.cutting import cut_to
from converter.repair import layout_of
from converter.repair.checks import findings_in
from converter.writers import Request

Use = Literal["picture", "sheet", "mat"]

_MARGIN_CELLS = 3  # round the tokens

_YOUR_OWN = remedy("no-players", "; --no-players gives your own")


class Subject(NamedTuple):
    request: Request
    board: Board  # with nothing outside the crop
    viewers: list[BoardToken]

    def layers(self, use: Use, over_art: bool) -> set[str]:
        """What --layers names, or else what suits the use."""
        options, is_a_handout = self.request.options, self.request.for_players
        if options.layers is not None:
            return set(options.layers)
        layers = set() if is_a_handout and over_art else {"walls"}
        if use == "mat" and not options.show:
            return layers
        layers |= {"tokens"} if is_a_handout else {"tokens", "moves"}
        # A handout with nobody on it is a map to play on, as a mat is, and the torches have yet to come.
        if not is_a_handout or use != "picture" or self.board.scene.tokens:
            layers.add("light")
        if options.show or not (is_a_handout and use == "picture"):
            layers |= set(VIEW_LAYERS)
        # The shadow of one who is not really there would only darken the map.
        if not options.show and any(one.synthetic or not holds(self.board.box, one.centre) for one in self.viewers):
            layers.discard("cover")
        return layers

    def findings(self) -> tuple[Finding, ...]:
        """Players get none, since a gap or a repair can mark a secret door."""
        if self.request.for_players:
            return ()
        found = findings_in(self.request.scene, layout_of(self.request.board()))
        return tuple(one for one in found if not (self.board.part and one.at) or holds(self.board.box, one.at))


def subject_of(request: Request, warnings: list[Notice]) -> Subject:
    board, options = request.board(), request.options
    if request.for_players:
        _refuse_views_of_others(board, options.show)
    if options.crop == "tokens" and board.tokens[0].synthetic:
        warnings.append(Notice("crop-ignored", "The map has no tokens to crop to, so all of it is drawn."))
    elif options.crop:
        board = _cropped(board, *(corners_of_range(options.crop) or _round_the_tokens(board)), options.show)
    return Subject(request, board, viewers_of(board, options.show))


def _refuse_views_of_others(board: Board, show: tuple[str, ...]) -> None:
    party = party_of([one.token for one in board.tokens])
    try:
        strangers = [one.token.name for one in board.tokens_named(show) if not (one.token in party or one.synthetic)]
    except InputError as problem:
        raise InputError("the players' copy " + problem.message + _YOUR_OWN) from None
    if strangers:
        raise InputError(f"the players' copy has no view for '{strangers[0]}'" + _YOUR_OWN)


def _round_the_tokens(board: Board) -> tuple[Cell, Cell]:
    box = grown(Box(*shapely.multipoints([cell for one in board.tokens for cell in one.cells]).bounds), _MARGIN_CELLS)
    return (int(box.left), int(box.top)), (int(box.right), int(box.bottom))


def _cropped(board: Board, first: Cell, last: Cell, show: tuple[str, ...]) -> Board:
    """The tokens outside go, but for those whose view is asked for."""
    grid, cells = board.grid, np.zeros(board.grid.shape, dtype=bool)
    cells[max(first[1], 0) : max(last[1] + 1, 0), max(first[0], 0) : max(last[0] + 1, 0)] = True
    if not (cells & grid.on_map).any():
        end = cell_name((grid.columns - 1, grid.rows - 1))
        raise InputError(
            flag("crop") + f" {cell_name(first)}:{cell_name(last)} is off the map, which runs from A1 to {end}"
        )
    block = grid.shape_where(cells).envelope & shapely.box(*grid.box)
    part = Part(cells, block, Box(*block.bounds))
    if board.part:
        part = part._replace(cells=cells & board.part.cells, shape=block & board.part.shape)
    inside = [one for one in board.tokens if any(cells[cell[::-1]] for cell in one.cells)]
    ids = {one.token.id for one in (*inside, *board.tokens_named(show)) or board.tokens[:1]}
    return cut_to(replace(board, tokens=tuple(one for one in board.tokens if one.token.id in ids)), part)
