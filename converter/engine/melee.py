"""Close quarters: where to stand beside a creature, what an arm can reach, and where a shove leads."""

from typing import Literal

import numpy as np

from converter.engine.battle import Battle, overlapping
from converter.engine.creatures import Creature
from converter.engine.movement import Mover
from converter.engine.ranges import between_boxes
from converter.geometry.arrays import Bools, Ints, distinct
from converter.model.cells import DIRECTIONS, Cell


def places_beside(battle: Battle, creature: Creature) -> tuple[Ints, Ints]:
    """Pairs of a position for this creature and another that it would be engaged with there, but not on."""
    layout, size = battle.layout, creature.size
    steps = battle.footing(1, creature.settings.flies, creature.settings.corners).steps
    cells, owners = battle.occupied
    row, column = np.divmod(cells, layout.columns)
    start = np.stack([column, row], axis=1)[:, None] - np.array(DIRECTIONS)
    which, direction = np.nonzero(((start >= 0) & (start < (layout.columns, layout.rows))).all(axis=2))
    start = start[which, direction]
    leads_there = steps[start[:, 1] * layout.columns + start[:, 0]] >> direction & 1 == 1
    inside = np.argwhere(np.ones((size, size)))
    corner = (start[leads_there, None] - inside).reshape(-1, 2)
    owner = np.repeat(owners[which[leads_there]], len(inside))
    fits = ((corner >= 0) & (corner + size <= (layout.columns, layout.rows))).all(axis=1)
    fits &= (owner != creature.index) & ~overlapping(np.hstack([corner, corner + size]), battle.boxes[owner])
    position = corner[fits, 1] * layout.columns + corner[fits, 0]
    return np.divmod(distinct(position * len(battle.creatures) + owner[fits]), len(battle.creatures))


def nothing_between(battle: Battle, creature: Creature, others: Ints) -> Bools:
    """Whether the line between its nearest cell and each other's is clear of what stops movement."""
    layout = battle.layout.for_mover(creature.settings.flies)
    own, theirs = np.array(creature.box), battle.boxes[others]
    start = np.clip(theirs[:, :2], own[:2], own[2:] - 1)
    end = np.clip(start, theirs[:, :2], theirs[:, 2:] - 1)
    starts, ends = (layout.points[cells[:, 1] * layout.columns + cells[:, 0]] for cells in (start, end))
    return ~layout.movement.blocks(starts, ends)


def shoves(battle: Battle, victim: Creature, by: Creature, way: Literal["away", "towards", "any"]) -> list[Cell]:
    """The cells one step from a creature that it can be forced into. Difficult ground does not matter."""
    mover = Mover(battle, victim, ignores_ground=True)
    places = mover.one_step_away()
    places = places[~mover.full[places]]
    row, column = np.divmod(places, battle.layout.columns)
    boxes = np.stack([column, row, column + victim.size, row + victim.size], axis=1)
    diagonals = by.settings.diagonals
    before = between_boxes(np.array(by.box), np.array(victim.box), diagonals)
    after = between_boxes(np.array(by.box), boxes, diagonals)
    wanted = {"away": after > max(float(before), 1), "towards": after < before, "any": after >= 0}[way]
    return [battle.layout.cell_of(place) for place in places[wanted]]
