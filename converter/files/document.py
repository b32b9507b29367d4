"""One input: a file, or a record taken from a pack."""

import errno
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from json import detect_encoding
from pathlib import Path
from typing import IO, Any

import charset_normalizer

from converter import limits
from converter.errors import InputError, is_path_too_long
from converter.files.syntax import parse
from converter.model.notices import Notice
from converter.model.origin import Origin
from converter.model.words import encodable

START_BYTES = 4096
_KEPT_TEXT_CHARACTERS = 2_000_000
_FORMAT_SUFFIXES = (".board", ".inch", ".foundry", ".roll20")


@dataclass
class Document:
    """Holds its content as `record` or `data`; with neither, it is read from `file` when first needed."""

    label: str  # how messages name it
    stem: str  # the scene's name when it has none of its own
    file: Path | None = None
    root: Path | None = None  # the folder or zip that the user named
    data: bytes | None = field(default=None, repr=False)
    record: Any = field(default=None, repr=False)
    actors: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, repr=False)
    warnings: tuple[Notice, ...] = ()  # about the pack that it came from
    filed_under: tuple[str, ...] = ()  # the folders that its pack or campaign keeps it in
    scene_names: Mapping[str, str] = field(default_factory=dict)  # by id, of those that its teleports lead to
    not_a_map: str = ""  # why, for a page that is to be passed over
    member: str = ""  # its path in `file`, if that is a zip

    @classmethod
    def at(cls, file: Path) -> "Document":
        stem = encodable(file.stem)
        if stem.lower().endswith(_FORMAT_SUFFIXES):
            stem = stem.rpartition(".")[0] or stem
        return cls(encodable(str(file)), stem, file, file.parent)

    @property
    def origin(self) -> Origin:
        return Origin(file=self.file, root=self.root, member=self.member)

    def read_bytes(self) -> bytes:
        if self.data is not None or self.record is not None or self.file is None:
            return self.data or b""
        return read_file(self.file)

    def page(self, name: str, record: Any) -> "Document":
        """One of the several maps that it holds."""
        return Document(f"{self.label}: {name}", name, self.file, self.root, record=record, member=self.member)

    @cached_property
    def start(self) -> bytes:
        """The first few thousand bytes, for telling formats apart."""
        if self.data is None and self.record is None and self.file is not None and self.file.is_file():
            return read_file(self.file, START_BYTES)
        if self.record is None:
            self.data = self.read_bytes()  # a pipe can be read only once
        return (self.data or b"")[:START_BYTES]

    @cached_property
    def opening(self) -> str:
        return opening_of(self.start)

    @cached_property
    def text(self) -> str:
        return decode(self.read_bytes())

    @cached_property
    def value(self) -> Any:
        """The content parsed as JSON, YAML or TOML."""
        if self.record is not None:
            return self.record
        value = parse(self.text)
        if len(self.text) > _KEPT_TEXT_CHARACTERS:
            del self.text  # an embedded picture would be held twice
        return value

    @property
    def parsed(self) -> Any:
        """`value` if something has asked for it already, and otherwise None."""
        return vars(self).get("value", self.record)

    def __getstate__(self) -> dict[str, Any]:
        """Another process is sent only what it cannot read again."""
        return {key: value for key, value in vars(self).items() if key not in ("start", "opening", "text", "value")}


def read_file(file: Path, most_bytes: int = -1) -> bytes:
    """A file's bytes, or an error that says why not."""
    with opened_file(file) as stream:
        return stream.read(most_bytes)


@contextmanager
def opened_file(file: Path) -> Iterator[IO[bytes]]:
    """A file to read from, or an error that says why not."""
    try:
        if file.is_dir():
            raise InputError("is a folder, and a file is needed here")
        limits.enforce(file.stat().st_size, limits.FILE_BYTES, "bytes")
        with file.open("rb") as stream:
            yield stream
    except OSError as error:
        if is_path_too_long(error):
            raise InputError("cannot be reached, since its path is too long; move it to a shallower folder") from None
        if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.EINVAL):  # the last is for a name that Windows forbids
            raise InputError("there is no such file; check the name, and put it in quotes if it has spaces") from None
        raise InputError(f"cannot be read ({error.strerror}); close any program that holds it") from None


def opening_of(start: bytes) -> str:
    """A file's first bytes as text, whatever they are."""
    return start.decode(detect_encoding(start), "replace")


def decode(data: bytes) -> str:
    """Text as editors really save it."""
    # With nothing sampled, the library never judges a text by its looks, which misreads 1 short UTF-8 file in 30.
    unicode = detect_encoding(data).removesuffix("-sig")
    match = charset_normalizer.from_bytes(data, steps=1, chunk_size=0, cp_isolation=[unicode, "cp1252"]).best()
    if match is None:
        raise InputError("is damaged, or is not in Unicode or Windows-1252; save it again as UTF-8")
    return str(match)
