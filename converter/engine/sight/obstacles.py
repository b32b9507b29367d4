"""What is in the way of one viewer's lines: walls, and other creatures."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from converter.engine.battle import Battle, Creature
from converter.engine.sight.points import SHIFT, SPREAD_CELLS, CopiedPoints
from converter.geometry import Bools, Floats, Ints, distance_to, norm, slices_of
from converter.geometry.fans import Fan, Heights, past_prisms, past_walls
from converter.geometry.prisms import Prisms, drawn_in
from converter.geometry.rays import Blockers, Rays, cast
from converter.geometry.shadows import in_shadow

_EDGE_CELLS = 1.5 * SHIFT  # more than a copy lies from its point, so that no copy of a line that only touches gets in
_MARGIN_CELLS = SPREAD_CELLS + SHIFT / 2


class Aims(NamedTuple):
    """The cells looked at."""

    cells: Ints  # flat
    footprints: Ints  # the cell itself, or all of the target that it belongs to
    overlaps: Ints  # its row of `Crowd.overlapping`: whoever stands on an aim does not block it
    spans: Floats | None = None  # the feet and the head of what is looked at; None where height does not matter
    crowd_heads: Floats | None = None  # likewise, as in `Battle.crowd_heads`

    def subset(self, chosen: Ints) -> "Aims":
        return Aims._make(None if values is None else values.take(chosen, axis=0) for values in self)

    def followed_by(self, others: "Aims") -> "Aims":
        columns = zip(self, others, strict=True)
        return Aims._make(None if mine is None else np.concatenate([mine, theirs]) for mine, theirs in columns)

    def heights(self, chosen: Ints, share: float = 1) -> Floats | None:
        """So far up each of some."""
        return None if self.spans is None else self.spans.take(chosen, axis=0) @ (1 - share, share)


class Ends(NamedTuple):
    """Some spots, each on one of some aims."""

    spot: Ints
    aims: Aims
    aim: Ints


class _Bundles:
    """Some spots, so that each one's copies can be judged together from its middle.

    A scattered spot comes again after the rest, once for each copy and with that copy as its middle.
    """

    def __init__(self, spots: CopiedPoints, chosen: Ints) -> None:
        (self._scattered,), self._count = spots.is_scattered.take(chosen).nonzero(), len(chosen)
        self.place = np.concatenate([np.arange(len(chosen)), *[self._scattered] * len(spots.copies)])
        self.spot, self._copies = chosen.take(self.place), spots.copies
        self.middles = spots.middles.take(self.spot, axis=0)
        self.middles[self._count :] = spots.copies.take(chosen[self._scattered], axis=1).reshape(-1, 2)

    def copies(self, bundles: Ints | slice = slice(None)) -> Floats:
        return self._copies.take(self.spot[bundles], axis=1)

    def gathered(self, answers: NDArray[Any], axis: int) -> NDArray[Any]:
        """From answers by `[copy, ...]` that have the bundles along an axis, those for the spots."""
        answers, scattered = answers.swapaxes(1, axis), self._scattered
        for copy in range(len(answers) if len(scattered) else 0):
            answers[copy, scattered] = answers[copy, self._count + copy * len(scattered) :][: len(scattered)]
        return answers[:, : self._count].swapaxes(1, axis)


class _CopiedLines:
    """From each copy of some eyes to the same copy of some ends. They are numbered as in their `fan`."""

    def __init__(self, spots: CopiedPoints, eyes: Ints, ends: Ends, clearance: float) -> None:
        self._eyes, self._ends, self.clearance = _Bundles(spots, eyes), _Bundles(spots, ends.spot), clearance
        self.aims, self.aim, self.eye_copies = ends.aims, ends.aim.take(self._ends.place), self._eyes.copies()
        self.copies = len(spots.copies)
        self.fan = Fan(self._eyes.middles, self._ends.middles, _MARGIN_CELLS + clearance)

    def rays(self, lines: Ints, heights: Heights | None) -> Rays:
        """Flat, from `[copy, line]`."""
        eye = lines // self.fan.points
        end = lines - eye * self.fan.points
        along = (self._ends.copies(end) - self.eye_copies.take(eye, axis=1)).reshape(-1, 2)
        eye = (eye + self.fan.eyes * np.arange(self.copies)[:, None]).ravel()
        rays = Rays(self.eye_copies.reshape(-1, 2), eye, along[:, 0], along[:, 1])
        if heights is None:
            return rays
        return rays._replace(eye_height=heights.eye, end_heights=np.tile(heights.ends.take(end), self.copies))

    def gathered(self, answers: NDArray[Any]) -> NDArray[Any]:
        """From `[copy, line]` to `[copy, eye, end]`."""
        return self._ends.gathered(self._eyes.gathered(answers.reshape(self.copies, self.fan.eyes, -1), 1), 2)


class Obstacles:
    def __init__(self, viewer: Creature, middle: Floats, walls: Blockers, bystanders: "Bystanders") -> None:
        self.eye_height, self.walls, self.bystanders = viewer.head, walls, bystanders
        self._near_to_far = np.argsort(distance_to(middle, walls.segments[:, :2], walls.segments[:, 2:]))

    def along(self, spots: CopiedPoints, eyes: Ints, ends: Ends, clearance: float = 0) -> tuple[Bools, Ints | None]:
        """By `[copy, eye, end]`: whether a line gets past the walls and, if it does, a bystander in its way or -1.

        With a `clearance`, a line needs that much room to spare.
        """
        lines = _CopiedLines(spots, eyes, ends, clearance)
        unwalled = self._unwalled(lines)
        screens = lines.gathered(self.bystanders.first_on(lines, unwalled)) if len(self.bystanders.creatures) else None
        return lines.gathered(unwalled), screens

    def outlines(self, aims: Aims, with_creatures: bool) -> list[Floats]:
        """Of all that stops any line to these aims that crosses it. The creatures count only where nobody stands."""
        walls, bystanders = self.walls, self.bystanders
        is_solid = ~walls.limited & (walls.side_stopped == 0)
        if walls.spans is not None and aims.spans is not None:
            is_solid &= Heights(self.eye_height, aims.spans[:, 1]).must_meet(walls.spans)
        return [walls.segments[is_solid].reshape(-1, 2, 2), *[bystanders.outlines(aims)] * with_creatures]

    def _unwalled(self, lines: _CopiedLines) -> Bools:
        """By `[copy, line]`."""
        chosen, heights, clearance = self._near_to_far, None, lines.clearance
        if self.walls.spans is not None and (heads := lines.aims.heights(lines.aim)) is not None:
            heights = Heights(self.eye_height, heads)
            chosen = chosen[heights.may_meet(self.walls.spans)[chosen]]
        if not len(chosen):
            return np.ones((lines.copies, len(lines.fan.length)), dtype=bool)
        walls = self.walls.subset(chosen)
        is_open, (line, wall) = past_walls(lines.fan, walls, lines.eye_copies, heights, clearance)
        unwalled = is_open[None].repeat(lines.copies, axis=0)
        if not len(line):
            return unwalled
        is_doubtful, place = np.zeros_like(is_open), np.empty(len(is_open), dtype=np.int64)
        is_doubtful[line] = True
        (doubtful,) = is_doubtful.nonzero()
        place[doubtful] = np.arange(len(doubtful))
        ray = (place.take(line) + len(doubtful) * np.arange(lines.copies)[:, None]).ravel()
        wall, rays = np.tile(wall, lines.copies), lines.rays(doubtful, heights)
        suspects = [(ray[some], wall[some]) for some in slices_of(len(ray))]
        passes = cast(rays, walls, suspects=suspects) < 0
        if clearance:
            passes &= cast(rays, walls, clearance, lambda _, near: walls.limited[near], suspects) < 0
        unwalled[:, doubtful] = passes.reshape(lines.copies, -1)
        return unwalled


def are_hidden(spots: CopiedPoints, eyes: Ints, ends: Ints, outlines: list[Floats]) -> Bools:
    """Whether the outlines surely stop every line from some spots to each of some others."""
    is_hidden, middles = np.zeros(len(spots.middles), dtype=bool), _Bundles(spots, eyes).middles
    is_hidden[ends] = True
    (hidden,) = (is_hidden & ~spots.is_scattered).nonzero()
    for some in slices_of(len(middles), len(hidden) // 4 + 1):
        hidden = hidden.compress(in_shadow(middles[some], spots.middles.take(hidden, axis=0), outlines, _MARGIN_CELLS))
    is_hidden[:] = False
    is_hidden[hidden] = True
    return is_hidden.take(ends)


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


class Bystanders:
    """The `creatures` that can block one viewer, from the nearest to the farthest."""

    def __init__(self, crowd: Crowd, viewer: Creature, middle: Floats, blocking: Bools) -> None:
        battle, (prisms, owners) = crowd.battle, crowd.parts(viewer.settings.creature_edges_block)
        counts = blocking & battle.counting & ~battle.grid.overlap(battle.footprints, viewer.footprint)
        counts[viewer.index] = False  # it may be looking from somewhere other than where it stands
        (parts,) = counts[owners].nonzero()
        distances = np.full(len(counts), np.inf)
        np.minimum.at(distances, owners[parts], norm(prisms.middles.take(parts, axis=0) - middle).round(3))
        self.creatures = np.argsort(distances, kind="stable")[: np.count_nonzero(np.isfinite(distances))]
        parts = parts[np.argsort(distances[owners[parts]], kind="stable")]
        self._prisms, self._owners = prisms.subset(parts), owners[parts]
        self._overlapping, self._eye_height = crowd.overlapping, battle.crowd_head_of(viewer)
        # For each part, and last for none, its owner's place in `creatures`.
        self._places = (np.cumsum(np.diff(self._owners, prepend=-1, append=-1) != 0) - 1).astype(np.int16)

    def outlines(self, aims: Aims) -> Floats:
        """Of the parts that no line to these aims passes over or under."""
        if aims.crowd_heads is None:
            return self._prisms.corners
        return self._prisms.corners[Heights(self._eye_height, aims.crowd_heads).must_meet(self._prisms.spans)]

    def first_on(self, lines: _CopiedLines, wanted: Bools) -> Ints:
        """By `[copy, line]`, which of `creatures` is the nearest in the way of each wanted line, or -1."""
        aims, prisms, places, nobody = lines.aims, self._prisms, self._places, len(self.creatures)
        heights = None if aims.crowd_heads is None else Heights(self._eye_height, aims.crowd_heads.take(lines.aim))
        rows = np.tile(aims.overlaps.take(lines.aim) * self._overlapping.shape[1], lines.fan.eyes)

        def overlaps_aim(line: Ints, part: Ints) -> Bools:
            return self._overlapping.take(rows.take(line) + self._owners.take(part))

        surely, (line, part) = past_prisms(lines.fan, prisms, heights, np.asarray(wanted.any(axis=0)), overlaps_aim)
        first = places.take(surely)[None].repeat(lines.copies, axis=0)
        for some in slices_of(len(line), lines.copies):
            is_met = prisms.are_met(lines.rays(line[some], heights), np.tile(part[some], lines.copies), lines.clearance)
            flat = (line[some] + len(surely) * np.arange(lines.copies)[:, None]).ravel()
            place = np.tile(places.take(part[some]), lines.copies)
            np.minimum.at(first.ravel(), flat.compress(is_met), place.compress(is_met))
        return np.asarray((first + 1) * (wanted & (first < nobody)) - 1)
