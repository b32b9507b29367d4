"""A source's record for players. Any field or module's flag could hold a secret, so only the listed ones stay."""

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
from converter.model.cells import Point
from converter.model.scene import Scene, Token
from converter.readers.foundry import token_records
from converter.readers.foundry.canvas import Level, elevations_of, wall_heights
from converter.readers.foundry.lighting import stored_lights
from converter.readers.foundry.shapes import region_shape
from converter.writers.foundry.frame import Frame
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


def keep_one_level(record: Record, level: Level) -> None:
    """The secrets of the others were never read."""
    if level.id:
        record["levels"] = [one for one in record["levels"] if one.get("_id") == level.id]
        record["initialLevel"] = level.id


def clear_secrets(record: Record, scene: Scene, frame: Frame, *, veils_art: bool) -> list[Record]:
    """The walls go too, since their order and their joints mark secret doors. Returns those of the floor.

    The floor's lights are already those of the scene.
    """
    veil = shapely.union_all([shapely.Polygon(), *map(shape_of, scene.veil)])
    shown = shapely.box(*scene.extent) - veil
    shapely.prepare([veil, shown])
    art_path = scene.picture and scene.picture.path

    def is_shown(entry: Record, kind: str) -> bool:
        centre = shapely.Point(frame.canvas.point(*_centre_px(entry, kind, frame)))
        return shown.intersects(centre) or bool(art_path and value_at(entry, "texture.src") == art_path)

    walls = [one for one in record["walls"] if frame.level.holds(Fields(one), *wall_heights(Fields(one)))]
    walls = [one for one in walls if one["door"] != 2 and isinstance(one.get("c"), list) and len(one["c"]) == 4]
    kept: dict[str, list[Record]] = {kind: [] for kind in COLLECTIONS}
    kept["lights"] = [_only(one.value, "lights") for one, _ in stored_lights(Fields(record), frame.canvas, frame.level)]
    for kind in ("tiles", "drawings", "sounds"):
        entries = (one for one in record.get(kind, ()) if _is_in_play(one, frame.level))
        kept[kind] = [_only(one, kind) for one in entries if is_shown(one, kind)]
    unread = (one for one in walls if not (one["move"] or one["sight"] or one["light"] or one["door"]))
    kept["walls"] = [_only(one, "walls") for one in unread if is_shown(one, "walls")]
    stored = dict(token_records(Fields(record)))
    for token in scene.tokens:
        if entry := stored.get(scene.origin.source_ids[token.id]):
            kept["tokens"].append(_token_entry(entry.value, token))
    kept["regions"] = list(_regions_of_light(record["regions"], frame, veil))
    kept["levels"] = [_only(level, "levels") for level in record.get("levels", ())]

    cleared: Record = {"flags": {}} | _only(record, "scene") | {kind: kept[kind] for kind in kept if kind in record}
    record.clear()
    record |= cleared
    for holder in entries_at(record, "levels") or [record]:
        if value_at(holder, "background.src") != art_path:  # another floor's
            put(holder, "background.src", None)
        if veils_art:
            take(holder, "foreground")
    return walls


def _only(entry: Record, kind: str, more: str = "") -> Record:
    kept: Record = {}
    for path in f"{_FIELDS[kind]} {more}".split():
        if (value := value_at(entry, path)) is not None:
            put(kept, path, value)
    return kept


def _is_in_play(entry: Record, level: Level) -> bool:
    fields = Fields(entry)
    elevation = (fields["elevation"] or fields.within("flags", "levels", "rangeBottom")).bound()
    return (
        not fields["hidden"].flag() and number_at(entry, "alpha", 1) > 0 and level.holds(fields, elevation, elevation)
    )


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


def _regions_of_light(regions: Sequence[Record], frame: Frame, veil: BaseGeometry) -> Iterable[Record]:
    """Terrain is written anew, and any other behaviour may be a trap."""
    for region in regions:
        behaviours = [one for one in region["behaviors"] if one.get("type") in _LIGHT_AND_WEATHER]
        fields = Fields(region)
        with suppress(InputError):
            if behaviours and not region.get("hidden") and frame.level.holds(fields, *elevations_of(fields)):
                shape = region_shape(fields, frame.canvas)
                if (shape & veil).area < shape.area / 2:
                    yield _only(region, "regions") | {"behaviors": [_only(one, "behaviors") for one in behaviours]}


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
