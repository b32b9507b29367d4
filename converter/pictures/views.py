"""What chosen tokens can see and reach. Several are drawn as one party: the nearest band, the best sight."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import cycle

import numpy as np
from numpy.typing import NDArray

from converter.model.board import COVER, IMPASSABLE, IN_RANGE, SIGHT_NAMES, TOO_CLOSE, UNSEEN, Board, BoardToken
from converter.model.cells import Cell, Point, corners, grown
from converter.model.grid import Grid
from converter.model.words import measure_of, plain
from converter.pictures import palette
from converter.pictures.floors import as_on, floor_away
from converter.pictures.layers import (
    SWATCH,
    SWATCH_MIDDLE,
    WHOLE_SWATCH,
    Key,
    Layer,
    colour_key,
    joined,
    keys_of,
    symbol,
)
from converter.pictures.lettering import Lettering, one_line
from converter.pictures.light import darkvision_layer
from converter.pictures.marks import BASELINE_DROP, Fill, Hatch, Labels, Mark, Polygon, Stroke
from converter.pictures.shapes import around, borders, cell_polygons, outlines, toward

_REACH_SWATCH = [[corners(grown(SWATCH, -0.05))]]
_SWATCH_DOTS = (0.5, 0.5), (1.1, 0.5)
_DOT_CELLS = 0.15
_MOST_COSTS = 200
_COST_DROP_CELLS = 0.24  # below a cell's centre, which leaves room above for a name
_SPOTS_TRIED = 60


def has_maps(token: BoardToken) -> bool:
    return token.range is not None and token.sight is not None


def best_sight(board: Board, viewers: Sequence[BoardToken]) -> NDArray[np.uint8]:
    """For each cell, the best view that any of the tokens has of it, or of the token on it."""
    return reduce(np.minimum, (_with_tokens_whole(board, one, one.sight) for one in viewers if one.sight is not None))


def _with_tokens_whole(board: Board, viewer: BoardToken, sight: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A large token is seen as well as its best cell is, so all of it is shaded alike. A smaller one is on top."""
    if all(one.size == 1 for one in board.tokens):
        return sight
    answers, shaded = {target.id: SIGHT_NAMES.index(target.sight) for target in viewer.targets}, sight.copy()
    for one in sorted(board.tokens, key=lambda one: (one is viewer, -one.size)):
        where = tuple(np.array(one.cells).T[::-1])
        shaded[where] = answers.get(one.token.id, sight[where]) if one.size > 1 else sight[where]
    return np.where(board.shown, shaded, sight)


def viewers_of(board: Board, show: Sequence[str]) -> list[BoardToken]:
    """The tokens with these names or ids, whatever floor they are on, if they have maps of this one.

    With none named it is the first living friend, or else the first token, with those of this floor first.
    """
    if show:
        return list(filter(has_maps, (as_on(board, one) for one in board.tokens_named(show))))
    visitors = (as_on(board, one) for floor in board.floors for one in floor.tokens if not one.synthetic)
    mapped = filter(has_maps, (*board.tokens, *visitors))
    return sorted(mapped, key=living_friends_first)[:1]


def living_friends_first(one: BoardToken) -> tuple[bool, bool]:
    return one.token.dead, one.token.side != "friendly"


def sees_any(board: Board, viewer: BoardToken) -> bool:
    return viewer.sight is not None and bool(((viewer.sight != UNSEEN) & board.shown).any())


def band_layers(board: Board, viewers: Sequence[BoardToken], lettering: Lettering, over_art: bool) -> list[Layer]:
    """The bands' tints and borders, and then their names, which go above the walls.

    Tints would muddy shadows and impassable ground, so there the borders alone show the bands.
    """
    lit = (best_sight(board, viewers) != UNSEEN) & (board.terrain != IMPASSABLE)
    if all(viewer.rings for viewer in viewers):
        return _weapon_range_layers(board, viewers, lit, lettering, over_art)
    nearest = np.minimum.reduce([viewer.range for viewer in viewers if viewer.range is not None])
    marks: list[Mark] = []
    keys, names = [], []
    for index, title in enumerate(board.band_titles):
        inside, name = (nearest == index) & board.shown, one_line(title, 24)
        tint = palette.band_tint(index, len(board.rules.bands))
        if tint:
            marks.append(Fill(cell_polygons(board.grid, inside & lit), tint, 0.28 if over_art else 0.4))
        if inside.any():
            keys.append(colour_key(name, tint or palette.FLOOR, 0.4))
            names += lettering.at([name.lower()], _name_spots(board.grid, inside, lit, viewers[0].centre))
    lines = borders(board.grid, nearest, board.shown)
    marks += [Stroke(lines, palette.WHITE, 0.09, 0.5), Stroke(lines, palette.FAINT_INK, 0.035)]
    labels = Labels(names, palette.INK, lettering.size * 0.86, halo=palette.WHITE)
    return [Layer("bands", marks, keys), Layer("bands", [labels])]


def _weapon_range_layers(
    board: Board, viewers: Sequence[BoardToken], lit: NDArray[np.bool_], lettering: Lettering, over_art: bool
) -> list[Layer]:
    """In place of the bands: where each weapon reaches. A cell has the tint of the shortest that does."""
    rings = sorted(((ring, one.centre) for one in viewers for ring in one.rings), key=lambda pair: -pair[0].most)
    tints: list[Mark] = []
    rims: list[Mark] = []
    keys, names = [], []
    for (ring, centre), tint in zip(rings, cycle(palette.RING_TINTS), strict=False):
        inside, name = ring.map == IN_RANGE, one_line(ring.name, 24)
        own = inside & ~np.any([one.map == IN_RANGE for one, _ in rings if one.most < ring.most], axis=0)
        lines = borders(board.grid, inside.astype(np.uint8), board.shown)
        tints.append(Fill(cell_polygons(board.grid, own & lit), tint, 0.28 if over_art else 0.4))
        rims += [Stroke(lines, palette.WHITE, 0.13, 0.6), Stroke(lines, palette.FAINT_INK, 0.06)]
        reach = f"{plain(ring.least)} to " * bool(ring.least) + measure_of(ring.most, board.rules.distance_unit)
        if own.any():
            keys.append(colour_key(f"{name.capitalize()}: {reach}", tint, 0.4))
        names += lettering.at([name], _name_spots(board.grid, own, lit, centre))
        names += lettering.at([f"too close for {name}"], _name_spots(board.grid, ring.map == TOO_CLOSE, lit, centre))
    labels = Labels(names, palette.INK, lettering.size * 0.86, halo=palette.WHITE)
    return [Layer("bands", [*tints, *rims], keys), Layer("bands", [labels])]


def _name_spots(grid: Grid, inside: NDArray[np.bool_], lit: NDArray[np.bool_], viewer: Point) -> list[Point]:
    """Places for a band's name. First come cells in sight, then those in line with the viewer, then the nearest."""
    centres = grid.centres(np.flatnonzero(inside))
    across, down = np.abs(centres - viewer).T
    best = np.lexsort((across + down, np.minimum(across, down + 0.5), ~lit[inside]))[:_SPOTS_TRIED]
    return [(x, y - 0.18) for x, y in centres[best].tolist()]


def cover_layer(board: Board, viewers: Sequence[BoardToken], over_art: bool) -> Layer:
    best = best_sight(board, viewers)

    def covered(polygons: Sequence[Polygon]) -> list[Mark]:
        light = [Fill(polygons, palette.WHITE, 0.2)] if over_art else []
        return [*light, Fill(polygons, palette.SHADOW, 0.5, Hatch((135,), 0.2357, 0.06))]

    def unseen(polygons: Sequence[Polygon]) -> list[Mark]:
        # Under a deep shadow and the dark together, the art would be lost.
        return [Fill(polygons, palette.SHADOW, 0.42 if over_art and board.light is None else 0.26)]

    in_cover, out_of_sight = (cell_polygons(board.grid, (best == value) & board.shown) for value in (COVER, UNSEEN))
    shadows = (
        symbol("In cover", covered, in_cover, WHOLE_SWATCH),
        symbol("Out of sight", unseen, out_of_sight, WHOLE_SWATCH),
    )
    dark = darkvision_layer(board, viewers, best)
    return joined("cover", dark, *shadows)._replace(keys=keys_of([*shadows, dark]))


def ground_in_reach(board: Board, viewer: BoardToken) -> dict[Cell, float]:
    shown = board.shown
    return {cell: cost for cell, cost in viewer.ground_in_reach(board.grid).items() if shown[cell[::-1]]}


def ground_in_a_turn(board: Board, viewer: BoardToken) -> NDArray[np.bool_]:
    """The map of the cells that any part of it can end on after a whole turn of moving."""
    grid, ground = board.grid, np.zeros(board.grid.shape, dtype=bool)
    if viewer.reach is not None and len(positions := board.whole_turn(viewer.token.id)):
        firsts, own = np.array(positions) @ (1, grid.columns), np.array(viewer.cells) @ (1, grid.columns)
        offsets = grid.centres(own) - grid.centres(own[:1])
        column, row = grid.positions_at(grid.centres(firsts)[:, None] + offsets).reshape(-1, 2).T
        is_held = (column >= 0) & (column < grid.columns) & (row >= 0) & (row < grid.rows)
        ground[row[is_held], column[is_held]] = True
    return ground & board.shown


def whole_turn_words(board: Board) -> str:
    """Where a turn is one move, it gets farther only by opening doors."""
    return one_line(board.move_words[-1]) if board.move_words[1:] else "through doors"


def reach_layer(board: Board, viewers: Sequence[BoardToken], lettering: Lettering) -> Layer:
    """In two tones, the ground that one move can end on and that a whole turn can.

    Each cell of one move has its cost, unless a name lies there, or a dot where they are many.
    """
    costs: dict[Cell, float] = {}
    inside, in_a_turn = np.zeros((2, *board.grid.shape), dtype=bool)
    for viewer in viewers:
        for cell, cost in ground_in_reach(board, viewer).items():
            costs[cell] = min(cost, costs.get(cell, cost))
        inside[tuple(np.array(viewer.cells).T[::-1])] |= floor_away(board, viewer) is None
        in_a_turn |= ground_in_a_turn(board, viewer)
    if costs:
        inside[tuple(np.array(list(costs)).T[::-1])] = True
    turn = _whole_turn_layer(board, in_a_turn & ~inside, inside)
    move = _one_move_layer(board, viewers, costs, inside, lettering)
    return Layer("reach", [*turn.marks, *move.marks], [*move.keys, *turn.keys])


def _one_move_layer(
    board: Board,
    viewers: Sequence[BoardToken],
    costs: Mapping[Cell, float],
    inside: NDArray[np.bool_],
    lettering: Lettering,
) -> Layer:
    if not costs:
        return Layer("reach")
    allowances, name = {viewer.allowance for viewer in viewers}, board.move_words[0]
    meaning = name[:1].upper() + name[1:]
    meaning += f": {measure_of(allowances.pop(), board.rules.movement_unit)}" if len(allowances) == 1 else ""
    polygons = cell_polygons(board.grid, inside)
    if len(costs) <= _MOST_COSTS:
        size = min(lettering.size * 0.75, 0.32)
        spots = {toward(board.grid.centre(cell), 180, _COST_DROP_CELLS): cost for cell, cost in costs.items()}
        in_view = {at: cost for at, cost in spots.items() if not lettering.covers(around(at, size * BASELINE_DROP))}
        inner, sample = _cost_labels(in_view, size), _cost_labels({SWATCH_MIDDLE: 3}, 0.6)
    else:
        inner, sample = _dots(board, inside, palette.GREEN), _dots_at(_SWATCH_DOTS, palette.GREEN)
    return Layer("reach", [*_reach_rim(polygons), inner], [Key(meaning, [*_reach_rim(_REACH_SWATCH), sample])])


def _whole_turn_layer(board: Board, farther: NDArray[np.bool_], inside: NDArray[np.bool_]) -> Layer:
    def rim(polygons: Sequence[Polygon]) -> list[Mark]:
        lines = outlines(polygons)
        return [Stroke(lines, palette.WHITE, 0.15, 0.8), Stroke(lines, palette.LIGHT_GREEN, 0.08, dash=(0.2, 0.17))]

    if not farther.any():
        return Layer("reach")
    dots = _dots(board, farther, palette.LIGHT_GREEN)
    sample = [*rim(_REACH_SWATCH), _dots_at(_SWATCH_DOTS, palette.LIGHT_GREEN)]
    key = Key(f"Whole turn: {whole_turn_words(board)}", sample)
    return Layer("reach", [*rim(cell_polygons(board.grid, farther | inside)), dots], [key])


def _reach_rim(polygons: Sequence[Polygon]) -> list[Mark]:
    rim = outlines(polygons)
    return [Stroke(rim, palette.WHITE, 0.17, 0.8), Stroke(rim, palette.GREEN, 0.09)]


def _cost_labels(costs: Mapping[Point, float], text_size: float) -> Mark:
    texts = [(at, str(plain(cost, 1))) for at, cost in costs.items()]
    return Labels(texts, palette.GREEN, text_size, bold=True, halo=palette.WHITE)


def _dots(board: Board, cells: NDArray[np.bool_], colour: str) -> Mark:
    if board.scene.hexes:  # no square pattern has one dot in each hex
        return _dots_at(board.grid.centres(np.flatnonzero(cells)).tolist(), colour)
    return Fill(cell_polygons(board.grid, cells), colour, 0.9, Hatch((0,), 1, _DOT_CELLS, dash=0))


def _dots_at(points: Sequence[Point], colour: str) -> Mark:
    return Stroke([[(x, y), (x, y)] for x, y in points], colour, _DOT_CELLS, 0.9)
