"""Raised and sunken ground, from the flags of the Terrain Height Tools and Terrain Mapper modules."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from converter import limits
from converter.files.fields import Fields
from converter.geometry.polygons import areas_of, polygons_in
from converter.model.scene import Area
from converter.readers.foundry.canvas import Canvas, Level, elevations_of, is_secret
from converter.readers.foundry.shapes import cell_at, cells_shape, outline_shape, region_shape

_HEADROOM_CELLS = 1  # nobody walks upright under a gap of this height
_SLIVER_CELLS = 1e-3
_MOST_RAMP_BANDS = 200
_PAINTED = Area("ground", id="terrain-height-tools")

Span = tuple[float, float]  # a bottom and a top, in cells above the scene's zero


class _Slab(NamedTuple):
    shape: BaseGeometry  # in cells
    bottom: float
    top: float
    template: Area


def read_ground(top: Fields, canvas: Canvas, level: Level) -> Iterator[Area]:
    """The lowest first, so that each cell ends with the highest."""
    floor = canvas.cells(level.floor)
    base = (
        floor if level.name else _height(top.within("flags", "terrainmapper", "backgroundElevation"), canvas.cell.size)
    )
    if base != floor:
        yield from areas_of(shapely.box(*canvas.extent), Area("ground", elevation=base, id="terrainmapper"))
    slabs = [*_painted(top, canvas, level), *_mapped(top, canvas, level)]
    for slab in sorted(_grounded(slabs, base, top), key=lambda slab: slab.top):
        yield from areas_of(slab.shape, slab.template._replace(elevation=round(slab.top - floor, 6)))


def _grounded(slabs: list[_Slab], floor: float, top: Fields) -> list[_Slab]:
    """The parts that rest on the floor or on each other. A cell has one ground, which under a bridge is the lower."""
    resting: list[_Slab] = []
    for slab in sorted(slabs, key=lambda slab: slab.bottom):
        shape, reach = slab.shape, slab.bottom - _HEADROOM_CELLS
        if reach > floor:
            below = [one.shape for one in resting if one.top >= reach and one.template.secret <= slab.template.secret]
            shape = shape.intersection(shapely.union_all(below)) if below else shapely.Polygon()
            if (overhang := slab.shape.difference(shape)).area > slab.shape.length * _SLIVER_CELLS:
                message = "A bridge, arch or roof was left out, and the ground beneath it was kept."
                inside = overhang.representative_point()
                top.warn("ground-overhead", message, (inside.x, inside.y))
        resting.append(slab._replace(shape=shape))
    return resting


def _height(number: Fields, units_per_cell: float = 1) -> float:
    if abs(cells := number.number(0) / units_per_cell) > limits.COORDINATE_CELLS:
        raise number.error("the ground lies absurdly far above or below the map")
    return cells


def _painted(top: Fields, canvas: Canvas, level: Level) -> Iterator[_Slab]:
    """Terrain Height Tools. Its zones have no height."""
    stored = top.within("flags", "terrain-height-tools", "heightData")
    cells: dict[Span, list[tuple[int, int]]] = defaultdict(list)
    for cell, paint in _painted_cells(stored):
        cells[_span_of(paint)].append(cell)
    shapes = defaultdict(list, {span: [cells_shape(some, canvas)] for span, some in cells.items()})
    for paint in stored.within("data", "shapes"):
        shapes[_span_of(paint)].append(outline_shape(paint["polygon"], paint["holes"], canvas))
    for (low, high), some in shapes.items():
        if high > low and level.overlaps(low * canvas.cell.size, high * canvas.cell.size):
            yield _Slab(shapely.union_all(some), low, high, _PAINTED)


def _span_of(paint: Fields) -> Span:
    bottom = _height(paint["elevation"])
    return bottom, bottom + _height(paint["height"])


def _painted_cells(stored: Fields) -> Iterator[tuple[tuple[int, int], Fields]]:
    """Before its version 3 it kept each cell, row first, in one of three ways."""
    data = stored.within("data")
    if isinstance(stored.value, list):
        stacks = [(paint["position"], [paint]) for paint in stored]
    elif isinstance(data.value, list):
        stacks = [(pair[0], list(pair[1])) for pair in map(list, data) if len(pair) == 2]
    else:
        stacks = [(Fields(key, data.path), list(data[key])) for key in data.names() if key != "shapes"]
    for position, paints in stacks:
        pair = position.value.split("|") if isinstance(position.value, str) else position.value
        if not isinstance(pair, list) or len(pair) != 2:
            raise position.error("should be a row and a column")
        cell = cell_at(*(Fields(number, position.path) for number in pair))
        yield from ((cell, paint) for paint in paints)


def _mapped(top: Fields, canvas: Canvas, level: Level) -> Iterator[_Slab]:
    """Terrain Mapper's plateaus and ramps, which reach down to their region's bottom."""
    for region in top["regions"]:
        flags = region.within("flags", "terrainmapper")
        kind, (bottom, highest) = flags.within("elevationAlgorithm").text(), elevations_of(region)
        if kind in ("", "none") or not (level.holds(region, bottom, highest) and level.overlaps(bottom, highest)):
            continue
        name, region_id = region["name"].text() or None, region["_id"].text() or "terrainmapper"
        template = Area("ground", id=region_id, secret=is_secret(region))
        shape, low = region_shape(region, canvas), -math.inf if bottom is None else canvas.cells(bottom)
        if kind == "ramp":
            parts = polygons_in(shape) if flags["splitPolygons"].flag() else [shape]
            bands = [band for part in parts if not part.is_empty for band in _ramp_bands(part, flags, canvas)]
        else:
            bands = [(shape, _height(flags["plateauElevation"], canvas.cell.size))]
            if kind != "plateau":
                region.warn("ground-unknown", f"A Terrain Mapper '{kind[:30]}' was read as a plateau.")
        for number, (band, height) in enumerate(bands, 1):  # a picture would label each band that has the name
            yield _Slab(band, low, height, template._replace(name=name) if number == len(bands) else template)


def _ramp_bands(shape: BaseGeometry, flags: Fields, canvas: Canvas) -> Iterator[tuple[BaseGeometry, float]]:
    """Level strips across it, each with its height: its steps, or else one for each cell of its length."""
    foot, head, step = (
        _height(flags[key], canvas.cell.size) for key in ("rampFloor", "plateauElevation", "rampStepSize")
    )
    degrees = flags["rampDirection"].number(0)  # uphill, clockwise from south
    left, start, right, end = affinity.rotate(shape, -degrees, origin=(0, 0)).bounds
    if step > 0 and 0 < head - foot < step * _MOST_RAMP_BANDS:
        heights = np.minimum(foot + step * np.arange(math.ceil((head - foot) / step - 1e-9) + 1), head)
    else:
        count = min(max(round(end - start), 1), _MOST_RAMP_BANDS)
        heights = foot + (head - foot) * (np.arange(count) + 0.5) / count
    cuts = np.linspace(start - 1e-9, end + 1e-9, len(heights) + 1)
    for (near, far), height in zip(pairwise(cuts), heights.tolist(), strict=True):
        strip = affinity.rotate(shapely.box(left - 1, near, right + 1, far), degrees, origin=(0, 0))
        yield shape.intersection(strip), height
