"""The rasterised walls: the cell edges whose steps a wall or a door crosses."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from converter.model.board import Edge
from converter.model.cells import EAST
from converter.model.scene import WallKind
from converter.raster.layout import Layout

# Where several claim one edge, the last of these has it.
_CLAIMS: tuple[tuple[WallKind, bool], ...] = (
    ("door", True),
    ("secret-door", True),
    ("door", False),
    ("secret-door", False),
    ("window", False),
    ("wall", False),
)
_FORWARD, _BACKWARD = 1, 2


def rasterised_walls(layout: Layout) -> tuple[Edge, ...]:
    """Straight runs of one kind are merged. Upright edges run down the page and level ones to the right."""
    rank = {claim: index for index, claim in enumerate(_CLAIMS, 1)}
    wall_rank = np.array(
        [rank.get((wall.kind, wall.open and wall.is_door), len(_CLAIMS)) for wall in layout.dividers.walls],
        dtype=np.uint8,
    )
    edges: list[Edge] = []
    for direction, crossings in layout.crossings.items():
        claim, ways = np.zeros((2, layout.rows * layout.columns), dtype=np.uint8)
        np.maximum.at(claim, crossings.cell, wall_rank[crossings.wall])
        counts = layout.divider_stops[crossings.wall] | (wall_rank[crossings.wall] == claim[crossings.cell])
        ways[crossings.cell[counts & crossings.forward]] |= _FORWARD
        ways[crossings.cell[counts & crossings.backward]] |= _BACKWARD
        codes = (claim * 4 + ways).reshape(layout.rows, layout.columns)
        edges += _merged_runs(codes.T if direction == EAST else codes, upright=direction == EAST)
    return tuple(edges)


def _merged_runs(codes: np.ndarray, upright: bool) -> Iterator[Edge]:
    padded = np.pad(codes, ((0, 0), (1, 1)))
    line, change = np.nonzero(padded[:, 1:] != padded[:, :-1])
    code = padded[line, change + 1]
    starts = np.flatnonzero(code)
    sides: dict[int, Literal["left", "right"]] = (
        {_FORWARD: "right", _BACKWARD: "left"} if upright else {_FORWARD: "left", _BACKWARD: "right"}
    )
    columns = line[starts] + 1, change[starts], change[starts + 1], code[starts]
    for at, first, last, run_code in zip(*(column.tolist() for column in columns), strict=True):
        ends = ((at, first), (at, last)) if upright else ((first, at), (last, at))
        kind, is_open = _CLAIMS[run_code // 4 - 1]
        yield Edge(*ends, kind, is_open, sides.get(run_code % 4))
