"""Who is caught in a burst or a square area."""

from typing import NamedTuple

import numpy as np

from converter.engine.creatures import Creature
from converter.engine.games.game import Game
from converter.engine.ranges import cells_apart
from converter.engine.sight.copies import CORNERS
from converter.geometry.arrays import Ints, distinct
from converter.geometry.segments import norm
from converter.model.cells import Cell

WHOLE_MAP, GROUP = "huge", "group"

_OFF_THE_LINE = 0.002


class Covered(NamedTuple):
    cells: Ints  # flat
    origin: Cell | None = None  # a burst's grid point


def area_names(viewer: Creature) -> list[str]:
    """The areas that the viewer's game has names for."""
    data = viewer.settings.data
    squares = [*data["areas"], WHOLE_MAP] if "areas" in data else []
    return squares + [GROUP] * ("group_radius" in data.get("actions", {}))


def named_area(game: Game, viewer: Creature, target: Creature, name: str) -> Covered:
    layout = game.battle.layout
    if name == GROUP:
        return burst(game, viewer, target, viewer.action("group_radius") / game.battle.units_per_cell)
    if name == WHOLE_MAP:
        return Covered(np.arange(layout.rows * layout.columns))
    side = viewer.settings.data["areas"][name]
    column, row = (edge + (target.size - side + 1) // 2 for edge in target.cell)
    return Covered(layout.block((column, row), side))


def burst(game: Game, viewer: Creature, target: Creature, radius_cells: float) -> Covered:
    """From whichever corner of the target catches most of the viewer's foes, and then fewest of the rest."""
    battle = game.battle
    foes = battle.enemies_of(viewer)
    options = [_burst_from(game, viewer, target, corner, radius_cells) for corner in CORNERS]
    caught = [caught_in(game, option) for option in options]
    scores = [(target.index in some, foes[some].sum(), -len(some)) for some in caught]
    return options[scores.index(max(scores))]


def caught_in(game: Game, area: Covered) -> Ints:
    """The creatures with a cell in an area."""
    cells, owners = game.battle.occupied
    caught = distinct(owners[np.isin(cells, area.cells)])
    return caught[game.battle.counting[caught]]


def _burst_from(game: Game, viewer: Creature, target: Creature, corner: Ints, radius_cells: float) -> Covered:
    layout = game.battle.layout
    origin = np.array(target.cell) + corner * target.size
    span = min(int(radius_cells) + 1, layout.columns + layout.rows)
    cells = layout.block((int(origin[0]) - span, int(origin[1]) - span), 2 * span)
    offset = np.stack(np.divmod(cells, layout.columns)[::-1], axis=1) + 0.5 - origin
    across, down = np.ceil(np.abs(offset)).astype(np.int64).T
    distance = cells_apart(across, down, viewer.settings.diagonals) if game.moves_on_grid else norm(offset)
    if viewer.settings.corners == "none":  # the four cells round a grid point are all 1 away from it
        distance = distance - 1
    cells = cells[distance <= radius_cells + 1e-9]
    # The burst starts on the target's side of any wall at that corner. It crosses pits, but not walls or windows.
    walls, centre = layout.for_fliers.movement, game.centre_of(target)
    start = origin + (centre - origin) * _OFF_THE_LINE
    start = centre if walls.parts(centre[None], start[None])[0] else start
    reached = ~walls.blocks(np.broadcast_to(start, (len(cells), 2)), layout.points[cells])
    return Covered(cells[reached], (int(origin[0]), int(origin[1])))
