"""Looking for a map's faults."""

from converter.model.board import Board
from converter.model.findings import Finding


def findings_of(board: Board) -> tuple[Finding, ...]:
    """What is wrong with a board's map, worst first."""
    return ()
