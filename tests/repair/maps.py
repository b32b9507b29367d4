"""Small maps for the tests of repair and check."""

from converter.encounter import Encounter
from tests.support import foundry, plan, scene_of


def encounter_of(source, **setup):
    return Encounter(scene_of(source), **setup)


def _laid_out(source, **setup):
    encounter = encounter_of(source, **setup)
    return encounter.layers.layout(encounter.scene)


def layout_of(source, **setup):
    return _laid_out(source, **setup)[0]


def warned(source, **setup):
    """The warnings of laying it out, by code."""
    return {notice.code: notice for notice in _laid_out(source, **setup)[1]}


def box(left, top, right, bottom):
    return [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]]


def door(*points, **more):
    return {"kind": "door", "points": list(points), **more}


def two_pixel_gap(**fields):
    """A wall down the middle of 4 by 4 cells, with a hairline gap just where a diagonal step crosses it."""
    return foundry(walls=[{"c": [200, 0, 200, 199]}, {"c": [200, 201, 200, 400]}], **fields)


def thin_corridor(width=0.6, **more):
    """Two rooms joined by a corridor along a grid line, which holds no cell's centre."""
    top, bottom = 3 - width / 2, 3 + width / 2
    north = [[1, 1], [4, 1], [4, top], [8, top], [8, 1], [11, 1]]
    south = [[11, 5], [8, 5], [8, bottom], [4, bottom], [4, 5], [1, 5], [1, 1]]
    return plan(12, 6, [north + south], **more)


def enlarged_house(factor, columns=20, rows=14):
    """Rooms on grid lines, then enlarged about the centre. One wall runs off the map."""
    lines = [box(2, 2, 18, 12), [[6, 2], [6, 12]], [[6, 5], [15, 5], [15, 9], [18, 9]], [[4, 12], [4, 14]]]

    def enlarged(x, y):
        return [columns / 2 + (x - columns / 2) * factor, min(rows / 2 + (y - rows / 2) * factor, rows)]

    return plan(columns, rows, [[enlarged(*point) for point in line] for line in lines])
