"""What -o means for the search, and for the scenes found: names for their outputs that are safe and distinct."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

from converter.batch import Survey
from converter.errors import UsageError
from converter.files.saving import real_path
from converter.model.words import count_of
from converter.sources.found import Found
from converter.writers import Writer, writer_for

_INDEX = "index.html"
# A file of such a kind beside a map may be the GM's original, and not an earlier output.
_ORIGINALS_SUFFIXES = (".dd2vtt", ".yaml", ".xml", ".png")

_MOST_NAME_BYTES = 120  # leaves room for a suffix, and for a few folders within Windows' 260 characters


@dataclass(frozen=True)
class OutputPlan:
    writer: Writer
    outputs: dict[Found, Path | None]  # None is standard output
    folder: Path | None = None  # set for a batch
    originals: frozenset[Path] = frozenset()  # maps in the output folder that must not be replaced
    index: Path | None = None  # the page that lists a batch's prep sheets


@dataclass
class Destination:
    sources: tuple[Path, ...]
    output: str | None  # as typed, since a Path drops the slash that marks a folder
    format_name: str | None
    side_files: tuple[Path, ...] = ()  # notes, actors and the report, which are not to be taken for maps
    _originals: set[Path] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._path = Path(self.output) if self.output and self.output != "-" else None
        is_zip = self._path and self._path.suffix.lower() == ".zip" and not self._is_folder()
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
                self._originals.add(path)
            return "is in the output folder, and already in the format asked for"
        return None

    def plan(self, survey: Survey) -> OutputPlan:
        if not survey.scenes:
            return OutputPlan(self._folder_writer, {})
        if self._folder_writer.gathers:
            return self._module_plan(survey)
        # An input that failed may have been a scene too, unless the user plainly expects only one.
        expects_one = len(self.sources) == 1 and (self._path is None or bool(self._path.suffix))
        if len(survey.scenes) > 1 or (survey.failures and not expects_one):
            return self._batch_plan(survey)
        if self._path and self._is_folder():
            return OutputPlan(
                self._folder_writer, self._named(survey, self._path, ()), None, frozenset(self._originals)
            )
        writer = writer_for(self.format_name, self._path)
        if writer.needs_file and not self._path:
            raise UsageError(f"--to {writer.name} writes a file; name it with -o")
        return OutputPlan(writer, dict.fromkeys(survey.scenes, self._path))

    def _is_folder(self) -> bool:
        return bool(self._path and self._path.is_dir()) or str(self.output).endswith(("/", "\\"))

    def _module_plan(self, survey: Survey) -> OutputPlan:
        """Its scenes are given paths only so that they have distinct names."""
        if self._path is None or (self._path.is_file() and self._path.suffix.lower() != ".zip"):
            raise UsageError("a module is a folder or a zip; name it, as in -o my-maps or -o my-maps.zip")
        homes = {real_path(scene.file).parent for scene in survey.scenes}
        if self._is_searched or real_path(self._path / "packs") in homes:
            raise UsageError(f"{self._path} is an input; give the module a name of its own, as in -o my-maps")
        return OutputPlan(self._folder_writer, self._named(survey, self._path, ()), self._path)

    def _batch_plan(self, survey: Survey) -> OutputPlan:
        several = count_of(len(survey.scenes), "scene") if len(survey.scenes) > 1 else "several inputs"
        advice = "name a folder for them, as in -o out/, or pick one scene with --scene (`vttgrid scenes` lists them)"
        if self._path is None:
            raise UsageError(f"there are {several}; {advice}")
        if self._path.exists() and not self._path.is_dir():
            raise UsageError(f"{self._path} is a file, and there are {several}; {advice}")
        index = self._path / _INDEX if self._folder_writer.name == "html" else None
        outputs = self._named(survey, self._path, (index.stem,) if index else ())
        return OutputPlan(self._folder_writer, outputs, self._path, frozenset(self._originals), index)

    def _named(self, survey: Survey, folder: Path, reserved: tuple[str, ...]) -> dict[Found, Path | None]:
        return dict(output_paths(survey.scenes, folder, self._folder_writer.suffixes[0], reserved))


def output_paths(scenes: Sequence[Found], folder: Path, suffix: str, reserved: Iterable[str] = ()) -> dict[Found, Path]:
    """Where each scene goes, in the layout of the folders that it was found in.

    Names are told apart without their suffix and in any letter case, so files named after
    an output, such as its picture, cannot clash either. `reserved` are stems at the top.
    """
    homes = {scene: tuple(map(safe_name, scene.folders)) for scene in scenes}
    wanted = {scene: (*homes[scene], safe_name(scene.stem)) for scene in scenes}
    spoken_for = {_key(steps) for steps in wanted.values()}
    taken = {_key([stem]) for stem in reserved}
    paths = {}
    for scene, steps in wanted.items():
        stem, number = steps[-1], 1
        # A scene that is really called 'Cave-2' keeps that name, so a second 'Cave' skips it.
        while (key := _key([*homes[scene], stem])) in taken or (number > 1 and key in spoken_for):
            number += 1
            stem = f"{steps[-1]}-{number}"
        taken.add(key)
        paths[scene] = folder.joinpath(*homes[scene], stem + suffix)
    return paths


def safe_name(name: str) -> str:
    """A name that every system allows, that is not hidden, and that leads to no other folder."""
    from pathvalidate import sanitize_filename

    spaced = " ".join(normalize("NFC", name).split())
    printable = "".join(filter(str.isprintable, spaced))
    short = printable.encode("utf-8")[:_MOST_NAME_BYTES].decode("utf-8", "ignore").strip(". ")
    # Windows reserves CON and its like whatever follows the first dot.
    first, dot, rest = short.partition(".")
    tamed = sanitize_filename(first, "_", "universal") + dot + rest
    return str(sanitize_filename(tamed, "_", "universal")).strip(". ") or "scene"


def _key(steps: Iterable[str]) -> tuple[str, ...]:
    return tuple(normalize("NFC", step).casefold() for step in steps)
