"""Our own board. Only its name, grid and scene are read; all the rest is worked out again."""

import math
from dataclasses import replace
from typing import Any

from converter.errors import InputError
from converter.files.document import Document
from converter.files.schema import enforce_version, validate
from converter.files.syntax import enforce_depth
from converter.messages import remedy
from converter.model.building import enforce_floors, joined
from converter.model.origin import Origin
from converter.model.scene import Scene
from converter.model.stored import BOARD_FORMAT, FLOORS_VERSION, scene_from_json
from converter.options import ReadOptions


def read(document: Document, options: ReadOptions) -> Scene:
    board = document.value
    if not isinstance(board, dict) or board.get("format") != BOARD_FORMAT:
        raise InputError("is not a vttgrid board" + remedy("from", "; leave out --from to have its format found"))
    enforce_version(board.get("version"), FLOORS_VERSION, "board")
    used = _keys_that_are_read(board)
    if isinstance(floors := board.get("floors", []), list):
        enforce_floors(1 + len(floors))
        floors = [_keys_that_are_read(one) if isinstance(one, dict) else one for one in floors]
    if floors != []:
        used["floors"] = floors
    enforce_depth(used)
    validate(used, "board", document.text)
    others = (_floor_in(one, f"floors[{index}].") for index, one in enumerate(floors))
    return joined(_floor_in(used, ""), (replace(one, source=replace(one.source, level=one.name)) for one in others))


def _floor_in(board: dict[str, Any], path: str) -> Scene:
    if any(map(math.isnan, board["grid"].get("origin", ()))):  # it passes any bounds
        raise InputError("nan is not a usable number", f"{path}grid.origin")
    scene = scene_from_json(board["name"], board["grid"], board["scene"])
    ids = [token.id for token in scene.tokens]
    if len(set(ids)) < len(ids):
        raise InputError("two tokens have the same id; give each its own", f"{path}scene.tokens")
    for index, move in enumerate(scene.moves):
        if move.figure not in ids:
            raise InputError(f"no token has the id '{move.figure}'", f"{path}scene.moves[{index}].figure")
    return replace(scene, origin=Origin(is_a_board=True))


def _keys_that_are_read(board: dict[str, Any]) -> dict[str, Any]:
    """With the others filled in, so that the board's schema judges only these."""
    used = {key: board[key] for key in ("format", "version", "name", "grid", "scene") if key in board}
    lists: dict[str, object] = {key: [] for key in ("edges", "standing", "tokens", "moves", "warnings")}
    unread = {"source": {"format": "board"}, "rules": {"name": "none", "options": {}}}
    return lists | unread | {"terrain": ["."], "steps": ["00"]} | used
