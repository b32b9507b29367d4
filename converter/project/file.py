"""The project file: the sources, the outputs, and the options that hold for each scene in each output."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import Field, fields
from pathlib import Path
from typing import Any

from converter.encounter.setup import Setup
from converter.errors import InputError, UsageError, blame, gathering
from converter.files.document import Document
from converter.files.saving import real_path
from converter.files.syntax import KeyPath
from converter.files.typed import TypedFile, read_typed
from converter.games import built_in_named
from converter.messages import Phrase, parts_of
from converter.notes.document import enforce_backslashes_kept
from converter.options import BoardOptions, Options, ReadOptions, WriteOptions, file_path, key_values
from converter.outputs.making import Job
from converter.outputs.plan import Output
from converter.readers import reader_named
from converter.writers import WRITERS, Writer, writer_for

PROJECT_FILE = "vttgrid.toml"

# The options that a project can set, by their flags' names.
OPTIONS: dict[str, Field[Any]] = {
    one.metadata.get("flag", one.name).removeprefix("--").replace("_", "-"): one
    for kind in (BoardOptions, ReadOptions, WriteOptions)
    for one in fields(kind)
    if one.name not in ("to", "force")
}

_SUFFIXES = tuple(suffix for writer in WRITERS for suffix in writer.suffixes)

Keywords = dict[str, Any]  # options by their fields' names, and `strict`


class Project:
    """Raises all that is wrong with the file, before any map is read."""

    def __init__(self, file: Path) -> None:
        self.file, self.folder, document = file, file.parent, Document.at(file)
        self._setups: dict[str, Setup] = {}
        self._named_files = {file}
        with gathering() as self._faults, blame(document.label):
            self._typed = typed = read_typed(document, "project", "project file")
            self._faults += typed.faults
            self.jobs: int | None = typed.data.get("jobs")
            self.sources = list(self._sources(typed))
            self.keywords = self._keywords_in(typed.data, ())
            parts = typed.data.get("scenes", {}).items()
            self.scenes = {pattern: self._keywords_in(part, ("scenes", pattern)) for pattern, part in parts}
            self.outputs: list[Output] = []
            self._own_keywords: dict[Output, Keywords] = {}
            for path, entry in _each(typed.data, "outputs"):
                with self._faults.noted():
                    self.outputs.append(self._output(entry, path))

    def keywords_for(self, output: Output, patterns: Sequence[str]) -> Keywords:
        """An output's overrule the project's, and those under the `patterns` that a scene matches overrule both."""
        return _merged(self.keywords, self._own_keywords[output], *(self.scenes[pattern] for pattern in patterns))

    def job(self, writer: Writer, keywords: Keywords) -> Job:
        """Outputs with the same board share one setup, so that the map is annotated once."""
        if keywords.get("maps"):  # a token that is drawn needs its maps
            keywords = keywords | {"maps": [*keywords["maps"], *keywords.get("show", ())]}
        players = writer.for_players(keywords.get("players"))
        # What is revealed of a scene leaves the GM's own outputs whole.
        keywords = keywords | {"players": players, "reveal": keywords.get("reveal") if players else None}
        board, reading, writing = (_own(kind, keywords) for kind in (BoardOptions, ReadOptions, WriteOptions))
        if (key := repr(sorted(board.items()))) not in self._setups:
            self._setups[key] = Setup(**board)
        setup, is_strict = self._setups[key], keywords.get("strict", False)
        return Job(writer, ReadOptions(**reading), setup, WriteOptions(**writing), is_strict)

    def side_files(self) -> list[Path]:
        """Itself, and the notes, rule files, actors and pictures that it names."""
        return [*self._named_files, *(file for setup in self._setups.values() for file in setup.side_files)]

    def _sources(self, typed: TypedFile) -> Iterator[Path]:
        for path, written in _each(typed.data, "sources"):
            with self._faults.noted():
                source = self._path(written, path)
                # No shell has seen the pattern. Only * is wild, since names like 'Inn [30x20]' are common.
                name = source.name.replace("[", "[[]")
                pattern = name if name == "**" else re.sub(r"\*+", "*", name)  # glob refuses ** beside other text
                yield from ("*" in pattern and sorted(source.parent.glob(pattern))) or [source]

    def _output(self, entry: Mapping[str, Any], path: KeyPath) -> Output:
        keywords, place = self._keywords_in(entry, path), self._path(entry["output"], (*path, "output"))
        at = *path, "output"
        may_be_a_file = not (entry["output"].endswith(("/", "\\")) or place.is_dir())
        is_a_file = may_be_a_file and place.name.lower().endswith(_SUFFIXES)
        try:
            writer = writer_for(entry.get("to"), place if may_be_a_file else None)
        except UsageError as error:
            raise self._error(error, at) from None
        for_players = writer.for_players(_merged(self.keywords, keywords).get("players"))
        output = Output(writer, place, not (is_a_file or writer.gathers), for_players)
        self._own_keywords[output] = keywords
        own_places = map(real_path, (*self.sources, self.file))
        if writer.gathers and any(one.is_relative_to(real_path(place)) for one in own_places):
            raise self._typed.error("holds the project's own files; give the module a name of its own", at)
        if any((other.writer, other.path) == (writer, place) for other in self.outputs):
            raise self._typed.error("an earlier output has the same format and place; give each its own", at)
        if keywords.get("reveal", "all") != "all" and not for_players:
            raise self._typed.error("is for a handout; add players = true", (*path, "reveal"))
        for patterns in ([], *([pattern] for pattern in self.scenes)):
            self._check_together(output, path, patterns)
        return output

    def _check_together(self, output: Output, path: KeyPath, patterns: Sequence[str]) -> None:
        """A game's options can be judged only with the game."""
        parts = {(): self.keywords, path: self._own_keywords[output]} | {
            ("scenes", one): self.scenes[one] for one in patterns
        }
        try:
            self.job(output.writer, self.keywords_for(output, patterns))
        except UsageError as error:
            last = next((at for at, part in reversed(parts.items()) if "options" in part), path)
            self._faults.append(self._error(error, (*last, "option")))

    def _keywords_in(self, part: Mapping[str, Any], path: KeyPath) -> Keywords:
        """Each is tried alone, so that a fault has its own line."""
        keywords: Keywords = {"strict": part["strict"]} if "strict" in part else {}
        for key, option in OPTIONS.items():
            if key in part and part.get(f"no-{key}"):
                self._faults.append(self._typed.error(f"contradicts no-{key}; keep one", (*path, key)))
            elif part.get(f"no-{key}"):
                keywords[option.name] = False
            elif key in part:
                with self._faults.noted():
                    keywords[option.name] = self._checked(option, part[key], (*path, key))
        if "rules" in part and "rules" not in keywords:
            keywords.pop("options", None)
        return keywords

    def _checked(self, option: Field[Any], value: Any, path: KeyPath) -> Any:
        if option.metadata.get("many") and isinstance(value, str):
            value = [value]
        if option.name == "options":
            return key_values(value)
        if option.name == "actors":
            value = [self._path(one, path) for one in value]
        elif option.name == "rules":
            value = built_in_named(value) or self._path(value, path)
        elif option.name in ("notes", "image") and isinstance(value, str):
            if not (value := self._path(value, path)).is_file():
                raise self._typed.error(f"there is no file {value}; paths count from the project file", path)
            self._named_files.add(value)
        try:
            if option.name == "format":
                reader_named(value)
            else:
                self.job(WRITERS[0], {"players": True, option.name: value})
        except UsageError as error:
            raise self._error(error, path) from None
        return value

    def _path(self, written: str, path: KeyPath) -> Path:
        enforce_backslashes_kept(written, self._typed, path)
        expanded = os.path.expanduser(written.replace("\\", "/"))  # noqa: PTH111 - Path's raises on ~x
        try:
            return file_path(self.folder / expanded, UsageError)
        except UsageError as error:
            raise self._error(error, path) from None

    def _error(self, error: UsageError, path: KeyPath) -> InputError:
        return self._typed.error("".join(map(_with_its_key, parts_of(error.message))), path)


def _with_its_key(part: Phrase) -> str:
    """A project's keys are the flags' names."""
    return part.words.replace(f"--{part.option}", part.option) if part.option else part.words


def _each(data: Mapping[str, Any], key: str) -> list[tuple[KeyPath, Any]]:
    """The entries of a list, where one alone may stand for it."""
    value = data.get(key, [])
    return [((key, index), one) for index, one in enumerate(value)] if isinstance(value, list) else [((key,), value)]


def _own(kind: type[Options], keywords: Keywords) -> Keywords:
    return {one.name: keywords[one.name] for one in fields(kind) if one.name in keywords}


def _merged(*parts: Keywords) -> Keywords:
    """Tokens add up. So do a game's options, until another game is named."""
    merged: Keywords = {}
    for part in parts:
        is_another_game = "rules" in part and merged.get("rules", part["rules"]) != part["rules"]
        options = ({} if is_another_game else merged.get("options", {})) | part.get("options", {})
        merged |= part | {"options": options, "tokens": [*merged.get("tokens", ()), *part.get("tokens", ())]}
    return merged


def project_file_in(place: Path) -> Path:
    """`place` is the project's folder, or the file itself."""
    file = place if place.is_file() else place / PROJECT_FILE
    if file.exists():
        return file
    if not place.is_dir():
        raise InputError(
            "there is no such folder; check the name, and put it in quotes if it has spaces", file=str(place)
        )
    if (misnamed := file.with_name(f"{PROJECT_FILE}.txt")).exists():
        raise InputError("should have no .txt, which an editor has added; rename it", file=str(misnamed))
    command = "vttgrid init" + ("" if place == Path() else f' "{place}"')
    raise InputError(f"there is no project file; `{command}` writes a starter", file=str(file))
