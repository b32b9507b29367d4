"""A scene that players may see: nothing hidden, and no seam, gap or order that marks where a secret door is."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from converter.model.cells import Point, distance_to_segment
from converter.model.notices import kind_of
from converter.model.scene import Scene, Wall

_NUMBERED_NAME = re.compile(r"^Token \d+$")

_TOUCHING_CELLS = 0.05
_NEARLY_STRAIGHT_CELLS = 0.02  # more than rounding to pixels bends a wall
_DEAD_STRAIGHT_CELLS = 1e-9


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
        warnings=tuple(notice for notice in scene.warnings if kind_of(notice.code).for_players),
        merged_doors=(),
    )


def without_secret_doors(walls: Iterable[Wall]) -> tuple[Wall, ...]:
    """An open one is an ordinary door. Every straight run of wall is joined up, whether it held one or not."""
    kept: list[Wall] = []
    secret: list[Wall] = []
    for wall in walls:
        if wall.kind == "secret-door" and not wall.open:
            secret.append(wall._replace(kind="wall", locked=False, movement=None, id=None))
        else:
            kept.append(wall._replace(kind="door" if wall.is_door else wall.kind, locked=False))
    for door in secret:
        _absorb(door, kept)
    plain = [_pointing_east(wall._replace(id=None)) for wall in kept if wall.kind == "wall"]
    return (*sorted(_joined(plain), key=lambda wall: wall[:2]), *(wall for wall in kept if wall.kind != "wall"))


def _absorb(door: Wall, walls: list[Wall]) -> None:
    """Add a door to the walls as more of whichever it continues, unless one already lies beneath it."""
    for wall in walls:
        if wall.kind == "wall" and all(distance_to_segment(end, *wall[:2]) <= _TOUCHING_CELLS for end in door[:2]):
            return
    piece, has_a_model = door, False
    for end in door[:2]:
        piece = piece if piece.b == end else piece.reversed()
        neighbours = [(wall, wall) for wall in walls if _reaches(wall.a, wall.b, end)]
        neighbours += [(wall, wall.reversed()) for wall in walls if _reaches(wall.b, wall.a, end)]
        if neighbours:
            piece = piece._replace(b=min((way.a for _, way in neighbours), key=lambda joint: math.dist(joint, end)))
        for wall, way in neighbours:
            if way.kind == "wall" and distance_to_segment(way.a, piece.a, way.b) <= _NEARLY_STRAIGHT_CELLS:
                piece, has_a_model = piece if has_a_model else way._replace(a=piece.a, b=piece.b, id=None), True
                # Straightening would pull the joint away from any third wall that ends there.
                if len(neighbours) == 1 and way._replace(id=None)[2:] == piece[2:]:
                    walls.remove(wall)
                    piece = piece._replace(b=way.b)
    walls.append(piece)


def _reaches(near: Point, far: Point, point: Point) -> bool:
    return math.dist(near, point) <= _TOUCHING_CELLS < math.dist(far, point)


def _pointing_east(wall: Wall) -> Wall:
    return wall if wall.a <= wall.b else wall.reversed()


def _joined(walls: list[Wall]) -> list[Wall]:
    runs: list[Wall] = []
    ending_at: dict[Point, list[int]] = defaultdict(list)
    for wall in sorted(walls, key=lambda wall: wall[:2]):
        run = next((index for index in ending_at[wall.a] if _continues(runs[index], wall)), None)
        if run is None:
            run = len(runs)
            runs.append(wall)
        else:
            ending_at[wall.a].remove(run)
            runs[run] = runs[run]._replace(b=wall.b)
        ending_at[wall.b].append(run)
    return runs


def _continues(run: Wall, wall: Wall) -> bool:
    return run[2:] == wall[2:] and distance_to_segment(wall.a, run.a, wall.b) <= _DEAD_STRAIGHT_CELLS
