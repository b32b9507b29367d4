"""Sight and light between floors written the plain way: each line against each floor, and against each wall."""

import math
from functools import cache
from itertools import pairwise

import shapely

from converter.model.scene import Wall
from tests.reference.grid import PlainGrid
from tests.reference.steps import NUDGE

HEAD_CELLS, HEADROOM, TOUCH = 1.2, 1e-3, 1e-7


class PlainFloor:
    """Of one floor's board. Its obstacles are not cut by later areas, and nothing on it is `cover`."""

    def __init__(self, board, grid):
        scene = self.scene = board.scene
        self.board, self.grid, self.level = board, grid, scene.floor_elevation
        self.air = shapely.Polygon()
        self.walls = [wall for wall in (*scene.walls, *board.bridges) if not wall.open]
        for area in scene.areas:
            shape = shapely.Polygon(area.points)
            if area.air:
                self.air |= shape
            elif area.kind in ("open", "obstacle"):
                self.air -= shape
            if area.kind == "obstacle":
                self.walls += _round(shape, area.height)
        self.ground = {cell: int(board.elevation[cell[::-1]]) for cell in grid.cells}
        self.banks = []
        for height in set(self.ground.values()) if any(self.ground.values()) else ():
            patch = shapely.union_all([grid.polygon(cell) for cell in grid.cells if self.ground[cell] == height])
            self.banks += _round(patch, height)
        self.head_on = cache(self.head_on)

    def head_on(self, cell, sense="sight"):
        """Of a person who stands there."""
        at = self.board.standing.get(cell) or self.grid.centre(cell)
        return *self.off_walls(at, sense), self.ground[cell] + HEAD_CELLS

    def head_of(self, placed):
        token, at = placed.token, self.head_on(placed.cell)[:2] if placed.size == 1 else self.off_walls(placed.centre)
        feet = max(token.elevation or -math.inf, *(self.ground[cell] for cell in placed.cells))
        return *at, feet + (token.height or max(HEAD_CELLS, token.size))

    def off_walls(self, at, sense="sight"):
        walls = [wall for wall in self.walls if _sort(wall, sense) != "passes"] + self.banks * (sense == "sight")
        is_on_one = any(shapely.LineString(wall[:2]).distance(shapely.Point(at)) < 2e-4 for wall in walls)
        return at[0] + NUDGE[0] * is_on_one, at[1] + NUDGE[1] * is_on_one


class PlainBuilding:
    def __init__(self, boards, board_json, ground_blocks=True):
        """`boards` are those of all the floors."""
        self.grid, self.ground_blocks = PlainGrid(board_json), ground_blocks
        self.floors = {board.scene.floor: PlainFloor(board, self.grid) for board in boards}

    def storey(self, floor):
        levels = [one.level for one in self.floors.values()]
        ceiling = min((level for level in levels if level > floor.level), default=math.inf)
        return floor.level if floor.level > min(levels) else -math.inf, ceiling

    def held(self, floor, head):
        bottom, top = self.storey(floor)
        return *head[:2], min(max(floor.level + head[2], bottom + HEADROOM), top - HEADROOM)

    def is_open(self, here, eye, there, head, sense="sight", heeds_walls=True):
        """From an eye on one floor to a head on another. Their heights count from their own floors."""
        if here.level == there.level:
            return False
        start, end, (low, high) = self.held(here, eye), self.held(there, head), sorted((here.level, there.level))
        crossed = [one for one in self.floors.values() if one in (here, there) or low < one.level < high]
        for floor in crossed:
            if floor.level > low:
                point = shapely.Point(_at_height(start, end, floor.level))
                if not floor.air.contains(point) or floor.air.boundary.distance(point) < TOUCH:
                    return False
        return not (heeds_walls and any(self.is_walled(floor, start, end, sense) for floor in crossed))

    def is_walled(self, floor, start, end, sense):
        (bottom, top), (lowest, highest), limited = self.storey(floor), sorted((start[2], end[2])), set()
        for wall in floor.walls + floor.banks * (sense == "sight" and self.ground_blocks):
            low = max(lowest, bottom, -math.inf if wall.bottom is None else floor.level + wall.bottom)
            high = min(highest, top, math.inf if wall.top is None else floor.level + wall.top)
            segment = shapely.LineString(wall[:2])
            if low > high + TOUCH or (sort := _sort_from(start, wall, sense)) == "passes":
                continue
            piece = shapely.LineString([_at_height(start, end, low), _at_height(start, end, high)])
            if (piece if piece.length else shapely.Point(piece.coords[0])).distance(segment) < TOUCH:
                if sort == "blocks":
                    return True
                if abs(_turn(wall.a, wall.b, start) - _turn(wall.a, wall.b, end)) > TOUCH:  # not along it
                    limited.add(shapely.set_precision(shapely.shortest_line(piece, segment).centroid, 1e-5).wkt)
        return len(limited) > 1

    def light_from_other_floors(self, floor, cell):
        """'.', 'd' or 'darkness' for each lamp that reaches it."""
        head, centre = floor.head_on(cell, "light"), self.grid.centre(cell)
        for other in self.floors.values():
            for light, at in self.lamps_on(other):
                if light in floor.scene.lights or not self.is_open(other, at, floor, head, "light", light.shadows):
                    continue
                distance = math.dist(self.held(other, at), (*centre, self.held(floor, head)[2]))
                bearing = math.degrees(math.atan2(centre[0] - at[0], at[1] - centre[1]))
                is_aside = light.angle < 360 and abs((bearing - light.facing + 180) % 360 - 180) > light.angle / 2
                if distance <= max(light.bright, light.dim) and not is_aside:
                    yield "darkness" if light.darkens else "." if distance <= light.bright else "d"

    def lamps_on(self, floor):
        """Each with its place and height. Its tokens stand in the middle of their cells."""
        for light in floor.scene.lights:
            nearest = min(self.grid.cells, key=lambda cell: math.dist(self.grid.centre(cell), light.at))
            yield light, (*light.at, floor.ground[nearest] + HEAD_CELLS)
        for placed in floor.board.tokens:
            if placed.token.light:
                yield placed.token.light, floor.head_of(placed)


def _round(shape, top):
    """Plain walls along a shape's outline."""
    rings = shapely.get_rings(shapely.get_parts(shape))
    return [Wall(a, b, top=top) for ring in rings for a, b in pairwise(ring.coords)]


def _at_height(start, end, height):
    share = (height - start[2]) / (end[2] - start[2])
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def _turn(a, b, point):
    return (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0])


def _sort(wall, sense):
    return (sense == "light" and wall.light) or wall.sight or ("passes" if wall.kind == "window" else "blocks")


def _sort_from(eye, wall, sense):
    """'passes', 'blocks' or 'limited'."""
    sort, away = _sort(wall, sense), shapely.LineString(wall[:2]).distance(shapely.Point(eye[:2]))
    turn = _turn(wall.a, wall.b, eye)
    if (wall.one_way and not (turn > 0 if wall.one_way == "right" else turn < 0)) or (sense == "light" and away < 1e-6):
        return "passes"
    if sort in ("proximity", "reverse-proximity"):
        return "passes" if (away < wall.threshold) == (sort == "proximity") else "blocks"
    return sort
