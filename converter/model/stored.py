"""A scene as the JSON under a board's `scene` key, and back. Defaults are left out."""

import math
import re
from collections.abc import Mapping
from dataclasses import fields
from typing import Any, NamedTuple

from converter.errors import InputError
from converter.messages import flag, remedy
from converter.model.cells import Box
from converter.model.hex_grid import LINE_SPACING, Hexes
from converter.model.lighting import Light, Lighting, LightRegion
from converter.model.notices import Guess, Notice
from converter.model.origin import Source
from converter.model.placement import Fit, Placement, Tile
from converter.model.scene import Area, Circle, Landing, Leg, Move, Picture, Scene, Token, Wall, Waypoint
from converter.model.transform import DIGITS
from converter.model.units import Length
from converter.model.words import plain

BOARD_FORMAT = "vttgrid-board"
SQUARES_VERSION, HEXES_VERSION, FLOORS_VERSION = 1, 2, 3  # a board has the oldest that can hold it

_SEQUENCES = (tuple, list)
_FLAG = re.compile(r"(?<!\S)--([a-z][a-z-]*)")
_REMEDIES_IN_NOTES = {"water-guessed": "notes: change terrain", "terrain-cost-unknown": "notes: add terrain"}
_SOURCE_KEYS = [one.name for one in fields(Source) if one.name != "as_stored"]


def as_json(value: Any) -> Any:
    """Plain JSON types for any part of the model."""
    if isinstance(value, float):
        return plain(value, DIGITS)
    if isinstance(value, _SEQUENCES):
        return record(value) if hasattr(value, "_fields") else [as_json(item) for item in value]  # type: ignore[arg-type]
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    return value


def record(item: NamedTuple, *always: str) -> dict[str, Any]:
    """The fields of `item` that differ from their defaults, and those named in `always`."""
    defaults = item._field_defaults
    return {
        name: as_json(value)
        for name, value in zip(item._fields, item, strict=True)
        if name not in defaults or value != defaults[name] or name in always
    }


def notice_to_json(notice: Notice) -> dict[str, Any]:
    places = [[plain(x, 6), plain(y, 6)] for x, y in notice.places]
    # Plain text, since the fast validator takes no subclass of str.
    entry = {"code": notice.code, "message": str(notice.message), "at": places[0] if places else None}
    return entry | {"count": notice.times} | ({"also_at": places[1:]} if places[1:] else {})


def source_to_json(scene: Scene) -> dict[str, Any]:
    source, lighting = scene.source, scene.lighting
    entry: dict[str, Any] = {"format": source.format, "version": source.version}
    entry |= {"baked_lighting": lighting.baked or None, "ambient_light": lighting.tint or None}
    entry |= {**source.as_stored, **{key: getattr(source, key) for key in _SOURCE_KEYS}}
    return {key: value for key, value in entry.items() if value is not None}


def _lighting_to_json(scene: Scene) -> dict[str, Any]:
    """What its source's keys do not say already."""
    lighting, implied = scene.lighting, Lighting.tinted(scene.lighting.tint, scene.lighting.baked)
    said: dict[str, tuple[object, object]] = {
        "ambient": (lighting.ambient, implied.ambient),
        "darkness": (lighting.darkness, implied.darkness),
        "light_regions": (lighting.regions, ()),
        "light_walls": ([record(wall, "kind") for wall in scene.light_walls], []),
    }
    return {key: as_json(value) for key, (value, usual) in said.items() if value != usual}


def scene_to_json(scene: Scene) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "source": source_to_json(scene),
        "extent": as_json(tuple(scene.extent)),
        "scale": scene.scale,
        "pixels_per_cell": as_json(scene.pixels_per_cell),
        "feet_per_inch": as_json(scene.feet_per_inch),
        "picture": scene.picture and scene.picture.path,
    }
    picture = scene.picture or Picture()
    rare: dict[str, object] = {"picture_placement": picture.placement, "tiles": picture.tiles}
    rare |= {"picture_colour": picture.colour}
    rare |= {"floor_elevation": scene.floor_elevation, "landings": scene.landings}
    return entry | {
        **{key: as_json(value) for key, value in rare.items() if value},
        "walls": [record(wall, "kind") for wall in scene.walls],
        "areas": as_json(scene.areas),
        "lights": [record(light, "at", "bright", "dim") for light in scene.lights],
        **_lighting_to_json(scene),
        "tokens": [record(token, "size", "side", "facing", "elevation", "hidden", "stats") for token in scene.tokens],
        "moves": [record(move, "pace") for move in scene.moves],
        "warnings": [notice_to_json(notice) for notice in scene.warnings],
    }


def _extent_from_json(grid: Mapping[str, Any], stored: Mapping[str, Any], hexes: Hexes | None) -> Box:
    """Someone who edits the grid's size by hand means it."""
    size = grid["columns"], grid["rows"]
    if hexes is None:
        extent = Box(*stored.get("extent", (0, 0, *size)))
        fits = all(abs(edge - line) <= 0.5 + 1e-6 for edge, line in zip(extent, (0, 0, *size), strict=True))
        return extent if fits else Box(0, 0, *size)
    extent = Box(*stored.get("extent", (0, 0, 0, 0)))
    if extent[:2] == (0, 0) and Scene("", extent, Source(""), hexes=hexes).grid.shape == size[::-1]:
        return extent
    (along, across), (places, lines) = hexes.lengthwise(hexes.origin), hexes.lengthwise(size)
    return Box(0, 0, *hexes.lengthwise((along + places - 0.25, across + (lines - 0.5) * LINE_SPACING)))


def _tile_from_json(stored: Mapping[str, Any]) -> Tile:
    tile = Tile(**{**stored, "placement": Placement(**stored["placement"])})
    if fit := stored.get("fit"):
        tile = tile._replace(fit=Fit(fit["mode"], fit["aspect"], tuple(fit.get("anchor", (0.5, 0.5)))))
    numbers = tile.alpha, *tile.placement[1:], *((tile.fit.aspect, *tile.fit.anchor) if tile.fit else ())
    if not all(map(math.isfinite, numbers)):  # nan passes any bounds
        raise InputError("a tile has a number that is not usable; correct it", "scene.tiles")
    return tile


def scene_from_json(name: str, grid: Mapping[str, Any], stored: Mapping[str, Any]) -> Scene:
    """The inverse of `scene_to_json`, for JSON that has passed the board's schema."""
    hexes = Hexes(grid["shape"], grid["shifted"], tuple(grid["origin"])) if "shape" in grid else None
    warnings = tuple(map(_notice_from_json, stored.get("warnings", ())))
    placement = Placement(**stored["picture_placement"]) if "picture_placement" in stored else None
    tiles = tuple(map(_tile_from_json, stored.get("tiles", ())))
    picture = Picture(stored.get("picture") or None, None, placement, tiles, stored.get("picture_colour"))
    source = dict(stored.get("source", {"format": "board"}))
    implied = Lighting.tinted(source.pop("ambient_light", None), source.pop("baked_lighting", False))
    return Scene(
        name=name,
        extent=_extent_from_json(grid, stored, hexes),
        hexes=hexes,
        source=Source(**{key: source[key] for key in _SOURCE_KEYS if key in source}, as_stored=source),
        cell=Length(**grid["cell"]),
        scale=stored.get("scale", "stated"),
        pixels_per_cell=stored.get("pixels_per_cell"),
        feet_per_inch=stored.get("feet_per_inch", Scene.feet_per_inch),
        picture=picture if any(picture) else None,
        floor_elevation=stored.get("floor_elevation", 0),
        landings=tuple(Landing(**landing) for landing in stored.get("landings", ())),
        walls=tuple(Wall(**wall) for wall in stored.get("walls", ())),
        areas=tuple(
            Area(**area | {"circle": Circle(**area["circle"]) if "circle" in area else None})
            for area in stored.get("areas", ())
        ),
        lights=tuple(Light(**light) for light in stored.get("lights", ())),
        lighting=implied._replace(
            ambient=stored.get("ambient", implied.ambient),
            darkness=stored.get("darkness", implied.darkness),
            regions=tuple(LightRegion(**region) for region in stored.get("light_regions", ())),
        ),
        light_walls=tuple(Wall(**wall) for wall in stored.get("light_walls", ())),
        tokens=tuple(
            Token(**token | {"light": Light(**token["light"]) if "light" in token else None})
            for token in stored.get("tokens", ())
        ),
        moves=tuple(
            Move(move["figure"], *_leg_from_json(move), tuple(map(_leg_from_json, move.get("then", ()))))
            for move in stored.get("moves", ())
        ),
        warnings=warnings,
        # Version 1 has no key for these, and stores them only as the places of their warning.
        merged_doors=tuple(at for notice in warnings if notice.code == "duplicate-portal" for at in notice.places),
    )


def _leg_from_json(leg: Mapping[str, Any]) -> Leg:
    return Leg(tuple(Waypoint(**stop) for stop in leg["path"]), leg.get("pace", "walk"), leg.get("face"))


def _notice_from_json(entry: Mapping[str, Any]) -> Notice:
    places = tuple(filter(None, [entry["at"], *entry.get("also_at", ())]))
    guess: Guess | None = "scale" if entry["code"] == "scale-guessed" else None
    return Notice(entry["code"], _message_from_json(entry), places, entry.get("count", 1), guess)


def _message_from_json(entry: Mapping[str, Any]) -> str:
    """A board stores only the command's wording, in which a remedy is the last clause."""
    text: str = entry["message"]
    cause, _, last_clause = text.rpartition("; ")
    named = _FLAG.search(last_clause)
    if cause and (option := named[1] if named else _REMEDIES_IN_NOTES.get(entry["code"])):
        return cause + remedy(option, f"; {last_clause}")
    before, *flagged = _FLAG.split(text, maxsplit=1)
    return before + flag(flagged[0]) + flagged[1] if flagged else text
