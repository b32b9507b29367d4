"""Moving and scaling everything in a record, for a new grid size or new units."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from converter.files.fields import Fields
from converter.model.cells import Point
from converter.model.words import plain
from converter.writers.foundry.records import COLLECTIONS, Record, adjust, objects_in, value_at

Change = Callable[[float], float]

_DIGITS = 6
_PIXEL_SIZES = {
    "tiles": ("width", "height"),
    "drawings": ("shape.width", "shape.height", "shape.radius", "strokeWidth", "fontSize"),
    "notes": ("iconSize", "fontSize"),
}
_SHAPE_SIZES = ("width", "height", "radius", "radiusX", "radiusY", "length", "innerWidth", "outerWidth")
_DISTANCES = {
    "walls": ("threshold.light", "threshold.sight", "threshold.sound"),
    "lights": ("config.dim", "config.bright"),
    "tokens": ("light.dim", "light.bright", "sight.range", "flags.wall-height.tokenHeight"),
    "sounds": ("radius",),
    "templates": ("distance", "width"),
}
_ELEVATIONS = (
    *("elevation", "elevation.bottom", "elevation.top"),
    *("flags.wall-height.bottom", "flags.wall-height.top"),
    *("flags.wallHeight.wallHeightBottom", "flags.wallHeight.wallHeightTop"),
    *("flags.levels.rangeBottom", "flags.levels.rangeTop"),
)


def move_pixels(record: Record, old_px: Point, new_px: Point, factor: float) -> None:
    """Scale the canvas about the point `old_px`, and put that point at `new_px`."""
    across, down = (partial(_moved, old, new, factor) for old, new in zip(old_px, new_px, strict=True))
    scaled = partial(_moved, 0, 0, factor)
    shapes = [shape for region in record["regions"] for shape in region["shapes"]]
    for entry in (*_placed(record), *shapes, *objects_in([record.get("initial")])):
        adjust(entry, ("x", "origin.x"), across)
        adjust(entry, ("y", "origin.y"), down)
    for wall in record["walls"]:
        _change_pairs(wall.get("c"), across, down)
    for shape in shapes:
        adjust(shape, _SHAPE_SIZES, scaled)
        _change_pairs(shape.get("points"), across, down)
    for drawing in record["drawings"]:
        _change_pairs(value_at(drawing, "shape.points"), scaled, scaled)
    for key, paths in _PIXEL_SIZES.items():
        for entry in record[key]:
            adjust(entry, paths, scaled)


def scale_tokens(record: Record, factor: float) -> None:
    """A token's size is stored in cells, so it changes with their size."""
    for token in record["tokens"]:
        for key in ("width", "height"):
            token[key] = plain(Fields(token)[key].number(1) * factor, _DIGITS)


def scale_distances(record: Record, factor: float) -> None:
    """Restate everything that is measured in the scene's units, so that it covers the same part of the map."""
    scaled = partial(_moved, 0, 0, factor)
    for key, paths in _DISTANCES.items():
        for entry in record.get(key, ()):
            adjust(entry, paths, scaled)
    for token in record["tokens"]:
        modes = token.get("detectionModes")
        for mode in objects_in(list(modes.values()) if isinstance(modes, dict) else modes):
            adjust(mode, ("range",), scaled)
    change_elevations(record, scaled)


def change_elevations(record: Record, change: Change) -> None:
    for entry in (*_placed(record), *record.get("levels", ())):
        adjust(entry, _ELEVATIONS, change)
    adjust(record, ("foregroundElevation",), change)
    floors = value_at(record, "flags.levels.sceneLevels")  # the Levels module's: [bottom, top, name]
    for floor in floors if isinstance(floors, list) else ():
        if isinstance(floor, list):
            ends = (Fields(end).bound() for end in floor[:2])
            floor[:2] = [None if end is None else change(end) for end in ends]


def _placed(record: Record) -> Iterator[Record]:
    return (entry for key in COLLECTIONS for entry in record.get(key, ()))


def _moved(old: float, new: float, factor: float, number: float) -> float:
    return plain(new + (number - old) * factor, _DIGITS)


def _change_pairs(numbers: Any, across: Change, down: Change) -> None:
    if isinstance(numbers, list):
        stored = enumerate(Fields(numbers, "points"))
        numbers[:] = [(down if index % 2 else across)(number.number()) for index, number in stored]
