"""A Foundry scene for Import Data.

It starts as the source's own record, or as an empty one, and is changed only where it differs from the scene.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote, unquote

from converter.files.fields import Fields
from converter.files.json_layout import laid_out
from converter.files.pictures import Art
from converter.files.schema import validate
from converter.model.notices import Notice
from converter.model.scene import Scene
from converter.readers.foundry.canvas import Level, level_of
from converter.writers import Rendered, Request
from converter.writers.foundry.annotations import add_annotations, remove_annotations
from converter.writers.foundry.contents import update_lights, update_tokens, update_walls
from converter.writers.foundry.frame import Frame, empty_record, fit_canvas
from converter.writers.foundry.records import Record, copy_of, give_ids, put
from converter.writers.foundry.regions import update_terrain
from converter.writers.foundry.strictness import make_valid, tighten
from converter.writers.foundry.versions import convert_to, upgrade, version_for
from converter.writers.losses import FOUNDRY, losses
from converter.writers.walls import chosen_walls

_MEDIA = re.compile(r"^data:|\.(a?png|avif|bmp|gif|jpe?g|svg|tiff|webp|m4v|mp4|ogv|webm)(\?.*)?$", re.IGNORECASE)
# Someone may paste the folder's whole path from a file manager.
_UP_TO_DATA_FOLDER = re.compile(r"^([A-Za-z]:|~)?/(.*/)?Data(/|$)")


def render(request: Request) -> Rendered:
    scene, warnings = request.scene, list[Notice]()
    record = _starting_record(request, warnings)
    version = version_for(record, request, warnings)
    convert_to(version, record, _level_read(record, scene), warnings)
    frame = Frame(fit_canvas(record, request, warnings), _level_read(record, scene), version, scene.grid)

    walls = chosen_walls(request, warnings)
    warnings += losses(replace(scene, walls=walls), FOUNDRY)
    update_walls(record, walls, frame)
    update_lights(record, scene.lights, frame)
    token_entries = update_tokens(record, scene.tokens, frame)
    update_terrain(record, scene.areas, frame, warnings)
    picture = link_picture(record, request, frame, warnings)
    tighten(record)
    make_valid(record, frame, warnings)
    give_ids(record)
    add_annotations(record, request, frame, {key: entry["_id"] for key, entry in token_entries.items()})
    give_ids(record)

    validate(record, "foundry-output")
    steps = f"In Foundry {version}, create a scene, right-click it, choose Import Data and pick this file."
    data = laid_out(record, opened=("flags", "flags.vttgrid"))
    return Rendered(data, picture.beside, tuple(warnings), (*picture.advice, steps))


def _starting_record(request: Request, warnings: list[Notice]) -> Record:
    source = request.scene.origin.foundry
    if source is None:
        return empty_record(request.scene)
    if request.for_players:
        # Any tile, note, sound or module's flag could give a secret away, so none is trusted.
        message = "With --players, the source's tiles, drawings, notes, sounds, token art and flags are left out."
        warnings.append(Notice("foundry-rebuilt", message))
        return empty_record(request.scene)
    record = copy_of(source, warnings)
    record["name"] = request.scene.name
    remove_annotations(record)
    upgrade(record)
    return record


def _level_read(record: Record, scene: Scene) -> Level:
    top = Fields(record)
    opening = level_of(top, None)
    return level_of(top, scene.source.get("level")) if opening.name else opening


class Upload(NamedTuple):
    beside: Mapping[str, bytes] = {}
    advice: tuple[str, ...] = ()


def link_picture(record: Record, request: Request, frame: Frame, warnings: list[Notice]) -> Upload:
    """Set the picture's path. Returns what the GM has to upload."""
    scene, place = request.scene, request.options.foundry_path or ""
    path = (scene.picture and scene.picture.path) or ""
    upload = Upload()
    if art := _art_to_upload(request, warnings):
        name = art.file.name if art.file else request.stem + art.suffix
        path = _inside_foundry(place, name)
        upload = Upload({} if art.file else {name: art.data}, (_upload_step(name, path, art),))
    elif place:
        path = _inside_foundry(place, unquote(path).rpartition("/")[2])
    elif not path and scene.source.get("format") != "foundry":
        upload = Upload(
            advice=("The scene has no picture; --image gives one, and --foundry-path FOLDER draws a plan.",)
        )
    if path and not _MEDIA.search(path):
        message = f"Foundry would refuse '{path[:80]}' as a picture, so the scene has none; --image gives one."
        warnings.append(Notice("picture-missing", message))
        path = ""
    if path or scene.picture:
        levels = record.get("levels") or [record]
        holder = next((level for level in levels if level.get("_id") == frame.level.id), levels[0])
        put(holder, "background.src", path or None)
    return upload


def _art_to_upload(request: Request, warnings: list[Notice]) -> Art | None:
    """None for a picture that is already in Foundry. A plan is drawn only when it has a folder to go to."""
    scene, options = request.scene, request.options
    if scene.source.get("format") == "foundry" and not options.image:
        return None
    from converter.writers.art import plain_plan, plan_cell_px, stretch_warnings

    if art := request.art(warnings):
        warnings += stretch_warnings(scene, art.size_px)
    elif options.foundry_path and not _MEDIA.search(options.foundry_path) and not scene.picture:
        art = plain_plan(scene, plan_cell_px(scene), warnings, scene.extent)
    return art


def _upload_step(name: str, path: str, art: Art) -> str:
    saved = "" if art.file else " (saved beside the file that -o names)"
    return f"Upload {name}{saved} so that Foundry has it as Data/{unquote(path)}; --foundry-path changes that."


def _inside_foundry(place: str, name: str) -> str:
    """`place` is the picture's own path, or its folder."""
    place = _UP_TO_DATA_FOLDER.sub("", place.strip().replace("\\", "/"))
    place = place if "://" in place else quote(unquote(place).strip("/"), errors="replace")
    return place if _MEDIA.search(place) else "/".join(filter(None, [place.rstrip("/"), quote(name, errors="replace")]))
