"""A map's walls as a careful GM would have drawn them, to be written back to a VTT."""

import math
from collections import Counter
from collections.abc import Sequence

from converter.model.board import Board
from converter.model.cells import Point
from converter.model.scene import Wall
from converter.repair.duplicates import without_duplicates
from converter.repair.enlargement import enlarged_walls, shrunk_walls
from converter.repair.gaps import ROUNDING_CELLS
from converter.repair.repairing import undone_enlargement


def mended_walls(board: Board) -> tuple[Wall, ...]:
    """The scene's walls with gaps closed, duplicates merged and zero-length walls gone.

    A gap is closed by a short wall of its own. Where that would be a sliver of a door, or too short
    for a VTT to hold, the loose end is moved across the gap instead.
    """
    walls, _ = without_duplicates(wall for wall in board.scene.walls if wall.a != wall.b)
    moves, added = _closures(walls, _bridges_on_the_picture(board))
    moved = (wall._replace(a=moves.get(wall.a, wall.a), b=moves.get(wall.b, wall.b)) for wall in (*walls, *added))
    return tuple(wall for wall in moved if wall.a != wall.b)


def _bridges_on_the_picture(board: Board) -> tuple[Wall, ...]:
    """Where the grid has its walls shrunk, the bridges between them are enlarged again to meet the drawn ones."""
    factor = undone_enlargement(board)
    if factor is None:
        return board.bridges
    pairs = zip(shrunk_walls(board.scene, factor), board.scene.walls, strict=True)
    drawn_ends = {end: drawn for small, large in pairs for end, drawn in ((small.a, large.a), (small.b, large.b))}
    return tuple(
        large._replace(a=drawn_ends.get(small.a, large.a), b=drawn_ends.get(small.b, large.b))
        for small, large in zip(board.bridges, enlarged_walls(board.bridges, board.scene, factor), strict=True)
    )


def _closures(walls: Sequence[Wall], bridges: Sequence[Wall]) -> tuple[dict[Point, Point], list[Wall]]:
    """The ends to move, and the walls to add."""
    walls_at = Counter(end for wall in walls for end in (wall.a, wall.b))
    loose_door_ends = {end for wall in walls if wall.is_door for end in (wall.a, wall.b) if walls_at[end] == 1}
    moves: dict[Point, Point] = {}
    pinned: set[Point] = set()
    added: list[Wall] = []
    for bridge in bridges:
        is_rounding = math.dist(bridge.a, bridge.b) < ROUNDING_CELLS
        for end, across in ((bridge.a, bridge.b), (bridge.b, bridge.a)):
            may_move = (is_rounding and walls_at[end]) or (bridge.is_door and end in loose_door_ends)
            if may_move and end not in pinned:
                moves[end] = moves.get(across, across)
                pinned |= {end, across}
                break
        else:
            added.append(_jamb(bridge) if bridge.is_door else bridge)
    return moves, added


def _jamb(door: Wall) -> Wall:
    """A wall that stops what the shut door does."""
    if not door.stops_movement_when_shut:
        return door._replace(kind="curtain", open=False, movement=None)
    if door.sight_when_shut == "passes":
        return door._replace(kind="window", open=False, sight=None)
    return door._replace(kind="wall", open=False)
