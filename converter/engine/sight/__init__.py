"""What each creature sees. `grid` judges by cell corners and `ruler` by figures, against one table of `walls`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from converter.engine.battle import Battle, Creature
from converter.engine.sight.walls import Obstruction, SightWalls
from converter.geometry import Bools, Bytes, Floats, Ints
from converter.model.board import CLEAR, PLAINLY, SIGHT_NAMES, UNSEEN, Sight, Target, Trace
from converter.model.cells import Point


class Sighting(NamedTuple):
    """How well one creature sees another."""

    sight: Sight
    lines: int = 0
    degree: str | None = None
    screened_by: tuple[int, ...] = ()  # the indices of the creatures in the way
    seen_from: Point | None = None
    seen: tuple[Point, ...] = ()
    behind: str | None = None  # as in a target


class View(NamedTuple):
    """Those `by_light` are what the light alone would let it make out, and None where all is bright."""

    map: Bytes | None  # CLEAR, COVER or UNSEEN for a token of the usual kind on each cell
    sightings: list[Sighting]  # for each creature, the viewer included
    cells_by_light: Bytes | None = None  # PLAINLY, DIMLY or UNSEEN
    creatures_by_light: Bytes | None = None
    elsewhere: Mapping[str, "View"] = {}  # with a map, the `shaded` map of each other floor where it sees anything

    @property
    def perceived(self) -> Bytes:
        """How well it makes out each creature."""
        return perceived_in(np.array([SIGHT_NAMES.index(one.sight) for one in self.sightings]), self.creatures_by_light)

    def shaded(self, battle: Battle, viewer: Creature) -> Bytes | None:
        """The map with each token's cells as its own answer has them.

        A large token on the ground keeps its cells' own marks where its answer is the best of those.
        """
        if self.map is None:
            return None
        cells, owners, has_height = battle.shown_on_cells
        sights = np.array([SIGHT_NAMES.index(one.sight) for one in self.sightings], dtype=np.uint8)
        best_marks = np.full(len(sights), UNSEEN, dtype=np.uint8)
        np.minimum.at(best_marks, owners, self.map.flat[cells])
        is_shaded = (best_marks != sights)[owners] | has_height
        shaded = self.map.copy()
        shaded.flat[cells[is_shaded]] = sights[owners[is_shaded]]
        if not viewer.visits:
            shaded.flat[battle.cells_of(viewer)] = CLEAR
        return shaded


def seen_point(at: Floats) -> Point:
    """As a sighting gives the end of a line that has a height."""
    return round(float(at[0]), 3), round(float(at[1]), 3)


def perceived_in(sights: Ints | Bytes, by_light: Bytes | None) -> Bytes:
    """PLAINLY, DIMLY or UNSEEN, for what is so seen and so lit."""
    return np.where(sights == UNSEEN, UNSEEN, PLAINLY if by_light is None else by_light).astype(np.uint8)


class SightRule(Protocol):
    """Lines and cover for all the creatures of one battle. It knows nothing of light, or of other floors."""

    walls: SightWalls

    @property
    def heads(self) -> Floats:
        """A row `[x, y, height]` for each creature. Those of visitors mean nothing."""

    @property
    def cell_heads(self) -> Floats:
        """Likewise for a token of the usual kind on each cell."""

    def heads_at(self, creature: Creature, positions: Ints) -> Floats:
        """Likewise for a creature at each of some positions."""

    def in_view(self, viewer: Creature, points: Floats) -> Bools:
        """Whether the viewer faces each point."""

    def expect(self, viewers: Sequence[Creature]) -> None:
        """Their views are about to be asked for, with maps and in this order. It only saves time."""

    def view(self, viewer: Creature, with_map: bool) -> View: ...

    def traces(self, viewer: Creature, among: Ints) -> dict[int, Trace]:
        """The lines behind its view of some creatures, by their indices."""

    def may_see(self, viewer: Creature, target: Creature, positions: Ints) -> Bools:
        """For each position, whether a clear view from there is not ruled out."""

    def obstruction(self, viewer: Creature, other: Creature, target: Target) -> Obstruction | None:
        """The wall or the ground that does most to hide a target."""
