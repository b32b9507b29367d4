"""The players' copy of a scene: as much of the map, and as many of its tokens, as `--reveal` says."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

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
from converter.edits.players.secret_rooms import SecretRooms, Secrets, secrets_of
from converter.encounter.layers import Layers
from converter.encounter.lookout import NEAR_CELLS, Lookout, is_in_the_party
from converter.encounter.setup import Setup
from converter.engine.battle import Battle
from converter.errors import InputError
from converter.geometry import Bools
from converter.geometry.barriers import Barriers
from converter.geometry.polygons import areas_of, shape_of
from converter.messages import flag, remedy
from converter.model.board import BRIGHT, DIM, Board, Part
from converter.model.building import all_tokens, each_floor, floors_of, opened_on
from converter.model.lighting import BRIGHTNESSES, LightRegion
from converter.model.notices import Notice
from converter.model.scene import Area, Landing, Scene, Token, Wall
from converter.model.words import count_of, listed
from converter.raster.cutting import building_cut_to, lights_inside
from converter.raster.layout import Layout
from converter.raster.placement import is_on_board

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
        alike = (one for one in floors_of(self.scene) if one.gms_floor == gms_floor)
        return self._replace(scene=opened_on(self.scene, next(alike, self.scene).floor))


def players_copy(whole: Scene, layers: Layers, setup: Setup) -> PlayersCopy:
    drawn, parts, warnings = each_floor(whole, without_hidden), dict[str, Part](), list[Notice]()
    has_party = any(is_in_the_party(token) and is_on_board(drawn, token.at) for token in all_tokens(drawn))
    secrets = Secrets({}, set()) if setup.reveal == "all" else secrets_of(drawn)
    if secrets.rooms and not has_party:
        message = "With no friendly token, players were taken to start in the map's largest part; place one if not."
        warnings.append(Notice("players-start-guessed", message))
    scene = _without(drawn, _less_what_is_seen(secrets, drawn, layers, setup) if has_party else secrets)
    tokens = all_tokens(scene)
    ids = {token.id for token in tokens if setup.reveal == "all" or _needs_no_seeing(token, scene)}
    if setup.reveal in ("reachable", "seen"):
        if not (lookout := Lookout(scene, layers, setup)).party:
            cause = (
                "has no living friendly token that players see, so "
                + flag("reveal")
                + f" {setup.reveal} has nowhere to start"
            )
            raise InputError(cause + remedy("token", "; place one with --token NAME@CELL:friendly, or in a notes file"))
        parts, ids = lookout.seen() if setup.reveal == "seen" else lookout.reachable()
        scene = _with_glow(_with_only_parts(scene, parts), ids, lookout, parts, layers, setup)
    elif setup.reveal != "all" and has_party and any(token.side == "hostile" for token in tokens):
        lookout = Lookout(scene, layers, setup)
        ids |= lookout.look_round(with_maps=False)[1]
        scene = _with_glow(scene, ids, lookout, parts, layers, setup)
    scene = with_plain_floor_names(with_plain_landings(with_only_tokens(scene, ids)), whole)
    parts = {one.floor: parts[one.gms_floor] for one in floors_of(scene) if parts}
    return PlayersCopy(scene, parts, _words_for_the_rest(scene, whole, bool(secrets.rooms)), tuple(warnings))


def _needs_no_seeing(token: Token, scene: Scene) -> bool:
    return token.side == "friendly" or (token.side == "neutral" and is_on_board(scene, token.at))


def _words_for_the_rest(scene: Scene, whole: Scene, has_secret_rooms: bool) -> str:
    kept = {floor.gms_floor for floor in floors_of(scene)}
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
    if not (lookout := Lookout(scene, layers, setup)).party:
        return secrets
    seen = {name: part.shape for name, part in lookout.seen()[0].items() if name in secrets.rooms}
    highest = max(floors[one.floor].floor_elevation for one in lookout.party)
    below = (name for name in seen if floors[name].floor_elevation < highest)
    overlooked = {name for name in below if (seen[name] & secrets.rooms[name].shape).area > NEAR_CELLS}
    rooms = secrets.rooms | {name: secrets.rooms[name].less(shape) for name, shape in seen.items()}
    return Secrets(rooms, secrets.floors - overlooked)


def _has_a_window(rooms: SecretRooms, floor: Scene) -> bool:
    windows = Barriers(wall for wall in floor.walls if wall.sight_when_shut != "blocks" or wall.one_way)
    return bool(shapely.dwithin(rooms.shape.boundary, windows.lines, NEAR_CELLS).any())


def _with_only_parts(scene: Scene, parts: Mapping[str, Part]) -> Scene:
    """The floors, lights and landings that are in them. The rest is cut away once the answers are worked out."""

    def is_shown(floor: Scene, landing: Landing) -> bool:
        shape = shape_of(landing)
        return floor.floor in parts and (shape & parts[floor.floor].shape).area > _SHOWN_SHARE * min(shape.area, 1)

    scene = with_only_floors(with_only_landings(scene, is_shown), parts)
    return each_floor(scene, lambda floor: replace(floor, lights=lights_inside(floor, parts[floor.floor])))


def _with_glow(
    scene: Scene, ids: set[str], before: Lookout, parts: Mapping[str, Part], layers: Layers, setup: Setup
) -> Scene:
    """The `parts` and the foes that the party has seen by a light that is left out stay as bright, and only those."""
    keeps_torches = all(one.token.id in ids for one in before.creatures if one.token.light)
    lights = {floor.floor: floor.lights for floor in floors_of(scene)}
    if keeps_torches and all(game.battle.scene.lights == lights.get(name, ()) for name, game in before.games.items()):
        return scene
    shown = each_floor(scene, lambda floor: replace(floor, tokens=tuple(one for one in floor.tokens if one.id in ids)))
    games = Lookout(shown, layers, setup).games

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
    faces = sides.subset(shapely.dwithin(sides.lines, part.shape.boundary, NEAR_CELLS))
    return without_secret_doors([*scene.walls, *faces.walls])
