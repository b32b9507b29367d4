"""The page's list of findings and warnings, one entry to a kind."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from converter.model.cells import Point, cell_at, cell_name
from converter.model.findings import Finding
from converter.model.notices import Notice, merged
from converter.model.words import plain


class Place(NamedTuple):
    cell: str
    x: float
    y: float


class Remark(NamedTuple):
    message: str
    times: int
    places: list[Place]


class Trouble(NamedTuple):
    severity: str  # a finding's, or 'warning'
    advice: str
    remarks: list[Remark]


def troubles_of(findings: Sequence[Finding], warnings: Sequence[Notice]) -> list[Trouble]:
    """Worst first, with harmless notes last. A warning is left out where findings of its code say more."""
    kinds: dict[tuple[str, str, str], list[Notice]] = {}
    for finding in findings:
        notice = Notice(finding.code, finding.message, (finding.at,) if finding.at else ())
        kinds.setdefault((finding.severity, finding.code, finding.advice), []).append(notice)
    found = {finding.code for finding in findings}
    for notice in warnings:
        if notice.code not in found:
            kinds.setdefault(("warning", notice.code, ""), []).append(notice)
    troubles = [Trouble(severity, advice, _remarks(notices)) for (severity, _, advice), notices in kinds.items()]
    return sorted(troubles, key=lambda trouble: trouble.severity == "note")


def _remarks(notices: Iterable[Notice]) -> list[Remark]:
    return [Remark(notice.message, notice.times, _places(notice.places)) for notice in merged(notices)]


def _places(points: Sequence[Point]) -> list[Place]:
    by_cell = {cell_name(cell_at(point)): point for point in points}
    return [Place(name, plain(x), plain(y)) for name, (x, y) in by_cell.items()]
