"""Dungeon Scrawl's saves: the current zip with its tree of nodes, and the first version's plain JSON.

Learnt from real saves of the current kind, kid2407/DungeonScrawlImporter and JWvDronkelaar/convert_ds_to_uvtt.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from converter.errors import InputError
from converter.files.archives import is_zip, open_archive
from converter.files.document import Document
from converter.files.fields import Fields
from converter.messages import remedy
from converter.model.cells import Point, midpoint
from converter.model.lighting import Light, Lighting
from converter.model.origin import Source
from converter.model.scene import Scene, Wall
from converter.options import ReadOptions
from converter.readers.common import OTHER_GRID, lit_by, note_decorations
from converter.readers.dungeon import rock_round, walls_round, whole_cells_round
from converter.readers.dungeon_scrawl.floor import (
    SEAM_CELLS,
    DrawnLayer,
    Scrawl,
    Transform,
    flattened,
    pinholes_along_narrows,
)
from converter.readers.signs import SCRAWL_MEMBER

_DECORATIONS = {"ASSET": "picture", "TEXT": "label"}
_WHITE = 0xFFFFFF
_LIGHT_RADIUS_CELLS = 8  # a torch's

_DUNGEON_LAYER = 1
_LEAF_THICKNESS_CELLS = 1 / 3
_WIDEST_POST_CELLS = 0.25


def read(document: Document, options: ReadOptions) -> Scene:
    top = Fields(_content(document))
    drawing = _drawing_from_layers(top) if top["layerController"] else _drawing_from_nodes(top)
    floor, inner_walls = flattened(drawing, options, top)
    walls = walls_round(floor, drawing.doors, inner_walls)
    extent = whole_cells_round(walls)
    return Scene(
        name=drawing.name or document.stem,
        extent=extent,
        source=Source("dungeon-scrawl", grid=None if drawing.grid == "square" else drawing.grid),
        scale="assumed",
        walls=walls,
        areas=(*rock_round(floor, extent), *pinholes_along_narrows(floor, extent)),
        lights=drawing.lights,
        lighting=drawing.lighting,
        warnings=tuple(top.notices),
    )


def split(document: Document) -> list[Document] | None:
    """One document for each page, if there are several."""
    top = Fields(_content(document))
    pages = _pages_of(top)
    if len(pages) < 2:
        return None
    nodes, documents = top["state"]["document"]["nodes"].value, []
    for number, (page_id, page) in enumerate(pages.items(), 1):
        name = page["name"].text().strip() or f"{document.stem} {number}"
        alone = nodes | {"document": {"selectedPage": page_id, "children": [page_id]}}
        record = top.value | {"state": {"document": {"nodes": alone}}}
        documents.append(document.page(name, record))
    return documents


def _content(document: Document) -> Any:
    if not is_zip(document.start):
        return document.value
    with open_archive(document) as archive:
        if SCRAWL_MEMBER not in archive:
            raise InputError(
                "is a zip without Dungeon Scrawl's map" + remedy("from", "; leave out --from to have its format found")
            )
        return Document(SCRAWL_MEMBER, SCRAWL_MEMBER, data=archive.read(SCRAWL_MEMBER)).value


class _PlacedNode(NamedTuple):
    fields: Fields
    transform: Transform
    asset: str | None = None  # the name of the door or stairs that it is part of


def _pages_of(top: Fields) -> dict[str, Fields]:
    """The pages, by id."""
    nodes = top["state"]["document"]["nodes"]
    ids = [entry.text() for entry in (*nodes["document"]["children"], nodes["document"]["selectedPage"])]
    return {page_id: nodes[page_id] for page_id in ids if nodes[page_id]["type"].value == "PAGE"}


def _drawing_from_nodes(top: Fields) -> Scrawl:
    page = _selected_page(top)
    layers, doors, lights = [], [], []
    left_out: Counter[str] = Counter()
    for node in _shown_nodes(top["state"]["document"]["nodes"], page):
        kind = node.fields["type"].text()
        if kind == "GEOMETRY" and node.fields["geometryId"]:
            geometry = top["data"]["geometry"][node.fields["geometryId"].text()]
            if node.asset is None:
                layers.append(_layer(node, geometry))
            elif "door" in f"{node.asset} {node.fields['name'].text()}".lower():
                doors += _doors(node, geometry)
            else:
                left_out["staircase"] += 1
        elif kind == "LIGHT":
            lights.append(_light(node))
        elif kind in _DECORATIONS:
            left_out[_DECORATIONS[kind]] += 1
    note_decorations(top, left_out)
    name, grid = page["name"].text().strip(), page["grid"]["type"].text("square")
    return Scrawl(layers, doors, tuple(lights), name, grid, _lighting(page["lighting"]))


def _lighting(settings: Fields) -> Lighting:
    if not settings["enabled"].flag():
        return Lighting()
    ambient = settings["ambientLight"]
    return lit_by(f"#{int(ambient['colour'].number(_WHITE)) & _WHITE:06x}", strength=ambient["alpha"].number(1))


def _selected_page(top: Fields) -> Fields:
    nodes, pages = top["state"]["document"]["nodes"], _pages_of(top)
    if not pages:
        raise nodes.error("there is no page")
    page = pages.get(nodes["document"]["selectedPage"].text()) or next(iter(pages.values()))
    if len(pages) > 1:
        top.warn("other-pages", "Only the page that was open was read" + remedy("scene", "; --scene picks another."))
    if page["grid"]["type"].text("square") != "square":
        top.notices.append(OTHER_GRID)
    return page


def _shown_nodes(nodes: Fields, page: Fields) -> Iterator[_PlacedNode]:
    """Every visible node of a page, in the order in which they are painted."""
    waiting = [_PlacedNode(page, Transform.of_page(page["grid"]["cellDiameter"].positive()))]
    seen: set[str] = set()
    while waiting:
        node = waiting.pop()
        yield node
        asset = node.fields["name"].text() if node.fields["type"].value == "DUNGEON_ASSET" else node.asset
        for child_id in reversed([entry.text() for entry in node.fields["children"]]):
            child = nodes[child_id]
            if child_id in seen:
                continue
            seen.add(child_id)
            if child["visible"].flag(True):
                waiting.append(_PlacedNode(child, node.transform.within(child["transform"]), asset))
            elif child["type"].value in ("TEMPLATE", "IMAGES", "GEOMETRY", "DUNGEON_ASSET"):
                child.warn("hidden-layer", "A hidden layer or door was left out.")


def _polylines(node: _PlacedNode, geometry: Fields) -> list[list[Point]]:
    lines = (list(map(node.transform.point, line)) for line in geometry["polylines"])
    return [line for line in lines if len(set(line)) > 1]


def _layer(node: _PlacedNode, geometry: Fields) -> DrawnLayer:
    if not geometry:
        raise geometry.error("a layer's shapes are missing")
    has_walls = not node.fields["allowsLightToPass"].flag()
    if not has_walls:
        node.fields.warn("layer-without-walls", "A layer that lets light pass was read as floor without walls.")
    lines = [shapely.LineString(line) for line in _polylines(node, geometry)]
    return DrawnLayer(node.transform.polygons(geometry["polygons"]), lines, has_walls)


def _doors(node: _PlacedNode, geometry: Fields) -> list[Wall]:
    """A door's stubs show which way it runs, even where its leaf is thicker than it is wide."""
    leaves, stubs = node.transform.polygons(geometry["polygons"]), _polylines(node, geometry)
    parts = [*leaves, *map(shapely.LineString, stubs)]
    has_stubs = len(stubs) == 2 and stubs[0][0] != stubs[1][-1]
    lines = [(stubs[0][0], stubs[1][-1])] if has_stubs else _centre_lines(shapely.GeometryCollection(parts))
    if not lines:
        geometry.warn("wall-without-ends", "A door without a shape was left out.")
    return [_door_through(line, parts) for line in lines[:1]]


def _light(node: _PlacedNode) -> Light:
    at = node.transform.point(Fields([0, 0], node.fields.path))
    node.fields.warn("light-guessed", f"A light was given a radius of {_LIGHT_RADIUS_CELLS} cells.", at)
    return Light(at, bright=_LIGHT_RADIUS_CELLS / 2, dim=_LIGHT_RADIUS_CELLS)


def _drawing_from_layers(top: Fields) -> Scrawl:
    controller = top["layerController"]
    transform = Transform.of_page(controller["config"]["gridCellSize"].positive())
    layers, doors = [], []
    for entry in controller["layers"]:
        if entry["type"].number(0) != _DUNGEON_LAYER:
            continue
        if not entry["visible"].flag(True):
            entry.warn("hidden-layer", "A hidden layer or door was left out.")
            continue
        layer, its_doors = _with_doors_found(transform.polygons(_current_shape(entry["shape"])))
        layers.append(layer)
        doors += its_doors
    for door in doors:
        top.warn("door-guessed", "A rectangle of a door's thickness was read as a door.", midpoint(door.a, door.b))
    return Scrawl(layers, doors)


def _current_shape(shape: Fields) -> Fields:
    """The others are the history that undo and redo step through."""
    history, index = list(shape["shapeMemory"]), shape["currentShapeIndex"]
    if index.number(0) not in range(len(history)):
        raise index.error("names a shape that is not there")
    return history[int(index.number(0))]


def _with_doors_found(polygons: list[shapely.Polygon]) -> tuple[DrawnLayer, list[Wall]]:
    """A door is a rectangle of one thickness, often with a small post at each end."""
    tree = shapely.STRtree(polygons)
    doors, door_parts = [], set()
    for index, polygon in enumerate(polygons):
        if line := _line_of_leaf(polygon):
            near = tree.query(polygon, predicate="dwithin", distance=SEAM_CELLS).tolist()
            parts = {index, *(other for other in near if polygons[other].length <= 4 * _WIDEST_POST_CELLS)}
            doors.append(_door_through(line, [polygons[part] for part in parts]))
            door_parts |= parts
    rooms = [polygon for index, polygon in enumerate(polygons) if index not in door_parts]
    return DrawnLayer(rooms, doorways=[polygons[index] for index in sorted(door_parts)]), doors


def _line_of_leaf(polygon: shapely.Polygon) -> tuple[Point, Point] | None:
    lines = _centre_lines(polygon)
    lengths = [math.dist(*line) for line in lines]
    if len(lines) == 2 and polygon.area > 0.95 * math.prod(lengths):
        for line, thickness in zip(lines, reversed(lengths), strict=True):
            if abs(thickness - _LEAF_THICKNESS_CELLS) <= SEAM_CELLS:
                return line
    return None


def _centre_lines(shape: BaseGeometry) -> list[tuple[Point, Point]]:
    """The two centre lines of the tightest rectangle round a shape, the longer first. A line has only one."""
    corners = [(x, y) for x, y in shapely.get_coordinates(shapely.oriented_envelope(shape)).tolist()]
    if len(corners) < 5:
        return [(corners[0], corners[-1])] if len(corners) > 1 else []
    first, second, third, fourth = corners[:4]
    lines = (midpoint(first, second), midpoint(third, fourth)), (midpoint(second, third), midpoint(fourth, first))
    return sorted(lines, key=lambda line: -math.dist(*line))


def _door_through(line: tuple[Point, Point], parts: Sequence[BaseGeometry]) -> Wall:
    """A door along `line`, as long as all its parts together."""
    start, end = np.array(line)
    way = (end - start) / math.dist(*line)
    reach = (shapely.get_coordinates(parts) - start) @ way
    (ax, ay), (bx, by) = sorted((start + way * distance).round(6).tolist() for distance in (reach.min(), reach.max()))
    return Wall((ax, ay), (bx, by), "door")
