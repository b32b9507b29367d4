"""The page's questions that change nothing: a target, a move, an area, the survey, a guide, and what `check` finds."""

from dataclasses import replace
from functools import partial
from typing import Any

from converter.encounter.measuring import Asked, Measurement, measurements
from converter.engine.areas import AreaAsked, area_words, lay_area
from converter.engine.areas.asked import CONE, LINE, SHAPES
from converter.engine.battle import Battle, Creature
from converter.engine.naming import CellNames
from converter.errors import InputError, choices
from converter.model.board import BoardToken, Trace
from converter.model.building import floors_of, place_on
from converter.model.cell_names import cell_name
from converter.model.cells import Point, midpoint
from converter.model.scene import typed_move
from converter.model.transform import same_place
from converter.model.words import count_of, measure_of
from converter.options import DEFAULT_RULES
from converter.outputs.summary import move_words
from converter.pictures.layers import Key, Layer
from converter.pictures.overlays import (
    area_layers,
    cross,
    floors_visited,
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


def answer(
    bench: Bench, viewer: str, target: str | tuple[int, int, str], players: bool, beside: str | None
) -> dict[str, Any]:
    """`target` is a token's id, or a column, a row and a floor. `beside` is a second game to answer under."""
    encounters = [bench.building(game, players) for game in (None, *filter(None, [beside]))]
    end = target if isinstance(target, str) else place_on(target[2], cell_name((target[0], target[1])))
    found = measurements(encounters, Asked(viewer, end))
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
        "floors": _floors_in(found[0]),
        **overlay_of(bench.pen, _answer_layers(found[0], bench.answers(players=players).battle.scene.floor)),
    }


def _floors_in(measured: Measurement) -> list[str]:
    viewer, other = measured.question[:2]
    visited = floors_visited(measured.answer.path, viewer.floor)
    return list(dict.fromkeys([*visited, other.floor, measured.answer.shot_floor or viewer.floor]))


def _answer_layers(measured: Measurement, floor: str) -> list[Layer]:
    """As much of it as lies on this floor."""
    found, grid = measured.answer, measured.scene.grid
    home, goal = (one.floor for one in measured.question[:2])
    viewer, other = map(measured.answers.placed, measured.question[:2])
    doors = [door for door in found.barred_by if door.get("floor", home) == floor]
    spots = [midpoint(door["a"], door["b"]) if "a" in door else grid.centre(door["cell"]) for door in doors]
    barred = [mark for spot in spots for mark in cross(spot)]
    return [
        _sight_lines(measured, viewer, other) if floor in (home, goal) else Layer("answer"),
        path_layer(grid, found.path, viewer, floor, home),
        Layer("answer", barred, [Key("What bars the way", cross((0.8, 0.5)))] if barred else []),
        shot_layer(grid, found.shot_from if floor == (found.shot_floor or home) else None, viewer),
    ]


def _sight_lines(measured: Measurement, viewer: BoardToken, other: BoardToken) -> Layer:
    found = measured.answer
    trace = measured.answers.traces(viewer.token.id, [other.token.id]).get(other.token.id, Trace())
    trace = trace._replace(walls=trace.walls or tuple((one["a"], one["b"]) for one in found.in_the_way if "a" in one))
    screens = (one for one in measured.battle.creatures if one.token.id in trace.screens)
    return sight_line_layer(viewer, other, found.target, trace, map(measured.answers.placed, screens))


def move_price(bench: Bench, token_id: str, move: dict[str, Any], beside: str | None) -> dict[str, Any]:
    """Under the notes' game and a second one. A game without a grid is always set beside one that has."""
    if not (beside or bench.answers().game.moves_on_the_grid):
        beside = DEFAULT_RULES
    boards = []
    for game in (None, *filter(None, [beside])):
        scene = bench.answers(game).battle.scene
        drawn = typed_move(token_id, move, partial(same_place, on=bench.scene, wanted=scene))
        boards.append(bench.building(game).layers.answers(replace(scene, moves=(drawn,))).board_for(()))
    first, *others = boards
    games = [(first, [move_words(leg, first) + " A wall stops it there." * leg.blocked for leg in first.moves])]
    if first.moves[1:]:
        inches, turns = sum(leg.cost_in for leg in first.moves), sum(leg.turns for leg in first.moves)
        games[0][1].append(f"In all, {measure_of(inches, 'inches')} in {count_of(turns, 'turn')}.")
    games += [(board, [f"{price_words(leg, board)[-1]}." for leg in board.moves]) for board in others]
    return {
        "title": "The move as drawn",
        "games": [{"title": board.rules.title, "lines": lines} for board, lines in games],
        **overlay_of(bench.pen, [way_layer(first, first.grid.box)._replace(name="answer")]),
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
    game = bench.answers(players=players).game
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
    found, board = bench.encounter().survey_for(side), bench.answers().board_for(())
    *under, over = survey_layers(board, found, bool(bench.art))
    return {"lines": found.lines, **overlay_of(bench.pen, under, [over])}


def guide(bench: Bench) -> dict[str, Any]:
    """The floor to align this one by: the next on the way to the one that the map opens on."""
    building = bench.building().scene
    here, opening = bench.floors.index(bench.floor), bench.floors.index(building.floor)
    floor = floors_of(building)[here + (opening > here) - (opening < here)]
    return {"name": floor.floor, "art": bench.kept_art.of(floor).version, "walls": [wall[:2] for wall in floor.walls]}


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
            for finding in encounter.check_floor()
        ]
    }
