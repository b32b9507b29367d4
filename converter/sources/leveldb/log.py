"""LevelDB's logs, which hold the newest writes. The manifest is a log too."""

from collections.abc import Iterator
from typing import NamedTuple

from converter.sources.leveldb.coding import Cursor, DamageError, Write, checksum, verify

_BLOCK_BYTES = 32_768
_HEADER_BYTES = 7
_WHOLE, _FIRST, _MIDDLE, _LAST = 1, 2, 3, 4
_DELETE, _PUT = 0, 1


class Log(NamedTuple):
    records: list[bytes]
    torn: bool  # it ends partway through a record, as after a crash


def read_log(data: bytes) -> Log:
    records: list[bytes] = []
    begun: list[bytes] = []
    for kind, piece in _pieces(data):
        if piece is None:
            return Log(records, torn=True)
        if kind not in ((_MIDDLE, _LAST) if begun else (_WHOLE, _FIRST)):
            raise DamageError("has a record with a piece missing")
        begun.append(piece)
        if kind in (_WHOLE, _LAST):
            records.append(b"".join(begun))
            begun = []
    return Log(records, torn=bool(begun))


def _pieces(data: bytes) -> Iterator[tuple[int, bytes | None]]:
    """Each piece of a record with its kind. A last piece that is cut off is None."""
    at = 0
    while at < len(data):
        room = _BLOCK_BYTES - at % _BLOCK_BYTES - _HEADER_BYTES
        start = at + _HEADER_BYTES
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


def writes_in(record: bytes) -> Iterator[Write]:
    """The writes of one batch."""
    cursor = Cursor(record)
    first_sequence, count = cursor.fixed(8), cursor.fixed(4)
    for sequence in range(first_sequence, first_sequence + count):
        tag, key = cursor.fixed(1), cursor.string()
        if tag not in (_DELETE, _PUT):
            raise DamageError("has a write of an unknown kind")
        yield Write(key, -sequence, cursor.string() if tag == _PUT else None)
    if cursor:
        raise DamageError("has more writes than it says")
