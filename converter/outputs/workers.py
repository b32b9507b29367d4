"""Worker processes that end with their parent, and whose death costs only the call that they were making."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import nullcontext
from itertools import islice
from typing import TypeVar

from pebble import ProcessPool

from converter import progress
from converter.outputs.sharing import handled_by

Result = TypeVar("Result")


def results_of(calls: Iterable[Callable[[], Result]], workers: int) -> Iterator[tuple[int, Result | None]]:
    """Yield each call's index and result as it is ready; None if its process died. Few calls are taken ahead."""
    waiting, running = enumerate(calls), dict[Future[Result], int]()
    others = set(multiprocessing.active_children())
    # Spawning is the only way on Windows, so it is used everywhere.
    pool = ProcessPool(workers, initializer=_end_with_parent, context=multiprocessing.get_context("spawn"))
    try:
        while True:
            for index, call in islice(waiting, workers + 1 - len(running)):
                # New workers inherit this, so that an early Ctrl-C does not break into their imports.
                with handled_by(signal.SIGINT, signal.SIG_IGN) if index == 0 else nullcontext():
                    running[pool.schedule(call)] = index
            if not running:
                return
            progress.repeat()  # whoever listens may stop the work
            # With no timeout, Windows would not notice Ctrl-C.
            for future in wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), None if future.exception() else future.result()
    finally:
        pool.stop()  # type: ignore[no-untyped-call]
        # Pebble deletes its locks before it ends its workers, so one that is still starting prints a traceback.
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        pool.join()


def _end_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
