"""Finding Foundry's actors: those that a scene's tokens stand for, and those that --actors names."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from converter.errors import InputError, blame
from converter.files.archives import is_zip, open_archive
from converter.files.fields import Fields
from converter.model.words import folded
from converter.sources.entries import DiskEntry, Entry, download_order, zip_as_folder
from converter.sources.packages import listed_packs, manifest_in
from converter.sources.packs import ACTORS, Pack, Record, by_id, is_adventure, open_pack, records_under, text_in

_EXPORT_NAME = re.compile(r"fvtt-Actor-.*?(?:-(\w{16}))?(?: ?\(\d+\))?\.json", re.IGNORECASE)


class Actors:
    """The actors of a module or world. No pack is opened until a token needs it."""

    def __init__(self, actor_packs: Iterable[Entry] = (), adventure_packs: Iterable[Entry] = ()) -> None:
        self._holds_adventures = dict.fromkeys(actor_packs, False) | dict.fromkeys(adventure_packs, True)
        self._lookups: dict[Entry, Callable[[str], Record | None]] = {}
        self._exports: dict[Entry, dict[str, Record]] = {}
        self.errors: list[InputError] = []  # a damaged pack of actors is reported, but stops no scene

    def of_tokens(self, scene: Record, adventure: Record | None = None) -> dict[str, Record]:
        """The actors that the scene's tokens name, by id. Those of its own Adventure come first."""
        own = _actors_of(adventure or {})
        wanted = dict.fromkeys(text_in(token, "actorId") for token in records_under(scene, "tokens"))
        found = {actor_id: own.get(actor_id) or self._find(actor_id) for actor_id in wanted if actor_id}
        return {actor_id: actor for actor_id, actor in found.items() if actor}

    def exported_beside(self, scene: Record, folder: Entry) -> dict[str, Record]:
        """Likewise among the files that Foundry's Export Data left in a folder, by id or else by the token's name."""
        tokens = [token for token in records_under(scene, "tokens") if text_in(token, "actorId")]
        if tokens and folder not in self._exports:
            self._exports[folder] = _exports_in(folder)
        exports = self._exports.get(folder, {})
        named = ((text_in(token, "actorId"), text_in(token, "name")) for token in tokens)
        return {key: actor for key, name in named if (actor := exports.get(key) or actor_named(name, exports))}

    def _find(self, actor_id: str) -> Record | None:
        for entry, holds_adventures in self._holds_adventures.items():
            try:
                if entry not in self._lookups:
                    self._lookups[entry] = lambda _: None  # so that one that cannot be opened is reported once
                    self._lookups[entry] = _lookup_in(open_pack(entry, ACTORS), holds_adventures)
                if actor := self._lookups[entry](actor_id):
                    return actor
            except InputError as error:
                self.errors.append(error)
        return None


def _exports_in(folder: Entry) -> dict[str, Record]:
    """By folded name, and by the id that ends the file's name. Nobody asked for these, so a broken one is no error."""
    exports: list[tuple[str | None, Record]] = []
    with suppress(InputError):
        for file in download_order(folder):
            if match := _EXPORT_NAME.fullmatch(file.name):
                with suppress(InputError):
                    exports += ((match[1], actor) for actor in _actors_among([file.document().value]))
    return by_names([actor for _, actor in exports]) | {key: actor for key, actor in exports if key}


def by_names(actors: Sequence[Record]) -> dict[str, Record]:
    """By folded name, and by the name that each gives its tokens, which is often shorter."""
    tokens = ((Fields(actor).within("prototypeToken") or Fields(actor).within("token"), actor) for actor in actors)
    named = [(str(token.within("name").value or ""), actor) for token, actor in tokens]
    named += ((text_in(actor, "name"), actor) for actor in actors)
    return {folded(name): actor for name, actor in named if name}


def actor_named(token_name: str, actors: Mapping[str, Record]) -> Record | None:
    """Foundry can number the tokens of one actor, as in 'Guard (2)'."""
    return actors.get(folded(token_name)) or actors.get(folded(re.sub(r" (\(\d+\)|\d+)$", "", token_name)))


def _actors_of(adventure: Record) -> dict[str, Record]:
    return by_id(records_under(adventure, "actors"))


def _lookup_in(pack: Pack, holds_adventures: bool) -> Callable[[str], Record | None]:
    if not holds_adventures:
        return lambda actor_id: pack.record(actor_id) if actor_id in pack.index else None
    adventures = filter(is_adventure, map(pack.record, pack.index))
    return {key: actor for record in adventures for key, actor in _actors_of(record).items()}.get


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
            yield from map(pack.record, pack.index)
    elif is_zip((document := entry.document()).start):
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
