"""A message that names an option keeps it apart from its cause, so that whatever shows it can word it its own way.

    "The map has no scale, so a cell is 5 ft" + remedy("scale", "; --scale changes that.")
    flag("gap") + " must be from 0 to 0.45 cells"

One that names none is a plain `str`. Add words to a message with `+`, since an f-string keeps only its text.
"""

from typing import NamedTuple


class Phrase(NamedTuple):
    words: str  # as the command says them
    option: str = ""  # a flag without its dashes, or else the command or the part of the notes that it names
    is_remedy: bool = False


class Message(str):
    """As text, it is the command's wording."""

    __slots__ = ("parts",)
    parts: tuple[Phrase, ...]

    def __add__(self, later: str) -> str:
        return _made_of(*self.parts, *parts_of(later))

    def __radd__(self, earlier: str) -> str:
        return _made_of(*parts_of(earlier), *self.parts)


def remedy(option: str, words: str) -> str:
    """A clause that says what to type, with whatever joins it on. Where nothing is typed, it is replaced or goes."""
    return _made_of(Phrase(words, option, is_remedy=True))


def flag(option: str) -> str:
    """An option that the cause itself is about."""
    return _made_of(Phrase(f"--{option}", option))


def parts_of(message: str) -> tuple[Phrase, ...]:
    return message.parts if isinstance(message, Message) else (Phrase(message),)


def _made_of(*parts: Phrase) -> str:
    message = Message("".join(part.words for part in parts))
    message.parts = parts
    return message
