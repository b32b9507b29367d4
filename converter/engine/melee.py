"""Close quarters: where a weapon reaches, who is provoked, and where a shove goes."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from converter.engine.battle import Battle, Creature
from converter.engine.fares import SLACK, Fare
from converter.engine.game_rules import GameRules
from converter.engine.movement import Mover
from converter.geometry import Bools, Floats, Ints, distinct
from converter.model.cells import Box, Cell, grown

OFF_THE_FLOOR = -1  # in place of the position that a step goes to
Shove = Literal["away", "towards", "any"]


def places_beside(battle: Battle, creature: Creature) -> tuple[Ints, Ints]:
    """Pairs of a position for this creature and another that it would be engaged with there, but not on.

    A flier may go up or down there.
    """
    grid, form, (cells, owners) = battle.grid, creature.form, battle.approaches(creature)
    which, position = grid.covering(cells, form)
    owner = owners[which]
    fits = battle.layout.fits(form).flat[position] & (owner != creature.index)
    fits &= ~grid.overlap(grid.footprints(position, form), battle.footprints[owner])
    if battle.has_heights and not creature.settings.flies:
        fits &= battle.height_gaps(creature, owner, battle.elevations_at(creature, position)) <= 1
    return np.divmod(distinct(position[fits] * len(battle.creatures) + owner[fits]), len(battle.creatures))


def nothing_between(battle: Battle, creature: Creature, others: Ints) -> Bools:
    """Whether the line between its nearest cell and each other's is clear of all that it cannot fight across."""
    return _are_open(battle, creature, creature.footprint, others)


def in_reach(
    game: GameRules, creature: Creature, positions: Ints, others: Ints, armed: Creature | None, gaps: Ints | None = None
) -> Bools:
    """For pairs of a position of the creature and another, whether a melee attack passes between them.

    The weapon is that of `armed`, who is one of the two; with None, they must touch. `gaps` are in cells of height.
    """
    battle, grid, units = game.battle, game.grid, game.battle.units_per_cell
    reach, dead_zone = (game.melee_reach(armed), game.melee_dead_zone(armed)) if armed else (0, 0)
    if gaps is None:
        gaps = battle.height_gaps(creature, others, battle.elevations_at(creature, positions))
    cells, owners = map(np.concatenate, zip(battle.occupied, battle.approaches(creature), strict=True))
    pairs = grid.covered(positions, creature.form) * len(battle.creatures) + others[:, None]
    reaches: Bools = np.asarray(np.isin(pairs, cells * len(battle.creatures) + owners).any(axis=1) & (gaps <= 1))
    if reach <= units and not dead_zone:
        return reaches
    own = grid.footprints(positions, creature.form)
    apart = melee_distances(game, creature, own, battle.footprints[others], gaps)
    at_arms_length = np.flatnonzero((apart > units + SLACK) & (apart <= reach + SLACK))
    reaches[at_arms_length] = _are_open(battle, creature, own[at_arms_length], others[at_arms_length])
    if dead_zone:
        reaches[apart <= dead_zone + SLACK] = False
    return reaches


def melee_distances(game: GameRules, creature: Creature, own: Ints, theirs: Ints, gaps: Ints) -> Floats:
    """Between footprints that are `gaps` cells apart in height, as a weapon's reach is measured."""
    grid, units, diagonals = game.grid, game.battle.units_per_cell, creature.settings.diagonals
    flat = grid.distance(own, theirs, diagonals) * units
    apart: Floats = np.maximum(game.slant(creature, flat, gaps), gaps * units)
    if diagonals[0] >= 2:
        return apart
    # Where diagonals alternate, a reach of two squares still takes in the second diagonal.
    squares = np.maximum(grid.distance(own, theirs), gaps)
    return np.where(squares <= 2, squares * units, apart)


def reached(game: GameRules, viewer: Creature) -> Bools:
    """Whom its melee weapon reaches from where it stands."""
    others = np.arange(len(game.battle.creatures))
    here = np.full(len(others), game.grid.index_of(viewer.cell))
    reaches = in_reach(game, viewer, here, others, viewer, game.battle.height_gaps(viewer))
    reaches[viewer.index] = False
    return reaches


def places_in_reach(game: GameRules, creature: Creature, other: Creature, armed: Creature | None, level: bool) -> Ints:
    """The creature's positions that are `in_reach` of another. `level` takes them to be at one height."""
    grid, centre = game.grid, game.grid.centre(other.cell, other.form)
    reach_cells = min((game.melee_reach(armed) if armed else 0) / game.battle.units_per_cell, grid.count)
    around = grown(Box(*centre, *centre), math.ceil(reach_cells) + other.size + creature.size + 1)
    positions = grid.cells_in(grid.window(around)).ravel()
    positions = positions[game.battle.layout.fits(creature.form).flat[positions]]
    others = np.full(len(positions), other.index)
    return positions[in_reach(game, creature, positions, others, armed, 0 * others if level else None)]


def rise_to_reach(game: GameRules, creature: Creature, other: Creature, armed: Creature | None) -> int:
    """The cells that a flier must go up, or down, to be `in_reach` of another from where it is."""
    gap = int(game.battle.height_gaps(creature)[other.index])
    reach_cells = (game.melee_reach(armed) if armed else 0) / game.battle.units_per_cell
    gaps = np.arange(int(min(gap, max(reach_cells, 1))) + 1)
    here, others = np.full(len(gaps), game.grid.index_of(creature.cell)), np.full(len(gaps), other.index)
    left = int(gaps[in_reach(game, creature, here, others, armed, gaps)].max(initial=0))
    return (gap - left) * (1 if other.elevation > creature.elevation else -1)


class Threats:
    """The opportunity attacks that a creature's steps provoke."""

    def __init__(self, game: GameRules, creature: Creature) -> None:
        self._game, self._creature, self._rule = game, creature, creature.settings.provokes
        self._zones: dict[int, Ints] = {}

    def provoked(self, foe: int, here: Ints, there: Ints) -> Bools:
        """Which of some steps provoke this foe."""
        if foe not in self._zones:
            one = self._game.battle.creatures[foe]
            self._zones[foe] = places_in_reach(self._game, self._creature, one, one, level=False)
        from_its_reach = np.isin(here, self._zones[foe])
        return from_its_reach & ~np.isin(there, self._zones[foe]) if self._rule == "leaving-reach" else from_its_reach

    def along(self, cells: Sequence[Cell], fare: Fare) -> dict[int, Cell]:
        """The foes that a chain of steps provokes, in order, each with the cell that it first does so from."""
        # Where any move within reach provokes, one lone step at the plain price does not.
        is_careful = self._rule == "moving-in-reach" and fare.is_whole and fare.cost <= self._game.battle.units_per_cell
        if self._rule == "never" or len(cells) + fare.leaves < 2 or is_careful:
            return {}
        positions = np.array([*map(self._game.grid.index_of, cells), *[OFF_THE_FLOOR] * fare.leaves])
        first: list[tuple[int, int]] = []
        for foe in self._foes_near(positions[: len(cells)]).tolist():
            first += [
                (int(step), foe) for step in np.flatnonzero(self.provoked(foe, positions[:-1], positions[1:]))[:1]
            ]
        return {foe: cells[step] for step, foe in sorted(first)}

    def _foes_near(self, positions: Ints) -> Ints:
        game, battle, creature = self._game, self._game.battle, self._creature
        foes = np.flatnonzero(battle.enemies_of(creature))
        reaches = np.array([game.melee_reach(battle.creatures[foe]) for foe in foes]) / battle.units_per_cell
        apart = game.grid.distance(game.grid.footprints(positions, creature.form)[:, None], battle.footprints[foes])
        return np.extract(apart.min(axis=0) <= np.maximum(reaches, 1), foes)


def shoves(battle: Battle, victim: Creature, by: Creature, way: Shove) -> list[Cell]:
    """The cells one step from a creature that it can be forced into. Difficult ground does not matter."""
    mover = Mover(battle, victim, ignores_ground=True, vaults=False)
    places = mover.one_step_away()
    places = places[~mover.full[places]]
    before = battle.grid.distance(by.footprint, victim.footprint, by.settings.diagonals)
    after = battle.grid.distance(by.footprint, battle.grid.footprints(places, victim.form), by.settings.diagonals)
    wanted = {"away": after > max(float(before), 1), "towards": after < before, "any": after >= 0}[way]
    return [battle.grid.cell_of(place) for place in places[wanted]]


def _are_open(battle: Battle, creature: Creature, footprints: Ints, others: Ints) -> Bools:
    layout = battle.melee_layout(creature)
    near, far = battle.grid.nearest_cells(footprints, battle.footprints[others])
    return ~layout.movement.blocks_unless_grazed(layout.points[near], layout.points[far]) & battle.is_here[others]
