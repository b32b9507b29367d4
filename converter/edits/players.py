"""A scene that players may see: nothing hidden, and no trace of it."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from converter.model.cells import Point
from converter.model.scene import Scene, Wall

_JOINED_DIGITS = 2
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
        walls=_without_secrets(scene.walls),
        lights=tuple(light for light in scene.lights if not light.hidden),
        areas=tuple(area._replace(name=None) for area in scene.areas),
        tokens=tuple(
            token._replace(id=ids[token.id], name=_NUMBERED_NAME.sub(f"Token {number}", token.name))
            for number, token in enumerate(shown, 1)
        ),
        moves=tuple(move._replace(figure=ids[move.figure]) for move in scene.moves if move.figure in ids),
        warnings=tuple(notice for notice in scene.warnings if notice.code in ("hex-grid", "gridless", "cells-split")),
    )


def _without_secrets(walls: Iterable[Wall]) -> tuple[Wall, ...]:
    """Every straight run of plain wall is joined up and sorted, so no seam or order marks a secret door."""
    plain: list[Wall] = []
    others: list[Wall] = []
    for wall in walls:
        if wall.kind == "secret-door":
            found = wall._replace(kind="door")
            wall = found if wall.open else Wall(wall.a, wall.b, top=wall.top, bottom=wall.bottom)
        is_plain = wall == Wall(wall.a, wall.b, top=wall.top, bottom=wall.bottom, id=wall.id)
        (plain if is_plain else others).append(wall._replace(locked=False))
    joined = _joined([wall._replace(a=min(wall[:2]), b=max(wall[:2]), id=None) for wall in plain])
    return (*sorted(joined, key=lambda wall: wall[:2]), *others)


def _joined(walls: list[Wall]) -> list[Wall]:
    def spot(point: Point) -> Point:
        return round(point[0], _JOINED_DIGITS), round(point[1], _JOINED_DIGITS)

    runs: list[Wall] = []
    ending_at: dict[Point, list[int]] = defaultdict(list)
    for wall in sorted(walls, key=lambda wall: wall[:2]):
        before = ending_at[spot(wall.a)]
        run = next((index for index in before if _continues(runs[index], wall)), None)
        if run is None:
            run = len(runs)
            runs.append(wall)
        else:
            before.remove(run)
            runs[run] = runs[run]._replace(b=wall.b)
        ending_at[spot(wall.b)].append(run)
    return runs


def _continues(run: Wall, wall: Wall) -> bool:
    """Joining must not pull the joint away from a third wall that ends there, so it has to be dead straight."""
    (ax, ay), (bx, by), (cx, cy) = run.a, run.b, wall.b
    bend = abs((bx - ax) * (cy - ay) - (by - ay) * (cx - ax))
    return run[2:] == wall[2:] and bend <= 1e-9 * math.dist(run.a, wall.b)
