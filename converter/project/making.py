"""A worker's part of a build: all of one scene's outputs, from one reading of it."""

from collections.abc import Sequence
from copy import copy
from pathlib import Path
from typing import NamedTuple

from converter.batch import failure_of
from converter.encounter import Encounter
from converter.encounter.conversion import Converted, Job, converted
from converter.files.document import Document
from converter.model.scene import Scene
from converter.project.fingerprints import Searches, Sought
from converter.readers import scene_being_checked


class Made(NamedTuple):
    converted: Converted
    sought: Sought


def make_all(document: Document, wanted: Sequence[tuple[Job, Path]]) -> list[Made | str]:
    """Each output, or why it failed."""
    # A copy reads its file again, so that what is made is never older than the digest that was taken of it.
    maker, results = _Maker(copy(document)), list[Made | str]()
    for job, path in wanted:
        try:
            results.append(maker.make(job, path))
        except Exception as error:
            results.append(failure_of(document, error))
    return results


class _Maker:
    def __init__(self, document: Document) -> None:
        self._document, self._searches = document, Searches(document.file or Path(), document.root)
        self._scenes: dict[str, tuple[Scene, Sought]] = {}  # by the options for reading
        self._encounters: dict[tuple[str, int], Encounter] = {}  # by those, and the setup

    def make(self, job: Job, path: Path) -> Made:
        reading = repr({**vars(job.reading), "scene": ()})
        if (key := (reading, id(job.setup))) not in self._encounters:
            self._encounters[key] = self._opened(job, reading)
        encounter = self._encounters[key]
        sought = self._scenes[reading][1] | self._searches.of_files(encounter.setup.rule_set.files)
        with self._searches.noted_in(sought):
            return Made(converted(encounter, self._document, job, path), sought)

    def _opened(self, job: Job, reading: str) -> Encounter:
        if reading in self._scenes:
            encounter = Encounter(self._scenes[reading][0], job.setup)
        else:
            sought: Sought = {}
            with self._searches.noted_in(sought), scene_being_checked(self._document, job.reading) as scene:
                encounter = Encounter(scene, job.setup)
            self._scenes[reading] = scene, sought
        if self._encounters:
            encounter.share_layers(next(iter(self._encounters.values())))
        return encounter
