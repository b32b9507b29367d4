"""Converting a batch. Workers only compute; this process alone writes, so ending a worker cuts no file."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from converter import progress
from converter.errors import InputError, OutputError
from converter.files.document import read_file
from converter.outputs.index import card_of, index_page
from converter.outputs.making import Converted, Job, convert, files_of
from converter.outputs.plan import OutputPlan
from converter.outputs.report import REPORT_FORMAT, Row, Status, failure_row, report_bytes
from converter.outputs.save import Saver
from converter.outputs.sharing import Survey, run_each
from converter.sources.found import Found

_MARK_WITHIN_BYTES = 1024


class Batch:
    last_steps: tuple[str, ...] = ()  # what to do with the whole

    def __init__(self, survey: Survey, plan: OutputPlan, job: Job, saver: Saver, skip_existing: bool) -> None:
        self.survey, self.plan, self.job, self.saver, self.is_resumed = survey, plan, job, saver, skip_existing
        self.to_do = {
            scene: output
            for scene, output in plan.outputs.items()
            if not (skip_existing and output and output.is_file())
        }

    def rows_without_work(self) -> Iterator[Row]:
        """The rows that need no work: what could not be read, and what is already there."""
        yield from map(failure_row, self.survey.failures)
        yield from (self._row("skipped", scene) for scene in self.plan.outputs if scene not in self.to_do)

    def planned_rows(self) -> Iterator[Row]:
        return (self._row("planned", scene) for scene in self.to_do)

    def converted_rows(self, jobs: int | None) -> Generator[Row, None, None]:
        """Convert and save the scenes, yielding each one's row as it is done. A scene fails alone."""
        work = {scene: partial(convert, job=self.job, output=output) for scene, output in self.to_do.items()}
        for outcome in run_each(self.survey, work, jobs):
            try:
                if outcome.value:
                    yield self._saved(outcome.scene, outcome.value)
                else:
                    yield self._row("failed", outcome.scene)._replace(error=outcome.error)
            except OutputError as error:
                yield self._row("failed", outcome.scene)._replace(error=str(error))
            del outcome  # or its output is held while the next is made

    def lone_row(self, emit: Callable[[bytes], None]) -> Row:
        """Convert the only scene. Errors are raised, and with no output file the result goes to `emit`."""
        ((scene, output),) = self.to_do.items()
        converted = convert(scene.document(), self.job, output)
        progress.report("writing")
        if output is None:
            emit(converted.rendered.data)
        return self._saved(scene, converted)

    def _saved(self, scene: Found, converted: Converted) -> Row:
        output = self.to_do[scene]
        if output:
            self.saver.inputs.add(converted.rendered.inputs)
            files = files_of(converted.rendered, output)
            self.saver.save(files, force=self.job.writing.force, is_named=self.plan.is_named)
        return self._row("converted", scene).with_result(converted)

    def save_report(self, rows: Sequence[Row], path: Path) -> None:
        self._save_overview(
            path, report_bytes(rows, self.survey.passed_over), mark=f'"format": "{REPORT_FORMAT}"'.encode()
        )

    def save_index(self, rows: Sequence[Row], path: Path) -> None:
        """List every map, in the table's order. One that a resumed batch skipped has no thumbnail."""
        if not any(row.summary for row in rows) and path.exists():
            return  # nothing is new, and the earlier index says more
        for_players = self.job.setup.players
        if not all(row.error for row in rows):
            page = index_page(card_of(row, path.parent, for_players) for row in rows if not (for_players and row.error))
            self._save_overview(path, page, mark=page.partition(b"<title>")[0])

    def _save_overview(self, path: Path, data: bytes, mark: bytes) -> None:
        """A resumed batch replaces its own earlier overview, known by `mark`, but nobody else's file."""
        is_ours = False
        with suppress(InputError, OSError):
            is_ours = self.is_resumed and path.is_file() and mark in read_file(path, _MARK_WITHIN_BYTES)
        self.saver.save({path: data}, force=self.job.writing.force or is_ours, is_named=True)

    def _row(self, status: Status, scene: Found) -> Row:
        """A batch's scenes go by their outputs' names, which tell namesakes apart."""
        output, folder = self.plan.outputs[scene], self.plan.folder
        name = scene.name
        if output and folder:
            name = output.relative_to(folder).as_posix().removesuffix(self.plan.writer.suffixes[0])
        return Row(status, name, scene.label, output)
