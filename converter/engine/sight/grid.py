"""What each creature sees, from cell corner to cell corner, against the walls as drawn and the ground."""

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, compress, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from converter.engine.battle import Battle, Creature
from converter.engine.sight import Sighting, View
from converter.engine.sight.blame import first_of_kind, hiding_by_height, lines_between, lines_of_cover, to_blame
from converter.engine.sight.lines import LineCounter, LineTally, needs_centre
from converter.engine.sight.obstacles import Aims, Crowd, Outlook
from converter.engine.sight.points import SightPoints, cell_centres, cell_spots, spots_at
from converter.engine.sight.traces import centre_lines, corner_lines, trace_of
from converter.engine.sight.walls import Obstruction, SightWalls, endless_walls
from converter.geometry import Bools, Floats, Ints, distance_to, distinct, touching_box
from converter.geometry.fans import Heights
from converter.geometry.horizon import Horizon
from converter.geometry.rays import Rays
from converter.model.board import CLEAR, SIGHT_NAMES, UNSEEN, Target, Trace
from converter.model.cells import grown
from converter.model.rules import GRADED_LINES, Settings
from converter.raster.heights import Stance, bank_name, banks_of, spans_of
from converter.raster.layout import Layout

_CELLS_AT_ONCE, _MOST_VIEWERS_AT_ONCE, _CELLS_A_WALL = 30_000, 16, 10
# A larger token looks only from some cells along its edge, or one could take hours.
_LARGEST_WHOLE_VIEWER = 8
_CORNER = -2  # in place of a wall


class _Judged(NamedTuple):
    """One creature's lines to each cell of the others."""

    aims: Aims
    tally: LineTally
    owners: Ints
    grade: Ints
    behind: Ints
    best: Ints  # one aim for each creature that there is anything to say of


class GridSight:
    """Corner-to-corner sight for all the creatures of one battle."""

    def __init__(self, battle: Battle, blocking: Bools, ground_blocks: bool) -> None:
        """`blocking` says which creatures block sight."""
        self.battle, self.grid, self.blocking = battle, battle.grid, blocking
        with_banks = battle.has_heights and ground_blocks
        self.walls = battle.layout.kept(_walls_of, battle.scene.cell_ft, battle.has_heights, with_banks)
        with_centre = self.walls.all.spans is not None or any(needs_centre(one.settings) for one in battle.creatures)
        self.sight_points = battle.layout.kept(SightPoints, with_centre, with_banks)
        self._ground = battle.layout.ground.elevation.ravel()
        self._expected: dict[Hashable, list[Creature]] = {}  # those that can look together
        self._ready: dict[Creature, View] = {}

    @cached_property
    def _crowd(self) -> Crowd:
        return Crowd(self.battle)

    @cached_property
    def _ends_on(self) -> NDArray[np.object_]:
        """The corners and the centre of each of the battle's `occupied` cells, as points that all sightings share."""
        cells = self.battle.occupied[0]
        ends = np.concatenate([self.grid.corners(cells), self.sight_points.centres[cells, None]], axis=1)
        return np.fromiter(map(tuple, ends.reshape(-1, 2).tolist()), object).reshape(ends.shape[:2])

    @cached_property
    def heads(self) -> Floats:
        heads = np.zeros((len(self.battle.creatures), 3))
        for one in compress(self.battle.creatures, self.battle.is_here):
            heads[one.index] = self.heads_at(one, np.array([self.grid.index_of(one.cell)]))[0]
        return heads

    @cached_property
    def cell_heads(self) -> Floats:
        return np.column_stack(
            [self.battle.layout.kept(cell_spots, self.walls), self._ground + self.battle.walking.height]
        )

    def heads_at(self, creature: Creature, positions: Ints) -> Floats:
        layout = self.battle.layout
        feet = creature.stance.feet_on(layout.highest_ground(creature.form)[positions])
        spots = spots_at(layout, self.walls, positions, creature.form)
        return np.column_stack([spots, feet + self.battle.stature_of(creature)])

    def in_view(self, viewer: Creature, points: Floats) -> Bools:
        return np.ones(len(points), dtype=bool)

    def expect(self, viewers: Sequence[Creature]) -> None:
        self.sight_points.prepare(np.array([self.grid.index_of(one.cell) for one in viewers], dtype=np.int64))
        self._expected = {}
        for viewer in viewers:
            self._expected.setdefault(self._likeness(viewer), []).append(viewer)

    def view(self, viewer: Creature, with_map: bool) -> View:
        """With a map, it also works out those of some others that are expected: numpy's cost a call is then shared."""
        if with_map and viewer in self._ready:
            return self._ready.pop(viewer)
        outlooks = [self._own_outlook(viewer)]
        if not with_map:
            counter = self._counter(outlooks)
            return View(None, self._sightings(counter, outlooks[0], self._judged_alone(counter)))
        alike = self._expected.get(self._likeness(viewer), [])
        while alike and len(outlooks) < _MOST_VIEWERS_AT_ONCE and _work_of(outlooks) < _CELLS_AT_ONCE:
            if (other := alike.pop(0)) is not viewer:
                outlooks.append(self._own_outlook(other))
        first, *others = self._views(self._counter(outlooks))
        self._ready.update(zip((one.viewer for one in outlooks[1:]), others, strict=True))
        return first

    def _likeness(self, viewer: Creature) -> Hashable:
        """The same for viewers that can look together."""
        points, settings = self.sight_points, viewer.settings
        if viewer.size > 1 or points.spots.is_scattered[points.index[:, self.grid.index_of(viewer.cell)]].any():
            return viewer
        heads = viewer.head, self.battle.crowd_head_of(viewer)
        return heads, settings.grazing, settings.line_count, settings.creature_edges_block, settings.grades

    def _counter(self, outlooks: Sequence[Outlook]) -> LineCounter:
        return LineCounter(self.sight_points, outlooks, self.walls.all, self._crowd)

    def _views(self, counter: LineCounter) -> Iterator[View]:
        """One tally is of all their targets and the first of their cells, which have most lines in common."""
        outlooks, walking = counter.outlooks, self.battle.walking
        self.sight_points.prepare(np.concatenate([one.in_view for one in outlooks]))
        targets, owners = zip(*(self._creatures_in_view(one, place) for place, one in enumerate(outlooks)), strict=True)
        chunks = [
            list(map(counter.without_the_hidden, self._aims_in_view(one, place, walking)))
            for place, one in enumerate(outlooks)
        ]
        parts = [*targets, *(first for first, *_ in chunks)]
        bounds = [0, *accumulate(len(aims.cells) for aims in parts)]
        whole = counter.tally(Aims.joined(parts), described=bounds[len(outlooks)])
        tallies = [whole.part(slice(*ends)) for ends in pairwise(bounds)]
        sight_of_grade = np.array([SIGHT_NAMES.index(grade.sight) for grade in counter.settings.grades], dtype=np.uint8)
        for place, outlook in enumerate(outlooks):
            sight_map = np.full(self.grid.count, UNSEEN, dtype=np.uint8)
            for number, aims in enumerate(chunks[place]):
                tally = counter.tally(aims, described=0) if number else tallies[len(outlooks) + place]
                sight_map[aims.cells] = sight_of_grade.take(self._graded(counter, outlook, aims, tally, aims.cells)[0])
            sight_map[self.battle.cells_of(outlook.viewer)] = CLEAR
            judged = self._judged(counter, outlook, targets[place], owners[place], tallies[place])
            yield View(sight_map.reshape(self.grid.shape), self._sightings(counter, outlook, judged))

    def traces(self, viewer: Creature, among: Ints) -> dict[int, Trace]:
        """By their indices, for those of some creatures that any line reaches."""
        counter, traces = self._counter([outlook := self._own_outlook(viewer)]), dict[int, Trace]()
        aims, tally, owners, _, behind, best = self._judged_alone(counter)
        if not len(best := best[np.isin(owners[best], among)]):
            return traces
        casts = corner_lines(counter, aims, tally, best), centre_lines(counter, aims, tally, best)
        columns = (
            best.tolist(),
            counter.screens_that_count(outlook, tally, best),
            *map(np.hstack, zip(*casts, strict=True)),
        )
        for aim, screening, segments, outcome, stoppers in zip(*columns, strict=True):
            walls = list(zip(segments[stoppers >= 0], counter.walls.segments[stoppers[stoppers >= 0]], strict=True))
            if behind[aim] >= 0:
                middles = np.hstack([self.battle.centre_of(viewer), self.sight_points.centres[aims.cells[aim]]])
                walls.append((middles, self.walls.all.segments[behind[aim]]))
            screens = (self.battle.creatures[one].token.id for one in sorted(set(screening) - {-1}))
            traces[int(owners[aim])] = trace_of(segments, outcome, walls, screens)
        return traces

    def may_see(self, viewer: Creature, target: Creature, positions: Ints) -> Bools:
        """It looks back from the target, once for all cells, and heeds only what stops a line both ways."""
        battle, settings, stance = self.battle, viewer.settings, viewer.stance
        looking_back = replace(target, settings=settings._replace(grazing="passes"))
        counts, blocking = self.walls.two_way.copy(), self.blocking.copy()
        blocking[viewer.index] = False
        if settings.sees_over_lower:
            counts &= np.isinf(self.walls.spans[:, 1])
            blocking[:] = False
        if viewer.size > 1 and battle.has_heights:  # its other cells may lift it
            stance = stance._replace(altitude=max(stance.altitude, self._ground.max()))
            counts &= self.walls.spanning(-math.inf, -math.inf)
            blocking[:] = False
        outlook = self._outlook(looking_back, battle.cells_of(target), counts, blocking, stance)
        counter, is_clear = self._counter([outlook]), np.array([grade.sight == "clear" for grade in settings.grades])
        possible = np.zeros(self.grid.shape, dtype=bool)
        for aims in self._aims_in_view(outlook, 0, stance):
            is_seen = is_clear[counter.tally_back(aims).grades(settings)]
            is_seen |= (
                self.grid.distance(target.footprint, self.grid.footprints(aims.cells)) <= 1
            )  # where lines may have no length
            if viewer.size == 1 and _grade_behind_a_wall(settings) is not None:
                is_seen &= counter.low_cover(outlook, aims, is_seen, is_of_viewer=True) < 0
            possible.flat[aims.cells] = is_seen
        return np.asarray(self.grid.over_footprints(possible, np.logical_or, viewer.form).flat[positions])

    def obstruction(self, viewer: Creature, other: Creature, target: Target) -> Obstruction | None:
        """What the target is said to be behind, or else the wall that does most to hide it."""
        battle, counts = self.battle, self._walls_for(viewer)
        if target.behind:
            eyes = self._looking_cells(viewer, battle.cells_of(viewer))
            if named := first_of_kind(self.walls, *lines_of_cover(battle, viewer, eyes, other), counts, target.behind):
                return named
        is_screened = bool(target.screened_by) and not target.behind
        if (blamed := to_blame(self.walls, *lines_between(battle, viewer, other), counts, is_screened)) or is_screened:
            return blamed
        # A wall through a token's own cell may stop only the lines to corners that it has pulled back.
        walled = np.reshape(self.traces(viewer, np.array([other.index])).get(other.index, Trace()).walled, (-1, 2, 2))
        starts, ends = (np.insert(walled[:, end], 2, one.head, axis=1) for end, one in enumerate((viewer, other)))
        return to_blame(self.walls, starts, ends, counts, False)

    def _own_outlook(self, viewer: Creature) -> Outlook:
        looking = self._looking_cells(viewer, self.battle.cells_of(viewer))
        return self._outlook(viewer, looking, self._walls_for(viewer), self._blocking_for(viewer), self.battle.walking)

    def _walls_for(self, viewer: Creature) -> Bools:
        """Which of the sight walls count for this viewer."""
        looks_down = viewer.settings.sees_over_lower and viewer.elevation > 0
        position = self.sight_points.centres[self.battle.cells_of(viewer)].mean(axis=0)
        counts: Bools = self.walls.spans[:, 1] > (viewer.elevation if looks_down else -math.inf)
        counts[self.walls.ranged] &= self.walls.are_opaque(self.walls.ranged, position)
        return counts

    def _aims_in_view(self, outlook: Outlook, place: int, stance: Stance) -> Iterator[Aims]:
        """One who stands so on each cell that may be in view, some thousands of cells at a time."""
        for first in range(0, len(outlook.in_view), _CELLS_AT_ONCE):
            chunk = outlook.in_view[first : first + _CELLS_AT_ONCE]
            aims = Aims(chunk, np.full(len(chunk), place), self._crowd.row_of_cell.take(chunk))
            if self.battle.has_heights:
                spans = stance.spans_on(self._ground[chunk])
                aims = aims._replace(footprints=self.grid.footprints(chunk), spans=spans, crowd_heads=spans[:, 1])
            yield aims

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

    def _outlook(self, viewer: Creature, cells: Ints, counts: Bools, blocking: Bools, stance: Stance) -> Outlook:
        """With only the blockers that matter in looking at the creatures, or at one who stands so anywhere."""
        sight_points, walls = self.sight_points, self.walls.all
        sight_points.prepare(cells)
        opaque = counts & ~walls.limited & (walls.side_stopped == 0)
        usual, is_level = None, counts
        if self.battle.has_heights:
            on_ground = stance.spans_on([self._ground.min(), self._ground.max()])[:, 1]
            own = viewer.head, self.battle.crowd_head_of(viewer)
            others = np.array([self.battle.spans[:, 1], self.battle.crowd_heads])[:, self.battle.is_here]
            heads = np.sort(np.concatenate([*others, on_ground, own]))[[0, -1]]
            opaque &= self.walls.spanning(*heads)
            usual, is_level = Heights(viewer.head, on_ground), Heights(viewer.head, heads).may_meet(self.walls.spans)
        copies = sight_points.spots.copies[:, distinct(sight_points.index[:, cells])].reshape(-1, 2)
        horizon = Horizon(
            np.vstack([copies, sight_points.centres[cells]]), walls.segments[opaque], self.battle.layout.rim
        )
        near = np.flatnonzero(counts & touching_box(walls.segments, grown(horizon.box, 2.01)))
        near = near[horizon.may_matter(walls.segments[near])]
        centres = self.battle.layout.kept(cell_centres)
        in_box = self.grid.cells_in(self.grid.window(grown(horizon.box, 0.02))).ravel()
        in_view = in_box.compress(horizon.may_show(centres.take(in_box, axis=0), self.grid.cell_radius + 0.01))
        is_in_view = np.zeros(self.grid.count, dtype=bool)
        is_in_view[in_view] = True
        (taken, owners), is_near = self.battle.occupied, np.zeros_like(blocking)
        (shown,) = (is_in_view.take(taken) & (owners != viewer.index)).nonzero()
        is_near[owners.take(shown)] = True
        middle = centres[cells].mean(axis=0)
        bystanders, level = self._crowd.bystanders(viewer, middle, blocking & is_near), near.compress(is_level[near])
        segments = walls.segments.take(level, axis=0)
        in_order = level.take(distance_to(middle, segments[:, :2], segments[:, 2:]).argsort())
        return Outlook(viewer, cells, near, in_order, bystanders, in_view, shown, usual)

    def _graded(
        self, counter: LineCounter, outlook: Outlook, aims: Aims, tally: LineTally, owners: Ints
    ) -> tuple[Ints, Ints]:
        """For each aim its grade, and the sight wall that gives it low cover, or -1, or _CORNER."""
        settings = outlook.viewer.settings
        grade, behind = tally.grades(settings), np.full(len(owners), -1)
        if (covered := _grade_behind_a_wall(settings)) is None:
            return grade, behind
        if self.battle.has_heights:
            wanted = (grade <= covered) & (tally.lines_past_walls > 0)
            behind = counter.low_cover(outlook, aims, wanted)
        if settings.melee_corners != settings.corners:
            behind[self._round_a_corner(outlook.viewer, aims.cells, owners) & (grade <= covered)] = _CORNER
        return np.where(behind == -1, grade, covered), behind

    def _round_a_corner(self, viewer: Creature, cells: Ints, owners: Ints) -> Bools:
        """Whether the owner of each cell is one that it can fight but not step to."""
        layout, own_cells, settings = self.battle.layout_for(viewer), self.battle.cells_of(viewer), viewer.settings
        blows, steps = layout.steps(settings.melee_corners), layout.steps(settings.corners)
        if np.array_equal(blows.flat[own_cells], steps.flat[own_cells]):
            return np.zeros(len(owners), dtype=bool)
        fought, stepped_to = (
            np.isin(owners, owners[np.isin(cells, self.grid.steps_from(own_cells, ways)[2])]) for ways in (blows, steps)
        )
        return np.asarray(fought & ~stepped_to)

    def _creatures_in_view(self, outlook: Outlook, place: int) -> tuple[Aims, Ints]:
        """Each cell of the other creatures that may be in view, and whose it is."""
        battle, (cells, owners) = self.battle, (column.take(outlook.shown) for column in self.battle.occupied)
        aims = Aims(cells, np.full(len(cells), place), self._crowd.row_of_creature[owners])
        if battle.has_heights:
            aims = aims._replace(
                footprints=battle.footprints[owners], spans=battle.spans[owners], crowd_heads=battle.crowd_heads[owners]
            )
        return aims, owners

    def _judged_alone(self, counter: LineCounter) -> _Judged:
        (outlook,) = counter.outlooks
        aims, owners = self._creatures_in_view(outlook, 0)
        return self._judged(counter, outlook, aims, owners, counter.tally(aims, described=len(owners)))

    def _judged(self, counter: LineCounter, outlook: Outlook, aims: Aims, owners: Ints, tally: LineTally) -> _Judged:
        battle, viewer, cells = self.battle, outlook.viewer, aims.cells
        grade, behind = self._graded(counter, outlook, aims, tally, owners)
        grade[(cells == battle.cells_of(viewer)[:, None]).any(axis=0)] = 0
        order = np.lexsort((-tally.lines_past_walls, -tally.lines, grade, owners))
        best = order[np.diff(owners[order], prepend=-1) != 0]
        if battle.has_heights:
            hidden = best[(grade[best] > 0) & (behind[best] == -1)]
            eye, centres = battle.centre_of(viewer)[None], self.sight_points.centres[cells[hidden]]
            rays = Rays.between(eye, 0 * hidden, centres, viewer.head, aims.heights(hidden))
            behind[hidden] = hiding_by_height(self.walls, rays, outlook.walls)
        best = best[(tally.lines_past_walls[best] > 0) | (grade[best] == 0) | (behind[best] != -1)]
        return _Judged(aims, tally, owners, grade, behind, best)

    def _sightings(self, counter: LineCounter, outlook: Outlook, judged: _Judged) -> list[Sighting]:
        settings, grades = outlook.viewer.settings, outlook.viewer.settings.grades
        unseen = grades[int(LineTally.empty(1, self.sight_points.corner_count).grades(settings)[0])]
        sightings = [Sighting(unseen.sight, degree=unseen.degree)] * len(self.battle.creatures)
        aims, tally, owners, grade, behind, best = judged
        cells, origin = aims.cells[best], tally.origin[best]
        is_seen = tally.clear[best]
        is_seen[:, :-1] &= (self.sight_points.corners_of(cells) != origin).any(axis=2).T
        is_seen[:, -1] &= (self.sight_points.centres[cells] != origin).any(axis=1)
        seen = _by_row(self._ends_on[outlook.shown[best]], is_seen)
        screens = np.sort(counter.screens_that_count(outlook, tally, best), axis=1)
        is_covered = np.array([one.sight != "clear" for one in grades])[grade[best]]
        is_named = (screens >= 0) & is_covered[:, None]
        is_named[:, 1:] &= screens[:, 1:] != screens[:, :-1]
        walls = np.where(is_covered, behind[best], -1).tolist()
        kinds = {wall: self.walls.kind(wall) for wall in set(walls) if wall >= 0} | {_CORNER: "corner"}
        sights, degrees = np.array([one[:2] for one in grades], dtype=object)[grade[best]].T.tolist()
        starts = [(x, y) if points else None for x, y, points in zip(*origin.T.tolist(), seen, strict=True)]
        columns = sights, tally.lines[best].tolist(), degrees, _by_row(screens, is_named), starts, seen
        for owner, sighting in zip(owners[best].tolist(), map(Sighting, *columns, map(kinds.get, walls)), strict=True):
            sightings[owner] = sighting
        return sightings


def _walls_of(layout: Layout, cell_ft: float, with_heights: bool, with_banks: bool) -> SightWalls:
    """On ground in whole cells."""
    if not with_heights:
        return layout.kept(endless_walls)
    banks = layout.kept(banks_of) if with_banks else []
    kinds = list(map(bank_name, np.ptp(spans_of(banks), axis=1) * cell_ft))
    return SightWalls.standing(layout.sight.walls, layout.grid, layout.ground.elevation, cell_ft, banks, kinds)


def _work_of(outlooks: Iterable[Outlook]) -> int:
    """As a number of cells to look at."""
    return sum(len(one.in_view) + _CELLS_A_WALL * (len(one.walls) + len(one.bystanders.parts)) for one in outlooks)


def _by_row(table: NDArray[Any], chosen: Bools) -> list[tuple[Any, ...]]:
    """The values at the chosen places."""
    values, ends = tuple(table.compress(chosen.ravel()).tolist()), chosen.sum(axis=1).cumsum()
    return [values[first:end] for first, end in pairwise([0, *ends.tolist()])]


def _grade_behind_a_wall(settings: Settings) -> int | None:
    """The index of the least cover that a wall can give, as against creatures alone."""
    for index, grade in enumerate(settings.grades):
        if grade.sight == "cover" and grade.lines_past_walls < GRADED_LINES and grade.centre_line == "any":
            return index
    return None
