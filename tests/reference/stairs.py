"""Walking through a building the plain way, from a board's JSON. It is for one-cell tokens on level ground."""

import heapq
import math

import shapely

from tests.reference.grid import DIRECTIONS
from tests.reference.movement import step_price
from tests.reference.steps import PlainSteps


def _with_footing(floor):
    """One can stand on a landing in open air. It is for squares."""
    scene, plain, areas = floor["scene"], PlainSteps(floor), []
    air = shapely.Polygon()
    for area in scene["areas"]:
        shape = shapely.Polygon(area["points"])
        air = air | shape if area.get("air") else air - shape if area["kind"] == "open" else air
    for landing in scene.get("landings", ()):
        for point in (point for cell, point in plain.points.items() if plain.terrain[cell] == "#"):
            if shapely.Polygon(landing["points"]).contains(shapely.Point(point)):
                parts = shapely.get_parts(shapely.Point(point).buffer(0.998, cap_style="square") & air.buffer(1e-6))
                areas += [{"kind": "open", "points": list(one.exterior.coords)} for one in parts if one.area]
    return floor | {"scene": scene | {"areas": scene["areas"] + areas}}


class PlainBuilding:
    """A place is a floor's name and a cell. Doors stay as they are."""

    def __init__(self, board):
        self.game, self.floors = board["rules"]["name"], {one["floor"]: one for one in (board, *board["floors"])}
        self.steps = {name: PlainSteps(_with_footing(floor)) for name, floor in self.floors.items()}
        self.tokens = {
            token["name"]: token | {"place": (name, tuple(token["cell"]))}
            for name, floor in self.floors.items()
            for token in floor["tokens"]
        }
        self.stairs = {}
        ends = {
            one["id"]: (name, one) for name, floor in self.floors.items() for one in floor["scene"].get("landings", ())
        }
        for name, landing in ends.values():
            for other_name, other in (ends[one] for one in landing.get("leads_to", ()) if not landing.get("secret")):
                heights = [self.floors[one]["scene"].get("floor_elevation", 0) for one in (name, other_name)]
                cells = 1 if landing.get("kind") == "teleport" else max(int(abs(heights[0] - heights[1]) + 0.5), 1)
                for here, there in self._pairs(self._shares(name, landing), self._shares(other_name, other)):
                    self.stairs.setdefault((name, here), []).append(((other_name, there), cells))

    def costs(self, mover):
        """Of every place where this token could end a move of any length, its own included."""
        others = [one for one in self.tokens.values() if one is not mover]

        def on(place):
            return [one for one in others if one["place"] == place]

        def is_full(place):
            return len(on(place)) >= (2 if self.game == "13th-age" else 1)

        def bars(place):
            enemies = [one for one in on(place) if {one["side"], mover["side"]} == {"friendly", "hostile"}]
            return place != mover["place"] and (is_full(place) if self.game in ("genesys", "13th-age") else enemies)

        best, queue = {}, [(0, mover["place"], 0)]
        while queue:
            cost, place, diagonals = heapq.heappop(queue)
            if (place, diagonals) in best:
                continue
            best[place, diagonals] = cost
            (floor, cell), plain = place, self.steps[place[0]]
            for offset in (one for one in DIRECTIONS if (cell, one) in plain.open):
                if not bars(after := (floor, plain.grid.neighbour(cell, offset))):
                    entering = "~" if self.game == "dnd5e" and on(after) else plain.terrain[after[1]]
                    is_diagonal = plain.grid.is_diagonal(offset)
                    price, counts = step_price(self.game, is_diagonal, diagonals, plain.terrain[cell], entering)
                    heapq.heappush(queue, (cost + price, after, (diagonals + counts) % 2))
            for after, cells in self.stairs.get(place, ()):
                if not bars(after):
                    heapq.heappush(
                        queue, (cost + cells * step_price(self.game, False, 0, ".", ".")[0], after, diagonals)
                    )
        costs = {}
        for (place, _), cost in best.items():
            if place == mover["place"] or not is_full(place):
                costs[place] = min(cost, costs.get(place, math.inf))
        return costs

    def is_beside(self, place, other):
        plain, (floor, cell) = self.steps[place[0]], other["place"]
        steps = (plain.grid.neighbour(place[1], one) for one in DIRECTIONS if (place[1], one) in plain.open)
        return place[0] == floor and cell in (place[1], *steps)

    def _shares(self, name, landing):
        """Each cell that a walker takes it from, with its place in the landing."""
        plain, shape = self.steps[name], shapely.Polygon(landing["points"])
        cells = [cell for cell, point in plain.points.items() if shape.contains(shapely.Point(point))]
        cells = cells or [min(plain.points, key=lambda cell: math.dist(plain.points[cell], shape.centroid.coords[0]))]
        left, top, right, bottom = shape.bounds
        centres = {cell: plain.grid.centre(cell) for cell in cells if plain.terrain[cell] != "#"}
        return {cell: ((x - left) / (right - left), (y - top) / (bottom - top)) for cell, (x, y) in centres.items()}

    @staticmethod
    def _pairs(starts, ends):
        for start, at in starts.items():
            for end, to in ends.items():
                nearest = max(
                    min(math.dist(at, one) for one in ends.values()), min(math.dist(to, one) for one in starts.values())
                )
                if math.dist(at, to) <= nearest + 1e-6:
                    yield start, end
