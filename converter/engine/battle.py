"""Tokens as the rules see them: on their cells with their stats filled in, and what they all share."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from converter.geometry import Bools, Bytes, Floats, Ints, distinct
from converter.messages import remedy
from converter.model.building import all_tokens, floors_of, opened_on, rise_cells
from converter.model.cells import Cell, Point
from converter.model.grid import opposite, sides_of
from converter.model.notices import Notice
from converter.model.rules import RuleSet, Settings, amount_of
from converter.model.scene import Scene, Token
from converter.model.units import SAME_HEIGHT_CELLS, round_half_up
from converter.model.words import listed
from converter.raster.heights import Stance, has_wall_heights, height_warnings, layout_for, stance_of, walker
from converter.raster.layout import Layout
from converter.raster.placement import is_on_board, place, vantage_cell

Kept = TypeVar("Kept")

VANTAGE_ID, VANTAGE_NAME = "vttgrid-vantage", "Vantage"
PROBE_ID = "vttgrid-probe-"  # and its number
EVERYONE = slice(None)
_ANY_TOP_CELLS = 1e12
_RECENT_KEPT = 6


class Probe(NamedTuple):
    """A place that a question is about. A stand-in creature is put there, which blocks and threatens nobody."""

    name: str
    cell: Cell
    at: Point | None = None  # where that is not the cell's own standing point
    floor: str | None = None  # None is the one on top


@dataclass(frozen=True, eq=False)
class Creature:
    index: int  # its place in the battle's list
    token: Token
    cell: Cell  # its position
    form: int
    footprint: Ints
    stance: Stance
    ground: int  # the highest under it
    given: Mapping[str, Any]  # the stats that the GM gave
    stats: Mapping[str, Any]  # those and the defaults
    settings: Settings
    synthetic: bool = False  # a stand-in, for a probe or on a map with no tokens
    floor: str = ""  # its own
    visits: bool = False  # in the battle of another floor, where it covers no cell

    @property
    def size(self) -> int:
        """Its longer side, in cells."""
        return max(sides_of(self.form))

    @property
    def cells_high(self) -> int:
        """For range, in which it is as high as it is wide."""
        return min(sides_of(self.form))

    @cached_property
    def feet(self) -> float:
        return float(self.stance.feet_on(self.ground))

    @property
    def head(self) -> float:
        return self.feet + self.stance.height

    @cached_property
    def elevation(self) -> int:
        return round_half_up(self.feet)

    def elevations_on(self, grounds: Ints) -> Ints:
        return np.floor(self.stance.feet_on(grounds) + 0.5 + 1e-7).astype(np.int64)

    @property
    def name(self) -> str:
        return self.token.name

    @property
    def counts(self) -> bool:
        """Whether it blocks, threatens and engages."""
        token, settings = self.token, self.settings
        is_ignored = (token.hidden and not settings.hidden_count) or (token.dead and not settings.dead_count)
        return not (is_ignored or self.synthetic or self.visits)

    def action(self, name: str, default: float = 0) -> float:
        """A distance from the rule file's `actions` table."""
        return amount_of(self.settings.data.get("actions", {}).get(name, default), self.stats)

    def is_ally_of(self, other: "Creature") -> bool:
        return self.token.side == other.token.side != "neutral"

    def is_enemy_of(self, other: "Creature") -> bool:
        return {self.token.side, other.token.side} == {"friendly", "hostile"}


def _defaulted_stats(creatures: Sequence[Creature], rules: RuleSet) -> Iterator[Notice]:
    for name, default in rules.default_stats.items():
        lacking = [creature.token for creature in creatures if name not in creature.given]
        if lacking and rules.stats[name].get("expected"):
            bare_name = rules.stats[name].get("bare_name", name)
            yield defaulted_stat(bare_name, default, lacking)
            if misled := tuple(token.at for token in lacking if name in token.stats):
                message = f"A bare {name} is another game's stat; under {rules.name}, write {bare_name}."
                yield Notice("stats-unused", message, misled, len(misled))


def defaulted_stat(name: str, default: object, tokens: Sequence[Token]) -> Notice:
    """The warning for tokens that lack a stat."""
    names = listed(list(dict.fromkeys(f"'{token.name}'" for token in tokens)), most=4)
    hint = remedy("notes: stats", "; a notes file can give it.")
    message = f"No {name} was given for {names}, so {default} was used" + hint
    return Notice("stat-defaulted", message, tuple(token.at for token in tokens), len(tokens))


class Battle:
    """The tokens of one floor on its layout, under one rule set."""

    def __init__(
        self, scene: Scene, layout: Layout, rules: RuleSet, probes: Sequence[Probe] = (), with_vantage: bool = True
    ) -> None:
        """With no tokens and no probes, a stand-in named Vantage is put in the room where play is likeliest."""
        self.scene, self.layout, self.grid, self.rules = scene, layout, layout.grid, rules
        self.units_per_cell = rules.units_per_cell(scene.cell)
        self.walking = walker(scene.cell_ft)
        # Whether any answer can depend on height. Where none can, no time is spent on it.
        self.has_heights = bool(rules.options["heights"]) and (
            any(token.elevation or token.height for token in scene.tokens) or layout.kept(_has_heights)
        )
        self.walking_layout = layout_for(layout, self.walking) if self.has_heights else layout
        self.creatures: list[Creature] = []
        self.warnings = list(layout.kept(height_warnings)) if self.has_heights else []
        self.warnings += [notice for token in scene.tokens for notice in self._place(token)]
        self.warnings += _defaulted_stats(self.creatures, rules)
        for number, probe in enumerate(probes, 1):
            if probe.floor in (None, scene.floor):
                self._add_stand_in(f"{PROBE_ID}{number}", probe)
        if with_vantage and not self.creatures:
            self._add_stand_in(VANTAGE_ID, Probe(VANTAGE_NAME, vantage_cell(layout.raster, scene.lights)))
        self._known_approaches: dict[tuple[Layout, str, float], tuple[Ints, Ints]] = {}
        self.known_flights: dict[Hashable, Any] = {}
        self._recent: dict[Hashable, Any] = {}
        self._gather(self.creatures)

    def _gather(self, creatures: list[Creature]) -> None:
        self.creatures = creatures
        self.footprints: Ints = np.array([creature.footprint for creature in creatures])
        self._cells_high: Ints = np.array([creature.cells_high for creature in creatures])
        self.elevations: Ints = np.array([creature.elevation for creature in creatures])
        self.spans: Floats = np.array([(creature.feet, creature.head) for creature in creatures])
        self.crowd_heads: Floats = np.array(list(map(self.crowd_head_of, creatures)))
        self.counting: Bools = np.array([creature.counts for creature in creatures])
        self.is_here: Bools = np.array([not creature.visits for creature in creatures], dtype=bool)
        # Enemies multiply to -1.
        self._sides = np.array([{"friendly": 1, "hostile": -1}.get(one.token.side, 0) for one in creatures])
        none = np.zeros(0, dtype=np.int64)
        cells = [none if one.visits else self.cells_of(one) for one in creatures]
        # Pairs of a cell and a creature that covers it, by creature.
        self.occupied = np.concatenate([none, *cells]), np.repeat(np.arange(len(cells)), list(map(len, cells)))

    @classmethod
    def of_building(
        cls, scene: Scene, layout_of: Callable[[Scene], Layout], rules: RuleSet, probes: Sequence[Probe] = ()
    ) -> list["Battle"]:
        """One for each floor, from the lowest. All have every creature, in one order, with the probes last."""
        if not scene.other_floors:
            return [cls(scene, layout_of(scene), rules, probes)]
        probes = [probe._replace(floor=scene.floor) if probe.floor is None else probe for probe in probes]
        is_empty = not (probes or any(is_on_board(scene, token.at) for token in all_tokens(scene)))
        floors = (opened_on(scene, floor.floor) for floor in floors_of(scene))
        battles = [cls(one, layout_of(one), rules, probes, is_empty and one is scene) for one in floors]
        everyone = [(creature, battle.scene) for battle in battles for creature in battle.creatures]
        everyone.sort(
            key=lambda pair: int(pair[0].token.id.removeprefix(PROBE_ID)) if probes and pair[0].synthetic else 0
        )
        for battle in battles:
            battle._gather([battle._as_seen_here(index, *pair) for index, pair in enumerate(everyone)])
        return battles

    def _as_seen_here(self, index: int, creature: Creature, floor: Scene) -> Creature:
        if floor is self.scene:
            return replace(creature, index=index)
        feet = creature.feet + rise_cells(self.scene, floor)
        return replace(creature, index=index, visits=True, stance=Stance(creature.stance.height, feet, math.inf))

    def arrived(self, creature: Creature) -> Creature:
        """One of another floor, as it would stand on this one's ground."""
        if creature.floor == self.scene.floor:
            return creature
        ground = self._ground_under(creature.cell, creature.form)
        return replace(creature, visits=True, stance=Stance(creature.stance.height), ground=ground)

    def recent(self, key: Hashable, work: Callable[[], Kept]) -> Kept:
        """The result of `work`, cached by `key`. Only a few are kept, since each is as large as the board."""
        if key not in self._recent:
            if len(self._recent) >= _RECENT_KEPT:
                self._recent.clear()
            self._recent[key] = work()
        result: Kept = self._recent[key]
        return result

    @cached_property
    def ids_and_names(self) -> tuple[list[str], list[str]]:
        return [one.token.id for one in self.creatures], [one.name for one in self.creatures]

    @cached_property
    def other_floors(self) -> list[str | None]:
        """Each creature's floor, or None where that is this one."""
        return [one.floor if one.visits else None for one in self.creatures]

    @cached_property
    def is_taken(self) -> Bools:
        """For each cell, whether a creature is on it."""
        return np.bincount(self.occupied[0], minlength=self.grid.count) > 0

    @cached_property
    def shown_on_cells(self) -> tuple[Ints, Ints, Bools]:
        """Each cell that a token covers, once, whose it is on a map, and whether that one has a height that counts.

        Of several it is the smallest's, and then the lowest's.
        """
        cells, owners = self.occupied
        is_a_token = np.array([not one.synthetic for one in self.creatures])[owners]
        cells, owners = cells[is_a_token], owners[is_a_token]
        feet, heads = self.spans[owners].T
        oddness = np.abs(heads - feet - self.walking.height)
        order = np.lexsort((oddness, np.abs(feet), np.bincount(owners)[owners], cells))
        first = order[np.diff(cells[order], prepend=-1) != 0]
        has_height = np.array([bool(one.token.elevation or one.token.height) for one in self.creatures])
        return cells[first], owners[first], has_height[owners[first]] & self.has_heights

    def cells_of(self, creature: Creature) -> Ints:
        return self.grid.footprint(creature.cell, creature.form)

    def centre_of(self, creature: Creature) -> Floats:
        """Where its centre-to-centre lines start and end."""
        centre: Floats = self.layout.points[self.cells_of(creature)].mean(axis=0)
        return centre

    def layout_for(self, creature: Creature, clears: float = 0) -> Layout:
        """The layout with only what stops its moves, less anything no higher above its feet than it `clears`."""
        layout = layout_for(self.layout, creature.stance._replace(clears=clears)) if self.has_heights else self.layout
        return layout.for_mover(creature.settings.flies)

    def vaulting_layout(self, creature: Creature) -> Layout:
        """Its layout less what it can vault or fly over; the very same object where there is no such thing."""
        settings = creature.settings
        vault_cells = (
            settings.vault_ft / self.scene.cell_ft if math.isinf(settings.climb_cells) else settings.climb_cells
        )
        return self.layout_for(creature, _ANY_TOP_CELLS if settings.flies else vault_cells)

    def melee_layout(self, creature: Creature) -> Layout:
        """Its layout less the low walls, across which it fights."""
        return self.layout_for(creature, self.walking.height - 2 * SAME_HEIGHT_CELLS)

    def among(self, layout: Layout) -> "Battle":
        """The same creatures on the same cells, with the doors as they stand in this layout."""
        other = copy(self)
        other.layout, other._recent = layout, {}
        vars(other).pop("_own_steps", None)
        return other

    def with_only(self, *creatures: Creature) -> "Battle":
        """The same battle, in which no other creature blocks or threatens."""
        other = copy(self)
        other._recent = {}
        other.counting = self.counting & np.isin(np.arange(len(self.creatures)), [one.index for one in creatures])
        return other

    def moved_to(self, creature: Creature, cell: Cell) -> Creature:
        """The same creature, standing somewhere else."""
        footprint = self.grid.footprints(self.grid.index_of(cell), creature.form)
        return replace(creature, cell=cell, footprint=footprint, ground=self._ground_under(cell, creature.form))

    def enemies_of(self, creature: Creature) -> Bools:
        """Its enemies that count."""
        enemies: Bools = self.counting & (self._sides * self._sides[creature.index] < 0)
        return enemies

    # Height

    def stature_of(self, creature: Creature) -> float:
        """From its feet to its head. Its stance has that only where its own floor has heights."""
        return creature.token.height or creature.token.usual_height(self.scene.cell_ft)

    def crowd_head_of(self, creature: Creature) -> float:
        """Its head where creatures screen each other. The games' own rules do that by cells, whatever their sizes."""
        return creature.feet + (creature.token.height or self.walking.height)

    def elevations_at(self, creature: Creature, positions: Ints) -> Ints:
        return creature.elevations_on(self.layout.highest_ground(creature.form)[positions])

    def height_gaps(self, creature: Creature, others: Ints | slice = EVERYONE, elevation: Ints | None = None) -> Ints:
        """The cells of height from it to others: 0 beside them, 1 just above or below. It may be at an `elevation`."""
        own = creature.elevation if elevation is None else elevation
        gaps = height_gap(own, creature.cells_high, self.elevations[others], self._cells_high[others])
        return gaps * (self.has_heights | ~self.is_here[others])

    # Close quarters

    def approaches(self, creature: Creature) -> tuple[Ints, Ints]:
        """Pairs of a cell and a creature that one open step leads to from there, whatever their heights."""
        layout, corners = self.melee_layout(creature), creature.settings.melee_corners
        if (key := (layout, corners, creature.feet)) not in self._known_approaches:
            (cells, owners), outward = self.occupied, np.array(self.grid.directions)
            around = self.grid.around(cells, opposite(outward).tolist())
            is_open = layout.steps(corners).ravel()[around] >> outward & 1
            if self.has_heights:  # a wall that the higher of two steps over parts neither from the other
                is_higher = self.spans[owners, :1] > creature.feet
                is_open |= self._own_steps[:, None] >> opposite(outward) & is_higher
            which, way = np.nonzero(is_open & (around >= 0))
            self._known_approaches[key] = around[which, way], owners[which]
        return self._known_approaches[key]

    def engaged_from(self, creature: Creature, positions: ArrayLike, rise_cells: float = 0) -> Bools:
        """Whom it would share a cell with, or have an open step to, at any of these positions.

        They must be next to it in height too, once it has gone up or down by `rise_cells`.
        """
        places, engaged = np.asarray(positions), np.zeros(len(self.creatures), dtype=bool)
        elevations = self.elevations_at(creature, places) if self.has_heights else 0 * places
        for elevation in distinct(elevations):
            covered = np.zeros(self.grid.count, dtype=bool)
            covered[self.grid.covered(places[elevations == elevation], creature.form)] = True
            for cells, owners in (self.occupied, self.approaches(creature)):
                near = owners[covered[cells]]
                if self.has_heights:
                    near = near[self.height_gaps(creature, near, elevation) <= 1 + rise_cells]
                engaged[near] = True
        engaged[creature.index] = False
        return engaged

    @cached_property
    def _own_steps(self) -> Bytes:
        """For each pair of `occupied`, the steps by which that creature engages from that cell."""
        here = [one for one in self.creatures if not one.visits]
        steps = (self.melee_layout(one).steps(one.settings.melee_corners).flat[self.cells_of(one)] for one in here)
        return np.concatenate([np.zeros(0, dtype=np.uint8), *steps])

    # Placing

    def _place(self, token: Token) -> Iterator[Notice]:
        if not is_on_board(self.scene, token.at):
            yield Notice("token-off-board", f"'{token.name}' is off the map, so it was not annotated.", (token.at,))
            return
        cell, form, fits = self.walking_layout.kept(place, token.at, token.form)
        if self.has_heights:
            among = layout_for(self.layout, stance_of(token, self.layout, cell, form, self.scene.cell_ft))
            cell, form, fits = among.kept(place, token.at, token.form)
        creature = self._add(token, cell, form)
        own_layout = self.layout_for(creature)
        if not fits and not own_layout.kept(place, token.at, token.form).fits:
            message = f"'{token.name}' does not fit between the walls, so it was put on the nearest cells."
            yield Notice("token-in-wall", message, (token.at,))
        elif not own_layout.passable.flat[self.cells_of(creature)].all():
            message = f"'{token.name}' stands on impassable ground, so it cannot move."
            yield Notice("token-on-impassable", message, (token.at,))
        if token.elevation > 0 and round_half_up(token.elevation) < creature.elevation:
            message = f"The elevation of '{token.name}' is below its ground, so it was put on top."
            yield Notice("token-buried", message, (token.at,))

    def _add_stand_in(self, token_id: str, probe: Probe) -> None:
        at = probe.at or self.layout.raster.point_of(probe.cell)
        cell = place(self.walking_layout, at, 1).cell if probe.at else probe.cell
        self._add(Token(token_id, probe.name, at), cell, synthetic=True)

    def _add(self, token: Token, cell: Cell, form: int = 1, synthetic: bool = False) -> Creature:
        given = self.rules.stats_given(token)
        stats = self.rules.default_stats | given
        settings = self.rules.settings_for(stats) if given else self.rules.settings
        ground, stance = self._ground_under(cell, form), self.walking
        if self.has_heights:
            stance = stance_of(token, self.layout, cell, form, self.scene.cell_ft)
            if round_half_up(max(stance.altitude, ground)) > ground:
                settings = settings._replace(flies=True, ignores_ground=True, climb_cells=math.inf)
        elif token.elevation:
            stance = stance._replace(altitude=token.elevation, depth=math.inf)
        index, footprint = len(self.creatures), self.grid.footprints(self.grid.index_of(cell), form)
        self.creatures.append(
            Creature(
                index, token, cell, form, footprint, stance, ground, given, stats, settings, synthetic, self.scene.floor
            )
        )
        return self.creatures[-1]

    def _ground_under(self, cell: Cell, form: int) -> int:
        return int(self.layout.ground.elevation.flat[self.grid.footprint(cell, form)].max())


def height_gap(elevation: Ints | int, high: int, other_elevations: Ints, others_high: Ints | int) -> Ints:
    """In cells, between tokens that are so many cells high."""
    above = other_elevations - elevation
    gap: Ints = np.maximum(np.maximum(above - high, -above - others_high) + 1, 0)
    return gap


def _has_heights(layout: Layout) -> bool:
    return bool(layout.ground.heights.any()) or layout.kept(has_wall_heights)
