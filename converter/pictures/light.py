"""Light: the dim and dark cells, where the lights stand, and what chosen tokens make out by them.

A plain shadow already means out of sight, so each shade also has upright lines, which no other pattern uses.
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
from converter.model.cells import Point, corners
from converter.model.lighting import Light
from converter.model.words import listed
from converter.pictures import palette
from converter.pictures.marks import SWATCH, Discs, Fill, Hatch, Key, Layer, Line, Mark, Polygon, Stroke
from converter.pictures.shapes import borders, cell_polygons, closed, regular, toward
from converter.pictures.tokens import names_of

ILL_SEEN_WORDS: dict[Perceived, str] = {"unseen": "too dark to see", "dimly": "seen dimly"}

_SWATCH = [[corners(SWATCH)]]
_MIDDLE = (0.8, 0.5)
_SHADES = (  # the cells' value, their meaning, the opacity of the wash, and the lines
    (DIM, "Dim light", 0.13, Hatch((90,), 1 / 3, 0.045, dash=0.05)),
    (DARK, "Darkness", 0.3, Hatch((90,), 1 / 3, 0.03)),
)
_SIGN_CELLS = 0.26  # the radius of a light's sign or a token's tag
_SAMPLE_CELLS = 0.45  # and of one in the legend

_Sign = Callable[[Sequence[Point], float], list[Mark]]


def shade_layer(board: Board, over_art: bool) -> Layer:
    """The dim and dark cells, with a line wherever the light changes. It lies on the floor, under a token's view."""

    def shaded(polygons: Sequence[Polygon], opacity: float, lines: Hatch) -> list[Mark]:
        # Art may be painted black already, and then only pale lines show on it.
        pattern = (
            Fill(polygons, palette.MOONLIGHT, 0.42, lines) if over_art else Fill(polygons, palette.NIGHT, 0.5, lines)
        )
        return [Fill(polygons, palette.NIGHT, opacity), pattern]

    if board.light is None:
        return Layer("light")
    among = board.shown & board.grid.on_map
    marks: list[Mark] = []
    keys = []
    for value, meaning, opacity, lines in _SHADES:
        if polygons := cell_polygons(board.grid, (board.light == value) & among):
            ground = [Fill(_SWATCH, palette.FAINT_INK)] if over_art else []
            marks += shaded(polygons, opacity, lines)
            keys.append(Key(meaning, [*ground, *shaded(_SWATCH, opacity, lines)]))
    edges = borders(board.grid, board.light, among)
    return Layer("light", [*marks, Stroke(edges, palette.NIGHT, 0.11, 0.45), Stroke(edges, palette.FLAME, 0.05)], keys)


def _signs(name: str, kinds: Iterable[tuple[str, _Sign, Sequence[Point]]]) -> Layer:
    used = [(meaning, sign, spots) for meaning, sign, spots in kinds if spots]
    marks = [mark for _, sign, spots in used for mark in sign(spots, _SIGN_CELLS)]
    return Layer(name, marks, [Key(meaning, sign([_MIDDLE], _SAMPLE_CELLS)) for meaning, sign, _ in used])


def _suns(spots: Sequence[Point], radius: float, colour: str = palette.FLAME, rim: str = palette.INK) -> list[Mark]:
    suns = [[toward(at, 22.5 * point, radius * (0.62 if point % 2 else 1)) for point in range(16)] for at in spots]
    return [Stroke(list(map(closed, suns)), rim, radius * 0.3), Fill([[sun] for sun in suns], colour)]


def _put_out(spots: Sequence[Point], radius: float) -> list[Mark]:
    return [*_suns(spots, radius, palette.WHITE, palette.FAINT_INK), _slashes(spots, radius, palette.INK)]


def _darkness(spots: Sequence[Point], radius: float) -> list[Mark]:
    return _suns(spots, radius, palette.INK, palette.WHITE)


def _slashes(spots: Sequence[Point], radius: float, colour: str) -> Mark:
    return Stroke([[toward(at, 45, radius), toward(at, 225, radius)] for at in spots], colour, radius * 0.22)


def _beside(placed: BoardToken, facing: float) -> Point:
    """On the rim of its body."""
    return toward(placed.centre, facing, min(placed.sides) * 0.4 + 0.12)


def source_layer(board: Board, figures: Sequence[BoardToken]) -> Layer:
    """For the GM, a sign where each light stands, and at the top left of each of these tokens that carries one."""
    scene = board.scene
    if scene.origin.for_players:
        return Layer("light")
    carried = (light._replace(at=_beside(one, 315)) for one in figures if (light := one.token.carried_light))
    lights: list[Light] = [*scene.lights, *carried]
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


def gloom_layer(board: Board, viewers: Sequence[BoardToken], sight: NDArray[np.uint8]) -> Layer:
    """Where the viewers have a line of sight and see nothing, and how far their darkvision helps them."""

    def too_dark(polygons: Sequence[Polygon]) -> list[Mark]:
        return [Fill(polygons, palette.NIGHT, 0.2), Fill(polygons, palette.NIGHT, 0.5, Hatch((90,), 1 / 3, 0.1))]

    def limit(lines: Sequence[Line]) -> list[Mark]:
        return [Stroke(lines, palette.WHITE, 0.17), Stroke(lines, palette.NIGHT, 0.11, dash=(0, 0.2))]

    if board.light is None:
        return Layer("cover")
    perceives, in_line = best_perceived(board, viewers), (sight != UNSEEN) & board.shown & board.grid.on_map
    marks: list[Mark] = []
    keys = []
    if polygons := cell_polygons(board.grid, in_line & (perceives == UNSEEN)):
        marks += too_dark(polygons)
        keys.append(Key("Too dark to see", too_dark(_SWATCH)))
    is_helped = perceives < board.light
    if lines := borders(board.grid, is_helped.astype(np.uint8), in_line & (board.light != BRIGHT)):
        marks += limit(lines)
        keys.append(Key("Darkvision ends", limit([[(0.2, 0.5), (1.4, 0.5)]])))
    return Layer("cover", marks, keys)


def _eyes(spots: Sequence[Point], radius: float, ground: str, colour: str) -> list[Mark]:
    """An eye on a disc."""
    ovals = [[(x + across, y + down * 0.55) for across, down in regular((0, 0), radius * 0.72, 12)] for x, y in spots]
    discs = [Discs(spots, colour, radius * 1.14), Discs(spots, ground, radius)]
    return [*discs, Stroke(list(map(closed, ovals)), colour, radius * 0.16), Discs(spots, colour, radius * 0.24)]


def _unseen(spots: Sequence[Point], radius: float) -> list[Mark]:
    return [*_eyes(spots, radius, palette.INK, palette.WHITE), _slashes(spots, radius, palette.WHITE)]


def _dimly(spots: Sequence[Point], radius: float) -> list[Mark]:
    return _eyes(spots, radius, palette.WHITE, palette.INK)


def how_ill_seen(target: Target) -> Perceived | None:
    """Where it is the light that hides a target, or half hides it, and not a wall."""
    return target.perceived if target.sight != "none" and target.perceived in ILL_SEEN_WORDS else None


def ill_seen(board: Board, viewers: Sequence[BoardToken]) -> dict[Perceived, list[BoardToken]]:
    """The living that some viewer has in line of sight and none sees plainly, by the best that any does."""
    answers: dict[str, list[int]] = {}
    for target in (target for viewer in viewers for target in viewer.targets):
        if target.perceived and target.sight != "none":
            answers.setdefault(target.id, []).append(PERCEIVED_NAMES.index(target.perceived))
    own = {viewer.token.id for viewer in viewers}
    others = [one for one in board.tokens if one.token.id in answers.keys() - own and not one.token.dead]
    best = [(PERCEIVED_NAMES[min(answers[one.token.id])], one) for one in others]
    return {how: [one for perceived, one in best if perceived == how] for how in ILL_SEEN_WORDS}


def ill_seen_words(board: Board, viewers: Sequence[BoardToken]) -> str:
    """'Too dark to see: Ghoul. Seen dimly: Imp and Orc.'"""
    groups = ((ILL_SEEN_WORDS[how], some) for how, some in ill_seen(board, viewers).items() if some)
    return " ".join(f"{words.capitalize()}: {listed(names_of(some, board.tokens))}." for words, some in groups)


def tag_layer(board: Board, viewers: Sequence[BoardToken]) -> Layer:
    """A sign at the top right of each token that the light hides from the viewers, or half hides. It goes on top."""
    spots = {how: [_beside(one, 45) for one in some] for how, some in ill_seen(board, viewers).items()}
    return _signs("cover", (("Seen dimly", _dimly, spots["dimly"]), ("Unseen in the dark", _unseen, spots["unseen"])))
