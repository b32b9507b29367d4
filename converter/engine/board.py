"""Putting a whole board together."""

from collections.abc import Collection, Sequence

from converter import limits, progress
from converter.engine.battle import Battle
from converter.engine.creatures import Creature
from converter.engine.games import game_for
from converter.engine.games.game import Game
from converter.engine.moves import convert_moves
from converter.engine.tokens import annotate_creature
from converter.errors import InputError, choices
from converter.model.board import Board
from converter.model.notices import merged
from converter.raster.edges import rasterised_walls
from converter.raster.layout import Layout
from converter.rules.rule_set import RuleSet
from converter.rules.stats import unread_stats


def annotate_layout(layout: Layout, rules: RuleSet, maps: Collection[str] | None = None) -> Board:
    """`maps` names the tokens that get range, sight and reach maps; None is all of them."""
    battle = Battle(layout, rules)
    mapped = _named(battle.creatures, maps)
    advice = "add --maps none, or --maps with the few tokens that matter"
    limits.enforce(len(mapped) * layout.rows * layout.columns, limits.TOKEN_MAP_CELLS, "cells in token maps", advice)
    return assembled(game_for(battle, with_maps=bool(mapped)), mapped, with_moves=True)


def assembled(game: Game, mapped: Collection[int], *, with_moves: bool) -> Board:
    """The board of a game's battle. `mapped` has the indices of the creatures that get maps."""
    battle = game.battle
    layout, scene, rules = battle.layout, battle.layout.scene, battle.rules
    progress.report("rasterising")
    steps, edges = battle.steps, rasterised_walls(layout)
    tokens = tuple(
        annotate_creature(game, creature, creature.index in mapped)
        for creature in progress.counted("annotating tokens", battle.creatures)
    )
    moves, details = convert_moves(game) if with_moves else (), game.board_details()
    return Board(
        scene=scene,
        rules=rules.in_force,
        terrain=layout.ground.terrain,
        elevation=layout.ground.elevation,
        steps=steps,
        edges=edges,
        standing=layout.standing,
        bridges=layout.bridges,
        tokens=tokens,
        moves=moves,
        warnings=merged([*scene.warnings, *layout.warnings, *battle.warnings, *unread_stats(scene, rules)]),
        details=details,
    )


def _named(creatures: Sequence[Creature], names: Collection[str] | None) -> set[int]:
    if names is None:
        return set(range(len(creatures)))
    chosen: set[int] = set()
    for name in names:
        matches = {one.index for one in creatures if one.token.answers_to(name)}
        if not matches:
            raise InputError(f"has no token '{name}' on the board; {choices(name, (one.name for one in creatures))}")
        chosen |= matches
    return chosen
