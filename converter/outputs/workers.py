"""Work on many scenes, in processes that end with their parent, and whose death costs only one scene."""

import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial, reduce
from itertools import islice
from typing import Generic, TypeVar

from converter import progress
from converter.errors import VttgridError, failure_lines
from converter.files.document import Document
from converter.messages import remedy
from converter.outputs.inventory import Inventory
from converter.sources.found import Found

Value = TypeVar("Value")
Work = Callable[[Document], Value]

_MOST_WORKERS = 60  # Windows can wait on no more than 63 pipes


@dataclass(frozen=True)
class Outcome(Generic[Value]):
    """What the work returned for a scene, or else the sentence that says why it failed."""

    scene: Found
    value: Value | None
    error: str = ""


def run_each(
    inventory: Inventory, work: Work[Value] | Mapping[Found, Work[Value]], jobs: int | None = None
) -> Iterator[Outcome[Value]]:
    """Yield each scene's outcome as it is ready, which with several workers is in no fixed order.

    `work` is one function for all the scenes, or one for each scene that is to be worked on. It is
    sent to other processes, so it is a module's function or a `functools.partial` of one. It should
    write nothing, since a worker is ended at once on an interrupt. `jobs` defaults to the cores.
    """
    tasks = dict(work) if isinstance(work, Mapping) else dict.fromkeys(inventory.scenes, work)
    workers = min(jobs or _usable_cores(), len(tasks), _MOST_WORKERS)
    if workers <= 1:
        for scene, task in tasks.items():
            yield Outcome(scene, *attempt(partial(task, scene.document()), scene.label, quietly=len(tasks) > 1))
        return
    # The largest go first, so that no worker is left alone with one at the end.
    scenes = sorted(tasks, key=lambda scene: -inventory.sizes.get(scene, 0))
    calls = (partial(attempt, partial(tasks[scene], scene.document()), scene.label) for scene in scenes)
    for index, result in results_of(calls, workers):
        scene = scenes[index]
        if result is None:
            cause = (
                "its worker was stopped, probably for lack of memory"
                + remedy("jobs", "; try --jobs 1")
                + remedy("maps", ", or add --maps none")
            )
            yield Outcome(scene, None, f"{scene.label}: {cause}")
        else:
            yield Outcome(scene, *result)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def attempt(work: Callable[[], Value], label: str, quietly: bool = True) -> tuple[Value | None, str]:
    """What the work returns, or else why it failed."""
    try:
        with progress.reported_to(None) if quietly else nullcontext():
            return work(), ""
    except Exception as error:
        if os.environ.get("VTTGRID_DEBUG") and not isinstance(error, VttgridError):
            import traceback

            traceback.print_exc()
        # Each line starts with the scene, whichever file is to blame.
        start = label.replace("\n", " ") + ": "
        lines = (line.replace("\n", " ") if "\n" in line else line for line in failure_lines(error))
        named = (line if line.startswith(start) else start + line for line in lines)
        return None, reduce(lambda earlier, line: earlier + "\n" + line, named)  # a join would lose their remedies


@contextmanager
def handled_by(number: signal.Signals, handler: Callable[..., object] | signal.Handlers) -> Iterator[None]:
    """Handle a signal differently for a while. Only the main thread may, so in any other this changes nothing."""
    with ExitStack() as stack:
        with suppress(ValueError):
            stack.callback(signal.signal, number, signal.signal(number, handler))
        yield


def results_of(calls: Iterable[Callable[[], Value]], workers: int) -> Iterator[tuple[int, Value | None]]:
    """Yield each call's index and result as it is ready; None if its process died. Few calls are taken ahead."""
    import multiprocessing
    from concurrent.futures import FIRST_COMPLETED, Future, wait

    from pebble import ProcessPool

    waiting, running = enumerate(calls), dict[Future[Value], int]()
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
    import multiprocessing

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
