"""A scene's areas: its ground, and difficult terrain from regions and from the flags of the terrain modules."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from converter.files.fields import Fields
from converter.messages import remedy
from converter.model.scene import Area, AreaKind
from converter.model.words import plain
from converter.readers.foundry.canvas import Canvas, Level, is_secret, regions_on

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

MULTIPLIERS = {"greater-difficult": 3, "difficult": 2}
_HEIGHT_MODULES = ("terrain-height-tools", "terrainmapper")


class _Patch(NamedTuple):
    shape: BaseGeometry  # in cells
    multiplier: float
    name: str | None = None
    id: str | None = None
    stacks: bool = False  # whether it multiplies with the others that do
    secret: bool = False


def read_terrain(top: Fields, canvas: Canvas, level: Level) -> Iterator[Area]:
    yield from _read_heights(top, canvas, level)
    yield from read_costs(top, canvas, level)


def _read_heights(top: Fields, canvas: Canvas, level: Level) -> Iterator[Area]:
    if top.within("flags", "elevatedvision", "elevationImage"):
        top.warn("ground-unknown", "Elevated Vision keeps its ground in a picture, which was not read.")
    if any(one.within("flags", module) for one in (top, *top["regions"]) for module in _HEIGHT_MODULES):
        from converter.readers.foundry.ground import read_ground

        yield from read_ground(top, canvas, level)


def read_costs(top: Fields, canvas: Canvas, level: Level) -> Iterator[Area]:
    patches = list(_regions(top, canvas, level))
    # The regions that we write already hold whatever the modules' flags say.
    if not any(map(_own_multiplier, top["regions"])):
        patches += [*_cost_grid(top, canvas), *_terrain_layer(top, canvas)]
    if not patches:
        return
    from converter.geometry.polygons import areas_of, overlap_of

    for patch in patches:
        if kind := _kind(patch.multiplier, top):
            yield from areas_of(patch.shape, Area(kind, name=patch.name, id=patch.id, secret=patch.secret))
    stacking = [patch for patch in patches if patch.stacks and patch.multiplier >= 2]
    overlap = Area("greater-difficult", name="Overlapping regions")
    if any(patch.secret for patch in stacking):
        yield from areas_of(overlap_of([patch.shape for patch in stacking]), overlap._replace(secret=True))
    yield from areas_of(overlap_of([patch.shape for patch in stacking if not patch.secret]), overlap)


def _own_multiplier(region: Fields) -> float | None:
    """What a region of terrain that we wrote costs. It says so in a flag, since version 12 has no other way."""
    return MULTIPLIERS.get(str(region.within("flags", "vttgrid", "terrain").value))


def _kind(multiplier: float, top: Fields) -> AreaKind | None:
    if multiplier == math.inf:
        return "impassable"
    kind: AreaKind | None = "greater-difficult" if multiplier >= MULTIPLIERS["greater-difficult"] else "difficult"
    if multiplier <= 1:
        kind = None
    if multiplier not in (1, 2, 3):
        reading = (kind or "open").replace("-", " ")
        top.warn("terrain-cost-rounded", f"Ground that costs {plain(multiplier)} times was read as {reading}.")
    return kind


def _regions(top: Fields, canvas: Canvas, level: Level) -> Iterator[_Patch]:
    for region, behaviours in regions_on(top, level):
        marked = 1.0 if region["behaviors"].value else _own_multiplier(region) or 1.0
        factors = [marked, *map(_walking_multiplier, behaviours)]
        multiplier = math.inf if math.inf in factors else min(math.prod(factors), 1000)
        if multiplier != 1:
            from converter.readers.foundry.shapes import region_shape

            stacks = any(behaviour["type"].value == "modifyMovementCost" for behaviour in behaviours)
            name, region_id = region["name"].text() or None, region["_id"].text() or None
            secret = is_secret(region) and not _own_multiplier(region)
            yield _Patch(region_shape(region, canvas), multiplier, name, region_id, stacks, secret)


def _walking_multiplier(behaviour: Fields) -> float:
    kind = behaviour["type"].text()
    if kind == "modifyMovementCost":
        difficulties = behaviour.within("system", "difficulties")
        if "walk" in difficulties.names() and not difficulties["walk"]:
            message = "A region's walking cost is blank, which Foundry takes as endless, so it was read as impassable."
            behaviour.warn("terrain-cost-unknown", message)
            return math.inf
        return difficulties["walk"].number(1)
    if kind.endswith("difficultTerrain"):
        return 2
    if kind.endswith("environmentFeature"):
        return 1 + behaviour.within("system", "terrain", "difficult").number(0)
    if kind == "terrainmapper.setTerrain":
        hint = remedy("notes: add terrain", "; mark it in a notes file.")
        message = "A Terrain Mapper region keeps its cost outside the scene" + hint
        behaviour.warn("terrain-cost-unknown", message)
    return 1


def _cost_grid(top: Fields, canvas: Canvas) -> Iterator[_Patch]:
    """The TerrainLayer module: a cost for each cell, row first, counted from the canvas corner."""
    rows = top.within("flags", "TerrainLayer", "costGrid")
    cells_by_multiplier: dict[float, list[tuple[int, int]]] = {}
    for row in filter(str.isdecimal, rows.names()):
        for column in filter(str.isdecimal, rows[row].names()):
            if cost := rows[row][column].within("multiple"):
                cells_by_multiplier.setdefault(cost.number(), []).append((int(column[:9]), int(row[:9])))
    for multiplier, cells in sorted(cells_by_multiplier.items()):
        from converter.readers.foundry.shapes import cells_shape

        yield _Patch(cells_shape(cells, canvas), multiplier)


def _terrain_layer(top: Fields, canvas: Canvas) -> Iterator[_Patch]:
    """The Enhanced Terrain Layer module: shapes stored like drawings."""
    layer = top.within("flags", "enhanced-terrain-layer")
    for entry in (layer[key] for key in layer.names() if key.startswith("terrain")):
        if isinstance(entry.value, dict):
            from converter.readers.foundry.shapes import drawing_shape

            shape, name = drawing_shape(entry, canvas), entry["environment"].text() or None
            yield _Patch(shape, entry["multiple"].number(2), name, secret=entry["hidden"].flag())
