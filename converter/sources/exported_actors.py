"""Every actor in a source that the user names with --actors."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from converter.errors import InputError, blame
from converter.files.archives import is_zip, open_archive
from converter.sources.entries import DiskEntry, Entry
from converter.sources.packages import listed_packs, manifest_in
from converter.sources.packs import ACTORS, open_pack
from converter.sources.records import Record, records_under


def exported_actors(path: Path) -> list[Record]:
    """The actors of an export, a list or folder of exports, a pack, an Adventure, a module, a world or a zip."""
    entry = DiskEntry(path)
    with blame(entry.label):
        if actors := list(_actors_among(_records_in(entry))):
            return actors
        raise InputError("holds no Foundry actor; right-click an actor in Foundry and choose Export Data")


def _records_in(entry: Entry) -> Iterator[object]:
    if entry.is_folder or entry.suffix == ".db":
        for pack in (open_pack(part, ACTORS) for part in _packs_in(entry)):
            yield from map(pack.record, pack.ids())
    elif is_zip((document := entry.document()).start):
        from converter.sources.zips import zip_as_folder

        with open_archive(document) as archive:
            yield from _records_in(zip_as_folder(archive, entry))
    else:
        yield from document.value if isinstance(document.value, list) else [document.value]


def _packs_in(entry: Entry) -> list[Entry]:
    if (manifest := manifest_in(entry)) and (packs := listed_packs(entry, manifest)) is not None:
        return [pack.entry for pack in packs if pack.kind != "scene" and isinstance(pack.entry, Entry)]
    return [entry]


def _actors_among(records: Iterable[object]) -> Iterator[Record]:
    for record in records:
        if isinstance(record, dict):
            is_actor = any(isinstance(record.get(key), dict) for key in ("system", "data"))
            yield from [record] if is_actor else records_under(record, "actors")
