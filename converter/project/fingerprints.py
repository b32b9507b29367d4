"""Digests of what an output is made from. They go by content, so a copied or touched file changes nothing."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from functools import cache
from pathlib import Path

import converter
from converter.errors import InputError
from converter.files.digests import digest_of_data
from converter.files.document import Document
from converter.files.finding import Finder, checksums_in_zip, namesakes, searches_reported_to
from converter.files.notes_names import notes_beside, notes_files_in, notes_left_behind
from converter.files.pictures import PICTURE_SUFFIXES, Art
from converter.files.saving import path_from
from converter.notes.document import Notes
from converter.outputs.making import Job
from converter.sources import Found

# What was looked for while a scene's output was made, each with the digest of what was found, or "" for nothing.
Dependencies = dict[str, str]


def digest_of(*parts: object) -> str:
    """A path counts by its name and its content."""

    def plain(value: object) -> object:
        return [value.name, digest_of_data(value)] if isinstance(value, Path) else repr(value)

    return digest_of_data(json.dumps(parts, default=plain).encode())


def digest_of_program() -> str:
    return digest_of(converter.__version__, _digest_of_code())


@cache
def _digest_of_code() -> str:
    """An install from git changes the code and not the number of its version."""
    return digest_of(sorted(file for file in Path(converter.__file__).parent.rglob("*.*") if file.suffix != ".pyc"))


def digest_of_job(job: Job) -> str:
    """Of the program and the options but for the notes, with the rules and the actors as they were loaded."""
    kinds = job.reading, job.setup, job.writing
    options = [getattr(kind, one.name) for kind in kinds for one in fields(kind) if one.name != "notes"]
    loaded = job.setup.rule_set.data, job.setup.exported_actors
    return digest_of(digest_of_program(), job.writer.name, job.strict, options, loaded)


def digest_of_scene(document: Document) -> str:
    """A pack's or a zip's scene counts alone, without the others."""
    content = document.record or (document.data and digest_of_data(document.data)) or document.file
    beside = document.actors, document.scene_names, document.warnings
    return digest_of(content, document.file and document.file.name, document.stem, *beside)


class NotesDigests:
    """A pack's scenes share one notes file, in which a change to one scene's part is none to the others."""

    def __init__(self) -> None:
        self._files_in, self._notes_in = cache(notes_files_in), cache(lambda file: Notes.in_document(Document.at(file)))
        self.of = cache(self._digest)

    def _digest(self, scene: Found, chosen: Path | bool, is_in_a_pack: bool) -> str:
        file = chosen if isinstance(chosen, Path) else None
        with suppress(OSError, InputError):  # making the scene will say what is wrong
            file = notes_beside(scene.file, self._files_in) if chosen is True else file
            if chosen is True and not file and (left_behind := notes_left_behind(scene.file, self._files_in)):
                return digest_of(None, left_behind)
            if file and is_in_a_pack:
                return digest_of(file.name, self._notes_in(file).bearing_on(scene.name, scene.id))
        return digest_of(file)


class Searches:
    """Repeats the searches for one scene's art and other files. Each is made once."""

    def __init__(self, source: Path, root: Path | None) -> None:
        self._root, self._folder = root, root if root and root.is_dir() else source.parent
        self._digest, self._finder = cache(self._search), cache(lambda source: Finder(source, root))

    def find_the_same(self, dependencies: Dependencies) -> bool:
        return all(self._digest(key) == digest for key, digest in dependencies.items())

    def of_files(self, files: Iterable[Path | None]) -> Dependencies:
        keys = (self._key("file", file) for file in files if file)
        return {key: self._digest(key) for key in keys}

    @contextmanager
    def noted_in(self, dependencies: Dependencies) -> Iterator[None]:
        """A digest is taken before its file is read, so one that is saved meanwhile is seen by the next build."""

        def note(named: str | None, source: Path) -> None:
            key = self._key("namesake", source) if named is None else self._key("named", source, named)
            with searches_reported_to(None):
                dependencies[key] = self._digest(key)

        with searches_reported_to(note):
            yield

    def _key(self, kind: str, file: Path, name: str = "") -> str:
        """A joined floor's art is looked for from that floor's own file."""
        return json.dumps([kind, path_from(self._folder, file), name])

    def _search(self, key: str) -> str:
        kind, file, name = json.loads(key)
        source, root = self._folder / file, self._root
        try:
            if kind == "file":
                return digest_of_data(source)
            if kind == "named" and root and root.is_file():
                return next(checksums_in_zip(name, source, root), "")
            beside = (file for _, file in namesakes(source, root, PICTURE_SUFFIXES))
            found = self._finder(source).files_named(name) if kind == "named" else beside
            arts = (Art(one, "") for one in found)
            is_art = (art for art in arts if not (art.is_our("drawing") if kind == "named" else art.is_ours))
            return next((digest_of_data(art.content) for art in is_art), "")
        except InputError:
            return "unreadable"
