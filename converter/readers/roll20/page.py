"""A Roll20 page's size, grid and scale."""

from typing import NamedTuple

from converter.files.fields import Fields
from converter.model.cells import Point
from converter.model.scene import Box
from converter.model.units import SQUARE_FT, Length, unit_named

UNIT_PX = 70  # a page's width and height count these, whatever its cell size


class Page(NamedTuple):
    name: str
    grid: str
    cell_px: float
    cell: Length
    scale_stated: bool
    extent: Box

    def point(self, x_px: float, y_px: float) -> Point:
        return x_px / self.cell_px, y_px / self.cell_px


def attributes_of(entry: Fields) -> Fields:
    """betteR20 nests what R20Exporter keeps at the top of a page or a character."""
    return entry["attributes"] if isinstance(entry["attributes"].value, dict) else entry


def number_in(field: Fields, default: float | None = None) -> float:
    """Roll20 stores whatever its forms held, so a number as text is usual and earns no warning."""
    return Fields(field.value, field.path).number(default)


def page_of(top: Fields) -> Page:
    attributes = attributes_of(top)
    increment = number_in(attributes["snapping_increment"], 1)
    grid = attributes["grid_type"].text().lower() or "square"
    if increment < 1e-3:
        grid, increment = "gridless", 1
        top.warn("gridless", f"This page has no grid; squares of {UNIT_PX} px were laid over it.")
    elif grid != "square":
        top.warn("hex-grid", "This page's grid is not square; a square grid of its cell size was laid over it.")
    width, height = (Fields(attributes[key].value, attributes[key].path).positive() for key in ("width", "height"))
    distance = number_in(attributes["scale_number"], 0)
    scale_stated = distance >= 1e-6
    cell = (
        Length(distance, unit_named(attributes["scale_units"].text("ft"))) if scale_stated else Length(SQUARE_FT, "ft")
    )
    extent = Box(0, 0, width / increment, height / increment)
    return Page(attributes["name"].text().strip(), grid, UNIT_PX * increment, cell, scale_stated, extent)
