"""Counting the clear lines from some viewers' corners to many cells.

A cell's count is the highest from any one corner. Where grazing passes, a line is clear if any of its copies is; where
it blocks, if all are. Lines of no length are ignored and those in one direction count once, unless a game counts each.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from converter.engine.battle import Creature
from converter.engine.sight.obstacles import Aims, Crowd, Ends, Obstacles, Outlook
from converter.engine.sight.points import CopiedPoints, SightPoints
from converter.geometry import Bools, Floats, Ints
from converter.geometry.rays import Blockers, Rays, cast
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
_LINES_AT_ONCE, _FIRST_EYES = 40_000, 2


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
    eye: Ints  # which of the viewer's eyes that corner is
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

    def keep_best_corner(self, aims: Ints, rank: Ints, eyes: Ints, traced: _Traced, end: Ints) -> None:
        """`rank` is by `[viewer's corner, aim]`. These aims are the first of those that were traced."""
        (better,) = (rank.max(axis=0) > self.rank[aims]).nonzero()
        best, aims = rank[:, better].argmax(axis=0), aims[better]
        self.rank[aims], self.eye[aims] = rank[best, better], eyes[best]
        self.clear[aims, :-1] = traced.clear[best, :, better]
        if traced.screens is not None:
            self.screens[aims, :-1] = traced.screens[best, end[:, better]].T


class LineCounter:
    """For one viewer, or for several that are alike and on one cell each. See `Obstacles`.

    A viewer's eyes are its distinct corners, then perhaps its cells' centres, and last those again for slits.
    """

    def __init__(self, sight_points: SightPoints, outlooks: Sequence[Outlook], walls: Blockers, crowd: Crowd) -> None:
        self.sight_points, self.settings, self.outlooks = sight_points, outlooks[0].viewer.settings, outlooks
        self.walls, self._person_height = walls, crowd.battle.walking.height  # a wall is low if it is under that
        self._corners, cells = slice(sight_points.corner_count), np.array([one.cells for one in outlooks])
        spots = sight_points.index[self._corners, cells].transpose(1, 2, 0).reshape(len(cells), -1)
        distinct = list({spot: place for place, spot in enumerate(spots[0].tolist())}.values())
        # These two are by [eye, viewer].
        self._corner_points = sight_points.corners_of(cells.T).swapaxes(0, 1).reshape(-1, len(cells), 2)[distinct]
        self._centres = sight_points.centres[cells.T]
        centres = sight_points.index[-1, cells if needs_centre(self.settings) else cells[:, :0]]
        copies = sight_points.spots.copies.take(np.hstack([spots[:, distinct], centres]), axis=1)
        eyes = np.concatenate([copies, sight_points.centres[cells][None].repeat(len(copies), axis=0)], axis=2)
        eye, first_slit = np.arange(eyes.shape[2]), copies.shape[2]
        self._corner_eyes, self.centre_eyes = eye[: len(distinct)], eye[len(distinct) : first_slit]
        self._slit_eyes, clearances = eye[first_slit:], _SLIT_CLEARANCE * (eye >= first_slit)
        self.obstacles = Obstacles(outlooks, CopiedPoints.of(eyes.reshape(len(eyes), -1, 2)), clearances, walls, crowd)

    def without_the_hidden(self, aims: Aims) -> Aims:
        """Less most of those that have the same grade as one that no line reaches. It only saves time.

        They must be one viewer's, and at the usual heights.
        """
        if len(aims.cells) < _FEWEST_FOR_SHADOWS:
            return aims
        points, grades = self.sight_points, _grade_table(self.settings.grades, self.sight_points.corner_count)
        creatures_hide = bool((grades[:CENTRE_CLEAR, :, 0] == grades[0, 0, 0]).all())  # as well as walls do
        are_hidden = partial(self.obstacles.are_hidden, viewer=aims.viewers[0], with_creatures=creatures_hide)
        points.prepare(aims.cells)
        corners = points.index[self._corners].take(aims.cells, axis=1)
        is_hidden = np.asarray(are_hidden(self._corner_eyes, points.spots, corners).all(axis=0))
        if len(self.centre_eyes):
            is_hidden &= are_hidden(self.centre_eyes, points.spots, points.index[-1].take(aims.cells))
        if is_hidden.any():
            is_hidden &= are_hidden(self._slit_eyes, points.centre_spots, aims.cells)
        return aims.subset((~is_hidden).nonzero()[0])

    def tally(self, aims: Aims, described: int) -> LineTally:
        """The first aims are `described` in full. Of the rest, only the grades are right.

        An aim is left out once no further corner can do better.
        """
        tally = self._start(aims, needs_centre(self.settings))
        all_eyes, live, done = self._corner_eyes, np.arange(len(aims.cells)), 0
        while len(live):
            targets = self._targets(self._corners, aims, live)
            is_a_first_look = not done and len(self._centres) > 1  # in the open, any corner settles most aims
            batch = slice(done, done := done + (_FIRST_EYES if is_a_first_look else self._eyes_at_once(targets)))
            traced = self._trace(eyes := all_eyes[batch], targets)
            wall_lines, lines = self._count(np.array(traced[:2]), eyes, aims, live, tally.centre[live])
            tally.lines[live] = np.maximum(tally.lines[live], lines.max(axis=0))
            tally.lines_past_walls[live] = np.maximum(tally.lines_past_walls[live], wall_lines.max(axis=0))

            told = live[: live.searchsorted(described)]
            rank = lines[:, : len(told)] * (tally.corners + 1) + wall_lines[:, : len(told)]
            tally.keep_best_corner(told, rank, eyes, traced, targets.end)
            if done >= len(all_eyes):
                break
            is_settled = tally.has_best_grade(self.settings)
            is_settled[:described] = tally.lines[:described] == tally.corners
            (live,) = (~is_settled).nonzero()
        (told,) = (tally.eye[:described] >= 0).nonzero()
        tally.origin[told] = self._corner_points[tally.eye[told], aims.viewers[told]]
        self._slits(aims, tally)
        return tally

    def tally_back(self, aims: Aims) -> LineTally:
        """The most lines that can count from the best corner of each aim to the viewer."""
        tally = self._start(aims, grades_by_centre(self.settings))
        targets = self._targets(self._corners, aims, np.arange(len(aims.cells)))
        counts = sum(np.sum(traced[:2], axis=1) for traced in self._trace_all(self._corner_eyes, targets))
        tally.lines_past_walls[:], tally.lines[:] = np.minimum(counts, tally.corners).max(axis=1)
        self._slits(aims, tally)
        return tally

    def screens_that_count(self, outlook: Outlook, tally: LineTally, chosen: Ints) -> Ints:
        """For some aims, the creature or -1 on each line on which the game's grades heed creatures."""
        screens = np.append(outlook.bystanders.creatures, -1)[tally.screens[chosen]]
        if not any(grade.lines for grade in self.settings.grades):
            screens[:, :-1] = -1
        if not any(grade.centre_line == "clear" for grade in self.settings.grades):
            # It still stands in for a slit, and for a line of no length.
            screens[(screens[:, :-1] >= 0).any(axis=1), -1] = -1
        return screens

    def low_cover(self, outlook: Outlook, aims: Aims, wanted: Bools, is_of_viewer: bool = False) -> Ints:
        """For each wanted aim, a wall that cuts the centre line to its lower part from every cell of the viewer, or -1.

        Between neighbours any low wall on that line will do, though each could lean over it.
        One as high as both heads is left to the corner lines, as an endless wall is.
        `is_of_viewer` turns the question round, and asks what covers the viewer from the aim.
        """
        found, spans, live, viewer = np.full(len(wanted), -1), self.walls.spans, np.flatnonzero(wanted), outlook.viewer
        if spans is None or aims.spans is None or aims.footprints is None:
            return found
        highest = np.maximum(aims.spans[:, 1], viewer.head)
        low = outlook.walls.compress(spans[outlook.walls, 1] < highest.max(initial=-np.inf))
        if not (len(live) and len(low)):
            return found
        centres, copies, walls = self.sight_points.index[-1], self.sight_points.spots.copies, self.walls.subset(low)
        eye_height, share = (covered_height(viewer), 1) if is_of_viewer else (viewer.head, _COVERED_SHARE)
        is_beside = np.zeros_like(wanted)
        is_beside[live] = self.sight_points.grid.distance(viewer.footprint, aims.footprints[live]) <= 1
        floors = np.maximum(aims.spans[:, 0], viewer.feet)
        # The first cell rules most aims out, and the last names the wall.
        cuts = {1, *range(1, len(outlook.cells), _COVER_CELLS_AT_ONCE), len(outlook.cells) - 1} - {
            0,
            len(outlook.cells),
        }
        for cells in np.split(outlook.cells, sorted(cuts)):
            if not len(live):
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

    def _start(self, aims: Aims, with_centre: bool) -> LineTally:
        """With no lines yet, but perhaps the one from centre to centre. That has copies too, so it grazes alike."""
        self.sight_points.prepare(aims.cells)
        tally = LineTally.empty(len(aims.cells), self.sight_points.corner_count)
        if with_centre and len(aims.cells):
            targets, screen = self._targets(slice(-1, None), aims, np.arange(len(aims.cells))), tally.screens[:, -1]
            for past_walls, clear, screens in self._trace_all(self.centre_eyes, targets):
                np.maximum(tally.centre, (past_walls.astype(np.int8) + clear).max(axis=(0, 1)), out=tally.centre)
                if screens is not None:
                    np.maximum(screen, screens.max(axis=0).take(targets.end[0]), out=screen)
            screen[tally.centre == CENTRE_CLEAR] = -1
        return tally

    def _targets(self, places: slice, aims: Aims, chosen: Ints) -> _Targets:
        """Aims share an end where they share a viewer, a spot, the creatures on them and their heights."""
        wanted = self.sight_points.index[places].take(aims.cells.take(chosen), axis=1)
        heads = () if aims.spans is None or aims.crowd_heads is None else (aims.spans[:, 1], aims.crowd_heads)
        traits = np.tile(np.array([aims.overlaps, *heads]).take(chosen, axis=1), len(wanted))
        firsts, end = _alike(
            (wanted + aims.viewers.take(chosen) * len(self.sight_points.spots.middles)).ravel(), traits
        )
        ends = Ends(wanted.take(firsts), aims, np.tile(chosen, len(wanted)).take(firsts))
        return _Targets(ends, end.reshape(wanted.shape))

    def _eyes_at_once(self, targets: _Targets) -> int:
        return min(_LINES_AT_ONCE // max(len(targets.ends.aim), 1) + 1, self.obstacles.eyes_at_once)

    def _trace_all(self, eyes: Ints, targets: _Targets) -> Iterator[_Traced]:
        step = self._eyes_at_once(targets)
        return (self._trace(eyes[first : first + step], targets) for first in range(0, len(eyes), step))

    def _trace(self, eyes: Ints, targets: _Targets) -> _Traced:
        unwalled, screen = self.obstacles.along(eyes, self.sight_points.spots, targets.ends)
        combine = np.any if self.settings.grazing == "passes" else np.all
        is_past = combine(unwalled, axis=0)
        past_walls = is_past.take(targets.end, axis=1)
        if screen is None:
            return _Traced(past_walls, past_walls, None)
        clear = combine(unwalled & (screen < 0), axis=0)
        return _Traced(past_walls, clear.take(targets.end, axis=1), (screen.max(axis=0) + 1) * (is_past & ~clear) - 1)

    def _count(self, passing: Bools, eyes: Ints, aims: Aims, live: Ints, centre: Ints) -> Ints:
        """The lines that count, by `[past walls or clear, viewer's corner, aim]`.

        Few cells have any that coincide or have no length.
        """
        count: Ints = passing.view(np.int8).sum(axis=2, dtype=np.int8)
        counts_each = self.settings.line_count == "each"
        may_change = (count[0] > 0) | ((centre >= CENTRE_PAST_WALLS) & counts_each)
        corners, cells, viewers = self._corner_points[eyes], aims.cells.take(live), aims.viewers.take(live)
        (places,) = (self.sight_points.may_line_up(corners, viewers, cells) & may_change).ravel().nonzero()
        corner, aim = places // len(cells), places % len(cells)
        starts = corners[corner, viewers.take(aim)]
        x, y = (self.sight_points.corners_of(cells.take(aim)) - starts).transpose(2, 0, 1).copy()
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

    def _slits(self, aims: Aims, tally: LineTally) -> None:
        """A centre-to-centre line with room to spare counts as one line where no corner has any."""
        centres = self.sight_points.centre_spots
        for first in range(0, len(self._centres), _SLIT_EYES_AT_ONCE):
            if not len(unseen := np.flatnonzero(tally.lines == 0)):
                return
            some, ends = slice(first, first + _SLIT_EYES_AT_ONCE), Ends(aims.cells.take(unseen), aims, unseen)
            eyes = self._centres[some]
            unwalled, screen = self.obstacles.along(self._slit_eyes[some], centres, ends)
            end, eye = _last_true(unwalled[0])
            aim = unseen.take(end)
            tally.lines_past_walls[aim] = np.maximum(tally.lines_past_walls[aim], 1)
            tally.screens[aim, -1], tally.slit[aim] = (
                -1 if screen is None else screen[0, eye, end],
                eyes[eye, aims.viewers.take(aim)],
            )
            if screen is not None:
                end, eye = _last_true(unwalled[0] & (screen[0] < 0))
                aim = unseen.take(end)
            tally.lines[aim], tally.clear[aim, -1] = 1, True
            tally.origin[aim] = tally.slit[aim] = eyes[eye, aims.viewers.take(aim)]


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
    places, by_number = np.arange(len(numbers), dtype=np.int32), np.empty(numbers.max(initial=0) + 1, np.int32)
    by_number[numbers] = places
    like = by_number.take(numbers, mode="wrap").astype(np.int64)
    (firsts,), (unlike,) = (
        (like == places).nonzero(),
        (traits != traits.take(like, axis=1, mode="wrap")).any(axis=0).nonzero(),
    )
    places[firsts] = np.arange(len(firsts))
    kinds = places.take(like, mode="wrap").astype(np.int64)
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
