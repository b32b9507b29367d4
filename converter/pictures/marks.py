"""The four kinds of mark that every format can paint, and layers of them. Positions and sizes are in cells."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

from converter.model.cells import Box, Point, corners

Line = Sequence[Point]
Polygon = Sequence[Line]  # the outline, then the holes; none repeats its first point
Dash = tuple[float, float]  # a dash's length and a gap's

BASELINE_DROP = 0.36  # from the middle of a line of text to its baseline, in text sizes
HALO_WIDTH = 0.17  # likewise


class Hatch(NamedTuple):
    """Parallel lines at each angle, the first of them half a spacing from the origin."""

    angles: tuple[int, ...]
    spacing: float
    width: float
    dash: float | None = None  # the length of one dash to a spacing; 0 gives dots


class Fill(NamedTuple):
    """Its polygons should not overlap, since SVG and PDF take an overlap for a hole."""

    polygons: Sequence[Polygon]
    colour: str
    opacity: float = 1
    hatch: Hatch | None = None


class Stroke(NamedTuple):
    """Lines with round ends and joints, so that walls drawn in pieces show no seam."""

    lines: Sequence[Line]
    colour: str
    width: float
    opacity: float = 1
    dash: Dash | None = None


class Discs(NamedTuple):
    centres: Sequence[Point]
    colour: str
    radius: float


class Labels(NamedTuple):
    """Single lines of text, each centred on its point or starting there."""

    texts: Sequence[tuple[Point, str]]
    colour: str
    size: float
    bold: bool = False
    halo: str | None = None
    centred: bool = True


Mark = Fill | Stroke | Discs | Labels


def parts_of(mark: Mark) -> Sequence[Any]:
    """A mark's polygons, lines, centres or texts."""
    return mark[0]


def with_parts(mark: Mark, parts: Sequence[Any]) -> Mark:
    fields: list[Any] = [parts, *mark[1:]]
    return type(mark)(*fields)


Part = TypeVar("Part")
Look = Callable[[Sequence[Part]], list[Mark]]  # how some lines, polygons or points of one kind are drawn

# The room for a sample in the legend, and the usual samples.
SWATCH = Box(0, 0, 1.6, 1)
SWATCH_MIDDLE: Point = (0.8, 0.5)
WHOLE_SWATCH: Polygon = [corners(SWATCH)]


class Key(NamedTuple):
    """One entry of the legend. Its marks lie in `SWATCH`."""

    meaning: str
    marks: Sequence[Mark]


class Layer(NamedTuple):
    name: str
    marks: Sequence[Mark] = ()
    keys: Sequence[Key] = ()


def keys_of(layers: Sequence[Layer]) -> list[Key]:
    """The legend for some layers, with each meaning once."""
    return list({key.meaning: key for layer in layers for key in layer.keys}.values())


def symbol(meaning: str, look: Look[Part], parts: Sequence[Part], sample: Part) -> Layer:
    """Some things of one kind, with a sample of them for the legend. It is empty if there are none."""
    return Layer("", look(parts), [Key(meaning, look([sample]))]) if parts else Layer("")


def joined(name: str, *layers: Layer) -> Layer:
    """One layer of several, the first of them lowest."""
    return Layer(name, [mark for layer in layers for mark in layer.marks], keys_of(layers))
