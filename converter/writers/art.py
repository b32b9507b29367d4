"""The picture that goes with a scene: its art, found and fitted where it must be, or else a plain plan."""

import binascii
import math
from collections.abc import Iterable
from dataclasses import replace
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageDraw

from converter import limits
from converter.files.pictures import Art, art_at, art_beside, art_in, art_named, has_shape, marked
from converter.model.cells import Box, Point, corners
from converter.model.notices import Notice
from converter.model.scene import Area, Picture, Scene

# These programs save their pictures with margins, which their maps do not record.
_FORMATS_WITH_MARGINS = ("watabou", "dungeon-scrawl", "roll20")

_JPEG_QUALITY = 90
_JPEG_LONGEST_PX = 65_500
_SAME_PLACE_PX = 0.01
_MOST_REDRAWN_PIXELS = 100_000_000  # a few copies, at four bytes a pixel, are held at once

_USUAL_CELL_PX = 70
# Browsers and graphics cards refuse much larger pictures.
_MOST_PIXELS = 36_000_000
_LONGEST_PX = 16_000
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


def find_art(scene: Scene, image: Path | None) -> Art | Notice | None:
    """The picture from `--image`, from inside the source, from where the source says, or with the source's name.

    Where there is none, but one might be expected, a warning says why.
    """
    if image:
        return art_at(image)
    picture, origin = scene.picture or Picture(), scene.origin
    if picture.base64:
        message = "The embedded picture cannot be read; --image gives another."
        return art_in(_from_base64(picture.base64)) or Notice("picture-missing", message)
    if picture.path:
        art = art_named(picture.path, origin.file, origin.root) or _namesake(scene)
        message = f"The picture '{picture.path}' was not found beside the source; --image gives it."
        return art or Notice("picture-missing", message)
    art = _namesake(scene)
    if art and scene.source.get("format") in _FORMATS_WITH_MARGINS:
        message = "The picture beside the source probably has margins; crop it to the map, and give it with --image."
        return Notice("picture-ignored", message)
    return art


def laid_on_map(scene: Scene, art: Art) -> Art:
    """Art that is shifted, scaled or turned against the map, redrawn so that it fills the scene's extent."""
    placement, extent = scene.picture and scene.picture.placement, scene.extent
    if not (placement and placement.width and placement.height):
        return art
    image = in_colour(art.decoded())
    image = image.reduce(math.ceil(math.sqrt(image.width * image.height / _MOST_REDRAWN_PIXELS))).convert("RGBA")
    most_px = math.sqrt(max(_MOST_PIXELS, image.width * image.height) / (extent.width * extent.height))
    cell_px = min(image.width / abs(placement.width), most_px)
    size = max(round(extent.width * cell_px), 1), max(round(extent.height * cell_px), 1)
    # Where the result's corners lie in the art: top left, bottom left, bottom right, top right.
    shares = (placement.shares_at(corners(extent)[index]) for index in (0, 3, 2, 1))
    quad = [px for across, down in shares for px in (across * image.width, down * image.height)]
    moved = image.transform(size, Image.Transform.QUAD, quad, Image.Resampling.BICUBIC)
    return replace(_encoded(moved, lossless=art.suffix == ".png"), file=art.file)


def stretch_warnings(scene: Scene, size_px: tuple[int, int]) -> list[Notice]:
    """A picture of another shape than the map is probably the wrong one, or a crop."""
    width, height = size_px
    if has_shape(size_px, scene.extent.width, scene.extent.height):
        return []
    message = f"The picture, {width} by {height} px, is not the map's shape and was stretched to fit it."
    return [Notice("picture-stretched", message)]


def _namesake(scene: Scene) -> Art | None:
    """A plan of ours is passed over, since it shows the walls as they were when it was drawn."""
    return next((art for art in art_beside(scene.origin.file, scene.origin.root) if not art.is_our("plan")), None)


def _from_base64(text: str) -> bytes:
    try:
        return binascii.a2b_base64(text.partition(",")[2] if text.startswith("data:") else text)
    except ValueError:
        return b""


def own_cell_px(scene: Scene, art: Art, warnings: list[Notice]) -> int:
    """The whole cell size that changes the picture least, unless it must be redrawn and is too large for that."""
    cell_px = max(1, round(art.size_px[0] / scene.extent.width))
    most_px = math.isqrt(_MOST_REDRAWN_PIXELS // scene.squares.count)
    if cell_px <= most_px or _fits(scene, art, cell_px):
        return cell_px
    message = f"At {cell_px} pixels a cell the picture would be too large to redraw, so a cell is {most_px}."
    warnings.append(Notice("picture-reduced", message))
    return most_px


def _fits(scene: Scene, art: Art, cell_px: int) -> bool:
    misfit_px = max(abs(edge - line) for edge, line in zip(scene.extent, scene.squares.box, strict=True)) * cell_px
    return misfit_px < _SAME_PLACE_PX and art.size_px == (scene.squares.columns * cell_px, scene.squares.rows * cell_px)


def board_size_px(scene: Scene, cell_px: int) -> tuple[int, int]:
    width, height = scene.squares.columns * cell_px, scene.squares.rows * cell_px
    limits.enforce(width * height, limits.PICTURE_PIXELS, "pixels in its picture", "give a smaller --cell-px")
    return width, height


def fitted(scene: Scene, art: Art, cell_px: int, warnings: list[Notice]) -> Art:
    """The art on exactly the board's cells. One that already is so keeps its bytes."""
    size = board_size_px(scene, cell_px)
    if _fits(scene, art, cell_px):
        return art
    message = f"The picture was fitted to whole cells of {cell_px} px, and is now {size[0]} by {size[1]} px."
    warnings.append(Notice("picture-fitted", message))
    return _encoded(_resampled(art, scene.extent, size, cell_px), lossless=art.suffix == ".png")


def as_png_or_jpeg(art: Art) -> Art:
    return art if art.suffix != ".webp" else _encoded(art.decoded(), lossless=False)


def _encoded(image: Image.Image, *, lossless: bool) -> Art:
    if lossless or max(image.size) > _JPEG_LONGEST_PX:
        stream = BytesIO()
        image.save(stream, "PNG", compress_level=3)
        return Art(stream.getvalue(), ".png")
    # What is transparent becomes black, as it is on a VTT's table.
    return Art(jpeg_of(backed(image, "black") if image.mode == "RGBA" else image, _JPEG_QUALITY), ".jpg")


def _resampled(art: Art, extent: Box, size: tuple[int, int], cell_px: int) -> Image.Image:
    """Cut off what lies beyond the board, and leave blank any strip of the board that the art misses."""
    image = in_colour(art.decoded())
    placed = Box(*(edge * cell_px for edge in extent))
    # Whole pixels of the result that the art covers; their exact source box keeps every wall on its line.
    left, top = (max(math.ceil(edge - _SAME_PLACE_PX), 0) for edge in placed[:2])
    right, bottom = (min(math.floor(edge + _SAME_PLACE_PX), most) for edge, most in zip(placed[2:], size, strict=True))
    result = Image.new(image.mode, size)
    if left < right and top < bottom:
        across, down = image.width / placed.width, image.height / placed.height
        source = (
            max((left - placed.left) * across, 0),
            max((top - placed.top) * down, 0),
            min((right - placed.left) * across, image.width),
            min((bottom - placed.top) * down, image.height),
        )
        result.paste(image.resize((right - left, bottom - top), Image.Resampling.BICUBIC, source), (left, top))
    return result


def plan_cell_px(scene: Scene) -> int:
    """The source's own cell size, where that gives a picture that a VTT can load."""
    most = min(math.sqrt(_MOST_PIXELS / scene.squares.count), _LONGEST_PX / max(scene.squares.shape))
    return max(1, min(round(scene.pixels_per_cell or _USUAL_CELL_PX), math.floor(most)))


def plain_plan(scene: Scene, cell_px: int, warnings: list[Notice], box: Box | None = None) -> Art:
    """A PNG of exactly the board's cells, or of `box`."""
    warnings.append(Notice("plan-drawn", "There is no picture, so a plain plan was drawn; --image gives one."))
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


def in_colour(image: Image.Image) -> Image.Image:
    """RGB or RGBA, since palette pictures cannot be resized smoothly."""
    if image.mode.startswith("I"):
        image = image.point(lambda grey: grey / 256)  # 16 bits of grey, which `convert` would clip
    return image if image.mode in ("RGB", "RGBA") else image.convert("RGBA" if image.has_transparency_data else "RGB")


def backed(image: Image.Image, colour: str) -> Image.Image:
    """An RGB copy without metadata, in this colour wherever the picture is transparent."""
    flat = Image.new("RGB", image.size, colour)
    flat.paste(image, mask=image if image.mode == "RGBA" else None)
    return flat


def jpeg_of(image: Image.Image, quality: int = 85) -> bytes:
    stream = BytesIO()
    image.save(stream, "JPEG", quality=quality)
    return stream.getvalue()
