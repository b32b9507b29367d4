"""Foundry's modules, worlds and systems: a manifest that lists packs."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from converter.errors import InputError, blame
from converter.sources.entries import Entry
from converter.sources.packs import Record, by_id, is_leveldb, open_pack, records_under, text_in

MANIFESTS = ("module.json", "world.json", "system.json")

_KINDS = ("scene", "adventure", "actor")
_WORLD_DATA = {"scene": "data/scenes", "actor": "data/actors", "folder": "data/folders"}


class ListedPack(NamedTuple):
    """A pack that a manifest lists."""

    kind: str  # one of _KINDS, or a world's "folder"
    entry: Entry | InputError  # an error if it cannot be found


def manifest_in(folder: Entry) -> Entry | None:
    return next((file for name in MANIFESTS if (file := folder.child(name)) and not file.is_folder), None)


def listed_packs(folder: Entry, manifest: Entry) -> list[ListedPack] | None:
    """The packs of scenes, Adventures and actors; None if the manifest is some other program's."""
    with blame(manifest.label):
        value = manifest.document().value
    is_world = manifest.name.lower() == "world.json" and folder.child("data") is not None
    if not isinstance(value, dict) or not (is_world or "packs" in value):
        return None
    own = [
        ListedPack(kind, entry) for kind, path in _WORLD_DATA.items() if is_world and (entry := _pack_at(folder, path))
    ]
    return [*own, *_compendiums(folder, value, manifest.label)]


def world_folders(packs: list[ListedPack]) -> dict[str, Record]:
    """By id. They only sort its scenes, so a damaged pack of them stops nothing."""
    for kind, entry in packs:
        with suppress(InputError):
            if kind == "folder" and isinstance(entry, Entry):
                pack = open_pack(entry, ("folders",))
                return by_id(map(pack.record, pack.index))
    return {}


def _compendiums(folder: Entry, manifest: Record, label: str) -> Iterator[ListedPack]:
    for pack in records_under(manifest, "packs"):
        kind = (text_in(pack, "type") or text_in(pack, "entity")).lower()
        if kind not in _KINDS:
            continue
        path = text_in(pack, "path") or f"packs/{text_in(pack, 'name')}"
        try:
            entry = _pack_at(folder, path)
        except InputError as error:
            yield ListedPack(kind, InputError(error.message, file=error.file or label))
        else:
            cause = f"the pack '{path}' is missing; install or download the whole module again"
            yield ListedPack(kind, entry or InputError(cause, file=label))


def _pack_at(folder: Entry, path: str) -> Entry | None:
    """Foundry 11 moved each NAME.db into a folder NAME, but left the old file, and manifests still name it."""
    bare = path[:-3] if path.lower().endswith(".db") else path.rstrip("/\\")
    new, old = folder.follow(bare), folder.follow(bare + ".db")
    if new and is_leveldb(new):
        return new
    return old or (new if new and (new.children or not new.is_folder) else None)
