"""The files that describe a whole batch: the JSON report, and the index of prep sheets."""

from collections.abc import Sequence
from pathlib import Path

from converter.batch.converting import Batch
from converter.batch.report import REPORT_FORMAT, report_bytes
from converter.batch.rows import Row
from converter.errors import InputError
from converter.files.document import read_file
from converter.files.saving import save


def save_report(batch: Batch, rows: Sequence[Row], path: Path, resuming: bool) -> None:
    force = batch.job.force or (resuming and _starts_with_mark(path, REPORT_FORMAT))
    save({path: report_bytes(rows, batch.survey.passed_over)}, force=force, inputs=batch.inputs)


def _starts_with_mark(path: Path, mark: str) -> bool:
    """A resumed batch replaces its own earlier overview, but nobody else's file."""
    try:
        return path.is_file() and mark.encode() in read_file(path, 1024)
    except InputError:
        return False
