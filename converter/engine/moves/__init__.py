"""Drawn moves: stopped at walls, priced in inches, and laid on the grid."""

import math

from converter.engine.creatures import Creature, defaulted_stat
from converter.engine.games.game import Game
from converter.engine.movement import turns_needed
from converter.engine.moves.chain import Chain
from converter.engine.moves.contact import first_stop
from converter.engine.moves.pricing import TurningRule, price_line, turn_ends
from converter.model.board import BoardMove, GridPrice
from converter.model.notices import Notice
from converter.model.scene import Move, Waypoint
from converter.model.units import TABLE_INCH_FT
from converter.rules.loading import built_in
from converter.rules.stats import stats_given


def convert_moves(game: Game) -> tuple[BoardMove, ...]:
    battle = game.battle
    by_id = {creature.token.id: creature for creature in battle.creatures}
    converted = []
    for move in battle.layout.scene.moves:
        if move.figure in by_id:
            converted.append(_convert(move, by_id[move.figure], game))
        else:
            message = "A move was left out, because its figure is off the map."
            battle.warnings.append(Notice("move-off-board", message, (move.path[0].at,)))
    return tuple(converted)


def _convert(move: Move, creature: Creature, game: Game) -> BoardMove:
    battle, token = game.battle, creature.token
    layout = battle.layout.for_fliers if creature.settings.flies else battle.layout
    line = [Waypoint(token.at)]
    line += (stop for stop in move.path if math.dist(stop.at, line[-1].at) > 1e-9)
    if stop := first_stop([waypoint.at for waypoint in line], layout):
        kept = line[: stop.leg + 1]
        line = kept if math.dist(kept[-1].at, stop.at) < 1e-9 else [*kept, line[stop.leg + 1]._replace(at=stop.at)]
        message = f"A move by '{token.name}' meets a wall or the map's edge, and ends there."
        battle.warnings.append(Notice("move-blocked", message, (stop.at,)))
    rule = TurningRule(layout.scene.cell_ft / TABLE_INCH_FT, **creature.settings.data["inch_moves"])
    price = price_line(line, token.facing, None if stop else move.face, rule)
    ends = turn_ends(price.cost_in, move.pace, *_speed_and_endurance(creature, game))
    mover = game.mover(creature, alone=True)
    chain = Chain(layout, mover, creature, [waypoint.at for waypoint in line])
    if chain.cut_at:
        message = f"A move by '{token.name}' goes where no chain of cells can follow, so its cells end early."
        battle.warnings.append(Notice("move-off-grid", message, (chain.cut_at,)))
    costs, _ = mover.step_costs(chain.cells)
    return BoardMove(
        move=move,
        figure=token.name,
        length_in=price.length_in,
        turning_in=price.turning_in,
        turns=len(ends),
        line=tuple(waypoint.at for waypoint in line),
        blocked=stop is not None,
        cells=tuple(chain.cells),
        stops=tuple(chain.cell_at(*price.place_after(cost)) for cost in ends),
        grid=GridPrice(sum(costs), turns_needed(costs, game.allowance(creature))) if game.moves_on_grid else None,
        details=game.path_details(creature, chain.cells),
    )


def _speed_and_endurance(creature: Creature, game: Game) -> tuple[float, float]:
    """A drawn move is always paced by Cyno's stats, whichever rule set prices its cells."""
    battle = game.battle
    if battle.rules.data.get("game") == "cyno" and "speed" in creature.stats:
        return max(creature.stats["speed"], 0.01), creature.stats.get("endurance", math.inf)
    cyno = built_in("cyno")
    given = stats_given(creature.token, cyno)
    notice = defaulted_stat("speed", cyno.default_stats["speed"], [creature.token])
    if "speed" not in given and notice not in battle.warnings:
        battle.warnings.append(notice)
    return (cyno.default_stats | given)["speed"], given.get("endurance", math.inf)
