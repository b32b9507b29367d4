"""Decoded pictures: making them fit to resize, and saving them as JPEG."""

from io import BytesIO

from PIL import Image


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
