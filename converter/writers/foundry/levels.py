"""The two large changes of version 14: a scene's pictures belong to levels, and boxes are placed by their anchors."""

import math
from collections.abc import Iterator, Mapping, Sequence

from converter.files.fields import Fields
from converter.model.placement import Placement
from converter.model.scene import Scene
from converter.model.units import SQUARE_FT
from converter.model.words import plain
from converter.readers.foundry.art import moved_art
from converter.readers.foundry.canvas import Level, canvas_of, elevation_of, elevations_of, levels_in, wall_heights
from converter.writers.foundry.frame import FOREGROUND_CELLS, art_tile, change_elevations
from converter.writers.foundry.records import (
    COLLECTIONS,
    EVERY_COLLECTION,
    Record,
    entries_at,
    group_at,
    id_from,
    is_id,
    number_at,
    placed_in,
    rename,
    take,
    value_at,
)

_LISTING_LEVELS = f"{EVERY_COLLECTION} levels.visibility"
_FIRST_LEVEL_ID = "defaultLevel0000"
# Where version 13 keeps what version 14 keeps in a level, here put under `level`.
_IN_VERSION_14 = {
    "background.src": "level.background.src",
    "background.tint": "level.background.tint",
    "background.offsetX": "shiftX",
    "background.offsetY": "shiftY",
    "background.fit": "level.textures.fit",
    "backgroundColor": "level.background.color",
    "foreground": "level.foreground.src",
    "fog.overlay": "level.fog.src",
}


def foreground_elevation(record: Record) -> float:
    usual = FOREGROUND_CELLS * number_at(record, "grid.distance", SQUARE_FT)
    return plain(number_at(record, "foregroundElevation") or usual)


def add_level(record: Record) -> None:
    if record["levels"]:
        return
    elevation = {"bottom": 0, "top": foreground_elevation(record)}
    record["level"] = {"_id": _FIRST_LEVEL_ID, "name": "Level", "elevation": elevation, "background": {"src": None}}
    rename(record, _IN_VERSION_14)
    record |= {"levels": [record.pop("level")], "initialLevel": _FIRST_LEVEL_ID}
    for key in ("background", "foregroundElevation"):
        take(record, key)
    for token in record["tokens"]:
        token["level"] = _FIRST_LEVEL_ID


def take_over_from_module(record: Record) -> None:
    """Make levels of the Levels module's floors, which tell what is on them by elevation alone."""
    add_level(record)
    floors, first = levels_in(Fields(record)), record["levels"][0]
    ground = next(floor for floor in floors if floor.bears(0))
    ids = {floor.name: first["_id"] if floor is ground else id_from(["level", floor.name]) for floor in floors}
    for key, entry in placed_in(record):
        bottom, top = _span_of(key, Fields(entry))
        if key == "tokens":
            entry["level"] = next(ids[floor.name] for floor in floors if floor.bears(bottom or 0))
            continue
        on = [ids[floor.name] for floor in floors if floor.holds(Fields(entry), bottom, top)]
        entry["levels"] = on if len(on) < len(floors) else []
        if bottom is not None and key not in ("walls", "regions"):
            entry.setdefault("elevation", plain(bottom))
    record["levels"] = [
        (first if floor is ground else {"background": {"src": None}})
        | {"_id": ids[floor.name], "name": floor.name, "elevation": _elevation(floor)}
        for floor in floors
    ]
    take(record, "flags.levels.sceneLevels")


def _span_of(key: str, entry: Fields) -> tuple[float | None, float | None]:
    if key in ("walls", "regions"):
        return wall_heights(entry) if key == "walls" else elevations_of(entry)
    elevation = elevation_of(entry)
    elevation = 0 if elevation is None and key == "tiles" else elevation
    return elevation, elevation


def _elevation(floor: Level) -> Record:
    return {"bottom": plain(floor.floor), "top": plain(max(floor.top, floor.floor)) if floor.top < math.inf else None}


def level_ids_of(entry: Record) -> list[str]:
    """The ids of the levels that it is on. An empty list means all of them."""
    return list(map(str, listed)) if isinstance(listed := entry.get("levels"), list) else []


def bears(level: Level, token: Record) -> bool:
    return level.bears(number_at(token, "elevation"), str(token.get("level")))


def level_under(entry: Record, levels: Sequence[Level]) -> Level | None:
    """The level that an entry lies on. It may be listed on others too, only so that it shows from there."""
    fields = Fields(entry)
    on = sorted((level for level in levels if level.holds(fields) or not level.id), key=lambda level: level.floor)
    elevation = elevations_of(fields)[0] if "behaviors" in entry else elevation_of(fields)
    return next((level for level in reversed(on) if level.floor <= (elevation or 0)), next(iter(on), None))


def mend_ids(record: Record) -> None:
    """Replace a level's id, wherever it is used, if Foundry would refuse it or an earlier level has it."""
    ids: dict[str, str] = {}
    for number, level in enumerate(record["levels"]):
        old = str(level.get("_id"))
        if old in ids or not is_id(old):
            level["_id"] = id_from([old, number] if old in ids else old)
        ids.setdefault(old, level["_id"])
    ids = {old: new for old, new in ids.items() if old != new}
    if not ids:
        return
    for entry in entries_at(record, _LISTING_LEVELS):
        if "levels" in entry:
            entry["levels"] = [ids.get(one, one) for one in level_ids_of(entry)]
        if entry.get("level") in list(ids):  # a list, since the value may be one that cannot be hashed
            entry["level"] = ids[entry["level"]]
    if record.get("initialLevel") in list(ids):
        record["initialLevel"] = ids[record["initialLevel"]]


def keep_only(record: Record, kept: Sequence[Level]) -> None:
    """Leave nothing of the other levels: neither their ids, nor their pictures, nor what lies on them."""
    every, ids = levels_in(Fields(record)), [level.id for level in kept]

    def stays(key: str, entry: Record) -> bool:
        if key == "tokens":
            return any(bears(level, entry) for level in kept)
        if key in ("walls", "lights", "regions"):
            span = elevations_of(Fields(entry)) if key == "regions" else (None, None)
            return any(level.holds(Fields(entry)) and level.overlaps(*span) for level in kept)
        return (level := level_under(entry, every)) is not None and level.id in ids

    for key in set(COLLECTIONS) & set(record):
        record[key] = [entry for entry in record[key] if stays(key, entry)]
    others_art = [value_at(level, "background.src") for level in record["levels"] if level.get("_id") not in ids]
    record["levels"] = [level for level in record["levels"] if level.get("_id") in ids]
    record["initialLevel"] = ids[0]
    for level in record["levels"]:
        if value_at(level, "foreground.src") in filter(None, others_art):
            take(level, "foreground")
    for entry in entries_at(record, _LISTING_LEVELS):
        if "levels" in entry:
            entry["levels"] = [one for one in level_ids_of(entry) if one in ids]
    if len(kept) == 1:
        lift(record, -kept[0].floor)


def pin(record: Record) -> None:
    """Name the present levels in what is on all of them, so that it is not on levels that are added later."""
    every = levels_in(Fields(record))
    for key, entry in placed_in(record):
        if key == "tokens":
            entry["level"] = next(level for level in every if bears(level, entry)).stored.value["_id"]
        else:
            entry["levels"] = level_ids_of(entry) or [level["_id"] for level in record["levels"]]


def name_and_stack(record: Record, floors: Mapping[str, Scene]) -> None:
    """Give some levels, by id, the names and elevations of their floors. Each ends where the next begins."""
    cell = number_at(record, "grid.distance", SQUARE_FT)
    for level in record["levels"]:
        if floor := floors.get(level["_id"]):
            above = [one.floor_elevation for one in floor.other_floors if one.floor_elevation > floor.floor_elevation]
            ends = floor.floor_elevation, min(above, default=floor.floor_elevation + FOREGROUND_CELLS)
            bottom, top = (plain(cells * cell, 4) for cells in ends)
            own_top = elevations_of(Fields(level))[1]
            top = top if above or own_top is None else max(top, plain(own_top))
            level |= {"name": floor.floor or "Level", "elevation": {"bottom": bottom, "top": top}}
    if floors:
        record["levels"].sort(key=lambda level: number_at(level, "elevation.bottom", -math.inf))
        for index, level in enumerate(record["levels"]):
            level["sort"] = index


def flatten(record: Record, level: Level) -> None:
    """Keep one level, with its floor as the ground."""
    if stored := record.pop("levels"):
        record["level"] = next((one for one in stored if one.get("_id") == level.id), stored[0])
        if (top := elevations_of(Fields(record["level"]))[1]) is not None:
            record["foregroundElevation"] = plain(top)
        if level.id:
            _flatten_to(record, level)
        if number_at(record, "foregroundElevation", 1) <= 0:  # which Foundry would refuse
            take(record, "foregroundElevation")
        record["tiles"] += _moved_pictures(record)
        rename(record, {new: old for old, new in _IN_VERSION_14.items()})
        group_at(record, "background").setdefault("src", None)
        for key in ("level", "initialLevel", "transition"):
            take(record, key)


def _flatten_to(record: Record, level: Level) -> None:
    for key in COLLECTIONS:
        record[key] = [entry for entry in record[key] if level.holds(Fields(entry))]
    record["regions"] = [region for region in record["regions"] if level.overlaps(*elevations_of(Fields(region)))]
    take(record, "flags.levels.sceneLevels")
    lift(record, -level.floor)


def lift(record: Record, units: float) -> None:
    if units:
        change_elevations(record, lambda elevation: plain(elevation + units, 6))


def _moved_pictures(record: Record) -> Iterator[Record]:
    """Earlier versions cannot move a level's pictures against the walls, so such a picture becomes a tile."""
    canvas = canvas_of(Fields(record))
    if placement := moved_art(Fields(record["level"]), canvas):
        for key, elevation in (("background", 0), ("foreground", foreground_elevation(record))):
            if path := take(record, f"level.{key}.src"):
                tile = art_tile(path, placement, canvas.anchor_px, canvas.cell_px)
                place_by_centre(tile, tile["texture"])  # as the others still are
                yield tile | {"elevation": elevation}


def place_by_anchors(record: Record) -> None:
    for tile in record["tiles"]:
        place_by_centre(tile, group_at(tile, "texture"))
    for shape in _rectangles(record):
        place_by_centre(shape, shape)


def place_by_corners(record: Record) -> None:
    for tile in record["tiles"]:
        _place_by_corner(tile, group_at(tile, "texture"), usual_anchor=0.5)
        tile["texture"] |= {"anchorX": 0.5, "anchorY": 0.5}
    for shape in _rectangles(record):
        if "anchorX" in shape or "anchorY" in shape:
            _place_by_corner(shape, shape, usual_anchor=0)


def _rectangles(record: Record) -> list[Record]:
    return [shape for shape in entries_at(record, "regions.shapes") if shape.get("type") == "rectangle"]


def place_by_centre(box: Record, anchors: Record) -> None:
    """Version 14 places and turns a box by its anchor; earlier ones place its corner and turn it about its centre."""
    for start, size in (("x", "width"), ("y", "height")):
        box[start] = plain(number_at(box, start) + number_at(box, size) / 2)
    anchors |= {"anchorX": 0.5, "anchorY": 0.5}


def _place_by_corner(box: Record, anchors: Record, usual_anchor: float) -> None:
    x, y, width, height, rotation = (number_at(box, key) for key in ("x", "y", "width", "height", "rotation"))
    drawn = Placement(
        (x, y), width * number_at(anchors, "scaleX", 1), height * number_at(anchors, "scaleY", 1), rotation
    )
    x, y = drawn.point(*(1 - number_at(anchors, key, usual_anchor) for key in ("anchorX", "anchorY")))
    box |= {"x": plain(x - width / 2), "y": plain(y - height / 2)}
    take(anchors, "anchorX")
    take(anchors, "anchorY")
