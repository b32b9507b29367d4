"""Saving all that one command makes, so that no output takes the place of an input or of another output."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from converter.batch import Survey
from converter.errors import OutputError
from converter.files.replacing import save_output
from converter.files.saving import Inputs, holds, real_path


class Saver:
    def __init__(self, survey: Survey, side_files: Iterable[Path] = (), originals: Iterable[Path] = ()) -> None:
        """`originals` are maps in an output folder that the search passed over."""
        sources = [*(scene.file for scene in survey.scenes), *(Path(failure.label) for failure in survey.failures)]
        self.inputs, self._originals = Inputs([*sources, *side_files]), frozenset(originals)
        self._written: set[Path] = set()

    def save(self, files: Mapping[Path, bytes], *, force: bool, is_named: bool) -> None:
        """The first file is the main one, and the GM `is_named` it if we did not."""
        resolved = {real_path(path): path for path in files}
        for place, path in resolved.items():
            if place in self._written and not holds(path, files[path]):
                raise OutputError(f"{path}: would hold two of this run's outputs; write one of them elsewhere")
            if place in self._originals and not holds(path, files[path]):
                raise OutputError(f"{path}: may be an original map, which is never replaced; give -o another folder")
        save_output(files, force=force, inputs=self.inputs, is_named=is_named)
        self._written.update(resolved)
