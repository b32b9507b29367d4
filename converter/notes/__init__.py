"""The GM's notes file, read as edits: what a scene export does not carry, kept beside it to outlive a new export."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from converter.edits.cell_size import parse_cell_size, parse_scale, with_cell, with_grid
from converter.errors import UsageError, blame, gathering, nearest, raise_all
from converter.files.document import Document
from converter.files.syntax import KeyPath
from converter.files.typed import TypedFile, read_typed
from converter.games import rules_beside
from converter.model.cells import Box
from converter.model.notices import Notice
from converter.model.rules import RuleSet
from converter.model.scene import Scene
from converter.model.transform import normalised
from converter.model.units import Length
from converter.model.words import encodable, folded, same_word
from converter.notes.part import NotesPart
from converter.notes.terrain import note_terrain
from converter.notes.tokens import note_moves, note_tokens, spread_groups
from converter.notes.walls import note_walls
from converter.options import DEFAULT_RULES, GridChoice


class Notes(NamedTuple):
    """A notes file, as far as it has passed its schema. Applying it raises all that is wrong."""

    document: Document
    data: dict[str, Any]
    typed: TypedFile

    @classmethod
    def in_document(cls, document: Document) -> "Notes":
        with blame(document.label):
            typed = read_typed(document, "notes", "notes file") if document.text.strip() else TypedFile({})
        return cls(document, typed.data, typed)

    def sections(self, scene: Scene | None) -> Iterator[tuple[KeyPath, dict[str, Any]]]:
        """What holds for every scene, then for this one, each followed by its floor's. With no scene, all of them."""
        names, level = ((scene.name, scene.origin.id), [scene.source.get("level", "")]) if scene else (None, None)
        for path, section in (((), self.data), *_inner(self.data, "scenes", names)):
            yield path, section
            yield from (((*path, *steps), floor) for steps, floor in _inner(section, "levels", level))

    def stated(self, key: str, scene: Scene) -> dict[str, Any]:
        """A group of settings, where a later section's win."""
        return {name: value for _, section in self.sections(scene) for name, value in section.get(key, {}).items()}

    def shrunk_with(self, scene: Scene) -> "Notes":
        """For a scene whose enlargement may have been undone."""
        if "enlargement" not in scene.source:
            return self
        from converter.notes.enlarged import shrink_with_the_map

        notes = self._replace(data=deepcopy(self.data))
        shrink_with_the_map([section for _, section in notes.sections(scene)], scene)
        return notes

    def parts(self, scene: Scene, rules: RuleSet, grid: GridChoice | None, every: bool = False) -> Iterator[NotesPart]:
        """Each section applied in turn. Unless it says, its cells have the map's own size, and the `usual_grid`."""
        frames: dict[KeyPath, tuple[Length | None, GridChoice | None]] = {}
        with gathering(self.typed.faults) as faults, blame(self.document.label):
            for path, section in self.sections(None if every else scene):
                cell, stated = frames.get(path[:-2], (None, None))
                with faults.noted():
                    cell = self._length(section, "cell", path, parse_cell_size) or cell
                frames[path] = cell, (stated := section.get("grid", stated))
                part = NotesPart(
                    scene, partial(_recounted, stated or usual_grid(scene, grid), cell), rules, self.typed, path
                )
                with part.faults.noted():
                    note_tokens(part, section)
                    note_walls(part, section, note_terrain(part, section))
                    spread_groups(part, section)
                    note_moves(part, section)
                faults += part.faults
                if part.names_cells and not stated:
                    part.warnings += _grid_guessed(scene, part.counted_on, grid)
                # Walls and ground are exact as they are drawn, and there may be thousands.
                exact = normalised(replace(part.scene, walls=(), lights=(), areas=()).warned(*part.warnings))
                scene = part.scene = replace(part.scene, tokens=exact.tokens, warnings=exact.warnings)
                yield part

    def apply(self, scene: Scene, rules: RuleSet, grid: GridChoice | None) -> Scene:
        *_, last = self.shrunk_with(scene).parts(scene, rules, grid)
        scene = last.scene
        if slip := self._slip_for(scene.name):
            message = f"The notes have a part for '{slip}', which is not quite this scene's name, so it was not used."
            scene = scene.warned(Notice("notes-unmatched", message))
        file = self.document.file or Path()
        origin = replace(scene.origin, also_read=(*scene.origin.also_read, file))
        return replace(scene, source={**scene.source, "notes": encodable(file.name)}, origin=origin)

    def bearing_on(self, name: str, own_id: str) -> object:
        """All of them that can make a difference to one scene of a pack."""
        own = [part for _, part in _inner(self.data, "scenes", (name, own_id))]
        return {**self.data, "scenes": own}, self._slip_for(name), list(map(str, self.typed.faults))

    def _slip_for(self, name: str) -> str | None:
        names = self.data.get("scenes", ())
        return None if same_word(name, names) else nearest(name, names, likeness=0.9)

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
        return self._length(defaults, "scale", self._path_of_default("scale", defaults), parse_scale)

    def _path_of_default(self, key: str, defaults: Mapping[str, Any]) -> KeyPath:
        stating = (path for path, one in self.sections(None) if one.get("defaults", {}).get(key) is defaults.get(key))
        return (*next(stating, ()), "defaults")

    def _length(
        self, group: Mapping[str, Any], key: str, path: KeyPath, parse: Callable[[str], Length]
    ) -> Length | None:
        try:
            return parse(group[key]) if key in group else None
        except UsageError as error:
            raise self.typed.error(str(error).removeprefix(f"--{key} "), (*path, key)) from None


def _inner(section: Mapping[str, Any], key: str, names: Iterable[str] | None) -> list[tuple[KeyPath, dict[str, Any]]]:
    """The sections under a key that have one of these names, or all of them."""
    parts, wanted = section.get(key, {}).items(), set(map(folded, filter(None, names or ())))
    return [((key, name), part) for name, part in parts if names is None or folded(name) in wanted]


def usual_grid(scene: Scene, asked: GridChoice | None) -> GridChoice:
    """What notes that name no grid count on: the one asked for, or else squares, as their format's version 1 has it."""
    return asked or ("source" if scene.hexes and not scene.origin.square_extent else "square")


def _grid_guessed(scene: Scene, counted_on: Scene, asked: GridChoice | None) -> list[Notice]:
    """Where the map has two grids that their writer may have been looking at."""
    if counted_on.hexes == scene.hexes or asked == "square":
        return []
    cells, hexes = "hexes" if counted_on.hexes else "squares", asked or "source"
    message = f"The notes' cells were read as {cells}; a line `grid: {hexes}` or `grid: square` in them settles it."
    return [Notice("notes-grid-guessed", message)]


def _recounted(grid: GridChoice | None, cell: Length | None, scene: Scene) -> Scene:
    shaped = with_grid(scene, grid)
    return with_cell(shaped, cell) if cell else shaped


def check_notes(document: Document, rules: RuleSet) -> None:
    """Raise whatever is wrong with a notes file on any map."""
    notes = Notes.in_document(document)
    with gathering() as faults:
        for _, section in notes.sections(None):
            defaults = notes.data.get("defaults", {}) | section.get("defaults", {})
            with faults.noted():
                notes.scale_named(defaults)
            with faults.noted():
                own = notes.rules_named(defaults, {})
                rules = own if own.files else rules
        list(notes.parts(Scene("", Box(0, 0, 100, 100), {}, pixels_per_cell=100), rules, None, every=True))
