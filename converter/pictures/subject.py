"""What a request asks to have drawn: which part of the board, in whose view, and with which layers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import shapely

from converter.edits.players import party_of
from converter.errors import InputError
from converter.messages import flag, remedy
from converter.model.board import Board, BoardToken, Part
from converter.model.building import floors_of, split_floor
from converter.model.cell_names import cell_name, corners_of_range
from converter.model.cells import Box, Cell, corners, grown, holds
from converter.model.notices import Finding, Notice
from converter.options import VIEW_LAYERS
from converter.pictures.floors import every_token, floor_away
from converter.pictures.shapes import bounds_of
from converter.pictures.views import sees_any, viewers_of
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
        # A handout with no tokens is played on, as a mat is, so its light will change once torches are carried in.
        if not is_a_handout or use != "picture" or self.board.scene.tokens:
            layers.add("light")
        if options.show or not (is_a_handout and use == "picture"):
            layers |= set(VIEW_LAYERS)
        # Out-of-sight shading would only darken the map if the viewer is a stand-in, or is outside the crop.
        if not options.show and any(one.synthetic or not holds(self.board.box, one.centre) for one in self.viewers):
            layers.discard("cover")
        # Likewise if it is on another floor and sees none of this one. A prep sheet's layers are for all its floors.
        see_nothing = (floor_away(self.board, one) and not sees_any(self.board, one) for one in self.viewers)
        if use != "sheet" and not options.show and any(see_nothing):
            layers -= {"bands", "cover"}
        return layers

    def findings(self) -> tuple[Finding, ...]:
        """Players get none, since a gap or a repair can mark a secret door."""
        if self.request.for_players:
            return ()
        found = findings_in(self.request.scene, layout_of(self.request.board()))
        return tuple(one for one in found if not (self.board.part and one.at) or holds(self.board.box, one.at))


def subject_of(request: Request, warnings: list[Notice]) -> Subject:
    """The floor that is on top, or else the one that --crop names."""
    floor, crop = split_floor(request.options.crop or "", request.scene)
    request = request if floor is None else request.on_floor(floor)
    board, show = request.board(), request.options.show
    if request.for_players:
        _refuse_views_of_others(board, show)
    floors = board.every_floor if floor is None else [board]
    placed = [one for each in floors for one in each.tokens if not one.synthetic]
    if ends := corners_of_range(crop) or (crop and placed and _range_round(placed)):  # the other crop is 'tokens'
        board = _cropped(board, floors, *ends, show)
    elif crop:
        warnings.append(Notice("crop-ignored", "The map has no tokens to crop to, so all of it is drawn."))
    return Subject(request, board, viewers_of(board, show))


def subjects_of(request: Request, warnings: list[Notice]) -> list[Subject]:
    """One for each floor, from the lowest, or only for the one that --crop names."""
    is_one_floor = split_floor(request.options.crop or "", request.scene)[0] is not None
    requests = [request] if is_one_floor else [request.on_floor(one.floor) for one in floors_of(request.scene)]
    subjects = [subject_of(one, warnings) for one in requests]
    warnings[:] = dict.fromkeys(warnings)
    return in_one_box(subjects)


def in_one_box(subjects: Sequence[Subject]) -> list[Subject]:
    """Floors that are drawn together take in the same cells, even where the players know less of one."""
    box = bounds_of(corners(subject.board.box) for subject in subjects)
    return [
        one._replace(board=replace(one.board, part=one.board.part._replace(box=box))) if one.board.part else one
        for one in subjects
    ]


def _refuse_views_of_others(board: Board, show: tuple[str, ...]) -> None:
    party = party_of([one.token for one in every_token(board)])
    try:
        strangers = [one.token.name for one in board.tokens_named(show) if not (one.token in party or one.synthetic)]
    except InputError as problem:
        raise InputError("the players' copy " + problem.message + _YOUR_OWN) from None
    if strangers:
        raise InputError(f"the players' copy has no view for '{strangers[0]}'" + _YOUR_OWN)


def _range_round(tokens: Sequence[BoardToken]) -> tuple[Cell, Cell]:
    box = grown(Box(*shapely.multipoints([cell for one in tokens for cell in one.cells]).bounds), _MARGIN_CELLS)
    return (int(box.left), int(box.top)), (int(box.right), int(box.bottom))


def _cropped(board: Board, drawn: Sequence[Board], first: Cell, last: Cell, show: tuple[str, ...]) -> Board:
    """Cut to a range of cells. A token stays if it is in that range on a `drawn` floor, or if `show` names it."""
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
    inside = [one for floor in drawn for one in floor.tokens if any(cells[cell[::-1]] for cell in one.cells)]
    ids = {one.token.id for one in (*inside, *board.tokens_named(show)) or every_token(board)[:1]}

    def kept(floor: Board) -> Board:
        return replace(floor, tokens=tuple(one for one in floor.tokens if one.token.id in ids))

    return cut_to(replace(kept(board), floors=tuple(map(kept, board.floors))), part)
