"""The drawn rooms: where someone a little under half a cell wide can go with every door open."""

from collections.abc import Iterator

import numpy as np
import shapely
from numpy.typing import NDArray

from converter import progress
from converter.geometry.arrays import Floats, Ints
from converter.geometry.barriers import Barriers
from converter.geometry.polygons import polygons_in
from converter.geometry.segments import clipped_to
from converter.model.scene import Box
from converter.raster.parts import components

NO_ROOM = -1
CLEARANCE_CELLS = 0.24  # so a passage is real from 0.48 cell, and one drawn half a cell wide counts

# The cost of one outline grows faster than its walls, so the floor is worked out in tiles.
_TILE_CELLS = 16
_SIDES_OF_A_QUARTER_CIRCLE = 4
# A tile with more walls than this is scribble: it is slow to outline, and is taken to have no floor.
_MOST_WALLS_IN_A_TILE = 5_000


class Rooms:
    """The floor less a margin round the walls and the rim. Each connected piece has a number."""

    def __init__(self, walls: Barriers, rim: Box) -> None:
        tiles = progress.counted("finding rooms", list(_tiles(rim)))
        self._pieces = np.array([piece for tile in tiles for piece in _floor_of(tile, walls)], dtype=object)
        self._tree = shapely.STRtree(self._pieces)
        shapely.prepare(self._pieces)
        self._room_of_piece = components(len(self._pieces), *self._tree.query(self._pieces, predicate="intersects"))

    def at(self, points: Floats) -> Ints:
        """The room that each of a few points lies in, or `NO_ROOM`."""
        point, piece = self._tree.query(np.asarray(shapely.points(points)))
        inside = shapely.intersects_xy(self._pieces[piece], *points[point].T)
        rooms = np.full(len(points), NO_ROOM)
        rooms[point[inside]] = self._room_of_piece[piece[inside]]
        return rooms

    def of_cells(self, points: Floats) -> Ints:
        """The same for a point in every cell, given by row and column."""
        rooms = np.full(points.shape[:2], NO_ROOM)
        bounds = shapely.bounds(self._pieces)
        boxes = np.hstack([np.floor(bounds[:, :2]), np.ceil(bounds[:, 2:])]).astype(np.int64).tolist()
        for piece, room, (left, top, right, bottom) in zip(self._pieces, self._room_of_piece, boxes, strict=True):
            window = np.s_[top:bottom, left:right]
            rooms[window][shapely.intersects_xy(piece, points[window][..., 0], points[window][..., 1])] = room
        return rooms

    def points_in(self, box: Box) -> Floats:
        """A point inside each piece of floor in a box."""
        return shapely.get_coordinates(shapely.point_on_surface(self._floor_in(box)))

    def joins_within(self, box: Box, points: Floats) -> bool:
        """Whether there is a way between some points that stays inside a box."""
        pieces = polygons_in(shapely.union_all(self._floor_in(box)))
        return any(shapely.intersects_xy(piece, *points.T).all() for piece in pieces)

    def _floor_in(self, box: Box) -> NDArray[np.object_]:
        outline = shapely.box(*box)
        return shapely.get_parts(shapely.intersection(self._pieces[np.sort(self._tree.query(outline))], outline))


def _tiles(rim: Box) -> Iterator[Box]:
    left, top = rim.left + CLEARANCE_CELLS, rim.top + CLEARANCE_CELLS
    right, bottom = rim.right - CLEARANCE_CELLS, rim.bottom - CLEARANCE_CELLS
    for y in range(0, int(np.ceil(bottom)), _TILE_CELLS):
        for x in range(0, int(np.ceil(right)), _TILE_CELLS):
            tile = Box(max(x, left), max(y, top), min(x + _TILE_CELLS, right), min(y + _TILE_CELLS, bottom))
            if tile.width > 0 and tile.height > 0:
                yield tile


def _floor_of(tile: Box, walls: Barriers) -> list[shapely.Polygon]:
    around = Box(tile.left - 1, tile.top - 1, tile.right + 1, tile.bottom + 1)
    segments, _ = clipped_to(walls.segments[np.sort(walls.tree.query(shapely.box(*around)))], around)
    if not len(segments):
        return [shapely.box(*tile)]
    if len(segments) > _MOST_WALLS_IN_A_TILE:
        return []
    margins = shapely.buffer(_chains(segments), CLEARANCE_CELLS, quad_segs=_SIDES_OF_A_QUARTER_CIRCLE)
    return polygons_in(shapely.box(*tile).difference(shapely.union_all(margins)))


def _chains(segments: Floats) -> NDArray[np.object_]:
    """Walls joined end to end, which are far fewer to unite."""
    return shapely.get_parts(shapely.line_merge(shapely.multilinestrings(segments.reshape(-1, 2, 2))))
