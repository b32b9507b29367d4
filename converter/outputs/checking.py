"""`check`: one document's faults, in words and as JSON."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from converter.encounter import Encounter
from converter.encounter.setup import Setup
from converter.files.document import Document
from converter.model.building import floors_of
from converter.model.cell_names import cell_name
from converter.model.grid import Grid
from converter.model.notices import Finding, Notice, Severity, harm_in, merged
from converter.model.stored import notice_to_json
from converter.model.words import count_of, listed, plain
from converter.options import ReadOptions
from converter.outputs.floors import warnings_by_floor
from converter.outputs.summary import warning_lines

CHECK_FORMAT, CHECK_VERSION = "vttgrid-check", 1

_NOUNS: dict[Severity, str] = {"fault": "fault", "doubt": "doubt", "repaired": "repair", "note": "note"}
_MOST_SPELT_OUT = 3
_MOST_CELLS_NAMED = 8


class Checked(NamedTuple):
    """Small enough to send back from a worker."""

    name: str
    source: str
    grid: Grid
    by_floor: Mapping[str, tuple[Finding, ...]]  # a map of one floor has them under no name
    warnings: tuple[Notice, ...]  # what reading the map guessed or dropped

    @property
    def findings(self) -> list[Finding]:
        return [finding for findings in self.by_floor.values() for finding in findings]

    def is_sound(self, strict: bool = False) -> bool:
        if strict:
            return not self.findings and not self.warnings
        return not any(finding.needs_attention for finding in self.findings)


def check(document: Document, reading: ReadOptions, setup: Setup) -> Checked:
    encounter = Encounter.of_document(document, reading, setup)
    scene, findings, warnings = encounter.scene, {}, {}
    for floor in floors_of(scene):
        findings[floor.floor if scene.other_floors else ""] = encounter.check_floor(floor.floor)
        warnings[floor.floor] = [*floor.warnings, *encounter.layers.layout(floor)[0].ground.warnings]
    return Checked(scene.name, document.label, scene.grid, findings, merged(warnings_by_floor(warnings)))


def report_lines(checked: Checked, title: str, strict: bool, spells_all: bool, with_notes: bool) -> Iterator[str]:
    """A heading, then each kind of finding with its advice. Unless it `spells_all`, notes take one line a kind."""
    counts = Counter(finding.severity for finding in checked.findings if with_notes or finding.needs_attention)
    tally = [count_of(count, _NOUNS[severity]) for severity, count in counts.items()]
    tally += [count_of(len(checked.warnings), "warning")] if strict and checked.warnings else []
    yield f"{title}: " + ", ".join(["no faults", *tally] if checked.is_sound(strict) else tally)
    for floor, findings in checked.by_floor.items():
        lines = list(_floor_lines([one for one in findings if one.severity in counts], spells_all))
        yield from [f"  {floor}:", *(f"  {line}" for line in lines)] if floor and lines else lines
    if strict:
        yield from (f"  {line}" for line in warning_lines(checked.warnings, checked.grid, len(checked.by_floor)))


def _floor_lines(findings: Sequence[Finding], spells_all: bool) -> Iterator[str]:
    for (_, severity), alike in groupby(findings, key=lambda finding: finding[:2]):
        group = list(alike)
        is_folded = severity == "note" and not spells_all
        lines = _note_lines(group) if is_folded else _fault_lines(group, len(group) if spells_all else _MOST_SPELT_OUT)
        yield from (f"  {'' if index else severity:<9}{line}" for index, line in enumerate(lines))


def harmless_lines(results: Sequence[Checked]) -> Iterator[str]:
    """The notes of several scenes, in one line for each kind."""
    kinds: dict[str, list[tuple[Checked, Finding, str]]] = {}
    for checked in results:
        for floor, findings in checked.by_floor.items():
            for note in (one for one in findings if not one.needs_attention):
                kinds.setdefault(note.code, []).append((checked, note, floor))
    if kinds:
        yield "Harmless, or usually meant (--all lists them):"
    for notes in sorted(kinds.values(), key=lambda notes: -notes[0][1].harm):
        (first, note, floor), scenes = notes[0], count_of(len({checked.source for checked, *_ in notes}), "scene")
        yield f"  {len(notes):,} in {scenes}, such as '{first.name}', {floor and f'{floor}, '}{_placed(note)}"


def _fault_lines(group: Sequence[Finding], told: int) -> Iterator[str]:
    for line, times in Counter(map(_placed, group[:told])).items():
        yield line + (f" ({times:,} times)" if times > 1 else "")
    yield from _likewise(group, told)
    yield from dict.fromkeys(f"> {finding.advice}" for finding in group)


def _note_lines(group: Sequence[Finding]) -> Iterator[str]:
    others = f" --all lists {len(group) - 1:,} more." if group[1:] else ""
    yield f"{_placed(group[0])} {group[0].advice}{others}"


def _placed(finding: Finding) -> str:
    return finding.message if finding.cell is None else f"{cell_name(finding.cell)}: {finding.message}"


def _likewise(group: Sequence[Finding], told: int) -> Iterator[str]:
    """The cells of the findings after the first few. A fault is never left unnamed."""
    known = {finding.cell for finding in group[:told]}
    cells = list(dict.fromkeys(cell_name(one.cell) for one in group[told:] if one.cell and one.cell not in known))
    if cells:
        yield f"Likewise at {listed(cells, len(cells) if group[0].severity == 'fault' else _MOST_CELLS_NAMED)}."


def worst_first(results: Sequence[Checked]) -> list[Checked]:
    return sorted(results, key=lambda checked: harm_in(checked.findings), reverse=True)


def totals_line(results: Sequence[Checked], failures: int, strict: bool) -> str:
    sound = sum(checked.is_sound(strict) for checked in results)
    counts = f"{sound:,} sound, {len(results) - sound:,} to look at" + (f", {failures:,} failed" if failures else "")
    names = [f"'{checked.name}'" for checked in worst_first(results) if not checked.is_sound(strict)]
    worst = f" Worst first: {listed(names)}." if names else ""
    return f"{count_of(len(results) + failures, 'scene')}: {counts}.{worst}"


def report_to_json(results: Sequence[Checked], failures: Sequence[tuple[str, str]], strict: bool) -> dict[str, Any]:
    """`failures` are pairs of a source and the sentence that says why it failed."""
    scenes = [
        {
            "name": checked.name,
            "source": checked.source,
            "sound": checked.is_sound(strict),
            "findings": [_finding_to_json(one, floor) for floor, found in checked.by_floor.items() for one in found],
            "warnings": list(map(notice_to_json, checked.warnings)),
        }
        for checked in results
    ]
    failed = [{"source": source, "error": error} for source, error in failures]
    return {"format": CHECK_FORMAT, "version": CHECK_VERSION, "scenes": scenes, "failed": failed}


def _finding_to_json(finding: Finding, floor: str) -> dict[str, Any]:
    return {
        "code": finding.code,
        "severity": finding.severity,
        "message": finding.message,
        "advice": finding.advice,
        "at": finding.at and [plain(value, 6) for value in finding.at],
        "cell": finding.cell and list(finding.cell),
        "cell_name": finding.cell and cell_name(finding.cell),
    } | ({"floor": floor} if floor else {})
