"""A Foundry scene for Import Data.

It starts as the source's own record, or as an empty one, and is changed only where it differs from the scene.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote, unquote

from converter.errors import UsageError
from converter.files.digests import Data
from converter.files.fields import Fields
from converter.files.finding import files_named
from converter.files.json_layout import laid_out
from converter.files.pictures import Art
from converter.files.replacing import receipt_for
from converter.files.schema import validate
from converter.messages import remedy
from converter.model.notices import Notice
from converter.model.scene import Scene
from converter.readers.foundry.canvas import Level, build_of, level_of
from converter.writers import Rendered, Request
from converter.writers.foundry.annotations import add_annotations, remove_annotations
from converter.writers.foundry.contents import add_walls, update_lights, update_tokens, update_walls
from converter.writers.foundry.frame import Frame, empty_record, fit_canvas, shrink_contents
from converter.writers.foundry.lighting import update_lighting
from converter.writers.foundry.players import clear_secrets, keep_one_level, restore_sound
from converter.writers.foundry.records import Record, copy_of, entries_at, give_ids, group_at
from converter.writers.foundry.regions import areas_not_held, update_terrain
from converter.writers.foundry.strictness import make_valid, tighten
from converter.writers.foundry.teleports import import_steps
from converter.writers.foundry.versions import Migration, version_for
from converter.writers.lights import hidden_bearer_warnings
from converter.writers.losses import FOUNDRY
from converter.writers.walls import walls_for

_NOT_SAVED = remedy("output", " (the map's own picture, which -o does not copy)")
_SAVED_BESIDE = remedy("output", " (which -o saves beside the scene)")

MEDIA = re.compile(r"^data:|\.(a?png|avif|bmp|gif|jpe?g|svg|tiff|webp|m4v|mp4|ogv|webm)(\?.*)?$", re.IGNORECASE)
# Someone may paste the folder's whole path from a file manager.
_UP_TO_DATA_FOLDER = re.compile(r"^(([A-Za-z]:|~)?/(.*/)?)?Data(/|$)")
_ON_A_DRIVE = re.compile(r"[A-Za-z]:/")


def render(request: Request) -> Rendered:
    warnings: list[Notice] = []
    record, picture = record_of(request, warnings)
    upload = _link_picture(picture, request, warnings)
    if not picture.get("src"):  # no art came for the tile that was to hold it
        record["tiles"] = [tile for tile in record["tiles"] if tile.get("texture") is not picture]
    for art in upload.beside.values():
        record["flags"]["vttgrid"]["picture"] = receipt_for(art)
    version = build_of(Fields(record))[0]
    steps = f"In Foundry {version}, create a scene, right-click it, choose Import Data and pick the .json file."
    advice = [*upload.advice, steps, *import_steps(record)]
    if not request.scene.origin.foundry and any(wall.has_height for wall in request.scene.walls):
        advice.append("Turn on the Wall Height module: without it Foundry takes a low or overhead wall for a full one.")
    data = laid_out(record, opened=("flags", "flags.vttgrid"))
    return Rendered(data, upload.beside, tuple(warnings), tuple(advice), also_needed=upload.also_needed)


def record_of(request: Request, warnings: list[Notice], *, leaves_actors: bool = False) -> tuple[Record, Record]:
    """The scene's valid record, and the part of it whose `src` is, or is to be, the path of the map's picture.

    A scene that `leaves_actors` behind keeps every token's stats in its flags, as a token without an actor does.
    """
    scene, record = request.scene, _starting_record(request, warnings)
    migration = Migration(record, version_for(record, request, warnings), _level_read(record, scene))
    migration.start()
    frame = Frame(fit_canvas(record, request, warnings), _level_read(record, scene), migration.version, scene.grid)
    if scene.origin.foundry and scene.source.enlargement:
        shrink_contents(record, scene, frame)

    to_write = scene if request.for_players else replace(scene, areas=areas_not_held(scene.areas, record, frame))
    walls = walls_for(replace(request, scene=to_write), FOUNDRY, warnings)
    update_lights(record, scene, frame)
    if request.for_players and scene.origin.foundry:
        source_walls = clear_secrets(record, scene, frame, veils_art=request.art.is_veiled)
        add_walls(record, (*walls, *scene.light_walls), frame)
        restore_sound(record, source_walls, frame)
    elif scene.origin.foundry:
        update_walls(record, walls, frame, scene.walls)
    else:
        add_walls(record, (*walls, *scene.light_walls), frame)
        warnings += hidden_bearer_warnings(scene)
    token_entries = update_tokens(record, request, frame, keeps_stats=leaves_actors or request.for_players)
    update_lighting(record, scene, frame, warnings)
    migration.finish(warnings)
    update_terrain(record, scene.areas, frame, warnings)
    tighten(record)
    make_valid(record, frame, warnings)
    give_ids(record)
    add_annotations(record, request, frame, {key: entry["_id"] for key, entry in token_entries.items()})
    give_ids(record)
    validate(record, "foundry-output")
    return record, _picture_holder(record, scene, frame)


def _starting_record(request: Request, warnings: list[Notice]) -> Record:
    source = request.scene.origin.foundry
    if source is None:
        return empty_record(request.scene)
    record = copy_of(source, warnings)
    record["name"] = request.scene.name
    remove_annotations(record)
    if request.for_players:
        keep_one_level(record, _level_read(record, request.scene))
    return record


def _level_read(record: Record, scene: Scene) -> Level:
    top = Fields(record)
    opening = level_of(top, None)
    return level_of(top, scene.source.level) if opening.name else opening


def _picture_holder(record: Record, scene: Scene, frame: Frame) -> Record:
    levels = record.get("levels") or [record]
    background = group_at(next((one for one in levels if one.get("_id") == frame.level.id), levels[0]), "background")
    tiles = list(entries_at(record, "tiles.texture"))
    # Art that has no path yet matches an empty background too.
    holders = [*tiles, background] if scene.picture and scene.picture.placement else [background, *tiles]
    return next((one for one in holders if scene.picture and one.get("src") == scene.picture.path), background)


class Upload(NamedTuple):
    beside: Mapping[str, bytes] = {}
    advice: tuple[str, ...] = ()
    also_needed: Mapping[str, Data] = {}


def _link_picture(holder: Record, request: Request, warnings: list[Notice]) -> Upload:
    """Set the picture's path. Returns what the GM has to upload."""
    scene, place = request.scene, request.options.foundry_path or ""
    path = (scene.picture and scene.picture.path) or ""
    upload = Upload()
    if art := _art_to_upload(request, warnings):
        on_disk = None if art.is_redrawn else art.file
        # The source's own picture may bear the output's name, and lie in its folder.
        name = on_disk.name if on_disk else request.stem + ".foundry" * bool(art.file) + art.suffix
        path = _inside_foundry(place, name)
        if on_disk:
            upload = Upload({}, (_upload_step(name, _NOT_SAVED, path),), {name: on_disk})
        else:
            upload = Upload({name: art.data}, (_upload_step(name, _SAVED_BESIDE, path),))
    elif place:
        name = unquote(path).rpartition("/")[2]
        path, earlier = _inside_foundry(place, name), path
        if MEDIA.search(name) and path != earlier:
            own = next(files_named(earlier, scene.origin.file, scene.origin.root), None)
            step = _upload_step(name if own else f"your copy of {name}", _NOT_SAVED, path)
            upload = Upload({}, (step,), {name: own} if own else {})
    elif not path and scene.source.format != "foundry":
        advice = remedy("image", "; --image gives one, and --foundry-path FOLDER draws a plan.")
        upload = Upload(advice=("The scene has no picture" + advice,))
    if path or scene.picture:
        holder["src"] = usable_path(path, warnings)
    return upload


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
    if scene.source.format == "foundry" and not (options.image or request.art.is_veiled):
        if scene.veil and scene.picture:
            hint = remedy("image", "; --image gives it.")
            message = "The art was not found, so its secret parts could not be painted over" + hint
            warnings.append(Notice("picture-missing", message))
        return None
    from converter.art.place import stretch_warnings
    from converter.art.plan import plain_plan, plan_cell_px

    if art := request.art.main_picture(warnings):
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
