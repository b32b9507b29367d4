"""Converting one document into one output."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from converter import progress
from converter.errors import InputError, blame
from converter.files.document import Document
from converter.files.saving import save
from converter.model.notices import Notice, merged
from converter.model.words import count_of
from converter.pipeline.setup import Setup
from converter.pipeline.stages import Stages
from converter.pipeline.summary import Summary, summarise
from converter.readers import read_scene
from converter.readers.options import ReadOptions
from converter.writers.registry import Writer, stem_of
from converter.writers.request import Rendered, Request, WriteOptions


@dataclass(frozen=True)
class Job:
    """How to convert, whatever the document. It can be sent to another process."""

    writer: Writer
    reading: ReadOptions = field(default_factory=ReadOptions)
    setup: Setup = field(default_factory=Setup)
    writing: WriteOptions = field(default_factory=WriteOptions)
    force: bool = False
    strict: bool = False


class Converted(NamedTuple):
    stages: Stages
    rendered: Rendered
    summary: Summary


def convert(document: Document, job: Job, output: Path | None, inputs: Iterable[Path] = ()) -> Converted:
    """Read, work out what the writer needs, and save it unless `output` is None.

    `inputs` are further files that must never be replaced.
    """
    progress.report("reading")
    stages = Stages(read_scene(document, job.reading), job.setup)
    stem = stem_of(output, job.writer) if output else document.stem
    with blame(document.label):
        request = Request(stages.scene, stages.rules.in_force, lambda: stages.board, job.writing, stem)
        rendered = job.writer.render(request)
        board = stages.board if stages.has_board else None
        warnings = merged([*(board or stages.scene).warnings, *rendered.warnings])
        if job.strict:
            _refuse_warnings(warnings)
    if output:
        progress.report("writing")
        used = [document.file, job.writing.image, *stages.rules.files, *stages.scene.origin.also_read, *inputs]
        save_rendered(rendered, output, job.force, filter(None, used))
    return Converted(stages, rendered, summarise(stages.scene, board, warnings, rendered.advice))


def save_rendered(rendered: Rendered, output: Path, force: bool, inputs: Iterable[Path]) -> None:
    beside = {output.with_name(name): data for name, data in rendered.beside.items()}
    save({output: rendered.data} | beside, force=force, inputs=inputs)


def _refuse_warnings(warnings: tuple[Notice, ...]) -> None:
    if warnings:
        raise InputError(
            f"has {count_of(len(warnings), 'warning')}, which --strict does not allow; "
            f"the first is {warnings[0].code}: {warnings[0].message}"
        )
