"""Counting the clear lines from one viewer's corners to many cells."""

import math
from collections.abc import Iterator
from copy import copy
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from converter.engine.battle import Battle, Creature
from converter.engine.sight.points import SightPoints
from converter.geometry import Bools, Floats, Ints, cross, dot, slab
from converter.geometry.rays import MOST_EYES, Blockers, Rays, cast, comes_between
from converter.model.grid import Window
from converter.model.rules import GRADED_LINES, Settings

CENTRE_BLOCKED, CENTRE_PAST_WALLS, CENTRE_CLEAR = range(3)

_CENTRE_NEEDED = {"any": CENTRE_BLOCKED, "past-walls": CENTRE_PAST_WALLS, "clear": CENTRE_CLEAR}

_SLIT_CLEARANCE = 0.001
_NOTHING = 1e-9
_IN_LINE = 1e-4  # far less than the area that three corners span if they are not
COVERED_SHARE = 0.25  # of its height: a target has cover when something low hides that much of it
_SPOTS_AT_ONCE = MOST_EYES // 4
_WORTH_DROPPING = 0.8  # of the aims: with more still unsettled, picking them out costs more than it saves


class Aims(NamedTuple):
    """The cells looked at."""

    cells: Ints  # flat
    footprints: Ints  # the cell itself, or all of the target that it belongs to
    occupied: Ints  # which of the aims have a creature on them that must not block them
    spans: Floats | None  # the feet and the head of what is looked at; None where height does not matter

    def subset(self, chosen: Ints) -> "Aims":
        occupied = np.flatnonzero(np.isin(chosen, self.occupied, kind="table"))
        return Aims(
            self.cells[chosen], self.footprints[chosen], occupied, None if self.spans is None else self.spans[chosen]
        )

    def heights(self, chosen: Ints | slice, share: float = 1) -> Floats | None:
        """So far up each of some."""
        return None if self.spans is None else self.spans[chosen] @ (1 - share, share)


class Tally:
    """The best found so far for each aim."""

    def __init__(self, aims: int, corners: int) -> None:
        self.corners = corners
        self.lines = np.zeros(aims, dtype=np.int8)
        self.lines_past_walls = np.zeros(aims, dtype=np.int8)
        self.centre = np.zeros(aims, dtype=np.int8)
        self.slit = np.zeros((aims, 2))  # where a line through one starts
        self.rank = np.zeros(aims, dtype=np.int8)  # of the corner that the rest describe
        self.origin, self.eyes = np.zeros((aims, 2)), np.zeros((aims, 4, 2))  # it, and its copies
        self.clear = np.zeros((corners + 1, aims), dtype=bool)  # to each corner, and to the centre
        self.screens = np.full((corners + 1, aims), -1, dtype=np.int16)  # the creature that stops each

    def grades(self, settings: Settings) -> Ints:
        """For each aim, the index of the first grade whose conditions hold."""

        def needed(lines: int) -> int:
            """The same share of this grid's corners. One line still means any at all."""
            return lines if lines <= 1 else math.ceil(lines * self.corners / GRADED_LINES)

        holds = [
            (self.lines >= needed(grade.lines))
            & (self.lines_past_walls >= needed(grade.lines_past_walls))
            & (self.centre >= _CENTRE_NEEDED[grade.centre_line])
            for grade in settings.grades
        ]
        first: Ints = np.argmax(holds, axis=0)
        return first

    def has_best_grade(self, settings: Settings) -> Bools:
        """Whether each aim is seen, and more lines would give it no better grade."""
        ideal = copy(self)
        ideal.lines = ideal.lines_past_walls = np.full_like(self.lines, self.corners)
        return np.asarray((self.lines_past_walls > 0) & (self.grades(settings) == ideal.grades(settings)))

    def keep_best_corner(
        self, aims: Ints, rank: Ints, corners: Ints, eyes: Floats, clear: Bools, screens: Ints | None
    ) -> None:
        """The rest are by the viewer's corner, and last by these aims."""
        better = np.flatnonzero(rank.max(axis=0, initial=0) > self.rank[aims])
        best, aims = rank[:, better].argmax(axis=0), aims[better]
        self.rank[aims], self.origin[aims], self.eyes[aims] = rank[best, better], corners[best], eyes[best]
        self.clear[:-1, aims] = clear[best, :, better].T
        if screens is not None:
            self.screens[:-1, aims] = screens[best, :, better].T


class LineCounter:
    def __init__(self, sight_points: SightPoints, viewer: Creature, walls: Blockers, bystanders: "Bystanders") -> None:
        self.sight_points, self.grid, self.settings = sight_points, sight_points.grid, viewer.settings
        self.eye_height, self.walls, self.bystanders = viewer.head, walls, bystanders
        self._covered_height = covered_height(viewer)

    def tally(self, viewer_cells: Ints, aims: Aims, only_grades: bool = False) -> Tally:
        """An aim is left out once no further corner can do better: in its lines or, with `only_grades`, its grade."""
        self.sight_points.prepare(aims.cells)
        tally = Tally(len(aims.cells), self.sight_points.corner_count)
        if needs_centre(self.settings):
            self._centre_lines(viewer_cells, aims, tally)
        live, some, targets = np.arange(len(aims.cells)), aims, None
        for eyes, corners in self._viewer_corners(viewer_cells):
            if targets:
                is_settled = tally.has_best_grade(self.settings) if only_grades else tally.lines == tally.corners
                if not len(unsettled := np.flatnonzero(~is_settled)):
                    break
                if len(unsettled) < _WORTH_DROPPING * len(live):
                    live, some, targets = unsettled, aims.subset(unsettled), None
            targets = targets or _Targets(self.sight_points, slice(tally.corners), some)
            past_walls, clear, screens = self._trace(eyes, targets, some)
            lines = wall_lines = self._count(clear, corners, some.cells, tally.centre[live] == CENTRE_CLEAR)
            if clear is not past_walls:
                wall_lines = self._count(past_walls, corners, some.cells, tally.centre[live] >= CENTRE_PAST_WALLS)
            tally.lines[live] = np.maximum(tally.lines[live], lines.max(axis=0))
            tally.lines_past_walls[live] = np.maximum(tally.lines_past_walls[live], wall_lines.max(axis=0))
            if not only_grades:
                tally.keep_best_corner(live, lines * len(tally.clear) + wall_lines, corners, eyes, clear, screens)
        self._slits(viewer_cells, aims, tally)
        return tally

    def low_cover(self, viewer_cells: Ints, aims: Aims, wanted: Bools, is_of_viewer: bool = False) -> Ints:
        """For each wanted aim, a wall that cuts the centre line to its lower part from every cell of the viewer, or -1.

        One as high as both heads is left to the corner lines, as an endless wall is.
        `is_of_viewer` turns the question round, and asks what covers the viewer from the aim.
        """
        found, spans, live = np.full(len(wanted), -1), self.walls.spans, np.flatnonzero(wanted)
        if spans is None or aims.spans is None:
            return found
        highest = np.maximum(aims.spans[:, 1], self.eye_height)
        low = np.flatnonzero(spans[:, 1] < highest.max(initial=-np.inf))
        centres, points, walls = self.sight_points.index[-1], self.sight_points.points, self.walls.subset(low)
        eye_height, share = (self._covered_height, 1) if is_of_viewer else (self.eye_height, COVERED_SHARE)
        for cell in viewer_cells.tolist():
            aim, shift = np.tile(live, 4), np.repeat(np.arange(4), len(live))
            ends = points[centres[shift, aims.cells[aim]]]
            rays = Rays.between(points[centres[:, cell]], shift, ends, eye_height, aims.heights(aim, share))
            cutting = cast(rays, walls, exempt=partial(_is_as_high, spans[low, 1], highest[aim])).reshape(4, -1)
            stopper = cutting.min(axis=0) if self.settings.grazing == "passes" else cutting.max(axis=0)
            found[live] = np.append(low, -1)[stopper]
            live = live[stopper >= 0]
        return found

    def _viewer_corners(self, viewer_cells: Ints) -> Iterator[tuple[Floats, Ints]]:
        """A few at a time: the four copies of each distinct corner, and the corners unshifted."""
        copies = (
            self.sight_points.index[: self.sight_points.corner_count, :, viewer_cells].transpose(2, 0, 1).reshape(-1, 4)
        )
        corners = self.grid.corners(viewer_cells).reshape(-1, 2)
        unique = list({tuple(four): index for index, four in enumerate(copies.tolist())}.values())
        # The short batch goes first, since in the open any corner settles most aims.
        for last in range((len(unique) - 1) % _SPOTS_AT_ONCE + 1, len(unique) + 1, _SPOTS_AT_ONCE):
            chosen = unique[max(last - _SPOTS_AT_ONCE, 0) : last]
            yield self.sight_points.points[copies[chosen]], corners[chosen]

    def _trace(self, eyes: Floats, targets: "_Targets", aims: Aims) -> tuple[Bools, Bools, Ints | None]:
        """By [viewer's spot, target's spot, aim]: clear of walls, clear of all, and who is in the way."""
        spots, points = len(eyes), len(targets.points)
        eye = (np.arange(spots)[:, None] * 4 + targets.shift).ravel()
        dx, dy = (targets.points[:, axis] - eyes[:, targets.shift, axis] for axis in (0, 1))
        heads = None if targets.heads is None else np.tile(targets.heads, spots)
        rays = Rays(eyes.reshape(-1, 2), eye, dx.ravel(), dy.ravel(), self.eye_height, heads)
        unwalled = cast(rays, self.walls) < 0
        combine = np.any if self.settings.grazing == "passes" else np.all
        copy_unwalled = np.take(unwalled.reshape(spots, points), targets.slot, axis=1)
        past_walls = combine(copy_unwalled, axis=2)
        if not len(self.bystanders.creatures):
            return past_walls, past_walls, None
        live = np.flatnonzero(unwalled)
        stopper = np.full(spots * points, -1, dtype=np.int16)
        stopper[live] = self.bystanders.stopping(rays.subset(live))
        copy_stopper = np.take(stopper.reshape(spots, points), targets.slot, axis=1)
        # Rays are shared between cells, so those to an occupied cell are cast again without its occupants.
        spot, corner, shift, which = np.nonzero(copy_stopper[..., aims.occupied] >= 0)
        aim = aims.occupied[which]
        again = rays.subset(spot * points + targets.slot[corner, shift, aim])
        copy_stopper[spot, corner, shift, aim] = self.bystanders.stopping(again, aimed_at=aims.footprints[aim])
        clear = combine(copy_unwalled & (copy_stopper < 0), axis=2)
        return past_walls, clear, np.where(past_walls & ~clear, copy_stopper.max(axis=2), -1)

    def _count(self, clear: Bools, corners: Ints, cells: Ints, centre_is_clear: Bools) -> Ints:
        """The lines that count, by [viewer's corner, aim]."""
        count: Ints = clear.sum(axis=1, dtype=np.int8)
        # Few cells have lines that coincide or have no length.
        may_change = (count > 0) | (self.settings.line_count == "each")
        corner, aim = np.nonzero(self.grid.may_line_up(corners, cells) & may_change)
        lines = (self.grid.corners(cells[aim]) - corners[corner, None]).transpose(1, 0, 2)
        counted, no_length = clear[corner, :, aim].T, dot(lines, lines) < _NOTHING
        if self.settings.line_count == "each":
            counted = np.where(no_length, centre_is_clear[aim], counted)
        else:
            counted = counted & ~no_length
            for i, j in combinations(range(len(lines)), 2):
                coincide = (np.abs(cross(lines[i], lines[j])) < _IN_LINE) & (dot(lines[i], lines[j]) > 0)
                counted[j] &= ~(counted[i] & coincide)
        count[corner, aim] = counted.sum(axis=0)
        return count

    def _centre_lines(self, viewer_cells: Ints, aims: Aims, tally: Tally) -> None:
        """Centre to centre, with copies as for corners, so that grazing is judged alike."""
        targets = _Targets(self.sight_points, slice(-1, None), aims)
        for first in range(0, len(viewer_cells), _SPOTS_AT_ONCE):
            cells = viewer_cells[first : first + _SPOTS_AT_ONCE]
            eyes = self.sight_points.points[self.sight_points.index[-1][:, cells].T]
            past_walls, clear, screens = self._trace(eyes, targets, aims)
            found = (past_walls.astype(np.int8) + clear).max(axis=(0, 1))
            np.maximum(tally.centre, found, out=tally.centre)
            if screens is not None:
                np.maximum(tally.screens[-1], screens.max(axis=(0, 1)), out=tally.screens[-1])
        tally.screens[-1, tally.centre == CENTRE_CLEAR] = -1

    def _slits(self, viewer_cells: Ints, aims: Aims, tally: Tally) -> None:
        """A centre-to-centre line with room to spare counts as one line where no corner has any."""
        solid = self.walls.subset(~self.walls.limited)
        for first in range(0, len(viewer_cells), MOST_EYES):
            eyes = self.sight_points.centres[viewer_cells[first : first + MOST_EYES]]
            unseen = np.flatnonzero(tally.lines == 0)
            aim, eye = np.tile(unseen, len(eyes)), np.repeat(np.arange(len(eyes)), len(unseen))
            ends = self.sight_points.centres[aims.cells[aim]]
            rays = Rays.between(eyes, eye, ends, self.eye_height, aims.heights(aim))
            live = np.flatnonzero(cast(rays, self.walls) < 0)
            live = live[cast(rays.subset(live), solid, _SLIT_CLEARANCE) < 0]
            tally.lines_past_walls[aim[live]] = np.maximum(tally.lines_past_walls[aim[live]], 1)
            stopper = self.bystanders.stopping(rays.subset(live), _SLIT_CLEARANCE, aims.footprints[aim[live]])
            tally.screens[-1, aim[live]], tally.slit[aim[live]] = stopper, eyes[eye[live]]
            live = live[stopper < 0]
            tally.lines[aim[live]], tally.origin[aim[live]] = 1, eyes[eye[live]]
            tally.clear[-1, aim[live]], tally.slit[aim[live]] = True, eyes[eye[live]]


def covered_height(creature: Creature) -> float:
    return creature.feet + COVERED_SHARE * creature.stance.height


def needs_centre(settings: Settings) -> bool:
    """Whether the centre line counts for more than a slit."""
    return settings.line_count == "each" or grades_by_centre(settings)


def grades_by_centre(settings: Settings) -> bool:
    return any(grade.centre_line != "any" for grade in settings.grades)


def _is_as_high(tops: Floats, heights: Floats, ray: Ints, wall: Ints) -> Bools:
    return np.asarray(tops[wall] >= heights[ray] - _NOTHING)


class _Targets:
    """The distinct copies of some spots of some cells; `slot[spot, shift, aim]` says which is whose."""

    def __init__(self, sight_points: SightPoints, spots: slice, aims: Aims) -> None:
        cells, heads = aims.cells, aims.heights(slice(None))
        wanted = np.take(sight_points.index[spots], cells, axis=2)
        place = np.arange(wanted.size, dtype=np.int32)
        # Each copy is represented by one of the places that want it, found without sorting.
        chosen = np.empty(len(sight_points.points), dtype=np.int32)
        chosen[wanted.ravel()] = place
        representative = chosen[wanted.ravel()]
        if heads is not None:  # only those at one height share a copy
            is_level = heads[representative % len(cells)] == heads[place % len(cells)]
            representative = np.where(is_level, representative, place)
        is_first = representative == place
        firsts = np.flatnonzero(is_first)
        self.points = sight_points.points[wanted.ravel()[firsts]]
        self.heads = None if heads is None else heads[firsts % len(cells)]
        self.shift = firsts // len(cells) % 4
        self.slot = (np.cumsum(is_first) - 1)[representative].reshape(wanted.shape)


class Bystanders:
    """The creatures that can block one viewer, each as its whole footprint from its feet to its head."""

    def __init__(self, battle: Battle, viewer: Creature, blocking: Bools, window: Window) -> None:
        self._grid, (cells, owners) = battle.grid, battle.occupied
        near = np.zeros(len(blocking), dtype=bool)
        near[owners[np.isin(cells, self._grid.cells_in(window), kind="table")]] = True
        near &= blocking & battle.counting & ~self._grid.overlap(battle.footprints, viewer.footprint)
        near[viewer.index] = False  # it may be looking from somewhere other than where it stands
        self.creatures, self.cells = np.flatnonzero(near), cells[near[owners]]
        corners, owner = self._grid.convex_parts(battle.footprints[near])
        self._owners = self.creatures[owner]
        self._footprints, self._spans = battle.footprints[self._owners], battle.spans[self._owners]
        # A part is what lies between two bounds in the direction of each of the grid's sides.
        self._axes = np.array(list(map(self._grid.heading, self._grid.sides)), dtype=float).T
        self._low, self._high = (corners @ self._axes).min(axis=1), (corners @ self._axes).max(axis=1)
        sides = np.concatenate([corners, np.roll(corners, -1, axis=1)], axis=2).reshape(-1, 4)
        self._part_of_side = np.arange(len(sides)) // corners.shape[1]
        self._outer, self._inner = _outer_and_inner(sides, owner[self._part_of_side])
        # The sides stop only those outside, so that half of them are never tested.
        self._sides = Blockers(sides, np.full(len(sides), -1), np.zeros(len(sides), dtype=bool))

    def stopping(self, rays: Rays, margin: float = 0, aimed_at: Ints | None = None) -> Ints:
        """For each ray a creature in its way, or -1. None counts that overlaps its `aimed_at` footprint."""

        eyes, is_over_or_under = rays.eyes @ self._axes, np.zeros(len(rays.eye), dtype=bool)

        def lets_by(ray: Ints, part: Ints) -> Bools:
            passes = np.zeros(len(ray), dtype=bool)
            if aimed_at is not None:
                passes |= self._grid.overlap(aimed_at[ray], self._footprints[part])
            if rays.end_heights is not None:
                along, room = np.stack([rays.dx[ray], rays.dy[ray]], axis=1) @ self._axes, margin + _NOTHING
                enter, leave = slab(eyes[rays.eye[ray]], along, self._low[part] - room, self._high[part] + room)
                shares = np.clip([enter.max(axis=1), leave.min(axis=1)], 0, 1)
                misses = ~comes_between(rays.eye_height, rays.end_heights[ray], shares, self._spans[part])
                is_over_or_under[ray[misses & ~passes]] = True
                passes |= misses
            return passes

        def parts_met(chosen: Ints, sides: Ints) -> Ints:
            parts, is_plain = self._part_of_side[sides], aimed_at is None and rays.end_heights is None
            exempt = None if is_plain else lambda ray, side: lets_by(chosen[ray], parts[side])
            some = rays if len(chosen) == len(rays.eye) else rays.subset(chosen)
            return np.append(parts, -1)[cast(some, self._sides.subset(sides), margin, exempt)]

        found = parts_met(np.arange(len(rays.eye)), self._outer)
        is_inside = ((eyes[:, None] >= self._low) & (eyes[:, None] <= self._high)).all(axis=2)
        for eye, part in zip(*np.nonzero(is_inside), strict=True):
            ray = np.flatnonzero(rays.eye == eye)
            found[ray[~lets_by(ray, np.full(len(ray), part))]] = part
        if len(self._inner):  # a ray that enters above a creature's head may still dip into its middle
            doubtful = np.flatnonzero(is_over_or_under & (found < 0))
            found[doubtful] = parts_met(doubtful, self._inner)
        stoppers: Ints = np.append(self._owners, -1).astype(np.int16)[found]
        return stoppers


def _outer_and_inner(sides: Floats, owners: Ints) -> tuple[Ints, Ints]:
    """An inner side is one that two parts of a creature share."""
    x, y = (sides[:, :2] + sides[:, 2:]).T
    order = np.lexsort((x, y, owners))
    is_shared = ~np.diff([x[order], y[order], owners[order]]).any(axis=0)
    inner = np.concatenate([order[:-1][is_shared], order[1:][is_shared]])
    return np.delete(np.arange(len(sides)), inner), inner
