"""The picture that goes with a scene: its art, found and fitted where it must be, or else a plain plan."""

import binascii
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageDraw

from converter import limits
from converter.errors import InputError
from converter.files.pictures import (
    Art,
    art_at,
    art_beside,
    art_in,
    art_named,
    has_shape,
    marked,
    other_kind_of_art,
    why_unread,
)
from converter.messages import remedy
from converter.model.cells import Box, Point, corners
from converter.model.notices import Notice
from converter.model.scene import Area, Picture, Scene

# These programs save their pictures with margins, which their maps do not record.
_FORMATS_WITH_MARGINS = ("watabou", "dungeon-scrawl", "roll20")

_LOSSY_SUFFIXES = (".jpg", ".webp", ".avif")
_THIN_RIM_COVER = 0.8  # art that covers this much of the map leaves only a rim
_JPEG_QUALITY = 90
JPEG_LONGEST_PX = 65_500
_SAME_PLACE_PX = 0.01
_MOST_REDRAWN_PIXELS = 100_000_000  # a few copies, at four bytes a pixel, are held at once
_STRIP_PX, _STRIP_QUALITY = 256, 95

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

    It is an upright PNG, JPEG or WebP. Where there is none, but one might be expected, a warning says why.
    """
    if image:
        return _for_any_program(art_at(image))
    art = _sources_art(scene)
    try:
        return _for_any_program(art) if isinstance(art, Art) else art
    except InputError as problem:
        return Notice("picture-missing", "The map's art was left out: " + problem.message + ".")


def _sources_art(scene: Scene) -> Art | Notice | None:
    picture, origin = scene.picture or Picture(), scene.origin
    if picture.base64:
        if art := art_in(data := _from_base64(picture.base64)):
            return art
        cause = f"is {kind}, which vttgrid cannot draw" if (kind := other_kind_of_art(data)) else "cannot be read"
        return Notice("picture-missing", f"The embedded picture {cause}" + remedy("image", "; --image gives another."))
    if picture.path:
        if art := art_named(picture.path, origin.file, origin.root) or _namesake(scene):
            return art
        cause = why_unread(picture.path, origin.file, origin.root)
        return Notice(
            "picture-missing", f"The art '{picture.path}' {cause}" + remedy("image", "; --image gives a picture.")
        )
    art, source_format = _namesake(scene), scene.source.format
    if art and source_format in _FORMATS_WITH_MARGINS:
        hint = remedy("image", ", and give it with --image.")
        message = "The picture beside the source probably has margins; crop it to the map" + hint
        return Notice("picture-ignored", message)
    if art and art.file and source_format == "donjon" and origin.for_players and "player" not in art.file.name.lower():
        return None  # the GM's download marks traps and secret doors
    return art


def _for_any_program(art: Art) -> Art:
    if art.suits_any_program:
        return art
    image = _reduced(in_colour(art.decoded()))
    return redrawn(art, image, keeps_clear_parts=image.mode == "RGBA")


def _reduced(image: Image.Image) -> Image.Image:
    return image.reduce(math.ceil(math.sqrt(image.width * image.height / _MOST_REDRAWN_PIXELS)))


def redrawn(art: Art, image: Image.Image, *, keeps_clear_parts: bool = False) -> Art:
    """These pixels in the art's place. Its file is still an input."""
    lossless = keeps_clear_parts or art.suffix not in _LOSSY_SUFFIXES
    return replace(_encoded(image, lossless=lossless), file=art.file, is_redrawn=True)


def laid_on_map(scene: Scene, art: Art) -> Art:
    """Art that is shifted, scaled or turned against the map, redrawn so that it fills the scene's extent."""
    placement, extent = scene.picture and scene.picture.placement, scene.extent
    if not (placement and placement.width and placement.height):
        return art
    try:
        image = _reduced(in_colour(art.decoded()))
    except InputError:
        return art  # each writer has its own way with damaged art
    most_px = math.sqrt(max(_MOST_PIXELS, image.width * image.height) / (extent.width * extent.height))
    # A whole number, so that no writer has to resample it again.
    cell_px = max(round(min(image.width / abs(placement.width), most_px)), 1)
    size = max(round(extent.width * cell_px), 1), max(round(extent.height * cell_px), 1)
    is_square_on = not placement.rotation and min(placement.width, placement.height) > 0
    if is_square_on and placement.share_covered(extent) >= _THIN_RIM_COVER:
        (left, top), (right, bottom) = placement.outline[::2]
        box = Box(left - extent.left, top - extent.top, right - extent.left, bottom - extent.top)
        return redrawn(art, _resampled(image, box, size, cell_px, fills_rim=True))
    # Where the result's corners lie in the art: top left, bottom left, bottom right, top right.
    shares = (placement.shares_at(corners(extent)[index]) for index in (0, 3, 2, 1))
    quad = [px for across, down in shares for px in (across * image.width, down * image.height)]
    return redrawn(art, image.convert("RGBA").transform(size, Image.Transform.QUAD, quad, Image.Resampling.BICUBIC))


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
    hint = remedy("cell-px", "; give a smaller --cell-px")
    limits.enforce(width * height, limits.PICTURE_PIXELS, "pixels in its picture", remedy=hint)
    return width, height


def fitted(scene: Scene, art: Art, cell_px: int, warnings: list[Notice]) -> Art:
    """The art on exactly the board's cells. One that already is so keeps its bytes."""
    size = board_size_px(scene, cell_px)
    if _fits(scene, art, cell_px):
        return art
    message = f"The picture was fitted to whole cells of {cell_px} px, and is now {size[0]} by {size[1]} px."
    warnings.append(Notice("picture-fitted", message))
    return redrawn(art, _resampled(in_colour(art.decoded()), scene.extent, size, cell_px))


def shrunk(art: Art, longest_px: int, colour: str) -> Image.Image:
    """For looking at: in RGB, backed with a colour. Its strips wait as JPEGs, so only one whole picture is held."""
    scale = min(longest_px / max(art.size_px), 1)
    width, height = (max(round(px * scale), 1) for px in art.size_px)
    strips = [(top, jpeg_of(one, _STRIP_QUALITY)) for top, one in _strips(art.decoded(scale), width, height, colour)]
    result = Image.new("RGB", (width, height))
    for top, strip in strips:
        result.paste(Image.open(BytesIO(strip)), (0, top))
    return result


def _strips(image: Image.Image, width: int, height: int, colour: str) -> Iterator[tuple[int, Image.Image]]:
    """Of the picture at another size, each with its first row."""
    rows_per_row = image.height / height
    rows, margin = math.ceil(_STRIP_PX / rows_per_row), math.ceil(2 * rows_per_row)  # the filter reads so far
    for top in range(0, height, rows):
        bottom = min(top + rows, height)
        start, end = top * rows_per_row, min(bottom * rows_per_row, image.height)
        first, last = max(int(start) - margin, 0), min(math.ceil(end) + margin, image.height)
        strip = in_colour(image.crop((0, first, image.width, last)))
        strip = strip.resize((width, bottom - top), box=(0, start - first, image.width, end - first), reducing_gap=2)
        yield top, backed(strip, colour)


def as_png_or_jpeg(art: Art) -> Art:
    return art if art.suffix != ".webp" else redrawn(art, art.decoded())


def _encoded(image: Image.Image, *, lossless: bool) -> Art:
    if lossless or max(image.size) > JPEG_LONGEST_PX:
        stream = BytesIO()
        image.save(stream, "PNG", compress_level=3)
        return Art(stream.getvalue(), ".png")
    # What is transparent becomes black, as it is on a VTT's table.
    return Art(jpeg_of(backed(image, "black") if image.mode == "RGBA" else image, _JPEG_QUALITY), ".jpg")


def _resampled(
    image: Image.Image, extent: Box, size: tuple[int, int], cell_px: int, *, fills_rim: bool = False
) -> Image.Image:
    """Cut off what lies beyond the board. Any strip that the art misses is blank, unless it `fills_rim`."""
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
        if fills_rim:
            _fill_rim(result, left, top, right, bottom)
    return result


def _fill_rim(image: Image.Image, left: int, top: int, right: int, bottom: int) -> None:
    """Carry the colours at the edge of a box out to the picture's edge, blurred so that they make no streaks."""
    width, height = image.size
    for edge, strip in (
        ((left, top, left + 1, bottom), (0, top, left, bottom)),
        ((right - 1, top, right, bottom), (right, top, width, bottom)),
        ((0, top, width, top + 1), (0, 0, width, top)),
        ((0, bottom - 1, width, bottom), (0, bottom, width, height)),
    ):
        if all(size := (strip[2] - strip[0], strip[3] - strip[1])):
            image.paste(image.crop(edge).reduce(min(size)).resize(size, Image.Resampling.BILINEAR), strip)


def plan_cell_px(scene: Scene) -> int:
    """The source's own cell size, where that gives a picture that a VTT can load."""
    most = min(math.sqrt(_MOST_PIXELS / scene.squares.count), _LONGEST_PX / max(scene.squares.shape))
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


def in_colour(image: Image.Image) -> Image.Image:
    """RGB or RGBA, since palette pictures cannot be resized smoothly."""
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda grey: grey / 256)  # 16 bits of grey, which `convert` would clip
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
