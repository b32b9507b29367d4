"""The notes' walls and doors: reading them, and changing them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from converter.edits import (
    NEAR_A_WALL_CELLS,
    ChangeWall,
    Draw,
    NoWallError,
    SetDoor,
    nearest_walls,
)
from converter.errors import InputError
from converter.files.syntax import KeyPath
from converter.geometry import distance_to, norm, segments_of
from converter.geometry.levels import Levels
from converter.model.cells import Point, distance_to_segment
from converter.model.heights import TypedHeights
from converter.model.scene import Wall
from converter.model.transform import same_place, stored_length
from converter.model.units import COVER_FT
from converter.model.words import plain
from converter.notes.part import NotesPart

if TYPE_CHECKING:
    from converter.notes.draft import Draft, Entry

Ends = tuple[Point, Point]

_SAME_POINT_CELLS = 1e-4
_ON_A_WALL_CELLS = 0.05
_SHARES = (0.5, 0.37, 0.63, 0.21, 0.79)  # of a wall's length, at which to point at it


def note_walls(part: NotesPart, section: Mapping[str, Any], levels: Levels) -> None:
    """An entry with `at` changes the source's walls, never the ones that the notes draw."""
    part.apply(Draw(walls=part.each(section, "walls", partial(_walls, levels))))
    part.walls_before_doors = part.scene.walls
    part.each(section, "doors", _set_door)


def _walls(levels: Levels, part: NotesPart, entry: Mapping[str, Any], path: KeyPath) -> Iterator[Wall]:
    heights = part.heights(entry, path)
    if "points" in entry:
        wall = heights.new_wall()
        line = [wall._replace(a=a, b=b) for a, b in pairwise(map(part.position, entry["points"]))]
        yield from levels.raised_walls(line)
        return
    at, ends = part.place(entry["at"], (*path, "at")), tuple(map(part.position, entry.get("move_to", ())))
    change = None if entry.get("remove") else partial(_changed_wall, levels, heights, ends)
    heights.on_wall(Wall(at, at))  # a bad height is an error even where no wall is found
    try:
        part.apply(ChangeWall(at, change, NEAR_A_WALL_CELLS * part.cell_width, entry.get("only")))
    except NoWallError:
        part.unmatched("The notes name a wall where there is none.", at)
    except InputError as error:
        raise error if error.place else part.error(error.cause, path) from None


def _changed_wall(levels: Levels, heights: TypedHeights, ends: Sequence[Point], wall: Wall) -> Wall:
    a, b = [(stored_length(x), stored_length(y)) for x, y in ends] or wall[:2]
    wall = heights.on_wall(wall._replace(a=a, b=b))
    return levels.raised_walls([wall])[0] if "height" in heights.entry else wall


def _set_door(part: NotesPart, entry: Mapping[str, Any], path: KeyPath) -> None:
    at = part.place(entry["at"], (*path, "at"))
    try:
        part.apply(SetDoor(at, entry.get("state"), entry.get("kind"), NEAR_A_WALL_CELLS * part.cell_width))
    except NoWallError:
        part.unmatched("The notes name a door where there is no door or window.", at)
    except InputError as error:
        raise part.error(error.cause, path) from None


def draw_wall(draft: Draft, a: Point, b: Point, kind: str) -> None:
    """It takes the place of whatever it is drawn along. `kind` is a wall's, or `cover`."""
    with editing(draft) as walls:
        if math.dist(a, b) > _SAME_POINT_CELLS:
            walls.clear_under(a, b)
            walls.draw(a, b, {"wall": {}, "cover": {"cover": True}}.get(kind, {"kind": kind}))


def erase_wall(draft: Draft, wall: list[Any]) -> None:
    with editing(draft) as walls:
        walls.replace(walls.index_of(*wall), [])


def move_corners(draft: Draft, moves: list[tuple[Point, Point]]) -> None:
    """Each is from a corner to its new place, and takes along every wall that ends there."""

    def moved(end: Point) -> Point:
        return next((to for corner, to in moves if math.dist(corner, end) < _SAME_POINT_CELLS), end)

    with editing(draft) as walls:
        for index, wall in enumerate(draft.scene.walls):
            a, b = moved(wall.a), moved(wall.b)
            if a is not wall.a or b is not wall.b:
                walls.replace(index, [(a, b)] if math.dist(a, b) > _SAME_POINT_CELLS else [])


def swing_door(draft: Draft, wall: list[Any]) -> None:
    with editing(draft) as walls:
        walls.swing(walls.index_of(*wall))


@contextmanager
def editing(draft: Draft) -> Iterator[WallEditor]:
    yield (editor := WallEditor(draft))
    editor.finish()


class WallEditor:
    """Knows a wall by its index on the board, which holds for the whole of one action.

    The notes' own walls are rewritten where they stand. The source's are moved or removed by pointing at them.
    """

    def __init__(self, draft: Draft) -> None:
        self._draft, self._walls = draft, draft.scene.walls
        self._entries: list[Entry] = draft.own.setdefault("walls", [])
        self._doors: list[Entry] = draft.own.setdefault("doors", [])
        self._as_drawn = draft.part.walls_before_doors
        lines = [(entry, ends) for entry in self._entries for ends in pairwise(entry.get("points", ()))]
        first_own = len(self._walls) - len(lines)
        self._own = {index: (entry, [ends]) for index, (entry, ends) in enumerate(lines, first_own)}
        self._source = dict(enumerate(self._as_drawn[:first_own]))
        self._added: list[Entry] = []
        self._changed: set[int] = set()

    def index_of(self, a: Point, b: Point, kind: str) -> int:
        for index in reversed(range(len(self._walls))):
            wall = self._walls[index]
            if wall.kind == kind and math.dist(wall.a, a) + math.dist(wall.b, b) < _SAME_POINT_CELLS:
                return index
        raise InputError("That wall is no longer on the map.")

    def draw(self, a: Point, b: Point, look: Entry) -> None:
        self._added.append(look | {"points": [self._draft.point(a), self._draft.point(b)]})

    def replace(self, index: int, pieces: Sequence[Ends]) -> None:
        """With some walls like it, or none."""
        if index in self._changed:
            return
        said = self._taken_door_entries(index)
        self._changed.add(index)
        if index in self._own:
            self._own[index][1][:] = [(self._draft.point(a), self._draft.point(b)) for a, b in pieces]
        else:
            self._replace_in_source(index, pieces)
        self._doors += [said | {"at": self._draft.exact_point(_along(*ends, 0.5))} for ends in pieces if said]

    def clear_under(self, a: Point, b: Point, only: str | None = None) -> None:
        """Cut away the walls that run along a line."""
        slack = _SAME_POINT_CELLS / math.dist(a, b)
        for index, (first, last) in _running_along(self._walls, a, b).items():
            wall = self._walls[index]
            if only in (None, wall.kind) and not (wall.object or wall.bottom):
                pieces = [] if -slack <= first <= 1 + slack else [(wall.a, a if first < 0 else b)]
                pieces += [] if -slack <= last <= 1 + slack else [(a if last < 0 else b, wall.b)]
                self.replace(index, pieces)

    def swing(self, index: int) -> None:
        """Open a door, or shut it as it was drawn."""
        drawn, said = self._as_drawn[index], self._taken_door_entries(index)
        state = ("locked" if drawn.locked else "closed") if self._walls[index].open else "open"
        said.pop("state", None)
        if (state == "open") != drawn.open:
            said["state"] = state
        if said:
            openings = {key: wall for key, wall in enumerate(self._as_drawn) if wall.kind != "wall"}
            self._doors.append({"at": self._aim(index, openings)[0]} | said)

    def finish(self) -> None:
        runs: dict[int, list[list[Any]]] = {id(entry): [] for entry, _ in self._own.values()}
        for entry, pieces in self._own.values():
            for a, b in pieces:
                if runs[id(entry)] and runs[id(entry)][-1][-1] == a:
                    runs[id(entry)][-1].append(b)
                else:
                    runs[id(entry)].append([a, b])
        entries: list[Entry] = []
        for entry in self._entries:
            entries += [entry | {"points": run} for run in runs[id(entry)]] if id(entry) in runs else [entry]
        for entry in self._added:
            last = entries[-1] if entries else {}
            is_alike = last | {"points": entry["points"]} == entry and "door" not in entry.get("kind", "")
            if last and is_alike and last["points"][-1] == entry["points"][0]:
                last["points"].append(entry["points"][1])
            else:
                entries.append(entry)
        self._draft.own["walls"] = entries

    def look_of(self, wall: Wall) -> Entry:
        """What an entry must say to draw a wall like this one of the board's."""
        if wall.one_way or wall.movement or wall.sight:
            raise InputError("That wall is one-way or has special sight, so it can be moved or erased but not split.")
        cell = self._draft.scene.cell.size
        is_usual = wall.cover and math.isclose((wall.top or 0) * self._draft.scene.cell_ft, COVER_FT)
        look = {
            "kind": wall.kind != "wall" and wall.kind,
            "open": wall.open,
            "locked": wall.locked,
            "cover": wall.cover,
        }
        heights = {"height": None if is_usual else wall.top, "bottom": wall.bottom}
        return {key: value for key, value in look.items() if value} | {
            key: plain(cells * cell, 6) for key, cells in heights.items() if cells is not None
        }

    def _replace_in_source(self, index: int, pieces: Sequence[Ends]) -> None:
        draft, wall = self._draft, self._source[index]
        at, reached = self._aim(index, {key: one for key, one in self._source.items() if one.kind == wall.kind})
        entry = next((one for one in self._entries if self._has_moved(one, wall)), None) if reached == [index] else None
        if entry is None:
            self._entries.append(entry := {"at": at, "only": wall.kind})
        if pieces and reached == [index]:
            entry["move_to"], pieces = list(map(draft.point, pieces[0])), pieces[1:]
            a, b = map(draft.part.position, entry["move_to"])
            self._source[index] = wall._replace(a=a, b=b)
        else:
            entry.pop("move_to", None)
            entry["remove"] = True
            # Whatever lies along it goes too, and so is drawn again.
            for other in reached:
                del self._source[other]
                if other != index:
                    self._own[other] = self._redrawn(other)
        for a, b in pieces:
            self.draw(a, b, self.look_of(self._walls[index]))

    def _redrawn(self, index: int) -> tuple[Entry, list[Any]]:
        wall = self._walls[index]
        ends = list(map(self._draft.point, wall[:2]))
        self._entries.append(entry := self.look_of(wall) | {"points": ends})
        return entry, [ends]

    def _has_moved(self, entry: Entry, wall: Wall) -> bool:
        ends = map(self._draft.part.position, entry.get("move_to", ()))
        is_there = "move_to" in entry and sum(map(math.dist, ends, wall[:2])) < _SAME_POINT_CELLS
        # A later entry may point at the wall where this one has put it.
        later = self._entries[self._entries.index(entry) + 1 :] if is_there else ()
        places = (self._draft.part.place(one["at"], ()) for one in later if "at" in one)
        return is_there and all(distance_to_segment(at, *wall[:2]) > _SAME_POINT_CELLS for at in places)

    def _aim(self, index: int, among: dict[int, Wall]) -> tuple[list[float], list[int]]:
        """A place on a wall that is on as few others as may be, and the walls that it is on."""
        part, wall, tries = self._draft.part, among[index], []
        for share in _SHARES:
            at = self._draft.exact_point(same_place(_along(wall.a, wall.b, share), part.scene, self._draft.scene))
            tries.append((at, nearest_walls(among, part.position(at), _SAME_POINT_CELLS)))
            if len(tries[-1][1]) == 1:
                break
        return min(tries, key=lambda one: len(one[1]))

    def _taken_door_entries(self, index: int) -> Entry:
        """Take out the `doors` entries that reach a wall, and give what they came to."""
        part, said = self._draft.part, dict[str, Any]()
        for entry in list(self._doors) if self._as_drawn[index].kind != "wall" else ():
            door = SetDoor(part.place(entry["at"], ()), within_cells=NEAR_A_WALL_CELLS * part.cell_width)
            with suppress(InputError):
                if index in door.reached(self._as_drawn):
                    self._doors.remove(entry)
                    said |= {key: entry[key] for key in ("kind", "state") if key in entry}
        return said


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


def _along(a: Point, b: Point, share: float) -> Point:
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share
