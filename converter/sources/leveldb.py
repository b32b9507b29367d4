"""Reads a LevelDB folder without locking or changing it, and refuses one that is damaged.

The libraries for this either rewrite the folder as they open it or skip damage in silence.
The format is described in doc/impl.md, doc/log_format.md and doc/table_format.md of google/leveldb.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from heapq import merge
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import cramjam
import google_crc32c

from converter import limits
from converter.errors import InputError
from converter.sources.entries import Entry

_MASK_DELTA = 0xA282EAD8

BLOCK_BYTES = 32_768
HEADER_BYTES = 7
WHOLE, FIRST, MIDDLE, LAST = 1, 2, 3, 4
_DELETE, PUT = 0, 1

COMPARATOR, LOG, NEXT_FILE, LAST_SEQUENCE, _COMPACT_POINTER, _OLD_TABLE, _NEW_TABLE = range(1, 8)
_PREVIOUS_LOG = 9
BYTEWISE = b"leveldb.BytewiseComparator"

_FOOTER_BYTES = 48
_MAGIC = (0xDB4775248B80FB57).to_bytes(8, "little")
_TRAILER_BYTES = 8  # after each key: its sequence number, and whether it is put or deleted
_PLAIN, _SNAPPY = 0, 1
_MOST_SNAPPY_GROWTH = 22  # three bytes can stand for 64
_MOST_KEY_BYTES = 4096

_NEWEST_FIRST = itemgetter(0, 1)


class DamageError(Exception):
    """A file is not as LevelDB wrote it. The message ends a sentence that starts with the file's name."""


class Write(NamedTuple):
    """One version of a key. Writes sort by key, and then newest first."""

    key: bytes
    age: int  # the sequence number, negated
    value: bytes | None  # None deletes the key


class Cursor:
    """Reads through some bytes, and never past their end."""

    __slots__ = ("at", "data")

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 0

    def __bool__(self) -> bool:
        return self.at < len(self.data)

    def take(self, size: int) -> bytes:
        start, self.at = self.at, self.at + size
        if self.at > len(self.data):
            raise DamageError("has a record that is cut off")
        return self.data[start : self.at]

    def fixed(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def varint(self) -> int:
        number = 0
        for shift in range(0, 70, 7):
            byte = self.take(1)[0]
            number |= (byte & 0x7F) << shift
            if byte < 0x80:
                return number
        raise DamageError("has a number that never ends")

    def string(self) -> bytes:
        return self.take(self.varint())


def checksum(data: bytes) -> int:
    """CRC-32C, rotated and offset as LevelDB stores it."""
    crc: int = google_crc32c.value(data)
    return ((crc >> 15 | crc << 17) + _MASK_DELTA) & 0xFFFFFFFF


def verify(data: bytes, stored: int) -> None:
    if checksum(data) != stored:
        raise DamageError("fails its checksum")


class Log(NamedTuple):
    records: list[bytes]
    torn: bool  # it ends partway through a record, as after a crash


def _read_log(data: bytes) -> Log:
    records: list[bytes] = []
    begun: list[bytes] = []
    for kind, piece in _pieces(data):
        if piece is None:
            return Log(records, torn=True)
        if kind not in ((MIDDLE, LAST) if begun else (WHOLE, FIRST)):
            raise DamageError("has a record with a piece missing")
        begun.append(piece)
        if kind in (WHOLE, LAST):
            records.append(b"".join(begun))
            begun = []
    return Log(records, torn=bool(begun))


def _pieces(data: bytes) -> Iterator[tuple[int, bytes | None]]:
    """Each piece of a record with its kind. A last piece that is cut off is None."""
    at = 0
    while at < len(data):
        room = BLOCK_BYTES - at % BLOCK_BYTES - HEADER_BYTES
        start = at + HEADER_BYTES
        if room < 0:  # filler at the end of a block
            at = start + room
            continue
        if start > len(data) or (not any(data[at:start]) and not any(data[start:])):
            yield 0, None
            return
        header = Cursor(data[at:start])
        stored, size, kind = header.fixed(4), header.fixed(2), header.fixed(1)
        at = start + size
        if size > room or (at > len(data) and _has_whole_record(data[start - 1 :], stored)):
            raise DamageError("has a record of the wrong length")
        if at > len(data):
            yield kind, None
            return
        verify(data[start - 1 : at], stored)
        yield kind, data[start:at]


def _has_whole_record(rest: bytes, stored: int) -> bool:
    """No checksum covers a length, so a damaged one looks like a torn record, unless a shorter one fits."""
    return any(checksum(rest[:size]) == stored for size in range(1, len(rest) + 1))


def _writes_in(record: bytes) -> Iterator[Write]:
    """The writes of one batch."""
    cursor = Cursor(record)
    first_sequence, count = cursor.fixed(8), cursor.fixed(4)
    for sequence in range(first_sequence, first_sequence + count):
        tag, key = cursor.fixed(1), cursor.string()
        if tag not in (_DELETE, PUT):
            raise DamageError("has a write of an unknown kind")
        yield Write(key, -sequence, cursor.string() if tag == PUT else None)
    if cursor:
        raise DamageError("has more writes than it says")


@dataclass
class Manifest:
    tables: dict[tuple[int, int], int] = field(default_factory=dict)  # sizes in bytes, by level and file number
    log: int | None = None  # this log and all later ones are in use
    previous_log: int = 0


def _manifest_in(data: bytes) -> Manifest:
    manifest, log = Manifest(), _read_log(data)
    for record in log.records:
        _apply(Cursor(record), manifest)
    if log.torn or manifest.log is None:
        raise DamageError("is cut off")
    return manifest


def _apply(edit: Cursor, manifest: Manifest) -> None:
    while edit:
        tag = edit.varint()
        if tag == COMPARATOR:
            if edit.string() != BYTEWISE:
                raise DamageError("belongs to a program other than Foundry")
        elif tag == LOG:
            manifest.log = edit.varint()
        elif tag == _PREVIOUS_LOG:
            manifest.previous_log = edit.varint()
        elif tag == _OLD_TABLE:
            manifest.tables.pop((edit.varint(), edit.varint()), None)
        elif tag == _NEW_TABLE:
            level, number, size = edit.varint(), edit.varint(), edit.varint()
            _first_key, _last_key = edit.string(), edit.string()
            manifest.tables[level, number] = size
        elif tag == _COMPACT_POINTER:
            _level, _key = edit.varint(), edit.string()
        elif tag in (NEXT_FILE, LAST_SEQUENCE):
            edit.varint()
        else:
            raise DamageError("has an edit of an unknown kind")


class TableFile:
    """Every checksum is verified at once, but a block is unpacked only when its keys are wanted."""

    def __init__(self, data: bytes) -> None:
        if len(data) < _FOOTER_BYTES or not data.endswith(_MAGIC):
            raise DamageError("is cut off")
        self._data = data
        footer = Cursor(data[-_FOOTER_BYTES:])
        _filters, index = _span(footer), _span(footer)
        self._verify(index)
        entries = list(_entries(self._unpacked(index)))
        self._last_keys = [key[:-_TRAILER_BYTES] for key, _ in entries]
        self._blocks = [_span(Cursor(handle)) for _, handle in entries]
        end = 0
        for block in self._blocks:
            if block.start < end:
                raise DamageError("has blocks that overlap")
            self._verify(block)
            end = block.stop
        self._last_read: tuple[int, list[Write]] = -1, []

    def writes(self, prefix: bytes) -> Iterator[Write]:
        """The writes to keys that start with `prefix`."""
        for number in range(bisect_left(self._last_keys, prefix), len(self._blocks)):
            for write in self._block(number):
                if write.key.startswith(prefix):
                    yield write
                elif write.key > prefix:
                    return

    def _block(self, number: int) -> list[Write]:
        if self._last_read[0] != number:
            self._last_read = number, [_write(*entry) for entry in _entries(self._unpacked(self._blocks[number]))]
        return self._last_read[1]

    def _verify(self, block: slice) -> None:
        end = block.stop + 1  # the byte that says how the block is packed is covered too
        if end + 4 > len(self._data):
            raise DamageError("is cut off")
        verify(self._data[block.start : end], int.from_bytes(self._data[end : end + 4], "little"))

    def _unpacked(self, block: slice) -> bytes:
        packed, packing = self._data[block], self._data[block.stop]
        if packing == _PLAIN:
            return packed
        if packing != _SNAPPY:
            raise DamageError("is packed in a way that Foundry does not use")
        if Cursor(packed).varint() > min(len(packed) * _MOST_SNAPPY_GROWTH, limits.FILE_BYTES):
            raise DamageError("has a block of an impossible size")
        try:
            return bytes(cramjam.snappy.decompress_raw(packed))
        except cramjam.DecompressionError:
            raise DamageError("has a block that cannot be unpacked") from None


def _span(handle: Cursor) -> slice:
    start = handle.varint()
    return slice(start, start + handle.varint())


def _entries(block: bytes) -> Iterator[tuple[bytes, bytes]]:
    """A block's keys and values. Each key is stored as its difference from the one before."""
    restart_points = int.from_bytes(block[-4:], "little")
    end = len(block) - 4 * (restart_points + 1)
    if end < 0:
        raise DamageError("has a block that is cut off")
    cursor, key = Cursor(block[:end]), b""
    while cursor:
        shared, added, value_size = cursor.varint(), cursor.varint(), cursor.varint()
        if shared > len(key) or not _TRAILER_BYTES <= shared + added <= _MOST_KEY_BYTES:
            raise DamageError("has a key of an impossible size")
        key = key[:shared] + cursor.take(added)
        yield key, cursor.take(value_size)


def _write(key: bytes, value: bytes) -> Write:
    sequence, is_put = divmod(int.from_bytes(key[-_TRAILER_BYTES:], "little"), 256)
    return Write(key[:-_TRAILER_BYTES], -sequence, value if is_put else None)


class Database:
    """The tables and logs that CURRENT and the manifest name. Any others are leftovers, and are not read."""

    def __init__(self, folder: Entry) -> None:
        self._folder = folder
        self.doubts: list[str] = []  # why the newest writes may be absent; LevelDB itself lets these pass
        manifest = self._read_manifest()
        self._tables = dict(self._read_table(number, size) for (_, number), size in sorted(manifest.tables.items()))
        self._logged = sorted(self._read_logs(manifest), key=_NEWEST_FIRST)

    def items(self, prefix: bytes = b"") -> Iterator[tuple[bytes, bytes]]:
        """The newest value of each key that starts with `prefix` and is not deleted, in order of key."""
        streams = [self._log_writes(prefix), *(self._table_writes(name, prefix) for name in self._tables)]
        for key, versions in groupby(merge(*streams, key=_NEWEST_FIRST), itemgetter(0)):
            if (value := next(versions).value) is not None:
                yield key, value

    def _log_writes(self, prefix: bytes) -> Iterator[Write]:
        at = bisect_left(self._logged, prefix, key=itemgetter(0))
        while at < len(self._logged) and self._logged[at].key.startswith(prefix):
            yield self._logged[at]
            at += 1

    def _table_writes(self, name: str, prefix: bytes) -> Iterator[Write]:
        with self._reading(name):
            yield from self._tables[name].writes(prefix)

    def _read_manifest(self) -> Manifest:
        with self._reading("CURRENT"):
            name = self._bytes_of("CURRENT").decode("ascii", "replace").strip()
            if not re.fullmatch(r"MANIFEST-\d{1,20}", name):
                raise DamageError("names no manifest")
        with self._reading(name):
            return _manifest_in(self._bytes_of(name))

    def _read_table(self, number: int, size: int) -> tuple[str, TableFile]:
        name = f"{number:06}.sst" if self._folder.child(f"{number:06}.sst") else f"{number:06}.ldb"
        with self._reading(name):
            data = self._bytes_of(name)
            if len(data) != size:
                raise DamageError(f"has {len(data):,} bytes and should have {size:,}")
            return name, TableFile(data)

    def _read_logs(self, manifest: Manifest) -> Iterator[Write]:
        first = manifest.log or 0
        matches = (re.fullmatch(r"([0-9]{1,20})\.log", name, re.IGNORECASE) for name in self._folder.children)
        names = {int(match[1]): match[0] for match in matches if match}
        if first and first not in names:
            self.doubts.append(f"{first:06}.log is missing")
        for number, name in names.items():
            if number >= first or number == manifest.previous_log:
                with self._reading(name):
                    log = _read_log(self._bytes_of(name))
                    for record in log.records:
                        yield from _writes_in(record)
                if log.torn:
                    self.doubts.append(f"{name} ends in the middle of a change")

    def _bytes_of(self, name: str) -> bytes:
        if (file := self._folder.child(name)) is None:
            raise DamageError("is missing")
        return file.read_bytes()

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        try:
            yield
        except DamageError as damage:
            cause = f"the pack is damaged: {name} {damage}; close Foundry, then copy or download the whole pack again"
            raise InputError(cause, file=self._folder.label) from None
