"""The players' copy of a scene: as much of the map, and as many of its tokens, as `--reveal` says."""

from collections.abc import Mapping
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
from converter.edits.players.floors import (
    with_only_floors,
    with_only_landings,
    with_plain_floor_names,
    with_plain_landings,
    without_secret_stairs,
)
from converter.edits.players.secret_rooms import (
    FINEST_CELLS,
    LARGEST_FURNITURE_CELLS,
    SecretRooms,
    Secrets,
    secrets_of,
)
from converter.encounter.layers import Layers
from converter.encounter.setup import Setup
from converter.engine.battle import Battle
from converter.engine.jumps import jumps_from
from converter.engine.sight import View, perceived_in
from converter.engine.stairs import flights_from, open_air
from converter.errors import InputError
from converter.games import games_for
from converter.geometry import Bools, Bytes, Ints, cells_touched, connected_parts, distinct, led_to
from converter.geometry.barriers import Barriers
from converter.geometry.polygons import areas_of, filled
from converter.messages import flag, remedy
from converter.model.board import BRIGHT, DIM, UNSEEN, Board, Part
from converter.model.building import all_tokens, each_floor, floors_of, opened_on
from converter.model.grid import Grid, opposite
from converter.model.lighting import BRIGHTNESSES, LightRegion
from converter.model.notices import Notice
from converter.model.scene import Area, Landing, Scene, Token, Wall
from converter.model.words import count_of, listed
from converter.raster import all_shut
from converter.raster.cutting import building_cut_to, lights_inside
from converter.raster.layout import Layout, has_step
from converter.raster.placement import is_on_board
from converter.repair.gaps import WIDEST_GAP_CELLS, bridges_over, gaps_in

_NEAR_CELLS = 1e-4
_SHOWN_SHARE = 0.25  # of a landing or a cell; less is what a carelessly drawn one reaches through a wall


class PlayersCopy(NamedTuple):
    scene: Scene  # the floors and tokens that are not revealed are gone before any answer is worked out
    parts: Mapping[str, Part]  # by floor, all of it that is shown, where that is not the whole
    left_out: str  # in words for the GM
    warnings: tuple[Notice, ...]  # likewise for him alone

    def board(self, layers: Layers, setup: Setup) -> Board:
        board = layers.answers(self.scene).board(setup.maps)
        if not self.parts:
            return board

        def veiled(floor: Scene) -> Scene:
            part = self.parts[floor.floor]
            unknown = shapely.normalize(shapely.box(*floor.extent) - part.shape)
            walls = _with_rock_faces(floor, layers.layout(floor)[0], part)
            return replace(floor, walls=walls, veil=tuple(areas_of(unknown, Area("obstacle"))))

        return building_cut_to(board, each_floor(self.scene, veiled), self.parts)

    def opened_on(self, gms_floor: str) -> "PlayersCopy":
        """With the floor that the GM calls so on top, if the players have it."""
        alike = (one for one in floors_of(self.scene) if (one.origin.gms_floor or one.floor) == gms_floor)
        return self._replace(scene=opened_on(self.scene, next(alike, self.scene).floor))


class _Lookout:
    """The living friendly tokens of a building, and what they see and get to."""

    def __init__(self, scene: Scene, layers: Layers, setup: Setup) -> None:
        battles = Battle.of_building(scene, lambda floor: layers.layout(floor)[0].kept(_without_gaps), setup.rule_set)
        self.games, self.creatures = games_for(battles), battles[0].creatures
        self.party = [self.games[one.floor].twin(one) for one in self.creatures if _is_in_the_party(one.token)]

    def look_round(self, *, with_maps: bool) -> tuple[list[View], set[str]]:
        """The party's views, and the ids of its own tokens and of those that it perceives."""
        views = [self.games[one.floor].view(one, with_maps) for one in self.party]
        perceived = compress(self.creatures, np.any([view.perceived != UNSEEN for view in views], axis=0))
        return views, {one.token.id for one in (*self.party, *perceived)}

    def seen(self) -> tuple[dict[str, Part], set[str]]:
        """By floor, with the ids of the tokens that are. A floor of which only open air is seen is not."""
        (views, ids), parts = self.look_round(with_maps=True), {}
        for name, game in self.games.items():
            layout, cells = game.battle.layout, np.zeros(game.grid.shape, dtype=bool)
            for viewer, own in zip(self.party, views, strict=True):
                view = own if viewer.floor == name else own.elsewhere.get(name)
                if view and view.map is not None:
                    cells |= (perceived_in(view.map, view.cells_by_light) != UNSEEN) & game.grid.on_map
            if any(token.id in ids for token in game.battle.scene.tokens) or (cells & ~layout.kept(open_air)).any():
                parts[name] = _part_of(layout, cells, layout.sight)
        return parts, ids

    def reachable(self) -> tuple[dict[str, Part], set[str]]:
        """By stairs and through any door, to the brink of pits and deep water. Those show, but not their far sides."""
        parts, ids = {}, set[str]()
        for name, cells in self._walked().items():
            battle = self.games[name].battle
            layout = battle.walking_layout.with_doors(open=True)
            if (flying := layout.for_mover(flies=True)) is not layout:
                within = cells | (~layout.passable & battle.grid.on_map)
                area, links = _areas_and_links(battle.grid, flying.steps(battle.rules.settings.corners), within)
                cells = led_to(battle.grid.count, area[cells], *links)[area]
            ids |= {
                one.token.id for one in battle.creatures if not one.visits and cells.flat[battle.cells_of(one)].any()
            }
            parts[name] = _part_of(layout, cells, flying.movement)
        return parts, ids

    def _walked(self) -> dict[str, Bools]:
        """The cells of each floor that it gets to."""
        areas, links, smallest = dict[str, Ints](), list[Ints](), min(self.party, key=lambda one: one.size)
        for name, game in self.games.items():
            steps = game.battle.walking_layout.with_doors(open=True).steps(game.battle.rules.settings.corners)
            first = len(areas) * game.grid.count
            areas[name], one_way = (found + first for found in _areas_and_links(game.grid, steps, game.grid.on_map))
            links.append(one_way)
        for name, game in self.games.items():
            walker = game.battle.arrived(smallest)
            flights = (one for one in (*flights_from(game, walker), *jumps_from(game, walker)) if one.kind != "flight")
            links += (np.array([areas[name].flat[one.here], areas[one.floor].flat[one.there]]) for one in flights)
        starts = [areas[one.floor].flat[self.games[one.floor].battle.cells_of(one)] for one in self.party]
        is_reached = led_to(sum(area.size for area in areas.values()), np.concatenate(starts), *np.hstack(links))
        return {name: is_reached[area] for name, area in areas.items() if is_reached[area].any()}


def players_copy(whole: Scene, layers: Layers, setup: Setup) -> PlayersCopy:
    drawn, parts, warnings = each_floor(whole, without_hidden), dict[str, Part](), list[Notice]()
    has_party = any(map(_is_in_the_party, all_tokens(drawn)))
    secrets = Secrets({}, set()) if setup.reveal == "all" else secrets_of(drawn)
    if secrets.rooms and not has_party:
        message = "With no friendly token, players were taken to start in the map's largest part; place one if not."
        warnings.append(Notice("players-start-guessed", message))
    scene = _without(drawn, _less_what_is_seen(secrets, drawn, layers, setup) if has_party else secrets)
    tokens = all_tokens(scene)
    ids = {token.id for token in tokens if setup.reveal == "all" or _needs_no_seeing(token, scene)}
    if setup.reveal in ("reachable", "seen"):
        if not (lookout := _Lookout(scene, layers, setup)).party:
            cause = (
                "has no living friendly token that players see, so "
                + flag("reveal")
                + f" {setup.reveal} has nowhere to start"
            )
            raise InputError(cause + remedy("token", "; place one with --token NAME@CELL:friendly, or in a notes file"))
        parts, ids = lookout.seen() if setup.reveal == "seen" else lookout.reachable()
        scene = _with_glow(_with_only_parts(scene, parts), ids, lookout, parts, layers, setup)
    elif setup.reveal != "all" and has_party and any(token.side == "hostile" for token in tokens):
        ids |= (lookout := _Lookout(scene, layers, setup)).look_round(with_maps=False)[1]
        scene = _with_glow(scene, ids, lookout, parts, layers, setup)
    scene = with_plain_floor_names(with_plain_landings(with_only_tokens(scene, ids)), whole)
    parts = {one.floor: parts[one.origin.gms_floor or one.floor] for one in floors_of(scene) if parts}
    return PlayersCopy(scene, parts, _words_for_the_rest(scene, whole, bool(secrets.rooms)), tuple(warnings))


def _is_in_the_party(token: Token) -> bool:
    return token.side == "friendly" and not token.dead


def _needs_no_seeing(token: Token, scene: Scene) -> bool:
    return token.side == "friendly" or (token.side == "neutral" and is_on_board(scene, token.at))


def _words_for_the_rest(scene: Scene, whole: Scene, has_secret_rooms: bool) -> str:
    kept = {floor.origin.gms_floor or floor.floor for floor in floors_of(scene)}
    unseen = len(all_tokens(whole)) - len(all_tokens(scene))
    has_secret_stairs = any(landing.secret for floor in floors_of(whole) for landing in floor.landings)
    words = [count_of(unseen, "token")] * bool(unseen) + ["secret stairs"] * has_secret_stairs
    words += [f"what secret {'ways' if has_secret_stairs else 'doors'} hide"] * has_secret_rooms
    return listed([*words, *(f"the floor '{floor.floor}'" for floor in floors_of(whole) if floor.floor not in kept)])


def _without(scene: Scene, secrets: Secrets) -> Scene:
    def erased(floor: Scene) -> Scene:
        floor = without_rooms(floor, secrets.rooms[floor.floor]) if floor.floor in secrets.rooms else floor
        progress.report("hiding secrets")
        return replace(floor, walls=without_secret_doors(floor.walls))

    known = with_only_floors(scene, {floor.floor for floor in floors_of(scene)} - secrets.floors)
    return without_secret_stairs(each_floor(known, erased), scene)


def _less_what_is_seen(secrets: Secrets, scene: Scene, layers: Layers, setup: Setup) -> Secrets:
    """The party may be looking in through a window or a grating, or down through open air."""
    floors = {floor.floor: floor for floor in floors_of(scene)}
    has_air = any(area.air for floor in floors.values() for area in floor.areas)
    if not any(has_air or _has_a_window(rooms, floors[name]) for name, rooms in secrets.rooms.items()):
        return secrets
    if not (lookout := _Lookout(scene, layers, setup)).party:
        return secrets
    seen = {name: part.shape for name, part in lookout.seen()[0].items() if name in secrets.rooms}
    highest = max(floors[one.floor].floor_elevation for one in lookout.party)
    below = (name for name in seen if floors[name].floor_elevation < highest)
    overlooked = {name for name in below if (seen[name] & secrets.rooms[name].shape).area > _NEAR_CELLS}
    rooms = secrets.rooms | {name: secrets.rooms[name].less(shape) for name, shape in seen.items()}
    return Secrets(rooms, secrets.floors - overlooked)


def _has_a_window(rooms: SecretRooms, floor: Scene) -> bool:
    windows = Barriers(wall for wall in floor.walls if wall.sight_when_shut != "blocks" or wall.one_way)
    return bool(shapely.dwithin(rooms.shape.boundary, windows.lines, _NEAR_CELLS).any())


def _with_only_parts(scene: Scene, parts: Mapping[str, Part]) -> Scene:
    """The floors, lights and landings that are in them. The rest is cut away once the answers are worked out."""

    def is_shown(floor: Scene, landing: Landing) -> bool:
        shape = filled(landing.points, landing.holes)[0]
        return floor.floor in parts and (shape & parts[floor.floor].shape).area > _SHOWN_SHARE * min(shape.area, 1)

    scene = with_only_floors(with_only_landings(scene, is_shown), parts)
    return each_floor(scene, lambda floor: replace(floor, lights=lights_inside(floor, parts[floor.floor])))


def _with_glow(
    scene: Scene, ids: set[str], before: _Lookout, parts: Mapping[str, Part], layers: Layers, setup: Setup
) -> Scene:
    """The `parts` and the foes that the party has seen by a light that is left out stay as bright, and only those."""
    keeps_torches = all(one.token.id in ids for one in before.creatures if one.token.light)
    lights = {floor.floor: floor.lights for floor in floors_of(scene)}
    if keeps_torches and all(game.battle.scene.lights == lights.get(name, ()) for name, game in before.games.items()):
        return scene
    shown = each_floor(scene, lambda floor: replace(floor, tokens=tuple(one for one in floor.tokens if one.id in ids)))
    games = _Lookout(shown, layers, setup).games

    def with_glow(floor: Scene) -> Scene:
        game, after = before.games[floor.floor], games[floor.floor].light
        if not after:
            return floor
        seen = _cells_of_foes(game.battle, ids) | (parts[floor.floor].cells if parts else False)
        light = game.light.map if game.light else BRIGHT
        glow = (
            LightRegion(BRIGHTNESSES[level], area.points, area.holes)
            for level in (BRIGHT, DIM)
            for area in areas_of(game.grid.shape_where(seen & (light == level) & (light < after.map)), Area("open"))
        )
        return replace(floor, lighting=floor.lighting._replace(regions=(*floor.lighting.regions, *glow)))

    return each_floor(scene, with_glow)


def _cells_of_foes(battle: Battle, ids: set[str]) -> Bools:
    cells, owners = battle.occupied
    is_chosen = np.array([one.token.side == "hostile" and one.token.id in ids for one in battle.creatures])
    return np.isin(battle.grid.cells_in(np.s_[:, :]), cells[is_chosen[owners]])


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


def _areas_and_links(grid: Grid, steps: Bytes, within: Bools) -> tuple[Ints, Ints]:
    """The map of the areas in which steps lead there and back, and two rows of those that a one-way wall joins."""
    opened = {way: has_step(steps, way) & within & grid.beside(within, way) for way in grid.directions}
    area = connected_parts(grid, {way: opened[way] & grid.beside(opened[opposite(way)], way) for way in opened})
    links = np.hstack([np.array([area, grid.beside(area, way)])[:, opened[way]] for way in opened])
    return area, links[:, links[0] != links[1]]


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
