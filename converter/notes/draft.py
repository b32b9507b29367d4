"""A scene's notes while one action changes them. The action's places are on the board that the GM sees."""

import json
from typing import NamedTuple

from converter.engine.battle import Battle
from converter.errors import InputError
from converter.games import game_for
from converter.model.cells import Point
from converter.model.scene import Scene, Token
from converter.model.words import same_word
from converter.notes import ENTRIES, Notes, usual_grid
from converter.notes.part import Entry, written_place
from converter.options import GridChoice


class Company(NamedTuple):
    """What else is in a scene's file, and so shares its notes."""

    is_in_a_pack: bool = False
    has_a_namesake: bool = False


class Draft:
    """Changes go into `own`, the last section that applies, so that no other can overrule them."""

    def __init__(self, notes: Notes, source: Scene, battle: Battle, grid: GridChoice | None, company: Company) -> None:
        """`source` is ready for the notes, and `battle` is what they make of it on this `grid`."""
        self.source, self.battle, self.scene, self.rules = source, battle, battle.scene, battle.rules
        self.company, self._usual_grid = company, usual_grid(source, grid)
        self._before, self.data = notes.data, json.loads(json.dumps(notes.shrunk_with(source).data))
        notes = notes._replace(data=self.data)
        self.whole_scene = self._scene_section(notes)
        level = source.source.level
        self.own = _inner(self.whole_scene, "levels", level) if level else self.whole_scene
        self.sections = [section for _, section in notes.sections(source)]
        self._begins_entries = not (self._states_a_grid(self.own) or any(map(self.own.get, ENTRIES)))
        if self._begins_entries:
            self.own["grid"] = grid_in_force(self.scene, grid)
        self.parts = list(notes.parts(source, self.rules, grid))
        self.part = self.parts[-1]
        self.moves_read = {("moves", index): entry for index, entry in enumerate(self.own.get("moves", ()))}
        # How many of the notes' cells make one of the board's.
        self.cell_ratio = self.part.counted_on.extent.width / self.scene.extent.width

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
            if not self._states_a_grid(section) and any(map(section.get, ENTRIES)):
                section["grid"] = self._usual_grid

    def finished(self) -> Entry:
        self.pin_grid(self.own)
        if self._begins_entries and not any(map(self.own.get, ENTRIES)):
            self.own.pop("grid", None)
        _prune(self.data, self._before)
        data: Entry = self.data
        return data

    def _scene_section(self, notes: Notes) -> Entry:
        """In a pack it has the scene's id, and so outlasts a change of name."""
        *_, (path, section) = (one for one in notes.sections(self.source) if one[0][-2:-1] != ("levels",))
        name, own_id = self.source.name, self.source.origin.id
        is_shared = self.company.has_a_namesake and own_id and own_id not in (section.get("id"), *path)
        if self.company.is_in_a_pack and (not path or is_shared):
            scenes = self.data.setdefault("scenes", {})
            is_taken = self.company.has_a_namesake or same_word(name, scenes)
            section = scenes[own_id if own_id and is_taken else name] = {}
        if self.company.is_in_a_pack and own_id and own_id not in self.data["scenes"]:
            section["id"] = own_id
        return section

    def _states_a_grid(self, section: Entry) -> bool:
        return any("grid" in one for one in (section, self.data, *[self.whole_scene] * (section is self.own)))


def grid_in_force(scene: Scene, asked: GridChoice | None) -> str:
    return asked or ("source" if scene.hexes else "square")


def forget_stale(draft: Draft) -> None:
    """Take out the entries that change nothing. Those of a whole pack or of every floor may be for another scene."""
    for key, name in reversed(draft.part.stale):
        del draft.own[str(key)][name]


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
    for key in (*ENTRIES, "defaults", "scenes", "levels"):
        if key in section and not section[key] and before.get(key) != section[key]:
            del section[key]
