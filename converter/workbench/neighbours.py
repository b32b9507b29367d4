"""The maps that lie beside one, and so may be joined to it as floors."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from converter.files.saving import real_path
from converter.model.building import floors_of
from converter.model.words import encodable, folded
from converter.notes.joining import told_apart
from converter.notes.stacking import free_name
from converter.sources import Found, find_scenes
from converter.workbench.bench import Bench

_BELOW = re.compile(r"cellar|basement|lower|under|below|crypt|dungeon|sewer|vault|catacomb|\bb ?\d", re.IGNORECASE)


def neighbours(bench: Bench) -> dict[str, Any]:
    """The likeliest first, each with what joins it."""
    own, floors = bench.source.name, floors_of(bench.building().scene)
    used = {(floor.origin.file, floor.origin.label, floor.origin.id) for floor in floors}

    def likeness(found: Found) -> tuple[bool, float]:
        return told_apart(found.name, own)[1], SequenceMatcher(None, folded(found.name), folded(own)).ratio()

    others = (found for found in _found_beside(bench) if (found.file, found.label, found.id) not in used)
    return {"maps": [_offer(bench, found) for found in sorted(others, key=likeness, reverse=True)]}


def _offer(bench: Bench, found: Found) -> dict[str, Any]:
    own, is_in_a_pack = bench.source.name, found.label != found.holder
    (name, are_alike), own_name = told_apart(found.name, own), told_apart(own, found.name)[0]
    return {
        "title": found.name if is_in_a_pack else encodable(found.file.name),
        "isLikely": are_alike,
        "isBelow": bool(_BELOW.search(name)),
        "join": {
            "map": None if found.file == bench.path else found.file.name,
            "scene": (found.id or found.name) if is_in_a_pack else None,
            "name": free_name(name or found.name, {folded(one or own_name) for one in bench.floors}),
            "own_name": own_name,
        },
    }


def _found_beside(bench: Bench) -> Iterator[Found]:
    """In its own file or pack, and in the other files of its folder."""
    folder = bench.path.parent

    def reason_to_skip(path: Path) -> str | None:
        is_beside = path == bench.path or (path.is_file() and path.suffix.lower() != ".zip")
        is_inside = real_path(path).is_relative_to(bench.file.bounds)
        return None if is_beside and is_inside else "does not lie beside the map"

    for found in find_scenes([folder], skip=reason_to_skip, all_pictures=True):
        if isinstance(found, Found) and found.file.parent == folder:
            yield found
