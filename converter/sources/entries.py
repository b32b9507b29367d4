"""Files and folders, seen in the same way whether they are on the disk or in a zip."""

import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import cached_property
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO

from converter import limits
from converter.errors import InputError, blame
from converter.files.archives import Archive
from converter.files.document import Document, opened_file, read_file
from converter.files.saving import real_path
from converter.model.words import encodable


class Entry(ABC):
    """A file or a folder. It is only ever read."""

    name: str
    label: str  # how messages name it
    path: Path  # on the disk: itself, or the zip that holds it
    member: str = ""  # its path in that zip
    is_folder: bool

    @property
    @abstractmethod
    def children(self) -> Mapping[str, "Entry"]:
        """What a folder holds, in order of name."""

    @property
    @abstractmethod
    def identity(self) -> Hashable:
        """The same for every way of naming this entry."""

    @abstractmethod
    def read_bytes(self, most_bytes: int | None = None) -> bytes: ...

    @abstractmethod
    def document(self) -> Document: ...

    def opened(self) -> AbstractContextManager[IO[bytes]]:
        return BytesIO(self.read_bytes())

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def child(self, name: str) -> "Entry | None":
        """The child of that name, in any letter case, as on Windows."""
        if name in self.children:
            return self.children[name]
        return next((entry for known, entry in self.children.items() if known.lower() == name.lower()), None)

    def follow(self, named: str) -> "Entry | None":
        """The entry at a path that a file in this folder names, which may not lead out of the folder."""
        steps = [step for step in named.replace("\\", "/").split("/") if step not in ("", ".")]
        entry: Entry | None = self
        for step in steps:
            entry = entry and entry.child(step)
        linked_out = entry and not real_path(entry.path).is_relative_to(real_path(self.path))
        if ".." in steps or linked_out:
            raise InputError(f"the path '{named}' leads out of its folder, so it is not read; give it as a source")
        return entry if steps else None


class DiskEntry(Entry):
    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = encodable(path.name)
        self.label = encodable(str(path))
        try:
            self.is_folder = path.is_dir()
        except OSError:
            self.is_folder = False  # reading it will say why

    @cached_property
    def children(self) -> Mapping[str, Entry]:
        if not self.is_folder:
            return {}
        try:
            names = sorted((path.name for path in self.path.iterdir()), key=_name_order)
        except OSError as error:
            raise InputError(f"cannot be searched ({error.strerror}); check who may read it", file=self.label) from None
        return {name: DiskEntry(self.path / name) for name in names}

    @property
    def identity(self) -> Path:
        return real_path(self.path)

    def opened(self) -> AbstractContextManager[IO[bytes]]:
        return opened_file(self.path) if self._piped is None else BytesIO(self._piped)

    def read_bytes(self, most_bytes: int | None = None) -> bytes:
        with blame(self.label):
            return read_file(self.path, -1 if most_bytes is None else most_bytes)

    def document(self) -> Document:
        return replace(Document.at(self.path), data=self._piped)

    @cached_property
    def _piped(self) -> bytes | None:
        """The content of a pipe, which can be read only once."""
        with suppress(OSError):
            return self.read_bytes() if self.path.is_fifo() else None
        return None


def _name_order(name: str) -> tuple[str, str]:
    """An order that is the same on every system, so that the same scene gets the '-2'."""
    return name.casefold(), name


def download_order(folder: Entry) -> list[Entry]:
    """Its children, with a browser's later downloads, such as 'NAME (1).json', after the first, which they replace."""

    def order(entry: Entry) -> tuple[tuple[str, str], int]:
        copy = re.fullmatch(r"(.*?) ?\((\d+)\)(\.\w+)", entry.name)
        return (_name_order(copy[1] + copy[3]), int(copy[2])) if copy else (_name_order(entry.name), 0)

    return sorted(folder.children.values(), key=order)


def zip_as_folder(archive: Archive, file: Entry) -> Entry:
    """The top of the zip."""
    top = _ZipEntry(archive, file, "", is_folder=True)
    for steps in sorted((name.split("/") for name in archive.names), key=lambda steps: list(map(_name_order, steps))):
        limits.enforce(len(steps), limits.NESTING_DEPTH, "folders one inside another")
        entry = top
        for depth, step in enumerate(steps, 1):
            entry = entry.add(step, is_folder=depth < len(steps))
    return _without_wrapping(top, Path(file.name).stem)


def _without_wrapping(top: Entry, name: str) -> Entry:
    """Zipping a folder puts it one level down, which should not show in the outputs' layout."""
    while len(shown := [child for child in top.children.values() if not is_hidden(child)]) == 1 and shown[0].is_folder:
        top = shown[0]
    top.name = name
    return top


class _ZipEntry(Entry):
    def __init__(self, archive: Archive, file: Entry, member: str, is_folder: bool) -> None:
        self.name, self.label = member.rpartition("/")[2], f"{file.label}/{member}".removesuffix("/")
        self.path, self.member, self.is_folder = file.path, member, is_folder
        self._archive, self._file = archive, file
        self._children: dict[str, _ZipEntry] = {}

    def add(self, name: str, is_folder: bool) -> "_ZipEntry":
        if name not in self._children:
            self._children[name] = _ZipEntry(self._archive, self._file, f"{self.member}/{name}".lstrip("/"), is_folder)
        return self._children[name]

    @property
    def children(self) -> Mapping[str, Entry]:
        return self._children

    @property
    def identity(self) -> str:
        return self.label

    def read_bytes(self, most_bytes: int | None = None) -> bytes:
        with blame(self._file.label):
            if self.is_folder:
                raise InputError("is a folder, and a file is needed here", file=self.label)
            return self._archive.read(self.member, most_bytes)

    def document(self) -> Document:
        stem = Document.at(Path(self.name)).stem
        return Document(self.label, stem, self.path, self.path, data=self.read_bytes(), member=self.member)


def is_hidden(entry: Entry) -> bool:
    """What a file manager would not show, or a tool left behind. It is neither read nor counted."""
    return entry.name.startswith(".") or entry.name in ("__MACOSX", "node_modules")
