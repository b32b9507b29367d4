"""The notes' walls and doors: what the entries do, and the entries for what the GM does."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np

from converter.edits import Draw
from converter.edits.walls import GONE, NoWallError, changed_door, doors_first, openings_in
from converter.errors import InputError
from converter.files.notes_names import predates_ids
from converter.files.syntax import KeyPath
from converter.geometry import Floats, distance_to, norm, segments_of
from converter.geometry.levels import Levels
from converter.model.cells import Point, midpoint
from converter.model.heights import TypedHeights
from converter.model.scene import Wall
from converter.model.transform import enforce_counts, stored_length
from converter.model.units import COVER_FT
from converter.model.words import plain
from converter.notes.draft import Draft
from converter.notes.part import Entry, NotesPart

Ends = tuple[Point, Point]

_SAME_ENDS_CELLS = 0.01  # a new export may round them otherwise
_SAME_POINT_CELLS = 1e-4
_ON_A_WALL_CELLS = 0.05
_NAMING_KEYS = ("at", "was", "only", "nth")


def note_walls(part: NotesPart, section: Mapping[str, Any], levels: Levels) -> None:
    """Only `doors` can change the walls that this same part draws."""
    walls, finder = part.walls, _WallFinder(part)
    drawn = part.each(section, "walls", partial(_read_wall, finder, levels))
    exact = Draw(walls=tuple(wall for _, wall in drawn)).apply(replace(part.scene, walls=())).walls
    if new := set(exact):  # on a board that was made with these notes they are there already
        starts = {wall.a for wall in new}  # which are quicker to look up
        walls.now = {number: one for number, one in walls.now.items() if not (one.a in starts and one in new)}
    walls.drawn_by = dict(enumerate((drawn_by for drawn_by, _ in drawn), len(walls.first)))
    walls.now.update(enumerate(exact, len(walls.first)))
    walls.first += exact
    walls.before_doors = dict(walls.now)
    part.each(section, "doors", partial(_read_door, _WallFinder(part)))
    part.scene = replace(part.scene, walls=tuple(walls.now.values()))
    enforce_counts(part.scene)


def _read_wall(
    finder: _WallFinder, levels: Levels, part: NotesPart, entry: Mapping[str, Any], path: KeyPath
) -> Iterator[tuple[tuple[int, int], Wall]]:
    """Gives each wall that it draws, with the entry's number and the segment's."""
    heights = part.heights(entry, path)
    if "points" in entry:
        wall = heights.new_wall()
        line = [wall._replace(a=a, b=b) for a, b in pairwise(map(part.position, entry["points"]))]
        yield from (((int(path[-1]), segment), one) for segment, one in enumerate(levels.raised_walls(line)))
        return
    heights.on_wall(Wall((0, 0), (0, 0)))  # a bad height is an error even where no wall is found
    ends = tuple(map(part.position, entry.get("move_to", ())))
    with finder.finding(entry, path):
        for number in finder.found(entry, path, part.walls.now):
            if entry.get("remove"):
                del part.walls.now[number]
            else:
                # A one-way wall would otherwise stop the other side.
                way = -1 if "was" in entry and _is_turned_round(part.walls.first[number], entry["was"]) else 1
                part.walls.now[number] = _changed_wall(levels, heights, ends[::way], part.walls.now[number])


def _changed_wall(levels: Levels, heights: TypedHeights, ends: Sequence[Point], wall: Wall) -> Wall:
    a, b = [(stored_length(x), stored_length(y)) for x, y in ends] or wall[:2]
    wall = heights.on_wall(wall._replace(a=a, b=b))
    return levels.raised_walls([wall])[0] if "height" in heights.entry else wall


def _is_turned_round(wall: Wall, was: Sequence[Sequence[float]]) -> bool:
    return bool(np.subtract(wall.b, wall.a) @ np.subtract(was[1], was[0]) < 0)


def _read_door(finder: _WallFinder, part: NotesPart, entry: Mapping[str, Any], path: KeyPath) -> None:
    now = part.walls.now
    with finder.finding(entry, path):
        numbers = finder.found(entry, path, finder.openings)
        now.update({number: changed_door(now[number], entry.get("state"), entry.get("kind")) for number in numbers})
        finder.openings.update({number: now[number] for number in numbers})


class _WallFinder:
    """Finds the walls that entries name, by `was` or `at`."""

    def __init__(self, part: NotesPart) -> None:
        self._part, self._walls = part, part.walls

    @cached_property
    def openings(self) -> dict[int, Wall]:
        return openings_in(self._walls.now)

    @cached_property
    def _sums_of_x(self) -> Floats:
        return np.array([wall.a[0] + wall.b[0] for wall in self._walls.first])

    @contextmanager
    def finding(self, entry: Mapping[str, Any], path: KeyPath) -> Iterator[None]:
        try:
            yield
        except NoWallError as error:
            self._walls.reached.pop(path, None)
            noun = entry.get("only", "door" if path[0] == "doors" else "wall").replace("-", " ")
            if "was" in entry:
                a, b = entry["was"]
                where, at = f"from {_shown(a)} to {_shown(b)}", self._part.position(midpoint(a, b))
            else:
                where, at = f"at {_shown(entry['at'])}", self._part.place(entry["at"], path)
            self._part.pass_over(path, f"The notes' {noun} {where} {error.message}, so that note changed nothing.", at)

    def found(self, entry: Mapping[str, Any], path: KeyPath, among: Mapping[int, Wall]) -> list[int]:
        if "was" in entry:
            a, b = map(self._part.position, entry["was"])
            numbers = self.drawn_with(a, b, entry.get("only"))
            numbers = numbers[entry["nth"] - 1 : entry["nth"]] if "nth" in entry else numbers
            numbers = [number for number in numbers if number in among]
        else:
            if "only" in entry:
                among = {key: wall for key, wall in among.items() if wall.kind == entry["only"]}
            spot = self._part.spot(entry["at"], (*path, "at"))
            if "only" in entry and not spot.outline and predates_ids(self._part.typed.text):
                spot = spot._replace(cell_width=spot.cell_width / 10)  # such a point lies exactly on its wall
            numbers = spot.walls_among(among)
        if path[0] == "doors" and "kind" not in entry:
            numbers = doors_first(numbers, among)
        if not numbers:
            raise NoWallError(GONE)
        if "was" in entry and len({among[number].kind for number in numbers}) > 1:
            raise NoWallError("could be either of two kinds that lie there")
        self._walls.reached[path] = numbers
        return numbers

    def drawn_with(self, a: Point, b: Point, kind: str | None) -> list[int]:
        """Those that had these ends at first, either way round.

        The part's own count only where no other did, and not for the workbench's entries, which give a `kind`.
        """
        first, within = self._walls.first, _SAME_ENDS_CELLS * self._part.cell_width
        near = np.flatnonzero(np.abs(self._sums_of_x - (a[0] + b[0])) <= 2 * within)
        misses = {
            number: miss
            for number in near.tolist()
            if kind in (None, first[number].kind) and (miss := _miss(first[number], a, b)) <= within
        }
        inherited = {number: miss for number, miss in misses.items() if number < self._walls.inherited}
        misses = inherited if inherited or kind else misses
        return sorted(number for number, miss in misses.items() if miss <= min(misses.values()) + 1e-6)


def _miss(wall: Wall, a: Point, b: Point) -> float:
    return min(max(math.dist(wall.a, one), math.dist(wall.b, other)) for one, other in ((a, b), (b, a)))


def _shown(place: Any) -> str:
    return str([plain(value, 2) for value in place] if isinstance(place, list) else place)


def draw_wall(draft: Draft, a: Point, b: Point, kind: str) -> None:
    """It takes the place of whatever it is drawn along. `kind` is a wall's, or `cover`."""
    with editing(draft) as walls:
        if math.dist(a, b) > _SAME_POINT_CELLS:
            walls.clear_under(a, b)
            walls.draw(a, b, {"wall": {}, "cover": {"cover": True}}.get(kind, {"kind": kind}))


def erase_wall(draft: Draft, wall: list[Any]) -> None:
    """The page names a wall by its ends and its kind. Of twins, the last goes."""
    with editing(draft) as walls:
        walls.replace(walls.named(*wall)[-1], [])


def move_corners(draft: Draft, moves: list[tuple[Point, Point]]) -> None:
    """Each is from a corner to its new place, and takes along every wall that ends there."""

    def moved(end: Point) -> Point:
        return next((to for corner, to in moves if math.dist(corner, end) < _SAME_POINT_CELLS), end)

    with editing(draft) as walls:
        for index, wall in enumerate(draft.scene.walls):
            a, b = moved(wall.a), moved(wall.b)
            if a is not wall.a or b is not wall.b:
                walls.replace(index, [(a, b)] if math.dist(a, b) > _SAME_POINT_CELLS else [])


def swing_door(draft: Draft, wall: list[Any], open: bool) -> None:
    with editing(draft) as walls:
        for index in walls.named(*wall):
            walls.swing(index, open)


@contextmanager
def editing(draft: Draft) -> Iterator[WallEditor]:
    yield (editor := WallEditor(draft))
    editor.finish()


class WallEditor:
    """Knows a wall by its index on the board, which holds for the whole of one action.

    The part's own walls are rewritten where they stand, and the rest are named by `was`. Each `at` is first made a
    `was` too, since what is nearest to a place changes as walls are drawn.
    """

    def __init__(self, draft: Draft) -> None:
        self._draft, self._part, self._walls = draft, draft.part, draft.part.walls
        self._numbers, self._finder = list(self._walls.now), _WallFinder(draft.part)
        self._redrawn: dict[int, list[Entry]] = {}  # what takes the place of each of the part's own walls
        self._added: list[Entry] = []
        self._changed: set[int] = set()
        self._entries_of: dict[tuple[str, int], list[Entry]] = defaultdict(list)  # by list and wall
        self._lists = {key: list(self._pinned(key)) for key in ("walls", "doors")}

    def named(self, a: Point, b: Point, kind: str) -> list[int]:
        walls, sum_x = self._draft.scene.walls, a[0] + b[0]
        near = (index for index, wall in enumerate(walls) if abs(wall.a[0] + wall.b[0] - sum_x) < 2 * _SAME_POINT_CELLS)
        if found := [one for one in near if walls[one].kind == kind and _miss(walls[one], a, b) < _SAME_POINT_CELLS]:
            return found
        raise InputError("That wall is no longer on the map.")

    def draw(self, a: Point, b: Point, look: Entry) -> None:
        self._added.append(look | {"points": [self._draft.point(a), self._draft.point(b)]})

    def replace(self, index: int, pieces: Sequence[Ends]) -> None:
        """With some walls like it, or none."""
        if (number := self._numbers[index]) in self._changed:
            return
        self._changed.add(number)
        lines = [list(map(self._draft.point, ends)) for ends in pieces]
        if number in self._walls.drawn_by:
            self._redrawn[number] = [self._own_entry(number) | {"points": points} for points in lines]
        elif pieces:
            self._entry_for("walls", number)["move_to"] = lines[0]
            for a, b in pieces[1:]:
                self.draw(a, b, self.look_of(self._draft.scene.walls[index]))
        else:
            for entry in (*self._entries_of.pop(("walls", number), ()), *self._entries_of.pop(("doors", number), ())):
                entry.clear()
            self._entry_for("walls", number)["remove"] = True

    def clear_under(self, a: Point, b: Point, only: str | None = None) -> None:
        """Cut away the walls that run along a line."""
        walls, slack = self._draft.scene.walls, _SAME_POINT_CELLS / math.dist(a, b)
        for index, (first, last) in _running_along(walls, a, b).items():
            wall = walls[index]
            if only in (None, wall.kind) and not (wall.object or wall.bottom):
                pieces = [] if -slack <= first <= 1 + slack else [(wall.a, a if first < 0 else b)]
                pieces += [] if -slack <= last <= 1 + slack else [(a if last < 0 else b, wall.b)]
                self.replace(index, pieces)

    def swing(self, index: int, open: bool) -> None:
        """A door that was drawn locked is locked again when it is shut."""
        drawn = self._walls.before_doors[number := self._numbers[index]]
        if number in self._walls.drawn_by:
            self._redrawn[number] = [self._own_entry(number, open=open)]
            return
        for entry in self._entries_of["doors", number]:
            entry.pop("state", None)
            if "kind" not in entry:
                entry.clear()
        if open != drawn.open:
            self._entry_for("doors", number)["state"] = "open" if open else "locked" if drawn.locked else "closed"

    def look_of(self, wall: Wall) -> Entry:
        """What an entry must say to draw a wall like this one of the board's."""
        if wall.one_way or wall.movement or wall.sight:
            raise InputError("That wall is one-way or has special sight, so it can be moved or erased but not split.")
        cell = self._draft.scene.cell.size
        is_usual = wall.cover and math.isclose((wall.top or 0) * self._draft.scene.cell_ft, COVER_FT)
        heights = {"height": None if is_usual else wall.top, "bottom": wall.bottom}
        return (
            _door_look(wall)
            | ({"cover": True} if wall.cover else {})
            | {key: plain(cells * cell, 6) for key, cells in heights.items() if cells is not None}
        )

    def finish(self) -> None:
        lines: dict[int, list[Entry]] = {self._walls.drawn_by[number][0]: [] for number in self._redrawn}
        for number, (line, _) in self._walls.drawn_by.items():
            if line in lines:
                _add_pieces(lines[line], self._redrawn.get(number, [self._own_entry(number)]), lambda _: True)
        now = {id(self._draft.own["walls"][line]): runs for line, runs in lines.items()}
        walls = [one for entry in self._lists["walls"] if entry for one in now.get(id(entry), [entry])]
        _add_pieces(walls, self._added, lambda piece: "door" not in piece.get("kind", ""))
        self._draft.own.update(walls=walls, doors=list(filter(None, self._lists["doors"])))

    def _pinned(self, key: str) -> Iterator[Entry]:
        """An entry for each wall that one reached. What `doors` say of the part's own goes into their own entries."""
        for index, entry in enumerate(self._draft.own.get(key, ())):
            if (numbers := self._walls.reached.get((key, index))) is None:
                yield entry
            for number in numbers or ():
                if number in self._walls.drawn_by:
                    self._redrawn[number] = [self._own_entry(number)]
                    continue
                said = {name: value for name, value in entry.items() if name not in _NAMING_KEYS}
                if "move_to" in said and "was" in entry and _is_turned_round(self._walls.first[number], entry["was"]):
                    said["move_to"] = said["move_to"][::-1]
                self._entries_of[key, number].append(self._name_of(number) | said)
                yield self._entries_of[key, number][-1]

    def _name_of(self, number: int) -> Entry:
        wall = self._walls.first[number]
        twins = self._finder.drawn_with(wall.a, wall.b, wall.kind)
        name = {"was": list(map(self._part.written, wall[:2])), "only": wall.kind}
        return name | ({"nth": twins.index(number) + 1} if twins[1:] else {})

    def _entry_for(self, key: str, number: int) -> Entry:
        if not any(entries := self._entries_of[key, number]):
            entries.append(self._name_of(number))
            self._lists[key].append(entries[-1])
        return next(filter(None, reversed(entries)))

    def _own_entry(self, number: int, **changes: Any) -> Entry:
        """For one segment of a line that the part draws, as that segment now is."""
        line, segment = self._walls.drawn_by[number]
        entry = self._draft.own["walls"][line]
        rest = {key: value for key, value in entry.items() if key not in ("kind", "open", "locked")}
        look = _door_look(self._walls.now[number]._replace(**changes))
        return look | rest | {"points": entry["points"][segment : segment + 2]}


def _door_look(wall: Wall) -> Entry:
    look = {"kind": wall.kind != "wall" and wall.kind, "open": wall.open, "locked": wall.locked}
    return {key: value for key, value in look.items() if value}


def _add_pieces(entries: list[Entry], pieces: Iterable[Entry], may_join: Callable[[Entry], bool]) -> None:
    """A piece that goes on from the last entry, and is like it, lengthens that one."""
    for piece in pieces:
        last = entries[-1] if entries else {}
        is_alike = "points" in last and last | {"points": piece["points"]} == piece
        if is_alike and may_join(piece) and last["points"][-1] == piece["points"][0]:
            last["points"].append(piece["points"][1])
        else:
            entries.append(piece)


def _running_along(walls: Sequence[Wall], a: Point, b: Point) -> dict[int, list[float]]:
    """The walls that follow some of a line, each with where its ends lie: 0 at `a`, and 1 at `b`."""
    segments, way, length = segments_of(walls), np.subtract(b, a), math.dist(a, b)
    starts, ends = segments[:, :2], segments[:, 2:]
    shares = np.column_stack([(starts - a) @ way, (ends - a) @ way]) / length**2
    within = np.clip(shares, 0, 1).T
    is_near = np.all([distance_to(a + one[:, None] * way, starts, ends) <= _ON_A_WALL_CELLS for one in within], axis=0)
    # One that only crosses or touches the line is near it too, but shares little of its length.
    least = np.minimum(norm(ends - starts), min(length, 4 * _ON_A_WALL_CELLS)) / 2
    found = np.flatnonzero(is_near & (np.abs(within[1] - within[0]) * length > least))
    return dict(zip(found.tolist(), shares[found].tolist(), strict=True))
