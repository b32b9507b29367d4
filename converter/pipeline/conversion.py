"""Converting one document into one output."""

from dataclasses import dataclass, field, replace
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
from converter.pipeline.summary import Summary, summarise, with_preview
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
    preview: bool = False


class Converted(NamedTuple):
    """A result that is not yet saved. It can be sent back from another process."""

    rendered: Rendered
    summary: Summary


def convert(document: Document, job: Job, output: Path | None) -> Converted:
    """Read, and work out what the writer needs. `output` is where the result will go; nothing is written."""
    progress.report("reading")
    stages = Stages(read_scene(document, job.reading), job.setup)
    stem = stem_of(output, job.writer) if output else document.stem
    with blame(document.label):
        request = Request(stages.scene, stages.rules.in_force, lambda: stages.board, job.writing, stem)
        rendered = job.writer.render(request)
        board = stages.board if stages.has_board else None
        unsaved = () if output else map(_not_saved, rendered.beside)
        warnings = merged([*(board or stages.scene).warnings, *rendered.warnings, *unsaved])
        if job.strict:
            _refuse_warnings(warnings)
        summary = summarise(stages.scene, board, warnings, rendered.advice)._replace(findings=rendered.findings)
        if job.preview:
            summary = with_preview(summary, stages.board, job.writing.show)
    return Converted(replace(rendered, inputs=(*rendered.inputs, *filter(None, stages.rules.files))), summary)


def files_of(rendered: Rendered, output: Path) -> dict[Path, bytes]:
    """The output, and then the files that go beside it."""
    return {output: rendered.data} | {output.with_name(name): data for name, data in rendered.beside.items()}


def save_rendered(rendered: Rendered, output: Path, force: bool) -> None:
    save(files_of(rendered, output), force=force, inputs=rendered.inputs)


def _not_saved(name: str) -> Notice:
    message = f"The picture {name} cannot go to standard output; name a file with -o, and it is saved beside that."
    return Notice("picture-not-saved", message)


def _refuse_warnings(warnings: tuple[Notice, ...]) -> None:
    if warnings:
        raise InputError(
            f"has {count_of(len(warnings), 'warning')}, which --strict does not allow; "
            f"the first is {warnings[0].code}: {warnings[0].message}"
        )
