"""The ways off a floor: which of a creature's positions lead to which, by stairs, by teleport or through open air."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from converter.engine.battle import Battle, Creature
from converter.engine.game_rules import GameRules
from converter.geometry import Bools, Floats, Ints, distinct
from converter.model.building import Stairs, rise_cells, stairs_of
from converter.model.cells import Cell, Point, midpoint
from converter.model.scene import Landing, Scene, Wall
from converter.model.words import plain
from converter.raster.ground import cells_in_air
from converter.raster.landings import cells_of_landing
from converter.raster.layout import Layout

_EQUALLY_NEAR = 1e-6


class Flight(NamedTuple):
    """One way off a floor. Each of `here` leads to the matching one of `there`."""

    here: Ints
    there: Ints
    floor: str
    cells: int  # that it is paid for, each as one plain step
    cell_price: float
    kind: str  # 'stairs', 'teleport', or 'flight' or 'jump' through open air
    is_secret: bool = False

    @property
    def price(self) -> float:
        return self.cells * self.cell_price

    def as_listed(self, floor: str, cells: Sequence[Cell], step: int) -> dict[str, Any]:
        """In a path that leaves this floor by it, to come to `cells[step]`."""
        ends = {"from": {"floor": floor, "cell": cells[step - 1]}, "to": {"floor": self.floor, "cell": cells[step]}}
        return {"kind": self.kind, "step": step, **ends, "cost": plain(self.price)}


class Latch(NamedTuple):
    """What bars a way: a locked or secret door, or else secret stairs."""

    floor: str
    at: Point
    door: Wall | None = None

    @classmethod
    def of(cls, floor: str, door: Wall) -> "Latch":
        return cls(floor, midpoint(door.a, door.b), door)


def by_kind(listed: Sequence[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    """A path's `stairs` and `jumps`, each absent when empty."""
    kinds = {key: [one for one in listed if (one["kind"] == "jump") == (key == "jumps")] for key in ("stairs", "jumps")}
    return {key: some for key, some in kinds.items() if some}


def merged_by_floor(parts: Sequence[tuple[str, Mapping[str, Any]]]) -> dict[str, list[Any]]:
    """The lists in the details of each part of a path, with each entry's floor."""
    lists: dict[str, list[Any]] = {}
    for floor, details in parts:
        for key, entries in details.items():
            if isinstance(entries, list):
                lists.setdefault(key, []).extend(
                    one | {"floor": floor} if isinstance(one, dict) else one for one in entries
                )
    return lists


def flights_from(game: GameRules, creature: Creature, with_secret: bool = False) -> list[Flight]:
    """Its ways off this floor, whether or not other creatures stand in them."""
    battle, settings = game.battle, creature.settings
    if not (battle.scene.landings or battle.scene.other_floors):
        return []
    if (key := (creature.form, settings.flies, settings.flying_up)) not in battle.known_flights:
        battle.known_flights[key] = [*_by_stairs(game, creature), *(_by_air(game, creature) if settings.flies else ())]
    return [one for one in battle.known_flights[key] if len(one.here) and (with_secret or not one.is_secret)]


def cells_paid(stairs: Stairs, floor: Scene, to_floor: Scene) -> int:
    """What stairs cost: their height in cells, and at least one."""
    return 1 if stairs.landing.kind == "teleport" else max(abs(rise_cells(floor, to_floor)), 1)


def _by_stairs(game: GameRules, creature: Creature) -> Iterator[Flight]:
    battle, floors = game.battle, game.floors
    for stairs in stairs_of(battle.scene):
        back = Stairs(stairs.to_floor, stairs.to_landing, stairs.floor, stairs.landing, both_ways=True)
        directions = (stairs, back) if stairs.both_ways else (stairs,)
        for way in (one for one in directions if one.floor == battle.scene.floor):
            other = floors[way.to_floor].battle
            here = battle.layout.kept(_footholds, way.landing, creature.form, creature.settings.flies)
            there = other.layout.kept(_footholds, way.to_landing, creature.form, creature.settings.flies)
            starts = _within_landing(battle.grid.centres(here, creature.form), way.landing)
            ends = _within_landing(battle.grid.centres(there, creature.form), way.to_landing)
            start, end = _nearest_pairs(starts, ends)
            cells = cells_paid(way, battle.scene, other.scene)
            yield Flight(
                here[start], there[end], way.to_floor, cells, battle.units_per_cell, way.landing.kind, way.is_secret
            )


def _footholds(layout: Layout, landing: Landing, form: int, flies: bool) -> Ints:
    """The positions that cover some of a landing, and have room."""
    grid, own = layout.grid, layout.for_mover(flies)
    positions = distinct(grid.covering(cells_of_landing(grid, landing), form)[1])
    return np.extract(own.kept(Layout.has_room, form).flat[positions], positions)


def _within_landing(points: Floats, landing: Landing) -> Floats:
    """Each point's offset from the landing's middle, as shares of its width and height."""
    return np.asarray((points - landing.middle) / np.maximum(np.ptp(landing.points, axis=0), 1))


def _nearest_pairs(starts: Floats, ends: Floats) -> tuple[Ints, Ints]:
    """Each start with the ends that are nearest to it, and each end with the starts."""
    if not (len(starts) and len(ends)):
        return np.zeros(0, dtype=np.int64), np.zeros(0, dtype=np.int64)
    start, end = np.hstack([_nearest(starts, ends), _nearest(ends, starts)[::-1]])
    return np.divmod(distinct(start * len(ends) + end), len(ends))


def _nearest(points: Floats, among: Floats) -> Ints:
    own, tree = np.asarray(shapely.points(points)), shapely.STRtree(np.asarray(shapely.points(among)))
    least = tree.query_nearest(own, return_distance=True, all_matches=False)[1]
    return np.asarray(tree.query(own, "dwithin", least + _EQUALLY_NEAR))


def _by_air(game: GameRules, creature: Creature) -> Iterator[Flight]:
    """Straight up or down to the next floor, where the upper of the two is open air."""
    battle, form = game.battle, creature.form
    height, others = battle.scene.floor_elevation, [one.battle for one in game.floors.values()]
    below = [one for one in others if one.scene.floor_elevation < height][-1:]
    above = [one for one in others if one.scene.floor_elevation > height][:1]
    for other, upper in (*((one, battle) for one in below), *((one, one) for one in above)):
        if (is_open := battle.grid.over_footprints(upper.layout.kept(open_air), np.logical_and, form)).any():
            places = np.flatnonzero(is_open & _has_room_to_fly(battle, form) & _has_room_to_fly(other, form))
            price = battle.units_per_cell * (creature.settings.flying_up if other is upper else 1)
            cells = max(abs(rise_cells(battle.scene, other.scene)), 1)
            yield Flight(places, places, other.scene.floor, cells, price, "flight")


def _has_room_to_fly(battle: Battle, form: int) -> Bools:
    return battle.layout.for_mover(flies=True).kept(Layout.has_room, form)


def open_air(layout: Layout) -> Bools:
    return cells_in_air(layout.grid, layout.ground.areas)
