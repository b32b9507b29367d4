"""Requests are served one at a time, and a slow question gives way to what makes it stale."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from threading import Lock

from werkzeug.exceptions import Conflict

from converter import progress

_LOOK_UP_S = 0.05
_GIVES_WAY_TO = {
    "answer": ("change", "view", "answer", "move"),
    "move": ("change", "view", "answer", "move"),
    "area": ("change", "view", "area"),
    "shade": ("change", "view", "shade"),
    "survey": ("change", "view", "survey"),
    "findings": ("change", "view"),
    "export": ("change",),
}


class Turns:
    def __init__(self) -> None:
        self._lock, self._numbers, self._latest = Lock(), count(), dict[str, int]()

    @contextmanager
    def taken(self, kind: str = "") -> Iterator[None]:
        """Work is dropped at its next report of progress."""
        self._latest[kind] = own = next(self._numbers)

        def give_way(*_: object) -> None:
            if any(self._latest.get(other, own) > own for other in _GIVES_WAY_TO.get(kind, ())):
                raise Conflict("That was dropped, since the map is being changed. Please ask for it again.")

        while not self._lock.acquire(timeout=_LOOK_UP_S):
            give_way()  # or stale questions would fill the server's threads
        try:
            with progress.reported_to(give_way):
                yield
        finally:
            self._lock.release()
