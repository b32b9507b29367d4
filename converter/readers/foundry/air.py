"""Open air: where version 14's surfaces leave a floor uncovered, and the holes of the Levels module."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from converter.files.fields import Fields
from converter.model.scene import Area
from converter.readers.foundry.canvas import (
    Canvas,
    Level,
    behaviours_of_type,
    elevations_of,
    flagged,
    is_within,
    range_of,
)

_HOLE = "1"  # a drawing's mode
_NEAR_CELLS = 0.5  # a surface that is no farther from a floor's elevation is that floor
_CRACK_CELLS = 0.2  # less is a careless joint between two shapes


class Surface(NamedTuple):
    region: Fields
    behaviour: Fields
    is_a_platform: bool  # it lies higher than the floor, and does not say where that ends


def read_air(top: Fields, canvas: Canvas, level: Level, levels: Sequence[Level]) -> Iterator[Area]:
    """Only a floor of a building has any, and only if a surface or a hole says where that floor ends."""
    surfaces, holes = list(surfaces_of(top, canvas, level, levels)), list(holes_in(top, level, levels))
    flooring = [surface for surface in surfaces if not surface.is_a_platform]
    if len(levels) < 2 or not (flooring or holes):
        return
    import shapely

    from converter.geometry.polygons import areas_of, polygons_in
    from converter.readers.foundry.shapes import drawing_shape, region_shape

    covered = shapely.union_all([shapely.Polygon(), *(region_shape(one.region, canvas) for one in surfaces)])
    extent = shapely.box(*canvas.extent)
    if flooring and (level.floor > 0 or any(_placement(one.behaviour) == "bottom" for one in flooring)):
        outlines = [extent]
    else:  # The earth goes on round a cellar's ceiling, so only the holes in that are open.
        outlines = [shapely.Polygon(part.exterior) for part in polygons_in(covered) if flooring]
    air = shapely.union_all([*(one - covered for one in outlines), *(drawing_shape(one, canvas) for one in holes)])
    wide = (air & extent).buffer(-_CRACK_CELLS / 2, join_style="mitre").buffer(_CRACK_CELLS / 2, join_style="mitre")
    yield from areas_of(shapely.normalize(wide), Area("impassable", air=True))


def surfaces_of(top: Fields, canvas: Canvas, level: Level, levels: Sequence[Level]) -> Iterator[Surface]:
    """Those that are stood on, the ceilings of the floor below included. One that only stops sight is a canopy."""
    near = _NEAR_CELLS * canvas.cell.size
    below = max((other for other in levels if other.floor < level.floor), key=lambda one: one.floor, default=level)
    lowest = (min(below.top, level.floor) if below.top > below.floor + near else level.floor) - near
    highest = max(level.floor + near, min(level.top, level.band[1]) - 2 * near)
    alongside = [other for other in levels if other.floor == level.floor]
    for region, behaviour in behaviours_of_type(top, "defineSurface"):
        if region["hidden"].flag() or not behaviour.within("system", "move").flag(True):
            continue
        for end, elevation in zip(("bottom", "top"), elevations_of(region), strict=True):
            is_here = (
                _placement(behaviour) in (end, "both") and elevation is not None and lowest <= elevation <= highest
            )
            if is_here and (level.holds(region) or not any(other.holds(region) for other in alongside)):
                yield Surface(region, behaviour, (elevation or 0) > level.floor + near)


def _placement(behaviour: Fields) -> str:
    return behaviour.within("system", "placement").text("bottom")


def holes_in(top: Fields, level: Level, levels: Sequence[Level]) -> Iterator[Fields]:
    """The module's drawings. One that spans several floors ends on the lowest of them."""
    for drawing, flags in flagged(top, "drawings", "levels"):
        if str(flags["drawingMode"].value) == _HOLE:
            spanned = [other.floor for other in levels if is_within(other.floor, *range_of(drawing))]
            end = min(spanned if len(spanned) > 1 else [other.floor for other in levels])
            if level.floor in spanned and level.floor > end:
                yield drawing
