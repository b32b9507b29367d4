"""Looking for a map's faults."""

from converter.checks.doors import door_findings
from converter.checks.grid import grid_findings
from converter.checks.rooms import room_findings
from converter.checks.survey import Survey
from converter.checks.tokens import token_findings
from converter.checks.walls import wall_findings
from converter.model.board import Board
from converter.model.findings import SEVERITIES, Finding
from converter.raster.layout import Layout
from converter.repair.repairing import layout_of

_CHECKS = (grid_findings, room_findings, door_findings, wall_findings, token_findings)


def findings_of(board: Board) -> tuple[Finding, ...]:
    """What is wrong with a board's map, worst first."""
    return findings_in(layout_of(board))


def findings_in(layout: Layout) -> tuple[Finding, ...]:
    """The same for a layout. Findings of one severity and code are together, from the top of the map down."""
    survey = Survey(layout)
    found = [finding for check in _CHECKS for finding in check(survey)]
    codes = list(dict.fromkeys(finding.code for finding in found))

    def rank(finding: Finding) -> tuple[int, int, tuple[int, ...]]:
        return SEVERITIES.index(finding.severity), codes.index(finding.code), (finding.cell or ())[::-1]

    return tuple(sorted(found, key=rank))
