"""Each floor's art in a record: where it goes, and what the GM has to upload. Foundry's own files are only named."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain, count
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import quote, unquote

from converter.errors import UsageError
from converter.files.digests import Data
from converter.files.fields import Fields
from converter.files.finding import files_named
from converter.files.pictures import Art
from converter.messages import remedy
from converter.model.notices import Notice
from converter.model.placement import Tile
from converter.model.scene import Picture
from converter.model.words import plain
from converter.writers import Request
from converter.writers.foundry.frame import FloorToWrite, Frame, art_tile
from converter.writers.foundry.levels import place_by_centre
from converter.writers.foundry.records import Record, entries_at, group_at, put, take

MEDIA = re.compile(r"^data:|\.(a?png|avif|bmp|gif|jpe?g|svg|tiff|webp|m4v|mp4|ogv|webm)(\?.*)?$", re.IGNORECASE)

_NOT_SAVED = remedy("output", " (the map's own picture, which -o does not copy)")
_SAVED_BESIDE = remedy("output", " (which -o saves beside the scene)")
# Someone may paste the folder's whole path from a file manager.
_UP_TO_DATA_FOLDER = re.compile(r"^(([A-Za-z]:|~)?/(.*/)?)?Data(/|$)")
_ON_A_DRIVE = re.compile(r"[A-Za-z]:/")
_MOST_FLOOR_LETTERS = 30


def keeps_its_art(request: Request) -> bool:
    """A Foundry scene's pictures are in the GM's Foundry already, and its tiles stay tiles."""
    return request.scene.source.format == "foundry" and not (request.options.image or request.art.is_veiled)


def is_composed(request: Request) -> bool:
    """Whether one picture of ours takes the place of the floor's background and tiles."""
    return request.art.has_tiles and not keeps_its_art(request)


def art_to_carry(request: Request, warnings: list[Notice]) -> Art | None:
    """The picture that belongs in the floor's `holder_of_art`."""
    return request.art.whole(warnings) if is_composed(request) else request.art.main_picture(warnings)


def holder_of_art(record: Record, floor: FloorToWrite) -> Record:
    """The part of the record whose `src` is, or is to be, the path of the floor's main picture."""
    request, scene, frame = floor.request, floor.scene, floor.frame
    levels = record.get("levels") or [record]
    level = next((one for one in levels if one.get("_id") == frame.level.id), levels[0])
    background, picture = group_at(level, "background"), scene.picture or Picture()
    if is_composed(request):
        for path in ("textures", "background.tint", "background.fit"):
            take(level, path)
        return background
    if not scene.origin.foundry:
        return _laid_as_tiles(record, level, floor) or background
    own = [tile for tile in record["tiles"] if not frame.level.id or frame.level.holds(Fields(tile))]
    tiles = entries_at({"tiles": own}, "tiles.texture")
    holders = [*tiles, background] if picture.placement else [background, *tiles]
    # The art may only show through from the floor below, and is then that floor's to hold.
    spare = {} if picture.path and keeps_its_art(request) else background
    return next((one for one in holders if picture.path and one.get("src") == picture.path), spare)


def _laid_as_tiles(record: Record, level: Record, floor: FloorToWrite) -> Record | None:
    """Add what of a floor's art cannot be a background. Returns the main picture's texture, if that is one."""
    request, extent, picture = floor.request, floor.scene.extent, floor.scene.picture or Picture()
    stack = (request.art.picture_to_name or Picture()).tiles if request.art.has_tiles else ()
    # A level shows those below it by itself.
    tiles = [one for one in stack if MEDIA.search(one.path) and not (one.floor and floor.frame.level.id)]
    if tiles and picture.colour:
        put(level, "backgroundColor" if level is record else "background.color", picture.colour)
    tiles = tiles or [picture.main_tile(extent)]
    is_a_background = picture.is_just(tiles[0], extent) and not picture.placement
    entries = [_tile_entry(tile, order, floor.frame) for order, tile in enumerate(tiles[is_a_background:])]
    record["tiles"] += entries
    textures = (entry["texture"] for entry in entries if not is_a_background)
    return next((texture for texture in textures if texture["src"] == picture.path), None)


def _tile_entry(tile: Tile, order: int, frame: Frame) -> Record:
    entry = art_tile(tile.path or None, tile.placement, frame.canvas.anchor_px, frame.canvas.cell_px)
    texture = entry["texture"]
    if fit := tile.fit:  # Foundry fits art to the box's shape before scaling it
        height = max(round(entry["width"] / fit.aspect), 1)
        texture |= {"fit": fit.mode, "scaleY": plain(texture["scaleY"] * entry["height"] / height, 6)}
        entry |= {"y": round(entry["y"] + (entry["height"] - height) / 2), "height": height}
    if frame.version >= 14:
        place_by_centre(entry, texture)
        if fit:
            entry |= zip("xy", map(round, frame.pixels(tile.placement.point(*fit.anchor))), strict=True)
            texture |= zip(("anchorX", "anchorY"), fit.anchor, strict=True)
    texture |= {"tint": tile.tint} if tile.tint else {}
    entry |= ({"alpha": tile.alpha} if tile.alpha < 1 else {}) | ({"hidden": True} if tile.hidden else {})
    height_up = {"elevation": frame.elevation(0)} if frame.level.id else {}
    return entry | {"sort": entry["sort"] + order} | height_up | frame.on_level()


class Uploads(NamedTuple):
    """What the GM has to upload, and how."""

    beside: dict[str, bytes]
    also_needed: dict[str, Data]  # the user's own files
    steps: list[str]


def link_pictures(holders: Sequence[tuple[Request, Record]], warnings: list[Notice]) -> Uploads:
    """Set the path of each floor's picture. The opening floor is first."""
    uploads, arts = Uploads({}, {}, []), [_art_to_upload(request, warnings) for request, _ in holders]
    for index, ((request, holder), art) in enumerate(zip(holders, arts, strict=True)):
        scene, place = request.scene, request.options.foundry_path or ""
        if index and MEDIA.search(place.strip(' "')):  # that is the opening floor's picture, and these go beside it
            place = place.replace("\\", "/").rpartition("/")[0]
        path = (scene.picture and scene.picture.path) or ""
        if art:
            floor_words = re.sub(r"\W+", " ", scene.floor)[:_MOST_FLOOR_LETTERS].strip()
            path = _upload(art, f"{request.stem} - {floor_words}" if index else request.stem, place, uploads)
        elif place and (path or MEDIA.search(place.strip(' "'))):
            path = _moved(path, place, request, uploads)
        elif not path and scene.source.format != "foundry":
            advice = remedy("image", "; --image gives one, and --foundry-path FOLDER draws a plan.")
            uploads.steps.append(
                (f"The floor {scene.floor}" if holders[1:] else "The scene") + " has no picture" + advice
            )
        if path or (scene.picture and not scene.picture.tiles):
            holder["src"] = usable_path(path, warnings)
    return uploads


def _upload(art: Art, stem: str, place: str, uploads: Uploads) -> str:
    """Returns its path in Foundry."""
    on_disk = None if art.is_redrawn else art.file
    # The source's own picture may bear the output's name, and lie in its folder.
    own_name = on_disk.name if on_disk else stem + ".foundry" * bool(art.file) + art.suffix
    name = _unused(own_name, on_disk, uploads.beside | uploads.also_needed)
    path = _inside_foundry(place, name)
    if on_disk:
        uploads.also_needed[name] = on_disk
        whose = "" if name == own_name else f"{on_disk.parent.name}/"
        uploads.steps.append(_upload_step(whose + own_name, _NOT_SAVED, path))
    else:
        uploads.beside[name] = art.data
        uploads.steps.append(_upload_step(name, _SAVED_BESIDE, path))
    return path


def _unused(name: str, file: Data | None, taken: Mapping[str, Data]) -> str:
    """Two floors' pictures may have one name, in different folders."""
    others = {other.casefold() for other, data in taken.items() if data != file}
    own = PurePosixPath(name)
    names = chain([name], (f"{own.stem}-{number}{own.suffix}" for number in count(2)))
    return next(one for one in names if one.casefold() not in others)


def _moved(earlier: str, place: str, request: Request, uploads: Uploads) -> str:
    """The new path of a picture that is only named."""
    name, origin = unquote(earlier).rpartition("/")[2], request.scene.origin
    path = _inside_foundry(place, name)
    if MEDIA.search(name) and path != earlier:
        own = next(files_named(earlier, origin.path, origin.root), None)
        uploads.steps.append(_upload_step(name if own else f"your copy of {name}", _NOT_SAVED, path))
        uploads.also_needed.update({name: own} if own else {})
    return path


def usable_path(path: str | None, warnings: list[Notice]) -> str | None:
    if path and not MEDIA.search(path):
        hint = remedy("image", "; --image gives one.")
        message = f"Foundry would refuse '{path[:80]}' as a picture, so the scene has none" + hint
        warnings.append(Notice("picture-missing", message))
        return None
    return path or None


def _art_to_upload(request: Request, warnings: list[Notice]) -> Art | None:
    """None for a picture that is already in Foundry. A plan is drawn only when it has a folder to go to."""
    scene, options = request.scene, request.options
    if keeps_its_art(request):
        if scene.veil and scene.picture:
            hint = remedy("image", "; --image gives it.")
            message = "The art was not found, so its secret parts could not be painted over" + hint
            warnings.append(Notice("picture-missing", message))
        return None
    from converter.art.place import stretch_warnings
    from converter.art.plan import plain_plan, plan_cell_px

    if art := art_to_carry(request, warnings):
        warnings += [] if scene.picture and scene.picture.placement else stretch_warnings(scene, art.size_px)
    elif options.foundry_path and not MEDIA.search(options.foundry_path) and not scene.picture:
        art = plain_plan(scene, plan_cell_px(scene), warnings, scene.extent)
    return art


def _upload_step(name: str, whereabouts: str, path: str) -> str:
    folder, _, wanted = unquote(path).rpartition("/")
    where = f"the folder {folder}, which you may have to create" if folder else "the top folder of User Data"
    renamed = "" if name.endswith(wanted) else f", renamed {wanted},"
    advice = remedy("foundry-path", "; --foundry-path changes that.")
    return f"Upload {name}" + whereabouts + f"{renamed} with Foundry's file picker to {where}" + advice


def _inside_foundry(place: str, name: str) -> str:
    """`place` is the picture's own path, or its folder."""
    place = _UP_TO_DATA_FOLDER.sub("", place.strip(' "').replace("\\", "/"))
    if _ON_A_DRIVE.match(place):
        raise UsageError(f"'{place}' is not inside Foundry's Data folder; give a folder that is, like maps")
    place = place if "://" in place else quote(unquote(place).strip("/"), errors="replace")
    return place if MEDIA.search(place) else "/".join(filter(None, [place.rstrip("/"), quote(name, errors="replace")]))
