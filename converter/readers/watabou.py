"""Watabou's One Page Dungeon: rectangles of floor in whole cells, joined by cells that are doors.

Learnt from real files, rendall/one-page-dungeon-navigator and TarkanAl-Kazily/one-page-parser.
"""

from collections.abc import Iterator

import shapely
from shapely.geometry.base import BaseGeometry

from converter import limits
from converter.files.document import Document
from converter.files.fields import Fields
from converter.geometry.polygons import areas_of
from converter.messages import remedy
from converter.model.cells import Cell, Point, midpoint
from converter.model.grid import shape_of_squares
from converter.model.origin import Source
from converter.model.scene import CIRCLE_SIDES, Area, Circle, Scene, Wall
from converter.options import ReadOptions
from converter.readers.common import note_decorations
from converter.readers.dungeon import leaf_across, rock_round, walls_round, whole_cells_round

_DOORS = (1, 5)  # single and double
_PORTCULLIS, _SECRET, _BARRED = 4, 6, 7
_OPENINGS = (0, 2)  # a passage and an archway
_STAIRS = (3, 8, 9)
_COLUMN_RADIUS_CELLS = 1 / 6
_COLUMN_SIDES = 8


def read(document: Document, options: ReadOptions) -> Scene:
    top = Fields(document.value)
    floor = _floor(top)
    walls = walls_round(floor, list(_doors(top["doors"])))
    extent = whole_cells_round(walls)
    stairs = sum(door["type"].number(1) in _STAIRS for door in top["doors"])
    note_decorations(top, {"note": len(list(top["notes"])), "staircase": stairs})
    return Scene(
        name=top["title"].text().strip() or document.stem,
        extent=extent,
        source=Source("watabou", top["version"].text() if top["version"] else None),
        scale="assumed",
        walls=walls,
        areas=(*_water(top["water"], floor), *rock_round(floor, extent), *map(_column, top["columns"])),
        warnings=tuple(top.notices),
    )


def _point(entry: Fields) -> Point:
    x, y = entry.point()
    if abs(x) + abs(y) > limits.COORDINATE_CELLS:
        raise entry.error("lies absurdly far from the map")
    return x, y


def _cell(entry: Fields) -> Cell:
    x, y = _point(entry)
    return round(x), round(y)


def _way(door: Fields) -> Cell:
    way = _cell(door["dir"])
    if abs(way[0]) + abs(way[1]) != 1:
        raise door["dir"].error("should be one step north, south, east or west")
    return way


def _floor(top: Fields) -> BaseGeometry:
    rooms: list[BaseGeometry] = []
    round_rooms_squares = []
    for rect in top["rects"]:
        (x, y), width, height = _point(rect), rect["w"].positive(), rect["h"].positive()
        if width * height > limits.CELLS:
            raise rect.error(f"is larger than the limit of {limits.CELLS:,} cells")
        room = shapely.box(x, y, x + width, y + height)
        if rect["rotunda"].flag():
            round_rooms_squares.append(room)
            room = shapely.Polygon(Circle((x + width / 2, y + height / 2), min(width, height) / 2).ring())
        rooms.append(room)
    # A round room touches its doors at one point only, so the cell inside each door is floor to its corners.
    doors = [(_cell(door), _way(door)) for door in top["doors"]]
    thresholds = [(x + dx * step, y + dy * step) for (x, y), (dx, dy) in doors for step in (-1, 1)]
    rooms.append(shape_of_squares(thresholds).intersection(shapely.union_all(round_rooms_squares)))
    return shapely.union_all([part for part in shapely.get_parts(rooms) if part.area], grid_size=1e-6)


def _doors(doors: Fields) -> Iterator[Wall]:
    for door in doors:
        kind = door["type"].number(1)
        if kind in _OPENINGS or kind in _STAIRS:
            continue
        # A secret or barred door is at its cell's near edge, and any other across the middle.
        leaf = leaf_across(_cell(door), _way(door), -0.5 if kind in (_SECRET, _BARRED) else 0)
        if kind not in (*_DOORS, _PORTCULLIS, _SECRET, _BARRED):
            door.warn("door-guessed", "A door of an unknown type was read as a plain door.", midpoint(leaf.a, leaf.b))
        yield leaf._replace(
            kind="secret-door" if kind == _SECRET else "door",
            locked=kind == _BARRED,
            sight="passes" if kind == _PORTCULLIS else None,
        )


def _water(cells: Fields, floor: BaseGeometry) -> list[Area]:
    """The generator floods rock and floor alike."""
    flooded = shape_of_squares([_cell(cell) for cell in cells]).intersection(floor)
    pools = list(areas_of(flooded, Area("difficult")))
    if pools:
        cells.warn(
            "water-guessed",
            "Water was read as difficult terrain" + remedy("notes: change terrain", "; a notes file can change that."),
        )
    return pools


def _column(entry: Fields) -> Area:
    ring = Circle(_point(entry), _COLUMN_RADIUS_CELLS).ring()
    return Area("obstacle", ring[:: CIRCLE_SIDES // _COLUMN_SIDES])
