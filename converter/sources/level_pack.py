"""Foundry's packs from version 11: a LevelDB folder with each wall, token and so on under a key of its own."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from converter.errors import InputError
from converter.files.syntax import parse
from converter.files.text import decode
from converter.model.notices import Notice
from converter.model.words import listed
from converter.sources.entries import Entry
from converter.sources.leveldb import Database
from converter.sources.records import Pack, Record

# The fields in which a record holds only the ids of its children.
_SCENE_PARTS = ("walls", "tokens", "lights", "notes", "drawings", "tiles", "sounds", "templates", "regions", "levels")
_EMBEDDED = {
    "scenes": _SCENE_PARTS,
    "regions": ("behaviors",),
    "tokens": ("delta",),
    "delta": ("items", "effects"),
    "actors": ("items", "effects"),
    "items": ("effects",),
}


class LevelPack(Pack):
    is_sorted = True

    def __init__(self, folder: Entry, collections: Sequence[str]) -> None:
        super().__init__(folder)
        self._database = Database(folder)
        self._collections = collections
        self._pack_warnings: tuple[Notice, ...] = ()
        self._record_warnings: dict[str, tuple[Notice, ...]] = {}
        if doubts := listed(self._database.doubts):
            if next(self._database.items(), None) is None:
                cause = f"the pack is damaged: {doubts}; close Foundry, then copy or download the whole pack again"
                raise InputError(cause, file=folder.label)
            message = f"The pack may lack its newest scenes or changes: {doubts}."
            self._pack_warnings = (Notice("pack-unfinished", message),)

    @cached_property
    def _collection_of(self) -> dict[str, str]:
        return {
            record_id: collection
            for collection in self._collections
            for record_id, _ in self._stored(f"!{collection}!")
        }

    def ids(self) -> list[str]:
        return list(self._collection_of)

    def __contains__(self, record_id: str) -> bool:
        return record_id in self._collection_of

    def record(self, record_id: str) -> Record:
        collection = self._collection_of[record_id]
        key = f"!{collection}!{record_id}"
        record = self._parsed(key, dict(self._stored(key)).get("", b""))
        if absent := self._join(collection, record_id, {record_id: record}):
            message = "The pack lists a wall, token or other part of the scene that it does not hold."
            self._record_warnings[record_id] = (Notice("pack-part-missing", message, times=absent),)
        return record

    def warnings(self, record_id: str) -> tuple[Notice, ...]:
        return self._pack_warnings + self._record_warnings.get(record_id, ())

    def _join(self, collection: str, top_id: str, parents: dict[str, Record]) -> int:
        """Put children in place of their ids, and count those that are absent.

        `parents` are keyed by their path of ids, such as 'scene.token'.
        """
        absent = 0
        for field in _EMBEDDED.get(collection.rpartition(".")[2], ()):
            holders = {path: parent for path, parent in parents.items() if parent.get(field)}
            if holders:
                prefix = f"!{collection}.{field}!{top_id}."
                children = {
                    f"{top_id}.{rest}": self._parsed(prefix + rest, data) for rest, data in self._stored(prefix)
                }
                absent += self._join(f"{collection}.{field}", top_id, children)
                absent += sum(_adopt(parent, field, path, children) for path, parent in holders.items())
        return absent

    def _stored(self, prefix: str) -> Iterator[tuple[str, bytes]]:
        """The values under a prefix, each with the rest of its key."""
        start = prefix.encode("utf-8", "surrogateescape")
        for key, value in self._database.items(start):
            yield key[len(start) :].decode("utf-8", "surrogateescape"), value

    def _parsed(self, key: str, data: bytes) -> Record:
        try:
            value = parse(decode(data)) if data.startswith(b"{") else None
        except InputError:
            value = None
        if not isinstance(value, dict):
            raise InputError("the pack is damaged: this is not a record; download it again", ascii(key), self.label)
        return value


def _adopt(parent: Record, field: str, path: str, children: dict[str, Record]) -> int:
    """Fill one field, and count the listed children that are absent."""
    ids = parent[field]
    if isinstance(ids, str):  # a token's delta, which need not be stored
        parent[field] = children.get(f"{path}.{ids}")
    elif isinstance(ids, list):
        found = (children.get(f"{path}.{child}") if isinstance(child, str) else child for child in ids)
        parent[field] = [child for child in found if child is not None]
        return len(ids) - len(parent[field])
    return 0
