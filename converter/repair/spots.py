"""The points at which a cell could stand."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np
import shapely

from converter.geometry import (
    Bools,
    Floats,
    Ints,
    box_round,
    cells_touched,
    distance_to,
    norm,
    runs,
    runs_in_batches,
)
from converter.model.cells import Cell, Point, grown
from converter.repair.cache import CachedSearch
from converter.repair.rooms import NO_ROOM, Connections

Found = TypeVar("Found")
Spot = tuple[Cell, int]  # a cell, and an index into its spots
STAYING = 0  # the index of the spot where a cell stands now

_LATTICE = (np.indices((5, 5)).reshape(2, -1).T - 2) / 5  # round a centre
_INSET_CELLS = 0.01
_DIGITS = 4
_LEAST_CLEARANCE_CELLS = 0.04
_GRAZE = 1e-7

# Staying is nearly free. A move is dearer the further it goes, when it ends hard by a wall, and
# most of all when it hands the cell to the other side of one.
_STAY_COST, _MOVE_COST, _COST_PER_CELL, _CRAMPED_COST, _CROSSING_COST = 0.05, 1, 0.5, 1, 2

# An allowance of work, in pairs of spots tested against walls, keeps a map of scribbles from taking hours.
_WORK_ALLOWED, _LEAST_WORK = 400_000_000, 4_000

Moves = Mapping[Cell, Point]

_WALLS_REACH_CELLS = 1.5  # no wall farther from a cell's centre bears on its spots, or on the steps between them


class Spots(NamedTuple):
    points: Floats
    room: Ints
    cost: Floats
    is_in_sight: Bools  # of where the cell stands now


class SpotFinder:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections
        self._known: dict[Cell, Spots] = {}
        self._looked_at: set[Cell] = set()  # by the search that is under way
        self._work = 0

    @property
    def is_spent(self) -> bool:
        return self._work > _WORK_ALLOWED

    def cached(
        self, name: Hashable, search: Callable[[], Found], other_inputs: Callable[[Ints, Ints], object]
    ) -> Found:
        """What `search` finds, or what it found last time if all that it looked at is still the same.

        `other_inputs` gives whatever it reads besides the spots of cells and the walls between them. It is told
        the cells that were looked at, and the rooms of what lies there.
        """
        searches, work_before = self._connections.cache.searches, self._work
        if (earlier := searches.get(name)) and work_before + earlier.work <= _WORK_ALLOWED:
            now = self._surroundings(earlier.cells, other_inputs)
            if now == earlier.surroundings or self._all_spots(earlier.cells, other_inputs) == earlier.spots:
                searches[name] = earlier._replace(surroundings=now)
                self._work += earlier.work
                found: Found = earlier.found
                return found
        self._looked_at.clear()
        found = search()
        if self._looked_at and not self.is_spent:
            cells = np.array(list(self._looked_at))
            inputs = self._surroundings(cells, other_inputs), self._all_spots(cells, other_inputs)
            searches[name] = CachedSearch(cells, *inputs, self._work - work_before, found)
        return found

    def _surroundings(self, cells: Ints, other_inputs: Callable[[Ints, Ints], object]) -> object:
        connections, raster = self._connections, self._connections.raster
        centres = raster.grid.centres(cells @ (1, raster.grid.columns))
        box = grown(box_round(centres), _WALLS_REACH_CELLS)
        near = np.sort(raster.dividers.tree.query(shapely.box(*box)))
        pieces, rooms = connections.rooms.pieces_near(box)
        arrays = raster.dividers.segments[near], raster.is_door[near], connections.points[cells[:, 1], cells[:, 0]]
        return pieces, [one.tobytes() for one in arrays], other_inputs(cells, rooms)

    def _all_spots(self, cells: Ints, other_inputs: Callable[[Ints, Ints], object]) -> object:
        """With the walls that lie in these cells."""
        self.prepare(listed := list(map(tuple, cells.tolist())))
        points, room, cost, is_in_sight = map(np.concatenate, zip(*map(self._known.__getitem__, listed), strict=True))
        (first, walls), indices = self._walls_by_cell, cells @ (1, self._connections.grid.columns)
        counts = first[indices + 1] - first[indices]
        segments = self._connections.walls.segments[walls[runs(first[indices], counts)]]
        arrays = points, room == NO_ROOM, cost, is_in_sight, counts, segments
        return [one.tobytes() for one in arrays], other_inputs(cells, room)

    def of(self, cell: Cell) -> Spots:
        self._looked_at.add(cell)
        if cell not in self._known:
            self.prepare([cell])
        return self._known[cell]

    def knows(self, cells: Iterable[Cell]) -> bool:
        return all(cell in self._known for cell in cells)

    def prepare(self, cells: Iterable[Cell]) -> None:
        """Finding the spots of some dozens of cells at once costs little more than finding one's."""
        if unknown := list(set(cells).difference(self._known)):
            self._known.update(zip(unknown, self._spots(np.array(unknown)), strict=True))

    def moves_to(self, spots: Iterable[Spot]) -> dict[Cell, Point]:
        return {cell: tuple(self.of(cell).points[spot].tolist()) for cell, spot in spots if spot != STAYING}

    def forget(self, moved: Iterable[Cell]) -> None:
        for cell in moved:
            self._known.pop(cell, None)

    def joined(self, starts: Floats, ends: Floats, *cells: Cell) -> Bools:
        """For each start and each end, whether the line between them is clear. All lie in `cells`."""
        first, walls = self._walls_by_cell
        indices = map(self._connections.grid.index_of, cells)
        near = list({wall for index in indices for wall in walls[first[index] : first[index + 1]].tolist()})
        self._work += max(len(starts) * len(ends) * len(near), _LEAST_WORK)
        if not near:
            return np.ones((len(starts), len(ends)), dtype=bool)
        segments = self._connections.walls.segments[near]
        return np.asarray(~lines_meet(starts[:, None], ends, segments[:, None, None]).any(axis=0))

    @cached_property
    def _walls_by_cell(self) -> tuple[Ints, Ints]:
        """Where each cell's walls begin in a list, and that list."""
        grid = self._connections.grid
        cells, walls = cells_touched(self._connections.walls.segments, grid, _INSET_CELLS + grid.notch_cells)
        return np.searchsorted(cells, np.arange(grid.count + 1)), walls

    def _spots(self, cells: Ints) -> Iterator[Spots]:
        """Of rows of `[column, row]`. In the arrays between, `owner` says which of them each point is in."""
        connections, grid = self._connections, self._connections.grid
        indices, standing = cells @ (1, grid.columns), connections.points[cells[:, 1], cells[:, 0]]
        centres = np.array([grid.centre(cell) for cell in cells.tolist()])
        others, other_owner = self._places_in(cells, centres)
        owner = np.concatenate([np.arange(len(cells)), other_owner])
        order = np.argsort(owner, kind="stable")
        points, owner = np.concatenate([standing, others])[order], owner[order]
        room, is_in_sight = connections.rooms.at(points), self._are_clear(standing[owner], points, indices[owner])
        cost = _MOVE_COST + _COST_PER_CELL * norm(points - centres[owner]) + _CRAMPED_COST * (room == NO_ROOM)
        cost += _CROSSING_COST * ~is_in_sight
        cost[order < len(cells)] = _STAY_COST
        for first, last in pairwise(np.searchsorted(owner, np.arange(len(cells) + 1)).tolist()):
            yield Spots(points[first:last], room[first:last], cost[first:last], is_in_sight[first:last])

    def _places_in(self, cells: Ints, centres: Floats) -> tuple[Floats, Ints]:
        """A lattice and a point on each piece of floor, as far as they are off the walls, the doors and the rim."""
        raster, grid, dividers = self._connections.raster, self._connections.grid, self._connections.raster.dividers
        outlines = np.array([grid.outline(centre, _INSET_CELLS) for centre in centres.tolist()])
        on_floor, floor_owner = self._connections.rooms.points_in(np.asarray(shapely.polygons(outlines)))
        points = np.concatenate([(centres[:, None] + _LATTICE).reshape(-1, 2), on_floor]).round(_DIGITS)
        owner = np.concatenate([np.arange(len(cells)).repeat(len(_LATTICE)), floor_owner])
        is_off_the_rim = np.minimum(points - raster.rim[:2], raster.rim[2:] - points) >= _LEAST_CLEARANCE_CELLS
        fits = (is_off_the_rim & (grid.positions_at(points) == cells[owner])).all(axis=1)
        near_cell, near = dividers.tree.query(shapely.linestrings([grid.outline(one) for one in centres.tolist()]))
        for place, point in _in_groups(np.searchsorted(near_cell, np.arange(len(cells) + 1)), owner):
            a, b = np.hsplit(dividers.segments[near[place]], 2)
            fits[point[distance_to(points[point], a, b) < _LEAST_CLEARANCE_CELLS]] = False
        return points[fits], owner[fits]

    def _are_clear(self, starts: Floats, ends: Floats, cells: Ints) -> Bools:
        """Whether each line meets none of the walls of the cell that it lies in."""
        first, walls = self._walls_by_cell
        segments, is_clear = self._connections.walls.segments, np.ones(len(starts), dtype=bool)
        for place, line in _in_groups(first, cells):
            is_clear[line[lines_meet(starts[line], ends[line], segments[walls[place]])]] = False
        return is_clear


def _in_groups(first: Ints, groups: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Pairs of a place in a list and a thing whose group holds that place. `first` is where each group begins."""
    return runs_in_batches(first[groups], first[groups + 1] - first[groups])


def lines_meet(starts: Floats, ends: Floats, segments: Floats) -> Bools:
    """Whether the line from a start to an end meets a segment, or all but meets it. The three are broadcast."""
    (x, y), (end_x, end_y) = (starts[..., 0], starts[..., 1]), (ends[..., 0], ends[..., 1])
    ax, ay, bx, by = segments[..., 0], segments[..., 1], segments[..., 2], segments[..., 3]
    dx, dy, across, down = end_x - x, end_y - y, bx - ax, by - ay
    straddles = (across * (y - ay) - down * (x - ax)) * (across * (end_y - ay) - down * (end_x - ax)) <= 0
    to_a, to_b = dx * (ay - y) - dy * (ax - x), dx * (by - y) - dy * (bx - x)
    meets: Bools = straddles & (np.minimum(to_a, to_b) <= _GRAZE) & (np.maximum(to_a, to_b) >= -_GRAZE)
    return meets
