"""The signs by which each format is told from its content, and what to give instead of one that we do not read."""

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import PurePath
from typing import Any, NamedTuple

from converter import limits
from converter.errors import InputError, NotAMapError
from converter.files.archives import is_zip, open_archive
from converter.files.document import Document
from converter.files.pictures import is_picture_start, other_kind_of_art
from converter.messages import remedy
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

_UNKNOWN = "is not a map in any format that vttgrid reads" + remedy("vttgrid formats", "; `vttgrid formats` lists them")
_PROJECT = "is a project file, not a map" + remedy("vttgrid build", "; `vttgrid build` makes what it asks for")
_EXPORT_A_SCENE = "not a scene; in Foundry's Scenes tab, right-click the scene and choose Export Data"
# Pillow reads these, but they start with no sure sign.
_UNSIGNED_PICTURES = (".tga", ".pcx", ".ppm", ".pgm", ".pbm", ".pnm", ".ico", ".sgi", ".ras", ".j2k")

_OTHER_ART = "which vttgrid cannot read; give a picture of it as PNG or JPEG, or the scene that came with it"
_PDF = "is a PDF, which holds no walls or grid; export the map as JSON or Universal VTT from the program that drew it"
_ARCHIVE = "is an archive of a kind that cannot be opened; unpack it, and give the folder"
_GODOT = "is an asset pack of Dungeondraft or Wonderdraft; export a map that you made with it"
_FANTASY_GROUNDS = "is a Fantasy Grounds module in which no picture has a grid or walls; give one that has maps"
_WATABOU_TOWN = "is a Watabou city or village, or other GeoJSON; of Watabou's maps, export a One Page Dungeon as JSON"

_AS_UVTT = "open it there and export it as Universal VTT"
_DRAW_ITS_WALLS = remedy("vttgrid open", ", and draw its walls with `vttgrid open`")
_AS_PICTURE = "export the map from there as a picture" + _DRAW_ITS_WALLS
_USE_THE_ORIGINAL = (
    "give the Universal VTT file or the picture that its map was made from, or export a picture of the map from there"
)


class ProjectFileError(NotAMapError):
    """Another tool's own save. It holds maps that the GM has to export, and pictures that are only their parts."""


class Tool(NamedTuple):
    """Any one of its signs tells it, once every reader has declined."""

    file: str
    advice: str
    suffixes: str
    keys: str = ""  # all of these, at the top of its JSON
    members: str = ""  # all of these, in its zip or folder
    opening: str = ""  # a pattern in its first bytes

    @property
    def refusal(self) -> ProjectFileError:
        return ProjectFileError(f"is {self.file}, which vttgrid does not read; " + self.advice)


_TOOLS = (
    Tool("a Dungeondraft project", _AS_UVTT, "dungeondraft_map", keys="header world"),
    Tool("a Dungeondraft asset pack", "export a map that you made with it as Universal VTT", "dungeondraft_pack"),
    Tool("a Wonderdraft map", _AS_PICTURE, "wonderdraft_map", opening="^GCPF"),
    Tool("a Dungeon Alchemist project", "open it there and export it for Foundry or as Universal VTT", "dam"),
    Tool("an Arkenforge map", _AS_UVTT, "fgmap"),
    Tool("an Inkarnate map", _AS_PICTURE, "ink"),
    Tool("a Campaign Cartographer map", _AS_PICTURE, "fcw", opening=r"^FCW \(FastCAD"),
    Tool("a Dungeon Painter Studio map", _AS_PICTURE, "dps"),
    Tool("a Worldographer or Hexographer map", _AS_PICTURE, "wxx hxm"),
    Tool("a map of Azgaar's generator", _AS_PICTURE, "", opening=r"^[\d.]+\|File can be loaded in azgaar"),
    Tool("a Tiled map", _AS_PICTURE, "tmx tmj", keys="tilewidth layers", opening=r"<map\b[^>]*\btilewidth="),
    Tool("an LDtk project", _AS_PICTURE, "ldtk"),
    Tool("a painting of GIMP's or Krita's", _AS_PICTURE, "xcf kra ora", members="mergedimage.png"),
    Tool(
        "a MapTool map or campaign",
        _USE_THE_ORIGINAL,
        "rpmap cmpgn",
        members="content.xml properties.xml",
        opening=r"^\W*(<\?xml[^>]*>\s*)?<net\.rptools\.",
    ),
    Tool("a PlanarAlly campaign", _USE_THE_ORIGINAL, "pac paa"),
    Tool("an Owlbear Rodeo backup", _USE_THE_ORIGINAL, "ob2 owlbear", keys="formatName formatVersion data"),
    Tool("an Encounter+ module or campaign", _USE_THE_ORIGINAL, "module campaign"),
    Tool("an AboveVTT backup", _USE_THE_ORIGINAL, "abovevtt"),
)
_BY_START = ((rb"%PDF-", _PDF), (rb"Rar!|7z\xbc\xaf|\x1f\x8b", _ARCHIVE), (rb"GDPC", _GODOT))
_BY_KEYS = (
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


def _members_of(document: Document) -> list[str]:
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
    return is_picture_start(document.start) or (_suffix_of(document) in _UNSIGNED_PICTURES and bool(document.start))


def _suffix_of(document: Document) -> str:
    """By its label, since the `file` of something in a zip is the zip."""
    return PurePath(document.label).suffix.lower() if document.record is None else ""


def is_fantasy_grounds(document: Document) -> bool:
    start = document.opening.lstrip()
    return start.startswith("<") and "<root" in start


def is_roll20_zip(document: Document) -> bool:
    names = [] if tool_by_suffix(_suffix_of(document)) else _members_of(document)  # others have a campaign.json too
    return any(map(ROLL20_MEMBER.fullmatch, names)) and not any(name.endswith("module.json") for name in names)


def is_scrawl_zip(document: Document) -> bool:
    return SCRAWL_MEMBER in _members_of(document)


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


def least_typed_lights(text: str) -> int:
    """Likewise its lights, where it is YAML."""
    block = re.search(r"(?im)^lights *:.*(?:\n(?!\w).*)*", text)
    return len(re.findall(r"(?i)\bat *:", re.sub(r"#.*", "", block[0]))) if block else 0


def is_inch_map_past_the_limit(document: Document) -> bool:
    has_a_table = re.search(r"(?im)^(table\s*[:=]|\[table\])", document.opening)
    return bool(has_a_table) and (
        least_typed_walls(document.text) > limits.WALLS or least_typed_lights(document.text) > limits.LIGHTS
    )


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


def tool_by_suffix(suffix: str) -> Tool | None:
    return next((tool for tool in _TOOLS if suffix.removeprefix(".") in tool.suffixes.split()), None)


def tool_by_members(names: Collection[str]) -> Tool | None:
    return next((tool for tool in _TOOLS if tool.members and all(name in names for name in tool.members.split())), None)


def refusal(document: Document, top: Keys) -> NotAMapError:
    """The error for a document that no reader recognises. `top` is its outermost keys, if it has any."""
    members, suffix = _members_of(document), _suffix_of(document)
    tools = [
        tool_by_suffix(suffix),
        tool_by_members(members),
        *(tool for tool in _TOOLS if tool.keys and _has(top, *tool.keys.split())),
        *(tool for tool in _TOOLS if tool.opening and re.search(tool.opening, document.opening)),
    ]
    if tool := next(filter(None, tools), None):
        return tool.refusal
    art = other_kind_of_art(document.start)
    causes = [
        *([f"is {art}, {_OTHER_ART}"] if art else []),
        *(cause for pattern, cause in _BY_START if re.match(pattern, document.start, re.DOTALL)),
        *([_FANTASY_GROUNDS] if "definition.xml" in members else []),
        *([FANTASY_GROUNDS_ENCRYPTED] if suffix == ".mod" and not members and is_binary_or_xml(document) else []),
        *([_PROJECT] if is_project(top) else []),
        *(cause for keys, cause in _BY_KEYS if keys <= top.keys()),
    ]
    return NotAMapError(causes[0] if causes else _UNKNOWN)
