"""What a survey finds for one side. It is for the GM alone."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from converter.model.cells import Cell, Point
from converter.model.scene import Side

MOST_EXPOSURE = 9  # that one digit can say


class Narrow(NamedTuple):
    """Chokepoints that adjoin, as the one place that a person would point at."""

    cells: tuple[Cell, ...]
    at: Point  # where its mark goes
    words: str  # such as 'the door at F7'
    number: int  # that the words give it
    is_between: bool  # the two sides; else it is only one of the map's own


class Survey(NamedTuple):
    """Of one floor, but for its words, which are of the whole building."""

    side: Side
    exposure: NDArray[np.uint8]  # for each cell, how many of the side's tokens see it, up to `MOST_EXPOSURE`
    ambush: tuple[Cell, ...]
    chokepoints: tuple[Cell, ...]
    narrows: tuple[Narrow, ...]  # the few that the words number; the map's own, where there are no chokepoints
    lines: tuple[str, ...]  # one sentence, and then the detail
    floor: str = ""
    other_floors: tuple["Survey", ...] = ()

    def as_json(self) -> dict[str, Any]:
        others = [{"name": one.floor} | one.as_json() for one in self.other_floors]
        return {
            "exposure": [(row + ord("0")).tobytes().decode() for row in self.exposure],
            "ambush": list(map(list, self.ambush)),
            "chokepoints": list(map(list, self.chokepoints)),
        } | ({"floors": others} if others else {})
