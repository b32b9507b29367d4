"""Drawn moves: stopped at walls, priced in inches, and laid on the grid."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from converter import progress
from converter.engine.battle import Creature
from converter.engine.freeform import Pacing, TurningRule, degrees_between, heading_from
from converter.engine.freeform.bases import Bases
from converter.engine.game import Game
from converter.engine.movement import Mover, Pricing, Steps
from converter.engine.moves.line import LegLine, lines_of
from converter.geometry import Floats, Ints, distance_to, headings_of, norm
from converter.model.board import BoardMove, GridPrice
from converter.model.cells import Cell, Point
from converter.model.notices import Notice
from converter.model.rules import RuleSet
from converter.model.scene import Waypoint
from converter.model.units import TABLE_INCH_FT
from converter.raster.ground import NUDGE
from converter.raster.placement import place_as

_GENTLE_BEND_DEGREES = 45
_SLACK = 1e-6

_DIAGONAL_TIE_BREAK = 0.001
_UNDRAWN_VAULT = 1000  # the price of a step over a wall that the line goes round
_AT_LEG_END = 1e-6


def convert_moves(game: Game, table_rules: RuleSet) -> tuple[tuple[BoardMove, ...], list[Notice]]:
    """The legs of the scene's moves, with their warnings. `table_rules` pace them, unless the game has its own pace."""
    by_id = {creature.token.id: creature for creature in game.battle.creatures}
    converted, warnings, bases = list[BoardMove](), list[Notice](), Bases(game.battle)
    for move in progress.counted("pricing moves", game.battle.scene.moves):
        if creature := by_id.get(move.figure):
            pacing, guesses = game.pacing(creature, table_rules)
            warnings += [notice for notice in guesses if notice not in warnings]
            rule = TurningRule(game.battle.scene.cell_ft / TABLE_INCH_FT, **creature.settings.data["inch_moves"])
            figure = _on_the_table(creature, table_rules) if game.moves_on_the_grid else creature
            converted += _legs(lines_of(move, figure, bases, rule), creature, game, rule, pacing, warnings)
        else:
            message = "A move was left out, because its figure is off the map."
            warnings.append(Notice("move-off-board", message, (move.path[0].at,)))
    return tuple(converted), warnings


def _on_the_table(creature: Creature, table_rules: RuleSet) -> Creature:
    """It pays the table's prices for a vault, and is blocked by the bases that block there."""
    table = table_rules.settings
    settings = creature.settings._replace(vault_cost=table.vault_cost, flying_up=table.flying_up, passes=table.passes)
    return replace(creature, settings=settings)


def _legs(
    lines: Iterable[LegLine], creature: Creature, game: Game, rule: TurningRule, rested: Pacing, warnings: list[Notice]
) -> Iterator[BoardMove]:
    mover, cell, pacing = game.mover(creature, alone=True), creature.cell, rested
    table_turns = marked_turns = 0
    for number, (leg, facing, line, spots, climbs_in, vaults, hindrance) in enumerate(lines):
        price = price_line(line, climbs_in, facing, None if hindrance else leg.face, rule)
        ends_in = pacing.turn_ends(price.length_in + price.turning_in + price.climbing_in, leg.pace)
        slowed_from = pacing.slowed_from(len(ends_in), leg.pace)
        chain = Chain(mover, creature, cell, spots, bool(vaults))
        fare, grid_price = mover.fare(chain.cells), None
        details = game.path_details(creature, chain.cells, fare)
        if game.moves_on_the_grid:
            stops = game.turn_ends(creature, fare)
            grid_price = GridPrice(fare.cost, None if stops is None else len(stops))
        else:
            stops = [chain.cell_at(*price.place_after(spent_in)) for spent_in in ends_in]
            details |= {"vaults": [vault.as_listed(game.battle) for vault in vaults]} if vaults else {}
        if hindrance == "wall":
            message = f"A move by '{creature.name}' meets a wall or the map's edge, and ends there."
            warnings.append(Notice("move-blocked", message, (line[-1].at,)))
        elif hindrance == "no-route":
            message = f"A move by '{creature.name}' has no way to the place that `to` names, and ends without it."
            warnings.append(Notice("move-no-route", message, (line[-1].at,)))
        if chain.cut_at:
            message = f"A move by '{creature.name}' goes where no chain of cells can follow, so its cells end early."
            warnings.append(Notice("move-off-grid", message, (chain.cut_at,)))
        yield BoardMove(
            move=leg,
            figure=creature.name,
            length_in=price.length_in,
            turning_in=price.turning_in,
            climbing_in=price.climbing_in,
            turns=len(ends_in),
            line=tuple(waypoint.at for waypoint in line),
            blocked=hindrance is not None,
            cells=tuple(chain.cells),
            stops=tuple(stops or ()),
            grid=grid_price,
            cells_end_early=chain.cut_at is not None,
            details=details,
            leg=number + 1,
            first_turn=marked_turns + 1,
            slowed_from=slowed_from and table_turns + slowed_from,
        )
        cell, table_turns, marked_turns = chain.cells[-1], table_turns + len(ends_in), marked_turns + len(stops or ())
        has_walked = bool(ends_in) and (leg.pace == "walk" or bool(slowed_from))
        pacing = rested if has_walked else pacing._replace(endurance_turns=pacing.endurance_turns - len(ends_in))


class LinePrice(NamedTuple):
    legs_in: Floats
    bends_in: Floats  # the turn before each leg, and then the one at the end
    climbs_in: Floats  # up and down, on each leg

    @property
    def length_in(self) -> float:
        return float(self.legs_in.sum())

    @property
    def turning_in(self) -> float:
        return float(self.bends_in.sum())

    @property
    def climbing_in(self) -> float:
        return float(self.climbs_in.sum())

    def place_after(self, spent_in: float) -> tuple[int, float]:
        """The leg that a figure is on after spending this much, and how far along it."""
        legs_in = self.legs_in + self.climbs_in
        leg_ends_in = np.cumsum(self.bends_in[:-1] + legs_in)
        leg = int(np.searchsorted(leg_ends_in, spent_in - _SLACK))
        if leg == len(self.legs_in):
            return leg - 1, 1
        return leg, float(np.clip(1 - (leg_ends_in[leg] - spent_in) / legs_in[leg], 0, 1))


def price_line(
    line: Sequence[Waypoint], climbs_in: Floats, facing: float | None, face: float | None, rule: TurningRule
) -> LinePrice:
    """A gentle bend in a curve, or at its end, is let off the length of its shorter leg."""
    legs = np.diff([waypoint.at for waypoint in line], axis=0)
    legs_in = norm(legs) * rule.inches_per_cell
    headings = np.array([heading_from(facing), *headings_of(legs), heading_from(face)])
    degrees = degrees_between(headings[:-1], headings[1:])
    # The facings at the two ends count as straight legs of no length.
    lengths_in, curved = np.pad(legs_in, 1), np.array([False, *(waypoint.curve > 0 for waypoint in line[1:]), False])
    is_gentle = (curved[:-1] | curved[1:]) & (degrees <= _GENTLE_BEND_DEGREES + _SLACK)
    relief_in = np.minimum(lengths_in[:-1], lengths_in[1:]) * is_gentle
    return LinePrice(legs_in, np.maximum(rule.cost_in(degrees) - relief_in, 0), climbs_in)


class Chain:
    """Passes through each waypoint's cell, and between them keeps as near the line as the walls allow."""

    def __init__(self, mover: Mover, creature: Creature, start: Cell, line: Sequence[Point], vaults: bool) -> None:
        """No point of the line after its first may lie on a wall. `vaults` says whether it crosses any."""
        self._vault_price = _DIAGONAL_TIE_BREAK if vaults else _UNDRAWN_VAULT
        self.cells: list[Cell] = [start]
        self.cut_at: Point | None = None  # the waypoint that no steps lead to
        self._layout, self._grid, self._mover = mover.layout, mover.grid, mover
        self._form, self._line = creature.form, np.array(line, dtype=float)
        self._leg_ends = [0]  # places in `cells`
        for here, there in pairwise(self._line):
            self._follow(here, there)
            self._leg_ends.append(len(self.cells) - 1)
            if self.cut_at:
                break

    def cell_at(self, leg: int, share: float) -> Cell:
        """The chain's cell for the point this far along a leg."""
        if leg < 0 or leg + 1 >= len(self._leg_ends):
            return self.cells[-1]
        cells = self.cells[self._leg_ends[leg] : self._leg_ends[leg + 1] + 1]
        if share <= _AT_LEG_END or share >= 1 - _AT_LEG_END:
            return cells[-round(share)]
        point = self._line[leg] + (self._line[leg + 1] - self._line[leg]) * share + NUDGE
        centres = np.array([self._grid.centre(cell, self._form) for cell in cells])
        return cells[int(np.argmin(norm(centres - point)))]

    def _follow(self, start: Floats, end: Floats) -> None:
        grid, (goal_cell, is_its_own) = self._grid, self._cell_for(start, end)
        if not is_its_own:
            self.cut_at = float(end[0]), float(end[1])
        if goal_cell == self.cells[-1]:
            return
        here, goal = grid.index_of(self.cells[-1]), grid.index_of(goal_cell)
        routes = self._mover.search(here, goals=np.array([goal]), pricing=self._near(start, end))
        if np.isinf(routes.cost[:, goal]).all():
            goal = int(routes.visited[np.argmin(norm(self._middles(routes.visited) - end))])
            self.cut_at = float(end[0]), float(end[1])
        self.cells += map(grid.cell_of, routes.path_to(goal)[1:])

    def _cell_for(self, start: Floats, end: Floats) -> tuple[Cell, bool]:
        """The cell for a leg's end, and True; in a nook with no room, the last cell on the way, and False."""
        for share in np.linspace(1, 0, int(norm(end - start)) + 1, endpoint=False):
            point = start + (end - start) * share
            # Placing nudges a point, which must not take it over a wall that it stops just short of.
            if self._layout.movement.separates(point[None], point[None] + NUDGE)[0]:
                point = point - NUDGE
            cell, _, fits = place_as(self._layout, (float(point[0]), float(point[1])), self._form)
            if fits:
                return cell, share == 1
        return self.cells[-1], False

    def _middles(self, cells: Ints) -> Floats:
        return self._layout.points[cells] + (self._grid.centres(cells, self._form) - self._grid.centres(cells))

    def _near(self, start: Floats, end: Floats) -> Pricing:
        def pricing(steps: Steps) -> Floats:
            tie_break = self._grid.is_diagonal(steps.direction) * _DIAGONAL_TIE_BREAK
            vaulting = self._mover.vaults(steps.here, steps.direction) * self._vault_price
            return np.asarray(1 + distance_to(self._middles(steps.there), start, end) + tie_break + vaulting)

        return pricing
