"""How many turns a figure takes over a distance."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from converter import limits
from converter.model.scene import Pace

_SLACK_IN = 1e-4


class Legwork(NamedTuple):
    speed_in: float  # a turn's run; a walk is half
    endurance_turns: float = math.inf

    @classmethod
    def of(cls, speed_in: float, stats: Mapping[str, Any]) -> "Legwork":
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
