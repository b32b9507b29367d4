"""The notes' terrain: reading it, and painting it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

import shapely

from converter.edits import Draw
from converter.files.syntax import KeyPath
from converter.geometry.levels import Levels
from converter.model.board import IMPASSABLE, OPEN
from converter.model.cell_names import cell_name
from converter.model.cells import Cell, Ring
from converter.model.scene import Area
from converter.model.words import plain
from converter.notes.draft import Draft
from converter.notes.part import Entry, NotesPart
from converter.raster.ground import TERRAIN_BY_KIND, air_of

_LIST_MARK = re.compile(r"(?<=\d)[\s,;]+(?=[A-Za-z]{1,4}\d)")
_TERRAINS = {kind: terrain for kind, terrain in TERRAIN_BY_KIND.items() if kind != "obstacle"}


def note_terrain(part: NotesPart, section: Mapping[str, Any]) -> Levels:
    areas = part.each(section, "terrain", _areas)
    levels = Levels((*part.scene.areas, *areas))
    part.apply(Draw(areas=tuple(map(levels.raised_area, areas))))
    return levels


def _areas(part: NotesPart, entry: Mapping[str, Any], path: KeyPath) -> Iterator[Area]:
    kind = entry.get("kind", "obstacle" if entry.get("cover") else "ground")
    area = Area("impassable", air=True) if kind == "open-air" else Area(kind)
    area = part.heights(entry, path).on_area(area._replace(name=entry.get("name"), secret=entry.get("hidden", False)))
    return (area._replace(points=outline) for outline in outlines_of(part, entry, path))


def outlines_of(part: NotesPart, entry: Mapping[str, Any], path: KeyPath) -> list[Ring]:
    outlines = [tuple(map(part.position, entry["points"]))] if "points" in entry else []
    ranges = ranges_in(entry.get("cells", ()), part, path := (*path, "cells"))
    return [*outlines, *(part.outline(one, path) for one in ranges)]


def ranges_in(written: Any, part: NotesPart, path: KeyPath) -> list[Any]:
    """Each of `F7`, `[5, 6]` and `A1:C3`, alone or in a list."""
    if isinstance(written, list) and written and all(str(entry).isdecimal() for entry in written):
        if len(written) != 2:
            raise part.error("write each cell in its own brackets, like [[5, 6], [5, 7]]", path)
        return [written]
    return _LIST_MARK.split(written) if isinstance(written, str) else list(written)


def paint(draft: Draft, cells: list[Cell], kind: str, elevation: float = 0) -> None:
    """`kind` is an area's, `open-air`, or `cover` for a low obstacle. `ground` has an `elevation` in the map's unit."""
    ground, scene = draft.battle.layout.ground, draft.scene
    painted = {(column, row) for column, row in cells if scene.grid.is_on_map((column, row))}

    def height_of(cell: Cell) -> float:
        return plain(ground.heights[cell[::-1]] * scene.cell.size, 6)

    if kind in ("ground", "open"):
        entry: Entry = {"elevation": elevation} if kind == "ground" else {"kind": kind}
        is_level = all(height_of(cell) == entry.get("elevation", 0) for cell in painted)
        if not (is_level and (kind == "ground" or all(ground.terrain[cell[::-1]] == OPEN for cell in painted))):
            _add(draft, entry, painted)
        return
    air = air_of(scene.areas)
    in_air = {cell for cell in painted if shapely.intersects_xy(air, *scene.grid.centre(cell))}
    if kind == "open-air":
        painted -= in_air
    elif kind in _TERRAINS:
        unlike = {one for one in painted if ground.terrain[one[::-1]] != _TERRAINS[kind] or ground.solid[one[::-1]]}
        painted = unlike | in_air
    # Where areas overlap the worse one counts, so what is worse must first be cleared.
    worse = [cell for cell in painted if ground.terrain[cell[::-1]] >= _TERRAINS.get(kind, IMPASSABLE)]
    for height, level in groupby(sorted(worse, key=height_of), height_of):
        _add(draft, {"kind": "open"} | ({"elevation": height} if height else {}), level)
    _add(draft, {"cover": True} if kind == "cover" else {"kind": kind}, painted)


def _add(draft: Draft, entry: Entry, cells: Iterable[Cell]) -> None:
    terrain, grid, boxes = draft.own.setdefault("terrain", []), draft.scene.grid, list(_boxes(cells))
    if not draft.names_the_boards_cells:
        terrain += [entry | {"points": list(map(draft.point, grid.outline_of_range(*box)))} for box in boxes]
    elif boxes:
        terrain.append(entry | {"cells": list(map(range_name, boxes))})


def range_name(corners: Iterable[Cell]) -> str:
    return ":".join(dict.fromkeys(map(cell_name, corners)))


def _boxes(cells: Iterable[Cell]) -> Iterator[tuple[Cell, Cell]]:
    """The first and last cells of some blocks that cover them."""
    left = set(cells)
    for column, row in sorted(left, key=lambda cell: cell[::-1]):
        if (column, row) in left:
            right, bottom = column, row
            while (right + 1, row) in left:
                right += 1
            while all((one, bottom + 1) in left for one in range(column, right + 1)):
                bottom += 1
            left -= {(x, y) for x in range(column, right + 1) for y in range(row, bottom + 1)}
            yield (column, row), (right, bottom)
