"""Reopening sealed passages, and giving doors their edges, by moving as few standing points as will do.

Snapping a door to the nearest edge would overwrite a wall.
"""

import heapq
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain

import numpy as np
import shapely

from converter import progress
from converter.geometry import Floats, Ints, cells_touched
from converter.model.cells import Cell
from converter.model.scene import Wall
from converter.raster import Raster
from converter.repair.rooms import CLEARANCE_CELLS, NO_ROOM, Connections, CutOff
from converter.repair.spots import STAYING, Moves, Spot, SpotFinder, lines_meet
from converter.repair.trials import outcome_of

_ROUNDS = 3
_TRIES_FOR_A_PASSAGE = 8
_MOST_VISITS = 1_500
_CELLS_PREPARED = 24  # those that are next to be visited
_PENALTY = 2.0
_SIGHTED_CELLS = 24

_TRIES_FOR_A_DOOR = 24
_TRIES_FOR_A_PAIR_OF_CELLS = 4
_TOUCH_CELLS = 0.05


def reopen_passages(connections: Connections, finder: SpotFinder) -> Iterator[Moves]:
    """Mend the connections in place, yielding the moves for each passage."""
    for _ in range(_ROUNDS):  # opening one passage can make room for another
        any_opened = False
        for cut_off in progress.counted("reopening passages", connections.cut_off()):
            if not finder.is_spent and (moves := _reopen(connections, finder, cut_off)):
                any_opened = True
                yield moves
        if not any_opened:
            return


def _reopen(connections: Connections, finder: SpotFinder, cut_off: CutOff) -> Moves | None:
    part = connections.part.ravel()
    cells = cut_off.cells[connections.room.flat[cut_off.cells] == cut_off.room]
    if not len(cells) or part[cells[0]] == part[cut_off.main_cell]:
        return None
    penalties: Counter[Spot] = Counter()
    for attempt in range(_TRIES_FOR_A_PASSAGE):
        search = _SpotSearch(connections, finder, cut_off.room, cells, penalties)
        route, moves = finder.cached(("passage", int(cells[0]), attempt), search.run, search.inputs_in)
        if not moves:
            return None
        outcome = outcome_of(connections, moves)
        if outcome.opens_a_passage and outcome.is_harmless and not outcome.joins_rooms:
            outcome.adopt(connections)
            finder.forget(moves)
            return moves
        penalties.update(spot for spot in route if spot[1] != STAYING)
    return None


class _SpotSearch:
    """A* over the spots of cells, from one part of a room to any other part of it."""

    def __init__(
        self, connections: Connections, finder: SpotFinder, room: int, cells: Ints, penalties: Counter[Spot]
    ) -> None:
        self._connections, self._finder, self._room, self._penalties = connections, finder, room, penalties
        self._own_part = connections.part.flat[cells[0]]
        column, row = connections.grid.cells_of(cells).T
        self._left, self._top = max(column.min() - _SIGHTED_CELLS, 0), max(row.min() - _SIGHTED_CELLS, 0)
        window = np.s_[self._top : row.max() + _SIGHTED_CELLS, self._left : column.max() + _SIGHTED_CELLS]
        goals = (connections.room[window] == room) & (connections.part[window] != self._own_part)
        self._to_go = connections.grid.part(window).steps_to_nearest(goals)
        self._starts = set(zip(column.tolist(), row.tolist(), strict=True))
        self._spent: dict[Cell, Floats] = {}
        self._known_prices: dict[Cell, Floats] = {}
        self._passable_beside = cache(partial(_passable_beside, connections.raster))
        self._came_from: dict[Spot, Spot] = {}
        self._fresh: dict[Cell, set[int]] = {}  # the spots reached more cheaply since the cell's last visit
        self._first_queue = sorted((self._estimate(cell), cell) for cell in self._starts)
        self._queue = self._first_queue.copy()

    def inputs_in(self, cells: Ints, rooms: Ints) -> object:
        """All that it reads besides the finder. Rooms and parts are numbered anew at each repair."""
        connections, grid = self._connections, self._connections.grid
        indices = cells @ (1, grid.columns)
        goals = (connections.room.flat[indices] == self._room) & (connections.part.flat[indices] != self._own_part)
        column, row = np.clip(cells - (self._left, self._top), 0, np.subtract(self._to_go.shape[::-1], 1)).T
        passable = connections.raster.passable.flat[grid.around(indices, grid.straight)]
        arrays = goals, self._to_go[row, column], rooms == self._room, passable
        return self._first_queue, dict(self._penalties), [one.tobytes() for one in arrays]

    def run(self) -> tuple[list[Spot], Moves]:
        """The spots along the way, and the moves to them. There are none if there is no way."""
        route = self._route()
        return route, self._finder.moves_to(route)

    def _route(self) -> list[Spot]:
        for _ in range(_MOST_VISITS):
            if not self._queue or self._finder.is_spent:
                break
            progress.repeat()
            _, cell = self._queue[0]
            if not self._finder.knows([cell, *self._passable_beside(cell)]):
                soon = [one for _, one in heapq.nsmallest(_CELLS_PREPARED, self._queue)]
                self._finder.prepare(chain(soon, *map(self._passable_beside, soon)))
            heapq.heappop(self._queue)
            if self._is_goal(cell) and np.isfinite(self._spent_on(cell)[STAYING]):
                return self._back_from((cell, STAYING))
            self._visit(cell)
        return []

    def _visit(self, cell: Cell) -> None:
        spent = self._spent_on(cell)
        spots = np.array(sorted(self._fresh.pop(cell, ())), dtype=np.int64)
        sources = [self._came_from.get((cell, spot), (None,))[0] for spot in spots.tolist()]
        for onward in self._passable_beside(cell) if len(spots) else ():
            # A cell has only one point, so a route may not turn back into the cell that it came from.
            usable = spots[[source != onward for source in sources]] if onward in sources else spots
            if len(usable):
                self._step(cell, usable, spent[usable], onward)

    def _step(self, cell: Cell, spots: Ints, spent: Floats, onward: Cell) -> None:
        finder, prices, known = self._finder, self._prices(onward), self._spent_on(onward)
        if not len(hopeful := np.flatnonzero(spent.min() + prices < known)):
            return
        joined = finder.joined(finder.of(cell).points[spots], finder.of(onward).points[hopeful], cell, onward)
        offers = np.where(joined, spent[:, None], np.inf)
        totals = offers.min(axis=0) + prices[hopeful]
        if (is_better := totals < known[hopeful]).any():
            better, totals = hopeful[is_better].tolist(), totals[is_better]
            known[better] = totals
            for spot, source in zip(better, spots[offers.argmin(axis=0)[is_better]].tolist(), strict=True):
                self._came_from[onward, spot] = cell, source
            self._fresh.setdefault(onward, set()).update(better)
            heapq.heappush(self._queue, (totals.min() + self._estimate(onward), onward))

    def _spent_on(self, cell: Cell) -> Floats:
        """The cheapest cost yet of each spot. A route may begin at any that a starting cell can slide to."""
        if cell not in self._spent:
            in_sight = self._finder.of(cell).is_in_sight
            self._spent[cell] = np.full(len(in_sight), np.inf)
            if cell in self._starts:
                self._spent[cell][in_sight] = self._prices(cell)[in_sight]
                self._fresh[cell] = set(np.flatnonzero(np.isfinite(self._spent[cell])).tolist())
        return self._spent[cell]

    def _prices(self, cell: Cell) -> Floats:
        if cell in self._known_prices:
            return self._known_prices[cell]
        spots = self._finder.of(cell)
        prices = np.where((spots.room == self._room) | (spots.room == NO_ROOM), spots.cost, np.inf)
        for (punished, spot), times in self._penalties.items():
            if punished == cell:
                prices[1:] += _PENALTY * times / 2
                prices[spot] += _PENALTY * times / 2
        self._known_prices[cell] = prices
        return prices

    def _is_goal(self, cell: Cell) -> bool:
        at = cell[::-1]
        return bool(self._connections.room[at] == self._room and self._connections.part[at] != self._own_part)

    def _estimate(self, cell: Cell) -> float:
        rows, columns = self._to_go.shape
        return float(
            self._to_go[min(max(cell[1] - self._top, 0), rows - 1), min(max(cell[0] - self._left, 0), columns - 1)]
        )

    def _back_from(self, spot: Spot) -> list[Spot]:
        route = [spot]
        while route[-1] in self._came_from:
            route.append(self._came_from[route[-1]])
        return route


def give_doors_edges(connections: Connections, finder: SpotFinder) -> Iterator[tuple[Wall, Moves]]:
    """Mend the connections in place, yielding each door with its moves."""
    for door in connections.doors().tolist():
        if finder.is_spent or connections.edges_of[door] or _is_a_sliver(connections, door):
            continue
        progress.repeat()
        for moves in _cheapest_steps_through(connections, finder, door):
            outcome, doors_before = outcome_of(connections, moves), connections.raster.is_door[:door].sum()
            if outcome.door_edges[doors_before] and outcome.is_harmless:
                outcome.adopt(connections)
                finder.forget(moves)
                yield connections.raster.dividers.walls[door], moves
                break


def shares_an_edge(connections: Connections, door: int) -> bool:
    """Whether a door touches one that has an edge, as the leaves of a narrow double door do."""
    tree = connections.raster.dividers.tree
    touching = tree.query(connections.raster.dividers.lines[door], predicate="dwithin", distance=_TOUCH_CELLS)
    return bool(connections.edges_of[touching].any())


def _is_a_sliver(connections: Connections, door: int) -> bool:
    """A piece of a larger door, too short for anyone to use alone."""
    length = shapely.length(connections.raster.dividers.lines[door])
    return bool(length < 2 * CLEARANCE_CELLS) and shares_an_edge(connections, door)


def _cheapest_steps_through(connections: Connections, finder: SpotFinder, door: int) -> list[Moves]:
    segment = connections.raster.dividers.segments[door : door + 1]
    pairs = _neighbours_along(connections, door)
    return finder.cached(("door", segment.tobytes()), partial(_steps_through, finder, segment, pairs), lambda *_: pairs)


def _steps_through(finder: SpotFinder, segment: Floats, pairs: list[tuple[Cell, Cell]]) -> list[Moves]:
    offers: list[tuple[float, Moves]] = []
    finder.prepare(cell for pair in pairs for cell in pair)
    for pair in pairs:
        first, second = map(finder.of, pair)
        through = lines_meet(first.points[:, None], second.points, segment[0])
        if not through.any():
            continue
        through &= finder.joined(first.points, second.points, *pair)
        costs = np.where(through, first.cost[:, None] + second.cost, np.inf)
        for index in np.argsort(costs, axis=None, kind="stable")[: min(through.sum(), _TRIES_FOR_A_PAIR_OF_CELLS)]:
            spots = zip(pair, divmod(index, len(second.points)), strict=True)
            if moves := finder.moves_to(spots):
                offers.append((costs.flat[index], moves))
    return [moves for _, moves in sorted(offers, key=lambda offer: offer[0])[:_TRIES_FOR_A_DOOR]]


def _neighbours_along(connections: Connections, door: int) -> list[tuple[Cell, Cell]]:
    """The pairs of passable cells side by side of which the door touches at least one."""
    raster = connections.raster
    touched, _ = cells_touched(raster.dividers.segments[door : door + 1], raster.grid, _TOUCH_CELLS)
    cells = map(raster.grid.cell_of, touched[raster.passable.flat[touched]])
    return sorted({(min(cell, other), max(cell, other)) for cell in cells for other in _passable_beside(raster, cell)})


def _passable_beside(raster: Raster, cell: Cell) -> list[Cell]:
    grid = raster.grid
    around = grid.around(grid.index_of(cell), grid.straight).tolist()
    return [grid.cell_of(other) for other in around if other >= 0 and raster.passable.flat[other]]
