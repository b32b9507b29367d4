"""Random floor plans, in cells: houses, keeps, ships, dungeons, caves and open fields."""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from random import Random

import numpy as np
import shapely
from shapely import Geometry, LineString, Point, Polygon, affinity, box, get_parts, union_all

from converter.geometry.polygons import polygons_in

SIDE = 20
WHOLE = box(-2, -2, SIDE + 2, SIDE + 2)


@dataclass
class FloorPlan:
    rooms: list[Polygon] = field(default_factory=list)
    walls: list[tuple[Geometry, float]] = field(default_factory=list)  # their middle lines, and their thickness
    openings: list[tuple[str, LineString, float]] = field(default_factory=list)  # a door, window or gap in such a wall
    rock: Geometry = field(default_factory=Polygon)
    cave_walls: Geometry = field(default_factory=LineString)


def random_layout(rnd: Random, is_inked: bool) -> FloorPlan:
    odds = (34, 22, 12, 18, 12, 2) if is_inked else (36, 7, 5, 19, 26, 7)
    return rnd.choices((_houses, _ship, _keep, _dungeon, _cave, lambda _: FloorPlan()), odds)[0](rnd)


def blob(rnd: Random, x: float, y: float, radius: float, roughness: float = 0.3) -> Polygon:
    angles = np.linspace(0, math.tau, 48, endpoint=False)
    radii = radius * np.exp(
        sum(rnd.gauss(0, roughness) / k * np.sin(k * angles + rnd.random() * 7) for k in range(2, 9))
    )
    return Polygon(np.c_[x + radii * np.cos(angles), y + radii * np.sin(angles)])


def winding(rnd: Random, a: tuple[float, float], b: tuple[float, float]) -> LineString:
    along = np.linspace(0, 1, 24)[:, None]
    sway = sum(np.sin(k * math.pi * along) * [rnd.gauss(0, 0.12 / k), rnd.gauss(0, 0.12 / k)] for k in range(1, 5))
    return LineString(np.array(a) + along * np.subtract(b, a) + sway * math.dist(a, b))


def polygons(shape: Geometry, least_area: float = 0) -> list[Polygon]:
    return [part for part in polygons_in(shape) if part.area > least_area]


def lines(shape: Geometry) -> list[LineString]:
    return [part for part in get_parts(get_parts(shape)) if part.length and not part.area]


def _divided(rnd: Random, bounds: tuple[float, ...], step: float, largest: float) -> list[Polygon]:
    """A rectangle, cut again and again into rooms and corridors."""
    axis = int(bounds[3] - bounds[1] > (bounds[2] - bounds[0]) * rnd.uniform(0.6, 1.6))
    low, high = bounds[axis], bounds[axis + 2]
    if high - low < max(3, largest * rnd.uniform(0.5, 1.4)) or rnd.random() < 0.06:
        return [box(*bounds)]
    cut = round(rnd.uniform(low + 1.4, high - 1.4) / step) * step
    cuts = [low, cut, cut + rnd.choice((1, 1, 2)), high] if high - cut > 4 and rnd.random() < 0.3 else [low, cut, high]
    rooms = []
    for number, (start, stop) in enumerate(pairwise(cuts)):
        part = list(bounds)
        part[axis], part[axis + 2] = start, stop
        rooms += [box(*part)] if len(cuts) == 4 and number == 1 else _divided(rnd, tuple(part), step, largest)
    return rooms


def _round_room(rnd: Random, x: float, y: float, radius: float) -> Polygon:
    return affinity.rotate(Point(x, y).buffer(radius, quad_segs=(sides := rnd.choice((1, 2, 8, 8)))), 45 / sides)


def _rooms(rnd: Random, bounds: tuple[float, ...], hull: Geometry | None = None) -> list[Polygon]:
    rooms = _divided(rnd, bounds, rnd.choice((1, 1, 0.5, 1 / 16)), rnd.uniform(3, 10))
    rooms = [room for room in rooms if rnd.random() > 0.13] or rooms
    if hull is None and rnd.random() < 0.25:
        hull = union_all(rooms).buffer(-(cut := rnd.uniform(0.7, 2))).buffer(cut, quad_segs=rnd.choice((1, 6)))
    rooms = [part for room in rooms for part in polygons(room & hull if hull else room, 1)] or rooms
    if rnd.random() < 0.3:
        corners = shapely.get_coordinates(union_all(rooms).convex_hull).tolist()
        for corner in rnd.choices(corners, k=rnd.randint(1, 3)):
            tower = _round_room(rnd, *corner, rnd.uniform(1.3, 3.5))
            rooms = [*(part for room in rooms for part in polygons(room - tower, 0.6)), tower]
    return rooms


def _build(rnd: Random, layout: FloorPlan, rooms: list[Polygon], outer: float, inner: float, angle: float = 0) -> None:
    """Puts walls round rooms that touch, with doors and windows."""
    outline = union_all([room.buffer(0.01, join_style="mitre") for room in rooms]).boundary
    centre, windows = outline.centroid, rnd.choice((0, 0.2, 0.6))

    def turned(shape: Geometry) -> Geometry:
        return affinity.rotate(shape, angle, centre)

    layout.rooms += map(turned, rooms)
    kept: dict[float, list[LineString]] = {outer: [], inner: []}
    for line in lines(shapely.line_merge(union_all([room.boundary for room in rooms], grid_size=1 / 256))):
        is_outer = outline.distance(line.interpolate(0.5, normalized=True)) < 0.05
        thickness = outer if is_outer else inner
        if not is_outer and rnd.random() < 0.12:
            continue
        kept[thickness].append(line)
        for a, b in pairwise(line.simplify(0.02).coords):
            door, window = (0.15, windows) if is_outer else (0.5, 0.02)
            kind = rnd.choices(("door", "window", "gap", ""), (door, window, 0.08, 0.5))[0]
            if kind and (opening := _opening(rnd, a, b)):
                layout.openings.append((kind, turned(opening), thickness))
    layout.walls += [
        (turned(shapely.line_merge(union_all(some))), thickness) for thickness, some in kept.items() if some
    ]


def _opening(rnd: Random, a: tuple[float, ...], b: tuple[float, ...]) -> LineString | None:
    wall, width = LineString([a, b]), rnd.choice((0.6, 0.75, 0.85, 1, 1, 1, 1.4, 2))
    if wall.length < width + 0.1:
        return None
    start = rnd.uniform(0.05, wall.length - width - 0.05)
    return LineString([wall.interpolate(start), wall.interpolate(start + width)])


def _thickness(rnd: Random) -> tuple[float, float]:
    inner = math.exp(rnd.uniform(math.log(0.08), math.log(0.42)))
    return min(inner * rnd.choice((1, 1, 1.5, 2, 3, 4)), 1.1), inner


def _angle(rnd: Random) -> float:
    return rnd.uniform(0, 90) if rnd.random() < 0.2 else 0


def _houses(rnd: Random) -> FloorPlan:
    layout, thickness = FloorPlan(), _thickness(rnd)
    for plot in _divided(rnd, (0, 0, SIDE, SIDE), 1, rnd.choice((14, 40, 40))):
        left, top, right, bottom = (
            side + way * rnd.randint(1, 2) for side, way in zip(plot.bounds, (1, 1, -1, -1), strict=True)
        )
        if min(right - left, bottom - top) >= 2:
            _build(rnd, layout, _rooms(rnd, (left, top, right, bottom)), *thickness, 0 if layout.rooms else _angle(rnd))
    return layout


def _ship(rnd: Random) -> FloorPlan:
    layout, width = FloorPlan(), rnd.uniform(4, 9)
    hull = (
        affinity.scale(_round_room(rnd, SIDE / 2, SIDE / 2, 1), width, rnd.uniform(9, 16))
        if rnd.random() < 0.5
        else WHOLE
    )
    inner = rnd.uniform(0.07, 0.2)
    _build(rnd, layout, _rooms(rnd, (1, 1, SIDE - 1, SIDE - 1), hull), inner * rnd.choice((1, 1.5, 2.5)), inner)
    return layout


def _keep(rnd: Random) -> FloorPlan:
    """Its outer wall is too thick for one line, and has one inside each face."""
    layout, thickness = FloorPlan(), _thickness(rnd)[1]
    _build(rnd, layout, _rooms(rnd, (3, 3, rnd.randint(10, 17), rnd.randint(10, 17))), thickness, thickness)
    inside = union_all(layout.rooms)
    layout.rock = inside.buffer(rnd.uniform(1.4, 2.2), join_style="mitre") - inside
    layout.openings = [one for one in layout.openings if one[1].centroid.distance(layout.rock) > 0.1]
    layout.walls.append((union_all([Polygon(part.exterior) for part in polygons(layout.rock)]).boundary, thickness))
    return layout


def _dungeon(rnd: Random) -> FloorPlan:
    rooms: list[Polygon] = []
    for _ in range(40):
        x, y, width, height = rnd.randint(0, SIDE - 3), rnd.randint(0, SIDE - 3), rnd.randint(2, 8), rnd.randint(2, 8)
        room = _round_room(rnd, x, y, width / 2 + 0.5) if rnd.random() < 0.2 else box(x, y, x + width, y + height)
        if rnd.random() < 0.25:
            room |= box(x + 1, y - 1, x + rnd.randint(2, 3), y + height + 1)
        if len(rooms) < 7 and all(room.distance(other) >= 1 for other in rooms):
            rooms += polygons(room, 3)[:1]
    corridors = []
    for one, other in pairwise(rooms):
        width = rnd.choice((1, 1, 2))
        a, b = (np.floor(room.centroid.coords[0]) + width / 2 for room in (one, other))
        way = LineString([a, b] if rnd.random() < 0.15 else [a, (a[0], b[1]), b])
        corridors.append(way.buffer(width / 2, cap_style="square", join_style="mitre"))
    halls = polygons(union_all(corridors) - union_all(rooms), 0.2)
    floor, thickness = union_all(rooms + corridors), _thickness(rnd)[1] * 1.2
    outset = thickness / 2 if thickness < 0.35 and rnd.random() < 0.4 else 0
    layout = FloorPlan(
        rooms + halls, [(floor.buffer(outset, join_style="mitre").boundary, thickness)], rock=WHOLE - floor
    )
    for room in rooms:
        for mouth in lines(shapely.line_merge(room.boundary & floor.buffer(-0.02))):
            if 0.7 < mouth.length < 2.2 and rnd.random() < 0.5:
                layout.openings.append(("door", LineString(mouth.coords[:: len(mouth.coords) - 1]), thickness))
    return layout


def _cave(rnd: Random) -> FloorPlan:
    centres = [(rnd.uniform(0, SIDE), rnd.uniform(0, SIDE)) for _ in range(rnd.randint(3, 7))]
    chambers = [blob(rnd, *centre, rnd.uniform(1.5, 4.5), 0.45) for centre in centres]
    floor = union_all(chambers + [winding(rnd, a, b).buffer(rnd.uniform(0.5, 1.4)) for a, b in pairwise(centres)])
    floor -= union_all([blob(rnd, rnd.uniform(0, SIDE), rnd.uniform(0, SIDE), rnd.uniform(0.7, 1.6)) for _ in range(3)])
    floor = floor.buffer(0.35, 3).buffer(-0.6, 3).buffer(0.25, 3)
    noise, jag = np.random.default_rng(rnd.getrandbits(32)), rnd.choice((0.02, 0.06, 0.12))
    floor = floor.simplify(0.15).segmentize(rnd.uniform(0.3, 0.9))
    floor = shapely.transform(floor, lambda xy: xy + jag * np.sin(xy[:, ::-1] * noise.uniform(40, 60))).buffer(0)
    layout = FloorPlan(polygons(floor), rock=WHOLE - floor, cave_walls=floor.boundary)
    if rnd.random() < 0.25:
        x, y = (round(side) - 3 for side in centres[0])
        _build(rnd, layout, _rooms(rnd, (x, y, x + rnd.randint(4, 9), y + rnd.randint(4, 9))), *_thickness(rnd))
        built = union_all(layout.rooms[len(polygons(floor)) :])
        layout.rock, layout.cave_walls = layout.rock - built, layout.cave_walls - built
    return layout
