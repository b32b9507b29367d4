"""The picture that goes to a VTT with the walls: the map's art, fitted where it must be, or a plain plan."""

from __future__ import annotations

import math
from io import BytesIO
from typing import TYPE_CHECKING

from converter import limits
from converter.files.pictures import Art
from converter.model.notices import Notice
from converter.model.scene import Box, Scene

if TYPE_CHECKING:
    from PIL import Image

_JPEG_QUALITY = 90
_JPEG_LONGEST_PX = 65_500
_SAME_PLACE_PX = 0.01


def own_cell_px(scene: Scene, art: Art) -> int:
    """The whole cell size that changes the picture least."""
    return max(1, round(art.size()[0] / scene.extent.width))


def board_size_px(scene: Scene, cell_px: int) -> tuple[int, int]:
    width, height = scene.columns * cell_px, scene.rows * cell_px
    limits.enforce(width * height, limits.PICTURE_PIXELS, "pixels in its picture", "give a smaller --cell-px")
    return width, height


def fitted(scene: Scene, art: Art, cell_px: int, warnings: list[Notice]) -> Art:
    """The art on exactly the board's cells. One that already is so keeps its bytes."""
    size = board_size_px(scene, cell_px)
    misfit_px = max(abs(edge - line) for edge, line in zip(scene.extent, scene.board_box, strict=True)) * cell_px
    if misfit_px < _SAME_PLACE_PX and art.size() == size:
        return art
    message = f"The picture was fitted to whole cells of {cell_px} px, and is now {size[0]} by {size[1]} px."
    warnings.append(Notice("picture-fitted", message))
    return _encoded(_resampled(art, scene.extent, size, cell_px), lossless=art.suffix == ".png")


def as_png_or_jpeg(art: Art) -> Art:
    return art if art.suffix != ".webp" else _encoded(art.decoded(), lossless=False)


def _encoded(image: Image.Image, *, lossless: bool) -> Art:
    from converter.writers.pixels import backed, jpeg_of

    if lossless or max(image.size) > _JPEG_LONGEST_PX:
        stream = BytesIO()
        image.save(stream, "PNG", compress_level=3)
        return Art(stream.getvalue(), ".png")
    # What is transparent becomes black, as it is on a VTT's table.
    return Art(jpeg_of(backed(image, "black") if image.mode == "RGBA" else image, _JPEG_QUALITY), ".jpg")


def _resampled(art: Art, extent: Box, size: tuple[int, int], cell_px: int) -> Image.Image:
    """Cut off what lies beyond the board, and leave blank any strip of the board that the art misses."""
    from PIL import Image

    from converter.writers.pixels import in_colour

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
