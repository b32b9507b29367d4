"""Areas as Shapely polygons, and back."""

from collections.abc import Iterator, Sequence

import numpy as np
import shapely
from numpy.typing import ArrayLike
from shapely.geometry.base import BaseGeometry

from converter.model.cells import Point
from converter.model.scene import Area, Ring


def filled(outline: Sequence[Point], holes: Sequence[Ring] = ()) -> tuple[BaseGeometry, bool]:
    """The valid shape inside an outline, and whether it had to be mended to be one."""
    if len(set(outline)) < 3:
        return shapely.Polygon(), False
    shape = shapely.Polygon(outline, [hole for hole in holes if len(set(hole)) >= 3])
    if shape.is_valid:
        return shape, False
    return shapely.make_valid(shape, method="structure", keep_collapsed=False), True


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


def shape_of_cells(cells: ArrayLike, corner: Point = (0, 0)) -> BaseGeometry:
    """`[column, row]` cells merged into polygons, on a grid that starts at `corner`."""
    column, row = np.asarray(cells, dtype=np.int64).reshape(-1, 2).T
    order = np.lexsort((column, row))
    column, row = column[order], row[order]
    # Whole runs of a row are far fewer to unite than single cells.
    breaks = (np.diff(column) > 1) | (np.diff(row) != 0)
    first, last = np.r_[True, breaks][: len(row)], np.r_[breaks, True][: len(row)]
    boxes = shapely.box(column[first], row[first], column[last] + 1, row[last] + 1)
    return shapely.transform(shapely.union_all(boxes).simplify(0), lambda points: points + corner)


def overlap_of(shapes: Sequence[BaseGeometry]) -> BaseGeometry:
    """Where two or more of the shapes lie on each other."""
    if len(shapes) < 2:
        return shapely.Polygon()
    tree = shapely.STRtree(shapes)
    first, second = tree.query(shapes, predicate="intersects")
    once = first < second
    return shapely.union_all(shapely.intersection(tree.geometries[first[once]], tree.geometries[second[once]]))
