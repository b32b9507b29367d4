"""A drawn line as a chain of open steps."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from converter.engine.creatures import Creature
from converter.engine.movement import Mover, Pricing
from converter.geometry.arrays import Floats, Ints
from converter.geometry.segments import distance_to, norm
from converter.model.cells import Cell, Point
from converter.raster.layout import Layout
from converter.raster.placement import Placer

_BACK_FROM_WALL = 0.001
_DIAGONAL_TIE_BREAK = 0.001


class Chain:
    """Passes through each waypoint's cell, and between them keeps as near the line as the walls allow."""

    def __init__(self, layout: Layout, mover: Mover, creature: Creature, line: Sequence[Point]) -> None:
        self.cells: list[Cell] = [creature.cell]
        self.cut_at: Point | None = None  # the waypoint that no steps lead to
        self._layout, self._size, self._line = layout, creature.size, np.array(line, dtype=float)
        self._leg_ends = [0]  # places in `cells`
        placer = Placer(layout)
        for start, end in pairwise(self._line):
            goal = layout.index_of(placer.place(self._on_own_side(start, end), creature.size).cell)
            pricing = self._near(start, end)
            routes = mover.search(layout.index_of(self.cells[-1]), goals=np.array([goal]), pricing=pricing)
            if np.isinf(routes.cost[:, goal]).all():
                goal = int(routes.visited[np.argmin(norm(self._middles(routes.visited) - end))])
                self.cut_at = float(end[0]), float(end[1])
            self.cells += map(layout.cell_of, routes.path_to(goal)[1:])
            self._leg_ends.append(len(self.cells) - 1)
            if self.cut_at:
                break

    def cell_at(self, leg: int, share: float) -> Cell:
        """The chain's cell for the point this far along a leg."""
        if leg < 0 or leg + 1 >= len(self._leg_ends):
            return self.cells[-1]
        cells = self.cells[self._leg_ends[leg] : self._leg_ends[leg + 1] + 1]
        if share >= 1 - 1e-6:
            return cells[-1]
        point = self._line[leg] + (self._line[leg + 1] - self._line[leg]) * share + (1e-5, 1e-7)
        return cells[int(np.argmin(norm(np.array(cells) + self._size / 2 - point)))]

    def _on_own_side(self, start: Floats, end: Floats) -> Point:
        walls = self._layout.movement.segments
        if (distance_to(end, walls[:, :2], walls[:, 2:]) < _BACK_FROM_WALL / 10).any():
            end = end - (end - start) * min(_BACK_FROM_WALL / float(norm(end - start)), 1)
            return self._clear_of_walls(start, end)
        return float(end[0]), float(end[1])

    def _clear_of_walls(self, start: Floats, end: Floats) -> Point:
        """Back a point along its leg until placing it cannot nudge it over the wall that it ran into."""
        walls = self._layout.movement.segments
        back = _BACK_FROM_WALL / max(float(norm(end - start)), _BACK_FROM_WALL)
        tries = end + (start - end) * np.minimum(back * np.array([0, 4, 16, 64, 256]), 1)[:, None]
        clear = distance_to(tries[:, None], walls[:, :2], walls[:, 2:]).min(axis=1) >= _BACK_FROM_WALL / 10
        x, y = tries[np.argmax(clear)].tolist()
        return x, y

    def _middles(self, cells: Ints) -> Floats:
        return self._layout.points[cells] + (self._size - 1) / 2

    def _near(self, start: Floats, end: Floats) -> Pricing:
        def pricing(cells: Ints, directions: Ints, usual: Floats) -> Floats:
            return 1 + distance_to(self._middles(cells), start, end) + directions % 2 * _DIAGONAL_TIE_BREAK

        return pricing
