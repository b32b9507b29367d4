"""Sight written the plain way, with one Shapely query for each line. The engine must agree with it."""

import math
from functools import cache
from itertools import product
from typing import NamedTuple

import shapely

SHIFT = 1 / 1024
SHIFTS = [(x * SHIFT, y * SHIFT) for y in (-1, 1) for x in (-1, 1)]
CORNERS = [(0, 0), (1, 0), (0, 1), (1, 1)]


class Body(NamedTuple):
    """A creature, or a column of ground."""

    box: tuple
    feet: float
    head: float


class PlainSight:
    """`walls` are model walls that stop sight, `creatures` the bodies that block, and `ground` each cell's height."""

    def __init__(self, columns, rows, walls, creatures, ground, grazing="passes", line_count="directions"):
        self.walls, self.creatures = list(walls), list(creatures)
        self.columns = [Body((x, y, x + 1, y + 1), -math.inf, height) for (x, y), height in ground.items()]
        self.floor = shapely.STRtree([shapely.box(*column.box) for column in self.columns])
        levels = [[shapely.box(*one.box) for one in self.columns if one.head == level] for level in {*ground.values()}]
        brinks = shapely.get_parts([shapely.union_all(boxes).boundary for boxes in levels])
        self.grazing, self.line_count = grazing, line_count
        lines = [shapely.LineString(wall[:2]) for wall in self.walls]
        self.tree = shapely.STRtree(lines)
        rim = shapely.box(0, 0, columns, rows).exterior
        self.fences = shapely.STRtree([line.buffer(1e-7, cap_style="square") for line in (*lines, *brinks, rim)])
        self.copy = cache(self.copy)

    def copy(self, cell, spot, shift):
        centre = cell[0] + 0.5, cell[1] + 0.5
        end = cell[0] + spot[0] + shift[0], cell[1] + spot[1] + shift[1]
        line = shapely.LineString([centre, end])
        met = self.fences.geometries[self.fences.query(line, predicate="intersects")]
        if not len(met):
            return end
        first = min(shapely.Point(centre).distance(line.intersection(fence)) for fence in met)
        return line.interpolate(max(first - SHIFT, 0)).coords[0]

    def is_clear(self, start, end, bodies, margin=0, lower_than=math.inf):
        """Each end is (x, y, height). Only walls and ground that are `lower_than` some height may count."""
        line = shapely.LineString([start[:2], end[:2]]) if start[:2] != end[:2] else shapely.Point(start[:2])

        def meets(shape, bottom, top):
            """Where the line touches the shape or, if it only comes near, where it is nearest."""
            met = line.intersection(shape) or shapely.shortest_line(line, shape).interpolate(0)
            shares = (
                [math.dist(start[:2], at) / line.length for at in shapely.get_coordinates(met)] if line.length else [0]
            )
            heights = [start[2] + (end[2] - start[2]) * share for share in shares]
            return min(heights) <= top + 1e-7 and max(heights) >= bottom - 1e-7

        limited_at = set()
        near = self.tree.query(line, "dwithin", margin) if margin else self.tree.query(line, "intersects")
        for index in near:
            wall, geometry = self.walls[index], self.tree.geometries[index]
            (ax, ay), (bx, by) = wall[:2]
            side = (bx - ax) * (start[1] - ay) - (by - ay) * (start[0] - ax)
            bottom, top = -math.inf if wall.bottom is None else wall.bottom, math.inf if wall.top is None else wall.top
            if wall.one_way and not (side < 0 if wall.one_way == "left" else side > 0):
                continue
            if top > lower_than or not meets(geometry, bottom, top):
                continue
            if wall.sight != "limited":
                return False
            if (crossing := line.intersection(geometry)).geom_type == "Point" and not crossing.is_empty:
                limited_at.add((round(crossing.x, 8), round(crossing.y, 8)))
        ground = [self.columns[index] for index in self.floor.query(line, "dwithin", margin + 1e-12)]
        solids = [*bodies, *(column for column in ground if column.head <= lower_than)]
        boxes = ((shapely.box(*body.box), body) for body in solids)
        return len(limited_at) < 2 and not any(line.dwithin(box, margin) and meets(box, *one[1:]) for box, one in boxes)

    def line_is_clear(self, viewer, spot, target, target_spot, bodies, **more):
        """Each of the two is (column, row, height)."""
        copies = [
            self.is_clear(
                (*self.copy(viewer[:2], spot, shift), viewer[2]),
                (*self.copy(target[:2], target_spot, shift), target[2]),
                bodies,
                **more,
            )
            for shift in SHIFTS
        ]
        return any(copies) if self.grazing == "passes" else all(copies)

    def lines(self, viewer, target, past_creatures=False):
        """The highest count from one corner of the viewer to the corners of one cell of the target."""
        bodies = [
            one for one in self.creatures if not _overlap(one.box, viewer.box) and not _overlap(one.box, target.box)
        ]
        pairs = product(cells_in(viewer.box), cells_in(target.box))
        return max(
            self._between((*a, viewer.head), (*b, target.head), [] if past_creatures else bodies) for a, b in pairs
        )

    def has_low_cover(self, viewer, target):
        """Whether what is lower than one of their heads cuts each centre line to a quarter of the target's height."""
        knee, lower_than = target.feet + (target.head - target.feet) / 4, max(viewer.head, target.head) - 1e-6
        return not any(
            self.line_is_clear((*a, viewer.head), (0.5, 0.5), (*b, knee), (0.5, 0.5), [], lower_than=lower_than)
            for a, b in product(cells_in(viewer.box), cells_in(target.box))
        )

    def _between(self, viewer, target, bodies):
        best = max(self._from_corner(viewer, corner, target, bodies) for corner in CORNERS)
        centres = [(column + 0.5, row + 0.5, height) for column, row, height in (viewer, target)]
        return best or int(self.is_clear(*centres, bodies, margin=0.001))

    def _from_corner(self, viewer, corner, target, bodies):
        directions = []
        for other in CORNERS:
            x, y = target[0] + other[0] - viewer[0] - corner[0], target[1] + other[1] - viewer[1] - corner[1]
            if x or y:
                if self.line_is_clear(viewer, corner, target, other, bodies):
                    directions.append((x // math.gcd(x, y), y // math.gcd(x, y)))
            elif self.line_count == "each" and self.line_is_clear(viewer, (0.5, 0.5), target, (0.5, 0.5), bodies):
                directions.append((0, 0))
        return len(directions if self.line_count == "each" else set(directions))


def cells_in(box):
    return list(product(range(box[0], box[2]), range(box[1], box[3])))


def _overlap(first, second):
    return first[0] < second[2] and second[0] < first[2] and first[1] < second[3] and second[1] < first[3]
