"""A building in a format that holds one floor: a file for each, and what is said of them."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import TypeVar

from converter import progress
from converter.model.building import floors_of, split_floor
from converter.model.notices import Notice, merged
from converter.model.scene import Scene
from converter.model.words import listed
from converter.options import WriteOptions
from converter.outputs.naming import floor_stems
from converter.writers import Rendered, Request, Writer

Said = TypeVar("Said", bound=Hashable)


def needs_several_files(scene: Scene, writer: Writer, options: WriteOptions) -> bool:
    """A crop that names a floor asks for only that one."""
    if not scene.other_floors or writer.holds_floors(options):
        return False
    return not (writer.draws and split_floor(options.crop or "", scene)[0])


def other_floors_stems(scene: Scene, stem: str, taken: Sequence[str]) -> dict[str, str]:
    """By floor. None gets a stem that is `taken`."""
    return floor_stems(stem, [floor.floor for floor in floors_of(scene) if floor.floor != scene.floor], taken)


def rendered_by_floor(request: Request, writer: Writer, taken: Sequence[str]) -> Rendered:
    """The opening floor's file, with the others'."""
    opening, floors = request.scene.floor, [floor.floor for floor in floors_of(request.scene)]
    stems = other_floors_stems(request.scene, request.stem, taken)
    files = {
        floor: writer.render(replace(request.on_floor(floor), stem=stems.get(floor, request.stem)))
        for floor in progress.counted("writing floors", floors)
    }
    # Every floor's first step comes before any second one.
    in_turn = zip_longest(*([(floor, step) for step in file.advice] for floor, file in files.items()))
    steps = [label + step for label, step in _labelled(filter(None, chain(*in_turn)), floors)]
    return replace(
        files[opening],
        other_floors={floor: files[floor] for floor in stems},
        warnings=warnings_by_floor({floor: file.warnings for floor, file in files.items()}),
        advice=("Each floor has a file of its own, to be taken in turn.", *steps) if steps else (),
        inputs=tuple(path for file in files.values() for path in file.inputs),
        also_needed={name: data for file in files.values() for name, data in file.also_needed.items()},
    )


def warnings_by_floor(warnings: Mapping[str, Sequence[Notice]]) -> tuple[Notice, ...]:
    """Each starts with its floor's name, unless all floors have it alike."""
    said = ((floor, notice) for floor, notices in warnings.items() for notice in merged(notices))
    return tuple(notice._replace(message=label + notice.message) for label, notice in _labelled(said, list(warnings)))


def _labelled(sayings: Iterable[tuple[str, Said]], floors: Sequence[str]) -> Iterator[tuple[str, Said]]:
    """What several floors say is given once, with their names unless they are all."""
    sayers: dict[Said, set[str]] = {}
    for floor, said in sayings:
        sayers.setdefault(said, set()).add(floor)
    for said, its_floors in sayers.items():
        names = [floor for floor in floors if floor in its_floors]
        yield "" if len(names) == len(floors) else f"{listed(names, len(names))}: ", said
