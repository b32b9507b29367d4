"""Listing a batch's scenes before any is worked on, without holding them all in memory."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from converter import progress
from converter.errors import InputError
from converter.sources import Failed, Finding, Found, PassedOver

if TYPE_CHECKING:
    from converter.batch.shelf import Shelf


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

    A lone scene is kept as it was parsed. Several are put on a shelf, so that memory follows the
    largest scene and not the batch.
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
                    from converter.batch.shelf import Shelf

                    shelf = stack.enter_context(closing(Shelf()))
                    _shelve(survey.scenes.pop(), shelf, survey)
                _shelve(finding, shelf, survey)
                progress.report(f"looking for scenes, {len(survey.scenes):,} so far")
            del finding  # or it is held while the next is parsed
        yield survey


def _shelve(scene: Found, shelf: "Shelf", survey: Survey) -> None:
    document = scene.document()
    try:
        fetch, size = shelf.put(document)
    except InputError as error:
        survey.failures.append(Failed(scene.label, InputError(error.cause, file=scene.label)))
        return
    survey.scenes.append(replace(scene, document=fetch))
    is_read_later = document.record is None and document.data is None
    survey.sizes[survey.scenes[-1]] = scene.file.stat().st_size if is_read_later else size
