"""Heights on the grid: where a token's feet are, how walls stand on the ground, and which of them stop it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from converter.geometry import Bools, Floats, Ints, norm, runs, segments_of
from converter.geometry.polygons import shape_of
from converter.model.cells import Cell, midpoint
from converter.model.grid import Grid
from converter.model.notices import Notice, notice_at
from converter.model.scene import Area, Token, Wall
from converter.model.units import HEAD_FT, SAME_HEIGHT_CELLS, round_half_up
from converter.raster import all_shut
from converter.raster.ground import NUDGE, ground_of
from converter.raster.layout import Layout

_SAMPLES_PER_CELL = 4
_HIGHEST_LEDGE_FT = 10.5  # with room for 3 m


class Stance(NamedTuple):
    """How a token stands, on whatever ground it comes to. All is in cells."""

    height: float  # from its feet to its head
    altitude: float = -math.inf  # which it keeps over lower ground
    depth: float = 0  # below the ground, as in a pit that the map does not show
    clears: float = 0  # how far above its feet a top may be, for it to get over

    def feet_on(self, ground: ArrayLike) -> Floats:
        return np.asarray(np.maximum(self.altitude, np.subtract(ground, self.depth)), dtype=float)

    def spans_on(self, ground: ArrayLike) -> Floats:
        """Rows of `[feet, head]`."""
        return np.add.outer(self.feet_on(ground), (0, self.height))


def walker(cell_ft: float) -> Stance:
    """The stance of a token that has no height or elevation."""
    return Stance(HEAD_FT / cell_ft)


def stance_of(token: Token, layout: Layout, cell: Cell, form: int, cell_ft: float) -> Stance:
    """One whose elevation would put it inside raised ground stands on top."""
    walking = Stance(token.height or token.usual_height(cell_ft))
    if not token.elevation:
        return walking
    ground = float(layout.ground.heights.flat[layout.grid.footprint(cell, form)].max())
    if token.elevation > ground + SAME_HEIGHT_CELLS:
        return walking._replace(altitude=token.elevation)
    is_sunk = token.elevation < min(ground, 0) - SAME_HEIGHT_CELLS
    return walking._replace(depth=round_half_up(ground) - token.elevation) if is_sunk else walking


def spans_of(walls: Sequence[Wall]) -> Floats:
    """Rows of `[bottom, top]`. A wall whose two are the wrong way round is endless, so that nobody passes it."""
    limited = [index for index, wall in enumerate(walls) if wall.top is not None or wall.bottom is not None]
    spans = np.full((len(walls), 2), np.nan)
    spans[limited] = np.array([(walls[index].bottom, walls[index].top) for index in limited], float).reshape(-1, 2)
    return np.where(np.isnan(spans) | (spans[:, :1] > spans[:, 1:]), (-np.inf, np.inf), spans)


class Uprights:
    """Walls as they stand on the ground. One with a height is cut wherever the ground beside it changes."""

    def __init__(self, walls: Sequence[Wall], grid: Grid, ground: NDArray[np.floating] | Ints) -> None:
        self.walls, self.spans = list(walls), spans_of(walls)
        self.whole = np.arange(len(walls))  # which of the given walls each is part of
        self.grounds = np.zeros((len(walls), 2))  # on its left and its right
        has_height = np.asarray(np.isfinite(self.spans).any(axis=1))
        if has_height.any() and ground.any():
            self._cut(has_height, grid, ground)
            # An obstacle's outline has its inside on the right.
            is_cover, is_outline = np.array([(wall.cover, wall.object) for wall in self.walls]).T
            self.spans[:, 1] += is_cover * np.where(is_outline, self.grounds[:, 1], self.grounds.max(axis=1))

    def _cut(self, has_height: Bools, grid: Grid, ground: NDArray[np.floating] | Ints) -> None:
        """The ground is sampled along each wall, half a cell to either side. A new piece starts where it changes."""
        segments = segments_of(self.walls)
        a, along = segments[:, :2], segments[:, 2:] - segments[:, :2]
        lengths = np.minimum(norm(along), grid.columns + grid.rows)
        counts = np.maximum(np.ceil(lengths * has_height * _SAMPLES_PER_CELL), 1).astype(np.int64)
        wall, step = np.repeat(self.whole, counts), runs(np.zeros_like(counts), counts)
        middles = a[wall] + along[wall] * ((step + 0.5) / counts[wall])[:, None]
        to_the_left = (along[:, ::-1] * (0.5, -0.5) / np.maximum(norm(along), 1e-9)[:, None])[wall]
        cells = grid.positions_at(np.stack([middles + to_the_left, middles - to_the_left], axis=1) - NUDGE)
        column, row = np.clip(cells, 0, (grid.columns - 1, grid.rows - 1)).transpose(2, 0, 1)
        grounds = ground[row, column].astype(float)
        first = np.flatnonzero((step == 0) | np.diff(grounds, axis=0, prepend=0).any(axis=1))
        self.whole, self.grounds, self.spans = wall[first], grounds[first], self.spans[wall[first]]
        self.walls = [self.walls[index] for index in self.whole.tolist()]
        cuts = np.flatnonzero(step[first])
        points = a[self.whole[cuts]] + along[self.whole[cuts]] * (step[first] / counts[self.whole])[cuts, None]
        for piece, (x, y) in zip(cuts.tolist(), points.tolist(), strict=True):
            self.walls[piece - 1] = self.walls[piece - 1]._replace(b=(x, y))
            self.walls[piece] = self.walls[piece]._replace(a=(x, y))

    def stop(self, stance: Stance) -> Bools:
        """By `[wall, side]`, whether it rises above the feet of one who comes from there, and hangs below the head."""
        feet = stance.feet_on(self.grounds)
        rises = self.spans[:, 1:] > feet + stance.clears + SAME_HEIGHT_CELLS
        stops: Bools = rises & (self.spans[:, :1] < feet + max(stance.height, stance.clears) - SAME_HEIGHT_CELLS)
        return stops

    def are_low(self, cell_ft: float) -> Bools:
        """Whether a person sees over each."""
        low: Bools = (self.spans[:, 1] - self.grounds.max(axis=1)) * cell_ft < HEAD_FT - SAME_HEIGHT_CELLS
        return low

    def kinds(self, cell_ft: float) -> list[str]:
        return list(map(kind_name, self.walls, self.are_low(cell_ft).tolist()))


def kind_name(wall: Wall, is_low: bool = False) -> str:
    kind = "obstacle" if wall.object else wall.kind
    return f"low-{kind}" if is_low and not wall.is_door else kind


def bank_name(drop_ft: float) -> str:
    return "ledge" if abs(drop_ft) <= _HIGHEST_LEDGE_FT else "cliff"


def banks_of(layout: Layout) -> list[Wall]:
    """The cell edges where the ground steps, each from the lower ground to the higher, in straight runs."""
    grid, banks = layout.grid, list[Wall]()
    if not layout.ground.elevation.any():
        return banks
    levels, level = np.unique(layout.ground.elevation, return_inverse=True)
    for side in grid.sides:
        beyond = grid.beside(level, side)
        pair = np.minimum(level, beyond) * len(levels) + np.maximum(level, beyond)
        for a, b, code in grid.edge_runs(side, pair * (grid.has_neighbour(side) & (level != beyond))):
            banks.append(Wall(a, b, bottom=float(levels[code // len(levels)]), top=float(levels[code % len(levels)])))
    for way in grid.straight if grid.notch_cells else ():  # a line can leave the hexes at the map's edge, and come back
        for a, b, code in grid.edge_runs(way, level * ~grid.has_neighbour(way)):
            banks.append(Wall(a, b, bottom=float(levels[code]), top=float(levels[code])))
    return banks


def has_wall_heights(layout: Layout) -> bool:
    return bool(layout.raster.barriers.where(lambda wall: wall.has_height).any())


def layout_for(layout: Layout, stance: Stance) -> Layout:
    """For moving only: the same, less what one who stands so passes over or under."""
    if not layout.kept(has_wall_heights):
        return layout
    return layout.kept(_without_passed_walls, stance) or layout


def _drawn_uprights(layout: Layout) -> Uprights:
    """On the ground as drawn, since ground that was rounded up would lift a walker over a wall."""
    return Uprights((*layout.drawn, *layout.bridges), layout.grid, layout.ground.heights)


def _without_passed_walls(layout: Layout, stance: Stance) -> Layout | None:
    """None if every wall stops one who stands so."""
    stops = layout.kept(_drawn_uprights).stop(stance)
    areas, grounds, tops = layout.kept(_obstacle_tops)
    highest = stance.feet_on(grounds) + stance.clears if stance.clears else stance.altitude
    cleared = frozenset(areas[tops <= highest + SAME_HEIGHT_CELLS].tolist())
    # Most stances pass the same walls, and share a layout.
    return None if stops.all() and not cleared else layout.kept(_with_only, stops.tobytes(), cleared)


def _obstacle_tops(layout: Layout) -> tuple[Ints, Floats, Floats]:
    """Of the areas that have a top: their indices, the ground under them, and their tops."""

    def ground_under(area: Area) -> float:
        inside = shape_of(area).point_on_surface()
        cell = None if inside.is_empty else layout.grid.cell_at((inside.x, inside.y))
        return float(layout.ground.heights[cell[::-1]]) if cell and layout.grid.holds(cell) else 0

    is_flat = not layout.ground.heights.any()
    rows = []
    for index, area in enumerate(layout.ground.areas):
        if area.kind == "obstacle" and area.height is not None:
            ground = 0 if is_flat else ground_under(area)
            rows.append((index, ground, (ground if area.cover else area.elevation or 0) + area.height))
    indices, grounds, tops = np.array(rows, dtype=float).reshape(-1, 3).T
    return indices.astype(np.int64), grounds, tops


def _with_only(layout: Layout, stops: bytes, cleared_areas: frozenset[int]) -> Layout:
    """A wall that stops only those on its lower side becomes a one-way wall."""
    walls, ground = [], layout.ground
    sides = np.frombuffer(stops, dtype=bool).reshape(-1, 2).tolist()
    for wall, (left, right) in zip(layout.kept(_drawn_uprights).walls, sides, strict=True):
        left, right = left and wall.one_way != "right", right and wall.one_way != "left"
        if left or right:
            walls.append(wall if left and right else wall._replace(one_way="left" if left else "right"))
    if cleared_areas:
        areas = (area._replace(kind="ground") if i in cleared_areas else area for i, area in enumerate(ground.areas))
        ground = ground_of(layout.grid, tuple(areas))
    return Layout(replace(layout.raster, ground=ground, drawn=all_shut(walls), bridges=()), tuple(walls))


def height_warnings(layout: Layout) -> list[Notice]:
    """For walls whose heights cannot be what was meant."""
    if not layout.kept(has_wall_heights):
        return []
    walls = layout.walls
    uprights, showing = Uprights(walls, layout.grid, layout.ground.heights), np.zeros(len(walls), dtype=bool)
    tops = uprights.spans[:, 1]
    showing[uprights.whole[(tops <= 0) | (tops >= uprights.grounds.min(axis=1) - SAME_HEIGHT_CELLS)]] = True
    return [
        *notice_at(
            "heights-reversed",
            "A wall's top is below its bottom, so it was given full height; correct its heights where it was drawn.",
            [midpoint(*wall[:2]) for wall in walls if wall.is_upside_down],
        ),
        *notice_at(
            "wall-buried",
            "A wall or obstacle lies under raised ground, since its height counts from the table; "
            "with `cover: true` it counts from the ground.",
            [midpoint(*walls[index][:2]) for index in np.flatnonzero(~showing)],
        ),
    ]
