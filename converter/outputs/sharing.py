"""Doing one piece of work on many scenes: listing them without holding them all in memory, and sharing them out."""

import os
import signal
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from pathlib import Path
from typing import Generic, TypeVar

from converter import limits, progress
from converter.errors import InputError, VttgridError, failure_lines
from converter.files.document import Document
from converter.files.saving import temporary_folder, temporary_room_explained
from converter.messages import remedy
from converter.sources.found import Discovery, Failed, Found, PassedOver

Value = TypeVar("Value")
Work = Callable[[Document], Value]

_MOST_WORKERS = 60  # Windows can wait on no more than 63 pipes


@dataclass
class Survey:
    """All that the sources hold, in the order found."""

    scenes: list[Found] = field(default_factory=list)
    passed_over: list[PassedOver] = field(default_factory=list)
    failures: list[Failed] = field(default_factory=list)
    sizes: dict[Found, int] = field(default_factory=dict)  # in bytes, as a guess at the work; none for a lone scene


@contextmanager
def surveyed(discoveries: Iterable[Discovery]) -> Iterator[Survey]:
    """Gather what `find_scenes` yields. Each scene's `document()` works until the block ends.

    A lone scene is kept as it was parsed. Several wait in a temporary folder, so that memory follows the
    largest scene and not the batch.
    """
    survey, shelf = Survey(), None
    with ExitStack() as stack:
        progress.report("looking for scenes")
        for discovery in discoveries:
            if isinstance(discovery, PassedOver):
                survey.passed_over.append(discovery)
            elif isinstance(discovery, Failed):
                discovery.error.__traceback__ = discovery.error.__context__ = None  # they hold the file's content
                survey.failures.append(discovery)
            elif not survey.scenes:
                survey.scenes.append(discovery)
            else:
                if shelf is None:
                    shelf = stack.enter_context(temporary_folder())
                    _shelve(survey.scenes.pop(), shelf, survey)
                _shelve(discovery, shelf, survey)
                progress.report(f"looking for scenes, {len(survey.scenes):,} so far")
            del discovery  # or it is held while the next is parsed
        yield survey


def _shelve(scene: Found, shelf: Path, survey: Survey) -> None:
    import pickle

    document, file = scene.document(), shelf / str(len(survey.scenes))
    try:
        with temporary_room_explained():
            size = file.write_bytes(pickle.dumps(document))
    except RecursionError:
        survey.failures.append(Failed(scene.label, InputError(limits.too_deep().message, file=scene.label)))
        return
    survey.scenes.append(replace(scene, document=lambda: pickle.loads(file.read_bytes())))
    is_read_later = document.record is None and document.data is None
    survey.sizes[survey.scenes[-1]] = scene.file.stat().st_size if is_read_later else size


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
            yield Outcome(scene, *attempt(partial(task, scene.document()), scene.label, quietly=len(tasks) > 1))
        return
    from converter.outputs.workers import results_of

    # The largest go first, so that no worker is left alone with one at the end.
    scenes = sorted(tasks, key=lambda scene: -survey.sizes.get(scene, 0))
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
