"""The numbers that the engine works with, for one token under one rule set."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from converter.model.board import Sight


class GroundCost(NamedTuple):
    """A step on such ground costs `times` its usual cells `plus` some, or `diagonal` cells flat."""

    times: float = 1
    plus: float = 0
    diagonal: float | None = None


class Grade(NamedTuple):
    """A target has the first grade whose conditions all hold."""

    sight: Sight
    degree: str | None = None
    lines: int = 0
    lines_past_walls: int = 0
    centre_line: Literal["any", "past-walls", "clear"] = "any"


class Settings(NamedTuple):
    distance_unit: str
    unit_ft: float | None  # None where cells are counted
    square_ft: float | None
    diagonals: tuple[float, ...]  # the cells that successive diagonal steps count as, repeating
    band_limits: tuple[float, ...]  # one fewer than the bands

    movement_unit: str
    allowance: float
    corners: Literal["soft", "hard", "none"]
    ground_costs: tuple[GroundCost, GroundCost, GroundCost]  # open, difficult, greater difficult
    ground_paid_on: Literal["entering", "leaving"]
    ignores_ground: bool
    flies: bool
    climb_cells: float
    cell_capacity: int
    passes: Literal["nobody", "non-enemies", "anybody"]

    grazing: Literal["passes", "blocks"]
    line_count: Literal["directions", "each"]
    creatures_block: bool
    sees_over_lower: bool
    grades: tuple[Grade, ...]  # ending with one that always holds

    hidden_count: bool
    dead_count: bool
    data: Mapping[str, Any]  # all of it, for the tables that only one game has


def amount_of(amount: Any, stats: Mapping[str, Any]) -> float:
    """A number, or `{stat, times, plus}`. No amount at all is endless."""
    if isinstance(amount, dict):
        return float(stats[amount["stat"]] * amount.get("times", 1) + amount.get("plus", 0))
    return math.inf if amount is None else float(amount)


def stats_named_in(data: Any, place: str = "") -> Iterator[tuple[str, str]]:
    """The place and the stat of every amount in a rule file."""
    if isinstance(data, dict):
        if isinstance(data.get("stat"), str):
            yield place, data["stat"]
        for key, value in data.items():
            yield from stats_named_in(value, f"{place}.{key}".lstrip("."))


def settings_from(data: Mapping[str, Any], stats: Mapping[str, Any], band_names: Sequence[str]) -> Settings:
    distance, movement, sight = data["distance"], data["movement"], data["sight"]
    limits = (amount_of((data["bands"][name] or {"up_to": 0}).get("up_to"), stats) for name in band_names[:-1])
    climb = amount_of(movement.get("climb"), stats)
    difficult = GroundCost(**movement["difficult"])
    greater = GroundCost(**movement["greater_difficult"]) if "greater_difficult" in movement else difficult
    return Settings(
        distance_unit=distance["unit"],
        unit_ft=distance.get("unit_ft"),
        square_ft=distance.get("square_ft"),
        diagonals=tuple(distance["diagonals"]),
        band_limits=tuple(accumulate(limits, max)),
        movement_unit=movement.get("unit", distance["unit"]),
        allowance=max(amount_of(movement["allowance"], stats), 0) * movement["moves"],
        corners=movement["corners"],
        ground_costs=(GroundCost(), difficult, greater),
        ground_paid_on=movement["ground_paid_on"],
        ignores_ground=movement["ignores_ground"] or movement["flies"],
        flies=movement["flies"],
        climb_cells=math.inf if movement["flies"] or math.isinf(climb) else math.floor(climb + 1e-9),
        cell_capacity=movement["cell_capacity"],
        passes=movement["passes"],
        grazing=sight["grazing"],
        line_count=sight["line_count"],
        creatures_block=sight["creatures_block"],
        sees_over_lower=sight["sees_over_lower"],
        grades=(*(Grade(**grade) for grade in sight["grades"]), Grade("none")),
        hidden_count=data["tokens"]["hidden_count"],
        dead_count=data["tokens"]["dead_count"],
        data=data,
    )
