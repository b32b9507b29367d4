"""Landings as regions: a change of level where they coincide and lead both ways, and otherwise a teleport."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

from shapely.geometry.base import BaseGeometry

from converter.files.fields import Fields
from converter.geometry.polygons import shape_of
from converter.model.scene import Landing
from converter.writers.foundry import teleports
from converter.writers.foundry.frame import Frame, rounded
from converter.writers.foundry.records import Record, id_from
from converter.writers.foundry.regions import behaviour, in_pixels, region

_COLOURS = {"stairs": "#28cc49", "teleport": "#9b59d0"}


class End(NamedTuple):
    """A landing on its floor."""

    floor: str
    landing: Landing
    frame: Frame | None = None  # None for a floor that has a file of its own
    entry: Fields = Fields(None)  # that it was read from

    @property
    def shape(self) -> BaseGeometry:
        return shape_of(self.landing)

    @property
    def place(self) -> Hashable:
        return rounded(*self.shape.bounds, self.shape.area / 100) if self.shape.area else None

    @property
    def look(self) -> Hashable:
        """What it is known by, whatever its id."""
        landing = self.landing
        return self.floor, self.place, landing.kind, landing.secret, landing.name


Ends = Mapping[str, End]  # by their landings' ids


def regions_for(ends: Ends, scene_name: str, record: Record) -> Iterator[Record]:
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


def _flights(ends: Ends) -> list[tuple[str, ...]]:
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


def _level_change(ends: Sequence[End]) -> Record:
    """It reaches from the lowest floor to the highest, where a token that stands on that is still inside it."""
    frames = sorted((end.frame for end in ends if end.frame), key=lambda frame: frame.level.floor)
    name = next(filter(None, (end.landing.name for end in ends)), None)
    landing = ends[0].landing._replace(secret=any(end.landing.secret for end in ends), name=name, way_out=None)
    change = behaviour("Change Level", "changeLevel", {"movementActions": []})
    return _landing_region(ends[0]._replace(landing=landing), frames[0], [change]) | {
        "levels": [frame.level.id for frame in frames],
        "elevation": {"bottom": frames[0].elevation(0), "top": frames[-1].elevation(0), "topInclusive": True},
    }


def _landing_region(end: End, frame: Frame, behaviours: list[Record]) -> Record:
    """A token that is teleported keeps its elevation as far as the region lets it, so that is one cell high."""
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
