"""Tokens that are on another floor than the one that is drawn: their maps of it, and their ghosts."""

from collections.abc import Sequence
from dataclasses import replace

from converter.model.board import Board, BoardToken
from converter.model.cells import Point, holds
from converter.model.scene import Side
from converter.pictures import palette
from converter.pictures.layers import SWATCH_MIDDLE, Key, Layer
from converter.pictures.lettering import Lettering, one_line
from converter.pictures.marks import Fill, Labels, Mark, Stroke
from converter.pictures.shapes import closed
from converter.pictures.stairs import FLOOR_LETTERS
from converter.pictures.tokens import NAME_LETTERS, body, initials, width_of, without_floor


def every_token(board: Board) -> list[BoardToken]:
    """Those of every floor, from the lowest."""
    return [one for floor in board.every_floor for one in floor.tokens]


def floor_label(board: Board) -> str:
    """The name of the floor on top, or nothing where there is no other to tell it from."""
    return board.scene.floor if board.scene.other_floors else ""


def floor_away(board: Board, placed: BoardToken) -> Board | None:
    """The floor that a token stands on, unless that is the one on top."""
    return next((floor for floor in board.floors if any(one.token.id == placed.token.id for one in floor.tokens)), None)


def as_on(board: Board, placed: BoardToken) -> BoardToken:
    """A token with its maps of the floor that is on top. It has none of a floor that it neither sees nor reaches."""
    if floor_away(board, placed) is None:
        return placed
    without_maps = replace(placed, range=None, sight=None, perceives=None, reach=None, rings=())
    return placed.elsewhere.get(board.scene.floor, without_maps)


def whereabouts(board: Board, placed: BoardToken) -> str:
    """'below on Cellar', or nothing for a token that is on the floor on top."""
    if (floor := floor_away(board, placed)) is None:
        return ""
    rise = floor.scene.floor_elevation - board.scene.floor_elevation
    return f"{'above ' if rise > 0 else 'below ' if rise < 0 else ''}on {one_line(floor.scene.floor, FLOOR_LETTERS)}"


def ghost_layer(board: Board, tokens: Sequence[BoardToken], lettering: Lettering) -> Layer:
    """For each of these that is on another floor, a faint figure straight above or below where it stands."""
    marks: list[Mark] = []
    for one in tokens:
        if (where := whereabouts(board, one)) and holds(board.box, one.centre):
            name, width = one_line(without_floor(one.token.name), NAME_LETTERS), width_of(one, board.scene)
            words = lettering.beside([f"{name}, {where}"], [one.centre], width / 2 + 0.1)
            marks += _ghost(one.token.side, one.centre, width, initials(name))
            marks.append(Labels(words, palette.FAINT_INK, lettering.size * 0.9, bold=True, halo=palette.WHITE))
    return Layer("tokens", marks, [Key("On another floor", _ghost("neutral", SWATCH_MIDDLE, 1, ""))] if marks else [])


def _ghost(side: Side, at: Point, width: float, letters: str) -> list[Mark]:
    """It is wider than a token, so that it shows round one that stands in the same place."""
    outline, colour = body(side, at, width + 0.2), palette.SIDES[side]
    return [
        Fill([[outline]], palette.WHITE, 0.55),
        Stroke([closed(outline), closed(body(side, at, width))], colour, 0.035, 0.8),
        Labels([(at, letters)] if letters else [], colour, width * 0.3),
    ]
