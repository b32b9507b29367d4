"""The files that describe a whole batch: the JSON report, and the index of prep sheets."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from converter.batch.converting import Batch
from converter.batch.report import REPORT_FORMAT, report_bytes
from converter.batch.rows import Row
from converter.errors import InputError
from converter.files.document import read_file
from converter.model.notices import Notice, merged
from converter.pipeline.summary import Summary

_MARK_WITHIN_BYTES = 1024


def save_report(batch: Batch, rows: Sequence[Row], path: Path) -> None:
    _save(batch, path, report_bytes(rows, batch.survey.passed_over), mark=f'"format": "{REPORT_FORMAT}"'.encode())


def save_index(batch: Batch, rows: Sequence[Row], path: Path) -> None:
    """List every sheet that is there, in the table's order. One that a resumed batch skipped has no thumbnail."""
    from converter.writers.html.index import IndexEntry, render_index

    if not any(row.summary for row in rows) and path.exists():
        return  # nothing is new, and the earlier index says more
    for_players = batch.job.writing.players
    if for_players:  # warnings are the GM's, and so is the order that they give
        rows = sorted(rows, key=lambda row: row.name)
    entries = [
        IndexEntry(
            name=row.name,
            href=row.output.relative_to(path.parent).as_posix(),
            thumbnail=row.thumbnail,
            warnings=_remarks(row.summary) if row.summary and not for_players else (),
            size_words=f"{row.summary.columns} by {row.summary.rows} cells" if row.summary else "From an earlier run",
        )
        for row in rows
        if row.output and not row.error
    ]
    if entries:
        page = render_index(entries)
        _save(batch, path, page, mark=page.partition(b"<title>")[0])


def _remarks(summary: Summary) -> tuple[Notice, ...]:
    """A sheet's faults, one of each kind, and then its other warnings."""
    examples = {finding.code: finding.message for finding in reversed(summary.findings)}
    faults = merged(Notice(finding.code, examples[finding.code]) for finding in summary.findings)
    return (*faults, *(notice for notice in summary.warnings if notice.code not in examples))


def _save(batch: Batch, path: Path, data: bytes, mark: bytes) -> None:
    """A resumed batch replaces its own earlier overview, known by `mark`, but nobody else's file."""
    is_ours = False
    with suppress(InputError, OSError):
        is_ours = batch.is_resumed and path.is_file() and mark in read_file(path, _MARK_WITHIN_BYTES)
    batch.save({path: data}, force=batch.job.force or is_ours)
