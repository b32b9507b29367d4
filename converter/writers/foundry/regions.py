"""Shapes as Foundry's regions and drawings, and terrain as regions. Their costs multiply, so ours never overlap."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from converter.files.fields import Fields
from converter.geometry.polygons import polygons_in, rings_of, shape_of
from converter.model.cells import Point
from converter.model.notices import Notice
from converter.model.scene import Area
from converter.model.words import count_of, plain
from converter.readers.foundry.canvas import GAME_MASTER_ONLY, Canvas, elevations_of
from converter.readers.foundry.shapes import region_part_px
from converter.readers.foundry.terrain import MULTIPLIERS, read_costs, read_terrain
from converter.writers.foundry.frame import Frame
from converter.writers.foundry.records import Record, is_ours

ONLY_ON_ITS_LAYER = 0  # a region's visibility

_FINEST_PX = 0.001
_COLOURS = {"difficult": "#b08a3e", "greater-difficult": "#7a4a1e"}
_SLIVER_CELLS = 1e-4


def in_pixels(shape: BaseGeometry, frame: Frame) -> list[shapely.Polygon]:
    """The shape's polygons in a standard form, the largest first, so that an island follows its hole."""
    canvas = frame.canvas
    shape_px = shapely.transform(shape, lambda points: points * canvas.cell_px + canvas.anchor_px)
    polygons = polygons_in(shapely.normalize(shapely.set_precision(shape_px, _FINEST_PX)))
    return sorted(polygons, key=lambda polygon: -shapely.Polygon(polygon.exterior).area)


def region(name: str, colour: str, polygons_px: Sequence[shapely.Polygon], frame: Frame) -> Record:
    """A region that only the GM sees, with no behaviour yet."""
    level = frame.level
    bottom, top = (None if level.id or math.isinf(end) else end for end in (level.bottom, level.top))
    shapes = _polygon_shapes(polygons_px)
    entry = {"name": name, "color": colour, "elevation": {"bottom": bottom, "top": top}, "shapes": shapes}
    return entry | {"behaviors": [], "visibility": GAME_MASTER_ONLY} | frame.on_level()


def behaviour(name: str, kind: str, settings: Record) -> Record:
    return {"name": name, "type": kind, "system": dict(settings), "disabled": False}


def as_polygons(shape: Record, canvas: Canvas) -> list[Record]:
    """For a version that lacks this kind of shape. Nothing, if we do not know it either."""
    entry = Fields(shape, "regions.shapes")
    polygons = polygons_in(shapely.make_valid(region_part_px(entry, canvas)))
    # A hole cuts all the shapes before it, so a ring is written in halves.
    parts = [part for polygon in polygons for part in without_holes(polygon)]
    return [one | {"hole": entry["hole"].flag()} for one in _polygon_shapes(parts)]


def _polygon_shapes(polygons_px: Sequence[shapely.Polygon]) -> list[Record]:
    return [
        {"type": "polygon", "points": _flat(ring), "hole": index > 0}
        for polygon in polygons_px
        for index, ring in enumerate(rings_of(polygon))
    ]


def drawing(line_px: Sequence[Point], frame: Frame) -> Record:
    """A hidden drawing through these points, with no style yet."""
    xs, ys = zip(*line_px, strict=True)
    left, top = math.floor(min(xs)), math.floor(min(ys))
    size = {"width": max(math.ceil(max(xs)) - left, 1), "height": max(math.ceil(max(ys)) - top, 1)}
    shape = {"type": "p", **size, "points": _flat([(x - left, y - top) for x, y in line_px])}
    entry = {"x": left, "y": top, "elevation": frame.elevation(0), "shape": shape, "hidden": True, "locked": True}
    return entry | frame.on_level()


def without_holes(polygon: shapely.Polygon) -> Iterator[shapely.Polygon]:
    """A drawing cannot have holes, so the polygon is cut upright through each one."""
    if not polygon.interiors:
        yield polygon
        return
    middles = sorted((hole.bounds[0] + hole.bounds[2]) / 2 for hole in polygon.interiors)
    cut = middles[len(middles) // 2]
    left, top, right, bottom = polygon.bounds
    for half in (shapely.box(left, top, cut, bottom), shapely.box(cut, top, right, bottom)):
        for part in polygons_in(polygon.intersection(half)):
            yield from without_holes(part)


def _flat(points: Sequence[Point]) -> list[float]:
    return [plain(number) for point in points for number in point]


def areas_not_held(areas: Sequence[Area], record: Record, frame: Frame) -> tuple[Area, ...]:
    """The areas that need walls or flattening: not those that the record's own regions or flags already describe."""
    held = {(area.kind, area.id) for area in read_terrain(Fields(record), frame.canvas, frame.level) if area.id}
    kinds = ("ground", "impassable") if frame.version >= 13 else ("ground",)
    return tuple(area for area in areas if area.kind not in kinds or (area.kind, area.id) not in held)


class _CostPatch(NamedTuple):
    kind: str
    name: str
    shape: BaseGeometry


def update_terrain(record: Record, areas: Sequence[Area], frame: Frame, warnings: list[Notice]) -> None:
    """Replace the regions that we wrote before with ones for whatever the source's own regions do not cover."""
    record["regions"] = [entry for entry in record["regions"] if not _is_ours_here(entry, frame)]
    own = list(read_costs(Fields({"regions": record["regions"]}), frame.canvas, frame.level))
    covered: BaseGeometry = shapely.Polygon()
    added: list[_CostPatch] = []
    clashes = 0
    for kind in MULTIPLIERS:  # the dearer first
        own_shape = shapely.union_all([shape for _, shape in _named_shapes(own, kind)])
        wanted = dict(_named_shapes(areas, kind))
        # One of the source's regions that notes have cleared, or made dearer, still has its cost.
        clashes += len(sizeable(own_shape.difference(shapely.union_all(list(wanted.values())))))
        clashes += len(sizeable(own_shape.intersection(shapely.union_all([patch.shape for patch in added]))))
        covered = covered.union(own_shape)
        for name, shape in wanted.items():
            if parts := sizeable(shape.difference(covered)):
                added.append(_CostPatch(kind, name, shapely.MultiPolygon(parts)))
                covered = covered.union(shape)
    record["regions"] += [_cost_region(*patch, frame) for patch in added]
    if clashes:
        message = f"Foundry's own regions were kept where other terrain lies on them ({count_of(clashes, 'place')})."
        warnings.append(Notice("terrain-overlap", message))
    if added and frame.version < 13:
        message = f"Foundry 12 has no movement cost, so {count_of(len(added), 'region')} can only mark the terrain."
        warnings.append(Notice("terrain-cost-lost", message))


def _is_ours_here(entry: Record, frame: Frame) -> bool:
    fields = Fields(entry)
    return is_ours(entry, "terrain") and frame.level.holds(fields, *elevations_of(fields))


def _named_shapes(areas: Sequence[Area], kind: str) -> Iterator[tuple[str, BaseGeometry]]:
    """The areas of one kind, united by name, less what later open areas clear."""
    cleared: BaseGeometry = shapely.Polygon()
    by_name: dict[str, list[BaseGeometry]] = defaultdict(list)
    for area in reversed(areas):
        if area.kind == "open":
            cleared = cleared.union(shape_of(area))
        elif area.kind == kind:
            name = (area.name or "").strip() or f"{kind.replace('-', ' ').capitalize()} terrain"
            by_name[name].append(shape_of(area).difference(cleared))
    return ((name, shapely.union_all(by_name[name])) for name in sorted(by_name))


def sizeable(shape: BaseGeometry) -> list[shapely.Polygon]:
    """Without the slivers that rounding leaves between two copies of one outline."""
    return [polygon for polygon in polygons_in(shape) if polygon.area > polygon.length * _SLIVER_CELLS]


def _cost_region(kind: str, name: str, shape: BaseGeometry, frame: Frame) -> Record:
    entry = region(name, _COLOURS[kind], in_pixels(shape, frame), frame)
    if frame.version >= 13:
        system = {"difficulties": {"walk": MULTIPLIERS[kind], "fly": 1, "swim": 1, "burrow": 1}}
        entry["behaviors"] = [behaviour(name, "modifyMovementCost", system)]
    return entry | {"flags": {"vttgrid": {"terrain": kind}}}
