"""Picture files: telling their kind, finding them beside a source, and decoding them within the limits."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

from converter import limits
from converter.errors import InputError, blame
from converter.files.document import read_file
from converter.files.finding import Content, files_named, namesakes

if TYPE_CHECKING:
    from PIL import Image

OurPicture = Literal["drawing", "plan"]  # an annotated board, or a plain stand-in for art

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")
_SUFFIX_BY_FORMAT = {"PNG": ".png", "JPEG": ".jpg", "MPO": ".jpg", "WEBP": ".webp"}
_DAMAGE = (OSError, ValueError, SyntaxError, IndexError)  # as Pillow reports it
_USUAL_PACKING = -1  # Pillow chooses
_SAME_SHAPE = 0.02
_WEBP_LONGEST_PX = 16_383
_MARK_KEY, _EXIF_SOFTWARE = "Software", 0x131
_MARK_WITHIN_BYTES = 1024  # after the header and a palette


@dataclass(frozen=True)
class Art:
    """A picture that fills the scene's extent."""

    data: bytes
    suffix: str  # '.png', '.jpg' or '.webp', from its content
    file: Path | None = None

    def is_our(self, kind: OurPicture) -> bool:
        """Whether `marked` wrote it. A WebP's tags come last."""
        tags = self.data[-_MARK_WITHIN_BYTES:] if self.data.startswith(b"RIFF") else self.data[:_MARK_WITHIN_BYTES]
        return f"\0vttgrid {kind}".encode() in tags

    @property
    def is_ours(self) -> bool:
        return any(map(self.is_our, get_args(OurPicture)))

    @cached_property
    def size_px(self) -> tuple[int, int]:
        """Width and height, once the file is known to be whole."""
        with self._opened() as image:
            size = image.size
            if image.draft(None, (1, 1)):  # a JPEG has no checksums, but decodes quickly at an eighth of its size
                image.load()
            else:
                image.verify()
        return size

    def decoded(self) -> Image.Image:
        with self._opened() as image:
            image.load()
        return image

    @contextmanager
    def _opened(self) -> Iterator[Image.Image]:
        with blame(str(self.file or "")):
            try:
                image = _identified(self.data)
                limits.enforce(image.width * image.height, limits.PICTURE_PIXELS, "pixels in its picture")
                yield image
            except _DAMAGE:
                raise InputError(
                    "the picture is damaged or cut off; export it again, or give another with --image"
                ) from None


def is_picture_start(data: bytes) -> bool:
    return bool(re.match(rb"\x89PNG|\xff\xd8\xff|RIFF.{4}WEBP", data, re.DOTALL))


def has_shape(size_px: tuple[int, int], columns: float, rows: float) -> bool:
    """Whether a picture covers so many cells without being stretched."""
    return math.isclose(size_px[0] / columns, size_px[1] / rows, rel_tol=_SAME_SHAPE)


def art_in(data: bytes, file: Path | None = None) -> Art | None:
    """These bytes as a picture, or None if they are not a PNG, a JPEG or a WebP."""
    try:
        return Art(data, _SUFFIX_BY_FORMAT[_identified(data).format or ""], file)
    except _DAMAGE:
        return None


def art_at(file: Path) -> Art:
    """The picture that the user named."""
    with blame(str(file)):
        if art := art_in(read_file(file), file):
            return art
        raise InputError("is not a PNG, JPEG or WebP picture, or is damaged or cut off; save it as one")


def art_named(named: str, source: Path | None, root: Path | None) -> Art | None:
    """The picture at a path that a source gives, inside the folder or zip `root`."""
    return next(_art_among(files_named(named, source, root)), None)


def art_beside(source: Path | None, root: Path | None) -> Iterator[Art]:
    """The pictures that share a source's name and folder."""
    return _art_among(namesakes(source, root, PICTURE_SUFFIXES))


def marked(image: Image.Image, kind: OurPicture, suffix: str = ".png") -> bytes:
    """A picture that says that we drew it, so that a later run neither takes it for art nor fears to replace it."""
    import zlib

    from PIL.PngImagePlugin import PngInfo

    stream, chunks = BytesIO(), PngInfo()
    if suffix == ".png":
        chunks.add_text(_MARK_KEY, f"vttgrid {kind}")
        # A plan is runs of a few flat colours, which pack both faster and smaller as runs.
        image.save(stream, "PNG", pnginfo=chunks, compress_type=zlib.Z_RLE if kind == "plan" else _USUAL_PACKING)
    else:
        if suffix == ".webp":
            limits.enforce(max(image.size), _WEBP_LONGEST_PX, "pixels along a side", "write a PNG, or give --cell-px")
        tags = image.getexif()
        tags[_EXIF_SOFTWARE] = f"vttgrid {kind}"
        image.save(stream, "WEBP" if suffix == ".webp" else "JPEG", exif=tags, quality=90, subsampling=0)
    return stream.getvalue()


def _identified(data: bytes) -> Image.Image:
    """With its size known and its pixels not yet decoded."""
    # Naming the three decoders spares Pillow from loading all of its others to find WebP's.
    from PIL import Image, JpegImagePlugin, PngImagePlugin, WebPImagePlugin  # noqa: F401

    Image.MAX_IMAGE_PIXELS = None  # our own limit gives the message
    return Image.open(BytesIO(data), formats=("PNG", "JPEG", "WEBP"))


def _art_among(files: Iterable[Content]) -> Iterator[Art]:
    return (art for file in files if (art := art_in(*file)) and not art.is_our("drawing"))
