"""What a survey found, as a GM would say it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from converter.engine.battle import Creature
from converter.engine.naming import nearest_cell
from converter.engine.survey.ambush import Ambushes
from converter.engine.survey.chokepoints import Chokepoint
from converter.engine.survey.network import Network
from converter.geometry import Bytes, components
from converter.model.building import place_on
from converter.model.cell_names import cell_name
from converter.model.cells import Cell, Point, midpoint
from converter.model.scene import Scene, Side
from converter.model.survey import MOST_EXPOSURE, Narrow, Survey
from converter.model.words import count_of, listed, measure_of

_LONGEST_GAP_CELLS = 2  # a longer one is a passage


class Findings(NamedTuple):
    network: Network  # of the whole building, whose cells these are
    side: Side
    own: Sequence[Creature]
    foes: Sequence[Creature]
    exposure: Bytes  # by floor
    ambushes: Ambushes
    chokes: Sequence[Chokepoint]
    are_elsewhere: bool  # they are the map's own, since none lies between the two sides
    has_way: bool

    def surveys(self, most: int, most_chokes: int) -> list[Survey]:
        """One for each floor. The words name no more than so many places of each kind."""
        foremost = sorted(self.chokes, key=lambda choke: choke.link is None and not choke.door)[:most_chokes]
        named = [choke for choke in self.chokes if choke in foremost]
        places = list(map(_place_words, named))
        hides = list(self._hiding_places())
        lines = [self._verdict(hides, places)]
        if self.own:
            lines.append(self._exposure_words())
        lines += [f"Ambush from {words}." for _, words in hides[:most]]
        if more := len(hides[most:]):
            lines.append(f"There {'is' if more == 1 else 'are'} {count_of(more, 'more hiding place')}.")
        for number, (place, choke) in enumerate(zip(places, named, strict=True), 1):
            kind = "Narrow place" if self.are_elsewhere else "Chokepoint"
            lines.append(f"{kind} {number}: {place}. {_effect_words(choke)}")
        if more := len(self.chokes) - len(named):
            lines.append(f"The way narrows in {count_of(more, 'more place')}.")
        lines += self._what_is_missing()
        return [self._of_floor(number, named, tuple(lines)) for number in range(len(self.network.floors))]

    def _of_floor(self, number: int, named: Sequence[Chokepoint], lines: tuple[str, ...]) -> Survey:
        floor = self.network.floors[number].battle.scene.floor
        parting = [] if self.are_elsewhere else self.chokes
        cells = {cell for one in parting for cell in _cells_on(floor, one.crossing.network, one.cells)}
        narrows = (
            Narrow(own, _mark_of(choke, floor), _place_words(choke), count, bool(parting))
            for count, choke in enumerate(named, 1)
            if (own := _cells_on(floor, choke.crossing.network, choke.cells))
        )
        ambush = _cells_on(floor, self.network, self.ambushes.cells.tolist())
        chokepoints = tuple(sorted(cells, key=self.network.grid.index_of))
        return Survey(self.side, self.exposure[number], ambush, chokepoints, tuple(narrows), lines, floor)

    def _verdict(self, hides: Sequence[tuple[int, str]], named: Sequence[str]) -> str:
        places = listed(named if len(named) <= 3 else [*named[:2], f"{len(self.chokes) - 2:,} more places"])
        if not self.foes:
            way = f"the map narrows most at {places}" if named else "the map has no chokepoint"
        elif not self.has_way:
            way = "it has no way to its foes"
        elif self.are_elsewhere:
            way = "no single chokepoint parts it from its foes" + f", though the map narrows at {places}" * bool(named)
        else:
            way = f"the way to its foes narrows at {places}"
        if not self.own:
            return f"With no {self.side} token there is nobody to ambush, {'but' if named else 'and'} {way}."
        if not hides:
            return f"The {self.side} side cannot be ambushed in one move, and {way}."
        spots = [_name(self.network, cell) for cell, _ in hides[:3]]
        best = " or ".join(filter(None, [", ".join(spots[:-1]), spots[-1]]))
        return f"The {self.side} side can be ambushed from {best}, and {way}."

    def _exposure_words(self) -> str:
        passable = np.array([floor.battle.layout.passable for floor in self.network.floors])
        shown = self.exposure[passable & self.network.grid.on_map]
        seen = count_of(int(np.count_nonzero(shown)), "cell")
        if len(self.own) == 1:
            return f"{self.own[0].name} sees {seen}."
        if (most := int(shown.max(initial=0))) < 2:
            return f"Its {len(self.own):,} tokens see {seen}."
        everyone = "both" if most == 2 else "all"
        watchers = everyone if most == len(self.own) else f"{most} or more" if most == MOST_EXPOSURE else most
        return f"Its {len(self.own):,} tokens see {seen}; {watchers} of them see {np.count_nonzero(shown == most):,}."

    def _hiding_places(self) -> Iterator[tuple[int, str]]:
        """For each patch of ambush cells, the largest first, its cell that is nearest to a victim and words for it."""
        (cells, costs, victims), network = self.ambushes, self.network
        which, direction = np.nonzero(network.only(cells)[network.ahead[cells]] & np.isfinite(network.price[cells]))
        patch = components(len(cells), which, np.searchsorted(cells, network.ahead[cells[which], direction]))
        sizes = np.bincount(patch, minlength=1)
        ranked = np.lexsort((costs, patch, -sizes[patch]))
        for index in ranked[np.diff(patch[ranked], prepend=-1) != 0]:
            others = int(sizes[patch[index]]) - 1
            nearby = f", or {count_of(others, 'more cell')} round it" * bool(others)
            victim, cell = network.floors[0].battle.creatures[victims[index]], int(cells[index])
            whom = f"{victim.name} ({_on_floor(victim.floor, victim.cell, network.battle_at(cell).scene)})"
            yield cell, f"{_name(network, cell)}{nearby}: unseen, and one move from {whom}"

    def _what_is_missing(self) -> Iterator[str]:
        if not self.has_way:
            yield "A locked or secret door is not counted as a way."
        elif not self.chokes:
            yield "A chokepoint is one or two cells wide, and blocking it shuts the way or doubles it."
        elif not self.foes:
            yield "These are the map's busiest narrow places. With both sides on it, they are those between the two."


def _place_words(choke: Chokepoint) -> str:
    network, first, last = choke.crossing.network, choke.gates[0][0], choke.gates[-1][-1]
    if (link := choke.link) is not None:
        start, end = (_name(network, cells[link]) for cells in (network.links.here, network.links.there))
        return f"the {network.links.kinds[network.links.flight[link]]} from {start} to {end}"
    grid, scene = network.grid, network.battle_at(first).scene
    if grid.distance(grid.footprints(first % grid.count), grid.footprints(last % grid.count)) > _LONGEST_GAP_CELLS:
        return f"the passage from {_name(network, first)} to {_name(network, last)}"
    cell = nearest_cell(_mark_of(choke, scene.floor), scene)
    return f"the {'door' if choke.door else 'gap'} at {_on_floor(scene.floor, cell, scene)}"


def _mark_of(choke: Chokepoint, floor: str) -> Point:
    """On its stairs, or at its door, or where it is tightest."""
    network, link = choke.crossing.network, choke.link
    if link is None and choke.door:
        return choke.door
    gate = choke.tightest if link is None else (network.links.here[link], network.links.there[link])
    cells = _cells_on(floor, network, gate) or _cells_on(floor, network, choke.cells)
    raster = next(one.battle.layout.raster for one in network.floors if one.battle.scene.floor == floor)
    return midpoint(raster.point_of(cells[0]), raster.point_of(cells[-1 if link is None else 0]))


def _effect_words(choke: Chokepoint) -> str:
    gate, crossing, network = choke.tightest, choke.crossing, choke.crossing.network
    blocked = f"With {'one end' if gate[2:] else listed([_name(network, cell) for cell in gate])} blocked"
    if math.isinf(detour := crossing.length_without(gate) - crossing.length):
        return f"{blocked}, there is no way round."
    battle = network.battle_at(gate[0])
    further = round(detour / battle.units_per_cell) * battle.units_per_cell
    return f"{blocked}, the way round is about {measure_of(further, battle.rules.settings.movement_unit)} longer."


def _cells_on(floor: str, network: Network, cells: Iterable[int]) -> tuple[Cell, ...]:
    """Those of some that are on this floor."""
    grid = network.grid
    return tuple(grid.cell_of(cell % grid.count) for cell in cells if network.battle_at(cell).scene.floor == floor)


def _name(network: Network, cell: int) -> str:
    scene = network.battle_at(cell).scene
    return _on_floor(scene.floor, network.grid.cell_of(cell % network.grid.count), scene)


def _on_floor(floor: str, cell: Cell, scene: Scene) -> str:
    return place_on(floor if scene.other_floors else None, cell_name(cell))
