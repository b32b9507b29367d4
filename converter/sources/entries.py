"""Files and folders, seen in the same way whether they are on the disk or in a zip."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import cached_property
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO

from converter.errors import InputError, blame
from converter.files.document import Document, opened_file, read_file
from converter.files.saving import real_path
from converter.files.text import encodable


class Entry(ABC):
    """A file or a folder. It is only ever read."""

    name: str
    label: str  # how messages name it
    path: Path  # on the disk: itself, or the zip that holds it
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
    def opened(self) -> AbstractContextManager[IO[bytes]]: ...

    @abstractmethod
    def read_bytes(self, most_bytes: int | None = None) -> bytes: ...

    @abstractmethod
    def document(self) -> Document: ...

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
            names = sorted((path.name for path in self.path.iterdir()), key=name_order)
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


def name_order(name: str) -> tuple[str, str]:
    """An order that is the same on every system, so that the same scene gets the '-2'."""
    return name.casefold(), name
