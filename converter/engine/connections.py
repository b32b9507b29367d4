"""Where a creature could get to if it had any amount of movement."""

import numpy as np

from converter.engine.movement import Mover
from converter.geometry.arrays import Bools, Ints
from converter.raster.parts import components


class Connections:
    """Answers without a search, from parts of the board that like creatures share."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, float, bytes], tuple[Ints, Ints, Ints]] = {}

    def within_reach(self, mover: Mover, places: Ints) -> Bools:
        key = id(mover.steps), mover.climb_cells, np.flatnonzero(mover.barred).tobytes()
        if key not in self._known:
            if len(self._known) >= 4:  # each is as large as the board
                self._known.clear()
            self._known[key] = _parts(mover)
        part, leaving, entering = self._known[key]
        reached = np.zeros(len(part), dtype=bool)
        reached[part[mover.start]] = True
        while (onward := reached[leaving] & ~reached[entering]).any():
            reached[entering[onward]] = True
        within: Bools = reached[part[places]]
        return within


def _parts(mover: Mover) -> tuple[Ints, Ints, Ints]:
    """The parts joined by two-way steps, and the parts at either end of each one-way step."""
    part = np.arange(len(mover.steps))
    one_way = []
    for direction in range(8):
        here = np.flatnonzero(mover.steps >> direction & 1)
        there = here + mover.layout.offset_of(direction)
        forward = mover.may_enter(here, there)
        back = mover.may_enter(there, here) & (mover.steps[there] >> (direction + 4) % 8 & 1 == 1)
        one_way.append(np.array([here[forward & ~back], there[forward & ~back]]))
        if direction < 4:
            part = components(len(part), part[here[forward & back]], part[there[forward & back]])[part]
    leaving, entering = part[np.hstack(one_way)]
    return part, leaving, entering
