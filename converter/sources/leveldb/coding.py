"""The numbers, strings and checksums that all of LevelDB's files are made of."""

from typing import NamedTuple

import google_crc32c

_MASK_DELTA = 0xA282EAD8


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
