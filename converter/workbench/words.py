"""Messages for someone who has no command line, and has never seen the notes file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from converter.errors import InputError, failure_lines
from converter.messages import parts_of

_LABELS = {"crop": "The part", "reveal": "Reveal"}
_CLICKS = {
    "scale": "give a map cell's length under Setup",
    "grid": "choose the cells under Setup",
    "undo-enlargement": "tick 'Shrink the map back on to its grid' under Setup",
    "image": "put the picture beside the map, or drop the two on this page together",
    "token": "place one with the Add tool",
    "foundry-version": "choose another Foundry version",
    "layers": "tick 'Print the tokens' to have them",
    "no-players": "untick 'For the players' for your own",
    "to": "choose a picture as the format, or give a Part",
    "vttgrid open": "open it and line up its grid",
    "vttgrid check": "Check says more",
    "notes: stats": "click the token to give it",
    "notes: change terrain": "the Ground tool can change that",
    "notes: add terrain": "mark it with the Ground tool",
}


def for_the_page(message: str) -> str:
    """A remedy says what to click. It goes if the page has no such control, or if advice has been given already."""
    parts, words = parts_of(message), ""
    for part in parts:
        if not part.is_remedy:
            words += _LABELS.get(part.option, part.option) or part.words
        elif (click := _CLICKS.get(part.option)) and "; " not in words:
            words = f"{words}; {click}" if words else _capitalised(click)
    return words.rstrip(".") + "." if words and any(part.option for part in parts) else words


def error_words(error: Exception) -> str:
    """A line is named only in a kind of file that people type."""
    if isinstance(error, InputError) and not error.file.lower().endswith((".yaml", ".yml", ".toml")):
        error = InputError(error.message, "", error.file)
    return fault_words(error)


def fault_words(error: Exception) -> str:
    return "\n".join(for_the_page(line).replace("\n", " ") for line in failure_lines(error))


@contextmanager
def without_places() -> Iterator[None]:
    """What is wrong with a change is in what the GM has just done, and not in a file."""
    try:
        yield
    except InputError as error:
        key, words = re.search(r"\.([a-z_ -]+)$", error.place), for_the_page(error.message)
        words = f"{key[1].replace('_', ' ')}: {words}" if key else words
        raise InputError(_capitalised(words).rstrip(".") + ".") from None


def _capitalised(words: str) -> str:
    return words[0].upper() + words[1:]
