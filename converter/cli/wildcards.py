"""Windows' shells pass on `*`, `?` and `~` as typed. They are expanded in paths only, so `--scene Cave*` stays."""

import os
import re
from glob import glob
from pathlib import Path
from typing import Any

import click

from converter.errors import UsageError

SHELL_EXPANDS = os.name != "nt"


def expanding_paths(command: click.Command) -> click.Command:
    for parameter in command.params:
        if parameter.name in ("output", "report"):
            parameter.callback = _outputs
        elif isinstance(parameter.type, click.Path):
            parameter.callback = _inputs
    return command


def _outputs(_: click.Context, __: click.Parameter, value: Any) -> Any:
    if SHELL_EXPANDS or not value:
        return value
    if isinstance(value, Path):
        return Path(_with_home(value))
    return tuple(map(_with_home, value)) if isinstance(value, tuple) else _with_home(value)


def _inputs(_: click.Context, __: click.Parameter, value: Any) -> Any:
    if SHELL_EXPANDS or not value:
        return value
    if isinstance(value, tuple):
        return tuple(path for pattern in value for path in _matches(pattern))
    first, *others = _matches(value)
    if others:
        raise UsageError(f"'{value}' fits {len(others) + 1} files, and only one can be used here; give its whole name")
    return first


def _matches(pattern: Path) -> list[Path]:
    """Brackets are not wild, as in `Crypt [30x20].jpg`. A pattern that fits nothing is left to be reported."""
    text = _with_home(pattern)
    found = glob(text.replace("[", "[[]"), recursive=True) if "*" in text or "?" in text else []  # noqa: PTH207
    return list(map(Path, sorted(found) or [text]))


def _with_home(path: str | Path) -> str:
    """Only `~` alone is the home folder, since a file's name may start with one."""
    return re.sub(r"^~(?=[\\/]|$)", lambda _: str(Path.home()), str(path))
