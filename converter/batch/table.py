"""What a batch prints when it ends: the table of scenes, and what to do with the files."""

from collections import Counter
from collections.abc import Iterator, Sequence

from converter.batch.columns import in_columns
from converter.batch.rows import Row, gravity_of, times_by_code
from converter.model.words import count_of

_CODES_SHOWN = 2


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
    times = times_by_code(row)
    codes = sorted(times, key=lambda code: (-gravity_of(code), -times[code]))
    shown = [code + (f" x{times[code]}" if times[code] > 1 else "") for code in codes[:_CODES_SHOWN]]
    warnings = ", ".join(shown) + (f" and {len(codes) - _CODES_SHOWN} more" if len(codes) > _CODES_SHOWN else "")
    counts = (f"{count:,}" for count in (summary.walls, summary.doors, summary.tokens))
    return row.name, f"{summary.columns}x{summary.rows}", *counts, warnings or "none"
