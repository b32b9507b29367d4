"""Reads a LevelDB folder without locking or changing it, and refuses one that is damaged.

The libraries for this either rewrite the folder as they open it or skip damage in silence.
The format is described in doc/impl.md, doc/log_format.md and doc/table_format.md of google/leveldb.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from heapq import merge
from itertools import groupby
from operator import itemgetter

from converter.errors import InputError
from converter.sources.entries import Entry
from converter.sources.leveldb.coding import DamageError, Write
from converter.sources.leveldb.log import read_log, writes_in
from converter.sources.leveldb.manifest import Manifest, read_manifest
from converter.sources.leveldb.table import Table

_NEWEST_FIRST = itemgetter(0, 1)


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
            return read_manifest(self._bytes_of(name))

    def _read_table(self, number: int, size: int) -> tuple[str, Table]:
        name = f"{number:06}.sst" if self._folder.child(f"{number:06}.sst") else f"{number:06}.ldb"
        with self._reading(name):
            data = self._bytes_of(name)
            if len(data) != size:
                raise DamageError(f"has {len(data):,} bytes and should have {size:,}")
            return name, Table(data)

    def _read_logs(self, manifest: Manifest) -> Iterator[Write]:
        first = manifest.log or 0
        matches = (re.fullmatch(r"([0-9]{1,20})\.log", name, re.IGNORECASE) for name in self._folder.children)
        names = {int(match[1]): match[0] for match in matches if match}
        if first and first not in names:
            self.doubts.append(f"{first:06}.log is missing")
        for number, name in names.items():
            if number >= first or number == manifest.previous_log:
                with self._reading(name):
                    log = read_log(self._bytes_of(name))
                    for record in log.records:
                        yield from writes_in(record)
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
