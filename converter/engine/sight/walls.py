"""The table of what stands in the way of sight or of light: walls of every sort, and the banks of raised ground."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from converter.geometry import Bools, Floats, Ints, distance_to
from converter.geometry.barriers import Barriers
from converter.geometry.rays import Blockers
from converter.model.grid import Grid
from converter.model.scene import Wall
from converter.raster.heights import Uprights, kind_name, spans_of
from converter.raster.layout import Layout

_ON_A_WALL_CELLS = 1e-6


class Obstruction(NamedTuple):
    wall: Wall | None  # a floor has none
    kind: str  # what it is called, such as 'door', 'low-wall', 'cliff' or 'floor'
    at: Floats
    floor: str | None = None  # that it is on, for a line between floors


class Standing(NamedTuple):
    """How each wall of a table stands on the ground."""

    spans: Floats  # rows of [bottom, top]
    kinds: Sequence[str]
    is_bank: Bools


class SightWalls:
    """Which of them count depends on who looks."""

    def __init__(self, barriers: Barriers, standing: Standing | None = None) -> None:
        """Without `standing`, a line meets them at every height."""
        walls = barriers.walls
        self.barriers = barriers
        upright = standing or Standing(spans_of(walls), (), np.zeros(len(walls), dtype=bool))
        self.spans, self._kinds, self.is_bank = upright.spans, upright.kinds, upright.is_bank
        sorts = np.array([wall.sight_when_shut for wall in walls], dtype=str)
        has_heights = standing and np.isfinite(self.spans).any()
        self.all = Blockers(
            barriers.segments, barriers.side_stopped, sorts == "limited", self.spans if has_heights else None
        )
        self.two_way: Bools = np.isin(sorts, ("blocks", "limited")) & (barriers.side_stopped == 0)  # and at any range
        self.ranged = np.flatnonzero((sorts == "proximity") | (sorts == "reverse-proximity"))
        thresholds = np.full(len(walls), np.nan)
        thresholds[self.ranged] = [walls[index].threshold or np.nan for index in self.ranged]
        self._opens_within = np.where(sorts == "proximity", thresholds, np.nan)
        self._opens_beyond = np.where(sorts == "proximity", np.nan, thresholds)

    @classmethod
    def standing(
        cls,
        walls: Sequence[Wall],
        grid: Grid,
        ground: Floats | Ints,
        cell_ft: float,
        banks: Sequence[Wall] = (),
        bank_kinds: Sequence[str] = (),
    ) -> "SightWalls":
        """On this ground. No line passes under a bank."""
        uprights, bank_spans = Uprights(walls, grid, ground), spans_of(banks)
        bank_spans[:, 0] = -np.inf
        spans, kinds = np.vstack([uprights.spans, bank_spans]), [*uprights.kinds(cell_ft), *bank_kinds]
        is_bank = np.arange(len(spans)) >= len(uprights.walls)
        return cls(Barriers([*uprights.walls, *banks]), Standing(spans, kinds, is_bank))

    def kind(self, wall: int) -> str:
        return self._kinds[wall] if self._kinds else kind_name(self.barriers.walls[wall])

    def obstruction(self, wall: int, at: Floats) -> Obstruction:
        return Obstruction(self.barriers.walls[wall], self.kind(wall), at)

    def are_opaque(self, walls: Ints, eyes: Floats) -> Bools:
        """False for a proximity wall that is seen through from so near, or from so far."""
        segments = self.barriers.segments[walls]
        distance = distance_to(eyes, segments[:, :2], segments[:, 2:])
        return np.asarray(~((distance < self._opens_within[walls]) | (distance > self._opens_beyond[walls])))

    def hold_lamps(self, walls: Ints, lamps: Floats) -> Bools:
        """Whether each light was snapped on to its wall. It then shines on both sides, as in Foundry."""
        segments = self.barriers.segments[walls]
        return np.asarray(distance_to(lamps, segments[:, :2], segments[:, 2:]) < _ON_A_WALL_CELLS)

    def are_low(self, walls: Ints | int, heads: Floats | float) -> Bools:
        """Whether each is ground, or lower than the higher head of two who face each other."""
        return np.asarray(self.is_bank[walls] | (self.spans[walls, 1] < heads))

    def spanning(self, lowest: float, highest: float) -> Bools:
        """The walls that no line between these heights passes over or under."""
        spans = self.all.spans
        return np.ones_like(self.two_way) if spans is None else (spans[:, 0] <= lowest) & (spans[:, 1] >= highest)


def endless_walls(layout: Layout) -> SightWalls:
    """Those that may stop sight, each at every height."""
    return SightWalls(layout.sight)
