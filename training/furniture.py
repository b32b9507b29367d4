"""What stands on a map and is no wall. Each thing is a list of shapes in cells, drawn in order, about (0, 0)."""

import math
from random import Random

import numpy as np
from shapely import Geometry, LineString, MultiLineString, Point, affinity, box, segmentize, transform, union_all

from training.layouts import blob, winding


def random_thing(rnd: Random, has_machines: bool) -> list[Geometry]:
    makers = (_table, _bed, _shelf, _barrels, _stairs, _spiral, _rug, _benches, _basin, _machine, _vehicle)
    return rnd.choices(makers, (4, 3, 5, 4, 2.5, 0.8, 2.5, 1, 1, *((14, 2) if has_machines else (1.5, 0.3))))[0](rnd)


def tree(rnd: Random) -> list[Geometry]:
    radius = rnd.uniform(0.4, 2.2)
    spots = [(rnd.gauss(0, radius / 2.5), rnd.gauss(0, radius / 2.5)) for _ in range(rnd.choice((0, 4, 9)))]
    clumps = [blob(rnd, *spot, radius * rnd.uniform(0.25, 0.5)) for spot in spots]
    return [union_all([blob(rnd, 0, 0, radius, 0.2), *clumps]), *clumps[:4]]


def branches(rnd: Random) -> list[Geometry]:
    """Of a dead tree, or its roots."""
    limbs, width = [], rnd.uniform(0.05, 0.3)
    for _ in range(rnd.randint(4, 8)):
        limb = winding(rnd, (0, 0), (rnd.gauss(0, 1.3), rnd.gauss(0, 1.3)))
        twigs = [winding(rnd, (x, y), (x + rnd.gauss(0, 0.6), y + rnd.gauss(0, 0.6))) for x, y in limb.coords[8::6]]
        limbs += [limb.simplify(0.03).buffer(width, 1), *(twig.simplify(0.03).buffer(width / 3, 1) for twig in twigs)]
    return [union_all(limbs)]


def rocks(rnd: Random) -> list[Geometry]:
    largest = rnd.choice((0.15, 0.15, 0.3, 0.3, 0.6, 1))
    return [
        blob(rnd, rnd.gauss(0, 0.5), rnd.gauss(0, 0.5), rnd.uniform(0.06, largest), 0.5).simplify(0.04)
        for _ in range(rnd.randint(1, 7))
    ]


def _slab(width: float, height: float, x: float = 0, y: float = 0, rounding: float = 0) -> Geometry:
    rounding = min(rounding, width / 2.1, height / 2.1)
    across, down = width / 2 - rounding, height / 2 - rounding
    return box(x - across, y - down, x + across, y + down).buffer(rounding, 3)


def _ribs(width: float, height: float, gap: float) -> Geometry:
    return MultiLineString([[(x, -height / 2), (x, height / 2)] for x in np.arange(-width / 2, width / 2, gap)])


def _table(rnd: Random) -> list[Geometry]:
    if rnd.random() < 0.35:
        radius = rnd.uniform(0.3, 0.9)
        seats = [
            ((radius + 0.2) * math.cos(a), (radius + 0.2) * math.sin(a)) for a in np.arange(0, 6, rnd.uniform(1, 2))
        ]
        top = Point(0, 0).buffer(radius, 5)
    else:
        width, height = rnd.uniform(0.8, 4), rnd.uniform(0.5, 1.3)
        seats = [
            (x, side * (height / 2 + 0.15)) for x in np.arange(0.4 - width / 2, width / 2, 0.8) for side in (-1, 1)
        ]
        top = _slab(width, height, rounding=rnd.choice((0, 0, 0.3)))
    rounding = rnd.choice((0, 0.1, 0.2))
    dishes = [Point(rnd.gauss(0, 0.2), rnd.gauss(0, 0.12)).buffer(0.09, 2) for _ in range(rnd.randrange(3))]
    return [union_all([_slab(0.4, 0.4, *seat, rounding) for seat in seats]), top, *dishes][rnd.random() < 0.3 :]


def _bed(rnd: Random) -> list[Geometry]:
    width, length = (scale := rnd.choice((1, 1, 1, 1.6))) * rnd.uniform(0.6, 1.3), scale * rnd.uniform(1.2, 2)
    return [
        _slab(width, length),
        _slab(width * 0.9, length * 0.65, 0, length * 0.15),
        _slab(width * 0.6, 0.25, 0, 0.2 - length / 2, 0.08),
    ]


def _shelf(rnd: Random) -> list[Geometry]:
    width, depth = rnd.uniform(0.7, 4), rnd.uniform(0.3, 0.8)
    details = (_ribs(width, depth, rnd.uniform(0.12, 0.9)), _slab(width - 0.15, depth - 0.15), LineString())
    return [_slab(width, depth), rnd.choice(details)]


def _barrels(rnd: Random) -> list[Geometry]:
    side, rounding = rnd.uniform(0.35, 1), rnd.choice((0, 0.5))
    spots = [(x * side * 1.1, y * side * 1.1) for x in range(rnd.randint(1, 4)) for y in range(rnd.randint(1, 2))]
    return [union_all([_slab(side * part, side * part, *spot, rounding) for spot in spots]) for part in (1, 0.75)]


def _stairs(rnd: Random) -> list[Geometry]:
    length, width = rnd.uniform(1, 4), rnd.choice((0.7, 1, 1, 2, 3))
    flight = [_slab(length, width), _ribs(length, width, rnd.uniform(0.14, 0.45))]
    if rnd.random() < 0.75:
        return flight
    radius = width + rnd.uniform(0.5, 3)

    def bent(xy: np.ndarray) -> np.ndarray:
        return (radius + xy[:, 1:]) * np.c_[np.sin(xy[:, 0] / radius), np.cos(xy[:, 0] / radius)] - (0, radius)

    return list(transform(segmentize(flight, 0.25), bent))


def _spiral(rnd: Random) -> list[Geometry]:
    radius = rnd.uniform(0.5, 1.6)
    steps = [[(0, 0), (radius * math.cos(a), radius * math.sin(a))] for a in np.arange(0, rnd.uniform(4, 6.2), 0.4)]
    return [Point(0, 0).buffer(radius, 6), MultiLineString(steps), Point(0, 0).buffer(0.12, 2)]


def _rug(rnd: Random) -> list[Geometry]:
    rug = _slab(rnd.uniform(1.5, 7), rnd.uniform(1, 3.5), rounding=rnd.choice((0, 0, 0, 2)))
    return [rug.buffer(-inset, join_style="mitre") for inset in (0, rnd.uniform(0.08, 0.25), 0.4)[: rnd.randint(1, 3)]]


def _benches(rnd: Random) -> list[Geometry]:
    length, depth, gap = rnd.uniform(1.5, 3.5), rnd.uniform(0.25, 0.5), rnd.uniform(0.7, 1.1)
    return [union_all([_slab(length, depth, 0, row * gap) for row in range(rnd.randint(1, 5))])]


def _basin(rnd: Random) -> list[Geometry]:
    """A fountain, a well or a dais."""
    rim = _slab(width := rnd.uniform(1, 4), width * rnd.choice((1, 1, 0.6)), rounding=rnd.choice((0, 2, 2)))
    step = rnd.uniform(0.12, 0.35)
    return [rim.buffer(-step * number) for number in range(rnd.randint(2, 4))]


def _machine(rnd: Random) -> list[Geometry]:
    width, height = rnd.uniform(0.5, 3.5), rnd.uniform(0.4, 2.2)
    parts = [_slab(width, height, rounding=rnd.choice((0, 0, 0.2, 2)))]
    for _ in range(rnd.randint(1, 6)):
        size = width * rnd.uniform(0.1, 0.9), height * rnd.uniform(0.1, 0.9)
        part = (
            _ribs(*size, rnd.uniform(0.08, 0.3))
            if rnd.random() < 0.3
            else _slab(*size, rounding=rnd.choice((0, 0.1, 1)))
        )
        part = affinity.translate(part, width * rnd.uniform(-0.4, 0.4), height * rnd.choice((0, 0.4)))
        parts.append(part | affinity.scale(part, 1, -1, origin=(0, 0)))
    return parts


def _vehicle(rnd: Random) -> list[Geometry]:
    length, width = rnd.uniform(1.2, 4), rnd.uniform(0.5, 1.8)
    side = [(x, width * rnd.uniform(0.2, 1)) for x in np.linspace(-length, length, rnd.randint(3, 6))]
    body = LineString([*side, *((x, -y) for x, y in side)]).convex_hull
    return [body, affinity.scale(body, 0.85, 0.7), *_machine(rnd)]
