"""The first Dungeon Scrawl: layers of polygons, in which a door is only some more polygons."""

import math

import shapely

from converter.files.fields import Fields
from converter.model.cells import Point, midpoint
from converter.model.scene import Wall
from converter.readers.dungeon_scrawl.doors import centre_lines, door_through
from converter.readers.dungeon_scrawl.drawing import SEAM_CELLS, Drawing, Layer, Placing

_DUNGEON_LAYER = 1
_LEAF_THICKNESS_CELLS = 1 / 3
_WIDEST_POST_CELLS = 0.25


def drawing_from_layers(top: Fields) -> Drawing:
    controller = top["layerController"]
    placing = Placing.of_page(controller["config"]["gridCellSize"].positive())
    layers, doors = [], []
    for entry in controller["layers"]:
        if entry["type"].number(0) != _DUNGEON_LAYER:
            continue
        if not entry["visible"].flag(True):
            entry.warn("hidden-layer", "A hidden layer or door was left out.")
            continue
        layer, its_doors = _with_doors_found(placing.polygons(_current_shape(entry["shape"])))
        layers.append(layer)
        doors += its_doors
    for door in doors:
        top.warn("door-guessed", "A rectangle of a door's thickness was read as a door.", midpoint(door.a, door.b))
    return Drawing(layers, doors)


def _current_shape(shape: Fields) -> Fields:
    """The others are the history that undo and redo step through."""
    history, index = list(shape["shapeMemory"]), shape["currentShapeIndex"]
    if index.number(0) not in range(len(history)):
        raise index.error("names a shape that is not there")
    return history[int(index.number(0))]


def _with_doors_found(polygons: list[shapely.Polygon]) -> tuple[Layer, list[Wall]]:
    """A door is a rectangle of one thickness, often with a small post at each end."""
    tree = shapely.STRtree(polygons)
    doors, door_parts = [], set()
    for index, polygon in enumerate(polygons):
        if line := _line_of_leaf(polygon):
            near = tree.query(polygon, predicate="dwithin", distance=SEAM_CELLS).tolist()
            parts = {index, *(other for other in near if polygons[other].length <= 4 * _WIDEST_POST_CELLS)}
            doors.append(door_through(line, [polygons[part] for part in parts]))
            door_parts |= parts
    rooms = [polygon for index, polygon in enumerate(polygons) if index not in door_parts]
    return Layer(rooms, doorways=[polygons[index] for index in sorted(door_parts)]), doors


def _line_of_leaf(polygon: shapely.Polygon) -> tuple[Point, Point] | None:
    lines = centre_lines(polygon)
    lengths = [math.dist(*line) for line in lines]
    if len(lines) == 2 and polygon.area > 0.95 * math.prod(lengths):
        for line, thickness in zip(lines, reversed(lengths), strict=True):
            if abs(thickness - _LEAF_THICKNESS_CELLS) <= SEAM_CELLS:
                return line
    return None
