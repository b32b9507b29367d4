"""The page's list of faults and warnings, each with links to its places."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from converter.model.cells import Point
from converter.model.grid import Grid
from converter.model.notices import PLACES_KEPT, Finding, Notice
from converter.model.words import plain


class PlaceLink(NamedTuple):
    cell: str
    points: list[float]  # x and y, of the place or of a gap's two ends


class Remark(NamedTuple):
    message: str
    times: int
    places: list[PlaceLink]


class Trouble(NamedTuple):
    severity: str  # a finding's, or 'warning'
    code: str
    advice: str
    remarks: list[Remark]

    @property
    def as_notice(self) -> Notice:
        return Notice(self.code, self.remarks[0].message, times=sum(remark.times for remark in self.remarks))


class _Instance(NamedTuple):
    message: str
    times: int
    links: Iterable[PlaceLink]


def troubles_of(grid: Grid, findings: Sequence[Finding], warnings: Sequence[Notice]) -> list[Trouble]:
    """Worst first, with harmless notes last. A warning is left out where findings of its code say more."""

    def link(at: Point, *ends: Point) -> PlaceLink:
        return PlaceLink(grid.name_at(at), [plain(value, 6) for point in ends or [at] for value in point])

    kinds: dict[tuple[str, str, str], list[_Instance]] = {}
    for one in findings:
        links = [link(one.at, *one.gap or ())] if one.at else []
        kinds.setdefault((one.severity, one.code, one.advice), []).append(_Instance(one.message, 1, links))
    found = {finding.code for finding in findings}
    for notice in warnings:
        if notice.code not in found:
            instance = _Instance(notice.message, notice.times, map(link, notice.places))
            kinds.setdefault(("warning", notice.code, ""), []).append(instance)
    troubles = [Trouble(*kind, _remarks(instances)) for kind, instances in kinds.items()]
    return sorted(troubles, key=lambda trouble: trouble.severity == "note")


def _remarks(instances: Iterable[_Instance]) -> list[Remark]:
    """Each message once, with each of its cells once."""
    by_message: dict[str, list[_Instance]] = {}
    for instance in instances:
        by_message.setdefault(instance.message, []).append(instance)
    remarks = []
    for message, alike in by_message.items():
        links = {link.cell: link for one in alike for link in one.links}
        remarks.append(Remark(message, sum(one.times for one in alike), list(links.values())[:PLACES_KEPT]))
    return remarks
