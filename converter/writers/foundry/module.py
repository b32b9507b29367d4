"""A Foundry module. Each scene is rendered alone, with its files; `Module` then gives all of them their places."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import sha256
from io import BytesIO
from itertools import chain, count
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import unquote

from PIL import Image, ImageOps

from converter.art.pixels import backed, in_colour
from converter.art.place import stretch_warnings
from converter.art.plan import plain_plan, plan_cell_px
from converter.files.digests import Data
from converter.files.fields import Fields
from converter.files.finding import files_named
from converter.files.json_layout import indented
from converter.files.pictures import Art, bytes_of
from converter.model.notices import Notice
from converter.model.scene import Scene
from converter.model.words import count_of, listed
from converter.readers.foundry.canvas import build_of
from converter.writers import Rendered, Request
from converter.writers.foundry import record_of
from converter.writers.foundry.art import MEDIA, art_to_carry, is_composed, keeps_its_art, usable_path
from converter.writers.foundry.floors import floors_to_write
from converter.writers.foundry.pack import PackDigest, pack_files
from converter.writers.foundry.records import EFFECTS, ITEMS, Record, entries_at, id_from, is_id
from converter.writers.foundry.teleports import former_id, has_targets, redirect
from converter.writers.foundry.versions import BUILDS

MANIFEST, PACK = "module.json", "packs/scenes"

# The parts of a scene that name a file, by the key that holds its path.
_FILE_KEYS = {
    "src": "background levels.background levels.foreground levels.fog tiles.texture tokens.texture notes.texture",
    "texture": "drawings walls.animation tokens.ring.subject",
    "img": f"tokens.delta {ITEMS} {EFFECTS}",
    "path": "sounds",
    "foreground": "",
    "overlay": "fog",
}
_SOUND = re.compile(r"\.(aac|flac|m4a|mid|mp3|ogg|opus|wav)(\?.*)?$", re.IGNORECASE)
_IN_EVERY_FOUNDRY = re.compile(r"/?(icons|ui|sounds|cards|canvas|systems)/|[a-z]+:", re.IGNORECASE)  # or on the web
_OWN_ART = "vttgrid:"  # starts the stand-in path of a picture that only this scene has
_THUMBNAIL_PX = 300, 100
_DEEPEST_FOLDER = 3  # in a compendium


def render(request: Request) -> Rendered:
    """The record, with the files beside it under the paths that it names."""
    warnings = list[Notice]()
    floors, arts = zip(*(_with_art(floor, warnings) for floor in floors_to_write(request)), strict=True)
    record, holders = record_of(floors, warnings, leaves_actors=True)
    for floor, holder, art in zip(floors, holders, arts, strict=True):
        named = floor.scene.picture.path if keeps_its_art(floor) and floor.scene.picture else None
        holder["src"] = usable_path(named, [] if art else warnings)
    files = _files_of(record, [floor.scene for floor in floors])
    for index, (holder, art) in enumerate(zip(holders, arts, strict=True)):
        if art and not files.get(holder["src"]):
            files.pop(holder["src"], None)
            # A source's name may be a secret.
            name = f"floor-{index + 1}" if index else (_slug(request.scene.name) or "map") * request.for_players
            holder["src"] = _OWN_ART + name + art.suffix
            files[holder["src"]] = art.content
    warnings += _missing([path for path, file in files.items() if not file])
    beside = {path: bytes_of(file) for path, file in files.items() if file}
    inputs = tuple(file for file in files.values() if isinstance(file, Path))
    thumbnail = _thumbnail(request.art.whole([]) or arts[0] or _small_plan(request.scene))
    return Rendered(json.dumps(record).encode(), beside, tuple(warnings), thumbnail=thumbnail, inputs=inputs)


def _with_art(floor: Request, warnings: list[Notice]) -> tuple[Request, Art | None]:
    """A Foundry scene's picture may be in the GM's Foundry even if it is not here, so no plan takes its place."""
    scene, is_from_foundry = floor.scene, floor.scene.source.format == "foundry"
    art = art_to_carry(floor, [] if is_from_foundry and not is_composed(floor) else warnings)
    if art:
        warnings += [] if scene.picture and scene.picture.placement else stretch_warnings(scene, art.size_px)
    elif not is_from_foundry:
        art = plain_plan(scene, plan_cell_px(scene), warnings, scene.extent)
        floor = replace(floor, scene=replace(scene, picture=None))
    return floor, art


def _small_plan(scene: Scene) -> Art:
    return plain_plan(scene, math.ceil(2 * _THUMBNAIL_PX[0] / max(scene.squares.shape)), [])


def _files_of(record: Record, floors: Sequence[Scene]) -> dict[str, Data | None]:
    """By their paths. Those that were not found are None."""
    paths = dict.fromkeys(holder[key] for holder, key in _file_paths(record))
    wanted = (path for path in paths if not _IN_EVERY_FOUNDRY.match(path))
    homes = dict.fromkeys((floor.origin.path, floor.origin.root) for floor in floors)
    return {path: next((file for home in homes for file in files_named(path, *home)), None) for path in wanted}


def _file_paths(record: Record) -> Iterator[tuple[Record, str]]:
    """Where it names a picture, a video or a sound. No other kind of file is ever copied."""
    for key, parts in _FILE_KEYS.items():
        for holder in entries_at(record, parts):
            if isinstance(path := holder.get(key), str) and (MEDIA.search(path) or _SOUND.search(path)):
                yield holder, key


def _missing(paths: Sequence[str]) -> list[Notice]:
    homes = dict.fromkeys("/".join(unquote(path).split("/")[:2])[:80] for path in paths)
    message = (
        f"{count_of(len(paths), 'picture or sound', 'pictures and sounds')} could not be found, and will show only "
        f"where Foundry already has {listed(list(homes), 3)}."
    )
    return [Notice("media-missing", message)] if paths else []


def _thumbnail(art: Art) -> bytes:
    stream, image = BytesIO(), ImageOps.fit(in_colour(art.decoded()), _THUMBNAIL_PX, Image.Resampling.BOX)
    backed(image, "black").save(stream, "WEBP")
    return stream.getvalue()


class SceneSource(NamedTuple):
    """Where a scene came from, without any whole path, so that its id is the same on every machine."""

    name: str  # its file's, or its own in a pack
    id: str = ""  # in its pack
    file: str = ""  # the name of what holds it
    parent: str = ""  # the name of the folder round that, which tells namesakes apart
    folders: tuple[str, ...] = ()  # below what the user named
    filed_under: tuple[str, ...] = ()  # in its pack


class _Regions(NamedTuple):
    """Those of one scene, for the teleports that lead to them."""

    former_scene_id: str
    scene_id: str
    ids: frozenset[str]


class Module:
    def __init__(self, name: str, sources: Sequence[SceneSource]) -> None:
        """Scenes are known by their index in `sources`."""
        self.title, self.id = name, module_id(name)
        self._sources, self._ids = sources, _scene_ids(sources)
        self._folders: dict[str, Record] = {}
        self._build = tuple(map(int, BUILDS[min(BUILDS)].split(".")))  # the newest that a scene is stamped with
        self._regions: dict[tuple[int, str], _Regions] = {}
        self._has_teleports = False
        self.set_aside: str | None = None  # where saving has put an earlier pack that was changed in Foundry

    def placed(self, index: int, scene: Rendered, floor: str = "") -> tuple[Record, dict[str, bytes]]:
        """The scene's record for the pack, and its files by their paths in the module.

        Before Foundry 14, each `floor` of a building but the opening one is a further scene.
        """
        source, record = self._sources[index], json.loads(scene.data)
        scene_id = id_from([self._ids[index], floor]) if floor else self._ids[index]
        places = {path: _place_of(path, data, source, scene_id) for path, data in scene.beside.items()}
        for holder, key in _file_paths(record):
            if holder[key] in places:
                holder[key] = f"modules/{self.id}/{places[holder[key]]}"
        region_ids = frozenset(one["_id"] for one in record["regions"])
        self._regions[index, floor] = _Regions(former_id(record), scene_id, region_ids)
        self._has_teleports |= has_targets(record, relative=False)
        thumbnail = f"thumbnails/{scene_id}.webp"
        record |= {"_id": scene_id, "thumb": f"modules/{self.id}/{thumbnail}", "active": False}
        record["folder"] = self._folder_id((*source.folders, *source.filed_under))
        self._build = max(self._build, build_of(Fields(record)))
        return record, {places[path]: data for path, data in scene.beside.items()} | {thumbnail: scene.thumbnail or b""}

    def own_files(self, records: Iterable[Record]) -> Iterator[tuple[str, Iterable[bytes]]]:
        """The pack and the manifest, once every scene has been placed. Write each before asking for the next."""
        stats, digest = {"_stats": {"coreVersion": self._minimum}}, PackDigest()
        folders = [("folders", folder | stats) for _, folder in sorted(self._folders.items())]
        files = pack_files(chain(folders, (("scenes", self._linked(record)) for record in records)), digest)
        yield from ((f"{PACK}/{name}", data) for name, data in files.items())
        yield MANIFEST, [indented(self._manifest(digest))]

    def steps(self, output: Path, is_zip: bool) -> tuple[str, ...]:
        keeping_ids = " Use Import All Content with Keep Document IDs, or its teleports will lead nowhere."
        steps = (
            *self._installing(output.resolve(), is_zip),
            f"Restart Foundry {self._minimum} or later. In your world, tick {self.title} under Manage Modules, "
            "and import its scenes from the Compendium tab." + (keeping_ids if self._has_teleports else ""),
        )
        earlier = f"Foundry had changed the earlier compendium, so a copy of it was kept as {self.set_aside}."
        return (earlier, *steps) if self.set_aside else steps

    def _installing(self, output: Path, is_zip: bool) -> Iterator[str]:
        """Foundry looks for the manifest just one folder down, and only in a folder that bears the module's id."""
        folder = output.stem if is_zip else output.name
        if is_zip:
            yield f"Unzip {output.name} into a folder of its own: on Windows, right-click it and choose Extract All."
        if folder != self.id:
            yield f"Rename the folder {folder} to {self.id}."
        if is_zip or output.parts[-3:-1] != ("Data", "modules"):
            yield (
                f"Move the folder {self.id} into Foundry's Data/modules, so that there is a file "
                f"Data/modules/{self.id}/{MANIFEST}. To find Data on Windows, right-click Foundry's icon "
                "in the taskbar and choose Browse User Data."
            )

    @property
    def _minimum(self) -> str:
        return ".".join(map(str, self._build))

    def _linked(self, record: Record) -> Record:
        """With its teleports leading to the scenes of this module, whatever ids those had before."""

        def new_scene_id(named: str | None, region: str) -> str | None:
            holders = [one for _, one in sorted(self._regions.items()) if region in one.ids]
            meant = [one for one in holders if named in (one.former_scene_id, one.scene_id)] or holders
            ids = [one.scene_id for one in meant]
            return named and (record["_id"] if record["_id"] in ids else next(iter(ids), None))

        redirect(record, new_scene_id)
        return record

    def _folder_id(self, names: tuple[str, ...]) -> str | None:
        if len(names) > _DEEPEST_FOLDER:
            names = (*names[: _DEEPEST_FOLDER - 1], " / ".join(names[_DEEPEST_FOLDER - 1 :]))
        if not names:
            return None
        folder = {"name": names[-1].strip() or "Folder", "type": "Scene", "folder": self._folder_id(names[:-1])}
        self._folders[id_from(names)] = {"_id": id_from(names), **folder, "sorting": "a", "sort": 0, "flags": {}}
        return id_from(names)

    def _manifest(self, digest: PackDigest) -> Record:
        ownership = {"PLAYER": "NONE", "ASSISTANT": "OWNER"}  # players can browse a compendium unless it says so
        return {
            "id": self.id,
            "title": self.title,
            "description": "Scenes converted by vttgrid.",
            "version": "1.0.0",
            "compatibility": {"minimum": self._minimum, "verified": str(self._build[0])},
            "packs": [{"name": "scenes", "label": self.title, "path": PACK, "type": "Scene", "ownership": ownership}],
            "flags": {"vttgrid": {"version": 1, "pack": str(digest)}},
        }


def module_id(name: str) -> str:
    """Foundry wants the module's folder to bear its id, so a name that can be one is kept."""
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _slug(name) or f"maps-{id_from(name)[:6]}"


def _slug(name: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", normalize("NFKD", name).encode("ascii", "ignore").decode().lower()))[:60]


def _scene_ids(sources: Sequence[SceneSource]) -> list[str]:
    """A Foundry scene keeps its own, so that links to it still work."""
    ids: dict[str, None] = {}
    attempts: dict[object, Iterator[int]] = defaultdict(count)
    for source in sources:
        key = [source.folders, source.file, source.id or source.name]
        others = (id_from([*key, source.parent, attempt]) for attempt in attempts[*key, source.parent])
        wanted = chain([source.id] if is_id(source.id) else [], [id_from(key)], others)
        ids[next(one for one in wanted if one not in ids)] = None
    return list(ids)


def _place_of(path: str, data: bytes, source: SceneSource, scene_id: str) -> str:
    """A map's own picture keeps its path when it is repainted. A file that scenes may share is stored once."""
    if path.startswith(_OWN_ART):
        name, _, suffix = path.removeprefix(_OWN_ART).rpartition(".")
        return f"art/{name or _slug(source.name) or 'map'}-{scene_id}.{suffix}"
    file = PurePosixPath(unquote(path.partition("?")[0]).replace("\\", "/"))
    return f"art/{_slug(file.stem) or 'file'}-{sha256(data).hexdigest()[:12]}.{_slug(file.suffix)}"
