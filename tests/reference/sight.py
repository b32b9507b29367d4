"""Sight written the plain way, with one Shapely query for each line. The engine must agree with it."""

import math
from functools import cache
from itertools import product

import shapely

SHIFT = 1 / 1024
SHIFTS = [(x * SHIFT, y * SHIFT) for y in (-1, 1) for x in (-1, 1)]
CORNERS = [(0, 0), (1, 0), (0, 1), (1, 1)]


class PlainSight:
    """`walls` are model walls that stop sight; `creatures` are the boxes of those that block."""

    def __init__(self, columns, rows, walls, creatures=(), grazing="passes", line_count="directions"):
        self.walls, self.creatures = list(walls), list(creatures)
        self.grazing, self.line_count = grazing, line_count
        lines = [shapely.LineString(wall[:2]) for wall in self.walls]
        self.tree = shapely.STRtree(lines)
        rim = shapely.box(0, 0, columns, rows).exterior
        self.fences = shapely.STRtree([line.buffer(1e-7, cap_style="square") for line in (*lines, rim)])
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

    def is_clear(self, start, end, boxes, margin=0):
        line = shapely.LineString([start, end]) if start != end else shapely.Point(start)
        limited_at = set()
        near = self.tree.query(line, "dwithin", margin) if margin else self.tree.query(line, "intersects")
        for index in near:
            wall, geometry = self.walls[index], self.tree.geometries[index]
            (ax, ay), (bx, by) = wall[:2]
            side = (bx - ax) * (start[1] - ay) - (by - ay) * (start[0] - ax)
            if wall.one_way and not (side < 0 if wall.one_way == "left" else side > 0):
                continue
            if wall.sight != "limited":
                return False
            if (crossing := line.intersection(geometry)).geom_type == "Point" and not crossing.is_empty:
                limited_at.add((round(crossing.x, 8), round(crossing.y, 8)))
        return len(limited_at) < 2 and not any(line.dwithin(shapely.box(*box), margin) for box in boxes)

    def line_is_clear(self, viewer, spot, target, target_spot, boxes):
        copies = [
            self.is_clear(self.copy(viewer, spot, shift), self.copy(target, target_spot, shift), boxes)
            for shift in SHIFTS
        ]
        return any(copies) if self.grazing == "passes" else all(copies)

    def lines(self, viewer_box, target_box, past_creatures=False):
        """The highest count from one corner of the viewer to the corners of one cell of the target."""
        boxes = [box for box in self.creatures if not _overlap(box, viewer_box) and not _overlap(box, target_box)]
        boxes = [] if past_creatures else boxes
        return max(self._between(*cells, boxes) for cells in product(_cells(viewer_box), _cells(target_box)))

    def _between(self, viewer, target, boxes):
        best = max(self._from_corner(viewer, corner, target, boxes) for corner in CORNERS)
        centres = [(cell[0] + 0.5, cell[1] + 0.5) for cell in (viewer, target)]
        return best or int(self.is_clear(*centres, boxes, margin=0.001))

    def _from_corner(self, viewer, corner, target, boxes):
        directions = []
        for other in CORNERS:
            x, y = target[0] + other[0] - viewer[0] - corner[0], target[1] + other[1] - viewer[1] - corner[1]
            if x or y:
                if self.line_is_clear(viewer, corner, target, other, boxes):
                    directions.append((x // math.gcd(x, y), y // math.gcd(x, y)))
            elif self.line_count == "each" and self.line_is_clear(viewer, (0.5, 0.5), target, (0.5, 0.5), boxes):
                directions.append((0, 0))
        return len(directions if self.line_count == "each" else set(directions))


def _cells(box):
    return product(range(box[0], box[2]), range(box[1], box[3]))


def _overlap(first, second):
    return first[0] < second[2] and second[0] < first[2] and first[1] < second[3] and second[1] < first[3]
