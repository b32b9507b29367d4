"""Walls in a spatial index, asked about many lines at once."""

from collections.abc import Iterable
from functools import cached_property
from itertools import compress

import numpy as np
import shapely
from numpy.typing import NDArray

from converter.geometry import Bools, Floats, Ints, cross, distance_to, lines_from, segments_of
from converter.geometry.rays import Blockers, Rays, cast
from converter.model.scene import Wall

_LINES_AT_ONCE = 100_000
GRAZE_CELLS = 1e-4  # more than a standing point is nudged by
_BEND_SHARE = 3e-4
_FEWEST_PAIRS_WORTH_IT = 200
_ROUNDING_SHARE = 1e-12  # of a product; far more than floats lose
_SIDE_STOPPED = {None: 0, "left": -1, "right": 1}


class Barriers:
    """Some walls as arrays. A line meets a wall when it crosses or only touches it."""

    def __init__(self, walls: Iterable[Wall]) -> None:
        self.walls = tuple(walls)
        self.segments = segments_of(self.walls)
        # The sign of cross(b - a, p - a) for the points p that a one-way wall stops; 0 for both sides.
        self.side_stopped = np.array([_SIDE_STOPPED[wall.one_way] for wall in self.walls], dtype=np.int8)

    def subset(self, chosen: Bools) -> "Barriers":
        """Much quicker than making them anew."""
        if chosen.all():
            return self
        some = Barriers(())
        some.walls, some.lines = tuple(compress(self.walls, chosen.tolist())), self.lines[chosen]
        some.segments, some.side_stopped = self.segments[chosen], self.side_stopped[chosen]
        return some

    @cached_property
    def lines(self) -> NDArray[np.object_]:
        return lines_from(self.segments)

    @cached_property
    def tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.lines)

    @cached_property
    def blockers(self) -> Blockers:
        """The same walls for casting rays at, each of which stops a ray alone."""
        return Blockers(self.segments, self.side_stopped, np.zeros(len(self.walls), dtype=bool))

    def meetings(self, starts: Floats, ends: Floats) -> tuple[Ints, Ints]:
        """Pairs of a line and a wall that it meets, from whichever side."""
        found = [np.empty((2, 0), dtype=np.int64)]
        for first in range(0, len(starts) if self.walls else 0, _LINES_AT_ONCE):
            chunk = slice(first, first + _LINES_AT_ONCE)
            segments = np.hstack([starts[chunk], ends[chunk]])
            line, wall = self.tree.query(lines := lines_from(segments))
            meets, is_in_doubt = _cross_plainly(segments[line], self.segments[wall])
            meets[is_in_doubt] = shapely.intersects(lines[line[is_in_doubt]], self.lines[wall[is_in_doubt]])
            found.append(np.array([line[meets] + first, wall[meets]]))
        line, wall = np.hstack(found)
        return line, wall

    def faces(self, walls: Ints, points: Floats) -> Bools:
        """Whether each of these walls stops someone at the matching point."""
        a, b, side = self.segments[walls, :2], self.segments[walls, 2:], self.side_stopped[walls]
        stops: Bools = (side == 0) | (side * cross(b - a, points - a) > 0)
        return stops

    def blocks(self, starts: Floats, ends: Floats) -> Bools:
        """Whether each line is stopped, going from its start."""
        line, wall = self.meetings(starts, ends)
        blocked = np.zeros(len(starts), dtype=bool)
        blocked[line[self.faces(wall, starts[line])]] = True
        return blocked

    def blocks_unless_grazed(self, starts: Floats, ends: Floats) -> Bools:
        """Like `blocks`, but a line that only grazes a wall's end gets by, on either hand."""
        if len(starts) and (starts == starts[0]).all():
            stopper = cast(Rays.between(starts[:1], np.zeros(len(ends), dtype=np.int64), ends), self.blockers)
            line = np.flatnonzero(stopper >= 0)
            wall = stopper[line]
        else:
            line, wall = self.meetings(starts, ends)
            line, wall = np.array([line, wall])[:, self.faces(wall, starts[line])]
        blocked = np.zeros(len(starts), dtype=bool)
        blocked[line] = True
        apart = distance_to(self.segments[wall].reshape(-1, 2, 2), starts[line, None], ends[line, None]).min(axis=1)
        grazing = line[apart < GRAZE_CELLS]
        for hand in (1, -1) if len(grazing) else ():
            a, b = starts[grazing], ends[grazing]
            bend = (a + b) / 2 + (b - a)[:, ::-1] * (hand, -hand) * _BEND_SHARE
            blocked[grazing] &= self.blocks(np.vstack([a, bend]), np.vstack([bend, b])).reshape(2, -1).any(axis=0)
        return blocked

    def separates(self, starts: Floats, ends: Floats) -> Bools:
        """Whether each line is stopped in either direction."""
        separated = np.zeros(len(starts), dtype=bool)
        separated[self.meetings(starts, ends)[0]] = True
        return separated

    def graze_an_end(self, starts: Floats, ends: Floats, clearance: float) -> Bools:
        """Whether each line comes this near to the end of a wall."""
        grazes = np.zeros(len(starts), dtype=bool)
        for first in range(0, len(starts), _LINES_AT_ONCE):
            lines = np.hstack([starts[first : first + _LINES_AT_ONCE], ends[first : first + _LINES_AT_ONCE]])
            boxes = np.hstack([np.minimum(lines[:, :2], lines[:, 2:]), np.maximum(lines[:, :2], lines[:, 2:])])
            line, wall = self.tree.query(shapely.box(*(boxes + np.repeat([-clearance, clearance], 2)).T))
            tips = self.segments[wall].reshape(-1, 2, 2)
            apart = distance_to(tips, lines[line, None, :2], lines[line, None, 2:]).min(axis=1)
            grazes[first + line[apart <= clearance]] = True
        return grazes


def _cross_plainly(first: Floats, second: Floats) -> tuple[Bools, Bools]:
    """For pairs of segments, whether they cross, and whether they so nearly touch that exact arithmetic must tell."""
    if len(first) < _FEWEST_PAIRS_WORTH_IT:
        return np.zeros(len(first), dtype=bool), np.ones(len(first), dtype=bool)
    are_apart, straddle = np.zeros(len(first), dtype=bool), np.ones(len(first), dtype=bool)
    for (ax, ay, bx, by), other in ((first.T, second), (second.T, first)):
        down, across = (bx - ax) * (other[:, 1::2].T - ay), (by - ay) * (other[:, ::2].T - ax)
        sides = np.sign(down - across) * (np.abs(down - across) > _ROUNDING_SHARE * np.abs(down))
        are_apart |= sides[0] * sides[1] > 0
        straddle &= sides[0] * sides[1] < 0
    return straddle, ~(straddle | are_apart)
