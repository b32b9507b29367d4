"""A rule set with its options chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from converter.errors import InputError, UsageError, choices, shown
from converter.files.typed import truth_of
from converter.model.board import Band, RulesInForce
from converter.model.units import Length
from converter.model.words import same_word
from converter.rules.settings import Settings, amount_of, settings_from, stats_named_in
from converter.rules.stat_values import stat_value

# A cell from 1 to 2 m long, or of 2 yd, is one square.
_SQUARE_FROM_FT, _SQUARE_TO_FT = 3.28, 6.57
_MOST_BANDS = 10


def overlaid(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` merged in, group by group. Lists and amounts are replaced whole."""
    merged = dict(base)
    for key, value in changes.items():
        is_group = isinstance(value, dict) and isinstance(base.get(key), dict) and "stat" not in value
        merged[key] = overlaid(base[key], value) if is_group else value
    return merged


def is_about_a_square(cell: Length) -> bool:
    return cell.feet is not None and _SQUARE_FROM_FT <= cell.feet <= _SQUARE_TO_FT


@dataclass(frozen=True, eq=False)
class RuleSet:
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
                raise UsageError(f"option {name}: {error.cause}") from None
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
        return (cell.feet or square_ft or 5) / unit_ft

    def check(self, band_order: Sequence[str]) -> None:
        """Refuse what the schema cannot see: parts of a rule file that do not fit together.

        `band_order` is that in which the bands were first written.
        """
        for name, stat in self.stats.items():
            try:
                stat_value(stat["default"], stat) if "default" in stat else None
            except ValueError as problem:
                raise InputError(f"{shown(stat['default'])} {problem}", f"stats.{name}.default") from None
        usable = [name for name, value in self.default_stats.items() if isinstance(value, int | float)]
        for place, name in stats_named_in(self.data):
            if name not in usable:
                raise InputError(f"'{name}' is not a number stat with a default; {choices(name, usable)}", place)
        if not 1 <= len(self.bands) <= _MOST_BANDS:
            raise InputError(f"needs 1 to {_MOST_BANDS} range bands; add some, or an `extends` line", "bands")
        endless = [band.name for band in self.bands if "up_to" not in self._data_in_force["bands"][band.name]]
        if len(endless) != 1:
            raise InputError("exactly one band, the farthest, must have no `up_to`", "bands")
        for farther, nearer in pairwise(band.name for band in self.bands if band.name in band_order):
            if band_order.index(nearer) < band_order.index(farther):
                cause = f"'{nearer}' reaches farther than '{farther}', which comes after it; change either"
                raise InputError(cause, "bands")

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
