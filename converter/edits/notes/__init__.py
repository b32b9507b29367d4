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
from converter.errors import InputError, UsageError, blame, nearest
from converter.files.document import Document
from converter.files.syntax import KeyPath
from converter.files.text import encodable
from converter.files.typed import read_typed
from converter.model.notices import Notice
from converter.model.scene import Box, Scene
from converter.model.transform import settled
from converter.model.units import Length
from converter.model.words import folded, same_word
from converter.rules.rule_set import RuleSet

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


def with_notes(scene: Scene, file: Path, rules: RuleSet) -> Scene:
    """Apply a notes file. Its cells are the map's own, or those of the grid that its `cell` key names."""
    scene = _applied(scene, Document.at(file), rules, scene.name)
    origin = replace(scene.origin, also_read=(*scene.origin.also_read, file))
    return replace(scene, source={**scene.source, "notes": encodable(file.name)}, origin=origin)


def check_notes(document: Document, rules: RuleSet) -> None:
    """Raise whatever is wrong with a notes file on any map."""
    _applied(Scene("", Box(0, 0, 100, 100), {}, pixels_per_cell=100), document, rules, None)


def _applied(scene: Scene, document: Document, rules: RuleSet, scene_name: str | None) -> Scene:
    with blame(document.label):
        notes = read_typed(document, "notes", "notes file") if document.text.strip() else {}
        for path, section in _sections(notes, scene_name):
            wanted = _cell_size(section, path) or _cell_size(notes, ())
            sheet = Sheet(scene, with_cell(scene, wanted) if wanted else scene, rules, document.text, path)
            for apply in (with_noted_tokens, with_noted_terrain, with_noted_doors, with_noted_moves):
                scene = apply(scene, section, sheet)
            scene = replace(scene, warnings=(*scene.warnings, *sheet.warnings))
        names = list(notes.get("scenes", ()))
        if not same_word(scene.name, names) and (slip := nearest(scene.name, names, likeness=0.9)):
            message = f"The notes have a part for '{slip}', which is not quite this scene's name, so it was not used."
            scene = replace(scene, warnings=(*scene.warnings, Notice("notes-unmatched", message)))
        return settled(scene)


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
