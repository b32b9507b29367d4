"""Foundry's versions: older records, from 0.6 on, brought up to date, and the differences between 12, 13 and 14."""

import math
from collections import Counter
from itertools import product

from converter.files.fields import Fields
from converter.model.notices import Notice
from converter.model.units import SQUARE_FT
from converter.model.words import count_of, listed, plain
from converter.readers.foundry.canvas import Level, elevations_of
from converter.writers import Request
from converter.writers.foundry.frame import change_elevations
from converter.writers.foundry.records import COLLECTIONS, Record, group_at, number_at, put, rename, take, value_at

_GRID = {"gridType": "type", "gridDistance": "distance", "gridUnits": "units", "gridColor": "color"}
_SCENE = {
    **{old: f"grid.{new}" for old, new in _GRID.items()},
    "gridAlpha": "grid.alpha",
    "permission": "ownership",
    "darkness": "environment.darknessLevel",
    "globalLight": "environment.globalLight.enabled",
    "globalLightThreshold": "environment.globalLight.darkness.max",
    "fogExploration": "fog.exploration",
    "fogReset": "fog.reset",
    "fogOverlay": "fog.overlay",
    "fogExploredColor": "fog.colors.explored",
    "fogUnexploredColor": "fog.colors.unexplored",
}
_BACKGROUND = {"img": "background.src", "shiftX": "background.offsetX", "shiftY": "background.offsetY"}
_LIGHT = {
    **{key: f"config.{key}" for key in ("dim", "bright", "angle", "darkness")},
    "tintColor": "config.color",
    "tintAlpha": "config.alpha",
    "lightAnimation": "config.animation",
    "darknessThreshold": "config.darkness.min",
}
_TOKEN = {
    "vision": "sight.enabled",
    "sightAngle": "sight.angle",
    "dimLight": "light.dim",
    "brightLight": "light.bright",
    "lightAngle": "light.angle",
    "lightColor": "light.color",
    "lightAlpha": "light.alpha",
    "lightAnimation": "light.animation",
    "actorData": "delta",
    "delta.data": "delta.system",
}
# 1 and 2 are the values up to version 0.8; one that no version has blocks, as it does on reading.
_SENSES = {0: 0, 2: 10, 10: 10, 30: 30, 40: 40}
_BLOCKS = 20
_FOREGROUND_CELLS = 4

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


def upgrade(record: Record) -> None:
    _upgrade_scene(record)
    for wall in record["walls"]:
        _upgrade_wall(wall)
    for light in record["lights"]:
        _upgrade_light(light)
    for token in record["tokens"]:
        _upgrade_token(token)
    for tile in record["tiles"]:
        _upgrade_tile(tile, foreground_elevation(record))
    for drawing in record["drawings"]:
        _upgrade_drawing(drawing)
    for note in record["notes"]:
        rename(note, {"icon": "texture.src", "iconTint": "texture.tint"})
    for sound in record["sounds"]:
        if kind := take(sound, "type"):
            sound.setdefault("walls", kind == "l")
    for template in record["templates"]:
        rename(template, {"user": "author"})


def foreground_elevation(record: Record) -> float:
    usual = _FOREGROUND_CELLS * number_at(record, "grid.distance", SQUARE_FT)
    return plain(number_at(record, "foregroundElevation") or usual)


def _upgrade_scene(record: Record) -> None:
    if not isinstance(size := record.get("grid"), dict):
        record["grid"] = {"size": size}
        if number_at(record, "gridType", 1) >= 2:
            put(record, "flags.core.legacyHex", True)
    rename(record, _SCENE)
    if not record["levels"]:
        rename(record, _BACKGROUND)
        group_at(record, "background").setdefault("src", None)


def _upgrade_wall(wall: Record) -> None:
    sense = number_at(wall, "sense", _BLOCKS)
    take(wall, "sense")
    wall["move"] = _BLOCKS if number_at(wall, "move", _BLOCKS) else 0
    for key, default in (("sight", sense), ("light", sense), ("sound", _BLOCKS)):
        wall[key] = _SENSES.get(int(number_at(wall, key, default)), _BLOCKS)
    for key in ("dir", "door", "ds"):
        wall[key] = int(state) if (state := number_at(wall, key)) in (1, 2) else 0


def _upgrade_light(light: Record) -> None:
    if light.get("config"):  # version 9 leaves the older fields beside the ones in use
        for key in ("dim", "bright", "angle"):
            take(light, key)
    rename(light, _LIGHT)
    if kind := take(light, "t"):
        light.setdefault("walls", kind != "u")
        light.setdefault("vision", kind != "l")
    _upgrade_glow(group_at(light, "config"))


def _upgrade_glow(config: Record) -> None:
    """Darkness was once a negative radius, and a full circle an angle of 0."""
    for key in ("dim", "bright"):
        if (radius := number_at(config, key)) < 0:
            config |= {key: -radius, "negative": True}
    if number_at(config, "angle", 360) == 0:
        config["angle"] = 360


def _upgrade_token(token: Record) -> None:
    _upgrade_texture(token)
    if "dimSight" in token or "brightSight" in token:
        farthest = max(number_at(token, "dimSight"), number_at(token, "brightSight"), 0)
        group_at(token, "sight").setdefault("range", plain(farthest))
        take(token, "dimSight")
        take(token, "brightSight")
    rename(token, _TOKEN)
    if value_at(token, "sight.angle") == 0:
        put(token, "sight.angle", 360)
    if isinstance(token.get("light"), dict):
        _upgrade_glow(token["light"])


def _upgrade_texture(placed: Record) -> None:
    scale = number_at(placed, "scale", 1)
    if "img" in placed:
        for axis in "XY":
            sign = -1 if take(placed, f"mirror{axis}") else 1
            group_at(placed, "texture").setdefault(f"scale{axis}", plain(sign * scale, 6))
    take(placed, "scale")
    rename(placed, {"img": "texture.src", "tint": "texture.tint"})


def _upgrade_tile(tile: Record, overhead_elevation: float) -> None:
    _upgrade_texture(tile)
    rename(tile, {"z": "sort"})
    for size, scale in (("width", "texture.scaleX"), ("height", "texture.scaleY")):
        if number_at(tile, size) < 0:  # the old way to mirror it
            tile[size] = -number_at(tile, size)
            put(tile, scale, -number_at(tile, scale, 1))
    if take(tile, "overhead"):
        tile.setdefault("elevation", overhead_elevation)
    if take(tile, "roof"):
        tile.setdefault("restrictions", {"light": True, "weather": True})


def _upgrade_drawing(drawing: Record) -> None:
    rename(drawing, {"z": "sort", **{key: f"shape.{key}" for key in ("type", "width", "height", "points")}})
    shape = group_at(drawing, "shape")
    kind = str(shape.get("type"))
    shape["type"] = {"f": "p"}.get(kind, kind if kind in ("e", "p", "c") else "r")
    points = shape.get("points")
    if isinstance(points, list) and any(isinstance(point, list) for point in points):
        pairs = Fields(points, "drawings.points")
        shape["points"] = [plain(number) for pair in pairs for number in pair.point()]
    for start, size in (("x", "width"), ("y", "height")):
        if (length := number_at(shape, size)) < 0:
            shape[size] = -length
            drawing[start] = number_at(drawing, start) + (0 if shape["type"] == "p" else length)


def version_for(record: Record, request: Request, warnings: list[Notice]) -> int:
    """Importing replaces a scene, so the default version must not cost one its floors unasked."""
    wanted = request.options.foundry_version
    if wanted == 13 and len(record.get("levels", ())) > 1 and not request.scene.origin.level_chosen:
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
