"""What the page shows of light: the lights, the shade, and whom it hides."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from converter.encounter.answers import Answers
from converter.model.board import PERCEIVED_NAMES, SIGHT_NAMES, Board, Target
from converter.model.cells import Point
from converter.model.lighting import Light
from converter.model.scene import Scene, Token
from converter.model.words import listed, plain
from converter.pictures.light import shade_layer
from converter.workbench.bench import Bench
from converter.workbench.markup import overlay_of

MOST_VIEWERS = 8


def glow_of(light: Light, scene: Scene) -> dict[str, Any]:
    """In feet, as the page's forms have it."""
    bright, dim = (plain(cells * scene.cell_ft, 1) for cells in (light.bright, light.radius))
    return {"bright": bright, "dim": dim, "darkens": light.darkens, "angle": light.angle}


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
    stated = [section["ambient"] for _, section in bench.notes.sections(bench.source) if "ambient" in section]
    now = bench.encounter().scene.lighting
    return {
        "own": bench.source.lighting.ambient,
        "chosen": stated[-1] if stated else "source",
        "isDay": now.ambient == "bright" and not now.regions,
    }


def shade_of(bench: Bench, answers: Answers, board: Board, viewers: Collection[str]) -> dict[str, Any] | None:
    """None where all is bright. With no `viewers`, it is the party that looks."""
    if board.light is None:
        return None
    return overlay_of(bench.pen, [shade_layer(board, bool(bench.art))]) | _ill_seen(answers, viewers)


def shade_while_dragging(
    bench: Bench, chosen: Sequence[str], places: Mapping[str, Point], light: Mapping[str, Any] | None
) -> dict[str, Any]:
    """As it would be with some tokens at these `places`, by id, or with the light of some `index` `at` another."""
    encounter = bench.encounter()
    scene, to = encounter.scene, dict[str | int, Point]()
    for key, (x, y) in (*places.items(), *([(light["index"], light["at"])] if light else [])):
        to[key] = x, y
    tokens = tuple(one._replace(at=to.get(one.id, one.at)) for one in scene.tokens)
    lights = tuple(one._replace(at=to.get(index, one.at)) for index, one in enumerate(scene.lights))
    answers = encounter.layers.answers(replace(scene, tokens=tokens, lights=lights, moves=()))
    return {"shade": shade_of(bench, answers, answers.board_for(()), chosen[:MOST_VIEWERS])}


def _ill_seen(answers: Answers, ids: Collection[str]) -> dict[str, Any]:
    """By id, the living whom no viewer sees plainly: `dimly`, `unseen` for want of light, or `blocked`."""
    everyone = answers.battle.creatures
    living = [one for one in everyone if not (one.token.dead or one.synthetic)]
    viewers = [one for one in everyone if one.token.id in ids] or [one for one in living if _is_of_the_party(one.token)]
    if not viewers:
        return {"illSeen": {}, "lines": []}
    views, looking = [answers.game.view(one, False) for one in viewers], {one.index for one in viewers}
    best, others = (
        np.min([view.perceived for view in views], axis=0),
        [one for one in living if one.index not in looking],
    )
    found = {
        one.token.id: PERCEIVED_NAMES[best[one.index]]
        if any(view.sightings[one.index].sight != "none" for view in views)
        else "blocked"
        for one in others
    }
    who = listed([one.token.name for one in viewers], 3) if ids else "the party"
    headings = {"unseen": f"Too dark for {who} to see", "dimly": f"Seen dimly by {who}", "blocked": "Out of sight"}
    names = {how: [one.token.name for one in others if found[one.token.id] == how] for how in headings}
    return {
        "illSeen": {key: how for key, how in found.items() if how in headings},
        "lines": [(how, f"{headings[how]}: {listed(some, 5)}") for how, some in names.items() if some],
    }


def _is_of_the_party(token: Token) -> bool:
    """As a handout counts it."""
    return token.side == "friendly" and not token.is_kept_from_players
