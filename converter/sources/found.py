"""What a search comes upon: the scenes in one pack or one file, and whatever else is there."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from converter.errors import InputError, NotAMapError
from converter.files.document import Document
from converter.model.notices import Notice
from converter.model.words import encodable
from converter.readers import reader_for
from converter.sources.actors import Actors
from converter.sources.campaigns import DATABASES
from converter.sources.entries import Entry
from converter.sources.packs import (
    SCENES,
    Record,
    by_id,
    is_adventure,
    open_pack,
    records_under,
    text_in,
    with_parts_read,
)

BEFORE_FLOOR = " - "  # in the name of the output for one floor of a building

_SCENE_ID = re.compile(r"\.(\w+)\.Region\.")  # in a teleport's target


@dataclass(frozen=True, eq=False)
class Found:
    """A scene. Keep it only as long as it is needed, since it may hold the scene's whole content."""

    label: str  # how messages name it: the file, and the scene's name if the file holds several
    name: str  # the scene's own name, or else its file's
    id: str  # Foundry's id, or nothing
    stem: str  # what to name an output after; not yet safe as a file's name
    folders: tuple[str, ...]  # where it lies below the source that the user named
    file: Path  # the file, pack or zip that holds it
    holder: str  # the same for a message, with the path inside a zip
    searched_for: bool  # it lay in a folder, pack or zip, and was not itself named
    document: Callable[[], Document]
    filed_under: tuple[str, ...] = ()  # the folders that its pack or campaign keeps it in
    players_name: str = ""  # for their outputs, where a scene of a pack has one


class PassedOver(NamedTuple):
    """Something in a folder or zip that is not a map."""

    label: str
    reason: str
    needs_export: bool = False  # it is another tool's project, so the GM may have meant it for a map


class Failed(NamedTuple):
    """A source, or a map or pack inside one, that cannot be read."""

    label: str
    error: InputError


Discovery = Found | PassedOver | Failed


class Whereabouts(NamedTuple):
    root: Path  # pictures are looked for under this folder or in this zip
    actors: Actors
    named: bool = True  # the user named this very file, so it must be a map
    folders: tuple[str, ...] = ()  # the way down from the source that the user named
    zipped: bool = False
    in_package: bool = False  # among the loose files of a module, world or campaign
    foundry_folders: Mapping[str, Record] = {}  # by id

    def inside(self, name: str) -> "Whereabouts":
        """The place of whatever a folder, pack or zip of that name holds."""
        return self._replace(named=False, folders=self.folders if self.named else (*self.folders, name))


def scenes_in_pack(entry: Entry, place: Whereabouts) -> Iterator[Discovery]:
    pack = open_pack(entry, SCENES)
    place = place._replace(foundry_folders=pack.folders() or place.foundry_folders)

    @cache
    def name_of(scene_id: str) -> str:
        with suppress(InputError):  # its own turn tells of that
            return text_in(pack.record(scene_id), "name") if scene_id in pack.index else ""
        return ""

    for record_id in pack.index:
        try:
            record = pack.record(record_id)
        except InputError as error:
            yield Failed(entry.label, error)
        else:
            yield from _scenes_in_record(record, entry, place, pack.warnings(record_id), pack.knows_kinds, name_of)


def scenes_in_file(document: Document, file: Entry, folder: Entry, place: Whereabouts) -> Iterator[Discovery]:
    """One scene, or those of an Adventure, a list of scenes or another program's campaign."""
    document.root = place.root
    try:
        reader = reader_for(document)
    except NotAMapError:
        bundle = _as_adventure(document.parsed, folder)
        discoveries = list(_scenes_in_record(bundle, file, place.inside(document.stem)))
        if not any(isinstance(discovery, Found) for discovery in discoveries):
            raise
        yield from discoveries
        return
    if (pages := reader.pages(document)) is not None:
        inside = place._replace(named=False) if file.name.lower() in DATABASES else place.inside(document.stem)
        for page in pages:
            reason = page.not_a_map
            yield PassedOver(page.label, reason) if reason else found_in(page, file, inside, page.record)
    else:
        if reader.name == "foundry":
            actors = place.actors
            document.actors = actors.exported_beside(document.value, folder) | actors.of_tokens(document.value)
        yield found_in(document, file, place, document.parsed)


def page_files(campaign: object, folder: Entry) -> list[Entry]:
    """R20Exporter saves each page twice: in the campaign, and as pages/NAME/page.json beside it."""
    pages = folder.child("pages") if isinstance(campaign, dict) and "R20Exporter_format" in campaign else None
    return [file for page in pages.children.values() if (file := page.child("page.json"))] if pages else []


def _as_adventure(value: object, folder: Entry) -> Record:
    """An Adventure with its parts read, or a bare list of scenes made to look like one."""
    if isinstance(value, dict) and is_adventure(value):
        return with_parts_read(value, folder)
    return {"scenes": value if isinstance(value, list) else []}


def _is_map(document: Document) -> bool:
    try:
        reader_for(document)
    except NotAMapError:
        return False
    return True


def _scenes_in_record(
    record: Record,
    file: Entry,
    place: Whereabouts,
    warnings: tuple[Notice, ...] = (),
    is_scene: bool = False,
    name_of: Callable[[str], str] = lambda _: "",
) -> Iterator[Discovery]:
    """What is filed as a scene counts as one however it looks, so that a mangled one fails and is not lost."""
    adventure = record if is_adventure(record) else None
    is_scene = is_scene or (adventure is not None and "_id" in adventure)
    scenes = records_under(record, "scenes") if adventure else [record]
    names = {text_in(scene, "_id"): text_in(scene, "name") for scene in scenes}
    for scene in scenes:
        name = encodable(text_in(scene, "name") or text_in(scene, "_id") or "Scene")
        document = Document(f"{file.label} ({name})", name, file.path, place.root, record=scene, warnings=warnings)
        document.member = file.member
        if is_scene or _is_map(document):
            document.actors = place.actors.of_tokens(scene, adventure)
            led_to = sorted(set(_SCENE_ID.findall(str(scene.get("regions")))))
            document.scene_names = {one: encodable(names.get(one) or name_of(one)) for one in led_to}
            document.filed_under = _filing(record, place.foundry_folders)
            if adventure:
                document.filed_under += _filing(scene, by_id(records_under(adventure, "folders")))
            yield found_in(document, file, place, scene)
        else:
            yield PassedOver(document.label, "is not a scene")


def _filing(record: Record, folders: Mapping[str, Record]) -> tuple[str, ...]:
    """The names of the folders that a record is in, from the outermost."""
    names: dict[str, str] = {}
    while (folder_id := text_in(record, "folder") or text_in(record, "parent")) in folders and folder_id not in names:
        record = folders[folder_id]
        names[folder_id] = encodable(text_in(record, "name"))
    return tuple(filter(None, reversed(names.values())))


def letters_of(stem: str) -> str:
    """What is left of a name when it has been made safe for a file."""
    return "".join(filter(str.isalnum, normalize("NFC", stem).casefold()))


def found_in(document: Document, file: Entry, place: Whereabouts, value: object) -> Found:
    """`value` is the scene as parsed, if it has been."""
    name, own_id = encodable(text_in(value, "name")) or document.stem, encodable(text_in(value, "_id"))
    return Found(
        document.label,
        name,
        own_id,
        document.stem,
        place.folders,
        file.path,
        file.label,
        not place.named,
        lambda: document,
        document.filed_under,
        encodable(text_in(document.record, "navName")).strip(),
    )
