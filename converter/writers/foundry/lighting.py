"""Making a record's ambient light that of the scene: its darkness, its global light, and regions that change them."""

import shapely
from shapely.geometry.base import BaseGeometry

from converter.files.fields import Fields
from converter.model.lighting import USUAL_DARKNESS, Brightness, Lighting
from converter.model.notices import Notice
from converter.model.scene import Scene
from converter.model.words import plain
from converter.readers.foundry.canvas import regions_on
from converter.readers.foundry.lighting import read_lighting
from converter.writers.foundry.contents import DISPOSITIONS
from converter.writers.foundry.frame import Frame
from converter.writers.foundry.records import Record, group_at, is_ours, number_at, put
from converter.writers.foundry.regions import in_pixels, region, sizeable
from converter.writers.lights import patches_of, shown_part

DARKNESS_BEHAVIOUR = "adjustDarknessLevel"

_DUSK = USUAL_DARKNESS["dim"]  # global light is dim from this darkness on
_OVERRIDE = 0
_ONLY_ON_ITS_LAYER = 0
_COLOURS = {"bright": "#f2d16b", "dim": "#7f86a8", "dark": "#2b2d42"}


def update_lighting(record: Record, scene: Scene, frame: Frame, warnings: list[Notice]) -> None:
    """The lights come first, since a record with none and no darkness is read as bright."""
    lighting, extent = scene.lighting, shapely.box(*scene.extent)
    patches = {ambient: shape for ambient, shape in patches_of(lighting, extent).items() if sizeable(shape)}
    patches.pop(lighting.ambient, None)
    held = read_lighting(Fields(record), frame.canvas, frame.level)
    if scene.origin.foundry and scene.origin.for_players and (lighting.ambient, lighting.darkness) == ("dark", 0):
        held = held._replace(ambient="dark")  # as Foundry still shows it, if its only lights were secret
    if not scene.origin.foundry or (held.ambient, held.darkness) != (lighting.ambient, lighting.darkness):
        _set_environment(record, lighting, has_dark_patch="dark" in patches, has_patches=bool(patches))
        held = read_lighting(Fields(record), frame.canvas, frame.level)
    shown = shown_part(scene)
    pairs = zip(patches_of(held, shown).values(), patches_of(lighting, shown).values(), strict=True)
    if any(sizeable(old ^ new) for old, new in pairs):
        _replace_regions(record, patches, frame, warnings)


def _set_environment(record: Record, lighting: Lighting, *, has_dark_patch: bool, has_patches: bool) -> None:
    """Global light works up to some darkness, so a region can turn it on or off."""
    ambient, darkness = lighting.ambient, lighting.darkness
    fits = {"bright": darkness < _DUSK, "dim": darkness >= _DUSK, "dark": darkness or record["lights"]}
    darkness = darkness if fits[ambient] else USUAL_DARKNESS[ambient]
    put(record, "environment.darknessLevel", plain(darkness))
    global_light = group_at(record, "environment.globalLight")
    global_light["enabled"] = ambient != "dark" or (has_patches and darkness > 0)
    if global_light["enabled"]:
        if ambient == "dark":
            darkest = _DUSK if darkness > _DUSK else 0
        else:
            darkest = max(darkness, _DUSK) if has_dark_patch else 1
        global_light["darkness"] = {"min": 0, "max": plain(darkest)}
    if ambient == "dark" or has_dark_patch:
        record["tokenVision"] = True
        for token in record["tokens"]:  # without sight, a player's token would see nothing at all
            if number_at(token, "disposition") == DISPOSITIONS["friendly"]:
                put(token, "sight.enabled", True)


def _replace_regions(
    record: Record, patches: dict[Brightness, BaseGeometry], frame: Frame, warnings: list[Notice]
) -> None:
    """The source's own are only switched off. Ours never overlap, since Foundry would take the lighter."""
    here = list(regions_on(Fields(record), frame.level))
    for behaviour in (behaviour.value for _, behaviours in here for behaviour in behaviours):
        if behaviour.get("type") == DARKNESS_BEHAVIOUR:
            behaviour["disabled"] = True
    gone = {id(entry.value) for entry, _ in here if is_ours(entry.value, "light")}
    record["regions"] = [entry for entry in record["regions"] if id(entry) not in gone]
    for ambient, shape in patches.items():
        entry = _light_region(ambient, shape, frame)
        alone = read_lighting(Fields(record | {"regions": [entry]}), frame.canvas, frame.level)
        if any(one.ambient == ambient for one in alone.regions):
            record["regions"].append(entry)
        else:
            message = f"Foundry cannot hold a {ambient} region under this scene's global light and darkness: left out."
            inside = shape.representative_point()
            warnings.append(Notice("lost-light-regions", message, ((inside.x, inside.y),)))


def _light_region(ambient: Brightness, shape: BaseGeometry, frame: Frame) -> Record:
    name = f"{ambient.capitalize()} area"
    system = {"mode": _OVERRIDE, "modifier": USUAL_DARKNESS[ambient]}
    return region(name, _COLOURS[ambient], in_pixels(shape, frame), frame) | {
        "behaviors": [{"name": name, "type": DARKNESS_BEHAVIOUR, "system": system, "disabled": False}],
        "visibility": _ONLY_ON_ITS_LAYER,
        "flags": {"vttgrid": {"light": ambient}},
    }
