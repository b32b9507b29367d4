"""Areas as Shapely polygons, and back."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from converter import limits
from converter.model.cells import Point, Ring
from converter.model.lighting import Lighting
from converter.model.scene import Area, Landing, Wall
from converter.model.transform import DIGITS

_PAIRS_AT_ONCE = 500_000


def filled(outline: Sequence[Point], holes: Sequence[Ring] = ()) -> tuple[BaseGeometry, bool]:
    """The valid shape inside an outline, and whether it had to be mended to be one."""
    if len(set(outline)) < 3:
        return shapely.Polygon(), False
    shape = shapely.Polygon(outline, [hole for hole in holes if len(set(hole)) >= 3])
    if shape.is_valid:
        return shape, False
    _enforce_crossings(shape)
    return shapely.make_valid(shape, method="structure", keep_collapsed=False), True


def shape_of(area: Area | Landing) -> BaseGeometry:
    return filled(area.outline, area.holes)[0]


def _enforce_crossings(shape: shapely.Polygon) -> None:
    """Untangling makes a piece for each. They are counted in batches, since a scribble has millions."""
    rings = map(shapely.get_coordinates, shapely.get_rings(shape))
    sides = np.concatenate([shapely.linestrings(np.stack([ring[:-1], ring[1:]], axis=1)) for ring in rings])
    tree, batch, crossings = shapely.STRtree(sides), max(_PAIRS_AT_ONCE // len(sides), 1), 0
    for first in range(0, len(sides), batch):
        own, other = tree.query(sides[first : first + batch], predicate="crosses")
        crossings += int(np.count_nonzero(other > own + first))
        limits.enforce(crossings, limits.OUTLINE_CROSSINGS, "or more crossings in one outline", "draw that area again")


def polygons_in(shape: BaseGeometry) -> list[shapely.Polygon]:
    parts = shapely.get_parts(shapely.get_parts(shape))
    return [part for part in parts if isinstance(part, shapely.Polygon) and not part.is_empty]


def rings_of(polygon: shapely.Polygon) -> list[Ring]:
    """The outline and then the holes, none of them repeating its first point."""
    return [
        tuple((x, y) for x, y in shapely.get_coordinates(ring)[:-1].tolist()) for ring in shapely.get_rings(polygon)
    ]


def areas_of(shape: BaseGeometry, like: Area) -> Iterator[Area]:
    """One copy of `like` for each polygon of a shape."""
    for polygon in polygons_in(shape):
        outline, *holes = rings_of(polygon)
        yield like._replace(points=outline, holes=tuple(holes))


def with_regions_cut(lighting: Lighting, cut: Callable[[Area], Iterable[Area]]) -> Lighting:
    """`cut` gives what is left of an area."""
    pieces = ((one, piece) for one in lighting.regions for piece in cut(Area("open", one.points, one.holes)))
    return lighting._replace(
        regions=tuple(one._replace(points=piece.points, holes=piece.holes) for one, piece in pieces)
    )


def overlap_of(shapes: Sequence[BaseGeometry]) -> BaseGeometry:
    """Where two or more of the shapes lie on each other.

    They are merged two at a time, as in a knockout, so there is one intersection to a shape and not one to a pair.
    """
    merged, shared = list(shapes), list[shapely.Polygon]()
    while len(merged) > 1:
        firsts, seconds = merged[:-1:2], merged[1::2]
        shared += (piece for both in shapely.intersection(firsts, seconds) for piece in polygons_in(both))
        merged = [*shapely.union(firsts, seconds), *merged[2 * len(seconds) :]]
    # Merging rounds the points where outlines cross. That leaves slivers where shapes only adjoin, which this removes.
    return shapely.set_precision(shapely.union_all(shared), 10**-DIGITS)


def outline_walls(shape: BaseGeometry, **fields: Any) -> list[Wall]:
    """A wall along each side of each outline and hole."""
    rings = (ring for polygon in polygons_in(shape) for ring in rings_of(polygon))
    return [Wall(a, b, **fields) for ring in rings for a, b in pairwise([*ring, ring[0]])]
