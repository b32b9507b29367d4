"""How hexes lie on a map, and the grid that they make.

A *line* is a row of hexes with their points up, or a column of flat-topped ones, and a *place* is a hex's number in
its line. Columns are rows with x and y exchanged, so all is worked out along and across the lines.

A hex's *cube* is three numbers that add up to 0, of which the second is its line; each step changes two of them by 1.
A footprint is the hexes whose cubes lie between a lowest and a highest, and its row in an array is those six numbers.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeVar, cast

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from shapely.geometry.base import BaseGeometry

from converter.model.cell_names import cell_name
from converter.model.cells import Box, Cell, Point
from converter.model.grid import (
    EAST,
    FORM_MARK,
    NORTH_EAST,
    SOUTH,
    SOUTH_EAST,
    SOUTH_WEST,
    WHOLE_SLACK_CELLS,
    Bools,
    Floats,
    Grid,
    Ints,
    Window,
    shifted_map,
    sides_of,
)

HexShape = Literal["hex-rows", "hex-columns"]
Measure = TypeVar("Measure")

LINE_SPACING = math.sqrt(3) / 2  # between the rows or columns that hexes lie in, in cells

# Every centre and corner is a whole number of these from the origin, so a shared corner is exactly the same point.
_LATTICE_UNITS = np.array([1 / 2, LINE_SPACING / 3])
_LATTICE_CORNERS = np.array([(0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1)])
_TO_A_CORNER = 2 * LINE_SPACING / 3

# By direction, in rows. There is no step north or south.
_CUBE_STEPS = np.array([(0, 0, 0), (1, -1, 0), (1, 0, -1), (0, 1, -1), (0, 0, 0), (-1, 1, 0), (-1, 0, 1), (0, -1, 1)])
_EXCHANGED = [6, 5, 4, 3, 2, 1, 0, 7]  # each direction, with x and y exchanged

# A form may have either or both of these marks. An even number of lines lies one of two ways round. In columns, which
# hex comes first by row depends on whether the footprint's first longest line is a shifted one.
_TURNED, _ON_A_SHIFTED_LINE = FORM_MARK, 2 * FORM_MARK

_ON_THE_EDGE_CELLS = 1e-7


class Hexes(NamedTuple):
    """How hexes lie on a map: in rows with their points up, or in columns. A cell's length is from flat to flat."""

    shape: HexShape
    shifted: Literal["odd", "even"]  # the rows that lie half a cell east, or the columns half a cell south
    origin: Point  # the centre of the first hex, were it not shifted

    @classmethod
    def new(cls, shape: HexShape) -> "Hexes":
        """The first hex touches two edges of the map."""
        hexes = cls(shape, "odd", (0, 0))
        return hexes._replace(origin=hexes.lengthwise((0.5, round(1 / math.sqrt(3), 9))))

    @property
    def are_new(self) -> bool:
        """As we lay them, and not as a source had them."""
        return self == Hexes.new(self.shape)

    @property
    def in_rows(self) -> bool:
        return self.shape == "hex-rows"

    @property
    def shifts_even(self) -> bool:
        return self.shifted == "even"

    def lengthwise(self, pair: tuple[Measure, Measure]) -> tuple[Measure, Measure]:
        """From x and y to along the rows or columns and across them, or back."""
        return pair if self.in_rows else (pair[1], pair[0])

    def from_the_corner(self) -> "Hexes":
        """The same hexes, counted from the first row and column that have centres at or past (0, 0)."""
        along, across = self.lengthwise(self.origin)
        halves, lines = math.floor(2 * along + 2e-7), math.floor((across + 1e-7) / LINE_SPACING)
        origin = self.lengthwise((round(along - halves / 2, 9) + 0.0, round(across - lines * LINE_SPACING, 9) + 0.0))
        return Hexes(self.shape, "even" if (halves + lines + self.shifts_even) % 2 else "odd", origin)


@dataclass(frozen=True)
class HexGrid(Grid):
    """The smallest block of columns and rows that holds each hex whose centre is on the map."""

    hexes: Hexes
    extent: Box

    @classmethod
    def laid(cls, hexes: Hexes, extent: Box) -> Self:
        """From the origin, as far as any centre is on the map."""
        along, across = hexes.lengthwise((extent.right - hexes.origin[0], extent.bottom - hexes.origin[1]))
        lines = math.ceil((across - _ON_THE_EDGE_CELLS) / LINE_SPACING)
        places = math.ceil(along - _ON_THE_EDGE_CELLS - (lines == 1 and hexes.shifts_even) / 2)
        return cls(*hexes.lengthwise((places, lines)), hexes, extent)

    # Lines, places and cubes

    def _lengthwise(self, pairs: NDArray[Any]) -> NDArray[Any]:
        """From x and y to along and across, or back."""
        return pairs if self.hexes.in_rows else pairs[..., ::-1]

    def _along_and_across(self, pairs: ArrayLike) -> tuple[Any, Any]:
        """The same as two arrays. Of `[column, row]` cells, these are places and lines."""
        pairs = np.asarray(pairs)
        return self.hexes.lengthwise((pairs[..., 0], pairs[..., 1]))

    def _is_shifted(self, lines: Any) -> Any:
        """1 or 0, for a line's number or an array of them."""
        return (lines + self.hexes.shifts_even) % 2

    def _cubes(self, cells: ArrayLike) -> Ints:
        """Of `[column, row]` cells, on the board or off it."""
        place, line = self._along_and_across(cells)
        first = place - (line + self.hexes.shifts_even) // 2
        return np.stack([first, line, -first - line], axis=-1)

    def _cells(self, cubes: Ints) -> Ints:
        return np.stack(self._columns_and_rows(cubes), axis=-1)

    def _columns_and_rows(self, cubes: Ints) -> tuple[Ints, Ints]:
        first, line = cubes[..., 0], cubes[..., 1]
        return self.hexes.lengthwise((first + (line + self.hexes.shifts_even) // 2, line))

    def _indices(self, cubes: Ints) -> Ints:
        """-1 where that is off the board."""
        column, row = self._columns_and_rows(cubes)
        is_held = (column >= 0) & (column < self.columns) & (row >= 0) & (row < self.rows)
        return np.where(is_held, row * self.columns + column, -1)

    def _on_lattice(self, cells: ArrayLike) -> Ints:
        """The centres of `[column, row]` cells."""
        place, line = self._along_and_across(cells)
        return np.stack([2 * place + self._is_shifted(line), 3 * line], axis=-1)

    def _points(self, on_lattice: NDArray[Any]) -> Floats:
        return np.asarray(self._lengthwise(on_lattice * _LATTICE_UNITS) + self.hexes.origin)

    def _cubes_at(self, points: ArrayLike) -> Floats:
        """With fractions."""
        along, across = self._along_and_across(np.subtract(points, self.hexes.origin))
        line = across / LINE_SPACING
        first = along - (line + self.hexes.shifts_even) / 2
        return np.stack([first, line, -first - line], axis=-1)

    # Neighbours

    diagonals: ClassVar[tuple[int, ...]] = ()

    @property
    def sides(self) -> tuple[int, ...]:
        return (EAST, SOUTH_EAST, SOUTH_WEST) if self.hexes.in_rows else (SOUTH, SOUTH_EAST, NORTH_EAST)

    @cached_property
    def _cube_steps(self) -> Ints:
        return _CUBE_STEPS if self.hexes.in_rows else _CUBE_STEPS[_EXCHANGED]

    @cached_property
    def _cell_steps(self) -> Ints:
        """By `[axis, odd line, direction]`."""
        starts = np.array([[(0, 0)], [(1, 1)]])
        return np.asarray(np.moveaxis(self._cells(self._cubes(starts) + self._cube_steps) - starts, -1, 0))

    def heading(self, direction: int) -> Point:
        first, line, _ = self._cube_steps[direction].tolist()
        return self.hexes.lengthwise((first + line / 2, line * LINE_SPACING))

    def neighbours(self, cells: Ints, direction: Ints | int) -> Ints:
        row, column = np.divmod(cells, self.columns)
        across, down = self._cell_steps[:, (row if self.hexes.in_rows else column) & 1, direction]
        column, there = column + across, cells + down * self.columns + across
        return np.where((column >= 0) & (column < self.columns) & (there >= 0) & (there < self.count), there, -1)

    def beside(self, values: NDArray[Any], direction: int) -> NDArray[Any]:
        return self._values_at(values, self._cube_steps[direction])

    def _values_at(self, values: NDArray[Any], offset: Ints) -> NDArray[Any]:
        """For each cell of a map, the value of the one whose cube is so much more; zero off the map."""
        starts = np.array([(0, 0), (1, 1)])
        steps = (self._cells(self._cubes(starts) + offset) - starts).tolist()
        result, of_odd_lines = (shifted_map(values, *step) for step in steps)
        odd = np.s_[1::2, :] if self.hexes.in_rows else np.s_[:, 1::2]
        result[odd] = of_odd_lines[odd]
        return result

    def part(self, window: Window) -> Self:
        first = window[1].start or 0, window[0].start or 0
        (x, y), (across, down) = self.hexes.origin, self.hexes.lengthwise((1, LINE_SPACING))
        _, first_line = self.hexes.lengthwise(first)
        origin = x + first[0] * across, y + first[1] * down
        hexes = Hexes(self.hexes.shape, "even" if self._is_shifted(first_line) else "odd", origin)
        return replace(super().part(window), hexes=hexes)

    # Points and outlines

    cells_word: ClassVar[str] = "hexes"
    cell_radius: ClassVar[float] = 0.59
    cell_area: ClassVar[float] = LINE_SPACING
    edge_length: ClassVar[float] = _TO_A_CORNER
    notch_cells: ClassVar[float] = 0.25

    @property
    def box(self) -> Box:
        """The map's own, which cuts the hexes along its edge."""
        return self.extent

    @property
    def spacing(self) -> Point:
        return self.hexes.lengthwise((1 / 2, LINE_SPACING))

    @cached_property
    def on_map(self) -> Bools:
        centres = self.centres(np.arange(self.count)) + _ON_THE_EDGE_CELLS
        return np.asarray(((centres >= self.extent[:2]) & (centres < self.extent[2:])).all(axis=1)).reshape(self.shape)

    def cell_at(self, point: Point) -> Cell:
        """A point of the map that is in none of its hexes belongs to the nearest."""
        column, row = self.positions_at(np.add(point, (1e-7, 1e-9))).tolist()
        left, top, right, bottom = self.extent
        if self.is_on_map((column, row)) or not (left <= point[0] <= right and top <= point[1] <= bottom):
            return column, row
        around = filter(self.is_on_map, product(range(column - 1, column + 2), range(row - 1, row + 2)))
        return min(around, key=lambda cell: math.dist(self.centre(cell), point), default=(column, row))

    def corner_words(self, corner: Point) -> str:
        x, y = corner
        cells = [self.cell_at(near) for near in product((x + 0.1, x - 0.1), (y + 0.1, y - 0.1))]
        cell = next(filter(self.is_on_map, cells), cells[0])
        across, down = np.sign(np.round(np.subtract(corner, self.centre(cell)), 3)).astype(int)
        sides = ("", "bottom", "top")[down], ("", "right", "left")[across]
        return f"the {'-'.join(filter(None, sides))} corner of {cell_name(cell)}"

    def positions_at(self, points: ArrayLike, form: int = 1) -> Ints:
        exact = self._cubes_at(np.subtract(points, self._to_middle(form)))
        cubes = np.round(exact)
        worst = np.abs(cubes - exact).argmax(axis=-1)
        cubes -= (np.arange(3) == worst[..., None]) * cubes.sum(axis=-1, keepdims=True)
        return self._cells(cubes.astype(np.int64))

    def centre(self, cell: Cell, form: int = 1) -> Point:
        place, line = self.hexes.lengthwise(cell)
        x, y = self.hexes.lengthwise((place + self._is_shifted(line) / 2, line * LINE_SPACING))
        (left, top), (across, down) = self.hexes.origin, self._to_middle(form)
        return left + x + across, top + y + down

    def centres(self, positions: ArrayLike, form: int = 1) -> Floats:
        return self._points(self._on_lattice(self.cells_of(positions))) + self._to_middle(form)

    def corners(self, positions: ArrayLike, form: int = 1) -> NDArray[Any]:
        """Of a large footprint, the one that is farthest each way."""
        centres = self._on_lattice(self.cells_of(positions))
        return self._points(centres[..., None, :] + _outermost_corners(form, self.hexes.in_rows))

    def shared_corners(self) -> tuple[NDArray[Any], Ints]:
        """They lie on a zigzag before each line, and one after the last."""
        places, lines = self.hexes.lengthwise((self.columns, self.rows))
        along, zigzag = np.meshgrid(np.arange(-1, 2 * places + 1), np.arange(lines + 1))
        across = 3 * zigzag - 1 - (along % 2 == self._is_shifted(zigzag))
        centres = self._on_lattice(self.cells_of(np.arange(self.count, dtype=np.int32)))
        first = centres[:, 0] + 1 + centres[:, 1] // 3 * along.shape[1]
        steps = (_LATTICE_CORNERS[:, :1] + (_LATTICE_CORNERS[:, 1:] > 0) * along.shape[1]).astype(np.int32)
        return self._points(np.stack([along, across], axis=-1).reshape(-1, 2)), first + steps

    def outline(self, centre: Point, inset: float = 0) -> list[Point]:
        offsets = self._lengthwise(self._clockwise * _LATTICE_UNITS) * (1 - 2 * inset)
        return [(x, y) for x, y in (offsets + centre).tolist()]

    @property
    def _clockwise(self) -> Ints:
        return _LATTICE_CORNERS if self.hexes.in_rows else _LATTICE_CORNERS[::-1]

    def outline_of_range(self, first: Cell, last: Cell) -> list[Point]:
        (left, top), (right, bottom) = np.clip([first, last], -2, (self.columns + 1, self.rows + 1))
        shape = self.shape_of(np.mgrid[left : right + 1, top : bottom + 1].T)
        return [(x, y) for x, y in shapely.get_coordinates(shape)[:-1].tolist()]

    def shape_of(self, cells: ArrayLike) -> BaseGeometry:
        cubes = self._cubes(np.asarray(cells, dtype=np.int64).reshape(-1, 2))
        keys, rim = cubes @ (1, 2**32, 0), []
        for way in self.straight:
            is_outer = ~np.isin(keys + self._cube_steps[way] @ (1, 2**32, 0), keys)
            rim.append(self._edges(self._cells(cubes[is_outer]), way))
        return cast(BaseGeometry, shapely.build_area(shapely.multilinestrings(np.concatenate(rim))))

    def _edges(self, cells: Ints, way: int) -> Floats:
        """The two ends of the edge on one side of each `[column, row]`."""
        first, line, third = self._cube_steps[way]
        ends = np.sort(np.argsort(_LATTICE_CORNERS @ (first - third, line))[-2:])
        return self._points(self._on_lattice(cells)[:, None] + _LATTICE_CORNERS[ends])

    def window(self, box: Box) -> Window:
        (first, low), (last, high) = self._lengthwise(np.reshape(box, (2, 2)) - self.hexes.origin).tolist()
        places = math.ceil(first - 1), math.floor(last + 1.5)
        lines = math.ceil((low - _TO_A_CORNER) / LINE_SPACING), math.floor((high + _TO_A_CORNER) / LINE_SPACING) + 1
        columns, rows = (slice(max(start, 0), max(stop, 0)) for start, stop in self.hexes.lengthwise((places, lines)))
        return rows, columns

    def cells_under(self, low: Floats, high: Floats) -> Ints:
        (first, top), (last, bottom) = (self._lengthwise(end - self.hexes.origin).T for end in (low, high))
        places, lines = self.hexes.lengthwise((self.columns, self.rows))
        line = np.ceil((top - _TO_A_CORNER) / LINE_SPACING) + np.arange(3)[:, None]
        line = np.clip(np.minimum(line, (bottom + _TO_A_CORNER) // LINE_SPACING), 0, lines - 1).astype(np.int64)
        along = np.array([first, last])[:, None] + (1 - self._is_shifted(line)) / 2
        column, row = self.hexes.lengthwise((np.clip(along, 0, places - 1).astype(np.int64), line))
        return np.asarray(row * self.columns + column).reshape(6, -1)

    def lines(self, every: int) -> list[list[Point]]:
        """Hexes have no coarser grid to show in their place."""
        drawn = []
        for way in self.straight if every == 1 else ():
            is_drawn = self.on_map if way in self.sides else self.on_map & ~self.beside(self.on_map, way)
            drawn += self._edges(self.cells_of(np.flatnonzero(is_drawn)), way).tolist()
        return [[(ax, ay), (bx, by)] for (ax, ay), (bx, by) in drawn]

    def edge_runs(self, side: int, values: NDArray[Any]) -> Iterator[tuple[Point, Point, int]]:
        """No two edges are in a straight run."""
        cells = np.flatnonzero(values)
        ends = self._edges(self.cells_of(cells), side).reshape(-1, 4).tolist()
        for (ax, ay, bx, by), value in zip(ends, values.flat[cells].tolist(), strict=True):
            yield (ax, ay), (bx, by), value

    def are_on_edges(self, segments: Floats) -> bool:
        """Walls are too seldom drawn so for it to be worth finding out."""
        return not len(segments)

    # Footprints

    def forms(self, block: int) -> tuple[int, ...]:
        _, lines = self.hexes.lengthwise(sides_of(block))
        return (block,) if lines % 2 else (block, block + _TURNED)

    def by_first_cell(self, cell: Cell, form: int) -> tuple[Cell, int]:
        cubes = self._cubes(cell) + self._members(form)
        first = min(map(tuple, self._cells(cubes).tolist()), key=lambda cell: cell[::-1])
        longest = cubes[0, 1] + np.argmax(np.bincount(cubes[:, 1] - cubes[0, 1]))
        is_shifted = not self.hexes.in_rows and form > 1 and self._is_shifted(int(longest))
        marked = form | _ON_A_SHIFTED_LINE if is_shifted else form & ~_ON_A_SHIFTED_LINE
        return (first, marked) if self.holds(first) else (cell, form)

    def positions_near(self, point: Floats, form: int, spread: int) -> Ints:
        ideal = np.clip(self.positions_at(point, form), 0, (self.columns - 1, self.rows - 1))
        (left, top), (right, bottom) = np.maximum(ideal - spread, 0), ideal + spread + 1
        return self.cells_in(np.s_[top:bottom, left:right]).ravel()

    def _members(self, form: int) -> Ints:
        return _footprint_cubes(form, self.hexes.in_rows)

    def _bounds(self, form: int) -> tuple[Ints, Ints]:
        return self._members(form).min(axis=0), self._members(form).max(axis=0)

    def _to_middle(self, form: int) -> Point:
        """From a footprint's position to the middle of the box round it, which is where Foundry has its token."""
        if form == 1:
            return 0, 0
        first, line, third = np.add(*self._bounds(form)).tolist()
        return self.hexes.lengthwise(((first - third) / 4, line / 2 * LINE_SPACING))

    def footprints(self, positions: ArrayLike, form: int = 1) -> Ints:
        cubes = self._cubes(self.cells_of(positions))
        return np.concatenate([cubes + end.astype(cubes.dtype) for end in self._bounds(form)], axis=-1)

    def footprint(self, cell: Cell, form: int) -> Ints:
        if form == 1 and self.holds(cell):
            return np.array([self.index_of(cell)])
        cells = self._indices(self._cubes(cell) + self._members(form))
        return cells[cells >= 0]

    def covered(self, positions: Ints, form: int) -> Ints:
        cells = self._indices(self._cubes(self.cells_of(positions))[:, None] + self._members(form))
        return np.where(cells < 0, positions[:, None], cells)

    def covering(self, cells: Ints, form: int) -> tuple[Ints, Ints]:
        positions = self._indices(self._cubes(self.cells_of(cells))[:, None] - self._members(form))
        return np.nonzero(positions >= 0)[0], positions[positions >= 0]

    def over_footprints(self, values: NDArray[Any], combine: np.ufunc, form: int) -> NDArray[Any]:
        return values if form == 1 else self._over(values, combine, *self._bounds(form))

    def under_footprints(self, positions: Bools, form: int) -> Bools:
        low, high = self._bounds(form)
        return self._over(positions, np.logical_or, -high, -low)

    def unbroken(self, joined: Mapping[int, Bools], form: int) -> Bools:
        whole, members = np.ones(self.shape, dtype=bool), self._members(form)
        low, high = self._bounds(form)
        for side in self.sides:
            beyond = members + self._cube_steps[side]
            inner = members[((beyond >= low) & (beyond <= high)).all(axis=1)]
            if len(inner):
                whole &= self._over(joined[side], np.logical_and, inner.min(axis=0), inner.max(axis=0))
        return whole

    def _over(self, values: NDArray[Any], combine: np.ufunc, low: Ints, high: Ints) -> NDArray[Any]:
        """For each cell, `combine` over those whose cubes are more by `low` to `high`. A line is taken at a time."""
        margin = 2 * int(np.abs([low, high]).max())
        padded, lines = np.pad(values, margin), np.arange(low[1], high[1] + 1)
        firsts = np.maximum(low[0], -high[2] - lines)
        lengths = np.minimum(high[0], -low[2] - lines) - firsts + 1
        run, result = padded, None
        for length in range(1, lengths.max() + 1):
            run = combine(run, shifted_map(padded, *self.hexes.lengthwise((length - 1, 0))))
            for first, line in np.array([firsts, lines]).T[lengths == length]:
                there = self._values_at(run, np.array([first, line, -first - line]))
                result = there if result is None else combine(result, there)
        return np.asarray(result)[margin : margin + self.rows, margin : margin + self.columns].copy()

    def convex_parts(self, footprints: Ints) -> tuple[Floats, Ints]:
        """Each of their hexes."""
        low, high = footprints[:, :3], footprints[:, 3:]
        firsts, lines, _ = (high - low + 1).T
        owner = np.repeat(np.arange(len(low)), firsts * lines)
        first, line = np.divmod(np.arange(len(owner)) - np.searchsorted(owner, owner), lines[owner]) + low[owner, :2].T
        cubes = np.stack([first, line, -first - line], axis=1)
        is_inside = ((cubes >= low[owner]) & (cubes <= high[owner])).all(axis=1)
        centres = self._on_lattice(self._cells(cubes[is_inside]))
        return self._points(centres[:, None] + self._clockwise), owner[is_inside]

    # Distance

    def distance(self, first: Ints, second: Ints, diagonals: Sequence[float] = (1,)) -> Floats:
        return _steps_apart(first, second).astype(float)

    def overlap(self, first: Ints, second: Ints) -> Bools:
        return np.asarray(_steps_apart(first, second) == 0)

    def nearest_cells(self, first: Ints, second: Ints) -> tuple[Ints, Ints]:
        steps = _steps_apart(first, second)[..., None]
        near = _hex_within(first, second, steps)
        far = _hex_within(second, np.concatenate([near, near], axis=-1), steps)
        return np.maximum(self._indices(near), 0), np.maximum(self._indices(far), 0)

    def towards(self, starts: Ints, ends: Ints, steps: int) -> Ints:
        """The way uses two directions. Each changes the number that differs most, and one of the others."""
        here, there = (self._cubes(self.cells_of(cells)) for cells in (starts, ends))
        after_greatest = (np.arange(3) - np.abs(there - here).argmax(axis=-1)[..., None]) % 3
        most = np.array([(0, one_way, steps - one_way) for one_way in range(steps + 1)])[:, after_greatest]
        change = np.clip(there - here, -most, most)
        cells = self._indices(here + change - (after_greatest == 0) * change.sum(axis=-1, keepdims=True))
        return np.where(cells < 0, starts, cells)

    def cells_to(self, offsets: Floats, diagonals: Sequence[float]) -> Floats:
        return np.asarray(np.ceil(self.length_of(offsets, diagonals) - WHOLE_SLACK_CELLS))

    def length_of(self, offsets: Floats, diagonals: Sequence[float]) -> Floats:
        along, across = self._along_and_across(np.abs(offsets))
        return np.asarray(np.maximum(across / LINE_SPACING, along + across / LINE_SPACING / 2))

    def steps_to_nearest(self, goals: Bools) -> Floats:
        farthest = self.columns + self.rows
        nearness = goals * farthest
        for stride, way in product(2 ** np.arange(farthest.bit_length()), self.straight):
            nearness = np.maximum(nearness, self._values_at(nearness, stride * self._cube_steps[way]) - stride)
        return (farthest - nearness).astype(float)


@cache
def _footprint_cubes(form: int, in_rows: bool) -> Ints:
    """Line by line, as offsets from the cube of its position.

    Its lines shorten on each side of the longest, as Foundry's do. Where they would run out, they slant instead.
    """
    length, lines = sides_of(form) if in_rows else sides_of(form)[::-1]
    is_turned, is_shifted = bool(form & _TURNED), bool(form & _ON_A_SHIFTED_LINE)
    line, first = np.mgrid[:lines, :length].reshape(2, -1)
    if lines < 2 * length:
        line = line - (lines - 1 + is_turned) // 2
        first, line = np.compress((first + line >= 0) & (first + line < length), [first, line], axis=1)
    elif is_turned:
        first = first - line
    cubes = np.stack([first, line, -first - line], axis=1)
    place = cubes[:, 0] + (cubes[:, 1] + is_shifted) // 2
    return np.asarray(cubes - cubes[0 if in_rows else np.argmin(place)])


@cache
def _outermost_corners(form: int, in_rows: bool) -> Ints:
    """On the lattice, from a footprint's position."""
    first, line, third = _footprint_cubes(form, in_rows).T
    centres = np.stack([first - third, 3 * line], axis=1)
    return np.asarray(centres[np.argmax(centres @ (_LATTICE_CORNERS * _LATTICE_UNITS**2).T, axis=0)] + _LATTICE_CORNERS)


def _steps_apart(first: Ints, second: Ints) -> Ints:
    gaps = (np.maximum(first[..., n] - second[..., n + 3], second[..., n] - first[..., n + 3]) for n in range(3))
    return np.asarray(np.maximum(np.maximum(next(gaps), next(gaps)), np.maximum(next(gaps), 0)))


def _hex_within(footprint: Ints, other: Ints, steps: Ints) -> Ints:
    """The cube of a footprint's hex that is so few steps from another footprint, and most nearly faces it."""
    low = np.moveaxis(np.maximum(footprint[..., :3], other[..., :3] - steps), -1, 0)
    high = np.moveaxis(np.minimum(footprint[..., 3:], other[..., 3:] + steps), -1, 0)
    middle = np.moveaxis(other[..., :3] + other[..., 3:], -1, 0) // 2
    line = np.clip(middle[1], np.maximum(low[1], -high[0] - high[2]), np.minimum(high[1], -low[0] - low[2]))
    wanted = middle[0] + (middle[1] - line) // 2
    first = np.clip(wanted, np.maximum(low[0], -line - high[2]), np.minimum(high[0], -line - low[2]))
    return np.stack([first, line, -first - line], axis=-1)
