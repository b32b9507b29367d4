"""Stairs and teleports: where each landing leads, in words, and its marks."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from converter.geometry.polygons import shape_of
from converter.model.board import Board
from converter.model.building import floors_of, stairs_of
from converter.model.cells import Box, Point, corners, grown
from converter.model.scene import Landing, Scene
from converter.model.words import listed
from converter.pictures import palette
from converter.pictures.layers import SWATCH, SWATCH_MIDDLE, Key, Layer
from converter.pictures.lettering import Lettering, one_line
from converter.pictures.marks import Discs, Fill, Labels, Line, Mark, Polygon, Stroke
from converter.pictures.shapes import around, closed, outlines, polygons_of, regular, toward
from converter.pictures.walls import lettered_s

Sign = Literal["up", "down", "up and down", "level", "teleport", "arrival", "way out", "nowhere"]

FLOOR_LETTERS = 24

_MEANINGS: dict[Sign, str] = {
    "up": "Stairs up",
    "down": "Stairs down",
    "up and down": "Stairs up and down",
    "level": "Stairs on one level",
    "teleport": "Teleport",
    "arrival": "End of a one-way passage",
    "way out": "Way out of this map",
    "nowhere": "Stairs that lead nowhere",
}
_SIGN_CELLS = 0.3  # its radius
_MOST_LABELS = 60
_ONE_LABEL_WITHIN_CELLS = 4  # of landings that have the same words
_MOST_ENDS_NAMED = 3


class End(NamedTuple):
    """A landing, and the floor that it is on."""

    floor: Scene
    landing: Landing

    @property
    def shape(self) -> BaseGeometry:
        return shape_of(self.landing)

    @property
    def at(self) -> Point:
        return _middle_of(self.shape) or self.landing.middle


class Stairhead(NamedTuple):
    """A landing as it is shown."""

    landing: Landing
    shape: BaseGeometry
    at: Point  # of its sign
    sign: Sign
    words: str  # such as 'up to Gallery'
    is_secret: bool
    leads_to: list[End]

    @property
    def colour(self) -> str:
        return palette.VIOLET if self.is_secret else palette.TEAL

    @property
    def title(self) -> str:
        """'secret stairs up to Gallery'."""
        kind = {"teleport": "teleport", "arrival": "arrival", "way out": "way"}.get(self.sign, "stairs")
        return f"{'secret ' * self.is_secret}{kind} {self.words}"


def stairheads_of(board: Board) -> list[Stairhead]:
    """Those of the floor that is on top, as far as they are in the picture."""
    scene, in_view = board.scene, board.part.shape if board.part else shapely.box(*board.box)
    floors = {floor.floor: floor for floor in floors_of(scene)}
    leads_to: dict[str, list[End]] = defaultdict(list)  # these three are by a landing's id
    comes_from: dict[str, list[End]] = defaultdict(list)
    secrecy: dict[str, list[bool]] = defaultdict(list)
    for stairs in stairs_of(scene):
        start, end = End(floors[stairs.floor], stairs.landing), End(floors[stairs.to_floor], stairs.to_landing)
        leads_to[start.landing.id].append(end)
        (leads_to if stairs.both_ways else comes_from)[end.landing.id].append(start)
        for one in (start, end):
            secrecy[one.landing.id].append(stairs.is_secret)
    heads = []
    for landing in scene.landings:
        shape = shapely.intersection(End(scene, landing).shape, in_view)
        if at := _middle_of(shape):
            sign, words = _described(scene, landing, leads_to[landing.id], comes_from[landing.id])
            is_secret = landing.secret or all(secrecy[landing.id] or [False])
            heads.append(Stairhead(landing, shape, at, sign, words, is_secret, leads_to[landing.id]))
    return heads


def _middle_of(shape: BaseGeometry) -> Point | None:
    if not shape.area:
        return None
    middle = shape.centroid if shape.contains(shape.centroid) else shape.point_on_surface()
    return middle.x, middle.y


def _described(scene: Scene, landing: Landing, leads_to: Sequence[End], comes_from: Sequence[End]) -> tuple[Sign, str]:
    def places(ends: Sequence[End]) -> str:
        return listed(list(dict.fromkeys(_place_words(scene, landing, end) for end in ends)), _MOST_ENDS_NAMED)

    way_out = [f"out to {one_line(landing.way_out, FLOOR_LETTERS)}"] if landing.way_out else []
    if not leads_to:
        if way_out:
            return "way out", way_out[0]
        return ("arrival", f"from {places(comes_from)}") if comes_from else ("nowhere", "to nowhere")
    by_way: dict[str, list[End]] = {"up to": [], "down to": [], "to": []}
    for end in leads_to:
        rise = 0 if landing.kind == "teleport" else end.floor.floor_elevation - scene.floor_elevation
        by_way["up to" if rise > 0 else "down to" if rise < 0 else "to"].append(end)
    words = "; ".join([*(f"{way} {places(ends)}" for way, ends in by_way.items() if ends), *way_out])
    if not any(landing.id in end.landing.leads_to for end in leads_to):
        words += ", one way"
    if by_way["up to"]:
        return "up and down" if by_way["down to"] else "up", words
    return "down" if by_way["down to"] else "teleport" if landing.kind == "teleport" else "level", words


def _place_words(scene: Scene, start: Landing, end: End) -> str:
    """'F7' on the same floor. On another, 'Cellar' by stairs and 'Cellar/F7' by a teleport."""
    floor = one_line(end.floor.floor, FLOOR_LETTERS)
    if end.floor.floor == scene.floor:
        return scene.grid.name_at(end.at)
    return floor if start.kind == "stairs" else f"{floor}/{scene.grid.name_at(end.at)}"


def cells_of(board: Board, head: Stairhead) -> list[int]:
    """The indices of the cells that have their centres on it, and of the one that has its sign."""
    grid = board.grid
    near = grid.cells_in(grid.window(Box(*head.shape.bounds))).ravel()
    on_it = near[shapely.intersects_xy(head.shape, grid.centres(near))]
    return sorted({*on_it.tolist(), grid.index_of(grid.cell_at(head.at))})


def stairs_layers(board: Board, lettering: Lettering) -> tuple[Layer, Layer]:
    """Under the walls, each landing's ground. Over them its sign and, if there is room, where it leads."""
    heads = stairheads_of(board)
    radius = max(_SIGN_CELLS, lettering.size * 0.7)
    ground = [mark for head in heads for mark in _ground(polygons_of(head.shape), head.colour)]
    marks = [mark for head in heads for mark in _sign(head.sign, head.at, radius, head.colour)]
    marks += lettered_s([toward(head.at, 45, radius * 1.5) for head in heads if head.is_secret])
    keys = []
    sample = [[corners(grown(SWATCH, -0.04))]]
    for sign, meaning in _MEANINGS.items():
        if any(head.sign == sign for head in heads):
            keys.append(Key(meaning, [*_ground(sample, palette.TEAL), *_sign(sign, SWATCH_MIDDLE, 0.4, palette.TEAL)]))
    if any(head.is_secret for head in heads):
        keys.append(Key("Secret way", [*_ground(sample, palette.VIOLET), *lettered_s([SWATCH_MIDDLE])]))
    small = replace(lettering, size=lettering.size * 0.85)  # it shares the list of what is taken
    small.taken += [around(head.at, radius) for head in heads]
    texts = [text for head in _labelled(heads) for text in small.beside([head.words], [head.at], radius + 0.26)]
    marks.append(Labels(texts, palette.TEAL, small.size, bold=True, halo=palette.WHITE))
    return Layer("stairs", ground), Layer("stairs", marks, keys)


def _labelled(heads: Sequence[Stairhead]) -> list[Stairhead]:
    """Neighbours that say the same share a label. The ends of one-way passages have the last claim to room."""
    done: list[Stairhead] = []
    for head in sorted(heads, key=lambda head: head.sign == "arrival"):
        alike = (one for one in done if one.words == head.words)
        if len(done) < _MOST_LABELS and all(math.dist(one.at, head.at) > _ONE_LABEL_WITHIN_CELLS for one in alike):
            done.append(head)
    return done


def _ground(polygons: Sequence[Polygon], colour: str) -> list[Mark]:
    rim = outlines(polygons)
    return [Fill(polygons, colour, 0.16), Stroke(rim, palette.WHITE, 0.11, 0.7), Stroke(rim, colour, 0.05)]


def _sign(sign: Sign, at: Point, radius: float, colour: str) -> list[Mark]:
    """A disc with a white figure on it, which is drawn within a radius of 1."""
    up, down = [(-0.5, 0.2), (0, -0.35), (0.5, 0.2)], [(-0.5, -0.2), (0, 0.35), (0.5, -0.2)]
    figures: dict[Sign, list[Line]] = {
        "up": [up],
        "down": [down],
        "up and down": [[(x * 0.8, y * 0.6 + shift) for x, y in line] for line, shift in ((up, -0.35), (down, 0.35))],
        "level": [[(-0.5, -0.25), (0.5, -0.25)], [(-0.5, 0.25), (0.5, 0.25)]],
        "teleport": [[toward((0, 0), 30 * step, 0.034 * step) for step in range(20)]],
        "arrival": [closed(regular((0, 0), 0.4, 12))],
        "way out": [[(-0.5, 0), (0.5, 0)], [(0.1, -0.4), (0.5, 0), (0.1, 0.4)]],
        "nowhere": [[(-0.35, -0.35), (0.35, 0.35)], [(-0.35, 0.35), (0.35, -0.35)]],
    }
    lines = [[(at[0] + x * radius, at[1] + y * radius) for x, y in line] for line in figures[sign]]
    disc = [Discs([at], palette.WHITE, radius * 1.15), Discs([at], colour, radius)]
    return [*disc, Stroke(lines, palette.WHITE, radius * 0.22)]
