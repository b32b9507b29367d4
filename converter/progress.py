"""Lets long work report how far it is, without knowing who listens.

A listener may raise, to stop work that is no longer wanted. So nothing is kept as done until it is whole.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Listener = Callable[[str, int, int], None]
Item = TypeVar("Item")

_NO_REPORT = "working", 0, 0

_listener: ContextVar[Listener | None] = ContextVar("progress listener", default=None)
_last_report: ContextVar[tuple[str, int, int]] = ContextVar("last report of progress", default=_NO_REPORT)


@contextmanager
def reported_to(listener: Listener | None) -> Iterator[None]:
    """Send each `(stage, done, total)` reported inside to `listener`."""
    previous, earlier_report = _listener.set(listener), _last_report.set(_NO_REPORT)
    try:
        yield
    finally:
        _last_report.reset(earlier_report)
        _listener.reset(previous)


def report(stage: str, done: int = 0, total: int = 0) -> None:
    """Say what is being done. A total of 0 means that the stage cannot be counted."""
    if listener := _listener.get():
        _last_report.set((stage, done, total))
        listener(stage, done, total)


def repeat() -> None:
    """Say the same again, from an inner loop that does not know what it is part of."""
    if listener := _listener.get():
        listener(*_last_report.get())


def counted(stage: str, items: Sequence[Item]) -> Iterator[Item]:
    """Yield `items`, reporting before each."""
    for done, item in enumerate(items):
        report(stage, done, len(items))
        yield item
