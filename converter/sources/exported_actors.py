"""The actors that `--actors` names: an export, a folder of exports, or a pack."""

from pathlib import Path

from converter.errors import InputError, blame
from converter.sources.entries import DiskEntry
from converter.sources.packs import ACTORS, open_pack
from converter.sources.records import Record, is_adventure, records_under


def exported_actors(path: Path) -> list[Record]:
    entry = DiskEntry(path)
    with blame(entry.label):
        if entry.is_folder or entry.suffix == ".db":
            pack = open_pack(entry, ACTORS)
            records = [pack.record(record_id) for record_id in pack.ids()]
        else:
            value = entry.document().value
            records = value if isinstance(value, list) else [value]
        found = [
            one for record in records for one in (records_under(record, "actors") if is_adventure(record) else [record])
        ]
        actors = [record for record in found if isinstance(record, dict) and ("system" in record or "data" in record)]
        if not actors:
            raise InputError("holds no Foundry actor; right-click an actor in Foundry and choose Export Data")
        return actors
