"""Messages for someone who has no command line."""

import re

_FLAG = re.compile(r"(?<![\w'-])--[a-z]|(?<!\S)-o\b|`vttgrid |a notes file can")
_CLAUSE = re.compile(r"(?=; |, or |(?<=\.) (?=[A-Z]))")
_ASIDE = re.compile(r" \([^()]*\)")


def without_flags(message: str) -> str:
    """Its asides and later clauses go if they name a flag or a command."""
    if not _FLAG.search(message):
        return message
    if "\n" in message:  # a typed file's faults
        return "\n".join(map(without_flags, message.split("\n")))
    first, *rest = _CLAUSE.split(_ASIDE.sub(lambda aside: "" if _FLAG.search(aside[0]) else aside[0], message))
    return "".join([first, *(clause for clause in rest if not _FLAG.search(clause))]).rstrip(".") + "."


def advice_without_flags(advice: str) -> str:
    """Nothing, if all of it is about a flag."""
    return "" if _FLAG.search(kept := without_flags(advice)) else kept
