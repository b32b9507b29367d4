"""The page's list of faults and warnings, each with links to its places."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from converter.model.building import place_on
from converter.model.cells import Point
from converter.model.grid import Grid
from converter.model.notices import PLACES_KEPT, SEVERITIES, Finding, Notice
from converter.model.words import plain


class PlaceLink(NamedTuple):
    cell: str
    points: list[float]  # x and y, of the place or of a gap's two ends
    tab: int  # its floor's


class FloorFindings(NamedTuple):
    floor: str  # nothing, on a map of one floor
    findings: Sequence[Finding]
    warnings: Sequence[Notice]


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


def place_link(grid: Grid, tab: int, floor: str, at: Point, *ends: Point) -> PlaceLink:
    points = [plain(value, 6) for point in ends or [at] for value in point]
    return PlaceLink(place_on(floor, grid.name_at(at)), points, tab)


def troubles_of(grid: Grid, floors: Sequence[FloorFindings]) -> list[Trouble]:
    """Worst first, with harmless notes last. A warning is left out where findings of its code say more."""
    kinds: dict[tuple[str, str, str], list[Remark]] = {}
    for tab, (name, findings, _) in enumerate(floors):
        for one in findings:
            links = [place_link(grid, tab, name, one.at, *one.gap or ())] if one.at else []
            kinds.setdefault((one.severity, one.code, one.advice), []).append(Remark(one.message, 1, links))
    kinds = dict(sorted(kinds.items(), key=lambda kind: SEVERITIES.index(kind[0][0])))
    told: set[Notice] = set()  # one that has no place may come with every floor
    for tab, (name, findings, warnings) in enumerate(floors):
        found = {finding.code for finding in findings}
        for notice in (one for one in warnings if one.code not in found and one not in told):
            links = [place_link(grid, tab, name, at) for at in notice.places]
            kinds.setdefault(("warning", notice.code, ""), []).append(Remark(notice.message, notice.times, links))
        told.update(one for one in warnings if not one.places)
    troubles = [Trouble(*kind, _merged(remarks)) for kind, remarks in kinds.items()]
    return sorted(troubles, key=lambda trouble: trouble.severity == "note")


def _merged(remarks: Iterable[Remark]) -> list[Remark]:
    """Each message once, with each of its cells once."""
    times: Counter[str] = Counter()
    links: dict[str, dict[str, PlaceLink]] = defaultdict(dict)
    for remark in remarks:
        times[remark.message] += remark.times
        links[remark.message] |= {link.cell: link for link in remark.places}
    return [Remark(message, count, list(links[message].values())[:PLACES_KEPT]) for message, count in times.items()]
