"""What a chain of steps costs, and how that falls into turns."""

import math
from typing import NamedTuple

import numpy as np

from converter import limits
from converter.geometry import Bools, Floats, Ints
from converter.model.cells import Cell
from converter.model.rules import DoorCost
from converter.model.scene import Wall

SLACK = 1e-6
SEARCH_SLACK = 1e-3  # more than all the tie-breaks of one way
_SOONER_AT_THE_DOOR = 1e-4


class Turn(NamedTuple):
    """What a creature has to spend, in the unit of movement."""

    move: float
    length: float
    door: DoorCost

    def after_steps(self, spent: Floats, free_used: Ints, price: Floats, opens: Bools) -> tuple[Floats, Ints]:
        """What is spent after each step, with all that doors waste, and the free openings used in that turn."""
        move, length, door = max(self.move, SLACK), max(self.length, SLACK), self.door
        turn = np.maximum(np.ceil((spent - SEARCH_SLACK) / length), 1)
        is_free = opens & (free_used < door.free_each_turn)
        is_late = opens & ~is_free & bool(door.moves or door.free_each_turn)
        goes_on_at = (np.ceil((spent - SEARCH_SLACK) / move) + door.moves) * move if door.moves else turn * length
        # Of two ways that go on at the same time, the one that walked less wins.
        tie_break = _SOONER_AT_THE_DOOR * (spent - (turn - 1) * length) / move
        spent = np.where(is_late, goes_on_at + tie_break, spent) + price
        is_new_turn = spent - SEARCH_SLACK > turn * length
        return spent, np.where(is_new_turn, is_late & (not door.moves), free_used + is_free)


class Payment(NamedTuple):
    """A cost that cannot be split between turns, paid so many `times`."""

    cell: Cell  # where it leaves the mover
    cost: float
    times: int = 1
    door: Wall | None = None  # which it opens there, for the game's own price


class Vault(NamedTuple):
    cell: Cell  # where the step goes
    kind: str
    height_cells: float  # above its feet


class Fare(NamedTuple):
    """The itemised cost of a chain of steps."""

    payments: list[Payment]
    climbs: list[tuple[Cell, int]]  # where each ends, and the cells that it rises
    vaults: list[Vault]
    diagonals: int  # their count at the end
    is_whole: bool = True  # false for one floor's part of a way that takes stairs
    leaves: bool = False  # whether it ends by taking stairs

    @property
    def cost(self) -> float:
        return sum(payment.cost * payment.times for payment in self.payments)

    @property
    def doors(self) -> list[tuple[Cell, Wall]]:
        """Each with the cell from which it is opened."""
        return [(payment.cell, payment.door) for payment in self.payments if payment.door]

    def opening(self, cell: Cell, door: Wall) -> "Fare":
        """With a door opened at the end, unless the way has been through it."""
        is_open = any(door == opened for _, opened in self.doors)
        return self if is_open else self._replace(payments=[*self.payments, Payment(cell, 0, door=door)])

    def turn_ends(self, turn: Turn) -> list[Cell] | None:
        """The cell where each turn ends; None if some step costs more than a whole turn."""
        if not self.payments:
            return []
        if turn.length <= 0:
            return None
        ends, spent, free = [self.payments[0].cell], 0.0, turn.door.free_each_turn
        for cell, cost, times, door in self.payments:
            if door and free:
                free -= 1
            elif door and turn.door.moves:
                moves_begun = math.ceil(spent / max(turn.move, SLACK) - SLACK)
                spent, cost, times = moves_begun * turn.move, turn.move, turn.door.moves
            elif door and turn.door.free_each_turn:
                ends, spent, free = [*ends, cell], 0, turn.door.free_each_turn - 1
            if cost > turn.length + SLACK:
                return None
            limits.enforce(
                times * cost / turn.length, limits.MOVE_TURNS, "turns in one climb or flight", "check its heights"
            )
            for _ in range(times):
                if spent + cost > turn.length + SLACK:
                    ends.append(cell)
                    spent, free = 0, turn.door.free_each_turn
                ends[-1], spent = cell, spent + cost
        return ends
