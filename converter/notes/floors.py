"""The entries for what the GM does to a building's floors. No change of these moves the GM's work on the art."""

from typing import Any

from converter.errors import InputError
from converter.model.building import floors_of
from converter.model.cells import Point
from converter.model.scene import Scene
from converter.model.words import folded, plain, same_word
from converter.notes.building import speaks_of_floors
from converter.notes.draft import Draft
from converter.notes.following import follow_floors
from converter.notes.joining import corner_of, floors_stated
from converter.notes.part import Entry, written_point


def join_floor(
    draft: Draft,
    map: str | None,
    scene: str | None = None,
    name: str | None = None,
    below: bool = False,
    own_name: str | None = None,
) -> None:
    """`map` is a path from the opening map's folder, and `scene` picks from it, or else from the opening map's pack."""
    if not (map or scene):
        raise InputError("Choose a map to join.")
    if not (entries := _pinned_entries(draft)):
        entries.append({"name": _new_name(draft, own_name)} if own_name and not draft.building.floor else {})
    if name and same_word(name, (one.get("name") for one in entries)):
        raise InputError(f"There is a floor called '{name}' already.")
    new = {"name": name and _new_name(draft, name), "map": map, "scene": scene}
    entries.insert(0 if below else len(entries), {key: value for key, value in new.items() if value})
    before, building = _failures_in(draft.building), draft.building_now()
    if failures := [words for words in _failures_in(building) if words not in before]:
        raise InputError(failures[0])
    _pinned_entries(draft, building)
    follow_floors(draft, {draft.building.floor: building.floor})


def _failures_in(building: Scene) -> list[str]:
    """Of the building's own entries. A map that is joined may well have joined the first one in its own notes."""
    missing = (one for floor in floors_of(building) for one in floor.warnings if one.code == "floor-missing")
    refused = (one for one in building.warnings if one.code == "floor-not-joined")
    return [one.message.replace(" is empty,", " was not joined,") for one in (*missing, *refused)]


def change_floor(draft: Draft, floor: str, name: str | None = None, elevation_ft: float | None = None) -> None:
    entry, own = entry_of_floor(draft, floor), draft.floor_named(floor)
    if name is not None and name != floor:
        if floor and not own.origin.is_named_by_notes:
            raise InputError(f"'{floor}' has its name from the map, so it cannot be changed here.")
        entry["name"] = _new_name(draft, name, but=floor)
    if elevation_ft is not None:
        entry["elevation"] = plain(elevation_ft, 6)
    follow_floors(draft, {floor: entry["name"]})


def shift_floor(draft: Draft, floor: str, by: Point) -> None:
    """`by` is in the board's cells."""
    entry = _joined_entry(draft, floor)
    [read] = (one for one in floors_stated(draft.notes, draft.building) if one.written is entry)
    (x, y), own, board = corner_of(read, draft.building), draft.building.extent, draft.scene.extent
    entry["corner"] = written_point((x + by[0] * own.width / board.width, y + by[1] * own.height / board.height))
    if entry["corner"] == [0, 0]:
        del entry["corner"]
    follow_floors(draft)


def unjoin_floor(draft: Draft, floor: str) -> None:
    """What the notes put on it goes too, and tokens that they took there go back."""
    entry, holder = _joined_entry(draft, floor), _holder(draft)
    holder["floors"] = [one for one in holder["floors"] if one is not entry]
    follow_floors(draft)
    rest = {key: value for key, value in holder.items() if key not in ("floors", "scenes")}
    is_named_elsewhere = draft.building.origin.is_named_by_notes and any(rest.get("levels", {}).values())
    if len(holder["floors"]) == 1 and not (is_named_elsewhere or speaks_of_floors(rest)):
        del holder["floors"]


def entry_of_floor(draft: Draft, floor: str) -> Entry:
    entries, own = _pinned_entries(draft), draft.floor_named(floor)
    if own.origin.is_joined and not own.origin.is_named_by_notes:
        raise InputError(f"'{floor}' came with another map, and goes wherever that does.")
    if not (entry := next((one for one in entries if same_word(one["name"], [floor])), None)):
        entries.append(entry := {"name": floor or draft.building.name})
    return entry


def _joined_entry(draft: Draft, floor: str) -> Entry:
    if not draft.floor_named(floor).origin.is_joined:
        raise InputError(f"'{floor}' is the map's own floor, and was not joined to it.")
    return entry_of_floor(draft, floor)


def _holder(draft: Draft) -> Entry:
    """The section whose `floors` are in force, or else the scene's."""
    return next((one for one in reversed(draft.sections) if one.get("floors")), draft.whole_scene)


def _pinned_entries(draft: Draft, building: Scene | None = None) -> list[Any]:
    """The notes' `floors`, saying each name and height, so that a change to one leaves the others as they are."""
    building, entries = building or draft.building, []
    feet = {folded(floor.floor): plain(floor.floor_elevation * floor.cell_ft, 6) for floor in floors_of(building)}
    for read in floors_stated(draft.notes, building):
        entries.append(entry := {"name": read.name} | dict(read.written))
        if read.is_joined and folded(read.name) in feet:
            entry.setdefault("elevation", feet[folded(read.name)])
    _holder(draft)["floors"] = entries
    return entries


def _new_name(draft: Draft, name: str, but: str = "") -> str:
    if not (name := " ".join(name.split())):
        raise InputError("A floor needs a name.")
    if same_word(name, (floor.floor for floor in floors_of(draft.building) if floor.floor != but)):
        raise InputError(f"There is a floor called '{name}' already.")
    return name
