"""Lets long work report how far it is, without knowing who listens."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Listener = Callable[[str, int, int], None]
Item = TypeVar("Item")

_listener: ContextVar[Listener | None] = ContextVar("progress listener", default=None)


@contextmanager
def reported_to(listener: Listener | None) -> Iterator[None]:
    """Send each `(stage, done, total)` reported inside to `listener`."""
    previous = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(previous)


def report(stage: str, done: int = 0, total: int = 0) -> None:
    """Say what is being done. A total of 0 means that the stage cannot be counted."""
    if listener := _listener.get():
        listener(stage, done, total)


def counted(stage: str, items: Sequence[Item]) -> Iterator[Item]:
    """Yield `items`, reporting before each."""
    for done, item in enumerate(items):
        report(stage, done, len(items))
        yield item
