"""The failures that a user can cause, each carrying one sentence."""

import errno
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from converter.messages import remedy

Item = TypeVar("Item")

ON_WINDOWS = os.name == "nt"
_LONGEST_WINDOWS_PATH = 247  # of a folder, in characters; a file's may have 12 more

MOST_FAULTS = 50  # that are listed for one file
_AND_MORE = "may have more faults; mend these, and try again"


class VttgridError(Exception):
    """The root of every error that vttgrid raises on purpose."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


class UsageError(VttgridError):
    """A flag or an argument is wrong, whatever the input holds."""


class OutputError(VttgridError):
    """A result could not be written."""


class InputError(VttgridError):
    """An input cannot be used. `place` is a line or a path inside `file`. As text, it has a line for each fault."""

    others: tuple["InputError", ...] = ()  # the further faults of a typed file

    def __init__(self, message: str, place: str = "", file: str = "") -> None:
        super().__init__(message)
        self.place, self.file = place, file

    def __str__(self) -> str:
        return failure_words(self)


class LimitError(InputError):
    """An input is past one of the stated limits."""


class NotAMapError(InputError):
    """An input is something other than a map that we read, as against a map that is broken."""


@contextmanager
def blame(file: str) -> Iterator[None]:
    """Name `file` in any input error raised inside that names none yet."""
    try:
        yield
    except InputError as error:
        for fault in (error, *error.others):
            fault.file = fault.file or file
        raise


class Faults(list[InputError]):
    """What has been found wrong so far, so that one run lists it all."""

    @contextmanager
    def noted(self) -> Iterator[None]:
        """An input error inside is added, and the work goes on."""
        try:
            yield
        except InputError as error:
            self += error, *error.others
            if len(self) > MOST_FAULTS:
                raise_all(self)

    def each(self, entries: Iterable[Any], read: Callable[[int, Any], Iterable[Item] | None]) -> tuple[Item, ...]:
        """All that the entries of a list give, by index and entry. One with a fault is noted, and gives nothing."""
        items: list[Item] = []
        for entry in enumerate(entries):
            with self.noted():
                items += read(*entry) or ()
        return tuple(items)


@contextmanager
def gathering(earlier: Iterable[InputError] = ()) -> Iterator[Faults]:
    """Raise at the end all the faults that were noted, along with any that ended the work."""
    faults = Faults(earlier)
    try:
        yield faults
    except InputError as error:
        faults += error, *error.others
    raise_all(faults)


def raise_all(faults: Iterable[InputError]) -> None:
    """Raise the faults, if there are any, as one error that lists them in the order of their lines."""
    distinct = list({_sentence(fault): fault for fault in faults if fault.message != _AND_MORE}.values())
    if not distinct:
        return
    first, *others = sorted(distinct, key=lambda fault: (fault.file, _line_of(fault)))
    more = [InputError(_AND_MORE, file=first.file)] if len(others) >= MOST_FAULTS - 1 else []
    first.others = (*others[: MOST_FAULTS - 1], *more)
    raise first


def _line_of(fault: InputError) -> int:
    return int(match[1]) if (match := re.match(r"line (\d+)", fault.place)) else 0


def nearest(word: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    """The known word that `word` is probably a slip for."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in known}
    matches = get_close_matches(word.casefold()[:80], by_folded, n=1, cutoff=likeness)
    return by_folded[matches[0]] if matches else None


def choices(word: str, known: Iterable[str]) -> str:
    """The end of a sentence about an unknown word: the nearest known one, then all of them."""
    names = list(dict.fromkeys(known))
    if not names:
        return "there are none to choose from"
    listed = ", ".join(names[:60]) + (", ..." if len(names) > 60 else "")
    # A slip seldom changes the first letter, and an opposite often does: 'night' is not meant for 'bright'.
    initial = re.compile(rf"(?<![^\W_]){re.escape(word.strip()[:1])}", re.IGNORECASE)  # of any word of a name
    guess = nearest(word, filter(initial.search, names))
    return f"did you mean '{guess}'? (choose from {listed})" if guess else f"choose from {listed}"


def shown(value: object) -> str:
    """A value from a user's file, short enough to quote in a message."""
    if isinstance(value, dict | list | tuple):
        return "a group of keys" if isinstance(value, dict) else "a list"
    if value is None or isinstance(value, bool):
        return {None: "nothing", True: "true", False: "false"}[value]
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def is_path_too_long(error: OSError) -> bool:
    """Windows calls such a path missing, unless an administrator has lifted its limit."""
    if ON_WINDOWS and isinstance(error, FileNotFoundError) and error.filename:
        return len(os.path.abspath(error.filename)) > _LONGEST_WINDOWS_PATH  # noqa: PTH100
    return error.errno == errno.ENAMETOOLONG


def reason_and_advice(error: OSError) -> str:
    """The end of a sentence about something that the system refused."""
    if is_path_too_long(error):
        return "(its path is too long); give a shorter name, or a folder that is less deep"
    advice = {
        errno.ENOSPC: "the disk is full, so free some space on it",
        errno.EDQUOT: "your share of the disk is full, so free some space on it",
        errno.EFBIG: "the disk takes no file so large, so use another",
        errno.EROFS: "the disk can only be read, so use another",
        errno.ENOENT: "check its path, and that its disk is plugged in",
        errno.ENOTDIR: "one of the folders in its path is a file",
        errno.EEXIST: "one of the folders in its path is a file",
    }.get(error.errno or 0, "check who may change the folder, and that no other program holds the file")
    return f"({error.strerror or error}); {advice}"


def failure_words(error: Exception) -> str:
    """The one sentence for any failure, our own faults included. Only a typed file's has more than one line."""
    return "\n".join(line.replace("\n", " ") for line in failure_lines(error))


def failure_lines(error: Exception) -> list[str]:
    return list(map(_sentence, (error, *error.others))) if isinstance(error, InputError) else [_message_of(error)]


def _sentence(error: InputError) -> str:
    return "".join(f"{where}: " for where in (error.file, error.place) if where) + error.message


def _message_of(error: Exception) -> str:
    if isinstance(error, VttgridError):
        return error.message
    if isinstance(error, MemoryError):
        return "there is not enough memory; close other programs" + remedy("maps", ", or add --maps none")
    if isinstance(error, RecursionError):
        return "the input is nested too deeply to be read; export it again"
    if isinstance(error, OSError):
        return f"{error.filename or 'a file'}: cannot be used {reason_and_advice(error)}"
    return (
        f"vttgrid itself went wrong ({type(error).__name__}: {str(error)[:200]}); please report it "
        "with the input, and set VTTGRID_DEBUG=1 for the details"
    )
