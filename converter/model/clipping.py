"""Cutting a wall to a box, for readers and writers that should not have to import numpy."""

from converter.model.scene import Box, Wall

# Exports round their coordinates, so a wall along the map's edge can lie a hair outside it.
_SLACK = 1e-4


def clipped(wall: Wall, box: Box) -> Wall | None:
    """The part of a wall inside a box, its edges included, or None if that is nothing or a point."""
    (ax, ay), (bx, by) = wall.a, wall.b
    left, top, right, bottom = box
    if left <= ax <= right and left <= bx <= right and top <= ay <= bottom and top <= by <= bottom:
        return wall
    enter, leave = 0.0, 1.0
    for start, end, low, high in ((ax, bx, left, right), (ay, by, top, bottom)):
        if abs(end - start) > _SLACK:
            near, far = sorted(((low - start) / (end - start), (high - start) / (end - start)))
            enter, leave = max(enter, near), min(leave, far)
        elif not low - _SLACK <= start <= high + _SLACK:
            return None
    if enter >= leave:
        return None
    a, b = (
        (min(max(ax + (bx - ax) * share, left), right), min(max(ay + (by - ay) * share, top), bottom))
        for share in (enter, leave)
    )
    return wall._replace(a=a, b=b)
