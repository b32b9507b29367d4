"""Choosing the tokens whose view is drawn."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from converter.errors import InputError, choices
from converter.model.board import Board, BoardToken


def has_maps(token: BoardToken) -> bool:
    return token.range is not None and token.sight is not None


def best_sight(viewers: Sequence[BoardToken]) -> NDArray[np.uint8]:
    """For each cell, the best view that any of the tokens has of it."""
    return reduce(np.minimum, (viewer.sight for viewer in viewers if viewer.sight is not None))


def viewers_of(board: Board, show: Sequence[str]) -> list[BoardToken]:
    """The tokens with these names or ids. With none named, the first living friend, or else the first token."""
    if not show:
        mapped = filter(has_maps, board.tokens)
        return sorted(mapped, key=lambda one: (one.token.dead, one.token.side != "friendly"))[:1]
    return list(filter(has_maps, tokens_named(board, show)))


def tokens_named(board: Board, names: Sequence[str]) -> list[BoardToken]:
    """Each token that has one of these names or ids, in the order named."""
    chosen: dict[str, BoardToken] = {}
    for name in names:
        matches = {one.token.id: one for one in board.tokens if one.token.answers_to(name)}
        if not matches:
            known = (one.token.name for one in board.tokens)
            raise InputError(f"has no token '{name}' on the board to show; {choices(name, known)}")
        chosen |= matches
    return list(chosen.values())
