"""A rule set as data: its options and stats, and the numbers that they give for one token."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

from converter.errors import InputError, UsageError, choices, shown
from converter.model.board import PERCEIVED_NAMES, Band, Perceived, RulesInForce, Sight
from converter.model.scene import Token
from converter.model.units import SQUARE_FT, Length, is_about_a_square, number_of
from converter.model.words import folded, same_word, truth_of

_LARGEST_NUMBER = 10_000

_MOST_BANDS = 10

GRADED_LINES = 4  # a grade counts lines out of so many, one to each corner of a square

DESCRIBED_WEAPON = "{name: harpoon, kind: ranged, band: short}"
RANGED_WEAPON = "{name: harpoon, range: [20, 60]}"

Corners = Literal["soft", "hard", "hard-walls", "none"]


class GroundCost(NamedTuple):
    """A step on such ground costs `times` its usual cells `plus` some, or `diagonal` cells flat."""

    times: float = 1
    plus: float = 0
    diagonal: float | None = None


class DoorCost(NamedTuple):
    """Opening one ends the move and takes so many `moves`, but for the first few of a turn, which are free."""

    called: str
    moves: int
    free_each_turn: int


class Grade(NamedTuple):
    """A target has the first grade whose conditions all hold."""

    sight: Sight
    degree: str | None = None
    lines: int = 0
    lines_past_walls: int = 0
    centre_line: Literal["any", "past-walls", "clear"] = "any"


class Handicap(NamedTuple):
    """What poor light does to an attack."""

    called: str = ""  # in words, for the summary
    setback: int = 0
    disadvantage: bool = False
    can_target: bool = True  # a neighbour always can


class Settings(NamedTuple):
    distance_unit: str
    unit_ft: float | None  # None where cells are counted
    square_ft: float | None
    diagonals: tuple[float, ...]  # the cells that successive diagonal steps count as, repeating
    band_limits: tuple[float, ...]  # one fewer than the bands

    movement_unit: str
    allowance: float
    corners: Corners
    melee_corners: Corners  # the rule for the step that engages
    ground_costs: tuple[GroundCost, GroundCost, GroundCost]  # open, difficult, greater difficult
    ground_paid_on: Literal["entering", "leaving"]
    ignores_ground: bool
    flies: bool
    climb_cells: float  # that a step may rise. With no limit, a climb is paid for
    cell_capacity: int
    passes: Literal["nobody", "non-enemies", "anybody"]
    creatures_slow: bool
    vault_ft: float  # the highest top that it crosses, where `climb_cells` is endless
    vault_cost: GroundCost
    flying_up: float  # the cells that a flier pays for each that it rises

    moves_in_reach: int  # that `allowance` holds
    turn_moves: tuple[str, ...]  # what one move is called, then two, up to a whole turn
    moves_with_attack: int
    provokes: Literal["never", "leaving-reach", "moving-in-reach"]
    door_cost: DoorCost

    grazing: Literal["passes", "blocks"]
    line_count: Literal["directions", "each"]
    creatures_block: bool
    creature_edges_block: bool
    sees_over_lower: bool
    grades: tuple[Grade, ...]  # ending with one that always holds

    darkvision_sees: Perceived  # in darkness
    handicaps: Mapping[Perceived, Handicap]  # only of those that have one

    hidden_count: bool
    dead_count: bool
    data: Mapping[str, Any]  # all of it, for the tables that only one game has


def amount_of(amount: Any, stats: Mapping[str, Any]) -> float:
    """A number, or `{stat, times, plus}`. No amount at all is endless."""
    if isinstance(amount, dict):
        return float(stats[amount["stat"]] * amount.get("times", 1) + amount.get("plus", 0))
    return math.inf if amount is None else float(amount)


def stats_named_in(data: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """The keys and the stat of every amount in a rule file."""
    if isinstance(data, dict):
        if isinstance(data.get("stat"), str):
            yield path, data["stat"]
        for key, value in data.items():
            yield from stats_named_in(value, (*path, key))


def settings_from(data: Mapping[str, Any], stats: Mapping[str, Any], band_names: Sequence[str]) -> Settings:
    distance, movement, sight = data["distance"], data["movement"], data["sight"]
    limits = (amount_of((data["bands"][name] or {"up_to": 0}).get("up_to"), stats) for name in band_names[:-1])
    climb = amount_of(movement.get("climb"), stats)
    difficult = GroundCost(**movement["difficult"])
    greater = GroundCost(**movement["greater_difficult"]) if "greater_difficult" in movement else difficult
    return Settings(
        distance_unit=distance["unit"],
        unit_ft=distance.get("unit_ft"),
        square_ft=distance.get("square_ft"),
        diagonals=tuple(distance["diagonals"]),
        band_limits=tuple(accumulate(limits, max)),
        movement_unit=movement.get("unit", distance["unit"]),
        allowance=max(amount_of(movement["allowance"], stats), 0) * movement["moves"],
        corners=movement["corners"],
        melee_corners="soft" if movement["fights_round_corners"] else movement["corners"],
        ground_costs=(GroundCost(), difficult, greater),
        ground_paid_on=movement["ground_paid_on"],
        ignores_ground=movement["ignores_ground"] or movement["flies"],
        flies=movement["flies"],
        climb_cells=math.inf if movement["flies"] or math.isinf(climb) else math.floor(climb + 1e-9),
        cell_capacity=movement["cell_capacity"],
        passes=movement["passes"],
        creatures_slow=movement["creatures_slow"],
        vault_ft=amount_of(movement["vault_ft"], stats),
        vault_cost=GroundCost(**movement["vault"]) if "vault" in movement else difficult,
        flying_up=movement["flying_up"],
        moves_in_reach=movement["moves"],
        turn_moves=tuple(data["turn"]["moves"]),
        moves_with_attack=data["turn"]["with_attack"],
        provokes=data["turn"]["provokes"],
        door_cost=DoorCost(**data["doors"]),
        grazing=sight["grazing"],
        line_count=sight["line_count"],
        creatures_block=sight["creatures_block"],
        creature_edges_block=sight.get("creature_edges_block", True),
        sees_over_lower=sight["sees_over_lower"],
        grades=(*(Grade(**grade) for grade in sight["grades"]), Grade("none")),
        darkvision_sees=data["light"]["darkvision_sees"],
        handicaps={how: Handicap(**data["light"][how]) for how in PERCEIVED_NAMES if how in data["light"]},
        hidden_count=data["tokens"]["hidden_count"],
        dead_count=data["tokens"]["dead_count"],
        data=data,
    )


def stat_value(written: Any, stat: Mapping[str, Any]) -> Any:
    """The exact value for a stat's definition. Raises ValueError with the end of a sentence."""
    kind = stat.get("type", "number")
    if kind == "boolean":
        if (truth := truth_of(written)) is None:
            raise ValueError("should be true or false")
        return truth
    if kind == "names":
        entries = [written] if isinstance(written, dict) else written
        entries = entries if isinstance(entries, list | tuple) else str(written).split(",")
        return [_weapon(one) if isinstance(one, dict) else folded(str(one)) for one in entries if str(one).strip()]
    if kind == "choice":
        if (choice := same_word(str(written), stat.get("choices", ()))) is None:
            raise ValueError(f"is not allowed; {choices(str(written), map(str, stat.get('choices', ())))}")
        return choice
    return _number(written, stat, kind)


def _weapon(written: Mapping[str, Any]) -> dict[str, Any]:
    """One that is described in place of being named. Each game reads the keys that it knows."""
    given = {folded(str(key)): value for key, value in written.items() if value is not None}
    entry: dict[str, Any] = {key: folded(str(given[key])) for key in ("name", "kind", "band") if key in given}
    if "band" in entry:
        entry.setdefault("kind", "ranged")
    try:
        entry |= {key: _number(given[key], {"unit": "ft"}, "number") for key in ("reach", "volley") if key in given}
        entry |= {"range": weapon_range_ft(given["range"])} if "range" in given else {}
    except ValueError as problem:
        raise ValueError(f"has a range or a reach that {problem}; write it like {RANGED_WEAPON}") from None
    if not entry or given.keys() - entry.keys() or entry.get("kind") not in ("melee", "ranged", None):
        raise ValueError(f"has an entry that is not a name, or a weapon like {DESCRIBED_WEAPON} or {RANGED_WEAPON}")
    if entry.get("kind") == "ranged" and not entry.keys() & {"band", "range"}:
        raise ValueError(f"has a ranged weapon with no `band` or `range`; write it like {DESCRIBED_WEAPON}")
    return {"name": entry.get("kind", "weapon")} | entry


def weapon_range_ft(written: Any) -> list[float]:
    """From 80, [80, 320] or '80/320 ft'."""
    parts = written if isinstance(written, list | tuple) else str(written).split("/")
    lengths = [_number(part, {"unit": "ft", "minimum": 1}, "number") for part in parts]
    if len(lengths) not in (1, 2) or lengths[0] > lengths[-1]:
        raise ValueError("should be one length, or a shorter and a longer")
    return lengths


def _number(written: Any, stat: Mapping[str, Any], kind: str) -> float:
    if kind == "die" and isinstance(written, str):
        written = re.sub(r"^\s*1?\s*[dw]\s*", "", written, flags=re.IGNORECASE)
    number = number_of(written, stat.get("unit", ""))
    if kind != "number" and number != int(number):
        raise ValueError("should be a whole number")
    if "choices" in stat and number not in (known := [number_of(choice) for choice in stat["choices"]]):
        raise ValueError(f"is not allowed; choose from {', '.join(map(str, known))}")
    lowest, highest = stat.get("minimum", 0), stat.get("maximum", _LARGEST_NUMBER)
    if not lowest <= number <= highest:
        raise ValueError(f"should be from {lowest} to {highest}")
    return number


def overlaid(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` merged in, group by group. Lists and amounts are replaced whole."""
    merged = dict(base)
    for key, value in changes.items():
        is_group = isinstance(value, dict) and isinstance(base.get(key), dict) and "stat" not in value
        merged[key] = overlaid(base[key], value) if is_group else value
    return merged


@dataclass(frozen=True, eq=False)
class RuleSet:
    """A game's rules, with the options that the GM has chosen."""

    data: Mapping[str, Any] = field(repr=False)  # the rule file, merged with those that it extends
    lineage: tuple[str, ...]  # its name, then theirs
    files: tuple[Path | None, ...] = ()
    chosen: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.lineage[0]

    @property
    def stats(self) -> Mapping[str, Mapping[str, Any]]:
        """Each stat's definition."""
        stats: Mapping[str, Mapping[str, Any]] = self.data.get("stats", {})
        return stats

    @cached_property
    def bare_names(self) -> dict[str, str]:
        """For each key that may stand outside a rule set's name, the stat that it sets. Of two, the later wins."""
        from_actors = {stat["actor_name"]: name for name, stat in self.stats.items() if "actor_name" in stat}
        return from_actors | {stat.get("bare_name", name): name for name, stat in self.stats.items()}

    def stats_given(self, token: Token) -> dict[str, Any]:
        """The stats that this rule set reads: bare ones, then those nested under its name."""
        given = {name: token.stats[key] for key, name in self.bare_names.items() if key in token.stats}
        for rules_name in reversed(self.lineage):
            nested = token.stats.get(rules_name)
            given |= nested if isinstance(nested, dict) else {}
        return {name: self.exact_stat(token, name, value) for name, value in given.items() if name in self.stats}

    def exact_stat(self, token: Token, name: str, written: Any) -> Any:
        try:
            return stat_value(written, self.stats[name])
        except ValueError as problem:
            raise stat_error(token, f"{name} {shown(written)} {problem}") from None

    @cached_property
    def options(self) -> dict[str, Any]:
        """The value in force of every option."""
        return {
            name: self._option_value(name, self.chosen.get(name, option["default"]))
            for name, option in self.data["options"].items()
        }

    @cached_property
    def default_stats(self) -> dict[str, Any]:
        return {name: stat_value(stat["default"], stat) for name, stat in self.stats.items() if "default" in stat}

    @cached_property
    def settings(self) -> Settings:
        """The settings for a token with default stats."""
        return self.settings_for(self.default_stats)

    @cached_property
    def bands(self) -> tuple[Band, ...]:
        """The range bands, nearest first."""
        bands = {name: band for name, band in self._data_in_force.get("bands", {}).items() if band is not False}
        order = sorted(bands, key=lambda name: amount_of(bands[name].get("up_to"), self.default_stats))
        return tuple(Band(name, bands[name].get("meaning", "")) for name in order)

    @cached_property
    def in_force(self) -> RulesInForce:
        units = self.settings.distance_unit, self.settings.movement_unit
        return RulesInForce(self.name, self.data["title"], self.options, *units, self.bands, self.settings.square_ft)

    def on_hexes(self) -> "RuleSet":
        """A game that counts squares counts hexes there."""
        parts = (part for part in ("distance", "movement") if self.data[part].get("unit") == "squares")
        return replace(self, data=overlaid(self.data, {part: {"unit": "hexes"} for part in parts}))

    def option_named(self, written: str) -> str | None:
        return same_word(written, self.options)

    def with_options(self, written: Mapping[str, Any]) -> "RuleSet":
        chosen = dict(self.chosen)
        for key, value in written.items():
            name = self.option_named(key)
            if name is None:
                raise UsageError(f"{self.name} has no option '{key}'; {choices(key, self.options)}")
            try:
                chosen[name] = self._option_value(name, value)
            except InputError as error:
                raise UsageError(f"option {name}: {error.message}") from None
        return replace(self, chosen=chosen) if written else self

    def settings_for(self, stats: Mapping[str, Any]) -> Settings:
        """The settings for a token with these stats, defaults included."""
        data = self._data_in_force
        for name, stat in self.stats.items():
            data = overlaid(data, _overlay_for(stat, stats.get(name)))
        return settings_from(data, stats, [band.name for band in self.bands])

    def units_per_cell(self, cell: Length) -> float:
        """One cell in the unit of distance."""
        unit_ft, square_ft = self.settings.unit_ft, self.settings.square_ft
        if unit_ft is None:
            return 1
        if square_ft and is_about_a_square(cell):
            return square_ft / unit_ft
        return (cell.feet or square_ft or SQUARE_FT) / unit_ft

    def faults_of_parts(self) -> Iterator[tuple[tuple[str, ...], str]]:
        """What a schema cannot see in the stats, amounts and options: the keys of each, and the cause."""
        usable, broken = [], []
        for name, stat in self.stats.items():
            try:
                if "default" in stat and isinstance(stat_value(stat["default"], stat), int | float):
                    usable.append(name)
            except ValueError as problem:
                broken.append(name)
                yield ("stats", name, "default"), f"{shown(stat['default'])} {problem}"
        for path, name in stats_named_in(self.data):
            if name not in usable + broken:
                yield path, f"'{name}' is not a number stat with a default; {choices(name, usable)}"
        for name, option in self.data["options"].items():
            try:
                self._option_value(name, option["default"])
            except InputError as error:
                yield ("options", name), error.message

    def faults_of_bands(self, order: Sequence[str]) -> Iterator[str]:
        """What a schema cannot see in the bands. `order` is that in which they were first written."""
        if not 1 <= len(self.bands) <= _MOST_BANDS:
            yield f"needs 1 to {_MOST_BANDS} range bands; add some, or an `extends` line"
        elif sum("up_to" not in self._data_in_force["bands"][band.name] for band in self.bands) != 1:
            yield "exactly one band, the farthest, must have no `up_to`"
        else:
            for farther, nearer in pairwise(band.name for band in self.bands if band.name in order):
                if order.index(nearer) < order.index(farther):
                    yield f"'{nearer}' reaches farther than '{farther}', which comes after it; change either"

    @cached_property
    def _data_in_force(self) -> dict[str, Any]:
        data = dict(self.data)
        for name, value in self.options.items():
            data = overlaid(data, _overlay_for(self.data["options"][name], value))
        return data

    def _option_value(self, name: str, written: Any) -> Any:
        known = self.data["options"][name].get("choices")
        value = same_word(str(written), known) if known else truth_of(written)
        if value is None:
            cause = f"{shown(written)} is not allowed; {choices(str(written), known or ['true', 'false'])}"
            raise InputError(cause, f"options.{name}")
        return value


def _overlay_for(definition: Mapping[str, Any], value: Any) -> Mapping[str, Any]:
    """The settings that an option or a stat changes when it has this value."""
    overlays = definition.get("when", {})
    overlay: Mapping[str, Any] = overlays.get(same_word(str(value), overlays), {})
    return overlay


def stat_error(token: Token, cause: str) -> InputError:
    return InputError(cause, f"stats of '{token.name}'")
