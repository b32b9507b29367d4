"""The floors' art as the page shows it. Composing tiles takes seconds, so each is kept until its picture changes."""

from contextlib import suppress
from secrets import token_hex
from typing import TYPE_CHECKING, NamedTuple

from converter.art import FloorArt
from converter.errors import InputError
from converter.files.pictures import Art
from converter.model.building import floors_of
from converter.model.notices import Notice
from converter.model.scene import Picture, Scene
from converter.tracing import printed_grid

if TYPE_CHECKING:
    from converter.tracing.grid import FoundGrid


class ShownArt(NamedTuple):
    art: Art | None
    version: str | None  # for the browser's cache
    warnings: list[Notice]


class KeptArt:
    def __init__(self) -> None:
        self._kept: dict[object, ShownArt] = {}

    def of(self, floor: Scene) -> ShownArt:
        picture, origin = floor.picture or Picture(), floor.origin
        frame = floor.extent if picture.placement or picture.tiles else None
        veils = origin.for_players and tuple((one.floor, one.veil) for one in floors_of(floor))
        key = picture, origin.file, frame, floor.source.enlargement, veils
        shown = self._kept.pop(key, None) or _shown(floor)
        most = 2 * len(floors_of(floor))  # the GM's and the players'
        self._kept = dict([*self._kept.items(), (key, shown)][-most:])
        return shown


def grid_printed_on(floor: Scene) -> "FoundGrid | None":
    """Of a plain picture. A damaged one has none, and its warning says why."""
    with suppress(InputError):
        return floor.origin.plain_picture and printed_grid(floor.origin.plain_picture)
    return None


def _shown(floor: Scene) -> ShownArt:
    warnings: list[Notice] = []
    try:
        if art := FloorArt(floor).whole(warnings, with_hidden=True):
            art.size_px  # noqa: B018 - raises if it is damaged
    except InputError as error:
        art, warnings = None, [Notice("picture-missing", "The map is drawn without its art: " + error.message + ".")]
    return ShownArt(art, token_hex(4) if art else None, warnings)
