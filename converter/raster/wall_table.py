"""All of a map's walls, for asking about each of thousands at once."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import groupby

import numpy as np

from converter.geometry import Bools, Ints
from converter.geometry.barriers import Barriers
from converter.model.scene import SORT_OF_WALL, Wall


class WallTable(Barriers):
    def where(self, question: Callable[[Wall], object]) -> Bools:
        """`question` may not be about ends or ids. Walls come in long runs of one sort, and it is asked once a run."""
        lengths = self._run_lengths
        firsts = (np.cumsum(lengths) - lengths).tolist()
        return np.array([bool(question(self.walls[first])) for first in firsts], dtype=bool).repeat(lengths)

    def plus(self, walls: Iterable[Wall]) -> "WallTable":
        """Much quicker than making it anew."""
        more, both = WallTable(walls), WallTable(())
        both.walls = self.walls + more.walls
        for column in ("segments", "side_stopped", "lines", "_run_lengths"):
            setattr(both, column, np.concatenate([getattr(self, column), getattr(more, column)]))
        return both

    @cached_property
    def _run_lengths(self) -> Ints:
        return np.array([len(list(run)) for _, run in groupby(self.walls, SORT_OF_WALL)], dtype=np.int64)
