"""A batch's progress: a bar on a terminal, and a plain line for each scene elsewhere."""

import shutil
import sys
from collections.abc import Iterable
from types import TracebackType

import click

from converter.cli.terminal import say

_BAR_CHARACTERS = 24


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
