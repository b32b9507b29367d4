"""One part of a notes file on one scene: what its places and heights mean there, and what its entries came to."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from converter.edits import Edit, form_of
from converter.edits.cell_size import with_cell, with_grid
from converter.edits.walls import Spot
from converter.errors import Faults, InputError, nearest, shown
from converter.files.syntax import KeyPath
from converter.files.typed import TypedFile
from converter.model.building import floor_and_place
from converter.model.cell_names import RANGE_MARK, cell_name, parse_cell
from converter.model.cells import Cell, Point, Ring
from converter.model.heights import TypedHeights
from converter.model.lighting import Light, Lighting
from converter.model.notices import Notice
from converter.model.rules import RuleSet
from converter.model.scene import Scene, Token, Wall
from converter.model.transform import DIGITS, same_place, stored_length
from converter.model.units import Length, parse_quantity
from converter.model.words import plain
from converter.notes.building import NotedBuilding
from converter.notes.document import Entry as Entry
from converter.notes.document import Item
from converter.options import GridChoice

Read = Callable[["NotesPart", Mapping[str, Any], KeyPath], Iterator[Item] | None]

_CELL_WORDS = ("cell", "cells", "square", "squares", "hex", "hexes", "space", "spaces")
_MOST_NAMED = 20  # entries that find nothing; the rest are counted
_OFF_A_CORNER_CELLS = 1e-7


class Counting(NamedTuple):
    """The cells that a part counts in."""

    grid: GridChoice
    cell: Length | None  # None is the map's own

    def on(self, scene: Scene) -> Scene:
        shaped = with_grid(scene, self.grid)
        return with_cell(shaped, self.cell) if self.cell else shaped


@dataclass
class NumberedWalls:
    """Each wall that the source or the notes have drawn keeps one number, however it is changed."""

    first: list[Wall]  # as they were drawn
    now: dict[int, Wall]  # in the scene's order, without those that were removed
    drawn_by: dict[int, tuple[int, int]] = field(default_factory=dict)  # this part's entry, and its segment
    reached: dict[KeyPath, list[int]] = field(default_factory=dict)  # by each of this part's other entries
    before_doors: dict[int, Wall] = field(default_factory=dict)

    @property
    def inherited(self) -> int:
        """So many were there before this part."""
        return len(self.first) - len(self.drawn_by)


@dataclass
class NumberedLights:
    """Each light that the source or the notes have placed keeps one number, however it is changed."""

    first: list[Light]
    now: dict[int, Light]
    # The last of this part's entries to reach each, and the light as that entry found it, unless it added the light.
    noted: dict[int, tuple[int, Light | None]] = field(default_factory=dict)


class Section(NamedTuple):
    """One part of a notes file."""

    path: KeyPath
    data: Entry
    counting: Counting
    home: str  # the floor that its places are on, unless they say

    @property
    def is_shared(self) -> bool:
        """Whether it is for all the floors, and not one under `levels`."""
        return self.path[-2:-1] != ("levels",)


class NotesPart:
    """Reads the places and heights in one part of a notes file, and applies its edits to `scene`.

    That is one floor, with the tokens and moves of them all.
    """

    def __init__(
        self,
        scene: Scene,
        section: Section,
        rules: RuleSet,
        typed: TypedFile,
        building: NotedBuilding,
        last: "NotesPart | None",
    ) -> None:
        """`last` is the part that was applied to this floor before it."""
        self.scene, self.section, self.rules, self.typed, self.building = scene, section, rules, typed, building
        self.path, self.counting = section.path, section.counting
        self.counted_on = self.counting.on(replace(scene, walls=(), lights=()))
        self.cell_width = scene.extent.width / self.counted_on.extent.width  # in the scene's cells
        self.faults, self.warnings = Faults(), list[Notice]()
        self.names_cells = False
        self.stale: list[KeyPath] = []  # the entries that found nothing to change
        self.source_tokens = building.source_tokens
        self.moves_read: dict[KeyPath, Mapping[str, Any]] = {}
        self.tokens_reached: dict[KeyPath, list[str]] = {}  # the ids, by each entry of a token or a move
        self.tokens_added: set[str] = set()
        self.groups: dict[str, list[Token]] = {}  # the tokens of each entry with a `count`, all still on its cell
        first, now = (last.walls.first, last.walls.now) if last else (scene.walls, dict(enumerate(scene.walls)))
        self.walls: NumberedWalls = NumberedWalls(list(first), dict(now))
        lights = last.lights if last else NumberedLights(list(scene.lights), dict(enumerate(scene.lights)))
        self.lights: NumberedLights = NumberedLights(list(lights.first), dict(lights.now))

    def apply(self, edit: Edit) -> None:
        self.scene = edit.apply(self.scene)

    def each(self, section: Mapping[str, Any], key: str, read: Read[Item]) -> tuple[Item, ...]:
        return self.faults.each(section.get(key, ()), lambda index, entry: entry and read(self, entry, (key, index)))

    def error(self, cause: str, path: KeyPath) -> InputError:
        return self.typed.error(cause, (*self.path, *path))

    def unmatched(self, message: str, at: Point | None = None) -> None:
        self.warnings.append(Notice("notes-unmatched", message, (at,) if at else ()))

    def pass_over(self, path: KeyPath, why: str, at: Point | None = None) -> None:
        """An entry that finds nothing, or several things where it needs one, changes nothing."""
        self.stale.append(path)
        self.unmatched(why if len(self.stale) <= _MOST_NAMED else "A further note does not fit the map.", at)

    def floor_meant(self, name: str | None) -> str | None:
        """None if there is no such floor."""
        return self.section.home if name is None else self.building.floor_named(name)

    def missing_floor_words(self, name: str) -> str:
        """The end of a sentence about a floor that is not there."""
        guess = nearest(name, filter(None, self.building.floors))
        return f"the map has no floor '{name}'" + (f" (did you mean '{guess}'?)" if guess else "")

    def position(self, point: Sequence[float]) -> Point:
        """A point of the notes' grid, on the scene's."""
        return same_place((point[0], point[1]), self.counted_on, self.scene)

    def written(self, at: Point, on: Scene | None = None) -> list[float]:
        """A point of the scene, or of another with the same map, on the notes' grid."""
        return written_point(same_place(at, on or self.scene, self.counted_on))

    def without_the_map(self) -> Scene:
        """With only the tokens and their moves, so that it is quick to put on another grid."""
        return replace(self.scene, walls=(), light_walls=(), areas=(), lights=(), lighting=Lighting(), picture=None)

    def recount_tokens(self) -> Scene:
        """The tokens as they now stand, on the notes' grid."""
        return self.counting.on(self.without_the_map())

    def cell(self, written: Any, path: KeyPath) -> Cell:
        """'F7', '5,6' or [5, 6]."""
        cell = parse_cell(",".join(map(str, written)) if isinstance(written, list) else written)
        if cell is None and floor_and_place(written)[0] is not None:
            raise self.error(f"{shown(written)} is on another floor than the rest of its entry", path)
        if cell is None:
            raise self.error(f"{shown(written)} is not a cell; write it like F7 or [5, 6]", path)
        self.names_cells = True
        if not self.counted_on.grid.holds(cell):
            self.unmatched(f"The notes name the cell {cell_name(cell)}, which is off the map.")
        return cell

    def corners(self, written: Any, path: KeyPath) -> tuple[Cell, Cell]:
        """The first and last cells of 'A1:C3', or of one cell."""
        ends = RANGE_MARK.split(written, maxsplit=1) if isinstance(written, str) else [written]
        columns, rows = zip(*(self.cell(end, path) for end in ends), strict=True)
        return (min(columns), min(rows)), (max(columns), max(rows))

    def outline(self, written: Any, path: KeyPath) -> Ring:
        return tuple(map(self.position, self.counted_on.grid.outline_of_range(*self.corners(written, path))))

    def place(self, written: Any, path: KeyPath, form: int = 1) -> Point:
        """The middle of a footprint with this first cell or, given a fraction, that very point."""
        if is_a_point(written):
            return self.position(written)
        return self.position(self.counted_on.grid.centre(self.cell(written, path), form))

    def spot(self, written: Any, path: KeyPath) -> Spot:
        """A place at which to look for a wall."""
        at, grid = self.place(written, path), self.counted_on.grid
        outline = () if is_a_point(written) else grid.outline(same_place(at, self.scene, self.counted_on))
        return Spot(at, list(map(self.position, outline)), self.cell_width)

    def block_of(self, token: Token) -> int:
        """Its own form, in the notes' cells."""
        return token._replace(size=token.size / self.cell_width).form

    def form_of(self, token: Token) -> int:
        return form_of(self.counted_on.grid, same_place(token.at, self.scene, self.counted_on), self.block_of(token))

    def height(self, written: Any, path: KeyPath) -> float:
        """In the scene's cells, from a number in the map's own unit, or one with ft, m or squares after it."""
        try:
            size, unit = parse_quantity(str(written))
        except ValueError as problem:
            raise self.error(f"{shown(written)} {problem}", path) from None
        if unit.lower() in _CELL_WORDS:
            return size * self.cell_width
        if unit in ("", self.scene.cell.unit):
            return size / self.scene.cell.size
        if (feet := Length(size, unit).feet) is None:
            raise self.error(f"{shown(written)} has an unknown unit; use ft, m or squares", path)
        return feet / self.scene.cell_ft

    def heights(self, entry: Mapping[str, Any], path: KeyPath) -> TypedHeights:
        return TypedHeights(
            entry,
            self.scene.cell_ft,
            lambda key: stored_length(self.height(entry[key], (*path, key))),
            lambda cause, key: self.error(cause, (*path, key)),
        )


def is_a_point(place: Any) -> bool:
    """Two whole numbers name a cell."""
    return isinstance(place, list) and any(number != int(number) for number in place)


def written_point(at: Point) -> list[float]:
    """Without the noise that is left by moving it to another grid and back."""
    return [plain(value, 4 if abs(value - round(value, 4)) < 2 * _OFF_A_CORNER_CELLS else DIGITS) for value in at]


def written_place(at: Sequence[float], counted_on: Scene, block: int | None) -> str | list[float]:
    """A cell's name, where that is the very place of a token of this form."""
    (x, y), grid = written_point((at[0], at[1])), counted_on.grid
    if block and len(grid.forms(block)) == 1:
        cell, form = grid.nearest_footprint((x, y), block)
        if grid.holds(cell) and math.dist(grid.centre(cell, form), (x, y)) < 1e-6:
            return cell_name(cell)
    return [x, y] if is_a_point([x, y]) else [x + _OFF_A_CORNER_CELLS, y]


def usual_grid(scene: Scene, asked: GridChoice | None) -> GridChoice:
    """What notes that name no grid count on: the one asked for, or else squares, as their format's version 1 has it."""
    return asked or ("source" if scene.hexes and not scene.origin.square_extent else "square")
