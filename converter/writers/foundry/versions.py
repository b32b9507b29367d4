"""The differences between versions 12, 13 and 14."""

import math
from collections import Counter
from itertools import product

from converter.files.fields import Fields
from converter.model.notices import Notice
from converter.model.words import count_of, listed, plain
from converter.readers.foundry.levels import Level, elevations_of
from converter.writers.foundry.records import COLLECTIONS, Record, group_at, number_at, put, rename, take, value_at
from converter.writers.foundry.scaling import change_elevations
from converter.writers.foundry.upgrade import foreground_elevation
from converter.writers.request import Request

# Foundry refuses a build newer than its own, so these are the earliest known to have each layout.
_BUILDS = {12: "12.324", 13: "13.341", 14: "14.364"}
_BEHAVIOURS_SINCE = {"modifyMovementCost": 13, "changeLevel": 14, "defineSurface": 14, "applyActiveEffect": 14}
_SHAPES_BEFORE_14 = ("rectangle", "ellipse", "circle", "polygon")
_FIRST_LEVEL_ID = "defaultLevel0000"
_FADES = 1
_NEW_IN_14 = {
    "tokens": ("level", "depth"),
    "regions": (
        *("elevation.topInclusive", "restriction", "attachment", "highlightMode", "displayMeasurements"),
        *("hidden", "ownership", "_shapeConstraints"),
    ),
    "shapes": ("gridBased", "origin"),
    "lights": ("name", "locked"),
    "sounds": ("name", "locked"),
    "tiles": ("name",),
}
# Where version 13 keeps what version 14 keeps in a level, here put under `level`.
_IN_VERSION_14 = {
    "background.src": "level.background.src",
    "background.tint": "level.background.tint",
    "background.offsetX": "shiftX",
    "background.offsetY": "shiftY",
    **{f"background.{key}": f"level.textures.{key}" for key in ("fit", "scaleX", "scaleY", "rotation")},
    "backgroundColor": "level.background.color",
    "foreground": "level.foreground.src",
    "fog.overlay": "level.fog.src",
}


def version_for(record: Record, request: Request, warnings: list[Notice]) -> int:
    """Importing replaces a scene, so the default version must not cost one its floors unasked."""
    wanted = request.options.foundry_version
    has_unread_floors = any(notice.code == "other-levels" for notice in request.scene.warnings)
    if wanted == 13 and len(record.get("levels", ())) > 1 and has_unread_floors:
        message = "Only Foundry 14 holds this scene's levels, so it was written for 14; --level writes one for 13."
        warnings.append(Notice("foundry-version-kept", message))
        return 14
    return wanted


def convert_to(version: int, record: Record, level: Level, warnings: list[Notice]) -> None:
    lost: Counter[str] = Counter()
    stored_build = str(value_at(record, "_stats.coreVersion"))
    build = stored_build if version == 14 and record["levels"] and stored_build[:3] == "14." else _BUILDS[version]
    if version == 14:
        if not record["levels"]:
            _add_level(record)
        lost["template"] = len(record.pop("templates"))
    else:
        if record["levels"]:
            lost["other level"] = len(record["levels"]) - 1
            _flatten(record, level)
        del record["levels"]
        for region in record["regions"]:
            _fit_region(region, version, lost)
    put(record, "_stats.coreVersion", build)
    if counts := [count_of(number, noun) for noun, number in lost.items() if number]:
        message = f"Foundry {version} cannot hold {listed(counts)}: left out; --foundry-version picks another."
        warnings.append(Notice("foundry-version-loss", message))


def _add_level(record: Record) -> None:
    elevation = {"bottom": 0, "top": foreground_elevation(record)}
    record["level"] = {"_id": _FIRST_LEVEL_ID, "name": "Level", "elevation": elevation, "background": {"src": None}}
    rename(record, _IN_VERSION_14)
    record |= {"levels": [record.pop("level")], "initialLevel": _FIRST_LEVEL_ID}
    for key in ("background", "foregroundElevation"):
        take(record, key)
    if (explored := take(record, "fog.exploration")) is not None:
        put(record, "fog.mode", int(bool(explored)))
    for token in record["tokens"]:
        token["level"] = _FIRST_LEVEL_ID
    for tile in record["tiles"]:
        _place_by_centre(tile, group_at(tile, "texture"))
        if (mode := take(tile, "occlusion.mode")) is not None:
            put(tile, "occlusion.modes", [_FADES] if mode else [])
    for region in record["regions"]:
        for shape in region["shapes"]:
            if shape.get("type") == "rectangle":
                _place_by_centre(shape, shape)


def _flatten(record: Record, level: Level) -> None:
    """Keep one level, with its floor as the ground."""
    record["level"] = next((one for one in record["levels"] if one.get("_id") == level.id), record["levels"][0])
    rename(record, {new: old for old, new in _IN_VERSION_14.items()})
    group_at(record, "background").setdefault("src", None)
    for key in ("level", "initialLevel", "transition"):
        take(record, key)
    if (mode := take(record, "fog.mode")) is not None:
        put(record, "fog.exploration", bool(mode))
    if level.id:
        _keep_only(record, level)
    shapes = [shape for region in record["regions"] for shape in region["shapes"]]
    for key, entries in (*((key, record[key]) for key in COLLECTIONS), ("shapes", shapes)):
        for entry, path in product(entries, ("levels", *_NEW_IN_14.get(key, ()))):
            take(entry, path)
    for tile in record["tiles"]:
        _place_by_corner(tile, group_at(tile, "texture"), usual_anchor=0.5)
        tile["texture"] |= {"anchorX": 0.5, "anchorY": 0.5}
        if (modes := take(tile, "occlusion.modes")) is not None:
            put(tile, "occlusion.mode", _FADES if modes else 0)
    for shape in shapes:
        if shape.get("type") == "rectangle" and ("anchorX" in shape or "anchorY" in shape):
            _place_by_corner(shape, shape, usual_anchor=0)


def _keep_only(record: Record, level: Level) -> None:
    for key in COLLECTIONS:
        record[key] = [entry for entry in record[key] if level.holds(Fields(entry))]
    record["regions"] = [region for region in record["regions"] if level.overlaps(*elevations_of(Fields(region)))]
    take(record, "flags.levels.sceneLevels")
    if level.floor:
        change_elevations(record, lambda elevation: plain(elevation - level.floor, 6))


def _fit_region(region: Record, version: int, lost: Counter[str]) -> None:
    behaviours = [one for one in region["behaviors"] if _BEHAVIOURS_SINCE.get(str(one.get("type")), 0) <= version]
    shapes = [shape for shape in region["shapes"] if shape.get("type") in _SHAPES_BEFORE_14]
    lost["region behaviour"] += len(region["behaviors"]) - len(behaviours)
    lost["region shape"] += len(region["shapes"]) - len(shapes)
    region |= {"behaviors": behaviours, "shapes": shapes}
    if number_at(region, "visibility") > 2:
        region["visibility"] = 0
    for behaviour in behaviours:
        if str(value_at(behaviour, "_stats.coreVersion"))[:2] > str(version):
            take(behaviour, "_stats")


def _place_by_centre(box: Record, anchors: Record) -> None:
    """Version 14 places and turns a box by its anchor; earlier ones place its corner and turn it about its centre."""
    for start, size in (("x", "width"), ("y", "height")):
        box[start] = plain(number_at(box, start) + number_at(box, size) / 2)
    anchors |= {"anchorX": 0.5, "anchorY": 0.5}


def _place_by_corner(box: Record, anchors: Record, usual_anchor: float) -> None:
    width, height, turn = number_at(box, "width"), number_at(box, "height"), math.radians(number_at(box, "rotation"))
    across = (0.5 - number_at(anchors, "anchorX", usual_anchor)) * width
    down = (0.5 - number_at(anchors, "anchorY", usual_anchor)) * height
    box["x"] = plain(number_at(box, "x") + across * math.cos(turn) - down * math.sin(turn) - width / 2)
    box["y"] = plain(number_at(box, "y") + across * math.sin(turn) + down * math.cos(turn) - height / 2)
    take(anchors, "anchorX")
    take(anchors, "anchorY")
