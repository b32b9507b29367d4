"""The steps between Foundry's versions, in order. Foundry skips its own up to a record's stamp, so we take them all."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from converter.files.fields import Fields
from converter.messages import remedy
from converter.model.notices import Notice
from converter.model.words import count_of, listed, plain
from converter.readers.foundry import DEAD_ICON, marks_death
from converter.readers.foundry.art import places_by_anchor
from converter.readers.foundry.canvas import GAME_MASTER_ONLY, Level, build_of, canvas_of
from converter.writers.foundry import effects, levels, teleports
from converter.writers.foundry.contents import DEATH
from converter.writers.foundry.records import (
    EFFECTS,
    EVERY_COLLECTION,
    ITEMS,
    Record,
    entries_at,
    group_at,
    number_at,
    objects_in,
    put,
    rename,
    take,
    value_at,
)
from converter.writers.foundry.regions import as_polygons

# Foundry refuses a build newer than its own, so these are the earliest known to have each layout.
BUILDS = {12: "12.324", 13: "13.341", 14: "14.364"}

# 1 and 2 are the values up to version 0.8; one that no version has blocks, as it does on reading.
_SENSES = {0: 0, 2: 10, 10: 10, 30: 30, 40: 40}
_BLOCKS = 20
_FADES, _OLD_ROOF = 1, 2
_OCCLUSION_IN_14 = {_FADES: 1, 3: 4, 4: 8}
_LEAST_TOKEN_CELLS_IN_12 = 0.5
_LETTER_WIDTH, _LINE_HEIGHT, _USUAL_FONT_PX = 0.6, 1.25, 48
_SHAPES_BEFORE_14 = ("rectangle", "ellipse", "circle", "polygon")
_GLOWS = "lights.config tokens.light"
_STAMPED = f"{EVERY_COLLECTION} regions.behaviors tokens.delta {ITEMS} {EFFECTS}"


@dataclass
class Migration:
    """One record on its way to a version. Its parts may be of mixed ages, so a step goes by each one's shape."""

    record: Record
    version: int
    level: Level = Level()  # noqa: RUF009 - immutable; the one to keep, for a version that has none
    lost: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.was_anchored = places_by_anchor(Fields(self.record))
        is_newest = self.version == 14 and self.record["levels"] and build_of(Fields(self.record))[:1] == (14,)
        self.build = value_at(self.record, "_stats.coreVersion") if is_newest else BUILDS[self.version]

    def up(self) -> None:
        """Take it to at least 13, or to 14: the two shapes that are edited."""
        for step in STEPS:
            if step.version <= max(self.version, 13):
                self._take(step.up, step.parts)

    def down(self, level: Level, *, others_are_lost: bool) -> None:
        """Take it back to 13, unless it is for 14. Only this level stays then."""
        self.level = level
        if self.version < 14 and others_are_lost:
            self.lost["other level"] += len(self.record["levels"][1:])
        self._down_from(14, max(self.version, 13))

    def finish(self, warnings: list[Notice]) -> None:
        """Take it the rest of the way, with whatever has been added, and stamp it."""
        self._down_from(13, self.version)
        put(self.record, "_stats.coreVersion", self.build)
        build = build_of(Fields(self.record))
        for part in entries_at(self.record, _STAMPED):
            if "_stats" in part and build_of(Fields(part)) > build:
                put(part, "_stats.coreVersion", self.build)
        if counts := [count_of(number, noun) for noun, number in self.lost.items() if number]:
            hint = remedy("foundry-version", "; --foundry-version picks another.")
            message = f"Foundry {self.version} cannot hold {listed(counts)}" + hint
            warnings.append(Notice("foundry-version-loss", message))

    def _down_from(self, newest: int, version: int) -> None:
        for step in reversed(STEPS):
            if version < step.version <= newest:
                self._take(step.down, step.parts)

    def _take(self, change: "Change | None", parts: str) -> None:
        if change:
            for part in entries_at(self.record, parts):
                change(part, self)


Change = Callable[[Record, Migration], object]


class Step(NamedTuple):
    """Nothing is written for a version before 12, so the steps up to that need no way down."""

    version: int  # that brought it
    parts: str  # the paths of what it changes, with spaces between; none is the scene itself
    up: Change | None
    down: Change | None = None


def _moved(version: int, parts: str, new_paths: Mapping[str, str]) -> Step:
    old_paths = {new: old for old, new in new_paths.items()}
    return Step(version, parts, lambda part, _: rename(part, new_paths), lambda part, _: rename(part, old_paths))


def _added(version: int, parts: str, paths: str) -> Step:
    return Step(version, parts, None, lambda part, _: [take(part, path) for path in paths.split()])


def _losing(noun: str, change: Callable[[Record], int]) -> Change:
    """`change` returns how many things it had to leave out."""
    return lambda part, migration: migration.lost.update({noun: change(part)})


def _under(group: str, keys: str) -> dict[str, str]:
    return {key: f"{group}.{key}" for key in keys.split()}


def _senses(wall: Record, _: Migration) -> None:
    sense = number_at(wall, "sense", _BLOCKS)
    take(wall, "sense")
    wall["move"] = _BLOCKS if number_at(wall, "move", _BLOCKS) else 0
    sight = number_at(wall, "sight", sense)
    for key, default in (("sight", sight), ("light", sight), ("sound", _BLOCKS)):
        wall[key] = _SENSES.get(int(number_at(wall, key, default)), _BLOCKS)
    for key in ("dir", "door", "ds"):
        wall[key] = int(state) if (state := number_at(wall, key)) in (1, 2) else 0


def _light_config(light: Record, _: Migration) -> None:
    if group_at(light, "config"):  # version 9 leaves the older fields beside the ones in use
        for key in ("dim", "bright", "angle"):
            take(light, key)
    if kind := take(light, "t"):
        light.setdefault("walls", kind != "u")
        light.setdefault("vision", kind != "l")


def _darkness_threshold(light: Record, _: Migration) -> None:
    """It was the least darkness at which a light shone, and for a while stood beside the range that replaced it."""
    threshold = number_at(light, "darknessThreshold")
    take(light, "darknessThreshold")
    if value_at(light, "config.darkness") is None and threshold > number_at(light, "darkness.min"):
        put(light, "darkness.min", plain(threshold, 6))


def _sound_walls(sound: Record, _: Migration) -> None:
    if kind := take(sound, "type"):
        sound.setdefault("walls", kind == "l")


def _grid_group(scene: Record, _: Migration) -> None:
    if not isinstance(size := scene.get("grid"), dict):
        scene["grid"] = {"size": size}
        if number_at(scene, "gridType", 1) >= 2:
            put(scene, "flags.core.legacyHex", True)
    if not scene["levels"]:
        rename(scene, {"img": "background.src", "shiftX": "background.offsetX", "shiftY": "background.offsetY"})
        group_at(scene, "background").setdefault("src", None)


def _texture(placed: Record, _: Migration) -> None:
    scale = number_at(placed, "scale", 1)
    if "img" in placed:
        for axis in "XY":
            sign = -1 if take(placed, f"mirror{axis}") else 1
            group_at(placed, "texture").setdefault(f"scale{axis}", plain(sign * scale, 6))
    take(placed, "scale")
    rename(placed, {"img": "texture.src", "tint": "texture.tint"})


def _sight_range(token: Record, _: Migration) -> None:
    if "dimSight" in token or "brightSight" in token:
        farthest = max(number_at(token, "dimSight"), number_at(token, "brightSight"), 0)
        group_at(token, "sight").setdefault("range", plain(farthest))
        take(token, "dimSight")
        take(token, "brightSight")


def _full_circle(cone: Record, _: Migration) -> None:
    if number_at(cone, "angle", 360) == 0:
        cone["angle"] = 360


def _mirrored_tile(tile: Record, _: Migration) -> None:
    for size, scale in (("width", "texture.scaleX"), ("height", "texture.scaleY")):
        if number_at(tile, size) < 0:
            tile[size] = -number_at(tile, size)
            put(tile, scale, -number_at(tile, scale, 1))


def _roof_mode(tile: Record, _: Migration) -> None:
    if number_at(tile, "occlusion.mode") == _OLD_ROOF:
        put(tile, "occlusion.mode", _FADES)
        tile["roof"] = True


def _drawing_shape(drawing: Record, _: Migration) -> None:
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


def _text_size(drawing: Record, _: Migration) -> None:
    """Text once sized itself, and now needs a box."""
    shape, lines = drawing["shape"], str(drawing.get("text") or "").splitlines()
    font_px = number_at(drawing, "fontSize", _USUAL_FONT_PX) or _USUAL_FONT_PX
    if lines and shape["type"] in ("r", "e"):
        for size, ems in (("width", max(1, *map(len, lines)) * _LETTER_WIDTH), ("height", len(lines) * _LINE_HEIGHT)):
            if number_at(shape, size) < 1:
                shape[size] = round(abs(ems * font_px))


def _effect_status(effect: Record, _: Migration) -> None:
    if status := take(effect, "flags.core.statusId"):
        effect["statuses"] = effect.get("statuses") or [status]
    if not (effect.get("name") or effect.get("_tombstone")):
        effect["name"] = "Effect"


def _darkness(glow: Record, _: Migration) -> None:
    """A source of darkness was once a negative radius, and later a negative luminosity."""
    for key in ("dim", "bright", "luminosity"):
        if (amount := number_at(glow, key)) < 0:
            glow |= {key: plain(-amount, 6), "negative": True}


def _blank_sight_range(sight: Record, migration: Migration) -> None:
    """A blank range once meant 0, but means endless in the versions that have an `environment`."""
    if sight.get("range", 0) in (None, "") and "environment" not in migration.record:
        sight["range"] = 0


def _overhead(tile: Record, migration: Migration) -> None:
    if math.isfinite(in_its_module := number_at(tile, "flags.levels.rangeBottom", math.inf)):
        tile.setdefault("elevation", plain(in_its_module))
    if take(tile, "overhead"):
        tile.setdefault("elevation", levels.foreground_elevation(migration.record))
    if take(tile, "roof"):
        tile.setdefault("restrictions", {"light": True, "weather": True})


def _status_icons(token: Record, _: Migration) -> None:
    """A token's own icons become its actor's effects."""
    small, overlay = take(token, "effects"), take(token, "overlayEffect")
    worn = objects_in(value_at(token, "delta.effects"))
    for icon in filter(None, [*(small if isinstance(small, list) else ()), overlay]):
        if icon == overlay == DEAD_ICON and not any(marks_death(Fields(effect)) for effect in worn):
            worn.append(DEATH | {"flags": {"core": {"overlay": True}}})
        elif isinstance(icon, str) and all(icon != effect.get("img") for effect in worn):
            name = PurePosixPath(icon).stem or "Effect"
            worn.append({"name": name, "img": icon, "flags": {"core": {"overlay": icon == overlay}}})
        put(token, "delta.effects", worn)


def _stairways_group(scene: Record, _: Migration) -> None:
    """The Stairways module's flags were once a list, which 13 refuses."""
    if isinstance(stairways := value_at(scene, "flags.stairways"), list):
        put(scene, "flags.stairways", {"data": stairways})


def _half_a_cell(token: Record, migration: Migration) -> None:
    """Version 12 has no smaller token, so one is grown about its centre."""
    sizes = [number_at(token, key, 1) for key in ("width", "height")]
    if min(sizes) < _LEAST_TOKEN_CELLS_IN_12:
        canvas, grown = canvas_of(Fields(migration.record)), [max(size, _LEAST_TOKEN_CELLS_IN_12) for size in sizes]
        for axis, old_px, new_px in zip("xy", canvas.token_box_px(*sizes), canvas.token_box_px(*grown), strict=True):
            token[axis] = round(number_at(token, axis) - (new_px - old_px) / 2)
        token |= {"width": plain(grown[0], 6), "height": plain(grown[1], 6)}
        migration.lost["token size under half a cell"] += 1


def _without_behaviours(kinds: str, region: Record, migration: Migration) -> None:
    kept = [one for one in region["behaviors"] if one.get("type") not in kinds.split()]
    migration.lost["region behaviour"] += len(region["behaviors"]) - len(kept)
    region["behaviors"] = kept


def _plain_region(region: Record, migration: Migration) -> None:
    canvas = canvas_of(Fields(migration.record))
    groups = [[one] if one.get("type") in _SHAPES_BEFORE_14 else as_polygons(one, canvas) for one in region["shapes"]]
    migration.lost["region shape"] += groups.count([])
    region["shapes"] = [shape for group in groups for shape in group]
    if number_at(region, "visibility") > 2:
        region["visibility"] = 0


def _switched_off(region: Record, _: Migration) -> None:
    """A hidden region does nothing, and no player sees it."""
    if Fields(take(region, "hidden")).flag():
        region["visibility"] = min(int(number_at(region, "visibility")), GAME_MASTER_ONLY)
        for behaviour in region["behaviors"]:
            behaviour["disabled"] = True


def _into_a_level(scene: Record, migration: Migration) -> None:
    migration.lost["template"] += len(scene.pop("templates"))
    levels.add_level(scene)


def _fog_mode(scene: Record, _: Migration) -> None:
    if (explored := take(scene, "fog.exploration")) is not None:
        put(scene, "fog.mode", int(bool(explored)))


def _fog_switch(scene: Record, _: Migration) -> None:
    if (mode := take(scene, "fog.mode")) is not None:
        put(scene, "fog.exploration", bool(mode))


def _occlusion_set(tile: Record, _: Migration) -> None:
    if value_at(tile, "occlusion.mode") is not None:
        mode = int(number_at(tile, "occlusion.mode"))
        take(tile, "occlusion.mode")
        tile["occlusion"].setdefault("modes", [_OCCLUSION_IN_14.get(mode, _FADES)] if mode else [])


def _one_occlusion(tile: Record, migration: Migration) -> None:
    if isinstance(stored := take(tile, "occlusion.modes"), list):
        modes = [mode for mode in stored if mode]
        known = [old for old, new in _OCCLUSION_IN_14.items() if new in modes]
        put(tile, "occlusion.mode", next(iter(known), _FADES if modes else 0))
        migration.lost["further roof mode"] += len(modes) - len(known[:1])


def _senses_by_id(token: Record, _: Migration) -> None:
    if isinstance(modes := token.get("detectionModes"), list):
        token["detectionModes"] = {str(mode.pop("id")): mode for mode in objects_in(modes) if mode.get("id")}


def _senses_listed(token: Record, _: Migration) -> None:
    if isinstance(modes := token.get("detectionModes"), dict):
        token["detectionModes"] = [{"id": key} | mode for key, mode in modes.items() if isinstance(mode, dict)]


def _by_anchor(scene: Record, migration: Migration) -> None:
    if not migration.was_anchored:
        levels.place_by_anchors(scene)


def _by_corner(scene: Record, migration: Migration) -> None:
    if migration.was_anchored:
        levels.place_by_corners(scene)


_GLOW_OF_TOKEN = {"dimLight": "dim", "brightLight": "bright"} | {
    f"light{key.title()}": key for key in ("angle", "color", "alpha", "animation")
}
_GLOW_OF_LIGHT = {"tintColor": "color", "tintAlpha": "alpha", "lightAnimation": "animation"}

STEPS = (
    Step(9, "walls", _senses),
    Step(9, "lights", _light_config),
    Step(9, "lights", _darkness_threshold),
    _moved(9, "lights", _under("config", "dim bright angle darkness")),
    _moved(9, "lights", {old: f"config.{new}" for old, new in _GLOW_OF_LIGHT.items()}),
    _moved(9, "tokens", {old: f"light.{new}" for old, new in _GLOW_OF_TOKEN.items()}),
    Step(9, "sounds", _sound_walls),
    Step(10, "", _grid_group),
    _moved(10, "", {f"grid{key.title()}": f"grid.{key}" for key in ("type", "distance", "units", "color", "alpha")}),
    _moved(10, "", {"permission": "ownership"}),
    Step(10, "tokens tiles", _texture),
    Step(10, "tokens", _sight_range),
    _moved(10, "tokens", {"vision": "sight.enabled", "sightAngle": "sight.angle"}),
    Step(10, f"tokens.sight {_GLOWS}", _full_circle),
    _moved(10, "tokens.actorData tokens.actorData.items", {"data": "system", "permission": "ownership"}),
    Step(10, "tiles", _mirrored_tile),
    Step(10, "tiles", _roof_mode),
    _moved(10, "drawings", _under("shape", "type width height points")),
    Step(10, "drawings", _drawing_shape),
    Step(10, "drawings", _text_size),
    _moved(10, "notes", {"icon": "texture.src", "iconTint": "texture.tint"}),
    _moved(11, "tokens", {"actorData": "delta"}),
    _moved(11, EFFECTS, {"label": "name"}),
    Step(11, EFFECTS, _effect_status),
    _moved(12, EFFECTS, {"icon": "img"}),
    Step(12, "tokens", _status_icons),
    Step(12, "tokens.sight", _blank_sight_range),
    _moved(12, "", {"darkness": "environment.darknessLevel", "globalLight": "environment.globalLight.enabled"}),
    _moved(12, "", {"globalLightThreshold": "environment.globalLight.darkness.max"}),
    _moved(12, "", {"fogExploration": "fog.exploration", "fogReset": "fog.reset", "fogOverlay": "fog.overlay"}),
    _moved(12, "", {"fogExploredColor": "fog.colors.explored", "fogUnexploredColor": "fog.colors.unexplored"}),
    Step(12, _GLOWS, _darkness),
    _moved(12, "tiles drawings", {"z": "sort"}),
    Step(12, "tiles", _overhead),
    _moved(12, "templates", {"user": "author"}),
    Step(12, "", _stairways_group),
    _moved(13, "tokens", {"hexagonalShape": "shape"}),
    Step(13, "tokens", None, _half_a_cell),
    Step(13, "regions", None, partial(_without_behaviours, "modifyMovementCost")),
    Step(14, "", _by_anchor, _by_corner),
    Step(14, "tiles", _occlusion_set, _one_occlusion),
    Step(14, "tokens", _senses_by_id, _senses_listed),
    Step(14, "regions", None, partial(_without_behaviours, "changeLevel defineSurface applyActiveEffect")),
    Step(14, "regions", None, _plain_region),
    Step(14, "regions", None, _switched_off),
    Step(
        14,
        "",
        lambda scene, _: teleports.list_targets(scene),
        _losing("further teleport target", teleports.keep_first_targets),
    ),
    Step(14, EFFECTS, lambda effect, _: effects.to_14(effect), _losing("effect change", effects.to_13)),
    _added(14, "regions", "elevation.topInclusive restriction attachment highlightMode displayMeasurements"),
    _added(14, "regions", "ownership _shapeConstraints"),
    _added(14, "regions.shapes", "gridBased origin"),
    _added(14, "tokens", "level depth"),
    _added(14, "lights sounds", "name locked"),
    _added(14, "tiles", "name"),
    _added(14, EVERY_COLLECTION, "levels"),
    Step(14, "", _fog_mode, _fog_switch),
    Step(14, "", _into_a_level, lambda scene, migration: levels.flatten(scene, migration.level)),
)
