"""Exporting many maps into a new folder, in a thread of its own, while the page asks how far it is."""

from collections import Counter
from collections.abc import Mapping
from contextlib import closing, suppress
from copy import copy
from pathlib import Path
from threading import Event, Thread, main_thread
from typing import Any

import click

from converter import progress
from converter.encounter.setup import Setup
from converter.errors import InputError, OutputError
from converter.files.saving import save
from converter.model.words import encodable
from converter.notes.document import Notes
from converter.options import ReadOptions, WriteOptions
from converter.outputs.conversion import Conversion
from converter.outputs.inventory import Inventory
from converter.outputs.joined import pass_over_joined
from converter.outputs.making import Job
from converter.outputs.naming import safe_name
from converter.outputs.plan import Output
from converter.outputs.report import example_of_advice, worst_first
from converter.outputs.save import Saver
from converter.outputs.summary import Summary
from converter.sources import Found
from converter.workbench.exporting import losses_in
from converter.workbench.shelf import Shelf, numbered
from converter.workbench.words import error_words, for_the_page
from converter.writers import writer_for
from converter.writers.foundry.module import module_id

PROGRAMS = {
    "foundry-module": "Foundry VTT",
    "roll20": "Roll20",
    "owlbear": "Owlbear Rodeo",
    "fantasy-grounds": "Fantasy Grounds",
    "maptool": "MapTool",
    "planarally": "PlanarAlly",
    "uvtt": "Universal VTT",
}

_READ_ME = "Read me.txt"
_NO_WALLS = "It has no walls. Any that were suggested count only once you open the map and accept them."
_MOST_TITLE_BYTES = 40  # a scene's and a floor's names follow it, within Windows' 260 characters


class _Stopped(BaseException):
    """Like Ctrl-C, it is not taken for one map's failure."""


class Exporter:
    """Holds the one export that is running, or the last until it is dismissed."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._export: _Export | None = None

    def state(self) -> dict[str, Any]:
        return {"programs": PROGRAMS, "export": self._export and self._export.state()}

    def start(self, scenes: list[str], title: str, to: str, foundry_version: Any = None) -> None:
        if self._export and not self._export.outcome:
            raise InputError("Another export is still running. Wait for it, or stop it.")
        if to not in PROGRAMS:
            raise InputError("Choose a program to export for.")
        title, writing = safe_name(title, _MOST_TITLE_BYTES), WriteOptions(foundry_version=foundry_version or None)
        folders = (self._shelf.exports / name for name in numbered(f"{title} for {PROGRAMS[to]}"))
        folder, writer = next(one for one in folders if not one.exists()), writer_for(to)
        # Under the title alone, it could be moved over the module that it was made from.
        path = folder / module_id(f"vttgrid {title}") if writer.gathers else folder
        inventory, notes = self._shelf.to_export(scenes)
        pass_over_joined(inventory)
        total = len(scenes) - len(inventory.passed_over)
        self._export = _Export(Output(writer, path, not writer.gathers, for_players=False), folder, inventory, total)
        Thread(target=self._export.run, args=(notes, writing), daemon=False).start()

    def stop(self) -> None:
        if self._export:
            self._export.is_unwanted.set()

    def show(self) -> None:
        """In the system's file manager."""
        if self._export and self._export.folder.is_dir():
            click.launch(str(self._export.folder))

    def dismiss(self) -> None:
        if self._export and self._export.outcome:
            self._export = None


class _Export:
    def __init__(self, output: Output, folder: Path, inventory: Inventory, total: int) -> None:
        """`total` counts the maps that were asked for, whose notes may have failed already."""
        self._output, self.folder, self._inventory, self._total = output, folder, inventory, total
        self._conversion = Conversion(inventory, Saver(inventory), force=False)
        self.is_unwanted = Event()
        self.outcome: dict[str, Any] | None = None

    def state(self) -> dict[str, Any]:
        waiting = len(self._inventory.scenes) - len(self._conversion.rows.get(self._output, ()))
        return {
            "program": PROGRAMS[self._output.writer.name],
            "done": self._total - waiting,
            "total": self._total,
            "stopping": self.is_unwanted.is_set(),
            "outcome": self.outcome,
        }

    def run(self, notes: Mapping[Path, Notes | None], writing: WriteOptions) -> None:
        ending: dict[str, Any] = {}
        try:
            with progress.reported_to(self._stop_if_unwanted):
                self._conversion.plan(self._output, self._jobs(notes, writing))
                self._conversion.take_up_batches()
                with closing(self._conversion.scenes_made(None)) as scenes:
                    for _ in scenes:
                        self._stop_if_unwanted()
        except _Stopped:
            ending = {"stopped": True}
        except Exception as error:
            ending = {"failure": error_words(error)}
        outcome = self._what_came_of_it() | ending
        if outcome["written"]:
            with suppress(OutputError):  # the page says the same
                save({self.folder / _READ_ME: _read_me(outcome)})
        self.outcome = outcome

    def _stop_if_unwanted(self, *_: object) -> None:
        """Also once the workbench has been closed, which waits for this thread."""
        if self.is_unwanted.is_set() or not main_thread().is_alive():
            raise _Stopped

    def _jobs(self, notes: Mapping[Path, Notes | None], writing: WriteOptions) -> dict[Found, Job]:
        without_notes, jobs = Setup(notes=False), {}
        for scene in self._inventory.scenes:
            setup = copy(without_notes)
            setup.held_notes = notes[scene.file]
            jobs[scene] = Job(self._output.writer, ReadOptions(), setup, writing)
        return jobs

    def _what_came_of_it(self) -> dict[str, Any]:
        rows = worst_first(self._conversion.rows[self._output])
        failed = [f"{row.name}: " + for_the_page(row.error).replace(f"{row.source}: ", "") for row in rows if row.error]
        is_saved = self._output in self._conversion.steps or not self._output.writer.gathers
        written = {row.name: row.summary for row in rows if row.summary and is_saved}
        times = Counter(step for summary in written.values() for step in set(summary.advice))
        common = {step for step, count in times.items() if count == len(written)}
        example, steps = example_of_advice(rows)
        return {
            "folder": encodable(str(self.folder)),
            "written": [_written(name, summary, common) for name, summary in written.items()],
            "failed": [*(error_words(failure.error) for failure in self._inventory.failures), *failed],
            "joined": [f"{Path(one.label).name} {one.reason}." for one in self._inventory.passed_over],
            "next": "What to do next" + (example and f", with {example} as an example"),
            "steps": list(map(for_the_page, (*steps, *self._conversion.steps.get(self._output, ())))),
        }


def _written(file_name: str, summary: Summary, common_steps: set[str]) -> dict[str, Any]:
    """The list of maps has it by its own name, and the folder by its file's."""
    name = file_name if file_name.endswith(safe_name(summary.name)) else f"{summary.name} ({file_name})"
    steps = [for_the_page(step) for step in summary.advice if step not in common_steps]
    bare = [] if summary.walls or summary.doors else [_NO_WALLS]
    return {"name": name, "losses": [*bare, *losses_in(summary.warnings)], "steps": steps}


def _read_me(outcome: Mapping[str, Any]) -> bytes:
    """What the page says, for when it has been closed."""
    failed = outcome["failed"] + ["The rest, since the export was stopped."] * ("stopped" in outcome)
    sections = [(outcome["next"], outcome["steps"]), ("Not exported", failed)]
    sections += ((one["name"], one["losses"] + one["steps"]) for one in outcome["written"])
    text = "".join(f"{title}\n" + "".join(f"- {line}\n" for line in lines) + "\n" for title, lines in sections if lines)
    return text.encode("utf-8-sig", "replace")
