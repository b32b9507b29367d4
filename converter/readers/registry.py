"""The formats that can be read, and how each is told from its content."""

from collections.abc import Callable
from typing import Any, NamedTuple

from converter.errors import NotAMapError, UsageError, choices
from converter.files.document import Document
from converter.files.typed import same_word
from converter.model.stored import BOARD_FORMAT


class Reader(NamedTuple):
    name: str
    title: str
    module: str  # under converter.readers, with `read(document, options) -> Scene`
    recognises: Callable[[Document], bool]


def _top_level(document: Document) -> dict[str, Any]:
    return document.value if isinstance(document.value, dict) else {}


def _is_fantasy_grounds(document: Document) -> bool:
    start = document.start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
    return start.startswith(b"<") and b"<root" in start


def _is_board(document: Document) -> bool:
    return _top_level(document).get("format") == BOARD_FORMAT


def _is_uvtt(document: Document) -> bool:
    top = _top_level(document)
    return "line_of_sight" in top or (
        isinstance(top.get("resolution"), dict) and "pixels_per_grid" in top["resolution"]
    )


def _is_inch_map(document: Document) -> bool:
    return any(same_word(key, _top_level(document)) for key in ("table", "figures", "feet_per_inch"))


def _is_foundry_scene(document: Document) -> bool:
    top = _top_level(document)
    if "walls" in top:
        return any(key in top for key in ("grid", "width", "gridType", "padding", "lights", "tokens"))
    return "grid" in top and "width" in top and "name" in top


# Those that are not JSON, YAML or TOML come first, since asking for a document's value parses it.
READERS = (
    Reader("fantasy-grounds", "Fantasy Grounds XML sidecar", "fantasy_grounds", _is_fantasy_grounds),
    Reader("board", "vttgrid board (.board.json)", "board", _is_board),
    Reader("uvtt", "Universal VTT (.dd2vtt, .uvtt, .df2vtt)", "uvtt", _is_uvtt),
    Reader("inch", "inch map (YAML, JSON or TOML)", "inch_map", _is_inch_map),
    Reader("foundry", "Foundry VTT scene, versions 0.6 to 14", "foundry", _is_foundry_scene),
)


def reader_named(name: str) -> Reader:
    names = [reader.name for reader in READERS]
    if (known := same_word(name, names)) is None:
        raise UsageError(f"'{name}' is not a format that can be read; {choices(name, names)}")
    return READERS[names.index(known)]


def reader_for(document: Document, name: str | None = None) -> Reader:
    """The reader that is named, or else the first that recognises the document."""
    if name:
        return reader_named(name)
    for reader in READERS:
        if reader.recognises(document):
            return reader
    raise NotAMapError("is not a map in any format that vttgrid reads; `vttgrid formats` lists them")
