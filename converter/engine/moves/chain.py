"""A drawn line as a chain of open steps."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from converter.engine.creatures import Creature
from converter.engine.movement import Mover, Pricing
from converter.geometry.arrays import Floats, Ints
from converter.geometry.segments import distance_to, norm
from converter.model.cells import Cell, Point
from converter.raster.ground import NUDGE
from converter.raster.placement import Placer

_DIAGONAL_TIE_BREAK = 0.001
_AT_LEG_END = 1e-6


class Chain:
    """Passes through each waypoint's cell, and between them keeps as near the line as the walls allow."""

    def __init__(self, placer: Placer, mover: Mover, creature: Creature, line: Sequence[Point]) -> None:
        """No point of the line after its first may lie on a wall."""
        self.cells: list[Cell] = [creature.cell]
        self.cut_at: Point | None = None  # the waypoint that no steps lead to
        self._placer, self._layout, self._mover = placer, placer.layout, mover
        self._size, self._line = creature.size, np.array(line, dtype=float)
        self._leg_ends = [0]  # places in `cells`
        for start, end in pairwise(self._line):
            self._follow(start, end)
            self._leg_ends.append(len(self.cells) - 1)
            if self.cut_at:
                break

    def cell_at(self, leg: int, share: float) -> Cell:
        """The chain's cell for the point this far along a leg."""
        if leg < 0 or leg + 1 >= len(self._leg_ends):
            return self.cells[-1]
        cells = self.cells[self._leg_ends[leg] : self._leg_ends[leg + 1] + 1]
        if share <= _AT_LEG_END or share >= 1 - _AT_LEG_END:
            return cells[-round(share)]
        point = self._line[leg] + (self._line[leg + 1] - self._line[leg]) * share + NUDGE
        return cells[int(np.argmin(norm(np.array(cells) + self._size / 2 - point)))]

    def _follow(self, start: Floats, end: Floats) -> None:
        layout, (goal_cell, is_its_own) = self._layout, self._cell_for(start, end)
        if not is_its_own:
            self.cut_at = float(end[0]), float(end[1])
        if goal_cell == self.cells[-1]:
            return
        here, goal = layout.index_of(self.cells[-1]), layout.index_of(goal_cell)
        routes = self._mover.search(here, goals=np.array([goal]), pricing=self._near(start, end))
        if np.isinf(routes.cost[:, goal]).all():
            goal = int(routes.visited[np.argmin(norm(self._middles(routes.visited) - end))])
            self.cut_at = float(end[0]), float(end[1])
        self.cells += map(layout.cell_of, routes.path_to(goal)[1:])

    def _cell_for(self, start: Floats, end: Floats) -> tuple[Cell, bool]:
        """The cell for a leg's end, and True; in a nook with no room, the last cell on the way, and False."""
        for share in np.linspace(1, 0, int(norm(end - start)) + 1, endpoint=False):
            point = start + (end - start) * share
            # Placing nudges a point, which must not take it over a wall that it stops just short of.
            if self._layout.movement.parts(point[None], point[None] + NUDGE)[0]:
                point = point - NUDGE
            cell, fits = self._placer.place((float(point[0]), float(point[1])), self._size)
            if fits:
                return cell, share == 1
        return self.cells[-1], False

    def _middles(self, cells: Ints) -> Floats:
        return self._layout.points[cells] + (self._size - 1) / 2

    def _near(self, start: Floats, end: Floats) -> Pricing:
        def pricing(cells: Ints, directions: Ints, usual: Floats) -> Floats:
            return 1 + distance_to(self._middles(cells), start, end) + directions % 2 * _DIAGONAL_TIE_BREAK

        return pricing
