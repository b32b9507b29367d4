"""Secret doors made into wall, with no seam, gap or order that marks where they were."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from converter import progress
from converter.geometry import lines_from, segments_in, segments_of
from converter.model.cells import Point, distance_to_segment
from converter.model.scene import Wall

_TOUCHING_CELLS = 0.05
_NEARLY_STRAIGHT_CELLS = 0.02  # more than rounding to pixels bends a wall
_DEAD_STRAIGHT_CELLS = 1e-9
_NARROWEST_DOOR_CELLS = 0.4  # a joint between two shorter walls is part of a curve
_MOST_AT_A_JOINT = 8


def without_secret_doors(walls: Sequence[Wall]) -> tuple[Wall, ...]:
    """An open one is an ordinary door. Every straight run of wall is joined up, whether it held one or not."""
    doors, secret, fixed = list[Wall](), list[Wall](), list[Wall]()
    for wall in (wall._replace(locked=False) for wall in walls if wall.a != wall.b):
        if wall.kind == "secret-door" and not wall.open:
            plain = wall._replace(kind="wall", movement=None)
            secret.append(plain._replace(kind="window", sight=None) if wall.sight == "passes" else plain)
        elif wall.is_door:
            doors.append(wall._replace(kind="door"))
        else:
            fixed.append(wall)
    secret = _joined(secret, [*fixed, *doors])  # a double door is disguised as one
    others, neighbours = [*fixed, *doors], defaultdict[int, list[Wall]](list)
    tree = shapely.STRtree(lines_from(segments_of(others)))
    for door, other in tree.query(lines_from(segments_of(secret)), "dwithin", _TOUCHING_CELLS).T.tolist():
        neighbours[door].append(others[other])
    fixed += filter(None, (_disguised(door, neighbours[index]) for index, door in enumerate(secret)))
    return (*_joined(fixed, doors), *doors)


def _disguised(door: Wall, neighbours: Sequence[Wall]) -> Wall | None:
    """As more of the wall that it continues, or None if one lies beneath it. It never becomes easier to see through."""
    models = []
    for wall in sorted(neighbours, key=lambda wall: wall[:2]):
        is_a_model = wall.kind in ("wall", door.kind)
        if is_a_model and _touches(door.a, wall) and _touches(door.b, wall):
            return None
        for way in (wall, wall.reversed()):
            for piece in (door, door.reversed()):
                is_in_line = distance_to_segment(way.a, piece.a, way.b) <= _NEARLY_STRAIGHT_CELLS
                overlaps = is_in_line and _touches(way.a, piece) and _touches(piece.b, way)
                if _reaches(way, piece.b) or (overlaps and math.dist(piece.a, way.a) > _TOUCHING_CELLS):
                    door = piece._replace(b=way.a)
                    models += [(way, way.a)] if is_a_model and is_in_line else []
                    break
    if not models:
        return door
    model, joint = min(models, key=lambda pair: pair[0].kind != door.kind)
    door = door.reversed() if math.dist(door.a, joint) < math.dist(door.b, joint) else door
    return model._replace(a=door.a, b=door.b)


def _touches(point: Point, wall: Wall) -> bool:
    return distance_to_segment(point, wall.a, wall.b) <= _TOUCHING_CELLS


def _reaches(wall: Wall, point: Point) -> bool:
    return math.dist(wall.a, point) <= _TOUCHING_CELLS < math.dist(wall.b, point)


def _joined(walls: Sequence[Wall], others: Sequence[Wall]) -> list[Wall]:
    """In an order of their own. A run keeps its slight bends where straightening would part it from another wall."""
    runs = list(_runs(walls))
    if not runs:
        return []
    points = [point for run in runs for point in (run[0].a, *(wall.b for wall in run))]
    owners = np.repeat(np.arange(len(runs)), [len(run) + 1 for run in runs])
    drawn = np.concatenate([np.asarray(shapely.linestrings(points, indices=owners)), lines_from(segments_of(others))])
    exact, lines = (shapely.simplify(drawn, bend) for bend in (_DEAD_STRAIGHT_CELLS, _NEARLY_STRAIGHT_CELLS))
    moved = np.flatnonzero(shapely.get_num_points(lines) < shapely.get_num_points(exact))
    which, other = shapely.STRtree(drawn).query(drawn[moved], "dwithin", _DEAD_STRAIGHT_CELLS)
    pairs = np.array([moved[which], other])
    while (parted := ~shapely.dwithin(lines[pairs[0]], lines[pairs[1]], _DEAD_STRAIGHT_CELLS)).any():
        lines[pairs[:, parted]] = exact[pairs[:, parted]]
        pairs = pairs[:, ~parted]
    segments, owners = segments_in(lines[: len(runs)])
    pieces = (
        runs[run][0]._replace(a=tuple(a), b=tuple(b)) for (a, b), run in zip(segments.tolist(), owners, strict=True)
    )
    return sorted(map(_pointing_east, pieces), key=lambda wall: wall[:2])


def _runs(walls: Sequence[Wall]) -> Iterator[list[Wall]]:
    """Like walls, end to end and nearly in line; exactly so where a third wall ends at their joint."""
    ordered = sorted(dict.fromkeys(_pointing_east(wall._replace(id=None)) for wall in walls), key=lambda one: one[:2])
    leaving = defaultdict[Point, list[Wall]](list)
    for wall in ordered:
        leaving[wall.a].append(wall)
        leaving[wall.b].append(wall.reversed())
    unused = set(ordered)

    def extend(run: list[Wall]) -> list[Wall]:
        while ways := [
            way
            for way in leaving[run[-1].b][:_MOST_AT_A_JOINT]
            if _pointing_east(way) in unused and _continues(run[-1], way, len(leaving[way.a]) == 2)
        ]:
            run.append(ways[0])
            unused.remove(_pointing_east(ways[0]))
        return run

    for wall in ordered:
        progress.repeat()
        if wall in unused:
            unused.remove(wall)
            yield extend([one.reversed() for one in extend([wall.reversed()])[::-1]])


def _pointing_east(wall: Wall) -> Wall:
    return wall if wall.a <= wall.b else wall.reversed()


def _continues(wall: Wall, way: Wall, may_bend: bool) -> bool:
    may_be_a_door = max(math.dist(wall.a, wall.b), math.dist(way.a, way.b)) >= _NARROWEST_DOOR_CELLS
    bend = _NEARLY_STRAIGHT_CELLS if may_bend and may_be_a_door else _DEAD_STRAIGHT_CELLS
    is_onward = math.dist(wall.a, way.b) > max(math.dist(wall.a, wall.b), math.dist(way.a, way.b))
    return wall[2:] == way[2:] and is_onward and distance_to_segment(wall.b, wall.a, way.b) <= bend
