"""Figures' bases: where an enemy's keeps a figure out, and where two touch.

A figure moves as its centre, so both are found round the other's centre, as wide as the two bases together.
"""

import math

import numpy as np

from converter.engine.battle import Battle, Creature
from converter.engine.freeform.course import Course, CrowdedCourse
from converter.geometry import Bools, Floats, Ints, dot, norm, vectors_of
from converter.geometry.barriers import Barriers
from converter.geometry.rays import shares_at
from converter.model.units import SAME_HEIGHT_CELLS
from converter.raster.placement import standing_points

_SIDES = 12  # a route round so many is within 0.05 inch of one round a true circle, unless it starts or ends beside it
# A side of an outline faces each neighbouring square and hex, so that a figure there stands just outside it.
_FACES = vectors_of(np.arange(_SIDES) * 360 / _SIDES)
_CORNERS = vectors_of((np.arange(_SIDES) + 0.5) * 360 / _SIDES) / math.cos(math.pi / _SIDES)
_PLAY_CELLS = 0.015  # so that a figure fits a gap as wide as its base, though places are rounded to pixels
_INTO_A_WALL_CELLS = 1e-7

_AROUND = vectors_of(np.arange(0, 360, 3.0))
_NEARER = np.array([0.8, 0.6, 0.4, 0.2, 0.1])
_TOUCH_CELLS = 0.02


class Bases:
    """The bases of one battle's figures."""

    def __init__(self, battle: Battle) -> None:
        self.battle, tokens = battle, [creature.token for creature in battle.creatures]
        self.centres = standing_points([token.at for token in tokens], battle.layout.rim)
        self._radii = np.array([token.sides for token in tokens], dtype=float) / 2
        self.grounds = np.array([creature.ground for creature in battle.creatures])
        self._shared: dict[tuple[Course, Barriers, bytes], Course] = {}
        self._rough_contacts: dict[tuple[Barriers, bytes], tuple[Floats, Ints]] = {}

    def on(
        self,
        empty: Course,
        mover: Creature,
        standing_at: Floats,
        limit_cells: float = math.inf,
        targets: Ints | None = None,
        passes_target: bool = False,
    ) -> Course:
        """The course with the bases that block a figure, as far as `limit_cells` from the first of `standing_at`.

        It can stand at each of those points. A target's base is in the way only of one that may have to pass it.
        """
        blockers = self._blockers(mover)
        centres, whole = self.centres[blockers], self._radii[blockers] + self._radii[mover.index]
        radii = _clear_of(standing_at, centres, whole)
        if targets is not None:  # a mount's base counts as its rider's own
            is_its_own = self._covers(blockers, targets).any(axis=0)
            radii[is_its_own] *= passes_target * math.cos(math.pi / _SIDES)  # within all the points of contact
        widest = radii.max(axis=1, initial=0) * norm(_CORNERS[0])
        matters = (norm(centres - standing_at[0]) - widest <= limit_cells) & (radii > 2 * _PLAY_CELLS).all(axis=1)
        if not matters.any():
            return empty
        walls = self.battle.vaulting_layout(mover).movement
        if (radii != whole).any() or mover.settings.passes == "nobody":
            return CrowdedCourse(empty, _outlines(centres[matters], radii[matters], walls))
        # The figures of one side and size share a course, with all their enemies on it.
        if (key := (empty, walls, np.hstack([centres, radii]).tobytes())) not in self._shared:
            self._shared[key] = CrowdedCourse(empty, _outlines(centres, radii, walls))
        return self._shared[key]

    def touches(self, mover: Creature, others: Ints, at: Floats, walls: Barriers) -> Bools:
        """Whether it would touch each of these from a point, with no wall between them."""
        centres, radii = self.centres[others], self._radii[mover.index] + self._radii[others]
        touches = norm((at - centres) / (radii + _TOUCH_CELLS)) <= 1
        touches[touches] = ~walls.blocks_unless_grazed(np.broadcast_to(at, centres[touches].shape), centres[touches])
        return touches

    def contact_points(self, mover: Creature, other: Creature, coming_from: Floats, walls: Barriers) -> Floats:
        """Where it would touch another; only `coming_from`, if it does so there."""
        if self.touches(mover, np.array([other.index]), coming_from, walls)[0]:
            return coming_from[None]
        centre, radii = self.centres[other.index], self._radii[mover.index] + self._radii[other.index]
        offset = coming_from - centre
        spokes = np.vstack([offset / norm(offset / radii), radii * _AROUND])
        return _along(spokes, np.broadcast_to(centre, spokes.shape), walls)[0]

    def rough_contact_points(self, mover: Creature, walls: Barriers) -> tuple[Floats, Ints]:
        """A few for every figure, one at each side of its outline, and whose each is.

        In a crowd they can miss a figure that is open on less than a twelfth of its edge.
        """
        if (key := (walls, self._radii[mover.index].tobytes())) not in self._rough_contacts:
            spokes = ((self._radii[mover.index] + self._radii)[:, None] * _FACES).reshape(-1, 2)
            points, spoke = _along(spokes, np.repeat(self.centres, _SIDES, axis=0), walls)
            self._rough_contacts[key] = points, spoke // _SIDES
        return self._rough_contacts[key]

    def riders_of(self, mover: Creature, reached: Bools) -> Ints:
        """The figures not yet reached whose centres are covered by a base that is, and that blocks the mover."""
        blockers, others = self._blockers(mover), np.flatnonzero(~reached)
        return others[self._covers(blockers[reached[blockers]], others).any(axis=1)]

    def _covers(self, figures: Ints, others: Ints) -> Bools:
        """By `[other, figure]`, whether the figure's base covers the other's centre."""
        return norm((self.centres[others, None] - self.centres[figures]) / self._radii[figures]) < 1

    def _blockers(self, mover: Creature) -> Ints:
        """The figures that it cannot go through, over or under."""
        battle, passes = self.battle, mover.settings.passes
        blocks = battle.enemies_of(mover) if passes == "non-enemies" else battle.counting & (passes == "nobody")
        blocks[mover.index] = False
        if battle.has_heights:
            (feet, head), (their_feet, their_heads) = mover.stance.spans_on(self.grounds).T, battle.spans.T
            blocks &= (feet < their_heads - SAME_HEIGHT_CELLS) & (head > their_feet + SAME_HEIGHT_CELLS)
        return np.flatnonzero(blocks)


def _along(spokes: Floats, centres: Floats, walls: Barriers) -> tuple[Floats, Ints]:
    """The points of contact that no wall parts from their centres, and the spoke that each is on."""
    is_cut = walls.blocks_unless_grazed(centres + spokes, centres)
    # In a nook that is narrower than the two bases, a figure must come nearer than that.
    cut = np.tile(np.flatnonzero(is_cut), len(_NEARER))
    nearer = centres[cut] + spokes[cut] * np.repeat(_NEARER, is_cut.sum())[:, None]
    is_free = ~walls.blocks_unless_grazed(nearer, centres[cut])
    return np.vstack([(centres + spokes)[~is_cut], nearer[is_free]]), np.append(np.flatnonzero(~is_cut), cut[is_free])


def _clear_of(points: Floats, centres: Floats, radii: Floats) -> Floats:
    """The radii, less where one of these points would be inside: bases that overlap already can get no nearer."""
    shares = dot(((points[:, None] - centres) / radii)[:, :, None], _FACES).max(axis=2).min(axis=0)
    smaller = radii * shares[:, None]
    return np.where(smaller > radii - _PLAY_CELLS / 2, radii, smaller)


def _outlines(centres: Floats, radii: Floats, walls: Barriers) -> Floats:
    """The sides of a polygon round each oval. It stops at a wall, since a base keeps nobody out of the next room."""
    middles, spokes = np.repeat(centres, _SIDES, axis=0), ((radii[:, None] - _PLAY_CELLS) * _CORNERS).reshape(-1, 2)
    spoke, wall = walls.meetings(middles, middles + spokes)
    a, b = (walls.segments[wall].reshape(-1, 2, 2) - middles[spoke, None]).transpose(1, 0, 2)
    shares = np.ones(len(spokes))
    np.minimum.at(shares, spoke, shares_at(spokes[spoke], a, b)[0] + _INTO_A_WALL_CELLS / norm(spokes[spoke]))
    corners = (middles + spokes * shares[:, None]).reshape(-1, _SIDES, 2)
    return np.concatenate([corners, np.roll(corners, -1, axis=1)], axis=2).reshape(-1, 4)
