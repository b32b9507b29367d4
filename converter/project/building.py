"""One build: a run that takes up only the targets that are out of date, and replaces only what is ours."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from converter.errors import OutputError
from converter.files.digests import Data, digest_of_data
from converter.files.saving import Inputs, clear_drafts, save
from converter.outputs.index import Card, card_of, index_page, with_failures
from converter.outputs.inventory import Inventory, inventory_of
from converter.outputs.making import Converted, files_of
from converter.outputs.plan import OutputTarget
from converter.outputs.report import Row
from converter.outputs.run import Run
from converter.outputs.save import Saver
from converter.project.file import Project
from converter.project.fingerprints import Dependencies, digest_of, digest_of_program
from converter.project.making import NotingMaker
from converter.project.outcome import BuildOutcome
from converter.project.record import FileState, OutputEntry, Record, record_of
from converter.project.targets import A_SIDE_FILE, AN_OUTPUT, Plan, discoveries_of
from converter.sources import Found
from converter.sources.packs import is_leveldb_file

if TYPE_CHECKING:
    from converter.outputs.module import ModuleDraft


@contextmanager
def build_of(project: Project, force: bool) -> Iterator["Build"]:
    """With `force`, all is made again, and takes the place of files that the GM has changed."""
    with record_of(project.file) as record, inventory_of(discoveries_of(project, record)) as inventory:
        yield Build(project, record, inventory, force)


class Build(Run):
    maker = NotingMaker

    def __init__(self, project: Project, record: Record, inventory: Inventory, force: bool) -> None:
        super().__init__(inventory, Saver(inventory, project.side_files()))
        self._project, self._record, self._force, self._plan = project, record, force, Plan(project, record, inventory)
        errors = [*(str(failure.error) for failure in inventory.failures), *self._plan.errors]
        others = sum(other.reason not in (AN_OUTPUT, A_SIDE_FILE, "is a notes file") for other in inventory.passed_over)
        self.outcome = BuildOutcome(errors, list(self._plan.warnings()), others)
        for folder in {(record.folder / name).parent for name in record.written_names()}:
            clear_drafts(folder)
        for target in self._plan.recipes:
            self._take_up_or_leave(target)
        self._dependencies: dict[OutputTarget, dict[Found, Dependencies]] = defaultdict(
            dict
        )  # for the scenes made so far

    def scenes_made(self, jobs: int | None) -> Generator[list[Row], None, None]:
        with closing(super().scenes_made(jobs)) as scenes:
            for rows in scenes:
                self.outcome.rows.append(rows)
                yield rows
        in_use = {self._record.name_of(target.path) for target in self._plan.recipes}
        in_use |= {name for name, entry in self._record.entries.items() if self._has_lost_a_source(entry)}
        in_use.update(self._indexed(in_use))
        self._find_orphans(in_use)
        self._record.forget_absent(in_use)

    def _take_up_or_leave(self, target: OutputTarget) -> None:
        entry = self._entry_at(target.path)
        if entry and target.output.writer.gathers and self._has_lost_a_source(entry) and target.path.exists():
            self.outcome.held.append(target.path)
        elif not (entry and self._has_the_same_inputs(target, entry) and self._try_to_leave(entry)):
            self.take_up([target])

    def _has_the_same_inputs(self, target: OutputTarget, entry: OutputEntry) -> bool:
        scenes = (self._plan.facts[scene] for scene in target.orders)
        unchanged = (one.searches.find_the_same(entry.dependencies.get(one.key, {})) for one in scenes)
        return not self._force and entry.recipe == self._plan.recipes[target] and all(unchanged)

    def _try_to_leave(self, entry: OutputEntry) -> bool:
        """Count an output whose inputs are the same as up to date, or as the GM's. False if it must be made again."""
        states = self._states(entry)
        if set(states.values()) == {"as-wanted"}:
            self.outcome.fresh += 1
            self.saver.claim(states)
            return True
        kept = self._files_to_keep(states)
        self.outcome.kept |= kept
        return bool(kept)

    def _states(self, entry: OutputEntry) -> dict[Path, FileState]:
        folder = self._record.folder
        states = {folder / name: self._record.state_of(name, wanted) for name, wanted in entry.files.items()}
        main = next(iter(states))
        if main.name == "module.json" and "changed" in states.values():
            from converter.outputs.module import is_pack_as_written
            from converter.writers.foundry.module import PACK

            if is_pack_as_written(main.parent):  # Foundry has only opened it, which rewrites its files
                states |= {path: states[main] for path in states if path.parent == main.parent / PACK}
        return states

    def _files_to_keep(self, states: Mapping[Path, FileState]) -> dict[Path, FileState]:
        """The GM's. With any of them, the whole output stays. An input is left for the saver to refuse."""
        theirs = {path: state for path, state in states.items() if state in ("changed", "foreign")}
        if self._force or any(path in self.saver.inputs for path in theirs):
            return {}
        # A compendium is named as a whole, since it is of no use without any one of its files.
        return {path.parent if is_leveldb_file(path.name) else path: theirs[path] for path in theirs}

    def keep(self, scene: Found, target: OutputTarget, converted: Converted) -> Row:
        is_new = not self._entry_at(target.path)
        self._dependencies[target][scene] = dict(converted.dependencies)
        row = super().keep(scene, target, converted)
        if is_new:
            self.outcome.first_rows[target.output.writer.name].append(row)
        return row

    def save_files(self, target: OutputTarget, converted: Converted, row: Row) -> Row:
        output, files = target.output, files_of(converted.rendered, target.path)
        entry = self._entry(self._plan.recipes[target], files, self._dependencies.pop(target))
        if output.index_file:
            (order,) = target.orders.values()
            entry = entry._replace(card=card_of(row, output.path, order.job.setup.players))
        self._save(target.path, entry, files, is_named=not output.is_folder)
        return row

    def save_module(self, target: OutputTarget, draft: "ModuleDraft") -> None:
        """One that lacks a scene is made again by the next build, and never takes the place of one that has it."""
        from converter.outputs.module import refuse_open_pack, refuse_other_package

        dependencies, old = self._dependencies[target], self._entry_at(target.path)
        errors = {row.name for row in self.rows[target.output] if row.error}
        failed = {self._plan.facts[scene].key for scene, order in target.orders.items() if order.name in errors}
        if old and failed & old.dependencies.keys() and target.path.exists():
            self.outcome.held.append(target.path)
        elif len(failed) < len(target.orders):
            with self._failing_alone():
                refuse_open_pack(target.path)
                entry = self._entry(
                    "" if failed else self._plan.recipes[target], draft.files_for(target.path), dependencies
                )
                if self._prepare_to_write(target.path, entry, partial(refuse_other_package, target.path)):
                    steps = draft.save(target.path, True, self.saver.inputs)
                    self.outcome.made += 1
                    self.outcome.steps += steps if draft.module.set_aside or not old else ()

    def _indexed(self, in_use: set[str]) -> Iterator[str]:
        """Save an index for each folder of sheets, and yield its name."""
        for output, path in ((one, one.index_file) for one in self._project.outputs if one.index_file):
            entries = self._record.entries
            sheets = ((name, entries[name].card) for name in sorted(in_use & entries.keys()) if entries[name].card)
            cards = [card for name, card in sheets if name == self._record.name_of(output.path / Card(*card).href)]
            if not cards:
                continue
            if not output.for_players:
                cards = with_failures(cards, (row for row in self.rows_of(output) if row.error))
            recipe, old = digest_of(cards, digest_of_program()), self._entry_at(path)
            if self._force or not (old and old.recipe == recipe and self._try_to_leave(old)):
                files = {path: index_page(cards)}
                with self._failing_alone():
                    self._save(path, self._entry(recipe, files, {}), files, is_named=False)
            yield self._record.name_of(path)

    def _entry(
        self, recipe: str, files: Mapping[Path, Data], dependencies: Mapping[Found, Dependencies]
    ) -> OutputEntry:
        facts = self._plan.facts
        return OutputEntry(
            recipe,
            {self._record.name_of(path): digest_of_data(data) for path, data in files.items()},
            {facts[scene].key: found for scene, found in dependencies.items()},
            sorted({facts[scene].source for scene in dependencies}),
        )

    def _save(self, path: Path, entry: OutputEntry, files: Mapping[Path, bytes], is_named: bool) -> None:
        ours = set(filter(self._record.has_written, files))
        if self._prepare_to_write(path, entry, partial(self.saver.check, files, is_named, ours)):
            save(files, force=True, inputs=self.saver.inputs)
            self.saver.claim(files)
            self.outcome.made += 1

    def _prepare_to_write(self, path: Path, entry: OutputEntry, check: Callable[[], None]) -> bool:
        """Note an output in the record, and say whether its files may be written.

        `check` raises if they never may, before the record takes them for ours.
        """
        states = self._states(entry)
        kept = self._files_to_keep(states)
        self.outcome.kept |= kept
        if not kept:
            check()
        # Art that already lies where its copy would go stays the GM's.
        own = (file for file, state in states.items() if state == "absent" or file not in self.saver.inputs)
        self._record.note(self._record.name_of(path), entry, () if kept else map(self._record.name_of, own))
        return not kept

    def _find_orphans(self, in_use: set[str]) -> None:
        folder, entries = self._record.folder, self._record.entries
        current = {name for output in in_use & entries.keys() for name in entries[output].files}
        if others := [folder / name for name in self._record.written_names() if name not in current]:
            same = Inputs(folder / name for name in current)  # a disk may not tell names apart by their case
            self.outcome.orphans += sorted(path for path in others if path.exists() and path not in same)

    def _entry_at(self, path: Path) -> OutputEntry | None:
        return self._record.entries.get(self._record.name_of(path))

    def _has_lost_a_source(self, entry: OutputEntry) -> bool:
        return any(map(self._plan.is_unreadable, entry.sources))

    @contextmanager
    def _failing_alone(self) -> Iterator[None]:
        try:
            yield
        except OutputError as error:
            self.outcome.errors.append(str(error))
