"""Lengths and numbers as people and programs spell them."""

import math
import re
from typing import Any, NamedTuple

from converter.model.words import folded, plain

SQUARE_FT = 5.0
TABLE_INCH_FT = 10.0
HEAD_FT = 6.0  # above the feet of a token that has no height
SAME_HEIGHT_CELLS = 1e-6
COVER_FT = 3.0  # the height of what is marked `cover`

_FEET_PER_UNIT = {"ft": 1.0, "m": 1 / 0.3048, "yd": 3.0}
_SPELLINGS = {
    "ft": "ft feet foot ' \u2019 \u2032 pieds pied pies pés fuß fuss piedi фт футов 英尺 尺",
    "m": "m meter meters metre metres mètre mètres metro metros metri mt mts м 米",
    "yd": "yd yds yard yards",
    "km": "km kilometer kilometers kilometre kilometres",
    "mi": "mi mile miles",
    "in": 'in inch inches " \u201d \u2033',
    "px": "px pixel pixels",
    "deg": "deg degree degrees °",
}
_UNIT_BY_SPELLING = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}
_QUANTITY = re.compile(r"([+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?)\s*([^\d,]*)", re.IGNORECASE)
_MINUS_SIGNS = str.maketrans("\u2212\u2013", "--")  # a word processor makes a dash of a minus
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


class Length(NamedTuple):
    """A size with its unit. The unit may be blank, or one that only the source knows."""

    size: float
    unit: str

    @property
    def feet(self) -> float | None:
        """The length in feet, or None for a unit that is blank, unknown or overland."""
        factor = _FEET_PER_UNIT.get(self.unit)
        return None if factor is None else self.size * factor

    def __str__(self) -> str:
        return f"{plain(self.size)} {self.unit}".strip()


def unit_named(spelling: str) -> str:
    """Our name for a unit ('Feet' is 'ft'). An unknown one is kept as written."""
    word = spelling.strip().lower().rstrip(".")
    return _UNIT_BY_SPELLING.get(word) or _UNIT_BY_SPELLING.get(folded(word), spelling.strip())


def parse_quantity(text: str, unit_wanted: str = "") -> Length:
    """Read '6', '6,25', '6"' or '1.5 m'. Raises ValueError with the end of a sentence."""
    match = _QUANTITY.fullmatch(text.strip().translate(_MINUS_SIGNS))
    if not match:
        raise ValueError("is not a number" + (unit_wanted and f" of {unit_wanted}"))
    if _THOUSANDS_OR_DECIMAL.fullmatch(match[1]):
        raise ValueError("has a comma that could mark decimals or thousands; use a point, or leave it out")
    size = float(match[1].replace(",", "."))
    if not math.isfinite(size):
        raise ValueError("is too large a number")
    return Length(size, unit_named(match[2]))


def round_half_up(number: float) -> int:
    """Halves go up, even those that division left a hair short."""
    return math.floor(number + 0.5 + 1e-7)


def up_to_a_tenth(feet: float) -> float:
    """For a range, so that it falls short of no cell."""
    return plain(math.ceil(round(feet * 10, 2)) / 10)


_UNIT_WORDS = {"in": "inches", "ft": "feet", "deg": "degrees"}


def number_of(value: Any, unit: str = "") -> float:
    """A number, or text that holds one with or without `unit`. Raises ValueError with the cause."""
    if isinstance(value, str):
        value, written_unit = parse_quantity(value, _UNIT_WORDS.get(unit, unit))
        if written_unit not in ("", unit):
            raise ValueError(f"should be in {_UNIT_WORDS.get(unit, unit)}" if unit else "is not a plain number")
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e15:
        raise ValueError("is not a usable number")
    return plain(value, 12)


# A cell from 1 to 2 m long, or of 2 yd, is one square.
_SQUARE_FROM_FT, _SQUARE_TO_FT = 3.28, 6.57


def is_about_a_square(cell: Length) -> bool:
    return cell.feet is not None and _SQUARE_FROM_FT <= cell.feet <= _SQUARE_TO_FT
