"""What a game decides about range, movement and sight. The searches for ways, reach and light all work from this."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from converter.engine.battle import Battle, Creature, height_gap
from converter.engine.fares import Fare, Turn
from converter.engine.light import Illumination, illumination_of
from converter.engine.movement import Mover
from converter.engine.sight import SightRule, View
from converter.engine.sight.grid import GridSight
from converter.engine.sight.storeys import Shaft, open_shafts
from converter.geometry import Bools, Bytes, Floats, Ints
from converter.model.board import BRIGHT
from converter.model.cells import Cell
from converter.model.grid import slant_cells
from converter.raster.hurdles import Opens
from converter.raster.layout import Layout

Details = dict[str, Any]


class GameRules:
    """One game's rulings on one floor of a battle, which its module may override. None of them needs a search.

    Its methods change nothing, so an answer is the same whatever was asked before it.
    """

    counts_height: ClassVar[bool] = True  # whether it adds to distance, and ground stops sight

    def __init__(self, battle: Battle, floors: Mapping[str, Self] | None = None) -> None:
        """In a building, `floors` holds the game of each."""
        self.battle, self.grid, self._floors = battle, battle.grid, floors if floors is not None else {}

    @classmethod
    def of_floors(cls, battles: Sequence[Battle]) -> dict[str, Self]:
        games: dict[str, Self] = {}
        for battle in battles:
            games[battle.scene.floor] = cls(battle, games if battles[1:] else None)
        return games

    @property
    def floors(self) -> dict[str, Self]:
        """The game of each floor by its name, from the lowest, this one included."""
        return {**self._floors, self.battle.scene.floor: self}

    @property
    def battles(self) -> list[Battle]:
        return [game.battle for game in self.floors.values()]

    def twin(self, creature: Creature) -> Creature:
        """The same creature in this floor's battle."""
        return self.battle.creatures[creature.index]

    def among(self, layout: Layout) -> Self:
        """The same fight with the doors as they stand in this layout."""
        return type(self)(self.battle.among(layout), self._floors)

    def with_only(self, *creatures: Creature) -> Self:
        """The same fight, in which no other creature blocks or threatens on any floor."""
        battles = [game.battle.with_only(*creatures) for game in self.floors.values()]
        return self.of_floors(battles)[self.battle.scene.floor]

    # Range

    def distances(self, viewer: Creature) -> Floats:
        """To every creature, in the rule set's unit."""
        cells = self.grid.distance(viewer.footprint, self.battle.footprints, viewer.settings.diagonals)
        return cells * self.battle.units_per_cell

    def distance_map(self, viewer: Creature) -> Floats:
        """To every cell, in the rule set's unit."""
        everywhere = self.battle.layout.kept(every_cell)
        return self.grid.distance(viewer.footprint, everywhere, viewer.settings.diagonals) * self.battle.units_per_cell

    def slant(self, viewer: Creature, distances: Floats, height_cells: Ints) -> Floats:
        """Flat distances with some cells of height counted in."""
        if not (self.counts_height and height_cells.any()):
            return distances
        units = self.battle.units_per_cell
        return slant_cells(distances / units, height_cells, viewer.settings.diagonals) * units

    def slant_map(self, viewer: Creature) -> Floats:
        """The distance, with height counted in, to a token on the ground of each cell."""
        distances, ground = self.distance_map(viewer), self.battle.layout.ground.elevation
        if not (self.battle.has_heights or viewer.visits):
            return distances
        return self.slant(viewer, distances, height_gap(viewer.elevation, viewer.cells_high, ground, 1))

    def in_range(self, viewer: Creature, distances: Floats, heights: Ints) -> Bools | None:
        """Whether a ranged weapon of its own reaches each of some places; None where none is known.

        `distances` have height counted in, and `heights` are the cells that each place is above the viewer.
        """
        return None

    def melee_reach(self, creature: Creature) -> float:
        """Of its longest weapon, in the unit of distance; 0 if it is known to have none."""
        return self.battle.units_per_cell

    def melee_dead_zone(self, creature: Creature) -> float:
        """The distance up to which its melee weapon is too long to use."""
        return 0

    # Movement

    def allowance(self, creature: Creature) -> float:
        """How far one move goes."""
        return creature.settings.allowance

    def turn_lengths(self, creature: Creature) -> list[float]:
        """How far it gets in a turn with one of its moves, with two, and so on."""
        settings = creature.settings
        move = self.allowance(creature) / settings.moves_in_reach
        return [move * moves for moves in range(1, max(len(settings.turn_moves), settings.moves_in_reach) + 1)]

    def turn(self, creature: Creature, length: float) -> Turn:
        return Turn(self.turn_lengths(creature)[0], length, creature.settings.door_cost)

    def hindered(self, creature: Creature) -> Bools | None:
        """The cells that others make difficult for it."""
        return None

    def mover(self, creature: Creature, *, alone: bool = False, opens: Opens = "none") -> Mover:
        """One that is `alone` follows a drawn line, among no creatures."""
        if alone:
            return Mover(self.battle, creature, alone=True)
        turn = self.turn(creature, self.turn_lengths(creature)[-1]) if opens == "unlatched" else None
        return Mover(self.battle, creature, hindered=self.hindered(creature), opens=opens, turn=turn)

    def turn_ends(self, creature: Creature, fare: Fare) -> list[Cell] | None:
        """Where each of this game's turns ends; None if the steps can never be paid for."""
        return fare.turn_ends(self.turn(creature, self.allowance(creature)))

    def time_for(self, creature: Creature, fare: Fare) -> Details:
        by_moves = [fare.turn_ends(self.turn(creature, length)) for length in self.turn_lengths(creature)]
        turns, *counts = (None if ends is None else len(ends) for ends in (self.turn_ends(creature, fare), *by_moves))
        return time_details(turns, counts)

    # Sight and light

    def blocking_creatures(self) -> Bools:
        """Which creatures block sight."""
        return np.array([creature.settings.creatures_block for creature in self.battle.creatures])

    @cached_property
    def sight(self) -> SightRule:
        return GridSight(self.battle, self.blocking_creatures(), self.counts_height)

    def lines_from(self, viewer: Creature, with_map: bool) -> View:
        """Its view on this floor, before light is counted."""
        return self.sight.view(viewer, with_map)

    @cached_property
    def light(self) -> Illumination | None:
        return illumination_of(self.battle, self.battles)

    @cached_property
    def light_on_creatures(self) -> Bytes | None:
        """Each is in the light of its own floor. None where all floors are bright."""
        lit = [(one.battle.is_here, one.light.on_creatures) for one in self.floors.values() if one.light]
        return np.select([own for own, _ in lit], [light for _, light in lit], np.uint8(BRIGHT)) if lit else None

    @cached_property
    def shafts(self) -> dict[str, Shaft]:
        """The openings to each other floor that may be seen from this one."""
        return open_shafts(self.battle, self.battles)


def time_details(turns: int | None, by_moves: Sequence[int | None]) -> Details:
    """`by_moves` are a way's turns with one move in each, with two, and so on."""
    moves = 0 if turns == 0 else by_moves.index(1) + 1 if 1 in by_moves else None
    return {"turns": turns, "fewest_turns": by_moves[-1], "moves": moves}


def every_cell(layout: Layout) -> Ints:
    """The map of each cell as a footprint."""
    return layout.grid.footprints(layout.grid.cells_in(np.s_[:, :]).astype(np.int32)).astype(np.int32, copy=False)
