"""A map's own chokepoints, whoever stands on it: the narrow passages that most walks between rooms use."""

import heapq
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
import shapely

from converter import progress
from converter.engine.movement import FREE_RISE_CELLS
from converter.engine.survey.chokepoints import Chokepoint, Crossing
from converter.engine.survey.network import NO_LINKS, FloorSteps, Network
from converter.geometry import Bools, Floats, Ints, components, distinct, least_of_each, norm
from converter.raster.landings import cells_of_landing
from converter.raster.placement import cells_of_lights, vantage_cell

_LEAST_DETOUR_CELLS = 10  # more than the walk round a pillar, a table or a tree
_WALKS_FROM_ROOMS = 12
_BARE_ROOM_WEIGHT = 0.05
_TRIED_FOR_EACH = 4
_NEAR_A_LIGHT_CELLS = 6
_LIT_THROUGHOUT_SHARE = 0.5  # of the passages. On such a map, a dark one with no door is likely a seam in the rock


class _Passages(NamedTuple):
    """Each runs from the open floor of one room to that of another."""

    starts: Ints
    ends: Ints
    lengths: Floats
    middles: Ints


def busiest_passages(floor: FloorSteps, most: int) -> list[Chokepoint]:
    """The busiest first."""
    network, is_open = Network([floor], NO_LINKS), _open_floor(floor)
    cells = np.flatnonzero(is_open)
    room = _joined(network, cells, is_open[floor.ahead[cells]])
    nearest, steps = _nearest_of(floor, cells)
    passages = _passages(network, room, nearest, steps)
    if not len(passages.starts):
        return []
    traffic = _traffic(floor, np.where(nearest >= 0, room[nearest], -1), passages)
    if (is_lit := _are_lit(floor, passages.middles)).mean() >= _LIT_THROUGHOUT_SHARE:
        traffic[~is_lit & ~np.isin(passages.middles, list(network.beside(list(floor.doorways))))] *= _BARE_ROOM_WEIGHT
    chokes: list[Chokepoint] = []
    named: set[int] = set()
    for index in np.argsort(-traffic, kind="stable")[: most * _TRIED_FOR_EACH]:
        if len(chokes) == most or not traffic[index]:
            break
        ends = passages.starts[[index]], passages.ends[[index]]
        found = Crossing(network, *ends, _LEAST_DETOUR_CELLS).chokes()
        if fresh := [choke for choke in found if named.isdisjoint(choke.cells) and not _skirts_the_rim(floor, choke)]:
            chokes.append(max(fresh, key=lambda choke: (bool(choke.door), len(choke.gates))))
            named |= network.beside(chokes[-1].cells)
    return chokes


def _are_lit(floor: FloorSteps, cells: Ints) -> Bools:
    """Whether a light is near each, and in its sight."""
    battle = floor.battle
    at, points = np.reshape([light.at for light in battle.scene.lights], (-1, 2)), battle.layout.points[cells]
    cell, light = shapely.STRtree(np.asarray(shapely.points(at))).query(
        shapely.points(points), "dwithin", _NEAR_A_LIGHT_CELLS
    )
    return np.isin(np.arange(len(cells)), cell[~battle.layout.sight.separates(points[cell], at[light])])


def _skirts_the_rim(floor: FloorSteps, choke: Chokepoint) -> bool:
    """A gap between a wall and the map's edge is only where the picture ends."""
    around = floor.ahead[list(choke.tightest)]
    return bool(((around < 0) | ~floor.grid.on_map.flat[around]).any()) and not choke.door


def _open_floor(floor: FloorSteps) -> Bools:
    """The cells from which every step is open, with no door, vault or climb. A passage two cells wide has none."""
    mover, ahead = floor.mover, floor.ahead[:-1]
    is_open = np.isfinite(floor.price[:-1])[:, np.isfinite(floor.price).any(axis=0)].all(axis=1) & (
        mover.map.vaults == 0
    )
    if mover.elevation.any():
        is_open &= (np.abs(mover.elevation[ahead] - mover.elevation[:, None]) <= FREE_RISE_CELLS).all(axis=1)
    is_open[list(floor.doorways)] = False
    return np.append(is_open, False)


def _joined(network: Network, cells: Ints, joins: Bools) -> Ints:
    """For every cell its part's lowest, where `joins` says which neighbours some cells are joined to."""
    which, direction = np.nonzero(joins[:, : joins.shape[1] // 2])
    return components(len(network.ahead), cells[which], network.ahead[cells[which], direction].astype(np.int64))


def _nearest_of(floor: FloorSteps, frontier: Ints) -> tuple[Ints, Ints]:
    """For every cell, which of these is fewest steps away, or -1; and how many steps."""
    nearest, steps = np.full(len(floor.ahead), -1), np.zeros(len(floor.ahead), dtype=np.int64)
    nearest[frontier] = frontier
    while len(frontier):
        progress.repeat()
        which, direction = np.nonzero(np.isfinite(floor.price[frontier]) & (nearest[floor.ahead[frontier]] < 0))
        here, there = frontier[which], floor.ahead[frontier[which], direction]
        nearest[there], steps[there] = nearest[here], steps[here] + 1
        frontier = distinct(there)
    return nearest, steps


def _passages(network: Network, room: Ints, nearest: Ints, steps: Ints) -> _Passages:
    """The shortest across each stretch of border between the cells that belong to two rooms."""
    owner = np.where(nearest >= 0, room[nearest], -1).astype(np.int32)
    here, direction = np.nonzero(np.isfinite(network.price) & (owner[:, None] > owner[network.ahead]))
    there = network.ahead[here, direction]
    here, there = here[owner[there] >= 0], there[owner[there] >= 0]
    cells = distinct(np.concatenate([here, there]))
    stretch = _joined(network, cells, network.only(cells)[network.ahead[cells]] & np.isfinite(network.price[cells]))
    kinds = np.unique(np.array([owner[here], owner[there], stretch[here]]), axis=1, return_inverse=True)[1].ravel()
    lengths = (
        steps[here] + steps[there] + norm(network.grid.centres(nearest[here]) - network.grid.centres(nearest[there]))
    )
    best = least_of_each(kinds, lengths) if len(kinds) else kinds
    return _Passages(nearest[here[best]], nearest[there[best]], lengths[best] / 2, here[best])


def _traffic(floor: FloorSteps, owner: Ints, passages: _Passages) -> Floats:
    """For each passage, how many walks between cells go from one of its rooms to the other, by a sample."""
    cells = np.flatnonzero(owner >= 0)
    names, room, areas = np.unique(owner[cells], return_inverse=True, return_counts=True)
    middles = np.array([np.bincount(room, axis) / areas for axis in floor.grid.centres(cells).T]).T
    first, second = (np.searchsorted(names, owner[ends]) for ends in (passages.starts, passages.ends))
    lengths = passages.lengths + sum(
        norm(middles[rooms] - floor.grid.centres(ends))
        for rooms, ends in ((first, passages.starts), (second, passages.ends))
    )
    links: dict[int, list[tuple[int, float]]] = defaultdict(list)
    for one, other, length in zip(first.tolist(), second.tolist(), lengths.tolist(), strict=True):
        links[one].append((other, length))
        links[other].append((one, length))
    weights = _weights(areas, first, second, np.isin(names, owner[_signs_of_life(floor)]))
    shares = (np.arange(_WALKS_FROM_ROOMS) + 0.5) / _WALKS_FROM_ROOMS
    samples = np.searchsorted(np.cumsum(weights), shares * weights.sum())
    walks: dict[frozenset[int], float] = defaultdict(float)
    for start, times in Counter(samples.tolist()).items():
        progress.repeat()
        beyond = (weights * times).tolist()
        for one, previous in reversed(_cheapest_tree(links, start)):
            walks[frozenset((one, previous))] += beyond[one]
            beyond[previous] += beyond[one]
    return np.array([walks[frozenset(pair)] for pair in zip(first.tolist(), second.tolist(), strict=True)], dtype=float)


def _weights(areas: Ints, first: Ints, second: Ints, is_lived_in: Bools) -> Floats:
    """A room counts by its breadth, or the land round a building would outweigh all that is in it.

    To the walls, the rock between rooms is rooms too. So one with no sign of life counts for little, and for nothing
    if no passages lead from it to any.
    """
    part = components(len(areas), first, second)
    return np.asarray(np.sqrt(areas) * np.where(is_lived_in, 1, _BARE_ROOM_WEIGHT) * np.isin(part, part[is_lived_in]))


def _signs_of_life(floor: FloorSteps) -> list[int]:
    """Cells that are part of the map as it is played, and not of the rock between its rooms."""
    battle = floor.battle
    likeliest = floor.grid.index_of(vantage_cell(battle.layout.raster, battle.scene.lights))
    lit = cells_of_lights(floor.grid, battle.scene.lights)
    stood_on = [cell for one in battle.creatures if not (one.synthetic or one.visits) for cell in battle.cells_of(one)]
    landings = [cell for one in battle.scene.landings for cell in cells_of_landing(battle.grid, one)]
    return [likeliest, *lit.tolist(), *stood_on, *landings, *floor.doorways]


def _cheapest_tree(links: dict[int, list[tuple[int, float]]], start: int) -> list[tuple[int, int]]:
    """Each room that can be walked to, nearest first, with the one before it."""
    previous: dict[int, int] = {}
    queue = [(0.0, start, start)]
    while queue:
        cost, room, before = heapq.heappop(queue)
        if room not in previous:
            previous[room] = before
            for other, length in links[room]:
                if other not in previous:
                    heapq.heappush(queue, (cost + length, other, room))
    return list(previous.items())[1:]
