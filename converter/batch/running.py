"""Running one piece of work on each scene of a batch, on every core."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from converter import progress
from converter.batch.survey import Survey
from converter.errors import InputError, VttgridError, failure_words
from converter.files.document import Document
from converter.sources import Found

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
    survey: Survey, work: Work[Value] | Mapping[Found, Work[Value]], jobs: int | None = None
) -> Iterator[Outcome[Value]]:
    """Yield each scene's outcome as it is ready, which with several workers is in no fixed order.

    `work` is one function for all the scenes, or one for each scene that is to be worked on. It is
    sent to other processes, so it is a module's function or a `functools.partial` of one. It should
    write nothing, since a worker is ended at once on an interrupt. `jobs` defaults to the cores.
    """
    tasks = dict(work) if isinstance(work, Mapping) else dict.fromkeys(survey.scenes, work)
    workers = min(jobs or _usable_cores(), len(tasks), _MOST_WORKERS)
    if workers <= 1:
        for scene, task in tasks.items():
            yield Outcome(scene, *_attempt(task, scene.document(), quietly=len(tasks) > 1))
        return
    from converter.batch.workers import WorkerLost, results_of

    # The largest go first, so that no worker is left alone with one at the end.
    scenes = sorted(tasks, key=lambda scene: -survey.sizes.get(scene, 0))
    calls = (partial(_attempt, tasks[scene], scene.document()) for scene in scenes)
    for index, result in results_of(calls, workers):
        scene = scenes[index]
        if isinstance(result, WorkerLost):
            cause = "its worker was stopped, probably for lack of memory; try --jobs 1, or add --maps none"
            yield Outcome(scene, None, f"{scene.label}: {cause}")
        else:
            yield Outcome(scene, *result)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _attempt(work: Work[Value], document: Document, quietly: bool = True) -> tuple[Value | None, str]:
    try:
        with progress.reported_to(None) if quietly else nullcontext():
            return work(document), ""
    except Exception as error:
        if os.environ.get("VTTGRID_DEBUG") and not isinstance(error, VttgridError):
            import traceback

            traceback.print_exc()
        is_placed = isinstance(error, InputError) and error.file == document.label
        return None, failure_words(error) if is_placed else f"{document.label}: {failure_words(error)}"
