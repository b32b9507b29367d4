"""A default creature's steps among no others, through doors and by stairs that are neither locked nor secret.

The cells of a building are numbered on from one floor to the next, from the lowest.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from converter import progress
from converter.engine.battle import Battle, Creature
from converter.engine.game import Game
from converter.engine.jumps import jumps_from
from converter.engine.movement import Mover
from converter.engine.stairs import flights_from
from converter.geometry import Bools, Floats, Ints, distinct
from converter.model.board import OPEN
from converter.model.cells import Point, midpoint
from converter.model.grid import flanks_of, opposite

SLACK = 1e-6

_CELLS_AT_ONCE = 8192


def first_cells(game: Game) -> dict[str, int]:
    """The number of each floor's first cell."""
    return {floor: number * game.grid.count for number, floor in enumerate(game.floors)}


class Links(NamedTuple):
    """Pairs of cells that stairs, teleports or jumps lead between."""

    here: Ints
    there: Ints
    price: Floats
    flight: Ints  # which of the `kinds` each is part of
    kinds: Sequence[str]

    @classmethod
    def of(cls, game: Game, walker: Creature, with_jumps: bool = False) -> "Links":
        first = first_cells(game)
        flights = [
            one._replace(here=one.here + first[floor], there=one.there + first[one.floor])
            for floor, there in game.floors.items()
            for one in (*flights_from(there, walker), *(jumps_from(there, walker) if with_jumps else ()))
        ]
        here, there = np.hstack([NO_LINKS[:2], *([one.here, one.there] for one in flights)])
        flight = np.repeat(np.arange(len(flights)), [len(one.here) for one in flights])
        return cls(here, there, np.array([one.price for one in flights])[flight], flight, [one.kind for one in flights])

    def leaving(self, cells: Ints | Sequence[int]) -> Ints:
        return np.flatnonzero(np.isin(self.here, cells)) if self.kinds else self.here

    def entering(self, cells: Ints) -> Ints:
        return np.flatnonzero(np.isin(self.there, cells)) if self.kinds else self.here


NO_LINKS = Links(np.arange(0), np.arange(0), np.zeros(0), np.arange(0), ())


class FloorSteps:
    """The steps of one floor. Its tables are by `[cell, direction]`. Their last row is for cell -1, off the board."""

    def __init__(self, battle: Battle, walker: Creature) -> None:
        self.battle, self.grid = battle, battle.grid
        self.mover = Mover(battle, walker, alone=True, opens="unlatched")
        self.directions = self.grid.directions
        numbers = np.arange(1, self.grid.count + 1, dtype=np.int32).reshape(self.grid.shape)
        beside = np.column_stack([self.grid.beside(numbers, way).ravel() - 1 for way in self.directions])
        self.ahead = np.pad(beside, ((0, 1), (0, 0)), constant_values=-1)
        self.price = self._prices(len(walker.settings.diagonals))
        if self.grid.diagonals:
            self._cut_no_corners()
        # Stepping round two cells of open floor can double a very short way, but it never adds this much.
        self.least_detour_cells = 5 if walker.settings.corners == "none" else 4
        self.doorways = _doorways(battle)

    def _prices(self, counts: int) -> NDArray[np.float32]:
        """Diagonals that alternate through so many prices cost their mean."""
        grid, mover = self.grid, self.mover
        is_plain = ((mover.ground == OPEN) & (mover.elevation == 0) & (mover.map.vaults == 0)).reshape(grid.shape)
        is_special = np.logical_or.reduce(
            [~is_plain, *(grid.beside(~is_plain, way) for way in self.directions)]
        ).ravel()
        # Among plain cells only the open steps differ, so one is priced for all that have the same.
        cells, sample = np.arange(grid.count), np.zeros(256, dtype=np.int64)
        sample[mover.steps[~is_special]] = cells[~is_special]
        priced, price = distinct(np.append(sample, cells[is_special])), np.full(self.ahead.shape, np.inf, np.float32)
        for some in np.array_split(priced, len(priced) // _CELLS_AT_ONCE + 1):
            progress.repeat()
            each = [mover.steps_from(some, np.full(len(some), count))[1] for count in range(counts)]
            columns = np.searchsorted(self.directions, each[0].direction)
            price[each[0].here, columns] = sum(steps.price for steps in each) / counts
        return price.take(np.append(np.where(is_special, cells, sample[mover.steps]), -1), axis=0)

    def _cut_no_corners(self) -> None:
        """A diagonal round a corner goes by the cell beside the corner, so that blocking that cell stops it."""
        grid = self.grid
        is_open = {way: np.isfinite(self.price[:-1, way]).reshape(grid.shape) for way in grid.straight}
        for diagonal in set(self.directions) - set(grid.straight):
            left, right = flanks_of(diagonal)
            by_left = is_open[left] & grid.beside(is_open[right], left)
            by_right = is_open[right] & grid.beside(is_open[left], right)
            self.price[np.flatnonzero(by_left != by_right), diagonal] = np.inf


class Network:
    """The steps of one floor or of several, in tables like a floor's, and the links between them."""

    def __init__(self, floors: Sequence[FloorSteps], links: Links) -> None:
        self.floors, self.grid, self.links = floors, floors[0].grid, links
        self._back = np.searchsorted(self.grid.directions, opposite(np.array(self.grid.directions)))
        self.ahead, self.price = floors[0].ahead, floors[0].price
        firsts = [(one, number * self.grid.count) for number, one in enumerate(floors)]
        if floors[1:]:
            ahead = (np.where(one.ahead < 0, -1, one.ahead + first)[:-1] for one, first in firsts)
            self.ahead = np.vstack([*ahead, self.ahead[-1:]])
            self.price = np.vstack([*(one.price[:-1] for one in floors), self.price[-1:]])
        self.doorways = {
            cell + first: [(far + first, at) for far, at in doors]
            for one, first in firsts
            for cell, doors in one.doorways.items()
        }

    def battle_at(self, cell: int) -> Battle:
        return self.floors[cell // self.grid.count].battle

    def spread(
        self, cost: Floats, frontier: Ints, shut: Bools, backwards: bool = False
    ) -> Iterator[tuple[Ints, Floats]]:
        """Lower `cost` outwards, as far as the `shut` cells. Yields each wave's cells and what they cost before."""
        while len(frontier):
            progress.repeat()
            there = self.ahead.take(frontier, axis=0)
            price = self.price[there, self._back] if backwards else self.price.take(frontier, axis=0)
            total = cost.take(frontier)[:, None] + price
            if self.links.kinds:
                links = self.links._replace(here=self.links.there, there=self.links.here) if backwards else self.links
                link = links.leaving(frontier)
                there = np.append(there, links.there[link])
                total = np.append(total, cost[links.here[link]] + links.price[link])
            better = total < cost.take(there) - SLACK
            there, total = there[better], total[better]
            if not len(there):
                return
            frontier = distinct(there)
            before = cost[frontier]
            np.minimum.at(cost, there, total)
            yield frontier, before
            frontier = frontier[~shut[frontier]]

    def only(self, cells: Iterable[int] | Ints) -> Bools:
        chosen = np.zeros(len(self.ahead), dtype=bool)
        chosen[list(cells)] = True
        return chosen

    def beside(self, cells: Ints | Sequence[int]) -> set[int]:
        """These cells, and those that one step leads to from them."""
        by_stairs = self.links.there[self.links.leaving(cells)]
        return set(
            np.concatenate([cells, self.ahead[cells][np.isfinite(self.price[cells])], by_stairs]).astype(int).tolist()
        )


def _doorways(battle: Battle) -> dict[int, list[tuple[int, Point]]]:
    """For each cell at a door, the cell on its other side and the door's middle."""
    raster, doorways = battle.layout.raster, dict[int, list[tuple[int, Point]]]()
    for steps in raster.crossings.values():
        for near, far, wall in np.array(steps[:3])[:, raster.is_door[steps.wall]].T.tolist():
            at = midpoint(raster.dividers.walls[wall].a, raster.dividers.walls[wall].b)
            doorways.setdefault(near, []).append((far, at))
            doorways.setdefault(far, []).append((near, at))
    return doorways
