"""Jumps over open air, for stairs that begin where no other stairs lead, as on the roofs of a street.

A VTT lets any token cross the air, so such a map's maker has left that to the GM. Only a path takes one, and says so.
"""

from collections.abc import Iterator

import numpy as np

from converter.engine.battle import Creature
from converter.engine.game_rules import GameRules
from converter.engine.stairs import Flight, open_air
from converter.geometry import Ints, components, connected_parts
from converter.model.building import stairs_of
from converter.raster.landings import cells_of_landing
from converter.raster.layout import Layout, has_step

_LONGEST_JUMP_FT = 20


def jumps_from(game: GameRules, creature: Creature) -> list[Flight]:
    battle = game.battle
    if creature.settings.flies or not (battle.scene.landings and any(area.air for area in battle.scene.areas)):
        return []
    if (key := ("jumps", creature.form)) not in battle.known_flights:
        battle.known_flights[key] = list(_narrowest_jumps(game, creature.form))
    jumps: list[Flight] = battle.known_flights[key]
    return jumps


def _narrowest_jumps(game: GameRules, form: int) -> Iterator[Flight]:
    """In a straight line, between each two wings."""
    battle, grid, wing = game.battle, game.grid, _wings(game)
    has_room, is_air = battle.layout.has_room(form).ravel(), battle.layout.kept(open_air)
    is_air = grid.over_footprints(is_air, np.logical_or, form).ravel()
    steps, bridged = battle.layout.for_mover(flies=True).steps("none", form).ravel(), np.zeros(0, dtype=np.int64)
    start = np.repeat(np.flatnonzero(has_room & (wing >= 0)), len(grid.straight))
    at, way = start, np.resize(grid.straight, len(start))
    for cells in range(1, min(int(_LONGEST_JUMP_FT / battle.scene.cell_ft + 0.1), grid.count) + 2):
        is_open = has_step(steps[at] >> way, 0)
        start, way, at = start[is_open], way[is_open], grid.neighbours(at[is_open], way[is_open])
        pair = wing[start] * (wing.max() + 1) + wing[at]
        lands = has_room[at] & (wing[at] >= 0) & (wing[at] != wing[start]) & ~np.isin(pair, bridged)
        if cells > 1 and lands.any():
            bridged = np.append(bridged, pair[lands])
            yield Flight(start[lands], at[lands], battle.scene.floor, cells, battle.units_per_cell, "jump")
        is_aloft = is_air[at] & ~has_room[at]
        start, way, at = start[is_aloft], way[is_aloft], at[is_aloft]


def _wings(game: GameRules) -> Ints:
    """For each cell of this floor, the part of the building that stairs join it to, or -1 where none does."""
    cells, floors = game.grid.count, game.floors
    first = {name: number * cells for number, name in enumerate(floors)}

    def piece(floor: str, chosen: Ints) -> Ints:
        return np.asarray(floors[floor].battle.layout.kept(_pieces)[chosen] + first[floor])

    links = [np.zeros((2, 0), dtype=np.int64)]
    for stairs in stairs_of(game.battle.scene):
        ends = (stairs.floor, stairs.landing), (stairs.to_floor, stairs.to_landing)
        pieces = np.concatenate([piece(floor, cells_of_landing(game.grid, landing)) for floor, landing in ends])
        links.append(np.array([pieces, np.roll(pieces, 1)]))
    wing, here = components(len(floors) * cells, *np.hstack(links)), piece(game.battle.scene.floor, np.arange(cells))
    return np.where(np.isin(here, np.hstack(links)), wing[here], -1)


def _pieces(layout: Layout) -> Ints:
    """Of floor, whatever walls divide them."""
    grid, is_floor = layout.grid, layout.passable | ~layout.kept(open_air)
    return connected_parts(grid, {way: is_floor & grid.beside(is_floor, way) for way in grid.straight}).ravel()
