"""The map's art, made ready to lie under a drawing."""

from typing import NamedTuple

from PIL import Image

from converter.drawing import palette
from converter.errors import InputError
from converter.model.notices import Notice
from converter.model.scene import Box
from converter.writers.art import stretch_warnings
from converter.writers.pixels import backed, in_colour, jpeg_of
from converter.writers.request import Request

_LARGEST_SIDE_PX = 8192


class Backdrop(NamedTuple):
    image: Image.Image  # RGB
    box: Box  # where it lies, in cells

    def jpeg(self) -> bytes:
        return jpeg_of(self.image)


def find_backdrop(request: Request, cell_px: float, warnings: list[Notice]) -> Backdrop | None:
    """The art at no more than `cell_px` pixels a cell. Damaged art is an error only when `--image` named it."""
    art = request.art(warnings)
    if art is None:
        return None
    try:
        pixels = art.decoded()
    except InputError as problem:
        if request.options.image:
            raise
        warnings.append(Notice("picture-missing", f"The map is drawn without its art: {problem.cause}."))
        return None
    extent = request.scene.extent
    warnings += stretch_warnings(request.scene, pixels.size)
    width, height = (
        max(1, min(have, round(cells * cell_px), _LARGEST_SIDE_PX))
        for have, cells in ((pixels.width, extent.width), (pixels.height, extent.height))
    )
    resized = in_colour(pixels).resize((width, height), Image.Resampling.LANCZOS, reducing_gap=2)
    return Backdrop(backed(resized, palette.FLOOR), extent)
