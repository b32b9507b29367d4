"""Tokens that stand where they should not, or cannot get out."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import shapely

from converter.checks.survey import Survey
from converter.geometry.arrays import Bools, Ints, over_blocks
from converter.model.cells import DIRECTIONS, Cell
from converter.model.findings import Finding
from converter.model.scene import Token
from converter.raster.layout import Layout
from converter.raster.parts import connected_parts
from converter.raster.placement import Placement
from converter.raster.steps import block_steps, has_step, open_steps, whole_blocks

_ON_A_WALL_CELLS = 0.05


def token_findings(survey: Survey) -> Iterator[Finding]:
    roaming = _Roaming(survey)
    for token, placement in zip(survey.layout.scene.tokens, survey.placements, strict=True):
        size = token.cells_across
        if placement is None:
            advice = "Move it on to the map, unless it is waiting there on purpose."
            yield Finding("token-off-board", "doubt", f"'{token.name}' is off the map.", advice, token.at)
        elif trouble := _trouble_standing(survey.layout, token, placement):
            yield Finding("token-in-wall", "doubt", f"'{token.name}' {trouble}.", "Move it to open floor.", token.at)
        elif size > 1 and roaming.is_trapped(placement.cell, size):
            message = f"'{token.name}', {size} cells across, is too large for every way out of its room."
            advice = "Widen a way out, or let it squeeze through by hand."
            yield Finding("token-trapped", "note", message, advice, token.at)


def _trouble_standing(layout: Layout, token: Token, placement: Placement) -> str | None:
    block = layout.block(placement.cell, token.cells_across)
    if layout.ground.solid.flat[block].any():
        return "stands inside an obstacle"
    if not placement.fits:
        return "does not fit between the walls"
    if len(layout.movement.tree.query(shapely.Point(token.at), predicate="dwithin", distance=_ON_A_WALL_CELLS)):
        return "stands on a wall"
    return None


class _Roaming:
    """Where large tokens can go with every door open."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._parts: dict[int, Ints] = {}

    def is_trapped(self, cell: Cell, size: int) -> bool:
        """Whether it can use no door, and misses a door or most of the floor that a small token could reach."""
        survey, index = self._survey, self._survey.layout.index_of(cell)
        covered = self._cells_covered(cell, size)
        room = survey.part_doors_shut == survey.part_doors_shut[index]
        reach = int((survey.part_doors_open == survey.part_doors_open[index]).sum())
        return not (covered & ~room).any() and bool(reach > room.sum() or reach > 2 * covered.sum())

    def _cells_covered(self, cell: Cell, size: int) -> Bools:
        if size not in self._parts:
            steps = block_steps(self._opened, open_steps(self._opened, "soft"), size)
            steps[~whole_blocks(self._opened, size)] = 0  # or a block astride a wall would join its two sides
            self._parts[size] = connected_parts({way: has_step(steps, way) for way in range(len(DIRECTIONS))})
        corners = self._parts[size] == self._parts[size][cell[::-1]]
        # Blocks run down and right from their corners, so look up and left from each cell.
        return over_blocks(corners[::-1, ::-1], np.logical_or, size, size)[::-1, ::-1].ravel()

    @cached_property
    def _opened(self) -> Layout:
        layout = self._survey.layout
        scene = replace(layout.scene, walls=tuple(wall for wall in layout.drawn if not wall.is_door))
        bridges = tuple(bridge for bridge in layout.bridges if not bridge.is_door)
        return replace(layout, scene=scene, bridges=bridges, shrunk=None)
