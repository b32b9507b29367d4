"""Finding a file that a map names, as the GM's own computer would: Windows and macOS are not strict about spelling."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import unquote

from converter.errors import blame
from converter.files.archives import open_archive
from converter.files.document import read_file

Listener = Callable[[str | None], None]

_MOST_STEPS = 20
_listener: ContextVar[Listener | None] = ContextVar("search listener", default=None)


class Content(NamedTuple):
    data: bytes
    file: Path | None = None  # None inside a zip


@contextmanager
def searches_reported_to(listener: Listener | None) -> Iterator[None]:
    """Tell it of each path before it is looked for, and None for a source's namesakes."""
    previous = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(previous)


def files_named(named: str, source: Path | None, root: Path | None) -> Iterator[Content]:
    """What a source's path may mean inside the folder or zip `root`, the likeliest first."""
    if source is None or root is None:
        return
    _report(named)
    if root.is_file():
        for name in _members_named(named, root):
            with blame(str(root)), open_archive(root) as archive:
                yield Content(archive.read(name))
        return
    folders = [folder for folder in source.absolute().parents if folder.is_relative_to(root.absolute())]
    paths = (path for tail in _tails(named) for folder in folders for path in _spellings(folder, tail))
    yield from (Content(read_file(path), path) for path in paths if _is_file_under(root, path))


def namesakes(source: Path | None, root: Path | None, suffixes: Sequence[str]) -> Iterator[Content]:
    """The files that share a source's name and folder, in the order of `suffixes`."""
    if source and root:
        _report(None)
        paths = _children_called(source.parent, [source.stem + suffix for suffix in suffixes])
        yield from (Content(read_file(path), path) for path in paths if _is_file_under(root, path))


def checksums_in_zip(named: str, zip_file: Path) -> Iterator[str]:
    """Of the files that `files_named` would unpack."""
    return (f"{checksum:x}" for checksum in _members_named(named, zip_file).values())


def _report(named: str | None) -> None:
    if listener := _listener.get():
        listener(named)


def _tails(named: str) -> list[list[str]]:
    """A VTT's path starts at its own data folder, so any tail of it may be what the user has."""
    steps = unquote(named.partition("?")[0]).replace("\\", "/").split("/")
    steps = [step for step in steps if step.strip(". ") and ":" not in step][-_MOST_STEPS:]
    return [steps[first:] for first in range(len(steps))]


@lru_cache(maxsize=10_000)
def _loosely(name: str) -> str:
    """Without letter case, the way that accents are stored, and the dots and spaces that Windows drops."""
    return normalize("NFC", name).casefold().rstrip(". ")


def _children_called(folder: Path, names: Sequence[str]) -> Iterator[Path]:
    """Exact spellings come first, so that the folder is seldom listed."""
    yield from (folder / name for name in names)
    wanted, others = list(map(_loosely, names)), []
    with suppress(OSError, ValueError):
        listed = os.listdir(folder)  # noqa: PTH208 - a Path for each of thousands is slow
        others = [folder / name for name in listed if _loosely(name) in wanted and name not in names]
    yield from sorted(others, key=lambda path: (wanted.index(_loosely(path.name)), path.name))


def _spellings(folder: Path, steps: Sequence[str]) -> Iterator[Path]:
    for path in _children_called(folder, steps[:1]):
        yield from _spellings(path, steps[1:]) if steps[1:] else [path]


def _members_named(named: str, zip_file: Path) -> dict[str, int]:
    status = zip_file.stat()
    members = _members_of(zip_file, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    endings = ("/" + "/".join(map(_loosely, tail)) for tail in _tails(named))
    return {name: checksum for ending in endings for loose, name, checksum in members if loose.endswith(ending)}


@lru_cache(maxsize=2)
def _members_of(zip_file: Path, _version: object) -> list[tuple[str, str, int]]:
    with blame(str(zip_file)), open_archive(zip_file) as archive:
        return [("/" + _loosely(name), name, archive.checksum(name)) for name in archive.names]


def _is_file_under(root: Path, path: Path) -> bool:
    try:
        return path.is_file() and path.resolve().is_relative_to(root.resolve())
    except (OSError, ValueError):
        return False
