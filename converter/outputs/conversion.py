"""A run with no record, for `convert` and the workbench: a file is replaced only when that is asked for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from converter import progress
from converter.errors import InputError, UsageError
from converter.files.document import read_file
from converter.outputs.inventory import Inventory
from converter.outputs.making import Converted, Job, Maker, files_of
from converter.outputs.plan import EarlierNames, Output, OutputTarget, targets_for
from converter.outputs.report import REPORT_FORMAT, Row, report_bytes
from converter.outputs.resuming import already_written, earlier_names
from converter.outputs.run import Run
from converter.outputs.save import Saver
from converter.sources.found import Found

if TYPE_CHECKING:
    from converter.outputs.module import ModuleDraft

_MARK_WITHIN_BYTES = 1024


class Conversion(Run):
    def __init__(self, inventory: Inventory, saver: Saver, force: bool, skip_existing: bool = False) -> None:
        super().__init__(inventory, saver)
        self._force, self._is_resumed = force, skip_existing
        self._targets: dict[Output, list[OutputTarget]] = {}
        self._lone_makers: dict[Found, Maker] = {}
        self.steps: dict[Output, tuple[str, ...]] = {}  # what to do with each module

    def plan(self, output: Output, jobs: dict[Found, Job], workers: int | None = None) -> None:
        """Add an output, with how each of its scenes is to be made."""
        if self._is_resumed and output.writer.gathers:
            raise UsageError("a module is written whole, so --skip-existing cannot resume it; --force rebuilds it")
        is_resumed_batch = self._is_resumed and output.is_batch
        earlier = earlier_names(output, jobs, self.inventory, workers) if is_resumed_batch else EarlierNames()
        targets = list(targets_for(output, jobs, earlier))
        skipped = already_written(targets, self.inventory, workers) if self._is_resumed else set()
        self._targets[output] = [target for target in targets if target not in skipped]
        self.rows[output] += (
            Row.of("skipped", scene, one) for one in targets if one in skipped for scene in one.orders
        )

    def pretend(self, output: Output) -> list[Row]:
        """The rows of a dry run."""
        targets = self._targets[output]
        self.rows[output] += (Row.of("planned", scene, target) for target in targets for scene in target.orders)
        return self.rows[output]

    def take_up_batches(self) -> None:
        """A module that could not be saved is refused before any work."""
        for output, targets in self._targets.items():
            if output.writer.gathers and targets:
                from converter.outputs.module import refuse_open_pack, refuse_other_package

                refuse_other_package(output.path)
                refuse_open_pack(output.path)
            self.take_up(targets if output.is_batch else ())

    def make_alone(self, output: Output, emit: Callable[[bytes], None]) -> None:
        """Make the output of a lone scene. Errors are raised, and what is for no file goes to `emit`."""
        for target in self._targets[output]:
            ((scene, order),) = target.orders.items()
            converted = self._lone_makers.setdefault(scene, Maker(scene.document())).make(order)
            progress.report("writing")
            if order.path is None:
                emit(converted.rendered.data)
            self.rows[output].append(self.keep(scene, target, converted))

    def save_files(self, target: OutputTarget, converted: Converted, row: Row) -> Row:
        if self._is_resumed:
            row = row._replace(skipped_files=tuple(filter(Path.is_file, row.files)))
        if row.output and (files := files_of(converted.rendered, row.output, row.skipped_files)):
            self.saver.save(files, force=self._force, is_named=not target.output.is_folder)
        return row

    def save_module(self, target: OutputTarget, draft: ModuleDraft) -> None:
        if not all(row.error for row in self.rows[target.output]):
            self.steps[target.output] = draft.save(target.path, self._force, self.saver.inputs)

    def save_report(self, rows: Sequence[Row], path: Path) -> None:
        report = report_bytes(rows, self.inventory.passed_over)
        self._save_overview(path, report, mark=f'"format": "{REPORT_FORMAT}"'.encode())

    def save_index(self, output: Output) -> None:
        """List every map, in the table's order. One that a resumed batch skipped has no thumbnail."""
        path, rows = output.index_file, self.rows_of(output)
        if path is None or all(row.error for row in rows):
            return
        if not any(row.summary for row in rows) and path.exists():
            return  # nothing is new, and the earlier index says more
        from converter.outputs.index import card_of, index_page

        shown = [row for row in rows if not (output.for_players and row.error)]
        page = index_page(card_of(row, output.path, output.for_players) for row in shown)
        self._save_overview(path, page, mark=page.partition(b"<title>")[0])

    def _save_overview(self, path: Path, data: bytes, mark: bytes) -> None:
        """A resumed batch replaces its own earlier overview, known by `mark`, but nobody else's file."""
        is_ours = False
        with suppress(InputError, OSError):
            is_ours = self._is_resumed and path.is_file() and mark in read_file(path, _MARK_WITHIN_BYTES)
        self.saver.save({path: data}, force=self._force or is_ours, is_named=True)
