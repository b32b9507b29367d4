"""What one build did, and the summary of it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from converter.model.notices import Notice
from converter.model.words import count_of
from converter.outputs.report import Row, advice_lines, table_lines, worst_first
from converter.project.record import FileState


@dataclass
class BuildOutcome:
    errors: list[str]
    warnings: list[str]
    passed_over: int
    made: int = 0  # outputs, of which each may be several files
    fresh: int = 0
    kept: dict[Path, FileState] = field(default_factory=dict)
    held: list[Path] = field(default_factory=list)  # modules that would have lost a scene
    orphans: list[Path] = field(default_factory=list)
    rows: list[list[Row]] = field(default_factory=list)  # of each scene, one for each output
    first_rows: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))  # of new files, by format
    steps: list[str] = field(default_factory=list)  # what to do with a new module

    def error_words(self) -> str:
        """A line for each, though a broken map fails in every output."""
        failures = sorted(row.error for rows in self.rows for row in rows if row.error)
        return "\n".join(dict.fromkeys("\n".join([*self.errors, *failures]).split("\n")))

    def work_lines(self) -> Iterator[str]:
        """The scenes that were worked on, and how to import what is new."""
        yield from table_lines(worst_first(list(map(_as_one, self.rows))))
        for rows in self.first_rows.values():
            yield from advice_lines(worst_first(rows))
        yield from self.steps

    def standing_lines(self) -> Iterator[str]:
        """What waits for the GM."""
        yield from (f"warning: {warning}" for warning in self.warnings)
        for path, state in sorted(self.kept.items()):
            if state == "changed":
                yield f"Kept {path}, which has been changed since it was written; delete it, or add --force."
            else:
                yield f"Kept {path}, which this project did not write; move or delete it to have it made."
        yield from (f"Kept {path} as it was, since one of its maps has failed." for path in self.held)
        yield from (f"Left {path}, whose source is gone or which is no longer asked for." for path in self.orphans)

    def totals_line(self) -> str:
        parts = [
            f"Made {count_of(self.made, 'output')}" if self.made else "Nothing was made",
            self.fresh and f"{self.fresh:,} up to date",
            (kept := len(self.kept) + len(self.held)) and f"{kept:,} kept",
            self.orphans and f"{len(self.orphans):,} left over",
            (errors := self.error_words()) and count_of(errors.count("\n") + 1, "error"),
            self.passed_over and f"{count_of(self.passed_over, 'other file')} passed over",
        ]
        return "; ".join(str(part) for part in parts if part) + "."


def _as_one(rows: list[Row]) -> Row:
    """A scene's row for the table, with what any of its outputs warned of."""
    summaries = [row.summary for row in rows if row.summary]
    if len(summaries) < len(rows):
        return next(row for row in rows if not row.summary)
    warnings: dict[tuple[str, str], Notice] = {one[:2]: one for summary in summaries for one in summary.warnings}
    fullest = max(summaries, key=lambda summary: (len(summary.findings), summary.tokens, summary.doors))
    return rows[0]._replace(summary=fullest._replace(warnings=tuple(warnings.values())))
