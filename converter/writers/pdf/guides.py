"""What helps to put the pages together: their names, overlap marks, a ruler and a plan."""

from collections.abc import Sequence

from converter.drawing import palette
from converter.drawing.fonts import one_line
from converter.drawing.frame import label_step
from converter.drawing.marks import Labels, Line, Mark, Stroke
from converter.drawing.shapes import closed, corners
from converter.model.cells import Point, column_name
from converter.model.scene import Box
from converter.writers.pdf.tiling import MARGIN, OVERLAP, Tile, Tiling

_TEXT_IN = 0.11
_TICK_IN = 0.14
_RULER_INCHES = 3
_RULER_CM = 5


def foot_marks(tiling: Tiling, words: str) -> list[Mark]:
    """A ruler of inches and centimetres to check the printer, and a line of text. In inches on the page."""
    y = tiling.page[1] - MARGIN - 0.04
    lines: list[Line] = [[(MARGIN, y), (MARGIN + _RULER_INCHES, y)]]
    lines += [[(MARGIN + inch, y), (MARGIN + inch, y - 0.11)] for inch in range(_RULER_INCHES + 1)]
    lines += [[(MARGIN + cm / 2.54, y), (MARGIN + cm / 2.54, y + 0.07)] for cm in range(_RULER_CM + 1)]
    left = MARGIN + _RULER_INCHES + 0.15
    check = f"The ruler is {_RULER_INCHES} inches; its lower ticks are centimetres. Print at 100%."
    return [
        Stroke(lines, palette.INK, 0.01),
        Labels([((left, y - 0.1), words)], palette.INK, _TEXT_IN, bold=True, centred=False),
        Labels([((left, y + 0.06), check)], palette.FAINT_INK, _TEXT_IN * 0.85, centred=False),
    ]


def tile_guides(tiling: Tiling, tile: Tile, inches_per_cell: float, title: str) -> list[Mark]:
    """A page's margins, in inches on the page."""
    shown = Box(MARGIN, MARGIN, MARGIN + tile.box.width, MARGIN + tile.box.height)
    return [
        Stroke([closed(corners(shown))], palette.INK, 0.006),
        *_overlap_marks(tiling, tile, shown),
        Labels(_cell_names(tile, inches_per_cell), palette.FAINT_INK, _TEXT_IN * 0.9),
        *foot_marks(tiling, f"Page {tile.name} · {one_line(title, 40)}"),
    ]


def _overlap_marks(tiling: Tiling, tile: Tile, shown: Box) -> list[Mark]:
    """Dashes where the cut edges of the pages to the right and below will lie, running on into the margin."""
    lines: list[Line] = []
    if tile.column < tiling.columns - 1:
        x = shown.right - OVERLAP
        lines.append([(x, shown.top - _TICK_IN), (x, shown.bottom + _TICK_IN)])
    if tile.row < tiling.rows - 1:
        y = shown.bottom - OVERLAP
        lines.append([(shown.left - _TICK_IN, y), (shown.right + _TICK_IN, y)])
    # They lie just inside the overlap, so that the next page hides them.
    lines = [[(x + 0.015, y + 0.015) for x, y in line] for line in lines]
    return [Stroke(lines, palette.WHITE, 0.025), Stroke(lines, palette.INK, 0.012, dash=(0.08, 0.06))]


def _cell_names(tile: Tile, inches_per_cell: float) -> list[tuple[Point, str]]:
    def centres(start: float, end: float) -> list[tuple[int, float]]:
        cells = range(round(start / inches_per_cell), round(end / inches_per_cell), label_step(0.25 / inches_per_cell))
        return [(cell, MARGIN + (cell + 0.5) * inches_per_cell - start) for cell in cells]

    edge = MARGIN - _TEXT_IN
    columns = [((x, edge + 0.02), column_name(column)) for column, x in centres(tile.box.left, tile.box.right)]
    return columns + [((edge, y), str(row + 1)) for row, y in centres(tile.box.top, tile.box.bottom)]


def plan_marks(tiles: Sequence[Tile], inches_per_cell: float) -> list[Mark]:
    """Where each page goes, in cells on the map."""
    boxes = [Box(*(side / inches_per_cell for side in tile.box)) for tile in tiles]
    size = max(boxes[0].width, boxes[0].height) / 9
    cuts = [[(box.left, box.bottom), (box.left, box.top), (box.right, box.top)] for box in boxes]
    middles = [((box.left + box.right) / 2, (box.top + box.bottom) / 2) for box in boxes]
    names = [(middle, tile.name) for middle, tile in zip(middles, tiles, strict=True)]
    return [
        Stroke(cuts, palette.WHITE, size * 0.14),
        Stroke(cuts, palette.BLUE, size * 0.06),
        Labels(names, palette.BLUE, size, bold=True, halo=palette.WHITE),
    ]
