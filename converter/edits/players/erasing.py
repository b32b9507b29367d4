"""The map as it would have been drawn without its secret rooms."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from converter.edits.players.secret_rooms import (
    BESIDE_CELLS,
    FINEST_CELLS,
    ON_CELLS,
    PAINTED_WALL_CELLS,
    TOUCHING_CELLS,
    SecretRooms,
    hides,
    is_rock,
    rock_of,
    shares_of_the_rim,
)
from converter.geometry import lines_from, segments_of
from converter.geometry.polygons import areas_of, polygons_in, shape_of, with_regions_cut
from converter.model.scene import Area, Landing, Scene, Wall
from converter.raster.ground import air_of

_LONGEST_STUB_CELLS = 0.5


def without_rooms(scene: Scene, rooms: SecretRooms) -> Scene:
    """Nothing marks their place: it is empty like the void round a map, or the rock or open air round it."""
    within, known = (
        shape.buffer(cells, join_style="mitre")
        for shape, cells in ((rooms.shape, ON_CELLS), (rooms.known, 2 * ON_CELLS))
    )
    gone, inner = within - known, shapely.box(*scene.extent).buffer(-BESIDE_CELLS)
    shapely.prepare([gone, known])
    areas = [part for area in scene.areas for part in _area_outside(area, rooms.shape, within & inner)]
    areas = _filled_with_air(_filled_with_rock(areas, rooms.shape, inner), rooms, shapely.box(*scene.extent))
    return replace(
        scene,
        walls=_without_doors_in(_walls_outside((*scene.walls, *rooms.added_doors), gone, known), rock_of(areas)),
        areas=tuple(areas),
        lights=tuple(light for light in scene.lights if not shapely.intersects_xy(gone, *light.at)),
        lighting=with_regions_cut(scene.lighting, lambda area: _area_outside(area, rooms.shape, within & inner)),
        light_walls=tuple(_walls_outside(scene.light_walls, gone, known)),
        tokens=tuple(one for one in scene.tokens if one.side == "friendly" or not shapely.intersects_xy(gone, *one.at)),
        landings=tuple(one for one in scene.landings if not _is_mostly_in(gone, one)),
        veil=tuple(_veil_areas(rooms.veil, scene)),
    )


def _is_mostly_in(shape: BaseGeometry, landing: Landing) -> bool:
    whole = shape_of(landing)
    return bool((whole & shape).area > whole.area / 2 if whole else shapely.intersects_xy(shape, *landing.middle))


def _veil_areas(veil: BaseGeometry, scene: Scene) -> Iterator[Area]:
    """The void round a map is made dark. A smaller patch would stand out so, and is to look like what is round it."""
    pieces = polygons_in(shapely.normalize(veil.simplify(10 * FINEST_CELLS)))
    for piece, share in zip(pieces, shares_of_the_rim(pieces, scene), strict=True):
        yield from areas_of(piece, Area("obstacle" if share > 0.25 else "open"))


def _walls_outside(walls: Sequence[Wall], gone: BaseGeometry, known: BaseGeometry) -> list[Wall]:
    """A wall that is cut ends exactly where the wall that met it there does."""
    ends = segments_of(walls).reshape(-1, 2)
    lines, corners = lines_from(ends), shapely.STRtree(np.asarray(shapely.points(ends)))
    is_cut = shapely.intersects(gone, lines)
    pieces, owners = shapely.get_parts(shapely.difference(lines[is_cut], gone), return_index=True)
    # A short end that sticks out into the rock is a wall that was drawn a little too long.
    is_left = shapely.length(pieces) >= np.where(shapely.intersects(known, pieces), BESIDE_CELLS, _LONGEST_STUB_CELLS)
    tips = np.concatenate([shapely.get_point(pieces[is_left], end) for end in (0, -1)])
    places = shapely.get_coordinates(tips).round(4)
    tip, corner = corners.query_nearest(tips, max_distance=BESIDE_CELLS, all_matches=False)
    places[tip] = ends[corner]
    left = [[] if cut else [wall] for wall, cut in zip(walls, is_cut, strict=True)]
    for index, a, b in zip(np.flatnonzero(is_cut)[owners[is_left]], *places.reshape(2, -1, 2).tolist(), strict=True):
        left[index].append(walls[index]._replace(a=tuple(a), b=tuple(b)))
    return [piece for pieces in left for piece in pieces]


def _without_doors_in(walls: Sequence[Wall], rock: BaseGeometry) -> tuple[Wall, ...]:
    """A secret door in a face of bare rock would be the only stretch of it that has a wall."""
    lines, is_secret = lines_from(segments_of(walls)), np.array(list(map(hides, walls)), dtype=bool)
    is_bare = is_secret.copy()
    is_bare[is_secret] = shapely.covers(rock.buffer(TOUCHING_CELLS), lines[is_secret])
    is_bare[shapely.STRtree(lines[~is_secret]).query(lines, "dwithin", TOUCHING_CELLS)[0]] = False
    return tuple(compress(walls, ~is_bare))


def _area_outside(area: Area, rooms: BaseGeometry, rooms_off_the_rim: BaseGeometry) -> list[Area]:
    """One that only runs under the rooms stays whole, since a hole in it would show where they are."""
    whole = shape_of(area)
    if (covered := (whole & rooms).area) < BESIDE_CELLS:
        return [area]
    if covered < whole.area / 2 and not rooms_off_the_rim.intersects(shapely.extract_unique_points(whole)):
        return [area]
    return _areas_like(area._replace(circle=None), whole - rooms)


def _filled_with_rock(areas: list[Area], rooms: BaseGeometry, inner: BaseGeometry) -> list[Area]:
    """Each room that is mostly bounded by rock becomes one with it."""
    rock = rock_of(areas).buffer(BESIDE_CELLS)
    caves = [
        one for one in polygons_in(rooms) if 2 * (one.boundary & inner & rock).length > (one.boundary & inner).length
    ]
    return _merged(areas, is_rock, shapely.union_all(caves), Area("obstacle"))


def _filled_with_air(areas: list[Area], rooms: SecretRooms, extent: BaseGeometry) -> list[Area]:
    """A room's floor would be left jutting out where its outer walls have gone, with the ledge that they stood on."""
    if not any(area.air for area in areas):
        return areas
    air, pieces = air_of(areas), []
    for room in polygons_in(rooms.shape):
        reach = polygons_in((room.buffer(PAINTED_WALL_CELLS, join_style="mitre") & extent) - rooms.known)
        pieces += [one for one in reach if (one & room).area > BESIDE_CELLS and (one & air).area > BESIDE_CELLS]
    return _merged(areas, lambda area: area.air, shapely.union_all(pieces), Area("impassable", air=True))


def _merged(areas: list[Area], is_alike: Callable[[Area], bool], filling: BaseGeometry, like: Area) -> list[Area]:
    """With a shape made one with the like areas that it touches."""
    merged = [area for area in areas if is_alike(area) and shapely.dwithin(shape_of(area), filling, BESIDE_CELLS)]
    if not merged:
        return areas
    # Grown and shrunk again, so that no crack is left where the two were rounded differently.
    whole = shapely.union_all([filling, *map(shape_of, merged)]).buffer(ON_CELLS, join_style="mitre")
    joined = _areas_like(like, whole.buffer(-ON_CELLS, join_style="mitre"))
    first = areas.index(merged[0])
    return [*areas[:first], *joined, *(area for area in areas[first:] if area not in merged)]


def _areas_like(area: Area, shape: BaseGeometry) -> list[Area]:
    """A corner that is left in a straight side would show where a room met it."""
    plain = shapely.set_precision(shape, 10 * FINEST_CELLS).simplify(ON_CELLS)
    return [one for one in areas_of(shapely.normalize(plain), area) if shape_of(one).area >= BESIDE_CELLS]
