"""A notes file as it has been read: its sections, which of them hold for a scene, and its settings."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from converter.edits.cell_size import parse_scale
from converter.errors import UsageError, blame, nearest, raise_all
from converter.files.document import Document
from converter.files.syntax import PATH_ADVICE, KeyPath
from converter.files.typed import TypedFile, read_typed
from converter.games import rules_beside
from converter.model.building import floors_of
from converter.model.rules import RuleSet
from converter.model.scene import Scene
from converter.model.units import Length
from converter.model.words import folded, same_word
from converter.options import DEFAULT_RULES, GridChoice

Entry = dict[str, Any]
Item = TypeVar("Item")

ENTRIES = ("tokens", "terrain", "walls", "doors", "lights", "moves")
PLACED = (*ENTRIES, "stairs")  # all that counts in a section's cells


class Readings:
    """Kept from one version of the notes to the next, so that moving a token does not read every wall again."""

    def __init__(self) -> None:
        self.grounds: dict[tuple[KeyPath, str], Any] = {}  # terrain, walls and doors, by section and floor
        self._from_files: dict[object, tuple[object, Any]] = {}

    def kept(self, key: object, files: Iterable[Path], read: Callable[[], Item]) -> Item:
        """A joined map or its notes, which are read again only when their files change."""
        try:
            state: object = [(file, file.stat().st_mtime_ns, file.stat().st_size) for file in files]
        except OSError:
            return read()
        if self._from_files.get(key, [None])[0] != state:
            self._from_files[key] = state, read()
        item: Item = self._from_files[key][1]
        return item


class Notes(NamedTuple):
    """A notes file, as far as it has passed its schema. Applying it raises all that is wrong."""

    document: Document
    data: dict[str, Any]
    typed: TypedFile
    readings: Readings

    @classmethod
    def in_document(cls, document: Document) -> "Notes":
        with blame(document.label):
            typed = read_typed(document, "notes", "notes file") if document.text.strip() else TypedFile({})
        return cls(document, typed.data, typed, Readings())

    def sections(self, scene: Scene | None) -> Iterator[tuple[KeyPath, dict[str, Any]]]:
        """What holds for every scene, then for this one, each followed by its floors'. With no scene, all of them."""
        names, floors = ((scene.name, scene.origin.id), floor_names(scene)) if scene else (None, None)
        for path, section in (((), self.data), *_inner(self.data, "scenes", names)):
            yield path, section
            yield from (((*path, *steps), floor) for steps, floor in _inner(section, "levels", floors))

    def stated(self, key: str, scene: Scene) -> dict[str, Any]:
        """A group of settings, where a later section's win."""
        return {name: value for _, section in self.sections(scene) for name, value in section.get(key, {}).items()}

    def grid_of(self, path: KeyPath) -> GridChoice | None:
        """As a section states it, or the nearest that it lies in."""
        section, stated = self.data, self.data.get("grid")
        for group, name in zip(path[::2], path[1::2], strict=True):
            section = section[str(group)][name]
            stated = section.get("grid", stated)
        return stated

    def bearing_on(self, name: str, own_id: str) -> object:
        """All of them that can make a difference to one scene of a pack."""
        own = [part for _, part in _inner(self.data, "scenes", (name, own_id))]
        if any("floors" in section for section in (self.data, *own)):  # other scenes may be joined, with their parts
            return self.data, list(map(str, self.typed.faults))
        return {**self.data, "scenes": own}, self.near_miss(name, own_id), list(map(str, self.typed.faults))

    def near_miss(self, name: str, own_id: str) -> str | None:
        """The name of a section that may be meant for a scene that has none. One with an `id` must match exactly."""
        if _inner(self.data, "scenes", (name, own_id)):
            return None
        parts = self.data.get("scenes", {})
        return same_word(name, parts) or nearest(name, (key for key in parts if "id" not in parts[key]), likeness=0.9)

    def rules_named(self, defaults: Mapping[str, Any], options: Mapping[str, Any]) -> RuleSet:
        """The game that some `defaults` name, with their options and then these."""
        with blame(self.document.label):
            path = *self._path_of_default("rules", defaults), "rules"
            rules = rules_beside(
                defaults.get("rules", DEFAULT_RULES), self.document, partial(self.typed.error, path=path)
            )
        faults = []
        for key, value in defaults.get("options", {}).items():
            try:
                rules = rules.with_options({key: value})
            except UsageError as error:
                faults.append(
                    self.typed.error(str(error), (*self._path_of_default("options", defaults), "options", key))
                )
        raise_all(faults)
        return rules.with_options(options)

    def scale_named(self, defaults: Mapping[str, Any]) -> Length | None:
        return self.length(defaults, "scale", self._path_of_default("scale", defaults), parse_scale)

    def _path_of_default(self, key: str, defaults: Mapping[str, Any]) -> KeyPath:
        stating = (path for path, one in self.sections(None) if one.get("defaults", {}).get(key) is defaults.get(key))
        return (*next(stating, ()), "defaults")

    def length(
        self, group: Mapping[str, Any], key: str, path: KeyPath, parse: Callable[[str], Length]
    ) -> Length | None:
        try:
            return parse(group[key]) if key in group else None
        except UsageError as error:
            raise self.typed.error(str(error).removeprefix(f"--{key} "), (*path, key)) from None


def enforce_backslashes_kept(written: str, typed: TypedFile, path: KeyPath) -> None:
    r"""For a file's path. In double quotes, the \n of maps\new is a line break."""
    if re.search(r"[\0-\x1f]", written):
        raise typed.error(f"has a \\ that was not read as one; {PATH_ADVICE}", path)


def floor_names(scene: Scene) -> list[str]:
    return [floor.floor for floor in floors_of(scene)]


def _inner(section: Mapping[str, Any], key: str, names: Iterable[str] | None) -> list[tuple[KeyPath, dict[str, Any]]]:
    """The sections under a key that have one of these names or ids, or all of them. An `id` overrules a name."""
    parts, wanted = section.get(key, {}).items(), set(map(folded, filter(None, names or ())))
    return [((key, name), part) for name, part in parts if names is None or folded(part.get("id", name)) in wanted]
