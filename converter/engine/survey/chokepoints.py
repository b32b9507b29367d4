"""The cells, alone or two side by side, and the stairs, whose blocking parts two sets of cells or doubles the way."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from converter.engine.survey.network import SLACK, Network
from converter.geometry import Floats, Ints, distinct, norm
from converter.model.cells import Point

Gate = tuple[int, ...]  # one cell, two side by side, or one end of some stairs


class Chokepoint(NamedTuple):
    """Gates that adjoin, in the order of the way through them."""

    gates: list[Gate]
    crossing: "Crossing"

    @property
    def cells(self) -> list[int]:
        return list(dict.fromkeys(cell for gate in self.gates for cell in gate))

    @property
    def door(self) -> Point | None:
        """The middle of the first door that the way goes through here."""
        cells, doorways = self.cells, self.crossing.network.doorways
        doors = [(far, at) for cell in cells for far, at in doorways.get(cell, ())]
        on_the_way = {*cells, *self.crossing.way} if doors else ()
        return next((at for far, at in doors if far in on_the_way), None)

    @property
    def link(self) -> int | None:
        """By which the way takes stairs here."""
        (here, there), cells = self.crossing.network.links[:2], set(self.cells)
        return next((one for one in self.crossing.links_taken if cells & {here[one], there[one]}), None)

    @property
    def tightest(self) -> Gate:
        """Of its narrowest gates, the one at its first door, or else the middle one."""
        least, grid = min(map(len, self.gates)), self.crossing.network.grid
        narrowest = [gate for gate in self.gates if len(gate) == least]
        if door := self.door:
            middles = grid.centres(np.mod(narrowest, grid.count)).mean(axis=1)
            return narrowest[np.argmin(np.round(norm(middles - door), 6))]
        return narrowest[len(narrowest) // 2]


class Crossing:
    """The cheapest way from any of some cells to any of some others."""

    def __init__(self, network: Network, starts: Ints, goals: Ints, least_detour_cells: float) -> None:
        self.network, self.starts, self.goals = network, starts, goals
        self._least_detour = least_detour_cells * network.floors[0].battle.units_per_cell
        self._to_go = np.full(len(network.ahead), np.inf)  # from each cell to the nearest goal
        self._to_go[goals] = 0
        self.length = float(self._to_go[starts].min())
        for cells, _ in network.spread(self._to_go, goals, network.only(()), backwards=True):
            self.length = float(self._to_go[starts].min())
            if self._to_go[cells].min(initial=math.inf) >= self._too_long:
                break

    @property
    def has_way(self) -> bool:
        return math.isfinite(self.length)

    @property
    def _too_long(self) -> float:
        return max(2 * self.length, self.length + self._least_detour)

    def chokes(self) -> list[Chokepoint]:
        """From the starts onwards."""
        if not self.has_way:
            return []
        network, way = self.network, self.way[1:-1]
        singles = self._unavoidable([(cell,) for cell in way])
        taken = {*self.starts.tolist(), *self.goals.tolist(), *(cell for (cell,) in singles)}
        beside = network.ahead[way][:, np.isin(network.grid.directions, network.grid.straight)].tolist()
        pairs = (
            (min(cell, other), max(cell, other))
            for cell, others in zip(way, beside, strict=True)
            for other in others
            if taken.isdisjoint((cell, other)) and self._to_go[other] < self._too_long
        )
        wider = *self._unavoidable(list(dict.fromkeys(pairs))), *self._unavoidable(self._landings())
        gates = self._in_order(dict.fromkeys([*singles, *wider]))
        return [choke for choke in self._grouped(gates) if not self._only_hems_in(choke)]

    def length_without(self, gate: Gate) -> float:
        """Of the cheapest way once a gate is blocked; endless if there is none."""
        cost, best, to_go = np.full(len(self._to_go), np.inf), math.inf, self._from_gate(gate)
        cost[self.starts] = 0
        for cells, _ in self.network.spread(cost, self.starts, self.network.only(gate)):
            # From a cell nearer the goals than the gate is, the cheapest way on does not go back through it.
            past = cells[self._to_go[cells] < to_go]
            best = min(best, (cost[past] + self._to_go[past]).min(initial=math.inf))
            if cost[cells].min(initial=math.inf) + to_go >= best:
                break
        return best

    @cached_property
    def way(self) -> list[int]:
        """The cells of one cheapest way."""
        network, links, to_go = self.network, self.network.links, self._to_go
        way = [int(self.starts[np.argmin(to_go[self.starts])])]
        while to_go[here := way[-1]]:
            link = links.leaving([here])
            there, price = (
                np.append(network.ahead[here], links.there[link]),
                np.append(network.price[here], links.price[link]),
            )
            way.append(int(there[np.argmin(price + to_go[there])]))
        return way

    @cached_property
    def links_taken(self) -> list[int]:
        """Those of the way, in order."""
        links, steps = self.network.links, set(pairwise(self.way))
        taken = [one for one in links.leaving(self.way).tolist() if (links.here[one], links.there[one]) in steps]
        return sorted(taken, key=lambda one: -self._to_go[links.here[one]])

    def _landings(self) -> list[Gate]:
        """Both ends of the stairs that the way takes, but for one on which somebody stands."""
        links, stood_on = self.network.links, {*self.starts.tolist(), *self.goals.tolist()}
        ends = (
            tuple(distinct(cells[links.flight == links.flight[link]]).tolist())
            for link in self.links_taken
            for cells in (links.here, links.there)
        )
        return [gate for gate in dict.fromkeys(ends) if stood_on.isdisjoint(gate)]

    def _from_gate(self, gate: Gate) -> float:
        return float(min(map(self._to_go.item, gate))) - SLACK

    def _in_order(self, gates: Iterable[Gate]) -> list[Gate]:
        return sorted(gates, key=self._from_gate, reverse=True)

    def _unavoidable(self, gates: Sequence[Gate]) -> list[Gate]:
        """Those that every way passes, unless it is too long.

        One flood does for all: it starts with every gate shut, and they are opened in turn. A gate is avoidable if the
        flood is past it by then, or gets past when it alone is shut.
        """
        network, found = self.network, list[Gate]()
        holds = Counter(cell for gate in gates for cell in gate)
        shut = network.only(holds)
        # No cell is flooded at a cost from which the rest of the way would be too long.
        cost = self._too_long - self._to_go
        cost[self.starts] = 0
        opened, waiting, nearest = self.starts.tolist(), set[int](), self.length
        for gate in self._in_order(gates):
            to_go = self._from_gate(gate)
            if opened and nearest >= to_go:
                for cells, _ in network.spread(cost, np.array(opened, dtype=int), shut):
                    waiting.update(cells[shut[cells]].tolist())
                    if not (nearest := min(nearest, self._to_go[cells].min(initial=math.inf))):
                        return found
                opened = []
            if nearest >= to_go and not self._gets_past(gate, to_go, cost, waiting.difference(gate)):
                found.append(gate)
            holds.subtract(gate)
            freed = [cell for cell in gate if not holds[cell]]
            shut[freed] = False
            opened += waiting.intersection(freed)
            waiting.difference_update(freed)
        return found

    def _gets_past(self, gate: Gate, to_go: float, cost: Floats, starts: set[int]) -> bool:
        """Whether a flood goes on from some cells to beyond a gate. `cost` is left as it was."""
        if not starts:
            return False
        waves, is_past = [], False
        for wave in self.network.spread(cost, np.array(list(starts)), self.network.only(gate)):
            waves.append(wave)
            if is_past := bool((self._to_go[wave[0]] < to_go).any()):
                break
        for cells, before in reversed(waves):
            cost[cells] = before
        return is_past

    def _grouped(self, gates: Sequence[Gate]) -> list[Chokepoint]:
        chokes: list[Chokepoint] = []
        near: set[int] = set()
        for gate in gates:
            if near.isdisjoint(gate):
                chokes.append(Chokepoint([], self))
                near = set()
            chokes[-1].gates.append(gate)
            near |= self.network.beside(list(gate))
        return chokes

    def _only_hems_in(self, choke: Chokepoint) -> bool:
        """Whether it is no more than the cells round those who stand in a corner or a nook."""
        is_round_an_end = any(around.issuperset(choke.cells) for around in self._round_the_ends)
        return is_round_an_end and not choke.door and choke.link is None

    @cached_property
    def _round_the_ends(self) -> list[set[int]]:
        return [self.network.beside(self.starts), self.network.beside(self.goals)]
