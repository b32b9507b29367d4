"""Telling Foundry's three kinds of pack apart, and opening them."""

import re
from collections.abc import Iterator, Sequence

from converter.errors import blame
from converter.sources.entries import Entry
from converter.sources.records import Pack, Record, is_adventure, part_files, text_in, with_parts_read

SCENES = ("scenes", "adventures")
ACTORS = ("actors", "adventures")

_LEVELDB_DATA = re.compile(r"MANIFEST-\d+|\d{6,}\.ldb")
_LEVELDB_OTHER = re.compile(r"CURRENT|LOCK|LOG(\.old)?|\d{6,}\.log")
_RECORD_SUFFIXES = (".json", ".yml", ".yaml")


def is_leveldb(folder: Entry) -> bool:
    """True even of a pack that has lost some of its files, so that it is reported and not passed over."""
    names = folder.children
    has_log = "CURRENT" in names and any(re.fullmatch(r"\d{6,}\.log", name) for name in names)
    return has_log or any(map(_LEVELDB_DATA.fullmatch, names))


def is_leveldb_file(name: str) -> bool:
    return bool(_LEVELDB_DATA.fullmatch(name) or _LEVELDB_OTHER.fullmatch(name))


def open_pack(entry: Entry, collections: Sequence[str]) -> Pack:
    """`collections` are the kinds of record wanted, which only a pack that `is_sorted` can heed."""
    if not entry.is_folder:
        from converter.sources.nedb import NedbPack

        return NedbPack(entry)
    if is_leveldb(entry):
        from converter.sources.level_pack import LevelPack

        return LevelPack(entry, collections)
    return _UnpackedPack(entry)


class _UnpackedPack(Pack):
    """A folder with a JSON or YAML file for each record."""

    def __init__(self, folder: Entry) -> None:
        super().__init__(folder)
        files, parts = {}, set()
        for file, home in _files_in(folder):
            record = _value(file)
            files[file] = text_in(record, "_id") or file.label, home
            parts.update(part_files(record, home))
        self._files = {record_id: (file, home) for file, (record_id, home) in files.items() if file not in parts}

    def ids(self) -> list[str]:
        return list(self._files)

    def __contains__(self, record_id: str) -> bool:
        return record_id in self._files

    def record(self, record_id: str) -> Record:
        file, folder = self._files[record_id]
        record = _value(file)
        with blame(file.label):
            return with_parts_read(record, folder) if is_adventure(record) else record


def _files_in(folder: Entry) -> Iterator[tuple[Entry, Entry]]:
    """Each record's file, with the folder that it is in."""
    for entry in folder.children.values():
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
