"""The GM's notes file: what a scene export does not carry, kept beside it to outlive a new export.

Each kind of entry has a file, which both applies such entries to a `NotesPart` and writes them into a `Draft`.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from converter.edits.cell_size import parse_cell_size, parse_scale
from converter.errors import UsageError, blame, gathering, nearest, raise_all
from converter.files.document import Document
from converter.files.syntax import KeyPath
from converter.files.typed import TypedFile, read_typed
from converter.games import rules_beside
from converter.model.cells import Box
from converter.model.lighting import Lighting
from converter.model.notices import Notice
from converter.model.origin import Source
from converter.model.rules import RuleSet
from converter.model.scene import Area, Scene
from converter.model.transform import normalised
from converter.model.units import Length
from converter.model.words import encodable, folded, same_word
from converter.notes.lights import note_lights
from converter.notes.moves import note_moves
from converter.notes.part import Counting, NotesPart, NumberedWalls
from converter.notes.terrain import note_terrain
from converter.notes.tokens import note_tokens, spread_groups
from converter.notes.walls import note_walls
from converter.options import DEFAULT_RULES, GridChoice

ENTRIES = ("tokens", "terrain", "walls", "doors", "lights", "moves")


class _Ground(NamedTuple):
    """What one section's terrain, walls and doors came to."""

    rests_on: object
    areas: tuple[Area, ...]
    walls: NumberedWalls
    warnings: list[Notice]
    stale: list[KeyPath]
    names_cells: bool


class Readings(dict[KeyPath, _Ground]):
    """Kept from one version of the notes to the next, so that moving a token does not read every wall again."""

    def note_ground(self, part: NotesPart, section: Mapping[str, Any]) -> None:
        scene, entries = part.scene, [section.get(key) for key in ("terrain", "walls", "doors")]
        bare = replace(scene, tokens=(), moves=(), lights=(), lighting=Lighting(), warnings=())
        rests_on = entries, part.counting, bare, part.walls.first
        if not (ground := self.get(part.path)) or ground.rests_on != rests_on:
            alone = NotesPart(scene, part.counting, part.rules, part.typed, part.path, part)
            alone.faults = part.faults
            note_walls(alone, section, note_terrain(alone, section))
            found = alone.scene.areas, alone.walls, alone.warnings, alone.stale, alone.names_cells
            rests_on = json.loads(json.dumps(entries)), *rests_on[1:]  # a draft is about to change them
            self[part.path] = ground = _Ground(None if part.faults else rests_on, *found)
        part.scene = replace(scene, areas=ground.areas, walls=tuple(ground.walls.now.values()))
        part.walls, part.names_cells = ground.walls, part.names_cells or ground.names_cells
        part.warnings += ground.warnings
        part.stale += ground.stale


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
        """What holds for every scene, then for this one, each followed by its floor's. With no scene, all of them."""
        names, level = ((scene.name, scene.origin.id), [scene.source.level or ""]) if scene else (None, None)
        for path, section in (((), self.data), *_inner(self.data, "scenes", names)):
            yield path, section
            yield from (((*path, *steps), floor) for steps, floor in _inner(section, "levels", level))

    def stated(self, key: str, scene: Scene) -> dict[str, Any]:
        """A group of settings, where a later section's win."""
        return {name: value for _, section in self.sections(scene) for name, value in section.get(key, {}).items()}

    def shrunk_with(self, scene: Scene) -> "Notes":
        """For a scene whose enlargement may have been undone."""
        if not scene.source.enlargement:
            return self
        from converter.notes.enlarged import shrink_with_the_map

        notes = self._replace(data=deepcopy(self.data))
        shrink_with_the_map([section for _, section in notes.sections(scene)], scene)
        return notes

    def parts(self, scene: Scene, rules: RuleSet, grid: GridChoice | None, every: bool = False) -> Iterator[NotesPart]:
        """Each section applied in turn. Unless it says, its cells have the map's own size, and the `usual_grid`."""
        frames: dict[KeyPath, tuple[Length | None, GridChoice | None]] = {}
        part, own_lighting = None, scene.lighting
        with gathering(self.typed.faults) as faults, blame(self.document.label):
            for path, section in self.sections(None if every else scene):
                cell, stated = frames.get(path[:-2], (None, None))
                with faults.noted():
                    cell = self._length(section, "cell", path, parse_cell_size) or cell
                frames[path] = cell, (stated := section.get("grid", stated))
                if ambient := section.get("ambient"):
                    scene = replace(
                        scene, lighting=own_lighting if ambient == "source" else own_lighting.turned(ambient)
                    )
                part = NotesPart(
                    scene, Counting(stated or usual_grid(scene, grid), cell), rules, self.typed, path, part
                )
                with part.faults.noted():
                    note_tokens(part, section)
                    self.readings.note_ground(part, section)
                    spread_groups(part, section)
                    note_lights(part, section)
                    note_moves(part, section)
                faults += part.faults
                if part.names_cells and not stated:
                    part.warnings += _grid_guessed(scene, part.counted_on, grid)
                # Walls, ground and lights are exact as they are drawn, and there may be thousands.
                exact = normalised(part.without_the_map().warned(*part.warnings))
                scene = part.scene = replace(part.scene, tokens=exact.tokens, warnings=exact.warnings)
                yield part

    def apply(self, scene: Scene, rules: RuleSet, grid: GridChoice | None) -> Scene:
        *_, last = self.shrunk_with(scene).parts(scene, rules, grid)
        scene = last.scene.warned(*(Notice("notes-unmatched", words) for words in self._unused_parts(scene)))
        file = self.document.file or Path()
        origin = replace(scene.origin, also_read=(*scene.origin.also_read, file))
        return replace(scene, source=replace(scene.source, notes=encodable(file.name)), origin=origin)

    def hide_in(self, scene: Scene, rules: RuleSet, grid: GridChoice | None) -> Scene:
        """Only what they keep from the players: tokens that are hidden or gone, hidden names, and secret doors."""
        *_, last = self.parts(scene, rules, grid)
        shown = {token.id: token for token in last.scene.tokens if not token.is_kept_from_players}
        tokens = (
            token._replace(name_hidden=token.name_hidden or shown[token.id].name_hidden)
            if token.id in shown
            else token._replace(hidden=True)
            for token in scene.tokens
        )
        secret = {number for number, wall in last.walls.now.items() if wall.kind == "secret-door"}
        walls = (
            wall._replace(kind="secret-door") if index in secret else wall for index, wall in enumerate(scene.walls)
        )
        return replace(scene, tokens=tuple(tokens), walls=tuple(walls))

    def _unused_parts(self, scene: Scene) -> Iterator[str]:
        if slip := self._slip_for(scene.name, scene.origin.id):
            why = (
                "was written for another scene of that name"
                if same_word(slip, [scene.name])
                else "is not quite this scene's name"
            )
            yield f"The notes have a part for '{slip}', which {why}, so it was not used."
        floors = (*scene.origin.floors.names, scene.source.level)
        named = (name for _, section in self.sections(scene) for name in section.get("levels", ()))
        gone = (name for name in named if not same_word(name, floors))
        yield from (f"The notes have a part for the floor '{name}', which this map lacks." for name in gone)

    def bearing_on(self, name: str, own_id: str) -> object:
        """All of them that can make a difference to one scene of a pack."""
        own = [part for _, part in _inner(self.data, "scenes", (name, own_id))]
        return {**self.data, "scenes": own}, self._slip_for(name, own_id), list(map(str, self.typed.faults))

    def _slip_for(self, name: str, own_id: str) -> str | None:
        """A part that has another scene's id is a slip only if it has this very name."""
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
    """The sections under a key that have one of these names or ids, or all of them. An `id` overrules a name."""
    parts, wanted = section.get(key, {}).items(), set(map(folded, filter(None, names or ())))
    return [((key, name), part) for name, part in parts if names is None or folded(part.get("id", name)) in wanted]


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
        list(notes.parts(Scene("", Box(0, 0, 100, 100), Source("notes"), pixels_per_cell=100), rules, None, every=True))
