"""Before Roll20 had doors, they were walls in another colour, which the GM dragged aside."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import shapely
from PIL.ImageColor import getrgb

from converter.files.fields import Fields
from converter.geometry import Bools, Floats, lines_from, segments_of
from converter.messages import remedy
from converter.model.cells import midpoint
from converter.model.scene import Wall

_ORANGE = "#ff9900"  # by convention
_SAME_COLOUR = 130  # the green of Roll20's palette is 127 from the colour of that name
_WIDEST_DOOR_CELLS = 4.5
_JAMB_CELLS, _ON_A_WALL_CELLS = 0.3, 0.1
_REMEDY = remedy("door-colour", "; --door-colour takes the doors' colour or none.")


class WallPath(NamedTuple):
    colour: str
    walls: list[Wall]

    @property
    def length_cells(self) -> float:
        return sum(math.dist(wall.a, wall.b) for wall in self.walls)

    @property
    def is_plain(self) -> bool:
        return any(wall.kind == "wall" and not wall.one_way for wall in self.walls)


def with_doors(drawn: Sequence[WallPath], named: str | None, has_door_objects: bool, top: Fields) -> Iterator[Wall]:
    """`named` is the doors' colour, or 'none'. `top` takes the warnings."""
    paths = [path._replace(colour=_as_hex(path.colour)) for path in drawn]
    length_cells: dict[str, float] = defaultdict(float)
    for path in paths:
        length_cells[path.colour] += path.length_cells
    usual = max(length_cells, key=lambda colour: (length_cells[colour], colour != _ORANGE), default="")
    chosen = _nearest(named, list(length_cells), top) if named and named != "none" else None
    guessed = set() if named or has_door_objects else _colours_in_gaps(paths, usual)
    for path in paths:
        colour, at = path.colour, midpoint(*path.walls[0][:2])
        is_door = path.is_plain and colour == chosen
        if path.is_plain and not named and colour != usual:
            is_door = colour == _ORANGE or (colour in guessed and path.length_cells <= _WIDEST_DOOR_CELLS)
            line = f"A line in {colour[:20] or 'no colour'} among walls in {usual[:20] or 'no colour'} was read as a"
            if is_door:
                top.warn("door-guessed", f"{line} door" + _REMEDY, at)
            else:
                top.warn("wall-colour", f"{line} wall, but may mean a door" + _REMEDY, at)
        yield from (wall._replace(kind="door") if is_door and wall.kind == "wall" else wall for wall in path.walls)


def _as_hex(colour: str) -> str:
    with suppress(ValueError):
        return "#" + bytes(getrgb(colour.strip())[:3]).hex()
    return colour.strip().lower()


def _nearest(named: str, colours: Sequence[str], top: Fields) -> str | None:
    """A colour's name stands for the page's nearest shade, and a code only for itself."""
    apart = {}
    for colour in colours:
        with suppress(ValueError):
            apart[colour] = math.dist(getrgb(colour)[:3], getrgb(named)[:3])
    if min(apart.values(), default=math.inf) <= (_SAME_COLOUR if named.isalpha() else 0):
        return min(apart, key=apart.__getitem__)
    has = ", ".join(list(apart)[:10]) or "none"
    top.warn("wall-colour", f"No line on the lighting layer is {named}, so none became a door; its colours are {has}.")
    return None


def _colours_in_gaps(paths: Sequence[WallPath], usual: str) -> set[str]:
    """Those in which at least half of the paths are short, meet another at each end, and do not lie along a wall."""
    others = [index for index, path in enumerate(paths) if path.colour != usual and path.is_plain]
    if not others:
        return set()
    owners = np.repeat(np.arange(len(paths)), [len(path.walls) for path in paths])
    tree = shapely.STRtree(lines_from(segments_of([wall for path in paths for wall in path.walls])))
    is_usual = np.array([path.colour == usual for path in paths])

    def meets(points: Floats, within_cells: float, among: Bools) -> Bools:
        """For a point of each of the others, whether a path of these, other than its own, passes by."""
        point, wall = tree.query(shapely.points(points), "dwithin", within_cells)
        is_met = among[owners[wall]] & (owners[wall] != np.take(others, point))
        return np.isin(np.arange(len(others)), point[is_met])

    starts = np.array([paths[index].walls[0].a for index in others])
    ends = np.array([paths[index].walls[-1].b for index in others])
    any_path = np.ones_like(is_usual)
    in_gap = meets(starts, _JAMB_CELLS, any_path) & meets(ends, _JAMB_CELLS, any_path)
    in_gap &= ~meets((starts + ends) / 2, _ON_A_WALL_CELLS, is_usual)
    in_gap &= np.array([paths[index].length_cells <= _WIDEST_DOOR_CELLS for index in others])
    colours = np.array([paths[index].colour for index in others])
    return {colour for colour in set(colours.tolist()) if in_gap[colours == colour].mean() >= 0.5}
