"""Walls that are drawn twice."""

from collections.abc import Iterable

from converter.model.scene import Wall

_SAME_END_DIGITS = 3


def without_duplicates(walls: Iterable[Wall]) -> tuple[list[Wall], list[Wall]]:
    """The walls to keep, and those with the ends and the behaviour of an earlier one.

    Of two doors on one spot, one open and one shut, the shut one is kept: it is the one that counts.
    """
    kept: dict[Wall, Wall] = {}
    repeats: list[Wall] = []
    for wall in walls:
        key = _likeness(wall)
        if key not in kept:
            kept[key] = wall
            continue
        if (not wall.open, wall.locked) > (not kept[key].open, kept[key].locked):
            kept[key], wall = wall, kept[key]
        repeats.append(wall)
    return list(kept.values()), repeats


def _likeness(wall: Wall) -> Wall:
    a, b = ((round(x, _SAME_END_DIGITS), round(y, _SAME_END_DIGITS)) for x, y in (wall.a, wall.b))
    if a > b:
        a, b = b, a
        if wall.one_way:
            wall = wall._replace(one_way="left" if wall.one_way == "right" else "right")
    return wall._replace(a=a, b=b, open=False, locked=False, object=False, id=None)
