"""What the sources hold, what became of each scene and which most need work, in words and as JSON."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from converter import progress
from converter.files.json_layout import indented
from converter.model.notices import harm_in, kind_of
from converter.model.words import count_of
from converter.outputs.making import Converted, floor_paths
from converter.outputs.plan import OutputTarget
from converter.outputs.summary import Summary, cells_of
from converter.sources.found import Discovery, Failed, Found, PassedOver
from converter.writers import IndexCard

Status = Literal["failed", "converted", "planned", "skipped"]

REPORT_FORMAT = "vttgrid-report"

_WORST_FIRST: tuple[Status, ...] = ("failed", "converted", "planned", "skipped")
_CODES_SHOWN = 2
_MOST_NAME_CHARACTERS = 40
_MOST_PROJECTS_NAMED = 10


class Row(NamedTuple):
    status: Status
    name: str
    source: str
    output: Path | None = None
    summary: Summary | None = None
    error: str = ""
    thumbnail: bytes | None = None
    card: IndexCard | None = None
    floor_files: Mapping[str, Path] = {}  # of the floors that `output` does not hold
    skipped_files: Sequence[Path] = ()  # of those floors, or the opening one, that an earlier run wrote

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.output, *self.floor_files.values()) if path]

    @classmethod
    def of(cls, status: Status, scene: Found, target: OutputTarget) -> "Row":
        order = target.orders[scene]
        return cls(status, order.name if target.output.is_batch else scene.name, scene.label, order.path)

    def with_result(self, converted: Converted) -> "Row":
        rendered = converted.rendered
        row = self._replace(summary=converted.summary, card=rendered.card, thumbnail=rendered.thumbnail)
        return row._replace(floor_files=floor_paths(rendered, self.output)) if self.output else row


def worst_first(rows: list[Row]) -> list[Row]:
    """Which finished first makes no difference."""
    return sorted(rows, key=lambda row: (badness(row), row.name, row.source)) if len(rows) > 1 else rows


def failure_row(failure: Failed) -> Row:
    return Row("failed", Path(failure.label).name or failure.label, failure.label, error=str(failure.error))


def badness(row: Row) -> list[int]:
    """The worst is least: failures, then faults where they were looked for, then warnings."""
    times = times_by_code(row)
    counts = *harm_in(row.summary.findings if row.summary else ()), sum(kind_of(code).gravity for code in times)
    return [_WORST_FIRST.index(row.status), *(-count for count in counts), -times.total()]


def times_by_code(row: Row) -> Counter[str]:
    times: Counter[str] = Counter()
    for notice in row.summary.warnings if row.summary else ():
        times[notice.code] += notice.times
    return times


def totals_line(rows: Sequence[Row], passed_over: Sequence[PassedOver], folder: Path | None) -> str:
    """'Converted 40 scenes into out; 1 failed; 12 other files passed over.'"""
    counts = Counter(row.status for row in rows)
    verb, done = ("Would convert", counts["planned"]) if counts["planned"] else ("Converted", counts["converted"])
    parts = [f"{verb} {count_of(done, 'scene')}" + (f" into {folder}" if folder else "")]
    floor_files = sum(path not in row.skipped_files for row in rows for path in row.floor_files.values())
    parts += [f"{count_of(floor_files, 'more file')} for other floors"] * bool(floor_files)
    parts += [f"{counts['failed']:,} failed"] * bool(counts["failed"])
    parts += [f"{counts['skipped']:,} skipped as already there"] * bool(counts["skipped"])
    parts += [f"{count_of(len(passed_over), 'other file')} passed over"] * bool(passed_over)
    projects = [f"{other.label} {other.reason}." for other in passed_over if other.needs_export]
    return " ".join([*projects[:_MOST_PROJECTS_NAMED], "; ".join(parts) + "."])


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


def advice_lines(rows: Sequence[Row]) -> list[str]:
    name, advice = example_of_advice(rows)
    return [f"For example, for {name}:", *(f"  {line}" for line in advice)] if name else list(advice)


def example_of_advice(rows: Sequence[Row]) -> tuple[str, tuple[str, ...]]:
    """What to do with the files: the fullest for a map of one floor, with its name unless it holds for all."""
    advised = [(row.name, row.summary) for row in rows if row.summary and row.summary.advice]
    if not advised:
        return "", ()
    name, summary = max(advised, key=lambda pair: (not pair[1].floors, len(pair[1].advice)))
    return "" if all(other.advice == summary.advice for _, other in advised) else name, summary.advice


def _cells(row: Row) -> tuple[str, ...]:
    if (summary := row.summary) is None:
        return row.name, "", "", "", "", "FAILED"
    times = times_by_code(row)
    codes = sorted(times, key=lambda code: (-kind_of(code).gravity, -times[code]))
    shown = [code + (f" x{times[code]}" if times[code] > 1 else "") for code in codes[:_CODES_SHOWN]]
    warnings = ", ".join(shown) + (f" and {len(codes) - _CODES_SHOWN} more" if len(codes) > _CODES_SHOWN else "")
    counts = (f"{count:,}" for count in (summary.walls, summary.doors, summary.tokens))
    floors = f", {len(summary.floors)} floors" if summary.floors else ""
    return row.name, f"{summary.grid.columns}x{summary.grid.rows}{floors}", *counts, warnings or "none"


def in_columns(rows: Sequence[Sequence[str]], numeric: Container[int] = (), whole: bool = False) -> Iterator[str]:
    """Lines with the `numeric` columns set to the right. A long first cell loses its middle, unless `whole`."""
    rows = [(row[0] if whole else _shortened(row[0]), *row[1:]) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell.rjust(widths[at]) if at in numeric else cell.ljust(widths[at]) for at, cell in enumerate(row))
        yield "  ".join(cells).rstrip()


def _shortened(name: str) -> str:
    half = _MOST_NAME_CHARACTERS // 2
    return name if len(name) <= _MOST_NAME_CHARACTERS else f"{name[: half - 3]}...{name[-half:]}"


def report_bytes(rows: Sequence[Row], passed_over: Sequence[PassedOver]) -> bytes:
    scenes, others = [_row_to_json(row) for row in rows], passed_over_to_json(passed_over)
    return indented({"format": REPORT_FORMAT, "version": 1, "scenes": scenes, "passed_over": others})


def passed_over_to_json(passed_over: Sequence[PassedOver]) -> list[dict[str, str]]:
    return [{"source": other.label, "reason": other.reason} for other in passed_over]


def _row_to_json(row: Row) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": row.name, "source": row.source, "status": row.status}
    entry |= {"error": row.error} if row.error else {"output": row.output and str(row.output)}
    if summary := row.summary:
        entry |= {"columns": summary.grid.columns, "rows": summary.grid.rows}
        entry |= {"walls": summary.walls, "doors": summary.doors, "tokens": summary.tokens}
        if summary.floors:
            entry["floors"] = [
                {"name": one, "output": str(row.floor_files.get(one, row.output))}
                for one in summary.floors
                if row.output
            ]
        entry["warnings"] = [
            {"code": one.code, "message": one.message, "count": one.times, "cells": cells_of(one, summary.grid)}
            for one in summary.warnings
        ]
    return entry


class Listing:
    """Keeps only each scene's name, id and source, never its content."""

    def __init__(self, discoveries: Iterable[Discovery]) -> None:
        self.scenes: list[dict[str, str | None]] = []
        self.passed_over: list[PassedOver] = []
        self.failures: list[Failed] = []
        for discovery in discoveries:
            if isinstance(discovery, Found):
                self.scenes.append({"name": discovery.name, "id": discovery.id or None, "source": discovery.holder})
                progress.report(f"looking for scenes, {len(self.scenes):,} so far")
            elif isinstance(discovery, PassedOver):
                self.passed_over.append(discovery)
            else:
                self.failures.append(discovery)

    def lines(self) -> Iterator[str]:
        rows = [[text or "" for text in scene.values()] for scene in self.scenes]
        return in_columns([("Scene", "Id", "Source"), *rows] if rows else [], whole=True)

    def totals(self) -> str:
        others = f"; {count_of(len(self.passed_over), 'other file')} passed over (--json says why)"
        return f"{count_of(len(self.scenes), 'scene')}{others if self.passed_over else ''}."

    def json_bytes(self) -> bytes:
        failed = [{"source": failure.label, "error": str(failure.error)} for failure in self.failures]
        passed_over = passed_over_to_json(self.passed_over)
        return indented({"scenes": self.scenes, "failed": failed, "passed_over": passed_over})


def plan_line(row: Row) -> str:
    line = f"{row.source} -> {row.output or 'standard output'}"
    if row.status == "skipped":
        return f"{line} (skipped: it exists)"
    return f"{line} (exists)" if row.output and row.output.exists() else line


def lone_lines(rows: list[Row], totals: str) -> list[str]:
    lines: list[str] = []
    for row in rows:
        if row.summary:
            lines += [*row.summary.lines, *(f"Wrote {path}" for path in row.files if path not in row.skipped_files)]
        elif row.status == "skipped":
            lines.append(f"Skipped {row.output}, which is already there.")
    return [*lines, *filter(None, [totals])]
