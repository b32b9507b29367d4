"""The board as JSON, checked against its schema."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from converter import progress
from converter.files.json_layout import laid_out
from converter.files.schema import validate
from converter.model.board import (
    LIGHT_MARKS,
    SIGHT_MARKS,
    TERRAIN_MARKS,
    Board,
    BoardMove,
    BoardStairs,
    BoardToken,
    Target,
)
from converter.model.building import all_tokens
from converter.model.cells import Point
from converter.model.scene import Scene
from converter.model.stored import (
    BOARD_FORMAT,
    FLOORS_VERSION,
    HEXES_VERSION,
    SQUARES_VERSION,
    as_json,
    notice_to_json,
    record,
    scene_to_json,
    source_to_json,
)
from converter.model.words import plain
from converter.writers import Rendered, Request

_DIGITS = "0123456789"
_TARGETS_AT_ONCE = 10_000


def render(request: Request) -> Rendered:
    def checked(board: Board) -> dict[str, Any]:
        picture = replace(request, scene=board.scene).art.picture_to_name
        board = replace(board, scene=replace(board.scene, picture=picture))
        document = _floor_to_json(replace(board, tokens=()), request.scene.floor)
        return document | {"tokens": _checked_tokens(board, document)}

    board = request.board()
    document = checked(board) | ({"floors": map(checked, board.floors)} if board.floors else {})
    opened = [f"{within}{key}" for within in ("", "floors.") for key in ("rules", "scene", "tokens", "moves")]
    return Rendered(laid_out(document, opened=[*opened, "floors"]))


def _checked_tokens(board: Board, document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """They are checked in batches, since hundreds of tokens take hundreds of megabytes as JSON values."""
    batch = _TARGETS_AT_ONCE // (len(all_tokens(board.scene)) + 1)
    # The map is checked with the first batch, and left out of the later ones.
    mapless: dict[str, Any] = document | {"scene": document["scene"] | {"walls": [], "areas": []}, "edges": []}
    for first in progress.counted("checking the board", range(0, max(len(board.tokens), 1), batch)):
        entries = [_token(token, board.scene) for token in board.tokens[first : first + batch]]
        validate((mapless if first else document) | {"tokens": entries}, "board")
        yield from entries


def board_to_json(board: Board) -> dict[str, Any]:
    top, *others = (_floor_to_json(one, board.scene.floor) for one in (board, *board.floors))
    return top | ({"floors": others} if others else {})


def _floor_to_json(board: Board, opening_floor: str) -> dict[str, Any]:
    scene, rules = board.scene, board.rules
    is_opening, is_a_building = scene.floor == opening_floor, bool(scene.other_floors or board.stairs)
    hexes = record(scene.hexes) if scene.hexes else {}
    document = {
        "format": BOARD_FORMAT,
        "version": FLOORS_VERSION if is_a_building else HEXES_VERSION if scene.hexes else SQUARES_VERSION,
        "name": scene.name if is_opening else scene.floor,
        "floor": scene.floor if scene.other_floors else None,
        "source": source_to_json(scene),
        "rules": {
            "name": rules.name,
            "title": rules.title,
            "options": dict(rules.options),
            "distance_unit": rules.distance_unit,
            "movement_unit": rules.movement_unit,
            "bands": [record(band, "meaning") for band in rules.bands],
        },
        "grid": {"columns": scene.columns, "rows": scene.rows, "cell": record(scene.cell), **hexes},
        "warnings": [notice_to_json(notice) for notice in board.warnings],
        "terrain": map_rows(board.terrain, TERRAIN_MARKS),
        "elevation": board.elevation.tolist() if board.elevation.any() else None,
        "light": None if board.light is None else map_rows(board.light, LIGHT_MARKS),
        "steps": [row.tobytes().hex() for row in board.steps],
        "edges": [record(edge) for edge in board.edges],
        "standing": [
            {"cell": list(cell), "at": as_json(board.standing[cell])}
            for cell in sorted(board.standing, key=lambda cell: cell[::-1])
        ],
        "bridges": [record(wall, "kind") for wall in board.bridges],
        **as_json(board.details),
        "tokens": [_token(token, scene) for token in board.tokens],
        "moves": [_move(move, scene) for move in board.moves],
        "scene": scene_to_json(scene),
        "stairs": list(map(_stairs, board.stairs)) if is_opening and is_a_building else None,
    }
    return {key: value for key, value in document.items() if value is not None}


def map_rows(values: NDArray[np.uint8], marks: str) -> list[str]:
    """One string a row, one mark a cell."""
    text = values.tobytes().translate(marks.encode().ljust(256)).decode()
    width = values.shape[1]
    return [text[start : start + width] for start in range(0, len(text), width)]


def target_to_json(target: Target) -> dict[str, Any]:
    entry = {
        "id": target.id,
        "name": target.name,
        "distance": target.distance,
        "slant_distance": target.slant_distance,
        "band": target.band,
        "engaged": target.engaged,
        "sight": target.sight,
        "lines": target.lines,
        "height_difference": target.height_difference,
        "reachable": target.reachable,
        "summary": target.summary,
    }
    if target.floor:
        entry["floor"] = target.floor
    if target.light:
        entry["light"], entry["perceived"] = target.light, target.perceived
    if target.degree:
        entry["degree"] = target.degree
    if target.screened_by:
        entry["screened_by"] = list(target.screened_by)
    if target.behind:
        entry["behind"] = target.behind
    if target.seen_from:
        entry["seen_from"] = list(_rounded(target.seen_from))
        entry["seen"] = [list(_rounded(point)) for point in target.seen]
    entry.update(target.details)
    return entry


@lru_cache(maxsize=65_536)
def _rounded(point: Point) -> Point:
    """Sight lines end on the same few corners again and again, and rounding is slow."""
    return plain(point[0]), plain(point[1])


def _token(placed: BoardToken, scene: Scene) -> dict[str, Any]:
    token = placed.token
    entry = {
        "id": token.id,
        "name": token.name,
        "side": token.side,
        "cell": list(placed.cell),
        "cells": as_json(placed.cells) if scene.hexes or placed.is_long else None,
        "size": placed.size,
        "elevation": placed.elevation,
        "hidden": token.hidden or None,
        "dead": token.dead or None,
        "synthetic": placed.synthetic or None,
        "allowance": plain(placed.allowance),
        **as_json(placed.details),
        **_maps(placed),
        "floors": [{"name": name} | _maps(there) for name, there in placed.elsewhere.items()] or None,
        "targets": [target_to_json(target) for target in placed.targets],
    }
    return {key: value for key, value in entry.items() if value is not None}


def _maps(placed: BoardToken) -> dict[str, Any]:
    return {
        "range": None if placed.range is None else map_rows(placed.range, _DIGITS),
        "sight": None if placed.sight is None else map_rows(placed.sight, SIGHT_MARKS),
        "reach": None if placed.reach is None else list(map(list, placed.reach)),
    }


def _stairs(placed: BoardStairs) -> dict[str, Any]:
    stairs = placed.stairs
    only_if_so = {"name": stairs.landing.name, "one_way": not stairs.both_ways, "secret": stairs.is_secret}
    return {
        "kind": stairs.landing.kind,
        "from": {"floor": stairs.floor, "cells": as_json(placed.cells)},
        "to": {"floor": stairs.to_floor, "cells": as_json(placed.to_cells)},
        "cost": plain(placed.cost),
    } | {key: value for key, value in only_if_so.items() if value}


def _move(converted: BoardMove, scene: Scene) -> dict[str, Any]:
    table_inches_per_cell = scene.cell_ft / scene.feet_per_inch
    end = [plain(value * table_inches_per_cell) for value in converted.line[-1]]
    return {
        "figure": converted.figure,
        "id": converted.move.figure,
        "pace": converted.move.pace,
        "length": plain(converted.length_in),
        "turning": plain(converted.turning_in),
        **({"climbing": plain(converted.climbing_in)} if converted.climbing_in else {}),
        "cost": plain(converted.cost_in),
        "turns": converted.turns,
        **({"leg": converted.leg, "first_turn": converted.first_turn} if converted.leg > 1 else {}),
        **({"slowed_from": converted.slowed_from} if converted.slowed_from else {}),
        "blocked_at": end if converted.blocked else None,
        "cells": as_json(converted.cells),
        "stops": as_json(converted.stops),
        "grid": converted.grid and {"cost": plain(converted.grid.cost), "turns": converted.grid.turns},
        **as_json(converted.details),
    }
