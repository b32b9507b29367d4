"""Finding the grid and the walls in a map's art. The finders are heavy, and are imported only when they are used."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import TYPE_CHECKING

from converter import limits, progress
from converter.errors import InputError
from converter.files.digests import version_of
from converter.files.pictures import Art
from converter.messages import remedy
from converter.model.cells import Point
from converter.model.origin import PlainPicture
from converter.model.scene import Scene

if TYPE_CHECKING:
    from PIL import Image

    from converter.tracing.grid import FoundGrid
    from converter.tracing.walls import FoundWall

_MOST_PIXELS = 36_000_000  # a larger picture is looked at smaller
_SMALLEST_CELL_PX, _FEWEST_CELLS = 8, 2
_DECIMALS = 2  # of a cell, so that the notes stay readable
_CHECK_THE_GRID = remedy("cell", "; check --cell") + remedy("size", " or --size")

_grids: dict[tuple[Hashable, float | None], FoundGrid | None] = {}  # by a picture's version, and the given cell


def printed_grid(picture: PlainPicture, cell_px: float | None = None) -> FoundGrid | None:
    """The lines on a picture, in its upright pixels. They are sought only once, however often it is read."""
    key = version_of(picture.content), cell_px
    if key not in _grids:
        _grids[key] = _grid_on(picture, cell_px)
    return _grids[key]


def _grid_on(picture: PlainPicture, cell_px: float | None) -> FoundGrid | None:
    from converter.tracing.grid import find_grid

    art = Art(picture.content, "")
    if art.is_our("drawing"):  # which has margins and a legend
        return None
    progress.report("finding the grid")
    image = _pixels_of(art, *picture.size_px)
    scale = image.width / picture.size_px[0]
    if not (grid := find_grid(image, cell_px and cell_px * scale)):
        return None
    x, y = (px / scale for px in grid.corner_px)
    return grid._replace(cell_px=cell_px or grid.cell_px / scale, corner_px=(x, y))


def check_traceable(floor: Scene, art: Art) -> None:
    """Refuse a grid on which no wall could be found, or which would take too long."""
    columns, rows = floor.extent.width, floor.extent.height
    limits.enforce(columns * rows, limits.TRACED_CELLS, "cells to trace", "cut it into parts", _CHECK_THE_GRID)
    if min(columns, rows) < _FEWEST_CELLS:
        raise InputError(f"is only {columns:.2g} by {rows:.2g} cells, which is too few to trace" + _CHECK_THE_GRID)
    if (cell_px := art.header.size_px[0] / columns) < _SMALLEST_CELL_PX:
        cause = f"has cells of {cell_px:.2g} px, and walls can be made out only from {_SMALLEST_CELL_PX} px"
        raise InputError(f"{cause}; use a larger copy of the picture" + _CHECK_THE_GRID)


def traced_walls(floor: Scene, art: Art) -> list[FoundWall]:
    """The walls in art that fills a floor's extent, in that floor's cells. Those should be the map's own."""
    check_traceable(floor, art)
    extent, width = floor.extent, art.header.size_px[0]
    image = _pixels_of(art, width, width * extent.height / extent.width)  # so that stretched cells are square
    cell_px, cell_height_px = image.width / extent.width, image.height / extent.height
    corner_px = None if floor.hexes else (-extent.left % 1 * cell_px, -extent.top % 1 * cell_height_px)
    try:
        from converter.tracing.walls import find_walls

        found = find_walls(image, cell_px, corner_px)
    except ImportError as error:
        raise InputError(
            f"cannot be traced, since onnxruntime did not load ({error}); on Windows, install Microsoft's Visual C++ "
            "Redistributable from https://aka.ms/vs/17/release/vc_redist.x64.exe, and elsewhere install vttgrid again"
        ) from None

    def in_cells(px: Point) -> Point:
        x, y = extent.left + px[0] / cell_px, extent.top + px[1] / cell_height_px
        return round(float(x), _DECIMALS), round(float(y), _DECIMALS)

    return [wall._replace(points=tuple(map(in_cells, wall.points))) for wall in found]


def _pixels_of(art: Art, width: float, height: float) -> Image.Image:
    """Upright, in RGB, and of this size unless that is too large. Clear parts get a colour that the rest shows on."""
    from PIL import ImageStat

    from converter.art.pixels import backed, in_colour

    scale = min(math.sqrt(_MOST_PIXELS / (width * height)), 1)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    image = in_colour(art.decoded(scale))
    if image.size != size:
        image = image.resize(size, reducing_gap=2)
    if image.mode == "RGB":
        return image
    shown = ImageStat.Stat(image.convert("L"), image.getchannel("A"))
    return backed(image, "black" if shown.sum[0] > 128 * shown.count[0] else "white")
