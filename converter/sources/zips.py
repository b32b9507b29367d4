"""A zip seen as a folder."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import IO

from converter import limits
from converter.errors import InputError, blame
from converter.files.archives import Archive
from converter.files.document import Document
from converter.sources.entries import Entry, name_order
from converter.sources.sifting import is_hidden


def zip_as_folder(archive: Archive, file: Entry) -> Entry:
    """The top of the zip. Steps of a member's path that would lead out of the zip are dropped."""
    top = _Member(archive, file, file.name, file.label)
    paths = {member: [step for step in member.split("/") if step not in ("", ".", "..")] for member in archive.names}
    for member in sorted(paths, key=lambda member: [name_order(step) for step in paths[member]]):
        limits.enforce(len(paths[member]), limits.NESTING_DEPTH, "folders one inside another")
        folder = top
        for step in paths[member][:-1]:
            folder = folder.add(step)
        for step in paths[member][-1:]:
            folder.add(step, member)
    return _without_wrapping(top, Path(file.name).stem)


def _without_wrapping(top: Entry, name: str) -> Entry:
    """Zipping a folder puts it one level down, which should not show in the outputs' layout."""
    while len(shown := [child for child in top.children.values() if not is_hidden(child)]) == 1 and shown[0].is_folder:
        top = shown[0]
    top.name = name
    return top


class _Member(Entry):
    def __init__(self, archive: Archive, file: Entry, name: str, label: str, member: str = "") -> None:
        self.name, self.label, self.path, self.is_folder = name, label, file.path, not member
        self._archive, self._file, self._member = archive, file, member
        self._children: dict[str, _Member] = {}

    def add(self, name: str, member: str = "") -> "_Member":
        if name not in self._children:
            self._children[name] = _Member(self._archive, self._file, name, f"{self.label}/{name}", member)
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
            return self._archive.read(self._member, most_bytes)

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        yield BytesIO(self.read_bytes())

    def document(self) -> Document:
        named = Document.at(Path(self.name))
        return replace(named, label=self.label, file=self.path, root=self.path, data=self.read_bytes())
