"""What is in the way of some viewers' lines: walls, and other creatures."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from converter.engine.battle import Battle, Creature
from converter.engine.sight.points import SHIFT, SPREAD_CELLS, CopiedPoints
from converter.geometry import Bools, Floats, Ints, distinct, norm, slices_of
from converter.geometry.fans import ROUNDING, Eyes, Fan, Heights, PrismsInView, WallsInView, sides_seen
from converter.geometry.prisms import Prisms, drawn_in
from converter.geometry.rays import Blockers, Rays, cast

_EDGE_CELLS = 1.5 * SHIFT  # more than a copy lies from its point, so that no copy of a line that only touches gets in
_MARGIN_CELLS = SPREAD_CELLS + SHIFT / 2
_WEDGES_AT_ONCE, _MOST_EYES_AT_ONCE, _SHADOWED_EYES_AT_ONCE = 200_000, 256, 8
_FEWEST_SECTORS, _MOST_SECTORS = 256, 2048
_NOBODY = 2**15 - 2  # in place of a bystander, and after all of them
_CELL_DIAGONAL = 1.43  # and a little more


class Aims(NamedTuple):
    """The cells looked at."""

    cells: Ints  # flat
    viewers: Ints  # who looks at each, of those who look together
    overlaps: Ints  # its row of `Crowd.overlapping`: whoever stands on an aim does not block it
    # The rest are None where height does not matter.
    footprints: Ints | None = None  # the cell itself, or all of the target that it belongs to
    spans: Floats | None = None  # the feet and the head of what is looked at
    crowd_heads: Floats | None = None  # as in `Battle.crowd_heads`

    def subset(self, chosen: Ints) -> "Aims":
        return Aims._make(None if values is None else values.take(chosen, axis=0) for values in self)

    @classmethod
    def joined(cls, parts: Sequence["Aims"]) -> "Aims":
        return cls._make(None if column[0] is None else np.concatenate(column) for column in zip(*parts, strict=True))

    def heights(self, chosen: Ints, share: float = 1) -> Floats | None:
        """So far up each of some."""
        return None if self.spans is None else self.spans.take(chosen, axis=0) @ (1 - share, share)


class Ends(NamedTuple):
    """Some spots, each on one of some aims."""

    spot: Ints
    aims: Aims
    aim: Ints


class Bystanders(NamedTuple):
    """Those who can block one viewer, from the nearest to the farthest."""

    creatures: Ints
    parts: Ints  # of the crowd's
    places: Ints  # of each part's owner in `creatures`


class Outlook(NamedTuple):
    """Where one creature looks from, and all that it need look at."""

    viewer: Creature
    cells: Ints
    walls: Ints  # of the sight walls
    walls_in_order: Ints  # those that a line to a head can meet, from near to far
    bystanders: Bystanders
    in_view: Ints  # the cells that may be seen at all
    shown: Ints  # which of the battle's `occupied` are others' cells among those
    usual: Heights | None  # of its lines to empty cells


class _Bundles:
    """Some spots, so that each one's copies can be judged together from its middle.

    A scattered spot has its first copy as its middle, and comes again after the rest with each of the others.
    """

    def __init__(self, spots: CopiedPoints, chosen: Ints) -> None:
        (self._scattered,), self._count = spots.is_scattered.take(chosen).nonzero(), len(chosen)
        self.place = np.concatenate([np.arange(len(chosen)), *[self._scattered] * (len(spots.copies) - 1)])
        self.spot = chosen.take(self.place)
        self.middles = spots.middles.take(self.spot, axis=0)
        if len(self._scattered):
            copies = spots.copies.take(chosen[self._scattered], axis=1)
            self.middles[self._scattered], self.middles[self._count :] = copies[0], copies[1:].reshape(-1, 2)

    def gathered(self, answers: NDArray[Any], axis: int) -> NDArray[Any]:
        """From answers by `[copy, ...]` that have the bundles along an axis, those for the spots."""
        answers, scattered = answers.swapaxes(1, axis), self._scattered
        for copy in range(1, len(answers) if len(scattered) else 0):
            answers[copy, scattered] = answers[copy, self._count + (copy - 1) * len(scattered) :][: len(scattered)]
        return answers[:, : self._count].swapaxes(1, axis)


class _Surroundings(NamedTuple):
    """The obstacles as the bundles of some eyes see them."""

    eye: Ints  # for each of a viewer's bundles, which of its eyes that is
    eyes: Eyes
    copies: Floats  # by [copy, bundle]
    walls: WallsInView | None
    creatures: PrismsInView | None

    def fan(self, eyes: Ints, viewers: Ints, points: Floats) -> Fan:
        """To each point, from these eyes of its viewer."""
        (rows,) = (self.eye[:, None] == eyes).any(axis=1).nonzero()
        return Fan(self.eyes, rows[:, None] + viewers * len(self.eye), points)


class _CopiedLines:
    """From each copy of some eyes to the same copy of some ends. They are numbered as in their `fan`."""

    def __init__(self, seen: _Surroundings, eyes: Ints, spots: CopiedPoints, ends: Ends, clearance: float) -> None:
        self.bundles, self._end_copies, self.clearance = _Bundles(spots, ends.spot), spots.copies, clearance
        self.aims, self.aim, self.copies = ends.aims, ends.aim.take(self.bundles.place), len(spots.copies)
        self.fan = seen.fan(eyes, self.aims.viewers.take(self.aim), self.bundles.middles)
        self.eye_copies, self._sectors = seen.copies[: self.copies], seen.eyes.sectors

    def copies_of(self, lines: Ints) -> tuple[Ints, Ints, Floats, Floats]:
        """Their eyes and their ends and, by `[copy, line]`, where they start and how they run."""
        eye, end = self.fan.key.take(lines) // self._sectors, lines - lines // self.fan.points * self.fan.points
        starts = self.eye_copies.take(eye, axis=1)
        return eye, end, starts, self._end_copies.take(self.bundles.spot.take(end), axis=1) - starts


class Obstacles:
    """Those of some viewers whose heads are equally high. If there are several, none may have a scattered eye."""

    def __init__(
        self, outlooks: Sequence[Outlook], eyes: CopiedPoints, clearances: Floats, walls: Blockers, crowd: "Crowd"
    ) -> None:
        """`eyes` are each viewer's in turn. `clearances` are the room to spare that a line from each of those needs."""
        self.eyes, self._clearances, self._walls, self._crowd = eyes, clearances, walls, crowd
        viewer, self._usual = outlooks[0].viewer, outlooks[0].usual
        self._usual_in_crowd = self._usual and self._usual._replace(eye=crowd.battle.crowd_head_of(viewer))
        self._prisms, self._owners = crowd.parts(viewer.settings.creature_edges_block)
        self._chosen_walls = _padded([one.walls_in_order for one in outlooks])
        self._chosen_parts = _padded([one.bystanders.parts for one in outlooks])
        self._places = _padded([one.bystanders.places for one in outlooks]).astype(np.int16)
        most_obstacles = self._chosen_walls.shape[1] + self._chosen_parts.shape[1]
        self.eyes_at_once = min(_WEDGES_AT_ONCE // (most_obstacles + 1) + 1, _MOST_EYES_AT_ONCE)
        self._of_all_eyes: _Surroundings | None = None

    def along(self, eyes: Ints, spots: CopiedPoints, ends: Ends) -> tuple[Bools, Ints | None]:
        """By `[copy, eye, end]`: whether a line gets past the walls and, if it does, a bystander in its way or -1.

        It is the nearest bystander where somebody stands at the line's end, and elsewhere any number but -1.
        `eyes` are in rising order, and have one clearance.
        """
        seen, eye_bundles = self._seen_from(eyes, len(ends.spot) // len(self._places)), _Bundles(self.eyes, eyes)
        lines = _CopiedLines(seen, eyes, spots, ends, self._clearances[eyes[0]])

        def gathered(answers: NDArray[Any]) -> NDArray[Any]:
            by_eye = eye_bundles.gathered(answers.reshape(lines.copies, lines.fan.rows, -1), 1)
            return lines.bundles.gathered(by_eye, 2)

        unwalled = self._unwalled(seen.walls, lines)
        screens = gathered(self._first_on(seen.creatures, lines, unwalled)) if seen.creatures else None
        return gathered(unwalled), screens

    def are_hidden(self, eyes: Ints, spots: CopiedPoints, ends: Ints, viewer: int, with_creatures: bool) -> Bools:
        """Whether every line at the usual heights is surely stopped, from some eyes to each of some spots."""
        is_hidden = np.zeros(len(spots.middles), dtype=bool)
        is_hidden[ends] = True
        for first in range(0, len(eyes), _SHADOWED_EYES_AT_ONCE):
            some, (left,) = eyes[first : first + _SHADOWED_EYES_AT_ONCE], is_hidden.nonzero()
            seen = self._seen_from(some, len(left))
            tables = [one.shadows for one in (seen.walls, seen.creatures if with_creatures else None) if one]
            if not tables or np.isinf(shadows := np.minimum(tables[0], tables[-1])).all():
                return np.zeros(ends.shape, dtype=bool)
            bundles = _Bundles(spots, left)
            are_in = seen.fan(some, np.array([viewer]), bundles.middles).are_in(shadows)
            is_hidden[bundles.spot.compress(~are_in.all(axis=0))] = False
        return is_hidden.take(ends, mode="wrap")

    def _seen_from(self, eyes: Ints, ends: int) -> _Surroundings:
        """From these eyes, or from all if they are few. Its sectors suit so many ends."""
        if len(self._clearances) > self.eyes_at_once:
            return self._surroundings(eyes, ends)
        self._of_all_eyes = self._of_all_eyes or self._surroundings(np.arange(len(self._clearances)), ends)
        return self._of_all_eyes

    def _surroundings(self, chosen: Ints, ends: int) -> _Surroundings:
        viewers, each, grid = len(self._places), len(self._clearances), self._crowd.battle.grid
        bundles = _Bundles(self.eyes, (np.arange(viewers)[:, None] * each + chosen).ravel())
        sectors = min(max(2 ** (ends // 4).bit_length(), _FEWEST_SECTORS), _MOST_SECTORS)
        eyes, eye = Eyes(bundles.middles.reshape(viewers, -1, 2), sectors), bundles.spot.reshape(viewers, -1) % each
        margin, copies = _MARGIN_CELLS + 2 * ROUNDING * (grid.columns + grid.rows), self.eyes.copies[:, bundles.spot]
        walls = creatures = None
        if self._chosen_walls.size:
            starts = np.where(self.eyes.is_scattered[bundles.spot, None], bundles.middles, copies)
            segments = self._walls.segments.take(self._chosen_walls, axis=0)
            sides = sides_seen(segments, starts.reshape(len(copies), viewers, -1, 2), self._clearances[eye])
            walls = WallsInView(eyes, self._walls, self._chosen_walls, sides, margin, self._usual)
        if self._chosen_parts.size:
            depths = self._crowd.widths.take(self._owners) - self._prisms.radii
            creatures = PrismsInView(eyes, self._prisms, self._chosen_parts, depths, margin, self._usual_in_crowd)
        return _Surroundings(eye[0], eyes, copies, walls, creatures)

    def _unwalled(self, in_view: WallsInView | None, lines: _CopiedLines) -> Bools:
        """By `[copy, line]`."""
        if not in_view:
            return np.ones((lines.copies, len(lines.fan.length)), dtype=bool)
        walls, clearance, heights = self._walls, lines.clearance, None
        is_shaded = lines.fan.are_in(in_view.shadows)
        if self._usual and walls.spans is not None and (heads := lines.aims.heights(lines.aim)) is not None:
            heights = Heights(self._usual.eye, heads)
            is_shaded &= self._usual.holds(heads)
        is_open = ~is_shaded.ravel()
        line, wall = in_view.past(lines.fan, heights, is_open)
        unwalled = is_open[None].repeat(lines.copies, axis=0)
        if not len(line):
            return unwalled
        doubtful, copy = distinct(line), np.arange(lines.copies)[:, None]
        eye, end, _, along = lines.copies_of(doubtful)
        eye = (eye + lines.eye_copies.shape[1] * copy).ravel()
        rays = Rays(lines.eye_copies.reshape(-1, 2), eye, along[..., 0].ravel(), along[..., 1].ravel())
        if heights:
            rays = rays._replace(eye_height=heights.eye, end_heights=np.tile(heights.ends.take(end), lines.copies))
        ray, wall = (doubtful.searchsorted(line) + len(doubtful) * copy).ravel(), np.tile(wall, lines.copies)
        suspects = [(ray[some], wall[some]) for some in slices_of(len(ray))]
        passes = cast(rays, walls, suspects=suspects) < 0
        if clearance:
            passes &= cast(rays, walls, clearance, lambda _, near: walls.limited[near], suspects) < 0
        unwalled[:, doubtful] = passes.reshape(lines.copies, -1)
        return unwalled

    def _first_on(self, in_view: PrismsInView, lines: _CopiedLines, wanted: Bools) -> Ints:
        """By `[copy, line]`, which of its viewer's bystanders is in the way of each wanted line, or -1."""
        aims, fan, overlapping, heights = lines.aims, lines.fan, self._crowd.overlapping, None
        overlaps = aims.overlaps.take(lines.aim)
        is_shaded = fan.are_in(in_view.shadows) & (overlaps == 0)
        if self._usual_in_crowd and aims.crowd_heads is not None:
            heights = Heights(self._usual_in_crowd.eye, aims.crowd_heads.take(lines.aim))
            is_shaded &= self._usual_in_crowd.holds(heights.ends)
        rows, is_unshaded = (overlaps * overlapping.shape[1])[None].repeat(fan.rows, axis=0), ~is_shaded.ravel()

        def overlaps_aim(line: Ints, part: Ints) -> Bools:
            return overlapping.take(rows.take(line, mode="wrap") + self._owners.take(part, mode="wrap"))

        surely, (line, wedge) = in_view.first_met(fan, heights, wanted.any(axis=0) & is_unshaded, overlaps_aim)
        places = np.append(self._places.repeat(len(in_view.prism_of) // self._places.size, axis=0), np.int16(_NOBODY))
        first = (places.take(surely, mode="wrap") * is_unshaded)[None].repeat(lines.copies, axis=0)
        for some in slices_of(len(line), lines.copies):
            _, end, starts, along = lines.copies_of(line[some])
            parts, levels = in_view.prism_of.take(wedge[some]), heights and (heights.eye, heights.ends.take(end))
            (met,) = self._prisms.are_met(starts, along, parts, levels, lines.clearance).ravel().nonzero()
            copy = met // len(end)
            pair = met - copy * len(end) + some.start
            np.minimum.at(first.ravel(), line.take(pair) + copy * len(surely), places.take(wedge.take(pair)))
        return np.asarray((first + 1) * (wanted & (first < _NOBODY)) - 1)


def _padded(rows: Sequence[Ints]) -> Ints:
    """As one table, with -1 after the end of each."""
    table = np.full((len(rows), max(map(len, rows))), -1)
    for place, row in zip(table, rows, strict=True):
        place[: len(row)] = row
    return table


class Crowd:
    """The creatures of a battle as they stand in each other's way: each is its whole footprint from feet to head."""

    def __init__(self, battle: Battle) -> None:
        self.battle, grid, (cells, owners) = battle, battle.grid, battle.occupied
        cell_rows = np.cumsum(battle.is_taken)
        on_cells = np.zeros((cell_rows[-1] + 1, len(battle.creatures)), dtype=bool)
        on_cells[cell_rows[cells], owners] = True
        table = np.vstack([on_cells, grid.overlap(battle.footprints[:, None], battle.footprints)])
        kinds: dict[bytes, int] = {}
        kind = np.array([kinds.setdefault(row.tobytes(), len(kinds)) for row in table])
        # Each cell and each creature has a row of `overlapping`, which marks the creatures that share a cell with it.
        self.overlapping = np.zeros((len(kinds), table.shape[1]), dtype=bool)
        self.overlapping[kind] = table
        self.row_of_creature, self.row_of_cell = kind[len(on_cells) :], np.zeros(grid.count, dtype=np.int64)
        self.row_of_cell[cells] = kind[cell_rows[cells]]
        # No less than the width of each creature together with those that it overlaps, whom it does not block.
        sizes, (one, other) = np.array([one.size for one in battle.creatures]), table[len(on_cells) :].nonzero()
        self.widths = _CELL_DIAGONAL * np.bincount(one, sizes[other], len(sizes))
        self._known_parts: dict[bool, tuple[Prisms, Ints]] = {}

    def parts(self, edges_block: bool) -> tuple[Prisms, Ints]:
        """The creatures' convex parts, and whose each is."""
        if edges_block not in self._known_parts:
            battle, grid, here = self.battle, self.battle.grid, np.flatnonzero(self.battle.is_here)
            corners, owner = grid.convex_parts(battle.footprints[here])
            corners, owners = corners if edges_block else drawn_in(corners, owner, _EDGE_CELLS), here[owner]
            axes = np.array(list(map(grid.heading, grid.sides)), dtype=float)
            spans = np.column_stack([battle.spans[:, 0], battle.crowd_heads])[owners]
            self._known_parts[edges_block] = Prisms.of(axes, corners, spans), owners
        return self._known_parts[edges_block]

    def bystanders(self, viewer: Creature, middle: Floats, blocking: Bools) -> Bystanders:
        """Those of the `blocking` creatures that can block a viewer who is at `middle`."""
        battle, (prisms, owners) = self.battle, self.parts(viewer.settings.creature_edges_block)
        counts = blocking & battle.counting & ~battle.grid.overlap(battle.footprints, viewer.footprint)
        counts[viewer.index] = False  # it may be looking from somewhere other than where it stands
        (parts,) = counts.take(owners).nonzero()
        distances, owners = np.full(len(counts), np.inf), owners.take(parts)
        np.minimum.at(distances, owners, norm(prisms.middles.take(parts, axis=0) - middle).round(3))
        order = distances.take(owners).argsort(kind="stable")
        owners, is_first = owners.take(order), np.ones(len(order), dtype=bool)
        is_first[1:] = owners[1:] != owners[:-1]
        return Bystanders(owners.compress(is_first), parts.take(order), is_first.cumsum() - 1)
