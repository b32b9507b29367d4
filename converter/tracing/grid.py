"""Find the grid that is printed on a picture: the squares or hexes with the best share of their lines drawn.

It takes large square tiles for a grid, and bold fifth lines for graph paper. It finds no turned or isometric grid.
Hexes have been tried only on pictures that we drew.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image

from converter.geometry import Bools, Floats
from converter.model.hex_grid import LINE_SPACING, HexShape
from converter.tracing.combs import Combs, running_max

_LONGEST_PX = 4500  # a larger picture is shrunk
_CLOSEST_LINES_PX = 6
_FEWEST_CELLS = 4
_STRETCH = 0.015  # sizes so close are taken for one grid
_FINER = 0.25  # a grid of half the size wins if it has 2**-_FINER of the share
_HEX_TRIES = 10
_LEAST_SHARE, _LEAST_HEX_SHARE = 0.03, 0.1  # photos reach two thirds of these by chance

# What it takes to be sure.
_SURE_SHARE = 0.15
_SURE_SHARE_IF_UNUSUAL = 0.45  # for hexes, and for cells that by size or number are more often tiles or rooms
_SMALL_CELL_PX, _FEW_CELLS, _MANY_CELLS = 32, 5.5, 42
# An ink map has lines on its floors only, but few other marks: a small share will do, if it is so many times theirs.
_CLEAN_SHARE, _CLEAN_RATIO = 0.04, 1.5
_SMALLEST_CELL_PX = 11
_CLOSE_RIVAL = 0.95  # of the best score
_SIDE_BY_SIDE = 0.35
_DRIFT_CELLS = 0.05  # how far one size for both axes may put a line off
_MAYBE_BOLDER, _BOLDER = 1.4, 2.5  # rounding alone can make every other line twice as wide


class FoundGrid(NamedTuple):
    """The first three are as in the notes' `picture` key."""

    cell_px: float
    corner_px: tuple[float, float]
    shape: HexShape | None
    sure: bool


class _Guess(NamedTuple):
    shape: HexShape | None
    cells_px: Floats  # as measured across, and down
    middle_px: Floats  # a corner of a square, or the centre of a hex, near the middle of the picture
    share: float
    contested: bool = False  # whether the lines could as well be something else


def find_grid(image: Image.Image, cell_px: float | None = None) -> FoundGrid | None:
    """The printed grid, or None where there are no lines. With `cell_px`, only its corner and shape are sought."""
    size = np.array(image.size)
    shrink = max(math.ceil(size.max() / _LONGEST_PX), 1)
    given_px = cell_px and cell_px / shrink
    periods_px = _periods(size / shrink, given_px)
    if not len(periods_px):
        return None
    grey = image.convert("L").reduce(shrink)
    across, down = Combs(grey, periods_px), Combs(grey.transpose(Image.Transpose.TRANSPOSE), periods_px)
    guesses = [_squares(across, down, given_px), *_hexes(across, "hex-rows"), *_hexes(down, "hex-columns")]
    if given_px:
        guesses = [guess for guess in guesses if math.isclose(guess.cells_px.mean(), given_px, rel_tol=0.1)]
    guesses = [guess for guess in guesses if guess.share > (_LEAST_HEX_SHARE if guess.shape else _LEAST_SHARE)]
    if not guesses:
        return None
    best = max(guesses, key=lambda guess: guess.share * guess.cells_px.mean() ** -_FINER)

    cells_px = best.cells_px * shrink
    cell = cell_px or _round_cell(float(np.average(cells_px, weights=size)), size, shrink)
    is_usual = bool(cell_px) or (cell >= _SMALL_CELL_PX and _FEW_CELLS < size.min() / cell < _MANY_CELLS)
    is_drawn = best.share > (_SURE_SHARE if is_usual and not best.shape else _SURE_SHARE_IF_UNUSUAL)
    is_clean = not best.shape and best.share > max(_CLEAN_SHARE, _CLEAN_RATIO * (across.marked + down.marked) / 2)
    drift_cells = (np.abs(cells_px / cell - 1) * size / 2 / cell).max()
    sure = (is_drawn or is_clean) and not best.contested and drift_cells < _DRIFT_CELLS and cell >= _SMALLEST_CELL_PX
    corner_px = _first_corner((best.middle_px + 0.5) * shrink, cell, best.shape, shrink)
    return FoundGrid(cell, corner_px, best.shape, bool(sure))


def _periods(size: Floats, given_px: float | None) -> Floats:
    """The spacings to try, so close that from one to the next no line moves by more than a pixel."""
    widest_px = size.min() / _FEWEST_CELLS
    if widest_px <= _CLOSEST_LINES_PX:
        return np.empty(0)
    periods: Floats = np.exp(np.arange(math.log(_CLOSEST_LINES_PX), math.log(widest_px), 1 / size.max()))
    if given_px:
        return periods[_is_near(periods, given_px) | _is_near(periods, given_px / 2)]  # the half is for hexes
    return periods


def _is_near(periods_px: Floats, px: float, tolerance: float = _STRETCH) -> Bools:
    return np.abs(periods_px / px - 1) <= tolerance


def _scores(combs: Combs) -> Floats:
    return np.asarray(combs.shares * combs.periods_px**-_FINER)


def _best(scores: Floats) -> tuple[int, int]:
    """The ink, and the number of the comb."""
    return divmod(int(scores.argmax()), len(scores[0]))


def _squares(across: Combs, down: Combs, given_px: float | None) -> _Guess:
    """The size that does best on its worse axis. Each axis then has its own, which shows a stretched picture."""
    periods, slack = across.periods_px, round(_STRETCH * max(across.size))
    x, y = _scores(across), _scores(down)
    scores = np.maximum(np.minimum(x, running_max(y, slack)), np.minimum(y, running_max(x, slack)))
    ink, best = _best(np.where(_is_near(periods, given_px), scores, -1) if given_px else scores)
    rival = scores[:, ~_is_near(periods, periods[best], 3 * _STRETCH)].max(initial=0)
    contested = rival > _CLOSE_RIVAL * scores[ink, best]
    x_comb, y_comb = np.where(_is_near(periods, periods[best]), (x[ink], y[ink]), -np.inf).argmax(axis=1)
    xs, ys = across.lines(ink, x_comb), down.lines(ink, y_comb)

    contested |= min(_side_by_side(across.drawn(ink, xs)), _side_by_side(down.drawn(ink, ys))) < _SIDE_BY_SIDE

    # Finer lines may divide each cell. But bold fifths are graph paper's, whose cells are the small squares.
    x_boldness, y_boldness = across.boldness(ink, xs), down.boldness(ink, ys)
    for every in (4, 3, 2):
        if not given_px and min(len(xs), len(ys)) >= every * _FEWEST_CELLS:
            (x_ratio, x_first), (y_ratio, y_first) = _boldest(x_boldness, every), _boldest(y_boldness, every)
            if (ratio := min(x_ratio, y_ratio)) > _MAYBE_BOLDER:
                xs, ys, contested = xs[x_first::every], ys[y_first::every], ratio < _BOLDER
                break

    cells_px, middle_px = np.transpose([(lines[1] - lines[0], lines[len(lines) // 2]) for lines in (xs, ys)])
    return _Guess(None, cells_px, middle_px, min(across.shares[ink, x_comb], down.shares[ink, y_comb]), contested)


def _side_by_side(votes: Floats) -> float:
    """How much of what is drawn has the next line drawn on both sides. Walls and bricks' joints seldom do."""
    drawn = votes > 0.5
    return float((drawn[:, :-2] & drawn[:, 1:-1] & drawn[:, 2:]).mean() / max(drawn.mean(), 1e-9))


def _boldest(boldness: Floats, every: int) -> tuple[float, int]:
    """Of the sets of every so many lines: how many times as bold as the rest the boldest is, and its first line."""
    faint, bold = np.transpose([np.quantile(boldness[first::every], (0.25, 0.75)) for first in range(every)])
    first = int(faint.argmax())
    return faint[first] / np.delete(bold, first).max(), first


def _hexes(combs: Combs, shape: HexShape) -> Iterator[_Guess]:
    """A guess for each of the best few combs."""
    periods = combs.periods_px
    scores = np.where(2 * periods * _FEWEST_CELLS < min(combs.size), _scores(combs), 0)
    for _ in range(_HEX_TRIES):
        ink, comb = _best(scores)
        if scores[ink, comb] > 0:
            scores[ink, _is_near(periods, periods[comb])] = 0
            yield _hexes_on(combs, ink, comb, shape)


def _hexes_on(combs: Combs, ink: int, comb: int, shape: HexShape) -> _Guess:
    """The upright sides of hexes lie on lines half a cell apart, odd ones in one row and even ones in the next.

    So down each line runs a wave two rows long, whose crests are at the middles of the sides.
    """
    lines = combs.lines(ink, comb)
    cell_px, middle, middle_y = 2 * (lines[1] - lines[0]), len(lines) // 2, combs.size[1] / 2
    drawn = combs.drawn(ink, lines)
    in_step = (drawn - drawn.mean(axis=0)) * (-1.0) ** (np.arange(len(lines)) - middle)

    stretches = 1 + np.arange(-60, 61) / 30 * _STRETCH
    rows_px = LINE_SPACING * cell_px * stretches
    waves = np.exp(1j * np.pi * (combs.strips_y - middle_y) / rows_px[:, None]) / len(drawn)
    heights = np.abs(waves @ in_step.mean(axis=1))
    best = (heights * np.where(stretches == 1, 1.03, 1)).argmax()  # unstretched, unless it clearly is not
    by_line = waves[best] @ in_step
    phase = np.angle(by_line.sum())
    shares = (by_line * np.exp(-1j * phase)).real * np.pi / LINE_SPACING  # a whole grid's wave is sin(60°) / π high
    share = min(np.quantile(shares, 0.3), 3 * combs.shares[ink, comb])  # the sides are a third of each line

    centre_px = lines[middle] + cell_px / 2, middle_y + phase / np.pi * rows_px[best]
    order = 1 if shape == "hex-rows" else -1
    return _Guess(shape, np.array([1, stretches[best]])[::order] * cell_px, np.array(centre_px)[::order], share)


def _round_cell(cell_px: float, size: Floats, shrink: int) -> float:
    """A whole number of pixels, or a whole part of the picture, if that moves no line measurably."""
    parts = sorted(size / np.rint(size / cell_px), reverse=True)  # the larger leaves no sliver either way
    fitting = (px for px in (round(cell_px), *parts) if abs(px / cell_px - 1) * size.max() < 1.5 * shrink)
    return float(next(fitting, round(cell_px, 3)))


def _first_corner(middle_px: Floats, cell_px: float, shape: HexShape | None, shrink: int) -> tuple[float, float]:
    """The first like point in the picture. A line that runs along the picture's edge is put on it."""
    repeats = {None: (1, 1), "hex-rows": (1, 2 * LINE_SPACING), "hex-columns": (2 * LINE_SPACING, 1)}[shape]
    near_px = 0 if shape else max(1.25 * shrink, cell_px / 50)
    corner = (middle_px + near_px) % np.multiply(repeats, cell_px) - near_px
    x, y = np.where(corner < near_px, 0, corner.round(2)).tolist()
    return x, y
