"""Floors and grids, drawn as map makers draw them."""

import io
import math

import numpy as np
from PIL import Image, ImageDraw


def ground(size=(840, 630), shade=130, seed=0):
    """Blotches with a grain."""
    rng = np.random.default_rng(seed)
    blotches = Image.fromarray(rng.normal(shade, 18, (size[1] // 12 + 1, size[0] // 12 + 1)).astype(np.float32))
    grain = np.asarray(blotches.resize(size, Image.Resampling.BICUBIC)) + rng.normal(0, 4, size[::-1])
    return Image.fromarray(grain.clip(0, 255).astype(np.uint8)).convert("RGB")


def inked(image, mask, ink, opacity):
    return Image.composite(Image.new("RGB", image.size, ink), image, mask.point(lambda v: round(v * opacity)))


def squares(image, cell, corner=(0, 0), *, width=1, ink="black", opacity=0.4, style="solid", box=None):
    """Lines rounded to whole pixels. `cell` may be a pair, and `box` is the only part that gets them."""
    cells = np.broadcast_to(cell, 2)
    x, y = (
        np.abs((np.arange(side) + 0.501 - first + step / 2) % step - step / 2)
        for side, first, step in zip(image.size, corner, cells, strict=True)
    )
    y = y[:, None]
    drawn = {
        "solid": lambda along: along >= 0,
        "dashed": lambda along: along * 10 // cells[0] % 2 == 0,
        "dotted": lambda along: along % (4 * width) < width,
        "crosses": lambda along: along < cells[0] / 8,
        "dots": lambda along: along < width / 2,
    }[style]
    lined = inked(
        image, Image.fromarray((x < width / 2) & drawn(y) | (y < width / 2) & drawn(x)).convert("L"), ink, opacity
    )
    if box:
        part, lined = lined.crop(box), image.copy()
        lined.paste(part, box)
    return lined


def hex_centres(size, cell, centre, shape):
    order = 1 if shape == "hex-rows" else -1
    reach = range(-3, math.ceil(max(size) / cell * 1.2) + 2)
    steps = np.array([(place + line % 2 / 2, line * math.sqrt(3) / 2) for line in reach for place in reach])
    return steps[:, ::order] * cell + centre


def hexes(image, cell, centre, shape, *, width=2, ink="black", opacity=0.5):
    turns = np.radians(np.arange(0, 361, 60) + (30 if shape == "hex-rows" else 0))
    outline = np.column_stack([np.cos(turns), np.sin(turns)]) * cell / math.sqrt(3)
    mask = Image.new("L", (image.width * 3, image.height * 3))
    pen = ImageDraw.Draw(mask)
    for middle in hex_centres(image.size, cell, centre, shape):
        pen.line(((middle + outline) * 3).ravel().tolist(), 255, width * 3)
    return inked(image, mask.reduce(3), ink, opacity)


def dungeon(cell, cells=(24, 18), *, paper="white", rock="white", ink="black", rooms=7, seed=0, **lines):
    """Rooms with thick walls on the grid's lines, and lines on their floors only."""
    rng = np.random.default_rng(seed)
    size = [round(count * cell) for count in cells]
    floors = squares(Image.new("RGB", size, paper), cell, ink=ink, **lines)
    image = Image.new("RGB", size, rock)
    sides = rng.integers(3, 8, (rooms, 2))
    corners = rng.integers(1, np.subtract(cells, sides))
    boxes = np.rint(np.hstack([corners, corners + sides]) * cell).astype(int)
    for box in boxes:
        ImageDraw.Draw(image).rectangle((box + np.array([-1, -1, 1, 1]) * round(cell / 8)).tolist(), ink)
    for box in boxes.tolist():
        image.paste(floors.crop(box), box)
    return image


def plan(step, steps=(12, 9), *, paper="white", ink="black", width=3, seed=0):
    """No grid, but rooms of thin walls that all lie a whole number of steps apart."""
    rng = np.random.default_rng(seed)
    image = Image.new("RGB", [round((count + 1) * step) for count in steps], paper)
    rooms = [np.array([0, 0, *steps])]
    for room in rooms:
        ImageDraw.Draw(image).line(((room[[0, 1, 2, 1, 2, 3, 0, 3, 0, 1]] + 0.5) * step).tolist(), ink, width)
        axis = (room[2:] - room[:2]).argmax()
        if room[axis + 2] - room[axis] > rng.integers(1, 5):
            first, second = room.copy(), room.copy()
            first[axis + 2] = second[axis] = rng.integers(room[axis] + 1, room[axis + 2])
            rooms += [first, second]
    return image


def as_jpeg(image, quality=80):
    image.save(saved := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(saved).convert("RGB")
