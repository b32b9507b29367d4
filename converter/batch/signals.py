"""Handling a signal differently for a while."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def handled_by(number: signal.Signals, handler: Callable[..., object] | signal.Handlers) -> Iterator[None]:
    """Only the main thread may set a handler, so in any other this changes nothing."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, previous)
