"""Which of a folder's files are worth reading, and whether one that cannot be read was meant to be a map."""

import re

from converter.errors import InputError
from converter.files.text import encoding_of
from converter.sources.entries import Entry

MAP_SUFFIXES = (".dd2vtt", ".df2vtt", ".uvtt", ".ds")
START_BYTES = 4096

_DATA_SUFFIXES = (".json", ".yaml", ".yml", ".toml", ".txt", ".xml")
_PICTURES = r"png|jpe?g|webp|gif|avif|bmp|tiff?|svg|ico|psd|xcf"
_MEDIA = r"webm|mp[34]|m4[av]|og[gv]|opus|wav|flac|[ot]tf|woff2?"
_WRITINGS = r"pdf|docx?|xlsx?|odt|epub|md|html?|hbs|css|less|scss|[mc]?js|ts|map|py"
_OTHER_KIND = re.compile(rf".*\.({_PICTURES}|{_MEDIA}|{_WRITINGS})", re.IGNORECASE | re.DOTALL)
_NOTES = re.compile(r".*\.notes\.(ya?ml|json|toml)", re.IGNORECASE | re.DOTALL)
_MAP_WORDS = re.compile(
    rb"""(?m)(^|["'])(walls|table|figures|line_of_sight|pixels_per_grid|gridType|tokenVision|navName)["']?\s*[:=]"""
    rb"|vttgrid-board|!scenes!|!dungeonalchemist|<occluders"
)
_SNIFFED_BYTES = 65_536


def is_hidden(entry: Entry) -> bool:
    """What a file manager would not show, or a tool left behind. It is neither read nor counted."""
    return entry.name.startswith(".") or entry.name in ("__MACOSX", "node_modules")


def reason_not_to_read(file: Entry) -> str | None:
    if _OTHER_KIND.fullmatch(file.name):
        return "is a picture, sound, document or program"
    if _NOTES.fullmatch(file.name):
        return "is a notes file"
    if not file.path.is_file():
        return "is not an ordinary file"
    return None


def was_meant_as_map(file: Entry, in_package: bool) -> bool:
    """Any broken JSON may be a map, except among a module's many settings and translations."""
    if file.suffix in MAP_SUFFIXES or (file.suffix == ".json" and not in_package):
        return True
    if file.suffix not in _DATA_SUFFIXES:
        return False
    try:
        return bool(_MAP_WORDS.search(file.read_bytes(_SNIFFED_BYTES).replace(b"\0", b"")))
    except InputError:
        return True


def is_binary(start: bytes) -> bool:
    return b"\0" in start and encoding_of(start) is None


def may_be_nedb(start: bytes) -> bool:
    """Other programs' .db files, such as Thumbs.db, are binary. An empty one is an empty pack."""
    return start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")[:1] in (b"", b"{")
