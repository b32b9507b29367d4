"""A path of either of Roll20's engines, as straight lines in the page's pixels."""

import json
import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from converter.files.fields import Fields
from converter.model.cells import Point, midpoint
from converter.model.scene import Circle

_POINTS_BY_COMMAND = {"M": 1, "L": 1, "Q": 2, "C": 3, "Z": 0}
_CURVE_PIECE_PX = 20
_MOST_CURVE_PIECES = 16


class Line(NamedTuple):
    a: Point
    b: Point
    drawn: bool = True  # two moves in a row draw nothing, which was once the way to make a window


def number_in(field: Fields, default: float | None = None) -> float:
    """Roll20 stores whatever its forms held, so a number as text is usual and earns no warning."""
    return field.quiet.number(default)


def lines_of(path: Fields) -> list[Line]:
    if path["path"]:
        middle = number_in(path["width"], 0) / 2, number_in(path["height"], 0) / 2
        scale = number_in(path["scaleX"], 1), number_in(path["scaleY"], 1)
        centre = number_in(path["left"], 0), number_in(path["top"], 0)
        lines = list(_traced(_unpacked(path["path"])))
    else:
        points = [point.point() for point in _unpacked(path["points"])]
        if len(points) < 2:
            return []
        outline = _outline(path["shape"].text("pol"), points)
        xs, ys = zip(*outline, strict=True)
        middle, scale = midpoint((min(xs), min(ys)), (max(xs), max(ys))), (1, 1)
        centre = number_in(path["x"], 0), number_in(path["y"], 0)
        lines = [Line(a, b) for a, b in pairwise(outline)]
    angle = math.radians(number_in(path["rotation"], 0))
    cos, sin = math.cos(angle), math.sin(angle)

    def placed(point: Point) -> Point:
        u, v = (point[0] - middle[0]) * scale[0], (point[1] - middle[1]) * scale[1]
        return centre[0] + u * cos - v * sin, centre[1] + u * sin + v * cos

    return [Line(placed(line.a), placed(line.b), line.drawn) for line in lines if line.a != line.b]


def _unpacked(field: Fields) -> Fields:
    """A list that may have been stored as a string of JSON."""
    if not (field and isinstance(field.value, str)):
        return field
    try:
        return Fields(json.loads(field.value), field.path, field.notices)
    except (ValueError, RecursionError):
        raise field.error("the path is cut off or damaged") from None


def _outline(shape: str, points: list[Point]) -> list[Point]:
    (left, top), (right, bottom) = points[:2]
    if shape == "rec":
        return [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
    if shape == "eli":
        ring = [(x * (right - left), y * (bottom - top)) for x, y in Circle((0, 0), 0.5).ring()]
        return [*ring, ring[0]]
    return points


def _traced(commands: Fields) -> Iterator[Line]:
    start: Point | None = None
    pen: Point | None = None
    previous = ""
    for letter, points in _commands(commands):
        if letter == "Z":
            points = [start] if start else []
        if pen and points and letter != "M":
            yield from (Line(a, b) for a, b in pairwise(_flattened([pen, *points])))
        elif pen and letter == previous == "M":
            yield Line(pen, points[0], drawn=False)
        if points:
            pen = points[-1]
        if letter == "M" or start is None:
            start = pen
        previous = letter


def _commands(commands: Fields) -> Iterator[tuple[str, list[Point]]]:
    for command in commands:
        entries = list(command)
        letter = entries[0].text().upper() if entries else ""
        if letter not in _POINTS_BY_COMMAND or len(entries) != 1 + 2 * _POINTS_BY_COMMAND[letter]:
            command.warn("wall-without-ends", "A piece of a wall that lacks a coordinate was left out.")
            continue
        numbers = [number_in(entry) for entry in entries[1:]]
        yield letter, list(zip(numbers[::2], numbers[1::2], strict=True))


def _flattened(controls: list[Point]) -> list[Point]:
    """Points along a line or a Bezier curve, its ends included."""
    if len(controls) == 2:
        return controls
    length_px = sum(math.dist(a, b) for a, b in pairwise(controls))
    pieces = math.ceil(min(length_px / _CURVE_PIECE_PX, _MOST_CURVE_PIECES))
    return [controls[0], *(_on_curve(controls, piece / pieces) for piece in range(1, pieces)), controls[-1]]


def _on_curve(controls: list[Point], share: float) -> Point:
    while len(controls) > 1:
        controls = [(ax + (bx - ax) * share, ay + (by - ay) * share) for (ax, ay), (bx, by) in pairwise(controls)]
    return controls[0]
