"""What `check` finds wrong with a map."""

from typing import Literal, NamedTuple

from converter.model.cells import Point


class Finding(NamedTuple):
    code: str
    severity: Literal["fault", "doubt", "repaired", "note"]  # worst first
    message: str
    advice: str
    at: Point | None = None
