"""Making targets and saving them. Workers only compute; this process alone writes, so ending a worker cuts no file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator, Iterable
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING

from converter.errors import OutputError
from converter.outputs.inventory import Inventory
from converter.outputs.making import Converted, Maker
from converter.outputs.plan import Output, OutputTarget
from converter.outputs.report import Row, failure_row, worst_first
from converter.outputs.save import Saver
from converter.outputs.workers import run_each
from converter.sources.found import Found

if TYPE_CHECKING:
    from converter.outputs.module import ModuleDraft


class Run:
    """A conversion and a build differ in which targets they take up, and in what their files may replace."""

    maker = Maker

    def __init__(self, inventory: Inventory, saver: Saver) -> None:
        self.inventory, self.saver = inventory, saver
        self.to_do: dict[Found, list[OutputTarget]] = defaultdict(list)
        self.rows: dict[Output, list[Row]] = defaultdict(list)
        self._drafts: dict[OutputTarget, ModuleDraft] = {}

    def take_up(self, targets: Iterable[OutputTarget]) -> None:
        for target in targets:
            for scene in target.orders:
                self.to_do[scene].append(target)

    def scenes_made(self, jobs: int | None) -> Generator[list[Row], None, None]:
        """Yield each scene's rows once its files are saved. Each of them fails alone. Modules are saved last."""
        work = {
            scene: partial(self.maker.make_all, orders=[target.orders[scene] for target in targets])
            for scene, targets in self.to_do.items()
        }
        with ExitStack() as stack:
            for target in dict.fromkeys(target for targets in self.to_do.values() for target in targets):
                if target.output.writer.gathers:
                    from converter.outputs.module import module_of

                    self._drafts[target] = stack.enter_context(module_of(target.path, target.orders))
            for outcome in run_each(self.inventory, work, jobs):
                targets = self.to_do[outcome.scene]
                results = zip(targets, outcome.value or [outcome.error] * len(targets), strict=True)
                rows = [self._row_after(outcome.scene, *result) for result in results]
                del outcome, results  # or its files are held while the next are made
                yield rows
            for target, draft in self._drafts.items():
                self.save_module(target, draft)

    def rows_of(self, output: Output) -> list[Row]:
        """With what could not be read, and the worst first."""
        return worst_first([*map(failure_row, self.inventory.failures), *self.rows[output]])

    def keep(self, scene: Found, target: OutputTarget, converted: Converted) -> Row:
        """Save a scene's files, or add them to its module."""
        row = Row.of("converted", scene, target)
        self.saver.inputs.add(converted.rendered.inputs)
        if draft := self._drafts.get(target):
            draft.add(list(target.orders).index(scene), converted.rendered)
            return row._replace(summary=converted.summary)
        return self.save_files(target, converted, row.with_result(converted))

    def save_files(self, target: OutputTarget, converted: Converted, row: Row) -> Row:
        raise NotImplementedError

    def save_module(self, target: OutputTarget, draft: ModuleDraft) -> None:
        """It holds those of its scenes that did not fail."""
        raise NotImplementedError

    def _row_after(self, scene: Found, target: OutputTarget, result: Converted | str) -> Row:
        failed = Row.of("failed", scene, target)
        try:
            row = failed._replace(error=result) if isinstance(result, str) else self.keep(scene, target, result)
        except OutputError as error:
            row = failed._replace(error=error.message)
        self.rows[target.output].append(row)
        return row
