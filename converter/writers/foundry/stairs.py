"""Making a record's stairs those of the scene. The source's own stay, but for any that the GM has changed."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

from converter.files.fields import Fields
from converter.model.building import floors_of
from converter.model.scene import Landing
from converter.readers.foundry.canvas import Canvas, Level, canvas_of, levels_in
from converter.readers.foundry.stairs import LEVELS_SCRIPT, stored_landings
from converter.writers.foundry import teleports
from converter.writers.foundry.frame import Floor
from converter.writers.foundry.landings import End, Ends, regions_for
from converter.writers.foundry.records import Record, entries_at, is_ours, objects_in, take, value_at

_MODULES_SETTINGS = ("levels.drawingMode", "multilevel-tokens.in", "multilevel-tokens.out")


def update_stairs(record: Record, floors: Sequence[Floor]) -> None:
    """Stairs that are joined, or that one entry makes, are kept or written afresh together."""
    scene, frame = floors[0].scene, floors[0].frame
    frames = {one.scene.floor: one.frame for one in floors}
    names = {one.frame.level.name: one.scene.floor for one in floors}
    stored = {
        landing.id: End(names.get(level.name, level.name), landing, frame._replace(level=level), entry)
        for level, landing, entry in _stored(record, frame.canvas)
    }
    ends = (End(floor.floor, one, frames.get(floor.floor)) for floor in floors_of(scene) for one in floor.landings)
    unread = {key for key, end in stored.items() if end.floor not in frames}
    wanted = _with_unread_floors({end.landing.id: end for end in ends}, stored, unread)
    changed = _changed(wanted, stored)
    stale = [end for end in stored.values() if end.look in changed]
    # Only the source's own entry can go on leading to another scene.
    ways_out = {end.look for end in wanted.values() if end.landing.way_out}
    leading_out = [end for end in stale if end.look in ways_out and not is_ours(end.entry.value, "landing")]
    _remove(record, [end.entry for end in stale], {id(end.entry.value) for end in leading_out})
    fresh = {key: end for key, end in wanted.items() if end.look in changed and end.shape.area}
    record["regions"] += regions_for(_less_ways_out(fresh, {end.look for end in leading_out}), scene.name, record)
    for end in stored.values() if frame.version >= 14 else ():
        if region_ids := {stored[goal].entry.within("_id").text() for goal in end.landing.leads_to}:
            teleports.make_relative(end.entry.value, region_ids)


def _less_ways_out(ends: Ends, held: set[Hashable]) -> Ends:
    """Without the ways out that the record still has, and the landings that were nothing else."""
    linked = {one for key, end in ends.items() for goal in end.landing.leads_to for one in (key, goal)}
    return {
        key: end._replace(landing=end.landing._replace(way_out=None)) if end.look in held else end
        for key, end in ends.items()
        if key in linked or end.look not in held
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


def _with_unread_floors(wanted: Ends, stored: Ends, unread: set[str]) -> dict[str, End]:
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
                actions = objects_in(module.get("actions"))
                module["actions"] = [one for one in actions if one.get("action") != "teleport"]
        else:
            gone.add(id(stored))
    for path in ("regions", "tokens", "flags.stairways", "flags.stairways.data"):
        if isinstance(listed := value_at(record, path), list):
            listed[:] = [one for one in listed if id(one) not in gone]


def _changes_level(stored: Record) -> bool:
    return stored.get("type") == "changeLevel" or bool(LEVELS_SCRIPT.search(str(value_at(stored, "system.source"))))
