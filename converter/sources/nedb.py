"""Foundry's packs up to version 10: a record on each line, where a later line replaces or deletes an earlier."""

import io
import json
import zlib
from collections.abc import Iterator
from typing import IO, Any

from converter.errors import InputError, blame
from converter.files.document import Document
from converter.files.text import decode, encoding_of
from converter.sources.entries import Entry
from converter.sources.records import Pack, Record, text_in


class NedbPack(Pack):
    def __init__(self, file: Entry) -> None:
        super().__init__(file)
        self._packed_lines: dict[str, bytes] = {}  # compressed, so that a large world takes little memory
        with blame(file.label), file.opened() as stream:
            for number, line in enumerate(_lines(stream), 1):
                if line.strip():
                    self._add(line, number)

    def ids(self) -> list[str]:
        return list(self._packed_lines)

    def __contains__(self, record_id: str) -> bool:
        return record_id in self._packed_lines

    def record(self, record_id: str) -> Record:
        record: Record = _parsed(zlib.decompress(self._packed_lines[record_id]))
        return record

    def _add(self, line: bytes, number: int) -> None:
        record = _parsed(line)
        if not isinstance(record, dict):
            cause = "the pack is damaged or incomplete: this line is not a whole record; copy or download it again"
            raise InputError(cause, f"line {number}")
        record_id = text_in(record, "_id")
        if record.get("$$deleted"):
            self._packed_lines.pop(record_id, None)
        elif record_id or "name" in record:  # NeDB's own lines, about its indexes, have neither
            self._packed_lines[record_id or f"line {number}"] = zlib.compress(line, 1)


def has_record_lines(document: Document) -> bool:
    """Whether a file of any name starts as a pack does: a record alone on its line, and then another."""
    if not document.start.startswith(b'{"'):
        return False
    first, _, rest = document.read_bytes().partition(b"\n")
    return rest.startswith(b"{") and bool(text_in(_parsed(first), "_id"))


def _lines(stream: IO[bytes]) -> Iterator[bytes]:
    start = stream.read(4)
    stream.seek(0)
    # Only an editor gives a pack another encoding, so such a pack is small enough to hold.
    return iter(io.BytesIO(decode(stream.read()).encode("utf-8")) if encoding_of(start) else stream)


def _parsed(line: bytes) -> Any:
    try:
        return json.loads(decode(line), strict=False)
    except (ValueError, RecursionError, InputError):
        return None
