"""Worker processes that end with their parent, and whose death costs only the call that they were making.

concurrent.futures would fail every waiting call when one worker is killed for lack of memory,
and could not stop a running call on an interrupt.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from converter.batch.signals import handled_by

Result = TypeVar("Result")


class WorkerLost:
    """Stands for the result of a call whose process died."""


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")  # the only way on Windows, so it is used everywhere
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(far_end,), daemon=True)
        # The process inherits this, so that an early Ctrl-C does not break into its imports.
        with handled_by(signal.SIGINT, signal.SIG_IGN):
            self.process.start()
        far_end.close()

    def send(self, call: Callable[[], Any]) -> None:
        with suppress(OSError):  # its death shows when it is next read from
            self.pipe.send(call)

    def receive(self) -> Any:
        try:
            return self.pipe.recv()
        except (EOFError, OSError):
            return WorkerLost()

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def results_of(calls: Iterable[Callable[[], Result]], workers: int) -> Iterator[tuple[int, Result | WorkerLost]]:
    """Yield each call's index and result as it is ready. A call is taken only when a worker is free for it."""
    waiting = enumerate(calls)
    crew: list[_Worker] = []
    busy: dict[Any, tuple[_Worker, int]] = {}

    def give_work(worker: _Worker) -> None:
        if (numbered := next(waiting, None)) is not None:
            busy[worker.pipe] = worker, numbered[0]
            worker.send(numbered[1])

    try:
        crew.extend(_Worker() for _ in range(workers))
        for worker in crew:
            give_work(worker)
        while busy:
            for pipe in wait(list(busy), timeout=0.5):  # with no timeout, Windows would not notice Ctrl-C
                worker, index = busy.pop(pipe)
                result = worker.receive()
                if isinstance(result, WorkerLost):
                    crew.append(worker := _Worker())
                give_work(worker)
                yield index, result
    finally:
        for worker in crew:
            worker.stop()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the parent deals with it
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(pipe.recv()())


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
