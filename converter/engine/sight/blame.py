"""Which wall to name for a target that is hidden on the grid."""

import numpy as np

from converter.engine.battle import Battle, Creature
from converter.engine.sight.lines import covered_height
from converter.engine.sight.walls import Obstruction, SightWalls
from converter.geometry import Bools, Floats, Ints, distance_to, meeting_point
from converter.geometry.rays import Rays, cast, comes_between, shares_at
from converter.model.units import SAME_HEIGHT_CELLS

_INSET_CELLS = 0.01


def hiding_by_height(walls: SightWalls, rays: Rays, among: Ints) -> Ints:
    """For each ray, ground that stops it or a wall lower than one of its ends; -1 if a full wall does, or none."""
    if walls.all.spans is None or rays.end_heights is None:
        return np.full(len(rays.eye), -1)
    blockers, highest = walls.all.subset(among), np.maximum(rays.eye_height, rays.end_heights)
    is_past_full_walls = cast(rays, blockers, exempt=lambda ray, wall: walls.are_low(among[wall], highest[ray])) < 0
    return np.where(is_past_full_walls, np.append(among, -1)[cast(rays, blockers)], -1)


def first_of_kind(walls: SightWalls, starts: Floats, ends: Floats, counts: Bools, kind: str) -> Obstruction | None:
    """The nearest wall of this kind on the first line that meets one."""
    line, wall = _met(walls, starts, ends, counts)
    is_named = np.array([walls.kind(one) == kind for one in wall.tolist()], dtype=bool)
    if not is_named.any():
        return None
    first = line[is_named].min()
    return _nearest(walls, starts[first], ends[first], wall[is_named & (line == first)])


def to_blame(walls: SightWalls, starts: Floats, ends: Floats, counts: Bools, is_screened: bool) -> Obstruction | None:
    """Of `lines_between`: the nearest wall that stops the centre line, or else the one that stops most lines."""
    line, wall = _met(walls, starts, ends, counts)
    is_limited = walls.all.limited[wall]
    limited, solid = (np.bincount(line[some], minlength=len(starts))[line] for some in (is_limited, ~is_limited))
    stops = ~is_limited | ((limited > 1) & (solid == 0))  # sight passes one limited wall
    line, wall = line[stops], wall[stops]
    if (line == 0).any():
        return _nearest(walls, starts[0], ends[0], wall[line == 0])
    if not len(line) or is_screened:
        return None
    most = np.argmax(np.bincount(wall), keepdims=True)
    first = line[wall == most].min()
    return _nearest(walls, starts[first], ends[first], most)


def _met(walls: SightWalls, starts: Floats, ends: Floats, counts: Bools) -> tuple[Ints, Ints]:
    """Pairs of a line and one of the walls that count that it meets."""
    line, wall = walls.barriers.meetings(starts[:, :2], ends[:, :2])
    eyes, segments = starts[line, :2], walls.all.segments[wall]
    stops = counts[wall] & walls.barriers.faces(wall, eyes)
    if walls.all.spans is not None:
        shares = shares_at(ends[line, :2] - eyes, segments[:, :2] - eyes, segments[:, 2:] - eyes)
        stops &= comes_between(starts[line, 2], ends[line, 2], shares, walls.spans[wall])
    return line[stops], wall[stops]


def _nearest(walls: SightWalls, start: Floats, end: Floats, met: Ints) -> Obstruction:
    """Of those that a line has `met`."""
    segments = walls.all.segments
    wall = int(met[np.argmin(distance_to(start[:2], segments[met, :2], segments[met, 2:]))])
    return walls.obstruction(wall, meeting_point(start[:2], end[:2], segments[wall]))


def lines_between(battle: Battle, viewer: Creature, other: Creature) -> tuple[Floats, Floats]:
    """Their ends as `[x, y, height]`: centre to centre, then corner to corner."""

    def inset_corners(one: Creature) -> Floats:
        points = battle.grid.corners(battle.grid.index_of(one.cell), one.form)
        inset: Floats = points + (battle.grid.centre(one.cell, one.form) - points) * (2 * _INSET_CELLS / one.size)
        return inset

    own, theirs = inset_corners(viewer), inset_corners(other)
    starts = np.vstack([battle.centre_of(viewer), np.repeat(own, len(theirs), axis=0)])
    ends = np.vstack([battle.centre_of(other), np.tile(theirs, (len(own), 1))])
    return np.insert(starts, 2, viewer.head, axis=1), np.insert(ends, 2, other.head, axis=1)


def lines_of_cover(battle: Battle, viewer: Creature, eyes: Ints, other: Creature) -> tuple[Floats, Floats]:
    """Likewise, between their centres and their cells: to the head, to the part that cover hides, and low down."""
    own = np.vstack([battle.centre_of(viewer), battle.layout.points[eyes]])
    theirs = np.vstack([battle.centre_of(other), battle.layout.points[battle.cells_of(other)]])
    starts, ends = np.repeat(own, len(theirs), axis=0), np.tile(theirs, (len(own), 1))
    floor = max(viewer.feet, other.feet) + 2 * SAME_HEIGHT_CELLS
    heights = (viewer.head, other.head), (viewer.head, covered_height(other)), (floor, floor)
    return (
        np.vstack([np.insert(starts, 2, start, axis=1) for start, _ in heights]),
        np.vstack([np.insert(ends, 2, end, axis=1) for _, end in heights]),
    )
