"""What stands in the way of sight on the grid: the walls and the banks of raised ground, and which is to blame."""

from typing import NamedTuple

import numpy as np

from converter.engine.battle import Battle, Creature
from converter.engine.sight.lines import covered_height
from converter.geometry import Bools, Floats, Ints, distance_to, meeting_point
from converter.geometry.barriers import Barriers
from converter.geometry.rays import Blockers, Rays, cast, comes_between, shares_at
from converter.model.board import Target
from converter.model.scene import Wall
from converter.raster.heights import Uprights, bank_name, banks_of, kind_name, spans_of
from converter.raster.layout import Layout

_INSET_CELLS = 0.01


class Obstruction(NamedTuple):
    wall: Wall
    kind: str  # what it is called, such as 'door', 'low-wall' or 'cliff'
    at: Floats


class SightWalls:
    """The walls and banks as arrays. Which of them count depends on who looks."""

    def __init__(self, layout: Layout, cell_ft: float, with_heights: bool, with_banks: bool) -> None:
        barriers, banks = layout.sight, layout.kept(banks_of) if with_banks else []
        self._kinds: list[str] = []
        if with_heights:
            uprights = Uprights(barriers.walls, layout.grid, layout.ground.elevation)
            barriers, steps = Barriers([*uprights.walls, *banks]), spans_of(banks)
            self._kinds = [*uprights.kinds(cell_ft), *map(bank_name, (steps[:, 1] - steps[:, 0]) * cell_ft)]
            steps[:, 0] = -np.inf
            spans = np.vstack([uprights.spans, steps])
        else:
            spans = spans_of(barriers.walls)
        sorts = np.array([wall.sight_when_shut for wall in barriers.walls], dtype=str)
        self.barriers, self.tops = barriers, spans[:, 1]
        self.all = Blockers(barriers.segments, barriers.side_stopped, sorts == "limited")
        if with_heights and np.isfinite(spans).any():
            self.all = self.all._replace(spans=spans)
        self.plain: Bools = (sorts == "blocks") & (barriers.side_stopped == 0)  # alike from everywhere
        self._is_bank = np.arange(len(spans)) >= len(spans) - len(banks)
        self._ranged = np.flatnonzero((sorts == "proximity") | (sorts == "reverse-proximity"))
        self._opens_nearby = sorts[self._ranged] == "proximity"
        self._thresholds = np.array([barriers.walls[index].threshold or np.nan for index in self._ranged])

    def kind(self, wall: int) -> str:
        return self._kinds[wall] if self._kinds else kind_name(self.barriers.walls[wall])

    def stopping(self, position: Floats, sees_over: float = -np.inf) -> Bools:
        """The walls that count for a viewer here, who looks over whatever is no higher than `sees_over`."""
        counts: Bools = self.tops > sees_over
        segments = self.all.segments[self._ranged]
        distance = distance_to(position, segments[:, :2], segments[:, 2:])
        seen_through = np.where(self._opens_nearby, distance < self._thresholds, distance > self._thresholds)
        counts[self._ranged[seen_through]] = False
        return counts

    def spanning(self, lowest: float, highest: float) -> Bools:
        """The walls that no line between these heights passes over or under."""
        spans = self.all.spans
        return np.ones_like(self.plain) if spans is None else (spans[:, 0] <= lowest) & (spans[:, 1] >= highest)

    def hiding_by_height(self, rays: Rays, among: Ints) -> Ints:
        """For each ray, ground that stops it or a wall lower than one of its ends; -1 if a full wall does, or none."""
        if self.all.spans is None or rays.end_heights is None:
            return np.full(len(rays.eye), -1)
        walls, highest = self.all.subset(among), np.maximum(rays.eye_height, rays.end_heights)

        def is_low(ray: Ints, wall: Ints) -> Bools:
            return np.asarray(self._is_bank[among[wall]] | (self.tops[among[wall]] < highest[ray]))

        return np.where(cast(rays, walls, exempt=is_low) < 0, np.append(among, -1)[cast(rays, walls)], -1)

    def to_blame(self, starts: Floats, ends: Floats, counts: Bools, target: Target) -> Obstruction | None:
        """Of `lines_between`: what the target is said to be behind, or is on the centre line, or cuts most lines."""
        line, wall = self._met(starts, ends, counts)
        is_named = np.array([self.kind(one) == target.behind for one in wall.tolist()], dtype=bool)
        for is_blamed in (is_named & (line <= 1), line == 0):
            if is_blamed.any():
                return self._nearest(starts[0], ends[0], wall[is_blamed])
        line, wall = line[line > 1], wall[line > 1]
        if not len(line) or (target.screened_by and not target.behind):
            return None
        most = np.argmax(np.bincount(wall), keepdims=True)
        first = line[wall == most].min()
        return self._nearest(starts[first], ends[first], most)

    def _met(self, starts: Floats, ends: Floats, counts: Bools) -> tuple[Ints, Ints]:
        """Pairs of a line and one of these walls that it meets."""
        line, wall = self.barriers.meetings(starts[:, :2], ends[:, :2])
        eyes, segments = starts[line, :2], self.all.segments[wall]
        stops = counts[wall] & self.barriers.faces(wall, eyes)
        if self.all.spans is not None:
            shares = shares_at(ends[line, :2] - eyes, segments[:, :2] - eyes, segments[:, 2:] - eyes)
            stops &= comes_between(starts[line, 2], ends[line, 2], shares, self.all.spans[wall])
        return line[stops], wall[stops]

    def _nearest(self, start: Floats, end: Floats, walls: Ints) -> Obstruction:
        """Of some walls that a line meets."""
        segments = self.all.segments[walls]
        wall = int(walls[np.argmin(distance_to(start[:2], segments[:, :2], segments[:, 2:]))])
        at = meeting_point(start[:2], end[:2], self.all.segments[wall])
        return Obstruction(self.barriers.walls[wall], self.kind(wall), at)


def lines_between(battle: Battle, viewer: Creature, other: Creature) -> tuple[Floats, Floats]:
    """Their ends as `[x, y, height]`: centre to head, centre to the part that cover hides, then corner to corner."""

    def inset_corners(one: Creature) -> Floats:
        points = battle.grid.corners(battle.grid.index_of(one.cell), one.form)
        inset: Floats = points + (battle.grid.centre(one.cell, one.form) - points) * (2 * _INSET_CELLS / one.size)
        return inset

    own, theirs = inset_corners(viewer), inset_corners(other)
    starts = np.vstack([*[battle.centre_of(viewer)] * 2, np.repeat(own, len(theirs), axis=0)])
    ends = np.vstack([*[battle.centre_of(other)] * 2, np.tile(theirs, (len(own), 1))])
    heights = np.full(len(ends), other.head)
    heights[1] = covered_height(other)
    return np.column_stack([starts, np.full(len(starts), viewer.head)]), np.column_stack([ends, heights])
