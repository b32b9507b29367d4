"""Which notes file belongs to which map."""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from converter.errors import nearest
from converter.files.pictures import PICTURE_SUFFIXES

NOTES_SUFFIXES = (".notes.yaml", ".notes.yml", ".notes.json", ".notes.toml")

_HEADING = "# Notes for {name}. The workbench saves your changes here, and keeps your comments.\n"
_OWNER = re.compile(r"(?<=# Notes for ).+(?=\. (The|vttgrid's) workbench saves)")
_HEADING_BYTES = 1024
_ART_OR_OUTPUT = {*PICTURE_SUFFIXES, ".svg", ".pdf", ".html"}

Listing = Callable[[Path], dict[str, Path]]


def notes_files_in(folder: Path) -> dict[str, Path]:
    """By their names in lower case. Raises OSError."""
    named = ((path.name.casefold(), path) for path in sorted(folder.iterdir()))
    return {name: path for name, path in named if name.endswith(NOTES_SUFFIXES)}


def notes_beside(source: Path, listing: Listing = notes_files_in) -> Path | None:
    """`cave.png.notes.yaml`, or else `cave.notes.yaml` unless that was begun for `cave.jpg`. Raises OSError."""
    found = listing(source.parent)
    wanted = ((name + suffix).casefold() for name in (source.name, source.stem) for suffix in NOTES_SUFFIXES)
    return next(
        (found[name] for name in wanted if name in found and not _is_for_another_map(found[name], source)), None
    )


def name_for_notes(source: Path) -> Path:
    """Where to save a map's first notes, so that `notes_beside` finds them."""
    usual = source.with_name(source.stem + NOTES_SUFFIXES[0])
    return source.with_name(source.name + NOTES_SUFFIXES[0]) if _is_for_another_map(usual, source) else usual


def notes_left_behind(source: Path, listing: Listing = notes_files_in) -> list[Path]:
    """The notes files in a map's folder whose own map is gone, as after a renaming. Raises OSError."""
    if not (files := listing(source.parent).values()):
        return []
    suffixes = defaultdict[str, set[str]](set)  # of the other files, by each name that their notes could have
    for path in source.parent.iterdir():
        for name in () if path.name.casefold().endswith(NOTES_SUFFIXES) else (path.stem, path.name):
            suffixes[name.casefold()].add(path.suffix.lower())

    def is_left_behind(notes: Path) -> bool:
        if not (notes.is_file() and notes.stat().st_size):
            return False
        if owner := _owner_of(notes):
            return not owner.exists()
        if not (found := suffixes.get(_map_name_in(notes))):
            return True
        # A map's art and outputs keep its old name.
        return found <= _ART_OR_OUTPUT and source.suffix not in _ART_OR_OUTPUT and may_be_for(notes, source)

    return sorted(filter(is_left_behind, files), key=lambda notes: not may_be_for(notes, source))


def may_be_for(notes: Path, source: Path) -> bool:
    """Whether their names are alike, as those of two versions of a map are."""
    shorter, longer = sorted((_map_name_in(notes), source.stem.casefold()), key=len)
    as_whole_words = rf"(?<![^\W_]){re.escape(shorter)}(?![^\W\d_])"  # a digit may follow, as in 'cave2'
    return bool(re.search(as_whole_words, longer) or nearest(shorter, [longer], 0.8))


def with_heading(text: str, source: Path) -> str:
    """Empty notes get a heading that names their map. In a heading that is there, the name is brought up to date."""
    name = "".join(filter(str.isprintable, source.name))
    return _OWNER.sub(lambda _: name, text, count=1) if text.strip() else _HEADING.format(name=name)


def predates_ids(text: str) -> bool:
    """Whether they were begun by a workbench that named tokens by name, and walls by a point on them."""
    return bool((heading := _OWNER.search(text[:_HEADING_BYTES])) and heading[1] != "The")


def _map_name_in(notes: Path) -> str:
    return notes.name.casefold().rpartition(".notes.")[0]


def _is_named_for(notes: Path, source: Path) -> bool:
    return _map_name_in(notes) in (source.stem.casefold(), source.name.casefold())


def _owner_of(notes: Path) -> Path | None:
    """The map that their heading names, unless they have been renamed since."""
    with suppress(OSError, ValueError), notes.open("rb") as stream:
        heading = _OWNER.search(stream.read(_HEADING_BYTES).decode(errors="replace"))
        if heading and _is_named_for(notes, owner := notes.with_name(heading[0])):
            return owner
    return None


def _is_for_another_map(notes: Path, source: Path) -> bool:
    owner = _owner_of(notes) if notes.is_file() else None
    return bool(owner and owner.name.casefold() != source.name.casefold() and owner.exists())
