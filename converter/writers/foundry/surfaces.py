"""A level's floor as a surface, with a gap for its open air, and the other levels that show through that.

No wall stops a token at the gap's edge.
"""

from collections.abc import Sequence

import shapely
from shapely.geometry.base import BaseGeometry

from converter.files.fields import Fields
from converter.raster.ground import air_of
from converter.readers.foundry.air import holes_in, read_air, surfaces_of
from converter.readers.foundry.canvas import Level, elevations_of, levels_in
from converter.readers.foundry.shapes import region_shape
from converter.writers.foundry.frame import FloorToWrite
from converter.writers.foundry.levels import level_ids_of
from converter.writers.foundry.records import Record, group_at, is_ours, remove, take, value_at
from converter.writers.foundry.regions import ONLY_ON_ITS_LAYER, behaviour, in_pixels, region, sizeable

_COLOUR = "#286bcc"
_SOLID = {"placement": "bottom"} | dict.fromkeys(("light", "move", "sight", "sound", "occlusion", "culling"), True)


def update_surfaces(record: Record, floors: Sequence[FloorToWrite]) -> None:
    """A source's own surfaces stay, unless their gaps are no longer the floor's open air."""
    levels = levels_in(Fields(record))
    for floor in (one for one in floors if one.frame.level.id):
        frame, extent = floor.frame, shapely.box(*floor.scene.extent)
        air = air_of(floor.scene.areas) & extent
        held = air_of(list(read_air(Fields(record), frame.canvas, frame.level, levels)))
        is_changed = bool(sizeable(air ^ held))
        if is_changed:
            _remove_surfaces(record, floor, levels, air)
        if is_changed or floor.is_new or floor.request.for_players:
            record["regions"].append(_surface(floor, levels, extent - air))
        if floor.is_new or (is_changed and not floor.request.for_players):
            _show_through(floor, levels, has_air=bool(sizeable(air)))


def _remove_surfaces(record: Record, floor: FloorToWrite, levels: Sequence[Level], air: BaseGeometry) -> None:
    """Ours go, and the source's are switched off. A platform stays, unless it is where the air now is."""
    top, (canvas, level, *_) = Fields(record), floor.frame
    gone = []
    for entry, stored, is_a_platform in list(surfaces_of(top, canvas, level, levels)):
        if is_ours(entry.value, "surface"):
            gone.append(entry.value)
        elif is_a_platform and not sizeable(region_shape(entry, canvas) & air):
            continue
        elif value_at(stored.value, "system.placement") == "both":
            bottom, ceiling = (float("inf") if end is None else abs(end - level.floor) for end in elevations_of(entry))
            stored.value["system"]["placement"] = "top" if bottom <= ceiling else "bottom"
        else:
            stored.value["disabled"] = True
    for drawing in list(holes_in(top, level, levels)):
        take(drawing.value, "flags.levels.drawingMode")
    remove(record["regions"], gone)


def _surface(floor: FloorToWrite, levels: Sequence[Level], shape: BaseGeometry) -> Record:
    """It is on every level, so that it stops sight from each, except other levels at the same height."""
    frame = floor.frame
    on = [level.id for level in levels if level.id == frame.level.id or level.floor != frame.level.floor]
    return region(f"Floor of {frame.level.name}", _COLOUR, in_pixels(shape, frame), frame) | {
        "levels": on if len(on) < len(levels) else [],
        "elevation": {"bottom": frame.elevation(0), "top": frame.elevation(1)},
        "behaviors": [behaviour("Floor", "defineSurface", _SOLID)],
        "visibility": ONLY_ON_ITS_LAYER,
        "locked": True,
        "flags": {"vttgrid": {"surface": True}},
    }


def _show_through(floor: FloorToWrite, levels: Sequence[Level], *, has_air: bool) -> None:
    """Let a level show those below it. They show it only if its art was made for that, as it is drawn over them."""
    level, is_made_for_it = floor.frame.level, floor.scene.source.format == "foundry"
    if not (has_air or is_made_for_it):
        return
    for lower in (one for one in levels if one.floor < level.floor):
        _let_see(level, lower)
        if has_air and is_made_for_it:
            _let_see(lower, level)


def _let_see(viewer: Level, other: Level) -> None:
    visibility = group_at(viewer.stored.value, "visibility")
    visibility["levels"] = list(dict.fromkeys([*level_ids_of(visibility), other.id]))
