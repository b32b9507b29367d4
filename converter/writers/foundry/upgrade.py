"""Older shapes of a record, from version 0.6 on, brought up to those of version 12 and later."""

from converter.files.fields import Fields
from converter.model.units import SQUARE_FT
from converter.model.words import plain
from converter.writers.foundry.records import Record, group_at, number_at, put, rename, take, value_at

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
