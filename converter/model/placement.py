"""Where a picture lies on a map that it does not simply fill."""

import math
from typing import Literal, NamedTuple

from converter.model.cells import Box, Point, Ring, corners, midpoint, overlap

FitMode = Literal["contain", "cover", "width", "height"]

_SAME_PLACE_CELLS = 0.01
_LEAST_COVER = 0.5


class Placement(NamedTuple):
    """In cells. A width or height below 0 mirrors the picture."""

    at: Point  # its centre
    width: float
    height: float
    rotation: float = 0  # degrees clockwise

    @classmethod
    def filling(cls, extent: Box) -> "Placement":
        return cls(midpoint(extent[:2], extent[2:]), extent.width, extent.height)

    @classmethod
    def anchored(cls, at: Point, anchor: Point, width: float, height: float, rotation: float) -> "Placement":
        """The picture's `anchor`, in shares of its width and height, lies at `at`."""
        return cls(cls(at, width, height, rotation).point(1 - anchor[0], 1 - anchor[1]), width, height, rotation)

    def point(self, across: float, down: float) -> Point:
        """Where a point of the picture lies, given as shares of its width and height."""
        x, y, turn = (across - 0.5) * self.width, (down - 0.5) * self.height, math.radians(self.rotation)
        cos, sin = math.cos(turn), math.sin(turn)
        return self.at[0] + x * cos - y * sin, self.at[1] + x * sin + y * cos

    def shares_at(self, point: Point) -> Point:
        """The inverse of `point`."""
        x, y = Placement((0, 0), 1, 1, -self.rotation).point(point[0] - self.at[0] + 0.5, point[1] - self.at[1] + 0.5)
        return x / self.width + 0.5, y / self.height + 0.5

    @property
    def outline(self) -> Ring:
        return tuple(self.point(*shares) for shares in corners(Box(0, 0, 1, 1)))

    def lies_on(self, other: "Placement") -> bool:
        return max(map(math.dist, self.outline, other.outline)) <= _SAME_PLACE_CELLS

    def unless_filling(self, extent: Box) -> "Placement | None":
        return None if self.lies_on(Placement.filling(extent)) else self

    @property
    def box(self) -> Box:
        xs, ys = zip(*self.outline, strict=True)
        return Box(min(xs), min(ys), max(xs), max(ys))

    def area_within(self, extent: Box) -> float:
        """Of its box."""
        shared = overlap(self.box, extent)
        return max(shared.width, 0) * max(shared.height, 0)

    def share_covered(self, extent: Box) -> float:
        """How much of the map its box covers, or 0 if that is too little for it to be the map's art."""
        share = self.area_within(extent) / (extent.width * extent.height)
        return share if share >= _LEAST_COVER else 0


class Fit(NamedTuple):
    """How a picture keeps its own shape in a box of another. It is never cut."""

    mode: FitMode
    aspect: float  # the box's width over its height, before it was scaled
    anchor: Point = (0.5, 0.5)  # the point that stays in its place, in shares of the width and height

    def applied(self, box: Placement, size_px: tuple[int, int]) -> Placement:
        wider = size_px[0] / size_px[1] / self.aspect
        keeps_width = {"width": True, "height": False, "contain": wider > 1, "cover": wider < 1}[self.mode]
        width, height = (box.width, box.height / wider) if keeps_width else (box.width * wider, box.height)
        return Placement.anchored(box.point(*self.anchor), self.anchor, width, height, box.rotation)


class Tile(NamedTuple):
    """A picture that is laid on the map."""

    path: str  # as the source names it
    placement: Placement
    tint: str | None = None  # '#rrggbb', which multiplies its colours
    alpha: float = 1
    hidden: bool = False  # from the players
    fit: Fit | None = None  # None stretches it
    floor: str = ""  # the lower floor that it belongs to, if it only shows through from there
