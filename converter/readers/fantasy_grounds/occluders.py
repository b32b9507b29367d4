"""Fantasy Grounds' occluders as walls, with the flags of 2020 as well as today's."""

import math
from collections.abc import Sequence
from itertools import pairwise

from converter.files.markup import Node
from converter.model.cells import Point
from converter.model.notices import Notice
from converter.model.scene import Wall, WallKind


def walls_of(node: Node, points: list[Point], warnings: list[Notice]) -> list[Wall]:
    if len(points) < 2:
        warnings.append(Notice("wall-without-ends", "An occluder with fewer than two points was left out."))
        return []
    wall = _kind_of(node, Wall(points[0], points[-1]), warnings)
    is_ring = len(points) > 2 and (node.flag("closed") or node.flag("closedpolygon"))
    if wall is None:
        return []
    if is_ring and not wall.object and (wall.is_door or node.flag("toggleable")):
        points = _centre_line(points)
    elif is_ring and points[0] != points[-1]:
        points = [*points, points[0]]
    return [wall._replace(a=a, b=b) for a, b in pairwise(points)]


def _kind_of(node: Node, wall: Wall, warnings: list[Notice]) -> Wall | None:
    """`door` and `secret` are the flags of files from 2020."""
    is_open, lets_see, lets_pass = node.flag("open"), node.flag("allow_vision"), node.flag("allow_move")
    if node.flag("pit"):
        warnings.append(Notice("pit-as-window", "A pit's edge was read as stopping movement both ways.", (wall.a,)))
        return wall._replace(kind="window", object=True)
    if node.flag("terrain") and not is_open:
        return wall._replace(kind="curtain", sight="limited", object=True)
    can_toggle = any(map(node.flag, ("toggleable", "door", "secret")))
    if node.flag("terrain") or node.flag("shadow") or (lets_see and lets_pass and not can_toggle):
        warnings.append(Notice("inert-wall", "A wall that stops neither movement nor sight was left out."))
        return None
    if can_toggle and lets_see:
        return wall._replace(kind="door", open=True, sight="passes") if is_open else wall._replace(kind="window")
    if can_toggle:
        kind: WallKind = "secret-door" if node.flag("hidden") or node.flag("secret") else "door"
        return wall._replace(kind=kind, open=is_open, locked=node.flag("locked") and not is_open)
    return wall._replace(kind="curtain" if lets_pass else "window" if lets_see else "wall")


def _centre_line(ring: Sequence[Point]) -> list[Point]:
    """A door drawn as a thin polygon: the middle of its box along its longest side."""
    start, end = max(pairwise([*ring, ring[0]]), key=lambda side: round(math.dist(*side), 5))
    length = math.dist(start, end)
    if not length:
        return [start, end]
    ux, uy = (end[0] - start[0]) / length, (end[1] - start[1]) / length
    along, across = [x * ux + y * uy for x, y in ring], [y * ux - x * uy for x, y in ring]
    middle = (min(across) + max(across)) / 2
    return [(reach * ux - middle * uy, reach * uy + middle * ux) for reach in (min(along), max(along))]
