"""Draws a random map, inked or painted, and says where its walls are."""

import math
from collections import defaultdict
from itertools import pairwise
from random import Random
from string import ascii_uppercase

import cv2
import numpy as np
import shapely
from shapely import Geometry, LineString, MultiLineString, MultiPoint, Point, Polygon, affinity, union_all

from training import furniture
from training.canvas import Canvas, Colour, Paint, Texture, clouds, colour, shaded, texture
from training.examples import STORED_CELL_PX, Example
from training.layouts import SIDE, WHOLE, blob, lines, random_layout, winding

_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)


def drawn_example(rnd: Random, patches: list[np.ndarray]) -> Example:
    """`patches` of real floors serve as textures beside the drawn ones."""
    painter = _Painter(rnd, patches)
    for step in (painter.ground, painter.floors, painter.contents, painter.rock, painter.walls, painter.finish):
        step()
    picture = cv2.resize(painter.canvas.pixels, (SIDE * STORED_CELL_PX,) * 2, interpolation=cv2.INTER_AREA)
    segments = {
        kind: [ends for shape in shapes for line in lines(shape) for ends in pairwise(line.coords)]
        for kind, shapes in painter.truth.items()
    }
    return Example(picture, {kind: np.array(found) for kind, found in segments.items()})


class _Painter:
    """One map, in one hand: black on white, flat tints under ink, or textures with shadow and light."""

    def __init__(self, rnd: Random, patches: list[np.ndarray]) -> None:
        self.rnd, self.patches, self.canvas = rnd, patches, Canvas()
        self.style = rnd.choices(("ink", "tints", "paint"), (18, 20, 62))[0]
        self.is_painted = self.style == "paint"
        self.layout = random_layout(rnd, not self.is_painted)
        self.truth: dict[str, list[Geometry]] = defaultdict(list)
        self.paper = _WHITE if self.chance(0.6) else colour(rnd, "paper", 0.8, 1)
        self.ink = _BLACK if self.chance(0.6) else colour(rnd, "any", 0.05, 0.45 if self.style == "ink" else 0.2)
        thinnest = min((thickness for _, thickness in self.layout.walls), default=1)
        self.pen = min(rnd.uniform(0.02, 0.065), thinnest / 2.4)
        self.pen *= 1.5 if self.is_painted and thinnest > 0.2 and self.chance(0.3) else 1
        self.shadow = rnd.choice((0, 0.3, 0.6, 0.9)) if self.is_painted or self.chance(0.15) else 0
        self.shadow_offset = np.multiply([rnd.gauss(0, 1), rnd.gauss(0, 1)], rnd.choice((0, 0, 0.15, 0.15, 0.4)))
        self.inside = union_all(self.layout.rooms)

    def chance(self, share: float) -> bool:
        return self.rnd.random() < share

    def spot(self, within: Geometry = WHOLE) -> tuple[float, float]:
        left, top, right, bottom = within.bounds
        return self.rnd.uniform(left, right), self.rnd.uniform(top, bottom)

    def surface(self, families: str, patterns: str, low: float = 0.2, high: float = 0.8) -> Paint:
        """One of these colours in one of these patterns, as far as the style has either."""
        rnd = self.rnd
        family, pattern = rnd.choice(families.split()), rnd.choice(patterns.split())
        if self.is_painted:
            return texture(rnd, pattern, colour(rnd, family, low, high), rnd.uniform(0.3, 1.4))
        base = self.paper if self.style == "ink" else tuple(np.add(colour(rnd, family, 0.55, 1), self.paper) / 2)
        if self.style == "tints" and self.chance(0.3):
            base = colour(rnd, family, 0.45, 0.95)
        return (
            texture(rnd, pattern, base, rnd.uniform(0.3, 1))
            if self.chance(0.12 if self.style == "ink" else 0.5)
            else base
        )

    def floor(self, families: str, patterns: str) -> Paint:
        if self.is_painted and self.patches and self.chance(0.35):
            return Texture(
                self.rnd.choice(self.patches), self.rnd.uniform(1.1, 1.6), self.rnd.choice((0, 90)), cv2.BORDER_REFLECT
            )
        return self.surface(families, patterns)

    def cast_shadow(self, shape: Geometry, blur: float) -> None:
        if self.shadow:
            self.canvas.fill(
                affinity.translate(shape.buffer(blur / 2, 2), *self.shadow_offset), _BLACK, self.shadow, blur
            )

    def ground(self) -> None:
        rnd, canvas = self.rnd, self.canvas
        if self.layout.rooms and self.chance(0.25 if self.is_painted else 0.5):
            canvas.fill(
                WHOLE, rnd.choice((_BLACK, _WHITE, colour(rnd, "stone", 0, 0.4))) if self.is_painted else self.paper
            )
            return
        canvas.fill(WHOLE, self.floor("leaf leaf wood stone paper water", "mottle mottle mottle cobbles leaves"))
        for _ in range(rnd.randint(0, 4)):
            self.patch(WHOLE)
        self.scatter(rnd.choice((0, 4, 10, 25)))

    def scatter(self, count: int) -> None:
        kinds = (furniture.tree, "leaf"), (furniture.rocks, "stone"), (furniture.branches, "wood")
        for make, family in self.rnd.choices(kinds, (8, 4, self.rnd.choice((0.5, 0.5, 6))), k=count):
            at = self.spot()
            self.put([affinity.translate(part, *at) for part in make(self.rnd)], family)

    def patch(self, within: Geometry) -> None:
        """A road, a stream, a pool, or other ground."""
        rnd = self.rnd
        if self.chance(0.5):
            shape = blob(rnd, *self.spot(within), rnd.uniform(0.8, 4), 0.5)
        else:
            ends = (-2, rnd.uniform(0, SIDE)), (SIDE + 2, rnd.uniform(0, SIDE))
            shape = (winding(rnd, *ends) if self.chance(0.7) else LineString(ends)).buffer(rnd.uniform(0.3, 1.8), 2)
        shape, blur = shape & within, rnd.choice((0, 0.1, 0.5)) * self.is_painted
        self.canvas.fill(
            shape, self.surface("water water wood stone leaf", "mottle mottle cobbles"), rnd.uniform(0.6, 1), blur
        )
        if not blur and self.chance(0.6):
            self.canvas.stroke(shape, self.ink, self.pen, rnd.uniform(0.4, 1))

    def floors(self) -> None:
        rnd, is_cave = self.rnd, not self.layout.cave_walls.is_empty
        patterns = (
            "mottle mottle mottle cobbles crags"
            if is_cave
            else "planks planks planks tiles tiles bricks cobbles mottle checks"
        )
        paints = [self.floor("wood wood stone stone stone paper any", patterns) for _ in range(rnd.choice((1, 2, 5)))]
        for room in self.layout.rooms:
            self.canvas.fill(room, rnd.choice(paints))
        for _ in range(rnd.randint(0, 3) if is_cave else self.chance(0.15) and bool(self.inside)):
            self.patch(self.inside)
        if self.chance(0.25 if self.is_painted else 0.7):
            self.grid(WHOLE if self.chance(0.5) else self.inside)

    def grid(self, within: Geometry) -> None:
        rnd = self.rnd
        across = np.array([[(0, at), (SIDE, at)] for at in np.arange(0, SIDE, rnd.choices((1, 0.5, 2), (10, 1, 1))[0])])
        grid = MultiLineString([*across, *across[..., ::-1]]) & within
        ink = self.ink if self.chance(0.7) else colour(rnd, "water", 0.5, 0.9)
        self.canvas.stroke(grid, ink, self.pen * rnd.uniform(0.6, 1.1), rnd.uniform(0.2, 0.9))

    def contents(self) -> None:
        rnd, is_cave = self.rnd, not self.layout.cave_walls.is_empty
        density, has_machines = rnd.choice((0.08, 0.25, 0.5, 0.8)), self.chance(0.15 if self.is_painted else 0.45)
        for room in self.layout.rooms:
            free = room.buffer(-0.1)
            for _ in range(min(round(room.area * density * rnd.uniform(0.5, 2)), 40)):
                is_rock = self.chance(0.7 if is_cave else 0.04)
                thing = self.placed(
                    furniture.rocks(rnd) if is_rock else furniture.random_thing(rnd, has_machines), room
                )
                if free.contains(thing[0]):
                    self.put(thing, "stone" if is_rock else rnd.choice(("wood", "wood", "stone", "any")))
                    free -= thing[0].envelope if self.chance(0.8) else Polygon()

    def placed(self, thing: list[Geometry], room: Polygon) -> list[Geometry]:
        """Square to the room, and often against a wall."""
        a, b = shapely.get_coordinates(room.oriented_envelope)[:2]
        angle = math.atan2(*(b - a)[::-1]) + self.rnd.randrange(4) * math.pi / 2 + self.chance(0.1) * self.rnd.random()
        cos, sin = math.cos(angle), math.sin(angle)
        turned = shapely.transform(thing, lambda xy: xy @ [[cos, sin], [-sin, cos]])
        low, high = (np.reshape(room.bounds, (2, 2)) - np.reshape(turned[0].bounds, (2, 2))) + [[0.13], [-0.13]]
        at = low + (high - low) * [self.rnd.choice((0, 1, self.rnd.random(), self.rnd.random())) for _ in "xy"]
        return list(shapely.transform(turned, lambda xy: xy + at))

    def put(self, thing: list[Geometry], family: str) -> None:
        rnd = self.rnd
        if self.chance(0.6):
            self.cast_shadow(thing[0], 0.08)
        base, outline = colour(rnd, family, 0.2, 0.85), rnd.choice((0.3, 1, 1)) if self.is_painted else 1
        if not self.is_painted and (self.style == "ink" or self.chance(0.4)):
            base = shaded(self.paper, 1 if self.chance(0.85) else rnd.uniform(0.4, 0.9))
        pen = self.pen * (1 if self.chance(0.8) else 1.5)
        for part in thing:
            paint: Paint = shaded(base, rnd.uniform(0.75, 1.25)) if self.style != "ink" else base
            if self.is_painted and part.area > 0.3:
                paint = texture(
                    rnd, rnd.choice(("mottle", {"leaf": "leaves", "stone": "crags"}.get(family, "planks"))), paint
                )
            elif self.is_painted and self.chance(0.3):
                paint = colour(rnd, "any", 0.3, 1)
            elif 0 < part.area < 0.2 and self.chance(0.15):
                paint = self.ink
            self.canvas.fill(part, paint)
            self.canvas.stroke(part, self.ink, pen, outline)

    def rock(self) -> None:
        rnd, canvas, rock, face = self.rnd, self.canvas, self.layout.rock, self.layout.cave_walls
        if rock.is_empty:
            return
        self.cast_shadow(rock, rnd.uniform(0.1, 0.5))
        if self.is_painted:
            dark = texture(rnd, "mottle", colour(rnd, "stone", 0, rnd.choice((0.03, 0.15, 0.35))), rnd.random())
            canvas.fill(
                rock,
                dark
                if self.chance(0.55)
                else self.surface("stone wood leaf paper", "mottle mottle cobbles bricks", 0.1, 0.9),
            )
        elif self.chance(0.5):
            canvas.fill(
                rock, rnd.choice((self.ink, shaded(self.paper, rnd.uniform(0.3, 0.9)), colour(rnd, "any", 0.4, 0.9)))
            )
        else:
            canvas.fill(rock, self.paper)
            marks = texture(rnd, rnd.choice(("strokes", "strokes", "dots", "hatching", "cobbles")), self.paper)
            canvas.fill(rock & self.inside.buffer(rnd.choice((0.5, 0.7, 1, 3)), 2), marks)
        if face.is_empty:
            return
        depth, stone = rnd.uniform(0.15, 1), colour(rnd, rnd.choice(("stone", "stone", "wood")), 0.1, 0.75)
        look = rnd.choice(
            ("line", "band", "band", "boulders", "ledges") if self.is_painted else ("line", "line", "ledges")
        )
        if look == "band":
            band = face.buffer(depth, 2) & rock
            canvas.fill(
                band,
                texture(rnd, rnd.choice(("mottle", "cobbles", "strokes", "crags")), stone),
                blur=rnd.choice((0, 0, 0.12)),
            )
            canvas.stroke(band, self.ink, self.pen, rnd.random())
        elif look == "boulders":
            self.stones(face, depth + 0.1, stone, "boulders")
        elif look == "ledges":
            for outset in (0.15, 0.3, 0.5)[: rnd.randint(1, 3)]:
                canvas.stroke(self.inside.buffer(outset, 2).simplify(0.15), self.ink, self.pen, rnd.uniform(0.5, 1))
        if look != "boulders":
            canvas.stroke(face, self.ink, rnd.uniform(0.05, 0.16), rnd.choice((0, 0.5, 1)) if self.is_painted else 1)
        outset = {"band": depth / 2, "ledges": 0.2}.get(look, 0.16 if self.is_painted else 0.06)
        self.truth["wall"].append(self.inside.buffer(outset, 2).boundary.simplify(0.1) & face.buffer(outset + 0.2, 2))

    def stones(self, middle: Geometry, thickness: float, base: Colour, shape: str) -> None:
        """A row of blocks, logs or boulders, in three tones."""
        rnd, stones = self.rnd, []
        length = rnd.uniform(0.3, 1) if shape == "blocks" else max(thickness * 0.85, 0.2)
        for line in lines(middle):
            points = shapely.line_interpolate_point(
                line, np.linspace(0, line.length, max(round(line.length / length), 1) + 1)
            )
            for a, b in pairwise(points):
                radius = thickness / 2 * rnd.uniform(0.85, 1.15)
                if shape == "blocks":
                    stones.append(LineString([a, b]).buffer(radius, cap_style="flat").buffer(-0.01))
                else:
                    stones.append(
                        a.buffer(radius, 3)
                        if shape == "logs"
                        else blob(rnd, a.x, a.y, radius * 1.2, 0.5).simplify(0.04)
                    )
        for tone in range(3):
            some = union_all([stone for number, stone in enumerate(stones) if number % 3 == tone])
            self.canvas.fill(some, texture(rnd, "mottle", shaded(base, rnd.uniform(0.85, 1.15))))
            self.canvas.stroke(some, self.ink, self.pen, 0.8)

    def walls(self) -> None:
        rnd, layout = self.rnd, self.layout
        holes = union_all([line.buffer(0.05, cap_style="flat") for _, line, _ in layout.openings])
        middles = [(middle - holes, thickness) for middle, thickness in layout.walls]
        bodies = [
            middle.buffer(thickness / 2, cap_style="flat", join_style="mitre", mitre_limit=2)
            for middle, thickness in middles
        ]
        self.truth["wall"] += [middle for middle, _ in middles]
        self.cast_shadow(union_all(bodies), rnd.uniform(0.08, 0.35))
        if self.is_painted and self.chance(0.15):  # seen a little from the side
            sides = union_all([affinity.translate(body, 0, down) for body in bodies for down in (0.08, 0.16, 0.24)])
            self.canvas.fill(sides, self.surface("stone wood", "bricks planks mottle", 0.1, 0.5))
        door_look, window_look = rnd.choice(("leaf", "leaf", "leaf", "swing", "sliding", "block")), rnd.random()
        door_colour = colour(rnd, rnd.choice(("wood", "wood", "wood", "stone", "any")), 0.3, 0.85)
        for kind, line, thickness in layout.openings:
            self.truth[kind if kind != "gap" else "unsure" if line.length < 1.1 else "gap"].append(line)
            if kind == "door":
                self.door(line, thickness, door_look, self.paper if self.style == "ink" else door_colour)
            elif kind == "window":
                pane = line.buffer(thickness / 2 * (1 if window_look < 0.6 else 0.5), cap_style="flat")
                self.canvas.fill(
                    pane, colour(rnd, "water", 0.6, 1) if self.style != "ink" and window_look > 0.3 else self.paper
                )
                self.canvas.stroke(pane, self.ink, self.pen)
                self.canvas.stroke(line, self.ink, self.pen)
        same_seed = rnd.random() if self.chance(0.6) else None
        for (middle, thickness), body in sorted(zip(middles, bodies, strict=True), key=lambda wall: wall[0][1]):
            self.wall(middle, body, thickness, Random(same_seed or rnd.random()))
        if middles and self.chance(0.25):  # posts or buttresses
            middle, thickness = middles[0]
            gap = rnd.uniform(1, 4)
            posts = MultiPoint(
                [line.interpolate(at) for line in lines(middle) for at in np.arange(0, line.length, gap)]
            )
            posts = posts.buffer(thickness / 2 + rnd.uniform(0.04, 0.2), 3, cap_style=rnd.choice(("round", "square")))
            self.canvas.fill(posts, self.surface("wood stone", "mottle") if self.is_painted else self.ink)
            self.canvas.stroke(posts, self.ink, self.pen)

    def wall(self, middle: Geometry, body: Geometry, thickness: float, rnd: Random) -> None:
        canvas, base = (
            self.canvas,
            colour(rnd, rnd.choice(("stone", "stone", "stone", "wood", "wood", "paper")), 0.12, 0.9),
        )
        odds = (1, 2, 5, 5, 0.7, 0.7, 0) if self.is_painted else (9, 4, 1, 0.7, 0.2, 0.2, 1.2)
        look = rnd.choices(("solid", "flat", "texture", "blocks", "logs", "boulders", "marks"), odds)[0]
        if look == "solid" or (thickness < 0.13 and not self.is_painted):
            canvas.fill(body, shaded(base, 0.4) if rnd.random() < 0.2 else self.ink)
            return
        if self.style == "ink":
            base = shaded(self.paper, rnd.choice((1, 0.8, 0.6, 0.4)))
        canvas.fill(body, base)
        if look in ("blocks", "logs", "boulders") and thickness > 0.17:
            self.stones(middle, thickness, base, look)
            return
        if look != "flat":
            patterns = (
                ("hatching", "dots", "strokes")
                if look == "marks"
                else ("mottle", "mottle", "bricks", "cobbles", "planks")
            )
            canvas.fill(body, texture(rnd, rnd.choice(patterns), base)._replace(scale=rnd.uniform(0.5, 1)))
        if thickness > 0.25 and rnd.random() < 0.3:
            canvas.stroke(middle, shaded(base, rnd.choice((0.5, 1.4))), thickness * rnd.uniform(0.1, 0.5))
        canvas.stroke(
            body,
            self.ink,
            min(self.pen * rnd.uniform(1, 2), thickness / 3),
            rnd.uniform(0.5, 1) if self.is_painted else 1,
        )

    def door(self, line: LineString, thickness: float, look: str, paint: Colour) -> None:
        canvas, hinge = self.canvas, line.coords[0]
        if look == "swing":
            angles = np.linspace(0, self.rnd.choice((-90, -35, 35, 90)), 6)
            if not self.is_painted:
                canvas.stroke(
                    LineString([affinity.rotate(line, angle, hinge).coords[1] for angle in angles]),
                    self.ink,
                    self.pen,
                    0.7,
                )
            line = affinity.rotate(line, angles[-1], hinge)
        depth = {"block": thickness + 0.14, "swing": 0.08}.get(look, min(max(thickness * 0.55, 0.11), 0.25))
        leaf = (affinity.scale(line, 0.8, 0.8) if look == "block" else line).buffer(depth / 2, cap_style="flat")
        canvas.stroke(line, self.ink, self.pen)
        canvas.fill(leaf, paint)
        canvas.stroke(leaf, self.ink, self.pen)
        if look == "sliding":
            canvas.fill(line.boundary.buffer(max(thickness * 0.7, 0.11), 1, cap_style="square"), self.ink)
        if self.is_painted or look == "sliding":
            canvas.fill(line.interpolate(0.5, normalized=True).buffer(0.05, 2), self.ink)

    def finish(self) -> None:
        rnd, canvas = self.rnd, self.canvas
        self.scatter(self.is_painted and rnd.choice((0, 0, 0, 2)))
        if self.chance(0.08):  # a title or a key
            x, y = self.spot()
            panel = shapely.box(x, y, x + rnd.uniform(3, 6), y + rnd.uniform(1, 2))
            if panel.distance(self.inside) > 0.5:
                canvas.fill(panel, self.paper)
                canvas.stroke(panel, self.ink, self.pen * rnd.uniform(1, 3))
                canvas.write("".join(rnd.choices(ascii_uppercase, k=6)), Point(x + 0.2, y + 0.8), 0.5, self.ink, True)
        for _ in range(rnd.choice((0, 0, 0, 2) if self.is_painted else (0, 4, 12))):
            text = (
                "".join(rnd.choices(ascii_uppercase + "  ", k=rnd.randint(3, 12)))
                if self.chance(0.6)
                else str(rnd.randrange(40))
            )
            canvas.write(
                text,
                Point(self.spot()),
                rnd.choice((0.2, 0.3, 0.3, 0.5, 0.7)),
                rnd.choice((self.ink, self.ink, (190, 20, 20))),
                self.chance(0.4),
            )
        for _ in range(0 if self.is_painted else rnd.choice((0, 0, 3))):  # what is overhead, or painted on the floor
            outline = Point(self.spot()).buffer(rnd.uniform(1, 5), cap_style=rnd.choice(("round", "square"))).exterior
            dashes = shapely.line_interpolate_point(outline, np.arange(outline.length // 0.4 * 2) * 0.2)
            canvas.stroke(
                shapely.multilinestrings(shapely.get_coordinates(dashes).reshape(-1, 2, 2)), self.ink, self.pen
            )
        if self.is_painted and self.chance(0.7):
            light = np.exp(clouds(np.random.default_rng(rnd.getrandbits(32)), 40, 2) * rnd.uniform(0.05, 0.3))[
                ..., None
            ]
            light = light * np.array(colour(rnd, "paper", 0.45, 1)) / 210
            y, x = np.mgrid[:40, :40] * SIDE / 40
            for _ in range(rnd.choice((0, 3, 8))):
                across, down = self.spot()
                glow = np.exp(-((x - across) ** 2 + (y - down) ** 2) / rnd.uniform(1, 10))[..., None]
                light = light + glow * colour(rnd, rnd.choice(("wood", "wood", "any")), 0.4, 1) / 255
            canvas.light(light)
        self.truth.pop("gap", None)
