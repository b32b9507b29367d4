"""The scene's picture. Foundry stores only its path, and stretches it to the scene's size."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote, unquote

from converter.model.notices import Notice
from converter.writers.art import find_art
from converter.writers.foundry.frame import Frame
from converter.writers.foundry.records import Record, put
from converter.writers.request import Request
from converter.writers.vtt_picture import stretch_warnings

_MEDIA = re.compile(r"^data:|\.(a?png|avif|bmp|gif|jpe?g|svg|tiff|webp|m4v|mp4|ogv|webm)(\?.*)?$", re.IGNORECASE)
# Someone may paste the folder's whole path from a file manager.
_UP_TO_DATA_FOLDER = re.compile(r"^([A-Za-z]:|~)?/(.*/)?Data(/|$)")


class Upload(NamedTuple):
    beside: Mapping[str, bytes] = {}
    advice: tuple[str, ...] = ()


def link_picture(record: Record, request: Request, frame: Frame, warnings: list[Notice]) -> Upload:
    """Set the picture's path. Returns what the GM has to upload."""
    scene, options = request.scene, request.options
    named = (scene.picture and scene.picture.path) or ""
    is_in_foundry = scene.source.get("format") == "foundry" and not options.image
    art = None if is_in_foundry else find_art(scene, options.image, warnings)
    upload = Upload()
    if art:
        warnings += stretch_warnings(scene, art)
        name = art.file.name if art.file else request.stem + art.suffix
        path = _inside_foundry(options.foundry_path or "", name)
        where = "" if art.file else ", saved beside the file that -o names,"
        advice = f"Upload {name}{where} to {unquote(path)} in Foundry's Data folder; --foundry-path changes the place."
        upload = Upload({} if art.file else {name: art.data}, (advice,))
    elif options.foundry_path:
        path = _inside_foundry(options.foundry_path, unquote(named).rpartition("/")[2])
    else:
        path = named
    if path and not _MEDIA.search(path):
        message = f"Foundry would refuse '{path[:80]}' as a picture, so the scene has none; --image gives one."
        warnings.append(Notice("picture-missing", message))
        path = ""
    if path or scene.picture:
        levels = record.get("levels") or [record]
        holder = next((level for level in levels if level.get("_id") == frame.level.id), levels[0])
        put(holder, "background.src", path or None)
    return upload


def _inside_foundry(place: str, name: str) -> str:
    """`place` is the picture's own path, or its folder."""
    place = _UP_TO_DATA_FOLDER.sub("", place.strip().replace("\\", "/"))
    place = place if "://" in place else quote(unquote(place).strip("/"), errors="replace")
    return place if _MEDIA.search(place) else "/".join(filter(None, [place.rstrip("/"), quote(name, errors="replace")]))
