"""A batch whose scenes all go into one Foundry module."""

from collections.abc import Generator
from pathlib import Path

from converter.outputs.making import Converted
from converter.outputs.module import (
    is_zip_name,
    module_draft,
    module_name,
    refuse_open_pack,
    refuse_other_package,
    sources_of,
)
from converter.outputs.report import Row, Status
from converter.outputs.run import Batch
from converter.sources.found import Found


class ModuleBatch(Batch):
    """The module is saved once every scene has been tried, with all those that did not fail."""

    @property
    def _output(self) -> Path:
        return self.plan.folder or Path()

    def converted_rows(self, jobs: int | None) -> Generator[Row, None, None]:
        refuse_other_package(self._output)
        refuse_open_pack(self._output)
        self._indices = {scene: index for index, scene in enumerate(self.to_do)}
        with module_draft(module_name(self._output), sources_of(self.to_do)) as self._draft:
            has_a_scene = False
            for row in super().converted_rows(jobs):
                has_a_scene |= not row.error
                yield row
            if has_a_scene:
                self._draft.save(self._output, self.job.writing.force, self.saver.inputs)
                self.last_steps = self._draft.module.steps(self._output, is_zip_name(self._output))

    def _saved(self, scene: Found, converted: Converted) -> Row:
        self.saver.inputs.add(converted.rendered.inputs)
        self._draft.add(self._indices[scene], converted.rendered)
        return self._row("converted", scene)._replace(summary=converted.summary)

    def _row(self, status: Status, scene: Found) -> Row:
        return super()._row(status, scene)._replace(output=self._output)
