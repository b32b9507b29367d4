"""Finding a scene's picture."""

import binascii
import math
from pathlib import Path
from typing import NamedTuple

from converter.files.pictures import Art, art_at, art_beside, art_in, art_named
from converter.model.notices import Notice
from converter.model.scene import Picture, Scene

# These programs save their pictures with margins, which their maps do not record.
_FORMATS_WITH_MARGINS = ("watabou", "dungeon-scrawl", "roll20")
_SAME_SHAPE = 0.02


class FoundArt(NamedTuple):
    art: Art | None
    warning: Notice | None = None  # why there is none, where one might be expected


def find_art(scene: Scene, image: Path | None) -> FoundArt:
    """The picture from `--image`, from inside the source, from where the source says, or with the source's name."""
    if image:
        return FoundArt(art_at(image))
    picture, origin = scene.picture or Picture(), scene.origin
    if picture.base64:
        art = art_in(_from_base64(picture.base64))
        return FoundArt(art) if art else _missing("The embedded picture cannot be read; --image gives another.")
    if picture.path:
        art = art_named(picture.path, origin.file, origin.root) or _namesake(scene)
        message = f"The picture '{picture.path}' was not found beside the source; --image gives it."
        return FoundArt(art) if art else _missing(message)
    art = _namesake(scene)
    if art and scene.source.get("format") in _FORMATS_WITH_MARGINS:
        message = "The picture beside the source probably has margins; crop it to the map, and give it with --image."
        return FoundArt(None, Notice("picture-ignored", message))
    return FoundArt(art)


def stretch_warnings(scene: Scene, size_px: tuple[int, int]) -> list[Notice]:
    """A picture of another shape than the map is probably the wrong one, or a crop."""
    width, height = size_px
    if math.isclose(width / scene.extent.width, height / scene.extent.height, rel_tol=_SAME_SHAPE):
        return []
    message = f"The picture, {width} by {height} px, is not the map's shape and was stretched to fit it."
    return [Notice("picture-stretched", message)]


def _namesake(scene: Scene) -> Art | None:
    """A plan of ours is passed over, since it shows the walls as they were when it was drawn."""
    return next((art for art in art_beside(scene.origin.file, scene.origin.root) if not art.is_our("plan")), None)


def _missing(message: str) -> FoundArt:
    return FoundArt(None, Notice("picture-missing", message))


def _from_base64(text: str) -> bytes:
    try:
        return binascii.a2b_base64(text.partition(",")[2] if text.startswith("data:") else text)
    except ValueError:
        return b""
