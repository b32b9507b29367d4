"""Picture files: telling their kind, finding them beside a source, and decoding them within the limits."""

from __future__ import annotations

import math
import re
import struct
import warnings
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from io import SEEK_CUR, SEEK_END, BytesIO
from pathlib import Path
from typing import IO, TYPE_CHECKING, Literal, NamedTuple, get_args

from converter import limits
from converter.errors import InputError, blame
from converter.files.digests import Data
from converter.files.document import START_BYTES, opened_file, read_file
from converter.files.finding import files_named, namesakes
from converter.messages import remedy
from converter.model.origin import Origin

if TYPE_CHECKING:
    from PIL import Image

OurPicture = Literal["drawing", "plan"]  # an annotated board, or a plain stand-in for art

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".jfif", ".avif", ".gif", ".bmp", ".tif", ".tiff", ".jp2", ".tga")

_USUAL_SUFFIXES = {"PNG": ".png", "JPEG": ".jpg", "MPO": ".jpg", "WEBP": ".webp"}  # of the kinds that every VTT takes
# Pillow hands EPS, which IPTC may wrap, to Ghostscript and WMF to Windows. Of the others it reads only the header.
_NEVER_OPENED = ("EPS", "IPTC", "WMF", "MPEG", "BUFR", "GRIB", "HDF5")
_PICTURE_START = (
    rb"\x89PNG|\xff\xd8\xff|RIFF.{4}WEBP|GIF8[79]a|BM.{4}\0{4}|II[*+]\0|MM\0[*+]|8BPS|qoif\0|DDS \|\0|.{4}jP  \r"
    rb"|.{4}ftyp(.{4}){0,6}avi[fs]"
)
# Art that Pillow cannot read: what it is, how it starts, and its suffixes.
_OTHER_ART = (
    ("a HEIC photo", rb".{4}ftyp(hei[cx]|mif1)", "heic|heif"),
    ("a JPEG XL picture", rb"\xff\x0a|.{4}JXL ", "jxl"),
    ("a video", rb"\x1a\x45\xdf\xa3|.{4}ftyp|OggS.{25}theora|RIFF.{4}AVI ", "webm|mp4|m4v|ogv|mov|mkv|avi"),
    ("an SVG drawing", rb"(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<svg\b", "svgz?"),
    ("a PostScript drawing", rb"%!PS|\xc5\xd0\xd3\xc6", "eps"),
    ("a compressed texture", rb"\xabKTX|sB\x13\0", "ktx2|basis"),
)
# What Pillow's decoders raise for a damaged file.
_DAMAGE = (OSError, ValueError, SyntaxError, LookupError, TypeError, EOFError, RuntimeError, struct.error)
_USUAL_PACKING = -1  # Pillow chooses
_SAME_SHAPE = 0.02
_WEBP_LONGEST_PX = 16_383
_BLOCK_BYTES = 2**26  # Linux keeps Pillow's smaller blocks when they are freed, once for each of a server's threads
_MARK_KEY, _EXIF_SOFTWARE = "Software", 0x131
_EXIF_ORIENTATION, _TURNED, _ON_ITS_SIDE = 0x112, range(2, 9), range(5, 9)
_MARK_WITHIN_BYTES = 1024  # after the header and a palette


class Header(NamedTuple):
    """What a picture's first bytes say of it."""

    suffix: str
    size_px: tuple[int, int]  # when upright
    is_opaque: bool


@dataclass(frozen=True)
class Art:
    """A picture, undecoded."""

    content: Data  # a file is read only as it is needed, since it may hold hundreds of megabytes
    suffix: str  # from its content
    file: Path | None = None  # that it was read from
    is_redrawn: bool = False  # so `data` is not what `file` holds

    @property
    def data(self) -> bytes:
        return bytes_of(self.content)

    def is_our(self, kind: OurPicture) -> bool:
        """Whether `marked` wrote it. A WebP's tags come last."""
        with _stream_of(self.content) as stream:
            if (tags := stream.read(_MARK_WITHIN_BYTES)).startswith(b"RIFF"):
                stream.seek(max(stream.seek(0, SEEK_END) - _MARK_WITHIN_BYTES, 0))
                tags = stream.read()
        return f"\0vttgrid {kind}".encode() in tags

    @property
    def is_ours(self) -> bool:
        return any(map(self.is_our, get_args(OurPicture)))

    @property
    def suits_any_program(self) -> bool:
        """Programs differ in which other kinds they take, and in whether they turn a photo by its Exif tag."""
        return self.suffix in _USUAL_SUFFIXES.values() and self._orientation not in _TURNED

    @cached_property
    def size_px(self) -> tuple[int, int]:
        """Width and height when upright, once the file is known to be whole."""
        if self.suffix not in _USUAL_SUFFIXES.values():
            return self.decoded().size
        with self._opened() as image:
            size_px = self._upright(image.size)
            if image.draft(None, (1, 1)):  # a JPEG has no checksums, but decodes quickly at an eighth of its size
                image.load()
            else:
                image.verify()
        return size_px

    @cached_property
    def header(self) -> Header:
        with self._opened() as image:
            return Header(self.suffix, self._upright(image.size), not image.has_transparency_data)

    def decoded(self, least_scale: float = 1) -> Image.Image:
        """Upright. Of an animation, the first frame. A JPEG takes less memory if it may come smaller."""
        from PIL import ImageOps

        with self._opened() as image:
            image.draft(None, (math.ceil(image.width * least_scale), math.ceil(image.height * least_scale)))
            image.load()
            if self._orientation in _TURNED:
                with suppress(*_DAMAGE):  # it turns the picture first, and then rewrites tags that may be mangled
                    ImageOps.exif_transpose(image, in_place=True)
        return image

    def _upright(self, size_px: tuple[int, int]) -> tuple[int, int]:
        return size_px[::-1] if self._orientation in _ON_ITS_SIDE else size_px

    @cached_property
    def _orientation(self) -> object:
        with suppress(InputError), self._opened() as image:
            if image.format == "TIFF":  # Pillow turns these by itself
                return None
            if image.format != "PNG" or _png_has_tags(self.content):  # Pillow decodes a whole PNG to look for them
                return image.getexif().get(_EXIF_ORIENTATION)
        return None

    @contextmanager
    def _opened(self) -> Iterator[Image.Image]:
        with blame(str(self.file or "")), _stream_of(self.content) as stream:
            try:
                image = _identified(stream)
                limits.enforce(image.width * image.height, limits.PICTURE_PIXELS, "pixels in its picture")
                yield image
            except _DAMAGE:
                raise InputError(
                    "the picture is damaged or cut off; export it again"
                    + remedy("image", ", or give another with --image")
                ) from None


def is_picture_start(data: bytes) -> bool:
    return bool(re.match(_PICTURE_START, data, re.DOTALL))


def other_kind_of_art(data: bytes, path: str = "") -> str | None:
    """What to call art that cannot be read, such as 'a video', by its content or else its name."""
    by_start = (kind for kind, start, _ in _OTHER_ART if re.match(start, data, re.DOTALL))
    by_name = (kind for kind, _, suffix in _OTHER_ART if re.search(rf"(?i)\.({suffix})(\?|$)", path))
    return None if is_picture_start(data) else next(by_start, None) or next(by_name, None)


def why_unread(named: str, origin: Origin) -> str:
    """The end of a sentence about a path at which `art_named` gives no whole picture."""
    file = next(files_named(named, origin.path, origin.root), None)
    if kind := other_kind_of_art(bytes_of(file or b"", START_BYTES), named):
        return f"is {kind}, which vttgrid cannot draw"
    if file and Art(file, "").is_our("drawing"):
        return "was drawn by vttgrid"
    if file is not None:
        return "is damaged, or is no picture"
    return "is on the web, and is not fetched" if re.match(r"https?://", named) else "was not found beside the source"


def has_shape(size_px: tuple[int, int], columns: float, rows: float) -> bool:
    """Whether a picture covers so many cells without being stretched."""
    return math.isclose(size_px[0] / columns, size_px[1] / rows, rel_tol=_SAME_SHAPE)


def art_in(content: Data) -> Art | None:
    """These bytes or this file as a picture, or None if Pillow does not know it for one."""
    with _stream_of(content) as stream:
        try:
            kind = _identified(stream).format or ""
        except _DAMAGE:
            return None
    return Art(content, _USUAL_SUFFIXES.get(kind, f".{kind.lower()}"), content if isinstance(content, Path) else None)


def art_at(file: Path) -> Art:
    """The picture that the user named."""
    with blame(str(file)):
        if art := art_in(file):
            return art
        kind = other_kind_of_art(read_file(file, START_BYTES)) or "not a picture, or is damaged or cut off"
        raise InputError(f"is {kind}; give a PNG or JPEG of the map")


def art_among(files: Iterable[Data]) -> Iterator[Art]:
    """Those that are pictures, except our annotated drawings."""
    return (art for file in files if (art := art_in(file)) and not art.is_our("drawing"))


def art_named(named: str, origin: Origin) -> Art | None:
    """The picture at a path that a source gives, inside the folder or zip that the user named."""
    return next(art_among(files_named(named, origin.path, origin.root)), None)


def art_beside(origin: Origin) -> Iterator[tuple[str, Art]]:
    """The pictures that share a source's name and folder, with their own names. The players' version is first."""
    files = namesakes(origin.path, origin.root, PICTURE_SUFFIXES)
    return ((name, art) for name, file in files for art in art_among([file]))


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
            advice = remedy("cell-px", ", or give --cell-px")
            limits.enforce(max(image.size), _WEBP_LONGEST_PX, "pixels along a side", "write a PNG", advice)
        tags = image.getexif()
        tags[_EXIF_SOFTWARE] = f"vttgrid {kind}"
        image.save(stream, "WEBP" if suffix == ".webp" else "JPEG", exif=tags, quality=90, subsampling=0)
    return stream.getvalue()


def bytes_of(content: Data, most_bytes: int = -1) -> bytes:
    with _stream_of(content) as stream:
        return stream.read(most_bytes)


def _stream_of(content: Data) -> AbstractContextManager[IO[bytes]]:
    return BytesIO(content) if isinstance(content, bytes) else opened_file(content)


def _png_has_tags(content: Data) -> bool:
    """A chunk is its length, its name, its data and a checksum."""
    with _stream_of(content) as stream:
        stream.seek(8)
        while (header := stream.read(8)) and header[4:] not in (b"eXIf", b"IEND"):
            stream.seek(int.from_bytes(header[:4]) + 4, SEEK_CUR)
    return header[4:] == b"eXIf"


def _identified(stream: IO[bytes]) -> Image.Image:
    """With its size known and its pixels not yet decoded."""
    # Naming the three usual decoders spares Pillow from loading all of its others to find WebP's.
    from PIL import Image, JpegImagePlugin, PngImagePlugin, UnidentifiedImageError, WebPImagePlugin  # noqa: F401

    Image.MAX_IMAGE_PIXELS = None  # our own limit gives the message
    Image.core.set_block_size(_BLOCK_BYTES)  # type: ignore[attr-defined]
    warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")  # about tags that we do not need
    with suppress(UnidentifiedImageError):
        return Image.open(stream, formats=("PNG", "JPEG", "WEBP"))
    Image.init()
    return Image.open(stream, formats=[kind for kind in Image.ID if kind not in _NEVER_OPENED])
