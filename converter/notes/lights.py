"""The notes' lights: what the entries do, and the entries for what the GM does."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import shapely

from converter import limits
from converter.errors import InputError
from converter.files.syntax import KeyPath
from converter.model.cells import Point
from converter.model.lighting import TORCH_FT, Light, light_as_typed, typed_light
from converter.model.transform import normalised
from converter.notes.draft import Draft
from converter.notes.part import Entry, NotesPart, is_a_point, written_place
from converter.raster.placement import is_on_board
from converter.readers.common import lights_off_map

_SAME_PLACE_CELLS = 0.01  # a new export may round it otherwise


def note_lights(part: NotesPart, section: Mapping[str, Any]) -> None:
    if section.get("lights"):
        part.each(section, "lights", partial(_read_light, _LightFinder(part)))
        now, noted = part.lights.now, part.lights.noted
        numbers = [number for number in noted if number in now]
        exact = normalised(replace(part.without_the_map(), lights=tuple(now[number] for number in numbers))).lights
        now.update(zip(numbers, exact, strict=True))
        part.scene = replace(part.scene, lights=tuple(now.values()))
        limits.enforce(len(now), limits.LIGHTS, "lights")
        part.warnings += lights_off_map(exact, part.scene.extent)


def _read_light(finder: _LightFinder, part: NotesPart, entry: Mapping[str, Any], path: KeyPath) -> None:
    """`id` or `was` names a light, which `at` then moves. With only `lit` or `remove`, `at` itself names one."""
    lights, index, cell_ft = part.lights, int(path[-1]), part.scene.cell_ft
    moved = {"at": part.place(entry["at"], (*path, "at"))} if "at" in entry else {}
    new, is_named = typed_light(entry, cell_ft, **moved), "id" in entry or "was" in entry
    if is_named:
        numbers = finder.named(entry, path)
    elif entry.get("remove") or entry.keys() == {"at", "lit"}:
        numbers, moved = finder.found_at(entry["at"], is_a_point(entry["at"]), path), {}
    else:  # on a board or an export that was made with these notes, it is there already
        numbers = finder.twins_of(new)
    for number in numbers:
        lights.noted[number] = index, (before := lights.now[number])
        lights.now[number] = _changed(before, entry, cell_ft)._replace(at=moved.get("at", before.at))
        if entry.get("remove"):
            del lights.now[number]
    if not numbers and (is_named or entry.get("remove")):
        name = entry.get("id") or f"at {entry.get('was') or entry.get('at')}"
        part.pass_over(path, f"The notes' light {name} is not on the map, so that note changed nothing.")
    elif not numbers:
        number = len(lights.first)
        lights.now[number], lights.noted[number] = new, (index, None)
        lights.first.append(new)


def _changed(light: Light, entry: Mapping[str, Any], cell_ft: float) -> Light:
    """Only in what the entry says. One that is lit by hand shines at any hour."""
    typed = typed_light(entry, cell_ft)
    changes = {key: entry[key] for key in ("darkens", "angle", "facing") if key in entry}
    changes |= {"hidden": typed.hidden} if "lit" in entry else {}
    dim = typed.dim if "dim" in entry else light.radius
    bright = typed.bright if "bright" in entry else min(light.bright, dim)
    light = light._replace(bright=bright, dim=max(bright, dim), **changes)
    return light._replace(darkness_range=typed.darkness_range) if entry.get("lit") else light


def carried_light(own: Light | None, written: str | Mapping[str, Any], cell_ft: float) -> Light | None:
    """What a token's `light` gives it. An entry with no radius changes the light that it has."""
    if isinstance(written, str):
        return typed_light(written, cell_ft) if written == "torch" else None
    if own and written.keys().isdisjoint(TORCH_FT):
        return _changed(own, written, cell_ft)
    return typed_light(written, cell_ft)


class _LightFinder:
    """Finds the lights that were there before a part, by their ids or by where they were at first."""

    def __init__(self, part: NotesPart) -> None:
        self._part, self._first, self._now = part, list(part.lights.first), part.lights.now

    @cached_property
    def _places(self) -> shapely.STRtree:
        return shapely.STRtree(np.asarray(shapely.points(np.reshape([light.at for light in self._first], (-1, 2)))))

    @cached_property
    def _by_id(self) -> dict[str | None, int]:
        return {light.id: number for number, light in enumerate(self._first)}

    def named(self, entry: Mapping[str, Any], path: KeyPath) -> list[int]:
        if "id" in entry:
            return [number] if (number := self._by_id.get(entry["id"], -1)) in self._now else []
        return self.found_at(entry["was"], isinstance(entry["was"], list), path)

    def found_at(self, written: Any, is_point: bool, path: KeyPath) -> list[int]:
        """At a point, or anywhere in a cell."""
        part = self._part
        return self._touching(
            shapely.Point(part.position(written)) if is_point else shapely.Polygon(part.spot(written, path).outline)
        )

    def twins_of(self, light: Light) -> list[int]:
        def figures(one: Light) -> list[float]:
            return [*one.at, one.bright, one.dim, one.angle, one.darkens, self._part.scene.lighting.turns_on(one)]

        there = self._touching(shapely.Point(light.at))
        return [one for one in there if math.dist(figures(self._now[one]), figures(light)) < 2 * _SAME_PLACE_CELLS][:1]

    def _touching(self, shape: shapely.Geometry) -> list[int]:
        found = self._places.query(shape, "dwithin", _SAME_PLACE_CELLS * self._part.cell_width)
        return [number for number in sorted(found.tolist()) if number in self._now]


def set_ambient(draft: Draft, ambient: str) -> None:
    """For this floor alone, since day does not come to the cellar. 'source' is the map's own light."""
    section = draft.of_this_floor_alone
    section["ambient"] = ambient
    if ambient == "source" and not any("ambient" in one for one in draft.sections if one is not section):
        del section["ambient"]


def add_light(draft: Draft, at: Point, look: Entry) -> None:
    """`look` is the rest of its entry."""
    draft.own.setdefault("lights", []).append({"at": _written_place(draft, at)} | look)


def change_light(draft: Draft, light: list[Any], values: Entry) -> None:
    """The page names a light by its index and its place. `values` are as in an entry, with `at` on the board."""
    entry, before = _entry_for(draft, *light)
    entry |= values | ({"at": _written_place(draft, values["at"])} if "at" in values else {})
    if "lit" in values and values["lit"] == (before is None or draft.scene.lighting.turns_on(before)):
        del entry["lit"]
    if entry.keys() <= {"id", "was"}:
        draft.own["lights"].remove(entry)


def remove_light(draft: Draft, light: list[Any]) -> None:
    entry, before = _entry_for(draft, *light)
    draft.own["lights"] = [one for one in draft.own["lights"] if one is not entry]
    if before:
        draft.own["lights"].append({key: entry[key] for key in ("id", "was") if key in entry} | {"remove": True})


def _entry_for(draft: Draft, index: int, at: Point) -> tuple[Entry, Light | None]:
    """The last to reach that light, naming it for good. With the light as it was before, unless the entry adds it."""
    if index >= len(draft.scene.lights) or math.dist(draft.scene.lights[index].at, at) > _SAME_PLACE_CELLS:
        raise InputError("That light is no longer there.")
    lights, entries = draft.part.lights, draft.own.setdefault("lights", [])
    first = lights.first[number := list(lights.now)[index]]
    has_own_id = first.id and sum(light.id == first.id for light in lights.first) == 1
    identity: Entry = {"id": first.id} if has_own_id else {"was": draft.part.written(first.at)}
    if number in lights.noted:
        last, before = lights.noted[number]
        if before is None:  # with its radii, it cannot be taken to name another
            entries[last] |= light_as_typed(first, draft.part.scene.cell_ft)
        if before is None or identity.items() <= entries[last].items():
            return entries[last], before
    entries.append(identity)
    return entries[-1], lights.now[number]


def _written_place(draft: Draft, at: Point) -> str | list[float]:
    if not is_on_board(draft.scene, at):
        raise InputError("That place is off the map.")
    return written_place(draft.point(at), draft.part.counted_on, 1)
