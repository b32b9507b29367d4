"""What each creature sees, from cell corner to cell corner, against the walls as drawn."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from converter.engine.battle import Battle, Creature
from converter.engine.sight.lines import CENTRE_CLEAR, CENTRE_PAST_WALLS, Aims, Bystanders, LineCounter, Tally
from converter.engine.sight.points import SightPoints
from converter.geometry import Bools, Bytes, Floats, Ints, distance_to, touching_box
from converter.geometry.horizon import Horizon
from converter.geometry.rays import Blockers
from converter.model.board import CLEAR, SIGHT_NAMES, UNSEEN, Sight
from converter.model.cells import Point, grown
from converter.model.rules import Settings
from converter.raster.layout import Layout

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

    def __init__(self, battle: Battle, blocking: Bools) -> None:
        """`blocking` says which creatures block sight."""
        self.battle, self.grid, self.blocking = battle, battle.grid, blocking
        self.walls = battle.layout.kept(SightWalls)
        self.sight_points = battle.layout.kept(
            SightPoints, any(_needs_centre(one.settings) for one in battle.creatures)
        )

    def walls_for(self, viewer: Creature) -> Bools:
        """Which of the layout's sight walls count for this viewer."""
        looks_down = viewer.settings.sees_over_lower and viewer.elevation > 0
        position = self.sight_points.centres[self.battle.cells_of(viewer)].mean(axis=0)
        return self.walls.stopping(position, viewer.elevation if looks_down else -math.inf)

    def view(self, viewer: Creature, with_map: bool) -> View:
        own_cells = self.battle.cells_of(viewer)
        viewer_cells = self._looking_cells(viewer, own_cells)
        counter, horizon = self._counter(viewer, viewer_cells, self.walls_for(viewer), self._blocking_for(viewer))
        cells, owners = self.battle.occupied
        shown = horizon.may_show(self.grid.centres(cells), self.grid.cell_radius) & (owners != viewer.index)
        sightings = self._sightings(viewer, counter, viewer_cells, cells[shown], owners[shown])
        if not with_map:
            return View(None, sightings)
        sight_of_grade = np.array([SIGHT_NAMES.index(grade.sight) for grade in viewer.settings.grades])
        sight_map = np.full(self.grid.shape, UNSEEN, dtype=np.uint8)
        for cells, tally in self._tallies(counter, viewer_cells, horizon):
            sight_map.flat[cells] = sight_of_grade[_grades(tally, viewer.settings)]
        sight_map.flat[own_cells] = CLEAR
        return View(sight_map, sightings)

    def may_see(self, target: Creature) -> Bools:
        """The flat cells from which plain walls do not rule out seeing this creature."""
        own_cells = self.battle.cells_of(target)
        lenient = replace(target, settings=target.settings._replace(grazing="passes"))
        counter, horizon = self._counter(lenient, own_cells, self.walls.plain, np.zeros_like(self.blocking))
        possible = np.zeros(len(self.sight_points.centres), dtype=bool)
        for cells, tally in self._tallies(counter, own_cells, horizon):
            possible[cells] = tally.lines_past_walls > 0
        return possible

    def _tallies(self, counter: LineCounter, viewer_cells: Ints, horizon: Horizon) -> Iterator[tuple[Ints, Tally]]:
        """The lines to every cell that may be in view, some thousands of cells at a time."""
        cells = self.grid.cells_in(self.grid.window(grown(horizon.box, 0.01))).ravel()
        cells = cells[horizon.may_show(self.grid.centres(cells), self.grid.cell_radius)]
        self.sight_points.prepare(cells)
        for chunk in np.array_split(cells, len(cells) // _CELLS_AT_ONCE + 1):
            occupied = np.flatnonzero(np.isin(chunk, counter.bystanders.cells, kind="table"))
            yield chunk, counter.tally(viewer_cells, Aims(chunk, self.grid.footprints(chunk), occupied))

    def _blocking_for(self, viewer: Creature) -> Bools:
        if viewer.settings.sees_over_lower:
            return self.blocking & (self.battle.elevations >= viewer.elevation)
        return self.blocking

    def _looking_cells(self, viewer: Creature, own_cells: Ints) -> Ints:
        if viewer.size <= _LARGEST_WHOLE_VIEWER:
            return own_cells
        on_edge = ~np.isin(self.grid.around(own_cells, self.grid.straight), own_cells).all(axis=1)
        edge_cells: Ints = own_cells[on_edge][:: math.ceil(on_edge.sum() / _LARGEST_WHOLE_VIEWER**2)]
        return edge_cells

    def _counter(
        self, viewer: Creature, viewer_cells: Ints, counts: Bools, blocking: Bools
    ) -> tuple[LineCounter, Horizon]:
        """A counter with only the blockers that matter, and the bounds of what may be seen at all."""
        sight_points = self.sight_points
        sight_points.prepare(viewer_cells)
        opaque = counts & ~self.walls.all.limited & (self.walls.all.side_stopped == 0)
        eyes = np.vstack(
            [sight_points.points[sight_points.index[:, :, viewer_cells].ravel()], sight_points.centres[viewer_cells]]
        )
        horizon = Horizon(eyes, self.walls.all.segments[opaque], self.battle.layout.rim)
        around = grown(horizon.box, 2.01)
        near = np.flatnonzero(counts & touching_box(self.walls.all.segments, around))
        walls = self.walls.all.subset(near[horizon.may_matter(self.walls.all.segments[near])])
        bystanders = Bystanders(self.battle, viewer, blocking, self.grid.window(around))
        return LineCounter(sight_points, viewer.settings, walls, bystanders), horizon

    def _sightings(
        self, viewer: Creature, counter: LineCounter, viewer_cells: Ints, cells: Ints, owners: Ints
    ) -> list[Sighting]:
        battle, grades = self.battle, viewer.settings.grades
        unseen = grades[int(_grades(Tally(1), viewer.settings)[0])]
        sightings = [Sighting(unseen.sight, degree=unseen.degree)] * len(battle.creatures)
        if not len(cells):
            return sightings
        tally = counter.tally(viewer_cells, Aims(cells, battle.footprints[owners], np.arange(len(cells))))
        grade = _grades(tally, viewer.settings)
        grade[np.isin(cells, battle.cells_of(viewer), kind="table")] = 0
        order = np.lexsort((-tally.lines_past_walls, -tally.lines, grade, owners))
        best = order[np.diff(owners[order], prepend=-1) != 0]
        best = best[(tally.lines_past_walls[best] > 0) | (grade[best] == 0)]
        ends = np.concatenate([self.grid.corners(cells[best]), self.sight_points.centres[cells[best], None]], axis=1)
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


class SightWalls:
    """The sight walls as arrays. Which of them count depends on who looks."""

    def __init__(self, layout: Layout) -> None:
        barriers = layout.sight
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
