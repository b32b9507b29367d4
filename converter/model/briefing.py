"""The whole answer from one token to another, for a prep sheet. It is for the GM alone."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from converter.model.cells import Cell


class PlacedArea(NamedTuple):
    """One of the game's usual areas, where it does most."""

    title: str  # such as '20 ft burst'
    words: str
    details: Mapping[str, Any]  # as in an answer's `area`


class Briefing(NamedTuple):
    lines: tuple[str, ...]  # the verdict, and then the detail
    path: Mapping[str, Any] | None
    shot_from: Cell | None
    areas: tuple[PlacedArea, ...]  # those that can catch the target, if it is no ally
    shot_floor: str | None = None  # where the way to `shot_from` takes stairs
