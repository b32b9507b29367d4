"""A source's record for players. Any field or module's flag could hold a secret, so only the listed ones stay.

Players' browsers receive the whole record. The aim is the same bytes as if the map had been drawn without its secrets.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from urllib.parse import unquote

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from converter.errors import InputError
from converter.files.fields import Fields
from converter.geometry import lines_from
from converter.geometry.polygons import shape_of
from converter.model.building import source_id_of
from converter.model.cells import Point
from converter.model.scene import Picture, Token
from converter.readers.foundry import token_records
from converter.readers.foundry.art import stored_tiles
from converter.readers.foundry.canvas import regions_on
from converter.readers.foundry.lighting import stored_lights
from converter.readers.foundry.shapes import region_shape
from converter.writers.foundry.art import is_composed
from converter.writers.foundry.frame import FloorToWrite, Frame
from converter.writers.foundry.levels import level_under
from converter.writers.foundry.lighting import DARKNESS_BEHAVIOUR
from converter.writers.foundry.records import COLLECTIONS, Record, entries_at, number_at, put, take, value_at

_PLACE = "_id x y elevation rotation sort"
_PICTURES = "background backgroundColor foreground fog"
_FIELDS = {
    "scene": f"name width height padding shiftX shiftY grid flags.core.legacyHex {_PICTURES} foregroundElevation "
    "tokenVision environment weather initialLevel _stats.coreVersion",
    "levels": f"_id name elevation textures {_PICTURES}",
    "walls": "c move sight light sound threshold dir door ds",
    "lights": f"{_PLACE} walls vision hidden config",
    "tokens": f"{_PLACE} level width height depth shape texture ring alpha lockRotation disposition displayName "
    "light sight hidden",
    "tiles": f"{_PLACE} width height texture alpha occlusion restrictions video locked",
    "drawings": f"{_PLACE} shape bezierFactor fillType fillColor fillAlpha strokeWidth strokeColor strokeAlpha texture "
    "text fontFamily fontSize textColor textAlpha interface",
    "sounds": f"{_PLACE} radius path repeat volume walls easing darkness effects",
    "regions": "_id shapes elevation",
    "behaviors": "_id type system disabled",
}
_FRIENDS_FIELDS = "actorId actorLink detectionModes displayBars bar1 bar2"
_UNREAD_WALL_FIELDS = "sound threshold.sound threshold.attenuation doorSound animation"
_LIGHT_AND_WEATHER = (DARKNESS_BEHAVIOUR, "suppressWeather")
_ON_A_WALL_CELLS = 0.03


def clear_secrets(record: Record, floors: Sequence[FloorToWrite]) -> None:
    """From all but the walls, lights and regions, which `clear_floor` does. Secret floors have already gone."""
    levels = [floor.frame.level for floor in floors]
    views = {floor.frame.level.id: _PlayersView(record, floor) for floor in floors}
    kept: dict[str, list[Record]] = {kind: [] for kind in COLLECTIONS}
    kept |= {kind: record[kind] for kind in ("walls", "lights", "regions")}
    for kind in ("tiles", "drawings", "sounds"):
        for entry in record.get(kind, ()):
            if (level := level_under(entry, levels)) and views[level.id].shows(entry, kind):
                kept[kind].append(_only(entry, kind, "levels" * bool(level.id)))
    stored = dict(token_records(Fields(record)))
    for floor in floors:
        for token in floor.scene.tokens:
            if entry := stored.get(source_id_of(token, floor.scene)):
                kept["tokens"].append(_token_entry(entry.value, token))
    kept["levels"] = record.get("levels", [])
    for entry in kept["levels"]:  # in place, as the floors' frames have them
        _replace_contents(entry, _only(entry, "levels", "visibility.levels sort" * (len(floors) > 1)))
    _replace_contents(
        record, {"flags": {}} | _only(record, "scene") | {kind: kept[kind] for kind in kept if kind in record}
    )

    veils_art = any(floor.request.art.is_veiled for floor in floors)
    for holder in entries_at(record, "levels") or [record]:
        picture = views.get(holder.get("_id"), views[levels[0].id]).floor.scene.picture
        if value_at(holder, "background.src") != (picture and picture.path):  # another floor's
            put(holder, "background.src", None)
        if veils_art:  # a level's foreground is often the art of the one above
            take(holder, "foreground")


def clear_floor(record: Record, floor: FloorToWrite) -> list[Record]:
    """The walls go, since their order and their joints mark secret doors, and are returned.

    The floor's lights are already those of the scene.
    """
    frame, view = floor.frame, _PlayersView(record | {"tiles": []}, floor)
    walls = [one for one in record["walls"] if frame.level.holds(Fields(one))]
    walls = [one for one in walls if one["door"] != 2 and isinstance(one.get("c"), list) and len(one["c"]) == 4]
    unread = (one for one in walls if not (one["move"] or one["sight"] or one["light"] or one["door"]))
    record["walls"] = [_only(one, "walls") for one in unread if view.shows(one, "walls")]
    record["lights"] = [
        _only(one.value, "lights") for one, _ in stored_lights(Fields(record), frame.canvas, frame.level)
    ]
    record["regions"] = list(_regions_of_light(record, frame, view.veil))
    return walls


class _PlayersView:
    """What players may see of the things that lie on one floor."""

    def __init__(self, record: Record, floor: FloorToWrite) -> None:
        self.floor, (canvas, level, *_), picture = floor, floor.frame, floor.scene.picture or Picture()
        self.veil = shapely.union_all([shapely.Polygon(), *map(shape_of, floor.scene.veil)])
        self._shown = shapely.box(*floor.scene.extent) - self.veil
        shapely.prepare([self.veil, self._shown])
        self._main_path = None if is_composed(floor.request) else picture.path
        self._gms_paths = {one.path for one in picture.tiles} - {one.path for one in picture.tiles if not one.hidden}
        art = stored_tiles(Fields(record), canvas, level) if is_composed(floor.request) else ()
        self._composed = {id(entry.value) for entry, tile in art if floor.request.art.draws(tile.path)}

    def shows(self, entry: Record, kind: str) -> bool:
        path, frame = str(value_at(entry, "texture.src")), self.floor.frame
        is_in_play = not Fields(entry)["hidden"].flag() and number_at(entry, "alpha", 1) > 0
        if not is_in_play or id(entry) in self._composed or path in self._gms_paths:
            return False
        centre = shapely.Point(frame.canvas.point(*_centre_px(entry, kind, frame)))
        return self._shown.intersects(centre) or path == self._main_path


def _replace_contents(entry: Record, other: Record) -> None:
    entry.clear()
    entry |= other


def _only(entry: Record, kind: str, more: str = "") -> Record:
    kept: Record = {}
    for path in f"{_FIELDS[kind]} {more}".split():
        if (value := value_at(entry, path)) is not None:
            put(kept, path, value)
    return kept


def _centre_px(entry: Record, kind: str, frame: Frame) -> Point:
    if kind == "walls":
        ax, ay, bx, by = (number.number() for number in Fields(entry)["c"])
        return (ax + bx) / 2, (ay + by) / 2
    box = "shape." if kind == "drawings" else ""
    is_anchored = kind == "tiles" and frame.version >= 14
    width, height = (0 if is_anchored else number_at(entry, box + key) for key in ("width", "height"))
    return number_at(entry, "x") + width / 2, number_at(entry, "y") + height / 2


def _token_entry(stored: Record, token: Token) -> Record:
    entry = _only(stored, "tokens", _FRIENDS_FIELDS if token.side == "friendly" else "")
    entry |= {"_id": token.id, "name": token.name}
    if token.is_nameless_to_players:  # a picture's file is often named for what it shows
        words = set(re.findall(r"[^\W\d_]{3,}", str(stored.get("name")).casefold()))
        for path in ("texture.src", "ring.subject.texture"):
            if any(word in unquote(str(value_at(entry, path) or "")).casefold() for word in words):
                take(entry, path)
    return entry


def _regions_of_light(record: Record, frame: Frame, veil: BaseGeometry) -> Iterable[Record]:
    """Terrain is written anew. Any other behaviour may be a trap, and so may one that is switched off."""
    for region, active in regions_on(Fields(record), frame.level):
        if behaviours := [_only(one.value, "behaviors") for one in active if one["type"].value in _LIGHT_AND_WEATHER]:
            with suppress(InputError):
                shape = region_shape(region, frame.canvas)
                if (shape & veil).area < shape.area / 2:
                    yield _only(region.value, "regions") | {"behaviors": behaviours}


def restore_sound(record: Record, source_walls: Sequence[Record], frame: Frame) -> None:
    """Give the new walls what the scene's model does not hold, where the like walls beneath them agree on it."""
    old, new = (lines_from(np.array([wall["c"] for wall in walls], float)) for walls in (source_walls, record["walls"]))
    near_px, beneath = _ON_A_WALL_CELLS * frame.canvas.cell_px, defaultdict[int, list[Record]](list)
    pairs = shapely.STRtree(old).query(shapely.centroid(new), "dwithin", near_px).T.tolist()
    pairs += shapely.STRtree(new).query(shapely.centroid(old), "dwithin", near_px)[::-1].T.tolist()
    for index, source in pairs:
        if all(record["walls"][index][key] == source_walls[source][key] for key in ("move", "sight", "door")):
            beneath[index].append(source_walls[source])
    for index, sources in beneath.items():
        for path in _UNREAD_WALL_FIELDS.split():
            first, *others = (value_at(source, path) for source in sources)
            if first is not None and all(value == first for value in others):
                put(record["walls"][index], path, first)
