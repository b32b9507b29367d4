"""Foundry's records, and the three kinds of pack that hold them."""

import io
import json
import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from converter import limits
from converter.errors import InputError, blame
from converter.files.document import START_BYTES, Document, decode, opening_of
from converter.model.notices import Notice
from converter.model.words import listed
from converter.sources.entries import Entry, download_order

Record = dict[str, Any]

SCENES = ("scenes", "adventures")
ACTORS = ("actors", "adventures")

_LEVELDB_DATA = re.compile(r"MANIFEST-\d+|\d{6,}\.ldb")
_LEVELDB_OTHER = re.compile(r"CURRENT|LOCK|LOG(\.old)?|\d{6,}\.log")
_KEPT_PARSED_BYTES = 4_000_000  # of a .db; the rest waits compressed, so that a large world takes little memory
_RECORD_SUFFIXES = (".json", ".yml", ".yaml")

# The fields in which a record holds only the ids of its children.
_SCENE_PARTS = ("walls", "tokens", "lights", "notes", "drawings", "tiles", "sounds", "templates", "regions", "levels")
EMBEDDED = {
    "scenes": _SCENE_PARTS,
    "regions": ("behaviors",),
    "tokens": ("delta",),
    "delta": ("items", "effects"),
    "actors": ("items", "effects"),
    "items": ("effects",),
}


class Pack(ABC):
    """Records by id. A large pack is never held parsed: its records are parsed as they are asked for."""

    index: dict[str, Any]  # by id, what it needs to fetch the record
    knows_kinds = False  # it gives only the kinds of record that were asked for

    @abstractmethod
    def record(self, record_id: str) -> Record: ...

    def folders(self) -> dict[str, Record]:
        """The folders that it sorts its records into, by id."""
        return {}

    def warnings(self, record_id: str) -> tuple[Notice, ...]:
        """What may be missing from a record that has been read."""
        return ()


def is_adventure(value: Any) -> bool:
    """An Adventure holds whole scenes and actors. So do the files of modules that bundle scenes."""
    return isinstance(value, dict) and isinstance(value.get("scenes"), list) and "walls" not in value


def text_in(record: Any, key: str) -> str:
    """A name or an id, or nothing if the record has none that is usable."""
    value = record.get(key) if isinstance(record, dict) else None
    return str(value).strip() if isinstance(value, str | int) else ""


def records_under(record: Record, key: str) -> list[Record]:
    entries = record.get(key)
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def by_id(records: Iterable[Record]) -> dict[str, Record]:
    return {text_in(record, "_id"): record for record in records}


def with_parts_read(adventure: Record, folder: Entry) -> Record:
    """An Adventure unpacked with foundryvtt-cli's expand option names files where its records were."""
    if not any(key in adventure for key in ("_id", "_key")):
        return adventure
    return adventure | {key: list(_parts(adventure.get(key), folder)) for key in ("scenes", "actors")}


def part_files(adventure: object, folder: Entry) -> list[Entry]:
    """The scene files that an expanded Adventure names, which are not to be found a second time by themselves."""
    paths = adventure["scenes"] if isinstance(adventure, dict) and is_adventure(adventure) else ()
    return [file for path in paths if isinstance(path, str) and (file := folder.follow(path))]


def _parts(entries: Any, folder: Entry) -> Iterator[Any]:
    for entry in entries if isinstance(entries, list) else ():
        if not isinstance(entry, str):
            yield entry
        elif file := folder.follow(entry):
            with blame(file.label):
                yield file.document().value
        else:
            raise InputError(f"the Adventure's part '{entry}' is missing; copy or unpack the whole Adventure again")


def is_leveldb(folder: Entry) -> bool:
    """True even of a pack that has lost some of its files, so that it is reported and not passed over."""
    names = folder.children
    has_log = "CURRENT" in names and any(re.fullmatch(r"\d{6,}\.log", name) for name in names)
    return has_log or any(map(_LEVELDB_DATA.fullmatch, names))


def is_leveldb_file(name: str) -> bool:
    return bool(_LEVELDB_DATA.fullmatch(name) or _LEVELDB_OTHER.fullmatch(name))


def open_pack(entry: Entry, collections: Sequence[str]) -> Pack:
    """`collections` are the kinds of record wanted, which only a pack that `knows_kinds` can heed."""
    if not entry.is_folder:
        return NedbPack(entry)
    if is_leveldb(entry):
        return LevelPack(entry, collections)
    return _UnpackedPack(entry)


class _UnpackedPack(Pack):
    """A folder with a JSON or YAML file for each record."""

    def __init__(self, folder: Entry) -> None:
        files, parts = {}, set()
        self._folders: list[Record] = []
        for file, home in _files_in(folder):
            record = _value(file)
            files[file] = text_in(record, "_id") or file.label, home
            parts.update(part_files(record, home))
            self._folders += [record] if text_in(record, "_key").startswith("!folders!") else []
        self.index = {record_id: (file, home) for file, (record_id, home) in files.items() if file not in parts}

    def folders(self) -> dict[str, Record]:
        return by_id(self._folders)

    def record(self, record_id: str) -> Record:
        file, folder = self.index[record_id]
        record = _value(file)
        with blame(file.label):
            return with_parts_read(record, folder) if is_adventure(record) else record


def _files_in(folder: Entry) -> Iterator[tuple[Entry, Entry]]:
    """Each record's file, with the folder that it is in."""
    for entry in download_order(folder):
        if entry.path != folder.path and entry.path.is_symlink():
            continue  # it could lead out of the module
        if entry.is_folder:
            yield from _files_in(entry)
        elif entry.suffix in _RECORD_SUFFIXES and not entry.name.startswith("."):
            yield entry, folder


def _value(file: Entry) -> Record:
    with blame(file.label):
        value = file.document().value
    return value if isinstance(value, dict) else {}


class NedbPack(Pack):
    """Up to version 10: a record on each line, where a later line replaces or deletes an earlier.

    A file that is cut between two records looks like an older copy of the pack, and cannot be told from one.
    """

    def __init__(self, file: Entry) -> None:
        self.index, self._bytes_read = {}, 0
        with blame(file.label), file.opened() as stream:
            for number, line in enumerate(_lines(stream, file), 1):
                if line.strip():
                    self._add(line, number)

    def record(self, record_id: str) -> Record:
        kept = self.index[record_id]
        record: Record = _parsed(zlib.decompress(kept)) if isinstance(kept, bytes) else kept
        return record

    def _add(self, line: bytes, number: int) -> None:
        record = _parsed(line, f"line {number}")
        if not isinstance(record, dict):
            cause = "the pack is damaged or incomplete: this line is not a whole record; copy or download it again"
            raise InputError(cause, f"line {number}")
        record_id = text_in(record, "_id")
        if record.get("$$deleted"):
            self.index.pop(record_id, None)
        elif record_id or "name" in record:  # NeDB's own lines, about its indexes, have neither
            self._bytes_read += len(line)
            is_early = self._bytes_read <= _KEPT_PARSED_BYTES
            self.index[record_id or f"line {number}"] = record if is_early else zlib.compress(line, 1)


def has_record_lines(document: Document) -> bool:
    """Whether a file of any name starts as a pack does: a record alone on its line, and then another."""
    if not document.opening.startswith('{"'):
        return False
    first, _, rest = document.read_bytes().partition(b"\n")
    return rest.startswith(b"{") and bool(text_in(_parsed(first), "_id"))


def starts_as_nedb(start: bytes) -> bool:
    """Other programs' .db files, such as Thumbs.db, are binary. An empty one is an empty pack."""
    return opening_of(start).lstrip("\0 \t\r\n")[:1] in ("", "{") and not _is_spread_over_lines(start)


def _is_spread_over_lines(start: bytes) -> bool:
    """Whether JSON that starts so has been laid out by an editor, as no pack's record is."""
    first, _, rest = opening_of(start).strip().partition("\n")
    return not first.rstrip().endswith("}") and rest.lstrip()[:1] in ('"', "{") and not rest.startswith('{"')


def _lines(stream: IO[bytes], file: Entry) -> Iterator[bytes]:
    start = stream.read(START_BYTES)
    stream.seek(0)
    if _is_spread_over_lines(start):
        value = file.document().value
        return (json.dumps(record).encode() for record in (value if isinstance(value, list) else [value]))
    # Only an editor saves a pack as UTF-16, so such a pack is small enough to hold.
    return iter(io.BytesIO(decode(stream.read()).encode("utf-8")) if b"\0" in start[:4] else stream)


def _parsed(line: bytes, place: str = "") -> Any:
    try:
        return json.loads(decode(line), strict=False)
    except (ValueError, InputError):
        return None
    except RecursionError:
        raise limits.too_deep(place) from None


class LevelPack(Pack):
    """From version 11: a LevelDB folder with each wall, token and so on under a key of its own."""

    knows_kinds = True

    def __init__(self, folder: Entry, collections: Sequence[str]) -> None:
        from converter.sources.leveldb import Database

        self._database, self._label = Database(folder), folder.label
        self._pack_warnings: tuple[Notice, ...] = ()
        self._record_warnings: dict[str, tuple[Notice, ...]] = {}
        if doubts := listed(self._database.doubts):
            if next(self._database.items(), None) is None:
                cause = f"the pack is damaged: {doubts}; close Foundry, then copy or download the whole pack again"
                raise InputError(cause, file=folder.label)
            message = f"The pack may lack its newest scenes or changes: {doubts}."
            self._pack_warnings = (Notice("pack-unfinished", message),)
        self.index = {record_id: kind for kind in collections for record_id, _ in self._stored(f"!{kind}!")}

    def record(self, record_id: str) -> Record:
        collection = self.index[record_id]
        key = f"!{collection}!{record_id}"
        record = self._parsed(key, dict(self._stored(key)).get("", b""))
        if absent := self._join(collection, record_id, {record_id: record}):
            message = "The pack lists a wall, token or other part of the scene that it does not hold."
            self._record_warnings[record_id] = (Notice("pack-part-missing", message, times=absent),)
        return record

    def folders(self) -> dict[str, Record]:
        return {key: folder for key, data in self._stored("!folders!") if isinstance(folder := _parsed(data), dict)}

    def warnings(self, record_id: str) -> tuple[Notice, ...]:
        return self._pack_warnings + self._record_warnings.get(record_id, ())

    def _join(self, collection: str, top_id: str, parents: dict[str, Record]) -> int:
        """Put children in place of their ids, and count those that are absent.

        `parents` are keyed by their path of ids, such as 'scene.token'.
        """
        absent = 0
        for field in EMBEDDED.get(collection.rpartition(".")[2], ()):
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
            value = json.loads(data, strict=False)
        except ValueError:
            value = None
        except RecursionError:
            raise limits.too_deep(ascii(key)) from None
        if not isinstance(value, dict):
            raise InputError("the pack is damaged: this is not a record; download it again", ascii(key), self._label)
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
