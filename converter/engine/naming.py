"""Names for the places of a battle, as cells of the board that its reader has in front of them."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from converter.engine.battle import Battle, Creature
from converter.geometry import norm
from converter.model.building import place_on, stretches
from converter.model.cell_names import cell_name
from converter.model.cells import Cell, Point
from converter.model.scene import Scene
from converter.model.transform import same_place

_MOST_CELLS_SHOWN = 14
_DIGITS = 6  # so that a point on a cell's edge stays on it


class CellNames(NamedTuple):
    """`shown` is the battle's own map. Its cells are of another size if only one of two games splits them."""

    battle: Battle
    shown: Scene
    known: Mapping[Cell, Cell]  # where the question's own tokens and places are on each board
    floor: str | None = None  # that the cells are on, where that needs saying

    @classmethod
    def for_viewer(cls, viewer: Creature, battle: Battle, shown: Scene, known: Mapping[Cell, Cell]) -> "CellNames":
        """A bare cell is on the floor that `shown` opens on, as when it is typed."""
        return cls(battle, shown, known, None if viewer.floor == shown.floor else viewer.floor)

    def on(self, floor: str | None) -> "CellNames":
        """None is the same one."""
        return self if floor in (None, self.battle.scene.floor) else self._replace(floor=floor, known={})

    def of(self, place: Sequence[int]) -> str:
        """A game's keys may hold a cell as a list."""
        cell = place[0], place[1]
        if self.battle.scene.cell != self.shown.cell:
            cell = self.known.get(cell) or self._cell_at(self.battle.layout.raster.point_of(cell))
        return place_on(self.floor, cell_name(cell))

    def in_entry(self, entry: Mapping[str, Any], key: str = "cell") -> str:
        return self.on(entry.get("floor")).of(entry[key])

    def at(self, point: Point) -> str:
        return place_on(self.floor, cell_name(self._cell_at(point)))

    def along(self, way: Mapping[str, Any]) -> list[str]:
        """Of its corners if it keeps to no cells, and never the same twice running. Long runs lose their middles."""
        said: list[str] = []
        for floor, places in stretches({**way, "cells": way.get("points", way["cells"])}, self.battle.scene.floor):
            bare = self.on(floor)._replace(floor=None)
            names = [name for name, _ in groupby(map(bare.at if "points" in way else bare.of, places))]
            names[0] = place_on(floor if "stairs" in way else self.floor, names[0])
            said += names if len(names) <= _MOST_CELLS_SHOWN else [*names[: _MOST_CELLS_SHOWN - 3], "...", *names[-2:]]
        return said

    def corner_words(self, corner: Point) -> str:
        grid, point, cell = self.shown.grid, self.shown_point(corner), self._cell_at(corner)
        is_a_corner = norm(grid.corners(grid.index_of(cell), 1) - point).min() < 0.01
        return grid.corner_words(point) if is_a_corner else f"a point in {cell_name(cell)}"

    def shown_point(self, point: Point) -> Point:
        x, y = same_place(point, self.battle.scene, self.shown)
        return round(x, _DIGITS), round(y, _DIGITS)

    def _cell_at(self, point: Point) -> Cell:
        return nearest_cell(self.shown_point(point), self.shown)


def nearest_cell(point: Point, scene: Scene) -> Cell:
    """The one that holds it, unless it lies on the rim or in a strip that is too narrow for a cell."""
    grid = scene.grid
    if grid.is_on_map(cell := grid.cell_at(point)):
        return cell
    cells = np.flatnonzero(grid.on_map)
    return grid.cell_of(cells[np.argmin(norm(grid.centres(cells) - point))])
