"""The scenes that the workbench can open: those in what the GM named, and those kept in its own folder."""

import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from copy import copy
from hashlib import sha256
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import IO, Any, NamedTuple

from converter.batch.naming import safe_name
from converter.errors import InputError
from converter.files.document import Document
from converter.files.saving import holds, real_path, save
from converter.files.yaml_layout import in_lines
from converter.model.words import encodable, folded
from converter.sources import Failed, Found, find_scenes
from converter.sources.entries import name_order
from converter.workbench.bench import Bench, Company
from converter.workbench.words import without_flags

OWN_FOLDER = "vttgrid maps"

_BENCHES_KEPT = 4
_GONE = "That scene is no longer there. Go back to the list of maps."


class Listed(NamedTuple):
    name: str
    folders: tuple[str, ...]
    document: Document
    source: Path  # the file or folder that it was found in
    company: Company
    stamp: object  # of its file, when it was found


class Shelf:
    def __init__(self, opened: Path | None) -> None:
        """Raises if `opened` holds no scene."""
        self._opened, self._own = opened and opened.absolute(), Path.home() / OWN_FOLDER
        self._scenes: dict[str, Listed] = {}
        self._failures: dict[Path, list[InputError]] = {}
        self._benches: dict[tuple[str, str | None], Bench] = {}
        if self._opened:
            self._search_for_some(self._opened)
        elif self._own.is_dir():
            for folder in sorted(self._own.iterdir(), key=lambda path: name_order(path.name)):
                if folder.is_dir() and not folder.is_symlink():
                    self._search(folder)

    def listing(self) -> dict[str, Any]:
        return {
            "opened": self._opened and encodable(self._opened.name),
            "folder": encodable(str(self._own)),
            "scenes": [{"id": key, "name": one.name, "folders": one.folders} for key, one in self._scenes.items()],
            "failures": [without_flags(str(error)) for errors in self._failures.values() for error in errors],
        }

    def fresh_bench(self, scene: str, level: str | None = None) -> Bench:
        if (listed := self._scenes.get(scene)) is None:
            raise InputError(_GONE)
        return Bench(copy(listed.document), level, listed.company, _bounds(listed.source))

    def bench(self, scene: str, level: str | None) -> Bench:
        """Up to date with its files."""
        listed, bench = self._scenes.get(scene), self._benches.get((scene, level))
        if listed and listed.stamp != _stamp(listed.document) and not (bench and bench.file.is_unsaved):
            if scene not in self._search(listed.source):
                raise next(iter(self._failures[listed.source]), InputError(_GONE))
            bench = self._benches.get((scene, level))
        bench = bench or self.fresh_bench(scene, level)
        bench.file.refresh()
        others = {key: one for key, one in self._benches.items() if key != (scene, level)}
        recent = list(others)[1 - _BENCHES_KEPT :]
        self._benches = {key: one for key, one in others.items() if key in recent or one.file.is_unsaved}
        self._benches[scene, level] = bench
        return bench

    def keep(self, streams: Mapping[str, IO[bytes]]) -> list[str]:
        """Copy dropped files, given by their paths, into a folder of their own. Returns their scenes."""
        files = {Path(*map(safe_name, path.split("/"))): stream.read() for path, stream in streams.items()}
        if not files:
            raise InputError("There was no file in what you dropped.")
        largest = max(files, key=lambda path: len(files[path]))
        name = largest.parts[0] if len(largest.parts) > 1 else safe_name(largest.stem)
        files = {path.relative_to(name) if name in path.parts[:-1][:1] else path: files[path] for path in files}
        # The same files again lead back to the work that was done on them.
        folders = (self._own / one for one in _numbered(name))
        folder = next(one for one in folders if not one.exists() or all(holds(one / p, files[p]) for p in files))
        is_new = not folder.exists()
        try:
            save({folder / path: data for path, data in files.items()})
            # A lone file gets a fuller reason for being refused than a folder does.
            lone = folder / next(iter(files)) if len(files) == 1 else None
            if lone and isinstance(first := next(find_scenes([lone])), Failed):
                raise first.error
            return self._search_for_some(folder)
        except Exception as error:
            if is_new:
                shutil.rmtree(folder, ignore_errors=True)
                self._failures.pop(folder, None)
            if isinstance(error, InputError):
                error.file = error.file.removeprefix(str(folder)).lstrip("\\/") or name
            raise

    def keep_sample(self) -> list[str]:
        sample = Path(__file__).with_name("sample.yaml")
        return self.keep({"Sample.yaml": BytesIO(sample.read_bytes())})

    def keep_table(self, name: str, width_in: float, height_in: float) -> list[str]:
        """An empty inch map, for the game that is played in inches."""
        taken = {folded(one.name) for one in self._scenes.values()}
        names = _numbered(name)
        name = next(one for one in names if folded(one) not in taken and not (self._own / safe_name(one)).exists())
        files: dict[str, Any] = {
            f"{safe_name(name)}.yaml": {"name": name, "table": {"width": width_in, "height": height_in}},
            f"{safe_name(name)}.notes.yaml": {"defaults": {"rules": "cyno"}},
        }
        return self.keep({file: BytesIO("\n".join([*in_lines(data), ""]).encode()) for file, data in files.items()})

    def _search_for_some(self, source: Path) -> list[str]:
        if not (found := self._search(source)):
            raise self._failures[source][0]
        return found

    def _search(self, source: Path) -> list[str]:
        """A scene that is no longer found stays on the list, since its file may only be half saved."""
        self._failures[source] = []
        found = dict(self._listed_in(source))
        stale = {key for key, old in self._scenes.items() if key in found and old.stamp != found[key].stamp}
        self._benches = {key: one for key, one in self._benches.items() if key[0] not in stale or one.file.is_unsaved}
        self._scenes |= found
        return list(found)

    def _listed_in(self, source: Path) -> Iterator[tuple[str, Listed]]:
        def outside(path: Path) -> str | None:
            return None if real_path(path).is_relative_to(_bounds(source)) else "is a link out of what was opened"

        scenes = []
        for found in find_scenes([source], skip=outside, all_pictures=True):
            if isinstance(found, Found):
                scenes.append((found.name, found.id, found.folders, copy(found.document())))
            elif isinstance(found, Failed):
                self._failures[source].append(found.error)
        in_file = Counter(document.file for *_, document in scenes)
        namesakes, seen = Counter((document.file, folded(name)) for name, *_, document in scenes), Counter[str]()
        for name, own_id, folders, document in scenes:
            is_in_a_pack = document.record is not None or in_file[document.file] > 1
            company = Company(is_in_a_pack, has_a_namesake=namesakes[document.file, folded(name)] > 1)
            seen[label := f"{document.label} {own_id}"] += 1
            key = sha256(f"{label} {seen[label]}".encode()).hexdigest()[:12]
            yield key, Listed(name, folders, document, source, company, _stamp(document))


def _numbered(name: str) -> Iterator[str]:
    return (f"{name} {number}" if number > 1 else name for number in count(1))


def _bounds(source: Path) -> Path:
    """The folder that no link may lead out of."""
    return real_path(source if source.is_dir() else source.parent)


def _stamp(document: Document) -> object:
    if document.file is None or not document.file.is_file():
        return None
    status = document.file.stat()
    return status.st_mtime_ns, status.st_size
