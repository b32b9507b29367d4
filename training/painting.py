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
from training.artist import BLACK, WHITE, Artist
from training.canvas import Paint, clouds, colour, shaded, texture
from training.examples import STORED_CELL_PX, Example
from training.layouts import SIDE, WHOLE, blob, lines, winding
from training.masonry import paint_rock, paint_walls


def drawn_example(rnd: Random, patches: list[np.ndarray]) -> Example:
    """`patches` of real floors serve as textures beside the drawn ones."""
    artist = Artist(rnd, patches)
    for step in (_ground, _floors, _contents, paint_rock, paint_walls, _overlays, _light):
        step(artist)
    picture = cv2.resize(artist.canvas.pixels, (SIDE * STORED_CELL_PX,) * 2, interpolation=cv2.INTER_AREA)
    segments = {
        kind: [ends for shape in shapes for line in lines(shape) for ends in pairwise(line.coords)]
        for kind, shapes in artist.truth.items()
    }
    return Example(picture, {kind: np.array(found) for kind, found in segments.items()})


def _ground(artist: Artist) -> None:
    rnd, canvas = artist.rnd, artist.canvas
    if artist.layout.rooms and artist.chance(0.25 if artist.is_painted else 0.5):
        void = rnd.choice((BLACK, WHITE, colour(rnd, "stone", 0, 0.4))) if artist.is_painted else artist.paper
        canvas.fill(WHOLE, void)
        return
    canvas.fill(WHOLE, artist.floor("leaf leaf wood stone paper water", "mottle mottle mottle cobbles leaves"))
    for _ in range(rnd.randint(0, 4)):
        _patch(artist, WHOLE)
    _scatter(artist, rnd.choice((0, 4, 10, 25)))


def _scatter(artist: Artist, count: int) -> None:
    kinds = (furniture.tree, "leaf"), (furniture.rocks, "stone"), (furniture.branches, "wood")
    for make, family in artist.rnd.choices(kinds, (8, 4, artist.rnd.choice((0.5, 0.5, 6))), k=count):
        at = artist.spot()
        _put(artist, [affinity.translate(part, *at) for part in make(artist.rnd)], family)


def _patch(artist: Artist, within: Geometry) -> None:
    """A road, a stream, a pool, or other ground."""
    rnd = artist.rnd
    if artist.chance(0.5):
        shape = blob(rnd, *artist.spot(within), rnd.uniform(0.8, 4), 0.5)
    else:
        ends = (-2, rnd.uniform(0, SIDE)), (SIDE + 2, rnd.uniform(0, SIDE))
        shape = (winding(rnd, *ends) if artist.chance(0.7) else LineString(ends)).buffer(rnd.uniform(0.3, 1.8), 2)
    shape, blur = shape & within, rnd.choice((0, 0.1, 0.5)) * artist.is_painted
    paint = artist.surface("water water wood stone leaf", "mottle mottle cobbles")
    artist.canvas.fill(shape, paint, rnd.uniform(0.6, 1), blur)
    if not blur and artist.chance(0.6):
        artist.canvas.stroke(shape, artist.ink, artist.pen, rnd.uniform(0.4, 1))


def _floors(artist: Artist) -> None:
    rnd, is_cave = artist.rnd, not artist.layout.cave_walls.is_empty
    laid = "planks planks planks tiles tiles bricks cobbles mottle checks"
    patterns = "mottle mottle mottle cobbles crags" if is_cave else laid
    paints = [artist.floor("wood wood stone stone stone paper any", patterns) for _ in range(rnd.choice((1, 2, 5)))]
    for room in artist.layout.rooms:
        artist.canvas.fill(room, rnd.choice(paints))
    for _ in range(rnd.randint(0, 3) if is_cave else artist.chance(0.15) and bool(artist.inside)):
        _patch(artist, artist.inside)
    if artist.chance(0.25 if artist.is_painted else 0.7):
        _grid(artist, WHOLE if artist.chance(0.5) else artist.inside)


def _grid(artist: Artist, within: Geometry) -> None:
    rnd = artist.rnd
    across = np.array([[(0, at), (SIDE, at)] for at in np.arange(0, SIDE, rnd.choices((1, 0.5, 2), (10, 1, 1))[0])])
    grid = MultiLineString([*across, *across[..., ::-1]]) & within
    ink = artist.ink if artist.chance(0.7) else colour(rnd, "water", 0.5, 0.9)
    artist.canvas.stroke(grid, ink, artist.pen * rnd.uniform(0.6, 1.1), rnd.uniform(0.2, 0.9))


def _contents(artist: Artist) -> None:
    rnd, is_cave = artist.rnd, not artist.layout.cave_walls.is_empty
    density, has_machines = rnd.choice((0.08, 0.25, 0.5, 0.8)), artist.chance(0.15 if artist.is_painted else 0.45)
    for room in artist.layout.rooms:
        free = room.buffer(-0.1)
        for _ in range(min(round(room.area * density * rnd.uniform(0.5, 2)), 40)):
            is_rock = artist.chance(0.7 if is_cave else 0.04)
            thing = furniture.rocks(rnd) if is_rock else furniture.random_thing(rnd, has_machines)
            thing = _placed(artist, thing, room)
            if free.contains(thing[0]):
                _put(artist, thing, "stone" if is_rock else rnd.choice(("wood", "wood", "stone", "any")))
                free -= thing[0].envelope if artist.chance(0.8) else Polygon()


def _placed(artist: Artist, thing: list[Geometry], room: Polygon) -> list[Geometry]:
    """Square to the room, and often against a wall."""
    a, b = shapely.get_coordinates(room.oriented_envelope)[:2]
    angle = (
        math.atan2(*(b - a)[::-1]) + artist.rnd.randrange(4) * math.pi / 2 + artist.chance(0.1) * artist.rnd.random()
    )
    cos, sin = math.cos(angle), math.sin(angle)
    turned = shapely.transform(thing, lambda xy: xy @ [[cos, sin], [-sin, cos]])
    low, high = (np.reshape(room.bounds, (2, 2)) - np.reshape(turned[0].bounds, (2, 2))) + [[0.13], [-0.13]]
    at = low + (high - low) * [artist.rnd.choice((0, 1, artist.rnd.random(), artist.rnd.random())) for _ in "xy"]
    return list(shapely.transform(turned, lambda xy: xy + at))


def _put(artist: Artist, thing: list[Geometry], family: str) -> None:
    rnd = artist.rnd
    if artist.chance(0.6):
        artist.cast_shadow(thing[0], 0.08)
    base, outline = colour(rnd, family, 0.2, 0.85), rnd.choice((0.3, 1, 1)) if artist.is_painted else 1
    if not artist.is_painted and (artist.style == "ink" or artist.chance(0.4)):
        base = shaded(artist.paper, 1 if artist.chance(0.85) else rnd.uniform(0.4, 0.9))
    pen = artist.pen * (1 if artist.chance(0.8) else 1.5)
    for part in thing:
        paint: Paint = shaded(base, rnd.uniform(0.75, 1.25)) if artist.style != "ink" else base
        if artist.is_painted and part.area > 0.3:
            pattern = {"leaf": "leaves", "stone": "crags"}.get(family, "planks")
            paint = texture(rnd, rnd.choice(("mottle", pattern)), paint)
        elif artist.is_painted and artist.chance(0.3):
            paint = colour(rnd, "any", 0.3, 1)
        elif 0 < part.area < 0.2 and artist.chance(0.15):
            paint = artist.ink
        artist.canvas.fill(part, paint)
        artist.canvas.stroke(part, artist.ink, pen, outline)


def _overlays(artist: Artist) -> None:
    rnd, canvas = artist.rnd, artist.canvas
    _scatter(artist, artist.is_painted and rnd.choice((0, 0, 0, 2)))
    if artist.chance(0.08):  # a title or a key
        x, y = artist.spot()
        panel = shapely.box(x, y, x + rnd.uniform(3, 6), y + rnd.uniform(1, 2))
        if panel.distance(artist.inside) > 0.5:
            canvas.fill(panel, artist.paper)
            canvas.stroke(panel, artist.ink, artist.pen * rnd.uniform(1, 3))
            canvas.write("".join(rnd.choices(ascii_uppercase, k=6)), Point(x + 0.2, y + 0.8), 0.5, artist.ink, True)
    for _ in range(rnd.choice((0, 0, 0, 2) if artist.is_painted else (0, 4, 12))):
        is_name = artist.chance(0.6)
        text = "".join(rnd.choices(ascii_uppercase + "  ", k=rnd.randint(3, 12))) if is_name else str(rnd.randrange(40))
        at, height = Point(artist.spot()), rnd.choice((0.2, 0.3, 0.3, 0.5, 0.7))
        canvas.write(text, at, height, rnd.choice((artist.ink, artist.ink, (190, 20, 20))), artist.chance(0.4))
    for _ in range(0 if artist.is_painted else rnd.choice((0, 0, 3))):  # what is overhead, or painted on the floor
        outline = Point(artist.spot()).buffer(rnd.uniform(1, 5), cap_style=rnd.choice(("round", "square"))).exterior
        dashes = shapely.line_interpolate_point(outline, np.arange(outline.length // 0.4 * 2) * 0.2)
        dashes = shapely.multilinestrings(shapely.get_coordinates(dashes).reshape(-1, 2, 2))
        canvas.stroke(dashes, artist.ink, artist.pen)


def _light(artist: Artist) -> None:
    rnd, canvas = artist.rnd, artist.canvas
    if artist.is_painted and artist.chance(0.7):
        noise = np.random.default_rng(rnd.getrandbits(32))
        light = np.exp(clouds(noise, 40, 2) * rnd.uniform(0.05, 0.3))[..., None]
        light = light * np.array(colour(rnd, "paper", 0.45, 1)) / 210
        y, x = np.mgrid[:40, :40] * SIDE / 40
        for _ in range(rnd.choice((0, 3, 8))):
            across, down = artist.spot()
            glow = np.exp(-((x - across) ** 2 + (y - down) ** 2) / rnd.uniform(1, 10))[..., None]
            light = light + glow * colour(rnd, rnd.choice(("wood", "wood", "any")), 0.4, 1) / 255
        canvas.light(light)
