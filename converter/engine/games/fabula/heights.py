"""Falls, and the optional rule for sight over an edge."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from converter.engine.creatures import Creature
from converter.engine.games.game import Details
from converter.engine.movement import SLACK, Mover, Pricing
from converter.geometry.arrays import Bools, Floats, Ints
from converter.model.cells import Cell


def _damage_by_drop(creature: Creature) -> list[tuple[int, str]]:
    """The least drop for each degree of damage, smallest first. A flier does not fall."""
    table = {} if creature.settings.flies else creature.settings.data.get("falls", {})
    return sorted((drop, damage) for damage, drop in table.items())


def falls_along(mover: Mover, creature: Creature, cells: Sequence[Cell]) -> list[Details]:
    falls = []
    for here, there in pairwise(cells):
        drop = int(mover.elevation[mover.layout.index_of(here)] - mover.elevation[mover.layout.index_of(there)])
        if damage := [damage for least, damage in _damage_by_drop(creature) if drop >= least]:
            falls.append({"cell": there, "drop": drop, "damage": damage[-1]})
    return falls


def falls_within(mover: Mover, creature: Creature, allowance: float) -> list[Details]:
    """The cells in reach whose cost can be had only by a fall, with the least damage that it takes."""
    degrees = [(least, damage) for least, damage in _damage_by_drop(creature) if least <= np.ptp(mover.elevation)]
    if not degrees:
        return []
    stops, costs = mover.stops_within(allowance)
    damage_at: dict[int, str] = {}
    for least, damage in degrees:
        careful = mover.search(limit=allowance, pricing=_without_drops(mover, least))
        damage_at |= dict.fromkeys(stops[careful.cheapest(stops) > costs + SLACK].tolist(), damage)
    return [{"cell": mover.layout.cell_of(stop), "damage": damage_at[stop]} for stop in sorted(damage_at)]


def _without_drops(mover: Mover, least: int) -> Pricing:
    def pricing(cells: Ints, directions: Ints, usual: Floats) -> Floats:
        drop = mover.elevation[cells - mover.offsets[directions]] - mover.elevation[cells]
        return np.where(drop >= least, np.inf, usual)

    return pricing


def hidden_by_edges(ground: Ints, viewer: Creature, boxes: Ints, elevations: Ints) -> Bools:
    """Which boxes at another height are out of sight: the higher party is too far back, or the two too close."""
    own = np.array(viewer.box)
    near = np.clip(boxes[:, :2], own[:2], own[2:] - 1)
    far = np.clip(near, boxes[:, :2], boxes[:, 2:] - 1)
    looks_down = (viewer.elevation > elevations)[:, None]
    high, offset = np.where(looks_down, near, far), np.where(looks_down, far - near, near - far)
    top, difference = np.maximum(viewer.elevation, elevations), np.abs(viewer.elevation - elevations)

    def drops_at(across: int, down: int) -> Bools:
        """Whether the ground is lower this many squares from the higher party towards the lower."""
        step = np.sign(offset) * np.minimum(np.abs(offset), (across, down))
        column, row = np.clip(high + step, 0, np.array(ground.shape[::-1]) - 1).T
        lower: Bools = ground[row, column] < top
        return lower

    at_brink = drops_at(1, 0) | drops_at(0, 1)
    one_back = drops_at(2, 0) | drops_at(0, 2) | drops_at(1, 1)
    distance = np.abs(offset).sum(axis=1)
    seen = (at_brink & (distance >= difference)) | (one_back & (distance >= 2 * difference))
    hidden: Bools = (difference > 0) & (distance > 0) & ~seen
    return hidden
