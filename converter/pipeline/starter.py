"""Making a starter notes file for a source."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from converter.edits.notes import SUFFIXES
from converter.errors import blame
from converter.files.saving import save
from converter.pipeline.editing import edited
from converter.pipeline.setup import Setup
from converter.readers import read_scene
from converter.readers.options import ReadOptions
from converter.sources import one_scene
from converter.writers.starter_notes import starter_notes


class Starter(NamedTuple):
    data: bytes
    source: Path


def starter_for(source: Path, patterns: Sequence[str], reading: ReadOptions, setup: Setup) -> Starter:
    document = one_scene(source, patterns, reading.format)
    with blame(document.label):
        scene = edited(read_scene(document, reading), setup)
    text = starter_notes(scene, setup.rule_set, in_pack=document.record is not None)
    return Starter(text.encode("utf-8"), document.file or source)


def save_starter(starter: Starter, output: Path | None, force: bool) -> Path:
    """Save it as `output`, or else where it will be found by default."""
    name = starter.source.stem + SUFFIXES[0]
    path = starter.source.with_name(name) if output is None else output / name if output.is_dir() else output
    save({path: starter.data}, force=force, inputs=[starter.source])
    return path
