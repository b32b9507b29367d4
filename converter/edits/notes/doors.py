"""The `doors` of a notes file: the state or the kind of the door or window nearest a place."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from converter.edits.notes.sheet import Sheet
from converter.model.cells import distance_to_segment
from converter.model.scene import Scene, Wall

_NEAR_CELLS = 0.75
_EQUALLY_NEAR_CELLS = 1e-6


def with_noted_doors(scene: Scene, section: Mapping[str, Any], sheet: Sheet) -> Scene:
    walls = list(scene.walls)
    openings = [index for index, wall in enumerate(walls) if wall.kind != "wall"] if "doors" in section else []
    for number, entry in enumerate(section.get("doors", ())):
        path = ("doors", number)
        at = sheet.place(entry["at"], (*path, "at"))
        distances = {index: distance_to_segment(at, *walls[index][:2]) for index in openings}
        least = min(distances.values(), default=math.inf)
        if least > _NEAR_CELLS * sheet.cell_width:
            sheet.unmatched("The notes name a door where there is no door or window.", at)
            continue
        nearest = [index for index in openings if distances[index] <= least + _EQUALLY_NEAR_CELLS]
        if least > _EQUALLY_NEAR_CELLS and len({frozenset(walls[index][:2]) for index in nearest}) > 1:
            raise sheet.error("two doors are equally near; give a point on one of them, like [8, 3.5]", path)
        for index in nearest:
            walls[index] = _changed(walls[index], entry)
            if "state" in entry and not walls[index].is_door:
                raise sheet.error(f"this is a {walls[index].kind}, which has no state; add `kind: door`", path)
    return replace(scene, walls=tuple(walls))


def _changed(wall: Wall, entry: Mapping[str, Any]) -> Wall:
    if entry.get("kind", wall.kind) != wall.kind:
        wall = wall._replace(kind=entry["kind"], movement=None, sight=None, threshold=None)
    if not wall.is_door:
        return wall._replace(open=False, locked=False)
    if "state" in entry:
        return wall._replace(open=entry["state"] == "open", locked=entry["state"] == "locked")
    return wall
