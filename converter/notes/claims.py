"""Which of the maps in a folder or pack are only floors of a building that some notes make."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from converter.errors import InputError
from converter.files.document import Document
from converter.files.finding import files_named
from converter.files.notes_names import notes_beside, notes_files_in
from converter.model.words import encodable, same_word
from converter.notes import Notes
from converter.sources import Discovery, Found, PassedOver, matches

_Claims = dict[Path, Notes]  # by the file or pack that they are for


def without_joined_floors(discoveries: Iterable[Discovery]) -> Iterator[Discovery]:
    """Pass over the maps that a search came upon and another's notes join. Alone, a secret cellar is no secret."""
    claims_in = cache(_claims_in)
    for found in discoveries:
        opening = isinstance(found, Found) and found.searched_for and _joined_to(found, claims_in)
        yield PassedOver(found.label, f"is a floor of a building in {encodable(opening.name)}") if opening else found


def _claims_in(folder: Path) -> _Claims:
    claims: _Claims = {}
    with suppress(OSError):
        listing = cache(notes_files_in)
        for source in sorted(folder.iterdir()) if listing(folder) else ():
            with suppress(InputError):  # converting its map will say what is wrong
                file = notes_beside(source, listing)
                if file and "floors" in (document := Document.at(file)).text.casefold():
                    claims[source] = Notes.in_document(document)
    return claims


def _joined_to(found: Found, claims_in: Callable[[Path], _Claims]) -> Path | None:
    """One that is a building of its own is kept, or two that join each other would both go."""
    own = claims_in(found.file.parent).get(found.file)
    if own and any("floors" in section for section in (own.data, *own.parts_for(found.name, found.id))):
        return None
    for source, notes in (
        claim for folder in found.file.parents[: len(found.folders) + 1] for claim in claims_in(folder).items()
    ):
        entries = (entry for _, section in notes.sections(None) for entry in section.get("floors", ()))
        if any(_names(entry, source, found) for entry in entries):
            return source
    return None


def _names(entry: Mapping[str, Any], source: Path, found: Found) -> bool:
    """Whether one of the `floors` in a source's notes is this scene."""
    if "scene" in entry and not matches(found, entry["scene"]):
        return False
    if "map" not in entry:
        return "scene" in entry and source == found.file
    if source == found.file:  # in a zip
        return bool(same_word(PureWindowsPath(entry["map"]).name, [PureWindowsPath(found.holder).name]))
    file = next(files_named(entry["map"], source, source.parent), source.parent / entry["map"])
    return isinstance(file, Path) and file.absolute() == found.file.absolute()
