"""The floors of a scene: Foundry 14's own, or those of the Levels module."""

import math
from collections import Counter
from typing import NamedTuple

from converter.errors import InputError, choices
from converter.files.fields import Fields
from converter.model.words import listed, same_word


class Level(NamedTuple):
    """One floor. A scene without floors has a nameless one that holds everything."""

    name: str = ""
    id: str | None = None  # None for a module's floor, which is told by elevation alone
    bottom: float = -math.inf  # scene units
    top: float = math.inf
    picture: str = ""

    @property
    def floor(self) -> float:
        return self.bottom if math.isfinite(self.bottom) else 0

    def overlaps(self, bottom: float | None, top: float | None) -> bool:
        if bottom is not None and bottom >= self.top:
            return False
        return top is None or top > self.bottom or top == bottom == self.bottom

    def holds(self, placed: Fields, bottom: float | None = None, top: float | None = None) -> bool:
        """Whether a wall, light, region or token that spans these elevations is on this floor."""
        if self.id is None:
            return self.overlaps(bottom, top)
        ids = [entry.text() for entry in placed["levels"]] or [placed["level"].text(self.id)]
        return self.id in ids


def levels_in(top: Fields) -> list[Level]:
    """Every floor, each with a name of its own. Version 14 has one level even where a module makes the floors."""
    levels = [_core_level(number, entry) for number, entry in enumerate(top["levels"], 1)]
    if len(levels) < 2 and (floors := _module_levels(top)):
        levels = [floor._replace(picture=levels[0].picture if levels else "") for floor in floors]
    uses = Counter(level.name.casefold() for level in levels)
    return [
        level._replace(name=f"{level.name} ({number})") if uses[level.name.casefold()] > 1 else level
        for number, level in enumerate(levels, 1)
    ]


def level_of(top: Fields, wanted: str | None) -> Level:
    """The floor that is asked for by name, id or number from 1; otherwise the opening one."""
    levels = levels_in(top)
    names = [level.name for level in levels]
    if wanted:
        chosen = next((level for level in levels if level.id == wanted), None)
        if name := same_word(wanted, names):
            chosen = levels[names.index(name)]
        elif wanted.isdecimal() and 1 <= int(wanted) <= max(len(levels), 1):
            chosen = (levels or [Level()])[int(wanted) - 1]
        if chosen is None:
            advice = choices(wanted, names) if names else "it has only one floor, so leave out --level"
            raise InputError(f"has no level '{wanted}'; {advice}")
    else:
        opening = [level for level in levels if level.id and level.id == top["initialLevel"].text()]
        at_ground = [level for level in levels if level.id is None and level.overlaps(0, 0)]
        chosen = (opening or at_ground or levels or [Level()])[0]
    if len(levels) == 1:
        return Level(picture=chosen.picture)
    if levels and not wanted:
        others = listed([f"'{level.name}'" for level in levels if level is not chosen])
        top.warn("other-levels", f"Only the level '{chosen.name}' was read; --level picks {others}.")
    return chosen


def elevations_of(region: Fields) -> tuple[float | None, float | None]:
    """Its bottom and top, or None where it has no end."""
    return region.within("elevation", "bottom").bound(), region.within("elevation", "top").bound()


def _span(bottom: Fields, top: Fields) -> tuple[float, float]:
    low, high = bottom.bound(), top.bound()
    return -math.inf if low is None else low, math.inf if high is None else high


def _core_level(number: int, entry: Fields) -> Level:
    span = _span(entry.within("elevation", "bottom"), entry.within("elevation", "top"))
    name = entry["name"].text() or f"Level {number}"
    return Level(name, entry["_id"].text(), *span, entry.within("background", "src").text())


def _module_levels(top: Fields) -> list[Level]:
    stored = top.within("flags", "levels", "sceneLevels")
    rows = [list(row) for row in stored if isinstance(row.value, list)] if isinstance(stored.value, list) else []
    return [
        Level((row[2].text() if len(row) > 2 else "") or f"Level {number}", None, *_span(row[0], row[1]))
        for number, row in enumerate(rows, 1)
        if len(row) >= 2
    ]
