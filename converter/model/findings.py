"""What `check` finds wrong with a map."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from converter.model.cells import Cell, Point, cell_at

# Worst first: wrong; probably wrong; wrong in the map, but mended on the board; harmless.
Severity = Literal["fault", "doubt", "repaired", "note"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)


class Finding(NamedTuple):
    code: str
    severity: Severity
    message: str
    advice: str
    at: Point | None = None

    @property
    def cell(self) -> Cell | None:
        return None if self.at is None else cell_at(self.at)

    @property
    def needs_attention(self) -> bool:
        """Whether the map itself wants changing. One with nothing but notes is sound."""
        return self.severity != "note"


def trouble_in(findings: Sequence[Finding]) -> tuple[int, ...]:
    """How many faults, doubts and repairs there are, for putting the worst maps first."""
    return tuple(sum(finding.severity == severity for finding in findings) for severity in SEVERITIES[:3])
