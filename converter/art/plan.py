"""A plain plan of the walls and the ground, which stands in for art."""

import math
from collections.abc import Iterable

from PIL import Image, ImageDraw

from converter.art.pixels import USUAL_LONGEST_PX, USUAL_MOST_PIXELS
from converter.art.place import board_size_px
from converter.files.pictures import Art, marked
from converter.messages import remedy
from converter.model.cells import Box, Point
from converter.model.notices import Notice
from converter.model.scene import Area, Scene

_USUAL_CELL_PX = 70
_WALL_WIDTH_CELLS = 0.1

_COLOURS = {
    "open": "f4efe4",  # first, so that it is the paper
    "difficult": "d9c9a3",
    "greater-difficult": "b9a374",
    "impassable": "9fc0d8",
    "obstacle": "77736c",
    "curtain": "8a6fa8",
    "window": "3f8fc4",
    "door": "b5651d",
    "wall": "26221e",
}
_INKS = {name: index for index, name in enumerate(_COLOURS)}
_INKS["secret-door"] = _INKS["wall"]


def plan_cell_px(scene: Scene) -> int:
    """The source's own cell size, where that gives a picture that a VTT can load."""
    most = min(math.sqrt(USUAL_MOST_PIXELS / scene.squares.count), USUAL_LONGEST_PX / max(scene.squares.shape))
    return max(1, min(round(scene.pixels_per_cell or _USUAL_CELL_PX), math.floor(most)))


def plain_plan(scene: Scene, cell_px: int, warnings: list[Notice], box: Box | None = None) -> Art:
    """A PNG of exactly the board's cells, or of `box`."""
    warnings.append(
        Notice("plan-drawn", "There is no picture, so a plain plan was drawn" + remedy("image", "; --image gives one."))
    )
    image = Image.new("P", board_size_px(scene, cell_px))
    image.putpalette(bytes.fromhex("".join(_COLOURS.values())))
    for area in scene.areas:
        if area.kind in _INKS and len(area.outline) >= 3:
            _fill(image, area, cell_px)
    pen, width_px = ImageDraw.Draw(image), max(1, round(cell_px * _WALL_WIDTH_CELLS))
    for wall in sorted(scene.walls, key=lambda wall: _INKS[wall.kind]):
        # One direction for all, since a thick line's pixels depend on it and a seam would show a secret door.
        pen.line(_in_px(sorted(wall[:2]), cell_px), _INKS[wall.kind], width_px)
    if box:
        image = image.crop(Box(*(edge * cell_px for edge in box)))
    return Art(marked(image, "plan"), ".png")


def _fill(image: Image.Image, area: Area, cell_px: int) -> None:
    if not area.holes:
        ImageDraw.Draw(image).polygon(_in_px(area.outline, cell_px), _INKS[area.kind])
        return
    mask = Image.new("1", image.size)
    for ring, inside in ((area.outline, 1), *((hole, 0) for hole in area.holes if len(hole) >= 3)):
        ImageDraw.Draw(mask).polygon(_in_px(ring, cell_px), inside)
    image.paste(_INKS[area.kind], mask=mask)


def _in_px(points: Iterable[Point], cell_px: int) -> list[Point]:
    return [(round(x * cell_px), round(y * cell_px)) for x, y in points]
