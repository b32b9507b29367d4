"""The canvas of the scene that is written: its grid, units, size and padding, with everything on it moved to suit."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from converter.files.fields import Fields
from converter.model.cells import Point, midpoint
from converter.model.grid import Grid
from converter.model.hex_grid import Hexes, HexGrid
from converter.model.notices import Notice
from converter.model.placement import Placement
from converter.model.scene import Scene
from converter.model.units import Length, is_about_a_square, unit_named
from converter.model.words import plain
from converter.readers.foundry.canvas import GRIDS, Canvas, Level, canvas_of
from converter.writers import Request
from converter.writers.foundry.records import (
    COLLECTIONS,
    EVERY_COLLECTION,
    Record,
    adjust,
    entries_at,
    number_at,
    objects_in,
    put,
    take,
    value_at,
)

FOREGROUND_CELLS = 4  # how high a foreground picture hangs unless the scene says

_USUAL_CELL_PX = 100
_LEAST_CELL_PX = 20
_LEAST_NEW_CELL_PX = 50
_USUAL_PADDING, _PADDING_STEP, _MOST_PADDING = 0.25, 0.05, 0.5
_SQUARE = 1
_SAME = 1e-7
_BENEATH_ALL = -1_000_000

Change = Callable[[float], float]

_DIGITS = 6
_PIXEL_SIZES = {
    "tiles": ("width", "height"),
    "drawings": ("shape.width", "shape.height", "shape.radius", "strokeWidth", "fontSize"),
    "notes": ("iconSize", "fontSize"),
    "levels": ("textures.offsetX", "textures.offsetY"),
}
_SHAPE_SIZES = ("width", "height", "radius", "radiusX", "radiusY", "length", "innerWidth", "outerWidth")
_DISTANCES = {
    "walls": ("threshold.light", "threshold.sight", "threshold.sound"),
    "lights": ("config.dim", "config.bright"),
    "tokens": ("light.dim", "light.bright", "sight.range", "flags.wall-height.tokenHeight"),
    "sounds": ("radius",),
    "templates": ("distance", "width"),
    "regions": ("flags.terrainmapper.rampStepSize",),
}
_ELEVATIONS = (
    *("elevation", "elevation.bottom", "elevation.top"),
    *("flags.wall-height.bottom", "flags.wall-height.top"),
    *("flags.wallHeight.wallHeightBottom", "flags.wallHeight.wallHeightTop"),
    *("flags.levels.rangeBottom", "flags.levels.rangeTop"),
    *("flags.terrainmapper.plateauElevation", "flags.terrainmapper.rampFloor"),
)


class Frame(NamedTuple):
    """Where the scene's cells lie in the record."""

    canvas: Canvas  # anchored at the scene's first cell
    level: Level
    version: int
    grid: Grid

    def pixels(self, at: Point) -> list[float]:
        anchor, cell_px = self.canvas.anchor_px, self.canvas.cell_px
        return [plain(anchor[0] + at[0] * cell_px, 6), plain(anchor[1] + at[1] * cell_px, 6)]

    def units(self, cells: float) -> float:
        return plain(cells * self.canvas.cell.size, 4)

    def elevation(self, cells: float) -> float:
        return plain(self.level.floor + self.units(cells), 4)

    def on_level(self) -> Record:
        """What puts a new wall, light, region or drawing on the floor that was read."""
        return {"levels": [self.level.id]} if self.level.id else {}


class FloorToWrite(NamedTuple):
    """One floor that is being written."""

    request: Request
    frame: Frame
    is_new: bool = False  # it is one of several, and was not a level in its source

    @property
    def scene(self) -> Scene:
        return self.request.scene


def rounded(*cells: float) -> tuple[int, ...]:
    """A key for comparing places: thousandths of a cell, offset so that no fraction that maps use is a tie."""
    return tuple(round(number * 1000 + 0.1372) for number in cells)


def empty_record(scene: Scene) -> Record:
    """A scene of the right size with nothing in it. It is padded only if something would be off the canvas."""
    cell_px = scene.pixels_per_cell or _USUAL_CELL_PX
    # Foundry stretches the picture, and positions are whole pixels, so small cells are better enlarged.
    cell_px = round(cell_px * math.ceil(_LEAST_NEW_CELL_PX / cell_px))
    left, top, right, bottom = scene.extent
    floors = scene, *scene.other_floors
    points = [end for floor in floors for wall in (*floor.walls, *floor.light_walls) for end in wall[:2]]
    points += [token.at for floor in floors for token in floor.tokens]
    points += [light.at for floor in floors for light in floor.lights]
    fits = left == top == 0 and all(0 <= x <= right and 0 <= y <= bottom for x, y in points)
    fits &= scene.hexes is None or scene.hexes.are_new  # a source's own may need the picture moved
    record: Record = {
        "name": scene.name.strip() or "Scene",
        "width": None,  # laid below
        "height": None,
        "padding": 0 if fits else _USUAL_PADDING,
        "background": {"src": None},
        "grid": {"type": _SQUARE, "size": cell_px, "distance": plain(scene.cell.size, 9), "units": scene.cell.unit},
        "tokenVision": True,
        **{key: [] for key in (*COLLECTIONS, "levels")},
        "flags": {},
    }
    _lay_cells(record, scene, cell_px)
    return record


def art_tile(path: str | None, placement: Placement, origin_px: Point, cell_px: float) -> Record:
    """For art that does not fill the scene, as a background has to. It is placed by its corner."""
    width, height = (max(round(abs(cells) * cell_px), 1) for cells in placement[1:3])
    x, y = (origin + cells * cell_px for origin, cells in zip(origin_px, placement.at, strict=True))
    texture = {"src": path, "scaleX": -1 if placement.width < 0 else 1, "scaleY": -1 if placement.height < 0 else 1}
    box = {"x": round(x - width / 2), "y": round(y - height / 2), "width": width, "height": height}
    return box | {"rotation": plain(placement.rotation % 360), "texture": texture, "sort": _BENEATH_ALL, "locked": True}


def fit_canvas(record: Record, request: Request, warnings: list[Notice]) -> Canvas:
    """Give the record the scene's grid, in the whole numbers that Foundry needs, and move its contents to suit."""
    scene, old = request.scene, canvas_of(Fields(record))
    splits = scene.extent.width / old.extent.width  # new cells across an old one
    is_regridded = abs(scene.extent.width - old.extent.width) * old.cell_px > 1
    splits = splits if is_regridded else 1
    is_regridded |= scene.hexes != (old.hexes and old.hexes.from_the_corner())
    stored_px = number_at(record, "grid.size", _USUAL_CELL_PX)
    wanted_px = old.cell_px / splits if is_regridded else stored_px
    size_px = max(request.options.cell_px or round(wanted_px), _LEAST_CELL_PX)
    old_origin_px = _origin_px(old, scene, splits)

    padding = min(round(number_at(record, "padding", _USUAL_PADDING) / _PADDING_STEP) * _PADDING_STEP, _MOST_PADDING)
    record["padding"] = plain(padding, 2)
    record["grid"] |= {"type": int(number_at(record, "grid.type", _SQUARE)), "size": size_px}
    if is_regridded:
        _regrid(record, scene, old)
        _scale_tokens(record, splits)
    else:
        _resize(record, size_px / stored_px)
    _set_units(record, _cell_length(request), old, splits, warnings)

    new = canvas_of(Fields(record))
    if hexes := scene.hexes:
        x, y = _put_on_hexes(record, hexes, new)
    else:
        cells_moved = (round(edge - own) for edge, own in zip(new.extent[:2], scene.extent, strict=False))
        x, y = (anchor + moved * new.cell_px for anchor, moved in zip(new.anchor_px, cells_moved, strict=True))
    factor = new.cell_px * splits / old.cell_px
    if math.dist(old_origin_px, (x, y)) > 1e-3 or abs(factor - 1) > _SAME:
        move_pixels(record, old_origin_px, (x, y), factor)
        if scene.origin.foundry:
            message = (
                f"The scene is now {record['width']} by {record['height']} px with cells of {size_px} px, and "
                "everything on it was moved to suit, except positions kept in modules' flags."
            )
            warnings.append(Notice("foundry-rescaled", message))
    return new._replace(anchor_px=(x, y))


def shrink_contents(record: Record, scene: Scene, frame: Frame) -> None:
    """Shrink a record's contents about its centre, as the scene's were when a map maker's enlargement was undone."""
    extent, factor = scene.extent, 1 / (scene.source.enlargement or 1)
    centre = midpoint(extent[:2], extent[2:])
    x, y = frame.pixels(centre)
    move_pixels(record, (x, y), (x, y), factor)
    for level in record.get("levels", ()):
        for path in ("textures.scaleX", "textures.scaleY"):
            put(level, path, plain(number_at(level, path, 1) * factor, _DIGITS))
    placement = Placement(centre, extent.width * factor, extent.height * factor)
    overhead = number_at(record, "foregroundElevation") or frame.units(FOREGROUND_CELLS)
    for path, elevation in (("background.src", 0), ("foreground", overhead)):
        if picture := value_at(record, path):
            put(record, path, None)
            tile = art_tile(picture, placement, frame.canvas.anchor_px, frame.canvas.cell_px)
            record["tiles"].append(tile | {"elevation": elevation})


def _put_on_hexes(record: Record, wanted: Hexes, canvas: Canvas) -> Point:
    """Offset the picture until the canvas's hexes are the wanted ones. Returns where its corner then belongs."""
    ours, theirs = (HexGrid.laid(hexes, canvas.extent) for hexes in (wanted, canvas.hexes or wanted))
    centre = ours.centre((0, 0))
    misfit_px = np.round(np.subtract(theirs.centre(theirs.positions_at(centre).tolist()), centre) * canvas.cell_px, 4)
    for path, pixels in zip(_offset_paths(record), misfit_px.tolist(), strict=True):
        put(record, path, round(number_at(record, path) - pixels))
    x, y = (misfit_px + canvas.anchor_px).tolist()
    return x, y


def _grid_type(scene: Scene) -> int:
    """New hexes start with a whole one, as Foundry's even grids do."""
    if scene.hexes is None:
        return _SQUARE
    even, own = scene.hexes.shape.replace("-", "-even-"), scene.source.grid
    return GRIDS.index(own if not scene.hexes.are_new and own == even.replace("even", "odd") else even)


def _origin_px(canvas: Canvas, scene: Scene, splits: float) -> Point:
    """Where the scene's first cell starts on a canvas whose picture is the scene's extent."""
    shifts = (edge - own / splits for edge, own in zip(canvas.extent[:2], scene.extent, strict=False))
    x, y = (anchor + shift * canvas.cell_px for anchor, shift in zip(canvas.anchor_px, shifts, strict=True))
    return x, y


def _offset_paths(record: Record) -> tuple[str, str]:
    return ("shiftX", "shiftY") if record.get("levels") else ("background.offsetX", "background.offsetY")


def _lay_cells(record: Record, scene: Scene, cell_px: int) -> None:
    """The grid starts at the padding, and the offset is taken off the picture's position."""
    record |= {"width": round(scene.extent.width * cell_px), "height": round(scene.extent.height * cell_px)}
    for path, edge in zip(_offset_paths(record), scene.extent, strict=False):
        put(record, path, round(-edge * cell_px))


def _regrid(record: Record, scene: Scene, old: Canvas) -> None:
    if old.hexes or scene.hexes:
        record["grid"]["type"] = _grid_type(scene)
        take(record, "flags.core.legacyHex")
        for token in record["tokens"]:  # so that each is given the shape that we placed
            take(token, "shape")
    _lay_cells(record, scene, record["grid"]["size"])


def _resize(record: Record, factor: float) -> None:
    record["width"] = round(number_at(record, "width", 4000) * factor)
    record["height"] = round(number_at(record, "height", 3000) * factor)
    for path in _offset_paths(record):
        put(record, path, round(number_at(record, path) * factor))


def _cell_length(request: Request) -> Length:
    """The rule set's square wherever it counts a cell as one, unless `--cell` has chosen a length."""
    scene, square_ft = request.scene, request.rules.square_ft
    if square_ft and scene.scale != "chosen" and (scene.cell.feet is None or is_about_a_square(scene.cell)):
        return Length(square_ft, "ft")
    return scene.cell


def _set_units(record: Record, cell: Length, old: Canvas, splits: float, warnings: list[Notice]) -> None:
    grid = record["grid"]
    grid["distance"] = plain(cell.size, 9)
    if not isinstance(grid.get("units"), str) or unit_named(grid["units"]) != cell.unit:
        grid["units"] = cell.unit
    factor = splits * cell.size / old.cell.size
    if abs(factor - 1) > _SAME:
        _scale_distances(record, factor)
    if abs(factor - 1) > _SAME or cell.unit != old.cell.unit:
        message = f"A cell is now {cell}, not {old.cell}; lights, sight and heights still cover as much of the map."
        warnings.append(Notice("foundry-units-changed", message))


def move_pixels(record: Record, old_px: Point, new_px: Point, factor: float) -> None:
    """Scale the canvas about the point `old_px`, and put that point at `new_px`."""
    across, down = (partial(_moved, old, new, factor) for old, new in zip(old_px, new_px, strict=True))
    scaled = partial(_moved, 0, 0, factor)
    shapes = entries_at(record, "regions.shapes regions.shapes.base")
    painted = entries_at(record, "flags.terrain-height-tools.heightData.data.shapes")
    holes = (hole for shape in painted if isinstance(shape.get("holes"), list) for hole in shape["holes"])
    corners = [corner for ring in (*(shape.get("polygon") for shape in painted), *holes) for corner in objects_in(ring)]
    for entry in (
        *entries_at(record, EVERY_COLLECTION),
        *shapes,
        *corners,
        *entries_at(record, "initial flags.stairways.data"),
    ):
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
        for entry in record.get(key, ()):
            adjust(entry, paths, scaled)


def _scale_tokens(record: Record, factor: float) -> None:
    """A token's size is stored in cells, so it changes with their size."""
    for token in record["tokens"]:
        for key in ("width", "height", *{"depth"} & token.keys()):
            token[key] = plain(Fields(token)[key].number(1) * factor, _DIGITS)


def _scale_distances(record: Record, factor: float) -> None:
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
    for entry in (*entries_at(record, EVERY_COLLECTION), *record.get("levels", ())):
        adjust(entry, _ELEVATIONS, change)
    adjust(record, ("foregroundElevation", "flags.terrainmapper.backgroundElevation"), change)
    floors = value_at(record, "flags.levels.sceneLevels")  # the Levels module's: [bottom, top, name]
    for floor in floors if isinstance(floors, list) else ():
        if isinstance(floor, list):
            ends = (Fields(end).bound() for end in floor[:2])
            floor[:2] = [None if end is None else change(end) for end in ends]


def _moved(old: float, new: float, factor: float, number: float) -> float:
    return plain(new + (number - old) * factor, _DIGITS)


def _change_pairs(numbers: Any, across: Change, down: Change) -> None:
    if isinstance(numbers, list):
        stored = enumerate(Fields(numbers, "points"))
        numbers[:] = [(down if index % 2 else across)(number.number()) for index, number in stored]
