"""The height of the ground as drawn, not rounded to cells."""

import numpy as np
import shapely

from converter.geometry.arrays import Floats
from converter.geometry.polygons import filled, polygons_in, rings_of
from converter.model.scene import Scene, Wall


class Relief:
    """The areas that set the ground's height. Later ones lie on earlier ones, and all on the table."""

    def __init__(self, scene: Scene) -> None:
        areas = [area for area in scene.areas if area.elevation is not None or area.kind == "open"]
        areas = areas if any(area.elevation for area in areas) else []
        table = shapely.box(*scene.extent).buffer(1, join_style="mitre")
        self._shapes = [table, *(filled(area.outline, area.holes)[0] for area in areas)]
        self._heights = np.array([0, *(area.elevation or 0 for area in areas)], dtype=float)
        self._is_flat = not areas

    def height_at(self, points: Floats) -> Floats:
        topmost = np.zeros(len(points), dtype=np.int64)
        if not self._is_flat:
            tree = shapely.STRtree(np.asarray(shapely.points(points)))
            shape, point = tree.query(self._shapes[1:], predicate="intersects")
            np.maximum.at(topmost, point, shape + 1)
        return self._heights[topmost]

    def banks(self) -> list[Wall]:
        """The outline of each level patch, as walls up to its height. A ruler that dips into the ground meets one."""
        if self._is_flat:
            return []
        tree, banks = shapely.STRtree(self._shapes), []
        for index, (shape, height) in enumerate(zip(self._shapes, self._heights.tolist(), strict=True)):
            later = [self._shapes[other] for other in sorted(tree.query(shape)) if other > index]
            for polygon in polygons_in(shape.difference(shapely.union_all(later)) if later else shape):
                for ring in rings_of(polygon):
                    banks += [Wall(a, b, top=height) for a, b in zip(ring, ring[1:] + ring[:1], strict=True)]
        return banks
