"""One file from a map that is already open: the library's, the picture of an answer, or a starter notes file."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from converter.encounter import Encounter
from converter.encounter.setup import Setup
from converter.errors import UsageError
from converter.files.notes_names import name_for_notes
from converter.files.replacing import save_output
from converter.files.saving import Inputs
from converter.messages import flag
from converter.model.board import Board
from converter.model.notices import Notice
from converter.model.scene import Scene
from converter.options import SURVEY_LAYERS, ReadOptions, WriteOptions
from converter.outputs.making import files_of, render
from converter.sources import one_scene
from converter.writers import Highlight, stem_of, writer_for

if TYPE_CHECKING:
    from converter.encounter.measuring import Measurement


def write_file(
    subject: Board | Scene, output: Path, options: WriteOptions, highlight: Highlight | None = None
) -> tuple[Notice, ...]:
    """Returns what the format lost."""
    writer = writer_for(options.to, output)
    ready = subject if isinstance(subject, Board) else Encounter(subject, Setup().for_writer(writer))
    rendered, _ = render(ready, writer, options, stem_of(output, writer), highlight)
    if writer.gathers:
        from converter.outputs.module import lone_module, module_name

        with lone_module(module_name(output), ready.scene, rendered) as draft:
            draft.save(output, options.force, rendered.inputs)
    else:
        save_output(files_of(rendered, output), force=options.force, inputs=Inputs(rendered.inputs))
    return rendered.warnings


def write_answer(found: "Measurement", output: Path, options: WriteOptions) -> tuple[Notice, ...]:
    """Draw what was measured. Returns what the picture could not show."""
    _enforce_picture(output)
    board, highlight = found.to_draw()
    options = replace(options, show=(highlight.viewer,), layers=("cover", "light", "walls", "tokens"))
    return write_file(board, output, options, highlight)


def write_survey(encounter: Encounter, output: Path, options: WriteOptions) -> tuple[Notice, ...]:
    """Draw the survey of the side that `options` name. Returns what the picture could not show."""
    _enforce_picture(output)
    board = encounter.layers.answers(encounter.scene).board_for(())
    return write_file(board, output, replace(options, layers=(*SURVEY_LAYERS, "light", "walls", "tokens")))


def _enforce_picture(output: Path) -> None:
    if writer_for(None, output).name not in ("png", "jpeg", "webp", "svg"):
        raise UsageError(flag("picture") + f" '{output}' must end in .png, .jpg, .webp or .svg")


def starter_for(source: Path, reading: ReadOptions, setup: Setup) -> tuple[bytes, Path]:
    """A starter notes file, and the file that it is for."""
    from converter.writers.starter_notes import starter_notes

    document = one_scene(source, reading.scene, reading.format)
    scene = Encounter.of_document(document, reading, setup).scene
    return starter_notes(scene, setup.rule_set, in_pack=document.record is not None).encode(), document.file or source


def save_starter(data: bytes, source: Path, output: Path | None, force: bool) -> Path:
    """Save it as `output`, or else where it will be found by default."""
    name = name_for_notes(source).name
    path = source.with_name(name) if output is None else output / name if output.is_dir() else output
    save_output({path: data}, force=force, inputs=Inputs([source]))
    return path
