"""Where a Foundry scene's grid and picture lie on its padded canvas."""

import math
from typing import NamedTuple

from converter.files.fields import Fields
from converter.model.cells import Point
from converter.model.scene import Box
from converter.model.units import SQUARE_FT, Length, unit_named

_GRIDS = ("gridless", "square", "hex-odd-rows", "hex-even-rows", "hex-odd-columns", "hex-even-columns")
_HEX_CORNER_TO_FLAT = math.sqrt(3) / 2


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

    def token_box_px(self, width: float, height: float) -> Point:
        """The size of a token's bounding box. Hexes overlap along one axis."""
        if not self.grid.startswith("hex"):
            return width * self.cell_px, height * self.cell_px
        corner_to_corner = self.cell_px / _HEX_CORNER_TO_FLAT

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
    if kind.number(1) not in range(len(_GRIDS)):
        raise kind.error(f"{kind.value} is not one of Foundry's grid types, 0 to 5")
    grid = _GRIDS[int(kind.number(1))]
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
            cell_px = stored_px * _HEX_CORNER_TO_FLAT
        else:
            pad = _hex_padding_px(grid, padding, size_px, stored_px)
        top.warn("hex-grid", "This is a hex scene; a square grid of the hexes' width was laid over it.")
    elif grid == "gridless":
        top.warn("gridless", "This scene has no grid; squares of its stored size were laid over it.")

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
