"""The floor: terrain, heights and the grid."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from converter.geometry.polygons import filled
from converter.model.board import DIFFICULT, GREATER_DIFFICULT, IMPASSABLE, Board
from converter.model.cells import Point, corners
from converter.model.units import Length
from converter.pictures import palette
from converter.pictures.lettering import Lettering, one_line
from converter.pictures.marks import SWATCH, Fill, Hatch, Key, Labels, Layer, Line, Mark, Polygon, Stroke
from converter.pictures.shapes import borders, bounds_of, cell_polygons, outlines, polygons_of, regular

_TERRAINS = (
    (DIFFICULT, "Difficult", palette.EARTH, 0.16, Hatch((0,), 1 / 3, 0.04, dash=0.13)),
    (GREATER_DIFFICULT, "Greater difficult", palette.EARTH, 0.3, Hatch((0, 90), 1 / 3, 0.04, dash=0.15)),
    (IMPASSABLE, "Impassable", palette.WATER, 0.34, Hatch((45, 135), 0.354, 0.028)),
)
_MOST_HEIGHTS = 24
_MOST_LABELS = 40
_SMALL_OBSTACLE_CELLS = 6


def terrain_layer(board: Board) -> Layer:
    """Terrain as the rules see it, in whole cells."""
    marks: list[Mark] = []
    keys = []
    for value, meaning, colour, opacity, hatch in _TERRAINS:
        if polygons := cell_polygons(board.grid, board.terrain == value):
            marks += _patterned(polygons, colour, opacity, hatch)
            keys.append(Key(meaning, _patterned([[corners(SWATCH)]], colour, opacity, hatch)))
    return Layer("terrain", marks, keys)


def _patterned(polygons: Sequence[Polygon], colour: str, opacity: float, hatch: Hatch) -> list[Mark]:
    return [Fill(polygons, colour, opacity), Fill(polygons, colour, 0.75, hatch)]


def obstacle_layer(board: Board, lettering: Lettering, over_art: bool) -> Layer:
    """Obstacles as drawn, less the open areas that were laid over them. Later labels keep off small ones."""
    solid: BaseGeometry = shapely.Polygon()
    layered = (area for area in board.scene.areas if area.kind in ("obstacle", "open"))
    for kind, areas in groupby(layered, lambda area: area.kind):
        shape = shapely.union_all([filled(area.outline, area.holes)[0] for area in areas])
        solid = shapely.union(solid, shape) if kind == "obstacle" else shapely.difference(solid, shape)
    polygons = polygons_of(shapely.intersection(solid, shapely.box(*board.grid.box)))
    lettering.taken += [bounds_of(polygon[:1]) for polygon in polygons[:_MOST_LABELS] if _is_small(polygon)]
    if not polygons:
        return Layer("walls")

    def marks(shapes: Sequence[Polygon]) -> list[Mark]:
        return [Fill(shapes, palette.STONE, 0.45 if over_art else 1), Stroke(outlines(shapes), palette.INK, 0.09)]

    return Layer("walls", marks(polygons), [Key("Obstacle", marks([[regular((0.8, 0.5), 0.42)]]))])


def _is_small(polygon: Polygon) -> bool:
    box = bounds_of(polygon[:1])
    return max(box.width, box.height) <= _SMALL_OBSTACLE_CELLS


def height_layer(board: Board) -> Layer:
    """A contour wherever the ground steps, and a tint that deepens with height."""
    if not board.elevation.any():
        return Layer("terrain")

    def marks(raised: Sequence[Polygon], contours: Sequence[Line]) -> list[Mark]:
        return [Fill(raised, palette.EARTH, 0.16), Stroke(contours, palette.EARTH, 0.07, dash=(0.2, 0.13))]

    step = [[corners(SWATCH._replace(left=0.6))]]
    key = Key("Change of height", marks(step, [[(0.6, 0), (0.6, 1)]]))
    return Layer(
        "terrain", marks(cell_polygons(board.grid, board.elevation > 0), borders(board.grid, board.elevation)), [key]
    )


def place_name_layer(board: Board, lettering: Lettering) -> Layer:
    """The height of each level stretch, and the names of areas."""
    cell = board.scene.cell
    wanted: list[tuple[str, BaseGeometry]] = []
    for height in np.unique(board.elevation[board.elevation != 0])[:_MOST_HEIGHTS].tolist():
        words = f"{'+' if height > 0 else ''}{Length(height * cell.size, one_line(cell.unit, 12))}"
        level = cell_polygons(board.grid, board.elevation == height)
        wanted += [(words, shapely.Polygon(rings[0], rings[1:])) for rings in level]
    wanted += _named_areas(board)
    texts = []
    for words, shape in wanted[: 2 * _MOST_LABELS]:
        spots = _spots_in(shapely.intersection(shape, shapely.box(*lettering.board)), lettering.size)
        texts += lettering.at([words], spots)
    return Layer("terrain", [Labels(texts, palette.INK, lettering.size * 0.9, halo=palette.WHITE)])


def _named_areas(board: Board) -> Iterator[tuple[str, BaseGeometry]]:
    """Each name with the part of its area that no later named area covers."""
    covered: BaseGeometry = shapely.Polygon()
    for area in [area for area in board.scene.areas if area.name][: -_MOST_LABELS - 1 : -1]:
        shape = filled(area.outline, area.holes)[0]
        yield one_line(area.name or "", 24), shapely.difference(shape, covered)
        covered = shapely.union(covered, shape)


def _spots_in(shape: BaseGeometry, text_size: float) -> list[Point]:
    if not shapely.area(shape):
        return []
    [(x, y)] = shapely.get_coordinates(shapely.point_on_surface(shape)).tolist()
    spots = [(x + across * text_size, y + down * text_size) for across in (0, 4, -4) for down in (0, 1.3, -1.3, -2.6)]
    return [spots[0], *(spot for spot in spots[1:] if shapely.contains_xy(shape, *spot))]


def grid_layer(board: Board, over_art: bool, every: int) -> Layer:
    """A line for every few cells. Over art it is light as well as dark, to show on either."""
    lines = board.grid.lines(every)
    light = [Stroke(lines, palette.WHITE, 0.05 * every, 0.16)] if over_art else []
    return Layer("grid", [*light, Stroke(lines, palette.INK, 0.022 * every, 0.36 if over_art else 0.17)])
