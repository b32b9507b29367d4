"""A scene's record as plain JSON, and the small operations on it. Paths are keys joined by dots."""

import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from hashlib import blake2b
from itertools import count
from typing import Any, TypeGuard

from converter.errors import InputError
from converter.files.fields import Fields
from converter.files.syntax import enforce_depth
from converter.model.notices import Notice
from converter.model.words import count_of, encodable

Record = dict[str, Any]

COLLECTIONS = ("walls", "tokens", "lights", "regions", "drawings", "notes", "sounds", "templates", "tiles")
EVERY_COLLECTION = " ".join(COLLECTIONS)  # for `entries_at`, as are the next two
ITEMS, EFFECTS = "tokens.delta.items", "tokens.delta.effects tokens.delta.items.effects"
_ID = re.compile(r"[A-Za-z0-9]{16}")


def copy_of(source: Mapping[str, Any], warnings: list[Notice]) -> Record:
    """A deep copy that JSON can hold, in which every collection is a list of objects."""
    enforce_depth(source)
    record: Record = _as_json(dict(source))
    strays = 0
    for key in (*COLLECTIONS, "levels"):
        stored = record.get(key)
        record[key] = objects_in(stored)
        strays += sum(entry is not None for entry in stored) - len(record[key]) if isinstance(stored, list) else 0
    for region in record["regions"]:
        region |= {key: objects_in(region.get(key)) for key in ("shapes", "behaviors")}
    if strays:
        message = f"The source lists {count_of(strays, 'thing')} by id alone, without data: left out."
        warnings.append(Notice("foundry-invalid", message))
    return record


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {encodable(str(key)): _as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_as_json, value))
    if isinstance(value, float):
        return value if math.isfinite(value) else None  # Foundry itself stores 'endless' as null
    return value if value is None or isinstance(value, int) else encodable(str(value))


def objects_in(value: Any) -> list[Record]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def entries_at(record: Record, paths: str) -> list[Record]:
    """All the objects at some paths, which have spaces between them and may lead through lists. "" is the record."""
    found = []
    for path in paths.split() or [""]:
        entries = [record]
        for key in filter(None, path.split(".")):
            values = (entry.get(key) for entry in entries)
            entries = [one for value in values for one in ([value] if isinstance(value, dict) else objects_in(value))]
        found += entries
    return found


def placed_in(record: Record) -> list[tuple[str, Record]]:
    """Everything that lies on the canvas, each with the key of its collection."""
    return [(key, entry) for key in COLLECTIONS for entry in record.get(key, ())]


def remove(listed: list[Any], entries: Iterable[Record]) -> None:
    """Take these very objects out of a list, and not others that are equal to them."""
    gone = set(map(id, entries))
    listed[:] = [entry for entry in listed if id(entry) not in gone]


def value_at(entry: Record, path: str) -> Any:
    return Fields(entry).within(*path.split(".")).value


def number_at(entry: Record, path: str, default: float = 0) -> float:
    """Anything but a number gives the default, for fields that no reader has checked."""
    with suppress(InputError):
        return Fields(value_at(entry, path)).number(default)
    return default


def group_at(entry: Record, path: str) -> Record:
    """The object at a path, made if there is none."""
    for key in filter(None, path.split(".")):
        if not isinstance(entry.get(key), dict):
            entry[key] = {}
        entry = entry[key]
    return entry


def put(entry: Record, path: str, value: Any) -> None:
    group, _, key = path.rpartition(".")
    group_at(entry, group)[key] = value


def take(entry: Record, path: str) -> Any:
    """Remove a value, if it is there, and return it."""
    group, _, key = path.rpartition(".")
    holder = value_at(entry, group) if group else entry
    return holder.pop(key, None) if isinstance(holder, dict) else None


def rename(entry: Record, new_paths: Mapping[str, str]) -> None:
    """Move values to their new paths, where those hold nothing yet."""
    for old, new in new_paths.items():
        if (value := take(entry, old)) not in (None, "") and value_at(entry, new) is None:
            put(entry, new, value)


def adjust(entry: Record, paths: Iterable[str], change: Callable[[float], float]) -> None:
    """Change the numbers at these paths, where there are any."""
    for path in paths:
        if not math.isnan(number := number_at(entry, path, math.nan)):
            put(entry, path, change(number))


def is_ours(entry: Record, role: str) -> bool:
    """Whether we added this, in the role of `terrain`, `light`, `landing`, `surface` or a `layer` of annotation."""
    return value_at(entry, f"flags.vttgrid.{role}") is not None


def give_ids(record: Record) -> None:
    """Keep every usable id, and derive the missing ones from their entries, so that they are the same each time."""
    groups = [record.get(key, []) for key in (*COLLECTIONS, "levels")]
    holders = entries_at(record, f"regions tokens.delta {ITEMS}")
    groups += [objects_in(holder.get(key)) for holder in holders for key in ("behaviors", "items", "effects")]
    for entries in groups:
        owners = {entry["_id"]: entry for entry in reversed(entries) if is_id(entry.get("_id"))}  # the first with each
        for number, entry in enumerate(entries):
            if not is_id(entry.get("_id")) or owners[entry["_id"]] is not entry:
                candidates = (id_from([number, attempt, entry]) for attempt in count())
                entry["_id"] = next(candidate for candidate in candidates if candidate not in owners)
                owners[entry["_id"]] = entry


def is_id(value: Any) -> TypeGuard[str]:
    return isinstance(value, str) and bool(_ID.fullmatch(value))


def id_from(value: Any) -> str:
    return blake2b(json.dumps(value).encode(), digest_size=8).hexdigest()
