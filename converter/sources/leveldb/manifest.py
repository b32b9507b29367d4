"""LevelDB's manifest: a history of edits that says which tables and logs are in use."""

from dataclasses import dataclass, field

from converter.sources.leveldb.coding import Cursor, DamageError
from converter.sources.leveldb.log import read_log

_COMPARATOR, _LOG, _NEXT_FILE, _LAST_SEQUENCE, _COMPACT_POINTER, _OLD_TABLE, _NEW_TABLE = range(1, 8)
_PREVIOUS_LOG = 9


@dataclass
class Manifest:
    tables: dict[tuple[int, int], int] = field(default_factory=dict)  # sizes in bytes, by level and file number
    log: int | None = None  # this log and all later ones are in use
    previous_log: int = 0


def read_manifest(data: bytes) -> Manifest:
    manifest, log = Manifest(), read_log(data)
    for record in log.records:
        _apply(Cursor(record), manifest)
    if log.torn or manifest.log is None:
        raise DamageError("is cut off")
    return manifest


def _apply(edit: Cursor, manifest: Manifest) -> None:
    while edit:
        tag = edit.varint()
        if tag == _COMPARATOR:
            if edit.string() != b"leveldb.BytewiseComparator":
                raise DamageError("belongs to a program other than Foundry")
        elif tag == _LOG:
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
        elif tag in (_NEXT_FILE, _LAST_SEQUENCE):
            edit.varint()
        else:
            raise DamageError("has an edit of an unknown kind")
