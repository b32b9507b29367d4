"""What stays while tokens move: the floor, the stairs and the walls. It is most of the drawing, so it is kept."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress, count
from operator import ne
from secrets import token_hex
from typing import Any, NamedTuple

from converter.model.board import Board
from converter.model.building import floors_of
from converter.model.cells import Point
from converter.model.scene import Wall
from converter.pictures.drawing import Drawing
from converter.pictures.layers import Layer
from converter.pictures.marks import Line, Stroke
from converter.pictures.svg import SvgPen
from converter.raster.layout import Layout
from converter.workbench.floors import landings_shown
from converter.workbench.markup import grouped, legend_of

_KEPT_FOR_A_FLOOR = 3
_BLOCK_CELLS, _BLOCKS_KEPT = 8, 4096
_LABELLED_FOR_CELL_PX = 56


class _DrawnGround(NamedTuple):
    key: str
    rests_on: object
    walls: tuple[Wall, ...]
    markup: dict[str, Any]


class KeptGround:
    def __init__(self, pen: SvgPen) -> None:
        self._pen = pen
        self._by_floor: dict[str, list[_DrawnGround]] = {}

    def news(self, board: Board, layout: Layout, over_art: bool, known_key: str) -> dict[str, Any]:
        """For a page that has the ground with `known_key`. It keeps so many of its first walls and of its last."""
        known = next((one.walls for one in self._by_floor.get(board.scene.floor, ()) if one.key == known_key), ())
        drawn = self._drawn(board, layout, over_art)
        if drawn.key == known_key:
            return {"key": known_key}
        first = _count_alike(known, drawn.walls)
        last = _count_alike(known[first:][::-1], drawn.walls[first:][::-1])
        between = [(wall.a, wall.b, wall.kind, wall.open) for wall in drawn.walls[first : len(drawn.walls) - last]]
        return {"key": drawn.key, "walls": between, "keptWalls": (first, last), **drawn.markup}

    def _drawn(self, board: Board, layout: Layout, over_art: bool) -> _DrawnGround:
        scene, earlier = board.scene, self._by_floor.get(board.scene.floor, [])
        stairs = [(floor.floor, floor.floor_elevation, floor.landings) for floor in floors_of(scene)]
        rests_on = layout, scene.cell, scene.veil, board.rules.options["heights"], board.edges, stairs, over_art
        if not (drawn := next((one for one in earlier if one.rests_on == rests_on), None)):
            drawn = _DrawnGround(token_hex(4), rests_on, scene.walls, self._markup(board, over_art))
            self._by_floor[scene.floor] = [drawn, *earlier][:_KEPT_FOR_A_FLOOR]
        return drawn

    def _markup(self, board: Board, over_art: bool) -> dict[str, Any]:
        # The page has the GM's art, so all of the veil is drawn over it.
        veil = tuple(area._replace(kind="obstacle") for area in board.scene.veil)
        bare = replace(board, tokens=(), scene=replace(board.scene, veil=veil))
        drawing = Drawing(bare, _LABELLED_FOR_CELL_PX, ["walls"], over_art=over_art)
        return {
            "floor": grouped(self._pen, drawing.floor),
            "uprights": [(layer.name, list(self._in_blocks(layer))) for layer in drawing.walls],
            "legend": legend_of(self._pen, [*drawing.floor, *drawing.walls]),
            "landings": landings_shown(board),
        }

    def _in_blocks(self, layer: Layer) -> Iterator[str]:
        """A browser goes through all of a path for each tile that it touches, and repaints all of one that changes."""
        for mark in layer.marks:
            if not isinstance(mark, Stroke) or mark.dash:
                yield self._pen.elements([mark])
                continue
            blocks: dict[Point, list[Line]] = defaultdict(list)
            for line in mark.lines:
                x, y = line[0]
                blocks[x // _BLOCK_CELLS, y // _BLOCK_CELLS].append(tuple(line))
            yield from (_path_of(mark._replace(lines=tuple(blocks[block]))) for block in sorted(blocks))


@lru_cache(_BLOCKS_KEPT)
def _path_of(stroke: Stroke) -> str:
    """Lines that follow on from each other are joined."""
    lines: list[list[Point]] = []
    for first, *rest in stroke.lines:
        if lines and lines[-1][-1] == first:
            lines[-1] += rest
        else:
            lines.append([first, *rest])
    return SvgPen().elements([stroke._replace(lines=lines)])


def _count_alike(some: Sequence[Wall], others: Sequence[Wall]) -> int:
    """From the start."""
    return next(compress(count(), map(ne, some, others)), min(len(some), len(others)))
