"""The GM's notes file: what a scene export does not carry, kept beside it to outlive a new export.

Each kind of entry has a file, which both applies such entries to a `NotesPart` and writes them into a `Draft`.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from converter.edits.cell_size import parse_cell_size, parse_scale
from converter.errors import Faults, UsageError, blame, gathering, nearest, raise_all
from converter.files.document import Document
from converter.files.syntax import KeyPath
from converter.files.typed import TypedFile, read_typed
from converter.games import rules_beside
from converter.model.building import each_floor, floors_of
from converter.model.cells import Box
from converter.model.lighting import Lighting
from converter.model.notices import Notice
from converter.model.origin import Source
from converter.model.rules import RuleSet
from converter.model.scene import Area, Scene
from converter.model.transform import normalised
from converter.model.units import Length
from converter.model.words import encodable, folded, same_word
from converter.notes.building import GROUND, NotedBuilding
from converter.notes.joining import FloorEntry, floor_entries
from converter.notes.lights import note_lights
from converter.notes.moves import note_moves
from converter.notes.part import Counting, Item, NotesPart, NumberedWalls, Section
from converter.notes.stairs import note_stairs
from converter.notes.terrain import note_terrain
from converter.notes.tokens import note_tokens, spread_groups
from converter.notes.walls import note_walls
from converter.options import DEFAULT_RULES, GridChoice

ENTRIES = ("tokens", "terrain", "walls", "doors", "lights", "moves")
PLACED = (*ENTRIES, "stairs")  # all that counts in a section's cells


class _Ground(NamedTuple):
    """What one section's terrain, walls and doors came to."""

    rests_on: object
    areas: tuple[Area, ...]
    walls: NumberedWalls
    warnings: list[Notice]
    stale: list[KeyPath]
    names_cells: bool


class Readings:
    """Kept from one version of the notes to the next, so that moving a token does not read every wall again."""

    def __init__(self) -> None:
        self._grounds: dict[tuple[KeyPath, str], _Ground] = {}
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

    def note_ground(self, part: NotesPart, section: Mapping[str, Any]) -> None:
        scene, entries = part.scene, [section.get(key) for key in ("terrain", "walls", "doors")]
        bare = replace(scene, tokens=(), moves=(), lights=(), lighting=Lighting(), warnings=())
        rests_on = entries, part.counting, bare, part.walls.first
        if not (ground := self._grounds.get(key := (part.path, scene.floor))) or ground.rests_on != rests_on:
            alone = NotesPart(scene, part.section, part.rules, part.typed, part.building, part)
            alone.faults = part.faults
            note_walls(alone, section, note_terrain(alone, section))
            found = alone.scene.areas, alone.walls, alone.warnings, alone.stale, alone.names_cells
            rests_on = json.loads(json.dumps(entries)), *rests_on[1:]  # a draft is about to change them
            self._grounds[key] = ground = _Ground(None if part.faults else rests_on, *found)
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
        """What holds for every scene, then for this one, each followed by its floors'. With no scene, all of them."""
        names, floors = ((scene.name, scene.origin.id), _floor_names(scene)) if scene else (None, None)
        for path, section in (((), self.data), *_inner(self.data, "scenes", names)):
            yield path, section
            yield from (((*path, *steps), floor) for steps, floor in _inner(section, "levels", floors))

    def stated(self, key: str, scene: Scene) -> dict[str, Any]:
        """A group of settings, where a later section's win."""
        return {name: value for _, section in self.sections(scene) for name, value in section.get(key, {}).items()}

    def floors(self, scene: Scene) -> list[FloorEntry]:
        """Those that make a building of it. A scene's own list takes the place of a whole pack's."""
        stating = [(path, section) for path, section in self.sections(scene) if section.get("floors")]
        return floor_entries(self.typed, *stating[-1], scene) if stating else []

    def shrunk_with(self, scene: Scene) -> "Notes":
        """For a scene whose enlargement may have been undone."""
        if not scene.source.enlargement:
            return self
        from converter.notes.enlarged import shrink_with_the_map

        notes = self._replace(data=deepcopy(self.data))
        shrink_with_the_map([section for _, section in notes.sections(scene)], scene)
        return notes

    def parts(
        self, building: NotedBuilding, rules: RuleSet, grid: GridChoice | None, every: bool = False
    ) -> list[NotesPart]:
        """Each section applied in turn to each floor that it speaks of."""
        parts: list[NotesPart] = []
        last: dict[str, NotesPart] = {}
        with gathering(self.typed.faults) as faults, blame(self.document.label):
            for section, floor, share in _steps(self._counted_sections(building, grid, every, faults), building):
                scene = replace(building.floors[floor], tokens=building.tokens, moves=building.moves)
                part = last[floor] = NotesPart(scene, section, rules, self.typed, building, last.get(floor))
                with part.faults.noted():
                    self._note(part, share)
                faults += part.faults
                if part.names_cells and not self._grid_of(section.path):
                    part.warnings += _grid_guessed(scene, part.counted_on, grid)
                part.scene = building.floors[floor] = _made_exact(part)
                building.tokens, building.moves = part.scene.tokens, part.scene.moves
                parts.append(part)
        return parts

    def _counted_sections(
        self, building: NotedBuilding, grid: GridChoice | None, every: bool, faults: Faults
    ) -> Iterator[Section]:
        """Unless one says, its cells have the map's own size, and the `usual_grid`."""
        cells: dict[KeyPath, Length | None] = {}
        opening = building.source[building.opening]
        for path, data in self.sections(None if every else building.as_read):
            cells[path] = cells.get(path[:-2])
            with faults.noted():
                cells[path] = self._length(data, "cell", path, parse_cell_size) or cells[path]
            home = building.floor_named(str(path[-1])) if path[-2:-1] == ("levels",) else None
            counting = Counting(self._grid_of(path) or usual_grid(opening, grid), cells[path])
            yield Section(path, data, counting, home or building.opening)

    def _grid_of(self, path: KeyPath) -> GridChoice | None:
        """As a section states it, or the nearest that it lies in."""
        section, stated = self.data, self.data.get("grid")
        for group, name in zip(path[::2], path[1::2], strict=True):
            section = section[str(group)][name]
            stated = section.get("grid", stated)
        return stated

    def _note(self, part: NotesPart, share: Mapping[str, Any]) -> None:
        """`share` is what the section has for this floor. What can reach any floor is noted on its home."""
        section, floor = part.section, part.scene.floor
        of_any_floor = section.data if floor == section.home else {}
        if (floor == section.home or section.is_shared) and (ambient := section.data.get("ambient")):
            own = part.building.source[floor].lighting
            part.scene = replace(part.scene, lighting=own if ambient == "source" else own.turned(ambient))
        note_tokens(part, of_any_floor)
        self.readings.note_ground(part, share)
        spread_groups(part, of_any_floor)
        note_lights(part, share)
        note_moves(part, of_any_floor)
        note_stairs(part, of_any_floor)
        for path, name in share.get("lost", ()):
            part.pass_over(path, f"A note changed nothing, since {part.lacks_floor(name)}.")

    def apply(self, scene: Scene, rules: RuleSet, grid: GridChoice | None) -> Scene:
        self.shrunk_with(scene).parts(building := NotedBuilding(scene), rules, grid)
        file = self.document.file or Path()

        def signed(floor: Scene) -> Scene:
            origin = replace(floor.origin, also_read=(*floor.origin.also_read, file))
            return replace(floor, source=replace(floor.source, notes=encodable(file.name)), origin=origin)

        unused = (Notice("notes-unmatched", words) for words in self._unused_parts(scene))
        return each_floor(building.as_noted(), signed).warned(*unused)

    def hide_in(self, scene: Scene, rules: RuleSet, grid: GridChoice | None) -> Scene:
        """Only what they keep from the players: tokens that are hidden or gone, names, secret doors and stairs."""
        building = NotedBuilding(scene)
        last = {part.scene.floor: part for part in self.parts(building, rules, grid)}
        shown = {token.id: token for token in building.tokens if not token.is_kept_from_players}
        known = {landing.id for landing in building.landings.values() if not landing.secret}

        def hidden(floor: Scene) -> Scene:
            tokens = (
                token._replace(name_hidden=token.name_hidden or shown[token.id].name_hidden)
                if token.id in shown
                else token._replace(hidden=True)
                for token in floor.tokens
            )
            noted = last[floor.floor].walls.now if floor.floor in last else {}
            secret = {number for number, wall in noted.items() if wall.kind == "secret-door"}
            walls = (
                wall._replace(kind="secret-door") if index in secret else wall for index, wall in enumerate(floor.walls)
            )
            landings = (one._replace(secret=one.secret or one.id not in known) for one in floor.landings)
            return replace(floor, tokens=tuple(tokens), walls=tuple(walls), landings=tuple(landings))

        return each_floor(scene, hidden)

    def _unused_parts(self, scene: Scene) -> Iterator[str]:
        if slip := self._slip_for(scene.name, scene.origin.id):
            why = (
                "was written for another scene of that name"
                if same_word(slip, [scene.name])
                else "is not quite this scene's name"
            )
            yield f"The notes have a part for '{slip}', which {why}, so it was not used."
        if scene.origin.floor_asked and scene.floor:  # the others were not read
            return
        floors = _floor_names(scene)
        named = (name for _, section in self.sections(scene) for name in section.get("levels", ()))
        gone = (name for name in named if not same_word(name, floors))
        yield from (f"The notes have a part for the floor '{name}', which this map lacks." for name in gone)

    def bearing_on(self, name: str, own_id: str) -> object:
        """All of them that can make a difference to one scene of a pack."""
        own = [part for _, part in _inner(self.data, "scenes", (name, own_id))]
        if any("floors" in section for section in (self.data, *own)):  # other scenes may be joined, with their parts
            return self.data, list(map(str, self.typed.faults))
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


def _made_exact(part: NotesPart) -> Scene:
    """Its tokens and warnings. Walls, ground and lights are exact as they are drawn, and there may be thousands."""
    reached, tokens = {one for ids in part.tokens_reached.values() for one in ids}, part.scene.tokens
    changed = replace(part.without_the_map(), tokens=tuple(token for token in tokens if token.id in reached), moves=())
    exact = normalised(changed.warned(*part.warnings))
    by_id = {token.id: token for token in (*tokens, *exact.tokens)}
    return replace(part.scene, tokens=tuple(by_id.values()), warnings=exact.warnings)


def _floor_names(scene: Scene) -> list[str]:
    return [floor.floor for floor in floors_of(scene)]


def _steps(sections: Iterable[Section], building: NotedBuilding) -> Iterator[tuple[Section, str, dict[str, Any]]]:
    """Each section with each floor that it speaks of, and that floor's share of it.

    Of the parts under one `levels`, a floor's own comes last, so that no other overrules it.
    """
    for _, side_by_side in groupby(sections, lambda section: section.path[: None if section.is_shared else -1]):
        building.listed_under = dict(building.floor_of)
        at_home = []
        for section in side_by_side:
            shares = building.ground_by_floor(section.data, section.home, section.is_shared)
            lights_all = section.is_shared and "ambient" in section.data
            for floor in building.floors:
                if floor != section.home and (floor in shares or lights_all):
                    yield section, floor, shares.get(floor, {})
            lost = [
                ((key, index), name)
                for name in shares
                for key in GROUND * (name not in building.floors)
                for index, entry in enumerate(shares[name].get(key, ()))
                if entry
            ]
            at_home.append((section, section.home, shares.get(section.home, {}) | {"lost": lost}))
        yield from at_home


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
        scene = Scene("", Box(0, 0, 100, 100), Source("notes"), pixels_per_cell=100)
        for path, section in notes.sections(None):
            with faults.noted():
                floor_entries(notes.typed, path, section, scene)
        notes.parts(NotedBuilding(scene, takes_any_name=True), rules, None, every=True)
