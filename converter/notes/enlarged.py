"""Notes' walls that were written on a map while it was enlarged, moved with it when it is shrunk."""

import numpy as np
import shapely

from converter.geometry import Floats
from converter.geometry.barriers import Barriers
from converter.model.scene import Scene
from converter.notes.part import Entry, is_a_point, written_point
from converter.notes.walls import points_in
from converter.repair.enlargement import shrunk

_ON_A_WALL_CELLS = 0.01


def shrink_with_the_map(sections: list[Entry], scene: Scene) -> None:
    """Notes do not say which they were written on, but their points lie on the walls as they then were."""
    walls, written = Barriers(scene.walls).tree, np.reshape(_points_of(sections), (-1, 2))

    def count_on_walls(places: Floats) -> int:
        return len(set(walls.query(np.asarray(shapely.points(places)), "dwithin", _ON_A_WALL_CELLS)[0].tolist()))

    factor = scene.source.enlargement or 1
    if count_on_walls(shrunk(written, scene, factor)) > count_on_walls(written):
        scale_walls(sections, scene, factor)


def scale_walls(sections: list[Entry], scene: Scene, shrunk_by: float) -> None:
    points = _points_of(sections)
    for point, place in zip(points, shrunk(np.reshape(points, (-1, 2)), scene, shrunk_by).tolist(), strict=True):
        point[:] = written_point(place)


def _points_of(sections: list[Entry]) -> list[list[float]]:
    points = []
    for section in (one for one in sections if "cell" not in one and not str(one.get("grid")).startswith("hex")):
        places = (entry.get("at") for entry in (*section.get("walls", ()), *section.get("doors", ())))
        points += [*points_in(section), *filter(is_a_point, places)]
    return points
