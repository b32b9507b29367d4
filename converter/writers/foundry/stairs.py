"""Making a record's stairs those of the scene. The source's own stay, but for any that the GM has changed."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from shapely.geometry.base import BaseGeometry

from converter.files.fields import Fields
from converter.geometry.polygons import filled
from converter.model.building import floors_of
from converter.model.scene import Landing
from converter.readers.foundry.canvas import Canvas, Level, canvas_of, levels_in
from converter.readers.foundry.stairs import LEVELS_SCRIPT, stored_landings
from converter.writers.foundry import teleports
from converter.writers.foundry.frame import Floor, Frame, rounded
from converter.writers.foundry.records import Record, entries_at, id_from, is_ours, objects_in, take, value_at
from converter.writers.foundry.regions import behaviour, in_pixels, region

_COLOURS = {"stairs": "#28cc49", "teleport": "#9b59d0"}
_MODULES_SETTINGS = ("levels.drawingMode", "multilevel-tokens.in", "multilevel-tokens.out")


class _End(NamedTuple):
    floor: str
    landing: Landing
    frame: Frame | None = None  # None for a floor that has a file of its own
    entry: Fields = Fields(None)  # that it was read from

    @property
    def shape(self) -> BaseGeometry:
        return filled(self.landing.points, self.landing.holes)[0]

    @property
    def place(self) -> Hashable:
        return rounded(*self.shape.bounds, self.shape.area / 100) if self.shape.area else None

    @property
    def look(self) -> Hashable:
        """What it is known by, whatever its id."""
        landing = self.landing
        return self.floor, self.place, landing.kind, landing.secret, landing.name


Ends = Mapping[str, _End]  # by their landings' ids


def update_stairs(record: Record, floors: Sequence[Floor]) -> None:
    """Stairs that are joined, or that one entry makes, are kept or written afresh together."""
    scene, frame = floors[0].scene, floors[0].frame
    frames, names = (
        {one.scene.floor: one.frame for one in floors},
        {one.frame.level.name: one.scene.floor for one in floors},
    )
    stored = {
        landing.id: _End(names.get(level.name, level.name), landing, frame._replace(level=level), entry)
        for level, landing, entry in _stored(record, frame.canvas)
    }
    wanted = {
        one.id: _End(floor.floor, one, frames.get(floor.floor)) for floor in floors_of(scene) for one in floor.landings
    }
    wanted = _with_unread_floors(wanted, stored, {key for key, end in stored.items() if end.floor not in frames})
    changed = _changed(wanted, stored)
    ways_out = {end.look for end in wanted.values() if end.landing.way_out}
    stale = [end for end in stored.values() if end.look in changed]
    still_out = {
        id(end.entry.value) for end in stale if end.look in ways_out and not is_ours(end.entry.value, "landing")
    }
    _remove(record, [end.entry for end in stale], still_out)
    held = {end.look for end in stale if id(end.entry.value) in still_out}
    fresh = {
        key: end._replace(landing=end.landing._replace(way_out=None)) if end.look in held else end
        for key, end in wanted.items()
        if end.look in changed
        and end.shape.area
        and (end.landing.leads_to or end.look not in held or _is_led_to(key, wanted))
    }
    record["regions"] += _regions(fresh, scene.name, record)
    for end in stored.values():
        if frame.version >= 14 and end.entry.path.startswith("regions") and end.landing.leads_to:
            teleports.make_relative(
                end.entry.value, {stored[goal].entry["_id"].text() for goal in end.landing.leads_to}
            )


def _is_led_to(key: str, ends: Ends) -> bool:
    return any(key in end.landing.leads_to for end in ends.values())


def remove_stairs(record: Record, *, only_between_floors: bool) -> None:
    """Ways out to other scenes stay."""
    stored = list(_stored(record, canvas_of(Fields(record))))
    floor_of = {landing.id: level.name for level, landing, _ in stored}
    entries = [
        entry
        for level, landing, entry in stored
        if not only_between_floors or any(floor_of[end] != level.name for end in landing.leads_to)
    ]
    _remove(record, entries, {id(entry.value) for entry in entries})


def _stored(record: Record, canvas: Canvas) -> Iterator[tuple[Level, Landing, Fields]]:
    top = Fields(record)
    levels = levels_in(top)
    return stored_landings(top, canvas, levels if levels[1:] else [Level()])


def _with_unread_floors(wanted: Ends, stored: Ends, unread: set[str]) -> dict[str, _End]:
    """Where one floor was picked from a record that keeps them all, its ways out are the stairs to the others."""
    ends = dict(wanted)
    for key, end in wanted.items():
        old = stored[key].landing if key in stored and end.landing.way_out else end.landing
        if onward := tuple(one for one in old.leads_to if one in unread):
            landing = end.landing._replace(leads_to=end.landing.leads_to + onward, way_out=old.way_out)
            ends[key] = end._replace(landing=landing)
    return ends | {key: end for key, end in stored.items() if key in unread}


def _changed(wanted: Ends, stored: Ends) -> set[Hashable]:
    """The looks of the landings that differ, and of all that are tied to those."""

    def ways(ends: Ends) -> set[tuple[Hashable, Hashable]]:
        looks = {key: end.look for key, end in ends.items()}
        goals = ((key, goal) for key, end in ends.items() for goal in (key, *end.landing.leads_to))
        return {(looks[key], looks[goal]) for key, goal in goals if goal in ends}

    new, old = ways(wanted), ways(stored)
    ties: dict[Hashable, set[Hashable]] = defaultdict(set)
    for one, other in (*new, *old, *((end.look, id(end.entry.value)) for end in stored.values())):
        ties[one].add(other)
        ties[other].add(one)
    changed, found = set[Hashable](), {look for way in new ^ old for look in way}
    while found:
        changed |= found
        found = {other for look in found for other in ties[look]} - changed
    return changed


def _remove(record: Record, entries: Iterable[Fields], keeps_ways_out: set[int]) -> None:
    """A source's region, drawing or tile stays, since it may do more, or be another scene's target."""
    gone, own_regions = set(), {str(one.get("_id")) for one in record["regions"]}
    for entry in entries:
        stored, kind = entry.value, entry.path.partition("[")[0]
        if kind == "regions" and not is_ours(stored, "landing"):
            teleports.drop_targets(stored, own_regions if id(stored) in keeps_ways_out else None)
            stored["behaviors"] = [one for one in stored["behaviors"] if not _changes_level(one)]
        elif kind == "drawings":
            stored["hidden"] = True
            for setting in _MODULES_SETTINGS:
                take(stored, f"flags.{setting}")
        elif kind == "tiles":
            for module in entries_at(stored, "flags.monks-active-tiles"):
                module["actions"] = [
                    one for one in objects_in(module.get("actions")) if one.get("action") != "teleport"
                ]
        else:
            gone.add(id(stored))
    for path in ("regions", "tokens", "flags.stairways", "flags.stairways.data"):
        if isinstance(listed := value_at(record, path), list):
            listed[:] = [one for one in listed if id(one) not in gone]


def _changes_level(stored: Record) -> bool:
    return stored.get("type") == "changeLevel" or bool(LEVELS_SCRIPT.search(str(value_at(stored, "system.source"))))


def _regions(ends: Ends, scene_name: str, record: Record) -> Iterator[Record]:
    """One for each flight that changes level in place, and one for each other landing."""
    flights = _flights(ends)
    by_level = {
        pair for flight in flights for one, other in combinations(flight, 2) for pair in ((one, other), (other, one))
    }
    goals = {
        key: [goal for goal in end.landing.leads_to if goal in ends and goal != key and (key, goal) not in by_level]
        for key, end in ends.items()
    }
    in_flights, targets = (
        {key for flight in flights for key in flight},
        {goal for some in goals.values() for goal in some},
    )
    ids = {key: id_from([scene_name, end.floor, key, end.landing.points]) for key, end in ends.items()}
    yield from (_level_change([ends[key] for key in flight]) for flight in flights)
    for key, end in ends.items():
        if end.frame and (goals[key] or key in targets or key not in in_flights or end.landing.way_out):
            settings = teleports.settings_for([ids[goal] for goal in goals[key]], record, end.frame.version)
            moves = [behaviour("Teleport", "teleportToken", one) for one in settings]
            yield {"_id": ids[key]} | _landing_region(end, end.frame, moves)


def _flights(ends: Ends) -> list[list[str]]:
    """Landings on different levels that coincide, and all lead to each other."""
    places = {key: end.place for key, end in ends.items() if end.frame and end.frame.level.id}

    def is_paired(key: str, other: str) -> bool:
        is_back = other in places and places[other] == places[key] and key in ends[other].landing.leads_to
        return is_back and ends[other].floor != ends[key].floor

    paired = {key: {key, *(other for other in ends[key].landing.leads_to if is_paired(key, other))} for key in places}
    flights: dict[tuple[str, ...], None] = {}
    for key, some in paired.items():
        is_a_lift = (
            all(paired[other] == some for other in some) and len({ends[one].landing.secret for one in some}) == 1
        )
        groups = [some] if is_a_lift else [{key, other} for other in sorted(some)]
        flights |= {tuple(sorted(group)): None for group in groups if len(group) > 1}
    return list(map(list, flights))


def _level_change(ends: Sequence[_End]) -> Record:
    """It reaches from the lowest floor to the highest, where a token that stands on that is still inside it."""
    frames = sorted((end.frame for end in ends if end.frame), key=lambda frame: frame.level.floor)
    is_secret, name = (
        any(end.landing.secret for end in ends),
        next(filter(None, (end.landing.name for end in ends)), None),
    )
    first = ends[0]._replace(landing=ends[0].landing._replace(secret=is_secret, name=name, way_out=None))
    change = behaviour("Change Level", "changeLevel", {"movementActions": []})
    return _landing_region(first, frames[0], [change]) | {
        "levels": [frame.level.id for frame in frames],
        "elevation": {"bottom": frames[0].elevation(0), "top": frames[-1].elevation(0), "topInclusive": True},
    }


def _landing_region(end: _End, frame: Frame, behaviours: list[Record]) -> Record:
    """A token that is teleported keeps its elevation as far as the region lets it, so that is one cell high."""
    landing = end.landing
    title = landing.name or landing.kind.capitalize() + (f" to {landing.way_out}" if landing.way_out else "")
    entry = region(title + " (secret)" * landing.secret, _COLOURS[landing.kind], in_pixels(end.shape, frame), frame)
    if frame.level.id:
        entry["elevation"] = {"bottom": frame.elevation(0), "top": frame.elevation(1)}
    entry["behaviors"] = behaviours
    if landing.secret:  # it does nothing until the GM turns it on
        for part in [entry] if frame.version >= 14 else behaviours:
            part["hidden" if part is entry else "disabled"] = True
    told = {key: value for key in ("kind", "secret", "name", "way_out") if (value := getattr(landing, key))}
    return entry | {"flags": {"vttgrid": {"landing": told}}}
