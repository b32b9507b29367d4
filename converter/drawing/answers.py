"""The working behind an answer: one pair's sight lines, and a path, a cell to shoot from and a burst."""

from collections.abc import Sequence

from converter.drawing import palette
from converter.drawing.marks import SWATCH, Discs, Fill, Hatch, Key, Layer, Line, Mark, Polygon, Stroke
from converter.drawing.moves import arrow, footprints
from converter.drawing.shapes import centre_of, closed, corners, middle_of, outlines, polygons_of, regular, toward
from converter.geometry.polygons import shape_of_cells
from converter.model.board import BoardToken, Target
from converter.model.cells import Cell, Point

_SAMPLE = [(0.15, 0.5), (1.4, 0.5)]


def _clear(lines: Sequence[Line]) -> list[Mark]:
    eye = Discs([lines[0][0]], palette.VIOLET, 0.11)
    return [Stroke(lines, palette.WHITE, 0.13), Stroke(lines, palette.VIOLET, 0.06), eye]


def _blocked(lines: Sequence[Line]) -> list[Mark]:
    return [Stroke(lines, palette.WHITE, 0.15), Stroke(lines, palette.VERMILION, 0.08, dash=(0.2, 0.2))]


_CLEAR_KEY = Key("Clear sight line", _clear([_SAMPLE]))
_BLOCKED_KEY = Key("No sight line", _blocked([_SAMPLE]))


def sight_line_layer(viewer: BoardToken, other: BoardToken, target: Target) -> Layer:
    """The lines that the rules found clear, or else one line from middle to middle."""
    direct = [[middle_of(viewer), middle_of(other)]]
    if target.sight == "none":
        return Layer("answer", _blocked(direct), [_BLOCKED_KEY])
    lines = [[target.seen_from, end] for end in target.seen] if target.seen_from else []
    return Layer("answer", _clear(lines or direct), [_CLEAR_KEY])


def path_layer(cells: Sequence[Cell], size: int) -> Layer:
    """The way that a token of this size goes, given by its top-left cells."""
    if len(cells) < 2:
        return Layer("answer")
    marks = footprints(cells, palette.GREEN) + arrow([[centre_of(cell, size) for cell in cells]], palette.GREEN)
    return Layer("answer", marks, [Key("Path", arrow([_SAMPLE], palette.GREEN))])


def shot_layer(cell: Cell | None, size: int) -> Layer:
    def sights(at: Point) -> list[Mark]:
        ticks = [[toward(at, facing, 0.14), toward(at, facing, 0.46)] for facing in range(0, 360, 90)]
        lines = [closed(regular(at, 0.32)), *ticks]
        return [Stroke(lines, palette.WHITE, 0.15), Stroke(lines, palette.VIOLET, 0.07)]

    if cell is None:
        return Layer("answer")
    return Layer("answer", sights(centre_of(cell, size)), [Key("Nearest clear shot", sights((0.8, 0.5)))])


def burst_layer(cells: Sequence[Cell]) -> Layer:
    def marks(polygons: Sequence[Polygon]) -> list[Mark]:
        dots = Fill(polygons, palette.VERMILION, 0.7, Hatch((45,), 0.354, 0.09, dash=0))
        return [Fill(polygons, palette.ORANGE, 0.3), dots, Stroke(outlines(polygons), palette.VERMILION, 0.08)]

    if not cells:
        return Layer("answer")
    return Layer("answer", marks(polygons_of(shape_of_cells(cells))), [Key("Area", marks([[corners(SWATCH)]]))])
