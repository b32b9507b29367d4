"""Checking one document for faults."""

from typing import NamedTuple

from converter import progress
from converter.errors import blame
from converter.files.document import Document
from converter.model.findings import Finding
from converter.model.notices import Notice, merged
from converter.pipeline.setup import Setup
from converter.pipeline.stages import Stages
from converter.readers import read_scene
from converter.readers.options import ReadOptions


class Checked(NamedTuple):
    """Small enough to send back from a worker."""

    name: str
    source: str
    findings: tuple[Finding, ...]
    warnings: tuple[Notice, ...]  # what reading the map guessed or dropped

    def is_sound(self, strict: bool = False) -> bool:
        if strict:
            return not self.findings and not self.warnings
        return not any(finding.needs_attention for finding in self.findings)


def check(document: Document, reading: ReadOptions, setup: Setup) -> Checked:
    """Nothing is annotated, so the time does not grow with the tokens."""
    from converter.checks import findings_in

    progress.report("reading")
    stages = Stages(read_scene(document, reading), setup)
    with blame(document.label):
        layout = stages.layout
        progress.report("checking")
        findings = findings_in(layout)
    warnings = merged([*stages.scene.warnings, *layout.ground.warnings])
    return Checked(stages.scene.name, document.label, findings, warnings)
