"""Among many maps, one that notes make a floor of another is not a map of its own."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from converter.errors import InputError
from converter.files.document import Document
from converter.files.notes_names import notes_beside, notes_files_in
from converter.files.saving import real_path
from converter.outputs.inventory import Inventory
from converter.sources import Found, PassedOver, matches


def pass_over_joined(inventory: Inventory) -> None:
    buildings = buildings_of(inventory.scenes)
    inventory.scenes = [scene for scene in inventory.scenes if scene not in buildings]
    inventory.passed_over += (PassedOver(one.label, f"is a floor of {whole.name}") for one, whole in buildings.items())


def buildings_of(scenes: Sequence[Found]) -> dict[Found, Found]:
    """For each that is joined to another, that other. One that the user named is always a map."""
    in_file: dict[Path | None, list[Found]] = defaultdict(list)
    buildings, files_in = dict[Found, Found](), cache(notes_files_in)
    for scene in scenes if scenes[1:] else ():
        in_file[real_path(scene.file)].append(scene)
    for neighbours in in_file.values():
        with suppress(OSError, InputError):  # making the scene will say what is wrong with its notes
            for building, entry in _entries(notes_beside(neighbours[0].file, files_in), neighbours):
                maps = in_file.get(_file_of(entry, building), [])
                picked = [one for one in maps if "scene" not in entry or matches(one, entry["scene"])]
                # Of two maps that join each other, the first is the building.
                if len(picked) == 1 and picked[0].searched_for and building not in (*picked, *buildings):
                    buildings[picked[0]] = building
    return buildings


def _entries(file: Path | None, scenes: Sequence[Found]) -> Iterator[tuple[Found, Mapping[str, Any]]]:
    """Those of the notes' `floors` that name a map, each with the scene that it is for."""
    if file is None or "floors" not in (document := Document.at(file)).text.lower():
        return
    from converter.notes.document import Notes

    for path, section in Notes.in_document(document).sections(None):
        owners = (one for one in scenes if not path or matches(one, section.get("id", path[1])))
        entries = [entry for entry in section.get("floors", ()) if "map" in entry or "scene" in entry]
        yield from ((owner, entry) for owner in (owners if entries else ()) for entry in entries)


def _file_of(entry: Mapping[str, Any], building: Found) -> Path | None:
    if "map" not in entry:
        return real_path(building.file)
    from converter.notes.joining import find_map

    found = find_map(entry["map"], building.file, building.document().root)
    return real_path(found) if isinstance(found, Path) else None
