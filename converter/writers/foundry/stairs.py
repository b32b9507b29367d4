"""Making a record's stairs those of the scene. The source's own stay, but for any that the GM has changed.

Ours are regions: a change of level where the landings coincide and lead both ways, and otherwise a teleport.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

from shapely.geometry.base import BaseGeometry

from converter.files.fields import Fields
from converter.geometry.polygons import shape_of
from converter.model.building import floors_of
from converter.model.scene import Landing
from converter.readers.foundry.canvas import Canvas, Level, canvas_of, levels_in
from converter.readers.foundry.stairs import LEVELS_SCRIPT, stored_landings
from converter.writers.foundry import teleports
from converter.writers.foundry.frame import FloorToWrite, Frame, rounded
from converter.writers.foundry.records import Record, entries_at, id_from, is_ours, objects_in, remove, take, value_at
from converter.writers.foundry.regions import behaviour, in_pixels, region

_MODULES_SETTINGS = ("levels.drawingMode", "multilevel-tokens.in", "multilevel-tokens.out")
_COLOURS = {"stairs": "#28cc49", "teleport": "#9b59d0"}


class _End(NamedTuple):
    """A landing on its floor."""

    floor: str
    landing: Landing
    frame: Frame | None = None  # None for a floor that has a file of its own
    entry: Fields = Fields(None)  # the one in the record that it was read from

    @property
    def shape(self) -> BaseGeometry:
        return shape_of(self.landing)

    @property
    def place(self) -> Hashable:
        return rounded(*self.shape.bounds, self.shape.area / 100) if self.shape.area else None

    @property
    def likeness(self) -> Hashable:
        """What it is known by, whatever its id."""
        landing = self.landing
        return self.floor, self.place, landing.kind, landing.secret, landing.name


_Ends = Mapping[str, _End]  # by their landings' ids


def update_stairs(record: Record, floors: Sequence[FloorToWrite]) -> None:
    """Stairs that are joined, or that one entry makes, are kept or written afresh together."""
    scene, frame = floors[0].scene, floors[0].frame
    frames = {one.scene.floor: one.frame for one in floors}
    names = {one.frame.level.name: one.scene.floor for one in floors}
    stored = {
        landing.id: _End(names.get(level.name, level.name), landing, frame._replace(level=level), entry)
        for level, landing, entry in _stored(record, frame.canvas)
    }
    ends = (_End(floor.floor, one, frames.get(floor.floor)) for floor in floors_of(scene) for one in floor.landings)
    unread = {key for key, end in stored.items() if end.floor not in frames}
    wanted = _with_unread_floors({end.landing.id: end for end in ends}, stored, unread)
    changed = _changed(wanted, stored)
    stale = [end for end in stored.values() if end.likeness in changed]
    # Only the source's own entry can go on leading to another scene.
    ways_out = {end.likeness for end in wanted.values() if end.landing.way_out}
    leading_out = [end for end in stale if end.likeness in ways_out and not is_ours(end.entry.value, "landing")]
    _remove(record, [end.entry for end in stale], {id(end.entry.value) for end in leading_out})
    fresh = {key: end for key, end in wanted.items() if end.likeness in changed and end.shape.area}
    record["regions"] += _regions_for(_less_ways_out(fresh, {end.likeness for end in leading_out}), scene.name, record)
    for end in stored.values() if frame.version >= 14 else ():
        if region_ids := {stored[goal].entry.within("_id").text() for goal in end.landing.leads_to}:
            teleports.make_relative(end.entry.value, region_ids)


def _less_ways_out(ends: _Ends, held: set[Hashable]) -> _Ends:
    """Without the ways out that the record still has, and the landings that were nothing else."""
    linked = {one for key, end in ends.items() for goal in end.landing.leads_to for one in (key, goal)}
    return {
        key: end._replace(landing=end.landing._replace(way_out=None)) if end.likeness in held else end
        for key, end in ends.items()
        if key in linked or end.likeness not in held
    }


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


def _with_unread_floors(wanted: _Ends, stored: _Ends, unread: set[str]) -> dict[str, _End]:
    """A floor that was read alone has its stairs as ways out. Join them again to the floors that the record keeps."""
    ends = dict(wanted)
    for key, end in wanted.items():
        old = stored[key].landing if key in stored and end.landing.way_out else end.landing
        if onward := tuple(one for one in old.leads_to if one in unread):
            landing = end.landing._replace(leads_to=end.landing.leads_to + onward, way_out=old.way_out)
            ends[key] = end._replace(landing=landing)
    return ends | {key: end for key, end in stored.items() if key in unread}


def _changed(wanted: _Ends, stored: _Ends) -> set[Hashable]:
    """The likenesses of the landings that differ, and of all that are tied to those."""

    def ways(ends: _Ends) -> set[tuple[Hashable, Hashable]]:
        likenesses = {key: end.likeness for key, end in ends.items()}
        goals = ((key, goal) for key, end in ends.items() for goal in (key, *end.landing.leads_to))
        return {(likenesses[key], likenesses[goal]) for key, goal in goals if goal in ends}

    new, old = ways(wanted), ways(stored)
    ties: dict[Hashable, set[Hashable]] = defaultdict(set)
    for one, other in (*new, *old, *((end.likeness, id(end.entry.value)) for end in stored.values())):
        ties[one].add(other)
        ties[other].add(one)
    changed, found = set[Hashable](), {likeness for way in new ^ old for likeness in way}
    while found:
        changed |= found
        found = {other for likeness in found for other in ties[likeness]} - changed
    return changed


def _remove(record: Record, entries: Iterable[Fields], keeps_ways_out: set[int]) -> None:
    """A source's region, drawing or tile only stops being stairs: it may do more, or be another scene's target."""
    gone, own_regions = [], {str(one.get("_id")) for one in record["regions"]}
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
                actions = objects_in(module.get("actions"))
                module["actions"] = [one for one in actions if one.get("action") != "teleport"]
        else:
            gone.append(stored)
    for path in ("regions", "tokens", "flags.stairways", "flags.stairways.data"):
        if isinstance(listed := value_at(record, path), list):
            remove(listed, gone)


def _changes_level(stored: Record) -> bool:
    return stored.get("type") == "changeLevel" or bool(LEVELS_SCRIPT.search(str(value_at(stored, "system.source"))))


def _regions_for(ends: _Ends, scene_name: str, record: Record) -> Iterator[Record]:
    """One for each flight that changes level in place, and one for each other landing."""
    flights = _flights(ends)
    yield from (_level_change([ends[key] for key in flight]) for flight in flights)
    served = {(key, key) for key in ends} | {pair for flight in flights for pair in permutations(flight, 2)}
    goals = {
        key: [goal for goal in end.landing.leads_to if goal in ends and (key, goal) not in served]
        for key, end in ends.items()
    }
    done = {key for flight in flights for key in flight} - {goal for some in goals.values() for goal in some}
    # Each floor's file of a building gives a landing the same id, so that a module can link them.
    ids = {key: id_from([scene_name, end.floor, key, end.landing.points]) for key, end in ends.items()}
    for key, end in ends.items():
        if end.frame and (goals[key] or key not in done or end.landing.way_out):
            settings = teleports.settings_for([ids[goal] for goal in goals[key]], record, end.frame.version)
            behaviours = [behaviour("Teleport", "teleportToken", one) for one in settings]
            yield {"_id": ids[key]} | _landing_region(end, end.frame, behaviours)


def _flights(ends: _Ends) -> list[tuple[str, ...]]:
    """Landings on different levels that coincide, and all lead to each other."""
    places = {key: end.place for key, end in ends.items() if end.frame and end.frame.level.id}

    def is_paired(key: str, other: str) -> bool:
        is_back = other in places and places[other] == places[key] and key in ends[other].landing.leads_to
        return is_back and ends[other].floor != ends[key].floor

    paired = {key: {key, *(other for other in ends[key].landing.leads_to if is_paired(key, other))} for key in places}
    flights = set[tuple[str, ...]]()
    for key, some in paired.items():
        is_a_lift = all(paired[one] == some and ends[one].landing.secret == ends[key].landing.secret for one in some)
        groups = [some] if is_a_lift else [{key, other} for other in some]
        flights |= {tuple(sorted(group)) for group in groups if len(group) > 1}
    return sorted(flights)


def _level_change(ends: Sequence[_End]) -> Record:
    """The region reaches from the lowest floor to the highest, and includes its top, where a token stands."""
    frames = sorted((end.frame for end in ends if end.frame), key=lambda frame: frame.level.floor)
    name = next(filter(None, (end.landing.name for end in ends)), None)
    landing = ends[0].landing._replace(secret=any(end.landing.secret for end in ends), name=name, way_out=None)
    change = behaviour("Change Level", "changeLevel", {"movementActions": []})
    return _landing_region(ends[0]._replace(landing=landing), frames[0], [change]) | {
        "levels": [frame.level.id for frame in frames],
        "elevation": {"bottom": frames[0].elevation(0), "top": frames[-1].elevation(0), "topInclusive": True},
    }


def _landing_region(end: _End, frame: Frame, behaviours: list[Record]) -> Record:
    """A token that is teleported keeps its elevation as far as the region lets it, so the region is one cell high."""
    landing = end.landing
    title = landing.name or landing.kind.capitalize() + (f" to {landing.way_out}" if landing.way_out else "")
    entry = region(title + " (secret)" * landing.secret, _COLOURS[landing.kind], in_pixels(end.shape, frame), frame)
    if frame.level.id:
        entry["elevation"] = {"bottom": frame.elevation(0), "top": frame.elevation(1)}
    if landing.secret and frame.version >= 14:  # it does nothing until the GM turns it on
        entry["hidden"] = True
    elif landing.secret:
        behaviours = [one | {"disabled": True} for one in behaviours]
    told = {key: value for key in ("kind", "secret", "name", "way_out") if (value := getattr(landing, key))}
    return entry | {"behaviors": behaviours, "flags": {"vttgrid": {"landing": told}}}
