"""What is to be made: outputs, and a target for each of their files or modules."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from converter.files.saving import path_from
from converter.outputs.making import Job, Order
from converter.outputs.naming import floor_like, name_key, output_names
from converter.sources.found import Found
from converter.writers import Writer

STANDARD_OUTPUT = Path("<standard output>")

_INDEX = Path("index.html")


@dataclass(frozen=True, eq=False)
class Output:
    """A format and a place: one -o of the command, or one entry of a project's outputs."""

    writer: Writer
    path: Path
    is_folder: bool  # with a file for each scene, under a name that we choose
    for_players: bool
    is_batch: bool = True  # or else a command's lone scene, which has no index and whose failure ends the command

    @property
    def index_file(self) -> Path | None:
        """The page that lists a folder's prep sheets."""
        return self.path / _INDEX if self.is_folder and self.is_batch and self.writer.name == "html" else None


@dataclass(frozen=True, eq=False)
class OutputTarget:
    """A file with those that go beside it, or a module."""

    output: Output
    path: Path
    orders: dict[Found, Order]  # one scene, unless it is a module


class EarlierNames(NamedTuple):
    """Of the outputs that a folder already holds, so that a new namesake is the one that gets a number."""

    kept: Mapping[Found, str] = {}
    reserved: Sequence[str] = ()  # which no other scene may take


def targets_for(output: Output, jobs: Mapping[Found, Job], earlier: EarlierNames) -> Iterator[OutputTarget]:
    if not (output.is_folder or output.writer.gathers):
        path = None if output.path is STANDARD_OUTPUT else output.path
        yield from (OutputTarget(output, output.path, {scene: Order(scene.name, jobs[scene], path)}) for scene in jobs)
        return
    reserved = [*earlier.reserved, *([_INDEX.stem] if output.index_file else [])]
    names = output_names(list(jobs), reserved, earlier.kept, output.for_players)
    if output.is_folder:
        taken = floor_like(names.values())
        for scene, name in names.items():
            order = order_in_folder(output, name, jobs[scene])._replace(taken=taken.get(name_key(name), ()))
            yield OutputTarget(output, order.path or output.path, {scene: order})
    elif names:
        yield OutputTarget(
            output, output.path, {scene: Order(names[scene], jobs[scene], output.path) for scene in jobs}
        )


def order_in_folder(output: Output, name: str, job: Job) -> Order:
    path = output.path / (name + output.writer.suffixes[0])
    return Order(name, job, path, path_from(path.parent, output.index_file) if output.index_file else None)
