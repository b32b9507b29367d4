"""The players' copy of a scene: as much of the map, and as many of its tokens, as `--reveal` says."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from converter import progress
from converter.edits.players import with_only_tokens, without_hidden
from converter.edits.players.disguise import without_secret_doors
from converter.edits.players.erasing import without_rooms
from converter.edits.players.secret_rooms import (
    FINEST_CELLS,
    LARGEST_FURNITURE_CELLS,
    SecretRooms,
    secret_rooms,
)
from converter.encounter.layers import Layers
from converter.encounter.setup import Setup
from converter.engine.battle import Battle, Creature
from converter.engine.game import Game
from converter.engine.light import illumination_of
from converter.engine.sight import View, perceived_in
from converter.errors import InputError
from converter.games import game_for
from converter.geometry import Bools, Bytes, cells_touched, connected_parts, distinct, led_to
from converter.geometry.barriers import Barriers
from converter.geometry.polygons import areas_of
from converter.messages import flag, remedy
from converter.model.board import BRIGHT, DIM, UNSEEN, Board, Part
from converter.model.grid import Grid, opposite
from converter.model.lighting import BRIGHTNESSES, LightRegion
from converter.model.notices import Notice
from converter.model.scene import Area, Scene, Token, Wall
from converter.model.words import count_of, listed
from converter.raster import all_shut
from converter.raster.cutting import cut_to, lights_inside
from converter.raster.layout import Layout, has_step
from converter.raster.placement import is_on_board
from converter.repair.gaps import WIDEST_GAP_CELLS, bridges_over, gaps_in

_NEAR_CELLS = 1e-4


class PlayersCopy(NamedTuple):
    scene: Scene  # the tokens that are not revealed are gone before any answer is worked out
    part: Part | None  # all of it that is shown, where that is not the whole
    left_out: str  # in words for the GM
    warnings: tuple[Notice, ...]  # likewise for him alone

    def board(self, layers: Layers, setup: Setup) -> Board:
        board = layers.answers(self.scene).board(setup.maps)
        if self.part is None:
            return board
        unknown = shapely.normalize(shapely.box(*self.scene.extent) - self.part.shape)
        walls = _with_rock_faces(self.scene, layers.layout(self.scene)[0], self.part)
        scene = replace(self.scene, walls=walls, veil=tuple(areas_of(unknown, Area("obstacle"))))
        return cut_to(replace(board, scene=scene), self.part)


def players_copy(whole: Scene, layers: Layers, setup: Setup) -> PlayersCopy:
    scene, part, warnings = without_hidden(whole), None, list[Notice]()
    has_party = any(token.side == "friendly" and not token.dead for token in scene.tokens)
    if rooms := setup.reveal != "all" and secret_rooms(scene):
        scene = without_rooms(scene, _less_what_is_seen(rooms, scene, layers, setup) if has_party else rooms)
        if not has_party:
            message = "With no friendly token, players were taken to start in the map's largest part; place one if not."
            warnings.append(Notice("players-start-guessed", message))
    progress.report("hiding secrets")
    scene = replace(scene, walls=without_secret_doors(scene.walls))
    shown = list(scene.tokens)
    if setup.reveal in ("reachable", "seen"):
        game, party = _game_of(scene, layers, setup)
        if not party:
            cause = (
                "has no living friendly token that players see, so "
                + flag("reveal")
                + f" {setup.reveal} has nowhere to start"
            )
            raise InputError(cause + remedy("token", "; place one with --token NAME@CELL:friendly, or in a notes file"))
        part, ids = _seen(game, party) if setup.reveal == "seen" else _reachable(game.battle, party)
        shown = [token for token in shown if token.id in ids]
        scene = replace(scene, lights=lights_inside(scene, part))
        scene = _with_glow(scene, shown, game, part.cells | _cells_of_foes(game.battle, ids))
    elif setup.reveal != "all":
        shown = [token for token in shown if _needs_no_seeing(token, scene)]
        if has_party and any(token.side == "hostile" for token in scene.tokens):
            game, party = _game_of(scene, layers, setup)
            ids = _look_round(game, party, with_maps=False)[1]
            shown = [token for token in scene.tokens if token.id in ids or _needs_no_seeing(token, scene)]
            scene = _with_glow(scene, shown, game, _cells_of_foes(game.battle, ids))
    unseen = len(whole.tokens) - len(shown)
    left_out = [*([count_of(unseen, "token")] if unseen else []), *(["what secret doors hide"] if rooms else [])]
    return PlayersCopy(with_only_tokens(scene, shown), part, listed(left_out), tuple(warnings))


def _needs_no_seeing(token: Token, scene: Scene) -> bool:
    return token.side == "friendly" or (token.side == "neutral" and is_on_board(scene, token.at))


def _game_of(scene: Scene, layers: Layers, setup: Setup) -> tuple[Game, list[Creature]]:
    """With its living friendly creatures."""
    battle = Battle(scene, layers.layout(scene)[0].kept(_without_gaps), setup.rule_set)
    return game_for(battle), [one for one in battle.creatures if one.token.side == "friendly" and not one.token.dead]


def _cells_of_foes(battle: Battle, ids: set[str]) -> Bools:
    cells, owners = battle.occupied
    is_chosen = np.array([one.token.side == "hostile" and one.token.id in ids for one in battle.creatures])
    return np.isin(battle.grid.cells_in(np.s_[:, :]), cells[is_chosen[owners]])


def _with_glow(scene: Scene, shown: Sequence[Token], before: Game, seen: Bools) -> Scene:
    """What the party has `seen` by a light that is left out stays as bright, and only that."""
    battle, keeps_torches = before.battle, all(token in shown for token in scene.tokens if token.light)
    if keeps_torches and scene.lights == battle.scene.lights:
        return scene
    if not (after := illumination_of(Battle(replace(scene, tokens=tuple(shown)), battle.layout, battle.rules))):
        return scene
    light = before.light.map if before.light else BRIGHT
    glow = (
        LightRegion(BRIGHTNESSES[level], area.points, area.holes)
        for level in (BRIGHT, DIM)
        for area in areas_of(battle.grid.shape_where(seen & (light == level) & (light < after.map)), Area("open"))
    )
    return replace(scene, lighting=scene.lighting._replace(regions=(*scene.lighting.regions, *glow)))


def _less_what_is_seen(rooms: SecretRooms, scene: Scene, layers: Layers, setup: Setup) -> SecretRooms:
    """The party may be looking in through a window or a grating."""
    windows = Barriers(wall for wall in scene.walls if wall.sight_when_shut != "blocks" or wall.one_way)
    if not shapely.dwithin(rooms.shape.boundary, windows.lines, _NEAR_CELLS).any():
        return rooms
    game, party = _game_of(scene, layers, setup)
    return rooms.less(_seen(game, party)[0].shape) if party else rooms


def _with_rock_faces(scene: Scene, layout: Layout, part: Part) -> tuple[Wall, ...]:
    """The rock is cut away with all else that is not shown, and its face still has to stop a token."""
    sides = Barriers(Wall(*side[:2]) for side in layout.ground.obstacle_outlines if not side.has_height)
    if not sides.walls:
        return scene.walls
    faces = sides.subset(shapely.dwithin(sides.lines, part.shape.boundary, _NEAR_CELLS))
    return without_secret_doors([*scene.walls, *faces.walls])


def _without_gaps(layout: Layout) -> Layout:
    """A step or a line can pass where walls are carelessly joined, and that must not give a room away."""
    raster = layout.raster
    more = bridges_over(gaps_in(raster.barriers.walls, raster.rim, WIDEST_GAP_CELLS), layout.drawn)
    return Layout(replace(raster, bridges=raster.bridges + all_shut(more)), layout.drawn, layout.bridges + more)


def _look_round(game: Game, party: list[Creature], *, with_maps: bool) -> tuple[list[View], set[str]]:
    """The party's views, and the ids of its own tokens and of those that it perceives."""
    views = [game.view(one, with_maps) for one in party]
    perceived = compress(game.battle.creatures, np.any([view.perceived != UNSEEN for view in views], axis=0))
    return views, {one.token.id for one in (*party, *perceived)}


def _seen(game: Game, party: list[Creature]) -> tuple[Part, set[str]]:
    """With the ids of the tokens that are."""
    layout, (views, ids) = game.battle.layout, _look_round(game, party, with_maps=True)
    maps = [perceived_in(view.map, view.cells_by_light) for view in views if view.map is not None]
    return _part_of(layout, (np.min(maps, axis=0) != UNSEEN) & layout.grid.on_map, layout.sight), ids


def _reachable(battle: Battle, party: list[Creature]) -> tuple[Part, set[str]]:
    """Through any door, to the brink of pits and deep water. Those are shown too, but not their far sides."""
    grid, corners = battle.grid, battle.rules.settings.corners
    layout = battle.walking_layout.with_doors(open=True)
    cells = np.zeros(grid.shape, dtype=bool)
    cells.flat[np.concatenate(list(map(battle.cells_of, party)))] = True
    cells = _flooded(grid, cells, layout.steps(corners), grid.on_map)
    flying = layout.for_mover(flies=True)
    if flying is not layout:
        cells = _flooded(grid, cells, flying.steps(corners), cells | (~layout.passable & grid.on_map))
    ids = {one.token.id for one in battle.creatures if cells.flat[battle.cells_of(one)].any()}
    return _part_of(layout, cells, flying.movement), ids


def _flooded(grid: Grid, start: Bools, steps: Bytes, within: Bools) -> Bools:
    """The cells that steps lead to from some. A one-way wall is passed only its own way."""
    opened = {way: has_step(steps, way) & within & grid.beside(within, way) for way in grid.directions}
    part = connected_parts(grid, {way: opened[way] & grid.beside(opened[opposite(way)], way) for way in opened})
    links = np.hstack([np.array([part, grid.beside(part, way)])[:, opened[way]] for way in opened])
    return np.asarray(led_to(grid.count, part[start], *links[:, links[0] != links[1]])[part])


def _part_of(layout: Layout, cells: Bools, walls: Barriers) -> Part:
    """Some cells, up to the walls and no farther, with the furniture that stands among them."""
    grid = layout.grid
    near = np.any([cells, *(grid.beside(cells, way) for way in grid.directions)], axis=0)
    touched, wall = cells_touched(walls.segments, grid, _NEAR_CELLS)
    is_cut = np.zeros(grid.shape, dtype=bool)
    is_cut.flat[touched] = near.flat[touched]
    pieces = _pieces_among(
        layout, cells, is_cut, walls.subset(np.isin(np.arange(len(walls.walls)), wall[near.flat[touched]]))
    )
    floor = shapely.union_all([grid.shape_where(cells & ~is_cut), *pieces], grid_size=FINEST_CELLS)
    shape = shapely.union_all([floor, *_furniture_on(floor, walls)], grid_size=FINEST_CELLS)
    # A corner that is left where a hidden wall meets the outline would betray that wall.
    outline = shapely.simplify(shapely.normalize(shape), 10 * FINEST_CELLS)
    return Part(cells, shapely.normalize(outline), grid.box)


def _pieces_among(layout: Layout, cells: Bools, is_cut: Bools, walls: Barriers) -> NDArray[np.object_]:
    """Of the cells that walls cut up, the pieces that go with `cells`.

    The piece that a cell stands in goes with that cell. Any other goes with each neighbour that it lies open to.
    """
    grid, cut = layout.grid, np.flatnonzero(is_cut)
    if not len(cut):
        return np.array([], dtype=object)
    outlines = shapely.linearrings(grid.centres(cut)[:, None] + grid.outline((0, 0)))
    lines = shapely.union_all([*np.asarray(outlines), *walls.lines], grid_size=FINEST_CELLS)
    pieces = shapely.get_parts(shapely.polygonize([lines]))
    inner = shapely.get_coordinates(shapely.point_on_surface(pieces))
    column, row = grid.positions_at(inner).T
    cell = row * grid.columns + column
    is_held = (column >= 0) & (column < grid.columns) & np.isin(cell, cut)
    pieces, inner, cell = pieces[is_held], inner[is_held], cell[is_held]
    stands = shapely.intersects_xy(pieces, *layout.points[cell].T)
    around = np.column_stack([cell, grid.around(cell, grid.directions)])
    piece, slot = np.nonzero((around >= 0) & cells.flat[around] & ~stands[:, None])
    lies_open = distinct(piece[~walls.parts(inner[piece], layout.points[around[piece, slot]])])
    return np.concatenate([pieces[stands & cells.flat[cell]], pieces[lies_open]])


def _furniture_on(floor: BaseGeometry, walls: Barriers) -> NDArray[np.object_]:
    """Pillars, tables and trees beside the floor, as far as they are on its side of the walls."""
    is_furniture = np.array([wall.object or wall.sight == "limited" for wall in walls.walls], dtype=bool)
    things = shapely.get_parts(shapely.polygonize([shapely.union_all(walls.lines[is_furniture])]))
    things = things[shapely.area(shapely.convex_hull(things)) <= LARGEST_FURNITURE_CELLS]
    crossing = distinct(walls.tree.query(things, predicate="intersects")[1])
    dividers = shapely.union_all(shapely.buffer(walls.lines[crossing[~is_furniture[crossing]]], 2 * _NEAR_CELLS))
    things = shapely.get_parts(shapely.difference(things, dividers))
    shapely.prepare(floor)
    return np.asarray(things[shapely.dwithin(floor, things, _NEAR_CELLS)])
