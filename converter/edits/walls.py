"""Finding the wall or door that a GM points at, and changing a door."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from converter.errors import InputError
from converter.model.cells import Point, distance_to_segment
from converter.model.scene import Scene, Wall, WallKind

DoorState = Literal["open", "closed", "locked"]

GONE = "is not on the map"

_NEAR_A_POINT_CELLS = 0.1
_TOUCHING_CELLS = 0.05  # map makers seldom put a door exactly on a cell's edge
_CORNER_CELLS = math.sqrt(0.5)  # no part of a cell is farther from its centre
_SAME_CELLS = 1e-6


class NoWallError(InputError):
    """A place or a pair of ends does not name one wall or door. The cause ends a sentence about it."""


class Spot(NamedTuple):
    """A point, or a cell by its centre and its outline."""

    at: Point
    outline: Sequence[Point] = ()
    cell_width: float = 1  # where it was counted in other cells than the scene's

    def walls_among(self, walls: Mapping[int, Wall]) -> list[int]:
        """The nearest that it reaches. That is several only where all lie along one of them."""
        within = (_CORNER_CELLS + _TOUCHING_CELLS if self.outline else _NEAR_A_POINT_CELLS) * self.cell_width
        left, right = self.at[0] - within, self.at[0] + within
        distances = {
            key: distance
            for key, wall in walls.items()
            if (wall.a[0] <= right or wall.b[0] <= right) and (wall.a[0] >= left or wall.b[0] >= left)
            if (distance := distance_to_segment(self.at, wall.a, wall.b)) <= within + _SAME_CELLS
            if not self.outline or self._touches(wall)
        }
        if not distances:
            raise NoWallError(GONE)
        least = min(distances.values())
        nearest = [key for key, distance in distances.items() if distance <= least + _SAME_CELLS]
        if not any(all(_lie_along_each_other(walls[one], walls[other]) for other in nearest) for one in nearest):
            raise NoWallError("could be either of two that are equally near")
        return nearest

    def _touches(self, wall: Wall) -> bool:
        import shapely

        line = shapely.LineString(wall[:2])
        return bool(shapely.dwithin(shapely.Polygon(self.outline), line, _TOUCHING_CELLS * self.cell_width))


def _lie_along_each_other(one: Wall, other: Wall) -> bool:
    """Walls that only meet or cross have at most one of their ends on both."""
    ends = {*one[:2], *other[:2]}
    shared = [end for end in ends if all(distance_to_segment(end, *wall[:2]) <= _SAME_CELLS for wall in (one, other))]
    return len(shared) >= (1 if one.a == one.b else 2)


def openings_in(walls: Mapping[int, Wall]) -> dict[int, Wall]:
    return {key: wall for key, wall in walls.items() if wall.kind != "wall"}


def doors_first(keys: list[int], walls: Mapping[int, Wall]) -> list[int]:
    """A state is for the shutter, and not for the window under it."""
    return [key for key in keys if walls[key].is_door] or keys


def changed_door(wall: Wall, state: DoorState | None, kind: WallKind | None) -> Wall:
    if kind and kind != wall.kind:
        wall = wall._replace(kind=kind, movement=None, sight=None, threshold=None)
    if state and not wall.is_door:
        raise NoWallError(f"is a {wall.kind}, which has no state")
    if state or not wall.is_door:
        return wall._replace(open=state == "open", locked=state == "locked")
    return wall


class SetDoor(NamedTuple):
    """The state or the kind of the door or window at a point or, given its outline, by a cell."""

    at: Point
    state: DoorState | None = None
    kind: WallKind | None = None
    outline: Sequence[Point] = ()

    def apply(self, scene: Scene) -> Scene:
        walls = dict(enumerate(scene.walls))
        try:
            found = Spot(self.at, self.outline).walls_among(openings_in(walls))
            for key in found if self.kind else doors_first(found, walls):
                walls[key] = changed_door(walls[key], self.state, self.kind)
        except NoWallError as error:
            place = scene.grid.name_at(self.at)
            cause = (
                f"there is no door or window at {place}"
                if error.message == GONE
                else f"the one at {place} {error.message}"
            )
            raise InputError(f"{cause}; give a cell that a door touches, or a point on it like (8, 3.5)") from None
        return replace(scene, walls=tuple(walls.values()))


class SetEveryDoor(NamedTuple):
    """Secret and locked doors open with the rest."""

    open: bool

    def apply(self, scene: Scene) -> Scene:
        walls = (
            wall._replace(open=self.open, locked=wall.locked and not self.open) if wall.is_door else wall
            for wall in scene.walls
        )
        return replace(scene, walls=tuple(walls))
