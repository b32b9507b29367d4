"""What lights a Foundry scene: its global light, regions that change its darkness, lights, and tokens' own senses."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

from converter.files.fields import Fields
from converter.model.lighting import Brightness, Light, Lighting, LightRegion
from converter.readers.common import RGB, colour_of, sight_range_ft
from converter.readers.foundry.canvas import Canvas, Level, elevation_of, elevations_of, regions_on

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

USUAL_ALPHA = 0.5

_DIM_FROM_DARKNESS = 0.5
_OVERRIDE, _BRIGHTEN, _DARKEN = 0, 1, 2
# Up to version 0.8 a light's settings are not in a group of their own, and some have other names.
_OLDER_KEYS_OF_LIGHT = {"color": "tintColor", "alpha": "tintAlpha"}
_OLDER_KEYS_OF_TOKEN = {"dim": "dimLight", "bright": "brightLight"} | {
    key: f"light{key.title()}" for key in ("angle", "color", "alpha")
}


def read_lighting(top: Fields, canvas: Canvas, level: Level) -> Lighting:
    """A game system that turns global light on by itself, as Pathfinder 2e's does, leaves no sign in the scene."""
    darkness = _from_0_to_1(top.within("environment", "darknessLevel") or top["darkness"], 0)
    global_light = top.within("environment", "globalLight")
    is_global = (global_light.within("enabled") or top["globalLight"]).flag()
    least = _from_0_to_1(global_light.within("darkness", "min"), 0)
    most = _from_0_to_1(global_light.within("darkness", "max") or top["globalLightThreshold"], 1)
    shows_all = not top["tokenVision"].flag(True)
    # Foundry's defaults leave a scene unlit, so they tell only that nobody has set its light.
    is_unset = not darkness and not top["lights"].value

    def ambient_at(local_darkness: float) -> Brightness:
        if shows_all or (is_global and least <= local_darkness <= most):
            return "bright" if local_darkness < _DIM_FROM_DARKNESS else "dim"
        return "bright" if is_unset and not local_darkness else "dark"

    regions = _light_regions(top, canvas, level, darkness, ambient_at)
    return Lighting(ambient_at(darkness), darkness, tuple(regions))


def _from_0_to_1(field: Fields, default: float) -> float:
    return min(max(field.number(default), 0), 1)


def _light_regions(
    top: Fields, canvas: Canvas, level: Level, darkness: float, ambient_at: Callable[[float], Brightness]
) -> Iterator[LightRegion]:
    """Those that change the ambient light. Where they overlap, Foundry takes the least darkness."""
    changed: list[BaseGeometry] = []
    for local_darkness, region in sorted(_adjustments(top, level, darkness), key=lambda pair: -pair[0]):
        ambient = ambient_at(local_darkness)
        is_usual = ambient == ambient_at(darkness)
        if is_usual and not changed:
            continue
        from converter.geometry.polygons import polygons_in, rings_of
        from converter.readers.foundry.shapes import region_shape

        shape = region_shape(region, canvas)
        if not is_usual:
            changed.append(shape)
        elif not shape.intersects(changed).any():
            continue
        for outline, *holes in map(rings_of, polygons_in(shape)):
            yield LightRegion(ambient, outline, tuple(holes))


def _adjustments(top: Fields, level: Level, darkness: float) -> Iterator[tuple[float, Fields]]:
    """The darkness that each behaviour gives, with its region. One above or below the floor changes nothing on it."""
    for region, behaviours in regions_on(top, level):
        lowest, highest = elevations_of(region)
        if (lowest is not None and lowest > level.floor) or (highest is not None and highest < level.floor):
            continue
        for behaviour in behaviours:
            if behaviour["type"].value == "adjustDarknessLevel":
                yield _adjusted(darkness, behaviour["system"]), region


def _adjusted(darkness: float, settings: Fields) -> float:
    mode, modifier = settings["mode"].number(_OVERRIDE), _from_0_to_1(settings["modifier"], 0)
    by_mode: dict[float, float] = {
        _OVERRIDE: modifier,
        _BRIGHTEN: darkness * (1 - modifier),
        _DARKEN: 1 - (1 - darkness) * (1 - modifier),
    }
    if mode not in by_mode:
        settings.warn("light-guessed", "A region changes the darkness in an unknown way, so it was passed over.")
    return round(by_mode.get(mode, darkness), 9)


def stored_lights(top: Fields, canvas: Canvas, level: Level) -> Iterator[tuple[Fields, Light]]:
    """Each light of a floor, with the entry that it was read from."""
    for entry in top["lights"]:
        elevation = elevation_of(entry)
        if level.holds(entry, elevation, elevation):
            light = _emitted_light(entry, entry["config"], _OLDER_KEYS_OF_LIGHT, canvas)
            placed = light._replace(
                at=canvas.point(entry["x"].number(0), entry["y"].number(0)),
                facing=entry["rotation"].number(0) + 180 if light.angle < 360 else None,
                shadows=entry["walls"].flag(entry["t"].value != "u"),
                hidden=entry["hidden"].flag(),
                id=entry["_id"].text() or None,
            )
            yield entry, placed


def token_light(token: Fields, canvas: Canvas) -> Light | None:
    """Our radii count from the token's centre, where Foundry's count from its edge."""
    light = _emitted_light(token, token["light"], _OLDER_KEYS_OF_TOKEN, canvas)
    return light if light.radius else None


def _emitted_light(entry: Fields, config: Fields, older_keys: Mapping[str, str], canvas: Canvas) -> Light:
    """What lights and tokens have alike. Darkness was once a negative radius, and then a negative luminosity.

    Foundry's darkness also blocks sight and has a priority; ours does neither.
    """

    def setting(key: str) -> Fields:
        return config[key] or entry[older_keys.get(key, key)]

    bright, dim = setting("bright").number(0), setting("dim").number(0)
    least, most = _from_0_to_1(setting("darkness").within("min"), 0), _from_0_to_1(setting("darkness").within("max"), 1)
    if not config["darkness"]:
        least = max(least, _from_0_to_1(entry["darknessThreshold"], 0))
    return Light(
        bright=canvas.cells(abs(bright)),
        dim=canvas.cells(max(abs(dim), abs(bright))),
        color=colour_of(setting("color").text(), RGB),
        intensity=max(setting("alpha").number(USUAL_ALPHA), 0) / USUAL_ALPHA,
        angle=min(abs(setting("angle").number(360)), 360) or 360,
        darkens=setting("negative").flag() or min(bright, dim, setting("luminosity").number(0)) < 0,
        darkness_range=(min(least, most), max(least, most)),
    )


def darkvision_ft(token: Fields, top: Fields, canvas: Canvas) -> float:
    """How far it sees what is unlit, by its own settings. 0 says nothing."""
    sight, listed = token["sight"], _basic_sight(token)
    if listed and not listed["enabled"].flag(True):
        return 0
    holder = listed if "range" in listed.names() else sight
    if "range" not in holder.names():
        scene_units = max(token["dimSight"].number(0), token["brightSight"].number(0))
    elif (stated := holder["range"].bound()) is not None:
        scene_units = stated
    else:  # Blank is endless from version 12, which brought `environment`. Before, it was 0 and the default.
        scene_units = math.inf if top["environment"] and sight["enabled"].flag() else 0
    return sight_range_ft(scene_units, canvas.cell)


def _basic_sight(token: Fields) -> Fields:
    """The detection mode that overrules the token's range. They are a list, and from version 14 are keyed by id."""
    modes = token["detectionModes"]
    listed = (mode for mode in modes.entries() if mode.within("id").value == "basicSight")
    return next(listed, modes.within("basicSight"))
