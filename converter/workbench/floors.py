"""What the page shows of a building: its floors, and where its stairs lead."""

from collections import defaultdict
from typing import Any

import numpy as np

from converter.engine.battle import Creature
from converter.engine.game import Game
from converter.engine.stairs import flights_from
from converter.model.board import Board
from converter.model.building import floors_of, stairs_of
from converter.model.cell_names import cell_name
from converter.model.scene import Scene
from converter.model.words import encodable, plain
from converter.pictures.stairs import End, cells_of, stairheads_of


def floors_shown(scene: Scene) -> list[dict[str, Any]]:
    return [
        {
            "name": floor.floor,
            "level": floor.gms_floor,
            "elevationFt": plain(floor.floor_elevation * scene.cell_ft, 2),
            "joined": floor.origin.is_joined,
            "file": floor.origin.file and encodable(floor.origin.file.name),
            "canRename": floor.origin.is_named_by_notes,
        }
        for floor in floors_of(scene)
    ]


def landings_shown(board: Board) -> list[dict[str, Any]]:
    """Each with its `ends`: the landings that it leads to, or that lead to it."""
    grid, floors = board.grid, {floor.floor: floor for floor in floors_of(board.scene)}
    ends, shown = defaultdict(list), []
    for stairs in stairs_of(board.scene):
        start, end = End(floors[stairs.floor], stairs.landing), End(floors[stairs.to_floor], stairs.to_landing)
        for here, there, leads_there in ((start, end, True), (end, start, stairs.both_ways)):
            place = {"floor": there.floor.floor, "at": there.at, "cell": grid.name_at(there.at)}
            ways = {"leadsThere": leads_there, "bothWays": stairs.both_ways}
            ends[here.landing.id].append({"id": there.landing.id} | place | ways)
    for head in stairheads_of(board):
        landing, cells = head.landing, cells_of(board, head)
        places = np.array(list(map(grid.cell_of, cells)))
        shown.append(
            {key: getattr(landing, key) for key in ("id", "kind", "name")}
            | {"secret": head.is_secret, "wayOut": landing.way_out, "ends": ends[landing.id]}
            | {"cell": grid.name_at(head.at), "cells": cells}
            | {"box": [places.min(axis=0).tolist(), places.max(axis=0).tolist()]}
        )
    return shown


def ways_on(game: Game, creature: Creature) -> list[dict[str, Any]]:
    """Where the stairs that a token stands on would take it. The GM may send it by secret ones."""
    grid, ways = game.battle.grid, []
    for flight in flights_from(game, creature, with_secret=True):
        there = flight.there[flight.here == grid.index_of(creature.cell)][:1]
        if flight.kind in ("stairs", "teleport") and len(there):
            at, cell = grid.centres(there, creature.form)[0].tolist(), cell_name(grid.cell_of(int(there[0])))
            ways.append({"kind": flight.kind, "floor": flight.floor, "at": at, "cell": cell})
    return ways
