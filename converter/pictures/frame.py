"""What goes round the map: column letters, row numbers, a heading and the legend."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from converter.model.board import Board
from converter.model.cell_names import column_name
from converter.model.cells import Box, Point, corners, grown
from converter.model.scene import Scene
from converter.pictures import palette
from converter.pictures.layers import SWATCH, Key
from converter.pictures.lettering import one_line, text_width
from converter.pictures.marks import Discs, Fill, Labels, Line, Mark, Stroke
from converter.pictures.shapes import bounds_of, closed

_STEPS = (1, 2, 5, 10, 20, 50, 100, 200, 500)
_TITLE_LETTERS = 70
_NARROWEST = 34  # in text sizes, as are the rest
_SWATCH_HEIGHT = 1.45
_ROW_HEIGHT = 2.0
_FLOOR_NAME_HEIGHT = 2.0
_WIDE = 1.6  # a screen's width to its height


class Margins(NamedTuple):
    """Marks that go on top of the map, and the box that holds both."""

    box: Box
    marks: Sequence[Mark]


def title_of(scene: Scene, most_letters: int = _TITLE_LETTERS) -> str:
    """'Inn: Cellar'. A long name is cut short before the floor's is."""
    floor = f": {one_line(scene.floor, most_letters // 2)}" if scene.floor else ""
    return one_line(scene.name, most_letters - len(floor)) + floor


def label_step(room: float) -> int:
    """How many cells apart to put labels that each need this much room."""
    return next((step for step in _STEPS if step >= room), math.ceil(room))


def ruled(scene: Scene, box: Box, text_size: float) -> Margins:
    """The rim of what is drawn, with letters and numbers on all four sides. An inch map has a ruler on two of them."""
    grid, has_ruler = scene.grid, scene.source.format == "inch"
    (rows, columns), size = grid.shape, min(text_size * 0.85, max(0.42, text_size * 0.7))
    widest = max(text_width("M" * len(column_name(columns - 1)), size), text_width(str(rows), size))
    named_sides, texts = 1 if has_ruler else 2, list[tuple[Point, str]]()
    for column in range(0, columns, label_step(text_width("H" * len(column_name(columns - 1)), size) * 1.25)):
        if box.left <= (x := grid.middle_of(column, 0)) <= box.right:
            texts += [((x, y), column_name(column)) for y in (box.top - size, box.bottom + size)[:named_sides]]
    step, sides = label_step(size * 1.25), (box.left - (widest + size) / 2, box.right + (widest + size) / 2)
    for row in range(step, rows + 1, step):
        if box.top <= (y := grid.middle_of(row - 1, 1)) <= box.bottom:
            texts += [((x, y), str(row)) for x in sides[:named_sides]]
    marks: list[Mark] = [Stroke([closed(corners(box))], palette.INK, size * 0.09)]
    if has_ruler:
        ruler, width = _inch_ruler(box, scene.feet_per_inch / scene.cell_ft, size)
        marks, widest = [*marks, *ruler], max(widest, width)
    return Margins(grown(box, widest + size * 1.2), [*marks, Labels(texts, palette.FAINT_INK, size)])


def _inch_ruler(board: Box, cells_per_inch: float, size: float) -> tuple[list[Mark], float]:
    """Along the bottom and the right, counting from the table's corner; and the width of its widest label."""
    width = text_width(f"{int(max(board.right, board.bottom) / cells_per_inch)}in", size)
    step = label_step((width + size) / cells_per_inch)
    per_label = step if 1 < step <= 5 else 5 if step > 5 else 2
    ticks: list[Line] = []
    texts: list[tuple[Point, str]] = []
    for is_across, ends in ((True, board[::2]), (False, board[1::2])):
        first, last = (end / cells_per_inch * per_label / step for end in ends)
        for tick in range(math.ceil(first - 1e-6), int(last + 1e-6) + 1):
            at, is_labelled = tick * step / per_label * cells_per_inch, tick % per_label == 0
            out = size * (0.55 if is_labelled else 0.3)
            ticks.append(
                [(at, board.bottom), (at, board.bottom + out)]
                if is_across
                else [(board.right, at), (board.right + out, at)]
            )
            if is_labelled:
                spot = (at, board.bottom + size * 1.25) if is_across else (board.right + size * 0.75 + width / 2, at)
                texts.append((spot, f"{tick * step // per_label}in"))
    return [Stroke(ticks, palette.INK, size * 0.07), Labels(texts, palette.INK, size)], width


def side_by_side(boards: Sequence[Board], text_size: float) -> list[Point]:
    """How far to move each of some floors, to fill a screen. Shifts of whole cells keep hatching on the grid."""
    box = ruled(boards[0].scene, boards[0].box, text_size).box
    width, height = math.ceil(box.width + text_size), math.ceil(box.height + _FLOOR_NAME_HEIGHT * text_size)
    count = len(boards)
    across = min(range(1, count + 1), key=lambda some: max(some * width / _WIDE, math.ceil(count / some) * height))
    return [(index % across * width, index // across * height) for index in range(count)]


def moved_box(box: Box, by: Point) -> Box:
    return Box(box.left + by[0], box.top + by[1], box.right + by[0], box.bottom + by[1])


def framed(boards: Sequence[Board], captions: Sequence[str], keys: Sequence[Key], text_size: float) -> Margins:
    """A whole sheet, round one floor or several `side_by_side`. Its margin covers whatever spills off them."""
    scene, shifts = boards[0].scene, side_by_side(boards, text_size)
    one_floor = ruled(scene, boards[0].box, text_size)
    maps = [moved_box(boards[0].box, shift) for shift in shifts]
    inner = bounds_of(map(corners, maps))
    outer = bounds_of(corners(moved_box(one_floor.box, shift)) for shift in shifts)
    rulers = [moved(mark, shift) for shift in shifts for mark in one_floor.marks]
    title = title_of(scene)
    if boards[1:]:
        rise = one_floor.box.top - boards[0].box.top - text_size * 0.7
        names = [
            ((at.left, at.top + rise), one_line(one.scene.floor, 40)) for one, at in zip(boards, maps, strict=True)
        ]
        rulers.append(Labels(names, palette.INK, text_size * 1.25, bold=True, centred=False))
        title = one_line(scene.name, _TITLE_LETTERS)
        outer = outer._replace(top=outer.top - _FLOOR_NAME_HEIGHT * text_size)
    width = max(inner.width, _NARROWEST * text_size)
    left = inner.left + (inner.width - width) / 2
    heading, top = _heading(title, captions, (left, outer.top), width, text_size)
    legend, bottom = _legend(keys, (left, outer.bottom), width, text_size)
    side = inner.left - min(outer.left, left - text_size) + text_size * 0.4
    box = Box(inner.left - side, top - text_size, inner.right + side, bottom + text_size * 0.8)
    margin = Fill([[corners(grown(box, 1)), *map(corners, maps)]], palette.WHITE)
    return Margins(box, [margin, *rulers, *heading, *legend])


def _heading(title: str, captions: Sequence[str], foot: Point, width: float, size: float) -> tuple[list[Mark], float]:
    """The marks, set upwards from their bottom-left corner, and their top."""
    left, bottom = foot
    lines = [line for caption in captions for line in _wrapped(one_line(caption, 400), width, size)]
    top = bottom - size * 1.45 * len(lines)
    texts = [((left, top + size * 1.45 * (index + 0.4)), line) for index, line in enumerate(lines)]
    title_size = min(size * 1.6, width / max(text_width(title, 1, bold=True), 1))
    return [
        Labels([((left, top - size * 1.2), title)], palette.INK, title_size, bold=True, centred=False),
        Labels(texts, palette.FAINT_INK, size, centred=False),
    ], top - size * 2.1


def _wrapped(text: str, width: float, size: float) -> Iterator[str]:
    line = ""
    for word in text.split():
        if line and text_width(f"{line} {word}", size) > width:
            yield line
            line = ""
        line = f"{line} {word}".lstrip()
    yield line


def _legend(keys: Sequence[Key], corner: Point, width: float, size: float) -> tuple[list[Mark], float]:
    """The keys in columns below a top-left corner, and their bottom."""
    scale = size * _SWATCH_HEIGHT
    indent = SWATCH.width * scale + size * 0.55
    columns = _columns(keys, width, size, indent)
    marks: list[Mark] = []
    texts = []
    x = corner[0]
    spare = (width - sum(needed for _, needed in columns)) / max(len(columns), 1)
    for column, needed in columns:
        for row, key in enumerate(column):
            y = corner[1] + size * (0.4 + row * _ROW_HEIGHT)
            marks += [moved(mark, (x, y), scale) for mark in key.marks]
            texts.append(((x + indent, y + scale / 2), key.meaning))
        x += needed + min(spare, size * 2)
    bottom = corner[1] + size * _ROW_HEIGHT * max((len(column) for column, _ in columns), default=0)
    return [*marks, Labels(texts, palette.INK, size * 0.92, centred=False)], bottom


def _columns(keys: Sequence[Key], width: float, size: float, indent: float) -> list[tuple[Sequence[Key], float]]:
    """The shortest columns that fit the width, each with its own width."""
    columns: list[tuple[Sequence[Key], float]] = []
    for rows in range(1, len(keys) + 1):
        groups = [keys[first : first + rows] for first in range(0, len(keys), rows)]
        columns = [(group, indent + max(text_width(key.meaning, size) for key in group) + size) for group in groups]
        if sum(needed for _, needed in columns) <= width:
            break
    return columns


def moved(mark: Mark, to: Point, scale: float = 1) -> Mark:
    def line(points: Line) -> list[Point]:
        return [(to[0] + x * scale, to[1] + y * scale) for x, y in points]

    match mark:
        case Fill(polygons=polygons, hatch=hatch):
            if hatch:
                dash = hatch.dash and hatch.dash * scale
                hatch = hatch._replace(spacing=hatch.spacing * scale, width=hatch.width * scale, dash=dash)
            return mark._replace(polygons=[list(map(line, polygon)) for polygon in polygons], hatch=hatch)
        case Stroke(lines=lines, dash=dashes):
            dashes = dashes and (dashes[0] * scale, dashes[1] * scale)
            return mark._replace(lines=list(map(line, lines)), width=mark.width * scale, dash=dashes)
        case Discs():
            return mark._replace(centres=line(mark.centres), radius=mark.radius * scale)
        case Labels():
            return mark._replace(texts=[(line([at])[0], text) for at, text in mark.texts], size=mark.size * scale)
