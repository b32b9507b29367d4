"""The grid: all that depends on the shape of a cell.

Maps are arrays by `[row, column]`. In any other array a cell is its flat index, row after row. A token's *position*
is the first cell of its *footprint*. Its *form* is a number for the footprint's outline: its `block_form`, unless the
grid has several ways to lay that. Only the grid reads an array of footprints; on squares a row is
`[column, row, width, height]`.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from shapely.geometry.base import BaseGeometry

from converter.model.cell_names import cell_name
from converter.model.cells import Box, Cell, Point, corners, grown

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Directions = TypeVar("Directions", int, Ints)
Window = tuple[slice, slice]  # some rows and columns of a map

# A direction is the number of its bit in a board's `steps`.
NORTH, NORTH_EAST, EAST, SOUTH_EAST, SOUTH, SOUTH_WEST, WEST, NORTH_WEST = range(8)
_ACROSS, _DOWN = (0, 1, 1, 1, 0, -1, -1, -1), (-1, -1, 0, 1, 1, 1, 0, -1)
_CORNERS = ((0, 0), (1, 0), (0, 1), (1, 1))

# A form is a width, plus the grid's own marks from `FORM_MARK` up, plus a long token's height times `_FORM_HEIGHT`.
FORM_MARK, _FORM_HEIGHT = 1024, 4096

WHOLE_SLACK_CELLS = 1e-4  # a length this little over a whole number of cells is that number


def block_form(width: int, height: int) -> int:
    """The form of so many cells each way. That of a square is its size."""
    return width if width == height else width + height * _FORM_HEIGHT


def sides_of(form: int) -> tuple[int, int]:
    """Its width and height in cells."""
    return form % FORM_MARK, form // _FORM_HEIGHT or form % FORM_MARK


def opposite(direction: Directions) -> Directions:
    return (direction + 4) % 8


def flanks_of(diagonal: int) -> tuple[int, int]:
    """The straight directions on either side."""
    return diagonal - 1, (diagonal + 1) % 8


def first_cell_from(edge: float) -> int:
    """The first column or row of squares whose centres are at or past `edge`."""
    return math.ceil(edge - 0.5 - 1e-7)


def slant_cells(flat_cells: Floats, height_cells: Ints, diagonals: Sequence[float]) -> Floats:
    """A distance with some cells of height in it, which count as a second direction does on squares."""
    return _cells_apart(np.round(flat_cells, 6), height_cells, diagonals)


def shape_of_squares(cells: ArrayLike, corner: Point = (0, 0)) -> BaseGeometry:
    """`[column, row]` squares merged into polygons, on a grid that starts at `corner`."""
    column, row = np.asarray(cells, dtype=np.int64).reshape(-1, 2).T
    order = np.lexsort((column, row))
    column, row = column[order], row[order]
    # Whole runs of a row are far fewer to unite than single cells.
    breaks = (np.diff(column) > 1) | (np.diff(row) != 0)
    first, last = np.r_[True, breaks][: len(row)], np.r_[breaks, True][: len(row)]
    boxes = shapely.box(column[first], row[first], column[last] + 1, row[last] + 1)
    return shapely.transform(shapely.union_all(boxes).simplify(0), lambda points: points + corner)


@dataclass(frozen=True)
class Grid:
    """A board of squares. A grid of another shape keeps the first section, and overrides those after it."""

    columns: int
    rows: int

    # Whatever the shape

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def count(self) -> int:
        return self.rows * self.columns

    @property
    def straight(self) -> list[int]:
        """The directions that lead through an edge."""
        return sorted([*self.sides, *map(opposite, self.sides)])

    @property
    def directions(self) -> list[int]:
        return sorted([*self.straight, *self.diagonals, *map(opposite, self.diagonals)])

    @property
    def size_words(self) -> str:
        return f"{self.columns} by {self.rows} {self.cells_word}"

    def holds(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.columns and 0 <= cell[1] < self.rows

    def is_on_map(self, cell: Cell) -> bool:
        return self.holds(cell) and bool(self.on_map[cell[::-1]])

    def index_of(self, cell: Cell) -> int:
        return cell[1] * self.columns + cell[0]

    def cell_of(self, index: int) -> Cell:
        return int(index % self.columns), int(index // self.columns)

    def cells_of(self, indices: ArrayLike) -> Ints:
        """Rows of `[column, row]`."""
        return np.stack(np.divmod(indices, self.columns)[::-1], axis=-1)

    def cells_in(self, window: Window) -> Ints:
        """As a map of that window."""
        cells: Ints = np.arange(self.rows)[window[0], None] * self.columns + np.arange(self.columns)[window[1]]
        return cells

    def shape_where(self, chosen: Bools) -> BaseGeometry:
        """The chosen cells of a map, merged."""
        return self.shape_of(np.argwhere(chosen)[:, ::-1]) if chosen.any() else shapely.Polygon()

    def name_at(self, point: Point) -> str:
        return cell_name(self.cell_at(point))

    def middle_of(self, number: int, axis: int) -> float:
        """The x of a column or the y of a row, along which a straight line passes through all of its cells."""
        first_two = [(other, number) if axis else (number, other) for other in (0, 1)]
        return sum(self.centre(cell)[axis] for cell in first_two) / 2

    def nearest_footprint(self, point: Point, block: int) -> tuple[Cell, int]:
        """The position and the form of a token that is centred nearest a point, whatever walls are there."""
        found = [(tuple(self.positions_at(point, form).tolist()), form) for form in self.forms(block)]
        return min(found, key=lambda footprint: math.dist(self.centre(*footprint), point))

    def fits(self, form: int) -> Bools:
        """The positions whose footprints lie wholly on the map."""
        return self.over_footprints(self.on_map, np.logical_and, form)

    def has_neighbour(self, direction: int) -> Bools:
        return self.beside(np.ones(self.shape, dtype=bool), direction)

    def is_diagonal(self, directions: Ints) -> Ints:
        """1 or 0 for each."""
        return self._is_diagonal[directions]

    @cached_property
    def _is_diagonal(self) -> Ints:
        return np.array([way not in self.straight for way in range(8)], dtype=int)

    def around(self, cells: ArrayLike, directions: Sequence[int]) -> Ints:
        """For each cell, a row of its neighbours in these directions."""
        return self.neighbours(np.asarray(cells)[..., None], np.array(directions))

    def steps_from(self, cells: Ints, steps: NDArray[np.uint8]) -> tuple[Ints, Ints, Ints]:
        """Each open step from some cells: which of them it leaves, its direction, and where it leads."""
        which, direction = np.nonzero(np.unpackbits(steps.ravel()[cells][:, None], axis=1, bitorder="little"))
        return which, direction, self.neighbours(cells[which], direction)

    # Neighbours

    diagonals: ClassVar[tuple[int, ...]] = (SOUTH_EAST, SOUTH_WEST)  # one of each two opposite steps through a corner

    @property
    def sides(self) -> tuple[int, ...]:
        """One of each two opposite steps through an edge."""
        return EAST, SOUTH

    def heading(self, direction: int) -> Point:
        """From a cell's centre to its neighbour's."""
        return _ACROSS[direction], _DOWN[direction]

    def neighbours(self, cells: Ints, direction: Ints | int) -> Ints:
        """-1 where that is off the board."""
        across, down = np.array([_ACROSS, _DOWN])[:, direction]
        column, there = cells % self.columns + across, cells + down * self.columns + across
        return np.where((column >= 0) & (column < self.columns) & (there >= 0) & (there < self.count), there, -1)

    def beside(self, values: NDArray[Any], direction: int) -> NDArray[Any]:
        """For each cell of a map, its neighbour's value; zero off the board."""
        return shifted_map(values, _ACROSS[direction], _DOWN[direction])

    def part(self, window: Window) -> Self:
        """The grid of a window's cells alone."""
        return replace(self, rows=len(range(self.rows)[window[0]]), columns=len(range(self.columns)[window[1]]))

    # Points and outlines

    cells_word: ClassVar[str] = "cells"
    cell_radius: ClassVar[float] = 0.72  # a little more than from a centre to a corner
    cell_area: ClassVar[float] = 1
    edge_length: ClassVar[float] = 1
    notch_cells: ClassVar[float] = 0  # how far outside two neighbours a line from one to the other can pass

    @property
    def box(self) -> Box:
        return Box(0, 0, self.columns, self.rows)

    @property
    def spacing(self) -> Point:
        """From one x at which there are centres to the next, and likewise in y."""
        return 1, 1

    @cached_property
    def on_map(self) -> Bools:
        """The cells whose centres are on the map. Any others only fill the board's block."""
        return np.ones(self.shape, dtype=bool)

    def cell_at(self, point: Point) -> Cell:
        """A point on an edge belongs to the cell east or south of it."""
        return math.floor(point[0]), math.floor(point[1])

    def corner_words(self, corner: Point) -> str:
        return f"the top-left corner of {self.name_at(corner)}"

    def positions_at(self, points: ArrayLike, form: int = 1) -> Ints:
        """The `[column, row]`, on the board or off it, whose footprint has its centre nearest each point."""
        return np.asarray(np.floor(np.asarray(points) - np.subtract(sides_of(form), 1) / 2), dtype=np.int64)

    def centre(self, cell: Cell, form: int = 1) -> Point:
        width, height = sides_of(form)
        return cell[0] + width / 2, cell[1] + height / 2

    def centres(self, positions: ArrayLike, form: int = 1) -> Floats:
        return np.asarray(self.cells_of(positions) + np.divide(sides_of(form), 2))

    def corners(self, positions: ArrayLike, form: int = 1) -> NDArray[Any]:
        """For each footprint, a row of points."""
        return np.asarray(self.cells_of(positions)[..., None, :] + np.multiply(_CORNERS, sides_of(form)))

    def shared_corners(self) -> tuple[NDArray[Any], Ints]:
        """Every corner once, and which of them each cell has, by `[corner, cell]`."""
        points = np.stack(np.meshgrid(np.arange(self.columns + 1), np.arange(self.rows + 1)), axis=-1).reshape(-1, 2)
        cells = np.arange(self.count, dtype=np.int32)
        return points, np.array([cells + cells // self.columns + x + y * (self.columns + 1) for x, y in _CORNERS])

    def outline(self, centre: Point, inset: float = 0) -> list[Point]:
        """Of the cell with this centre, clockwise on screen."""
        x, y = centre
        return corners(grown(Box(x - 0.5, y - 0.5, x + 0.5, y + 0.5), -inset))

    def outline_of_range(self, first: Cell, last: Cell) -> list[Point]:
        """Round the cells from one to the other, as in `A1:C3`."""
        return corners(Box(*first, last[0] + 1, last[1] + 1))

    def shape_of(self, cells: ArrayLike) -> BaseGeometry:
        """`[column, row]` cells merged into polygons."""
        return shape_of_squares(cells)

    def window(self, box: Box) -> Window:
        """Holds every cell that reaches into a box."""
        left, top = max(math.floor(box.left), 0), max(math.floor(box.top), 0)
        return slice(top, max(math.ceil(box.bottom), 0)), slice(left, max(math.ceil(box.right), 0))

    def cells_under(self, low: Floats, high: Floats) -> Ints:
        """A column of the cells, with repeats, that each box may touch. No box is a cell wide."""
        ends = [np.clip(self.positions_at(end), 0, (self.columns - 1, self.rows - 1)) for end in (low, high)]
        return np.array([y[:, 1] * self.columns + x[:, 0] for x in ends for y in ends])

    def lines(self, every: int) -> list[list[Point]]:
        """The grid as it is drawn, with a line for every few cells."""
        upright: list[list[Point]] = [[(x, 0), (x, self.rows)] for x in range(every, self.columns, every)]
        return upright + [[(0, y), (self.columns, y)] for y in range(every, self.rows, every)]

    def edge_runs(self, side: int, values: NDArray[Any]) -> Iterator[tuple[Point, Point, int]]:
        """The edge on one of the `sides` of each cell whose value is not zero, in straight runs of one value."""
        padded = np.pad(values.T if side == EAST else values, ((0, 0), (1, 1)))
        line, change = np.nonzero(padded[:, 1:] != padded[:, :-1])
        value = padded[line, change + 1]
        starts = np.flatnonzero(value)
        columns = line[starts] + 1, change[starts], change[starts + 1], value[starts]
        for at, first, last, shared in zip(*(column.tolist() for column in columns), strict=True):
            yield ((at, first), (at, last), shared) if side == EAST else ((first, at), (last, at), shared)

    def are_on_edges(self, segments: Floats) -> bool:
        """Whether they all run along edges, from corner to corner."""
        is_straight = (segments[:, :2] == segments[:, 2:]).any(axis=1)
        return bool(is_straight.all() and (segments == np.round(segments)).all())

    # Footprints

    def forms(self, block: int) -> tuple[int, ...]:
        """The ways in which a token of this `block_form` can lie."""
        return (block,)

    def by_first_cell(self, cell: Cell, form: int) -> tuple[Cell, int]:
        """The same footprint, with a position that is its first cell by row and then column."""
        return cell, form

    def positions_near(self, point: Floats, form: int, spread: int) -> Ints:
        """The positions on the board that are within `spread` cells of the one nearest a point."""
        last = np.maximum(np.subtract((self.columns, self.rows), sides_of(form)), 0)
        ideal = np.clip(self.positions_at(point, form), 0, last)
        (left, top), (right, bottom) = np.maximum(ideal - spread, 0), np.minimum(ideal + spread, last) + 1
        return self.cells_in(np.s_[top:bottom, left:right]).ravel()

    def footprints(self, positions: ArrayLike, form: int = 1) -> Ints:
        row, column = np.divmod(positions, self.columns)
        return np.stack(np.broadcast_arrays(column, row, *sides_of(form)), axis=-1)

    def footprint(self, cell: Cell, form: int) -> Ints:
        """The cells of one footprint, as far as it is on the board."""
        width, height = sides_of(form)
        return self.cells_in(self.window(Box(*cell, cell[0] + width, cell[1] + height))).ravel()

    def covered(self, positions: Ints, form: int) -> Ints:
        """For each position at which it fits, a row of a footprint's cells."""
        return positions[:, None] + self.footprint((0, 0), form)

    def covering(self, cells: Ints, form: int) -> tuple[Ints, Ints]:
        """Pairs of which of the cells it is, and a position on the board whose footprint covers it."""
        first = self.cells_of(cells)[:, None] - np.argwhere(np.ones(sides_of(form)[::-1]))[::-1, ::-1]
        is_on_board = (first >= 0).all(axis=2)
        return np.nonzero(is_on_board)[0], first[is_on_board] @ (1, self.columns)

    def over_footprints(self, values: NDArray[Any], combine: np.ufunc, form: int) -> NDArray[Any]:
        """For each position, `combine` over its footprint's values; zero off the board."""
        return _over_blocks(values, combine, *sides_of(form))

    def under_footprints(self, positions: Bools, form: int) -> Bools:
        """The map of the cells that are covered from any of a map of positions."""
        return _over_blocks(positions[::-1, ::-1], np.logical_or, *sides_of(form))[::-1, ::-1]

    def unbroken(self, joined: Mapping[int, Bools], form: int) -> Bools:
        """The positions where every edge inside a large footprint is `joined`, given for each of the `sides`."""
        (width, height), whole = sides_of(form), np.ones(self.shape, dtype=bool)
        for side, block in ((EAST, (width - 1, height)), (SOUTH, (width, height - 1))):
            if all(block):
                whole &= _over_blocks(joined[side], np.logical_and, *block)
        return whole

    def convex_parts(self, footprints: Ints) -> tuple[Floats, Ints]:
        """Polygons that fill some footprints, as rows of corners clockwise on screen, and whose each is."""
        clockwise = np.array(corners(Box(0, 0, 1, 1)), dtype=float)
        return footprints[:, None, :2] + clockwise * footprints[:, None, 2:], np.arange(len(footprints))

    # Distance

    def distance(self, first: Ints, second: Ints, diagonals: Sequence[float] = (1,)) -> Floats:
        """In cells, between the nearest cells of footprints, when successive diagonals count as `diagonals`."""
        return _cells_apart(_gap(first, second, 0), _gap(first, second, 1), diagonals)

    def overlap(self, first: Ints, second: Ints) -> Bools:
        """Whether footprints share a cell."""
        shares: Bools = _gap(first, second, 0) + _gap(first, second, 1) == 0
        return shares

    def nearest_cells(self, first: Ints, second: Ints) -> tuple[Ints, Ints]:
        """The cell of each of two footprints that is nearest to the other."""
        near = np.clip(second[..., :2], first[..., :2], first[..., :2] + first[..., 2:] - 1)
        far = np.clip(near, second[..., :2], second[..., :2] + second[..., 2:] - 1)
        return near @ (1, self.columns), far @ (1, self.columns)

    def towards(self, starts: Ints, ends: Ints, steps: int) -> Ints:
        """A column of the cells that so many straight steps from each start can lead to, on the way to its end."""
        offset = (self.cells_of(ends) - self.cells_of(starts))[None]
        most = np.array([(across, steps - across) for across in range(steps + 1)])[:, None]
        return np.asarray(starts + (np.sign(offset) * np.minimum(np.abs(offset), most)) @ (1, self.columns))

    def cells_to(self, offsets: Floats, diagonals: Sequence[float]) -> Floats:
        """Whole cells from a point to centres at these offsets. From a corner, the first step is a diagonal one."""
        whole = np.ceil(np.abs(offsets) - WHOLE_SLACK_CELLS).astype(np.int64)
        return _cells_apart(whole[..., 0], whole[..., 1], diagonals)

    def length_of(self, offsets: Floats, diagonals: Sequence[float]) -> Floats:
        """Of straight lines, as steps would count them if they came in fractions."""
        across, down = np.abs(offsets[..., 0]), np.abs(offsets[..., 1])
        return np.asarray(np.maximum(across, down) + np.minimum(across, down) * (np.mean(diagonals) - 1))

    def steps_to_nearest(self, goals: Bools) -> Floats:
        """The map of how many straight steps each cell is from a goal, walls or no walls."""
        steps = np.where(goals, 0.0, self.columns + self.rows)
        for _ in range(4):  # a sweep along the rows, with the map turned each way
            ramp = np.arange(steps.shape[1])
            steps = np.rot90(np.minimum.accumulate(steps - ramp, axis=1) + ramp)
        return steps


def squares_over(extent: Box) -> Grid:
    """The grid of the squares whose centres lie on a map."""
    left, top, right, bottom = map(first_cell_from, extent)
    return Grid(right - left, bottom - top)


def shifted_map(values: NDArray[Any], across: int, down: int) -> NDArray[Any]:
    """For each cell, the value so many columns and rows on; zero past the edge."""
    height, width = values.shape
    result = np.zeros_like(values)
    if abs(across) < width and abs(down) < height:
        result[max(-down, 0) : height - max(down, 0), max(-across, 0) : width - max(across, 0)] = values[
            max(down, 0) : height + min(down, 0), max(across, 0) : width + min(across, 0)
        ]
    return result


def _over_blocks(values: NDArray[Any], combine: np.ufunc, width: int, height: int) -> NDArray[Any]:
    rows = values
    for across in range(1, width):
        rows = combine(rows, shifted_map(values, across, 0))
    result = rows
    for down in range(1, height):
        result = combine(result, shifted_map(rows, 0, down))
    return result


def _gap(first: Ints, second: Ints, axis: int) -> Ints:
    """The steps along one axis between the nearest cells of footprints."""
    ahead = second[..., axis] - first[..., axis]
    steps: Ints = np.maximum(np.maximum(ahead - first[..., 2 + axis], -ahead - second[..., 2 + axis]) + 1, 0)
    return steps


def _cells_apart(across: Ints | Floats, down: Ints, diagonals: Sequence[float]) -> Floats:
    """By as many diagonal steps as there can be, which count as `diagonals` in turn, and the rest straight."""
    slanted = np.minimum(across, down).astype(np.int64, copy=False)
    rounds, rest = np.divmod(slanted, len(diagonals))
    running = np.concatenate([[0.0], np.cumsum(diagonals)])
    distance: Floats = np.maximum(across, down) - slanted + rounds * running[-1] + running[rest]
    return distance
