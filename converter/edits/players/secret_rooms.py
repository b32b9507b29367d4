"""Finding what lies behind secret doors and secret stairs.

Walls and doors cut each floor into spaces. A pit or a low wall can be crossed, and divides nothing.
Ordinary doors join spaces into parts, and stairs and secret doors lead from part to part.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from shapely.geometry.base import BaseGeometry

from converter.geometry import (
    Bools,
    Floats,
    Ints,
    components,
    distinct,
    least_of_each,
    led_to,
    lines_from,
    norm,
    segments_in,
    segments_of,
    sides_of,
)
from converter.geometry.polygons import shape_of
from converter.model.building import floors_of
from converter.model.cells import Box
from converter.model.scene import Area, Landing, Scene, Side, Wall
from converter.model.units import HEAD_FT
from converter.raster import all_shut
from converter.raster.ground import ground_of
from converter.raster.placement import standing_points
from converter.repair.gaps import WIDEST_GAP_CELLS, bridges_over, gaps_in

Shapes = NDArray[np.object_]

FINEST_CELLS = 1e-7
LARGEST_FURNITURE_CELLS = 5  # of area; any more could hide a closet

ON_CELLS = 1e-5
BESIDE_CELLS = 1e-3
TOUCHING_CELLS = 0.05
PAINTED_WALL_CELLS = 0.75  # as far as a wall and its shadow reach in the art
_DEEPEST_DOORWAY_CELLS = 0.75  # on one side of its door
_LEAST_SHARE_OF_THE_MAP = 0.1  # for a space without doors that players are taken to start in


class SecretRooms(NamedTuple):
    shape: BaseGeometry  # with whatever only they border on
    known: BaseGeometry  # the spaces that players can get to, whose walls stay
    veil: BaseGeometry  # the rooms and the rock round them, so that the art does not show their outline
    added_doors: tuple[Wall, ...]

    def less(self, seen: BaseGeometry) -> "SecretRooms":
        return self._replace(shape=self.shape - seen, known=self.known | seen, veil=self.veil - seen)


class Secrets(NamedTuple):
    rooms: dict[str, SecretRooms]  # by floor
    floors: set[str]  # those that only a secret way leads to


class _FloorPlan:
    """One floor's spaces. A part has the number of its first space."""

    def __init__(self, floor: Scene) -> None:
        self.floor = floor
        self.added_doors = tuple(_across_doorway_mouths(list(filter(hides, floor.walls)), rock_of(floor.areas)))
        walls = _with_gaps_closed(floor, self.added_doors)
        dividers = segments_of([wall for wall in walls if _divides(wall, HEAD_FT / floor.cell_ft)])
        lines = lines_from(np.vstack([dividers, sides_of(floor.extent)]))
        self.spaces: Shapes = shapely.get_parts(shapely.polygonize([shapely.union_all(lines, grid_size=FINEST_CELLS)]))
        self._tree = shapely.STRtree(self.spaces)
        doors = [wall for wall in walls if wall.is_door and wall.a != wall.b]
        sides, is_secret = _sides_of(doors, self._tree), np.array(list(map(hides, doors)), dtype=bool)
        is_inner, own_doors = (sides >= 0).all(axis=0), sides.max(axis=0)[~is_secret]
        self.part = components(len(self.spaces), *sides[:, is_inner & ~is_secret])
        self.secret_links, self._at_secret_doors = self.part[sides[:, is_inner & is_secret]], sides[:, is_secret]
        self.door_counts = self.in_each_part(own_doors[own_doors >= 0])
        floor_areas = self.in_each_part(np.arange(len(self.spaces)), _floor_areas(self.spaces, floor.areas))
        # The void round a dungeon may be larger than the dungeon, but has fewer doors.
        self.weights = (floor_areas * (1 + self.door_counts)).round(3)

    def in_each_part(self, space: Ints, amounts: Floats | None = None) -> Floats:
        return np.bincount(self.part[space], amounts, minlength=len(self.spaces)).astype(float)

    def spaces_of(self, side: Side) -> Ints:
        return self._spaces_at([token.at for token in self.floor.tokens if token.side == side and not token.dead])

    def spaces_under(self, landing: Landing) -> Ints:
        """By the centres of its cells, since a carelessly drawn one reaches a little way through a wall."""
        grid, shape = self.floor.grid, shape_of(landing) or shapely.Point(landing.middle)
        centres = grid.centres(grid.cells_in(grid.window(Box(*shape.bounds))).ravel())
        inside = centres[shapely.contains_xy(shape, *centres.T)]
        places = inside if len(inside) else shapely.get_coordinates(shape.point_on_surface())
        return distinct(self._spaces_at(places))

    def outside_among(self, is_known: Bools) -> Bools:
        """What a front door opens on. It may be mere void, from which a room's outer walls would give it away."""
        stairs = (self.spaces_under(one) for one in self.floor.landings if not (one.secret or one.way_out))
        used = np.concatenate([self.spaces_of("friendly"), self._at_secret_doors.ravel(), *stairs])
        is_in_use = np.isin(np.arange(len(self.spaces)), used)
        return is_known & ~is_in_use & (shares_of_the_rim(self.spaces, self.floor) > 0.5)

    def _spaces_at(self, places: ArrayLike) -> Ints:
        points = standing_points(np.reshape(places, (-1, 2)), self.floor.extent)
        return np.asarray(self._tree.query(np.asarray(shapely.points(points)), "within")[1])


def secrets_of(scene: Scene) -> Secrets:
    """Players know what ordinary ways lead to from the party or, where it has no way in, from the likeliest start."""
    floors = floors_of(scene)
    if not any(any(map(hides, floor.walls)) or any(one.secret for one in floor.landings) for floor in floors):
        return Secrets({}, set())
    plans = [_FloorPlan(floor) for floor in floors if floor.landings or any(map(hides, floor.walls))]
    firsts = np.cumsum([0, *(len(plan.spaces) for plan in plans)])  # parts are numbered through the building
    floor = np.repeat(np.arange(len(plans)), np.diff(firsts))
    stairs, secret_stairs = _links_by_stairs(plans, firsts)
    doors = np.hstack([plan.secret_links + first for plan, first in zip(plans, firsts, strict=False)])
    links = np.hstack([stairs, secret_stairs, doors, doors[::-1]])
    links = links[:, links[0] != links[1]]
    has_party = np.concatenate([plan.in_each_part(plan.spaces_of("friendly")) > 0 for plan in plans])
    has_doors = np.concatenate([plan.door_counts > 0 for plan in plans])
    is_large = np.concatenate([plan.weights >= _LEAST_SHARE_OF_THE_MAP * plan.weights.max() for plan in plans])
    cluster, every_flight = components(len(floor), *links), np.hstack([stairs, secret_stairs])
    may_be_a_start = has_party | has_doors | is_large | np.isin(cluster, cluster[every_flight])
    is_known, is_hidden = _known_and_hidden(has_party, _ranks(plans, scene.floor), may_be_a_start, stairs, links)

    joins_floors = np.isin(cluster, cluster[links[0, floor[links[0]] != floor[links[1]]]])
    unentered = set(floor[is_hidden & joins_floors]) - set(floor[has_party | (is_known & joins_floors)])
    is_known |= has_doors & ~is_hidden
    rooms = {
        plan.floor.floor: _rooms_of(plan, is_known[first + plan.part], is_hidden[first + plan.part])
        for plan, first in zip(plans, firsts, strict=False)
        if is_hidden[first + plan.part].any()
    }
    return Secrets(rooms, {plans[index].floor.floor for index in unentered})


def _links_by_stairs(plans: Sequence[_FloorPlan], firsts: Ints) -> tuple[Ints, Ints]:
    """The ordinary ones and the secret, each as two rows of parts: from and to."""
    ends = {
        landing.id: (landing, (plan.part[plan.spaces_under(landing)] + first).tolist())
        for plan, first in zip(plans, firsts, strict=False)
        for landing in plan.floor.landings
    }
    links: dict[bool, list[tuple[int, int]]] = {False: [], True: []}
    for landing, parts in ends.values():
        for other, other_parts in (ends[name] for name in landing.leads_to if name in ends):
            links[landing.secret or other.secret] += product(parts, other_parts)
    ordinary, secret = (np.array(pairs, dtype=np.int64).reshape(-1, 2).T for pairs in links.values())
    return ordinary, secret


def _ranks(plans: Sequence[_FloorPlan], opening_floor: str) -> Floats:
    """Of each part as a place to start, from the likeliest."""
    is_elsewhere = np.concatenate([np.full(len(plan.spaces), plan.floor.floor != opening_floor) for plan in plans])
    weights = np.concatenate([plan.weights for plan in plans])
    foes = np.concatenate([plan.in_each_part(plan.spaces_of("hostile")) for plan in plans])
    left, top = shapely.bounds(np.concatenate([plan.spaces for plan in plans]))[:, :2].T
    return np.argsort(np.lexsort((top, left, foes, -weights, is_elsewhere))).astype(float)


def _known_and_hidden(
    has_party: Bools, ranks: Floats, may_be_a_start: Bools, ordinary: Ints, links: Ints
) -> tuple[Bools, Bools]:
    """A part that no link leads to or from is neither, unless the party is there."""
    count, starts = len(ranks), np.flatnonzero(has_party)
    is_known, is_reached, is_linked = np.zeros(count, bool), np.zeros(count, bool), np.isin(np.arange(count), links)
    while True:
        is_known |= led_to(count, starts[may_be_a_start[starts]], *ordinary) & ~is_reached
        is_reached |= led_to(count, starts, *links)
        if not len(rest := np.flatnonzero(is_linked & ~is_reached)):
            return is_known, is_reached & ~is_known
        cluster = components(count, *links[:, ~is_reached[links].any(axis=0)])
        starts = rest[least_of_each(cluster[rest], ranks[rest])]


def _rooms_of(plan: _FloorPlan, is_known: Bools, is_hidden: Bools) -> SecretRooms:
    spaces, is_outside = plan.spaces, plan.outside_among(is_known)
    is_known = is_known & ~is_outside
    # The rest is dead space: rock, pillars, the thickness of walls.
    pairs = _neighbours(spaces)
    is_dead = ~(is_known | is_hidden | is_outside)
    is_furniture = is_dead & _beside(is_known, pairs) & (shapely.area(spaces) <= LARGEST_FURNITURE_CELLS)
    is_known, is_dead = is_known | is_furniture, is_dead & ~is_furniture
    is_out_of_sight = is_hidden | (is_dead & ~_beside(is_known, pairs))
    group = components(len(spaces), *pairs[:, is_out_of_sight[pairs].all(axis=0)])
    is_gone = np.isin(group, group[is_hidden])
    shape, known, rock, outside = (
        shapely.union_all([shapely.Polygon(), *spaces[chosen]])
        for chosen in (is_gone, is_known, is_dead & _beside(is_gone, pairs), is_outside)
    )
    painted_walls = shape.buffer(PAINTED_WALL_CELLS, join_style="mitre") & outside
    veil = shapely.union_all([shape, rock, painted_walls], grid_size=FINEST_CELLS)
    return SecretRooms(shape, known, veil, plan.added_doors)


def hides(wall: Wall) -> bool:
    """Whether it is a secret door that is shut, and cannot be seen through."""
    return wall.kind == "secret-door" and not wall.open and wall.sight != "passes" and wall.a != wall.b


def _divides(wall: Wall, head_cells: float) -> bool:
    is_in_the_way = (wall.top is None or wall.top >= head_cells) and (wall.bottom or 0) < head_cells
    return wall.is_door or (is_in_the_way and wall.stops_movement_when_shut)


def _with_gaps_closed(scene: Scene, added: Sequence[Wall]) -> list[Wall]:
    """A careless joint must not give a room away."""
    walls = [*scene.walls, *added, *ground_of(scene.grid, scene.areas).obstacle_outlines]
    return [*walls, *bridges_over(gaps_in(all_shut(walls), scene.extent, WIDEST_GAP_CELLS), walls)]


def _across_doorway_mouths(doors: Sequence[Wall], rock: BaseGeometry) -> Iterator[Wall]:
    """Generated dungeons set a door midway through the rock, where a wall in its place would leave a telling niche."""
    faces = rock.boundary.buffer(ON_CELLS) if not rock.is_empty else rock
    ends = segments_of(doors).reshape(-1, 2, 2)
    for way in (_normals(doors), -_normals(doors)):
        flanks = lines_from(np.stack([ends, ends + way[:, None] * _DEEPEST_DOORWAY_CELLS], axis=2))
        depths = shapely.length(shapely.intersection(flanks, faces)).reshape(-1, 2).min(axis=1).round(4)
        mouths = (ends + (way * depths[:, None])[:, None]).tolist()
        for door, depth, (a, b) in zip(doors, depths, mouths, strict=True):
            if TOUCHING_CELLS < depth < _DEEPEST_DOORWAY_CELLS:
                yield door._replace(a=tuple(a), b=tuple(b))


def _normals(walls: Sequence[Wall]) -> Floats:
    segments = segments_of(walls)
    along = segments[:, 2:] - segments[:, :2]
    normals: Floats = along[:, ::-1] * (1, -1) / norm(along)[:, None]
    return normals


def _sides_of(doors: Sequence[Wall], spaces: shapely.STRtree) -> Ints:
    """Two rows: the space on each side of each door, or -1."""
    middles, aside = segments_of(doors).reshape(-1, 2, 2).mean(axis=1), _normals(doors) * BESIDE_CELLS
    sides = np.full((2, len(doors)), -1)
    for side, points in zip(sides, (middles + aside, middles - aside), strict=True):
        door, space = spaces.query(np.asarray(shapely.points(points)), "intersects")
        side[door] = space
    return sides


def shares_of_the_rim(shapes: Shapes | Sequence[BaseGeometry], scene: Scene) -> Floats:
    rim = shapely.box(*scene.extent).buffer(-BESIDE_CELLS).boundary
    return np.asarray(shapely.length(shapely.intersection(np.array(shapes, dtype=object), rim)) / rim.length)


def _floor_areas(spaces: Shapes, areas: Sequence[Area]) -> Floats:
    impassable = shapely.union_all([shape_of(area) for area in areas if area.kind in ("obstacle", "impassable")])
    cleared = shapely.union_all([shape_of(area) for area in areas if area.kind == "open"])
    return np.asarray(shapely.area(shapely.difference(spaces, impassable - cleared)))


def _neighbours(spaces: Shapes) -> Ints:
    """Pairs of spaces that share a side, each both ways round."""
    rings, space = shapely.get_rings(spaces, return_index=True)
    sides, ring = segments_in(rings)
    middles, owners = sides.sum(axis=1), space[ring]
    order = np.lexsort(middles.T)
    is_shared = (middles[order[:-1]] == middles[order[1:]]).all(axis=1)
    pairs = owners[np.array([order[:-1], order[1:]])[:, is_shared]]
    return np.hstack([pairs, pairs[::-1]])


def _beside(chosen: Bools, pairs: Ints) -> Bools:
    return np.bincount(pairs[1, chosen[pairs[0]]], minlength=len(chosen)) > 0


def is_rock(area: Area) -> bool:
    return area.kind == "obstacle" and area.height is None


def rock_of(areas: Sequence[Area]) -> BaseGeometry:
    return shapely.union_all([shapely.Polygon(), *map(shape_of, filter(is_rock, areas))])
