"""A scene that players may see: nothing hidden, and no trace of it."""

import re
from dataclasses import replace

from converter.edits.secret_doors import without_secret_doors
from converter.model.scene import Scene

_NUMBERED_NAME = re.compile(r"^Token \d+$")


def for_players(scene: Scene) -> Scene:
    """Hidden tokens and lights go, with warnings and areas' names; a shut secret door joins its wall."""
    shown = [token for token in scene.tokens if not token.hidden]
    # Ids and names that we numbered would show a gap where a hidden token was.
    ids = {
        token.id: f"token-{number}" if token.id.rpartition("-")[2].isdecimal() else token.id
        for number, token in enumerate(shown, 1)
    }
    return replace(
        scene,
        source={key: value for key, value in scene.source.items() if key != "notes"},
        origin=replace(scene.origin, for_players=True),
        walls=without_secret_doors(scene.walls),
        lights=tuple(light for light in scene.lights if not light.hidden),
        areas=tuple(area._replace(name=None) for area in scene.areas),
        tokens=tuple(
            token._replace(id=ids[token.id], name=_NUMBERED_NAME.sub(f"Token {number}", token.name))
            for number, token in enumerate(shown, 1)
        ),
        moves=tuple(move._replace(figure=ids[move.figure]) for move in scene.moves if move.figure in ids),
        warnings=tuple(notice for notice in scene.warnings if notice.code in ("hex-grid", "gridless", "cells-split")),
    )
