"""The drawn rooms, and how the grid connects their cells with every door open.

A *room* is where someone a little under half a cell wide can go. A *part* is a set of cells that straight steps join.
A room whose cells lie in several parts has a sealed passage. A one-way wall counts as a wall here, so that repair
never makes use of one.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from converter import progress
from converter.geometry import Floats, Ints, box_round, chains_of, clipped_to, components, norm, parts_among
from converter.geometry.barriers import Barriers
from converter.geometry.polygons import polygons_in
from converter.model.cells import Box, Point, grown, midpoint
from converter.raster import Raster
from converter.repair.cache import Piece, RepairCache, TileFloor

NO_ROOM = -1
CLEARANCE_CELLS = 0.24  # so a passage is real from 0.48 cell, and one drawn half a cell wide counts

# The cost of one outline grows faster than its walls, so the floor is worked out in tiles.
_TILE_CELLS = 16
_SIDES_OF_A_QUARTER_CIRCLE = 4
# A tile with more walls than this is scribble: it is slow to outline, and is taken to have no floor.
_MOST_WALLS_IN_A_TILE = 5_000
_NUMBERS_FOR_A_TILE = 10_000  # more pieces than the margins leave room for

_REACHES_CELLS = (4, 12)  # most sealed passages are short
_PAIRS_TRIED = 40


class Rooms:
    """The floor less a margin round the walls and the rim. Each connected piece has a number."""

    def __init__(self, raster: Raster, cache: RepairCache) -> None:
        numbered = dict(_pieces_of(raster, cache))
        self._pieces = list(numbered.values())
        self._shapes = np.array([piece.shape for piece in self._pieces], dtype=object)
        self._tree = shapely.STRtree(self._shapes)
        near = self._tree.query(self._shapes)
        first, second = near[:, near[0] < near[1]]
        pairs = [(self._pieces[one], self._pieces[other]) for one, other in zip(first, second, strict=True)]
        touch = np.array([cache.touching.get(pair, False) for pair in pairs], dtype=bool)
        is_new = np.array([pair not in cache.touching for pair in pairs], dtype=bool)
        touch[is_new] = shapely.intersects(self._shapes[first[is_new]], self._shapes[second[is_new]])
        cache.touching = dict(zip(pairs, touch.tolist(), strict=True))
        lowest = components(len(numbered), first[touch], second[touch])
        self._room_of_piece = np.array(list(numbered), dtype=np.int64)[lowest]

    def pieces_near(self, box: Box) -> tuple[list[Piece], Ints]:
        """The pieces of floor that may reach into a box, and the room of each."""
        near = np.sort(self._tree.query(shapely.box(*box)))
        return [self._pieces[index] for index in near], self._room_of_piece[near]

    def at(self, points: Floats) -> Ints:
        """The room that each of some points that lie near each other is in, or `NO_ROOM`."""
        rooms, near = np.full(len(points), NO_ROOM), self._tree.query(shapely.box(*box_round(points)))
        (x, y), (left, top, right, bottom) = points.T, shapely.bounds(self._shapes[near]).T[..., None]
        piece, point = np.nonzero((left <= x) & (x <= right) & (top <= y) & (y <= bottom))
        is_inside = shapely.intersects_xy(self._shapes[near[piece]], x[point], y[point])
        rooms[point[is_inside]] = self._room_of_piece[near[piece[is_inside]]]
        return rooms

    def of_cells(self, points: Floats) -> Ints:
        """The same for a point in every cell, given by row and column."""
        rooms = np.full(points.shape[:2], NO_ROOM)
        for piece, room in zip(self._pieces, self._room_of_piece, strict=True):
            window, is_on_it = piece.cells_on_it(points)
            rooms[window][is_on_it] = room
        return rooms

    def points_in(self, outlines: NDArray[np.object_]) -> tuple[Floats, Ints]:
        """A point inside each piece of floor within each outline, and the outline that it is in."""
        pieces, owners = self._floor_in(outlines)
        points, piece = shapely.get_coordinates(shapely.point_on_surface(pieces), return_index=True)
        return points, owners[piece]

    def joins_within(self, box: Box, points: Floats) -> bool:
        """Whether there is a way between some points that stays inside a box."""
        pieces = polygons_in(shapely.union_all(self._floor_in(np.array([shapely.box(*box)]))[0]))
        return any(shapely.intersects_xy(piece, *points.T).all() for piece in pieces)

    def _floor_in(self, outlines: NDArray[np.object_]) -> tuple[NDArray[np.object_], Ints]:
        pairs = self._tree.query(outlines)
        outline, piece = pairs[:, np.argsort(pairs[1], kind="stable")]
        whole = outline[shapely.contains_properly(self._shapes[piece], outlines[outline])]
        is_cut = ~np.isin(outline, whole) & shapely.intersects(self._shapes[piece], outlines[outline])
        cut = shapely.intersection(self._shapes[piece[is_cut]], outlines[outline[is_cut]])
        parts, pair = shapely.get_parts(cut, return_index=True)
        return np.concatenate([outlines[whole], parts]), np.concatenate([whole, outline[is_cut][pair]])


def _pieces_of(raster: Raster, cache: RepairCache) -> Iterator[tuple[int, Piece]]:
    """Each after its number, which no change in another tile alters."""
    for index, tile in enumerate(progress.counted("finding rooms", list(_tiles(raster.rim)))):
        near = np.sort(raster.dividers.tree.query(shapely.box(*grown(tile, 1))))
        segments = raster.dividers.segments[near[~raster.is_door[near]]]
        if tile not in cache.tiles or cache.tiles[tile].segments != segments.tobytes():
            earlier = {piece.shape: piece for piece in cache.tiles[tile].pieces} if tile in cache.tiles else {}
            pieces = [earlier.get(shape) or Piece(shape, raster.grid) for shape in _floor_of(tile, segments)]
            cache.tiles[tile] = TileFloor(segments.tobytes(), pieces)
        yield from enumerate(cache.tiles[tile].pieces, index * _NUMBERS_FOR_A_TILE)


def _tiles(rim: Box) -> Iterator[Box]:
    left, top, right, bottom = grown(rim, -CLEARANCE_CELLS)
    for y in range(0, int(np.ceil(bottom)), _TILE_CELLS):
        for x in range(0, int(np.ceil(right)), _TILE_CELLS):
            tile = Box(max(x, left), max(y, top), min(x + _TILE_CELLS, right), min(y + _TILE_CELLS, bottom))
            if tile.width > 0 and tile.height > 0:
                yield tile


def _floor_of(tile: Box, segments: Floats) -> list[shapely.Polygon]:
    segments, _ = clipped_to(segments, grown(tile, 1))
    if not len(segments):
        return [shapely.box(*tile)]
    if len(segments) > _MOST_WALLS_IN_A_TILE:
        return []
    # Walls joined end to end are far fewer to unite.
    margins = shapely.buffer(chains_of(segments), CLEARANCE_CELLS, quad_segs=_SIDES_OF_A_QUARTER_CIRCLE)
    return polygons_in(shapely.box(*tile).difference(shapely.union_all(margins)))


class CutOff(NamedTuple):
    """Cells of a room that no steps join to its largest part."""

    room: int
    cells: Ints  # flat indices
    main_cell: int  # one in the largest part


class Connections:
    """Arrays are by row and column. Moving a standing point changes them in place."""

    def __init__(self, raster: Raster, cache: RepairCache | None = None) -> None:
        self.raster, self.grid, self.cache = raster, raster.grid, cache or RepairCache()
        self.points = raster.points.reshape(*self.grid.shape, 2).copy()
        self.unwalled = {side: self.grid.has_neighbour(side) for side in self.grid.sides}
        self.edges_of = np.zeros(len(raster.is_door), dtype=np.int64)  # how many each door has
        for side, crossings in raster.crossings.items():
            self.unwalled[side].flat[crossings.cell[~raster.is_door[crossings.wall]]] = False
            np.add.at(self.edges_of, crossings.wall[self.unwalled[side].flat[crossings.cell]], 1)
        self.part = parts_among(self.grid, raster.passable, self.unwalled)

    @cached_property
    def walls(self) -> Barriers:
        """What still stops movement when every door is open."""
        return self.raster.dividers.subset(~self.raster.is_door)

    @cached_property
    def rooms(self) -> Rooms:
        return Rooms(self.raster, self.cache)

    @cached_property
    def room(self) -> Ints:
        """The room that each cell stands in; none for a cell that is impassable or hard by a wall."""
        return np.where(self.raster.passable, self.rooms.of_cells(self.points), NO_ROOM)

    def cut_off(self) -> list[CutOff]:
        """One entry for each sealed passage, the smallest first."""
        if self._cannot_be_sealed():
            return []
        cells = np.flatnonzero(self.room != NO_ROOM)
        keys = self.part.flat[cells] * (self.room.max() + 1) + self.room.flat[cells]
        order = np.argsort(keys, kind="stable")
        groups = np.split(cells[order], np.flatnonzero(np.diff(keys[order])) + 1) if len(cells) else []
        main_cells: dict[int, int] = {}
        found = []
        for group in sorted(groups, key=len, reverse=True):
            room = int(self.room.flat[group[0]])
            if room in main_cells:
                found.append(CutOff(room, group, main_cells[room]))
            main_cells.setdefault(room, int(group[0]))
        return found[::-1]

    def doors(self) -> Ints:
        """The drawn doors inside the rim, as indices of the raster's dividers."""
        dividers, rim, bridges = self.raster.dividers, self.raster.rim, set(self.raster.bridges)
        middles = (dividers.segments[:, :2] + dividers.segments[:, 2:]) / 2
        inside = ((middles > rim[:2]) & (middles < rim[2:])).all(axis=1)
        doors = np.flatnonzero(self.raster.is_door & inside)
        return np.array([door for door in doors if dividers.walls[door] not in bridges], dtype=np.int64)

    def _cannot_be_sealed(self) -> bool:
        """Saves finding the rooms of a map that is all one part, or whose walls all lie on grid lines."""
        parts = self.part[self.raster.passable]
        return bool((parts == parts[:1]).all()) or self._has_walls_on_edges

    @cached_property
    def _has_walls_on_edges(self) -> bool:
        return self.grid.are_on_edges(self.walls.segments)


def seal_of(connections: Connections, cut_off: CutOff) -> Point:
    """Between the nearest two cells, one on each side, that the floor joins directly; failing that, on one side."""
    for reach_cells in _REACHES_CELLS:
        ours, theirs = _pairs_across(connections, cut_off, reach_cells)
        for pair in np.argsort(norm(ours - theirs), kind="stable")[:_PAIRS_TRIED]:
            ends = np.array([ours[pair], theirs[pair]])
            if connections.rooms.joins_within(grown(box_round(ends), 1), ends):
                return midpoint(*ends.tolist())
    x, y = connections.points.reshape(-1, 2)[cut_off.cells[0]].tolist()
    return x, y


def _pairs_across(connections: Connections, cut_off: CutOff, reach_cells: int) -> tuple[Floats, Floats]:
    """The points of cut-off cells, and of cells near each that are in another part of the room."""
    rows, columns = connections.part.shape
    column, row = connections.grid.cells_of(cut_off.cells).T
    own_part = connections.part[row[0], column[0]]
    ours, theirs = [], []
    for down in range(-reach_cells, reach_cells + 1):
        for across in range(-reach_cells, reach_cells + 1):
            near = np.clip(row + down, 0, rows - 1), np.clip(column + across, 0, columns - 1)
            is_across = (connections.room[near] == cut_off.room) & (connections.part[near] != own_part)
            ours.append(connections.points[row[is_across], column[is_across]])
            theirs.append(connections.points[near[0][is_across], near[1][is_across]])
    return np.vstack(ours), np.vstack(theirs)
