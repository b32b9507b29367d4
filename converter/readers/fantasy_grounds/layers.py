"""A map's layers: each may have a picture, occluders and lights, and a matrix that places it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path

from converter.errors import InputError
from converter.files.document import Document
from converter.files.markup import Node
from converter.files.pictures import art_at, art_beside, art_named
from converter.model.cells import Box, Point, corners
from converter.model.notices import Notice
from converter.readers.fantasy_grounds.campaign import bitmap_of, hidden_among, layers_of

_UNMOVED = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0)
_IN_THE_PLANE = (0, 1, 4, 5, 12, 13)  # of a matrix's 16 numbers


@dataclass(frozen=True)
class MapLayer:
    node: Node
    bitmap: str = ""
    size_px: tuple[int, int] | None = None  # None unless its picture was found
    file: Path | None = None
    matrix: Sequence[float] = _UNMOVED
    carries_walls: bool = False  # its occluders and lights move with its picture
    is_hidden: bool = False

    @property
    def lacks_its_picture(self) -> bool:
        return bool(self.bitmap) and not self.size_px

    def on_map(self, point: Point) -> Point:
        """From pixels about its picture's centre to the map's."""
        (x, y), (xx, xy, yx, yy, right, up) = point, self.matrix
        return x * xx + y * yx + right, x * xy + y * yy + up

    def drawn_at(self, point: Point) -> Point:
        return self.on_map(point) if self.carries_walls else point

    @cached_property
    def occluders(self) -> list[tuple[Node, list[Point]]]:
        nodes = self.node.children("occluders", "occluder")
        return [(node, list(map(self.drawn_at, node.points("points")))) for node in nodes]

    @cached_property
    def wall_points(self) -> list[Point]:
        return [point for _, points in self.occluders for point in points]

    @property
    def outline(self) -> list[Point]:
        """Its picture's corners, clockwise from its top-left one, if it has one."""
        width, height = self.size_px or (0, 0)
        return list(map(self.on_map, corners(Box(-width / 2, height / 2, width / 2, -height / 2)))) if width else []


def sidecar_layer(root: Node, document: Document, image: Path | None) -> MapLayer:
    name, art = (image.name, art_at(image)) if image else next(art_beside(document.origin), ("", None))
    return MapLayer(root, name, art.size_px, art.file) if art else MapLayer(root)


def campaign_layers(root: Node, document: Document, image: Path | None, warnings: list[Notice]) -> list[MapLayer]:
    """`image` stands in for the picture of the shown layer that has most walls. Hidden layers lose their pictures."""
    version, nodes = document.record["version"], layers_of(root)
    hidden = hidden_among(nodes)
    shown = [node for node in nodes if node not in hidden] or nodes[:1]
    main = max(shown, key=lambda node: (bool(bitmap_of(node)), len(list(node.children("occluders", "occluder")))))
    find = cache(partial(_size_and_file, document))
    layers = []
    for node in nodes:
        layer = MapLayer(node, bitmap_of(node), *find(bitmap_of(node)), _matrix_of(node))
        if image and node is main:
            layer = replace(layer, bitmap=image.name, size_px=art_at(image).size_px, file=image)
        if layer.size_px and version.startswith(("2", "3")):  # Fantasy Grounds Classic counts from the corner
            layer = replace(layer, matrix=(*_UNMOVED[:4], layer.size_px[0] / 2, -layer.size_px[1] / 2))
        if layer.matrix != _UNMOVED:
            layer = _with_walls_placed(layer, version, warnings)
        layers.append(replace(layer, bitmap="", size_px=None, is_hidden=True) if node in hidden else layer)
    if any(layer.is_hidden and layer.wall_points for layer in layers):
        message = "A hidden layer's picture is left out, but its walls were kept; delete them if they are not in play."
        warnings.append(Notice("hidden-layer", message))
    return layers


def _size_and_file(document: Document, bitmap: str) -> tuple[tuple[int, int] | None, Path | None]:
    with suppress(InputError):  # a damaged picture counts as absent
        if art := art_named(bitmap, document.origin):
            return art.size_px, art.file
    return None, None


def _matrix_of(node: Node) -> tuple[float, ...]:
    numbers = node.numbers("matrix")
    if numbers and len(numbers) != 16:
        raise node.error("matrix", "should be 16 numbers")
    return tuple(numbers[index] for index in _IN_THE_PLANE) if numbers else _UNMOVED


def _with_walls_placed(still: MapLayer, version: str, warnings: list[Notice]) -> MapLayer:
    """Files of 2020 keep walls in the map's pixels, and today's in the layer's. Nobody knows when that changed.

    The reading that puts more of them on the picture is taken, and failing that the file's version decides.
    """
    readings = [still, replace(still, carries_walls=True)]
    chosen = max(readings if version in ("", "4") else readings[::-1], key=_share_on_picture)
    if chosen.wall_points:
        outcome = "moved with it" if chosen.carries_walls else "left where the file has them"
        message = f"A layer is moved, turned or scaled, and its walls were {outcome}; check them against the picture."
        warnings.append(Notice("layer-placing-guessed", message))
    return chosen


def _share_on_picture(layer: MapLayer) -> int:
    """In quarters, so that a few points over the edge decide nothing."""
    if not (layer.outline and layer.wall_points):
        return 0
    xs, ys = zip(*layer.outline, strict=True)
    left, bottom, right, top = min(xs) - 1, min(ys) - 1, max(xs) + 1, max(ys) + 1
    return round(
        4 * sum(left <= x <= right and bottom <= y <= top for x, y in layer.wall_points) / len(layer.wall_points)
    )
