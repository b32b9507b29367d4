"""Drawn moves: the line, the cells that it became, where each turn ends, and its price."""

from collections.abc import Sequence

import shapely

from converter.drawing import palette
from converter.drawing.lettering import Lettering
from converter.drawing.marks import Discs, Fill, Key, Labels, Layer, Line, Mark, Stroke
from converter.drawing.shapes import centre_of, corners, facing_of, grown, lines_of, outlines, regular, toward
from converter.model.board import Board, BoardMove
from converter.model.cells import Cell, Point
from converter.model.scene import Box
from converter.model.words import count_of, measure_of

_SAMPLE = [(0.1, 0.5), (1.35, 0.5)]


def arrow(lines: Sequence[Line], colour: str) -> list[Mark]:
    """Lines with a head at the end of the last."""
    heads = [[regular(line[-1], 0.24, 3, facing_of(*line[-2:]))] for line in lines[-1:]]
    casing = [Stroke(lines, palette.WHITE, 0.19), Stroke(outlines(heads), palette.WHITE, 0.09)]
    return [*casing, Stroke(lines, colour, 0.1), Fill(heads, colour)]


def cross(at: Point) -> list[Mark]:
    ends = regular(at, 0.26, 4, 45)
    strokes = [ends[::2], ends[1::2]]
    return [Stroke(strokes, palette.WHITE, 0.2), Stroke(strokes, palette.VERMILION, 0.11)]


def footprints(cells: Sequence[Cell] | Sequence[Point], colour: str) -> list[Mark]:
    """A small square in each cell of a path."""
    squares = [[corners(grown(Box(column, row, column + 1, row + 1), -0.2))] for column, row in cells]
    return [Fill(squares, colour, 0.24), Stroke(outlines(squares), colour, 0.025, 0.8)]


def _stops(spots: Sequence[Point], colour: str) -> list[Mark]:
    numbers = Labels([(spot, str(turn)) for turn, spot in enumerate(spots, 1)], colour, 0.34, bold=True)
    return [Discs(spots, colour, 0.31), Discs(spots, palette.WHITE, 0.25), numbers]


def price_words(move: BoardMove, board: Board) -> list[str]:
    """The price as drawn, and under a game of squares the price on the grid."""
    inches = measure_of(move.length_in + move.turning_in, "inches")
    words = [f"{move.move.pace.capitalize()}: {inches}, {count_of(move.turns, 'turn')}"]
    if move.grid and move.cells_end_early:
        words.append("Grid: no way through")
    elif move.grid:
        turns = "" if move.grid.turns is None else f", {count_of(move.grid.turns, 'turn')}"
        words.append(f"Grid: {measure_of(move.grid.cost, board.rules.movement_unit)}{turns}")
    return words


def room_for_moves(moves: Sequence[BoardMove]) -> list[Box]:
    """What labels should keep off."""
    stops = [Box(x - 0.2, y - 0.2, x + 1, y + 1) for move in moves for x, y in move.stops]
    return stops + [Box(x + 0.2, y + 0.2, x + 0.8, y + 0.8) for move in moves for x, y in move.cells]


def move_layer(board: Board, lettering: Lettering) -> Layer:
    if not board.moves:
        return Layer("moves")
    sides = {token.id: token.side for token in board.scene.tokens}
    marks: list[Mark] = []
    for move in board.moves:
        colour = palette.SIDES[sides[move.move.figure]]
        drawn = shapely.linestrings([*move.line, move.line[-1]])
        lines = lines_of(shapely.clip_by_rect(shapely.remove_repeated_points(drawn), *grown(lettering.board, 0.1)))
        # A turn's number sits at a corner of its cell, to leave the line and its head in view.
        stops = [toward(centre_of(cell), 315, 0.5) for cell in move.stops]
        marks += [*footprints(move.cells, colour), *arrow(lines, colour), *_stops(stops, colour)]
        marks += cross(move.line[-1]) if move.blocked else []
    for move in board.moves:
        colour = palette.SIDES[sides[move.move.figure]]
        spots = [centre_of(cell) for cell in move.cells[::-1]]
        texts = lettering.beside(price_words(move, board), spots, 0.6)
        marks.append(Labels(texts, colour, lettering.size * 0.9, bold=True, halo=palette.WHITE))
    return Layer("moves", marks, _keys(any(move.blocked for move in board.moves)))


def _keys(any_blocked: bool) -> list[Key]:
    return [
        Key("Move as drawn", arrow([_SAMPLE], palette.FAINT_INK)),
        Key("Its cells", footprints([(-0.1, 0), (0.7, 0)], palette.FAINT_INK)),
        Key("End of a turn", _stops([(0.8, 0.5)], palette.FAINT_INK)),
        *([Key("Stopped by a wall", cross((0.8, 0.5)))] if any_blocked else []),
    ]
