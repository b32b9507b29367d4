"""Making a record's ambient light that of the scene: its darkness, its global light, and regions that change them."""

from collections.abc import Sequence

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
from converter.writers.foundry.frame import FloorToWrite, Frame
from converter.writers.foundry.records import Record, group_at, is_ours, number_at, put, remove
from converter.writers.foundry.regions import ONLY_ON_ITS_LAYER, behaviour, in_pixels, region, sizeable
from converter.writers.lights import patches_of

DARKNESS_BEHAVIOUR = "adjustDarknessLevel"

_DUSK = USUAL_DARKNESS["dim"]  # global light is dim from this darkness on
_OVERRIDE = 0
_COLOURS = {"bright": "#f2d16b", "dim": "#7f86a8", "dark": "#2b2d42"}


def update_ambient(record: Record, scenes: Sequence[Scene], frame: Frame) -> None:
    """Call it after the lights are written, since a record with no lights and no darkness is read as bright.

    A record has one ambient light, which is that of the first of these floors. Regions give the others theirs.
    """
    scene, lighting = scenes[0], scenes[0].lighting
    level = lighting.ambient, lighting.darkness
    held = read_lighting(Fields(record | {"regions": []}), frame.canvas, frame.level)
    # A players' scene whose only lights were secret is read as bright, but Foundry shows it as dark as ever.
    stays_dark = scene.origin.for_players and level == ("dark", 0) and not record["lights"]
    is_held = scene.origin.foundry and (stays_dark or level == (held.ambient, held.darkness))
    floors_differ = any(other.lighting.ambient != lighting.ambient for other in scenes)
    if floors_differ and (lighting.darkness > _DUSK) != (lighting.ambient == "dark"):
        lighting = lighting._replace(darkness=USUAL_DARKNESS[lighting.ambient])  # or no region could change it
    if floors_differ or not is_held:
        patches = {ambient for other in scenes for ambient in _patches(other, lighting.ambient)}
        _set_environment(record, lighting, has_dark_patch="dark" in patches, has_patches=bool(patches))


def _patches(scene: Scene, usual: Brightness) -> dict[Brightness, BaseGeometry]:
    patches = patches_of(scene.lighting, shapely.box(*scene.extent))
    return {ambient: shape for ambient, shape in patches.items() if ambient != usual and sizeable(shape)}


def update_light_regions(record: Record, floor: FloorToWrite, usual: Brightness, warnings: list[Notice]) -> None:
    """`usual` is the record's ambient light."""
    scene, frame = floor.scene, floor.frame
    lighting, extent = scene.lighting, shapely.box(*scene.extent)

    def read_with(regions: list[Record]) -> Lighting:
        return read_lighting(Fields(record | {"regions": regions}), frame.canvas, frame.level)

    def differ(one: Lighting, other: Lighting) -> bool:
        pairs = zip(patches_of(one, extent).values(), patches_of(other, extent).values(), strict=True)
        return any(sizeable(first ^ second) for first, second in pairs)

    held = read_with(record["regions"])
    if not differ(held, lighting):
        return
    ours = []
    for ambient, shape in _patches(scene, usual).items():
        entry = _light_region(ambient, shape, frame)
        if any(one.ambient == ambient for one in read_with([entry]).regions):
            ours.append(entry)
        else:
            message = f"Foundry cannot hold a {ambient} region under this scene's global light and darkness: left out."
            inside = shape.representative_point()
            warnings.append(Notice("lost-light-regions", message, ((inside.x, inside.y),)))
    if differ(held, read_with(ours)):
        _switch_off_regions(record, frame, for_players=scene.origin.for_players)
        record["regions"] += ours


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


def _switch_off_regions(record: Record, frame: Frame, *, for_players: bool) -> None:
    """Those that change the darkness. Ours are removed; for players all are, as an outline may be a secret room's."""
    gone = []
    for entry, behaviours in regions_on(Fields(record), frame.level):
        darkening = [one.value for one in behaviours if one["type"].value == DARKNESS_BEHAVIOUR]
        for stored in darkening:
            stored["disabled"] = True
        if is_ours(entry.value, "light") or (darkening and for_players):
            gone.append(entry.value)
    remove(record["regions"], gone)


def _light_region(ambient: Brightness, shape: BaseGeometry, frame: Frame) -> Record:
    """Ours never overlap, since Foundry would take the lighter."""
    name = f"{ambient.capitalize()} area"
    system = {"mode": _OVERRIDE, "modifier": USUAL_DARKNESS[ambient]}
    return region(name, _COLOURS[ambient], in_pixels(shape, frame), frame) | {
        "behaviors": [behaviour(name, DARKNESS_BEHAVIOUR, system)],
        "visibility": ONLY_ON_ITS_LAYER,
        "flags": {"vttgrid": {"light": ambient}},
    }
