"""The current Dungeon Scrawl: a tree of nodes, with their shapes kept beside it."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import shapely

from converter.files.fields import Fields
from converter.model.cells import Point
from converter.model.scene import Light, Wall
from converter.readers.decorations import note_decorations
from converter.readers.dungeon_scrawl.doors import centre_lines, door_through
from converter.readers.dungeon_scrawl.drawing import Drawing, Layer, Placing

_DECORATIONS = {"ASSET": "picture", "TEXT": "label"}
_LIGHT_RADIUS_CELLS = 8  # a torch's


class _Node(NamedTuple):
    fields: Fields
    placing: Placing
    asset: str | None = None  # the name of the door or stairs that it is part of


def pages_of(top: Fields) -> dict[str, Fields]:
    """The pages, by id."""
    nodes = top["state"]["document"]["nodes"]
    ids = [entry.text() for entry in (*nodes["document"]["children"], nodes["document"]["selectedPage"])]
    return {page_id: nodes[page_id] for page_id in ids if nodes[page_id]["type"].value == "PAGE"}


def drawing_from_nodes(top: Fields) -> Drawing:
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
    return Drawing(layers, doors, tuple(lights), page["name"].text().strip())


def _selected_page(top: Fields) -> Fields:
    nodes, pages = top["state"]["document"]["nodes"], pages_of(top)
    if not pages:
        raise nodes.error("there is no page")
    page = pages.get(nodes["document"]["selectedPage"].text()) or next(iter(pages.values()))
    if len(pages) > 1:
        top.warn("other-pages", "Only the page that was open was read; --scene picks another.")
    if page["grid"]["type"].text("square") != "square":
        top.warn("hex-grid", "This page's grid is not square; a square grid of its cell size was laid over it.")
    return page


def _shown_nodes(nodes: Fields, page: Fields) -> Iterator[_Node]:
    """Every visible node of a page, in the order in which they are painted."""
    waiting = [_Node(page, Placing.of_page(page["grid"]["cellDiameter"].positive()))]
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
                waiting.append(_Node(child, node.placing.within(child["transform"]), asset))
            elif child["type"].value in ("TEMPLATE", "IMAGES", "GEOMETRY", "DUNGEON_ASSET"):
                child.warn("hidden-layer", "A hidden layer or door was left out.")


def _polylines(node: _Node, geometry: Fields) -> list[list[Point]]:
    lines = (list(map(node.placing.point, line)) for line in geometry["polylines"])
    return [line for line in lines if len(set(line)) > 1]


def _layer(node: _Node, geometry: Fields) -> Layer:
    if not geometry:
        raise geometry.error("a layer's shapes are missing")
    has_walls = not node.fields["allowsLightToPass"].flag()
    if not has_walls:
        node.fields.warn("layer-without-walls", "A layer that lets light pass was read as floor without walls.")
    lines = [shapely.LineString(line) for line in _polylines(node, geometry)]
    return Layer(node.placing.polygons(geometry["polygons"]), lines, has_walls)


def _doors(node: _Node, geometry: Fields) -> list[Wall]:
    """A door's stubs show which way it runs, even where its leaf is thicker than it is wide."""
    leaves, stubs = node.placing.polygons(geometry["polygons"]), _polylines(node, geometry)
    parts = [*leaves, *map(shapely.LineString, stubs)]
    has_stubs = len(stubs) == 2 and stubs[0][0] != stubs[1][-1]
    lines = [(stubs[0][0], stubs[1][-1])] if has_stubs else centre_lines(shapely.GeometryCollection(parts))
    if not lines:
        geometry.warn("wall-without-ends", "A door without a shape was left out.")
    return [door_through(line, parts) for line in lines[:1]]


def _light(node: _Node) -> Light:
    at = node.placing.point(Fields([0, 0], node.fields.path))
    node.fields.warn("light-guessed", f"A light was given a radius of {_LIGHT_RADIUS_CELLS} cells.", at)
    return Light(at, bright=_LIGHT_RADIUS_CELLS / 2, dim=_LIGHT_RADIUS_CELLS)
