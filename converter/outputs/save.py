"""Saving all that one command makes, so that no output takes the place of an input or of another output."""

from collections.abc import Container, Iterable, Mapping
from pathlib import Path

from converter.errors import OutputError
from converter.files.replacing import keep_own_pictures
from converter.files.saving import Inputs, holds, real_path, save
from converter.messages import remedy
from converter.outputs.inventory import Inventory


class Saver:
    def __init__(self, inventory: Inventory, side_files: Iterable[Path] = (), originals: Iterable[Path] = ()) -> None:
        """`originals` are maps in an output folder that the search passed over."""
        sources = [
            *(scene.file for scene in inventory.scenes),
            *(Path(failure.label) for failure in inventory.failures),
        ]
        self.inputs, self._originals = Inputs([*sources, *side_files]), frozenset(originals)
        self._written: set[Path] = set()

    def check(self, files: Mapping[Path, bytes], is_named: bool, ours: Container[Path] = ()) -> None:
        """Raise if they would replace what not even --force may. See `keep_own_pictures`."""
        for path, data in files.items():
            if (place := real_path(path)) in self._written and not holds(path, data):
                raise OutputError(f"{path}: would hold two of this run's outputs; write one of them elsewhere")
            if place in self._originals and not holds(path, data):
                raise OutputError(
                    f"{path}: may be an original map, which is never replaced"
                    + remedy("output", "; give -o another folder")
                )
        keep_own_pictures(files, self.inputs, is_named, ours)

    def save(self, files: Mapping[Path, bytes], *, force: bool, is_named: bool) -> None:
        self.check(files, is_named)
        save(files, force=force, inputs=self.inputs)
        self.claim(files)

    def claim(self, files: Iterable[Path]) -> None:
        """They hold an output of this run, which no other may replace."""
        self._written.update(map(real_path, files))
