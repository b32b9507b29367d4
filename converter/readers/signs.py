"""The signs by which each format is told from its content, and what to give instead of one that we do not read."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from converter import limits
from converter.errors import InputError, NotAMapError
from converter.files.archives import is_zip, open_archive
from converter.files.document import Document
from converter.files.pictures import is_picture_start
from converter.model.stored import BOARD_FORMAT
from converter.model.words import folded

Keys = Mapping[str, Any]

ALCHEMIST_COMMAND = re.compile(r"\s*!dungeonalchemist\b", re.IGNORECASE)
ROLL20_MEMBER = re.compile(r"([^/]+/)?campaign\.json")
SCRAWL_MEMBER = "map"
FANTASY_GROUNDS_KEY = "fantasy_grounds_image"  # in the record that we make of a campaign's map
FANTASY_GROUNDS_ENCRYPTED = (
    "is an encrypted Fantasy Grounds module, as purchased ones are; only your own campaigns and modules can be read"
)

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

_UNKNOWN = "is not a map in any format that vttgrid reads; `vttgrid formats` lists them"
_EXPORT_A_SCENE = "not a scene; in Foundry's Scenes tab, right-click the scene and choose Export Data"
_USE_THE_ORIGINAL = "give the Universal VTT file that the map was made from, or type its walls as an inch map"

_PICTURE = "is a picture of a kind that vttgrid does not read; save it as PNG, JPEG or WebP"
_VIDEO = "is a video, which holds no walls or grid; give the Foundry scene or Universal VTT file that came with it"
_PDF = "is a PDF, which holds no walls or grid; export the map as JSON or Universal VTT from the program that drew it"
_ARCHIVE = "is an archive of a kind that cannot be opened; unpack it, and give the folder"
_DUNGEONDRAFT = "is a Dungeondraft project; open it in Dungeondraft and export it with the mode Universal VTT"
_GODOT = "is a Wonderdraft map or an asset pack, which holds no walls; export a Dungeondraft map as Universal VTT"
_ALCHEMIST = "is a Dungeon Alchemist project; open it there and export it for Foundry or as Universal VTT"
_MAPTOOL = f"is a MapTool map or campaign, which vttgrid does not read; {_USE_THE_ORIGINAL}"
_OWLBEAR = f"is an Owlbear Rodeo backup, which vttgrid does not read; {_USE_THE_ORIGINAL}"
_TILED = (
    "is a Tiled map, which does not say what is a wall; export it as a picture, and draw its walls in the workbench"
)
_FANTASY_GROUNDS = "is a Fantasy Grounds module in which no picture has a grid or walls; give one that has maps"
_WATABOU_TOWN = "is a Watabou city or village, or other GeoJSON; of Watabou's maps, export a One Page Dungeon as JSON"

_BY_START = (
    (rb"GIF8[79]a|BM.{4}\0{4}|II\*\0|MM\0\*|8BPS|.{4}ftyp(avif|heic)", _PICTURE),
    (rb"\x1a\x45\xdf\xa3|.{4}ftyp", _VIDEO),
    (rb"%PDF-", _PDF),
    (rb"Rar!|7z\xbc\xaf|\x1f\x8b", _ARCHIVE),
    (rb"GDPC|GCPF", _GODOT),
)
_BY_XML = ((r"<svg\b", _PICTURE), (r"<map\b[^>]*\btilewidth=", _TILED), (r"<net\.rptools\.", _MAPTOOL))
_BY_MEMBERS = (
    ({"content.xml", "properties.xml"}, _MAPTOOL),
    ({"definition.xml"}, _FANTASY_GROUNDS),
)
# These have no published signature, and their names are only asked once every reader has declined.
_BY_SUFFIX = {".dam": _ALCHEMIST, ".ob2": _OWLBEAR, ".owlbear": _OWLBEAR, ".dungeondraft_map": _DUNGEONDRAFT}
_BY_KEYS = (
    ({"header", "world"}, _DUNGEONDRAFT),
    ({"tilewidth", "layers"}, _TILED),
    ({"formatName", "formatVersion", "data"}, _OWLBEAR),
    ({"type", "features"}, _WATABOU_TOWN),
    ({"schema_version", "maps"}, "is a betteR20 export without maps; export it again with its maps ticked"),
    ({"schema_version", "type"}, "is a Roll20 character or handout, not a page; export the campaign with R20Exporter"),
    ({"packs", "title"}, "is the manifest of a Foundry module or world; give the folder that it is in"),
    *(
        (keys, f"is a Foundry {kind}, {_EXPORT_A_SCENE}")
        for kind, keys in (
            ("actor", {"name", "type", "prototypeToken"}),
            ("actor", {"name", "type", "token", "items"}),
            ("item", {"name", "type", "img", "effects"}),
            ("journal entry", {"name", "pages", "flags"}),
            ("roll table", {"name", "results", "formula"}),
            ("macro", {"name", "command", "scope"}),
            ("playlist", {"name", "sounds", "mode"}),
            ("folder", {"name", "type", "sorting"}),
            ("token", {"actorId", "x", "y"}),
            ("tile", {"texture", "x", "y"}),
        )
    ),
)


def members_of(document: Document) -> list[str]:
    """The files in a zip. Anything else has none."""
    if not is_zip(document.start):
        return []
    with open_archive(document) as archive:
        return archive.names


def is_binary_or_xml(document: Document) -> bool:
    start = document.opening
    # A copy that was cut short is often padded with zeros, and is still a broken map.
    is_binary = _CONTROL_CHARACTER.search(start) or "\0" in start.rstrip("\0")
    return start.lstrip().startswith("<") or bool(is_binary and not _JSON_START.match(start))


def was_meant_for_a_map(document: Document) -> bool:
    """Whether text that does not parse is a broken map, as against prose or some other program's file."""
    start = document.opening.rstrip("\0")
    if not start.strip():
        return document.file is None or document.file.suffix.lower() in _MAP_SUFFIXES
    with suppress(InputError):
        start = start if _JSON_START.match(start) else document.text[:_SEARCHED_CHARACTERS]
    return bool(_JSON_START.match(start) or re.search(_MAP_KEY, start))


def is_picture(document: Document) -> bool:
    return is_picture_start(document.start)


def is_fantasy_grounds(document: Document) -> bool:
    start = document.opening.lstrip()
    return start.startswith("<") and "<root" in start


def is_roll20_zip(document: Document) -> bool:
    names = members_of(document)
    return any(map(ROLL20_MEMBER.fullmatch, names)) and not any(name.endswith("module.json") for name in names)


def is_scrawl_zip(document: Document) -> bool:
    return SCRAWL_MEMBER in members_of(document)


def is_alchemist_text(document: Document) -> bool:
    return bool(ALCHEMIST_COMMAND.match(document.opening))


def is_donjon_tsv(document: Document) -> bool:
    """Tabs, and next to nothing between them but donjon's marks."""
    start = document.opening
    if "\t" not in start or not re.fullmatch(r"[A-Za-z\s]+", start):
        return False
    marks = document.text[:_SEARCHED_CHARACTERS].split()
    return bool(marks) and sum(bool(re.fullmatch(_DONJON_CELL, mark)) for mark in marks) >= 0.8 * len(marks)


def has_keys(*keys: str) -> Callable[[Keys], bool]:
    return lambda top: _has(top, *keys)


def is_board(top: Keys) -> bool:
    return top.get("format") == BOARD_FORMAT


def is_project(top: Keys) -> bool:
    return top.get("format") == "vttgrid-project" or {"sources", "outputs"} <= _folded_keys(top).keys()


def is_uvtt(top: Keys) -> bool:
    return "line_of_sight" in top or _has(top.get("resolution"), "pixels_per_grid")


def is_roll20(top: Keys) -> bool:
    pages = [top, *_entries(top.get("pages")), *_entries(top.get("maps"))]
    return "R20Exporter_format" in top or any(map(_is_roll20_page, pages))


def _is_roll20_page(page: Keys) -> bool:
    if _has(page, "snapping_increment", "width") or _has(page.get("attributes"), "snapping_increment", "width"):
        return True
    return _has(page, "graphics", "paths") and ("width" in page or "attributes" in page)


def is_scrawl(top: Keys) -> bool:
    state = top.get("state")
    is_current = isinstance(state, dict) and _has(state.get("document"), "nodes") and "data" in top
    return is_current or _has(top.get("layerController"), "layers")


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


def least_typed_walls(text: str) -> int:
    """How many walls and sides an inch map has at least, from its text, since so many are slow to parse."""
    if len(text) < limits.WALLS:
        return 0
    lists = re.findall(r"""(?i)points["']?\s*[:=]([\s\d.,+\[\]-]*)""", re.sub(r"#.*", "", text))
    return len(re.findall(r"[\d.]+", " ".join(lists))) // 2 - len(lists)


def is_inch_map_past_the_limit(document: Document) -> bool:
    has_a_table = re.search(r"(?im)^(table\s*[:=]|\[table\])", document.opening)
    return bool(has_a_table) and least_typed_walls(document.text) > limits.WALLS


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


def refusal(document: Document, top: Keys) -> NotAMapError:
    """The error for a document that no reader recognises. `top` is its outermost keys, if it has any."""
    start, members = document.opening.lstrip(), set(members_of(document))
    suffix = document.file.suffix.lower() if document.file else ""
    causes = [
        *(cause for pattern, cause in _BY_START if re.match(pattern, document.start, re.DOTALL)),
        *(cause for pattern, cause in _BY_XML if start.startswith("<") and re.search(pattern, start)),
        *(cause for names, cause in _BY_MEMBERS if names <= members),
        *(cause for known, cause in _BY_SUFFIX.items() if known == suffix),
        *([FANTASY_GROUNDS_ENCRYPTED] if suffix == ".mod" and not members and is_binary_or_xml(document) else []),
        *(["is a project file, not a map; `vttgrid build` makes what it asks for"] if is_project(top) else []),
        *(cause for keys, cause in _BY_KEYS if keys <= top.keys()),
    ]
    return NotAMapError(causes[0] if causes else _UNKNOWN)
