"""The floor: terrain, heights and the grid."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from converter.geometry.polygons import polygons_in, shape_of
from converter.model.board import DIFFICULT, GREATER_DIFFICULT, IMPASSABLE, Board
from converter.model.cells import Point, corners
from converter.model.scene import Area
from converter.model.units import HEAD_FT
from converter.pictures import palette
from converter.pictures.layers import SWATCH, SWATCH_MIDDLE, WHOLE_SWATCH, Key, Layer, colour_key, joined, symbol
from converter.pictures.lettering import Lettering, height_words, one_line
from converter.pictures.marks import Fill, Hatch, Labels, Mark, Polygon, Stroke
from converter.pictures.shapes import bounds_of, cell_polygons, facing_of, outlines, polygons_of, regular, toward
from converter.pictures.walls import low_wall
from converter.raster.ground import cells_in_air
from converter.raster.heights import bank_name

OPEN_AIR = IMPASSABLE + 1

_TERRAINS = (
    (DIFFICULT, "Difficult", palette.EARTH, 0.16, Hatch((0,), 1 / 3, 0.04, dash=0.13)),
    (GREATER_DIFFICULT, "Greater difficult", palette.EARTH, 0.3, Hatch((0, 90), 1 / 3, 0.04, dash=0.15)),
    (IMPASSABLE, "Impassable", palette.WATER, 0.34, Hatch((45, 135), 0.354, 0.028)),
    (OPEN_AIR, "Open air", palette.SKY, 0.5, None),
)
_BANKS = {"ledge": (0.06, 0.16), "cliff": (0.11, 0.3)}  # the width of the line and the length of its ticks
_MOST_HEIGHTS = 24
_MOST_LABELS = 40
_LABELLED_AIR_CELLS = 6
_SMALL_OBSTACLE_CELLS = 6


def fog_layer(board: Board, colour: str, over_art: bool) -> Layer:
    """Over what is not revealed. A secret room needs it only to cover art, and gets no entry in the legend."""
    dark = (area for area in board.scene.veil if area.kind == "obstacle" and (board.part or over_art))
    polygons = [(area.points, *area.holes) for area in dark]
    return Layer("fog", [Fill(polygons, colour)], [colour_key("Unknown", colour)] if polygons and board.part else [])


def terrain_layer(board: Board, over_art: bool) -> Layer:
    """Terrain as the rules see it, in whole cells. Art is lightened beneath it, or the pattern would be lost."""
    marks: list[Mark] = []
    keys, terrain = [], terrain_shown(board)
    for value, meaning, colour, opacity, hatch in _TERRAINS:
        if polygons := cell_polygons(board.grid, (terrain == value) & board.grid.on_map):
            marks += [Fill(polygons, palette.WHITE, 0.25)] if over_art and hatch else []
            marks += _patterned(polygons, colour, opacity, hatch)
            keys.append(Key(meaning, _patterned([WHOLE_SWATCH], colour, opacity, hatch)))
    return Layer("terrain", marks, keys)


def terrain_shown(board: Board) -> NDArray[np.uint8]:
    """The board's, but with `OPEN_AIR` told apart from other impassable ground."""
    terrain = board.terrain.copy()
    terrain[(terrain == IMPASSABLE) & cells_in_air(board.grid, board.scene.areas)] = OPEN_AIR
    return terrain


def open_air(board: Board) -> BaseGeometry:
    """The shape of the cells that are open air."""
    return board.grid.shape_where((terrain_shown(board) == OPEN_AIR) & board.grid.on_map)


def _patterned(polygons: Sequence[Polygon], colour: str, opacity: float, hatch: Hatch | None) -> list[Mark]:
    if hatch is None:  # nothing is there, so it has only an edge
        return [Fill(polygons, colour, opacity), Stroke(outlines(polygons), palette.WATER, 0.07, dash=(0.2, 0.133))]
    return [Fill(polygons, colour, opacity), Fill(polygons, colour, 0.75, hatch)]


def obstacle_layer(board: Board, lettering: Lettering, over_art: bool) -> Layer:
    """It takes the room of the small obstacles, so that later labels keep off them."""

    def full(shapes: Sequence[Polygon]) -> list[Mark]:
        return [Fill(shapes, palette.STONE, 0.45 if over_art else 1), Stroke(outlines(shapes), palette.INK, 0.09)]

    def low(shapes: Sequence[Polygon]) -> list[Mark]:
        return [Fill(shapes, palette.LOW_STONE, 0.45 if over_art else 1), *low_wall(outlines(shapes))]

    low_ones, full_ones = _obstacles(board, are_low=True), _obstacles(board, are_low=False)
    boxes = (bounds_of(polygon[:1]) for polygon in low_ones[:_MOST_LABELS] + full_ones[:_MOST_LABELS])
    lettering.taken += [box for box in boxes if max(box.width, box.height) <= _SMALL_OBSTACLE_CELLS]
    sample: Polygon = [regular(SWATCH_MIDDLE, 0.42)]
    return joined("walls", symbol("Low obstacle", low, low_ones, sample), symbol("Obstacle", full, full_ones, sample))


def _obstacles(board: Board, are_low: bool) -> list[Polygon]:
    """As drawn, less the open areas that were laid over them."""

    def is_low(area: Area) -> bool:
        return area.height is not None and area.height * board.scene.cell_ft < HEAD_FT

    solid: BaseGeometry = shapely.Polygon()
    layered = (
        one for one in board.scene.areas if one.kind == "open" or (one.kind, is_low(one)) == ("obstacle", are_low)
    )
    for kind, areas in groupby(layered, lambda area: area.kind):
        shape = shapely.union_all([shape_of(area) for area in areas])
        solid = shapely.union(solid, shape) if kind == "obstacle" else shapely.difference(solid, shape)
    return polygons_of(shapely.intersection(solid, shapely.box(*board.grid.box)))


def height_layer(board: Board) -> Layer:
    return Layer("terrain", [Fill(cell_polygons(board.grid, board.elevation > 0), palette.EARTH, 0.16)])


def bank_layer(board: Board) -> Layer:
    """Ledges and cliffs: a line wherever the ground steps, with ticks that point downhill."""
    grid, ground = board.grid, board.elevation
    if not ground.any():
        return Layer("terrain")
    brinks: dict[str, list[tuple[Point, float]]] = {name: [] for name in _BANKS}
    for way in grid.straight:
        drops = (ground - grid.beside(ground, way)) * (board.shown & grid.beside(board.shown, way))
        middles = grid.centres(np.flatnonzero(drops > 0)) + np.multiply(grid.heading(way), 0.5)
        for (x, y), drop in zip(middles.tolist(), drops[drops > 0].tolist(), strict=True):
            brinks[bank_name(drop * board.scene.cell_ft)].append(((x, y), facing_of((0, 0), grid.heading(way))))
    marks: list[Mark] = []
    keys, high_half = [], Fill([[corners(SWATCH._replace(left=0.8))]], palette.EARTH, 0.16)
    for name, edges in brinks.items():
        if edges:
            marks += _bank(edges, *_BANKS[name], grid.edge_length)
            sample = _bank([(SWATCH_MIDDLE, 270)], *_BANKS[name])
            keys.append(Key(f"{name.capitalize()} (ticks point down)", [high_half, *sample]))
    return Layer("terrain", marks, keys)


def _bank(edges: Sequence[tuple[Point, float]], width: float, tick_length: float, length: float = 1) -> list[Mark]:
    """Each cell edge is given by its middle and the way down."""
    lines = [[toward(middle, down + 90, along) for along in (-length / 2, length / 2)] for middle, down in edges]
    places = (-1 / 3, 0, 1 / 3) if length == 1 else (-length / 4, length / 4)
    roots = [(toward(middle, down + 90, along), down) for middle, down in edges for along in places]
    ticks = [[root, toward(root, down, tick_length)] for root, down in roots]
    return [Stroke(lines, palette.EARTH, width), Stroke(ticks, palette.EARTH, width * 0.6)]


def place_name_layer(board: Board, lettering: Lettering) -> Layer:
    """The height of each level stretch, the names of areas, and open air."""
    wanted: list[tuple[str, BaseGeometry]] = []
    for height in np.unique(board.elevation[board.elevation != 0])[:_MOST_HEIGHTS].tolist():
        words = height_words(height, board.scene.cell)
        level = cell_polygons(board.grid, board.elevation == height)
        wanted += [(words, shapely.Polygon(rings[0], rings[1:])) for rings in level]
    wanted += _named_areas(board)
    wanted += [("open air", part) for part in polygons_in(open_air(board)) if part.area >= _LABELLED_AIR_CELLS]
    texts = []
    for words, shape in wanted[: 2 * _MOST_LABELS]:
        spots = _spots_in(shapely.intersection(shape, shapely.box(*lettering.board)), lettering.size)
        texts += lettering.at([words], spots)
    return Layer("terrain", [Labels(texts, palette.INK, lettering.size * 0.9, halo=palette.WHITE)])


def _named_areas(board: Board) -> Iterator[tuple[str, BaseGeometry]]:
    """Each name with the part of its area that no later named area covers."""
    covered: BaseGeometry = shapely.Polygon()
    for area in [area for area in board.scene.areas if area.name][: -_MOST_LABELS - 1 : -1]:
        shape = shape_of(area)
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
