"""The scenes that the workbench can open: those in what the GM named, and those kept in its own folder."""

import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from send2trash import send2trash

from converter.errors import InputError
from converter.files.digests import Data, size_of
from converter.files.document import Document
from converter.files.notes_names import may_be_for, notes_files_in
from converter.files.saving import holds, real_path, save
from converter.files.yaml_layout import in_lines
from converter.model.words import encodable, folded
from converter.notes.document import Notes
from converter.notes.draft import Siblings
from converter.notes.file import NotesFile
from converter.outputs.inventory import Inventory
from converter.outputs.naming import safe_name
from converter.sources import Failed, Found, find_scenes
from converter.workbench.bench import Bench
from converter.workbench.open_scene import stamp_of
from converter.workbench.words import error_words

OWN_FOLDER, EXPORTS_FOLDER = "vttgrid maps", "vttgrid exports"

_SPARES, _TITLE = ".spare notes", ".title"
_BENCHES_KEPT = 4
_GONE = "That scene is no longer there. Go back to the list of maps."


class Listed(NamedTuple):
    found: Found
    document: Document
    source: Path  # the file or folder that it was found in
    siblings: Siblings
    stamp: object  # of its file, when it was found

    @property
    def file(self) -> Path:
        return self.document.file or self.source


class Shelf:
    def __init__(self, *opened: Path) -> None:
        """Raises if none of `opened` holds a scene."""
        self._opened, self._own = [path.absolute() for path in opened], Path.home() / OWN_FOLDER
        self.exports = Path.home() / EXPORTS_FOLDER
        self._scenes: dict[str, Listed] = {}
        self._failures: dict[Path, list[InputError]] = {}
        self._benches: dict[str, Bench] = {}
        self._files: dict[Path, NotesFile] = {}  # by source, so that all its scenes have one history
        for source in self._opened or self._drops():
            self._search(source)
        if self._opened and not self._scenes:
            raise self._failures[self._opened[0]][0]

    def listing(self) -> dict[str, Any]:
        """By source: all that was opened, and each drop."""
        sources = [self._described(self._opened)] if self._opened else []
        sources += (self._described([drop]) for drop in self._failures if drop not in self._opened)
        heading = None
        if self._opened:
            named = self._opened[0] if len(self._opened) == 1 else self._opened[0].parent
            heading = encodable(named.name or str(named))
        return {"opened": heading, "folder": encodable(str(self._own)), "sources": sources}

    def _described(self, sources: Sequence[Path]) -> dict[str, Any]:
        scenes = [
            {"id": key, "name": one.found.name, "folders": one.found.folders, "file": encodable(one.file.name)}
            for key, one in self._scenes.items()
            if one.source in sources
        ]
        failures = [error_words(error) for source in sources for error in self._failures[source]]
        drop = sources[0] not in self._opened and encodable(sources[0].name)
        return {"drop": drop, "title": self._title_of(sources[0]), "scenes": scenes, "failures": failures}

    def fresh_bench(self, scene: str) -> Bench:
        if (listed := self._scenes.get(scene)) is None:
            raise InputError(_GONE)
        bench = Bench(scene, copy(listed.document), listed.siblings, self._notes_of(listed))
        if listed.source not in self._opened:
            is_alone = sum(one.source == listed.source for one in self._scenes.values()) == 1
            bench.title, bench.older_notes = self._title_of(listed.source) * is_alone, self._older_notes(listed)
        bench.refresh()
        return bench

    def bench(self, scene: str, level: str | None) -> Bench:
        """Up to date with its files, and turned to that floor."""
        listed = self._scenes.get(scene)
        if listed and listed.stamp != stamp_of(listed.document.file) and scene not in self._search(listed.source):
            raise next(iter(self._failures[listed.source]), InputError(_GONE))
        bench = self._benches.pop(scene, None) or self.fresh_bench(scene)
        self._benches = dict([*self._benches.items(), (scene, bench)][-_BENCHES_KEPT:])
        bench.refresh()
        bench.turn_to(level)
        return bench

    def to_export(self, scenes: Sequence[str]) -> tuple[Inventory, dict[Path, Notes | None]]:
        """As their files now are, with each file's notes as the workbench has them, saved or not."""
        if not self._scenes.keys() >= set(scenes):
            raise InputError(_GONE)
        asked = [self._scenes[scene] for scene in scenes]
        for source in {one.source for one in asked if one.stamp != stamp_of(one.document.file)}:
            self._search(source)
        wanted, inventory, notes = [self._scenes[scene] for scene in scenes], Inventory(), {}
        for source in dict.fromkeys(one.source for one in wanted):
            inventory.failures += (Failed(error.file, error) for error in self._failures[source])
        for listed in {one.file: one for one in wanted}.values():
            try:
                with (file := self._notes_of(listed)).held():
                    # Read afresh, since what the benches have worked out from them cannot go to a worker.
                    document = Document(encodable(file.path.name), file.path.stem, file.path, data=file.now.data)
                notes[listed.file] = Notes.in_document(document) if document.data else None
            except InputError as error:
                inventory.failures.append(Failed(encodable(str(listed.file)), error))
        inventory.scenes = [one.found for one in wanted if one.file in notes]
        return inventory, notes

    def rename(self, drop: str, title: str) -> None:
        """Its folder keeps its name, so that nothing that points at the files goes wrong."""
        save({self._folder_of(drop) / _TITLE: " ".join(title.split()).encode(errors="replace")}, force=True)
        self._benches.clear()

    def remove(self, drop: str) -> None:
        """To the system's bin, with the work on it."""
        send2trash(folder := self._folder_of(drop))
        self._scenes = {key: one for key, one in self._scenes.items() if one.source != folder}
        self._files = {source: file for source, file in self._files.items() if not source.is_relative_to(folder)}
        self._benches.clear()
        del self._failures[folder]

    def keep(self, dropped: Mapping[str, Data]) -> list[str]:
        """Copy dropped files, given by their paths, into a folder of their own. Returns their scenes."""
        files = {Path(*map(safe_name, path.split("/"))): data for path, data in dropped.items()}
        if not files:
            raise InputError("There was no file in what you dropped.")
        largest = max(files, key=lambda path: size_of(files[path]))
        name = (largest.parts[0] if len(largest.parts) > 1 else safe_name(largest.stem)).lstrip(".") or "map"
        files = {path.relative_to(name) if path.parent.parts[:1] == (name,) else path: files[path] for path in files}
        # The same files again lead back to the work that was done on them.
        folders = (self._own / one for one in numbered(name))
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
        return self.keep({"Sample.yaml": sample})

    def keep_table(self, name: str, width_in: float, height_in: float) -> list[str]:
        """An empty inch map, for the game that is played in inches."""
        taken = {folded(one.found.name) for one in self._scenes.values()}
        names = numbered(name)
        name = next(one for one in names if folded(one) not in taken and not (self._own / safe_name(one)).exists())
        files: dict[str, Any] = {
            f"{safe_name(name)}.yaml": {"name": name, "table": {"width": width_in, "height": height_in}},
            f"{safe_name(name)}.notes.yaml": {"defaults": {"rules": "cyno"}},
        }
        return self.keep({file: "\n".join([*in_lines(data), ""]).encode() for file, data in files.items()})

    def _notes_of(self, listed: Listed) -> NotesFile:
        return self._files.setdefault(listed.file, NotesFile(listed.file, _bounds(listed.source), self._own / _SPARES))

    def _drops(self) -> list[Path]:
        return [one for one in sorted(self._own.glob("[!.]*")) if one.is_dir() and not one.is_symlink()]

    def _folder_of(self, drop: str) -> Path:
        if folder := next(
            (one for one in self._failures if one not in self._opened and encodable(one.name) == drop), None
        ):
            return folder
        raise InputError(_GONE)

    def _title_of(self, source: Path) -> str:
        with suppress(OSError):
            return "" if source in self._opened else (source / _TITLE).read_text("utf-8", "replace")
        return ""

    def _older_notes(self, listed: Listed) -> list[Path]:
        """Those of other drops that may have been earlier exports of this map, the newest first."""
        inner = listed.file.parent.relative_to(listed.source) if listed.file != listed.source else Path()
        folders = (one / inner for one in self._drops() if one != listed.source and (one / inner).is_dir())
        found = (
            file for folder in folders for file in notes_files_in(folder).values() if may_be_for(file, listed.file)
        )
        return sorted(found, key=lambda file: -file.lstat().st_mtime)

    def _search_for_some(self, source: Path) -> list[str]:
        if not (found := self._search(source)):
            raise self._failures[source][0]
        return found

    def _search(self, source: Path) -> list[str]:
        """A scene that is no longer found stays on the list, since its file may only be half saved."""
        self._failures[source] = []
        found = dict(self._listed_in(source))
        stale = {key for key, old in self._scenes.items() if key in found and old.stamp != found[key].stamp}
        self._benches = {key: one for key, one in self._benches.items() if key not in stale}
        self._scenes |= found
        return list(found)

    def _listed_in(self, source: Path) -> Iterator[tuple[str, Listed]]:
        def outside(path: Path) -> str | None:
            if path == self.exports:
                return "holds earlier exports"
            return None if real_path(path).is_relative_to(_bounds(source)) else "is a link out of what was opened"

        scenes = []
        for found in find_scenes([source], skip=outside, all_pictures=True):
            if isinstance(found, Found):
                document = copy(found.document())  # a copy holds nothing that can be read again
                scenes.append((replace(found, document=partial(copy, document)), document))
            elif isinstance(found, Failed):
                self._failures[source].append(found.error)
        in_file = Counter(document.file for _, document in scenes)
        namesakes, seen = Counter((document.file, folded(one.name)) for one, document in scenes), Counter[str]()
        for scene, document in scenes:
            is_in_a_pack = document.record is not None or in_file[document.file] > 1
            siblings = Siblings(is_in_a_pack, has_a_namesake=namesakes[document.file, folded(scene.name)] > 1)
            seen[label := f"{document.label} {scene.id}"] += 1
            key = sha256(f"{label} {seen[label]}".encode()).hexdigest()[:12]
            yield key, Listed(scene, document, source, siblings, stamp_of(document.file))


def numbered(name: str) -> Iterator[str]:
    return (f"{name} {number}" if number > 1 else name for number in count(1))


def _bounds(source: Path) -> Path:
    """The folder that no link may lead out of."""
    return real_path(source if source.is_dir() else source.parent)
