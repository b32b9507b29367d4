"""Laying a picture on the map, and fitting it to whole cells."""

import math

from PIL import Image

from converter import limits
from converter.art.pixels import MOST_REDRAWN_PIXELS, USUAL_MOST_PIXELS, in_colour, redrawn, reduced
from converter.errors import InputError
from converter.files.pictures import Art, has_shape
from converter.messages import remedy
from converter.model.cells import Box, corners
from converter.model.notices import Notice
from converter.model.scene import Scene

_THIN_RIM_COVER = 0.8  # art that covers this much of the map leaves only a rim
_SAME_PLACE_PX = 0.01


def laid_on_map(scene: Scene, art: Art) -> Art:
    """Art that is shifted, scaled or turned against the map, redrawn so that it fills the scene's extent."""
    placement, extent = scene.picture and scene.picture.placement, scene.extent
    if not (placement and placement.width and placement.height):
        return art
    try:
        image = reduced(in_colour(art.decoded()))
    except InputError:
        return art  # each writer has its own way with damaged art
    most_px = math.sqrt(max(USUAL_MOST_PIXELS, image.width * image.height) / (extent.width * extent.height))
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


def own_cell_px(scene: Scene, art: Art, warnings: list[Notice]) -> int:
    """The whole cell size that changes the picture least, unless it must be redrawn and is too large for that."""
    cell_px = max(1, round(art.size_px[0] / scene.extent.width))
    most_px = math.isqrt(MOST_REDRAWN_PIXELS // scene.squares.count)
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
