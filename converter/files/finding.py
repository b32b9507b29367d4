"""Finding a file that a map names, as the GM's own computer would: Windows and macOS are not strict about spelling."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import unquote

from converter.errors import blame
from converter.files.archives import open_archive
from converter.files.document import read_file

_MOST_STEPS = 20


class Content(NamedTuple):
    data: bytes
    file: Path | None = None  # None inside a zip


def files_named(named: str, source: Path | None, root: Path | None) -> Iterator[Content]:
    """What a source's path may mean inside the folder or zip `root`, the likeliest first."""
    if source is None or root is None:
        return
    steps = unquote(named.partition("?")[0]).replace("\\", "/").split("/")
    steps = [step for step in steps if step.strip(". ") and ":" not in step][-_MOST_STEPS:]
    # A VTT's path starts at its own data folder, so any tail of it may be what the user has.
    tails = [steps[first:] for first in range(len(steps))]
    if root.is_file():
        yield from _in_zip(root, tails)
        return
    folders = [folder for folder in source.absolute().parents if folder.is_relative_to(root.absolute())]
    paths = (path for tail in tails for folder in folders for path in _spellings(folder, tail))
    yield from (Content(read_file(path), path) for path in paths if _is_file_under(root, path))


def namesakes(source: Path | None, root: Path | None, suffixes: Sequence[str]) -> Iterator[Content]:
    """The files that share a source's name and folder, in the order of `suffixes`."""
    if source and root:
        paths = _children_called(source.parent, [source.stem + suffix for suffix in suffixes])
        yield from (Content(read_file(path), path) for path in paths if _is_file_under(root, path))


def _loosely(name: str) -> str:
    """Without letter case, the way that accents are stored, and the dots and spaces that Windows drops."""
    return normalize("NFC", name).casefold().rstrip(". ")


def _children_called(folder: Path, names: Sequence[str]) -> Iterator[Path]:
    """Exact spellings come first, so that the folder is seldom listed."""
    yield from (folder / name for name in names)
    wanted, others = list(map(_loosely, names)), []
    with suppress(OSError, ValueError):
        others = [path for path in folder.iterdir() if _loosely(path.name) in wanted and path.name not in names]
    yield from sorted(others, key=lambda path: (wanted.index(_loosely(path.name)), path.name))


def _spellings(folder: Path, steps: Sequence[str]) -> Iterator[Path]:
    for path in _children_called(folder, steps[:1]):
        yield from _spellings(path, steps[1:]) if steps[1:] else [path]


def _in_zip(zip_file: Path, tails: Sequence[Sequence[str]]) -> Iterator[Content]:
    with blame(str(zip_file)), open_archive(zip_file) as archive:
        members = {name: "/" + _loosely(name) for name in archive.names}
        endings = ("/" + "/".join(map(_loosely, tail)) for tail in tails)
        names = dict.fromkeys(name for ending in endings for name, loose in members.items() if loose.endswith(ending))
        yield from (Content(archive.read(name)) for name in names)


def _is_file_under(root: Path, path: Path) -> bool:
    try:
        return path.is_file() and path.resolve().is_relative_to(root.resolve())
    except (OSError, ValueError):
        return False
