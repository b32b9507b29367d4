"""Roll20's walls, doors and windows."""

import math
from collections import defaultdict
from collections.abc import Iterator

from converter import limits
from converter.files.fields import Fields
from converter.model.cells import midpoint
from converter.model.scene import Wall, WallKind
from converter.readers.roll20.page import Page, number_in
from converter.readers.roll20.paths import Line, lines_of

# Before Roll20 had doors, they were walls in this colour, which the GM dragged aside.
_DOOR_STROKE = "#ff9900"


def read_walls(top: Fields, page: Page) -> Iterator[Wall]:
    """Only paths on the lighting layer block anything."""
    paths = [(path, lines_of(path)) for path in top["paths"] if path["layer"].value == "walls"]
    limits.enforce(sum(len(lines) for _, lines in paths), limits.WALLS, "walls")
    length_px: dict[str, float] = defaultdict(float)
    for path, lines in paths:
        length_px[_stroke(path)] += sum(math.dist(line.a, line.b) for line in lines)
    usual_stroke = max(length_px, key=lambda stroke: (length_px[stroke], stroke != _DOOR_STROKE), default="")
    for path, lines in paths:
        if lines:
            like = _first_wall(path, lines[0], page, usual_stroke)
            for line in lines:
                wall = like._replace(a=page.point(*line.a), b=page.point(*line.b))
                yield wall if line.drawn else Wall(wall.a, wall.b, "window")


def _stroke(path: Fields) -> str:
    return path["stroke"].text().strip().lower()


def _first_wall(path: Fields, line: Line, page: Page, usual_stroke: str) -> Wall:
    """A path's first line, as the kind of wall that they all are."""
    wall = Wall(page.point(*line.a), page.point(*line.b))
    at, barrier = midpoint(wall.a, wall.b), path["barrierType"].text().lower()
    if barrier == "transparent":
        return wall._replace(kind="window")
    if barrier == "oneway":
        path.warn("one-way-guessed", "The side that a one-way wall stops was guessed; check it.", at)
        return wall._replace(one_way="right" if path["oneWayReversed"].flag() else "left")
    if _stroke(path) == usual_stroke:
        return wall
    if _stroke(path) == _DOOR_STROKE:
        path.warn("door-guessed", "An orange line on the lighting layer was read as a door.", at)
        return wall._replace(kind="door")
    path.warn("wall-colour", "A line in another colour than the walls' was read as a wall, but may mean a door.", at)
    return wall


def read_openings(top: Fields, page: Page) -> Iterator[Wall]:
    for door in top["doors"]:
        kind: WallKind = "secret-door" if door["isSecret"].flag() else "door"
        yield _opening(door, page)._replace(kind=kind, open=door["isOpen"].flag(), locked=door["isLocked"].flag())
    for window in top["windows"]:
        wall = _opening(window, page)
        # Only a door can stand open, so an open window is a door that never stops sight.
        is_open = window["isOpen"].flag()
        yield wall._replace(kind="door", open=True, sight="passes") if is_open else wall._replace(kind="window")


def _opening(entry: Fields, page: Page) -> Wall:
    """Unlike all else on a page, doors and windows count y upwards."""
    x, y = number_in(entry["x"]), number_in(entry["y"])
    handles = entry["path"]["handle0"], entry["path"]["handle1"]
    a, b = (page.point(x + number_in(handle["x"]), -(y + number_in(handle["y"]))) for handle in handles)
    return Wall(a, b)
