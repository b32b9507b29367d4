"""The walls that are found in a floor's art, from the tracing until the GM has accepted or rejected each stretch.

They are in no notes, and so in no answer. What he has dealt with is kept beside the notes' history, and undone with it.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, pairwise
from threading import Lock, Thread, main_thread
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
import shapely

from converter import progress, tracing
from converter.errors import InputError
from converter.files.pictures import Art
from converter.geometry import lines_from, norm
from converter.model.cells import Point
from converter.model.scene import Scene
from converter.model.transform import same_place
from converter.notes.draft import Draft
from converter.notes.part import Entry
from converter.notes.traced import Line, add_walls, new_walls
from converter.workbench.open_scene import OpenScene
from converter.workbench.words import error_words, for_the_page

_UNWANTED_AFTER_S = 3  # the page asks several times a second, and once a second from a hidden tab
_SAME_STRETCH = 0.3  # of its length, from its middle; the next stretch begins at 0.5
_ONE_AT_A_TIME = Lock()


class Stretch(NamedTuple):
    """A door, a window, or about a cell of wall."""

    a: Point
    b: Point
    kind: str


class _UnwantedError(Exception):
    pass


class _Trace(Thread):
    """Of one floor's art on one grid. It stops soon after the page has stopped asking for it."""

    def __init__(self, floor: Scene, art: Art, rests_on: object) -> None:
        super().__init__(daemon=False)  # onnxruntime aborts the program if it ends under a running network
        self.floor, self._art, self.rests_on = floor, art, rests_on
        self.wanted_until, self.progress = monotonic() + _UNWANTED_AFTER_S, (0, 0)
        self.walls: Sequence[Line] | None = None
        self.failure = ""

    def run(self) -> None:
        floor, art = self.floor, self._art
        if picture := floor.origin.plain_picture:  # laid in a larger building, its rim would look like a wall
            floor, art = replace(floor, extent=floor.origin.covers or floor.extent), Art(picture.content, "")
        try:
            with _ONE_AT_A_TIME, progress.reported_to(self._note):
                self.walls = tracing.traced_walls(floor, art)
        except _UnwantedError:
            pass
        except Exception as error:
            cause = (
                f"The picture {for_the_page(error.message)}" if isinstance(error, InputError) else error_words(error)
            )
            self.failure, self.walls = f"No walls could be sought. {cause.rstrip('.')}.", []

    def _note(self, _stage: str, done: int, total: int) -> None:
        if monotonic() > self.wanted_until or not main_thread().is_alive():
            raise _UnwantedError
        self.progress = done, total


class Suggestions:
    """Those of the floor that a bench is turned to."""

    def __init__(self, bench: OpenScene) -> None:
        self._bench = bench
        self._traces: dict[object, _Trace] = {}
        self._came_bare: set[object] = set()  # floors that came with no walls, whatever he has drawn since
        self._kept: tuple[object, list[Stretch]] = None, []

    @property
    def can_trace(self) -> bool:
        return bool(self._bench.art) and not self._bench.needs_a_grid

    @property
    def are_waiting(self) -> bool:
        """Whether he may believe that the floor has walls which it has not."""
        return self._settled() is not None and (self._found is None or bool(self._stretches()))

    def remember_if_bare(self) -> None:
        """So that the suggestions stay up after the GM has drawn or accepted a first wall."""
        if self._settled() is not None and self._key not in self._bench.file.now.aside:
            self._came_bare.add(self._key)

    def shown(self) -> dict[str, Any] | None:
        if self._settled() is None:
            return None
        trace = self._trace
        if not trace or trace.walls is None:
            return {"words": "Finding the walls…", "stretches": [], "progress": trace.progress if trace else (0, 0)}
        if stretches := self._stretches():
            words = "The dashed walls are suggestions, and count for nothing until you accept them."
        elif trace.walls:
            words = "No walls were found besides those that are on the map."
        else:
            words = trace.failure or "No walls were found in this picture."
            words += " You can draw any with the Walls tool."
        return {"words": words, "stretches": stretches}

    def keep_tracing(self) -> None:
        bench, trace = self._bench, self._trace
        if self._settled() is None or not bench.art or self._found is not None:
            return
        if trace and trace.is_alive():
            trace.wanted_until = monotonic() + _UNWANTED_AFTER_S
            return
        if outdated := self._traces.get(self._key):
            outdated.wanted_until = 0
        self._traces[self._key] = _Trace(bench.floor_as_read, bench.art, self._rests_on)
        self._traces[self._key].start()

    def change(self, draft: Draft, do: str, stretches: Sequence[Any] | None = None) -> tuple[Entry, dict[object, Any]]:
        """Gives the notes' data, and what is to be kept beside it. With no `stretches`, all of them are meant."""
        self.remember_if_bare()
        has_failed = self._trace and self._trace.failure
        if do == "find_walls":
            if has_failed:
                del self._traces[self._key]
            return self._bench.notes.data, {self._key: ()}
        waiting = self._stretches()
        meant = waiting if stretches is None else list(compress(waiting, _are_among(waiting, stretches)))
        if not meant and (stretches or do == "accept_walls"):
            raise InputError("Those walls are no longer suggested.")
        if do == "accept_walls":
            add_walls(draft, [(kind, (a, b)) for a, b, kind in meant])
        data = draft.finished()
        if meant == waiting:
            if do == "reject_walls" and is_bare(draft.scene) and not has_failed:
                # Only now, since a draft drops what is empty.
                section = data
                for key in draft.part.path:
                    section = section.setdefault(str(key), {})
                section["walls"] = []
            return data, {self._key: None}
        return data, {self._key: (*(self._settled() or ()), *map(self._on_the_art, meant))}

    @property
    def _key(self) -> object:
        """It outlasts a change of the floor's name."""
        origin = self._bench.scene.origin
        own_name = origin.source_floor or ("" if origin.is_named_by_notes else self._bench.scene.floor)
        return self._bench.address["scene"], origin.file, origin.id, own_name

    @property
    def _rests_on(self) -> object:
        floor = self._bench.floor_as_read
        return self._bench.art_for(players=False).version, floor.extent, floor.hexes

    @property
    def _trace(self) -> _Trace | None:
        trace = self._traces.get(self._key)
        return trace if trace and trace.rests_on == self._rests_on else None

    @property
    def _found(self) -> Sequence[Line] | None:
        return self._trace.walls if self._trace else None

    def _settled(self) -> tuple[Stretch, ...] | None:
        """What he has accepted or rejected, or None if no suggestions are wanted. `walls: []` in the notes says so."""
        bench = self._bench
        if bench.fault or not self.can_trace:
            return None
        if self._key in bench.file.now.aside:
            settled: tuple[Stretch, ...] | None = bench.file.now.aside[self._key]
            return settled
        return () if self._key in self._came_bare or self._awaits_walls else None

    @property
    def _awaits_walls(self) -> bool:
        return is_bare(self._bench.scene) and self._bench.draft().own.get("walls") != []

    def _stretches(self) -> list[Stretch]:
        scene, trace, settled = self._bench.scene, self._trace, self._settled()
        if not (trace and trace.walls) or settled is None:
            return []
        if self._kept[0] != (basis := (trace, scene.walls, scene.extent, settled)):
            new = [one for line in new_walls(scene, trace.walls, trace.floor) for one in _cut(*line)]
            self._kept = basis, list(compress(new, ~_are_among(list(map(self._on_the_art, new)), settled)))
        return self._kept[1]

    def _on_the_art(self, stretch: Stretch) -> Stretch:
        """In widths of the floor's own map, which no grid changes."""
        board, floor = self._bench.scene, self._bench.floor_as_read
        art = floor.origin.covers or floor.extent
        ends = (same_place(end, board, floor) for end in stretch[:2])
        a, b = (((x - art.left) / art.width, (y - art.top) / art.width) for x, y in ends)
        return Stretch(a, b, stretch.kind)


def is_bare(floor: Scene) -> bool:
    """Whether it is a plain picture with no wall on it."""
    return bool(floor.origin.plain_picture) and not floor.walls


def _cut(kind: str, points: Sequence[Point]) -> list[Stretch]:
    stretches = []
    for a, b in pairwise(points):
        count = max(round(math.dist(a, b)), 1) if kind == "wall" else 1
        stretches += [Stretch(tuple(p), tuple(q), kind) for p, q in pairwise(np.linspace(a, b, count + 1).tolist())]
    return stretches


def _are_among(stretches: Sequence[Stretch], others: Sequence[Any]) -> Any:
    """For each. They need not match exactly, since another grid or a new wall cuts the same lines otherwise."""
    ours, theirs = (np.reshape([one[:2] for one in some], (-1, 2, 2)) for some in (stretches, others))
    tree, lengths = shapely.STRtree(lines_from(theirs)), norm(ours[:, 1] - ours[:, 0])
    near, _ = tree.query(shapely.points(ours.mean(axis=1)), "dwithin", _SAME_STRETCH * lengths)
    return np.isin(np.arange(len(ours)), near)
