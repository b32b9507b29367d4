"""The scene's picture. Foundry stores only its path, and stretches it to the scene's size."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

from converter.files.pictures import Art
from converter.model.notices import Notice
from converter.writers.art import stretch_warnings
from converter.writers.foundry.frame import Frame
from converter.writers.foundry.records import Record, put
from converter.writers.plain_plan import plain_plan, plan_cell_px
from converter.writers.request import Request

_MEDIA = re.compile(r"^data:|\.(a?png|avif|bmp|gif|jpe?g|svg|tiff|webp|m4v|mp4|ogv|webm)(\?.*)?$", re.IGNORECASE)
# Someone may paste the folder's whole path from a file manager.
_UP_TO_DATA_FOLDER = re.compile(r"^([A-Za-z]:|~)?/(.*/)?Data(/|$)")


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
    if art := request.art(warnings):
        warnings += stretch_warnings(scene, art.size())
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
