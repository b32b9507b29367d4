"""Rings round what was repaired and what looks wrong."""

from collections.abc import Sequence

from converter.drawing import palette
from converter.drawing.marks import Discs, Key, Labels, Layer, Mark, Stroke
from converter.drawing.shapes import closed, regular, toward
from converter.model.cells import Point
from converter.model.findings import Finding

_MOST_RINGS = 300  # of each kind
_LOOKS = {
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


def fault_layer(findings: Sequence[Finding], radius: float) -> Layer:
    """The worst are painted last. Notes get no ring, but for the one that tells of a repair."""
    marks: list[Mark] = []
    keys = []
    for severity, (meaning, colour, sign) in _LOOKS.items():
        places = [finding.at for finding in findings if finding.at and _severity(finding) == severity]
        if places:
            marks += _rings(places[:_MOST_RINGS], colour, sign, radius)
            keys.append(Key(meaning, _rings([(0.8, 0.55)], colour, sign, 0.45)))
    return Layer("faults", marks, keys)


def _severity(finding: Finding) -> str:
    return "repaired" if finding.code == "standing-moved" else finding.severity
