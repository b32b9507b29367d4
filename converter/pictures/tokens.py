"""Tokens: a shape and a colour for each side, a pointer for facing, and names."""

import re
from collections import Counter
from collections.abc import Sequence

from shapely.affinity import translate

from converter.model.board import BoardToken
from converter.model.building import floor_and_place
from converter.model.cell_names import cell_name, parse_cell
from converter.model.cells import Box, Point
from converter.model.grid import Grid
from converter.model.scene import Scene, Side, Token
from converter.pictures import palette
from converter.pictures.layers import SWATCH_MIDDLE, Key, Layer
from converter.pictures.lettering import Lettering, height_words, one_line
from converter.pictures.marks import Fill, Labels, Line, Mark, Stroke
from converter.pictures.shapes import around, closed, outlines, polygons_of, regular, toward

NAME_LETTERS = 22
_HEADROOM_CELLS = 0.2


def display_names(tokens: Sequence[BoardToken]) -> list[str]:
    """Each token's name, with its cell where several share one."""
    names = [one_line(placed.token.name, NAME_LETTERS) for placed in tokens]
    counts = Counter(names)
    return [
        name if name and counts[name] == 1 else f"{name} ({cell_name(placed.cell)})".strip()
        for name, placed in zip(names, tokens, strict=True)
    ]


def names_of(some: Sequence[BoardToken], tokens: Sequence[BoardToken]) -> list[str]:
    """The display names that some of the tokens have among them all."""
    ids = {placed.token.id for placed in some}
    return [name for name, placed in zip(display_names(tokens), tokens, strict=True) if placed.token.id in ids]


def without_floor(name: str) -> str:
    """'F7' for 'Cellar/F7'. A question about a cell gets a stand-in token, which is named after that cell."""
    _, place = floor_and_place(name)
    return place if parse_cell(place) else name


def initials(name: str) -> str:
    """'As' for Ash, 'G2' for Goblin 2, 'OK' for Orc king."""
    words: list[str] = re.findall(r"\d+|[^\W\d_]+", without_floor(name))
    if len(words) > 1:
        return words[0][0].upper() + words[-1][: 2 if words[-1].isdecimal() else 1].upper()
    return words[0][: 2 if words[0].isascii() else 1].capitalize() if words else ""


def body(side: Side, at: Point, size: float) -> Line:
    """A circle for a friend, a diamond for an enemy and a square for anyone else."""
    if side == "friendly":
        return regular(at, size * 0.44)
    return regular(at, size * 0.55, 4) if side == "hostile" else regular(at, size * 0.53, 4, 45)


def _pointer(outline: Line, at: Point, facing: float, size: float) -> Line:
    """An arrowhead that stands out from the body by the same amount whichever way it faces."""
    dx, dy = toward((0, 0), facing, 1)
    rim = toward(at, facing, max((x - at[0]) * dx + (y - at[1]) * dy for x, y in outline) - 0.08)
    half_width = 0.12 * (size + 1)
    return [at, *(toward(rim, facing + turn, half_width * reach) for turn, reach in ((-90, 1), (0, 1.5), (90, 1)))]


def _figure(token: Token, at: Point, size: float) -> list[Mark]:
    outline = body(token.side, at, size)
    colour, is_hollow = palette.STONE if token.dead else palette.SIDES[token.side], token.is_kept_from_players
    marks: list[Mark] = []
    if token.facing is not None:
        pointer = _pointer(outline, at, token.facing, size)
        marks += [Stroke([closed(pointer)], palette.WHITE, 0.07), Fill([[pointer]], palette.INK)]
    marks += [
        Stroke([closed(outline)], palette.WHITE, 0.1),
        Fill([[outline]], palette.WHITE if is_hollow else colour),
    ]
    if is_hollow:
        marks.append(Stroke([closed(outline)], colour, 0.07, dash=(0.1, 0.14)))
    if token.dead:
        ends = regular(at, size * 0.45, 4, 45)
        return [*marks, Stroke([ends[::2], ends[1::2]], palette.INK, 0.09)]
    letters = initials(one_line(token.name))
    text_size = size * (0.36 if len(letters) < 3 else 0.27)
    return [*marks, Labels([(at, letters)], colour if is_hollow else palette.WHITE, text_size, bold=True)]


def box_of(placed: BoardToken) -> Box:
    (x, y), (width, height) = placed.centre, placed.sides
    return Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def width_of(placed: BoardToken, scene: Scene) -> float:
    """The width of its body. A large token on hexes is drawn smaller, to leave them in view."""
    width = min(placed.sides)
    return width * (0.7 if scene.hexes and width > 1 else 1)


def _cells(placed: BoardToken, centre: Point, grid: Grid) -> list[Mark]:
    shape = translate(grid.shape_of(placed.cells), centre[0] - placed.centre[0], centre[1] - placed.centre[1])
    covered, colour = polygons_of(shape), palette.SIDES[placed.token.side]
    return [Fill(covered, colour, 0.2), Stroke(outlines(covered), colour, 0.05)]


def token_marks(placed: BoardToken, centre: Point, scene: Scene) -> list[Mark]:
    """One token without its name. Its cells are tinted where its body alone would not show them."""
    cells = _cells(placed, centre, scene.grid) if placed.is_long or (scene.hexes and placed.size > 1) else []
    return [*cells, *_figure(placed.token, centre, width_of(placed, scene))]


def _keys(tokens: Sequence[Token]) -> list[Key]:
    blank = Token("", "", SWATCH_MIDDLE)
    samples = [
        (side.capitalize(), blank._replace(side=side), any(token.side == side for token in tokens))
        for side in palette.SIDES
    ]
    samples += [
        ("Facing", blank._replace(facing=90), any(token.facing is not None for token in tokens)),
        ("Hidden", blank._replace(hidden=True), any(token.is_kept_from_players for token in tokens)),
        ("Dead", blank._replace(dead=True), any(token.dead for token in tokens)),
    ]
    return [Key(meaning, _figure(sample, SWATCH_MIDDLE, 1)) for meaning, sample, is_used in samples if is_used]


def token_layer(tokens: Sequence[BoardToken], lettering: Lettering, scene: Scene, *, has_signs: bool) -> Layer:
    """Each token with its name and any elevation. Where those have no room, it has only its initials.

    On a map that `has_signs` of light, names leave room for those at each token's top corners.
    """
    headroom = _HEADROOM_CELLS if has_signs else 0
    largest_first = sorted(tokens, key=lambda placed: -placed.size)
    marks = [mark for placed in largest_first for mark in token_marks(placed, placed.centre, scene)]
    for placed in tokens:
        box = box_of(placed)
        lettering.taken.append(box._replace(top=box.top - headroom))
        if placed.token.facing is not None:
            tip = toward(placed.centre, placed.token.facing, min(placed.sides) / 2 + 0.2)
            lettering.taken.append(around(tip, 0.1))
    names = []
    for placed in tokens:
        name, elevation = one_line(placed.token.name, NAME_LETTERS), placed.token.elevation
        name += f" {height_words(elevation, scene.cell)}" if elevation else ""
        middle = toward(placed.centre, 0, headroom / 2)
        names += lettering.beside([name], [middle], (min(placed.sides) + headroom) / 2 + 0.1)
    marks.append(Labels(names, palette.INK, lettering.size, bold=True, halo=palette.WHITE))
    return Layer("tokens", marks, _keys([placed.token for placed in tokens]))


def chosen_layer(tokens: Sequence[BoardToken], scene: Scene) -> Layer:
    """A bright rim under each token whose view is drawn."""
    rims = [closed(body(placed.token.side, placed.centre, width_of(placed, scene))) for placed in tokens]
    return Layer("tokens", [Stroke(rims, palette.INK, 0.36), Stroke(rims, palette.YELLOW, 0.28)])
