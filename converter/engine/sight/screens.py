"""What can stand in one viewer's way: the walls that stop its sight, and other creatures."""

import numpy as np

from converter.engine.battle import Battle, overlapping
from converter.engine.creatures import Creature
from converter.geometry.arrays import Bools, Floats, Ints
from converter.geometry.barriers import Barriers
from converter.geometry.rays import Blockers, Rays, cast
from converter.geometry.segments import distance_to


class SightWalls:
    """The sight walls as arrays. Which of them count depends on who looks."""

    def __init__(self, barriers: Barriers) -> None:
        sorts = np.array([wall.sight_when_shut for wall in barriers.walls], dtype=str)
        self.all = Blockers(barriers.segments, barriers.side_stopped, sorts == "limited")
        self.tops = np.array([np.inf if wall.top is None else wall.top for wall in barriers.walls])
        # Those that stop everyone, from everywhere.
        self.plain: Bools = (sorts == "blocks") & (barriers.side_stopped == 0) & np.isinf(self.tops)
        self._ranged = np.flatnonzero((sorts == "proximity") | (sorts == "reverse-proximity"))
        self._opens_nearby = sorts[self._ranged] == "proximity"
        self._thresholds = np.array([barriers.walls[index].threshold or np.nan for index in self._ranged])

    def stopping(self, position: Floats, sees_over: float = -np.inf) -> Bools:
        """The walls that count for a viewer here, who looks over whatever is no higher than `sees_over`."""
        counts: Bools = self.tops > sees_over
        segments = self.all.segments[self._ranged]
        distance = distance_to(position, segments[:, :2], segments[:, 2:])
        seen_through = np.where(self._opens_nearby, distance < self._thresholds, distance > self._thresholds)
        counts[self._ranged[seen_through]] = False
        return counts


class Bystanders:
    """The creatures that can block one viewer, each as its whole square."""

    def __init__(self, battle: Battle, viewer: Creature, blocking: Bools, window: Ints) -> None:
        near = overlapping(battle.boxes, window) & ~overlapping(battle.boxes, np.array(viewer.box))
        near[viewer.index] = False  # it may be looking from somewhere other than where it stands
        self.creatures = np.flatnonzero(blocking & battle.counting & near)
        self.boxes = battle.boxes[self.creatures]
        # Clockwise sides that stop only those outside, so that half of them are never tested.
        sides = self.boxes[:, [[0, 1, 2, 1], [2, 1, 2, 3], [2, 3, 0, 3], [0, 3, 0, 1]]].reshape(-1, 4)
        self._sides = Blockers(sides.astype(float), np.full(len(sides), -1), np.zeros(len(sides), dtype=bool))

    def on(self, cells: Ints, columns: int) -> Bools:
        """Whether one of them covers each of these flat cells."""
        bottom = int(max(self.boxes[:, 3].max(initial=0), cells.max(initial=0) // columns + 1))
        covered = np.zeros((bottom, columns), dtype=bool)
        for left, top, right, lower in self.boxes.tolist():
            covered[top:lower, left:right] = True
        return covered.ravel()[cells]

    def stopping(self, rays: Rays, margin: float = 0, aimed_at: Ints | None = None) -> Ints:
        """For each ray a creature in its way, or -1. None counts that shares a cell with its `aimed_at` box."""

        def is_target(ray: Ints, bystander: Ints) -> Bools:
            if aimed_at is None:
                return np.zeros(len(ray), dtype=bool)
            return overlapping(aimed_at[ray], self.boxes[bystander])

        side = cast(rays, self._sides, margin, None if aimed_at is None else lambda r, s: is_target(r, s // 4))
        found = np.where(side < 0, -1, side // 4)
        eyes = rays.eyes[:, None]
        within = ((eyes >= self.boxes[:, :2]) & (eyes <= self.boxes[:, 2:])).all(axis=2)
        for eye, bystander in zip(*np.nonzero(within), strict=True):
            ray = np.flatnonzero(rays.eye == eye)
            found[ray[~is_target(ray, np.full(len(ray), bystander))]] = bystander
        stoppers: Ints = np.append(self.creatures, -1).astype(np.int16)[found]
        return stoppers
