"""A worker's part of a build: all of one scene's outputs, from one reading of it."""

from collections.abc import Sequence
from copy import copy
from functools import partial
from pathlib import Path
from typing import NamedTuple

from converter.encounter import Encounter
from converter.files.document import Document
from converter.model.scene import Scene
from converter.outputs.making import Converted, Job, converted
from converter.outputs.sharing import attempt
from converter.project.fingerprints import Searches, Sought
from converter.readers import scene_being_checked


class Made(NamedTuple):
    converted: Converted
    sought: Sought


def make_all(document: Document, wanted: Sequence[tuple[Job, Path]]) -> list[Made | str]:
    """Each output, or why it failed."""
    # A copy reads its file again, so that what is made is never older than the digest that was taken of it.
    document = copy(document)
    maker = _Maker(document)
    attempts = (attempt(partial(maker.make, job, path), document, quietly=False) for job, path in wanted)
    return [made or error for made, error in attempts]


class _Maker:
    def __init__(self, document: Document) -> None:
        self._searches = Searches(document.file or Path(), document.root)
        self._scenes: dict[str, tuple[Scene, Sought]] = {}  # by the options for reading
        self._encounters: dict[tuple[str, int], Encounter] = {}  # by those, and the setup

    def make(self, job: Job, path: Path, document: Document) -> Made:
        reading = repr({**vars(job.reading), "scene": ()})
        if (key := (reading, id(job.setup))) not in self._encounters:
            self._encounters[key] = self._opened(document, job, reading)
        encounter = self._encounters[key]
        sought = self._scenes[reading][1] | self._searches.of_files(encounter.setup.rule_set.files)
        with self._searches.noted_in(sought):
            return Made(converted(encounter, document, job, path), sought)

    def _opened(self, document: Document, job: Job, reading: str) -> Encounter:
        if reading in self._scenes:
            encounter = Encounter(self._scenes[reading][0], job.setup)
        else:
            sought: Sought = {}
            with self._searches.noted_in(sought), scene_being_checked(document, job.reading) as scene:
                encounter = Encounter(scene, job.setup)
            self._scenes[reading] = scene, sought
        if self._encounters:
            encounter.share_layers(next(iter(self._encounters.values())))
        return encounter
