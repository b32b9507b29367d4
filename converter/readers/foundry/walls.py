"""Foundry's walls and doors."""

from collections.abc import Iterator
from typing import Literal

from converter.files.fields import Fields
from converter.model.cells import midpoint
from converter.model.scene import Wall, WallKind, WallSight
from converter.readers.foundry.canvas import Canvas
from converter.readers.foundry.levels import Level

# 1 and 2 are the values up to version 0.8.
_SIGHT: dict[float, WallSight] = {
    0: "passes",
    1: "blocks",
    2: "limited",
    10: "limited",
    20: "blocks",
    30: "proximity",
    40: "reverse-proximity",
}
_DOORS: dict[float, WallKind] = {1: "door", 2: "secret-door"}
_ONE_WAY: dict[float, Literal["left", "right"]] = {1: "left", 2: "right"}
_OPEN, _LOCKED = 1, 2


def read_walls(top: Fields, canvas: Canvas, level: Level) -> Iterator[Wall]:
    return (wall for _, wall in stored_walls(top, canvas, level))


def stored_walls(top: Fields, canvas: Canvas, level: Level) -> Iterator[tuple[Fields, Wall]]:
    """Each wall of a floor, with the entry that it was read from."""
    for entry in top["walls"]:
        lowest, highest = wall_heights(entry)
        if not level.holds(entry, lowest, highest):
            continue
        ends = [number.number() for number in entry["c"]]
        if len(ends) != 4:
            entry.warn("wall-without-ends", "A wall without four coordinates was left out.")
            continue
        wall = _with_behaviour(Wall(canvas.point(*ends[:2]), canvas.point(*ends[2:])), entry, canvas)
        if wall is None:
            entry.warn("inert-wall", "A wall that stops neither movement nor sight was left out.")
            continue
        wall = wall._replace(
            top=None if highest is None else canvas.cells(highest - level.floor),
            bottom=None if lowest is None else canvas.cells(lowest - level.floor),
            id=entry["_id"].text() or None,
        )
        yield entry, wall


def wall_heights(entry: Fields) -> tuple[float | None, float | None]:
    """Its bottom and top in scene units, from the Wall Height module's flags."""
    if newer := entry.within("flags", "wall-height"):
        return newer.within("bottom").bound(), newer.within("top").bound()
    older = entry.within("flags", "wallHeight")
    return older.within("wallHeightBottom").bound(), older.within("wallHeightTop").bound()


def _with_behaviour(wall: Wall, entry: Fields, canvas: Canvas) -> Wall | None:
    sight = _SIGHT.get((entry["sight"] or entry["sense"]).number(20))
    if sight is None:
        entry.warn("unknown-wall-value", "A wall's unknown sight value was read as blocking.", midpoint(*wall[:2]))
        sight = "blocks"
    threshold = None
    if sight in ("proximity", "reverse-proximity"):
        threshold = canvas.cells(max(entry.within("threshold", "sight").number(0), 0)) or None
        sight = sight if threshold else "blocks"
    stops_movement = entry["move"].number(20) != 0
    door, direction = entry["door"].number(0), entry["dir"].number(0)
    if door not in (0, *_DOORS) or direction not in (0, *_ONE_WAY):
        message = "A wall's unknown door or direction value was read as a plain wall's."
        entry.warn("unknown-wall-value", message, midpoint(*wall[:2]))
    kind = _DOORS.get(door)
    # Plain walls often keep the state of the door that they once were.
    state = entry["ds"].number(0) if kind else 0
    if kind is None:
        if not stops_movement and sight == "passes":
            return None
        kind = "curtain" if not stops_movement else "window" if sight in ("passes", "proximity") else "wall"
    wall = wall._replace(kind=kind)
    return wall._replace(
        open=state == _OPEN,
        locked=state == _LOCKED,
        movement=None if stops_movement == wall.stops_movement_when_shut else "passes",
        sight=None if sight == wall.sight_when_shut else sight,
        threshold=threshold,
        one_way=_ONE_WAY.get(direction),
    )
