"""Notes that were written on a map while it was enlarged, moved with it when it is shrunk."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely

from converter.geometry import Floats
from converter.geometry.barriers import Barriers
from converter.model.scene import Scene
from converter.model.transform import DIGITS
from converter.repair.enlargement import shrunk

_ON_A_WALL_CELLS = 0.01


def shrink_with_the_map(sections: list[dict[str, Any]], scene: Scene) -> None:
    """Notes do not say which they were written on, but their points lie on the walls as they then were."""
    own_cells = (one for one in sections if "cell" not in one and not str(one.get("grid")).startswith("hex"))
    points = [point for section in own_cells for point in _points_in(section)]
    walls, written = Barriers(scene.walls).tree, np.reshape(points, (-1, 2))
    moved = shrunk(written, scene, scene.source["enlargement"]).round(DIGITS)

    def count_on_walls(places: Floats) -> int:
        return len(set(walls.query(np.asarray(shapely.points(places)), "dwithin", _ON_A_WALL_CELLS)[0].tolist()))

    if count_on_walls(moved) > count_on_walls(written):
        for point, place in zip(points, moved.tolist(), strict=True):
            point[:] = place


def _points_in(section: dict[str, Any]) -> Iterator[list[float]]:
    for entry in (*section.get("walls", ()), *section.get("doors", ())):
        yield from (*entry.get("points", ()), *entry.get("move_to", ()))
        if isinstance(at := entry.get("at"), list) and any(value % 1 for value in at):  # whole numbers name a cell
            yield at
