"""All the floors of a map while its notes are applied, and which floor each entry is for.

A place such as `Cellar/F7` is short for the place `F7` in an entry with `floor: Cellar`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from converter.files.syntax import KeyPath
from converter.model.building import floor_and_place, floors_of, joined
from converter.model.places import split_name_and_cell
from converter.model.scene import Landing, Scene
from converter.model.words import same_word
from converter.notes.document import Entry

GROUND = ("terrain", "walls", "doors", "lights")  # the entries that lie on one floor

_BEFORE_A_FLOOR = re.compile(r"(?<=\d)\s*[,;]\s*(?=[^,;]*[/\\])")


class NotedBuilding:
    """Tokens, moves and landings are held together, since one entry can reach them on any floor."""

    def __init__(self, source: Scene, takes_any_name: bool = False) -> None:
        self.as_read, self.opening, self._takes_any_name = source, source.floor, takes_any_name
        self.source = {floor.floor: floor for floor in floors_of(source)}
        self.floors, floors = dict(self.source), self.source.values()
        self.source_tokens = {token.id: token for floor in floors for token in floor.tokens}
        self.tokens = tuple(self.source_tokens.values())
        self.moves = tuple(move for floor in floors for move in floor.moves)
        self.source_floor_of = {token.id: floor.floor for floor in floors for token in floor.tokens}
        self.floor_of = dict(self.source_floor_of)
        # A token stays in one floor's part of `levels`, wherever that takes it, so their order does not matter.
        self.listed_under = dict(self.floor_of)
        self.reserved_ids: set[str] = set()  # by `adds`
        self.landings: dict[str, Landing] = {one.id: one for floor in floors for one in floor.landings}
        self.floor_of_landing = {one.id: floor.floor for floor in floors for one in floor.landings}
        self.drawn_by: dict[str, tuple[KeyPath, Mapping[str, Any], str]] = {}  # a landing's section, entry and end

    def floor_named(self, name: str) -> str | None:
        return self.opening if self._takes_any_name else same_word(name, filter(None, self.floors))

    def as_noted(self) -> Scene:
        def filled(name: str) -> Scene:
            return replace(
                self.floors[name],
                tokens=tuple(token for token in self.tokens if self.floor_of[token.id] == name),
                moves=tuple(move for move in self.moves if self.floor_of[move.figure] == name),
                landings=tuple(one for one in self.landings.values() if self.floor_of_landing[one.id] == name),
            )

        others = [filled(name) for name in self.floors if name != self.opening]
        return joined(filled(self.opening), others) if others else filled(self.opening)

    def ground_by_floor(self, section: Mapping[str, Any], home: str, is_shared: bool) -> dict[str, Entry]:
        """Each floor's share of a section's lists, with None for another's entry. A floor may be one that it lacks."""
        shares: dict[str, Entry] = defaultdict(dict)
        for key in GROUND:
            entries = section.get(key, ())
            for index, written in enumerate(entries):
                for entry in spelled_out(written):
                    for floor in self._floors_for(entry, home, is_shared):
                        if key not in shares[floor]:
                            shares[floor][key] = [None] * len(entries)
                        shares[floor][key][index] = entry
        return dict(shares)

    def _floors_for(self, entry: Entry, home: str, is_shared: bool) -> list[str]:
        if "floor" in entry:
            name = self.floor_named(entry["floor"])
            return [entry["floor"] if name is None else name]
        if is_shared and "id" in entry and "at" not in entry:  # it only names a light
            lit = (name for name, floor in self.source.items() if any(one.id == entry["id"] for one in floor.lights))
            return list(lit) or [home]
        return [home]


def names_a_floor(places: Any) -> bool:
    """Whether a place, or any in a list or group of them, is written like Cellar/F7."""
    if isinstance(places, dict | list):
        return any(map(names_a_floor, places.values() if isinstance(places, dict) else places))
    return floor_and_place(places)[0] is not None


def spelled_out(entry: Entry) -> list[Entry]:
    """With `floor` for the floor that its places name. Cells on several floors give an entry for each."""
    if "cells" in entry:
        return list(_for_each_floor(entry))
    places = {key: floor_and_place(entry[key]) for key in ("at", "was") if isinstance(entry.get(key), str)}
    if not (floors := [floor for floor, _ in places.values() if floor is not None]):
        return [entry]
    first = entry.get("floor", floors[0])
    # A place on a second floor is left as it is, and so refused.
    bare = {key: place for key, (floor, place) in places.items() if floor is None or same_word(floor, [first])}
    return [entry | bare | {"floor": first}]


def _for_each_floor(entry: Entry) -> Iterator[Entry]:
    written = entry["cells"]
    if not names_a_floor(written):
        yield entry
        return
    by_floor: dict[str | None, list[Any]] = defaultdict(list)
    for floor, place in map(floor_and_place, _BEFORE_A_FLOOR.split(written) if isinstance(written, str) else written):
        floor = entry.get("floor") if floor is None else floor
        by_floor[floor and (same_word(floor, by_floor) or floor)].append(place)
    for floor, places in by_floor.items():
        cells = " ".join(places) if isinstance(written, str) else places
        yield entry | {"cells": cells} | ({"floor": floor} if floor else {})


def speaks_of_floors(section: Mapping[str, Any]) -> bool:
    """Whether it has anything that version 1 of the notes lacks."""
    tokens, moves = section.get("tokens", {}), section.get("moves", ())
    entries = (*tokens.values(), *(entry for key in GROUND for entry in section.get(key, ())))
    names = (*tokens, *(move["figure"] for move in moves))
    return (
        any(map(section.get, ("floors", "stairs")))
        or any("floor" in one or one.get("kind") == "open-air" for entry in entries for one in spelled_out(entry))
        or any(parts[1] for parts in map(split_name_and_cell, names) if parts)
        or any(names_a_floor([move.get("path"), move.get("then")]) for move in moves)
        or any(speaks_of_floors(inner) for key in ("scenes", "levels") for inner in section.get(key, {}).values())
    )
