"""Naming what stands in the way of a sight line."""

import numpy as np

from converter.engine.creatures import Creature
from converter.engine.games.game import Details, Game
from converter.engine.sight.copies import CORNERS
from converter.geometry.arrays import Floats
from converter.geometry.segments import cross, nearest_points, norm
from converter.model.board import Target
from converter.model.cells import cell_at, cell_name
from converter.model.scene import Wall
from converter.model.stored import as_json

_INSET_CELLS = 0.01


def obstructions(game: Game, viewer: Creature, other: Creature, target: Target) -> list[Details]:
    """The creatures that screen a target, and the wall that does most to hide it."""
    if target.sight == "clear":
        return []
    creatures = creatures_in_the_way(target)
    barriers, counts = game.battle.layout.sight, game.sight.walls_for(viewer)
    starts, ends = _lines_between(game, viewer, other)
    line, wall = barriers.meetings(starts, ends)
    stops = counts[wall] & barriers.faces(wall, starts[line])
    line, wall = line[stops], wall[stops]
    # The centre line comes first. Where it is free, walls are blamed only if no creature is.
    on_centre = line == 0
    if not len(line) or (creatures and not on_centre.any()):
        return creatures
    if on_centre.any():
        segments = barriers.segments[wall[on_centre]]
        order = np.argsort(norm(nearest_points(starts[0], segments[:, :2], segments[:, 2:]) - starts[0]))
        chosen = int(wall[on_centre][order[0]])
    else:
        chosen = int(np.argmax(np.bincount(wall)))
    first = int(line[wall == chosen].min())
    at = meeting_point(starts[first], ends[first], barriers.segments[chosen])
    return [wall_entry(barriers.walls[chosen], at), *creatures]


def creatures_in_the_way(target: Target) -> list[Details]:
    return [{"kind": "creature", "name": name} for name in target.screened_by]


def wall_entry(wall: Wall, at: Floats) -> Details:
    entry = {"kind": "obstacle" if wall.object else wall.kind, "cell": cell_name(cell_at((at[0], at[1])))}
    return entry | {"a": as_json(wall.a), "b": as_json(wall.b)} | ({"id": wall.id} if wall.id else {})


def _lines_between(game: Game, viewer: Creature, other: Creature) -> tuple[Floats, Floats]:
    """Centre to centre, then each corner to each corner."""
    corners = [one.cell + CORNERS * (one.size - 2 * _INSET_CELLS) + _INSET_CELLS for one in (viewer, other)]
    centres = [game.centre_of(one) for one in (viewer, other)]
    starts, ends = np.repeat(corners[0], 4, axis=0), np.tile(corners[1], (4, 1))
    return np.vstack([centres[0], starts]), np.vstack([centres[1], ends])


def meeting_point(start: Floats, end: Floats, segment: Floats) -> Floats:
    """The point of a segment where the line from `start` to `end` crosses it, or comes nearest to."""
    a, b = segment[:2], segment[2:]
    turn = float(cross(end - start, b - a))
    return nearest_points(start + (end - start) * (cross(a - start, b - a) / turn if turn else 0), a, b)
