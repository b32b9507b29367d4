"""Notes' walls and lights that were written on a map while it was enlarged, moved with it when it is shrunk."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import shapely

from converter.geometry import Floats
from converter.geometry.barriers import Barriers
from converter.model.building import floors_of
from converter.model.scene import Scene
from converter.notes.document import Notes
from converter.notes.part import Entry, is_a_point, written_point
from converter.repair.enlargement import shrunk

_ON_A_WALL_CELLS = 0.01


def without_joined_maps(scene: Scene) -> Scene:
    """Each map is enlarged about its own middle."""
    own = tuple(floor for floor in scene.other_floors if not floor.origin.is_joined)
    return replace(scene, extent=scene.origin.covers or scene.extent, other_floors=own)


def shrunk_with(notes: Notes, scene: Scene) -> Notes:
    """Notes do not say which they were written on, but their points lie on the walls and lights as they then were."""
    if not (factor := scene.source.enlargement):
        return notes
    notes = notes._replace(data=deepcopy(notes.data))
    sections = [section for _, section in notes.sections(scene)]
    floors = floors_of(scene := without_joined_maps(scene))
    lines = Barriers(wall for floor in floors for wall in floor.walls).lines
    drawn = shapely.STRtree([*lines, *(shapely.Point(light.at) for floor in floors for light in floor.lights)])
    written = np.reshape(_points_of(sections), (-1, 2))

    def count_found(places: Floats) -> int:
        return len(set(drawn.query(np.asarray(shapely.points(places)), "dwithin", _ON_A_WALL_CELLS)[0].tolist()))

    if count_found(shrunk(written, scene, factor)) > count_found(written):
        scale_points(sections, scene, factor)
    return notes


def scale_points(sections: list[Entry], scene: Scene, shrunk_by: float) -> None:
    points = _points_of(sections)
    for point, place in zip(points, shrunk(np.reshape(points, (-1, 2)), scene, shrunk_by).tolist(), strict=True):
        point[:] = written_point(place)


def _points_of(sections: list[Entry]) -> list[list[float]]:
    """The very lists that the notes hold, to be changed where they stand."""
    points: list[list[float]] = []
    for section in (one for one in sections if "cell" not in one and not str(one.get("grid")).startswith("hex")):
        places = (entry.get("at") for key in ("walls", "doors", "lights") for entry in section.get(key, ()))
        points += filter(is_a_point, places)
        for entry in (*section.get("walls", ()), *section.get("doors", ())):
            points += (*entry.get("points", ()), *entry.get("was", ()), *entry.get("move_to", ()))
        points += (entry["was"] for entry in section.get("lights", ()) if isinstance(entry.get("was"), list))
    return points
