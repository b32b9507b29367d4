"""Steps that cost more than their ground: those over a wall or an obstacle, and those through a shut door."""

import math
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np
import shapely

from converter.geometry import Bools, Bytes, Floats, Ints, lines_from
from converter.geometry.barriers import Barriers
from converter.model.rules import Corners
from converter.model.scene import Wall
from converter.raster.heights import Stance, Uprights
from converter.raster.layout import Layout

Opens = Literal["none", "unlatched", "all"]  # which shut doors


class StepMap(NamedTuple):
    """By flat position. Each of the first three has a bit for each direction."""

    steps: Bytes  # all that can be taken
    vaults: Bytes  # those that go up on to something, or over it
    doors: Bytes  # those that need a door to be opened first
    astride: Bools  # where a token would be on or across what it vaults, and so cannot stop
    has_vaults: bool = False
    has_doors: bool = False


def with_doors_opened(layout: Layout, opens: Opens) -> Layout:
    return layout.with_doors(open=True) if opens == "all" else layout.unlatched if opens == "unlatched" else layout


def step_map(layout: Layout, vaulting: Layout | None, corners: Corners, form: int, opens: Opens) -> StepMap:
    """`vaulting` is the layout less the walls that can be crossed. A step that only it has is a vault."""

    def opened(one: Layout) -> Layout:
        return with_doors_opened(one, opens)

    def steps_in(one: Layout) -> Bytes:
        return one.steps(corners, form).ravel()

    def room_in(one: Layout) -> Bools:
        return one.has_room(form).ravel()

    grid, plain, none = layout.grid, steps_in(layout), np.zeros(layout.grid.count, dtype=np.uint8)
    if vaulting is None and opened(layout) is layout:
        return StepMap(plain, none, none, np.zeros(grid.count, dtype=bool))
    vaulting = vaulting or layout
    over, through, both = map(steps_in, (vaulting, opened(layout), opened(vaulting)))
    astride = room_in(opened(vaulting)) & ~room_in(opened(layout))
    in_a_doorway = room_in(opened(vaulting)) & ~room_in(vaulting)
    needs_both = both & ~(over | through)
    vaults = np.asarray((over & ~plain) | needs_both, dtype=np.uint8)
    doors = np.asarray((through & ~(plain | over)) | needs_both, dtype=np.uint8)
    # Getting down is part of the vault, and a large token's later steps through a door find it open.
    for direction in grid.directions:
        lands = ~grid.beside(astride.reshape(grid.shape), direction).ravel()
        vaults[astride & lands] &= ~np.uint8(1 << direction)
    doors[in_a_doorway] = 0
    return StepMap(plain | over | through | both, vaults, doors, astride, bool(vaults.any()), bool(doors.any()))


class Hurdles(NamedTuple):
    """The walls and outlines that stop a token and have a top."""

    walls: Barriers
    tops: Floats
    kinds: list[str]  # such as 'low-wall'


def hurdles_of(layout: Layout, stance: Stance, cell_ft: float) -> Hurdles:
    topped = [wall for wall in layout.movement.walls if wall.top is not None]
    uprights = Uprights(topped, layout.grid, layout.ground.heights)
    stops = np.asarray(uprights.stop(stance).any(axis=1) & np.isfinite(uprights.spans[:, 1]))
    walls = Barriers(compress(uprights.walls, stops))
    return Hurdles(walls, uprights.spans[stops, 1], list(compress(uprights.kinds(cell_ft), stops)))


def shut_doors(layout: Layout, opens: Opens) -> Barriers:
    doors = (one for one in layout.walls if one.is_door and not one.open and one.stops_movement_when_shut)
    return Barriers(one for one in doors if opens == "all" or one.can_be_opened)


def doors_at(layout: Layout, opens: Opens, form: int, here: Ints, there: Ints) -> list[list[Wall]]:
    """The shut doors that each step meets, the widest first: a double door has two leaves, and hairline bridges."""
    doors, met = layout.kept(shut_doors, opens), [list[Wall]() for _ in here]
    for step, door in zip(*walls_at(doors, layout, form, here, there), strict=True):
        met[step].append(doors.walls[door])
    return [sorted(some, key=lambda one: -math.dist(one.a, one.b)) for some in met]


def walls_at(walls: Barriers, layout: Layout, form: int, here: Ints, there: Ints) -> tuple[Ints, Ints]:
    """Pairs of a step and each of these walls that it meets. One that only cuts a corner has the nearest."""
    starts, ends = (layout.points[layout.grid.covered(positions, form)] for positions in (here, there))
    segments: Floats = np.concatenate([starts, ends], axis=2)
    tracks = shapely.multilinestrings(lines_from(segments).reshape(segments.shape[:2]))
    step, wall = walls.tree.query_nearest(tracks)
    return step, wall
