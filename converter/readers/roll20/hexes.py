"""Roll20's hexes, which its two engines lay differently."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from converter.model.cells import Point
from converter.model.hex_grid import LINE_SPACING, Hexes, HexShape

SHAPES: dict[str, HexShape] = {"hex": "hex-rows", "hexr": "hex-columns"}

# For a cell of one unit: the steps from column to column and from row to row, and the first centre. The older
# engine's hexes are wider than its unit, and not quite regular.
_OLDER_PX = {
    "hex-rows": ((75.19856198446026, 66.96582782426833), (37.5, 44)),
    "hex-columns": ((69.58512749037783, 79.68878998350463), (47, 40.5)),
}
_SNAPPED_CELLS = 0.05


class PageHexes(NamedTuple):
    hexes: Hexes
    cell_px: Point  # a cell's length, across and down

    def has_centre_at(self, at_px: Point) -> bool:
        x, y = (at_px[axis] / self.cell_px[axis] - self.hexes.origin[axis] for axis in (0, 1))
        along, across = self.hexes.lengthwise((x, y))
        line = round(across / LINE_SPACING)
        return math.hypot(math.remainder(along - line / 2, 1), across - line * LINE_SPACING) < _SNAPPED_CELLS


def older_hexes(shape: HexShape, increment: float) -> PageHexes:
    (steps_px, first_px), steps = _OLDER_PX[shape], Hexes.new(shape).lengthwise((1, LINE_SPACING))
    across, down = steps_px[0] / steps[0], steps_px[1] / steps[1]
    hexes = Hexes(shape, "odd", (first_px[0] / across, first_px[1] / down))
    return PageHexes(hexes, (across * increment, down * increment))


def jumpgate_hexes(shape: HexShape, cell_px: float, offset_px: Point) -> PageHexes:
    """The offset counts y upwards."""
    x, y = (hexes := Hexes.new(shape)).origin
    origin = x + offset_px[0] / cell_px, y - offset_px[1] / cell_px
    return PageHexes(hexes._replace(origin=origin), (cell_px, cell_px))


def likeliest(candidates: Sequence[PageHexes], graphics_px: Sequence[Point]) -> PageHexes:
    """A page does not name its engine, but its tokens are snapped to that engine's hexes. Failing that, the first."""
    return max(candidates, key=lambda one: sum(map(one.has_centre_at, graphics_px)))
