"""Gaps between walls, and walls that should not be there."""

import math
from collections.abc import Iterator

from converter.checks.survey import Survey
from converter.model.cells import midpoint
from converter.model.findings import Finding
from converter.model.scene import Scene
from converter.model.words import plain
from converter.raster.layout import Layout
from converter.repair.duplicates import without_duplicates
from converter.repair.gaps import ROUNDING_CELLS, Gap, gaps_in, noticeable

_HAIRLINE_CELLS = 0.05
_SUSPICIOUS_CELLS = 0.25  # anything wider is taken for an arrow slit or a way through

_WRITE_MENDED = "Converting with --walls mended removes them."


def wall_findings(survey: Survey) -> Iterator[Finding]:
    layout = survey.layout
    yield from _open_gaps(layout)
    for bridge in noticeable(layout.bridges):
        message = f"A gap of {_width_words(math.dist(bridge.a, bridge.b), layout.scene)} was closed on the grid."
        advice = f"Such gaps can leak light in your VTT. {_WRITE_MENDED}"
        yield Finding("gap-closed", "repaired", message, advice, midpoint(bridge.a, bridge.b))
    yield from _duplicates(layout)
    for wall in layout.drawn:
        if wall.a == wall.b:
            yield Finding("zero-length-wall", "note", "A wall has no length.", _WRITE_MENDED, wall.a)


def _open_gaps(layout: Layout) -> Iterator[Finding]:
    for gap in gaps_in(layout.walls, layout.rim, _SUSPICIOUS_CELLS):
        if gap.width < ROUNDING_CELLS:
            continue
        beyond = "the next wall" if gap.other else "the map's edge"
        message = f"A {_noun(gap)} stops {_width_words(gap.width, layout.scene)} short of {beyond}."
        if gap.width <= _HAIRLINE_CELLS:
            advice = "Join the walls, or let repair close the gap: leave out --no-repair and --gap."
            yield Finding("gap-open", "fault", message, advice, gap.middle)
        elif _is_suspicious(gap):
            advice = f"Unless it is a slit, join the walls, or close such gaps with --gap {_SUSPICIOUS_CELLS}."
            yield Finding("gap-wide", "doubt", message, advice, gap.middle)


def _is_suspicious(gap: Gap) -> bool:
    """Furniture, railings and foliage are often drawn loosely, and a gap beside them shows nothing new."""
    walls = filter(None, (gap.wall, gap.other))
    return all(wall.stops_movement_when_shut and wall.sight_when_shut == "blocks" and not wall.object for wall in walls)


def _noun(gap: Gap) -> str:
    return gap.wall.kind.replace("-", " ")


def _width_words(width_cells: float, scene: Scene) -> str:
    pixels = width_cells * (scene.pixels_per_cell or 0)
    return f"{plain(width_cells)} cell" + (f" ({pixels:.0f} px)" if pixels >= 1 else "")


def _duplicates(layout: Layout) -> Iterator[Finding]:
    _, repeats = without_duplicates(wall for wall in layout.drawn if wall.a != wall.b)
    merged = [at for notice in layout.scene.warnings if notice.code == "duplicate-portal" for at in notice.places]
    advice = f"Opening one leaves the other shut, so delete the spare ones. {_WRITE_MENDED}"
    for at in merged:
        yield Finding("duplicate-door", "repaired", "A door or window drawn twice was read as one.", advice, at)
    for wall in repeats:
        at = midpoint(wall.a, wall.b)
        if wall.is_door:
            yield Finding("duplicate-door", "fault", "A door is drawn twice.", advice, at)
        else:
            yield Finding("duplicate-wall", "note", "A wall is drawn twice.", _WRITE_MENDED, at)
