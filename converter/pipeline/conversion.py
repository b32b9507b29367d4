"""Converting one document into one output."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from converter import progress
from converter.errors import InputError, blame
from converter.files.document import Document
from converter.files.saving import save
from converter.model.notices import Notice, merged
from converter.model.scene import Scene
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
    inputs: tuple[Path, ...]  # the files that it was made from, which it must never replace


def convert(document: Document, job: Job, output: Path | None) -> Converted:
    """Read, and work out what the writer needs. `output` is where the result will go; nothing is written."""
    progress.report("reading")
    source = read_scene(document, job.reading)
    stages = Stages(source, job.setup)
    stem = stem_of(output, job.writer) if output else document.stem
    with blame(document.label):
        request = Request(stages.scene, stages.rules.in_force, lambda: stages.board, job.writing, stem)
        rendered = job.writer.render(request)
        board = stages.board if stages.has_board else None
        warnings = merged([*(board or stages.scene).warnings, *rendered.warnings])
        if job.strict:
            _refuse_warnings(warnings)
        summary = summarise(stages.scene, board, warnings, rendered.advice)
        if job.preview:
            summary = with_preview(summary, stages.board, job.writing.show)
    used = [document.file, job.writing.image, *stages.rules.files, *stages.scene.origin.also_read]
    if output and job.force and any(map(os.path.exists, files_of(rendered, output))):
        used.append(_named_picture(source))
    return Converted(rendered, summary, tuple(filter(None, used)))


def files_of(rendered: Rendered, output: Path) -> dict[Path, bytes]:
    """The output, and then the files that go beside it."""
    return {output: rendered.data} | {output.with_name(name): data for name, data in rendered.beside.items()}


def save_rendered(rendered: Rendered, output: Path, force: bool, inputs: Iterable[Path]) -> None:
    save(files_of(rendered, output), force=force, inputs=inputs)


def _named_picture(scene: Scene) -> Path | None:
    """The file of the picture that a scene names, which is as much an input as the scene's own."""
    from converter.files.pictures import art_near

    art = scene.picture and scene.picture.path and art_near(scene.origin.file, scene.origin.root, scene.picture.path)
    return art.file if art else None


def _refuse_warnings(warnings: tuple[Notice, ...]) -> None:
    if warnings:
        raise InputError(
            f"has {count_of(len(warnings), 'warning')}, which --strict does not allow; "
            f"the first is {warnings[0].code}: {warnings[0].message}"
        )
