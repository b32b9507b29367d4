"""The four kinds of mark that every format can paint. Positions and sizes are in cells."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from converter.model.cells import Point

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
