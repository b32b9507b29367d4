"""Terrain and steps worked out the plain way, a cell and a line at a time, from the scene in a board's JSON."""

import shapely

from tests.reference.grid import DIRECTIONS, PlainGrid

CORNERS = {"genesys": "soft", "13th-age": "soft", "fabula": "none", "dnd5e": "hard", "pf1e": "walls", "pf2e": "hard"}
MARKS = {"difficult": "~", "greater-difficult": "^", "impassable": "#", "obstacle": "#"}
NUDGE = (4.1e-5, 3.7e-7)


class PlainSteps:
    """It takes from the engine only what repair chose: the bridges and the standing points. No wall is one-way."""

    def __init__(self, board):
        self.corners = CORNERS[board["rules"]["name"]]
        self.solid = set()
        self.grid = grid = PlainGrid(board)
        cells = list(filter(grid.is_on_map, grid.cells))
        self.points = {cell: (grid.centre(cell)[0] + NUDGE[0], grid.centre(cell)[1] + NUDGE[1]) for cell in cells}
        self.terrain, self.elevation, solids = dict.fromkeys(cells, "."), dict.fromkeys(cells, 0), []
        for area in board["scene"]["areas"]:
            kind, shape = area["kind"], shapely.Polygon(area["points"])
            for cell in (cell for cell in cells if shape.contains(shapely.Point(self.points[cell]))):
                self.terrain[cell] = "." if kind == "open" else max(self.terrain[cell], MARKS[kind], key=".~^#".index)
                self.solid = (
                    self.solid - {cell} if kind == "open" else self.solid | {cell} if kind == "obstacle" else self.solid
                )
                self.elevation[cell] = area.get("elevation", 0 if kind == "open" else self.elevation[cell])
            if kind == "open":
                solids = [(one, solid - shape) for one, solid in solids]
            elif MARKS[kind] == "#":
                solids.append((kind, shape))
        self.points |= {tuple(entry["cell"]): entry["at"] for entry in board["standing"]}
        walls = [one for one in board["scene"]["walls"] + board["bridges"] if one["kind"] != "curtain"]
        lines = [shapely.LineString([wall["a"], wall["b"]]) for wall in walls if not wall.get("open")]
        outlines = [(kind, solid.boundary) for kind, solid in solids if not solid.is_empty]
        self.walls = shapely.GeometryCollection([*lines, *(outline for _, outline in outlines)])
        hard = [outline for kind, outline in outlines if kind == "obstacle" or self.corners == "hard"]
        self.hard_walls = shapely.GeometryCollection([*lines, *hard])
        self.ends, self.all_ends = (
            shapely.MultiPoint(shapely.get_coordinates(one)) for one in (self.hard_walls, self.walls)
        )
        self.open = {(cell, offset) for cell in cells for offset in DIRECTIONS if self._is_open(cell, offset)}

    def _is_open(self, cell, offset):
        there = self.grid.neighbour(cell, offset)
        if there not in self.points or not self.grid.is_diagonal(offset):
            return self._is_clear(cell, there)
        flanks = (there[0], cell[1]), (cell[0], there[1])
        passable = [self.terrain.get(flank, "#") != "#" for flank in flanks]
        line = self._line(cell, there)
        goes_round = any(self._is_clear(cell, flank) and self._is_clear(flank, there) for flank in flanks)
        is_soft = goes_round or (
            any(passable) and self._is_clear(cell, there) and not line.dwithin(self.all_ends, 1e-4)
        )
        if self.corners in ("soft", "none") or not is_soft:
            return is_soft and self.corners == "soft"
        has_room = all(passable) if self.corners == "hard" else self.solid.isdisjoint(flanks)
        return has_room and not line.intersects(self.hard_walls) and not line.dwithin(self.ends, 0.001)

    def _is_clear(self, here, there):
        is_passable = all(self.terrain.get(cell, "#") != "#" for cell in (here, there))
        return is_passable and not self._line(here, there).intersects(self.walls)

    def _line(self, here, there):
        return shapely.LineString([self.points[here], self.points[there]])
