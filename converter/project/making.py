"""A worker's part of a build: making a scene's outputs, and noting which files each rests on."""

from copy import copy
from pathlib import Path

from converter.files.document import Document
from converter.outputs.making import Converted, Maker, Order
from converter.project.fingerprints import Dependencies, Searches


class NotingMaker(Maker):
    def __init__(self, document: Document) -> None:
        # A copy reads its file again, so that what is made is never older than the digest that was taken of it.
        super().__init__(copy(document))
        self._searches = Searches(document.file or Path(), document.root)
        self._in_reading: Dependencies = {}

    def make(self, order: Order) -> Converted:
        with self._searches.noted_in(self._in_reading):
            encounter = self.opened(order.job)
        also_read = set(encounter.whole_scene.origin.also_read) - set(encounter.setup.actors)
        joined = sorted(also_read) if len(also_read) > 1 else []  # its own notes alone are in the recipe
        dependencies = self._in_reading | self._searches.of_files([*encounter.setup.rule_set.files, *joined])
        with self._searches.noted_in(dependencies):
            return super().make(order)._replace(dependencies=dependencies)
