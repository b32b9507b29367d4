"""The GM's notes file, read as edits: what a scene export does not carry, kept beside it to outlive a new export."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from converter.edits import (
    NEAR_A_WALL_CELLS,
    ChangeWall,
    Draw,
    Edit,
    NoWallError,
    PutToken,
    RemoveMoves,
    RemoveToken,
    SetDoor,
    form_of,
    new_token,
    tokens_named,
    with_stats,
)
from converter.edits.cell_size import parse_cell_size, parse_scale, with_cell, with_grid
from converter.errors import InputError, UsageError, blame, nearest, shown
from converter.files.document import Document
from converter.files.schema import read_typed
from converter.files.syntax import KeyPath, place_in
from converter.games import rules_beside
from converter.games.stats import check_equipment, checked_stats
from converter.model.cells import Box, Cell, Point, Ring
from converter.model.grid import cell_name, parse_cell
from converter.model.heights import TypedHeights
from converter.model.notices import Notice
from converter.model.rules import RuleSet
from converter.model.scene import Area, Move, Scene, Token, Wall, typed_move
from converter.model.transform import normalised, same_place, stored_length
from converter.model.units import SQUARE_FT, Length, parse_quantity, round_half_up
from converter.model.words import encodable, folded, same_word
from converter.options import DEFAULT_RULES, GridChoice

_HEIGHTS = ("elevation", "height")
_CELL_WORDS = ("cell", "cells", "square", "squares", "hex", "hexes", "space", "spaces")


_RANGE_MARK = re.compile(r"\s*(?::|\.\.|(?<=\d)\s*[-\u2013]|\sto\s)\s*")
_LIST_MARK = re.compile(r"(?<=\d)[\s,;]+(?=[A-Za-z]{1,4}\d)")


class NotesPart:
    """Reads the places and heights in one part of a notes file, and applies its edits to `scene`."""

    def __init__(self, scene: Scene, counted_on: Scene, rules: RuleSet, text: str, path: KeyPath) -> None:
        """`counted_on` is the same map with the cells that the notes count in."""
        self.scene, self.counted_on, self.rules, self.text, self.path = scene, counted_on, rules, text, path
        self.cell_width = scene.extent.width / counted_on.extent.width  # in the scene's cells
        self.warnings: list[Notice] = []
        self.names_cells = False
        # What its entries came to, for a program that changes them.
        self.tokens_reached: dict[str, list[str]] = {}  # the ids, by entry
        self.tokens_added: set[str] = set()
        self.walls_before_doors = scene.walls

    def apply(self, edit: Edit) -> None:
        self.scene = edit.apply(self.scene)

    def error(self, cause: str, path: KeyPath) -> InputError:
        return InputError(cause, place_in(self.text, (*self.path, *path)))

    def unmatched(self, message: str, at: Point | None = None) -> None:
        self.warnings.append(Notice("notes-unmatched", message, (at,) if at else ()))

    def position(self, point: Sequence[float]) -> Point:
        """A point of the notes' grid, on the scene's."""
        return same_place((point[0], point[1]), self.counted_on, self.scene)

    def cell(self, written: Any, path: KeyPath) -> Cell:
        """'F7', '5,6' or [5, 6]."""
        cell = parse_cell(",".join(map(str, written)) if isinstance(written, list) else written)
        if cell is None:
            raise self.error(f"{shown(written)} is not a cell; write it like F7 or [5, 6]", path)
        self.names_cells = True
        if not self.counted_on.grid.holds(cell):
            self.unmatched(f"The notes name the cell {cell_name(cell)}, which is off the map.")
        return cell

    def place(self, written: Any, path: KeyPath, form: int = 1) -> Point:
        """The middle of a footprint with this first cell or, given a fraction, that very point."""
        if isinstance(written, list) and any(number != int(number) for number in written):
            return self.position(written)
        return self.position(self.counted_on.grid.centre(self.cell(written, path), form))

    def cells_across(self, token: Token) -> int:
        """In the notes' cells."""
        return max(1, round_half_up(token.size / self.cell_width))

    def form_of(self, token: Token) -> int:
        return form_of(
            self.counted_on.grid, same_place(token.at, self.scene, self.counted_on), self.cells_across(token)
        )

    def stats(self, written: Mapping[str, Any], path: KeyPath) -> dict[str, Any]:
        """Stats in their exact form."""
        try:
            stats = checked_stats(Token("", "", (0, 0), stats=written), self.rules)
            check_equipment(stats, self.rules)
            return stats
        except InputError as error:
            raise self.error(error.cause, path) from None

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


class Notes(NamedTuple):
    """A notes file that has passed its schema."""

    document: Document
    data: dict[str, Any]

    @classmethod
    def in_document(cls, document: Document) -> "Notes":
        with blame(document.label):
            return cls(document, read_typed(document, "notes", "notes file") if document.text.strip() else {})

    def sections(self, scene: Scene | None) -> Iterator[tuple[KeyPath, dict[str, Any]]]:
        """What holds for every scene, then for this one, each followed by its floor's. With no scene, all of them."""

        def inner(section: Mapping[str, Any], key: str, *names: str) -> list[tuple[KeyPath, dict[str, Any]]]:
            parts, wanted = section.get(key, {}).items(), set(map(folded, filter(None, names)))
            return [((key, name), part) for name, part in parts if scene is None or folded(name) in wanted]

        names, level = ((scene.name, scene.origin.id), scene.source.get("level", "")) if scene else ((), "")
        for path, section in (((), self.data), *inner(self.data, "scenes", *names)):
            yield path, section
            yield from (((*path, *steps), floor) for steps, floor in inner(section, "levels", level))

    def stated(self, key: str, scene: Scene) -> dict[str, Any]:
        """A group of settings, where a later section's win."""
        return {name: value for _, section in self.sections(scene) for name, value in section.get(key, {}).items()}

    def parts(self, scene: Scene, rules: RuleSet, grid: GridChoice | None, every: bool = False) -> Iterator[NotesPart]:
        """Each section applied in turn. Its cells have the map's own size and the board's `grid`, unless it says."""
        frames: dict[KeyPath, tuple[Length | None, GridChoice | None]] = {}
        with blame(self.document.label):
            for path, section in self.sections(None if every else scene):
                outer_cell, outer_grid = frames.get(path[:-2], (None, None))
                cell, stated = frames[path] = _cell_size(section, path) or outer_cell, section.get("grid", outer_grid)
                shaped = with_grid(replace(scene, walls=(), lights=()), stated or grid)
                part = NotesPart(scene, with_cell(shaped, cell) if cell else shaped, rules, self.document.text, path)
                _note_section(part, section)
                if part.names_cells and not stated and shaped.hexes not in (None, scene.hexes, scene.origin.hexes):
                    advice = f"a line `grid: {grid}` or `grid: square` in them settles it"
                    part.warnings.append(
                        Notice("notes-grid-guessed", f"The notes' cells were read as hexes; {advice}.")
                    )
                # Walls and ground are exact as they are drawn, and there may be thousands.
                exact = normalised(replace(part.scene, walls=(), lights=(), areas=()).warned(*part.warnings))
                scene = part.scene = replace(part.scene, tokens=exact.tokens, warnings=exact.warnings)
                yield part

    def apply(self, scene: Scene, rules: RuleSet, grid: GridChoice | None) -> Scene:
        *_, last = self.parts(scene, rules, grid)
        scene, names = last.scene, list(self.data.get("scenes", ()))
        if not same_word(scene.name, names) and (slip := nearest(scene.name, names, likeness=0.9)):
            message = f"The notes have a part for '{slip}', which is not quite this scene's name, so it was not used."
            scene = scene.warned(Notice("notes-unmatched", message))
        file = self.document.file or Path()
        origin = replace(scene.origin, also_read=(*scene.origin.also_read, file))
        return replace(scene, source={**scene.source, "notes": encodable(file.name)}, origin=origin)

    def rules_named(self, defaults: Mapping[str, Any], options: Mapping[str, Any]) -> RuleSet:
        """The game that some `defaults` name, with their options and then these."""
        with blame(self.document.label):
            rules = rules_beside(defaults.get("rules", DEFAULT_RULES), self.document, "defaults.rules")
            try:
                rules = rules.with_options(defaults.get("options", {}))
            except UsageError as error:
                raise InputError(str(error), "defaults.options") from None
        return rules.with_options(options)

    def scale_named(self, defaults: Mapping[str, Any]) -> Length | None:
        try:
            return parse_scale(defaults["scale"]) if "scale" in defaults else None
        except UsageError as error:
            raise InputError(str(error).removeprefix("--scale "), "defaults.scale", self.document.label) from None


def check_notes(document: Document, rules: RuleSet) -> None:
    """Raise whatever is wrong with a notes file on any map."""
    notes = Notes.in_document(document)
    for _, section in notes.sections(None):
        notes.scale_named(defaults := notes.data.get("defaults", {}) | section.get("defaults", {}))
        own = notes.rules_named(defaults, {})
        rules = own if own.files else rules
    list(notes.parts(Scene("", Box(0, 0, 100, 100), {}, pixels_per_cell=100), rules, None, every=True))


def _note_section(part: NotesPart, section: Mapping[str, Any]) -> None:
    for name, entry in section.get("tokens", {}).items():
        _note_token(part, name, entry)
    part.apply(Draw(areas=tuple(_areas(part, section.get("terrain", ())))))
    _note_walls(part, section.get("walls", ()))
    part.walls_before_doors = part.scene.walls
    for index, entry in enumerate(section.get("doors", ())):
        _note_door(part, entry, ("doors", index))
    _note_moves(part, section.get("moves", ()))


def _cell_size(section: Mapping[str, Any], path: KeyPath) -> Length | None:
    try:
        return parse_cell_size(section["cell"]) if "cell" in section else None
    except UsageError as error:
        raise InputError(str(error).removeprefix("--cell "), ".".join(map(str, (*path, "cell")))) from None


def _note_token(part: NotesPart, name: str, entry: Mapping[str, Any]) -> None:
    """A name reaches every token that has it. One that matches none adds a token, if it says where."""
    scene, path = part.scene, ("tokens", name)
    weapons = {"weapons": entry["weapons"]} if "weapons" in entry else {}
    stats = part.stats(entry.get("stats", {}) | weapons, (*path, "stats"))
    matches = tokens_named(scene, name) or _tokens_like(scene, name)
    if "at" in entry and len(matches) > 1:
        ids = ", ".join(token.id for token in matches[:8])
        raise part.error(f"{len(matches)} tokens are named '{name}'; to move one, use its id ({ids})", path)
    if "at" in entry and not matches:
        matches = [new_token(scene, name)._replace(size=max(min(SQUARE_FT / scene.cell_ft, 1), part.cell_width))]
        part.tokens_added.add(matches[0].id)
    part.tokens_reached[name] = [token.id for token in matches]
    if not matches:
        guess = nearest(name, (token.name for token in scene.tokens))
        advice = f"did you mean '{guess}'?" if guess else "give it an `at` cell to add it."
        part.unmatched(f"The notes name '{name}', but no token does; {advice}")
    for token in matches:
        if entry.get("remove"):
            part.apply(RemoveToken(token.id))
        else:
            part.apply(PutToken(with_stats(_changed(token, entry, part, path), stats)))


def _tokens_like(scene: Scene, pattern: str) -> list[Token]:
    """`Goblin*` reaches every name that starts so."""
    if "*" not in pattern:
        return []
    # Atomic groups keep a pattern of many stars from taking for ever.
    first, *middle, last = map(re.escape, pattern.casefold().split("*"))
    like = re.compile(first + "".join(f"(?>.*?{part})" for part in middle) + f".*{last}")
    return [token for token in scene.tokens if like.fullmatch(token.name.casefold())]


def _changed(token: Token, entry: Mapping[str, Any], part: NotesPart, path: KeyPath) -> Token:
    changes = {key: entry[key] for key in ("side", "facing", "hidden", "dead") if key in entry}
    changes |= {key: part.height(entry[key], (*path, key)) for key in _HEIGHTS if key in entry}
    if changes.get("height", 1) <= 0:
        raise part.error("a token's height must be above 0", (*path, "height"))
    token = token._replace(**changes)
    cells_before, form_before = part.cells_across(token), part.form_of(token)
    if "size" in entry:
        token = token._replace(size=entry["size"] * part.cell_width)
    form = form_before if part.cells_across(token) == cells_before else part.cells_across(token)
    if "at" in entry:
        token = token._replace(at=part.place(entry["at"], (*path, "at"), form))
    else:  # it grows from its first cell
        (x, y), (new_x, new_y) = (part.counted_on.grid.centre((0, 0), one) for one in (form_before, form))
        growth = (new_x - x) * part.cell_width, (new_y - y) * part.cell_width
        token = token._replace(at=(token.at[0] + growth[0], token.at[1] + growth[1]))
    return token


def _note_walls(part: NotesPart, entries: Sequence[Mapping[str, Any]]) -> None:
    """Those with `at` change the source's walls, never the ones that the notes draw."""
    drawn: list[Wall] = []
    for index, entry in enumerate(entries):
        path = ("walls", index)
        heights = part.heights(entry, path)
        if "points" in entry:
            wall = Wall((0, 0), (0, 0), entry.get("kind", "wall"), entry.get("open", False), entry.get("locked", False))
            if (wall.open or wall.locked) and not wall.is_door:
                raise part.error("only a door can be open or locked; add `kind: door`", path)
            wall = heights.on_wall(wall)
            drawn += (wall._replace(a=a, b=b) for a, b in pairwise(map(part.position, entry["points"])))
            continue
        at, ends = part.place(entry["at"], (*path, "at")), tuple(map(part.position, entry.get("move_to", ())))
        change = None if entry.get("remove") else partial(_changed_wall, heights, ends)
        heights.on_wall(Wall(at, at))  # a bad height is an error even where no wall is found
        try:
            part.apply(ChangeWall(at, change, NEAR_A_WALL_CELLS * part.cell_width, entry.get("only")))
        except NoWallError:
            part.unmatched("The notes name a wall where there is none.", at)
        except InputError as error:
            raise error if error.place else part.error(error.cause, path) from None
    part.apply(Draw(walls=tuple(drawn)))


def _changed_wall(heights: TypedHeights, ends: Sequence[Point], wall: Wall) -> Wall:
    a, b = [(stored_length(x), stored_length(y)) for x, y in ends] or wall[:2]
    return heights.on_wall(wall._replace(a=a, b=b))


def _note_door(part: NotesPart, entry: Mapping[str, Any], path: KeyPath) -> None:
    at = part.place(entry["at"], (*path, "at"))
    try:
        part.apply(SetDoor(at, entry.get("state"), entry.get("kind"), NEAR_A_WALL_CELLS * part.cell_width))
    except NoWallError:
        part.unmatched("The notes name a door where there is no door or window.", at)
    except InputError as error:
        raise part.error(error.cause, path) from None


def _areas(part: NotesPart, entries: Sequence[Mapping[str, Any]]) -> Iterator[Area]:
    for index, entry in enumerate(entries):
        path = ("terrain", index)
        kind = entry.get("kind", "obstacle" if entry.get("cover") else "ground")
        area = part.heights(entry, path).on_area(Area(kind, name=entry.get("name")))
        outlines = [tuple(map(part.position, entry["points"]))] if "points" in entry else []
        for outline in (*outlines, *_cell_boxes(entry.get("cells", ()), part, (*path, "cells"))):
            yield area._replace(points=outline)


def _cell_boxes(written: Any, part: NotesPart, path: KeyPath) -> Iterator[Ring]:
    """An outline for each of `F7`, `[5, 6]` and `A1:C3`, alone or in a list."""
    if isinstance(written, list) and written and all(str(entry).isdecimal() for entry in written):
        if len(written) != 2:
            raise part.error("write each cell in its own brackets, like [[5, 6], [5, 7]]", path)
        written = [written]
    for entry in _LIST_MARK.split(written) if isinstance(written, str) else written:
        ends = _RANGE_MARK.split(entry, maxsplit=1) if isinstance(entry, str) else [entry]
        columns, rows = zip(*(part.cell(end, path) for end in ends), strict=True)
        outline = part.counted_on.grid.outline_of_range((min(columns), min(rows)), (max(columns), max(rows)))
        yield tuple(map(part.position, outline))


def _note_moves(part: NotesPart, entries: Sequence[Mapping[str, Any]]) -> None:
    """Those with `remove` take away the source's moves, never the ones that the notes draw."""
    drawn: list[Move] = []
    for index, entry in enumerate(entries):
        name, matches = entry["figure"], tokens_named(part.scene, entry["figure"])
        if len(matches) > 1:
            cause = f"{len(matches)} tokens are named '{name}'; use the id of one, such as {matches[0].id}"
            raise part.error(cause, ("moves", index, "figure"))
        if not matches:
            part.unmatched(f"The notes give a move to '{name}', but no token has that name.")
            continue
        if entry.get("remove"):
            part.apply(RemoveMoves(matches[0].id))
        if "path" in entry:
            locate = partial(part.place, path=("moves", index, "path"), form=part.form_of(matches[0]))
            drawn.append(typed_move(matches[0].id, entry, locate))
    part.apply(Draw(moves=tuple(drawn)))
