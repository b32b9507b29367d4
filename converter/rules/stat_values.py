"""One stat's value, from however it was typed."""

import re
from collections.abc import Mapping
from typing import Any

from converter.errors import choices
from converter.files.typed import number_of, truth_of
from converter.model.words import folded, same_word

_LARGEST_NUMBER = 10_000


def stat_value(written: Any, stat: Mapping[str, Any]) -> Any:
    """The exact value for a stat's definition. Raises ValueError with the end of a sentence."""
    kind = stat.get("type", "number")
    if kind == "boolean":
        if (truth := truth_of(written)) is None:
            raise ValueError("should be true or false")
        return truth
    if kind == "names":
        entries = written if isinstance(written, list) else str(written).split(",")
        return [folded(str(entry)) for entry in entries if str(entry).strip()]
    if kind == "choice":
        if (choice := same_word(str(written), stat.get("choices", ()))) is None:
            raise ValueError(f"is not allowed; {choices(str(written), map(str, stat.get('choices', ())))}")
        return choice
    return _number(written, stat, kind)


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
