"""Fantasy Grounds' XML sidecar, whose positions are pixels from the centre of the picture beside it."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from converter import limits
from converter.errors import NotAMapError
from converter.files.document import Document
from converter.files.markup import Node, parse_markup
from converter.files.pictures import art_at, art_beside
from converter.model.cells import Box, Point
from converter.model.notices import Notice
from converter.model.scene import Light, Origin, Picture, Scene, Wall, WallKind
from converter.options import ReadOptions
from converter.readers.common import ARGB, colour_of

_USUAL_CELL_PX = 50
_ON_A_LINE_CELLS = 0.02


class _Grid(NamedTuple):
    cell_px: Point
    corner_px: Point = (0, 0)  # of some cell, from the picture's centre, with y down

    def point(self, at: Point) -> Point:
        """In cells, from the sidecar's pixels, whose y runs up."""
        return (at[0] - self.corner_px[0]) / self.cell_px[0], (-at[1] - self.corner_px[1]) / self.cell_px[1]


def read(document: Document, options: ReadOptions) -> Scene:
    root, warnings = parse_markup(document.text), list[Notice]()
    if not any(root.child(tag) for tag in ("gridsize", "occluders", "lights")):
        raise NotAMapError("is not a map's sidecar; give the XML file that lies beside the map's picture")
    occluders = [(node, node.points("points")) for node in root.children("occluders", "occluder")]
    limits.enforce(sum(len(points) for _, points in occluders), limits.WALLS, "walls")
    art = art_at(options.image) if options.image else next(art_beside(document.file, document.root), None)
    size_px = art.size_px if art else None
    drawn = [point for _, points in occluders for point in points]
    grid = _grid_of(root, size_px, drawn, warnings)
    walls = [wall for node, points in occluders for wall in _walls(node, list(map(grid.point, points)), warnings)]
    lights = tuple(_lights(root, grid, warnings))
    if size_px:
        width, height = size_px
        extent = Box(*grid.point((-width / 2, height / 2)), *grid.point((width / 2, -height / 2)))
    else:
        extent = _box_round([*(end for wall in walls for end in wall[:2]), *(light.at for light in lights)], grid)
        message = "No picture lies beside the sidecar, so the map is only as large as its walls; --image gives it."
        warnings.append(Notice("size-assumed", message))
    file = art and art.file
    return Scene(
        name=document.stem,
        extent=extent,
        source={"format": "fantasy-grounds"},
        scale="assumed",
        pixels_per_cell=grid.cell_px[0],
        walls=tuple(walls),
        lights=lights,
        picture=Picture(file.name) if file else None,
        warnings=tuple(warnings),
        origin=Origin(also_read=(file,) if file else ()),
    )


def _grid_of(root: Node, size_px: Point | None, drawn: Sequence[Point], warnings: list[Notice]) -> _Grid:
    sizes = root.numbers("gridsize")
    if not sizes:
        sizes = [_USUAL_CELL_PX]
        message = f"The sidecar has no grid, so a cell is {_USUAL_CELL_PX} px; --cell 70px gives another size."
        warnings.append(Notice("size-assumed", message))
    if len(sizes) > 2 or min(sizes) < 1:
        raise root.error("gridsize", "should be a cell's width and height, each at least 1 px")
    cell_px = sizes[0], sizes[-1]
    if offset := root.points("gridoffset"):
        return _Grid(cell_px, offset[0])
    # Converters often leave out the offset that a map with an odd number of cells needs.
    x, y = (
        cell / 2 if _is_odd(size_px and size_px[axis] / cell, [point[axis] / cell for point in drawn]) else 0
        for axis, cell in enumerate(cell_px)
    )
    if x or y:
        message = "The sidecar has no grid offset, so the grid was moved half a cell to fit the map."
        warnings.append(Notice("grid-offset-guessed", message))
    return _Grid(cell_px, (x, y))


def _is_odd(length_cells: float | None, positions_cells: Sequence[float]) -> bool:
    """Whether the centre is in the middle of a cell: by the picture's length, or else by where the walls lie."""
    if length_cells:
        return abs(length_cells % 2 - 1) < _ON_A_LINE_CELLS
    from_halves = [abs(position % 1 - 0.5) for position in positions_cells]
    on_halves = sum(distance < _ON_A_LINE_CELLS for distance in from_halves)
    return on_halves > sum(distance > 0.5 - _ON_A_LINE_CELLS for distance in from_halves)


def _box_round(points: Sequence[Point], grid: _Grid) -> Box:
    """Whole cells that hold the points, as far to each side of the picture's centre."""
    centre = grid.point((0, 0))
    reaches = [max([0.5, *(abs(point[axis] - centre[axis]) for point in points)]) - 1e-6 for axis in (0, 1)]
    spans = list(zip(centre, reaches, strict=True))
    return Box(*(math.floor(at - reach) for at, reach in spans), *(math.ceil(at + reach) for at, reach in spans))


def _walls(node: Node, points: list[Point], warnings: list[Notice]) -> list[Wall]:
    if len(points) < 2:
        warnings.append(Notice("wall-without-ends", "An occluder with fewer than two points was left out."))
        return []
    wall = _kind_of(node, Wall(points[0], points[-1]), warnings)
    is_ring = len(points) > 2 and (node.flag("closed") or node.flag("closedpolygon"))
    if wall is None:
        return []
    if is_ring and not wall.object and (wall.is_door or node.flag("toggleable")):
        points = _centre_line(points)
    elif is_ring and points[0] != points[-1]:
        points = [*points, points[0]]
    return [wall._replace(a=a, b=b) for a, b in pairwise(points)]


def _kind_of(node: Node, wall: Wall, warnings: list[Notice]) -> Wall | None:
    """`door` and `secret` are the flags of files from 2020."""
    is_open, lets_see, lets_pass = node.flag("open"), node.flag("allow_vision"), node.flag("allow_move")
    if node.flag("pit"):
        warnings.append(Notice("pit-as-window", "A pit's edge was read as stopping movement both ways.", (wall.a,)))
        return wall._replace(kind="window", object=True)
    if node.flag("terrain") and not is_open:
        return wall._replace(kind="curtain", sight="limited", object=True)
    can_toggle = any(map(node.flag, ("toggleable", "door", "secret")))
    if node.flag("terrain") or node.flag("shadow") or (lets_see and lets_pass and not can_toggle):
        warnings.append(Notice("inert-wall", "A wall that stops neither movement nor sight was left out."))
        return None
    if can_toggle and lets_see:
        return wall._replace(kind="door", open=True, sight="passes") if is_open else wall._replace(kind="window")
    if can_toggle:
        kind: WallKind = "secret-door" if node.flag("hidden") or node.flag("secret") else "door"
        return wall._replace(kind=kind, open=is_open, locked=node.flag("locked") and not is_open)
    return wall._replace(kind="curtain" if lets_pass else "window" if lets_see else "wall")


def _centre_line(ring: Sequence[Point]) -> list[Point]:
    """A door drawn as a thin polygon: the middle of its box along its longest side."""
    start, end = max(pairwise([*ring, ring[0]]), key=lambda side: round(math.dist(*side), 5))
    length = math.dist(start, end)
    if not length:
        return [start, end]
    ux, uy = (end[0] - start[0]) / length, (end[1] - start[1]) / length
    along, across = [x * ux + y * uy for x, y in ring], [y * ux - x * uy for x, y in ring]
    middle = (min(across) + max(across)) / 2
    return [(reach * ux - middle * uy, reach * uy + middle * ux) for reach in (min(along), max(along))]


def _lights(root: Node, grid: _Grid, warnings: list[Notice]) -> Iterator[Light]:
    for node in root.children("lights", "light"):
        at = grid.point((node.points("position") or [(0, 0)])[0])
        if node.flag("inverse"):
            warnings.append(Notice("darkness-ignored", "A source of darkness was left out.", (at,)))
            continue
        radii = [max(radius, 0) for radius in node.numbers("range")[:4:2]] or [0]
        yield Light(at, radii[0], max(radii), colour_of(node.text("color"), ARGB), hidden=not node.flag("on"))
