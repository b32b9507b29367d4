"""Where a drawn line is stopped by a wall. It may graze a wall's end or slide along it, but never cross."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from converter.geometry.arrays import Floats
from converter.geometry.segments import cross, distance_to, dot, norm, sides_of, touching_box
from converter.model.cells import Point
from converter.model.scene import Box
from converter.raster.ground import NUDGE
from converter.raster.layout import Layout

_TOUCH = 1e-7
_SAME_ANGLE = 1e-6
_BOTH_SIDES = frozenset(("left", "right"))


class Stop(NamedTuple):
    leg: int
    at: Point


def first_stop(line: Sequence[Point], layout: Layout) -> Stop | None:
    """Follow the line as a thread that can be eased to its left or right, until neither side is free."""
    points = np.array(line, dtype=float)
    sides = _BOTH_SIDES
    for leg in range(len(points) - 1):
        start, end = points[leg], points[leg + 1]
        walls = _walls_near(start, end, layout)
        heading = (end - start) / norm(end - start)
        for at in _contacts(start, end, walls, include_start=leg == 0):
            touching = walls[distance_to(at, walls[:, :2], walls[:, 2:]) <= _TOUCH]
            arms = (touching.reshape(-1, 2) - at)[norm(touching.reshape(-1, 2) - at) > 2 * _TOUCH]
            is_waypoint = norm(at - end) <= _TOUCH
            onward = points[leg + 2] - end if is_waypoint and leg + 2 < len(points) else heading
            if leg == 0 and norm(at - start) <= _TOUCH:
                # A figure on a wall stands just east or south of it, and on the map's side of the rim.
                inward = np.where(at >= np.subtract(layout.rim[2:], _TOUCH), -1, 1)
                back = np.multiply(NUDGE, inward)
            elif _meets_a_face(at, heading, touching):
                return Stop(leg, (float(at[0]), float(at[1])))
            else:
                back = -heading
            free, sliding = _free_sides(back, onward, arms)
            if not sides & free:
                return Stop(leg, (float(at[0]), float(at[1])))
            sides = sides & free if sliding else _BOTH_SIDES
    return None


def _walls_near(start: Floats, end: Floats, layout: Layout) -> Floats:
    barriers, margin = layout.movement, 2 * _TOUCH
    box = Box(*(np.minimum(start, end) - margin), *(np.maximum(start, end) + margin))
    near = np.flatnonzero(touching_box(barriers.segments, box))
    # A one-way wall counts when the leg heads from the side that it stops towards the other.
    segments, side = barriers.segments[near], barriers.side_stopped[near]
    faces = (side == 0) | (side * cross(segments[:, 2:] - segments[:, :2], end - start) < 0)
    return np.vstack([segments[faces], sides_of(layout.rim)])


def _contacts(start: Floats, end: Floats, walls: Floats, include_start: bool) -> Iterator[Floats]:
    """The points, in order, where a leg crosses a wall, passes a wall's end, or starts or ends on a wall."""
    along, a, b = end - start, walls[:, :2], walls[:, 2:]
    length = float(norm(along))
    turn = cross(along, b - a)
    crossing = cross(a - start, b - a)[turn != 0] / turn[turn != 0]
    shares = np.concatenate([[0, 1], crossing, dot(walls.reshape(-1, 2) - start, along) / length**2])
    owners = np.concatenate([np.flatnonzero(turn != 0), np.repeat(np.arange(len(walls)), 2)])
    spots = start + np.clip(shares, 0, 1)[:, None] * along
    on_wall = np.concatenate(
        [
            (distance_to(spots[:2, None], a, b) <= _TOUCH).any(axis=1),
            distance_to(spots[2:], a[owners], b[owners]) <= _TOUCH,
        ]
    )
    passed = -math.inf if include_start else 0.0
    for share in np.sort(np.clip(shares[on_wall], 0, 1)).tolist():
        if (share - passed) * length > _TOUCH:
            passed = share
            yield start + share * along


def _meets_a_face(at: Floats, heading: Floats, touching: Floats) -> bool:
    a, b = touching[:, :2], touching[:, 2:]
    between_ends = np.minimum(norm(a - at), norm(b - at)) > 2 * _TOUCH
    return bool((between_ends & (np.abs(cross(heading, b - a)) > _SAME_ANGLE * norm(b - a))).any())


def _free_sides(back: Floats, onward: Floats, arms: Floats) -> tuple[frozenset[str], bool]:
    """On which sides a path through a point misses the walls that meet there, and if it goes on along one."""
    ahead = math.atan2(float(cross(back, onward)), float(dot(back, onward))) % math.tau
    angles = np.arctan2(cross(back, arms), dot(back, arms)) % math.tau
    sliding = np.abs(angles - ahead) <= _SAME_ANGLE
    beside = angles[~sliding & (angles > _SAME_ANGLE) & (angles < math.tau - _SAME_ANGLE)]
    taken = {"left" if angle < ahead else "right" for angle in beside.tolist()}
    return _BOTH_SIDES - taken, bool(sliding.any())
