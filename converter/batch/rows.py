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
# How much a kind of warning says that a scene needs the GM's work. Any other kind counts 1.
_GRAVITY = {
    "passage-sealed": 10,
    "walls-enlarged": 5,
    "token-in-wall": 3,
    "decorations-ignored": 0,
    "stat-defaulted": 0,
}


class Row(NamedTuple):
    status: Status
    name: str
    source: str
    output: Path | None = None
    summary: Summary | None = None
    error: str = ""
    thumbnail: bytes | None = None


def worst_first(rows: Iterable[Row]) -> list[Row]:
    """Failures, then the scenes with the gravest warnings. The order does not depend on which finished first."""

    def badness(row: Row) -> tuple[int, int, int, str, str]:
        times = _times_by_code(row)
        gravity = sum(map(_gravity, times))
        return _WORST_FIRST.index(row.status), -gravity, -times.total(), str(row.output), row.source

    return sorted(rows, key=badness)


def _gravity(code: str) -> int:
    return _GRAVITY.get(code, 1)


def _times_by_code(row: Row) -> Counter[str]:
    times: Counter[str] = Counter()
    for notice in row.summary.warnings if row.summary else ():
        times[notice.code] += notice.times
    return times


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
    """What to do with the files. Advice that differs from scene to scene is given for one, as an example."""
    advised = [(row.name, row.summary.advice) for row in rows if row.summary and row.summary.advice]
    if not advised:
        return []
    name, advice = max(advised, key=lambda pair: len(pair[1]))
    if all(other == advice for _, other in advised):
        return list(advice)
    return [f"For example, for {name}:", *(f"  {line}" for line in advice)]


def _cells(row: Row) -> tuple[str, ...]:
    if (summary := row.summary) is None:
        return row.name, "", "", "", "", "FAILED"
    times = _times_by_code(row)
    codes = sorted(times, key=lambda code: (-_gravity(code), -times[code]))
    shown = [code + (f" x{times[code]}" if times[code] > 1 else "") for code in codes[:_CODES_SHOWN]]
    warnings = ", ".join(shown) + (f" and {len(codes) - _CODES_SHOWN} more" if len(codes) > _CODES_SHOWN else "")
    counts = (f"{count:,}" for count in (summary.walls, summary.doors, summary.tokens))
    return row.name, f"{summary.columns}x{summary.rows}", *counts, warnings or "none"


def totals_line(rows: Sequence[Row], passed_over: Sequence[PassedOver], folder: Path | None) -> str:
    """'Converted 40 scenes into out; 1 failed; 12 other files passed over.'"""
    counts = Counter(row.status for row in rows)
    verb, done = ("Would convert", counts["planned"]) if counts["planned"] else ("Converted", counts["converted"])
    parts = [f"{verb} {count_of(done, 'scene')}" + (f" into {folder}" if folder else "")]
    parts += [f"{counts['failed']:,} failed"] * bool(counts["failed"])
    parts += [f"{counts['skipped']:,} skipped as already there"] * bool(counts["skipped"])
    parts += [f"{count_of(len(passed_over), 'other file')} passed over"] * bool(passed_over)
    return "; ".join(parts) + "."
