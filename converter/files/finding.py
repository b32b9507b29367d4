"""Finding a file that a map names, as the GM's own computer would: Windows and macOS are not strict about spelling."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache, lru_cache
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote

from converter.errors import blame
from converter.files.archives import Archive, open_archive
from converter.files.digests import Data, version_of

Listener = Callable[[str | None, Path], None]

_MOST_STEPS = 20
_PLAYERS_MARK = r"[ _.-]*[(\[]?(player'?s?|pc)([ _-]?(map|version))?[)\]]?"
_listener: ContextVar[Listener | None] = ContextVar("search listener", default=None)


@contextmanager
def searches_reported_to(listener: Listener | None) -> Iterator[None]:
    """Tell it of each path before it is looked for, or None for namesakes, with the source that names it."""
    previous = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(previous)


class Finder(ExitStack):
    """Finds the files that one source names inside the folder or zip `root`. Each folder is listed only once.

    A source in a zip has a path through it, such as maps.zip/day/inn.xml.
    """

    def __init__(self, source: Path | None, root: Path | None) -> None:
        super().__init__()
        self._source, self._root, self._spellings_in = source, root, cache(_spellings_in)
        self._archive: Archive | None = None

    def files_named(self, named: str) -> Iterator[Data]:
        """What a path may mean, the likeliest first. A zip's are unpacked."""
        source, root = self._source, self._root
        if source is None or root is None:
            return
        _report(named, source)
        if root.is_file():
            yield from (self.unpacked(root, name) for name in _members_named(named, source, root))
            return
        folders = [folder for folder in source.absolute().parents if folder.is_relative_to(root.absolute())]
        paths = (path for tail in _tails(named) for folder in folders for path in self._paths(folder, tail))
        yield from (path for path in paths if _is_file_under(root, path))

    def unpacked(self, zip_file: Path, name: str) -> bytes:
        with blame(str(zip_file)):
            self._archive = self._archive or self.enter_context(open_archive(zip_file))
            return self._archive.read(name)

    def _paths(self, folder: Path, steps: Sequence[str]) -> Iterator[Path]:
        for name in self._names_like(folder, steps[0]):
            yield from self._paths(folder / name, steps[1:]) if steps[1:] else [folder / name]

    def _names_like(self, folder: Path, name: str) -> Iterator[str]:
        """The exact spelling comes first, so that the folder is seldom listed."""
        yield name
        yield from (other for other in self._spellings_in(folder).get(_loosely(name), ()) if other != name)


def files_named(named: str, source: Path | None, root: Path | None) -> Iterator[Data]:
    """For a single path."""
    with Finder(source, root) as finder:
        yield from finder.files_named(named)


def namesakes(source: Path | None, root: Path | None, suffixes: Sequence[str]) -> Iterator[tuple[str, Data]]:
    """The files that share a source's name and folder, with their own names, in the order of `suffixes`.

    One such as 'NAME (player).png' comes first, since 'NAME.png' is then the GM's, with the secrets drawn on it.
    """
    if source is None or root is None:
        return
    _report(None, source)
    if not root.is_file():
        names = _names_in(source.parent) or [source.stem + suffix for suffix in suffixes]
        paths = (source.parent / name for name in _named_after(source, names, suffixes))
        yield from ((path.name, path) for path in paths if _is_file_under(root, path))
        return
    folder = _folders_above(source, root)
    members = (member for alike in _members_of(root).values() for _, member, _ in alike)
    beside = {steps[-1]: "/".join(steps) for member in members if (steps := member.split("/"))[:-1] == folder}
    with Finder(source, root) as finder:
        yield from ((name, finder.unpacked(root, beside[name])) for name in _named_after(source, beside, suffixes))


def _named_after(source: Path, names: Iterable[str], suffixes: Sequence[str]) -> list[str]:
    stem, ranked = _loosely(source.name).removesuffix(_loosely(source.suffix)), []
    for name in names:
        if (loose := _loosely(name)).startswith(stem):
            mark, dot, suffix = loose.removeprefix(stem).rpartition(".")
            if dot + suffix in suffixes and (not mark or re.fullmatch(_PLAYERS_MARK, mark)):
                ranked.append((not mark, not name.startswith(source.stem), suffixes.index(dot + suffix), name))
    return [name for *_, name in sorted(ranked)]


def is_gms_version(path: str) -> bool:
    """Whether a picture's name, or its folder's, says so."""
    return bool(re.search(r"(?i)(?<![a-z])[gd]m(?![a-z])", "/".join(re.split(r"[/\\]", unquote(path))[-2:])))


def checksums_in_zip(named: str, source: Path, zip_file: Path) -> Iterator[str]:
    """Of the files that `files_named` would unpack."""
    return (f"{checksum:x}" for checksum in _members_named(named, source, zip_file).values())


def _report(named: str | None, source: Path) -> None:
    if listener := _listener.get():
        listener(named, source)


def _tails(named: str) -> list[list[str]]:
    """A VTT's path starts at its own data folder, so any tail of it may be what the user has."""
    steps = unquote(named.partition("?")[0]).replace("\\", "/").split("/")
    steps = [step for step in steps if step.strip(". ") and ":" not in step][-_MOST_STEPS:]
    return [steps[first:] for first in range(len(steps))]


@lru_cache(maxsize=10_000)
def _loosely(name: str) -> str:
    """Without letter case, the way that accents are stored, and the dots and spaces that Windows drops."""
    return normalize("NFC", name).casefold().rstrip(". ")


def _names_in(folder: Path) -> list[str]:
    with suppress(OSError, ValueError):
        return os.listdir(folder)  # noqa: PTH208 - a Path for each of thousands is slow
    return []


def _spellings_in(folder: Path) -> dict[str, list[str]]:
    """Its files and folders, by their loose names."""
    spellings = defaultdict(list)
    for name in sorted(_names_in(folder)):
        spellings[_loosely(name)].append(name)
    return spellings


def _folders_above(source: Path, zip_file: Path) -> list[str]:
    """Inside its zip."""
    return list(source.parts[len(zip_file.parts) : -1])


def _members_named(named: str, source: Path, zip_file: Path) -> dict[str, int]:
    """With their checksums. Of those that match as much of the path, the nearest to the source comes first."""
    home = _folders_above(source, zip_file)

    def distance(name: str) -> tuple[int, int]:
        folders = name.split("/")[:-1]
        shared = sum(folders[:depth] == home[:depth] for depth in range(1, len(home) + 1))
        return -shared, len(folders)

    endings = ["/" + "/".join(map(_loosely, tail)) for tail in _tails(named)]
    alike = sorted(_members_of(zip_file).get(endings[-1], ()), key=lambda one: distance(one[1])) if endings else ()
    found = {name: checksum for ending in endings for loose, name, checksum in alike if loose.endswith(ending)}
    # A picture of the same name in the GM's folder is no stand-in for the players'.
    in_gms_folder = re.compile(r"(?i)/[gd]m([ _-]?(maps?|versions?|only))?/[^/]*$").search
    return {name: checksum for name, checksum in found.items() if is_gms_version(named) or not in_gms_folder(name)}


def _members_of(zip_file: Path) -> dict[str, list[tuple[str, str, int]]]:
    """Each one's loose path, its path and its checksum, by the last step of the first."""
    return _listed_members(zip_file, version_of(zip_file))


@lru_cache(maxsize=2)
def _listed_members(zip_file: Path, _version: object) -> dict[str, list[tuple[str, str, int]]]:
    members = defaultdict(list)
    with blame(str(zip_file)), open_archive(zip_file) as archive:
        for name in archive.names:
            loose = "/" + _loosely(name)
            members[loose[loose.rindex("/") :]].append((loose, name, archive.checksum(name)))
    return members


def _is_file_under(root: Path, path: Path) -> bool:
    try:
        return path.is_file() and path.resolve().is_relative_to(root.resolve())
    except (OSError, ValueError):
        return False
