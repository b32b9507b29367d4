"""Printing: data to standard output, everything else to standard error."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from typing import TYPE_CHECKING, Never

import click

from converter import progress
from converter.errors import OutputError, failure_words

if TYPE_CHECKING:
    from tqdm import tqdm

FAILED, WRONG_USAGE, FAULTS_FOUND = 1, 2, 3

_QUIET_SECONDS = 2.0
# A name from a file must not move the cursor, recolour the terminal or make the rest of a line run from right to left.
_DIRECTION_MARKS = (0x61C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160), 0x2028, 0x2029], " ") | dict.fromkeys(_DIRECTION_MARKS, "")
_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(128, 160), *_DIRECTION_MARKS)}  # the same text, in JSON


def say(lines: Iterable[str]) -> None:
    """Print remarks."""
    for line in lines:
        click.echo(line.translate(_CONTROLS), err=True)


def answer(lines: Iterable[str]) -> None:
    """Print a result that is for a person to read."""
    for line in lines:
        click.echo(line.translate(_CONTROLS))


def complain(error: Exception) -> None:
    say(error_lines(failure_words(error)))


def error_lines(words: str) -> list[str]:
    return [f"error: {line}" for line in words.split("\n") if line]


def emit(data: bytes) -> None:
    """Print a result that is a file: UTF-8, whatever the console's encoding."""
    if sys.stdout.isatty():
        data = data.decode().translate(_ESCAPES).encode()
    try:
        sys.stdout.flush()
        rest = memoryview(data)
        while rest:
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        sys.stdout = None  # or Python fails again, flushing it at exit
        raise OutputError(f"standard output cannot be written ({error.strerror})") from None


@contextmanager
def showing_progress(wanted: bool) -> Iterator[None]:
    """Once work has taken a couple of seconds, show its stage: with a bar on a terminal, and in lines elsewhere."""
    due = time.monotonic() + _QUIET_SECONDS
    bar: tqdm[Never] | None = None

    def show(stage: str, done: int, total: int) -> None:
        nonlocal due, bar
        if time.monotonic() < due:
            return
        if bar is None:
            bar = stack.enter_context(_bar(wanted))
        words = f"{stage}: {done:,} of {total:,}" if total else f"{stage}..."
        due = time.monotonic() + (_QUIET_SECONDS if bar.disable else 0.1)
        bar.n, bar.total = done, total
        bar.bar_format = "{desc} {bar}" if total else "{desc}"
        bar.set_description_str(words)
        if bar.disable:
            say([words])

    with ExitStack() as stack, progress.reported_to(show if wanted else None):
        yield


@contextmanager
def counting_scenes(total: int, wanted: bool) -> Iterator[Callable[[str, Iterable[str]], None]]:
    """Gives what counts one scene as done: with a bar on a terminal, and a line for each elsewhere.

    Its remarks are printed whether or not progress is wanted, and stay.
    """
    numbers = count(1)

    def advance(name: str, remarks: Iterable[str]) -> None:
        bar.set_postfix_str(name.translate(_CONTROLS), refresh=False)
        bar.update()
        with bar.external_write_mode(sys.stderr):
            if wanted and bar.disable:
                say([f"[{next(numbers)}/{total}] {name}"])
            say(remarks)

    with _bar(wanted, total) as bar:
        yield advance


def _bar(wanted: bool, total: int | None = None) -> "tqdm[Never]":
    from tqdm import tqdm  # late, since it would add a sixth to a usual conversion

    return tqdm(total=total, unit="scene", leave=False, disable=not (wanted and sys.stderr.isatty()))
