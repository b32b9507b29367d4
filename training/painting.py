"""Draws a random map, inked or painted, and says where its walls are."""

import math
from itertools import pairwise
from random import Random
from string import ascii_uppercase

import cv2
import numpy as np
import shapely
from shapely import Geometry, LineString, MultiLineString, Point, Polygon, affinity

from training import furniture
from training.canvas import Paint, clouds, colour, shaded, texture
from training.examples import STORED_CELL_PX, Example
from training.hand import BLACK, WHITE, Hand
from training.layouts import SIDE, WHOLE, blob, lines, winding
from training.masonry import paint_rock, paint_walls


def drawn_example(rnd: Random, patches: list[np.ndarray]) -> Example:
    """`patches` of real floors serve as textures beside the drawn ones."""
    hand = Hand(rnd, patches)
    for step in (_ground, _floors, _contents, paint_rock, paint_walls, _overlays, _light):
        step(hand)
    picture = cv2.resize(hand.canvas.pixels, (SIDE * STORED_CELL_PX,) * 2, interpolation=cv2.INTER_AREA)
    segments = {
        kind: [ends for shape in shapes for line in lines(shape) for ends in pairwise(line.coords)]
        for kind, shapes in hand.truth.items()
    }
    return Example(picture, {kind: np.array(found) for kind, found in segments.items()})


def _ground(hand: Hand) -> None:
    rnd, canvas = hand.rnd, hand.canvas
    if hand.layout.rooms and hand.chance(0.25 if hand.is_painted else 0.5):
        void = rnd.choice((BLACK, WHITE, colour(rnd, "stone", 0, 0.4))) if hand.is_painted else hand.paper
        canvas.fill(WHOLE, void)
        return
    canvas.fill(WHOLE, hand.floor("leaf leaf wood stone paper water", "mottle mottle mottle cobbles leaves"))
    for _ in range(rnd.randint(0, 4)):
        _patch(hand, WHOLE)
    _scatter(hand, rnd.choice((0, 4, 10, 25)))


def _scatter(hand: Hand, count: int) -> None:
    kinds = (furniture.tree, "leaf"), (furniture.rocks, "stone"), (furniture.branches, "wood")
    for make, family in hand.rnd.choices(kinds, (8, 4, hand.rnd.choice((0.5, 0.5, 6))), k=count):
        at = hand.spot()
        _put(hand, [affinity.translate(part, *at) for part in make(hand.rnd)], family)


def _patch(hand: Hand, within: Geometry) -> None:
    """A road, a stream, a pool, or other ground."""
    rnd = hand.rnd
    if hand.chance(0.5):
        shape = blob(rnd, *hand.spot(within), rnd.uniform(0.8, 4), 0.5)
    else:
        ends = (-2, rnd.uniform(0, SIDE)), (SIDE + 2, rnd.uniform(0, SIDE))
        shape = (winding(rnd, *ends) if hand.chance(0.7) else LineString(ends)).buffer(rnd.uniform(0.3, 1.8), 2)
    shape, blur = shape & within, rnd.choice((0, 0.1, 0.5)) * hand.is_painted
    paint = hand.surface("water water wood stone leaf", "mottle mottle cobbles")
    hand.canvas.fill(shape, paint, rnd.uniform(0.6, 1), blur)
    if not blur and hand.chance(0.6):
        hand.canvas.stroke(shape, hand.ink, hand.pen, rnd.uniform(0.4, 1))


def _floors(hand: Hand) -> None:
    rnd, is_cave = hand.rnd, not hand.layout.cave_walls.is_empty
    laid = "planks planks planks tiles tiles bricks cobbles mottle checks"
    patterns = "mottle mottle mottle cobbles crags" if is_cave else laid
    paints = [hand.floor("wood wood stone stone stone paper any", patterns) for _ in range(rnd.choice((1, 2, 5)))]
    for room in hand.layout.rooms:
        hand.canvas.fill(room, rnd.choice(paints))
    for _ in range(rnd.randint(0, 3) if is_cave else hand.chance(0.15) and bool(hand.inside)):
        _patch(hand, hand.inside)
    if hand.chance(0.25 if hand.is_painted else 0.7):
        _grid(hand, WHOLE if hand.chance(0.5) else hand.inside)


def _grid(hand: Hand, within: Geometry) -> None:
    rnd = hand.rnd
    across = np.array([[(0, at), (SIDE, at)] for at in np.arange(0, SIDE, rnd.choices((1, 0.5, 2), (10, 1, 1))[0])])
    grid = MultiLineString([*across, *across[..., ::-1]]) & within
    ink = hand.ink if hand.chance(0.7) else colour(rnd, "water", 0.5, 0.9)
    hand.canvas.stroke(grid, ink, hand.pen * rnd.uniform(0.6, 1.1), rnd.uniform(0.2, 0.9))


def _contents(hand: Hand) -> None:
    rnd, is_cave = hand.rnd, not hand.layout.cave_walls.is_empty
    density, has_machines = rnd.choice((0.08, 0.25, 0.5, 0.8)), hand.chance(0.15 if hand.is_painted else 0.45)
    for room in hand.layout.rooms:
        free = room.buffer(-0.1)
        for _ in range(min(round(room.area * density * rnd.uniform(0.5, 2)), 40)):
            is_rock = hand.chance(0.7 if is_cave else 0.04)
            thing = furniture.rocks(rnd) if is_rock else furniture.random_thing(rnd, has_machines)
            thing = _placed(hand, thing, room)
            if free.contains(thing[0]):
                _put(hand, thing, "stone" if is_rock else rnd.choice(("wood", "wood", "stone", "any")))
                free -= thing[0].envelope if hand.chance(0.8) else Polygon()


def _placed(hand: Hand, thing: list[Geometry], room: Polygon) -> list[Geometry]:
    """Square to the room, and often against a wall."""
    a, b = shapely.get_coordinates(room.oriented_envelope)[:2]
    angle = math.atan2(*(b - a)[::-1]) + hand.rnd.randrange(4) * math.pi / 2 + hand.chance(0.1) * hand.rnd.random()
    cos, sin = math.cos(angle), math.sin(angle)
    turned = shapely.transform(thing, lambda xy: xy @ [[cos, sin], [-sin, cos]])
    low, high = (np.reshape(room.bounds, (2, 2)) - np.reshape(turned[0].bounds, (2, 2))) + [[0.13], [-0.13]]
    at = low + (high - low) * [hand.rnd.choice((0, 1, hand.rnd.random(), hand.rnd.random())) for _ in "xy"]
    return list(shapely.transform(turned, lambda xy: xy + at))


def _put(hand: Hand, thing: list[Geometry], family: str) -> None:
    rnd = hand.rnd
    if hand.chance(0.6):
        hand.cast_shadow(thing[0], 0.08)
    base, outline = colour(rnd, family, 0.2, 0.85), rnd.choice((0.3, 1, 1)) if hand.is_painted else 1
    if not hand.is_painted and (hand.style == "ink" or hand.chance(0.4)):
        base = shaded(hand.paper, 1 if hand.chance(0.85) else rnd.uniform(0.4, 0.9))
    pen = hand.pen * (1 if hand.chance(0.8) else 1.5)
    for part in thing:
        paint: Paint = shaded(base, rnd.uniform(0.75, 1.25)) if hand.style != "ink" else base
        if hand.is_painted and part.area > 0.3:
            pattern = {"leaf": "leaves", "stone": "crags"}.get(family, "planks")
            paint = texture(rnd, rnd.choice(("mottle", pattern)), paint)
        elif hand.is_painted and hand.chance(0.3):
            paint = colour(rnd, "any", 0.3, 1)
        elif 0 < part.area < 0.2 and hand.chance(0.15):
            paint = hand.ink
        hand.canvas.fill(part, paint)
        hand.canvas.stroke(part, hand.ink, pen, outline)


def _overlays(hand: Hand) -> None:
    rnd, canvas = hand.rnd, hand.canvas
    _scatter(hand, hand.is_painted and rnd.choice((0, 0, 0, 2)))
    if hand.chance(0.08):  # a title or a key
        x, y = hand.spot()
        panel = shapely.box(x, y, x + rnd.uniform(3, 6), y + rnd.uniform(1, 2))
        if panel.distance(hand.inside) > 0.5:
            canvas.fill(panel, hand.paper)
            canvas.stroke(panel, hand.ink, hand.pen * rnd.uniform(1, 3))
            canvas.write("".join(rnd.choices(ascii_uppercase, k=6)), Point(x + 0.2, y + 0.8), 0.5, hand.ink, True)
    for _ in range(rnd.choice((0, 0, 0, 2) if hand.is_painted else (0, 4, 12))):
        is_name = hand.chance(0.6)
        text = "".join(rnd.choices(ascii_uppercase + "  ", k=rnd.randint(3, 12))) if is_name else str(rnd.randrange(40))
        at, height = Point(hand.spot()), rnd.choice((0.2, 0.3, 0.3, 0.5, 0.7))
        canvas.write(text, at, height, rnd.choice((hand.ink, hand.ink, (190, 20, 20))), hand.chance(0.4))
    for _ in range(0 if hand.is_painted else rnd.choice((0, 0, 3))):  # what is overhead, or painted on the floor
        outline = Point(hand.spot()).buffer(rnd.uniform(1, 5), cap_style=rnd.choice(("round", "square"))).exterior
        dashes = shapely.line_interpolate_point(outline, np.arange(outline.length // 0.4 * 2) * 0.2)
        dashes = shapely.multilinestrings(shapely.get_coordinates(dashes).reshape(-1, 2, 2))
        canvas.stroke(dashes, hand.ink, hand.pen)


def _light(hand: Hand) -> None:
    rnd, canvas = hand.rnd, hand.canvas
    if hand.is_painted and hand.chance(0.7):
        noise = np.random.default_rng(rnd.getrandbits(32))
        light = np.exp(clouds(noise, 40, 2) * rnd.uniform(0.05, 0.3))[..., None]
        light = light * np.array(colour(rnd, "paper", 0.45, 1)) / 210
        y, x = np.mgrid[:40, :40] * SIDE / 40
        for _ in range(rnd.choice((0, 3, 8))):
            across, down = hand.spot()
            glow = np.exp(-((x - across) ** 2 + (y - down) ** 2) / rnd.uniform(1, 10))[..., None]
            light = light + glow * colour(rnd, rnd.choice(("wood", "wood", "any")), 0.4, 1) / 255
        canvas.light(light)
