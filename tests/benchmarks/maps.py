"""Generated maps for the benchmark: Foundry scenes of 100 px cells, but for those that say otherwise."""

import io
import random
from itertools import product

import numpy as np
from PIL import Image, ImageDraw

from tests.support import figure, foundry, plan, saved


def scene(columns, rows, segments, token_cells):
    walls = [{"c": [round(value * 100) for value in ends], "door": door, "ds": door} for *ends, door in segments]
    tokens = [
        {"name": f"T{number}", "x": column * 100, "y": row * 100, "disposition": number % 2 * 2 - 1}
        for number, (column, row) in enumerate(token_cells)
    ]
    return foundry(columns, rows, name="Generated", walls=walls, tokens=tokens)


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


def overlapping_regions(count, size=60):
    """Ellipses 10 to 30 cells wide that double the cost of walking, with four tokens among them."""
    rng = random.Random(6)

    def region(number):
        shape = {"type": "ellipse"} | {key: rng.uniform(0, size * 100) for key in ("x", "y")}
        shape |= {key: rng.uniform(500, 1500) for key in ("radiusX", "radiusY")}
        behaviour = {"type": "modifyMovementCost", "system": {"difficulties": {"walk": 2}}}
        return {"_id": f"region{number:010}", "name": f"Mud {number}", "shapes": [shape], "behaviors": [behaviour]}

    return scene(size, size, [], scattered(size, 4)) | {"regions": list(map(region, range(count)))}


def winding_corridor(size, width):
    """An inch map of one corridor that runs to and fro, so that every cell of it is a chokepoint."""
    rows = enumerate(range(width, size, width))
    walls = [[[width * (number % 2), y], [size - width * (1 - number % 2), y]] for number, y in rows]
    return plan(size, size, walls, [figure("A", 0, 0, "friendly"), figure("B", 0, size - 1, "hostile")])


def tower(floors, size=40, storey_ft=15):
    """One dungeon with six tokens on each level, with stairs, and a well of open air through them all."""
    one_floor = dungeon(size, size, 800, 6)
    ids, regions = [f"level{number:011}" for number in range(floors)], []

    def elevation(number):
        return {"bottom": number * storey_ft, "top": (number + 1) * storey_ft}

    def square(x, y, side, hole=False):
        size = dict.fromkeys(("width", "height"), side * 100)
        return {"type": "rectangle", "x": x * 100, "y": y * 100, **size, "hole": hole}

    def add_region(number, kind, shapes, levels):
        region = {"_id": f"region{len(regions):010}", "elevation": elevation(number), "levels": levels}
        regions.append(region | {"shapes": shapes, "behaviors": [{"type": kind, "system": {}}]})

    for number in range(1, floors):
        add_region(number - 1, "changeLevel", [square(2 + 8 * (number % 4), 18, 1)], ids[number - 1 : number + 1])
        add_region(number, "defineSurface", [square(0, 0, size), square(17, 25, 6, hole=True)], [])
    return one_floor | {
        "levels": [{"_id": one, "name": f"Floor {n}", "elevation": elevation(n)} for n, one in enumerate(ids)],
        "regions": regions,
        "walls": [wall | {"levels": [one]} for one in ids for wall in one_floor["walls"]],
        "tokens": [
            token | {"level": one, "elevation": number * storey_ft}
            for number, one in enumerate(ids)
            for token in one_floor["tokens"]
        ],
    }


def saved_with_tiles(folder, count):
    """40 cells each way. Its tiles are turned, tinted and up to 3 cells wide, each from its own file of 400 px."""
    rng, picture = random.Random(1), Image.effect_mandelbrot((400, 400), (-2, -1.5, 1, 1.5), 30).convert("RGBA")
    picture.putalpha(Image.radial_gradient("L").resize(picture.size))
    picture.save(png := io.BytesIO(), "PNG")
    (folder / "art").mkdir(parents=True)
    tiles = []
    for number in range(count):
        (folder / f"art/{number}.png").write_bytes(png.getvalue())
        tile = {key: rng.randrange(3800) for key in ("x", "y")} | {"rotation": rng.randrange(360)}
        tile |= {key: rng.randrange(100, 300) for key in ("width", "height")}
        texture = {"src": f"modules/map/art/{number}.png", "tint": f"#{rng.randrange(2**24):06x}"}
        tiles.append(tile | {"texture": texture})
    return saved(folder / "map.json", foundry(40, 40, tiles=tiles))


def saved_with_pictures(folder, count, picture):
    """A folder of small dungeons, each with the picture beside it."""
    picture.save(jpeg := io.BytesIO(), "JPEG")
    for number in range(count):
        saved(folder / f"{number}.json", dungeon(40, 40, 400, 4))
        (folder / f"{number}.jpg").write_bytes(jpeg.getvalue())
    return folder


def painted_rooms(size_px, cell_px):
    """A picture of a mottled floor with grid lines, and a room with a door every ten cells."""
    width, height = size_px
    mottle = Image.effect_noise((width // 8, height // 8), 12).resize(size_px)
    image = Image.blend(mottle.convert("RGB"), Image.new("RGB", size_px, "tan"), 0.5)
    pen, (across, down) = ImageDraw.Draw(image), (range(0, px, cell_px) for px in size_px)
    for line in (*((x, 0, x, height) for x in across), *((0, y, width, y) for y in down)):
        pen.line(line, "dimgrey")
    for x, y in product(across[1::10], down[1::10]):
        pen.rectangle((x, y, x + 8 * cell_px, y + 7 * cell_px), outline="black", width=cell_px // 5)
        pen.rectangle((x + cell_px, y, x + 2 * cell_px, y + cell_px // 5), "sienna")
    return image
