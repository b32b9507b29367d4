"""The signs by which each format is told from its content. No reader is imported to look for them."""

import re
from collections.abc import Mapping
from typing import Any

from converter.files.archives import is_zip, open_archive
from converter.files.document import Document
from converter.files.text import encoding_of
from converter.model.stored import BOARD_FORMAT
from converter.model.words import folded

Keys = Mapping[str, Any]

ALCHEMIST_COMMAND = re.compile(r"\s*!dungeonalchemist\b", re.IGNORECASE)
ROLL20_MEMBER = re.compile(r"([^/]+/)?campaign\.json")
SCRAWL_MEMBER = "map"

_CONTROL_CHARACTER = re.compile(r"[\x01-\x08\x0e-\x19]")
_JSON_START = re.compile(r"""\s*(\[\s*)?\{\s*(["'/]|$)""")
# These two are seldom needed and slow to compile, so they wait until they are used.
_DONJON_CELL = r"(?i)F|D[SP]?[TBLR]|S(UU?|DD?)"
_MAP_KEY = r"""(?imx)(^|[{,])[ \t]*(\[+|["'])?(
    (feet[_ -]per[_ -]inch | line_of_sight | gridType) ["']?[ \t]*[:=]
    | (table|figures|walls) (\]|["']?[ \t]*[:=][ \t]*\d
        |["']?[ \t]*[:=]?[ \t]*([{\[\#&]|\r?\n\s*(-[ ]*(\{|\w+:)|width|height)))
)"""
_MAP_SUFFIXES = (".json", ".yaml", ".yml", ".toml", ".dd2vtt", ".df2vtt", ".uvtt", ".ds", ".tsv", ".xml")
_SCENE_KEYS = ("grid", "width", "gridType", "padding", "lights", "tokens")
_SEARCHED_CHARACTERS = 1_000_000


def opening(document: Document) -> str:
    """A document's first few thousand bytes as text, whatever they are."""
    return document.start.decode(encoding_of(document.start) or "utf-8", "replace")


def members_of(document: Document) -> list[str]:
    """The files in a zip. Anything else has none."""
    if not is_zip(document.start):
        return []
    with open_archive(document) as archive:
        return archive.names


def is_binary_or_xml(document: Document) -> bool:
    start = opening(document)
    # A copy that was cut short is often padded with zeros, and is still a broken map.
    is_binary = _CONTROL_CHARACTER.search(start) or "\0" in start.rstrip("\0")
    return start.lstrip().startswith("<") or bool(is_binary and not _JSON_START.match(start))


def was_meant_for_a_map(document: Document) -> bool:
    """Whether text that does not parse is a broken map, as against prose or some other program's file."""
    start = opening(document).rstrip("\0")
    if not start.strip():
        return document.file is None or document.file.suffix.lower() in _MAP_SUFFIXES
    return bool(_JSON_START.match(start) or re.search(_MAP_KEY, document.text[:_SEARCHED_CHARACTERS]))


def is_fantasy_grounds(document: Document) -> bool:
    start = opening(document).lstrip()
    return start.startswith("<") and "<root" in start


def is_roll20_zip(document: Document) -> bool:
    names = members_of(document)
    return any(map(ROLL20_MEMBER.fullmatch, names)) and not any(name.endswith("module.json") for name in names)


def is_scrawl_zip(document: Document) -> bool:
    return SCRAWL_MEMBER in members_of(document)


def is_alchemist_text(document: Document) -> bool:
    return bool(ALCHEMIST_COMMAND.match(opening(document)))


def is_donjon_tsv(document: Document) -> bool:
    """Tabs, and next to nothing between them but donjon's marks."""
    start = opening(document)
    if "\t" not in start or not re.fullmatch(r"[A-Za-z\s]+", start):
        return False
    marks = document.text[:_SEARCHED_CHARACTERS].split()
    return bool(marks) and sum(bool(re.fullmatch(_DONJON_CELL, mark)) for mark in marks) >= 0.8 * len(marks)


def is_board(top: Keys) -> bool:
    return top.get("format") == BOARD_FORMAT


def is_uvtt(top: Keys) -> bool:
    return "line_of_sight" in top or _has(top.get("resolution"), "pixels_per_grid")


def is_roll20(top: Keys) -> bool:
    pages = [top, *_entries(top.get("pages")), *_entries(top.get("maps"))]
    return "R20Exporter_format" in top or any(map(_is_roll20_page, pages))


def _is_roll20_page(page: Keys) -> bool:
    if _has(page, "snapping_increment", "width") or _has(page.get("attributes"), "snapping_increment", "width"):
        return True
    return _has(page, "graphics", "paths") and ("width" in page or "attributes" in page)


def is_alchemist(top: Keys) -> bool:
    return _has(top, "pixelsPerTile", "walls")


def is_scrawl(top: Keys) -> bool:
    state = top.get("state")
    is_current = isinstance(state, dict) and _has(state.get("document"), "nodes") and "data" in top
    return is_current or _has(top.get("layerController"), "layers")


def is_watabou(top: Keys) -> bool:
    return _has(top, "rects", "doors")


def is_donjon(top: Keys) -> bool:
    return _has(top, "cells", "cell_bit")


def is_inch_map(top: Keys) -> bool:
    """People type these, so one with a slip in it must still be known, and be told of the slip."""
    plan = _folded_keys(top)
    table = _folded_keys(plan.get("table"))
    if "feet-per-inch" in plan or "width" in table or "height" in table:
        return True
    if "table" in plan:
        return any(key in plan for key in ("figures", "walls", "areas", "moves"))
    if any("at" in _folded_keys(figure) for figure in _entries(plan.get("figures"))):
        return True
    return any("points" in _folded_keys(wall) for wall in _entries(plan.get("walls")))


def is_foundry_scene(top: Keys) -> bool:
    """Tokens and tiles have a width too, lights have `walls`, and other games' levels have both."""
    has_grid = "grid" in top and not isinstance(top["grid"], list | bool)
    if has_grid and "width" in top and ("name" in top or "walls" in top):
        return True
    walls = top.get("walls")
    if not isinstance(walls, list):
        return False
    if any("c" in wall for wall in _entries(walls)):
        return any(key in top for key in _SCENE_KEYS)
    return not walls and sum(key in top for key in _SCENE_KEYS) >= 2


def _has(value: Any, *keys: str) -> bool:
    return isinstance(value, dict) and all(key in value for key in keys)


def _entries(value: Any) -> list[Keys]:
    """The first few groups of keys in what may be a list."""
    return [entry for entry in value[:20] if isinstance(entry, dict)] if isinstance(value, list) else []


def _folded_keys(value: Any) -> Keys:
    return {folded(key): entry for key, entry in value.items()} if isinstance(value, dict) else {}
