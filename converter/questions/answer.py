"""One question under one rule set, answered as plain data."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from converter.engine.creatures import Creature
from converter.engine.games.cyno import Cyno
from converter.engine.games.game import Details, Game
from converter.engine.tokens import targets_of
from converter.model.board import Target
from converter.model.cells import Cell
from converter.model.words import plain
from converter.questions import areas, freeform
from converter.questions.obstructions import obstructions
from converter.questions.routes import way_to
from converter.questions.shots import way_to_clear_shot


class Question(NamedTuple):
    viewer: Creature
    other: Creature
    through: Sequence[Cell] = ()
    also: Sequence[Creature] = ()  # further targets of the same attack or spell
    burst_cells: float | None = None
    area: str | None = None


class Answer(NamedTuple):
    target: Target
    in_the_way: list[Details]
    path: Details | None
    clear_shot: Details | None
    area: Details | None
    together: Details | None


def answer(game: Game, question: Question) -> Answer:
    viewer, other = question.viewer, question.other
    pairs = targets_of(game, viewer, game.view(viewer, False), game.reach(viewer)[0])
    described = {
        one.index: target for (one, _), target in zip(pairs, game.describe_targets(viewer, pairs), strict=True)
    }
    target = described[other.index]
    together = None
    if question.also:
        group = [(one, described[one.index]) for one in (other, *question.also)]
        together = {"targets": [{"name": one.name, "summary": entry.summary} for one, entry in group]}
        together |= game.group_details(viewer, group)
    return Answer(target, *_ways_and_obstructions(game, question, target), _area(game, question, described), together)


def _ways_and_obstructions(
    game: Game, question: Question, target: Target
) -> tuple[list[Details], Details | None, Details | None]:
    viewer, other, through = question[:3]
    if isinstance(game, Cyno):
        path = freeform.route_to(game, viewer, other.token.at, through)
        return (
            freeform.ruler_obstructions(game, viewer, other, target),
            path,
            freeform.route_to_clear_shot(game, viewer, other),
        )
    way, shot = way_to(game, viewer, other, through), way_to_clear_shot(game, viewer, other)
    return (
        obstructions(game, viewer, other, target),
        way.as_json() if way else None,
        {"cell": shot.cells[-1]} | shot.as_json() if shot else None,
    )


def _area(game: Game, question: Question, described: dict[int, Target]) -> Details | None:
    viewer, battle = question.viewer, game.battle
    if question.burst_cells is not None:
        covered = areas.burst(game, viewer, question.other, question.burst_cells)
        entry: Details = {"name": "burst", "radius": plain(question.burst_cells * battle.units_per_cell)}
    elif question.area in areas.area_names(viewer):
        covered, entry = areas.named_area(game, viewer, question.other, question.area), {"name": question.area}
    else:
        return None
    caught = []
    for index in areas.caught_in(game, covered).tolist():
        creature, target = battle.creatures[index], described.get(index)
        distance, band = (target.distance, target.band) if target else (0, battle.rules.bands[0].name)
        caught.append({"id": creature.token.id, "name": creature.name, "distance": distance, "band": band})
    row, column = np.divmod(covered.cells, battle.layout.columns)
    cells = np.stack([column, row], axis=1).tolist()
    return entry | {"origin": covered.origin, "caught": caught, "cells": cells}
