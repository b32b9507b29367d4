"""LevelDB's tables: blocks of writes in order of key, with an index."""

from bisect import bisect_left
from collections.abc import Iterator

import cramjam

from converter import limits
from converter.sources.leveldb.coding import Cursor, DamageError, Write, verify

_FOOTER_BYTES = 48
_MAGIC = (0xDB4775248B80FB57).to_bytes(8, "little")
_TRAILER_BYTES = 8  # after each key: its sequence number, and whether it is put or deleted
_PLAIN, _SNAPPY = 0, 1
_MOST_SNAPPY_GROWTH = 22  # three bytes can stand for 64
_MOST_KEY_BYTES = 4096


class Table:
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
