"""Where things lie in a Foundry scene: its grid and picture on the padded canvas, and its floors."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, starmap
from typing import NamedTuple

from converter import limits
from converter.errors import InputError, choices
from converter.files.fields import Fields
from converter.messages import remedy
from converter.model.cells import Box, Point
from converter.model.hex_grid import LINE_SPACING, Hexes
from converter.model.units import SQUARE_FT, Length, unit_named
from converter.model.words import folded, same_word

GRIDS = ("gridless", "square", "hex-odd-rows", "hex-even-rows", "hex-odd-columns", "hex-even-columns")
GAME_MASTER_ONLY = 1  # a region's visibility


class Canvas(NamedTuple):
    grid: str
    cell_px: float  # flat to flat on a hex grid
    cell: Length
    scale_stated: bool
    anchor_px: Point  # a corner of our grid
    extent: Box

    def point(self, x_px: float, y_px: float) -> Point:
        return (x_px - self.anchor_px[0]) / self.cell_px, (y_px - self.anchor_px[1]) / self.cell_px

    def cells(self, scene_units: float) -> float:
        return scene_units / self.cell.size

    @property
    def hexes(self) -> Hexes | None:
        """Counted from the canvas's corner, as Foundry does."""
        if not self.grid.startswith("hex"):
            return None
        shifted = "odd" if "odd" in self.grid else "even"
        hexes = Hexes("hex-rows" if self.grid.endswith("rows") else "hex-columns", shifted, (0, 0))  # type: ignore[arg-type]
        return hexes._replace(origin=self.point(*hexes.lengthwise((0, self.cell_px / math.sqrt(3)))))

    def token_box_px(self, width: float, height: float) -> Point:
        """The size of a token's bounding box. Hexes overlap along one axis."""
        if not self.grid.startswith("hex"):
            return width * self.cell_px, height * self.cell_px
        corner_to_corner = self.cell_px / LINE_SPACING

        def staggered(hexes: float) -> float:
            return corner_to_corner * (hexes if hexes < 1 else 0.25 + 0.75 * hexes)

        if self.grid.endswith("rows"):
            return width * self.cell_px, staggered(height)
        return staggered(width), height * self.cell_px


def _padding_px(padding: float, length_px: float, step_px: float) -> float:
    """Foundry multiplies by the inverse, and its rounding error decides where real scenes lie."""
    return math.ceil((padding * length_px) * (1 / step_px)) * step_px


def canvas_of(top: Fields) -> Canvas:
    is_modern = isinstance(top["grid"].value, dict)
    size, kind, distance, units = (
        (top["grid"][key] for key in ("size", "type", "distance", "units"))
        if is_modern
        else (top[key] for key in ("grid", "gridType", "gridDistance", "gridUnits"))
    )
    if kind.number(1) not in range(len(GRIDS)):
        raise kind.error(f"{kind.value} is not one of Foundry's grid types, 0 to 5")
    grid = GRIDS[int(kind.number(1))]
    stored_px = size.positive(100)
    size_px = top["width"].positive(4000), top["height"].positive(3000)
    if not (top["width"] and top["height"] and size):
        top.warn("size-assumed", "The scene gives no size or no cell size, so Foundry's defaults were used.")
    padding = top["padding"].number(0.25)
    if not 0 <= padding <= 10 or max(size_px) > 1e12:
        raise top["width" if 0 <= padding <= 10 else "padding"].error("the scene's size is not usable")

    cell_px = stored_px
    pad = _padding_px(padding, size_px[0], stored_px), _padding_px(padding, size_px[1], stored_px)
    if grid.startswith("hex"):
        if not is_modern or top.within("flags", "core", "legacyHex").flag():
            cell_px = stored_px * LINE_SPACING  # an older scene's size is from corner to corner
        else:
            pad = _hex_padding_px(grid, padding, size_px, stored_px)
    elif grid == "gridless":
        top.warn("gridless", "This scene has no grid; cells of its stored size were laid over it.")

    offset_x = (top.within("background", "offsetX") or top["shiftX"]).number(0)
    offset_y = (top.within("background", "offsetY") or top["shiftY"]).number(0)
    corner = pad[0] - offset_x, pad[1] - offset_y
    anchor = corner if grid.startswith("hex") else pad
    left, upper = (corner[0] - anchor[0]) / cell_px, (corner[1] - anchor[1]) / cell_px
    extent = Box(left, upper, left + size_px[0] / cell_px, upper + size_px[1] / cell_px)
    scale_stated = distance.number(0) >= 1e-6
    cell = Length(distance.number() if scale_stated else SQUARE_FT, unit_named(units.text("ft")))
    return Canvas(grid, cell_px, cell, scale_stated, anchor, extent)


def _hex_padding_px(grid: str, padding: float, size_px: Point, flat_px: float) -> Point:
    stagger_px = 0.75 * (2 * flat_px / math.sqrt(3))
    in_rows = grid.endswith("rows")
    along_px, across_px = size_px if in_rows else size_px[::-1]
    across = _padding_px(padding, across_px, stagger_px)
    along = _padding_px(padding, along_px, flat_px) + (flat_px / 2 if round(across / stagger_px) % 2 else 0)
    return (along, across) if in_rows else (across, along)


class Level(NamedTuple):
    """One floor. A scene without floors has a nameless one that holds everything."""

    name: str = ""
    id: str | None = None  # None for a module's floor, which is told by elevation alone
    bottom: float = -math.inf  # scene units
    top: float = math.inf
    stored: Fields = Fields(None)  # its entry, from version 14
    number: int = 1  # in the scene's list
    band: tuple[float, float] = (-math.inf, math.inf)  # up to the next floor; each elevation is in just one floor's
    building_ids: frozenset[str | None] = frozenset()  # those of all the floors

    @property
    def floor(self) -> float:
        return self.bottom if math.isfinite(self.bottom) else min(self.top, 0)

    def overlaps(self, bottom: float | None, top: float | None) -> bool:
        return _spans_overlap((self.bottom, self.top), bottom, top)

    def holds(self, placed: Fields, bottom: float | None = None, top: float | None = None) -> bool:
        """Whether a wall, light or region that spans these elevations is on this floor."""
        if self.id is None:
            return self.overlaps(bottom, top) or (
                self.band[0] < self.band[1] and _spans_overlap(self.band, bottom, top)
            )
        ids = [entry.text() for entry in placed["levels"]] or [placed["level"].text(self.id)]
        return self.id in ids

    def bears(self, elevation: float, level_id: str = "") -> bool:
        """Whether what stands at this elevation, and names this level, is on this floor. Just one floor says so."""
        return level_id == self.id if level_id in self.building_ids else self.band[0] <= elevation < self.band[1]


def _spans_overlap(span: tuple[float, float], bottom: float | None, top: float | None) -> bool:
    if bottom is not None and bottom >= span[1]:
        return False
    return top is None or top > span[0] or top == bottom == span[0]


def levels_in(top: Fields) -> list[Level]:
    """Every floor, each with a name of its own. Version 14 has one level even where a module makes the floors."""
    by_id: dict[str | None, Level] = {}
    for level in starmap(_core_level, enumerate(top["levels"], 1)):
        level = level._replace(id=f"{level.id}-{level.number}") if level.id in by_id else level
        by_id[level.id] = level
    levels = list(by_id.values())
    if len(levels) < 2 and (floors := _without_stairwells(_module_levels(top), top)):
        levels = [floor._replace(stored=levels[0].stored) if levels else floor for floor in floors]
    uses, taken = Counter(folded(level.name) for level in levels), set[str]()
    ids, bands = frozenset(level.id for level in levels if level.id), _bands_of(levels)
    for index, level in enumerate(levels):
        name = level.name
        if uses[folded(name)] > 1:
            name += f" ({level.number})"
        while folded(name) in taken or (name != level.name and folded(name) in uses):
            name += f" ({level.number})"
        taken.add(folded(name))
        levels[index] = level._replace(name=name, band=bands[level.number], building_ids=ids)
    return levels


def _bands_of(levels: Sequence[Level]) -> dict[int, tuple[float, float]]:
    """By each floor's number. Of those at one height, the first that has any room gets the band."""
    rising = sorted(levels, key=lambda level: (level.bottom, level.bottom < level.top, -level.number))
    cuts = [-math.inf, *(one.bottom if one.bottom > rising[0].bottom else -math.inf for one in rising[1:]), math.inf]
    return {level.number: band for level, band in zip(rising, pairwise(cuts), strict=False)}


def level_of(top: Fields, wanted: str | None) -> Level:
    """The floor that is asked for by name, id or number from 1; otherwise the opening one."""
    levels = levels_in(top) or [Level()]
    if wanted:
        names = [level.name for level in levels if level.name]
        name, number = same_word(wanted, names), int(wanted[:9]) if wanted.isdecimal() else None
        fitting = [level for level in levels if level.name == name] or [
            level for level in levels if wanted == level.id or number == level.number
        ]
        if not fitting:
            only_one = remedy("level", "; it has only one floor, so leave out --level")
            raise InputError(f"has no level '{wanted}'" + (f"; {choices(wanted, names)}" if names else only_one))
    else:
        opening = [level for level in levels if level.id and level.id == top["initialLevel"].text()]
        fitting = opening or [level for level in levels if level.id is None and level.bears(0)] or levels
    return fitting[0] if len(levels) > 1 else Level(stored=fitting[0].stored)


def _without_stairwells(ranges: list[Level], top: Fields) -> list[Level]:
    """The part of a stairwell that lies below all the floors is a floor too, if a wall or a token stands there."""
    floors = list(ranges)
    for level in sorted(ranges, key=lambda level: level.bottom - level.top):
        if _is_a_stairwell(level, floors):
            floors.remove(level)
            lowest = min(floor.bottom for floor in floors if level.overlaps(floor.bottom, floor.top))
            is_beneath = -math.inf < level.bottom < lowest and not any(
                one.overlaps(level.bottom, lowest) for one in floors
            )
            if is_beneath and level.bottom in _elevations_in_use(top):
                floors.append(level._replace(top=lowest))
    return sorted(floors, key=lambda level: level.number)


def _is_a_stairwell(level: Level, levels: Sequence[Level]) -> bool:
    """Whether it reaches into two floors that lie one above the other, so that their walls would be merged."""
    reached = [other for other in levels if level.overlaps(other.bottom, other.top) and other.bottom < other.top]
    return bool(reached) and min(other.top for other in reached) <= max(other.bottom for other in reached)


def _elevations_in_use(top: Fields) -> Iterator[float | None]:
    yield from (token["elevation"].number(0) for token in top.quiet["tokens"])
    yield from (wall_heights(wall)[0] for wall in top.quiet["walls"])


def wall_heights(entry: Fields) -> tuple[float | None, float | None]:
    """Its bottom and top in scene units, from the Wall Height module's flags."""
    if newer := entry.within("flags", "wall-height"):
        return newer.within("bottom").bound(), newer.within("top").bound()
    older = entry.within("flags", "wallHeight")
    return older.within("wallHeightBottom").bound(), older.within("wallHeightTop").bound()


def elevation_of(placed: Fields) -> float | None:
    """Of a light, tile or drawing. Before version 12 only the Levels module gave one."""
    return (placed["elevation"] or placed.within("flags", "levels", "rangeBottom")).bound()


def range_of(drawing: Fields) -> tuple[float | None, float | None]:
    """Its bottom and top in the Levels module."""
    flags = drawing.within("flags", "levels")
    return (flags.within("rangeBottom") or drawing["elevation"]).bound(), flags.within("rangeTop").bound()


def is_within(elevation: float, bottom: float | None, top: float | None) -> bool:
    """Its ends included."""
    return (bottom is None or bottom <= elevation) and (top is None or elevation <= top)


def flagged(top: Fields, key: str, module: str) -> Iterator[tuple[Fields, Fields]]:
    """The drawings or tiles that have a module's flags, with those."""
    return ((entry, flags) for entry in top[key].entries() if (flags := entry.within("flags", module)).names())


def build_of(document: Fields) -> tuple[int, ...]:
    """The Foundry that saved it, such as (13, 341), or nothing."""
    return tuple(map(int, re.findall(r"[0-9]{1,6}", str(document.within("_stats", "coreVersion").value))))


def elevations_of(region: Fields) -> tuple[float | None, float | None]:
    """Its bottom and top, or None where it has no end."""
    return region.within("elevation", "bottom").bound(), region.within("elevation", "top").bound()


def is_secret(region: Fields) -> bool:
    return region["hidden"].flag() or region["visibility"].number(0) == GAME_MASTER_ONLY


def regions_on(top: Fields, level: Level) -> Iterator[tuple[Fields, list[Fields]]]:
    """Each region of a floor, with its active behaviours. A hidden region has none, and is left out."""
    for region in top["regions"]:
        span = elevations_of(region)
        if not region["hidden"].flag() and level.holds(region, *span) and level.overlaps(*span):
            yield region, [behaviour for behaviour in region["behaviors"] if not behaviour["disabled"].flag()]


def behaviours_of_type(top: Fields, kind: str) -> Iterator[tuple[Fields, Fields]]:
    """Each that is not disabled, after its region. We write secret stairs disabled, until they are found."""
    for region in top["regions"]:
        is_ours = bool(region.within("flags", "vttgrid", "landing"))
        yield from (
            (region, one)
            for one in region["behaviors"]
            if one["type"].value == kind and (is_ours or not one["disabled"].flag())
        )


def _span(bottom: Fields, top: Fields) -> tuple[float, float]:
    low, high = bottom.bound(), top.bound()
    return -math.inf if low is None else low, math.inf if high is None else high


def _core_level(number: int, entry: Fields) -> Level:
    span = _span(entry.within("elevation", "bottom"), entry.within("elevation", "top"))
    name = entry["name"].text().strip() or f"Level {number}"
    return Level(name, entry["_id"].text(), *span, entry, number)


def _module_levels(top: Fields) -> list[Level]:
    """The Levels module keeps each floor as [bottom, top, name]."""
    stored = top.within("flags", "levels", "sceneLevels")
    rows = [list(row) for row in stored.entries() if isinstance(row.value, list)]
    limits.enforce(len(rows), limits.FLOORS, "floors")
    names = [row[2].text().strip() if len(row) > 2 else "" for row in rows]
    return [
        Level(name or f"Level {number}", None, *_span(row[0], row[1]), number=number)
        for number, (row, name) in enumerate(zip(rows, names, strict=True), 1)
        if len(row) >= 2
    ]
