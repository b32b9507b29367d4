"""Finding a scene's picture, and decoding it for the writers that need its pixels."""

from __future__ import annotations

import binascii
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from converter import limits
from converter.errors import InputError, blame
from converter.files.document import read_file
from converter.model.notices import Notice
from converter.model.scene import Scene

if TYPE_CHECKING:
    from PIL import Image

_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")


class Art(NamedTuple):
    """A picture that fills the scene's extent."""

    data: bytes
    suffix: str  # '.png', '.jpg' or '.webp', from its content
    file: Path | None = None

    def opened(self) -> Image.Image:
        """The picture with its size known and its pixels not yet decoded."""
        from PIL import Image

        Image.MAX_IMAGE_PIXELS = None  # our own limit gives the message
        with blame(str(self.file or "")):
            try:
                image = Image.open(BytesIO(self.data), formats=("PNG", "JPEG", "WEBP"))
            except (OSError, ValueError, SyntaxError):
                raise _damaged() from None
            limits.enforce(image.width * image.height, limits.PICTURE_PIXELS, "pixels in its picture")
        return image

    def decoded(self) -> Image.Image:
        image = self.opened()
        with blame(str(self.file or "")):
            try:
                image.load()
            except (OSError, ValueError, SyntaxError):
                raise _damaged() from None
        return image


def find_art(scene: Scene, image: Path | None, warnings: list[Notice]) -> Art | None:
    """The picture from `--image`, from inside the source, or from where the source says that it is."""
    if image:
        with blame(str(image)):
            art = _art(read_file(image), image)
            if art is None:
                raise InputError("is not a PNG, JPEG or WebP picture; save it as one")
        return art
    if scene.picture and scene.picture.base64:
        if art := _art(_from_base64(scene.picture.base64)):
            return art
        warnings.append(Notice("picture-missing", "The embedded picture cannot be read; --image gives another."))
        return None
    for file in _candidates(scene):
        if art := _art(read_file(file), file):
            return art
    if scene.picture:
        message = f"The picture '{scene.picture.path}' was not found beside the source; --image gives it."
        warnings.append(Notice("picture-missing", message))
    return None


def _damaged() -> InputError:
    return InputError("the picture is damaged or cut off; export it again, or give another with --image")


def _from_base64(text: str) -> bytes:
    try:
        return binascii.a2b_base64(text.partition(",")[2] if text.startswith("data:") else text)
    except ValueError:
        return b""


def _art(data: bytes, file: Path | None = None) -> Art | None:
    for suffix, matches in (
        (".png", data.startswith(b"\x89PNG")),
        (".jpg", data.startswith(b"\xff\xd8\xff")),
        (".webp", data[:4] == b"RIFF" and data[8:12] == b"WEBP"),
    ):
        if matches:
            return Art(data, suffix, file)
    return None


def _candidates(scene: Scene) -> Iterator[Path]:
    """Files under the folder that the user gave: each tail of the named path, then the source's own name."""
    file, root = scene.origin.file, scene.origin.root
    if file is None or root is None:
        return
    named = unquote(scene.picture.path or "") if scene.picture else ""
    parts = [part for part in named.replace("\\", "/").split("/") if part.strip(". ") and ":" not in part]
    folders = [folder for folder in file.absolute().parents if folder.is_relative_to(root.absolute())]
    paths = [folder.joinpath(*parts[first:]) for first in range(len(parts)) for folder in folders]
    paths += [file.with_suffix(spelling) for suffix in _SUFFIXES for spelling in (suffix, suffix.upper())]
    for path in paths:
        try:
            if path.is_file() and path.resolve().is_relative_to(root.resolve()):
                yield path
        except (OSError, ValueError):
            continue
