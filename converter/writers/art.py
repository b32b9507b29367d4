"""Finding a scene's picture."""

import binascii
from pathlib import Path

from converter.files.pictures import Art, art_at, art_in, art_near
from converter.model.notices import Notice
from converter.model.scene import Picture, Scene

__all__ = ["Art", "find_art"]


def find_art(scene: Scene, image: Path | None, warnings: list[Notice]) -> Art | None:
    """The picture from `--image`, from inside the source, or from where the source says that it is."""
    if image:
        return art_at(image)
    picture = scene.picture or Picture()
    if picture.base64:
        art = art_in(_from_base64(picture.base64))
        message = "The embedded picture cannot be read; --image gives another."
    else:
        art = art_near(scene.origin.file, scene.origin.root, picture.path or "")
        message = f"The picture '{picture.path}' was not found beside the source; --image gives it."
    if art is None and scene.picture:
        warnings.append(Notice("picture-missing", message))
    return art


def _from_base64(text: str) -> bytes:
    try:
        return binascii.a2b_base64(text.partition(",")[2] if text.startswith("data:") else text)
    except ValueError:
        return b""
