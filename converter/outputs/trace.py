"""Tracing a plain picture: settling its grid, finding its walls, and adding both to the notes beside it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from converter import progress
from converter.edits.cell_size import (
    GIVE_A_GRID,
    grid_source,
    grid_words,
    parse_length,
    picture_entry,
    with_picture_grid,
)
from converter.encounter import Encounter
from converter.encounter.setup import Setup
from converter.errors import InputError, LimitError, OutputError, UsageError, blame
from converter.files.document import Document
from converter.files.pictures import Art
from converter.files.saving import real_path
from converter.messages import flag, remedy
from converter.model.cells import Box, Point
from converter.model.origin import PlainPicture
from converter.model.scene import Scene
from converter.model.transform import same_place
from converter.model.words import count_of, encodable, listed, plain
from converter.notes.applying import new_draft
from converter.notes.document import PLACED, Notes
from converter.notes.draft import Draft, Siblings
from converter.notes.file import NotesFile
from converter.notes.part import Entry
from converter.notes.traced import Line, add_walls, new_walls
from converter.options import ReadOptions
from converter.readers import read_scene
from converter.readers.signs import is_picture
from converter.tracing import check_traceable, printed_grid, traced_walls

_SAME_CELL_PX = 0.01
_NOTES_HAD_NO_GRID = "The notes named no grid, so what they had placed counts on these lines too; check its places."


class _PictureGrid(NamedTuple):
    entry: Entry  # as the notes' `picture`
    told_by: str
    sure: bool = True
    warnings: tuple[str, ...] = ()


class PictureTrace:
    """One picture on its grid. Its walls are searched for when they are first needed."""

    def __init__(self, path: Path, cell: str | None, reading: ReadOptions) -> None:
        if cell and reading.size:
            raise UsageError(flag("cell") + " and " + flag("size") + " each give the grid; keep one")
        self._cell = parse_length(cell, "cell", ("px",)) if cell else None
        self._source, self._picture = _read_picture(path, reading)
        self._art, self._file = Art(self._picture.content, ""), NotesFile(path, real_path(path.parent))
        with self._file.held(), blame(self._source.origin.label):
            self._grid = self._grid_under(self._file.notes)

    def as_json(self) -> dict[str, Any]:
        """In the picture's pixels, and with all its walls, whatever the notes have."""
        if not (grid := self._grid):
            return {"grid": None, "walls": []}
        try:
            lines = self._walls_in(Box(0, 0, *self._picture.size_px))
        except LimitError:
            if grid.sure:
                raise
            lines = []  # the guess is absurd
        walls = [{"kind": kind, "points": [[plain(x, 1), plain(y, 1)] for x, y in points]} for kind, points in lines]
        return {"grid": {"cell_px": None, "corner_px": [0, 0]} | grid.entry | {"sure": grid.sure}, "walls": walls}

    def save(self) -> list[str]:
        """Gives what to tell the GM."""
        label, notes = self._source.origin.label, encodable(self._file.path.name)
        with blame(label):
            grid = self._sure_grid()
            floor = with_picture_grid(self._source, grid.entry, None)
            if self._file.notes.data.get("traced"):
                result = (
                    f"It has been traced already, so the walls in {notes} stay as you left them. To add those that "
                    "are missing, delete the line `traced: true` there. Look them over"
                )
            else:
                result = self._add_to_notes(grid, notes)
        return [
            f"{label}: {floor.columns} by {floor.rows} {grid_words(grid.entry)}, from {grid.told_by}.",
            result + remedy("vttgrid open", f' with: vttgrid open "{label}"'),
        ]

    def _add_to_notes(self, grid: _PictureGrid, name: str) -> str:
        """Gives what came of it."""
        file = self._file
        _, found = self._traced  # the search is long, so it is made before the notes are locked
        progress.report("writing the notes")
        with file.held():
            draft = self._draft(file.notes, grid)
            lines = self._walls_in(draft.source.origin.covers or draft.source.extent)  # a building may be larger
            added = new_walls(draft.scene, lines, draft.source)
            add_walls(draft, added)
            if (data := draft.finished()) != file.notes.data:
                file.change_to(file.saying(data), "trace", None)
        if file.failure:
            raise OutputError(file.failure)
        if added:
            return f"Added {_counted(added)} to {name}. Some will be wrong, so look them over"
        if found:
            return f"All the walls that were found are in {name} already. Look them over"
        return f"No walls were found. The grid is in {name}, and you can draw walls"

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._grid.warnings if self._grid else ()

    @cached_property
    def _traced(self) -> tuple[Scene, Sequence[Line]]:
        """The picture on its grid, and the walls in those cells."""
        with blame(self._source.origin.label):
            floor = with_picture_grid(self._source, self._grid and self._grid.entry, None)
            return floor, traced_walls(floor, self._art)

    def _walls_in(self, box: Box) -> list[Line]:
        """Where they are if the picture fills it."""
        floor, walls = self._traced
        laid = replace(floor, extent=box)
        return [(kind, [same_place(at, floor, laid) for at in points]) for kind, points in walls]

    def _grid_under(self, notes: Notes) -> _PictureGrid | None:
        scene, picture, noted = self._source, self._picture, notes.stated("picture", self._source)
        source = grid_source(picture, noted, self._cell)
        if source == "notes":
            return _PictureGrid(noted, "its notes", warnings=self._overruled_by(noted))
        if source == "as read":
            told_by = flag("size") if picture.grid_from == "flag" else "its name"
            return _PictureGrid(_edge_to_edge(picture.size_px, scene.extent[2:]), told_by)
        is_in_use = any(section.get(key) for _, section in notes.sections(scene) for key in PLACED)
        if self._cell and source == "cell":
            given = _PictureGrid(picture_entry(self._cell.size, (0, 0), None), flag("cell"))
            check_traceable(with_picture_grid(scene, given.entry, None), self._art)
            # What has been placed with this flag alone counts from the picture's corner.
            return given if is_in_use else given._replace(entry=self._on_its_lines(self._cell.size) or given.entry)
        if not (lines := printed_grid(picture)):
            return None
        found = _PictureGrid(picture_entry(*lines[:3]), "the lines printed on it", lines.sure)
        return found._replace(warnings=(_NOTES_HAD_NO_GRID,)) if is_in_use and lines.sure else found

    def _on_its_lines(self, cell_px: float) -> Entry | None:
        """Sure ones of this size. Or he confirms our guess, on a picture that such cells do not fill exactly."""
        lines = printed_grid(self._picture, cell_px)
        if lines and not lines.sure:
            is_filled = all(abs(px - round(px / cell_px) * cell_px) < 1 for px in self._picture.size_px)
            guess = None if is_filled else printed_grid(self._picture)
            lines = guess if guess and abs(guess.cell_px - cell_px) < _SAME_CELL_PX else None
        return lines and picture_entry(*lines[:3])

    def _overruled_by(self, noted: Entry) -> tuple[str, ...]:
        """A warning, if a flag asks for other cells than the notes have."""
        by_size_px = self._picture.grid_from == "flag" and self._source.pixels_per_cell
        asked_px = self._cell.size if self._cell else by_size_px
        if not asked_px or abs(asked_px - noted["cell_px"]) < _SAME_CELL_PX:
            return ()
        return (
            f"The notes give this picture {grid_words(noted)}, so "
            + flag("size" if by_size_px else "cell")
            + f" was not used. To start afresh, move {encodable(self._file.path.name)} away"
            + remedy("vttgrid open", "; to keep its walls, change the grid with `vttgrid open`."),
        )

    def _sure_grid(self) -> _PictureGrid:
        if not self._grid:
            raise InputError("has no grid lines that could be found, so nothing was traced" + GIVE_A_GRID)
        if not self._grid.sure:
            guess = f"may have {grid_words(self._grid.entry)}, but that is only a guess, so nothing was traced"
            raise InputError(
                guess
                + remedy("cell", f"; confirm or correct it with --cell {plain(self._grid.entry['cell_px'], 2)}px")
                + remedy("size", ", or give the cells across and down with --size 30x20")
                + remedy("vttgrid open", ", or see it with `vttgrid open`")
            )
        return self._grid

    def _draft(self, notes: Notes, grid: _PictureGrid) -> Draft:
        if not notes.stated("picture", self._source):
            notes = notes._replace(data=notes.data | {"picture": grid.entry})
        setup = Setup(notes=False)
        setup.held_notes = notes
        encounter = Encounter(self._source, setup)
        ready = partial(encounter.setup.ready_for_notes, self._source)
        return new_draft(
            notes, ready, encounter.layers.answers(encounter.scene).battle, encounter.setup.grid, Siblings()
        )


def _read_picture(path: Path, reading: ReadOptions) -> tuple[Scene, PlainPicture]:
    document = Document.at(path)
    document.root = path.parent
    with blame(document.label):
        if path.is_dir() or not is_picture(document):
            raise InputError(
                "is not a plain picture; give one PNG, JPEG or WebP of the map"
                + remedy("vttgrid open", ", or see and change a map's own walls with `vttgrid open`")
            )
        scene = read_scene(document, reading)
        picture = scene.origin.plain_picture
        assert picture  # as the picture's reader gives it
        if Art(picture.content, "").is_ours:
            raise InputError("was drawn by vttgrid; trace the map's own picture, or use the map that it was drawn from")
    return scene, picture


def _edge_to_edge(size_px: Point, cells: Point) -> Entry:
    entry, cell_height_px = picture_entry(size_px[0] / cells[0], (0, 0), None), plain(size_px[1] / cells[1], 4)
    return entry if cell_height_px == entry["cell_px"] else entry | {"cell_height_px": cell_height_px}


def _counted(lines: list[Line]) -> str:
    """By the segment, as a conversion counts them."""
    counts = Counter(kind for kind, points in lines for _ in points[1:])
    return listed([count_of(counts[kind], kind) for kind in ("wall", "door", "window") if counts[kind]])
