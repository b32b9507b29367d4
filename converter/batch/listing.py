"""A list of the scenes that some sources hold."""

from collections.abc import Iterable, Iterator

from converter import progress
from converter.batch.columns import in_columns
from converter.batch.report import json_bytes, passed_over_to_json
from converter.model.words import count_of
from converter.sources import Failed, Finding, Found, PassedOver


class Listing:
    """Keeps only each scene's name, id and source, never its content."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.scenes: list[dict[str, str | None]] = []
        self.passed_over: list[PassedOver] = []
        self.failures: list[Failed] = []
        for finding in findings:
            if isinstance(finding, Found):
                self.scenes.append({"name": finding.name, "id": finding.id or None, "source": finding.holder})
                progress.report(f"looking for scenes, {len(self.scenes):,} so far")
            elif isinstance(finding, PassedOver):
                self.passed_over.append(finding)
            else:
                self.failures.append(finding)

    def lines(self) -> Iterator[str]:
        rows = [[text or "" for text in scene.values()] for scene in self.scenes]
        return in_columns([("Scene", "Id", "Source"), *rows] if rows else [], whole=True)

    def totals(self) -> str:
        others = f"; {count_of(len(self.passed_over), 'other file')} passed over (--json says why)"
        return f"{count_of(len(self.scenes), 'scene')}{others if self.passed_over else ''}."

    def json_bytes(self) -> bytes:
        failed = [{"source": failure.label, "error": str(failure.error)} for failure in self.failures]
        passed_over = passed_over_to_json(self.passed_over)
        return json_bytes({"scenes": self.scenes, "failed": failed, "passed_over": passed_over})
