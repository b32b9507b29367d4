"""Numbers and lists as they appear in sentences and files, the same in every locale."""

from collections.abc import Sequence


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


def measure_of(amount: float, unit: str) -> str:
    """'1 space', '5 spaces', '1 inch', '30 ft', for a unit given in the plural."""
    singular = "inch" if unit == "inches" else unit.removesuffix("s")
    return count_of(amount, singular, unit)
