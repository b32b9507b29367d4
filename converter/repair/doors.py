"""Giving an edge to a door that no step crosses.

Snapping the door to the nearest edge would overwrite a wall, so standing points move instead.
"""

from collections.abc import Iterator

import numpy as np
import shapely

from converter.geometry.segments import cells_touched
from converter.model.cells import DIRECTIONS, Cell
from converter.model.scene import Wall
from converter.repair.connections import Connections
from converter.repair.moving import Moves, Trial
from converter.repair.rooms import CLEARANCE_CELLS
from converter.repair.spots import SpotFinder, crossings

_TRIES = 24
_TRIES_FOR_A_PAIR_OF_CELLS = 4
_TOUCH_CELLS = 0.05


def give_doors_edges(connections: Connections, finder: SpotFinder) -> Iterator[tuple[Wall, Moves]]:
    """Mend the connections in place, yielding each door with its moves."""
    for door in connections.doors().tolist():
        if finder.is_spent or connections.edges_of[door] or _is_a_sliver(connections, door):
            continue
        for moves in _cheapest_steps_through(connections, finder, door):
            trial = Trial(connections, moves)
            if trial.edges_of[door] and trial.is_harmless:
                trial.adopt()
                finder.forget(moves)
                yield connections.layout.dividers.walls[door], moves
                break


def shares_an_edge(connections: Connections, door: int) -> bool:
    """Whether a door touches one that has an edge, as the leaves of a narrow double door do."""
    tree = connections.layout.dividers.tree
    touching = tree.query(tree.geometries[door], predicate="dwithin", distance=_TOUCH_CELLS)
    return bool(connections.edges_of[touching].any())


def _is_a_sliver(connections: Connections, door: int) -> bool:
    """A piece of a larger door, too short for anyone to use alone."""
    length = shapely.length(connections.layout.dividers.tree.geometries[door])
    return bool(length < 2 * CLEARANCE_CELLS) and shares_an_edge(connections, door)


def _cheapest_steps_through(connections: Connections, finder: SpotFinder, door: int) -> list[Moves]:
    segment = connections.layout.dividers.segments[door : door + 1]
    offers: list[tuple[float, Moves]] = []
    for pair in _neighbours_along(connections, door):
        first, second = map(finder.of, pair)
        through = crossings(first.points, second.points, segment)[..., 0]
        through &= finder.joined(first.points, second.points, *pair)
        costs = np.where(through, first.cost[:, None] + second.cost, np.inf)
        for index in np.argsort(costs, axis=None, kind="stable")[: min(through.sum(), _TRIES_FOR_A_PAIR_OF_CELLS)]:
            spots = zip(pair, divmod(index, len(second.points)), strict=True)
            if moves := finder.moves_to(spots):
                offers.append((costs.flat[index], moves))
    return [moves for _, moves in sorted(offers, key=lambda offer: offer[0])[:_TRIES]]


def _neighbours_along(connections: Connections, door: int) -> list[tuple[Cell, Cell]]:
    """The pairs of passable cells side by side of which the door touches at least one."""
    layout = connections.layout
    touched, _ = cells_touched(layout.dividers.segments[door : door + 1], layout.columns, layout.rows, _TOUCH_CELLS)
    pairs = set()
    for cell in map(layout.cell_of, touched):
        for across, down in DIRECTIONS[::2]:
            other = cell[0] + across, cell[1] + down
            if layout.is_passable(cell) and layout.is_passable(other):
                pairs.add((min(cell, other), max(cell, other)))
    return sorted(pairs)
