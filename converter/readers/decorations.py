"""Telling the GM of what a map shows and a board has no place for."""

from collections.abc import Mapping

from converter.files.fields import Fields
from converter.model.words import count_of, listed


def note_ignored_object(entry: Fields) -> None:
    entry.warn("objects-ignored", "An object's outline was left out, as --objects asks.")


def note_decorations(top: Fields, counts: Mapping[str, int]) -> None:
    """`counts` says how many there are of each thing, by its singular."""
    if found := [count_of(count, noun) for noun, count in counts.items() if count]:
        top.warn("decorations-ignored", f"Not part of a board, and left out: {listed(found)}.")
