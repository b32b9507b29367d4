"""The cells of a board's JSON, squares or hexes, worked out one at a time from their centres."""

import math
from functools import cache
from itertools import product

import shapely

DIRECTIONS = [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)]


class PlainGrid:
    def __init__(self, board):
        self.json, self.shape = board["grid"], board["grid"].get("shape")
        self.cells = [(column, row) for row in range(self.json["rows"]) for column in range(self.json["columns"])]
        self.rim = board["scene"]["extent"] if self.shape else (0, 0, self.json["columns"], self.json["rows"])
        self.neighbour, self.polygon = cache(self.neighbour), cache(self.polygon)

    def centre(self, cell):
        if not self.shape:
            return cell[0] + 0.5, cell[1] + 0.5
        (column, row), (x, y), parity = cell, self.json["origin"], self.json["shifted"] == "odd"
        if self.shape == "hex-rows":
            return x + column + (row % 2 == parity) / 2, y + row * math.sqrt(3) / 2
        return x + column * math.sqrt(3) / 2, y + row + (column % 2 == parity) / 2

    def is_on_map(self, cell):
        return all(self.rim[axis] <= self.centre(cell)[axis] + 1e-7 < self.rim[axis + 2] for axis in (0, 1))

    def corners(self, cell):
        x, y = self.centre(cell)
        if not self.shape:
            return [(x + across / 2, y + down / 2) for across, down in DIRECTIONS[1::2]]
        angles = (math.radians(30 * (self.shape == "hex-rows") + 60 * corner) for corner in range(6))
        return [(x + math.cos(angle) / math.sqrt(3), y + math.sin(angle) / math.sqrt(3)) for angle in angles]

    def polygon(self, cell):
        return shapely.Polygon([(round(x, 9), round(y, 9)) for x, y in self.corners(cell)])

    def neighbour(self, cell, direction):
        """The cell that lies that way, on the board or off it. Hexes have none in two of the directions."""
        if not self.shape:
            return cell[0] + direction[0], cell[1] + direction[1]
        here = self.centre(cell)
        for other in product(range(cell[0] - 1, cell[0] + 2), range(cell[1] - 1, cell[1] + 2)):
            offset = [round(there - own, 6) for there, own in zip(self.centre(other), here, strict=True)]
            if abs(math.hypot(*offset) - 1) < 1e-3 and tuple((one > 0) - (one < 0) for one in offset) == direction:
                return other
        return None

    def is_diagonal(self, direction):
        return not self.shape and all(direction)

    def steps_from(self, cells):
        """On hexes, how many each cell is from the nearest of these."""
        steps, frontier = dict.fromkeys(cells, 0), list(cells)
        for cell in frontier:
            for other in filter(None, (self.neighbour(cell, way) for way in DIRECTIONS)):
                if other not in steps and -2 < other[0] <= self.json["columns"] and -2 < other[1] <= self.json["rows"]:
                    steps[other] = steps[cell] + 1
                    frontier.append(other)
        return steps


def cells_of(token):
    """Its own `cell` is the first."""
    (left, top), size = token["cell"], token["size"]
    block = [(column, row) for row in range(top, top + size) for column in range(left, left + size)]
    return tuple(map(tuple, token.get("cells", block)))
