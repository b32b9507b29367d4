"""Roll20 pages, as the R20Exporter and betteR20 browser extensions save them. Roll20 has no export of its own.

It follows kakaroto/R20Exporter and R20Converter, redweller/betterR20, and PathMath in Roll20/roll20-api-scripts, and
has not been tried on a real file.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from converter import limits
from converter.errors import NotAMapError
from converter.files.archives import is_zip, open_archive
from converter.files.document import Document
from converter.files.fields import Fields
from converter.messages import remedy
from converter.model.cells import Box, Point, midpoint
from converter.model.lighting import Light
from converter.model.notices import Notice
from converter.model.origin import Origin, Source
from converter.model.scene import Scene, Side, Token, Wall, WallKind
from converter.model.transform import enforce_counts, fitted_into, within_size_limit
from converter.model.units import SQUARE_FT, Length, unit_named
from converter.model.words import plain
from converter.options import ReadOptions
from converter.readers.common import OTHER_GRID, note_decorations, only_page
from converter.readers.roll20.doors import WallPath, with_doors
from converter.readers.roll20.hexes import SHAPES, jumpgate_hexes, likeliest, older_hexes
from converter.readers.roll20.lighting import System, darkvision_ft, light_of, read_lighting, system_of
from converter.readers.roll20.paths import Line, lines_of, number_in
from converter.readers.signs import ROLL20_MEMBER, is_roll20

UNIT_PX = 70  # a page's width and height count these, whatever its cell size

# A named picture that is wider than this and stands for no character is a roof or a title.
_WIDEST_PLAIN_TOKEN_CELLS = 6
_NEARLY_SQUARE_CELLS = 0.5


class Page(NamedTuple):
    name: str
    grid: str
    cell_px: float
    cell: Length
    scale_stated: bool
    extent: Box
    lighting_system: System

    def point(self, x_px: float, y_px: float) -> Point:
        return x_px / self.cell_px, y_px / self.cell_px


def _attributes_of(entry: Fields) -> Fields:
    """betteR20 nests what R20Exporter keeps at the top of a page or a character."""
    return entry["attributes"] if isinstance(entry["attributes"].value, dict) else entry


def _page_of(top: Fields) -> Page:
    attributes = _attributes_of(top)
    increment = number_in(attributes["snapping_increment"], 1)
    grid = attributes["grid_type"].text().lower() or "square"
    if increment < 1e-3:
        grid, increment = "gridless", 1
        top.warn("gridless", f"This page has no grid; cells of {UNIT_PX} px were laid over it.")
    elif grid not in ("square", *SHAPES):
        top.notices.append(OTHER_GRID)
    width, height = (attributes[key].quiet.positive() for key in ("width", "height"))
    distance = number_in(attributes["scale_number"], 0)
    scale_stated = distance >= 1e-6
    cell = (
        Length(distance, unit_named(attributes["scale_units"].text("ft"))) if scale_stated else Length(SQUARE_FT, "ft")
    )
    if scale_stated and increment != 1:
        other = f"{plain(cell.size * increment)}{cell.unit}"
        message = (
            f"A cell is {plain(increment)} of Roll20's 70 px unit, and was taken to be {cell}, since a page's scale "
            "counts by the cell" + remedy("scale", f"; if this one counts by the unit, give --scale {other}.")
        )
        top.notices.append(Notice("scale-guessed", message, guess="scale"))
    extent = Box(0, 0, width / increment, height / increment)
    name = attributes["name"].text().strip()
    return Page(name, grid, UNIT_PX * increment, cell, scale_stated, extent, system_of(attributes))


def read(document: Document, options: ReadOptions) -> Scene:
    top = Fields(_content(only_page(split(document) or [document])))
    page = _page_of(top)
    graphics = list(top["graphics"])
    scenery = [graphic for graphic in graphics if not _is_token(graphic, page)]
    lights = tuple(_lights(scenery, page))
    note_decorations(
        top,
        {
            "picture": len(scenery) - len(lights),
            "drawing": sum(path["layer"].value != "walls" for path in top["paths"]),
            "label": len([*top["texts"], *top["text"]]),
        },
    )
    scene = Scene(
        name=page.name or document.stem,
        extent=page.extent,
        source=Source("roll20", grid=page.grid),
        cell=page.cell,
        scale="stated" if page.scale_stated else "assumed",
        pixels_per_cell=page.cell_px,
        walls=(*_walls(top, page, options.door_colour), *_openings(top, page)),
        lights=lights,
        lighting=read_lighting(_attributes_of(top)),
        tokens=tuple(within_size_limit(_tokens(graphics, page), top.notices)),
        warnings=tuple(top.notices),
    )
    return _on_its_hexes(scene, top, page) if page.grid in SHAPES else scene


def _on_its_hexes(scene: Scene, top: Fields, page: Page) -> Scene:
    shape, attributes = SHAPES[page.grid], _attributes_of(top)
    offset_px = number_in(attributes["grid_offset_x"], 0), number_in(attributes["grid_offset_y"], 0)
    engines = [older_hexes(shape, page.cell_px / UNIT_PX), jumpgate_hexes(shape, page.cell_px, offset_px)]
    has_newer_parts = any(offset_px) or any(path["points"] for path in top["paths"])
    tokens_px = [(token.at[0] * page.cell_px, token.at[1] * page.cell_px) for token in scene.tokens]
    hexes, (across_px, down_px) = likeliest(engines[::-1] if has_newer_parts else engines, tokens_px)
    extent = Box(0, 0, page.extent.width * page.cell_px / across_px, page.extent.height * page.cell_px / down_px)
    enforce_counts(scene)
    return replace(fitted_into(scene, extent), hexes=hexes.from_the_corner(), origin=Origin(square_extent=page.extent))


def split(document: Document) -> list[Document] | None:
    """One document for each page of a campaign."""
    top = Fields(_content(document))
    if not (top["pages"] or top["maps"] or top["R20Exporter_format"]):
        return None
    documents = []
    for number, page in enumerate(_pages_of(top), 1):
        name = _attributes_of(page)["name"].text().strip() or f"{document.stem} {number}"
        documents.append(document.page(name, page.value))
    return documents


def _pages_of(top: Fields) -> list[Fields]:
    characters = map(_attributes_of, top["characters"])
    played = {character["id"].text() for character in characters if character["controlledby"]} - {""}
    pages = [_with_players(page, played) for page in top["pages"] or top["maps"]]
    if not pages:
        raise NotAMapError("is a Roll20 campaign without pages; export it again once it has loaded")
    return pages


def _content(document: Document) -> Any:
    if not is_zip(document.start):
        return document.value
    with open_archive(document) as archive:
        name = next(filter(ROLL20_MEMBER.fullmatch, archive.names), None)
        campaign = Document(name, name, data=archive.read(name)).value if name else None
    if not (isinstance(campaign, dict) and is_roll20(campaign)):
        raise NotAMapError("is a zip without a Roll20 campaign; unpack it, and give the maps inside")
    return campaign


def _with_players(page: Fields, played: set[str]) -> Fields:
    """Whoever controls a character controls its tokens, which a page taken alone could not tell."""
    if not (played and page["graphics"]):
        return page
    graphics = [
        graphic.value | {"controlledby": "a player"} if graphic["represents"].text() in played else graphic.value
        for graphic in page["graphics"]
    ]
    return Fields(page.value | {"graphics": graphics}, page.path, page.notices)


def _walls(top: Fields, page: Page, door_colour: str | None) -> Iterator[Wall]:
    """Only paths on the lighting layer block anything."""
    traced = [(path, lines_of(path)) for path in top["paths"] if path["layer"].value == "walls"]
    limits.enforce(sum(len(lines) for _, lines in traced), limits.WALLS, "walls")
    drawn = [WallPath(path["stroke"].text(), list(_walls_along(path, lines, page))) for path, lines in traced if lines]
    return with_doors(drawn, door_colour, has_door_objects=any(top["doors"]), top=top)


def _walls_along(path: Fields, lines: list[Line], page: Page) -> Iterator[Wall]:
    template, barrier = Wall(page.point(*lines[0].a), page.point(*lines[0].b)), path["barrierType"].text().lower()
    if barrier == "transparent":
        template = template._replace(kind="window")
    elif barrier == "oneway":
        message = "The side that a one-way wall stops was guessed; check it."
        path.warn("one-way-guessed", message, midpoint(template.a, template.b))
        template = template._replace(one_way="right" if path["oneWayReversed"].flag() else "left")
    for line in lines:
        a, b = page.point(*line.a), page.point(*line.b)
        yield template._replace(a=a, b=b) if line.drawn else Wall(a, b, "window")


def _openings(top: Fields, page: Page) -> Iterator[Wall]:
    for door in top["doors"]:
        kind: WallKind = "secret-door" if door["isSecret"].flag() else "door"
        yield _opening(door, page)._replace(kind=kind, open=door["isOpen"].flag(), locked=door["isLocked"].flag())
    for window in top["windows"]:
        wall = _opening(window, page)
        # Only a door can stand open, so an open window is a door that never stops sight.
        is_open = window["isOpen"].flag()
        yield wall._replace(kind="door", open=True, sight="passes") if is_open else wall._replace(kind="window")


def _opening(entry: Fields, page: Page) -> Wall:
    """Unlike all else on a page, doors and windows count y upwards."""
    x, y = number_in(entry["x"]), number_in(entry["y"])
    handles = entry["path"]["handle0"], entry["path"]["handle1"]
    a, b = (page.point(x + number_in(handle["x"]), -(y + number_in(handle["y"]))) for handle in handles)
    return Wall(a, b)


def _is_token(graphic: Fields, page: Page) -> bool:
    if graphic["layer"].value not in ("objects", "gmlayer"):
        return False
    if graphic["represents"]:
        return True
    is_named = bool(graphic["name"].text().strip())
    return is_named and not graphic["isdrawing"].flag() and max(_size(graphic, page)) <= _WIDEST_PLAIN_TOKEN_CELLS


def _tokens(graphics: list[Fields], page: Page) -> Iterator[Token]:
    for number, graphic in enumerate((graphic for graphic in graphics if _is_token(graphic, page)), 1):
        markers = [marker.partition("@")[0] for marker in graphic["statusmarkers"].text().split(",")]
        light = light_of(graphic, page.lighting_system, page.cell)
        darkvision = darkvision_ft(graphic, page.lighting_system, page.cell)
        turned = number_in(graphic["rotation"], 0) or None  # an upright picture says nothing of its facing
        yield Token(
            id=f"token-{number}",
            name=graphic["name"].text().strip() or f"Token {number}",
            at=_centre(graphic, page),
            side=_side(graphic),
            facing=light.facing if light and light.angle < 360 else turned,  # it faces along its beam
            hidden=graphic["layer"].value == "gmlayer",
            dead="dead" in markers or graphic["status_dead"].flag(),
            name_hidden=not (graphic["showname"].flag(True) and graphic["showplayers_name"].flag(True)),
            stats={"darkvision": darkvision} if darkvision else {},
            light=light and light._replace(facing=None),
        ).with_sides(*_sides(graphic, page))


def _sides(graphic: Fields, page: Page) -> Point:
    """As it lies on the map. A picture that is only a little oblong stands for a square token."""
    width, height = _size(graphic, page)
    if abs(width - height) <= _NEARLY_SQUARE_CELLS or not min(width, height):
        return (max(width, height) or 1,) * 2
    return (height, width) if 45 < number_in(graphic["rotation"], 0) % 180 < 135 else (width, height)


def _lights(graphics: list[Fields], page: Page) -> Iterator[Light]:
    for graphic in graphics:
        if light := light_of(graphic, page.lighting_system, page.cell):
            yield light._replace(at=_centre(graphic, page), hidden=graphic["layer"].value == "gmlayer")


def _centre(graphic: Fields, page: Page) -> Point:
    return page.point(number_in(graphic["left"], 0), number_in(graphic["top"], 0))


def _size(graphic: Fields, page: Page) -> Point:
    return page.point(abs(number_in(graphic["width"], UNIT_PX)), abs(number_in(graphic["height"], UNIT_PX)))


def _side(graphic: Fields) -> Side:
    message = "Roll20 has no sides, so players' tokens were read as friendly and other characters' as hostile."
    if graphic["controlledby"] or graphic["represents"]:
        graphic.warn("side-guessed", message)
    return "friendly" if graphic["controlledby"] else "hostile" if graphic["represents"] else "neutral"
