"""Applying the notes to a building: each section in turn, to each floor that it speaks of."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from converter.edits.cell_size import parse_cell_size
from converter.errors import Faults, blame, gathering
from converter.files.document import Document
from converter.files.syntax import KeyPath
from converter.model.building import each_floor
from converter.model.cells import Box
from converter.model.lighting import Lighting
from converter.model.notices import Notice
from converter.model.origin import Source
from converter.model.rules import RuleSet
from converter.model.scene import Area, Scene
from converter.model.transform import normalised
from converter.model.units import Length
from converter.model.words import encodable, same_word
from converter.notes.building import GROUND, NotedBuilding
from converter.notes.document import Notes, floor_names
from converter.notes.draft import Draft, Siblings
from converter.notes.enlarged import shrunk_with
from converter.notes.joining import floor_entries
from converter.notes.lights import note_lights
from converter.notes.moves import note_moves
from converter.notes.part import Counting, NotesPart, NumberedWalls, Section, usual_grid
from converter.notes.stairs import note_stairs
from converter.notes.terrain import note_terrain
from converter.notes.tokens import note_tokens, spread_groups
from converter.notes.walls import note_walls
from converter.options import GridChoice

if TYPE_CHECKING:
    from converter.engine.battle import Battle


class _GroundRead(NamedTuple):
    """What one section's terrain, walls and doors came to."""

    rests_on: object
    areas: tuple[Area, ...]
    walls: NumberedWalls
    warnings: list[Notice]
    stale: list[KeyPath]
    names_cells: bool


def with_notes(scene: Scene, notes: Notes, rules: RuleSet, grid: GridChoice | None) -> Scene:
    building = NotedBuilding(scene)
    _apply_sections(shrunk_with(notes, scene), building, rules, grid)
    file = notes.document.file or Path()

    def signed(floor: Scene) -> Scene:
        origin = replace(floor.origin, also_read=(*floor.origin.also_read, file))
        return replace(floor, source=replace(floor.source, notes=encodable(file.name)), origin=origin)

    unused = (Notice("notes-unmatched", words) for words in _unused_parts(notes, scene))
    return each_floor(building.as_noted(), signed).warned(*unused)


def with_secrets_of(scene: Scene, notes: Notes, rules: RuleSet, grid: GridChoice | None) -> Scene:
    """Only what they keep from the players: tokens that are hidden or gone, names, secret doors and stairs."""
    building = NotedBuilding(scene)
    last = {part.scene.floor: part for part in _apply_sections(notes, building, rules, grid)}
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


def new_draft(
    notes: Notes, ready: Callable[[Notes], Scene], battle: "Battle", grid: GridChoice | None, siblings: Siblings
) -> Draft:
    """`ready` gives the building ready for some notes. `battle` is what these make of one floor, on this `grid`."""
    return Draft(notes, ready, battle, grid, siblings, partial(_apply_sections, rules=battle.rules, grid=grid))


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
        _apply_sections(notes, NotedBuilding(scene, takes_any_name=True), rules, None, every=True)


def _apply_sections(
    notes: Notes, building: NotedBuilding, rules: RuleSet, grid: GridChoice | None, every: bool = False
) -> list[NotesPart]:
    """Changes the `building`. With `every`, the sections for other scenes are applied too."""
    parts: list[NotesPart] = []
    last: dict[str, NotesPart] = {}
    with gathering(notes.typed.faults) as faults, blame(notes.document.label):
        for section, floor, share in _steps(_counted_sections(notes, building, grid, every, faults), building):
            scene = replace(building.floors[floor], tokens=building.tokens, moves=building.moves)
            part = last[floor] = NotesPart(scene, section, rules, notes.typed, building, last.get(floor))
            with part.faults.noted():
                _note(notes, part, share)
            faults += part.faults
            if part.names_cells and not notes.grid_of(section.path):
                part.warnings += _grid_guessed(scene, part.counted_on, grid)
            part.scene = building.floors[floor] = _made_exact(part)
            building.tokens, building.moves = part.scene.tokens, part.scene.moves
            parts.append(part)
    return parts


def _counted_sections(
    notes: Notes, building: NotedBuilding, grid: GridChoice | None, every: bool, faults: Faults
) -> Iterator[Section]:
    """Unless one says, its cells have the map's own size, and the `usual_grid`."""
    cells: dict[KeyPath, Length | None] = {}
    opening = building.source[building.opening]
    for path, data in notes.sections(None if every else building.as_read):
        cells[path] = cells.get(path[:-2])
        with faults.noted():
            cells[path] = notes.length(data, "cell", path, parse_cell_size) or cells[path]
        home = building.floor_named(str(path[-1])) if path[-2:-1] == ("levels",) else None
        counting = Counting(notes.grid_of(path) or usual_grid(opening, grid), cells[path])
        yield Section(path, data, counting, home or building.opening)


def _note(notes: Notes, part: NotesPart, share: Mapping[str, Any]) -> None:
    """`share` is what the section has for this floor. What can reach any floor is noted on its home."""
    section, floor = part.section, part.scene.floor
    of_any_floor = section.data if floor == section.home else {}
    if (floor == section.home or section.is_shared) and (ambient := section.data.get("ambient")):
        own = part.building.source[floor].lighting
        part.scene = replace(part.scene, lighting=own if ambient == "source" else own.turned(ambient))
    note_tokens(part, of_any_floor)
    _note_ground(part, share, notes.readings.grounds)
    spread_groups(part, of_any_floor)
    note_lights(part, share)
    note_moves(part, of_any_floor)
    note_stairs(part, of_any_floor)
    for path, name in share.get("lost", ()):
        part.pass_over(path, f"A note changed nothing, since {part.missing_floor_words(name)}.")


def _note_ground(part: NotesPart, section: Mapping[str, Any], kept: dict[tuple[KeyPath, str], _GroundRead]) -> None:
    scene, entries = part.scene, [section.get(key) for key in ("terrain", "walls", "doors")]
    bare = replace(scene, tokens=(), moves=(), lights=(), lighting=Lighting(), warnings=())
    rests_on = entries, part.counting, bare, part.walls.first
    key = part.path, scene.floor
    if not (ground := kept.get(key)) or ground.rests_on != rests_on:
        alone = NotesPart(scene, part.section, part.rules, part.typed, part.building, part)
        alone.faults = part.faults
        note_walls(alone, section, note_terrain(alone, section))
        rests_on = json.loads(json.dumps(entries)), *rests_on[1:]  # a copy, since a draft is about to change them
        found = alone.scene.areas, alone.walls, alone.warnings, alone.stale, alone.names_cells
        kept[key] = ground = _GroundRead(None if part.faults else rests_on, *found)
    part.scene = replace(scene, areas=ground.areas, walls=tuple(ground.walls.now.values()))
    part.walls, part.names_cells = ground.walls, part.names_cells or ground.names_cells
    part.warnings += ground.warnings
    part.stale += ground.stale


def _unused_parts(notes: Notes, scene: Scene) -> Iterator[str]:
    if meant := notes.near_miss(scene.name, scene.origin.id):
        why = (
            "was written for another scene of that name"
            if same_word(meant, [scene.name])
            else "is not quite this scene's name"
        )
        yield f"The notes have a part for '{meant}', which {why}, so it was not used."
    if scene.origin.floor_asked and scene.floor:  # the others were not read
        return
    floors = floor_names(scene)
    named = (name for _, section in notes.sections(scene) for name in section.get("levels", ()))
    gone = (name for name in named if not same_word(name, floors))
    yield from (f"The notes have a part for the floor '{name}', which this map lacks." for name in gone)


def _made_exact(part: NotesPart) -> Scene:
    """Its tokens and warnings. Walls, ground and lights are exact as they are drawn, and there may be thousands."""
    reached, tokens = {one for ids in part.tokens_reached.values() for one in ids}, part.scene.tokens
    changed = replace(part.without_the_map(), tokens=tuple(token for token in tokens if token.id in reached), moves=())
    exact = normalised(changed.warned(*part.warnings))
    by_id = {token.id: token for token in (*tokens, *exact.tokens)}
    return replace(part.scene, tokens=tuple(by_id.values()), warnings=exact.warnings)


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
                if name not in building.floors
                for key in GROUND
                for index, entry in enumerate(shares[name].get(key, ()))
                if entry
            ]
            at_home.append((section, section.home, shares.get(section.home, {}) | {"lost": lost}))
        yield from at_home


def _grid_guessed(scene: Scene, counted_on: Scene, asked: GridChoice | None) -> list[Notice]:
    """Where the map has two grids that their writer may have been looking at."""
    if counted_on.hexes == scene.hexes or asked == "square":
        return []
    cells, hexes = "hexes" if counted_on.hexes else "squares", asked or "source"
    message = f"The notes' cells were read as {cells}; a line `grid: {hexes}` or `grid: square` in them settles it."
    return [Notice("notes-grid-guessed", message)]
