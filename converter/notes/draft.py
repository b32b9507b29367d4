"""A scene's notes while one action changes them. The action's places are on the board that the GM sees."""

import json
from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from converter.edits.cell_size import printed_entry
from converter.errors import InputError
from converter.games import game_for
from converter.model.building import floors_of
from converter.model.cells import Point
from converter.model.scene import Scene, Token
from converter.model.words import same_word
from converter.notes.building import NotedBuilding, speaks_of_floors
from converter.notes.document import PLACED, Notes
from converter.notes.enlarged import shrunk_with
from converter.notes.joining import floors_stated
from converter.notes.part import Entry, NotesPart, usual_grid, written_place
from converter.options import GridChoice

if TYPE_CHECKING:
    from converter.engine.battle import Battle

_FLOORS_VERSION = 2  # of the notes' format; those with no use for it stay as they are


class Siblings(NamedTuple):
    """Whether other scenes are in a scene's file, and so share its notes."""

    is_in_a_pack: bool = False
    has_a_namesake: bool = False


class Draft:
    """Changes go into `own`, the last section that applies to the floor on view, so that no other can overrule them."""

    def __init__(
        self,
        notes: Notes,
        ready: Callable[[Notes], Scene],
        battle: "Battle",
        grid: GridChoice | None,
        siblings: Siblings,
        apply: Callable[[Notes, NotedBuilding], list[NotesPart]],
    ) -> None:
        """See `applying.new_draft`."""
        self._ready, self.building = ready, ready(notes)
        self.battle, self.scene, self.rules = battle, battle.scene, battle.rules
        self.source = self.floor_named(self.scene.floor)
        self.siblings, self._usual_grid = siblings, usual_grid(self.building, grid)
        self._before, self.data = notes.data, json.loads(json.dumps(shrunk_with(notes, self.building).data))
        self.notes = notes = notes._replace(data=self.data)
        self.whole_scene = self._scene_section(notes)
        self.own = self._own_of(self.source)
        self.sections = [section for _, section in notes.sections(self.source)]
        self._begins_entries = not (self._states_a_grid(self.own) or any(map(self.own.get, PLACED)))
        if self._begins_entries and not (self.own is self.whole_scene and "levels" in self.own):
            self.own["grid"] = grid_in_force(self.scene, grid)
        self.noted = NotedBuilding(self.building)
        self.parts = apply(notes, self.noted)
        self.home_parts = [part for part in self.parts if part.scene.floor == part.section.home]
        self.part = next(part for part in self.home_parts if part.section.data is self.own)

    @property
    def cell_ratio(self) -> float:
        """How many of the notes' cells make one of the board's."""
        return self.part.counted_on.extent.width / self.scene.extent.width

    @property
    def names_the_boards_cells(self) -> bool:
        return self.cell_ratio == 1 and self.scene.hexes == self.part.counted_on.hexes

    @property
    def every_token(self) -> tuple[Token, ...]:
        """On all the floors, before the notes and after them."""
        return *self.noted.source_tokens.values(), *self.noted.tokens

    @property
    def of_this_floor_alone(self) -> Entry:
        return _inner(self.whole_scene, "levels", self.source.floor) if self.source.floor else self.own

    @property
    def sections_of_its_own(self) -> list[Entry]:
        """For all its floors. The top of a pack's notes is for its other scenes too."""
        if self.siblings.is_in_a_pack:
            return [self.whole_scene, *self.whole_scene.get("levels", {}).values()]
        return [part.section.data for part in self.home_parts]

    @cached_property
    def own_parts(self) -> list[NotesPart]:
        """Those of the sections that changes go into, whichever floor is on view."""
        own = {id(self._own_of(floor)) for floor in floors_of(self.building)}
        return [part for part in self.parts if id(part.section.data) in own]

    def holding(self, token: Token) -> "Draft":
        """The same draft, writing where the last word on this token is. One that changes floors stays listed there."""
        reaching = [part for part in self.own_parts if any(token.id in ids for ids in part.tokens_reached.values())]
        return self.writing_in(reaching[-1]) if reaching else self

    def writing_in(self, part: NotesPart) -> "Draft":
        other = copy(self)
        other.part, other.own = part, part.section.data
        return other

    def floor_named(self, name: str) -> Scene:
        """As it is before the notes."""
        if floor := next((floor for floor in floors_of(self.building) if floor.floor == name), None):
            return floor
        raise InputError("That floor is no longer in the building.")

    def building_now(self) -> Scene:
        """Ready for the notes as they have been changed so far."""
        return self._ready(self.notes)

    @property
    def is_on_squares(self) -> bool:
        return not self.scene.hexes and game_for(self.battle).moves_on_the_grid

    def token(self, token_id: str) -> Token:
        if token := next((token for token in self.scene.tokens if token.id == token_id), None):
            return token
        raise InputError("That token is no longer on the map.")

    def point(self, at: Point) -> list[float]:
        """A point of the board, as the notes count."""
        return self.part.written(at, self.scene)

    def place(self, at: Point, token: Token) -> str | list[float]:
        return written_place(self.point(at), self.part.counted_on, token.form if self.cell_ratio == 1 else None)

    def pin_grid(self, *sections: Entry) -> None:
        """Say what the cells are counted in, so that another grid for the board moves nothing."""
        for section in sections:
            if not self._states_a_grid(section) and any(map(section.get, PLACED)):
                section["grid"] = self._usual_grid

    def finished(self) -> Entry:
        self.pin_grid(self.own)
        if self._begins_entries and not any(map(self.own.get, PLACED)):
            self.own.pop("grid", None)
        _prune(self.data, self._before)
        data: Entry = self.data
        if data != self._before:
            self._pin_printed_grids()
        if data != self._before and data.get("version", 1) < _FLOORS_VERSION and speaks_of_floors(data):
            return data | {"version": _FLOORS_VERSION} if "version" in data else {"version": _FLOORS_VERSION} | data
        return data

    def _pin_printed_grids(self) -> None:
        """So that his work stays on the art, whatever a later release makes of a picture's lines."""
        entries = {entry.name: entry.written for entry in floors_stated(self.notes, self.building)}
        for floor in floors_of(self.building):
            holder = entries.get(floor.floor) if floor.origin.is_joined else self.whole_scene
            if (picture := floor.origin.plain_picture) and picture.grid_from == "lines" and isinstance(holder, dict):
                holder.setdefault("picture", printed_entry(picture))

    def _own_of(self, floor: Scene) -> Entry:
        """A map that others have been joined to goes on with the entries that it had."""
        levels = self.whole_scene.get("levels", {})
        has_its_own = any(map(levels.get(same_word(floor.floor, reversed(levels)), {}).get, PLACED))
        if not floor.floor or (floor.origin.is_named_by_notes and not floor.origin.is_joined and not has_its_own):
            return self.whole_scene
        return _inner(self.whole_scene, "levels", floor.floor)

    def _scene_section(self, notes: Notes) -> Entry:
        """In a pack it has the scene's id, and so outlasts a change of name."""
        *_, (path, section) = (one for one in notes.sections(self.building) if one[0][-2:-1] != ("levels",))
        name, own_id = self.building.name, self.building.origin.id
        is_shared = self.siblings.has_a_namesake and own_id and own_id not in (section.get("id"), *path)
        if self.siblings.is_in_a_pack and (not path or is_shared):
            scenes = self.data.setdefault("scenes", {})
            is_taken = self.siblings.has_a_namesake or same_word(name, scenes)
            section = scenes[own_id if own_id and is_taken else name] = {}
        if self.siblings.is_in_a_pack and own_id and own_id not in self.data["scenes"]:
            section["id"] = own_id
        return section

    def _states_a_grid(self, section: Entry) -> bool:
        is_a_floors = any(section is one for one in self.whole_scene.get("levels", {}).values())
        return any("grid" in one for one in (section, self.data, *[self.whole_scene] * is_a_floors))


def grid_in_force(scene: Scene, asked: GridChoice | None) -> str:
    return asked or ("source" if scene.hexes else "square")


def forget_stale(draft: Draft) -> None:
    """Take out the entries that change nothing. Those of a whole pack or of every floor may be for another scene."""
    sections = {part.path: part.section.data for part in draft.own_parts}
    for path, (key, name) in sorted({(part.path, one) for part in draft.own_parts for one in part.stale}, reverse=True):
        del sections[path][str(key)][name]


def _inner(section: Entry, group: str, name: str) -> Entry:
    inner = section.setdefault(group, {})
    found: Entry = inner.setdefault(same_word(name, reversed(inner)) or name, {})
    return found


def _prune(section: Entry, before: Entry) -> None:
    """Take out the groups that have been left empty."""
    for group in ("scenes", "levels"):
        for name, inner in list(section.get(group, {}).items()):
            _prune(inner, before.get(group, {}).get(name, {}))
            if inner.keys() <= {"id"} and before.get(group, {}).get(name) != inner:
                del section[group][name]
    for key in (*PLACED, "floors", "defaults", "scenes", "levels"):
        if key in section and not section[key] and before.get(key) != section[key]:
            del section[key]
