"""Which of the pictures in a folder or zip are maps, and which are other maps' art, tokens or handouts."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import PurePosixPath
from urllib.parse import unquote

from converter.errors import InputError
from converter.files.document import START_BYTES
from converter.files.notes_names import notes_beside, notes_files_in
from converter.files.pictures import Art, art_in
from converter.readers.picture import NamedSizes
from converter.sources.entries import Entry
from converter.sources.found import Discovery, Found, PassedOver, Whereabouts, found_in, letters_of

_ART_KEYS = ("img", "foreground", "background", "src", "texture", "levels", "tiles")
_LEAST_MAP_CELLS = 4  # along its longer side; furniture and tokens have sizes in their names too


class Pictures:
    """They wait until the rest of their source has been searched, since any map may claim one."""

    def __init__(self, takes_all: bool) -> None:
        self._takes_all = takes_all
        self._waiting: list[tuple[Entry, Whereabouts]] = []
        self._claimed: set[str] = set()
        self._notes_files_in = cache(notes_files_in)  # a folder may hold thousands of tokens' pictures

    def add(self, file: Entry, place: Whereabouts) -> None:
        self._waiting.append((file, place))

    def after(self, discoveries: Iterator[Discovery]) -> Iterator[Discovery]:
        """The discoveries, and then the pictures that were met on the way."""
        start, has_map, projects = len(self._waiting), False, set()
        for discovery in discoveries:
            has_map = has_map or not isinstance(discovery, PassedOver)
            if isinstance(discovery, PassedOver) and discovery.needs_export:
                projects.add(_stem_key(discovery.label))
            if isinstance(discovery, Found):
                self._claimed.update([letters_of(discovery.stem), *art_stems(discovery)])
            yield discovery
        self._waiting, waiting = self._waiting[:start], self._waiting[start:]
        for file, place in waiting:
            # Beside another tool's project lie its parts, and perhaps its export, which has its name.
            is_among_maps = has_map or (bool(projects) and _stem_key(file.name) not in projects)
            if reason := self._reason_to_pass_over(file, place, is_among_maps):
                yield PassedOver(file.label, reason)
            else:
                document = file.document()
                document.root = place.root
                yield found_in(document, file, place, None)

    def _reason_to_pass_over(self, file: Entry, place: Whereabouts, is_among_maps: bool) -> str | None:
        if _stem_key(file.name) in self._claimed:
            return "is another map's art"
        has_notes = False
        with suppress(OSError):
            has_notes = not place.zipped and bool(notes_beside(file.path, self._notes_files_in))
        is_wanted = has_notes or not is_among_maps or self._takes_all or _has_a_maps_size(file)
        with suppress(InputError):  # reading it will say why
            if Art(file.read_bytes(None if is_wanted and file.suffix == ".webp" else START_BYTES), "").is_ours:
                return "is an earlier output"
        return None if is_wanted else "is a picture with no map's size in its name; to use it as one, give it by itself"


def _has_a_maps_size(file: Entry) -> bool:
    if not any(sizes := NamedSizes.of(PurePosixPath(file.name).stem)):
        return False
    with suppress(InputError):
        if art := art_in(file.read_bytes()):
            return max(sizes.cells(art.header.size_px) or [0]) >= _LEAST_MAP_CELLS
    return bool(sizes.stated)  # reading it will say what is wrong


def art_stems(scene: Found) -> Iterator[str]:
    """The letters of the names of the pictures that a scene names."""
    return map(_stem_key, _art_of(scene.document().parsed))


def _art_of(value: object) -> Iterator[str]:
    """The paths of the pictures in a Foundry scene, or in our record of a campaign's map."""
    if isinstance(value, str):
        yield value
    parts = map(value.get, _ART_KEYS) if isinstance(value, dict) else value if isinstance(value, list) else ()
    for part in parts:
        yield from _art_of(part)


def _stem_key(path: str) -> str:
    return letters_of(PurePosixPath(unquote(path).replace("\\", "/")).stem)
