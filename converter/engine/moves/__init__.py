"""Drawn moves: stopped at walls, priced in inches, and laid on the grid."""

import math
from collections.abc import Sequence
from functools import cache

from converter.engine.creatures import Creature, defaulted_stat
from converter.engine.freeform.pacing import Legwork
from converter.engine.freeform.turning import TurningRule
from converter.engine.games.game import Game
from converter.engine.movement import turns_needed
from converter.engine.moves.chain import Chain
from converter.engine.moves.contact import Trace, Tracer
from converter.engine.moves.pricing import price_line
from converter.model.board import BoardMove, GridPrice
from converter.model.notices import Notice
from converter.model.scene import Move, Waypoint
from converter.model.units import TABLE_INCH_FT
from converter.raster.placement import Placer
from converter.rules.loading import built_in
from converter.rules.stats import stats_given

_SAME_POINT_CELLS = 1e-6


def convert_moves(game: Game) -> tuple[BoardMove, ...]:
    battle = game.battle
    by_id = {creature.token.id: creature for creature in battle.creatures}
    tracer_for, placer_for = cache(Tracer), cache(Placer)
    converted = []
    for move in battle.layout.scene.moves:
        if creature := by_id.get(move.figure):
            layout = battle.layout.for_mover(creature.settings.flies)
            converted.append(_convert(move, creature, game, tracer_for(layout), placer_for(layout)))
        else:
            message = "A move was left out, because its figure is off the map."
            battle.warnings.append(Notice("move-off-board", message, (move.path[0].at,)))
    return tuple(converted)


def _convert(move: Move, creature: Creature, game: Game, tracer: Tracer, placer: Placer) -> BoardMove:
    battle, token = game.battle, creature.token
    drawn = _without_repeats([Waypoint(token.at), *move.path])
    trace = tracer.follow([waypoint.at for waypoint in drawn])
    line = _as_far_as_it_gets(drawn, trace)
    rule = TurningRule(battle.layout.scene.cell_ft / TABLE_INCH_FT, **creature.settings.data["inch_moves"])
    price = price_line(line, token.facing, None if trace.stop else move.face, rule)
    turn_ends_in = _legwork(creature, game).turn_ends(price.length_in + price.turning_in, move.pace)
    mover = game.mover(creature, alone=True)
    chain = Chain(placer, mover, creature, [token.at, *trace.spots][: len(line)])
    costs, _ = mover.step_costs(chain.cells)
    if trace.stop:
        message = f"A move by '{token.name}' meets a wall or the map's edge, and ends there."
        battle.warnings.append(Notice("move-blocked", message, (trace.stop,)))
    if chain.cut_at:
        message = f"A move by '{token.name}' goes where no chain of cells can follow, so its cells end early."
        battle.warnings.append(Notice("move-off-grid", message, (chain.cut_at,)))
    return BoardMove(
        move=move,
        figure=token.name,
        length_in=price.length_in,
        turning_in=price.turning_in,
        turns=len(turn_ends_in),
        line=tuple(waypoint.at for waypoint in line),
        blocked=trace.stop is not None,
        cells=tuple(chain.cells),
        stops=tuple(chain.cell_at(*price.place_after(spent_in)) for spent_in in turn_ends_in),
        grid=GridPrice(sum(costs), turns_needed(costs, game.allowance(creature))) if game.moves_on_grid else None,
        cells_end_early=chain.cut_at is not None,
        details=game.path_details(creature, chain.cells),
    )


def _without_repeats(line: Sequence[Waypoint]) -> list[Waypoint]:
    kept = [line[0]]
    for waypoint in line[1:]:
        if math.dist(waypoint.at, kept[-1].at) > _SAME_POINT_CELLS:
            kept.append(waypoint)
    return kept


def _as_far_as_it_gets(line: list[Waypoint], trace: Trace) -> list[Waypoint]:
    if trace.stop is None:
        return line
    legs = len(trace.spots)
    return _without_repeats([*line[:legs], line[legs]._replace(at=trace.stop)])


def _legwork(creature: Creature, game: Game) -> Legwork:
    """A drawn move is always paced by Cyno's stats, whichever rule set prices its cells."""
    if not game.moves_on_grid:
        return Legwork.of(game.allowance(creature), creature.stats)
    cyno, warnings = built_in("cyno"), game.battle.warnings
    given = stats_given(creature.token, cyno)
    notice = defaulted_stat("speed", cyno.default_stats["speed"], [creature.token])
    if "speed" not in given and notice not in warnings:
        warnings.append(notice)
    return Legwork.of((cyno.default_stats | given)["speed"], given)
