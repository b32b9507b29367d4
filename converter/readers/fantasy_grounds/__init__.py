"""A Fantasy Grounds map: an XML sidecar, or an image in a campaign. Positions are pixels from its centre, with y up.

Only its picture gives a map's size. Learnt from one campaign of 2020, Imagix/uvtt2fgu and krakenunbound/kraken-vtt.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from converter import limits
from converter.errors import InputError
from converter.files.document import Document
from converter.files.fields import Fields
from converter.files.finding import is_gms_version
from converter.files.markup import Node, parse_markup
from converter.files.pictures import why_unread
from converter.messages import remedy
from converter.model.cells import Box, Point
from converter.model.grid import first_cell_from
from converter.model.hex_grid import Hexes, HexShape
from converter.model.notices import Notice
from converter.model.origin import Origin, Source
from converter.model.placement import Placement
from converter.model.scene import Picture, Scene
from converter.model.units import Length, unit_named
from converter.options import ReadOptions
from converter.readers.common import OTHER_GRID, note_decorations, only_page
from converter.readers.fantasy_grounds.campaign import has_sidecar_tags, split
from converter.readers.fantasy_grounds.layers import MapLayer, campaign_layers, sidecar_layer
from converter.readers.fantasy_grounds.lighting import read_lighting, read_lights
from converter.readers.fantasy_grounds.occluders import walls_of
from converter.readers.signs import FANTASY_GROUNDS_KEY

__all__ = ["read", "split"]

HEX_GRID_TYPES: dict[str, HexShape] = {"hexrow": "hex-rows", "hexcolumn": "hex-columns"}

_ON_A_LINE_CELLS = 0.02
_GUESSED_CELL_PX = 50


class _PixelGrid(NamedTuple):
    cell_px: Point
    corner_px: Point = (0, 0)  # of some cell, from the map's centre, with y down

    def point(self, at: Point) -> Point:
        """In cells, from the map's pixels, whose y runs up."""
        return (at[0] - self.corner_px[0]) / self.cell_px[0], (-at[1] - self.corner_px[1]) / self.cell_px[1]


def read(document: Document, options: ReadOptions) -> Scene:
    is_sidecar, warnings = document.record is None, list[Notice]()
    image = parse_markup(document.text if is_sidecar else str(document.record.get(FANTASY_GROUNDS_KEY)))
    if is_sidecar and not has_sidecar_tags(image):
        return read(only_page(split(document) or ()), options)
    if is_sidecar:
        layers = [sidecar_layer(image, document, options.image)]
    else:
        layers = campaign_layers(image, document, options.image, warnings)
    limits.enforce(sum(len(layer.wall_points) for layer in layers), limits.WALLS, "walls")
    limits.enforce(sum(1 for layer in layers for _ in layer.node.children("lights", "light")), limits.LIGHTS, "lights")
    grid = _grid_of(image, layers[0] if is_sidecar else None, warnings)
    occluders = ((node, list(map(grid.point, points))) for layer in layers for node, points in layer.occluders)
    walls = [wall for node, points in occluders for wall in walls_of(node, points, warnings)]
    lights = [light for layer in layers for light in read_lights(layer, grid.point, warnings)]
    if lack := _missing_picture(layers, document):
        if not (walls or any(layer.size_px for layer in layers)):
            raise InputError(
                f"{lack}, and there are no walls to size the map by"
                + remedy("image", "; give its picture with --image")
            )
        hint = remedy("image", "; --image gives it.")
        message = f"{lack[0].upper()}{lack[1:]}, so the map is only as large as its walls" + hint
        warnings.append(Notice("size-assumed", message))
    extent = _extent_of(layers, grid, [*(end for wall in walls for end in wall[:2]), *(one.at for one in lights)])
    picture = _picture(layers, grid, extent)
    if not is_sidecar:
        _note_left_out(image, layers, picture, warnings)
    hexes, distance = _hexes_of(image, extent, warnings), next(iter(image.numbers("distancebaseunit")), 0)
    is_guessed = not image.numbers("gridsize")
    anchor = (0, 0) if image.child("gridoffset") else extent[:2]
    return Scene(
        name=document.stem,
        extent=extent,
        source=Source("fantasy-grounds"),
        hexes=hexes,
        cell=Length(distance, unit_named(image.text("distancesuffix") or "ft")) if distance > 0 else Scene.cell,
        scale="stated" if distance > 0 else "assumed",
        pixels_per_cell=grid.cell_px[0],
        walls=tuple(walls),
        lights=tuple(lights),
        lighting=read_lighting(image, warnings),
        picture=picture,
        warnings=tuple(warnings),
        origin=Origin(
            also_read=tuple(layer.file for layer in layers if layer.file),
            square_extent=_from_its_first_square(extent) if hexes else None,
            id="" if is_sidecar else document.record["_id"],
            guessed_grid_at=(anchor[0] - extent.left, anchor[1] - extent.top) if is_guessed else None,
        ),
    )


def _grid_of(image: Node, sidecar: MapLayer | None, warnings: list[Notice]) -> _PixelGrid:
    sizes = image.numbers("gridsize")
    if not sizes:
        hint = remedy("cell", "; --cell 70px says otherwise.")
        message = f"The map has no grid, so a cell is {_GUESSED_CELL_PX} px" + hint
        warnings.append(Notice("size-assumed", message, guess="grid"))
    elif len(sizes) > 2 or min(sizes) < 1:
        raise image.error("gridsize", "should be a cell's width and height, each at least 1 px")
    cell_px = (sizes[0], sizes[-1]) if sizes else (_GUESSED_CELL_PX, _GUESSED_CELL_PX)
    if (offset := image.points("gridoffset")) or sidecar is None:
        return _PixelGrid(cell_px, *offset[:1])
    # Converters often leave out the offset that a map with an odd number of cells needs.
    x, y = (cell / 2 if _has_odd_length(sidecar, axis, cell) else 0 for axis, cell in enumerate(cell_px))
    if sizes and (x or y):
        message = "The sidecar has no grid offset, so the grid was moved half a cell to fit the map."
        warnings.append(Notice("grid-offset-guessed", message))
    return _PixelGrid(cell_px, (x, y))


def _hexes_of(image: Node, extent: Box, warnings: list[Notice]) -> Hexes | None:
    """The grid's offset is the bottom point of a hex in rows, and so presumably the right-hand point in columns."""
    kind = image.text("gridtype").lower()
    if kind not in HEX_GRID_TYPES or not image.numbers("gridsize"):
        warnings += [] if kind in ("", "square") else [OTHER_GRID]
        return None
    hexes = Hexes.new(HEX_GRID_TYPES[kind])
    x, y = hexes.lengthwise((0, -1 / math.sqrt(3)))
    if not hexes.in_rows:
        message = "Where Fantasy Grounds starts its columns of hexes is a guess; check them against the picture."
        warnings.append(Notice("grid-offset-guessed", message))
    return hexes._replace(origin=(x - extent.left, y - extent.top)).from_the_corner()


def _from_its_first_square(extent: Box) -> Box:
    left, top = (edge - first_cell_from(edge) for edge in extent[:2])
    return Box(left, top, left + extent.width, top + extent.height)


def _has_odd_length(sidecar: MapLayer, axis: int, cell_px: float) -> bool:
    """Whether the centre is in the middle of a cell: by the picture's length, or else by where the walls lie."""
    if sidecar.size_px:
        return abs(sidecar.size_px[axis] / cell_px % 2 - 1) < _ON_A_LINE_CELLS
    from_halves = [abs(point[axis] / cell_px % 1 - 0.5) for point in sidecar.wall_points]
    on_halves = sum(distance < _ON_A_LINE_CELLS for distance in from_halves)
    return on_halves > sum(distance > 0.5 - _ON_A_LINE_CELLS for distance in from_halves)


def _extent_of(layers: Sequence[MapLayer], grid: _PixelGrid, drawn: Sequence[Point]) -> Box:
    """The box round the pictures. If one is absent, it takes in whole cells round all that is drawn too."""
    points = [grid.point(corner) for layer in layers for corner in layer.outline]
    absent = [layer for layer in layers if layer.lacks_its_picture]
    if absent or not points:
        # As far to each side of the picture's centre, so that the picture fits if it turns up.
        centre = grid.point((absent or layers)[0].on_map((0, 0)))
        reaches = [max([0.5, *(abs(point[axis] - centre[axis]) for point in drawn)]) - 1e-6 for axis in (0, 1)]
        points += [
            (whole(centre[0] + side * reaches[0]), whole(centre[1] + side * reaches[1]))
            for side, whole in ((-1, math.floor), (1, math.ceil))
        ]
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _missing_picture(layers: Sequence[MapLayer], document: Document) -> str | None:
    if absent := next((layer.bitmap for layer in layers if layer.lacks_its_picture), None):
        return f"the picture '{absent}' {why_unread(absent, document.origin)}"
    if any(layer.size_px for layer in layers):
        return None
    if document.record is None:
        return f"no picture called '{document.stem}' lies beside the sidecar"
    return "the map shows no picture"


def _picture(layers: Sequence[MapLayer], grid: _PixelGrid, extent: Box) -> Picture | None:
    """The one that covers most of the map, if one covers enough. The GM's version may lie beneath the players'."""
    placed = [(_placement(layer, grid), layer.bitmap) for layer in layers if layer.size_px]
    if placed := [(placement, path) for placement, path in placed if placement.share_covered(extent)]:
        placement, path = max(placed, key=lambda one: (not is_gms_version(one[1]), one[0].share_covered(extent)))
        return Picture(path, placement=placement.unless_filling(extent))
    return next((Picture(layer.bitmap) for layer in layers if layer.lacks_its_picture), None)


def _placement(layer: MapLayer, grid: _PixelGrid) -> Placement:
    (left, top), (right, right_y), (far_x, far_y), (foot_x, foot_y) = map(grid.point, layer.outline)
    across, down = (right - left, right_y - top), (foot_x - left, foot_y - top)
    width = math.hypot(*across) or 1
    height = (across[0] * down[1] - across[1] * down[0]) / width  # below 0 if it is mirrored
    return Placement(((left + far_x) / 2, (top + far_y) / 2), width, height, math.degrees(math.atan2(*across[::-1])))


def _note_left_out(image: Node, layers: Sequence[MapLayer], picture: Picture | None, warnings: list[Notice]) -> None:
    def count(kind: str) -> int:
        return len(list(image.children(f"{kind}s", kind))) + sum(one.node.text("type") == kind for one in layers)

    further = sum(bool(layer.bitmap) for layer in layers) - bool(picture)
    counts = {"further picture": further, "token": count("token"), "pin": count("shortcut")}
    note_decorations(Fields(None, notices=warnings), counts)
