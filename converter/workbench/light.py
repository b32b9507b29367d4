"""What the page shows of light: the lights, the shade, and whom it hides."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import shapely

from converter.encounter.answers import Answers
from converter.model.board import PERCEIVED_NAMES, PLAINLY, SIGHT_NAMES, Board, Part, Target
from converter.model.cells import Box, Point, grown
from converter.model.lighting import Light, light_as_typed
from converter.model.scene import Scene, Token
from converter.model.units import up_to_a_tenth
from converter.model.words import listed
from converter.pictures.layers import Layer
from converter.pictures.light import shade_layer
from converter.pictures.tokens import display_names
from converter.workbench.bench import Bench
from converter.workbench.markup import cut_to_box, legend_of

MOST_VIEWERS = 8

_LEAST_BLOCK_CELLS, _MOST_BLOCKS_ACROSS = 24, 6


def glow_of(light: Light, scene: Scene) -> dict[str, Any]:
    """As the notes would have it. The radii are rounded up, so that saving them again loses no cell."""
    typed = light_as_typed(light._replace(facing=None, hidden=False), scene.cell_ft)
    return typed | {key: up_to_a_tenth(typed[key]) for key in ("bright", "dim")}


def how_seen(target: Target) -> str:
    """The worse of its sight and its light, in sight's words, by which the page colours and sorts it."""
    return SIGHT_NAMES[max(SIGHT_NAMES.index(target.sight), PERCEIVED_NAMES.index(target.perceived or "plainly"))]


def lights_of(scene: Scene) -> list[dict[str, Any]]:
    return [
        glow_of(light, scene)
        | {
            "at": light.at,
            "cell": scene.grid.name_at(light.at),
            "facing": light.facing,
            "lit": scene.lighting.turns_on(light),
        }
        for light in scene.lights
    ]


def ambient_of(bench: Bench) -> dict[str, Any]:
    floor = bench.floor_as_read
    stated = [section["ambient"] for _, section in bench.notes.sections(floor) if "ambient" in section]
    return {
        "own": floor.lighting.ambient,
        "chosen": stated[-1] if stated else "source",
        "isDay": bench.scene.lighting.is_daylit,
    }


def shade_of(bench: Bench, answers: Answers, board: Board, viewers: Collection[str]) -> dict[str, Any] | None:
    """None where all is bright. With no `viewers`, it is the party that looks."""
    if board.light is None:
        return None
    bench.shades = dict(_shaded_blocks(bench, board))
    layers, blocks = zip(*bench.shades.values(), strict=True)
    drawn = {"blocks": blocks, "legend": legend_of(bench.pen, layers), "definitions": bench.pen.definitions()}
    return drawn | _ill_seen(answers, viewers)


def shade_while_dragging(
    bench: Bench, chosen: Sequence[str], places: Mapping[str, Point], light: Mapping[str, Any] | None
) -> dict[str, Any]:
    """As it would be with some tokens at these `places`, by id, or with the light of some `index` `at` another."""
    scene, points = bench.scene, {token_id: (x, y) for token_id, (x, y) in places.items()}
    tokens = tuple(one._replace(at=points.get(one.id, one.at)) for one in scene.tokens)
    lights = tuple(
        one._replace(at=tuple(light["at"])) if light and index == light["index"] else one
        for index, one in enumerate(scene.lights)
    )
    answers = bench.building().layers.answers(replace(scene, tokens=tokens, lights=lights, moves=()))
    return {"shade": shade_of(bench, answers, answers.board_for(()), chosen[:MOST_VIEWERS])}


def _shaded_blocks(bench: Bench, board: Board) -> Iterator[tuple[object, tuple[Layer, str]]]:
    """Each with what it rests on, so that a torch has only the blocks round it drawn again, here and in the browser."""
    assert board.light is not None
    grid, whole, look = board.grid, grown(board.grid.box, 1), (board.scene.lighting.ambient, bool(bench.art))
    side = max(_LEAST_BLOCK_CELLS, max(grid.shape) // _MOST_BLOCKS_ACROSS)
    for left, top in product(np.arange(whole.left, whole.right, side), np.arange(whole.top, whole.bottom, side)):
        box = Box(left, top, left + side, top + side)
        window = grid.window(grown(box, 1))  # for the lines between it and the next
        rests_on = box, board.scene.extent, board.scene.hexes, look, board.light[window].tobytes()
        if not (drawn := bench.shades.get(rests_on)):
            cells = np.zeros(grid.shape, dtype=bool)
            cells[window] = True
            layer = shade_layer(replace(board, part=Part(cells, shapely.box(*box), box)), bool(bench.art))
            drawn = layer, cut_to_box(bench.pen, layer, box)
        yield rests_on, drawn


def _ill_seen(answers: Answers, ids: Collection[str]) -> dict[str, Any]:
    """By id, the living here whom no viewer sees plainly: `dimly`, `unseen` for want of light, or `blocked`."""
    everyone = answers.battle.creatures
    living = [one for one in everyone if not (one.token.dead or one.synthetic)]
    viewers = [one for one in everyone if one.token.id in ids] or [one for one in living if _is_of_the_party(one.token)]
    if not viewers:
        return {"illSeen": {}, "lines": []}
    perceived, in_sight = zip(*map(answers.perceived_by, viewers), strict=True)
    labels = display_names(list(map(answers.placed, everyone)))
    best, looking = np.min(perceived, axis=0), [one.index for one in viewers]
    reasons = {
        index: PERCEIVED_NAMES[best[index]] if any(one[index] for one in in_sight) else "blocked"
        for index in (one.index for one in living if not one.visits)
        if best[index] != PLAINLY and index not in looking
    }
    who = listed([labels[index] for index in looking], 3) if ids else "the party"
    headings = {"unseen": f"Too dark for {who} to see", "dimly": f"Seen dimly by {who}", "blocked": "Out of sight"}
    names = {why: [labels[index] for index in reasons if reasons[index] == why] for why in headings}
    return {
        "illSeen": {everyone[index].token.id: why for index, why in reasons.items()},
        "lines": [(why, f"{headings[why]}: {listed(some, 5)}") for why, some in names.items() if some],
    }


def _is_of_the_party(token: Token) -> bool:
    """As a handout counts it."""
    return token.side == "friendly" and not token.is_kept_from_players
