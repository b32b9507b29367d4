"""Words as people type them, and numbers and lists as they appear in sentences, the same in every locale."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

_OTHER_SPELLINGS = {"centre": "center", "armor": "armour", "maneuver": "manoeuvre"}
_STRAIGHT_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def plain(number: float, digits: int = 3) -> float:
    """Round, and make a whole number an int so that it is written without '.0'."""
    rounded = round(float(number), digits)
    return int(rounded) if rounded.is_integer() else rounded


def count_of(count: float, singular: str, plural: str = "") -> str:
    """'1 wall', '1,200 walls'."""
    return f"{plain(count, 2):,} {singular if count == 1 else plural or singular + 's'}"


def listed(words: Sequence[str], most: int = 6) -> str:
    """'A, B and C', or 'A, B and 7 more'."""
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


@lru_cache(maxsize=4096)
def measure_of(amount: float, unit: str) -> str:
    """'1 space', '5 spaces', '1 inch', '30 ft', for a unit given in the plural."""
    singular = unit.removesuffix("es" if unit in ("inches", "hexes") else "s")
    return count_of(amount, singular, unit)


@lru_cache(maxsize=4096)
def folded(word: str) -> str:
    """A word without the differences that do not matter: case, spelling, curly quotes, and spaces or `_` for `-`."""
    text = unicodedata.normalize("NFKC", word).translate(_STRAIGHT_QUOTES)
    parts = re.split(r"[\s_-]+", text.strip().casefold())
    return "-".join(_OTHER_SPELLINGS.get(part, part) for part in parts)


def same_word(word: str, known: Iterable[Any]) -> str | None:
    """The known word that `word` is a spelling of."""
    wanted = folded(word)
    return next((name for name in known if isinstance(name, str) and folded(name) == wanted), None)


_TRUTH = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


def truth_of(value: Any) -> bool | None:
    """What 'yes', 'Off' or true means, or None."""
    return _TRUTH.get(str(value).strip().lower())


def encodable(text: str) -> str:
    """Text without the lone surrogates that JSON escapes and odd file names can hold."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode("utf-8")
