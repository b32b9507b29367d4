"""Paints a map's rock, walls, doors and windows, and notes where a person would draw them."""

from itertools import pairwise
from random import Random

import numpy as np
import shapely
from shapely import Geometry, LineString, MultiPoint, affinity, union_all

from training.artist import Artist
from training.canvas import Colour, colour, shaded, texture
from training.layouts import blob, lines


def paint_rock(artist: Artist) -> None:
    rnd, canvas, rock = artist.rnd, artist.canvas, artist.layout.rock
    if rock.is_empty:
        return
    artist.cast_shadow(rock, rnd.uniform(0.1, 0.5))
    if artist.is_painted:
        dark = texture(rnd, "mottle", colour(rnd, "stone", 0, rnd.choice((0.03, 0.15, 0.35))), rnd.random())
        families, patterns = "stone wood leaf paper", "mottle mottle cobbles bricks"
        canvas.fill(rock, dark if artist.chance(0.55) else artist.surface(families, patterns, 0.1, 0.9))
    elif artist.chance(0.5):
        flats = artist.ink, shaded(artist.paper, rnd.uniform(0.3, 0.9)), colour(rnd, "any", 0.4, 0.9)
        canvas.fill(rock, rnd.choice(flats))
    else:
        canvas.fill(rock, artist.paper)
        marks = texture(rnd, rnd.choice(("strokes", "strokes", "dots", "hatching", "cobbles")), artist.paper)
        canvas.fill(rock & artist.inside.buffer(rnd.choice((0.5, 0.7, 1, 3)), 2), marks)
    if not artist.layout.cave_walls.is_empty:
        _cave_walls(artist)


def _cave_walls(artist: Artist) -> None:
    rnd, canvas, rock, face = artist.rnd, artist.canvas, artist.layout.rock, artist.layout.cave_walls
    depth, stone = rnd.uniform(0.15, 1), colour(rnd, rnd.choice(("stone", "stone", "wood")), 0.1, 0.75)
    look = rnd.choice(("line band band boulders ledges" if artist.is_painted else "line line ledges").split())
    if look == "band":
        band = face.buffer(depth, 2) & rock
        paint = texture(rnd, rnd.choice(("mottle", "cobbles", "strokes", "crags")), stone)
        canvas.fill(band, paint, blur=rnd.choice((0, 0, 0.12)))
        canvas.stroke(band, artist.ink, artist.pen, rnd.random())
    elif look == "boulders":
        _stones(artist, face, depth + 0.1, stone, "boulders")
    elif look == "ledges":
        for outset in (0.15, 0.3, 0.5)[: rnd.randint(1, 3)]:
            canvas.stroke(artist.inside.buffer(outset, 2).simplify(0.15), artist.ink, artist.pen, rnd.uniform(0.5, 1))
    if look != "boulders":
        canvas.stroke(face, artist.ink, rnd.uniform(0.05, 0.16), rnd.choice((0, 0.5, 1)) if artist.is_painted else 1)
    outset = {"band": depth / 2, "ledges": 0.2}.get(look, 0.16 if artist.is_painted else 0.06)
    artist.truth["wall"].append(artist.inside.buffer(outset, 2).boundary.simplify(0.1) & face.buffer(outset + 0.2, 2))


def _stones(artist: Artist, middle: Geometry, thickness: float, base: Colour, shape: str) -> None:
    """A row of blocks, logs or boulders, in three tones."""
    rnd, stones = artist.rnd, []
    length = rnd.uniform(0.3, 1) if shape == "blocks" else max(thickness * 0.85, 0.2)
    for line in lines(middle):
        count = max(round(line.length / length), 1)
        points = shapely.line_interpolate_point(line, np.linspace(0, line.length, count + 1))
        for a, b in pairwise(points):
            radius = thickness / 2 * rnd.uniform(0.85, 1.15)
            if shape == "blocks":
                stones.append(LineString([a, b]).buffer(radius, cap_style="flat").buffer(-0.01))
            elif shape == "logs":
                stones.append(a.buffer(radius, 3))
            else:
                stones.append(blob(rnd, a.x, a.y, radius * 1.2, 0.5).simplify(0.04))
    for tone in range(3):
        some = union_all([stone for number, stone in enumerate(stones) if number % 3 == tone])
        artist.canvas.fill(some, texture(rnd, "mottle", shaded(base, rnd.uniform(0.85, 1.15))))
        artist.canvas.stroke(some, artist.ink, artist.pen, 0.8)


def paint_walls(artist: Artist) -> None:
    rnd, layout = artist.rnd, artist.layout
    holes = union_all([line.buffer(0.05, cap_style="flat") for _, line, _ in layout.openings])
    middles = [(middle - holes, thickness) for middle, thickness in layout.walls]
    bodies = [
        middle.buffer(thickness / 2, cap_style="flat", join_style="mitre", mitre_limit=2)
        for middle, thickness in middles
    ]
    artist.truth["wall"] += [middle for middle, _ in middles]
    artist.cast_shadow(union_all(bodies), rnd.uniform(0.08, 0.35))
    if artist.is_painted and artist.chance(0.15):  # seen a little from the side
        sides = union_all([affinity.translate(body, 0, down) for body in bodies for down in (0.08, 0.16, 0.24)])
        artist.canvas.fill(sides, artist.surface("stone wood", "bricks planks mottle", 0.1, 0.5))
    door_look, window_look = rnd.choice(("leaf", "leaf", "leaf", "swing", "sliding", "block")), rnd.random()
    door_colour = colour(rnd, rnd.choice(("wood", "wood", "wood", "stone", "any")), 0.3, 0.85)
    for kind, line, thickness in layout.openings:
        if kind != "gap" or line.length < 1.1:  # some makers put a door in a narrow gap
            artist.truth["unsure" if kind == "gap" else kind].append(line)
        if kind == "door":
            _door(artist, line, thickness, door_look, artist.paper if artist.style == "ink" else door_colour)
        elif kind == "window":
            pane = line.buffer(thickness / 2 * (1 if window_look < 0.6 else 0.5), cap_style="flat")
            has_glass = artist.style != "ink" and window_look > 0.3
            artist.canvas.fill(pane, colour(rnd, "water", 0.6, 1) if has_glass else artist.paper)
            artist.canvas.stroke(pane, artist.ink, artist.pen)
            artist.canvas.stroke(line, artist.ink, artist.pen)
    same_seed = rnd.random() if artist.chance(0.6) else None
    for (middle, thickness), body in sorted(zip(middles, bodies, strict=True), key=lambda wall: wall[0][1]):
        _wall(artist, middle, body, thickness, Random(same_seed or rnd.random()))
    if middles and artist.chance(0.25):  # posts or buttresses
        middle, thickness = middles[0]
        gap = rnd.uniform(1, 4)
        spots = [line.interpolate(at) for line in lines(middle) for at in np.arange(0, line.length, gap)]
        radius = thickness / 2 + rnd.uniform(0.04, 0.2)
        posts = MultiPoint(spots).buffer(radius, 3, cap_style=rnd.choice(("round", "square")))
        artist.canvas.fill(posts, artist.surface("wood stone", "mottle") if artist.is_painted else artist.ink)
        artist.canvas.stroke(posts, artist.ink, artist.pen)


def _wall(artist: Artist, middle: Geometry, body: Geometry, thickness: float, rnd: Random) -> None:
    canvas, family = artist.canvas, rnd.choice(("stone", "stone", "stone", "wood", "wood", "paper"))
    base = colour(rnd, family, 0.12, 0.9)
    odds = (1, 2, 5, 5, 0.7, 0.7, 0) if artist.is_painted else (9, 4, 1, 0.7, 0.2, 0.2, 1.2)
    look = rnd.choices(("solid", "flat", "texture", "blocks", "logs", "boulders", "marks"), odds)[0]
    if look == "solid" or (thickness < 0.13 and not artist.is_painted):
        canvas.fill(body, shaded(base, 0.4) if rnd.random() < 0.2 else artist.ink)
        return
    if artist.style == "ink":
        base = shaded(artist.paper, rnd.choice((1, 0.8, 0.6, 0.4)))
    canvas.fill(body, base)
    if look in ("blocks", "logs", "boulders") and thickness > 0.17:
        _stones(artist, middle, thickness, base, look)
        return
    if look != "flat":
        patterns = ("hatching dots strokes" if look == "marks" else "mottle mottle bricks cobbles planks").split()
        canvas.fill(body, texture(rnd, rnd.choice(patterns), base)._replace(scale=rnd.uniform(0.5, 1)))
    if thickness > 0.25 and rnd.random() < 0.3:
        canvas.stroke(middle, shaded(base, rnd.choice((0.5, 1.4))), thickness * rnd.uniform(0.1, 0.5))
    pen = min(artist.pen * rnd.uniform(1, 2), thickness / 3)
    canvas.stroke(body, artist.ink, pen, rnd.uniform(0.5, 1) if artist.is_painted else 1)


def _door(artist: Artist, line: LineString, thickness: float, look: str, paint: Colour) -> None:
    canvas, hinge = artist.canvas, line.coords[0]
    if look == "swing":
        angles = np.linspace(0, artist.rnd.choice((-90, -35, 35, 90)), 6)
        if not artist.is_painted:
            arc = LineString([affinity.rotate(line, angle, hinge).coords[1] for angle in angles])
            canvas.stroke(arc, artist.ink, artist.pen, 0.7)
        line = affinity.rotate(line, angles[-1], hinge)
    depth = {"block": thickness + 0.14, "swing": 0.08}.get(look, min(max(thickness * 0.55, 0.11), 0.25))
    leaf = (affinity.scale(line, 0.8, 0.8) if look == "block" else line).buffer(depth / 2, cap_style="flat")
    canvas.stroke(line, artist.ink, artist.pen)
    canvas.fill(leaf, paint)
    canvas.stroke(leaf, artist.ink, artist.pen)
    if look == "sliding":
        canvas.fill(line.boundary.buffer(max(thickness * 0.7, 0.11), 1, cap_style="square"), artist.ink)
    if artist.is_painted or look == "sliding":
        canvas.fill(line.interpolate(0.5, normalized=True).buffer(0.05, 2), artist.ink)
