"""The `terrain` of a notes file: kinds of ground and elevations, by cells or by polygon."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from converter.edits.notes.sheet import Sheet
from converter.files.syntax import KeyPath
from converter.model.scene import Area, Ring, Scene
from converter.model.transform import settled

_RANGE_MARK = re.compile(r"\s*(?::|\.\.|(?<=\d)\s*[-\u2013]|\sto\s)\s*")
_LIST_MARK = re.compile(r"(?<=\d)[\s,;]+(?=[A-Za-z]{1,4}\d)")


def with_noted_terrain(scene: Scene, section: Mapping[str, Any], sheet: Sheet) -> Scene:
    added: list[Area] = []
    for index, entry in enumerate(section.get("terrain", ())):
        path = ("terrain", index)
        heights = {key: sheet.height(entry[key], (*path, key)) for key in ("elevation", "height") if key in entry}
        if heights.get("height", 0) < 0:
            raise sheet.error("an obstacle's height cannot be below 0", (*path, "height"))
        area = Area(entry.get("kind", "ground"), name=entry.get("name"), **heights)  # type: ignore[arg-type]
        outlines = [tuple(map(sheet.position, entry["points"]))] if "points" in entry else []
        outlines += _cell_boxes(entry.get("cells", ()), sheet, (*path, "cells"))
        added += (area._replace(points=outline) for outline in outlines)
    if not added:
        return scene
    # A map that was made with these notes already holds their areas, which must not double.
    noted = settled(replace(scene, areas=tuple(added), walls=())).areas
    return replace(scene, areas=(*(area for area in scene.areas if area not in noted), *noted))


def _cell_boxes(written: Any, sheet: Sheet, path: KeyPath) -> Iterator[Ring]:
    """An outline for each of `F7`, `[5, 6]` and `A1:C3`, alone or in a list."""
    if isinstance(written, list) and written and all(str(entry).isdecimal() for entry in written):
        if len(written) != 2:
            raise sheet.error("write each cell in its own brackets, like [[5, 6], [5, 7]]", path)
        written = [written]
    for entry in _LIST_MARK.split(written) if isinstance(written, str) else written:
        ends = _RANGE_MARK.split(entry, maxsplit=1) if isinstance(entry, str) else [entry]
        columns, rows = zip(*(sheet.cell(end, path) for end in ends), strict=True)
        left, top, right, bottom = min(columns), min(rows), max(columns) + 1, max(rows) + 1
        yield tuple(map(sheet.position, ((left, top), (right, top), (right, bottom), (left, bottom))))
