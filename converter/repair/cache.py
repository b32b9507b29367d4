"""What repair worked out for one floor, so that a wall drawn in one corner does not cost the whole map again.

Each result is kept with the values that it was worked out from, and is used only while those are equal.
So no edit has to say what it disturbs.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple

import shapely

from converter.model.cells import Box
from converter.model.grid import Window


class TileFloor(NamedTuple):
    segments: bytes  # of the walls in and round the tile
    pieces: list[shapely.Polygon]


class CachedSearch(NamedTuple):
    window: Window  # it looked at no cell outside this
    inputs: object  # all that it could see there
    work: int
    found: Any


class RepairCache:
    def __init__(self) -> None:
        self.tiles: dict[Box, TileFloor] = {}
        self.searches: dict[Hashable, CachedSearch] = {}
