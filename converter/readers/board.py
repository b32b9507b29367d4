"""Our own board. Only its name, grid and scene are read; all the rest is worked out again."""

import math
from dataclasses import replace

from converter.errors import InputError
from converter.files.document import Document
from converter.files.schema import enforce_version, validate
from converter.files.syntax import enforce_depth
from converter.messages import remedy
from converter.model.origin import Origin
from converter.model.scene import Scene
from converter.model.stored import BOARD_FORMAT, HEXES_VERSION, scene_from_json
from converter.options import ReadOptions


def read(document: Document, options: ReadOptions) -> Scene:
    board = document.value
    if not isinstance(board, dict) or board.get("format") != BOARD_FORMAT:
        raise InputError("is not a vttgrid board" + remedy("from", "; leave out --from to have its format found"))
    enforce_version(board.get("version"), HEXES_VERSION, "board")
    used = {key: board[key] for key in ("format", "version", "name", "grid", "scene") if key in board}
    enforce_depth(used)
    validate(_with_nothing_worked_out(used), "board", document.text)
    if any(map(math.isnan, used["grid"].get("origin", ()))):  # it passes any bounds
        raise InputError("nan is not a usable number", "grid.origin")
    scene = scene_from_json(used["name"], used["grid"], used["scene"])
    ids = [token.id for token in scene.tokens]
    if len(set(ids)) < len(ids):
        raise InputError("two tokens have the same id; give each its own", "scene.tokens")
    for index, move in enumerate(scene.moves):
        if move.figure not in ids:
            raise InputError(f"no token has the id '{move.figure}'", f"scene.moves[{index}].figure")
    return replace(scene, origin=Origin(is_a_board=True))


def _with_nothing_worked_out(used: dict[str, object]) -> dict[str, object]:
    """Fill the unread keys, so that the board's schema judges only those that are read."""
    lists: dict[str, object] = {key: [] for key in ("edges", "standing", "tokens", "moves", "warnings")}
    unread = {"source": {"format": "board"}, "rules": {"name": "none", "options": {}}}
    return lists | unread | {"terrain": ["."], "steps": ["00"]} | used
