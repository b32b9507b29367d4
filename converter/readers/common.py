"""What several formats have alike: ways to write a colour, and things that a board has no place for."""

import re
from collections.abc import Mapping

from converter.files.fields import Fields
from converter.messages import flag, remedy
from converter.model.notices import Notice
from converter.model.words import count_of, listed

RGB, ARGB, RGBA = r"#([0-9a-f]{6})", r"#?(?:[0-9a-f]{2})?([0-9a-f]{6})", r"#?([0-9a-f]{6})(?:[0-9a-f]{2})?"

OTHER_GRID = Notice(
    "hex-grid",
    "This map's kind of grid cannot be kept, so cells of its size were laid" + remedy("grid", "; see --grid."),
)


def colour_of(text: str, form: str) -> str | None:
    """As '#rrggbb'. Anything that is not in this form is no colour."""
    match = re.fullmatch(form, text.lower())
    return f"#{match[1]}" if match else None


def note_ignored_object(entry: Fields) -> None:
    entry.warn("objects-ignored", "An object's outline was left out, as " + flag("objects") + " asks.")


def note_decorations(top: Fields, counts: Mapping[str, int], fate: str = "left out") -> None:
    """`counts` says how many there are of each thing, by its singular."""
    if found := [count_of(count, noun) for noun, count in counts.items() if count]:
        top.warn("decorations-ignored", f"Not part of a board, and {fate}: {listed(found)}.")
