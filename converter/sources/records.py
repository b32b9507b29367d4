"""Foundry's records, and what all its kinds of pack have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from converter.errors import InputError, blame
from converter.model.notices import Notice
from converter.sources.entries import Entry

Record = dict[str, Any]


class Pack(ABC):
    """Records by id. Each is parsed when it is asked for, so that a whole pack is never held parsed."""

    is_sorted = False  # it gives only the kinds of record that were asked for

    def __init__(self, entry: Entry) -> None:
        self.label = entry.label

    @abstractmethod
    def ids(self) -> list[str]: ...

    @abstractmethod
    def __contains__(self, record_id: str) -> bool: ...

    @abstractmethod
    def record(self, record_id: str) -> Record: ...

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
