"""Where a picture lies on a map that it does not simply fill."""

import math
from typing import NamedTuple

from converter.model.cells import Box, Point, Ring, corners, midpoint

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

    def unless_filling(self, extent: Box) -> "Placement | None":
        return self if max(map(math.dist, self.outline, corners(extent))) > _SAME_PLACE_CELLS else None

    def share_covered(self, extent: Box) -> float:
        """How much of the map its box covers, or 0 if that is too little for it to be the map's art."""
        xs, ys = zip(*self.outline, strict=True)
        width = min(max(xs), extent.right) - max(min(xs), extent.left)
        height = min(max(ys), extent.bottom) - max(min(ys), extent.top)
        share: float = max(width, 0) * max(height, 0) / (extent.width * extent.height)
        return share if share >= _LEAST_COVER else 0


class Tile(NamedTuple):
    """A picture that is laid on the map."""

    path: str  # as the source names it
    placement: Placement
    tint: str | None = None  # '#rrggbb', which multiplies its colours
    alpha: float = 1
    hidden: bool = False  # from the players
