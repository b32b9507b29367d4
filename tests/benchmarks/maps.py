"""Generated maps for the benchmark. All but the hills are Foundry scenes of 100 px cells."""

import random

import numpy as np

from tests.support import foundry


def scene(columns, rows, segments, token_cells):
    walls = [{"c": [round(value * 100) for value in ends], "door": door, "ds": door} for *ends, door in segments]
    tokens = [
        {"name": f"T{number}", "x": column * 100, "y": row * 100, "disposition": number % 2 * 2 - 1}
        for number, (column, row) in enumerate(token_cells)
    ]
    grid = {"type": 1, "size": 100, "distance": 5, "units": "ft"}
    size = {"width": columns * 100, "height": rows * 100, "padding": 0}
    return {"name": "Generated", **size, "grid": grid, "walls": walls, "tokens": tokens}


def dungeon(columns, rows, walls, tokens, room=8, token_span=None):
    """Rooms with rough walls, cut into about `walls` segments, and an open door in each side."""
    rng = random.Random(1)
    sides = [
        (x, y, dx, dy) for x in range(0, columns, room) for y in range(0, rows, room) for dx, dy in ((1, 0), (0, 1))
    ]
    pieces = max((walls // len(sides) - 1) // 2, 1)
    segments = []
    for number, (x, y, dx, dy) in enumerate(sides):
        door = rng.randrange(2, room - 2)
        segments.append((x + dx * door, y + dy * door, x + dx * (door + 1), y + dy * (door + 1), 1))
        spare = number < walls - len(sides) * (2 * pieces + 1)
        for first, last, count in ((0, door, pieces), (door + 1, room, pieces + spare)):
            rough = [0, *(rng.uniform(-0.15, 0.15) for _ in range(count - 1)), 0]
            along = np.linspace(first, last, count + 1).tolist()
            points = [(x + dx * at + dy * off, y + dy * at + dx * off) for at, off in zip(along, rough, strict=True)]
            segments += [(*points[piece], *points[piece + 1], 0) for piece in range(count)]
    return scene(columns, rows, segments, scattered(token_span or min(columns, rows), tokens))


def battlefield(size, tokens):
    """Open ground with a few field walls, where nearly everyone sees everyone."""
    rng = random.Random(2)
    starts = [(rng.uniform(0, size), rng.uniform(0, size)) for _ in range(size // 2)]
    segments = [(x, y, x + rng.uniform(-4, 4), y + rng.uniform(-4, 4), 0) for x, y in starts]
    return scene(size, size, segments, scattered(size, tokens))


def hills(size, tokens):
    """An inch map of round hills, with field walls of which half are low."""
    rng = random.Random(4)
    spots = [[rng.uniform(0, size), rng.uniform(0, size)] for _ in range(size)]
    areas = [
        {"kind": "ground", "circle": {"center": at, "radius": rng.uniform(2, 7)}, "elevation": rng.choice([5, 10, 20])}
        for at in spots[::4]
    ]
    walls = [{"points": [[x, y], [x + rng.uniform(-4, 4), y + 2]], "cover": x % 2 < 1} for x, y in spots]
    figures = [{"name": f"T{n}", "at": [x + 0.5, y + 0.5]} for n, (x, y) in enumerate(scattered(size, tokens))]
    table = {"width": size, "height": size}
    return {"table": table, "feet_per_inch": 5, "areas": areas, "walls": walls, "figures": figures}


def scattered(span, count):
    return [divmod(cell, span) for cell in random.Random(3).sample(range(span * span), count)]


def with_secret_doors(walls):
    """Rows of a hundred walls that waver by a pixel. Every tenth is a secret door."""
    places = [divmod(number, 100) for number in range(walls)]
    ends = [[x * 100, y * 200 + 50 + x % 2, x * 100 + 100, y * 200 + 50 + (x + 1) % 2] for y, x in places]
    return foundry(
        100, walls // 50, walls=[{"c": one, "door": 2 * (index % 10 == 5)} for index, one in enumerate(ends)]
    )


def table(size, figures, *, walls=0, obstacles=0):
    """An inch map with short walls and round obstacles strewn over it, and figures that face every way."""
    rng = random.Random(5)

    def anywhere():
        return [round(rng.uniform(1, size - 1), 2), round(rng.uniform(1, size - 1), 2)]

    def near(at):
        return [round(value + rng.uniform(-0.7, 0.7), 2) for value in at]

    circles = [{"center": anywhere(), "radius": round(rng.uniform(0.3, 0.9), 2)} for _ in range(obstacles)]
    return {
        "table": {"width": size, "height": size},
        "walls": [{"points": [at, near(at)]} for at in (anywhere() for _ in range(walls))],
        "areas": [{"kind": "obstacle", "circle": circle} for circle in circles],
        "figures": [
            {"name": f"T{n}", "at": anywhere(), "facing": rng.randrange(360), "side": ("friendly", "hostile")[n % 2]}
            for n in range(figures)
        ],
    }


def giants(size, tokens):
    """Tokens 9 to 13 cells wide, side by side on a map with no walls."""
    field = scene(size, size, [], [(place % 5 * size // 5, place // 5 * size // 4) for place in range(tokens)])
    for number, token in enumerate(field["tokens"]):
        token["width"] = token["height"] = 9 + number % 5
    return field
