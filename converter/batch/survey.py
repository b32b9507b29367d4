"""Listing a batch's scenes before any is worked on, without holding them all in memory."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from typing import IO

from converter import progress
from converter.errors import InputError, OutputError
from converter.files.document import Document
from converter.files.syntax import too_deep
from converter.sources import Failed, Finding, Found, PassedOver

_SHELF_MEMORY_BYTES = 32_000_000


@dataclass
class Survey:
    """All that the sources hold, in the order found."""

    scenes: list[Found] = field(default_factory=list)
    passed_over: list[PassedOver] = field(default_factory=list)
    failures: list[Failed] = field(default_factory=list)
    sizes: dict[Found, int] = field(default_factory=dict)  # in bytes, as a guess at the work; none for a lone scene


@contextmanager
def surveyed(findings: Iterable[Finding]) -> Iterator[Survey]:
    """Gather what `find_scenes` yields. Each scene's `document()` works until the block ends.

    A lone scene is kept as it was parsed. Several are put on a shelf, which becomes a temporary
    file when it grows large, so that memory follows the largest scene and not the batch.
    """
    survey, shelf = Survey(), None
    with ExitStack() as stack:
        progress.report("looking for scenes")
        for finding in findings:
            if isinstance(finding, PassedOver):
                survey.passed_over.append(finding)
            elif isinstance(finding, Failed):
                finding.error.__traceback__ = finding.error.__context__ = None  # they hold the file's content
                survey.failures.append(finding)
            elif not survey.scenes:
                survey.scenes.append(finding)
            else:
                if shelf is None:
                    shelf = stack.enter_context(_new_shelf())
                    _shelve(survey.scenes.pop(), shelf, survey)
                _shelve(finding, shelf, survey)
                progress.report(f"looking for scenes, {len(survey.scenes):,} so far")
            del finding  # or it is held while the next is parsed
        yield survey


def _new_shelf() -> IO[bytes]:
    from tempfile import SpooledTemporaryFile

    return SpooledTemporaryFile(_SHELF_MEMORY_BYTES, buffering=0)


def _shelve(scene: Found, shelf: IO[bytes], survey: Survey) -> None:
    document = scene.document()
    try:
        data = pickle.dumps(document)
    except RecursionError:
        survey.failures.append(Failed(scene.label, InputError(too_deep().cause, file=scene.label)))
        return
    start, size, rest = shelf.tell(), len(data), memoryview(data)
    try:
        while rest:
            rest = rest[shelf.write(rest) :]
    except OSError as error:
        raise OutputError(f"a temporary file cannot be written ({error.strerror}); free some disk space") from None

    def fetch() -> Document:
        shelf.seek(start)
        fetched: Document = pickle.loads(shelf.read(size))
        return fetched

    survey.scenes.append(replace(scene, document=fetch))
    is_read_later = document.record is None and document.data is None
    survey.sizes[survey.scenes[-1]] = scene.file.stat().st_size if is_read_later else size
