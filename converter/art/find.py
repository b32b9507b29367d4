"""Finding the picture that goes with a scene."""

import binascii
from pathlib import Path

from converter.art.pixels import in_colour, redrawn, reduced
from converter.errors import InputError
from converter.files.pictures import Art, art_at, art_beside, art_in, art_named, other_kind_of_art, why_unread
from converter.messages import remedy
from converter.model.building import floors_of
from converter.model.notices import Notice
from converter.model.scene import Picture, Scene
from converter.model.words import folded

# These programs save their pictures with margins, which their maps do not record.
_FORMATS_WITH_MARGINS = ("watabou", "dungeon-scrawl", "roll20")


def find_art(scene: Scene, image: Path | None) -> Art | Notice | None:
    """The picture from `--image`, from inside the source, from where the source says, or with the source's name.

    It is an upright PNG, JPEG or WebP. Where there is none, but one might be expected, a warning says why.
    """
    if image:
        return _for_any_program(art_at(image))
    art = _sources_art(scene)
    try:
        return _for_any_program(art) if isinstance(art, Art) else art
    except InputError as problem:
        return Notice("picture-missing", "The map's art was left out: " + problem.message + ".")


def _sources_art(scene: Scene) -> Art | Notice | None:
    picture, origin = scene.picture or Picture(), scene.origin
    if picture.base64:
        if art := art_in(data := _from_base64(picture.base64)):
            return art
        cause = f"is {kind}, which vttgrid cannot draw" if (kind := other_kind_of_art(data)) else "cannot be read"
        return Notice("picture-missing", f"The embedded picture {cause}" + remedy("image", "; --image gives another."))
    if picture.path:
        if art := art_named(picture.path, origin) or _namesake(scene):
            return art
        cause = why_unread(picture.path, origin)
        return Notice(
            "picture-missing", f"The art '{picture.path}' {cause}" + remedy("image", "; --image gives a picture.")
        )
    art, source_format = _namesake(scene), scene.source.format
    if art and source_format in _FORMATS_WITH_MARGINS:
        hint = remedy("image", ", and give it with --image.")
        message = "The picture beside the source probably has margins; crop it to the map" + hint
        return Notice("picture-ignored", message)
    return art


def _for_any_program(art: Art) -> Art:
    if art.suits_any_program:
        return art
    image = reduced(in_colour(art.decoded()))
    return redrawn(art, image, keeps_clear_parts=image.mode == "RGBA")


def _namesake(scene: Scene) -> Art | None:
    """A plan of ours is passed over, since it shows the walls as they were when it was drawn.

    Of the floors that one file holds, only the one nearest the ground takes that file's namesake.
    """
    origin = scene.origin
    same_file = (floor for floor in floors_of(scene) if floor.origin.path == origin.path)
    if min(same_file, key=lambda floor: abs(floor.floor_elevation)).floor != scene.floor:
        return None
    name, art = next(((name, art) for name, art in art_beside(origin) if not art.is_our("plan")), ("", None))
    # donjon's picture for the GM has just the map's name, and marks traps and secret doors.
    is_gms = scene.source.format == "donjon" and origin.path and folded(Path(name).stem) == folded(origin.path.stem)
    return None if is_gms and origin.for_players else art


def _from_base64(text: str) -> bytes:
    try:
        return binascii.a2b_base64(text.partition(",")[2] if text.startswith("data:") else text)
    except ValueError:
        return b""
