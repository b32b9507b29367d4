"""The GM's notes file: what a scene export does not carry, kept beside it so that it outlives a new export."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from converter.edits.cell_size import parse_cell_size, with_cell
from converter.edits.notes.doors import with_noted_doors
from converter.edits.notes.ground import with_noted_terrain
from converter.edits.notes.moves import with_noted_moves
from converter.edits.notes.sheet import Sheet
from converter.edits.notes.tokens import with_noted_tokens
from converter.errors import InputError, UsageError, blame
from converter.files.document import Document
from converter.files.syntax import KeyPath
from converter.files.typed import folded, read_typed
from converter.model.scene import Scene, Token
from converter.model.transform import settled
from converter.model.units import Length

SUFFIXES = (".notes.yaml", ".notes.yml", ".notes.json", ".notes.toml")


def notes_beside(source: Path) -> Path | None:
    """`NAME.notes.yaml` beside a source, in any letter case and any of our syntaxes."""
    wanted = [(name + suffix).casefold() for name in (source.stem, source.name) for suffix in SUFFIXES]
    try:
        found = {
            path.name.casefold(): path for path in sorted(source.parent.iterdir()) if ".notes." in path.name.lower()
        }
    except OSError:
        return None
    return next((found[name] for name in wanted if name in found), None)


def read_notes(document: Document) -> dict[str, Any]:
    """A notes file that has passed its schema."""
    with blame(document.label):
        notes = read_typed(document, "notes", "notes file")
        for path, section in _sections(notes, None):
            _cell_size(section, path)
        return notes


def noted_tokens(notes: Mapping[str, Any]) -> Iterator[Token]:
    """Each token's name and stats, on no map, so that the stats can be checked alone."""
    for _, section in _sections(notes, None):
        for name, entry in section.get("tokens", {}).items():
            yield Token(name, name, (0, 0), stats=entry.get("stats", {}))


def with_notes(scene: Scene, file: Path) -> Scene:
    """Apply a notes file. Its cells are the map's own, or those of the grid that its `cell` key names."""
    document = Document.at(file)
    notes = read_notes(document)
    with blame(document.label):
        for path, section in _sections(notes, scene.name):
            wanted = _cell_size(section, path) or _cell_size(notes, ())
            sheet = Sheet(scene, with_cell(scene, wanted) if wanted else scene, document.text, path)
            for apply in (with_noted_tokens, with_noted_terrain, with_noted_doors, with_noted_moves):
                scene = apply(scene, section, sheet)
            scene = replace(scene, warnings=(*scene.warnings, *sheet.warnings))
        origin = replace(scene.origin, also_read=(*scene.origin.also_read, file))
        return settled(replace(scene, source={**scene.source, "notes": file.name}, origin=origin))


def _sections(notes: Mapping[str, Any], scene_name: str | None) -> Iterator[tuple[KeyPath, Mapping[str, Any]]]:
    """What holds for every scene, then what holds for the one named; with no name, for each."""
    yield (), notes
    for name, section in notes.get("scenes", {}).items():
        if scene_name is None or folded(name) == folded(scene_name):
            yield ("scenes", name), section


def _cell_size(section: Mapping[str, Any], path: KeyPath) -> Length | None:
    try:
        return parse_cell_size(section["cell"]) if "cell" in section else None
    except UsageError as error:
        raise InputError(str(error).removeprefix("--cell "), ".".join(map(str, (*path, "cell")))) from None
