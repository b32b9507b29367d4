"""Light: the dim and dark cells, where the lights stand, and what chosen tokens make out by them.

A plain shadow already means out of sight, so dim light also has fine dots, and darkness upright lines.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from converter.model.board import (
    BRIGHT,
    DARK,
    DIM,
    PERCEIVED_NAMES,
    PLAINLY,
    UNSEEN,
    Board,
    BoardToken,
    Perceived,
    Target,
)
from converter.model.cells import Point
from converter.model.lighting import Light
from converter.model.scene import Scene
from converter.model.words import listed
from converter.pictures import palette
from converter.pictures.layers import SWATCH_MIDDLE, WHOLE_SWATCH, Key, Layer, joined, symbol
from converter.pictures.marks import Discs, Fill, Hatch, Line, Mark, Polygon, Stroke
from converter.pictures.shapes import borders, cell_polygons, closed, regular, toward
from converter.pictures.tokens import names_of

ILL_SEEN_WORDS: dict[Perceived, str] = {"unseen": "too dark to see", "dimly": "seen dimly"}

_SAMPLE_LINE: Line = [(0.2, 0.5), (1.4, 0.5)]
_SHADES = (  # the cells' value, their meaning, the opacity of the wash, and the lines
    (DIM, "Dim light", 0.13, Hatch((90,), 1 / 3, 0.055, dash=0.04)),
    (DARK, "Darkness", 0.27, Hatch((90,), 1 / 3, 0.03)),
)
SIGN_CELLS = 0.26  # the radius of a light's sign or a token's tag
_SAMPLE_CELLS = 0.45  # and of one in the legend

_Sign = Callable[[Sequence[Point], float], list[Mark]]


def shade_layer(board: Board, over_art: bool) -> Layer:
    """The dim and dark cells, with a line wherever the light changes. It lies on the floor, under a token's view."""

    def shaded(polygons: Sequence[Polygon], opacity: float, lines: Hatch) -> list[Mark]:
        wash = Fill(polygons, palette.NIGHT, opacity)
        if not over_art:
            return [wash, Fill(polygons, palette.NIGHT, 0.5, lines)]
        # Pale marks show on art that is painted black. The dots have a faint wash, so need dark rims for pale art.
        if lines.dash is None:
            return [wash, Fill(polygons, palette.MOONLIGHT, 0.34, lines)]
        rims = Fill(polygons, palette.NIGHT, 0.25, lines._replace(width=lines.width * 2))
        return [wash, rims, Fill(polygons, palette.MOONLIGHT, 0.6, lines)]

    if board.light is None:
        return Layer("light")
    marks: list[Mark] = []
    keys = []
    if over_art and board.scene.lighting.ambient != "bright":  # or a lit room that is painted dark would look unlit
        marks.append(Fill(cell_polygons(board.grid, (board.light == BRIGHT) & board.shown), palette.GLOW, 0.17))
    for value, meaning, opacity, lines in _SHADES:
        if polygons := cell_polygons(board.grid, (board.light == value) & board.shown):
            ground = [Fill([WHOLE_SWATCH], palette.FAINT_INK)] if over_art else []
            marks += shaded(polygons, opacity, lines)
            keys.append(Key(meaning, [*ground, *shaded([WHOLE_SWATCH], opacity, lines)]))
    edges = symbol("Edge of the light", _edge, borders(board.grid, board.light, board.shown), _SAMPLE_LINE)
    return joined("light", Layer("", marks, keys), edges)


def _edge(lines: Sequence[Line]) -> list[Mark]:
    return [Stroke(lines, palette.NIGHT, 0.1, 0.3), Stroke(lines, palette.FLAME, 0.06)]


def _signs(name: str, kinds: Iterable[tuple[str, _Sign, Sequence[Point]]]) -> Layer:
    used = [(meaning, sign, spots) for meaning, sign, spots in kinds if spots]
    marks = [mark for _, sign, spots in used for mark in sign(spots, SIGN_CELLS)]
    return Layer(name, marks, [Key(meaning, sign([SWATCH_MIDDLE], _SAMPLE_CELLS)) for meaning, sign, _ in used])


def _suns(spots: Sequence[Point], radius: float, colour: str = palette.FLAME, rim: str = palette.INK) -> list[Mark]:
    """They are strokes, since filled shapes would leave holes where lights overlap."""
    rays = [[toward(at, 22.5 * point, radius * (0.5 if point % 2 else 0.9)) for point in range(17)] for at in spots]
    return [Stroke(rays, rim, radius * 0.52), Stroke(rays, colour, radius * 0.24), Discs(spots, colour, radius * 0.62)]


def _put_out(spots: Sequence[Point], radius: float) -> list[Mark]:
    return [*_suns(spots, radius, palette.WHITE, palette.FAINT_INK), _slashes(spots, radius, palette.INK)]


def _darkness(spots: Sequence[Point], radius: float) -> list[Mark]:
    return _suns(spots, radius, palette.INK, palette.WHITE)


def _slashes(spots: Sequence[Point], radius: float, colour: str) -> Mark:
    return Stroke([[toward(at, 45, radius), toward(at, 225, radius)] for at in spots], colour, radius * 0.22)


def _beside(placed: BoardToken, facing: float) -> Point:
    """Where a sign goes: on the rim of a token's body, in this direction."""
    return toward(placed.centre, facing, min(placed.sides) * 0.4 + 0.17)


def carried_lights(figures: Sequence[BoardToken]) -> list[Light]:
    """Each moved to where its sign goes, at the top left of its bearer."""
    return [light._replace(at=_beside(one, 315)) for one in figures if (light := one.token.carried_light)]


def source_layer(scene: Scene, lights: Sequence[Light]) -> Layer:
    """For the GM alone, a sign for each of these lights."""
    if scene.origin.for_players:
        return Layer("light")
    shining = list(filter(scene.lighting.turns_on, lights))
    kinds = (
        ("Light that is out", _put_out, [one.at for one in lights if not scene.lighting.turns_on(one)]),
        ("Light", _suns, [one.at for one in shining if not one.darkens]),
        ("Source of darkness", _darkness, [one.at for one in shining if one.darkens]),
    )
    return _signs("light", kinds)


def best_perceived(board: Board, viewers: Sequence[BoardToken]) -> NDArray[np.uint8]:
    """For each cell, the best that any of the tokens makes it out. On a bright board, that is plainly."""
    maps = [one.perceives for one in viewers if one.perceives is not None]
    return np.minimum.reduce(maps) if maps else np.full(board.grid.shape, PLAINLY, dtype=np.uint8)


def darkvision_layer(board: Board, viewers: Sequence[BoardToken], sight: NDArray[np.uint8]) -> Layer:
    """Where the viewers have a line of sight and see nothing, and how far their darkvision helps them."""

    def too_dark(polygons: Sequence[Polygon]) -> list[Mark]:
        return [Fill(polygons, palette.NIGHT, 0.08), Fill(polygons, palette.NIGHT, 0.26, Hatch((90,), 1 / 3, 0.14))]

    def limit(lines: Sequence[Line]) -> list[Mark]:
        # Wider than the outline of a turn's reach, which often lies on it.
        return [Stroke(lines, palette.WHITE, 0.33, dash=(0, 0.5)), Stroke(lines, palette.VIOLET, 0.27, dash=(0, 0.5))]

    if board.light is None:
        return Layer("cover")
    perceives, in_line = best_perceived(board, viewers), (sight != UNSEEN) & board.shown
    unseen = cell_polygons(board.grid, in_line & (perceives == UNSEEN))
    needs_help = in_line & (board.light != BRIGHT)
    for column, row in (cell for viewer in viewers for cell in viewer.cells):
        needs_help[row, column] = False  # it knows its own place without darkvision
    ends = borders(board.grid, (perceives < board.light).astype(np.uint8), needs_help)
    return joined(
        "cover",
        symbol("Too dark to see", too_dark, unseen, WHOLE_SWATCH),
        symbol("Darkvision ends", limit, ends, _SAMPLE_LINE),
    )


def _struck_eyes(spots: Sequence[Point], radius: float) -> list[Mark]:
    ovals = [[(x + across, y + down * 0.55) for across, down in regular((0, 0), radius * 0.72, 12)] for x, y in spots]
    return [
        Discs(spots, palette.WHITE, radius * 1.14),
        Discs(spots, palette.INK, radius),
        Stroke(list(map(closed, ovals)), palette.WHITE, radius * 0.16),
        Discs(spots, palette.WHITE, radius * 0.24),
        _slashes(spots, radius, palette.WHITE),
    ]


def _half_moons(spots: Sequence[Point], radius: float) -> list[Mark]:
    halves = [[[toward(at, facing, radius * 0.9) for facing in range(0, 181, 15)]] for at in dict.fromkeys(spots)]
    return [Discs(spots, palette.INK, radius), Discs(spots, palette.WHITE, radius * 0.84), Fill(halves, palette.INK)]


def how_ill_seen(target: Target) -> Perceived | None:
    """'unseen' or 'dimly' for a target that is in line of sight but in poor light, and None for any other."""
    return target.perceived if target.sight != "none" and target.perceived in ILL_SEEN_WORDS else None


def ill_seen(board: Board, viewers: Sequence[BoardToken]) -> dict[Perceived, list[BoardToken]]:
    """The living tokens that some viewer has in line of sight and none sees plainly, by how the best sees them."""
    answers: dict[str, list[int]] = {}
    for target in (target for viewer in viewers for target in viewer.targets):
        if target.perceived and target.sight != "none":
            answers.setdefault(target.id, []).append(PERCEIVED_NAMES.index(target.perceived))
    ids = answers.keys() - {viewer.token.id for viewer in viewers}
    others = [one for one in board.tokens if one.token.id in ids and not one.token.dead]
    best = [(PERCEIVED_NAMES[min(answers[one.token.id])], one) for one in others]
    return {how: [one for perceived, one in best if perceived == how] for how in ILL_SEEN_WORDS}


def ill_seen_words(board: Board, viewers: Sequence[BoardToken]) -> str:
    """'Too dark to see: Ghoul. Seen dimly: Imp and Orc.'"""
    groups = ((ILL_SEEN_WORDS[how], some) for how, some in ill_seen(board, viewers).items() if some)
    return " ".join(f"{words.capitalize()}: {listed(names_of(some, board.tokens))}." for words, some in groups)


def tag_layer(board: Board, viewers: Sequence[BoardToken]) -> Layer:
    """A sign at the top right of each token that the light hides from the viewers, or half hides. It goes on top."""
    spots = {how: [_beside(one, 45) for one in some] for how, some in ill_seen(board, viewers).items()}
    kinds = ("Seen dimly", _half_moons, spots["dimly"]), ("Unseen in the dark", _struck_eyes, spots["unseen"])
    return _signs("cover", kinds)
