"""A small map in plain ASCII, for the terminal."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from string import ascii_uppercase

import numpy as np
from numpy.typing import NDArray

from converter.model.board import COVER, DARK, DIM, DIMLY, TERRAIN_MARKS, UNSEEN, Board, BoardToken, Edge
from converter.model.cell_names import cell_name, column_name
from converter.model.cells import midpoint
from converter.model.grid import Grid
from converter.model.hex_grid import LINE_SPACING
from converter.pictures.frame import title_of
from converter.pictures.ground import terrain_shown
from converter.pictures.light import ILL_SEEN_WORDS, best_perceived, ill_seen
from converter.pictures.stairs import stairheads_of
from converter.pictures.views import best_sight, viewers_of

_WIDTH = 79
_MAP_WIDTH = 72
_MAP_HEIGHT = 60
_MOST_NAMED = 26
_EDGE_SIGNS = {"curtain": ":", "window": "=", "door": "+", "secret-door": "$"}
_STAIRS_SIGNS = {"up": "<", "down": ">"}
_MEANINGS = {
    "|": "wall",
    "+": "door",
    "/": "open door",
    "$": "secret door",
    "=": "window or brink",
    ":": "curtain",
    "#": "impassable",
    "~": "difficult",
    "^": "greater difficult",
    "'": "open air",
    "<": "stairs up",
    ">": "stairs down",
    "&": "other stairs or teleport",
    "*": "within one move",
    "%": "in cover",
    ",": "dim light",
    "x": "darkness",
    ";": ILL_SEEN_WORDS["dimly"],
    "?": ILL_SEEN_WORDS["unseen"],
}

Characters = NDArray[np.str_]


def preview_lines(board: Board, show: tuple[str, ...] = ()) -> list[str]:
    """The map and its key, at most 79 characters wide. The tokens in `show` add their reach and sight."""
    viewers = viewers_of(board, show) if show else []
    # Lines of hexes lie closer than a cell's length, and are spread out to whole characters.
    pitch_x, pitch_y = board.scene.hexes.lengthwise((1, LINE_SPACING)) if board.scene.hexes else (1, 1)
    across, down = _characters_per_cell(
        math.ceil(board.grid.box.right / pitch_x), math.ceil(board.grid.box.bottom / pitch_y)
    )
    across, down = across / pitch_x, down / pitch_y
    canvas = _floor(board.grid, _cell_signs(board, viewers), across, down)
    # Doors go last, so that a scaled-down wall cannot hide one.
    for edge in sorted(board.edges, key=lambda edge: "door" in edge.kind):
        edge = _squared_off(edge, board.grid) if board.scene.hexes else edge
        (left, right), (top, bottom) = _span(edge.a[0], edge.b[0], across), _span(edge.a[1], edge.b[1], down)
        canvas[top:bottom, left:right] = _edge_sign(edge)
    heads = stairheads_of(board)
    for head in heads:  # over the walls, so that a scaled-down one cannot hide them
        x, y = np.clip(board.grid.centre(board.grid.cell_at(head.at)), 0, board.grid.box[2:])
        canvas[int(y * down), int(x * across)] = _STAIRS_SIGNS.get(head.sign, "&")
    used = set(np.unique(canvas).tolist())
    key = [f"{sign} {meaning}" for sign, meaning in _MEANINGS.items() if sign in used]
    key += ["blank: out of sight"] if viewers else []
    remarks = {
        one.token.id: f", {ILL_SEEN_WORDS[how]}" for how, some in ill_seen(board, viewers).items() for one in some
    }
    for placed, letter in zip(board.tokens, _letters(board.tokens), strict=True):
        x, y = np.clip(placed.centre, 0, board.grid.box[2:])
        canvas[int(y * down), int(x * across)] = letter
        where = cell_name(placed.cell) + remarks.get(placed.token.id, "")
        key += [f"{letter} {_ascii(placed.token.name)} ({where})"] if letter != "@" else []
    key += ["@ other tokens"] if len(board.tokens) > _MOST_NAMED else []
    key += [_ascii(f"{board.grid.name_at(head.at)}: {head.title}", _WIDTH) for head in heads[:_MOST_NAMED]]
    key += ["(scaled down)"] if down < 2 else []
    title = [_ascii(title_of(board.scene), _WIDTH)] if board.scene.floor else []
    return [*title, *_with_rulers(canvas, board, across, down), *_wrapped(key)]


def _characters_per_cell(columns: int, rows: int) -> tuple[float, float]:
    """Two each way give every edge a place of its own. A character is about twice as tall as it is wide."""
    if 2 * columns <= _MAP_WIDTH and 2 * rows <= _MAP_HEIGHT:
        return min(4, _MAP_WIDTH // columns), 2
    across = min(2, _MAP_WIDTH / columns, 2 * _MAP_HEIGHT / rows)
    return across, across / 2


def _cell_signs(board: Board, viewers: Sequence[BoardToken]) -> Characters:
    signs = np.array([*TERRAIN_MARKS, "'"])[terrain_shown(board)]
    is_open = signs == "."
    if viewers:
        sight, perceived = best_sight(board, viewers), best_perceived(board, viewers)
        signs[is_open & (perceived == DIMLY)] = ";"
        signs[is_open & (sight == COVER)] = "%"
        signs[is_open & (perceived == UNSEEN)] = "?"
        signs[is_open & (sight == UNSEEN)] = " "
        for column, row in (cell for viewer in viewers for cell in viewer.ground_in_reach(board.grid)):
            signs[row, column] = "*"
    elif board.light is not None:
        signs[is_open & board.shown & (board.light == DIM)] = ","
        signs[is_open & board.shown & (board.light == DARK)] = "x"
    return signs


def _floor(grid: Grid, signs: Characters, across: float, down: float) -> Characters:
    canvas = np.full((int(grid.box.bottom * down) + 1, int(grid.box.right * across) + 1), " ")
    x, y = (grid.centres(np.flatnonzero(grid.on_map)) * (across, down)).astype(int).T
    # Where several cells share a character, the first speaks for them.
    places, first = np.unique(y * canvas.shape[1] + x, return_index=True)
    canvas.flat[places] = signs[grid.on_map][first]
    return canvas


def _squared_off(edge: Edge, grid: Grid) -> Edge:
    """A hex's edge as a short one through its middle, upright or level, on the canvas."""
    x, y = np.clip(midpoint(edge.a, edge.b), 0, grid.box[2:]).tolist()
    half = 0 if abs(edge.a[0] - edge.b[0]) < abs(edge.a[1] - edge.b[1]) else 0.2
    return edge._replace(a=(max(x - half, 0), y), b=(x + half, y))


def _span(start: float, end: float, scale: float) -> tuple[int, int]:
    return int(min(start, end) * scale), int(max(start, end) * scale) + 1


def _edge_sign(edge: Edge) -> str:
    return "/" if edge.open else _EDGE_SIGNS.get(edge.kind, "|" if edge.a[0] == edge.b[0] else "-")


def _letters(tokens: Sequence[BoardToken]) -> Iterator[str]:
    """Each token's initial if that is free, or else the next free letter."""
    free = list(ascii_uppercase)
    for placed in tokens:
        initial = placed.token.name[:1].upper()
        yield free.pop(free.index(initial) if initial in free else 0) if free else "@"


def _ascii(name: str, most: int = 30) -> str:
    letters = (letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    return "".join(letter if " " <= letter <= "~" else "?" for letter in letters)[:most]


def _with_rulers(canvas: Characters, board: Board, across: float, down: float) -> Iterator[str]:
    margin = len(str(board.scene.rows))
    heading = ""
    for column in range(board.scene.columns):
        place, name = int(board.grid.middle_of(column, 0) * across), column_name(column)
        if (place > len(heading) or not heading) and margin + place + len(name) < _WIDTH:
            heading = heading.ljust(place) + name
    yield f"{'':{margin}} {heading}"
    numbers = {int(board.grid.middle_of(row, 1) * down): row + 1 for row in reversed(range(board.scene.rows))}
    for index, line in enumerate(canvas):
        yield f"{numbers.get(index, ''):>{margin}} {''.join(line)}".rstrip()


def _wrapped(entries: Sequence[str]) -> Iterator[str]:
    line = ""
    for entry in entries:
        if len(line) + len(entry) > _WIDTH:
            yield line.rstrip()
            line = ""
        line += entry + "   "
    yield line.rstrip()
