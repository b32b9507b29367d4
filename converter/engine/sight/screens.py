"""What can be in a ruler's way: walls between their bottom and top, the ground, and figures as cylinders."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from converter.engine.freeform import JOIN_CELLS, stitches
from converter.engine.sight.walls import Obstruction, SightWalls, Standing
from converter.geometry import Bools, Floats, Ints, norm, segments_of
from converter.geometry.barriers import Barriers
from converter.geometry.levels import Levels
from converter.geometry.polygons import outline_walls
from converter.geometry.rays import Blockers, Rays, cast, comes_between, shares_at
from converter.model.scene import Wall
from converter.raster.heights import bank_name
from converter.raster.layout import Layout

_TOUCH = 1e-9
_GRAZE_CELLS = 1e-6
_OVERHANG_CELLS = 1e-8  # more than rounding moves a wall's end, so a ruler that touches it always meets it
_BESIDE_CELLS = 0.01
_PAIRS_AT_ONCE = 100_000


class Rulers(NamedTuple):
    """Lines from an eye to what it looks at. Each end is a row `[x, y, height]`."""

    eyes: Floats
    aims: Floats

    def subset(self, chosen: Ints | Bools | slice) -> "Rulers":
        return Rulers(self.eyes[chosen], self.aims[chosen])

    def shares_at(self, walls: SightWalls, met: Ints) -> Floats:
        """How far along each it comes to the wall that it has `met`, and how far it leaves it."""
        eyes, segments = self.eyes[:, :2], walls.barriers.segments[met]
        return shares_at(self.aims[:, :2] - eyes, segments[:, :2] - eyes, segments[:, 2:] - eyes)

    def reaches(self, shares: Floats, spans: Floats) -> Bools:
        """Whether each touches its `[bottom, top]` between two shares of its length."""
        return comes_between(self.eyes[:, 2], self.aims[:, 2], shares, spans)


def sealed_walls(layout: Layout, cell_ft: float) -> SightWalls:
    """On the ground as drawn, and with no crack at a join for a ruler to slip through."""
    relief = layout.kept(Relief)
    banks = relief.banks()
    drawn = SightWalls.standing(
        layout.sight.walls, layout.grid, layout.ground.heights, cell_ft, banks, relief.kinds(banks, cell_ft)
    )
    walls = list(drawn.barriers.walls)
    seams, owners = stitches(drawn.barriers.segments)
    whole = np.concatenate([np.arange(len(walls)), owners])
    for (ax, ay, bx, by), owner in zip(seams.tolist(), owners.tolist(), strict=True):
        walls.append(walls[owner]._replace(a=(ax, ay), b=(bx, by), one_way=None))
    sealed = Barriers(walls)
    along = sealed.segments[:, 2:] - sealed.segments[:, :2]
    sealed.segments += np.hstack([-along, along]) * (_OVERHANG_CELLS / norm(along))[:, None]
    return SightWalls(sealed, Standing(drawn.spans[whole], list(map(drawn.kind, whole)), drawn.is_bank[whole]))


def stopping(walls: SightWalls, rulers: Rulers) -> Ints:
    """For each ruler a wall in its way, or -1. It passes one limited wall, but not a second."""
    limited = walls.all.limited
    stopper = _one_met(walls, rulers, ~limited)
    if limited.any():
        first = _one_met(walls, rulers, limited)
        doubtful = np.flatnonzero((stopper < 0) & (first >= 0))
        stopper[doubtful] = _one_met(walls, rulers.subset(doubtful), limited, apart_from=first[doubtful])
    return stopper


def first_met(walls: SightWalls, ruler: Rulers) -> Obstruction | None:
    """For one ruler."""
    found, (eye,) = None, ruler.eyes
    while (wall := stopping(walls, ruler))[0] >= 0 and (share := ruler.shares_at(walls, wall)[0, 0]) > _TOUCH:
        at = eye + (ruler.aims[0] - eye) * share
        found = walls.obstruction(wall[0], np.round(at[:2], 7))
        ruler = Rulers(ruler.eyes, eye + (ruler.aims - eye) * (share - _GRAZE_CELLS))
    return found


def _one_met(walls: SightWalls, rulers: Rulers, among: Bools, apart_from: Ints | None = None) -> Ints:
    """For each ruler one of these walls that it meets, or -1; not at the place where it meets `apart_from`."""

    def counts(ruler: Ints, wall: Ints) -> Bools:
        # Most walls stop whatever meets them, from either side and at any height or distance.
        if apart_from is None and walls.two_way[wall].all() and np.isinf(walls.spans[wall]).all():
            return np.ones(len(wall), dtype=bool)
        met = rulers.subset(ruler)
        shares, eyes = met.shares_at(walls, wall), met.eyes[:, :2]
        counts = (
            met.reaches(shares, walls.spans[wall]) & walls.are_opaque(wall, eyes) & walls.barriers.faces(wall, eyes)
        )
        if apart_from is not None:
            gap = np.abs(shares[0] - met.shares_at(walls, apart_from[ruler])[0]) * norm(met.aims - met.eyes)
            counts &= gap > 2 * JOIN_CELLS
        return counts

    return _one_counted(rulers.eyes[:, :2], rulers.aims[:, :2], walls.barriers, among, counts)


def _one_counted(
    starts: Floats, ends: Floats, walls: Barriers, among: Bools, counts: Callable[[Ints, Ints], Bools]
) -> Ints:
    """For each line a wall that it meets and that `counts`, or -1. Lines with an end in common are swept at once."""
    hub, tips = (starts, ends) if (starts == starts[:1]).all() else (ends, starts)
    if len(hub) and (hub == hub[0]).all():
        chosen = np.flatnonzero(among)
        plain = Blockers(walls.segments[chosen], np.zeros_like(chosen), np.zeros(len(chosen), dtype=bool))
        rays = Rays.between(hub[:1], np.zeros(len(tips), dtype=np.int64), tips)
        return np.append(chosen, -1)[cast(rays, plain, exempt=lambda line, wall: ~counts(line, chosen[wall]))]
    line, wall = walls.meetings(starts, ends)
    counted = among[wall] & counts(line, wall)
    found = np.full(len(starts), -1)
    found[line[counted]] = wall[counted]
    return found


class Bodies(NamedTuple):
    """Figures as upright cylinders. A long one's base is an oval."""

    at: Floats
    radii: Floats  # each one's along x and along y
    feet: Floats
    head: Floats

    def subset(self, chosen: Ints | Bools) -> "Bodies":
        return Bodies(self.at[chosen], self.radii[chosen], self.feet[chosen], self.head[chosen])

    def meetings(self, rulers: Rulers, targets: Floats) -> tuple[Ints, Ints]:
        """Pairs of a ruler and a body in its way. None is that stands on the eye's spot or on its target's."""
        ends = np.ascontiguousarray(np.concatenate([rulers.eyes, rulers.aims]).T[:2])  # much quicker to search
        found = [np.empty((2, 0), dtype=np.int64)]
        low, high = ends.min(axis=1, initial=np.inf), ends.max(axis=1, initial=-np.inf)
        near = np.flatnonzero((np.maximum(low - self.at, self.at - high) <= self.radii).all(axis=1))
        bodies, step = self.subset(near), _PAIRS_AT_ONCE // (len(near) + 1) + 1
        for first in range(0, len(targets) if len(near) else 0, step):
            chunk = slice(first, first + step)
            ruler, body = bodies._meetings(rulers.subset(chunk), targets[chunk])
            found.append(np.array([ruler + first, near[body]]))
        ruler, body = np.hstack(found)
        return ruler, body

    def _meetings(self, rulers: Rulers, targets: Floats) -> tuple[Ints, Ints]:
        (x, y, eye_height), (dx, dy, _), (body_x, body_y) = rulers.eyes.T, (rulers.aims - rulers.eyes).T, self.at.T
        length = np.maximum(np.sqrt(dx * dx + dy * dy), _TOUCH)
        across, down = dx / length, dy / length
        aside = np.column_stack([across, down, down * x - across * y]) @ [body_y, -body_x, np.ones(len(body_x))]
        ruler, body = np.divmod(np.flatnonzero(np.abs(aside) < self.radii.max(axis=1)), len(body_x))
        # From here on, y is stretched until the base is a circle.
        radius, stretch = self.radii[body, 0], self.radii[body, 0] / self.radii[body, 1]
        to_x, to_y, dx, dy = (
            body_x[body] - x[ruler],
            (body_y[body] - y[ruler]) * stretch,
            dx[ruler],
            dy[ruler] * stretch,
        )
        length = np.maximum(np.hypot(dx, dy), _TOUCH)
        middle, aside = (to_x * dx + to_y * dy) / length, np.abs(to_y * dx - to_x * dy) / length
        half_chord = np.sqrt(np.maximum(radius**2 - aside**2, 0))
        shares = np.clip(np.array([middle - half_chord, middle + half_chord]) / length, 0, 1)
        meets = comes_between(
            eye_height[ruler], rulers.aims[:, 2][ruler], shares, np.array([self.feet[body], self.head[body]]).T
        )
        meets &= (aside < radius - _GRAZE_CELLS) & ((shares[1] - shares[0]) * length > _GRAZE_CELLS)
        for spot_x, spot_y in ((x, y), targets.T):
            apart = np.hypot(body_x[body] - spot_x[ruler], (body_y[body] - spot_y[ruler]) * stretch)
            meets &= apart >= radius - _GRAZE_CELLS
        return ruler[meets], body[meets]


class Relief(Levels):
    """The ground, with the banks where its height changes."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout.ground.areas)
        self._table = shapely.box(*layout.raster.extent).buffer(1, join_style="mitre")

    def banks(self) -> list[Wall]:
        """The outline of each level patch, as walls up to its height. A ruler that dips into the ground meets one."""
        if not self.shapes:
            return []
        shapes = [self._table, *self.shapes]
        tree, banks = shapely.STRtree(shapes), []
        for index, (shape, height) in enumerate(zip(shapes, self.heights.tolist(), strict=True)):
            later = [shapes[other] for other in sorted(tree.query(shape)) if other > index]
            banks += outline_walls(shape.difference(shapely.union_all(later)) if later else shape, top=height)
        return banks

    def kinds(self, banks: Sequence[Wall], cell_ft: float) -> list[str]:
        """What each is called, by the drop across its middle."""
        a, b = np.hsplit(segments_of(banks), 2)
        aside = (b - a)[:, ::-1] * (1, -1) * (_BESIDE_CELLS / norm(b - a))[:, None]
        drops = self.height_at((a + b) / 2 + aside) - self.height_at((a + b) / 2 - aside)
        return list(map(bank_name, drops * cell_ft))
