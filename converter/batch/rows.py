"""What became of each scene, and the table that says so."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from converter.batch.columns import in_columns
from converter.model.words import count_of
from converter.pipeline.summary import Summary
from converter.sources import PassedOver

Status = Literal["failed", "converted", "planned", "skipped"]

_WORST_FIRST: tuple[Status, ...] = ("failed", "converted", "planned", "skipped")
_CODES_SHOWN = 2


class Row(NamedTuple):
    status: Status
    name: str
    source: str
    output: Path | None = None
    summary: Summary | None = None
    error: str = ""
    thumbnail: bytes | None = None


def worst_first(rows: Iterable[Row]) -> list[Row]:
    """Failures, then the scenes with the most warnings. The order does not depend on which finished first."""

    def badness(row: Row) -> tuple[int, int, int, str, str]:
        warnings = row.summary.warnings if row.summary else ()
        kinds, times = len({notice.code for notice in warnings}), sum(notice.times for notice in warnings)
        return _WORST_FIRST.index(row.status), -kinds, -times, str(row.output), row.source

    return sorted(rows, key=badness)


def table_lines(rows: Sequence[Row]) -> Iterator[str]:
    """The scenes that were worked on, and then one example of each code of warning."""
    worked = [row for row in rows if row.status in ("failed", "converted")]
    if worked:
        heading = ("Scene", "Cells", "Walls", "Doors", "Tokens", "Warnings")
        yield from in_columns([heading, *map(_cells, worked)], numeric=range(1, 5))
        yield ""
    examples: dict[str, str] = {}
    scenes: Counter[str] = Counter()
    for summary in filter(None, (row.summary for row in worked)):
        scenes.update(dict.fromkeys((notice.code for notice in summary.warnings), 1))
        examples = {notice.code: notice.message for notice in reversed(summary.warnings)} | examples
    for code, count in scenes.most_common():
        yield f"warning: {code}, in {count_of(count, 'scene')}{', such as' if count > 1 else ''}: {examples[code]}"


def _cells(row: Row) -> tuple[str, ...]:
    if (summary := row.summary) is None:
        return row.name, "", "", "", "", "FAILED"
    times: Counter[str] = Counter()
    for notice in summary.warnings:
        times[notice.code] += notice.times
    codes = [code + (f" x{count}" if count > 1 else "") for code, count in times.most_common(_CODES_SHOWN)]
    warnings = f"{len(times)}: {', '.join(codes)}{', ...' if len(times) > _CODES_SHOWN else ''}" if times else "0"
    counts = (f"{count:,}" for count in (summary.walls, summary.doors, summary.tokens))
    return row.name, f"{summary.columns}x{summary.rows}", *counts, warnings


def totals_line(rows: Sequence[Row], passed_over: Sequence[PassedOver], folder: Path | None) -> str:
    """'Converted 40 scenes into out; 1 failed; 12 other files passed over.'"""
    counts = Counter(row.status for row in rows)
    verb, done = ("Would convert", counts["planned"]) if counts["planned"] else ("Converted", counts["converted"])
    parts = [f"{verb} {count_of(done, 'scene')}" + (f" into {folder}" if folder else "")]
    parts += [f"{counts['failed']:,} failed"] * bool(counts["failed"])
    parts += [f"{counts['skipped']:,} skipped as already there"] * bool(counts["skipped"])
    parts += [f"{count_of(len(passed_over), 'other file')} passed over"] * bool(passed_over)
    return "; ".join(parts) + "."
