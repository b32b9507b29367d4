"""The page's words: how each token stands towards the others, and the moves."""

from collections.abc import Sequence
from typing import NamedTuple

from converter.drawing.moves import price_words
from converter.drawing.tokens import display_names
from converter.model.board import Board, BoardToken, Target
from converter.model.cells import cell_name
from converter.model.words import measure_of

_SIGHT_WORDS = {"clear": "clear", "cover": "cover", "none": "no sight"}


class Pair(NamedTuple):
    key: str  # the two tokens' places in the list, as '0-3'
    name: str
    side: str
    distance: str
    sight: str
    target: Target


class Row(NamedTuple):
    name: str
    placed: BoardToken
    cell: str
    allowance: str
    pairs: list[Pair | None]  # one for each row, and None for its own


def rows_of(board: Board, tokens: Sequence[BoardToken]) -> list[Row]:
    names = display_names(tokens)

    def pair(viewer: int, other: int, target: Target | None) -> Pair | None:
        if target is None:
            return None
        distance = measure_of(target.distance, board.rules.distance_unit)
        sight = _SIGHT_WORDS[target.sight] + (f" ({target.degree})" if target.degree else "")
        return Pair(f"{viewer}-{other}", names[other], tokens[other].token.side, distance, sight, target)

    rows = []
    for index, placed in enumerate(tokens):
        targets = {target.id: target for target in placed.targets}
        pairs = [pair(index, other, targets.get(one.token.id)) for other, one in enumerate(tokens)]
        allowance = measure_of(placed.allowance, board.rules.movement_unit)
        rows.append(Row(names[index], placed, cell_name(placed.cell), allowance, pairs))
    return rows


def move_lines(board: Board) -> list[tuple[str, str]]:
    """Each move's figure and price."""
    return [
        (move.figure, ". ".join([*price_words(move, board), *(["A wall stops it"] if move.blocked else [])]) + ".")
        for move in board.moves
    ]
