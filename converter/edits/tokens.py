"""Adding a token or moving one, as `--token NAME@CELL[:SIDE]` asks."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, cast, get_args

from converter.errors import InputError, UsageError, choices
from converter.files.text import encodable
from converter.model.cells import Cell, cell_name, parse_cell
from converter.model.scene import Scene, Side, Token
from converter.model.words import folded, same_word


class TokenPlacing(NamedTuple):
    name: str
    cell: Cell
    side: Side | None = None


def parse_placing(text: str) -> TokenPlacing:
    name, _, place = encodable(text).rpartition("@")
    cell_text, _, side_text = place.partition(":")
    cell = parse_cell(cell_text)
    if not name.strip() or cell is None:
        raise UsageError(f"--token '{text}' should be NAME@CELL, like Ash@F7 or Ogre@5,6:hostile")
    side = same_word(side_text, get_args(Side))
    if side_text and side is None:
        raise UsageError(f"--token '{text}': '{side_text}' is not a side; {choices(side_text, get_args(Side))}")
    return TokenPlacing(name.strip(), cell, cast(Side | None, side))


def tokens_named(scene: Scene, name: str) -> list[Token]:
    """By id, else by exact name, else by name in any letter case."""
    return (
        [token for token in scene.tokens if token.id == name]
        or [token for token in scene.tokens if token.name == name]
        or [token for token in scene.tokens if folded(token.name) == folded(name)]
    )


def only_token_named(scene: Scene, name: str) -> Token | None:
    """The one token with this name or id, if any; several is an error."""
    matches = tokens_named(scene, name)
    if len(matches) > 1:
        ids = ", ".join(f"{token.id} at {cell_name((int(token.at[0]), int(token.at[1])))}" for token in matches[:8])
        raise InputError(f"{len(matches)} tokens are named '{name}'; give one's id in place of the name ({ids})")
    return matches[0] if matches else None


def enforce_on_board(scene: Scene, cell: Cell) -> None:
    if not (0 <= cell[0] < scene.columns and 0 <= cell[1] < scene.rows):
        last = scene.columns - 1, scene.rows - 1
        raise InputError(
            f"the cell {cell_name(cell)} is off the board, which runs from A1 (0,0) to "
            f"{cell_name(last)} ({last[0]},{last[1]})"
        )


def new_token(scene: Scene, name: str) -> Token:
    """A one-cell token with an id of its own, not yet placed."""
    ids = {token.id for token in scene.tokens}
    return Token(next(f"added-{n}" for n in range(1, len(ids) + 2) if f"added-{n}" not in ids), name, (0, 0))


def on_cell(token: Token, cell: Cell) -> Token:
    """The token with its top-left cell here."""
    half = token.cells_across / 2
    return token._replace(at=(cell[0] + half, cell[1] + half))


def with_token(scene: Scene, token: Token) -> Scene:
    """Put a token in place of the one with its id, or after the rest."""
    if any(token.id == other.id for other in scene.tokens):
        return replace(scene, tokens=tuple(token if token.id == other.id else other for other in scene.tokens))
    return replace(scene, tokens=(*scene.tokens, token))


def with_placing(scene: Scene, placing: TokenPlacing) -> Scene:
    enforce_on_board(scene, placing.cell)
    token = on_cell(only_token_named(scene, placing.name) or new_token(scene, placing.name), placing.cell)
    return with_token(scene, token._replace(side=placing.side or token.side))


def with_stats(token: Token, stats: Mapping[str, Any]) -> Token:
    """The token with these stats in place of any that it had under the same names."""
    return token._replace(stats=_merged_stats(token.stats, stats))


def _merged_stats(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(old)
    for key, value in new.items():
        earlier = merged.pop(same_word(key, old) or key, None)
        merged[key] = _merged_stats(earlier, value) if isinstance(earlier, dict) and isinstance(value, dict) else value
    return merged
