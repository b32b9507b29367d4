"""Changing a picture's colours, size and kind of file."""

import math
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO

from PIL import Image

from converter.files.pictures import Art

JPEG_LONGEST_PX = 65_500
MOST_REDRAWN_PIXELS = 100_000_000  # a few copies, at four bytes a pixel, are held at once
USUAL_MOST_PIXELS, USUAL_LONGEST_PX = 36_000_000, 16_000  # browsers and graphics cards refuse much larger pictures

_LOSSY_SUFFIXES = (".jpg", ".webp", ".avif")
_JPEG_QUALITY = 90
_STRIP_PX, _STRIP_QUALITY = 256, 95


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


def reduced(image: Image.Image) -> Image.Image:
    return image.reduce(math.ceil(math.sqrt(image.width * image.height / MOST_REDRAWN_PIXELS)))


def redrawn(art: Art, image: Image.Image, *, keeps_clear_parts: bool = False) -> Art:
    """The image, encoded to replace the art. It keeps the art's `file`, so that no output overwrites that."""
    lossless = keeps_clear_parts or art.suffix not in _LOSSY_SUFFIXES
    return replace(_encoded(image, lossless=lossless), file=art.file, is_redrawn=True)


def as_png_or_jpeg(art: Art) -> Art:
    return art if art.suffix != ".webp" else redrawn(art, art.decoded())


def _encoded(image: Image.Image, *, lossless: bool) -> Art:
    if lossless or max(image.size) > JPEG_LONGEST_PX:
        stream = BytesIO()
        image.save(stream, "PNG", compress_level=3)
        return Art(stream.getvalue(), ".png")
    # What is transparent becomes black, as it is on a VTT's table.
    return Art(jpeg_of(backed(image, "black") if image.mode == "RGBA" else image, _JPEG_QUALITY), ".jpg")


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
