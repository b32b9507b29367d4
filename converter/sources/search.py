"""Searching files, folders, modules, worlds and zips for scenes."""

import re
from collections.abc import Callable, Generator, Hashable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from converter import limits
from converter.errors import InputError, LimitError, NotAMapError, blame
from converter.files.archives import is_zip, open_archive
from converter.files.document import START_BYTES, Document
from converter.files.notes_names import NOTES_SUFFIXES
from converter.files.pictures import PICTURE_SUFFIXES, is_picture_start
from converter.messages import remedy
from converter.readers.signs import ProjectFileError, tool_by_members, tool_by_suffix
from converter.sources.actors import Actors
from converter.sources.campaigns import databases_in, is_backup
from converter.sources.entries import DiskEntry, Entry, is_hidden, zip_as_folder
from converter.sources.found import (
    Discovery,
    Failed,
    Found,
    PassedOver,
    Whereabouts,
    found_in,
    letters_of,
    page_files,
    scenes_in_file,
    scenes_in_pack,
)
from converter.sources.packages import MANIFESTS, ListedPack, listed_packs, manifest_in, world_folders
from converter.sources.packs import has_record_lines, is_leveldb, is_leveldb_file, part_files, starts_as_nedb
from converter.sources.pictures import Pictures, art_stems

Skip = Callable[[Path], str | None]


_MAP_SUFFIXES = (".dd2vtt", ".df2vtt", ".uvtt", ".ds")
_TYPED_SUFFIXES = (".yaml", ".yml", ".toml")
_OTHER_PICTURES = "svg heic ico psd xcf dds qoi pcx ppm pgm pbm pnm"
_MEDIA = "webm mp3 mp4 m4a m4v ogg ogv opus wav flac otf ttf woff woff2"
_DOCUMENTS = "pdf doc docx xls xlsx odt epub md htm html hbs css less scss js mjs cjs ts js.map css.map py"
_OTHER_KINDS = (*PICTURE_SUFFIXES, *(f".{suffix}" for suffix in f"{_OTHER_PICTURES} {_MEDIA} {_DOCUMENTS}".split()))
_SCENE_KEY = re.compile(rb"""\b(walls|grid|gridType|navigation|line_of_sight|resolution|figures)["']?\s*[:=]""")
_MAKERS_KEY = re.compile(rb'"(table|rects|cells|graphics|nodes|layers|scenes)"\s*:')


class Search:
    """One run through the user's sources. Nothing is visited twice, however it is named or linked."""

    def __init__(self, format_name: str | None, skip: Skip | None, all_pictures: bool) -> None:
        self._format_name, self._skip = format_name, skip
        self._visited: set[Hashable] = set()
        self._above_sources: set[Path] = set()
        self._pictures = Pictures(all_pictures)

    def source(self, path: Path) -> Iterator[Discovery]:
        """All that one named source holds. One that holds no map is a failure."""
        entry = _whole_of(DiskEntry(path))
        if entry.identity in self._visited:
            return
        place = Whereabouts(entry.path if entry.is_folder else entry.path.parent, Actors())
        holds_earlier_source = entry.identity in self._above_sources
        self._above_sources.update(entry.identity.parents)
        discoveries = self._visit(entry, DiskEntry(entry.path.parent), place)
        has_map = yield from _unless_mapless(self._pictures.after(discoveries), is_source=True)
        if not (has_map or holds_earlier_source):
            hint = remedy("vttgrid formats", "; `vttgrid formats` lists the formats")
            cause = "holds no scene or map that vttgrid reads" + hint
            yield Failed(entry.label, NotAMapError(cause, file=entry.label))

    def _visit(self, entry: Entry, folder: Entry, place: Whereabouts) -> Iterator[Discovery]:
        if entry.identity in self._visited:
            return
        self._visited.add(entry.identity)
        try:
            with blame(entry.label):
                if not (place.named or place.zipped) and self._skip and (reason := self._skip(entry.path)):
                    raise NotAMapError(reason)
                yield from self._folder(entry, place) if entry.is_folder else self._file(entry, folder, place)
        except InputError as error:
            if isinstance(error, NotAMapError) and not place.named:
                yield PassedOver(entry.label, error.message, isinstance(error, ProjectFileError))
            else:
                yield Failed(entry.label, error)

    def _folder(self, folder: Entry, place: Whereabouts) -> Iterator[Discovery]:
        limits.enforce(len(place.folders), limits.NESTING_DEPTH, "folders above it")
        inside, manifest, packs = place.inside(folder.name), manifest_in(folder), None
        with suppress(InputError):  # a broken manifest is reported when the search comes to it
            packs = listed_packs(folder, manifest) if manifest else None
        if is_leveldb(folder):
            yield from self._pack(folder, inside, place)
        elif manifest and packs is not None:
            self._visited.add(manifest.identity)
            yield from self._package(folder, packs, inside)
        elif databases := databases_in(folder):
            yield from self._campaign(folder, databases, inside)
        elif tool := tool_by_members(folder.children):
            raise tool.refusal
        else:
            yield from self._children(folder, inside)

    def _children(self, folder: Entry, place: Whereabouts) -> Iterator[Discovery]:
        for child in sorted(folder.children.values(), key=_may_be_adventure_part):
            if not is_hidden(child):
                yield from self._visit(child, folder, place)

    def _pack(self, entry: Entry, inside: Whereabouts, place: Whereabouts) -> Iterator[Discovery]:
        """A pack that no manifest has led to."""
        if place.in_package:
            raise NotAMapError("is not one of the scene packs that the module or world uses")
        if not (yield from _unless_mapless(scenes_in_pack(entry, inside))):
            raise NotAMapError("is a pack without scenes; give a pack of scenes or Adventures, or the whole module")

    def _package(self, folder: Entry, packs: list[ListedPack], place: Whereabouts) -> Iterator[Discovery]:
        """A module's packs, and then its loose maps, but not the unpacked copies of its own scenes."""
        present = [(kind, entry) for kind, entry in packs if isinstance(entry, Entry)]
        actors = Actors(*([entry for kind, entry in present if kind == wanted] for wanted in ("actor", "adventure")))
        place = place._replace(root=place.root if place.zipped else folder.path, actors=actors, in_package=True)
        place = place._replace(foundry_folders=world_folders(packs))
        packed_ids: set[str] = set()
        for kind, entry in present:
            if entry.identity not in self._visited and kind in ("scene", "adventure"):
                yield from _noting_ids(_listed_pack(entry, place), packed_ids)
            self._visited.add(entry.identity)
        has_unpacked = False
        for discovery in self._children(folder, place):
            if isinstance(discovery, Found) and discovery.id in packed_ids:
                yield PassedOver(discovery.label, "is an unpacked copy of a scene in one of the packs")
            else:
                has_unpacked = has_unpacked or (isinstance(discovery, Found) and bool(discovery.id))
                yield discovery
        # A module's source code has its scenes unpacked, and its packs not yet built.
        missing = [entry for kind, entry in packs if isinstance(entry, InputError) and kind != "actor"]
        for error in [*(() if has_unpacked and not packed_ids else missing), *actors.errors]:
            yield Failed(error.file, error)

    def _campaign(self, folder: Entry, databases: list[Entry], place: Whereabouts) -> Iterator[Discovery]:
        """Its maps, and then its loose ones, but not its backups or the sidecars that its maps were made from."""
        place, pictures = place._replace(in_package=True), set[str]()
        for backup in filter(is_backup, folder.children.values()):
            self._visited.add(backup.identity)
            yield PassedOver(backup.label, "is a backup of the campaign")
        for discovery in chain.from_iterable(self._visit(database, folder, place) for database in databases):
            pictures.update(art_stems(discovery) if isinstance(discovery, Found) else ())
            yield discovery
        for discovery in self._children(folder, place):
            is_lone_xml = discovery.label.lower().endswith(".xml")
            if isinstance(discovery, Found) and is_lone_xml and letters_of(discovery.stem) in pictures:
                yield PassedOver(discovery.label, "is the sidecar of one of the campaign's maps")
            else:
                yield discovery

    def _file(self, file: Entry, folder: Entry, place: Whereabouts) -> Iterator[Discovery]:
        if file.suffix in PICTURE_SUFFIXES and not (place.named or place.in_package) and _is_picture(file):
            self._pictures.add(file, place)
            return
        if not place.named and (reason := _reason_not_to_read(file)):
            raise NotAMapError(reason)
        document = None if place.zipped else file.document()
        start = document.start if document else file.read_bytes(START_BYTES)
        try:
            if document and is_zip(start):
                yield from self._zip(document, file, folder, place)
            elif file.suffix == ".db" and starts_as_nedb(start):
                yield from self._pack(file, place.inside(Path(file.name).stem), place)
            else:
                yield from self._plain_file(document or file.document(), file, folder, place)
        except InputError:
            if start and (tool := tool_by_suffix(file.suffix)):  # its own syntax may look like a broken map's
                raise tool.refusal from None
            raise

    def _plain_file(self, document: Document, file: Entry, folder: Entry, place: Whereabouts) -> Iterator[Discovery]:
        try:
            yield from scenes_in_file(document, file, folder, place)
            parts = (*part_files(document.parsed, folder), *page_files(document.parsed, folder))
            self._visited.update(part.identity for part in parts)
        except InputError as error:
            if has_record_lines(document):
                yield from self._pack(file, place.inside(document.stem), place)
            elif not place.named:
                raise _error_in_folder(error, document, file.suffix, place.in_package) from None
            elif self._format_name:
                yield found_in(document, file, place, None)  # whatever it seems to be
            else:
                raise _error_when_named(error, file.suffix) from None

    def _zip(self, document: Document, file: Entry, folder: Entry, place: Whereabouts) -> Iterator[Discovery]:
        """Some programs save their maps as zips. Any other zip is searched as a folder."""
        try:
            yield from scenes_in_file(document, file, folder, place)
        except ProjectFileError:
            raise
        except NotAMapError:
            with open_archive(document) as archive:
                inside = place._replace(root=file.path, zipped=True, in_package=False)
                members = self._folder(zip_as_folder(archive, file), inside)
                if not (yield from _unless_mapless(self._pictures.after(members))):
                    raise


def _unless_mapless(discoveries: Iterator[Discovery], is_source: bool = False) -> Generator[Discovery, None, bool]:
    """Yield the discoveries and return True, unless all are passed over and none is another tool's project.

    Where such projects are all that a named source holds, they are its failures.
    """
    held: list[Discovery] = []
    has_map = False
    for discovery in discoveries:
        held.append(discovery)
        has_map = has_map or not isinstance(discovery, PassedOver)
        if has_map:
            yield from held
            held.clear()
    projects = [one for one in held if isinstance(one, PassedOver) and one.needs_export]
    for project in projects:
        yield Failed(project.label, NotAMapError(project.reason, file=project.label)) if is_source else project
    return has_map or bool(projects)


def _listed_pack(entry: Entry, place: Whereabouts) -> Iterator[Discovery]:
    try:
        with blame(entry.label):
            yield from scenes_in_pack(entry, place)
    except InputError as error:
        yield Failed(entry.label, error)


def _noting_ids(discoveries: Iterator[Discovery], ids: set[str]) -> Iterator[Discovery]:
    for discovery in discoveries:
        if isinstance(discovery, Found) and discovery.id:
            ids.add(discovery.id)
        yield discovery


def _whole_of(entry: DiskEntry) -> DiskEntry:
    """A manifest stands for its module, and any of LevelDB's files for its pack."""
    folder = DiskEntry(entry.path.parent)
    with suppress(InputError):
        if is_leveldb_file(entry.name) and entry.path.is_file() and is_leveldb(folder):
            return folder
        if entry.name.lower() in MANIFESTS and listed_packs(folder, entry) is not None:
            return folder
    return entry


def _is_picture(file: Entry) -> bool:
    return file.path.is_file() and (file.suffix == ".tga" or is_picture_start(file.read_bytes(START_BYTES)))


def _reason_not_to_read(file: Entry) -> str | None:
    if file.name.lower().endswith(_OTHER_KINDS):
        return "is a picture, sound, document or program"
    if file.name.lower().endswith(NOTES_SUFFIXES):
        return "is a notes file"
    if not file.path.is_file():
        return "is not an ordinary file"
    return None


def _may_be_adventure_part(entry: Entry) -> bool:
    """Named as foundryvtt-cli names an expanded Adventure's scenes. Such files wait until it has claimed them."""
    return "_Scene_" in entry.name


def _error_in_folder(error: InputError, document: Document, suffix: str, in_package: bool) -> InputError:
    """The readers judge by content alone. In a folder, a file's name and place say whether it is a broken map."""
    if suffix not in _MAP_SUFFIXES and _is_loose_json(document):
        return NotAMapError("is not a map")
    if not isinstance(error, NotAMapError):
        # A module has many files of settings and translations, and their faults are not ours to report.
        is_other = in_package and suffix not in (*_MAP_SUFFIXES, ".xml") and not _SCENE_KEY.search(document.start)
        return NotAMapError("is not a map") if is_other else error
    is_bare_json = suffix == ".json" and not in_package and not isinstance(document.parsed, dict | list)
    if suffix in _MAP_SUFFIXES or is_bare_json:
        return InputError("is damaged, or is not what its name says; export or copy it again")
    return error


def _is_loose_json(document: Document) -> bool:
    """Whole, and without any map's keys. Programs allow comments and stray commas in their settings."""
    with suppress(InputError):
        if document.parsed is None and document.opening.lstrip().startswith(("{", "[", "/")):
            data = document.text.rstrip().encode()
            return data.endswith((b"}", b"]")) and not (_SCENE_KEY.search(data) or _MAKERS_KEY.search(data))
    return False


def _error_when_named(error: InputError, suffix: str) -> InputError:
    """A file that the user named is meant for a map, so why it does not parse may say more than 'not a map'."""
    fault = error.__cause__
    if isinstance(fault, InputError) and (suffix in _TYPED_SUFFIXES or isinstance(fault, LimitError)):
        return fault
    return error
