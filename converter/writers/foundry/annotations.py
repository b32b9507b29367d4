"""The board under `flags.vttgrid` and, for the tokens that `--show` names, drawn where only the GM sees it.

Players' browsers receive a scene's whole record, so all this is out of their sight but is not secret.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from converter.model.board import COVER, IMPASSABLE, UNSEEN, Board, BoardMove, BoardToken
from converter.model.words import plain
from converter.options import LAYERS
from converter.writers.board import board_to_json
from converter.writers.foundry.frame import FloorToWrite, Frame
from converter.writers.foundry.records import Record, is_ours, put
from converter.writers.foundry.regions import drawing, in_pixels, region, without_holes

_FLAGS_VERSION = 1
_BAND_COLOURS = ("#d7301f", "#fc8d59", "#fee08b", "#91cf60", "#4575b4", "#998ec3", "#8c6d5a")
_SIGHT_LAYERS = ((COVER, "cover", "#e69f00"), (UNSEEN, "out of sight", "#222222"))
_REACH_COLOUR, _MOVE_COLOUR = "#00b3b3", "#cc33aa"
_FILL = {"fillType": 1, "fillAlpha": 0.25, "strokeWidth": 0}
_LABEL_CELLS, _LINE_CELLS = 0.3, 0.08


class _Zone(NamedTuple):
    layer: str
    name: str
    colour: str
    cells: ArrayLike  # [column, row]


def remove_annotations(record: Record) -> None:
    """Those that an earlier conversion drew."""
    for key in ("drawings", "regions"):
        record[key] = [entry for entry in record[key] if not is_ours(entry, "layer")]


def add_annotations(record: Record, floors: Sequence[FloorToWrite], ids: Mapping[str, str]) -> None:
    """`ids` gives each token's id in the record."""
    boards, options = [floor.request.board() for floor in floors], floors[0].request.options
    layers = LAYERS if options.layers is None else options.layers
    put(record, "flags.vttgrid", _flags(boards[0], floors, ids))
    framed_boards = [(board, floor.frame) for board, floor in zip(boards, floors, strict=True)]
    for shown, (board, frame) in product(boards[0].tokens_named(options.show), framed_boards):
        is_here = any(one.token.id == shown.token.id for one in board.tokens)
        token = shown if is_here else shown.elsewhere.get(board.scene.floor)
        for zone in _zones(board, token) if token else ():
            if zone.layer in layers and np.size(zone.cells):
                entries = _as_regions(zone, frame) if options.draw_as == "regions" else _as_drawings(zone, frame)
                record[options.draw_as] += [_marked(entry, zone.layer) for entry in entries]
        if "moves" in layers:
            moves = (move for move in board.moves if move.move.figure == shown.token.id and len(move.line) > 1)
            record["drawings"] += [_marked(_move_drawing(move, frame), "moves") for move in moves]


def _flags(board: Board, floors: Sequence[FloorToWrite], ids: Mapping[str, str]) -> Record:
    """The keys of a board file. Options are a list, since Foundry would split a key at its dots."""
    document, frame = board_to_json(board if floors[1:] else replace(board, floors=())), floors[0].frame
    options = [{"name": name, "value": value} for name, value in document["rules"]["options"].items()]
    place = {"origin": frame.pixels((0, 0)), "cell_px": plain(frame.canvas.cell_px, 6)}
    place |= {"hex_origin": document["grid"]["origin"]} if board.scene.hexes else {}
    others = [{"name": other["name"]} | _answers(other, ids) for other in document.get("floors", ())]
    return {
        "version": _FLAGS_VERSION,
        "rules": document["rules"] | {"options": options},
        "grid": document["grid"] | place | ({"level": frame.level.name} if frame.level.name else {}),
        **_answers(document, ids),
        **({"floors": others} if others else {}),
        **({"stairs": document["stairs"]} if "stairs" in document else {}),
    }


def _answers(floor: Record, ids: Mapping[str, str]) -> Record:
    """A target on a floor that has a file of its own keeps its id."""
    tokens = [token for token in floor["tokens"] if not token.get("synthetic")]
    for entry in (*tokens, *(target for token in tokens for target in token["targets"]), *floor["moves"]):
        entry["id"] = ids.get(entry["id"], entry["id"])
    maps = {key: floor[key] for key in ("terrain", "elevation", "steps") if key in floor}
    return maps | {"tokens": tokens, "moves": floor["moves"]}


def _zones(board: Board, placed: BoardToken) -> Iterator[_Zone]:
    name, passable = placed.token.name, board.terrain != IMPASSABLE
    if placed.range is not None:
        for index, band in enumerate(board.rules.bands):
            cells = np.argwhere((passable & (placed.range == index)).T)
            yield _Zone("bands", f"{name}: {band.name}", _BAND_COLOURS[index % len(_BAND_COLOURS)], cells)
    if placed.sight is not None:
        for value, words, colour in _SIGHT_LAYERS:
            yield _Zone("cover", f"{name}: {words}", colour, np.argwhere((passable & (placed.sight == value)).T))
    yield _Zone("reach", f"{name}: one move", _REACH_COLOUR, list(placed.ground_in_reach(board.grid)))


def _as_regions(zone: _Zone, frame: Frame) -> list[Record]:
    return [region(zone.name, zone.colour, in_pixels(frame.grid.shape_of(zone.cells), frame), frame)]


def _as_drawings(zone: _Zone, frame: Frame) -> list[Record]:
    """One drawing for each piece, with the label on the largest."""
    polygons = in_pixels(frame.grid.shape_of(zone.cells), frame)
    pieces = sorted((piece for polygon in polygons for piece in without_holes(polygon)), key=lambda piece: -piece.area)
    style = _FILL | {"fillColor": zone.colour}
    entries = [drawing([(x, y) for x, y in piece.exterior.coords], frame) | style for piece in pieces]
    entries[0] |= _label(zone.name, frame)
    return entries


def _move_drawing(move: BoardMove, frame: Frame) -> Record:
    line_px = [(x, y) for x, y in map(frame.pixels, move.line)]
    stroke = {"strokeWidth": round(frame.canvas.cell_px * _LINE_CELLS), "strokeColor": _MOVE_COLOUR, "strokeAlpha": 1}
    return drawing(line_px, frame) | {"fillType": 0} | stroke | _label(f"{move.figure}: {move.move.pace}", frame)


def _label(text: str, frame: Frame) -> Record:
    return {"text": text, "fontSize": min(max(round(frame.canvas.cell_px * _LABEL_CELLS), 8), 256), "textAlpha": 1}


def _marked(entry: Record, layer: str) -> Record:
    return entry | {"flags": {"vttgrid": {"layer": layer}}}
