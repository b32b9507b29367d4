"""Cutting a board down to a part of its map, so that no picture of it can hold anything of the rest."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import TypeVar

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from converter.geometry import lines_from
from converter.geometry.polygons import areas_of, shape_of, with_regions_cut
from converter.model.board import DARK, OPEN, TOO_FAR, UNSEEN, Board, BoardToken, Edge, Line, Part, Trace
from converter.model.building import floors_of, joined, opened_on
from converter.model.cells import Cell
from converter.model.lighting import Light
from converter.model.scene import Area, Scene, Wall

Straight = TypeVar("Straight", Wall, Edge)

_ON_THE_EDGE_CELLS = 1e-4  # a wall that bounds the part belongs to it
_SHORTEST_CELLS = 1e-3  # less is the tip of a wall that lies outside


def building_cut_to(board: Board, scene: Scene, parts: Mapping[str, Part]) -> Board:
    """Every floor to its part, with `scene` in place of the board's own."""
    floors, last_band = {floor.floor: floor for floor in floors_of(scene)}, len(board.rules.bands) - 1
    cut = [
        cut_to(replace(one, scene=floors[one.scene.floor]), parts[one.scene.floor]) for one in (board, *board.floors)
    ]
    building = joined(cut[0].scene, (one.scene for one in cut[1:]))

    def cut_elsewhere(placed: BoardToken) -> BoardToken:
        maps = {name: _with_maps_cut(there, parts[name], last_band) for name, there in placed.elsewhere.items()}
        return replace(placed, elsewhere=maps)

    top, *others = (
        replace(one, scene=opened_on(building, one.scene.floor), tokens=tuple(map(cut_elsewhere, one.tokens)))
        for one in cut
    )
    return replace(top, floors=tuple(others))


def cut_to(board: Board, part: Part) -> Board:
    """The floor on top. Its tokens and landings all stay, and its answers are still those of the whole map."""
    scene, grid = board.scene, board.grid
    within = part.shape.buffer(_ON_THE_EDGE_CELLS, join_style="mitre")
    cells = grid.shape_where(part.cells).buffer(_ON_THE_EDGE_CELLS, join_style="mitre")
    walls, areas = _inside(scene.walls, within), tuple(_areas_inside(scene.areas, part.shape))
    lights = lights_inside(scene, part)
    moves = tuple(move for move in board.moves if shapely.intersects_xy(within, move.line).all())
    lighting = with_regions_cut(scene.lighting, lambda area: _areas_inside([area], part.shape))
    scene = replace(scene, lights=lights, lighting=lighting, light_walls=_inside(scene.light_walls, within))
    return replace(
        board,
        scene=replace(scene, walls=walls, areas=areas, moves=tuple(one.move for one in moves)),
        light=None if board.light is None else np.where(part.cells, board.light, DARK),
        terrain=np.where(part.cells, board.terrain, OPEN),
        elevation=board.elevation * part.cells,
        steps=board.steps * part.cells,
        edges=_inside(board.edges, cells, digits=6 if scene.hexes else 0),
        standing={cell: at for cell, at in board.standing.items() if part.cells[cell[::-1]]},
        bridges=_inside(board.bridges, within),
        tokens=tuple(_with_maps_cut(placed, part, len(board.rules.bands) - 1) for placed in board.tokens),
        moves=moves,
        traces=partial(_traces_inside, board, within),
        whole_turn=partial(_whole_turn_inside, board, part),
        part=part,
    )


def lights_inside(scene: Scene, part: Part) -> tuple[Light, ...]:
    places = shapely.points(np.reshape([light.at for light in scene.lights], (-1, 2)))
    return tuple(compress(scene.lights, np.atleast_1d(shapely.dwithin(part.shape, places, _ON_THE_EDGE_CELLS))))


def _inside(lines: Sequence[Straight], shape: BaseGeometry, digits: int = 6) -> tuple[Straight, ...]:
    """What is left of each, running the same way."""
    drawn = lines_from(np.array(list(map(_ends, lines)), dtype=float))
    shapely.prepare(shape)
    wholly = shapely.covers(shape, drawn)
    partly = shapely.intersects(shape, drawn) & ~wholly
    drawn[partly] = shapely.intersection(drawn[partly], shape)
    drawn[~(partly | wholly)] = None
    pieces, owners = shapely.get_parts(drawn, return_index=True)
    is_kept = wholly[owners] | (shapely.length(pieces) >= _SHORTEST_CELLS)
    a, b = (shapely.get_coordinates(shapely.get_point(pieces[is_kept], end)).round(digits).tolist() for end in (0, -1))
    ends = zip(owners[is_kept].tolist(), a, b, strict=True)
    return tuple(sorted((lines[one]._replace(a=(ax, ay), b=(bx, by)) for one, (ax, ay), (bx, by) in ends), key=_ends))


def _ends(line: Wall | Edge) -> Line:
    return line.a, line.b


def _areas_inside(areas: Sequence[Area], shape: BaseGeometry) -> Iterator[Area]:
    for area in areas:
        whole = shape_of(area)
        yield from [area] if shape.covers(whole) else areas_of(whole & shape, area._replace(circle=None))


def _with_maps_cut(placed: BoardToken, part: Part, last_band: int) -> BoardToken:
    if placed.range is None or placed.sight is None:
        return placed
    return replace(
        placed,
        range=np.where(part.cells, placed.range, last_band),
        sight=np.where(part.cells, placed.sight, UNSEEN),
        perceives=None if placed.perceives is None else np.where(part.cells, placed.perceives, UNSEEN),
        reach=tuple(stop for stop in placed.reach or () if part.cells[stop[1], stop[0]]),
        rings=tuple(ring._replace(map=np.where(part.cells, ring.map, TOO_FAR)) for ring in placed.rings),
    )


def _whole_turn_inside(board: Board, part: Part, token_id: str) -> list[Cell]:
    return [cell for cell in board.whole_turn(token_id) if part.cells[cell[::-1]]]


def _traces_inside(board: Board, shape: BaseGeometry, token_id: str, among: Collection[str]) -> Mapping[str, Trace]:
    def cut(trace: Trace) -> Trace:
        return trace._replace(walls=tuple(wall[:2] for wall in _inside([Wall(*line) for line in trace.walls], shape)))

    return {target: cut(trace) if trace.walls else trace for target, trace in board.traces(token_id, among).items()}
