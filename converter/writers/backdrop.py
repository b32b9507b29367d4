"""The map's art, made ready to lie under a drawing."""

from io import BytesIO
from typing import NamedTuple

from PIL import Image

from converter.drawing import palette
from converter.errors import InputError
from converter.model.notices import Notice
from converter.model.scene import Box
from converter.writers.request import Request

_JPEG_QUALITY = 85
_LARGEST_SIDE_PX = 8192
_SHAPE_TOLERANCE = 0.03


class Backdrop(NamedTuple):
    image: Image.Image  # RGB
    box: Box  # where it lies, in cells

    def jpeg(self) -> bytes:
        return jpeg_of(self.image)


def jpeg_of(image: Image.Image) -> bytes:
    buffer = BytesIO()
    image.save(buffer, "JPEG", quality=_JPEG_QUALITY)
    return buffer.getvalue()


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
    if abs(pixels.width / pixels.height * extent.height / extent.width - 1) > _SHAPE_TOLERANCE:
        message = "The art is not the shape of the map and was stretched to fit; check that the walls lie on it."
        warnings.append(Notice("picture-stretched", message))
    width, height = (
        max(1, min(have, round(cells * cell_px), _LARGEST_SIDE_PX))
        for have, cells in ((pixels.width, extent.width), (pixels.height, extent.height))
    )
    return Backdrop(_flattened(pixels, (width, height)), extent)


def _flattened(pixels: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Resized, on the floor's colour where it is transparent, and without its metadata."""
    if pixels.mode.startswith("I"):
        pixels = pixels.point(lambda grey: grey / 256)  # 16 bits of grey, which `convert` would clip
    if pixels.mode not in ("RGB", "RGBA"):
        pixels = pixels.convert("RGBA" if pixels.has_transparency_data else "RGB")
    pixels = pixels.resize(size, Image.Resampling.LANCZOS, reducing_gap=2)
    flat = Image.new("RGB", size, palette.FLOOR)
    flat.paste(pixels, mask=pixels if pixels.mode == "RGBA" else None)
    return flat
