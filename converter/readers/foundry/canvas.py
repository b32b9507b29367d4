"""Where things lie in a Foundry scene: its grid and picture on the padded canvas, and its floors."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from converter.errors import InputError, choices
from converter.files.fields import Fields
from converter.messages import remedy
from converter.model.cells import Box, Point
from converter.model.scene import LINE_SPACING, Hexes
from converter.model.units import SQUARE_FT, Length, unit_named
from converter.model.words import listed, same_word

GRIDS = ("gridless", "square", "hex-odd-rows", "hex-even-rows", "hex-odd-columns", "hex-even-columns")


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


def padding_px(padding: float, length_px: float, step_px: float) -> float:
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
    pad = padding_px(padding, size_px[0], stored_px), padding_px(padding, size_px[1], stored_px)
    if grid.startswith("hex"):
        if not is_modern or top.within("flags", "core", "legacyHex").flag():
            cell_px = stored_px * LINE_SPACING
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
    across = padding_px(padding, across_px, stagger_px)
    along = padding_px(padding, along_px, flat_px) + (flat_px / 2 if round(across / stagger_px) % 2 else 0)
    return (along, across) if in_rows else (across, along)


class Level(NamedTuple):
    """One floor. A scene without floors has a nameless one that holds everything."""

    name: str = ""
    id: str | None = None  # None for a module's floor, which is told by elevation alone
    bottom: float = -math.inf  # scene units
    top: float = math.inf
    stored: Fields = Fields(None)  # its entry, from version 14

    @property
    def floor(self) -> float:
        return self.bottom if math.isfinite(self.bottom) else 0

    def overlaps(self, bottom: float | None, top: float | None) -> bool:
        if bottom is not None and bottom >= self.top:
            return False
        return top is None or top > self.bottom or top == bottom == self.bottom

    def holds(self, placed: Fields, bottom: float | None = None, top: float | None = None) -> bool:
        """Whether a wall, light, region or token that spans these elevations is on this floor."""
        if self.id is None:
            return self.overlaps(bottom, top)
        ids = [entry.text() for entry in placed["levels"]] or [placed["level"].text(self.id)]
        return self.id in ids


def levels_in(top: Fields) -> list[Level]:
    """Every floor, each with a name of its own. Version 14 has one level even where a module makes the floors."""
    levels = [_core_level(number, entry) for number, entry in enumerate(top["levels"], 1)]
    if len(levels) < 2 and (floors := _module_levels(top)):
        levels = [floor._replace(stored=levels[0].stored) if levels else floor for floor in floors]
    uses = Counter(level.name.casefold() for level in levels)
    return [
        level._replace(name=f"{level.name} ({number})") if uses[level.name.casefold()] > 1 else level
        for number, level in enumerate(levels, 1)
    ]


def level_of(top: Fields, wanted: str | None) -> Level:
    """The floor that is asked for by name, id or number from 1; otherwise the opening one."""
    levels = levels_in(top)
    names = [level.name for level in levels]
    if wanted:
        chosen = next((level for level in levels if level.id == wanted), None)
        if name := same_word(wanted, names):
            chosen = levels[names.index(name)]
        elif wanted.isdecimal() and 1 <= int(wanted) <= max(len(levels), 1):
            chosen = (levels or [Level()])[int(wanted) - 1]
        if chosen is None:
            only_one = remedy("level", "; it has only one floor, so leave out --level")
            raise InputError(f"has no level '{wanted}'" + (f"; {choices(wanted, names)}" if names else only_one))
    else:
        opening = [level for level in levels if level.id and level.id == top["initialLevel"].text()]
        storeys = storeys_of(levels)
        at_ground = [level for level in storeys if level.id is None and level.overlaps(0, 0)]
        chosen = (opening or at_ground or storeys or levels or [Level()])[0]
    if len(levels) == 1:
        return Level(stored=chosen.stored)
    if levels and not wanted:
        others = listed([f"'{level.name}'" for level in levels if level is not chosen])
        top.warn(
            "other-levels", f"Only the level '{chosen.name}' was read" + remedy("level", f"; --level picks {others}.")
        )
    return chosen


def storeys_of(levels: Sequence[Level]) -> list[Level]:
    return [level for level in levels if level.id or not _is_a_stairwell(level, levels)]


def _is_a_stairwell(level: Level, levels: Sequence[Level]) -> bool:
    """Whether it reaches into two floors that lie one above the other, so that their walls would be merged."""
    reached = [other for other in levels if level.overlaps(other.bottom, other.top) and other.bottom < other.top]
    return bool(reached) and min(other.top for other in reached) <= max(other.bottom for other in reached)


def build_of(document: Fields) -> tuple[int, ...]:
    """The Foundry that saved it, such as (13, 341), or nothing."""
    return tuple(map(int, re.findall(r"[0-9]{1,6}", str(document.within("_stats", "coreVersion").value))))


def elevations_of(region: Fields) -> tuple[float | None, float | None]:
    """Its bottom and top, or None where it has no end."""
    return region.within("elevation", "bottom").bound(), region.within("elevation", "top").bound()


def regions_on(top: Fields, level: Level) -> Iterator[tuple[Fields, list[Fields]]]:
    """Each region of a floor, with its active behaviours. A hidden region has none, and is left out."""
    for region in top["regions"]:
        span = elevations_of(region)
        if region["hidden"].value is not True and level.holds(region, *span) and level.overlaps(*span):
            yield region, [behaviour for behaviour in region["behaviors"] if not behaviour["disabled"].flag()]


def _span(bottom: Fields, top: Fields) -> tuple[float, float]:
    low, high = bottom.bound(), top.bound()
    return -math.inf if low is None else low, math.inf if high is None else high


def _core_level(number: int, entry: Fields) -> Level:
    span = _span(entry.within("elevation", "bottom"), entry.within("elevation", "top"))
    name = entry["name"].text() or f"Level {number}"
    return Level(name, entry["_id"].text(), *span, entry)


def _module_levels(top: Fields) -> list[Level]:
    stored = top.within("flags", "levels", "sceneLevels")
    rows = [list(row) for row in stored if isinstance(row.value, list)] if isinstance(stored.value, list) else []
    return [
        Level((row[2].text() if len(row) > 2 else "") or f"Level {number}", None, *_span(row[0], row[1]))
        for number, row in enumerate(rows, 1)
        if len(row) >= 2
    ]
