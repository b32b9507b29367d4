"""What became of each scene, and which most need the GM's work."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from converter.model.findings import trouble_in
from converter.model.words import count_of
from converter.pipeline.summary import Summary
from converter.sources import PassedOver

Status = Literal["failed", "converted", "planned", "skipped"]

_WORST_FIRST: tuple[Status, ...] = ("failed", "converted", "planned", "skipped")
# How much a kind of warning says that a scene needs the GM's work. Any other kind counts 1.
_GRAVITY = {
    "passage-sealed": 10,
    "walls-enlarged": 5,
    "token-in-wall": 3,
    "gap-closed": 2,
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
    """Failures, then faults where they were looked for, then warnings. Which finished first makes no difference."""

    def badness(row: Row) -> tuple[int, list[int], int, int, str, str]:
        times = times_by_code(row)
        gravity = sum(map(gravity_of, times))
        trouble = [-count for count in trouble_in(row.summary.findings if row.summary else ())]
        return _WORST_FIRST.index(row.status), trouble, -gravity, -times.total(), str(row.output), row.source

    return sorted(rows, key=badness)


def gravity_of(code: str) -> int:
    return _GRAVITY.get(code, 1)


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
    parts += [f"{counts['failed']:,} failed"] * bool(counts["failed"])
    parts += [f"{counts['skipped']:,} skipped as already there"] * bool(counts["skipped"])
    parts += [f"{count_of(len(passed_over), 'other file')} passed over"] * bool(passed_over)
    return "; ".join(parts) + "."
