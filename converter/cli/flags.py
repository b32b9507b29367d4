"""Flags, made from the fields of `converter.options`, and the few that only commands have."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import Field, fields
from functools import partial
from pathlib import Path
from types import NoneType
from typing import Any, TypeVar, get_args

import click

from converter.errors import UsageError
from converter.options import Options, choices_of

Decorator = Callable[[Callable[..., Any]], Any]
Flags = Mapping[str, Any]
Kind = TypeVar("Kind", bound=Options)

PATH = click.Path(path_type=Path, readable=False)

jobs_flag = click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Scenes at a time. Default: one for each core."
)


def command(*examples: str) -> Decorator:
    heading = "Examples:" if len(examples) > 1 else "Example:"
    return click.command(epilog="\n  ".join([f"\b\n{heading}", *examples]))


def flags_of(kind: type[Options], only: str = "", but: str = "") -> Decorator:
    """The flags for these options. `only` and `but` are fields' names, with spaces between."""
    chosen = [one for one in fields(kind) if (not only or one.name in only.split()) and one.name not in but.split()]
    flags = [flag for one in chosen for flag in _flags(one)]

    def decorate(function: Callable[..., Any]) -> Any:
        for flag in reversed(flags):
            function = flag(function)
        return function

    return decorate


def options_given(kind: type[Kind], flags: Flags) -> Kind:
    """The options of this kind, as a command's flags set them."""
    keywords: dict[str, Any] = {}
    for name in (one.name for one in fields(kind)):
        if flags.get(f"no_{name}"):
            if flags.get(name):
                raise UsageError(f"--{name} and --no-{name} contradict each other; keep one")
            keywords[name] = False
        elif flags.get(name) not in (None, ()):
            keywords[name] = flags[name]
    return kind(**keywords)


def _flags(option: Field[Any]) -> Iterator[Decorator]:
    about, types, name = option.metadata, get_args(option.type), option.name.replace("_", "-")
    flag = partial(click.option, about.get("flag", f"--{name}"), option.name, help=about["meaning"])
    if option.default is False or set(types) == {bool, NoneType}:
        yield flag(is_flag=True, default=option.default)
    elif words := list(choices_of(option)):
        default = option.default and str(option.default)
        yield flag(type=click.Choice(words, case_sensitive=False), default=default, show_default=True)
    elif about["meaning"]:
        default = str(option.default) if option.default not in (None, (), True) else None
        kind = PATH if Path in types else int if int in types else str
        yield flag(type=kind, metavar=about["metavar"], multiple="many" in about, default=default, show_default=True)
    if "off" in about:
        yield click.option(f"--no-{name}", is_flag=True, help=about["off"])
