"""Printing: data to standard output, everything else to standard error."""

import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import TracebackType

import click

from converter import progress
from converter.errors import OutputError, failure_words

FAILED, WRONG_USAGE, FAULTS_FOUND = 1, 2, 3

_QUIET_SECONDS = 2.0
# A name from a file must not move the cursor or recolour the terminal.
_CONTROLS = dict.fromkeys([*range(32), *range(127, 160)], " ")

_BAR_CHARACTERS = 24


def say(lines: Iterable[str]) -> None:
    """Print remarks."""
    for line in lines:
        click.echo(line.translate(_CONTROLS), err=True)


def answer(lines: Iterable[str]) -> None:
    """Print a result that is for a person to read."""
    for line in lines:
        click.echo(line.translate(_CONTROLS))


def complain(error: Exception) -> None:
    say([f"error: {failure_words(error)}"])


def emit(data: bytes) -> None:
    """Print a result that is a file: UTF-8, whatever the console's encoding."""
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
    """Once work has taken a couple of seconds, show its stage: in place on a terminal, in lines elsewhere."""
    in_place = sys.stderr.isatty()
    next_due, width = time.monotonic() + _QUIET_SECONDS, 0

    def show(stage: str, done: int, total: int) -> None:
        nonlocal next_due, width
        if time.monotonic() < next_due:
            return
        next_due = time.monotonic() + (0.1 if in_place else _QUIET_SECONDS)
        text = f"{stage}: {done:,} of {total:,}" if total else f"{stage}..."
        click.echo(f"\r{text:<{width}}" if in_place else text, err=True, nl=not in_place)
        width = len(text)

    try:
        with progress.reported_to(show if wanted else None):
            yield
    finally:
        if in_place and width:
            click.echo(f"\r{'':<{width}}\r", err=True, nl=False)


class BatchProgress:
    """Use it in a `with` block, so that the bar is wiped however the batch ends."""

    def __init__(self, total: int, wanted: bool = True) -> None:
        self.total, self.done = total, 0
        self._has_bar = wanted and total > 0 and sys.stderr.isatty()
        self._has_lines = wanted and not self._has_bar
        self._drawn = 0

    def __enter__(self) -> "BatchProgress":
        self._draw("")
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._wipe()

    def advance(self, name: str, remarks: Iterable[str] = ()) -> None:
        """Count one scene as done. `remarks` are printed whether or not progress is wanted, and stay."""
        self.done += 1
        self._wipe()
        say([f"[{self.done}/{self.total}] {name}"] if self._has_lines else [])
        say(remarks)
        self._draw(name)

    def _draw(self, name: str) -> None:
        if self._has_bar:
            bar = "#" * (_BAR_CHARACTERS * self.done // self.total)
            # Only ASCII is sure to take one column a character, and a line that wraps cannot be wiped.
            plain = "".join(letter if " " <= letter <= "~" else "?" for letter in name)
            text = f"[{bar:-<{_BAR_CHARACTERS}}] {self.done}/{self.total} {plain}"
            text = text[: shutil.get_terminal_size().columns - 1]
            click.echo(text, err=True, nl=False)
            self._drawn = len(text)

    def _wipe(self) -> None:
        if self._drawn:
            click.echo(f"\r{' ' * self._drawn}\r", err=True, nl=False)
            self._drawn = 0
