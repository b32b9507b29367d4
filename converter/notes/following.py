"""Rewriting the notes' entries when a floor is renamed, moved, lined up or taken away, so that they stay with it."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from converter.model.building import floor_and_place, floors_of
from converter.model.cells import Point, Ring
from converter.model.places import split_name_and_cell
from converter.model.scene import Scene
from converter.model.transform import same_place
from converter.notes.building import GROUND, names_a_floor, spelled_out
from converter.notes.draft import Draft
from converter.notes.identity import identity_of
from converter.notes.moves import rewrite_places
from converter.notes.part import Entry, is_a_point, written_place, written_point
from converter.notes.stairs import ends_of, shortened
from converter.notes.terrain import range_name, ranges_in

_SAME_PLACE_CELLS = 1e-6


def follow_floors(draft: Draft, new_names: Mapping[str, str] = {}) -> None:
    """After a change to the draft's `floors`, `picture` or sections' `grid`."""
    now = {floor.floor: floor for floor in floors_of(draft.building_now())}
    floors = {name: now.get(new_names.get(name, name)) for name in draft.noted.floors}
    strays: list[tuple[str, Entry]] = []
    for part in draft.home_parts:
        if any(part.section.data is one for one in draft.sections_of_its_own):
            _Follower(draft.writing_in(part), floors).rewrite()
            if floors[part.section.home] is None:
                strays += part.section.data.get("tokens", {}).items()
    for section in draft.sections_of_its_own:
        levels = {}
        for name, inner in section.pop("levels", {}).items():
            if (old := draft.noted.floor_named(name)) is None:
                levels[name] = inner
            elif floor := floors[old]:
                levels[name if floor.floor == old else floor.floor] = inner
        section |= {"levels": levels}
    for name, entry in strays:  # added to a floor that has gone, and since taken to another
        if "adds" in entry:
            draft.whole_scene.setdefault("tokens", {})[name] = entry


class _Follower:
    """Rewrites one section. An entry that would say the same is left as it was typed."""

    def __init__(self, draft: Draft, floors: Mapping[str, Scene | None]) -> None:
        """`floors` are those of the building as it now is, by their old names."""
        self._draft, self._part, self._floors = draft, draft.part, floors
        counting = draft.part.counting._replace(grid=draft.own.get("grid", draft.part.counting.grid))
        self._now = next(filter(None, floors.values()))
        self._counted_on = counting.on(self._now)

    def rewrite(self) -> None:
        section = self._draft.own
        if "tokens" in section:
            tokens = ((name, _changed(entry, partial(self._token, name))) for name, entry in section["tokens"].items())
            section["tokens"] = {name: new for name, entries in tokens for new in entries}
        for key in filter(section.__contains__, GROUND):
            changes = ((entry, partial(self._ground, (key, index))) for index, entry in enumerate(section[key]))
            section[key] = [new for entry, change in changes for new in _changed(entry, change)]
        for key, change in (("moves", self._move), ("stairs", self._stairs)):
            if key in section:
                section[key] = [new for index, entry in enumerate(section[key]) for new in change(index, entry)]

    def _floor_of(self, entry: Entry) -> str | None:
        return self._part.floor_meant(entry.get("floor"))

    def _is_gone(self, floor: str | None) -> bool:
        return floor is not None and self._floors[floor] is None

    def _renamed(self, entry: Entry) -> Entry:
        old = self._floor_of(entry)
        if "floor" not in entry or old is None or not (floor := self._floors[old]):
            return entry
        if sum(map(bool, self._floors.values())) == 1 < len(self._floors):  # it is the only one left
            return {key: value for key, value in entry.items() if key != "floor"}
        return entry if floor.floor == old else entry | {"floor": floor.floor}

    def _moved(self, floor: str, at: Point) -> Point:
        """A point of a floor as it was, on the cells that the section now counts in."""
        before, after = self._draft.floor_named(floor), self._floors[floor] or self._now
        old, new = (one.origin.covers or one.extent for one in (before, after))
        x, y = (at[0] - old.left) * new.width / old.width, (at[1] - old.top) * new.height / old.height
        return same_place((new.left + x, new.top + y), self._now, self._counted_on)

    def _has_moved(self, floor: str | None) -> bool:
        if floor is None or self._is_gone(floor):
            return False
        moved = [self._moved(floor, self._part.position(point)) for point in ((0, 0), (1, 1))]
        is_alike = self._counted_on.hexes == self._part.counted_on.hexes
        return not (is_alike and np.allclose(moved, [(0, 0), (1, 1)], 0, _SAME_PLACE_CELLS))

    def _point(self, floor: str, written: Any) -> list[float]:
        return written_point(self._moved(floor, self._part.position(written)))

    def _place(self, floor: str, written: Any, block: int | None = 1, form: int = 1) -> Any:
        return written_place(self._moved(floor, self._part.place(written, (), form)), self._counted_on, block)

    def _of_token(self, entry: Entry, label: str, path: tuple[str, Any]) -> tuple[Entry | None, Callable[..., Any]]:
        """The entry, naming its token as before, unless that has gone. And how to rewrite a place of that token's."""
        part, ids = self._part, self._part.tokens_reached.get(path, [])
        known = part.source_tokens | {token.id: token for token in part.scene.tokens}
        if len(ids) != 1 or not (token := known.get(ids[0])):
            token = known.get(next(iter(ids), ""))
        elif (first := part.building.source_floor_of.get(token.id)) is not None:
            if self._is_gone(first):
                return None, self._place
            if split_name_and_cell(label) and "id" not in entry:
                entry = entry | identity_of(self._draft, token)[1]
            if "was" in entry and self._has_moved(first):
                entry = entry | {"was": self._point(first, entry["was"])}
        if token is None:
            return entry, self._place
        return entry, partial(self._place, block=part.block_of(token), form=part.form_of(token))

    def _token(self, name: str, written: Entry) -> Iterator[Entry]:
        entry, place = self._of_token(written, name, ("tokens", name))
        if entry is None:
            return
        floor, ids = self._floor_of(entry), self._part.tokens_reached.get(("tokens", name), ())
        if not (entry.keys() & {"at", "floor"} and self._is_gone(floor)):
            yield self._renamed(
                entry | ({"at": place(floor, entry["at"])} if "at" in entry and self._has_moved(floor) else {})
            )
        elif not self._part.tokens_added.intersection(ids) and "count" not in entry:
            yield {key: value for key, value in entry.items() if key not in ("at", "floor")}

    def _move(self, index: int, written: Entry) -> Iterator[Entry]:
        entry, place = self._of_token(written, written["figure"], ("moves", index))
        ids = self._part.tokens_reached.get(("moves", index))
        floor = self._part.building.floor_of[ids[0]] if ids else self._part.section.home
        if entry is None or self._is_gone(floor):
            return
        if "path" in entry and ids and names_a_floor([entry["path"], entry.get("then")]):
            entry = entry | rewrite_places(entry, lambda one: floor_and_place(one)[1])
        if "path" in entry and self._has_moved(floor):
            entry = entry | rewrite_places(entry, lambda one: place(floor, floor_and_place(one)[1]))
        yield entry

    def _ground(self, path: tuple[str, int], entry: Entry) -> Iterator[Entry]:
        if (floor := self._floor_of(entry)) is not None and self._has_moved(floor):
            for pinned in self._pinned(floor, path, entry) or [entry]:
                yield from self._moved_ground(floor, dict(self._renamed(pinned)))
        elif not self._is_gone(floor):
            yield self._renamed(entry)

    def _pinned(self, floor: str, path: tuple[str, int], entry: Entry) -> list[Entry]:
        """An entry for each wall or light that it names by a cell, if that will be a cell no longer."""
        key = "was" if path[0] == "lights" and "was" in entry else "at"
        by_cell = key in entry and "id" not in entry and not is_a_point(entry[key])
        if not by_cell or isinstance(self._place(floor, entry[key]), str):
            return []
        part = next(one for one in self._draft.parts if one.path == self._part.path and one.scene.floor == floor)
        names: list[Any] = [
            list(map(part.written, part.walls.first[one][:2])) for one in part.walls.reached.get(path, ())
        ]
        if path[0] == "lights":
            noted = part.lights.noted.items()
            names = [part.written(part.lights.first[one].at) for one, (by, old) in noted if by == path[1] and old]
        return [{name: entry[name] for name in entry if name != key} | {"was": was} for was in names]

    def _moved_ground(self, floor: str, entry: Entry) -> Iterator[Entry]:
        for key in entry.keys() & {"at", "was", "points", "move_to"}:
            if key == "at" or isinstance(entry[key], str):
                entry[key] = self._place(floor, entry[key], None if is_a_point(entry[key]) else 1)
            elif isinstance(entry[key][0], list):
                entry[key] = [self._point(floor, point) for point in entry[key]]
            else:
                entry[key] = self._point(floor, entry[key])
        if "cells" not in entry:
            yield entry
            return
        places = [self._range(floor, one) for one in ranges_in(entry.pop("cells"), self._part, ())]
        if names := [one["cells"] for one in places if "cells" in one]:
            yield entry | {"cells": names}
        elif "points" in entry:
            yield entry
        yield from (entry | one for one in places if "points" in one)

    def _range(self, floor: str, written: Any) -> Entry:
        """As `cells` if it still is whole ones, or else as `points`."""
        grid, part = self._counted_on.grid, self._part
        outline: Ring = tuple(self._moved(floor, point) for point in part.outline(written, ()))
        centres = (part.position(part.counted_on.grid.centre(cell)) for cell in part.corners(written, ()))
        first, last = (grid.cell_at(self._moved(floor, centre)) for centre in centres)
        whole = grid.outline_of_range(first, last)
        if len(whole) == len(outline) and np.allclose(whole, outline, 0, _SAME_PLACE_CELLS):
            return {"cells": range_name([first, last])}
        return {"points": list(map(written_point, outline))}

    def _stairs(self, _: int, entry: Entry) -> Iterator[Entry]:
        building = self._part.building
        ends, own_floor = ends_of(entry, building), building.floor_of_landing.get(entry.get("id", ""))
        floors = {
            key: own_floor if key == "move_to" and "id" in entry else self._floor_of(end) for key, end in ends.items()
        }
        if any(map(self._is_gone, (own_floor, *floors.values()))):
            return
        changed = {key: self._end(floors[key], self._renamed(end)) for key, end in ends.items()}
        yield entry if changed == ends else entry | {key: shortened(end) for key, end in changed.items()}

    def _end(self, floor: str | None, end: Entry) -> Entry:
        if floor is None or not self._has_moved(floor):
            return end
        if "points" in end:
            return end | {"points": [self._point(floor, point) for point in end["points"]]}
        return {key: end[key] for key in end if key != "cells"} | self._range(floor, end["cells"])


def _changed(entry: Entry, change: Callable[[Entry], Iterator[Entry]]) -> list[Entry]:
    """What takes an entry's place after a change that sees its floor spelled out."""
    spelled = spelled_out(entry)
    changed = [new for one in spelled for new in change(one)]
    return [entry] if changed == spelled else changed
