"""The notes' stairs: what the entries do, and the entries for what the GM does."""

import math
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

import shapely

from converter import limits
from converter.errors import InputError
from converter.files.syntax import KeyPath
from converter.model.building import floor_and_place, place_on
from converter.model.cell_names import RANGE_MARK, parse_cell
from converter.model.cells import Box, Cell, Ring
from converter.model.notices import Notice
from converter.model.scene import Landing
from converter.model.transform import stored_length
from converter.notes.building import NotedBuilding, names_a_floor
from converter.notes.draft import Draft
from converter.notes.part import Entry, NotesPart
from converter.notes.terrain import range_name

ENDS = ("from", "to", "at", "move_to")  # the keys that hold a place

_SAME_PLACE_CELLS = 0.02  # an export may round it otherwise


def note_stairs(part: NotesPart, section: Mapping[str, Any]) -> None:
    part.each(section, "stairs", _read_stairs)
    limits.enforce(len(part.building.landings), limits.LANDINGS, "landings of stairs")


def ends_of(entry: Mapping[str, Any], building: NotedBuilding) -> dict[str, Entry]:
    """Each of its places in full: `cells` or `points`, and any `floor`."""
    ends = {}
    for key in filter(entry.__contains__, ENDS):
        floor, place = floor_and_place(written := entry[key])
        if isinstance(written, dict):
            ends[key] = dict(written)
        elif key == "to" and isinstance(written, str) and _is_only_a_floor(written, building):
            ends[key] = ends["from"] | {"floor": written}
        else:
            ends[key] = {"cells": ",".join(map(str, place)) if isinstance(place, list) else place} | (
                {} if floor is None else {"floor": floor}
            )
    return ends


def _is_only_a_floor(text: str, building: NotedBuilding) -> bool:
    is_a_place = names_a_floor(text) or parse_cell(RANGE_MARK.split(text)[0])
    return not is_a_place or (len(building.floors) > 1 and building.floor_named(text) is not None)


def shortened(end: Entry) -> Any:
    """One of `ends_of`, as a GM would type it."""
    if "points" in end:
        return end
    return place_on(end.get("floor"), end["cells"])


def _outline(part: NotesPart, end: Entry, path: KeyPath) -> Ring:
    ring = map(part.position, end["points"]) if "points" in end else part.outline(end["cells"], path)
    return tuple((stored_length(x), stored_length(y)) for x, y in ring)


def _read_stairs(part: NotesPart, entry: Mapping[str, Any], path: KeyPath) -> None:
    ends = ends_of(entry, part.building)
    outlines = {key: _outline(part, end, (*path, key)) for key, end in ends.items()}
    floors = {key: part.floor_meant(end.get("floor")) for key, end in ends.items()}
    troubles = {
        key: part.missing_floor_words(ends[key]["floor"]) if floors[key] is None else "one of their ends is off the map"
        for key in ends
        if floors[key] is None or not _overlap(outlines[key], part.scene.extent)
    }
    if why := next((troubles[key] for key in troubles if key != "to"), None):
        part.pass_over(path, f"The notes' stairs were left out, since {why}.")
    elif "from" not in entry:
        _change_the_maps(part, entry, path, floors.get("at"), outlines)
    else:
        if floors["to"] == floors["from"] and outlines["to"] == outlines["from"]:
            troubles["to"] = "they end where they start"
        _draw(part, entry, {key: (floors[key] or "", outlines[key]) for key in ends if key not in troubles})
        if troubles:
            message = f"The notes' stairs lead nowhere, since {troubles['to']}."
            places = outlines["from"][:1] if floors["from"] == part.scene.floor else ()
            part.warnings.append(Notice("stairs-lead-nowhere", message, places))


def _overlap(outline: Ring, box: Box) -> bool:
    return bool(shapely.intersection(shapely.make_valid(shapely.Polygon(outline)), shapely.box(*box)).area)


def _draw(part: NotesPart, entry: Mapping[str, Any], places: Mapping[str, tuple[str, Ring]]) -> None:
    """With no `to` among the places, they are only marked."""
    building = part.building
    for twin in _twins_of(building, *places.values())[:1]:  # on a board or an export that was made with these notes
        _remove(building, twin)
    free = (f"stairs-{number}" for number in count(1) if f"stairs-{number}" not in building.landings)
    ids = dict(zip(places, free, strict=False))
    for key, (floor, outline) in places.items():
        building.landings[ids[key]] = _marked(Landing(ids[key], outline), entry)
        building.floor_of_landing[ids[key]], building.drawn_by[ids[key]] = floor, (part.path, entry, key)
    if "to" in ids:
        _link(building, ids["from"], [ids["to"]], entry.get("one_way", False))
    else:
        way_out = ends_of(entry, building)["to"].get("floor", "nowhere")
        building.landings[ids["from"]] = building.landings[ids["from"]]._replace(way_out=way_out)


def _twins_of(building: NotedBuilding, *places: tuple[str, Ring]) -> list[str]:
    """The first landings of the source's stairs that join just these places."""

    def lies_at(landing: str, floor: str, outline: Ring) -> bool:
        own, other = (shapely.multipoints(ring).bounds for ring in (outline, building.landings[landing].points))
        return building.floor_of_landing[landing] == floor and math.dist(own, other) < _SAME_PLACE_CELLS

    own = (one for one in building.landings if one not in building.drawn_by and lies_at(one, *places[0]))
    return [
        one
        for one in own
        if len(others := _partners(building, one)) == len(places) - 1
        and all(lies_at(other, *places[1]) for other in others)
    ]


def _marked(landing: Landing, entry: Mapping[str, Any]) -> Landing:
    kind = ("teleport" if entry["teleport"] else "stairs") if "teleport" in entry else landing.kind
    name = entry.get("name", landing.name) or None
    return landing._replace(kind=kind, secret=entry.get("secret", landing.secret), name=name)


def _partners(building: NotedBuilding, landing: str) -> list[str]:
    """Those that it leads to, or that lead to it."""
    ahead = building.landings[landing].leads_to
    return [one.id for one in building.landings.values() if one.id in ahead or landing in one.leads_to]


def _whole_stairs(building: NotedBuilding, landing: str) -> list[str]:
    """It, and the other ends that serve nothing else."""
    return [landing, *(one for one in _partners(building, landing) if _partners(building, one) == [landing])]


def _link(building: NotedBuilding, landing: str, others: Sequence[str], one_way: bool) -> None:
    landings = building.landings
    landings[landing] = landings[landing]._replace(leads_to=tuple(others))
    for other in others:
        elsewhere = tuple(one for one in landings[other].leads_to if one != landing)
        landings[other] = landings[other]._replace(leads_to=elsewhere if one_way else (*elsewhere, landing))


def _remove(building: NotedBuilding, landing: str) -> None:
    gone = _whole_stairs(building, landing)
    _link(building, landing, _partners(building, landing), one_way=True)
    for one in set(gone):
        del building.landings[one]


def _change_the_maps(
    part: NotesPart, entry: Mapping[str, Any], path: KeyPath, floor: str | None, outlines: Mapping[str, Ring]
) -> None:
    building, landings = part.building, part.building.landings
    own = [one for one in landings if one not in building.drawn_by]
    if "id" in entry:
        found = [one for one in own if one == entry["id"]]
    else:
        inside = shapely.Polygon(outlines["at"]).buffer(-_SAME_PLACE_CELLS)
        here = (landings[one] for one in own if building.floor_of_landing[one] == floor)
        found = [one.id for one in here if inside.intersects(shapely.Polygon(one.points, one.holes))]
    if not found:
        name = entry.get("id") or f"at {entry['at']}"
        part.pass_over(path, f"The notes' stairs {name} are not on the map, so that note changed nothing.")
    for landing in filter(landings.__contains__, found):
        landings.update({one: _marked(landings[one], entry) for one in _whole_stairs(building, landing)})
        if "move_to" in entry:
            landings[landing] = landings[landing]._replace(points=outlines["move_to"], holes=())
        if "one_way" in entry:
            _link(building, landing, _partners(building, landing), entry["one_way"])
        if entry.get("remove"):
            _remove(building, landing)


def add_stairs(
    draft: Draft, cells: list[Cell], to_floor: str, to_cells: list[Cell] | None = None, values: Entry | None = None
) -> None:
    """`cells` are opposite corners. `values` are `one_way`, `secret`, `teleport` and `name`."""
    to_floor = draft.floor_named(to_floor).floor
    start, end = _written_end(draft, draft.scene.floor, cells), _written_end(draft, to_floor, to_cells or cells)
    if start == end:
        raise InputError("Stairs cannot end where they start.")
    entry = {"from": start, "to": end} | {key: value for key, value in (values or {}).items() if value}
    draft.own.setdefault("stairs", []).append(entry)


def change_stairs(draft: Draft, landing: str, values: Entry) -> None:
    """`one_way` keeps the way from this landing, and `cells` moves it. The other values are for both ends."""
    draft, entry, end = _entry_for(draft, landing)
    values = dict(values)
    if end:  # one end may be written in terms of the other
        entry |= {key: shortened(place) for key, place in ends_of(entry, draft.noted).items()}
    both_ends = _whole_stairs(draft.noted, landing)
    for other in (one for one in draft.own["stairs"] if one.get("id") in both_ends):
        for key in values:
            other.pop(key, None)
    if cells := values.pop("cells", None):
        entry[end or "move_to"] = _written_end(draft, draft.noted.floor_of_landing[landing], cells)
        draft.pin_grid(draft.own)
    if end == "to" and values.get("one_way"):
        entry["from"], entry["to"] = entry["to"], entry["from"]
    for key, value in values.items():
        entry[key] = value or "" if key == "name" else bool(value)
        if end and not value:
            del entry[key]


def remove_stairs(draft: Draft, landing: str) -> None:
    gone = _whole_stairs(draft.noted, landing) if landing in draft.noted.landings else []
    draft, entry, end = _entry_for(draft, landing)
    kept = [one for one in draft.own["stairs"] if one is not entry and one.get("id") not in gone]
    draft.own["stairs"] = kept if end else [*kept, {"id": landing, "remove": True}]


def _entry_for(draft: Draft, landing: str) -> tuple[Draft, Any, str | None]:
    """With the draft that writes in its section and, for stairs that the notes draw, which end this is."""
    if landing not in draft.noted.landings:
        raise InputError("Those stairs are no longer there.")
    if landing in draft.noted.drawn_by:
        path, entry, end = draft.noted.drawn_by[landing]
        return draft.writing_in(next(part for part in draft.home_parts if part.path == path)), entry, end
    # Changes to the map's own are in one list, whichever floor they were made on, and the latest is last.
    draft = draft.writing_in(next(part for part in draft.home_parts if part.section.data is draft.whole_scene))
    entries = draft.own.get("stairs", [])
    entry = next((one for one in reversed(entries) if one.get("id") == landing), {"id": landing})
    draft.own["stairs"] = [*(one for one in entries if one is not entry), entry]
    return draft, entry, None


def _written_end(draft: Draft, floor: str, cells: list[Cell]) -> Any:
    columns, rows = zip(*cells, strict=True)
    corners, grid = [(min(columns), min(rows)), (max(columns), max(rows))], draft.scene.grid
    if not all(map(grid.holds, corners)):
        raise InputError("That place is off the map.")
    if draft.names_the_boards_cells:
        end: Entry = {"cells": range_name(corners)}
    else:
        end = {"points": list(map(draft.point, grid.outline_of_range(*corners)))}
    return shortened(end | ({"floor": floor} if floor else {}))
