"""Counting the clear lines from one viewer's corners to many cells.

A cell's count is the highest from any one corner. Where grazing passes, a line is clear if any of its copies is; where
it blocks, if all are. Lines of no length are ignored and those in one direction count once, unless a game counts each.
"""

import math
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from converter.engine.battle import Creature
from converter.engine.sight.obstacles import Aims, Ends, Obstacles, are_hidden
from converter.engine.sight.points import SightPoints
from converter.geometry import Bools, Floats, Ints
from converter.geometry.rays import Rays, cast
from converter.model.rules import GRADED_LINES, Grade, Settings
from converter.model.units import SAME_HEIGHT_CELLS

CENTRE_BLOCKED, CENTRE_PAST_WALLS, CENTRE_CLEAR = range(3)

_CENTRE_NEEDED = {"any": CENTRE_BLOCKED, "past-walls": CENTRE_PAST_WALLS, "clear": CENTRE_CLEAR}

_SLIT_CLEARANCE = 0.001
_SLIT_EYES_AT_ONCE, _COVER_CELLS_AT_ONCE = 16, 8
_FEWEST_FOR_SHADOWS = 400  # aims
_NOTHING = 1e-9
_IN_LINE = 1e-4  # far less than the area that three corners span if they are not
_COVERED_SHARE = 0.25  # of its height: a target has cover when something low hides that much of it
_LINES_AT_ONCE, _FIRST_EYES, _MOST_EYES_AT_ONCE = 40_000, 2, 64


class _Targets(NamedTuple):
    """Some places on some aims' cells."""

    ends: Ends  # each of them once
    end: Ints  # by [place, aim], which is whose


class _Traced(NamedTuple):
    """The lines from some eyes to such places."""

    past_walls: Bools  # by [eye, place, aim]
    clear: Bools
    screens: Ints | None  # by [eye, end], the bystander in the way or -1


class LineTally(NamedTuple):
    """The best found so far for each aim."""

    lines: Ints
    lines_past_walls: Ints
    centre: Ints
    slit: Floats  # where a line through one starts
    rank: Ints  # of the corner that the rest describe
    origin: Floats
    eye: Ints  # that corner's spot
    clear: Bools  # to each of the aim's corners, and to its centre
    screens: Ints  # the bystander that stops each of those lines, or -1

    @classmethod
    def empty(cls, aims: int, corners: int) -> "LineTally":
        lines, lines_past_walls, centre, rank = np.zeros((4, aims), dtype=np.int8)
        slit, origin = np.zeros((2, aims, 2))
        clear, screens = np.zeros((aims, corners + 1), dtype=bool), np.full((aims, corners + 1), -1, dtype=np.int16)
        return cls(lines, lines_past_walls, centre, slit, rank, origin, np.full(aims, -1), clear, screens)

    @property
    def corners(self) -> int:
        return int(self.clear.shape[1] - 1)

    def part(self, aims: slice) -> "LineTally":
        return LineTally._make(values[aims] for values in self)

    def grades(self, settings: Settings) -> Ints:
        """For each aim, the index of the first grade whose conditions hold."""
        table, counts = _grade_table(settings.grades, self.corners), self.corners + 1
        return table.take((self.centre.astype(np.int64) * counts + self.lines_past_walls) * counts + self.lines)

    def has_best_grade(self, settings: Settings) -> Bools:
        """Whether each aim is seen, and more lines would give it no better grade."""
        ideal = _grade_table(settings.grades, self.corners)[:, -1, -1].take(self.centre)
        return np.asarray((self.lines_past_walls > 0) & (self.grades(settings) == ideal))

    def keep_best_corner(self, aims: Ints, rank: Ints, eyes: Ints, corners: Floats, traced: _Traced, end: Ints) -> None:
        """`rank` is by `[viewer's corner, aim]`. These aims are the first of those that were traced."""
        (better,) = (rank.max(axis=0) > self.rank[aims]).nonzero()
        best, aims = rank[:, better].argmax(axis=0), aims[better]
        self.rank[aims], self.origin[aims], self.eye[aims] = rank[best, better], corners[best], eyes[best]
        self.clear[aims, :-1] = traced.clear[best, :, better]
        if traced.screens is not None:
            self.screens[aims, :-1] = traced.screens[best, end[:, better]].T


class LineCounter:
    def __init__(self, sight_points: SightPoints, viewer: Creature, obstacles: Obstacles, person_height: float) -> None:
        """A wall is low if it is under `person_height`."""
        self.sight_points, self.grid, self.settings = sight_points, sight_points.grid, viewer.settings
        self.eye_height, self.walls, self.obstacles = viewer.head, obstacles.walls, obstacles
        self._viewer, self._person_height = viewer, person_height
        self._corners = slice(sight_points.corner_count)

    def without_the_hidden(self, viewer_cells: Ints, aims: Aims) -> Aims:
        """Less most of those that have the same grade as one that no line reaches. It only saves time."""
        if len(aims.cells) < _FEWEST_FOR_SHADOWS:
            return aims
        points, grades = self.sight_points, _grade_table(self.settings.grades, self.sight_points.corner_count)
        creatures_hide = bool((grades[:CENTRE_CLEAR, :, 0] == grades[0, 0, 0]).all())  # as well as walls do
        outlines = self.obstacles.outlines(aims, creatures_hide)
        if not any(map(len, outlines)):
            return aims
        points.prepare(aims.cells)
        corners, eyes = points.index[self._corners].take(aims.cells, axis=1), self._viewer_corners(viewer_cells)[0]
        is_hidden = are_hidden(points.spots, eyes, corners, outlines).all(axis=0) & (aims.overlaps == 0)
        (hidden,) = is_hidden.nonzero()
        if needs_centre(self.settings):
            centres = points.index[-1]
            is_hidden[hidden] = are_hidden(points.spots, centres[viewer_cells], centres[aims.cells[hidden]], outlines)
        is_hidden[hidden] &= are_hidden(points.centre_spots, viewer_cells, aims.cells[hidden], outlines)
        return aims.subset(np.flatnonzero(~is_hidden))

    def tally(self, viewer_cells: Ints, aims: Aims, described: int) -> LineTally:
        """The first aims are `described` in full. Of the rest, only the grades are right.

        An aim is left out once no further corner can do better.
        """
        tally = self._start(viewer_cells, aims, needs_centre(self.settings))
        (all_eyes, all_corners), live, done = self._viewer_corners(viewer_cells), np.arange(len(aims.cells)), 0
        while len(live):
            targets = self._targets(self._corners, aims, live)
            is_a_first_look = not done and len(viewer_cells) > 1  # in the open, any corner settles most aims
            batch = slice(done, done := done + (_FIRST_EYES if is_a_first_look else self._eyes_at_once(targets)))
            eyes, corners, cells, centre = all_eyes[batch], all_corners[batch], aims.cells[live], tally.centre[live]
            traced = self._trace(eyes, targets)
            wall_lines, lines = self._count(np.array(traced[:2]), corners, cells, centre)
            tally.lines[live] = np.maximum(tally.lines[live], lines.max(axis=0))
            tally.lines_past_walls[live] = np.maximum(tally.lines_past_walls[live], wall_lines.max(axis=0))

            told = live[: live.searchsorted(described)]
            rank = lines[:, : len(told)] * (tally.corners + 1) + wall_lines[:, : len(told)]
            tally.keep_best_corner(told, rank, eyes, corners, traced, targets.end)
            if done >= len(all_eyes):
                break
            is_settled = tally.has_best_grade(self.settings)
            is_settled[:described] = tally.lines[:described] == tally.corners
            (live,) = (~is_settled).nonzero()
        self._slits(viewer_cells, aims, tally)
        return tally

    def tally_back(self, viewer_cells: Ints, aims: Aims) -> LineTally:
        """The most lines that can count from the best corner of each aim to the viewer."""
        tally = self._start(viewer_cells, aims, grades_by_centre(self.settings))
        targets = self._targets(self._corners, aims, np.arange(len(aims.cells)))
        eyes, _ = self._viewer_corners(viewer_cells)
        counts = sum(np.sum(traced[:2], axis=1) for traced in self._trace_all(eyes, targets))
        tally.lines_past_walls[:], tally.lines[:] = np.minimum(counts, tally.corners).max(axis=1)
        self._slits(viewer_cells, aims, tally)
        return tally

    def screens_that_count(self, tally: LineTally, chosen: Ints) -> Ints:
        """For some aims, the creature or -1 on each line on which the game's grades heed creatures."""
        screens = np.append(self.obstacles.bystanders.creatures, -1)[tally.screens[chosen]]
        if not any(grade.lines for grade in self.settings.grades):
            screens[:, :-1] = -1
        if not any(grade.centre_line == "clear" for grade in self.settings.grades):
            # It still stands in for a slit, and for a line of no length.
            screens[(screens[:, :-1] >= 0).any(axis=1), -1] = -1
        return screens

    def low_cover(self, viewer_cells: Ints, aims: Aims, wanted: Bools, is_of_viewer: bool = False) -> Ints:
        """For each wanted aim, a wall that cuts the centre line to its lower part from every cell of the viewer, or -1.

        Between neighbours any low wall on that line will do, though each could lean over it.
        One as high as both heads is left to the corner lines, as an endless wall is.
        `is_of_viewer` turns the question round, and asks what covers the viewer from the aim.
        """
        found, spans, live = np.full(len(wanted), -1), self.walls.spans, np.flatnonzero(wanted)
        if spans is None or aims.spans is None:
            return found
        highest = np.maximum(aims.spans[:, 1], self.eye_height)
        low = np.flatnonzero(spans[:, 1] < highest.max(initial=-np.inf))
        centres, copies, walls = self.sight_points.index[-1], self.sight_points.spots.copies, self.walls.subset(low)
        eye_height, share = (covered_height(self._viewer), 1) if is_of_viewer else (self.eye_height, _COVERED_SHARE)
        is_beside = np.zeros_like(wanted)
        is_beside[live] = self.grid.distance(self._viewer.footprint, aims.footprints[live]) <= 1
        floors = np.maximum(aims.spans[:, 0], self._viewer.feet)
        # The first cell rules most aims out, and the last names the wall.
        cuts = {1, *range(1, len(viewer_cells), _COVER_CELLS_AT_ONCE), len(viewer_cells) - 1} - {0, len(viewer_cells)}
        for cells in np.split(viewer_cells, sorted(cuts)):
            if not (len(live) and len(low)):
                break
            eyes, ends = copies[:, centres[cells]], copies.take(centres[aims.cells[live]], axis=1)
            eye, aim = np.arange(4 * len(cells)).repeat(len(live)), np.tile(live, 4 * len(cells))
            dx, dy = (ends[:, None] - eyes[:, :, None]).reshape(-1, 2).T
            rays = Rays(eyes.reshape(-1, 2), eye, dx, dy, eye_height, aims.heights(aim, share))
            cutting = cast(rays, walls, exempt=partial(_is_as_high, spans[low, 1], highest[aim]))
            if len(beside := np.flatnonzero(is_beside[aim] & (cutting < 0))):
                floor = floors[aim[beside]]
                too_high = np.minimum(highest[aim[beside]], floor + self._person_height)
                at_any_height = rays.subset(beside)._replace(end_heights=None)
                cutting[beside] = cast(at_any_height, walls, exempt=partial(_is_not_low, spans[low], floor, too_high))
            by_copy = cutting.reshape(4, len(cells), -1)
            stopper = (by_copy.min(axis=0) if self.settings.grazing == "passes" else by_copy.max(axis=0)).min(axis=0)
            found[live] = np.append(low, -1)[stopper]
            live = live[stopper >= 0]
        return found

    def _start(self, viewer_cells: Ints, aims: Aims, with_centre: bool) -> LineTally:
        """With no lines yet, but perhaps the one from centre to centre. That has copies too, so it grazes alike."""
        self.sight_points.prepare(aims.cells)
        tally = LineTally.empty(len(aims.cells), self.sight_points.corner_count)
        if with_centre and len(aims.cells):
            targets, screen = self._targets(slice(-1, None), aims, np.arange(len(aims.cells))), tally.screens[:, -1]
            for past_walls, clear, screens in self._trace_all(self.sight_points.index[-1, viewer_cells], targets):
                np.maximum(tally.centre, (past_walls.astype(np.int8) + clear).max(axis=(0, 1)), out=tally.centre)
                if screens is not None:
                    np.maximum(screen, screens.max(axis=0).take(targets.end[0]), out=screen)
            screen[tally.centre == CENTRE_CLEAR] = -1
        return tally

    def _viewer_corners(self, viewer_cells: Ints) -> tuple[Ints, Floats]:
        """The spot of each distinct corner, and the corner itself."""
        spots = self.sight_points.index[self._corners, viewer_cells].T.ravel()
        distinct = list({spot: place for place, spot in enumerate(spots.tolist())}.values())
        return spots[distinct], self.grid.corners(viewer_cells).reshape(-1, 2)[distinct]

    def _targets(self, places: slice, aims: Aims, chosen: Ints) -> _Targets:
        """Aims share an end where they share a spot, the creatures on them and their heights."""
        wanted = self.sight_points.index[places].take(aims.cells.take(chosen), axis=1)
        heads = () if aims.spans is None or aims.crowd_heads is None else (aims.spans[:, 1], aims.crowd_heads)
        traits = np.tile(np.array([aims.overlaps, *heads]).take(chosen, axis=1), len(wanted))
        firsts, end = _alike(wanted.ravel().astype(np.int64), traits)
        ends = Ends(wanted.take(firsts), aims, np.tile(chosen, len(wanted)).take(firsts))
        return _Targets(ends, end.reshape(wanted.shape))

    def _eyes_at_once(self, targets: _Targets) -> int:
        return min(_LINES_AT_ONCE // max(len(targets.ends.aim), len(self.walls.segments), 1) + 1, _MOST_EYES_AT_ONCE)

    def _trace_all(self, eyes: Ints, targets: _Targets) -> Iterator[_Traced]:
        step = self._eyes_at_once(targets)
        return (self._trace(eyes[first : first + step], targets) for first in range(0, len(eyes), step))

    def _trace(self, eyes: Ints, targets: _Targets) -> _Traced:
        unwalled, screen = self.obstacles.along(self.sight_points.spots, eyes, targets.ends)
        combine = np.any if self.settings.grazing == "passes" else np.all
        is_past = combine(unwalled, axis=0)
        past_walls = is_past.take(targets.end, axis=1)
        if screen is None:
            return _Traced(past_walls, past_walls, None)
        clear = combine(unwalled & (screen < 0), axis=0)
        return _Traced(past_walls, clear.take(targets.end, axis=1), (screen.max(axis=0) + 1) * (is_past & ~clear) - 1)

    def _count(self, passing: Bools, corners: Floats, cells: Ints, centre: Ints) -> Ints:
        """The lines that count, by `[past walls or clear, viewer's corner, aim]`.

        Few cells have any that coincide or have no length.
        """
        count: Ints = passing.view(np.int8).sum(axis=2, dtype=np.int8)
        counts_each = self.settings.line_count == "each"
        may_change = (count[0] > 0) | ((centre >= CENTRE_PAST_WALLS) & counts_each)
        corner, aim = np.divmod(np.flatnonzero(self.grid.may_line_up(corners, cells) & may_change), len(cells))
        x, y = (self.sight_points.corners_of(cells.take(aim)) - corners.take(corner, axis=0)).transpose(2, 0, 1).copy()
        counted, has_length = passing[:, corner, :, aim].transpose(1, 2, 0).copy(), x * x + y * y >= _NOTHING
        if counts_each:
            by_centre = centre.take(aim) >= np.array([CENTRE_PAST_WALLS, CENTRE_CLEAR])[:, None, None]
            counted = (counted & has_length) | (by_centre & ~has_length)
        else:
            counted &= has_length
            for first in range(len(x) - 1):
                later = slice(first + 1, None)
                coincide = np.abs(x[first] * y[later] - y[first] * x[later]) < _IN_LINE
                counted[:, later] &= ~(coincide & counted[:, first, None])
        count[:, corner, aim] = counted.view(np.int8).sum(axis=1, dtype=np.int8)
        return count

    def _slits(self, viewer_cells: Ints, aims: Aims, tally: LineTally) -> None:
        """A centre-to-centre line with room to spare counts as one line where no corner has any."""
        centres = self.sight_points.centre_spots
        for first in range(0, len(viewer_cells), _SLIT_EYES_AT_ONCE):
            if not len(unseen := np.flatnonzero(tally.lines == 0)):
                return
            cells, ends = viewer_cells[first : first + _SLIT_EYES_AT_ONCE], Ends(aims.cells.take(unseen), aims, unseen)
            eyes, (unwalled, screen) = (
                centres.middles[cells],
                self.obstacles.along(centres, cells, ends, _SLIT_CLEARANCE),
            )
            end, eye = _last_true(unwalled[0])
            aim = unseen.take(end)
            tally.lines_past_walls[aim] = np.maximum(tally.lines_past_walls[aim], 1)
            tally.screens[aim, -1], tally.slit[aim] = -1 if screen is None else screen[0, eye, end], eyes[eye]
            if screen is not None:
                end, eye = _last_true(unwalled[0] & (screen[0] < 0))
                aim = unseen.take(end)
            tally.lines[aim], tally.clear[aim, -1] = 1, True
            tally.origin[aim] = tally.slit[aim] = eyes[eye]


def covered_height(creature: Creature) -> float:
    return creature.feet + _COVERED_SHARE * creature.stance.height


def needs_centre(settings: Settings) -> bool:
    """Whether the centre line counts for more than a slit."""
    return settings.line_count == "each" or grades_by_centre(settings)


def grades_by_centre(settings: Settings) -> bool:
    return any(grade.centre_line != "any" for grade in settings.grades)


@cache
def _grade_table(grades: tuple[Grade, ...], corners: int) -> Ints:
    """By `[centre, lines past walls, lines]`."""

    def needed(lines: int) -> int:
        """The same share of this grid's corners. One line still means any at all."""
        return lines if lines <= 1 else math.ceil(lines * corners / GRADED_LINES)

    centre, past_walls, lines = np.indices((len(_CENTRE_NEEDED), corners + 1, corners + 1))
    holds = [
        (lines >= needed(grade.lines))
        & (past_walls >= needed(grade.lines_past_walls))
        & (centre >= _CENTRE_NEEDED[grade.centre_line])
        for grade in grades
    ]
    return np.asarray(np.argmax(holds, axis=0))


def _alike(numbers: Ints, traits: Floats) -> tuple[Ints, Ints]:
    """One place for each distinct pair of a number and a column of traits, and which of those each place is like.

    Unlike `np.unique`, it does not sort. Of the places with a number, any one stands for all that have its traits.
    """
    places, by_number = np.arange(len(numbers)), np.empty(numbers.max(initial=0) + 1, dtype=np.int64)
    by_number[numbers] = places
    like = by_number.take(numbers)
    (firsts,), (unlike,) = (like == places).nonzero(), (traits != traits.take(like, axis=1)).any(axis=0).nonzero()
    places[firsts] = np.arange(len(firsts))
    kinds = places.take(like)
    if len(unlike):
        more, their_kinds = _alike(numbers.take(unlike), traits.take(unlike, axis=1))
        kinds[unlike], firsts = len(firsts) + their_kinds, np.append(firsts, unlike.take(more))
    return firsts, kinds


def _last_true(table: Bools) -> tuple[Ints, Ints]:
    """The columns that hold any, and the last row in which each does."""
    rows = (table * np.arange(1, len(table) + 1, dtype=np.int8)[:, None]).max(axis=0)
    (columns,) = (rows > 0).nonzero()
    return columns, rows.take(columns).astype(np.int64) - 1


def _is_as_high(tops: Floats, heights: Floats, ray: Ints, wall: Ints) -> Bools:
    return np.asarray(tops[wall] >= heights[ray] - _NOTHING)


def _is_not_low(spans: Floats, floors: Floats, too_high: Floats, ray: Ints, wall: Ints) -> Bools:
    """A low wall rises from the higher of two neighbours' floors."""
    (bottom, top), floor = spans[wall].T, floors[ray] + SAME_HEIGHT_CELLS
    return np.asarray((bottom > floor) | (top <= floor) | (top >= too_high[ray] - SAME_HEIGHT_CELLS))
