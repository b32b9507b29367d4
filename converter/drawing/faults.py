"""Rings round what was repaired and what looks wrong."""

from collections.abc import Iterable, Sequence

from converter.drawing import palette
from converter.drawing.marks import Discs, Key, Labels, Layer, Mark, Stroke
from converter.drawing.shapes import closed, regular, toward
from converter.model.cells import Point
from converter.model.findings import Finding
from converter.model.notices import Notice

_MOST_RINGS = 300  # of each kind
_LOOKS = {
    "warning": ("Warning", palette.EARTH, "i"),
    "repaired": ("Repaired", palette.BLUE, "R"),
    "doubt": ("Worth a look", palette.VIOLET, "?"),
    "fault": ("Fault", palette.VERMILION, "!"),
}


def _rings(places: Sequence[Point], colour: str, sign: str, radius: float) -> list[Mark]:
    rings = [closed(regular(place, radius, 24)) for place in places]
    badges = [toward(place, 45, radius) for place in places]
    return [
        Stroke(rings, palette.WHITE, radius * 0.26),
        Stroke(rings, colour, radius * 0.13),
        Discs(badges, colour, radius * 0.42),
        Labels([(badge, sign) for badge in badges], palette.WHITE, radius * 0.62, bold=True),
    ]


def fault_layer(findings: Iterable[Finding], warnings: Iterable[Notice], radius: float) -> Layer:
    """One ring to a place, for the worst that is said of it."""
    kinds: dict[Point, str] = {}
    said = [(finding.at, str(finding.severity)) for finding in findings if finding.at]
    said += [(place, "warning") for notice in warnings for place in notice.places]
    for (x, y), kind in said:
        kinds.setdefault((round(x, 1), round(y, 1)), kind)
    marks: list[Mark] = []
    keys = []
    for kind, (meaning, colour, sign) in _LOOKS.items():
        if places := [place for place in kinds if kinds[place] == kind][:_MOST_RINGS]:
            marks += _rings(places, colour, sign, radius)
            keys.append(Key(meaning, _rings([(0.8, 0.55)], colour, sign, 0.45)))
    return Layer("faults", marks, keys)
