"""The page's questions that change nothing: one target, a move, an area, the survey, and what `check` finds."""

from dataclasses import replace
from functools import partial
from typing import Any

from converter.encounter.measuring import Asked, Measurement, Named, measurements
from converter.encounter.surveying import survey_of
from converter.engine.areas import AreaAsked, area_words, lay_area
from converter.engine.areas.asked import CONE, LINE, SHAPES
from converter.engine.battle import Battle, Creature
from converter.engine.naming import CellNames
from converter.errors import InputError, choices
from converter.model.board import Trace
from converter.model.cells import Point, midpoint
from converter.model.scene import typed_move
from converter.model.transform import same_place
from converter.model.words import count_of, measure_of
from converter.options import DEFAULT_RULES
from converter.outputs.summary import move_words
from converter.pictures.marks import Key, Layer
from converter.pictures.overlays import (
    area_layers,
    cross,
    path_layer,
    price_words,
    shot_layer,
    sight_line_layer,
    way_layer,
)
from converter.pictures.survey import survey_layers
from converter.workbench.bench import Bench
from converter.workbench.light import how_seen
from converter.workbench.markup import overlay_of
from converter.workbench.mends import id_of, mend_words
from converter.workbench.words import for_the_page


def answer(bench: Bench, viewer: str, target: Named, players: bool, beside: str | None) -> dict[str, Any]:
    """`target` is a token's id or a cell. `beside` is a second game to answer under."""
    encounters = [bench.encounter(game, players) for game in (None, *filter(None, [beside]))]
    found = measurements(encounters, Asked(viewer, target))
    return {
        "title": f"{found[0].question.viewer.name} to {found[0].question.other.name}",
        "games": [
            {
                "title": one.battle.rules.in_force.title,
                "sight": how_seen(one.answer.target),
                "lines": [line.strip() for line in one.lines()[1:]],
            }
            for one in found
        ],
        **overlay_of(bench.pen, _working(found[0])),
    }


def _working(measured: Measurement) -> list[Layer]:
    found, grid = measured.answer, measured.scene.grid
    viewer, other = map(measured.answers.placed, measured.question[:2])
    trace = measured.answers.traces(viewer.token.id, [other.token.id]).get(other.token.id, Trace())
    trace = trace._replace(walls=trace.walls or tuple((one["a"], one["b"]) for one in found.in_the_way if "a" in one))
    screens = (one for one in measured.battle.creatures if one.token.id in trace.screens)
    barred = [mark for door in found.barred_by for mark in cross(midpoint(door["a"], door["b"]))]
    return [
        sight_line_layer(viewer, other, found.target, trace, map(measured.answers.placed, screens)),
        path_layer(grid, found.path, viewer),
        Layer("answer", barred, [Key("A door that bars the way", cross((0.8, 0.5)))] if barred else []),
        shot_layer(grid, found.shot_from, viewer),
    ]


def move_price(bench: Bench, token_id: str, move: dict[str, Any], beside: str | None) -> dict[str, Any]:
    """Under the notes' game and a second one. A game without a grid is always set beside one that has."""
    own = bench.encounter()
    if not (beside or own.layers.answers(own.scene).game.moves_on_the_grid):
        beside = DEFAULT_RULES
    boards = []
    for encounter in (own, *([bench.encounter(beside)] if beside else [])):
        drawn = typed_move(token_id, move, partial(same_place, on=own.scene, wanted=encounter.scene))
        boards.append(encounter.layers.answers(replace(encounter.scene, moves=(drawn,))).board_for(()))
    first, *others = boards
    games = [(first, [move_words(leg, first) + " A wall stops it there." * leg.blocked for leg in first.moves])]
    if first.moves[1:]:
        inches, turns = (
            sum(leg.cost_in for leg in first.moves),
            sum(leg.turns for leg in first.moves),
        )
        games[0][1].append(f"In all, {measure_of(inches, 'inches')} in {count_of(turns, 'turn')}.")
    games += [(board, [f"{price_words(leg, board)[-1]}." for leg in board.moves]) for board in others]
    return {
        "title": "The move as drawn",
        "games": [{"title": board.rules.title, "lines": lines} for board, lines in games],
        **overlay_of(bench.pen, [way_layer(first, own.scene.grid.box)._replace(name="answer")]),
    }


def area(
    bench: Bench,
    shape: str,
    size_cells: float,
    spreads: bool = False,
    players: bool = False,
    viewer: str | None = None,
    target: str | None = None,
    at: Point | None = None,
    near: Point | None = None,
    heading: float | None = None,
) -> dict[str, Any]:
    """It is placed as `lay_area` places it. `viewer` and `target` are tokens' ids."""
    if shape not in SHAPES:
        raise InputError(f"'{shape}' is not a shape; {choices(shape, SHAPES)}")
    encounter = bench.encounter(players=players)
    game = encounter.layers.answers(encounter.scene).game
    battle, asked = game.battle, AreaAsked(shape, size_cells, spreads)
    caster, foe = _creature(battle, viewer), _creature(battle, target)
    laid = lay_area(game, asked, caster, target=foe, at=at, near=near, heading=heading)
    return {
        "words": area_words(laid, game, CellNames(battle, battle.scene, {})),
        "shape": shape,
        "origin": laid["origin"],
        "near": laid["near"],
        "heading": laid.get("heading", 0),
        "outline": laid["extent"],
        "startsAtViewer": bool(caster) and shape in (CONE, LINE) and (at is None or heading is None),
        "caught": {one["id"]: one["relation"] for one in laid["caught"]},
        # The page lights the tokens itself, since it draws them at its own size.
        **overlay_of(bench.pen, area_layers(battle.grid, laid, ())),
    }


def _creature(battle: Battle, token_id: str | None) -> Creature | None:
    found = next((one for one in battle.creatures if one.token.id == token_id), None)
    if token_id and not found:
        raise InputError("That token is no longer on the map.")
    return found


def survey(bench: Bench, side: str) -> dict[str, Any]:
    encounter = bench.encounter()
    found, board = survey_of(encounter, side), encounter.layers.answers(encounter.scene).board_for(())
    *under, over = survey_layers(board, found, bool(bench.art))
    return {"lines": found.lines, **overlay_of(bench.pen, under, [over])}


def findings(bench: Bench) -> dict[str, Any]:
    encounter = bench.encounter()
    return {
        "findings": [
            {
                **{key: getattr(finding, key) for key in ("code", "severity", "message", "at", "gap")},
                "id": id_of(finding),
                "cell": finding.at and encounter.scene.grid.name_at(finding.at),
                "advice": for_the_page(finding.advice),
                "mend": mend_words(finding),
            }
            for finding in encounter.check()
        ]
    }
