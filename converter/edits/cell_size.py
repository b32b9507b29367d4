"""The shape and length of a cell: as the source has it, as a rule set needs it, or as the GM asks."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import truediv
from typing import Any, Literal

from converter.errors import InputError, UsageError
from converter.messages import flag, remedy
from converter.model.cells import Box
from converter.model.hex_grid import Hexes
from converter.model.notices import Notice
from converter.model.origin import PlainPicture
from converter.model.rules import RuleSet
from converter.model.scene import Scale, Scene, Token
from converter.model.transform import fitted_into, normalised, on_hexes, within_size_limit
from converter.model.units import SQUARE_FT, Length, is_about_a_square, parse_quantity
from converter.model.words import plain
from converter.options import GridChoice
from converter.readers.common import ENDLESS_SIGHT_FT

GridSource = Literal["notes", "cell", "as read", "lines"]  # as read is by --size or the picture's name

# Tables treat 1.5 m and 5 ft as one length, though they differ by 1.6%.
_SAME_LENGTH = 0.02
_SPLITS = (2, 3, 4)
_SAME_EDGE_CELLS = 0.01

GIVE_A_GRID = (
    remedy("cell", "; give a cell's size with --cell 140px")
    + remedy("size", ", or the cells across and down with --size 30x20")
    + remedy("vttgrid open", ", or line the grid up with `vttgrid open`")
)


def parse_length(text: str, option: str, units: tuple[str, ...]) -> Length:
    """A length from the command line."""
    examples = ", ".join({"ft": "5ft", "m": "1.5m", "yd": "2yd", "in": "1in", "px": "70px"}[unit] for unit in units)
    try:
        length = parse_quantity(text)
    except ValueError as problem:
        raise UsageError(flag(option) + f" '{text}' {problem}; write it like {examples}") from None
    if length.unit not in units or not 1e-3 <= length.size <= 1e6:
        raise UsageError(flag(option) + f" '{text}' needs a size above 0 and a unit; write it like {examples}")
    return length


def parse_cell_size(text: str) -> Length:
    return parse_length(text, "cell", ("ft", "m", "yd", "in", "px"))


def parse_scale(text: str) -> Length:
    return parse_length(text, "scale", ("ft", "m", "yd"))


def with_grid(scene: Scene, wanted: GridChoice | None) -> Scene:
    """Lay cells of another shape over the same map."""
    if wanted is None or wanted == "source":
        return scene
    hexes = None if wanted == "square" else Hexes.new(wanted)
    if hexes == scene.hexes:
        return scene
    if extent := scene.origin.square_extent:
        scene = fitted_into(replace(scene, hexes=None, origin=replace(scene.origin, square_extent=None)), extent)
    return on_hexes(scene, hexes)


def grid_source(picture: PlainPicture, noted: Mapping[str, Any] | None, cell: Length | None) -> GridSource:
    """The first that there is of: the notes, --size, a --cell in pixels, the picture's name, and its lines."""
    if noted:
        return "notes"
    if cell and cell.unit == "px" and picture.grid_from != "flag":
        return "cell"
    return "as read" if picture.grid_from else "lines"


def with_picture_grid(scene: Scene, noted: Mapping[str, Any] | None, cell: Length | None) -> Scene:
    if not (picture := scene.origin.plain_picture) or (source := grid_source(picture, noted, cell)) == "as read":
        return scene
    if noted and source == "notes":
        return _lined_up(scene, picture, noted)
    if cell and source == "cell":
        return _lined_up(scene, picture, {"cell_px": cell.size})
    if found := on_printed_grid(scene, picture):
        return found
    raise InputError("is a picture, which does not say where its grid is" + GIVE_A_GRID)


def on_printed_grid(scene: Scene, picture: PlainPicture) -> Scene | None:
    """None unless its lines are sure."""
    if not (entry := printed_entry(picture)):
        return None
    scene = replace(scene, origin=replace(scene.origin, plain_picture=picture._replace(grid_from="lines")))
    message = f"The grid was taken from the lines printed on the picture: {grid_words(entry)}"
    notice = Notice("grid-from-lines", message + remedy("cell", "; --cell gives another."), guess="grid")
    return _lined_up(scene, picture, entry).warned(notice)


def printed_entry(picture: PlainPicture) -> dict[str, Any] | None:
    """The notes' `picture` for its lines, if they are sure."""
    from converter.tracing import printed_grid

    grid = printed_grid(picture)
    return picture_entry(grid.cell_px, grid.corner_px, grid.shape) if grid and grid.sure else None


def picture_entry(cell_px: float, corner_px: Sequence[float], shape: str | None) -> dict[str, Any]:
    """A grid as the notes' `picture` has it. Squares have no `shape`."""
    cell_px = plain(cell_px, 4)
    entry = {"cell_px": cell_px, "corner_px": [plain(px if shape else px % cell_px, 2) for px in corner_px]}
    return entry | {"shape": shape} if shape else entry


def grid_words(entry: Mapping[str, Any]) -> str:
    return f"{'hexes' if 'shape' in entry else 'squares'} of {plain(entry['cell_px'], 2)} px"


def _lined_up(scene: Scene, picture: PlainPicture, entry: Mapping[str, Any]) -> Scene:
    cell_px = entry["cell_px"], entry.get("cell_height_px", entry["cell_px"])
    x, y = map(truediv, entry.get("corner_px", (0, 0)), cell_px)
    columns, rows = map(truediv, picture.size_px, cell_px)
    hexes = Hexes(entry["shape"], "odd", (x, y)).from_the_corner() if "shape" in entry else None
    left, top = (0, 0) if hexes else (-(x % 1), -(y % 1))
    extent = Box(left, top, left + columns, top + rows)
    if picture.grid_from == "flag" and math.dist(extent, scene.extent) > _SAME_EDGE_CELLS:
        scene = scene.warned(
            Notice("size-ignored", "The notes line up this picture's grid, so " + flag("size") + " was not used.")
        )
    return normalised(replace(scene.sure_of("grid"), extent=extent, hexes=hexes, pixels_per_cell=cell_px[0]))


def with_guess_replaced(scene: Scene, cell: Length | None) -> Scene:
    """Where the source has no grid, a --cell in pixels says what a cell is: it keeps its length, and so do lights."""
    if not (cell and cell.unit == "px" and scene.pixels_per_cell and (corner := scene.origin.guessed_grid_at)):
        return scene
    factor, about = scene.pixels_per_cell / cell.size, (scene.extent.left + corner[0], scene.extent.top + corner[1])
    lights = tuple(light._replace(bright=light.bright / factor, dim=light.dim / factor) for light in scene.lights)
    origin = replace(scene.origin, guessed_grid_at=None)
    return normalised(replace(scene.sure_of("grid"), lights=lights, origin=origin), factor, about)


def with_scale(scene: Scene, cell: Length) -> Scene:
    """What one of the source's own cells measures."""
    if scene.cell.feet is None and cell.feet:  # its ranges of sight were counted in cells, which they keep
        factor = cell.feet / scene.cell_ft
        scene = replace(scene, tokens=tuple(_with_darkvision_scaled(token, factor) for token in scene.tokens))
    return replace(scene.sure_of("scale"), cell=cell, scale="stated")


def _with_darkvision_scaled(token: Token, factor: float) -> Token:
    feet = token.stats.get("darkvision")
    if not isinstance(feet, int | float) or feet >= ENDLESS_SIGHT_FT:
        return token
    return token._replace(stats={**token.stats, "darkvision": plain(min(feet * factor, ENDLESS_SIGHT_FT), 3)})


def with_cell(scene: Scene, wanted: Length) -> Scene:
    """Lay a grid of another cell size over the same map."""
    if wanted.unit == "px":
        if not scene.pixels_per_cell:
            raise InputError("has no pixels to measure " + flag("cell") + " in; give it in ft, m or in")
        factor = scene.pixels_per_cell / wanted.size
        return _regridded(scene, factor, Length(plain(scene.cell.size / factor, 9), scene.cell.unit), "chosen")
    if wanted.unit == "in":
        wanted = Length(wanted.size * scene.feet_per_inch, "ft")
    if scene.cell.feet is None or wanted.feet is None:
        message = f"The map's unit has no known length, so each of its cells was taken to be {wanted}."
        return replace(scene, cell=wanted, scale="chosen").warned(_scale_guessed(message))
    factor = scene.cell.feet / wanted.feet
    if (wanted.unit == "m") != (scene.cell.unit == "m"):
        whole = round(factor) if factor >= 1 else 1 / round(1 / factor)
        factor = whole if abs(factor / whole - 1) < _SAME_LENGTH else factor
    return _regridded(scene, factor, wanted, "chosen")


def fitted_to_squares(scene: Scene, square_ft: float | None) -> Scene:
    """Split cells that are two to four squares long, for a rule set that fixes its square."""
    if square_ft and scene.cell.feet and scene.scale != "chosen":
        for split in _SPLITS:
            if abs(scene.cell.feet / square_ft / split - 1) < _SAME_LENGTH:
                cell = Length(plain(scene.cell.size / split, 9), scene.cell.unit)
                message = f"Each {scene.cell} cell was split into {split * split} of {cell}."
                notice = Notice("cells-split", f"The hexes are {cell}, not {scene.cell}." if scene.hexes else message)
                guess = [_no_scale(scene)] if scene.scale == "assumed" else []  # said now, while it is the source's
                return _regridded(_without_oversized(scene, split).warned(*guess, notice), split, cell, scene.scale)
    return scene


def _without_oversized(scene: Scene, factor: float) -> Scene:
    warnings: list[Notice] = []
    kept = {token.id: token for token in within_size_limit(scene.tokens, warnings, factor)}
    moves = tuple(move for move in scene.moves if move.figure in kept)
    return replace(scene, tokens=tuple(kept.values()), moves=moves).warned(*warnings)


def _regridded(scene: Scene, factor: float, cell: Length, scale: Scale) -> Scene:
    # A token that fills one long cell is still a person, no wider than a square.
    person = min(SQUARE_FT / scene.cell_ft, 1)
    tokens = tuple(
        token._replace(size=min(token.size, max(person, 1 / factor))) if token.size <= 1 else token
        for token in scene.tokens
    )
    if abs(factor - 1) > 1e-9:  # hexes of another size are new ones
        hexes = scene.hexes and Hexes.new(scene.hexes.shape)
        scene = replace(scene, hexes=hexes, origin=replace(scene.origin, square_extent=None))
    return normalised(replace(scene, tokens=tokens, cell=cell, scale=scale), factor)


def _scale_guessed(message: str) -> Notice:
    return Notice("scale-guessed", message, guess="scale")


def _no_scale(scene: Scene) -> Notice:
    return _scale_guessed(
        f"The map has no scale, so a cell is {scene.cell}" + remedy("scale", "; --scale changes that.")
    )


def scale_warnings(scene: Scene, rules: RuleSet) -> list[Notice]:
    """What the rule set has to guess about the length of a cell."""
    square_ft, cell = rules.settings.square_ft, scene.cell
    if cell.feet is None:
        cause = f"The map's unit, '{cell.unit}', is no length for a fight" if cell.unit else "The map has no unit"
        counted = "hexes are counted" if scene.hexes else "cells are counted as squares"
        return [_scale_guessed(f"{cause}, so {counted}" + remedy("scale", "; --scale gives their length."))]
    if scene.scale == "assumed" and rules.settings.unit_ft:
        return [] if any(notice.guess == "scale" for notice in scene.warnings) else [_no_scale(scene)]
    if square_ft and not is_about_a_square(cell) and scene.scale != "chosen":
        cells = "such hexes" if scene.hexes else "its squares"
        hint = remedy("cell", f"; --cell {square_ft}ft lays {cells} on the map.")
        message = f"A step is {cell}, not the game's {square_ft} ft" + hint
        return [Notice("cell-not-a-square", message)]
    return []
