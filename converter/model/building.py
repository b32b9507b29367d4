"""A building: a scene that carries its other floors, and the stairs that their landings make."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from converter import limits
from converter.errors import InputError, choices
from converter.model.cells import Cell, overlap
from converter.model.notices import Notice, notice_at
from converter.model.scene import Landing, Scene, Token
from converter.model.units import round_half_up
from converter.model.words import folded, listed, same_word

_FLOOR_AND_PLACE = re.compile(r"(.*)[/\\](.*)", re.DOTALL)  # a backslash too, as in a path on Windows
_FLOOR_AT_BOTH_ENDS = re.compile(r"^([^/\\]*[/\\])([^/\\]*?\d\s*(?::|\.\.|-|\u2013|to\s)\s*)\1", re.IGNORECASE)


class Stairs(NamedTuple):
    floor: str
    landing: Landing
    to_floor: str
    to_landing: Landing
    both_ways: bool

    @property
    def is_secret(self) -> bool:
        return self.landing.secret or (self.both_ways and self.to_landing.secret)


def floors_of(scene: Scene) -> list[Scene]:
    """From the lowest, whichever is on top, and each without the others."""
    if not scene.other_floors:
        return [scene]
    floors = replace(scene, other_floors=()), *scene.other_floors
    return sorted(floors, key=lambda floor: (floor.floor_elevation, floor.floor))


def floor_named(scene: Scene, text: str) -> str:
    """A floor's exact name, from however it was typed."""
    if text == scene.floor:
        return text
    names = [floor.floor for floor in floors_of(scene) if floor.floor]
    if name := same_word(text.strip(), names):
        return name
    raise InputError(f"has no floor '{text}'; " + (choices(text, names) if names else "it has only one"))


def floor_and_place(written: Any) -> tuple[str | None, Any]:
    """'Cellar/F7' or 'Cellar/F7:Cellar/G8' as the floor and the rest. Anything else names no floor, and is kept."""
    parts = isinstance(written, str) and _FLOOR_AND_PLACE.fullmatch(_FLOOR_AT_BOTH_ENDS.sub(r"\1\2", written))
    return (parts[1].strip(), parts[2].strip()) if parts else (None, written)


def split_floor(written: Any, scene: Scene) -> tuple[str | None, Any]:
    """The same, for a floor that must be in this building, with its name as the floor has it."""
    floor, place = floor_and_place(written)
    return None if floor is None else floor_named(scene, floor), place


def place_on(floor: str | None, name: str) -> str:
    """'Cellar/F7', from its parts."""
    return f"{floor}/{name}" if floor else name


def opened_on(scene: Scene, name: str) -> Scene:
    """The same building with this floor on top."""
    if (name := floor_named(scene, name)) == scene.floor:
        return scene
    floors = {floor.floor: floor for floor in floors_of(scene)}
    return replace(floors.pop(name), other_floors=tuple(floors.values()))


def on_floor(scene: Scene, name: str, change: Callable[[Scene], Scene]) -> Scene:
    """After a change that is made with another floor on top."""
    return opened_on(change(opened_on(scene, name)), scene.floor)


def each_floor(scene: Scene, change: Callable[[Scene], Scene]) -> Scene:
    """After a change that sees one floor at a time."""
    if not scene.other_floors:
        return change(scene)
    return joined(change(replace(scene, other_floors=())), map(change, scene.other_floors))


def joined(opening: Scene, others: Iterable[Scene]) -> Scene:
    """Floors that have one grid, as a building. It has the opening floor's name."""
    scene = replace(opening, other_floors=tuple(replace(one, name=opening.name) for one in others))
    floors = floors_of(scene)
    enforce_floors(len(floors), scene.columns * scene.rows)
    limits.enforce(sum(len(one.tokens) for one in floors), limits.TOKENS, "tokens")
    limits.enforce(sum(len(one.walls) for one in floors), limits.WALLS, "walls")
    enforce_stairs(scene)
    for what, names in (
        ("floors have the name", [folded(one.floor) for one in floors]),
        ("tokens have the id", [token.id for one in floors for token in one.tokens]),
        ("landings have the id", [landing.id for one in floors for landing in one.landings]),
    ):
        if twice := [name for name, after in pairwise(sorted(names)) if name == after]:
            raise InputError(f"two {what} '{twice[0]}'; give each its own")
    for floor in scene.other_floors:
        if (floor.extent, floor.hexes, floor.cell) != (scene.extent, scene.hexes, scene.cell):
            raise InputError(f"the floors '{scene.floor}' and '{floor.floor}' have different grids; give them the same")
    return replace(scene, other_floors=tuple(one for one in floors if one.floor != scene.floor))


def enforce_floors(count: int, cells_on_each: float = 0) -> None:
    advice = "read one at a time, by its name"
    limits.enforce(count, limits.FLOORS, "floors", advice)
    if count > 1:
        limits.enforce(count * cells_on_each, limits.CELLS, "cells on all its floors", advice)


def enforce_stairs(scene: Scene, factor: float = 1) -> None:
    landings = {landing.id: landing for floor in (scene, *scene.other_floors) for landing in floor.landings}
    ends = [end for landing in landings.values() for end in landing.leads_to]
    limits.enforce(len(landings), limits.LANDINGS, "landings of stairs")
    limits.enforce(len(ends), limits.STAIRS, "ways by stairs")
    boxes = {name: overlap(landing.box, scene.extent) for name, landing in landings.items()}
    cells = {name: max(box.width, 0) * max(box.height, 0) * factor**2 for name, box in boxes.items()}
    at_starts = sum(cells[name] * (len(one.leads_to) or 1) for name, one in landings.items())
    at_ends = sum(cells.get(end, 0) for end in ends)
    limits.enforce(at_starts + at_ends, limits.STAIRS_CELLS, "cells at the ends of its stairs")


def alone(scene: Scene) -> Scene:
    """Only the floor that is on top. Stairs to the others are ways out."""
    floor_of = {landing.id: floor.floor for floor in scene.other_floors for landing in floor.landings}

    def cut_off(landing: Landing) -> Landing:
        floors = dict.fromkeys(floor_of[one] for one in landing.leads_to if one in floor_of)
        kept = tuple(one for one in landing.leads_to if one not in floor_of)
        return landing._replace(leads_to=kept, way_out=listed(list(floors)) or landing.way_out)

    return replace(scene, other_floors=(), floor_elevation=0, landings=tuple(map(cut_off, scene.landings)))


def landings_of(scene: Scene) -> dict[str, tuple[str, Landing]]:
    """By id, from the lowest floor, each with its floor's name."""
    return {landing.id: (floor.floor, landing) for floor in floors_of(scene) for landing in floor.landings}


def stairs_of(scene: Scene) -> list[Stairs]:
    """One that goes both ways is given once, from its lower end."""
    ends = landings_of(scene)
    found: dict[tuple[str, str], Stairs] = {}
    for start, (_, landing) in ends.items():
        for end in landing.leads_to:
            if end in ends and end != start and (end, start) not in found:
                found[start, end] = Stairs(*ends[start], *ends[end], start in ends[end][1].leads_to)
    return list(found.values())


def rise_cells(floor: Scene, to_floor: Scene) -> int:
    """From one floor up to another, in whole cells. It is rounded alike whichever way it goes."""
    rise = to_floor.floor_elevation - floor.floor_elevation
    return round_half_up(abs(rise)) * (1 if rise > 0 else -1)


def floor_of(scene: Scene, token_id: str) -> str | None:
    floors = (floor.floor for floor in (scene, *scene.other_floors) for token in floor.tokens if token.id == token_id)
    return next(floors, None)


def source_id_of(token: Token, scene: Scene) -> str:
    """The id that the GM knows it by, where the players' copy has numbered it anew."""
    known = (floor.origin.source_ids.get(token.id) for floor in (scene, *scene.other_floors))
    return next(filter(None, known), token.id)


def all_tokens(scene: Scene) -> list[Token]:
    return [token for floor in floors_of(scene) for token in floor.tokens]


def stretches(path: Mapping[str, Any], start_floor: str) -> list[tuple[str, list[Cell]]]:
    """A path's cells between its stairs, each run with its floor."""
    stairs = path.get("stairs", ())
    floors = [start_floor, *(one["to"]["floor"] for one in stairs)]
    steps = [0, *(one["step"] for one in stairs), None]
    return [(floor, list(path["cells"][a:b])) for floor, (a, b) in zip(floors, pairwise(steps), strict=True)]


def building_warnings(scene: Scene) -> Iterator[Notice]:
    """Those of the floor that is on top."""
    floors = floors_of(scene)
    ids = {landing.id for floor in floors for landing in floor.landings}
    entered = {end for floor in floors for landing in floor.landings for end in landing.leads_to}

    def is_of_use(landing: Landing) -> bool:
        leads_on = bool(ids.intersection(landing.leads_to) - {landing.id})
        is_only_an_arrival = not landing.leads_to and landing.id in entered
        return bool(landing.way_out) or leads_on or is_only_an_arrival

    nowhere = [landing.middle for landing in scene.landings if not is_of_use(landing)]
    yield from notice_at("stairs-lead-nowhere", "Stairs lead nowhere, so they are marked but not taken.", nowhere)
    for _, alike in groupby(floors, lambda floor: floor.floor_elevation):
        if len(names := [one.floor for one in alike]) > 1 and scene.floor in names:
            cause = f"The floors {listed([f'{name!r}' for name in names])} are at one height"
            yield Notice(
                "floors-at-one-height", f"{cause}, so only stairs join them, and nothing is seen between them."
            )
