"""A scene's notes while one action changes them."""

from copy import deepcopy
from typing import Any

from converter.engine.battle import Battle
from converter.model.cells import Point
from converter.model.scene import Scene
from converter.model.transform import DIGITS, same_place
from converter.model.words import plain, same_word
from converter.notes import Notes, usual_grid
from converter.options import GridChoice

Entry = dict[str, Any]

ENTRIES = ("tokens", "terrain", "walls", "doors", "moves")


class Draft:
    """Changes go into `own`, the last section that applies, so that no other can overrule them."""

    def __init__(
        self, notes: Notes, source: Scene, battle: Battle, grid: GridChoice | None, section_names: tuple[str, ...]
    ) -> None:
        self.battle, self.scene, self.rules, self.source = battle, battle.scene, battle.rules, source
        self.names_to_choose: set[str] = set()
        self._before, self.data = notes.data, deepcopy(notes.shrunk_with(self.source).data)
        notes = notes._replace(data=self.data)
        *_, (path, self.whole_scene) = (one for one in notes.sections(source) if one[0][-2:-1] != ("levels",))
        if section_names and not (path and same_word(str(path[1]), section_names)):
            self.whole_scene = _last_inner(self.data, "scenes", section_names[0])
        level = source.source.get("level")
        self.own = _last_inner(self.whole_scene, "levels", level) if level else self.whole_scene
        self.sections = [section for _, section in notes.sections(source)]
        self._usual_grid = usual_grid(self.source, grid)
        self._begins_entries = not (self._states_a_grid(self.own) or any(map(self.own.get, ENTRIES)))
        if self._begins_entries:
            self.own["grid"] = grid_in_force(self.scene, grid)
        *_, self.part = notes.parts(self.source, self.rules, grid)
        # How many of the notes' cells make one of the board's.
        self.cell_ratio = self.part.counted_on.extent.width / self.scene.extent.width

    def point(self, at: Point) -> list[float]:
        """A point of the board, as the notes count."""
        return [plain(value, DIGITS) for value in same_place(at, self.scene, self.part.counted_on)]

    def exact_point(self, at: Point) -> list[float]:
        """For a `place`, where two whole numbers would name a cell."""
        x, y = self.point(at)
        return [x + 1e-7 if isinstance(x, int) and isinstance(y, int) else x, y]

    def pin_grid(self, *sections: Entry) -> None:
        """Say what the cells are counted in, so that another grid for the board moves nothing."""
        for section in sections:
            if not self._states_a_grid(section) and any(map(section.get, ENTRIES)):
                section["grid"] = self._usual_grid

    def finished(self) -> Entry:
        self.pin_grid(self.own)
        if self._begins_entries and not any(map(self.own.get, ENTRIES)):
            del self.own["grid"]
        _prune(self.data, self._before)
        return self.data

    def _states_a_grid(self, section: Entry) -> bool:
        return any("grid" in one for one in (section, self.data, *[self.whole_scene] * (section is self.own)))


def grid_in_force(scene: Scene, asked: GridChoice | None) -> str:
    return asked or ("source" if scene.hexes else "square")


def _last_inner(section: Entry, group: str, name: str) -> Entry:
    inner = section.setdefault(group, {})
    name = same_word(name, reversed(inner)) or name
    found: Entry = inner.pop(name, {}) if group == "scenes" else inner.get(name, {})
    inner[name] = found
    return found


def _prune(section: Entry, before: Entry) -> None:
    """Take out the groups that have been left empty."""
    for group in ("scenes", "levels"):
        for name, inner in list(section.get(group, {}).items()):
            _prune(inner, before.get(group, {}).get(name, {}))
            if not inner and before.get(group, {}).get(name) != inner:
                del section[group][name]
    for key in (*ENTRIES, "defaults", "scenes", "levels"):
        if key in section and not section[key] and before.get(key) != section[key]:
            del section[key]
