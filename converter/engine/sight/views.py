"""What each creature sees: its sight map, and how well it sees each other creature."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from converter.engine.battle import Battle
from converter.engine.creatures import Creature
from converter.engine.sight.copies import CORNERS, Copies
from converter.engine.sight.lines import CENTRE_CLEAR, CENTRE_PAST_WALLS, Aims, LineCounter, Tally
from converter.engine.sight.screens import Bystanders, SightWalls
from converter.geometry.arrays import Bools, Bytes, Ints
from converter.geometry.horizon import Horizon
from converter.geometry.segments import touching_box
from converter.model.board import CLEAR, SIGHT_NAMES, UNSEEN, Sight
from converter.model.cells import Point
from converter.model.scene import Box
from converter.rules.settings import Settings

_CELLS_AT_ONCE = 30_000
# A larger token looks only from some cells along its edge, or one could take hours.
_LARGEST_WHOLE_VIEWER = 8
_CENTRE_NEEDED = {"any": 0, "past-walls": CENTRE_PAST_WALLS, "clear": CENTRE_CLEAR}


class Sighting(NamedTuple):
    """How well one creature sees another."""

    sight: Sight
    lines: int = 0
    degree: str | None = None
    screened_by: tuple[int, ...] = ()  # the indices of the creatures in the way
    seen_from: Point | None = None
    seen: tuple[Point, ...] = ()


class View(NamedTuple):
    map: Bytes | None  # CLEAR, COVER or UNSEEN for each cell
    sightings: list[Sighting]  # for each creature, the viewer included


class GridSight:
    """Corner-to-corner sight for all the creatures of one battle."""

    def __init__(self, battle: Battle, blocking: Bools, with_maps: bool) -> None:
        """`blocking` says which creatures block sight. Without maps, only occupied cells are prepared."""
        self.battle, self.blocking = battle, blocking
        self.walls = SightWalls(battle.layout.sight)
        with_centre = any(_needs_centre(creature.settings) for creature in battle.creatures)
        self.copies = Copies(battle.layout, None if with_maps else battle.occupied[0], with_centre)
        self._elevations = np.array([creature.elevation for creature in battle.creatures])

    def walls_for(self, viewer: Creature) -> Bools:
        """Which of the layout's sight walls count for this viewer."""
        looks_down = viewer.settings.sees_over_lower and viewer.elevation > 0
        position = self.copies.centres[self.battle.layout.block(viewer.cell, viewer.size)].mean(axis=0)
        return self.walls.stopping(position, viewer.elevation if looks_down else -math.inf)

    def view(self, viewer: Creature, with_map: bool) -> View:
        layout = self.battle.layout
        own_cells = layout.block(viewer.cell, viewer.size)
        viewer_cells = self._looking_cells(viewer, own_cells)
        counter, horizon = self._counter(viewer, viewer_cells, self.walls_for(viewer), self._blocking_for(viewer))
        cells, owners = self.battle.occupied
        row, column = np.divmod(cells, layout.columns)
        shown = horizon.may_show(column, row) & (owners != viewer.index)
        sightings = self._sightings(viewer, counter, viewer_cells, cells[shown], owners[shown])
        if not with_map:
            return View(None, sightings)
        sight_of_grade = np.array([SIGHT_NAMES.index(grade.sight) for grade in viewer.settings.grades])
        sight_map = np.full((layout.rows, layout.columns), UNSEEN, dtype=np.uint8)
        for cells, tally in self._tallies(counter, viewer_cells, horizon):
            sight_map.flat[cells] = sight_of_grade[_grades(tally, viewer.settings)]
        sight_map.flat[own_cells] = CLEAR
        return View(sight_map, sightings)

    def may_see(self, target: Creature) -> Bools:
        """The flat cells from which plain walls do not rule out seeing this creature."""
        own_cells = self.battle.layout.block(target.cell, target.size)
        lenient = replace(target, settings=target.settings._replace(grazing="passes"))
        counter, horizon = self._counter(lenient, own_cells, self.walls.plain, np.zeros_like(self.blocking))
        possible = np.zeros(len(self.copies.centres), dtype=bool)
        for cells, tally in self._tallies(counter, own_cells, horizon):
            possible[cells] = tally.lines_past_walls > 0
        return possible

    def _tallies(self, counter: LineCounter, viewer_cells: Ints, horizon: Horizon) -> Iterator[tuple[Ints, Tally]]:
        """The lines to every cell that may be in view, some thousands of cells at a time."""
        columns, (left, top, right, bottom) = self.battle.layout.columns, self._window(horizon)
        cells = (np.arange(top, bottom)[:, None] * columns + np.arange(left, right)).ravel()
        cells = cells[horizon.may_show(cells % columns, cells // columns)]
        for chunk in np.array_split(cells, len(cells) // _CELLS_AT_ONCE + 1):
            row, column = np.divmod(chunk, columns)
            boxes = np.stack([column, row, column + 1, row + 1], axis=1)
            aims = Aims(chunk, boxes, np.flatnonzero(counter.bystanders.on(chunk, columns)))
            yield chunk, counter.tally(viewer_cells, aims)

    def _blocking_for(self, viewer: Creature) -> Bools:
        if viewer.settings.sees_over_lower:
            return self.blocking & (self._elevations >= viewer.elevation)
        return self.blocking

    def _looking_cells(self, viewer: Creature, own_cells: Ints) -> Ints:
        if viewer.size <= _LARGEST_WHOLE_VIEWER:
            return own_cells
        row, column = np.divmod(own_cells, self.battle.layout.columns)
        on_edge = (row == row[0]) | (row == row[-1]) | (column == column[0]) | (column == column[-1])
        edge_cells: Ints = own_cells[on_edge][:: math.ceil(on_edge.sum() / _LARGEST_WHOLE_VIEWER**2)]
        return edge_cells

    def _counter(
        self, viewer: Creature, viewer_cells: Ints, counts: Bools, blocking: Bools
    ) -> tuple[LineCounter, Horizon]:
        """A counter with only the blockers that matter, and the bounds of what may be seen at all."""
        layout, copies = self.battle.layout, self.copies
        opaque = counts & ~self.walls.all.limited & (self.walls.all.side_stopped == 0)
        eyes = np.vstack([copies.points[copies.index[:, :, viewer_cells].ravel()], copies.centres[viewer_cells]])
        horizon = Horizon(eyes, self.walls.all.segments[opaque], layout.rim)
        around = Box(*(self._window(horizon) + np.array([-2, -2, 2, 2])))
        near = np.flatnonzero(counts & touching_box(self.walls.all.segments, around))
        walls = self.walls.all.subset(near[horizon.may_matter(self.walls.all.segments[near])])
        bystanders = Bystanders(self.battle, viewer, blocking, np.array(around))
        return LineCounter(copies, layout.columns, viewer.settings, walls, bystanders), horizon

    def _window(self, horizon: Horizon) -> Ints:
        """The grid lines round the cells that the horizon's box touches."""
        layout, box = self.battle.layout, horizon.box
        corners = np.array([*np.floor(np.subtract(box[:2], 0.01)), *np.ceil(np.add(box[2:], 0.01))])
        window: Ints = np.clip(corners, 0, (layout.columns, layout.rows) * 2).astype(np.int64)
        return window

    def _sightings(
        self, viewer: Creature, counter: LineCounter, viewer_cells: Ints, cells: Ints, owners: Ints
    ) -> list[Sighting]:
        battle, grades = self.battle, viewer.settings.grades
        unseen = grades[int(_grades(Tally(1), viewer.settings)[0])]
        sightings = [Sighting(unseen.sight, degree=unseen.degree)] * len(battle.creatures)
        if not len(cells):
            return sightings
        tally = counter.tally(viewer_cells, Aims(cells, battle.boxes[owners], np.arange(len(cells))))
        grade = _grades(tally, viewer.settings)
        grade[np.isin(cells, battle.layout.block(viewer.cell, viewer.size), kind="table")] = 0
        order = np.lexsort((-tally.lines_past_walls, -tally.lines, grade, owners))
        best = order[np.diff(owners[order], prepend=-1) != 0]
        best = best[(tally.lines_past_walls[best] > 0) | (grade[best] == 0)]
        row, column = np.divmod(cells[best], battle.layout.columns)
        ends = np.concatenate(
            [np.stack([column, row], axis=1)[:, None] + CORNERS, self.copies.centres[cells[best], None]], axis=1
        )
        columns = owners[best], grade[best], tally.lines[best], tally.origin[best], ends
        for owner, index, lines, origin, spots, clear, screens in zip(
            *(column.tolist() for column in (*columns, tally.clear.T[best], tally.screens.T[best])), strict=True
        ):
            seen = tuple((x, y) for (x, y), is_clear in zip(spots, clear, strict=True) if is_clear and [x, y] != origin)
            blamed = () if grades[index].sight == "clear" else tuple(sorted(set(screens) - {-1}))
            start = (origin[0], origin[1]) if seen else None
            sightings[owner] = Sighting(grades[index].sight, lines, grades[index].degree, blamed, start, seen)
        return sightings


def _needs_centre(settings: Settings) -> bool:
    return settings.line_count == "each" or any(grade.centre_line != "any" for grade in settings.grades)


def _grades(tally: Tally, settings: Settings) -> Ints:
    """For each aim, the index of the first grade whose conditions hold."""
    holds = [
        (tally.lines >= grade.lines)
        & (tally.lines_past_walls >= grade.lines_past_walls)
        & (tally.centre >= _CENTRE_NEEDED[grade.centre_line])
        for grade in settings.grades
    ]
    first: Ints = np.argmax(holds, axis=0)
    return first
