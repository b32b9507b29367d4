"""Files that are mistaken for maps we read: what each is, and what to give instead."""

import re

from converter.errors import NotAMapError
from converter.files.document import Document
from converter.readers.signs import Keys, members_of, opening

_UNKNOWN = "is not a map in any format that vttgrid reads; `vttgrid formats` lists them"
_EXPORT_A_SCENE = "not a scene; in Foundry's Scenes tab, right-click the scene and choose Export Data"
_USE_THE_ORIGINAL = "give the Universal VTT file that the map was made from, or type its walls as an inch map"

_PICTURE = (
    "is a picture, which holds no walls or grid; export the map as Universal VTT from the program that drew it, "
    "or type its walls as an inch map and add the picture with --image"
)
_VIDEO = "is a video, which holds no walls or grid; give the Foundry scene or Universal VTT file that came with it"
_PDF = "is a PDF, which holds no walls or grid; export the map as JSON or Universal VTT from the program that drew it"
_ARCHIVE = "is an archive of a kind that cannot be opened; unpack it, and give the folder"
_DUNGEONDRAFT = "is a Dungeondraft project; open it in Dungeondraft and export it with the mode Universal VTT"
_GODOT = "is a Wonderdraft map or an asset pack, which holds no walls; export a Dungeondraft map as Universal VTT"
_ALCHEMIST = "is a Dungeon Alchemist project; open it there and export it for Foundry or as Universal VTT"
_MAPTOOL = f"is a MapTool map or campaign, which vttgrid does not read; {_USE_THE_ORIGINAL}"
_OWLBEAR = f"is an Owlbear Rodeo backup, which vttgrid does not read; {_USE_THE_ORIGINAL}"
_TILED = "is a Tiled map, which does not say what is a wall; export it as a picture, and type its walls as an inch map"
_FANTASY_GROUNDS = "is a Fantasy Grounds module; give a map's XML file from beside its picture in the images folder"
_WATABOU_TOWN = "is a Watabou city or village, or other GeoJSON; of Watabou's maps, export a One Page Dungeon as JSON"

_BY_START = (
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|BM.{4}\0{4}|II\*\0|MM\0\*|8BPS|.{4}ftyp(avif|heic)", _PICTURE),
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


def refusal(document: Document, top: Keys) -> NotAMapError:
    """The error for a document that no reader recognises. `top` is its outermost keys, if it has any."""
    start, members = opening(document).lstrip(), set(members_of(document))
    suffix = document.file.suffix.lower() if document.file else ""
    causes = [
        *(cause for pattern, cause in _BY_START if re.match(pattern, document.start, re.DOTALL)),
        *(cause for pattern, cause in _BY_XML if start.startswith("<") and re.search(pattern, start)),
        *(cause for names, cause in _BY_MEMBERS if names <= members),
        *(cause for known, cause in _BY_SUFFIX.items() if known == suffix),
        *(cause for keys, cause in _BY_KEYS if keys <= top.keys()),
    ]
    return NotAMapError(causes[0] if causes else _UNKNOWN)
