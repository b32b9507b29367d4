"""Movement at any angle, as with string: headings, turning, pace, and where walls meet."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from converter import limits
from converter.geometry import Floats, Ints, distance_to, lines_from, nearest_points
from converter.model.rules import DoorCost
from converter.model.scene import Pace

NO_HEADING = math.nan  # of a figure without a facing, which sets off in any direction for nothing

# A right angle between nudged points may come out a twentieth of a degree short.
_RIGHT_ANGLE_SLACK = 0.0005

_SLACK_IN = 1e-4

JOIN_CELLS = 0.0002  # walls this near each other touch


class TurningRule(NamedTuple):
    inches_per_cell: float
    right_angle_inches: float
    whole_right_angles: bool

    def cost_in(self, degrees: Floats) -> Floats:
        """The cost of turning through each of these angles."""
        right_angles = degrees / 90
        if self.whole_right_angles:
            right_angles = np.floor(right_angles + _RIGHT_ANGLE_SLACK)
        return right_angles * self.right_angle_inches


def heading_from(facing: float | None) -> float:
    return NO_HEADING if facing is None else facing


def wrapped(degrees: Floats, lowest: float) -> Floats:
    """Brought into the circle that begins at `lowest`; several times quicker than `%`."""
    within: Floats = degrees - 360 * np.floor((degrees - lowest) / 360)
    return within


def degrees_between(first: Floats | float, second: Floats | float) -> Floats:
    """The smaller angle between headings; 0 where either is `NO_HEADING`."""
    degrees = np.abs(wrapped(np.subtract(second, first), lowest=-180))
    return np.fmax(degrees, 0)


class Pacing(NamedTuple):
    speed_in: float  # a turn's run; a walk is half
    endurance_turns: float = math.inf

    @classmethod
    def of(cls, speed_in: float, stats: Mapping[str, Any]) -> "Pacing":
        return cls(speed_in, stats.get("endurance", math.inf))

    def turn_ends(self, cost_in: float, pace: Pace) -> list[float]:
        """What has been spent at the end of each turn. A runner walks once its endurance is used up."""
        ends: list[float] = []
        spent_in = 0.0
        while spent_in < cost_in - _SLACK_IN:
            spent_in += self.speed_in if pace == "run" and len(ends) < self.endurance_turns else self.speed_in / 2
            ends.append(min(spent_in, cost_in))
            limits.enforce(len(ends), limits.MOVE_TURNS, "or more turns in one move", "check the figure's speed")
        return ends

    def turns_for(self, cost_in: float, pace: Pace, moves: int, doors_at_in: Sequence[float], door: DoorCost) -> int:
        """With so many `moves` in a turn, and a door to open when each of `doors_at_in` has been spent."""
        speed_in, running_turns = max(self.speed_in, _SLACK_IN), self.endurance_turns if pace == "run" else 0
        time, turn, free_used, slack = 0.0, 0, 0, _SLACK_IN / speed_in  # the time is in turns
        for number, stretch_in in enumerate(np.diff([0, *doors_at_in, cost_in]).tolist()):
            run_in = min(stretch_in, max(running_turns - time, 0) * speed_in)
            time += (run_in + 2 * (stretch_in - run_in)) / speed_in
            if math.ceil(time - slack) > turn:
                turn, free_used = math.ceil(time - slack), 0
            if number == len(doors_at_in):
                break
            turn = max(turn, 1)
            if free_used < door.free_each_turn:
                free_used += 1
            elif door.moves:
                time = (math.ceil((time - slack) * moves) + door.moves) / moves
            elif door.free_each_turn:  # it waits for the next turn's
                time, turn, free_used = turn, turn + 1, 1
        limits.enforce(turn, limits.MOVE_TURNS, "or more turns in one move", "check the figure's speed")
        return turn

    def slowed_from(self, turns: int, pace: Pace) -> int | None:
        """The first of a move's turns, from 1, in which a runner has to walk."""
        return int(self.endurance_turns) + 1 if pace == "run" and turns > self.endurance_turns else None


def touching(points: Floats, segments: Floats, within: float = JOIN_CELLS) -> tuple[Ints, Ints]:
    """Pairs of a point and a segment that comes `within` this distance of it, by point."""
    point, segment = shapely.STRtree(lines_from(segments)).query(
        lines_from(np.hstack([points - within, points + within]))
    )
    is_near = distance_to(points[point], segments[segment, :2], segments[segment, 2:]) <= within
    return point[is_near], segment[is_near]


def stitches(segments: Floats) -> tuple[Floats, Ints]:
    """Tiny segments that close the joins left open by rounding, and the segment from whose end each starts."""
    ends = segments.reshape(-1, 2)
    end, other = touching(ends, segments)
    a, b = segments[other, :2], segments[other, 2:]
    nearest = nearest_points(ends[end], a, b)
    apart = np.all([(ends[end] != point).any(axis=1) for point in (a, b, nearest)], axis=0)
    return np.hstack([ends[end], nearest])[apart], end[apart] // 2
