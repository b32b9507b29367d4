"""A grid that does not line up with the walls."""

from collections.abc import Iterator

import numpy as np

from converter.checks.survey import Survey
from converter.geometry.arrays import Floats
from converter.geometry.segments import segments_of
from converter.model.findings import Finding
from converter.model.words import listed, plain
from converter.repair.enlargement import enlargement_of

_OFFSETS = np.linspace(-0.49, 0.5, 100)
_TOLERANCE_CELLS = 0.04
_LEAST_SHIFT_CELLS = 0.1
_SHORTEST_WALL_CELLS = 0.5
# The walls agree on an offset when this share of their length has it, on this many different lines.
_AGREEING_SHARE, _FEWEST_LINES = 0.75, 2


def grid_findings(survey: Survey) -> Iterator[Finding]:
    layout = survey.layout
    if layout.shrunk is None and (fit := enlargement_of(layout.scene)) and fit.is_clear:
        message = f"The walls are enlarged by {fit.factor - 1:.1%}, as Dungeon Alchemist's are, and drift off the grid."
        yield Finding("walls-enlarged", "doubt", message, "Add --undo-enlargement to put them back on it.")
        return
    if any(notice.code in ("hex-grid", "gridless") for notice in layout.scene.warnings):
        return  # the squares are ours, so the walls owe them nothing
    segments = segments_of([wall for wall in layout.drawn if not wall.object])
    across, down = _offset(segments), _offset(segments[:, [1, 0, 3, 2]])
    if across is None or down is None:
        return
    shifts = [
        f"{plain(abs(offset), 2)} cell {words[offset > 0]}"
        for offset, words in ((across, ("left of", "right of")), (down, ("above", "below")))
        if abs(offset) >= _LEAST_SHIFT_CELLS
    ]
    if shifts:
        message = f"The grid seems shifted: most walls lie {listed(shifts)} its lines."
        advice = "If the picture's own squares are off too, shift the grid where the map was made."
        yield Finding("grid-shifted", "doubt", message, advice)


def _offset(segments: Floats) -> float | None:
    """How far right of the grid lines the upright walls lie, if they agree."""
    width, height = np.abs(segments[:, 2:] - segments[:, :2]).T
    upright = (width <= _TOLERANCE_CELLS) & (height >= _SHORTEST_WALL_CELLS)
    x, line = np.unique(np.round(segments[upright][:, ::2].mean(axis=1), 2), return_inverse=True)
    length = np.bincount(line, weights=height[upright], minlength=len(x))
    misses = np.abs((x - _OFFSETS[:, None] + 0.5) % 1 - 0.5)
    best = (np.minimum(misses, 2 * _TOLERANCE_CELLS) * length).sum(axis=1).argmin()
    agrees = misses[best] <= _TOLERANCE_CELLS
    lines = set(np.round(x[agrees] - _OFFSETS[best]).tolist())
    if len(lines) < _FEWEST_LINES or length[agrees].sum() < _AGREEING_SHARE * length.sum():
        return None
    return float(_OFFSETS[best])
