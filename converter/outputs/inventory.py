"""The scenes that some sources hold, listed without keeping them all in memory."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from converter import limits, progress
from converter.errors import InputError
from converter.files.saving import temporary_folder, temporary_room_explained
from converter.sources.found import Discovery, Failed, Found, PassedOver


@dataclass
class Inventory:
    """All that the sources hold, in the order found."""

    scenes: list[Found] = field(default_factory=list)
    passed_over: list[PassedOver] = field(default_factory=list)
    failures: list[Failed] = field(default_factory=list)
    sizes: dict[Found, int] = field(default_factory=dict)  # in bytes, as a guess at the work; none for a lone scene


@contextmanager
def inventory_of(discoveries: Iterable[Discovery]) -> Iterator[Inventory]:
    """Gather what `find_scenes` yields. Each scene's `document()` works until the block ends.

    A lone scene is kept as it was parsed. Several wait in a temporary folder, so that memory follows the
    largest scene and not the batch.
    """
    inventory, shelf = Inventory(), None
    with ExitStack() as stack:
        progress.report("looking for scenes")
        for discovery in discoveries:
            if isinstance(discovery, PassedOver):
                inventory.passed_over.append(discovery)
            elif isinstance(discovery, Failed):
                discovery.error.__traceback__ = discovery.error.__context__ = None  # they hold the file's content
                inventory.failures.append(discovery)
            elif not inventory.scenes:
                inventory.scenes.append(discovery)
            else:
                if shelf is None:
                    shelf = stack.enter_context(temporary_folder())
                    _shelve(inventory.scenes.pop(), shelf, inventory)
                _shelve(discovery, shelf, inventory)
                progress.report(f"looking for scenes, {len(inventory.scenes):,} so far")
            del discovery  # or it is held while the next is parsed
        yield inventory


def _shelve(scene: Found, shelf: Path, inventory: Inventory) -> None:
    import pickle

    document, file = scene.document(), shelf / str(len(inventory.scenes))
    try:
        with temporary_room_explained():
            size = file.write_bytes(pickle.dumps(document))
    except RecursionError:
        inventory.failures.append(Failed(scene.label, InputError(limits.too_deep().message, file=scene.label)))
        return
    inventory.scenes.append(replace(scene, document=lambda: pickle.loads(file.read_bytes())))
    is_read_later = document.record is None and document.data is None
    inventory.sizes[inventory.scenes[-1]] = scene.file.stat().st_size if is_read_later else size
