"""What an earlier run has written: which outputs are whole, and which of several namesakes each belongs to.

Namesakes are numbered in the order of the search, which a new scene can change. So outputs are known by their content.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from converter.files.digests import digest_of_data
from converter.files.document import Document, read_file
from converter.files.saving import holds
from converter.outputs.floors import needs_several_files, other_floors_stems
from converter.outputs.inventory import Inventory
from converter.outputs.making import Job, Maker, Order, floor_paths
from converter.outputs.naming import floor_like, name_key, own_name
from converter.outputs.plan import EarlierNames, Output, OutputTarget, order_in_folder
from converter.outputs.workers import run_each
from converter.sources.found import Found
from converter.writers import Rendered, stem_of

_MOST_TRIED = 20


def already_written(targets: Sequence[OutputTarget], inventory: Inventory, workers: int | None) -> set[OutputTarget]:
    """Where each floor is a file of its own, the map is read to learn its floors. One that fails counts as written."""
    written, work = {target for target in targets if target.path.is_file()}, {}
    for target in (one for one in targets if one in written):
        ((scene, order),) = target.orders.items()
        if not order.job.writer.holds_floors(order.job.writing):
            work[scene] = partial(_lacks_a_floor, order=order, path=target.path)
    unfinished = {outcome.scene for outcome in run_each(inventory, work, workers) if outcome.value}
    return {target for target in written if unfinished.isdisjoint(target.orders)}


def _lacks_a_floor(document: Document, order: Order, path: Path) -> bool:
    job, encounter = order.job, Maker(document).opened(order.job)
    if not (encounter.whole_scene.other_floors and needs_several_files(encounter.scene, job.writer, job.writing)):
        return False
    stem = stem_of(path, job.writer)
    stems, suffix = other_floors_stems(encounter.scene, stem, order.taken), path.name.removeprefix(stem)
    return not all(path.with_name(one + suffix).is_file() for one in stems.values())


def earlier_names(output: Output, jobs: Mapping[Found, Job], inventory: Inventory, workers: int | None) -> EarlierNames:
    folder, suffix, for_players = output.path, output.writer.suffixes[0], output.for_players
    counts = Counter(name_key(own_name(scene, for_players)) for scene in jobs)

    def family(name: str) -> str | None:
        """The clashing name that this is, or is numbered after."""
        return next((key for key in (name_key(name), name_key(re.sub(r"-\d+$", "", name))) if counts[key] > 1), None)

    scenes, earlier = defaultdict[str, list[Found]](list), defaultdict[str, list[str]](list)
    for scene in jobs:
        if key := family(own_name(scene, for_players)):
            scenes[key].append(scene)
    for home in {(folder / own_name(members[0], for_players)).parent for members in scenes.values()}:
        for file in sorted(filter(Path.is_file, home.glob(f"*{suffix}")), key=lambda one: (len(one.name), one.name)):
            if key := family(name := file.relative_to(folder).as_posix().removesuffix(suffix)):
                earlier[key].append(name)

    work = {
        scene: partial(_digests, orders=[order_in_folder(output, name, jobs[scene]) for name in names[:_MOST_TRIED]])
        for key, names in earlier.items()
        for scene in scenes[key]
    }
    digests = {outcome.scene: outcome.value or [] for outcome in run_each(inventory, work, workers)}
    kept: dict[Found, str] = {}
    for key, names in earlier.items():
        kept |= _owners(
            scenes[key], digests, {name: digest_of_data(read_file(folder / (name + suffix))) for name in names}
        )
    namesakes = [name for names in earlier.values() for name in names]
    return EarlierNames(kept, [*namesakes, *_floors_named_as_scenes(output, jobs, inventory, workers)])


def _floors_named_as_scenes(
    output: Output, jobs: Mapping[Found, Job], inventory: Inventory, workers: int | None
) -> list[str]:
    """The file 'Inn - Cellar' may be a floor of 'Inn', and so not the output of a new scene that has that name."""
    orders = {scene: order_in_folder(output, own_name(scene, output.for_players), jobs[scene]) for scene in jobs}
    written = {scene: order for scene, order in orders.items() if order.path and order.path.is_file()}
    buildings = floor_like(order.name for order in written.values())
    work = {
        scene: partial(_floors_written, order=order)
        for scene, order in written.items()
        if name_key(order.name) in buildings and not output.writer.holds_floors(order.job.writing)
    }
    return [name for outcome in run_each(inventory, work, workers) for name in outcome.value or ()]


def _floors_written(document: Document, order: Order) -> list[str]:
    rendered = _rendered(Maker(document), order)
    paths, folder = floor_paths(rendered, order.path or Path()), order.name.removesuffix(rendered.stem)
    return [folder + file.stem for floor, file in rendered.other_floors.items() if holds(paths[floor], file.data)]


def _owners(scenes: Sequence[Found], digests: dict[Found, list[str]], outputs: dict[str, str]) -> dict[Found, str]:
    """Outputs that match no scene are taken for those of scenes that have changed, unless there are too few."""
    unclaimed, owners = defaultdict[str, list[str]](list), {}
    for name, digest in reversed(outputs.items()):
        unclaimed[digest].append(name)
    for scene in scenes:
        if names := next(filter(None, map(unclaimed.get, digests[scene])), None):
            owners[scene] = names.pop()
    changed, spare = [scene for scene in scenes if scene not in owners], sorted(outputs.keys() - set(owners.values()))
    return owners | (dict(zip(changed, spare, strict=False)) if len(changed) <= len(spare) else {})


def _digests(document: Document, orders: Sequence[Order]) -> list[str]:
    """Of the scene's output under each name, as far as the name shows in it."""
    maker, found = Maker(document), list[str]()
    for order in orders:
        rendered = _rendered(maker, order)
        found.append(digest_of_data(rendered.data))
        if not rendered.beside or found.count(found[0]) > 1:
            break
    return found


def _rendered(maker: Maker, order: Order) -> Rendered:
    return maker.make(order._replace(job=order.job._replace(strict=False))).rendered
