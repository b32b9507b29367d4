"""What -o means for the search, and for the scenes found."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path

from converter.errors import UsageError
from converter.files.saving import real_path
from converter.model.words import count_of
from converter.outputs.inventory import Inventory
from converter.outputs.plan import STANDARD_OUTPUT, Output
from converter.writers import writer_for

# A file of such a kind beside a map may be the GM's original, and not an earlier output.
_ORIGINALS_SUFFIXES = (".dd2vtt", ".yaml", ".xml")


@dataclass
class Destination:
    """One -o with its --to."""

    sources: tuple[Path, ...]
    output: str | None  # as typed, since a Path drops the slash that marks a folder
    format_name: str | None
    side_files: tuple[Path, ...] = ()  # notes, actors and the report, which are not to be taken for maps
    players: bool | None = None
    originals: set[Path] = field(default_factory=set)  # maps in the output folder that must not be replaced

    def __post_init__(self) -> None:
        self._path = Path(self.output) if self.output and self.output != "-" else None
        is_zip = self._path and self._path.suffix.lower() == ".zip" and not is_folder(str(self.output))
        self._folder_writer = writer_for(self.format_name, self._path if is_zip else None)
        self._resolved = self._path and real_path(self._path)
        self._is_searched = self._resolved in set(map(real_path, self.sources))
        self.side_files = tuple(map(real_path, self.side_files))

    def reason_to_skip(self, path: Path) -> str | None:
        """Keeps a search away from what an earlier run of the same command wrote."""
        path, suffix = real_path(path), self._folder_writer.suffixes[0]
        if path in self.side_files:
            return "is named by a flag"
        if path == self._resolved and path.is_dir():
            return "is the output folder"
        if path == self._resolved and self._folder_writer.gathers:
            return "is the output"
        is_among_outputs = self._is_searched and self._resolved in path.parents
        if is_among_outputs and path.name.lower().endswith(suffix):
            if suffix in _ORIGINALS_SUFFIXES:
                self.originals.add(path)
            return "is in the output folder, and already in the format asked for"
        return None

    def output_for(self, inventory: Inventory) -> Output:
        writer, path = self._folder_writer, self._path or STANDARD_OUTPUT
        # An input that failed may have been a scene too, unless the user plainly expects only one.
        expects_one = len(self.sources) == 1 and (self._path is None or bool(self._path.suffix))
        if not inventory.scenes:
            is_batch = has_files = False
        elif writer.gathers:
            self._enforce_module_name(inventory)
            is_batch, has_files = True, False
        elif len(inventory.scenes) > 1 or (inventory.failures and not expects_one):
            self._enforce_folder(inventory)
            is_batch = has_files = True
        else:
            is_batch, has_files = False, bool(self._path) and is_folder(str(self.output))
            writer = writer if has_files else writer_for(self.format_name, self._path)
            if writer.needs_file and not self._path:
                raise UsageError(f"--to {writer.name} writes a file; name it with -o")
        return Output(writer, path, has_files, writer.for_players(self.players), is_batch)

    def _enforce_module_name(self, inventory: Inventory) -> None:
        if self._path is None or (self._path.is_file() and self._path.suffix.lower() != ".zip"):
            raise UsageError("a module is a folder or a zip; name it, as in -o my-maps or -o my-maps.zip")
        homes = {real_path(scene.file).parent for scene in inventory.scenes}
        if self._is_searched or real_path(self._path / "packs") in homes:
            raise UsageError(f"{self._path} is an input; give the module a name of its own, as in -o my-maps")

    def _enforce_folder(self, inventory: Inventory) -> None:
        several = count_of(len(inventory.scenes), "scene") if len(inventory.scenes) > 1 else "several inputs"
        advice = "name a folder for them, as in -o out/, or pick one scene with --scene (`vttgrid scenes` lists them)"
        if self._path is None:
            raise UsageError(f"there are {several}; {advice}")
        if self._path.exists() and not self._path.is_dir():
            raise UsageError(f"{self._path} is a file, and there are {several}; {advice}")


def destinations(
    sources: tuple[Path, ...],
    outputs: Sequence[str],
    formats: Sequence[str],
    side_files: tuple[Path, ...],
    players: bool | None,
) -> list[Destination]:
    """One --to holds for every -o, and one -o for every --to. Several of each go together in order."""
    count = max(len(outputs), len(formats), 1)
    if {len(outputs), len(formats)} - {0, 1, count}:
        raise UsageError(f"there are {len(outputs)} -o and {len(formats)} --to; give one --to, or one for each")
    if len(outputs) < count > 1 and not (outputs and is_folder(outputs[0])):
        raise UsageError("several formats need a folder, as in -o out/, or one -o for each --to")
    pairs = zip(cycle(outputs or [None]), islice(cycle(formats or [None]), count), strict=False)
    return [Destination(sources, output, name, side_files, players) for output, name in dict.fromkeys(pairs)]


def is_folder(output: str) -> bool:
    return output.endswith(("/", "\\")) or Path(output).is_dir()
