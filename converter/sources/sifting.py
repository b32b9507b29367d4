"""Which of a folder's files are worth reading, and whether one that cannot be read was meant to be a map."""

import re

from converter.errors import InputError, LimitError, NotAMapError
from converter.files.document import Document
from converter.sources.entries import Entry

START_BYTES = 4096

_MAP_SUFFIXES = (".dd2vtt", ".df2vtt", ".uvtt", ".ds")
_TYPED_SUFFIXES = (".yaml", ".yml", ".toml")
_PICTURES = "png jpg jpeg webp gif avif bmp tif tiff svg ico psd xcf"
_MEDIA = "webm mp3 mp4 m4a m4v ogg ogv opus wav flac otf ttf woff woff2"
_WRITINGS = "pdf doc docx xls xlsx odt epub md htm html hbs css less scss js mjs cjs ts js.map css.map py"
_OTHER_KINDS = tuple(f".{suffix}" for suffix in f"{_PICTURES} {_MEDIA} {_WRITINGS}".split())
_NOTES = (".notes.yaml", ".notes.yml", ".notes.json", ".notes.toml")
_SCENE_KEY = re.compile(rb"""\b(walls|grid|gridType|navigation|line_of_sight|resolution|figures)["']?\s*[:=]""")


def is_hidden(entry: Entry) -> bool:
    """What a file manager would not show, or a tool left behind. It is neither read nor counted."""
    return entry.name.startswith(".") or entry.name in ("__MACOSX", "node_modules")


def reason_not_to_read(file: Entry) -> str | None:
    if file.name.lower().endswith(_OTHER_KINDS):
        return "is a picture, sound, document or program"
    if file.name.lower().endswith(_NOTES):
        return "is a notes file"
    if not file.path.is_file():
        return "is not an ordinary file"
    return None


def may_be_adventure_part(entry: Entry) -> bool:
    """Named as foundryvtt-cli names an expanded Adventure's scenes. Such files wait until it has claimed them."""
    return "_Scene_" in entry.name


def may_be_nedb(start: bytes) -> bool:
    """Other programs' .db files, such as Thumbs.db, are binary. An empty one is an empty pack."""
    return start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")[:1] in (b"", b"{")


def judged(error: InputError, document: Document, suffix: str, in_package: bool) -> InputError:
    """The readers judge by content alone. In a folder, a file's name and company say more of what it was meant for."""
    if not isinstance(error, NotAMapError):
        # A module has many files of settings and translations, and their faults are not ours to report.
        is_other = in_package and suffix not in _MAP_SUFFIXES and not _SCENE_KEY.search(document.start)
        return NotAMapError("is not a map") if is_other else error
    if suffix in _MAP_SUFFIXES or (suffix == ".json" and not in_package and not _is_structured(document)):
        return InputError("is damaged, or is not what its name says; export or copy it again")
    return error


def real_cause(error: InputError, suffix: str) -> InputError:
    """A file that the user named is meant for a map, so why it does not parse may say more than 'not a map'."""
    fault = error.__cause__
    if isinstance(fault, InputError) and (suffix in _TYPED_SUFFIXES or isinstance(fault, LimitError)):
        return fault
    return error


def _is_structured(document: Document) -> bool:
    return isinstance(document.parsed, dict | list)
