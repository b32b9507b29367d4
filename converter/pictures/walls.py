"""Walls, doors and windows: as drawn, and on the cell edges where they stop steps."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, islice, repeat

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from converter.model.board import Board
from converter.model.cells import Point, grown, midpoint
from converter.model.scene import SORT_OF_WALL, Wall
from converter.model.transform import clipped
from converter.pictures import palette
from converter.pictures.layers import Key, Layer, Look, joined, symbol
from converter.pictures.marks import Dash, Discs, Fill, Labels, Line, Mark, Stroke
from converter.pictures.shapes import facing_of, lines_of, outlines, regular, toward
from converter.raster.heights import Uprights, walker

_WIDTH = 0.13
_ON_THE_BRINK_CELLS = 1e-3
_SAMPLE = [[(0.15, 0.5), (1.45, 0.5)]]
_WINDOW = "Window or see-through wall"
_CLEAR_OF = "Wall overhead or underfoot"
_ONE_WAY = "Stops only from the arrow's side"


def _leaves(lines: Sequence[Line], colour: str) -> list[Mark]:
    """A slab along each line."""
    slabs = []
    for a, b in {frozenset(line): line for line in lines}.values():  # maps often have a door twice
        side = facing_of(a, b) + 90
        slabs.append([[toward(a, side, 0.14), toward(b, side, 0.14), toward(b, side, -0.14), toward(a, side, -0.14)]])
    return [Fill(slabs, colour), Stroke(outlines(slabs), palette.INK, 0.05)]


def low_wall(lines: Sequence[Line]) -> list[Mark]:
    """A row of stones, where a full wall is solid."""
    return [Stroke(lines, palette.INK, 0.2), Stroke(lines, palette.LOW_STONE, 0.13, dash=(0.16, 0.173))]


def _hollow(lines: Sequence[Line], dash: Dash) -> list[Mark]:
    return [Stroke(lines, palette.INK, 0.18, dash=dash), Stroke(lines, palette.LOW_STONE, 0.11, dash=dash)]


def _door(lines: Sequence[Line]) -> list[Mark]:
    return [*_leaves(lines, palette.ORANGE), Discs([midpoint(a, b) for a, b in lines], palette.INK, 0.06)]


def _open_door(lines: Sequence[Line]) -> list[Mark]:
    """Two posts, with the way between them dotted."""
    posts = [end for line in lines for end in line]
    way = Stroke(lines, palette.EARTH, 0.06, dash=(0, 0.14))
    return [way, Discs(posts, palette.INK, 0.17), Discs(posts, palette.ORANGE, 0.12)]


def _secret(lines: Sequence[Line]) -> list[Mark]:
    return lettered_s([midpoint(a, b) for a, b in lines])


def lettered_s(middles: Sequence[Point]) -> list[Mark]:
    letters = Labels([(middle, "S") for middle in middles], palette.WHITE, 0.36, bold=True)
    return [Discs(middles, palette.WHITE, 0.29), Discs(middles, palette.VIOLET, 0.25), letters]


def _arrows(lines: Sequence[Line]) -> list[Mark]:
    """An arrowhead that runs into each line from its left."""
    sides = [(midpoint(a, b), facing_of(a, b) - 90) for a, b in lines]
    heads = [[regular(toward(middle, side, 0.22), 0.17, 3, side + 180)] for middle, side in sides]
    return [Stroke(outlines(heads), palette.WHITE, 0.06), Fill(heads, palette.INK)]


# In the order in which they are painted.
_LOOKS: dict[str, Look[Line]] = {
    "Curtain (stops sight only)": lambda lines: [Stroke(lines, palette.INK, _WIDTH, dash=(0, 0.22))],
    "Partly stops sight": lambda lines: [Stroke(lines, palette.INK, 0.1, dash=(0.25, 0.22))],
    "Low curtain": lambda lines: _hollow(lines, (0, 0.3)),
    "Low, and partly stops sight": lambda lines: _hollow(lines, (0.25, 0.35)),
    _CLEAR_OF: lambda lines: [Stroke(lines, palette.FAINT_INK, 0.05, dash=(0.3, 0.15))],
    "Low wall": low_wall,
    "Wall": lambda lines: [Stroke(lines, palette.INK, _WIDTH)],
    _WINDOW: lambda lines: [Stroke(lines, palette.INK, 0.2), Stroke(lines, "#a8dcfa", 0.12)],
    "Door": _door,
    "Open door": _open_door,
    "Secret door": lambda lines: _leaves(lines, palette.VIOLET) + _secret(lines),
    "Open secret door": lambda lines: _open_door(lines) + _secret(lines),
    _ONE_WAY: _arrows,
}


def _meaning(wall: Wall, is_low: bool, is_met: bool) -> str | None:
    """A wall is drawn for what it does. One that stops nothing is not drawn."""
    if not is_met:
        return _CLEAR_OF
    if wall.is_door:
        door = "secret door" if wall.kind == "secret-door" else "door"
        return f"Open {door}" if wall.open else door.capitalize()
    if wall.sight_when_shut == "passes" or wall.kind == "window":
        return _WINDOW if wall.stops_movement_when_shut else None
    if wall.sight_when_shut != "blocks":
        return "Low, and partly stops sight" if is_low else "Partly stops sight"
    if not wall.stops_movement_when_shut:
        return "Low curtain" if is_low else "Curtain (stops sight only)"
    return "Low wall" if is_low else "Wall"


def wall_layer(board: Board, over_art: bool) -> Layer:
    box = grown(board.grid.box, 0.5)
    lines: dict[str, list[Line]] = defaultdict(list)
    uprights, cell_ft = Uprights(board.scene.walls, board.grid, board.elevation), board.scene.cell_ft
    is_met = np.logical_or(uprights.stop(walker(cell_ft)).any(axis=1), not board.rules.options["heights"])
    alike = zip(map(SORT_OF_WALL, uprights.walls), uprights.are_low(cell_ft).tolist(), is_met.tolist(), strict=True)
    remaining = iter(uprights.walls)
    for (_, *how), run in groupby(alike):
        walls = list(islice(remaining, len(list(run))))
        parts = [(part.a, part.b) for part in map(clipped, walls, repeat(box)) if part]
        if parts and (meaning := _meaning(walls[0], *how)):
            lines[meaning] += parts
            if side := walls[0].one_way:
                lines[_ONE_WAY] += parts if side == "left" else [(b, a) for a, b in parts]
    used = [(meaning, look) for meaning, look in _LOOKS.items() if meaning in lines]
    marks = [mark for meaning, look in used for mark in look(lines[meaning])]
    if over_art:
        shut = [line for meaning, group in lines.items() if not meaning.startswith("Open") for line in group]
        marks.insert(0, Stroke(shut, palette.WHITE, _WIDTH + 0.09, 0.85))
    return Layer("walls", marks, [Key(meaning, look(_SAMPLE)) for meaning, look in used])


def edge_layer(board: Board, air: BaseGeometry) -> Layer:
    """The rasterised walls. They lie under the drawn ones, so they show only where the two differ.

    The brink of the cells of open air is no wall, and has a line of its own.
    """

    def look(lines: Sequence[Line]) -> list[Mark]:
        return [Stroke(lines, palette.PINK, 0.06)]

    shut = [edge for edge in board.edges if not edge.open]
    lines: list[Line] = [(edge.a, edge.b) for edge in shut if air.is_empty or edge.kind != "window"]
    if not air.is_empty:
        brinks = shapely.MultiLineString([(edge.a, edge.b) for edge in shut if edge.kind == "window"])
        lines += lines_of(brinks - air.buffer(_ON_THE_BRINK_CELLS))
    return joined("edges", symbol("Wall on the grid", look, lines, _SAMPLE[0]))
